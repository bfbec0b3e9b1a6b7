//! The scene under the baked light.

use welkin::camera::Heading;
use welkin::glam::{Vec2, Vec3};
use welkin::scene::{Material, Object, Scene};
use welkin::{Format, Mode};

use crate::fixtures::*;
use crate::support::*;

fn white_ball(roughness: f32, metal: bool, ground_y: Option<f32>) -> Scene {
    Scene {
        objects: vec![Object::ball(
            "ball",
            Vec3::ZERO,
            1.0,
            Material { color: Vec3::ONE, roughness, metal },
        )],
        ground_y,
    }
}

#[test]
fn a_white_ball_vanishes_under_a_white_sky() {
    on_each_gpu(|gpu| {
        let mut renderer = lit_renderer(gpu, &cube(8, Format::RgbFloat, &|_| Vec3::ONE));
        for step in 0..10 {
            renderer.set_scene(white_ball((step / 2) as f32 / 4.0, step % 2 == 0, None));
            let drawn = draw_linear(
                gpu,
                &mut renderer,
                &with_objects(looking(Mode::Cube, 0.0, 0.0, 25.0)),
                [48, 48],
            );
            assert!(
                places(&drawn)
                    .all(|(x, y)| drawn.get(x, y).truncate().abs_diff_eq(Vec3::ONE, 0.01)),
                "{step}"
            );
        }
    });
}

#[test]
fn a_mirror_ball_agrees_with_the_sky() {
    on_each_gpu(|gpu| {
        let mut renderer = lit_renderer(gpu, &cube(64, Format::Rgb8, &by_direction));
        renderer.set_scene(white_ball(0.0, true, None));
        let view = with_objects(looking(Mode::Cube, 30.0, 20.0, 25.0));
        let drawn = draw(gpu, &mut renderer, &view, [96, 96]);
        for (x, y) in [(48, 48), (28, 48), (66, 40), (50, 24), (40, 70)] {
            let ray =
                view.camera(Vec2::splat(96.0)).unwrap().ray(Vec2::new(x as f32, y as f32) + 0.5);
            let closest = ray.origin.reject_from_normalized(ray.direction);
            let normal = closest - ray.direction * (1.0 - closest.length_squared()).sqrt();
            let expected = by_direction(ray.direction.reflect(normal) * Vec3::new(1.0, 1.0, -1.0));
            assert!(drawn.get(x, y).truncate().abs_diff_eq(expected, 0.02), "{x} {y}");
        }
    });
}

#[test]
fn a_shadow_takes_away_the_suns_share_and_turns_with_the_sky() {
    let (ambient, ground_y) = (0.2, -6.0);
    let (sunny, sun) = with_hot_texel(256, ambient, 5000.0);
    let sun_on_ground =
        (total_light(sunny.pictures()) as f32 / 3.0 - 4.0 * std::f32::consts::PI * ambient) * sun.y;
    let in_shadow = ambient / (1.0 + sun_on_ground / (std::f32::consts::PI * ambient));
    on_each_gpu(|gpu| {
        for (sky, expected) in
            [(&sunny, in_shadow), (&cube(8, Format::RgbFloat, &|_| Vec3::splat(ambient)), ambient)]
        {
            let mut renderer = lit_renderer(gpu, sky);
            renderer.set_scene(white_ball(1.0, false, Some(ground_y)));
            for turn_deg in [0.0, 120.0] {
                let mut view = with_objects(looking(Mode::Cube, 0.0, -80.0, 90.0));
                view.sky.rotate = Heading::new(turn_deg, 0.0, 0.0);
                let world_sun =
                    view.sky.rotate.rotation().transpose() * (sun * Vec3::new(1.0, 1.0, -1.0));
                let drawn = draw_linear(gpu, &mut renderer, &view, [128, 128]);
                let light_at = |point: Vec3| {
                    let at = view
                        .camera(Vec2::splat(128.0))
                        .unwrap()
                        .project(welkin::glam::Mat4::IDENTITY, point)
                        .screen;
                    drawn.get(at.x as usize, at.y as usize).x
                };
                let shadow = world_sun * ground_y / world_sun.y;
                assert!(
                    (light_at(shadow) / expected - 1.0).abs() < 0.04,
                    "{} for {expected}",
                    light_at(shadow)
                );
                assert!(
                    (light_at(shadow * Vec3::new(-1.0, 1.0, -1.0)) / ambient - 1.0).abs() < 0.02
                );
            }
        }
    });
}

#[test]
fn a_sunlit_ball_gets_the_sun_once() {
    let (sky, sun) = with_hot_texel(256, 0.2, 5000.0);
    let bake = welkin::bake::Bake::new(&sky, 32).unwrap();
    on_each_gpu(|gpu| {
        let mut renderer = lit_renderer(gpu, &sky);
        renderer.set_scene(white_ball(1.0, false, None));
        let Heading { yaw_deg, pitch_deg, .. } = Heading::toward(sun * Vec3::new(-1.0, -1.0, 1.0));
        let facing_the_sun = draw_linear(
            gpu,
            &mut renderer,
            &with_objects(looking(Mode::Cube, yaw_deg, pitch_deg, 25.0)),
            [33, 33],
        )
        .get(16, 16)
        .x;
        assert!((facing_the_sun / bake.maps.diffuse.sample(sun).x - 1.0).abs() < 0.03);
    });
}
