//! What the renderer must draw, by formula.

use welkin::camera::{DepthDirection, Heading};
use welkin::color::linear_from_srgb;
use welkin::glam::{Vec2, Vec3};
use welkin::scene::{Material, Object, Scene};
use welkin::view::LensKind;
use welkin::{Cubemap, Format, Mode, Offscreen, Picture, Sky, View};

use crate::fixtures::*;
use crate::support::*;

/// The cube-space direction of a pixel, from the conventions alone.
fn pixel_direction(view: &View, x: usize, y: usize, size: [u32; 2]) -> Vec3 {
    let Heading { yaw_deg, pitch_deg, roll_deg } = view.pose.heading;
    let scale = 2.0 * (view.fov_deg / 2.0).to_radians().tan() / size[1] as f32;
    let flat =
        Vec2::new(x as f32 + 0.5 - size[0] as f32 / 2.0, size[1] as f32 / 2.0 - y as f32 - 0.5)
            * scale;
    let turn = |degrees: f32, point: Vec2| Vec2::from_angle(degrees.to_radians()).rotate(point);
    let rolled = turn(-roll_deg, flat);
    let pitched = turn(pitch_deg, Vec2::new(1.0, rolled.y));
    let yawed = turn(yaw_deg, Vec2::new(pitched.x, rolled.x));
    Vec3::new(yawed.y, pitched.y, yawed.x).normalize()
}

fn flat_faces(size: usize, colors: [Vec3; 6]) -> Sky {
    Cubemap::new(colors.map(|color| picture(size, size, Format::Rgb8, |_, _| color)))
        .unwrap()
        .into()
}

fn all_near(picture: &Picture, levels: f32, slack: f32) -> bool {
    places(picture)
        .all(|(x, y)| levels_at(picture, x, y).abs_diff_eq(Vec3::splat(levels), slack + 0.01))
}

#[test]
fn every_pixel_shows_its_direction() {
    on_each_gpu(|gpu| {
        for sky in [
            cube(64, Format::Rgb8, &by_direction),
            Sky::equirect(panorama(256, Format::Rgb16, &by_direction)),
        ] {
            let mut renderer = renderer(gpu, &sky);
            for (mode, [yaw, pitch, roll]) in MODES.into_iter().flat_map(|mode| {
                [[0.0; 3], [45.0, 35.0, 0.0], [-130.0, -50.0, 25.0], [180.0, 90.0, 0.0]]
                    .map(|angles| (mode, angles))
            }) {
                let mut view = looking(mode, yaw, pitch, 100.0);
                view.pose.heading.roll_deg = roll;
                let expected = picture(160, 120, Format::Rgb8, |x, y| {
                    by_direction(pixel_direction(&view, x, y, [160, 120]))
                });
                assert!(
                    worst(&draw(gpu, &mut renderer, &view, [160, 120]), &expected) <= 2,
                    "{view:?}"
                );
            }
        }
    });
}

#[test]
fn a_picture_drawn_in_tiles_has_no_joins() {
    on_each_gpu(|gpu| {
        let (view, size) = (looking(Mode::Cube, 20.0, 10.0, 0.5), [4200, 12]);
        let expected = picture(4200, 12, Format::Rgb8, |x, y| {
            by_direction(pixel_direction(&view, x, y, size))
        });
        assert!(
            worst(
                &draw(gpu, &mut renderer(gpu, &cube(64, Format::Rgb8, &by_direction)), &view, size),
                &expected
            ) <= 2
        );
    });
}

#[test]
fn no_colour_crosses_between_neighbours_in_the_strip() {
    on_each_gpu(|gpu| {
        let mut renderer = renderer(
            gpu,
            &flat_faces(4, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO, Vec3::X, Vec3::Z]),
        );
        for (mode, level) in MODES
            .into_iter()
            .flat_map(|mode| [None, Some(1.0), Some(2.0)].map(|level| (mode, level)))
        {
            let mut view = looking(mode, 90.0, 45.0, 20.0);
            view.sky.level = level;
            let drawn = draw(gpu, &mut renderer, &view, [64, 64]);
            assert!(places(&drawn).all(|(x, y)| drawn.get(x, y).y == 0.0), "{mode} {level:?}");
        }
        assert_eq!(renderer.sky().cube().texture().mip_level_count(), 3);
    });
}

#[test]
fn an_edge_between_one_texel_faces_is_an_even_mix() {
    on_each_gpu(|gpu| {
        let mut renderer = renderer(
            gpu,
            &flat_faces(1, [Vec3::X, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::Y, Vec3::ZERO]),
        );
        for mode in MODES {
            let middle = draw_linear(gpu, &mut renderer, &looking(mode, 45.0, 0.0, 1.0), [9, 9])
                .get(4, 4)
                .truncate();
            assert!(middle.abs_diff_eq(Vec3::new(0.5, 0.5, 0.0), 0.01), "{mode} {middle}");
        }
    });
}

