//! Event sequences, replayed with no window.

use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};
use winit::event::{DeviceId, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::KeyCode;

use crate::viewer::bindings::{self, Effect, WindowRequest};
use crate::viewer::input::Input;
use crate::viewer::state::{Picked, State};
use welkin::camera::{Heading, Rig};
use welkin::view::SceneKind;
use welkin::{Mode, View};

struct Replay {
    state: State,
    now: Instant,
}

impl Replay {
    fn new(scene: SceneKind) -> Self {
        let (mut view, now) = (View { scene, ..View::default() }, Instant::now());
        view.pose.position = view.home_position();
        let mut state = State::new(view, Default::default(), None, now);
        state.size_px = Vec2::new(1600.0, 1200.0);
        state.set_scale_factor(1.0);
        Self { state, now }
    }

    fn send(&mut self, inputs: &[Input]) -> &mut Self {
        inputs.iter().for_each(|&input| self.state.handle(input, self.now));
        self
    }

    fn wait(&mut self, seconds: f32, frames: u32) -> &mut Self {
        for _ in 0..frames {
            self.now += Duration::from_secs_f32(seconds) / frames;
            self.state.advance(self.now);
        }
        self
    }

    fn sky_at(&self, at: Vec2) -> Vec3 {
        self.state.view.sky_at(at, self.state.size_px).unwrap().as_vec3()
    }

    fn position(&self) -> Vec3 {
        self.state.view.pose.position
    }
}

fn down(place: KeyCode, letter: char) -> Input {
    Input::KeyDown { place, letter: Some(letter), is_fresh: true }
}

fn typed(letter: char) -> Input {
    down(KeyCode::F24, letter)
}

fn sky() -> Replay {
    Replay::new(SceneKind::None)
}

const W: Input = Input::KeyDown { place: KeyCode::KeyW, letter: Some('w'), is_fresh: true };
const PRESS: Input = Input::Button { is_down: true };
const RELEASE: Input = Input::Button { is_down: false };

#[test]
fn losing_focus_or_holding_cmd_lets_go_of_the_keys() {
    for interruption in
        [Input::FocusLost, Input::Modifiers { shift: false, alt: false, shortcut: true }]
    {
        let mut replay = sky();
        replay.send(&[W, interruption]).wait(0.1, 1);
        assert!(replay.position() == Vec3::ZERO && !replay.state.is_moving());
    }
}

#[test]
fn only_a_fresh_press_does_anything() {
    let stale = |place, letter| Input::KeyDown { place, letter: Some(letter), is_fresh: false };
    let mut replay = sky();
    replay.send(&[stale(KeyCode::KeyM, 'm'), stale(KeyCode::KeyW, 'w')]).wait(0.1, 1);
    assert_eq!(replay.state.view, View::default());
    assert_eq!(replay.send(&[down(KeyCode::KeyM, 'm')]).state.view.sky.mode, Mode::Strip);
    assert!(replay.state.label.is_some() && replay.wait(8.0, 1).state.label.is_none());
}

#[test]
fn a_second_of_movement_is_the_same_at_any_frame_rate_and_on_a_diagonal() {
    for (keys, frames) in
        [(&[W][..], 30), (&[W], 60), (&[W], 240), (&[W, down(KeyCode::KeyD, 'd')], 60)]
    {
        assert!((sky().send(keys).wait(1.0, frames).position().length() - 3.0).abs() < 1e-3);
    }
}

#[test]
fn a_stall_is_one_bounded_step_and_idle_time_is_none() {
    assert!((0.1..1.0).contains(&sky().send(&[W]).wait(5.0, 1).position().length()));
    let mut replay = sky();
    replay.now += Duration::from_secs(5);
    assert!((replay.send(&[W]).wait(0.01, 1).position().length() - 0.03).abs() < 1e-4);
}

#[test]
fn azerty_moves_by_place_and_switches_by_letter() {
    let mut replay = sky();
    replay.send(&[down(KeyCode::KeyW, 'z'), down(KeyCode::Semicolon, 'm')]).wait(0.1, 1);
    assert!(replay.position().z < 0.0 && replay.state.view.sky.mode == Mode::Strip);
}

#[test]
fn a_trackpad_zooms_like_a_wheel_and_a_nan_pinch_does_nothing() {
    let fov_after = |inputs: &[Input]| sky().send(inputs).state.view.fov_deg;
    let scroll = |pixels: f64, scale_factor| {
        let event = WindowEvent::MouseWheel {
            device_id: DeviceId::dummy(),
            delta: MouseScrollDelta::PixelDelta((0.0, pixels).into()),
            phase: TouchPhase::Moved,
        };
        Input::from_event(&event, scale_factor).unwrap()
    };
    for scale_factor in [1.0, 2.0] {
        let at_once = fov_after(&[scroll(60.0, scale_factor)]);
        assert!((fov_after(&[scroll(1.0, scale_factor); 60]) - at_once).abs() < 0.01);
        let notches = 0.5 / scale_factor as f32;
        assert!((fov_after(&[Input::ScrollNotches(notches)]) - at_once).abs() < 0.05);
    }
    assert!(fov_after(&[Input::Pinch(f32::NAN)]) == 60.0 && fov_after(&[Input::Pinch(0.1)]) < 60.0);
}

#[test]
fn the_middle_pixel_of_a_retina_window_picks_the_centre_ray() {
    let pointer = Input::from_event(
        &WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position: (800.0, 600.0).into() },
        2.0,
    )
    .unwrap();
    assert_eq!(
        sky().send(&[pointer, PRESS, RELEASE]).state.picked,
        Some(Picked::Sky(glam::DVec3::Z))
    );
    let mut scene = Replay::new(SceneKind::Objects);
    assert_eq!(scene.send(&[pointer, PRESS, RELEASE]).state.view.selected, Some(0));
    assert_eq!(crate::viewer::inspect::spaces(&scene.state).unwrap()[4].1[..11], *"800.0 600.0");
}

