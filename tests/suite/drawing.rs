//! What the renderer must draw, by formula.

use welkin::camera::{DepthDirection, Heading};
use welkin::color::{Tone, ToneCurve, linear_from_srgb, luminance};
use welkin::geometry::Mesh;
use welkin::glam::{Mat3, Mat4, Vec2, Vec3};
use welkin::scene::{Material, Object, Scene};
use welkin::view::{LensKind, MIDDLE_GREY, Shading, Unfold, false_color};
use welkin::{Cubemap, Format, Mode, Named, Offscreen, Picture, Sky, View};

use crate::fixtures::*;
use crate::support::*;

/// The cube-space direction of a pixel, from the conventions alone.
pub fn pixel_direction(view: &View, x: usize, y: usize, size: [u32; 2]) -> Vec3 {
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
            assert_eq!((renderer.sky().upload(mode), renderer.sky().face_size()), (shown, size));
            let expected = picture(128, 128, Format::Rgb8, |x, y| {
                by_direction(pixel_direction(&view, x, y, [128, 128]))
            });
            assert!(worst(&draw(&small, &mut renderer, &view, [128, 128]), &expected) <= 2);
        }
    });
}

#[test]
fn reversed_depth_separates_what_standard_depth_cannot() {
    // At 2000, standard depth steps by 5 and reversed depth by a ten-thousandth. One pair of walls
    // may straddle a step by luck, so the pairs are spread over several steps.
    let wall = |distance: f32, color: Vec3| {
        let mesh = Mesh::block(Vec3::new(2400.0, 2400.0, 0.2), 0.1);
        let place = Mat4::from_translation(Vec3::NEG_Z * distance) * Mat4::from_rotation_y(0.3);
        Object::new(
            "wall",
            mesh,
            Material { unlit: true, ..Material::dielectric(color, 1.0) },
            place,
        )
    };
    on_each_gpu(|gpu| {
        let mut renderer = lit_renderer(gpu, &flat_faces(4, [Vec3::ONE; 6]));
        let (mut standard, mut reversed, mut pixels) = (0, 0, 0);
        for distance in [2000.0, 2003.1, 2007.7] {
            // Under standard depth a tie goes to the wall that is drawn first, so each is given a
            // turn: they are drawn in the order of their centres, which sliding one along changes.
            for slide in [-40.0, 40.0] {
                let mut far = wall(distance + 0.5, Vec3::X);
                far.world_from_local *= Mat4::from_translation(Vec3::X * slide);
                renderer.set_scene(Scene {
                    objects: vec![far, wall(distance, Vec3::Y)],
                    floor_y: None,
                });
                let mut wrong = |depth| {
                    let scene = welkin::view::SceneKind::Objects;
                    let view = View { depth, scene, ..looking(Mode::Cube, 0.0, 0.0, 40.0) };
                    let drawn = draw(gpu, &mut renderer, &view, [32, 32]);
                    places(&drawn).filter(|&(x, y)| drawn.get(x, y).x > 0.2).count()
                };
                standard += wrong(DepthDirection::Standard);
                reversed += wrong(DepthDirection::Reversed);
                pixels += 32 * 32;
            }
        }
        assert!(standard > pixels / 8, "{standard} of {pixels} pixels are wrong");
        // A known failure: wgpu maps GL's depth to [-1, 1] in the shader, which loses the precision
        // again. If GL starts to pass, this says so.
        let is_known_to_fail = gpu.adapter.get_info().backend == welkin::wgpu::Backend::Gl;
        assert_eq!(reversed > 0, is_known_to_fail, "{reversed} of {pixels} pixels are wrong");
    });
}

#[test]
fn an_edr_display_gets_light_above_white_and_none_above_its_headroom() {
    on_each_gpu(|gpu| {
        let shown = |light: f32, headroom: f32, curve| {
            let mut renderer = renderer(gpu, &cube(2, Format::RgbFloat, &|_| Vec3::splat(light)));
            let mut view = View::default();
            view.sky.tone.curve = curve;
            let mut target = Offscreen::float(gpu, [4, 4], headroom).unwrap();
            target.render(&mut renderer, &view).unwrap().get(1, 1).x
        };
        for &curve in ToneCurve::ALL {
            for (light, headroom, right) in [(1.5, 4.0, 1.5), (100.0, 4.0, 4.0), (1.5, 1.0, 1.0)] {
                assert!((shown(light, headroom, curve) - right).abs() < 0.01, "{curve} {light}");
            }
        }
    });
}

