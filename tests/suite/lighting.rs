//! The scene under the baked light.

use welkin::camera::Heading;
use welkin::geometry::Mesh;
use welkin::glam::{Mat4, Vec2, Vec3};
use welkin::render::Quality;
use welkin::scene::{Material, Object, Scene};
use welkin::{Format, Mode, Offscreen, Picture, View};

use crate::fixtures::*;
use crate::support::*;

fn white_ball(roughness: f32, metal: bool, floor_y: Option<f32>) -> Scene {
    let material =
        Material { metalness: metal.into(), ..Material::dielectric(Vec3::ONE, roughness) };
    Scene { objects: vec![Object::new("ball", Mesh::ball(96), material, Mat4::IDENTITY)], floor_y }
}

/// Objects under a sky that is not laid on their floor.
fn floating(mut view: View) -> View {
    view = with_objects(view);
    view.sky.ground = None;
    view.pose.position = view.home_position();
    view
}

/// The light at the pixel that shows a point of the world.
fn light_at(drawn: &Picture, view: &View, point: Vec3) -> Vec3 {
    let camera = view.camera(Vec2::new(drawn.width() as f32, drawn.height() as f32)).unwrap();
    let at = camera.project(Mat4::IDENTITY, point).screen;
    drawn.get(at.x as usize, at.y as usize).truncate()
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
                &floating(looking(Mode::Cube, 0.0, 0.0, 25.0)),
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
        let view = floating(looking(Mode::Cube, 30.0, 20.0, 25.0));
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
    let (ambient, floor_y) = (0.2, -6.0);
    let (sunny, sun) = with_hot_texel(256, ambient, 5000.0);
    let sun_on_ground =
        (total_light(sunny.pictures()) as f32 / 3.0 - 4.0 * std::f32::consts::PI * ambient) * sun.y;
    let in_shadow = ambient / (1.0 + sun_on_ground / (std::f32::consts::PI * ambient));
    on_each_gpu(|gpu| {
        for (sky, expected) in
            [(&sunny, in_shadow), (&cube(8, Format::RgbFloat, &|_| Vec3::splat(ambient)), ambient)]
        {
            let mut renderer = lit_renderer(gpu, sky);
            renderer.set_scene(white_ball(1.0, false, Some(floor_y)));
            for turn_deg in [0.0, 120.0] {
                let mut view = floating(looking(Mode::Cube, 0.0, -80.0, 90.0));
                view.sky.rotate = Heading::new(turn_deg, 0.0, 0.0);
                let world_sun =
                    view.sky.rotate.rotation().transpose() * (sun * Vec3::new(1.0, 1.0, -1.0));
                let drawn = draw_linear(gpu, &mut renderer, &view, [128, 128]);
                let light_at = |point| light_at(&drawn, &view, point).x;
                let shadow = world_sun * floor_y / world_sun.y;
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
            &floating(looking(Mode::Cube, yaw_deg, pitch_deg, 25.0)),
            [33, 33],
        )
        .get(16, 16)
        .x;
        assert!((facing_the_sun / bake.maps.diffuse.sample(sun).x - 1.0).abs() < 0.03);
    });
}

#[test]
fn a_shadow_is_taken_out_of_the_light_before_the_tone_curve() {
    let (sky, sun) = with_hot_texel(256, 0.2, 5000.0);
    let shadow = sun * Vec3::new(1.0, 1.0, -1.0) * -6.0 / sun.y;
    on_each_gpu(|gpu| {
        let mut renderer = lit_renderer(gpu, &sky);
        renderer.set_scene(white_ball(1.0, false, Some(-6.0)));
        let mut view = floating(looking(Mode::Cube, 0.0, -80.0, 90.0));
        view.sky.tone.exposure_ev = 9.0;
        assert!(light_at(&draw(gpu, &mut renderer, &view, [64, 64]), &view, shadow).x > 0.97);
    });
}

#[test]
fn a_mirror_shows_the_floor_where_it_is_with_its_shadow_and_the_other_objects() {
    const FLOOR_Y: f32 = crate::still_life::FLOOR_Y;
    let (sun, neighbour) = (Vec3::new(0.0, 0.8, 0.6), Vec3::new(-2.0, 0.0, 2.0));
    // The floor is green for x over 1.5, which from the ball is a far lower direction than it is
    // from where the sky was taken.
    let paint = |toward: Vec3| match toward {
        _ if toward.dot(sun) > 0.999 => Vec3::splat(3000.0),
        Vec3 { x, y, .. } if y < 0.0 && x * 3.0 / -y > 1.5 => Vec3::Y,
        _ => Vec3::splat(0.5),
    };
    let mut scene = white_ball(0.0, true, Some(FLOOR_Y));
    let place = Mat4::from_translation(neighbour) * Mat4::from_scale(Vec3::splat(0.6));
    scene.objects.push(Object::new(
        "red",
        Mesh::ball(24),
        Material::dielectric(Vec3::X, 1.0),
        place,
    ));
    let view = with_objects(looking(Mode::Cube, 0.0, 0.0, 22.0));
    // The point of the mirror that shows `target`, where the normal halves the angle.
    let reflecting = |target: Vec3| {
        (0..30).fold(Vec3::Z, |at: Vec3, _| {
            (at + (view.pose.position - at).normalize() + (target - at).normalize()).normalize()
        })
    };
    on_each_gpu(|gpu| {
        let mut renderer = lit_renderer(gpu, &cube(64, Format::RgbFloat, &paint));
        renderer.set_scene(scene.clone());
        for quality in [Quality::Draft, Quality::Refined] {
            let target = Offscreen::float(gpu, [128, 128], f32::INFINITY).unwrap();
            let drawn = target.with_quality(quality).render(&mut renderer, &view).unwrap();
            let seen = |target| light_at(&drawn, &view, reflecting(target));
            let [plain, green, shaded] =
                [[1.2, 2.5], [1.9, 2.5], [0.0, 0.9]].map(|[x, z]| seen(Vec3::new(x, FLOOR_Y, z)));
            assert!(plain.abs_diff_eq(Vec3::splat(0.5), 0.08), "{plain}");
            assert!(green.abs_diff_eq(Vec3::Y, 0.12), "{green}");
            assert!(shaded.max_element() < 0.15, "{shaded}");
            assert!(seen(neighbour).x > 5.0 * seen(neighbour).y, "{}", seen(neighbour));
        }
    });
}

#[test]
fn the_bakes_preview_shades_as_a_draft_does() {
    // The preview's balls are 168 pixels across, in cells of 192, and seen by parallel rays.
    let sky = cube(32, Format::RgbFloat, &|toward| 0.9 * waves(toward * 0.5));
    let bake = welkin::bake::Bake::new(&sky, 256).unwrap();
    let preview = bake.preview(welkin::color::ToneCurve::Clip);
    let mut view =
        floating(looking(Mode::Cube, 0.0, 0.0, 2.0 * (96f32 / 84.0 / 6.0).atan().to_degrees()));
    view.lens = welkin::view::LensKind::Orthographic;
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &sky);
        renderer.set_lighting(&bake);
        for (column, row) in (0..5).flat_map(|column| [(column, 0), (column, 1)]) {
            let (mut scene, roughness) = (white_ball(0.0, true, None), 1.0 - column as f32 / 4.0);
            scene.objects[0].parts[0].material = match row {
                0 => Material::metal(Vec3::splat(0.95), roughness),
                _ => Material::dielectric(Vec3::new(0.6, 0.04, 0.03), roughness),
            };
            renderer.set_scene(scene);
            let mut target = Offscreen::srgb(gpu, [192, 192]).unwrap().with_quality(Quality::Draft);
            let drawn = target.render(&mut renderer, &view).unwrap();
            for (x, y) in [(96, 96), (40, 96), (150, 120), (100, 30), (70, 160)] {
                let on_cpu = levels_at(&preview, 192 * column + x, 192 * row + y);
                assert!(levels_at(&drawn, x, y).abs_diff_eq(on_cpu, 3.0), "{column} {row} {x} {y}");
            }
        }
    });
}