#[test]
fn the_modes_agree_along_magnified_edges() {
    let noise = |direction: Vec3| waves(direction * 9.0);
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(8, Format::Rgb8, &noise));
        for [yaw, pitch] in [[45.0, 0.0], [135.0, 10.0], [0.0, 45.0], [-90.0, -45.0], [180.0, 45.0]]
        {
            let [strip, cube] = MODES
                .map(|mode| draw(gpu, &mut renderer, &looking(mode, yaw, pitch, 25.0), [96, 96]));
            let agree = |(x, y)| {
                levels_at(&strip, x, y).abs_diff_eq(levels_at(&cube, x, y), 4.01)
                    || strip.get(x, y).abs_diff_eq(cube.get(x, y), 0.01)
            };
            assert!(places(&strip).all(agree), "{yaw} {pitch}");
        }
    });
}

#[test]
fn the_modes_agree_on_a_minified_landscape() {
    let sky = crate::builtin::Builtin::Day.sky().to_cube(512, Format::Rgb8).unwrap().into();
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &sky);
        let [strip, cube] = MODES
            .map(|mode| [draw(gpu, &mut renderer, &looking(mode, 40.0, 10.0, 100.0), [240, 160])]);
        assert!(psnr(&strip, &cube) >= 38.0);
    });
}

#[test]
fn an_infinite_sky_ignores_the_eye_and_the_lens_and_a_finite_box_does_not() {
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(16, Format::Rgb8, &by_direction));
        for mode in MODES {
            let (near, mut far) =
                (looking(mode, 30.0, 20.0, 60.0), looking(mode, 30.0, 20.0, 60.0));
            (far.pose.position, far.lens) = (Vec3::splat(1e6), LensKind::Orthographic);
            assert_eq!(
                draw(gpu, &mut renderer, &near, [64, 48]),
                draw(gpu, &mut renderer, &far, [64, 48])
            );

            let mut boxed = looking(mode, 0.0, 0.0, 60.0);
            (boxed.sky.box_half_size, boxed.pose.position) = (Some(6.0), Vec3::new(3.0, -2.0, 1.0));
            let middle = draw(gpu, &mut renderer, &boxed, [33, 33]).get(16, 16).truncate();
            assert!(
                middle.abs_diff_eq(by_direction(Vec3::new(3.0, -2.0, 6.0) / 7.0), 0.015),
                "{mode} {middle}"
            );
        }
    });
}

#[test]
fn grey_stays_128_and_a_checker_shrinks_to_188() {
    let checkered: Sky =
        Cubemap::new([(); 6].map(|()| picture(256, 256, Format::Rgb8, checker))).unwrap().into();
    on_each_gpu(|gpu| {
        for mode in MODES {
            let view = looking(mode, 40.0, 30.0, 90.0);
            let grey = flat_faces(4, [Vec3::splat(linear_from_srgb(128.0 / 255.0)); 6]);
            assert!(all_near(&draw(gpu, &mut renderer(gpu, &grey), &view, [32, 32]), 128.0, 0.0));
            assert!(all_near(
                &draw(gpu, &mut renderer(gpu, &checkered), &view, [32, 32]),
                188.0,
                1.0
            ));
        }
    });
}

#[test]
fn a_panorama_is_clean_at_the_wrap_and_the_pole() {
    let banded =
        picture(256, 128, Format::Rgb8, |x, _| Vec3::splat(f32::from((96..160).contains(&x))));
    let cap = panorama(720, Format::Rgb8, &|direction| {
        Vec3::splat(f32::from(direction.y > 10f32.to_radians().cos()))
    });
    on_each_gpu(|gpu| {
        for mode in MODES {
            assert!(all_near(
                &draw(
                    gpu,
                    &mut renderer(gpu, &Sky::equirect(banded.clone())),
                    &looking(mode, 180.0, 0.0, 60.0),
                    [64, 64]
                ),
                0.0,
                0.0
            ));
            let view = looking(mode, 0.0, 90.0, 30.0);
            let drawn = draw(gpu, &mut renderer(gpu, &Sky::equirect(cap.clone())), &view, [96, 96]);
            for (x, y) in places(&drawn) {
                let from_pole = pixel_direction(&view, x, y, [96, 96]).y.acos().to_degrees();
                assert!(
                    (from_pole - 10.0).abs() < 1.5
                        || drawn.get(x, y).x == f32::from(from_pole < 10.0),
                    "{mode} {x} {y}"
                );
            }
        }
    });
}