#[test]
fn the_tone_curves_and_false_colour_match_their_twins_on_the_cpu() {
    let (dim, bright) = (Vec3::new(0.3, 0.1, 0.02), Vec3::new(6.0, 2.0, 0.4));
    on_each_gpu(|gpu| {
        for (light, peak) in [(dim, 0.4), (dim * 2.0, 0.7), (bright, 6.0), (bright, 5000.0)] {
            // The peak is behind the camera.
            let paint = |toward: Vec3| if toward.z < -0.9 { Vec3::splat(peak) } else { light };
            let mut renderer = renderer(gpu, &cube(8, Format::RgbFloat, &paint));
            let mut view = View::default();
            let mut is_shown_as = |view: &View, color: Vec3| {
                let expected = picture(4, 4, Format::Rgb8, |_, _| color);
                worst(&draw(gpu, &mut renderer, view, [4, 4]), &expected) <= 1
            };
            for &curve in ToneCurve::ALL {
                view.sky.tone = Tone { exposure_ev: 1.0, curve };
                assert!(is_shown_as(&view, curve.apply(2.0 * light, 2.0 * peak)), "{curve} {peak}");
            }
            view.sky.shading = Shading::FalseColor;
            assert!(is_shown_as(&view, false_color((2.0 * luminance(light) / MIDDLE_GREY).log2())));
        }
    });
}

#[test]
fn a_sky_past_half_floats_at_either_end_shows_and_lights_as_its_dimmed_twin() {
    let sky = |gain: f32| with_hot_texel(64, 0.4 * gain, 3000.0 * gain).0;
    on_each_gpu(|gpu| {
        let mut pictures = [0.0, 18.0, -30.0]
            .map(|stops: f32| {
                let mut renderer = lit_renderer(gpu, &sky(stops.exp2()));
                let views = [
                    looking(Mode::Strip, 40.0, 40.0, 90.0),
                    with_objects(looking(Mode::Cube, 0.0, -20.0, 60.0)),
                ];
                views.map(|mut view| {
                    view.sky.tone.exposure_ev = -stops;
                    draw(gpu, &mut renderer, &view, [64, 48])
                })
            })
            .into_iter();
        let ordinary = pictures.next().unwrap();
        assert!(pictures.all(|extreme| psnr(&extreme, &ordinary) > 50.0));
    });
}

#[test]
fn an_8_bit_sky_that_went_through_floats_is_shown_untouched() {
    let ramp = |toward: Vec3| by_direction(toward * 3.0).clamp(Vec3::ZERO, Vec3::ONE);
    on_each_gpu(|gpu| {
        let [bytes, floats] = [Format::Rgb8, Format::RgbFloat].map(|format| {
            draw(gpu, &mut renderer(gpu, &cube(32, format, &ramp)), &View::default(), [32, 32])
        });
        assert!(worst(&bytes, &floats) <= 1 && levels_at(&floats, 31, 0).min_element() > 254.5);
    });
}

#[test]
fn a_transparent_sky_is_shown_over_the_backdrop() {
    let clouds = |toward: Vec3| Vec3::ONE.extend(if toward.x > 0.0 { 0.5 } else { 0.0 });
    let sky = Cubemap::from_fn(16, Format::Rgba8, clouds).unwrap().into();
    on_each_gpu(|gpu| {
        for mode in MODES {
            let view = looking(mode, 0.0, 0.0, 60.0);
            let drawn = draw(gpu, &mut renderer(gpu, &sky), &view, [16, 16]);
            let shown = |x| drawn.get(x, 8).truncate();
            assert!(shown(1).abs_diff_eq(view.sky.backdrop, 0.01));
            assert!(shown(14).abs_diff_eq(view.sky.backdrop.midpoint(Vec3::ONE), 0.01));
        }
    });
}

