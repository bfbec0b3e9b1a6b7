//! The real event loop under Xvfb, with its device destroyed in the middle.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use winit::event_loop::EventLoop;
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::platform::x11::EventLoopBuilderExtX11;

use super::*;
use crate::viewer::tests::workspace_for;

/// Set in the copy of this test that has a display.
const HAS_DISPLAY: &str = "WELKIN_TEST_HAS_DISPLAY";

#[test]
fn the_window_recovers_from_a_lost_device() {
    if std::env::var_os(HAS_DISPLAY).is_some() {
        return lose_the_device();
    }
    // winit finds its display in the environment, so the test runs again in a process of its own.
    let mut server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("Xvfb is needed; scripts/test installs it");
    let display = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .arg("the_window_recovers_from_a_lost_device")
        .envs([("DISPLAY", format!(":{display}")), (HAS_DISPLAY, "1".into())])
        .output();
    server.kill().unwrap();
    server.wait().unwrap();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

fn lose_the_device() {
    let mut event_loop = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    let waker = Waker::new(|| {});
    let mut app =
        App::new(workspace_for("--builtin labelled --scene none --yaw 30", &waker), &waker);
    let deadline = Instant::now() + Duration::from_secs(120);
    let mut run_until = |app: &mut App, is_done: &dyn Fn(&App) -> bool| {
        while !is_done(app) {
            event_loop.pump_app_events(Some(Duration::from_millis(20)), app);
            assert!(app.result.is_ok() && Instant::now() < deadline, "{:?}", app.result);
        }
    };
    let picture = |app: &mut App| {
        let compositor = &mut app.graphics.as_mut().unwrap().compositor;
        compositor.screenshot(&app.workspace.state.view, [96, 64]).unwrap().unwrap()
    };
    let device = |app: &App| app.graphics.as_ref().unwrap().compositor.gpu.device.clone();

    run_until(&mut app, &|app| app.hidden_until.is_none() && app.workspace.session.sky.is_some());
    let (before, lost) = (picture(&mut app), device(&app));
    lost.destroy();
    app.redraw();
    // The count goes back to zero only when the new device has drawn a frame.
    run_until(&mut app, &|app| device(app) != lost && app.failures == 0);
    assert_eq!(picture(&mut app), before);
}