#[test]
fn frames_are_skipped_at_an_empty_size_and_then_resume() {
    let mut replay = Replay::new(SceneKind::Objects);
    for (size, is_drawable) in [([0.0, 0.0], false), ([100.0, 0.0], false), ([640.0, 480.0], true)]
    {
        replay.state.size_px = size.into();
        replay.send(&[
            Input::PointerAt(Vec2::ONE),
            PRESS,
            Input::PointerAt(Vec2::splat(30.0)),
            RELEASE,
            Input::ScrollNotches(1.0),
        ]);
        assert!(replay.state.is_drawable() == is_drawable && replay.position().is_finite());
    }
}

#[test]
fn only_mouse_look_captures_the_pointer() {
    let mut replay = Replay::new(SceneKind::Objects);
    replay.send(&[Input::PointerAt(Vec2::ONE), PRESS, Input::MouseMotion(Vec2::X * 50.0), RELEASE]);
    assert!(!replay.state.mouse_look && replay.state.view.pose.heading == Heading::default());
    replay.send(&[typed('l'), Input::MouseMotion(Vec2::X * 50.0)]);
    assert!(
        replay.state.mouse_look
            && replay.state.rig == Rig::FirstPerson
            && replay.state.view.pose.heading.yaw_deg > 0.0
    );
    for release in [down(KeyCode::Escape, '\u{1b}'), typed('c'), Input::FocusLost] {
        replay.state.mouse_look = true;
        assert!(!replay.send(&[release]).state.mouse_look);
    }
}

#[test]
fn a_zoom_keeps_the_sky_under_the_pointer() {
    let to = Vec2::new(1100.0, 650.0);
    for (fov_deg, heading) in [
        (100.0, Heading::default()),
        (60.0, Heading::new(170.0, 30.0, 20.0)),
        (0.1, Heading::new(-100.0, -70.0, 0.0)),
    ] {
        let mut replay = sky();
        (replay.state.view.fov_deg, replay.state.view.pose.heading) = (fov_deg, heading);
        let grabbed = replay.sky_at(to);
        let stray_px = |replay: &Replay| {
            replay
                .state
                .view
                .screen_of(grabbed.as_dvec3(), replay.state.size_px)
                .unwrap()
                .distance(to)
        };
        assert!(
            stray_px(replay.send(&[Input::PointerAt(to), Input::ScrollNotches(4.0)])) < 1.0
                && replay.state.view.fov_deg < fov_deg
        );
    }
}

#[test]
fn a_throw_glides_a_little_and_a_drag_that_has_stopped_does_not() {
    for (pause, glides) in [(0.0, true), (0.2, false)] {
        let mut replay = sky();
        replay.send(&[Input::PointerAt(Vec2::splat(600.0)), PRESS]);
        for step in 1..10 {
            replay
                .wait(0.016, 1)
                .send(&[Input::PointerAt(Vec2::new(600.0 + 20.0 * step as f32, 600.0))]);
        }
        let released = replay.wait(pause, 1).send(&[RELEASE]).state.view.pose.heading.yaw_deg;
        let glided = released - replay.wait(2.0, 120).state.view.pose.heading.yaw_deg;
        assert!((1.0..30.0).contains(&glided) == glides && !replay.state.is_moving(), "{glided}");
    }
}

