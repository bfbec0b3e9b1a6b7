//! `welkin render`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::Result;
use glam::Vec2;
use welkin::bake::Bake;
use welkin::io::{FileKind, Outputs, WriteOptions, encode_picture};
use welkin::render::Quality;
use welkin::scene::Scene;
use welkin::sky::Reorientation;
use welkin::{Format, Gpu, Offscreen, Picture, Renderer, SkyLevels, SkyTexture, View};

use super::Usage;
use super::terminal::Progress;
use crate::args::{SkyArgs, ViewArgs};
use crate::{advice, model, still_life};

const EXAMPLES: &str = "\
Examples:
  welkin render sky.hdr -o view.png --yaw 90 --scene objects
  welkin render sky.hdr -o truck.png --model truck.glb
  welkin render sky.jpg -o turn/{frame}.jpg --frames 120
  welkin render -o - --frames 300 --turn light |
    ffmpeg -f rawvideo -pix_fmt rgba -s 1920x1080 -i - -pix_fmt yuv420p turn.mp4";

/// What goes round in a run of frames.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Turn {
    /// The camera, under a still sky
    Camera,
    /// The sky and its light, before a still camera
    Light,
    /// Both together, so that the objects seem to spin
    Both,
}

/// Draw a view to a file, with no display
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Render {
    /// A .png, .jpg or .tga file, a linear .exr or .hdr file, or - for raw RGBA on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = picture_size)]
    size: [u32; 2],
    /// Make one full turn in this many frames. {frame} in OUT becomes 0000, 0001 and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// What makes that turn
    #[arg(long, value_name = "WHAT", default_value = "camera", requires = "frames")]
    turn: Turn,
    /// Draw objects as quickly as the window does while it moves
    #[arg(long)]
    draft: bool,
    /// JPEG quality
    #[arg(long, value_name = "1-100", default_value_t = WriteOptions::default().quality, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    #[command(flatten)]
    sky: SkyArgs,
    #[command(flatten)]
    view: ViewArgs,
}

fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height above zero, such as 1920x1080")
}

/// A sky that is ready to upload.
struct Prepared {
    levels: SkyLevels,
    /// The view of the first frame.
    view: View,
    inputs: Vec<PathBuf>,
}

