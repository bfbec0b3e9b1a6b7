//! No file is lost, and none is left half written.

use std::io::Cursor;
use std::sync::{Arc, Mutex};

use welkin::glam::Vec3;
use welkin::io::{Conversion, FileKind, Outputs, SaveError};
use welkin::progress::Stage;
use welkin::sky::Layout;
use welkin::{Format, Progress, Sky};

use crate::fixtures::*;
use crate::support::*;

fn names_in(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(scratch.path(folder)).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
}

fn with_sky() -> Scratch {
    let scratch = Scratch::new();
    scratch.save("in.png", &panorama(64, Format::Rgb8, &waves));
    scratch
}

#[test]
fn a_read_only_output_stops_its_whole_set() {
    let scratch = with_sky();
    scratch.write("nz.png", "mine");
    let mut permissions = scratch.path("nz.png").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(scratch.path("nz.png"), permissions).unwrap();
    scratch.refuses(1, "convert in.png -o {face}.png", &["nz.png", "read-only"]);
    assert!(scratch.read("nz.png") == b"mine" && names_in(&scratch, "").len() == 2);
}

#[test]
fn a_bake_replaces_only_an_earlier_bake() {
    let scratch = with_sky();
    let bake = "bake in.png -o light --size 16";
    scratch.run(bake);
    scratch.run(bake);
    scratch.save("light/preview.png", &panorama(64, Format::Rgb8, &waves));
    scratch.refuses(1, bake, &["preview.png", "earlier bake"]);
    assert_eq!(scratch.picture("light/preview.png").width(), 64);

    scratch.run("convert in.png -o mine/skybox.ktx2");
    scratch.refuses(1, "bake in.png -o mine --size 16", &["skybox.ktx2", "earlier bake"]);
    scratch.write("lighting.json", "{\"version\": 1}");
    scratch.refuses(1, "bake in.png -o . --size 16", &["lighting.json", "earlier bake"]);

    let old = crate::stated::with_data("released/0.1.0/light");
    old.write("in.png", scratch.read("in.png"));
    old.run("bake in.png -o . --size 16");
}

#[cfg(target_os = "linux")]
#[test]
fn an_error_names_the_output_and_not_its_temporary_file() {
    let message = text(&with_sky().exits(1, "convert in.png -o /proc/out.png").stderr);
    assert!(message.contains("/proc/out.png") && !message.contains(".welkin"), "{message}");
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_nothing_behind() {
    use std::os::unix::process::CommandExt;
    let scratch = with_sky();
    let mut command = scratch.command("convert in.png -o out/sky.ktx2 --size 1024 --pixels bc6h");
    // A run in the background, or under `nohup`, would pass on that it ignores these.
    let hear_signals = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            // SAFETY: this only restores a default.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between a fork and an exec.
    let mut child = unsafe { command.pre_exec(hear_signals) }.spawn().unwrap();
    while names_in(&scratch, "out").is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let interrupt = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(names_in(&scratch, "out"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_set_waits_for_another_run_to_finish_moving_its_own() {
    let scratch = with_sky();
    std::fs::create_dir(scratch.path("out")).unwrap();
    let other_run = std::fs::File::open(scratch.path("out")).unwrap();
    other_run.lock().unwrap();
    let mut child = scratch.command("convert in.png -o out/{face}.png").spawn().unwrap();
    while names_in(&scratch, "out").len() < 6 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    std::thread::sleep(std::time::Duration::from_millis(200));
    assert!(names_in(&scratch, "out").iter().all(|name| name.starts_with('.')));
    other_run.unlock().unwrap();
    assert!(
        child.wait().unwrap().success()
            && names_in(&scratch, "out").iter().all(|name| name.ends_with(".png"))
    );
}

#[test]
fn a_conversion_reports_its_stages_and_can_be_cancelled_in_each() {
    let sky = Sky::equirect(picture(512, 256, Format::RgbFloat, |x, _| Vec3::splat(x as f32)));
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&heard);
    let progress = Progress::new(move |stage, share| listener.lock().unwrap().push((stage, share)));
    Conversion::default()
        .encode(sky.clone(), FileKind::Dds, Cursor::new(Vec::new()), &progress)
        .unwrap();
    let heard = heard.lock().unwrap();
    assert!(heard.contains(&(Stage::Resampling, 1.0)) && heard.contains(&(Stage::Writing, 1.0)));

    let scratch = Scratch::new();
    for (stop_in, name) in
        [(Stage::Resampling, "a.ktx2"), (Stage::Writing, "b.ktx2"), (Stage::Writing, "c.exr")]
    {
        let handle = Arc::new(std::sync::OnceLock::<Progress>::new());
        let seen = Arc::clone(&handle);
        let progress = handle.get_or_init(|| {
            Progress::new(move |stage, _| {
                if stage == stop_in {
                    seen.get().unwrap().cancel();
                }
            })
        });
        let plan = Conversion::default().plan(&scratch.path(name)).unwrap();
        let result =
            plan.run_with(sky.clone(), Layout::Equirect, Outputs::protecting(&[]), progress);
        assert!(
            matches!(result, Err(SaveError::Cancelled(_))) && names_in(&scratch, "").is_empty(),
            "{name}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_that_cannot_get_its_memory_ends_with_a_message() {
    let scratch = Scratch::new();
    let job = "ulimit -v 1500000; exec \"$0\" convert --builtin clear -o sky.exr --size 20000";
    let output = std::process::Command::new("sh")
        .args(["-c", job, env!("CARGO_BIN_EXE_welkin")])
        .current_dir(scratch.path(""))
        .env("RAYON_NUM_THREADS", "2")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("not enough memory"));
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}
