//! Devices, a scratch folder to run the binary in, and ways to compare pictures.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, PoisonError};

use welkin::bake::Bake;
use welkin::glam::Vec3;
use welkin::wgpu::Backends;
use welkin::{Format, Gpu, Offscreen, Picture, Renderer, Sky, SkyLevels, SkyTexture, View};

/// GL reports some mistakes only in the log.
struct ErrorLog(Mutex<Vec<String>>);

impl log::Log for ErrorLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error && metadata.target().starts_with("wgpu")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// Runs `test` on Vulkan and GL under Linux, and elsewhere on the native backend.
/// `WGPU_BACKEND` narrows it to one. A missing adapter is a failure.
pub fn on_each_gpu(test: impl Fn(&Gpu)) {
    static ERRORS: ErrorLog = ErrorLog(Mutex::new(Vec::new()));
    static GPUS: LazyLock<Mutex<Vec<Gpu>>> = LazyLock::new(|| {
        log::set_logger(&ERRORS).unwrap();
        let backends = match Backends::from_env() {
            Some(named) => vec![named],
            None if cfg!(target_os = "linux") => vec![Backends::VULKAN, Backends::GL],
            None => vec![Backends::PRIMARY],
        };
        let gpus = backends.into_iter().map(|backends| Gpu::on(backends).unwrap()).collect();
        // Drivers that fail to load are no fault of ours.
        log::set_max_level(log::LevelFilter::Error);
        Mutex::new(gpus)
    });
    for gpu in GPUS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        println!("on {} ({})", gpu.adapter.get_info().backend, gpu.adapter.get_info().name);
        test(gpu);
        gpu.check().unwrap();
        let errors = std::mem::take(&mut *ERRORS.0.lock().unwrap());
        assert!(errors.is_empty(), "{errors:?}");
    }
}

pub fn renderer(gpu: &Gpu, sky: &Sky) -> Renderer {
    Renderer::new(SkyTexture::new(&gpu.device, &gpu.queue, sky))
}

pub fn lit_renderer(gpu: &Gpu, sky: &Sky) -> Renderer {
    let mut renderer = renderer(gpu, sky);
    renderer.set_lighting(&Bake::of_levels(&SkyLevels::new(sky)));
    renderer.set_scene(crate::still_life::scene());
    renderer
}

pub fn draw(gpu: &Gpu, renderer: &mut Renderer, view: &View, size: [u32; 2]) -> Picture {
    Offscreen::srgb(gpu, size).unwrap().render(renderer, view).unwrap()
}

pub fn draw_linear(gpu: &Gpu, renderer: &mut Renderer, view: &View, size: [u32; 2]) -> Picture {
    Offscreen::float(gpu, size, f32::INFINITY).unwrap().render(renderer, view).unwrap()
}

pub fn levels_at(picture: &Picture, x: usize, y: usize) -> Vec3 {
    picture.get(x, y).truncate().map(welkin::color::srgb_from_linear) * 255.0
}

pub fn places(picture: &Picture) -> impl Iterator<Item = (usize, usize)> + use<> {
    let width = picture.width();
    (0..width * picture.height()).map(move |index| (index % width, index / width))
}

/// The difference in 8-bit levels, for each colour channel of each texel.
pub fn differences(a: &Picture, b: &Picture) -> Vec<u8> {
    assert_eq!((a.width(), a.height()), (b.width(), b.height()));
    let [a, b] = [a, b].map(|picture| picture.converted(Format::Rgb8));
    a.bytes().iter().zip(b.bytes()).map(|(a, b)| a.abs_diff(*b)).collect()
}

pub fn worst(a: &Picture, b: &Picture) -> u8 {
    differences(a, b).into_iter().max().unwrap()
}

pub fn psnr(a: &[Picture], b: &[Picture]) -> f64 {
    let all: Vec<u8> = a.iter().zip(b).flat_map(|(a, b)| differences(a, b)).collect();
    10.0 * (255.0 * 255.0 * all.len() as f64
        / all.iter().map(|&gap| f64::from(gap).powi(2)).sum::<f64>())
    .log10()
}

/// Reads a picture with the `image` crate alone.
pub fn read_picture(path: &Path) -> Picture {
    let image =
        image::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgb8();
    let mut picture =
        Picture::new(image.width() as usize, image.height() as usize, Format::Rgb8).unwrap();
    picture.bytes_mut().copy_from_slice(&image);
    picture
}

pub fn write_picture(path: &Path, picture: &Picture) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let picture = picture.converted(Format::Rgb8);
    image::save_buffer(
        path,
        picture.bytes(),
        picture.width() as u32,
        picture.height() as u32,
        image::ColorType::Rgb8,
    )
    .unwrap();
}

/// An empty folder that the real binary runs in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn save(&self, name: &str, picture: &Picture) {
        write_picture(&self.path(name), picture);
    }

    pub fn picture(&self, name: &str) -> Picture {
        read_picture(&self.path(name))
    }

    pub fn sky(&self, name: &str) -> Sky {
        Sky::open(self.path(name)).unwrap()
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_welkin"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env_remove("RUST_LOG");
        command
    }

    pub fn exits(&self, status: i32, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "welkin {arguments}\n{}{}",
            text(&output.stdout),
            text(&output.stderr)
        );
        output
    }

    /// Expects success, and gives the notes.
    pub fn run(&self, arguments: &str) -> String {
        text(&self.exits(0, arguments).stderr)
    }

    pub fn json(&self, status: i32, arguments: &str) -> serde_json::Value {
        serde_json::from_slice(&self.exits(status, &format!("{arguments} --json")).stdout).unwrap()
    }

    /// Expects a failure whose message has each of `words`.
    pub fn refuses(&self, status: i32, arguments: &str, words: &[&str]) {
        let message = text(&self.exits(status, arguments).stderr);
        assert!(
            words.iter().all(|word| message.contains(word)) && !message.contains("panicked"),
            "welkin {arguments}\n{message}"
        );
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// SplitMix64, for repeatable noise.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }
}
