//! The sky's lower half, laid on a floor.

use welkin::camera::{Heading, Rig};
use welkin::glam::{Vec2, Vec3};
use welkin::view::{Ground, LensKind};
use welkin::{Format, Mode, View};

use crate::drawing::pixel_direction;
use crate::fixtures::*;
use crate::support::*;

const HEIGHT: f32 = 2.0;
const FLIP: Vec3 = Vec3::new(1.0, 1.0, -1.0);

fn over_ground(mode: Mode, position: [f32; 3], yaw_deg: f32, pitch_deg: f32) -> View {
    let mut view = looking(mode, yaw_deg, pitch_deg, 70.0);
    view.sky.ground = Some(Ground::below_origin(HEIGHT));
    view.pose.position = position.into();
    view
}

#[test]
fn each_pixel_shows_the_floor_point_that_its_ray_meets() {
    let size = [120, 90];
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(128, Format::Rgb8, &by_direction));
        for (mode, tilt) in MODES.into_iter().flat_map(|mode| [(mode, 0.0), (mode, 25.0)]) {
            for (position, yaw, pitch) in [
                ([3.0, 1.0, -2.0], -60.0, -30.0),
                ([-5.0, -1.6, 4.0], 40.0, -5.0),
                ([0.5, 4.0, 0.0], 0.0, -90.0),
            ] {
                let mut view = over_ground(mode, position, yaw, pitch);
                view.sky.rotate = Heading::new(tilt, tilt, -tilt);
                let drawn = draw(gpu, &mut renderer, &view, size);
                let mut checked = 0;
                for (x, y) in places(&drawn) {
                    let (eye, ray) =
                        (view.pose.position, pixel_direction(&view, x, y, size) * FLIP);
                    let shown =
                        if ray.y > 0.0 { ray } else { eye + ray * (eye.y + HEIGHT) / -ray.y };
                    // Just under the horizon, one of these few pixels averages a long stretch of floor.
                    if shown.length() < 11.0 * HEIGHT && !(-0.12..0.0).contains(&ray.y) {
                        let toward = view.sky.rotate.rotation() * shown.normalize() * FLIP;
                        let expected = 127.5 + 127.5 * toward;
                        assert!(
                            levels_at(&drawn, x, y).abs_diff_eq(expected, 3.0),
                            "{x} {y} {view:?}"
                        );
                        checked += 1;
                    }
                }
                assert!(checked > 8000);
            }
        }
    });
}

#[test]
fn the_view_finds_the_same_sky_as_is_drawn_under_either_lens() {
    let size = Vec2::new(64.0, 96.0);
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(128, Format::Rgb8, &by_direction));
        for (lens, pitch) in [
            (LensKind::Perspective, -5.0),
            (LensKind::Orthographic, -40.0),
            (LensKind::Orthographic, 5.0),
        ] {
            let view = View { lens, ..over_ground(Mode::Strip, [4.0, 3.0, 1.0], 20.0, pitch) };
            let drawn = draw(gpu, &mut renderer, &view, [64, 96]);
            for (x, y) in places(&drawn) {
                let pixel = Vec2::new(x as f32, y as f32) + 0.5;
                let toward = view.sky_at(pixel, size).unwrap();
                let expected = 127.5 + 127.5 * toward.as_vec3().normalize();
                assert!(levels_at(&drawn, x, y).abs_diff_eq(expected, 2.0), "{lens} {x} {y}");
                assert!(view.screen_of(toward, size).unwrap().abs_diff_eq(pixel, 0.05));
            }
        }
    });
}

#[test]
fn a_line_that_crosses_the_horizon_has_no_kink() {
    // From 3 heights to the side, a plain floor would bend the line by 72 degrees at the horizon.
    let post = |toward: Vec3| Vec3::splat((0.5 + toward.x * 3.0).clamp(0.0, 1.0));
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(128, Format::RgbFloat, &post));
        for mode in MODES {
            let view =
                View { fov_deg: 4.0, ..over_ground(mode, [3.0 * HEIGHT, 0.0, 0.0], 0.0, 0.0) };
            let drawn = draw_linear(gpu, &mut renderer, &view, [3, 16]);
            let step = |y: usize| drawn.get(1, y + 1).x - drawn.get(1, y).x;
            let plain_kink = 3.0 * 3.0 * 4f32.to_radians() / 16.0;
            assert!((0..14).all(|y| (step(y + 1) - step(y)).abs() < 0.25 * plain_kink), "{mode}");
            assert!(step(14) > 0.7 * plain_kink);
        }
    });
}

#[test]
fn lines_that_run_away_over_the_floor_stay_sharp_from_low_down() {
    // Spokes of 2 degrees. From a tenth of the height, a pixel is ten times as long as it is wide.
    let spokes =
        |toward: Vec3| Vec3::splat(f32::from((toward.x.atan2(toward.z) * 90.0).sin() > 0.0));
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(512, Format::Rgb8, &spokes));
        for mode in MODES {
            let view =
                View { fov_deg: 20.0, ..over_ground(mode, [0.0, -0.9 * HEIGHT, 0.0], 0.0, 0.0) };
            let drawn = draw_linear(gpu, &mut renderer, &view, [64, 64]);
            let row = || (16..48).map(|x| drawn.get(x, 37).x);
            assert!(row().fold(0.0, f32::max) - row().fold(1.0, f32::min) > 0.9, "{mode}");
        }
    });
}

#[test]
fn the_camera_stays_over_the_floor_and_an_orbit_keeps_its_target() {
    let mut view = with_objects(looking(Mode::Cube, 0.0, -7.0, 60.0));
    let Ground { floor_y, height } = view.sky.ground.unwrap();
    for (pitch_deg, zoom) in [(80.0, 1.0), (0.0, 50.0), (-120.0, 50.0), (170.0, 0.01)] {
        Rig::Orbit.turn(&mut view.pose, view.distance, 30.0, pitch_deg);
        Rig::dolly(&mut view.pose, &mut view.distance, zoom);
        view.keep_over_ground(Rig::Orbit);
        let (eye, forward) = (view.pose.position, view.pose.heading.forward());
        assert!(eye.y > floor_y && eye.length() < 4.1 * height, "{eye}");
        assert!((eye + forward * view.distance).length() < 0.01, "{pitch_deg} {zoom}");
    }
    view.pose.position = Vec3::new(500.0, -40.0, 0.0);
    view.keep_over_ground(Rig::FirstPerson);
    assert!(view.pose.position.y > floor_y && view.pose.position.x < 4.1 * height);
}

#[test]
fn render_lays_the_ground_and_never_draws_from_under_it() {
    let scratch = Scratch::new();
    scratch.save("sky.png", &panorama(256, Format::Rgb8, &by_direction));
    let options = "--size 9x9 --ground 2 --pitch -90";
    scratch.run(&format!("render sky.png -o above.png {options} --position 2,1,0"));
    let expected = 127.5 + 127.5 * Vec3::new(1.0, -1.0, 0.0).normalize();
    assert!(levels_at(&scratch.picture("above.png"), 4, 4).abs_diff_eq(expected, 3.0));
    assert!(
        scratch
            .run(&format!("render sky.png -o under.png {options} --position 2,-5,0"))
            .contains("raised")
    );
    assert!(levels_at(&scratch.picture("under.png"), 4, 4).abs_diff_eq(expected, 3.0));
    scratch.refuses(2, "render -o no.png --ground -1", &["--ground", "none"]);
}