impl Render {
    pub fn run(mut self) -> Result<()> {
        self.view.place_sun(&mut self.sky)?;
        let format = (self.output != Path::new("-"))
            .then(|| FileKind::for_output(&self.output))
            .transpose()?;
        let frames = self.frames.unwrap_or(1);
        if frames > 1 && format.is_some() && self.path_of(0) == self.path_of(1) {
            return Err(Usage("--frames needs {frame} in the output's name, such as turn_{frame}.png, or -o - for raw RGBA").into());
        }

        let progress = Progress::new();
        // The driver starts while the sky decodes.
        let opening = std::thread::spawn(Gpu::headless);
        let (prepared, scene) =
            rayon::join(|| self.prepare_sky(&progress), || self.scene(&progress));
        let gpu = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let (Prepared { levels, mut view, mut inputs }, (scene, model_files), gpu) =
            (prepared?, scene?, gpu?);
        inputs.extend(model_files);
        let outputs = Outputs::protecting(&inputs);
        if format.is_some() {
            (0..frames).try_for_each(|frame| outputs.check(&self.path_of(frame)))?;
        }

        let mut gain = None;
        let offscreen = match format {
            Some(FileKind::Exr | FileKind::Radiance) => {
                // Light that half floats cannot hold is drawn dimmer or brighter, and restored
                // after. A model's own emission would not follow.
                if levels.scale() != 1.0 && self.view.model().is_none() {
                    gain = Some(levels.scale() * view.sky.tone.gain());
                    view.sky.tone.exposure_ev = -levels.scale().log2();
                }
                Offscreen::float(&gpu, self.size, f32::INFINITY)
            }
            _ => {
                progress.notes(self.exposure_note(&levels));
                Offscreen::srgb(&gpu, self.size)
            }
        };
        let mut offscreen =
            offscreen?.with_quality(if self.draft { Quality::Draft } else { Quality::Refined });
        let texture = SkyTexture::new(&gpu.device, &gpu.queue, levels.clone());
        let (bake, shrunk) = rayon::join(
            move || view.needs_lighting().then(|| Bake::of_levels(&levels)),
            || advice::gpu::shrink_note(&texture, view.sky.mode),
        );
        progress.notes(shrunk);
        let mut renderer = Renderer::new(texture);
        if let Some(bake) = bake {
            renderer.set_lighting(&bake);
        }
        renderer.set_scene(scene);

        progress.step("drawing");
        self.frames.into_iter().for_each(|frames| progress.count("frame", frames.into()));
        let views =
            (0..frames).map(|frame| self.turned(view, 360.0 * frame as f32 / frames as f32));
        let restored = |picture: Picture| match gain {
            Some(gain) => picture.mapped(Format::RgbFloat, |color| (color * gain).with_w(1.0)),
            None => picture,
        };
        let (sender, receiver) = mpsc::sync_channel(2);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| self.write_frames(receiver, format, outputs, &progress));
            // Sending fails only when the writer has stopped, and its error says why.
            let _ = offscreen
                .frames(&mut renderer, views)
                .try_for_each(move |picture| sender.send(picture.map(restored)).map_err(drop));
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        let next = self.path_of(frames);
        if self.frames.is_some() && next != self.path_of(0) && next.exists() {
            progress.notes([format!("older frames remain, from {} on", next.display())]);
        }
        Ok(())
    }

    fn prepare_sky(&self, progress: &Progress) -> Result<Prepared> {
        let (adjusted, report) = progress.load_adjusted(&self.sky, &self.view.adjustments())?;
        let aimed = report.initial_view.map(|initial| self.view.starting_at(initial.heading));
        let mut view = aimed.as_ref().unwrap_or(&self.view).view(&self.sky);
        if let Some(ground) =
            view.sky.shown_ground().filter(|at| view.pose.position.y <= at.floor_y)
        {
            view.pose.position = ground.lifted(view.pose.position);
            let (floor_y, y) = (ground.floor_y, view.pose.position.y);
            progress
                .notes([format!("the floor is at y = {floor_y}, so the camera was raised to {y}")]);
        }
        Reorientation { rotate: view.sky.rotate, mirror: view.sky.mirror } = adjusted.reorientation;
        progress.step("preparing");
        let sight = view.sight(Vec2::from(self.size.map(|side| side as f32)));
        let levels = match sight.filter(|_| self.frames.is_none()) {
            Some(sight) => SkyLevels::of_part(&adjusted.sky, sight),
            None => SkyLevels::new(&adjusted.sky),
        };
        Ok(Prepared { levels, view, inputs: report.files })
    }

    /// The scene, and the files that it was read from.
    fn scene(&self, progress: &Progress) -> Result<(Scene, Vec<PathBuf>)> {
        let Some(path) = self.view.model() else { return Ok((still_life::scene(), Vec::new())) };
        let model = model::load(path)?;
        progress.notes(model.notes);
        Ok((model.scene, model.files))
    }

    /// A sky that is far too bright or dark for a display needs an exposure.
    fn exposure_note(&self, levels: &SkyLevels) -> Option<String> {
        let stops = levels.viewing_exposure_ev();
        let how = if stops < 0.0 { "bright" } else { "dark" };
        (stops != 0.0 && self.view.adjustments().exposure_ev == 0.0)
            .then(|| format!("this sky is too {how} to show as it is; --exposure {stops} shows it"))
    }

    /// The first frame's view, after so many degrees of the turn.
    fn turned(&self, mut view: View, turn_deg: f32) -> View {
        if self.turn != Turn::Light && turn_deg != 0.0 {
            view = self.view.turned(view, turn_deg);
        }
        if self.turn != Turn::Camera {
            view.sky.turn_right(turn_deg);
        }
        view
    }

    fn path_of(&self, frame: u32) -> PathBuf {
        let digits = (self.frames.unwrap_or(1) - 1).to_string().len().max(4);
        match self.output.to_str() {
            Some(template) => template.replace("{frame}", &format!("{frame:0digits$}")).into(),
            None => self.output.clone(),
        }
    }

    /// Raw frames go out in order. Files are encoded side by side.
    fn write_frames(
        &self,
        pictures: mpsc::Receiver<Result<Picture, welkin::GpuError>>,
        format: Option<FileKind>,
        outputs: Outputs,
        progress: &Progress,
    ) -> Result<()> {
        let Some(format) = format else {
            let mut stdout = std::io::stdout().lock();
            for picture in pictures {
                stdout.write_all(picture?.bytes())?;
                progress.one_done();
            }
            return Ok(stdout.flush()?);
        };
        let pictures = std::sync::Mutex::new(Some(pictures.into_iter().zip(0..)));
        let lock = || pictures.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let write_all = || -> Result<()> {
            for (picture, frame) in std::iter::from_fn(|| lock().as_mut()?.next()) {
                let options = WriteOptions { quality: self.quality, ..Default::default() };
                outputs
                    .write(&[(self.path_of(frame), encode_picture(&picture?, format, options)?)])?;
                progress.one_done();
            }
            Ok(())
        };
        // These threads wait for the GPU, so they stay out of the pool that reads its frames back.
        std::thread::scope(|scope| {
            let count = rayon::current_num_threads().min(self.frames.unwrap_or(1) as usize);
            let writers: Vec<_> = (0..count)
                .map(|_| scope.spawn(|| write_all().inspect_err(|_| *lock() = None)))
                .collect();
            writers.into_iter().try_for_each(|writer| {
                writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }
}