#[test]
fn the_style_mirrors_turns_and_balances_the_sky_and_its_light() {
    let balance = Mat3::from_cols_array(&[1.2, 0.1, 0.0, 0.0, 0.9, 0.1, 0.1, 0.0, 0.5]);
    let lamp = Vec3::new(0.5, 0.6, 0.62).normalize();
    let paint = |toward: Vec3| waves(toward) + 900.0 * f32::from(toward.dot(lamp) > 0.9985);
    // Mirrored, and then a quarter turn to the right.
    let changed = |toward: Vec3| balance * paint(Vec3::new(toward.z, toward.y, toward.x));
    on_each_gpu(|gpu| {
        let mut renderers = [&paint as Paint, &changed]
            .map(|paint| lit_renderer(gpu, &cube(32, Format::RgbFloat, paint)));
        for mode in MODES {
            let plain = with_objects(looking(mode, 0.0, -15.0, 60.0));
            let mut styled = plain;
            styled.sky.white_balance = balance;
            styled.sky.mirror = true;
            styled.sky.turn_right(90.0);
            let by_style = [draw(gpu, &mut renderers[0], &styled, [64, 48])];
            assert!(psnr(&by_style, &[draw(gpu, &mut renderers[1], &plain, [64, 48])]) > 42.0);
        }
    });
}

#[test]
fn a_magnified_flat_sky_shows_what_the_view_says_and_zooms_toward_the_pointer() {
    let (size, pointer) = (Vec2::new(64.0, 48.0), Vec2::new(40.0, 20.0));
    on_each_gpu(|gpu| {
        let mut renderer = renderer(gpu, &cube(64, Format::Rgb8, &by_direction));
        for &unfold in Unfold::ALL {
            let mut view = looking(Mode::Strip, 0.0, 0.0, 60.0);
            view.sky.unfold = Some(unfold);
            let before = view.sky_at(pointer, size).unwrap();
            view.zoom_unfolded(pointer, size, 5.0);
            view.pan_unfolded(Vec2::X * 3.0, size);
            assert!(
                view.screen_of(before, size).unwrap().abs_diff_eq(pointer + Vec2::X * 3.0, 0.01)
            );
            let expected = picture(64, 48, Format::Rgb8, |x, y| {
                let toward = view.sky_at(Vec2::new(x as f32, y as f32) + 0.5, size);
                toward.map_or(Vec3::ZERO, |toward| by_direction(toward.as_vec3().normalize()))
            });
            assert!(worst(&draw(gpu, &mut renderer, &view, [64, 48]), &expected) <= 2, "{unfold}");
        }
    });
}

#[test]
fn render_starts_where_the_file_asks_turns_the_light_and_mentions_older_frames() {
    let scratch = Scratch::new();
    let xmp = r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:GPano="http://ns.google.com/photos/1.0/panorama/" GPano:ProjectionType="equirectangular"
        GPano:InitialViewHeadingDegrees="90"/></rdf:RDF></x:xmpmeta>"#;
    let segment = [b"http://ns.adobe.com/xap/1.0/\0", xmp.as_bytes()].concat();
    scratch.write("sky.jpg", jpeg(&panorama(128, Format::Rgb8, &by_direction), 98, Some(segment)));
    let looks = |name: &str, toward: Vec3| {
        levels_at(&scratch.picture(name), 4, 4).abs_diff_eq(127.5 + 127.5 * toward, 5.0)
    };
    scratch.run("render sky.jpg -o first.png --size 9x9");
    assert!(looks("first.png", Vec3::X));
    let frames = "render sky.jpg -o {frame}.png --size 9x9 --yaw 0 --frames";
    assert_eq!(scratch.run(&format!("{frames} 4 --turn light")), "");
    assert!(looks("0000.png", Vec3::Z) && looks("0001.png", Vec3::NEG_X));
    assert!(scratch.run(&format!("{frames} 2")).contains("older frames remain, from 0002.png"));
}