#[test]
fn a_sky_too_large_for_the_adapter_is_folded_or_else_shrunk() {
    on_each_gpu(|gpu| {
        // Two GL devices of one adapter would share a context, so this takes an adapter of its own.
        let mut small = welkin::Gpu::on(gpu.adapter.get_info().backend.into()).unwrap();
        let required_limits =
            welkin::wgpu::Limits { max_texture_dimension_2d: 256, ..small.adapter.limits() };
        (small.device, small.queue) =
            pollster::block_on(small.adapter.request_device(&welkin::wgpu::DeviceDescriptor {
                required_limits,
                ..Default::default()
            }))
            .unwrap();
        for (size, mode, shown) in
            [(60, Mode::Strip, 60), (300, Mode::Cube, 150), (120, Mode::Strip, 60)]
        {
            let (mut renderer, view) = (
                renderer(&small, &cube(size, Format::Rgb8, &by_direction)),
                looking(mode, 135.0, -35.0, 110.0),
            );
            assert_eq!(
                (renderer.sky().upload(mode), renderer.sky().shrink_note(mode).is_some()),
                (shown, shown < size)
            );
            let expected = picture(128, 128, Format::Rgb8, |x, y| {
                by_direction(pixel_direction(&view, x, y, [128, 128]))
            });
            assert!(worst(&draw(&small, &mut renderer, &view, [128, 128]), &expected) <= 2);
        }
    });
}

#[test]
fn reversed_depth_separates_what_standard_depth_cannot() {
    let wall = |distance: f32, color: Vec3| Object {
        shape: welkin::geometry::Shape::Block,
        rotation: welkin::glam::Quat::from_rotation_y(0.3),
        scale: Vec3::new(4000.0, 4000.0, 1.0),
        ..Object::ball(
            "wall",
            Vec3::NEG_Z * distance,
            1.0,
            Material { color, roughness: 1.0, metal: false },
        )
    };
    on_each_gpu(|gpu| {
        // wgpu maps GL's depth to [-1, 1] in the shader, which loses the precision again.
        if gpu.adapter.get_info().backend == welkin::wgpu::Backend::Gl {
            return;
        }
        let mut renderer = lit_renderer(gpu, &flat_faces(4, [Vec3::ONE; 6]));
        renderer.set_scene(Scene {
            objects: vec![wall(2000.5, Vec3::X), wall(2000.0, Vec3::Y)],
            ground_y: None,
        });
        let [standard, reversed] =
            [DepthDirection::Standard, DepthDirection::Reversed].map(|depth| {
                let view = View {
                    depth,
                    scene: welkin::view::SceneKind::Objects,
                    ..looking(Mode::Cube, 0.0, 0.0, 40.0)
                };
                let drawn = draw(gpu, &mut renderer, &view, [64, 64]);
                places(&drawn).filter(|&(x, y)| drawn.get(x, y).x > 0.2).count()
            });
        assert!(standard > 1000 && reversed == 0, "{standard} and {reversed} wrong pixels");
    });
}

#[test]
fn an_edr_display_gets_light_above_white_and_an_ordinary_one_does_not() {
    on_each_gpu(|gpu| {
        let shown = |light: f32, headroom: f32| {
            let mut renderer = renderer(gpu, &cube(2, Format::RgbFloat, &|_| Vec3::splat(light)));
            Offscreen::float(gpu, [4, 4], headroom)
                .unwrap()
                .render(&mut renderer, &View::default())
                .unwrap()
                .get(1, 1)
                .x
        };
        assert!((shown(1.5, 4.0) - 1.5).abs() < 0.01 && (3.5..=4.0).contains(&shown(100.0, 4.0)));
        assert!(
            (shown(1.5, 1.0)
                - welkin::color::ToneCurve::Neutral.apply(Vec3::splat(1.5), f32::INFINITY).x)
                .abs()
                < 0.01
        );
    });
}

#[test]
fn the_tone_curves_match_their_twins_on_the_cpu() {
    use welkin::Named;
    on_each_gpu(|gpu| {
        for light in [Vec3::new(0.3, 0.1, 0.02), Vec3::new(6.0, 2.0, 0.4)] {
            let mut renderer = renderer(gpu, &cube(2, Format::RgbFloat, &|_| light));
            for &curve in welkin::color::ToneCurve::ALL {
                let mut view = View::default();
                view.sky.tone = welkin::color::Tone { exposure_ev: 1.0, curve };
                assert!(
                    worst(
                        &draw(gpu, &mut renderer, &view, [4, 4]),
                        &picture(4, 4, Format::Rgb8, |_, _| curve
                            .apply(2.0 * light, f32::INFINITY))
                    ) <= 1,
                    "{curve}"
                );
            }
        }
    });
}