#[test]
fn switching_rigs_or_freezing_and_coming_back_never_jumps() {
    let mut replay = Replay::new(SceneKind::Objects);
    replay
        .send(&[down(KeyCode::ArrowLeft, ' ')])
        .wait(0.2, 2)
        .send(&[Input::KeyUp(KeyCode::ArrowLeft)]);
    let before = replay.state.view;
    assert!(
        (before.pose.position.length() - before.distance).abs() < 1e-4
            && before.pose.heading.yaw_deg < 0.0
    );
    for letters in ["c", "c", "ff", "tt"] {
        assert_eq!(
            replay.send(&letters.chars().map(typed).collect::<Vec<_>>()).wait(0.1, 1).state.view,
            before
        );
    }
}

#[test]
fn a_reset_brings_back_what_an_interrupted_tour_set_aside() {
    let mut replay = Replay::new(SceneKind::Objects);
    let before = replay.state.view;
    replay
        .send(&[typed('t')])
        .wait(0.2, 2)
        .send(&[W])
        .wait(0.2, 2)
        .send(&[Input::KeyUp(KeyCode::KeyW)]);
    assert!(replay.state.tour.is_none() && replay.state.view.sky.box_half_size.is_some());
    assert_eq!(replay.send(&[typed('r')]).state.view, before);
}

#[test]
fn a_partial_panorama_starts_on_its_content_and_the_next_sky_resets_as_usual() {
    let mut replay = sky();
    let heading = Heading::new(90.0, 0.0, 0.0);
    replay.state.aim_at(Some(welkin::io::InitialView { heading, horizontal_fov_deg: Some(90.0) }));
    assert!(
        replay.sky_at(replay.state.size_px / 2.0).abs_diff_eq(Vec3::X, 1e-5)
            && (replay.state.view.fov_deg - 73.74).abs() < 0.01
    );
    replay.state.aim_at(None);
    assert_eq!(replay.send(&[typed('r')]).state.view, View::default());
}

#[test]
fn the_eye_stays_inside_a_finite_box() {
    assert!((-6.0..-5.0).contains(&sky().send(&[typed('b'), W]).wait(10.0, 100).position().z));
}

#[test]
fn a_shortcut_is_not_also_its_plain_key_and_no_key_is_bound_twice() {
    let mut replay = sky();
    replay
        .send(&[
            Input::Modifiers { shift: false, alt: false, shortcut: true },
            down(KeyCode::KeyS, 's'),
        ])
        .wait(0.1, 1);
    assert!(
        replay.state.window_requests == [WindowRequest::Screenshot]
            && replay.position() == Vec3::ZERO
    );
    let keys: Vec<_> =
        bindings::all().map(|(key, effect)| (key, matches!(effect, Effect::Shortcut(_)))).collect();
    assert!(keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key)));
}

#[test]
fn cmd_m_minimises_and_leaves_the_mode_alone() {
    let mut replay = sky();
    replay.send(&[
        Input::Modifiers { shift: false, alt: false, shortcut: true },
        down(KeyCode::KeyM, 'm'),
    ]);
    assert_eq!(replay.state.window_requests, [WindowRequest::Minimise]);
    assert_eq!(replay.state.view.sky.mode, Mode::Cube);
}

#[test]
fn a_drag_turns_the_same_wherever_it_starts() {
    let (on_the_ball, on_the_ground, in_the_sky) =
        ([800.0, 600.0], [1400.0, 1100.0], [100.0, 60.0]);
    for scene in [SceneKind::Objects, SceneKind::None] {
        let headings = [on_the_ball, on_the_ground, in_the_sky].map(|start| {
            let (start, mut replay) = (Vec2::from(start), Replay::new(scene));
            replay.send(&[
                Input::PointerAt(start),
                PRESS,
                Input::PointerAt(start + Vec2::new(90.0, 40.0)),
            ]);
            replay.state.view.pose.heading
        });
        assert!(headings[0].yaw_deg.abs() > 2.0 && headings == [headings[0]; 3], "{headings:?}");
    }
}

#[test]
fn an_orbit_zooms_toward_the_pointer_under_either_lens() {
    for letters in [&[][..], &[typed('p')]] {
        let (mut replay, at) = (Replay::new(SceneKind::Objects), Vec2::new(1200.0, 500.0));
        let camera = |replay: &Replay| replay.state.view.camera(replay.state.size_px).unwrap();
        let ray = camera(replay.send(letters)).ray(at);
        let before = replay.state.view.distance;
        let point = ray.origin
            + ray.direction * before / ray.direction.dot(replay.state.view.pose.heading.forward());
        replay.send(&[Input::PointerAt(at), Input::ScrollNotches(3.0)]);
        let seen = camera(&replay).project(glam::Mat4::IDENTITY, point).screen.truncate();
        assert!(seen.distance(at) < 0.5 && replay.state.view.distance < 0.8 * before, "{seen}");
    }
}

#[test]
fn a_hard_flick_with_its_momentum_zooms_only_part_of_the_way() {
    let mut replay = sky();
    let flick = |replay: &mut Replay| {
        for frame in 0..120 {
            replay.wait(0.016, 1).send(&[Input::ScrollPoints(300.0 * 0.96f32.powi(frame))]);
        }
        replay.wait(0.3, 1).state.view.fov_deg
    };
    let (first, second) = (flick(&mut replay), flick(&mut replay));
    assert!((25.0..35.0).contains(&first) && second < 0.6 * first, "{first} {second}");
}

#[test]
fn a_shaky_click_is_still_a_click_on_a_retina_display() {
    for (scale_factor, is_click) in [(1.0, false), (2.0, true)] {
        let mut replay = sky();
        replay.state.set_scale_factor(scale_factor);
        let [start, end] = [500.0, 505.0].map(|at| Input::PointerAt(Vec2::splat(at)));
        assert_eq!(replay.send(&[start, PRESS, end, RELEASE]).state.picked.is_some(), is_click);
    }
}

#[test]
fn w_brings_a_floor_under_a_bare_sky_and_the_hint_says_so() {
    let mut replay = sky();
    assert!(replay.state.hint().contains("W to walk on a floor"));
    let at = Vec2::new(800.0, 1100.0);
    let before = replay.sky_at(at);
    replay.send(&[W]).wait(0.5, 5);
    assert!(
        replay.state.view.sky.ground.is_some() && replay.sky_at(at).angle_between(before) > 0.05
    );
    assert!(replay.state.hint().contains("W A S D"));
}

#[test]
fn no_steering_takes_the_eye_under_the_floor_or_out_of_its_range() {
    let keys = [
        KeyCode::KeyW,
        KeyCode::KeyQ,
        KeyCode::ArrowUp,
        KeyCode::KeyS,
        KeyCode::KeyE,
        KeyCode::ArrowDown,
        KeyCode::KeyD,
    ];
    for letters in ["o", "oc", "y"] {
        let mut replay = sky();
        replay.send(&letters.chars().map(typed).collect::<Vec<_>>());
        let ground = replay.state.view.sky.ground.unwrap();
        for (key, notches) in keys.into_iter().flat_map(|key| [(key, -30.0), (key, 30.0)]) {
            replay.send(&[
                Input::PointerAt(Vec2::new(100.0, 1150.0)),
                Input::ScrollNotches(notches),
                down(key, ' '),
            ]);
            let eye = replay.wait(10.0, 50).send(&[Input::KeyUp(key)]).position();
            let reach = eye.distance(ground.taken_from()) / ground.height;
            assert!(eye.y > ground.floor_y && reach < 5.5, "{letters} {key:?}: {eye}");
        }
    }
}

#[test]
fn an_orbit_on_the_floor_looks_up_at_the_sky_and_comes_back_the_same_way() {
    let mut replay = sky();
    let before = replay.send(&[typed('o')]).state.view.pose;
    let [start, up] = [700.0, 140.0].map(|y| Input::PointerAt(Vec2::new(800.0, y)));
    let pose = replay.send(&[start, PRESS, up]).state.view.pose;
    assert!(
        (pose.heading.pitch_deg - 70.0).abs() < 0.01
            && pose.position.y > crate::still_life::FLOOR_Y
    );
    assert!(replay.send(&[start]).position().abs_diff_eq(before.position, 1e-3));
}

#[test]
fn the_unfolded_sky_zooms_toward_the_pointer_and_follows_a_drag() {
    let (mut replay, at, to) = (sky(), Vec2::new(700.0, 500.0), Vec2::new(760.0, 560.0));
    let before = replay.send(&[typed('u')]).sky_at(at);
    replay.send(&[Input::PointerAt(at), Input::ScrollNotches(9.0)]);
    assert!(
        replay.state.view.sky.magnifier.zoom > 2.0 && replay.sky_at(at).abs_diff_eq(before, 1e-4)
    );
    assert!(
        replay.send(&[PRESS, Input::PointerAt(to), RELEASE]).sky_at(to).abs_diff_eq(before, 1e-4)
    );
}
