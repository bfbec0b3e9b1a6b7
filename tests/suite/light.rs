//! Light is kept through files: however bright, however dark, and however it is compressed.

use welkin::glam::{Vec3, Vec4};
use welkin::sky::{BlockFormat, Sun};
use welkin::{Format, Picture, Sky};

use crate::fixtures::*;
use crate::stated::with_data;
use crate::support::*;

fn assert_same_mean(a: &Sky, b: &Sky, tolerance: f32) {
    let ratio = a.brightness().mean / b.brightness().mean;
    assert!(ratio.abs_diff_eq(Vec3::ONE, tolerance), "{ratio}");
}

#[test]
fn a_sky_that_halves_cannot_hold_becomes_floats_unless_halves_were_asked_for() {
    let scratch = with_data("values");
    for (name, fault) in
        [("dark.exr", "too dark"), ("calibrated.exr", "too bright"), ("sun_8x4.hdr", "too bright")]
    {
        assert!(
            scratch.run(&format!("convert {name} -o out.ktx2")).contains("32-bit floats"),
            "{name}"
        );
        assert_same_mean(&scratch.sky("out.ktx2"), &scratch.sky(name), 0.03);

        let message = text(
            &scratch
                .exits(1, &format!("convert {name} -o half.dds --pixels half --exposure 1"))
                .stderr,
        );
        let advised = message.split("--exposure ").nth(1).unwrap().split(',').next().unwrap();
        assert!(message.contains(fault) && !scratch.path("half.dds").exists());
        scratch.run(&format!("convert {name} -o half.ktx2 --pixels half --exposure {advised}"));
        let gain = advised.parse::<f32>().unwrap().exp2();
        let exposed = scratch
            .sky("out.ktx2")
            .recolored(Format::RgbFloat, welkin::glam::Mat3::IDENTITY * gain);
        assert_same_mean(&scratch.sky("half.ktx2"), &exposed, 0.005);
    }
}

#[test]
#[ignore = "huge"]
fn thousands_of_glints_keep_their_light() {
    let scratch = with_data("values");
    scratch.run("convert glints_4k.exr -o out.ktx2");
    assert_same_mean(&scratch.sky("out.ktx2"), &scratch.sky("glints_4k.exr"), 0.01);
}

#[test]
fn an_exr_is_its_rgb_whatever_its_alpha() {
    let scratch = with_data("values");
    let info = scratch.json(0, "info exr_alpha.exr");
    assert!(info["peak"] == 0.5 && (info["mean"].as_f64().unwrap() - 0.5).abs() < 1e-4);
    scratch.run("convert exr_alpha.exr -o out.exr");
    assert_eq!(scratch.sky("out.exr"), scratch.sky("exr_alpha.exr"));
    for output in ["out.png", "out.ktx2"] {
        scratch.run(&format!("convert exr_alpha.exr -o {output}"));
        let sky = scratch.sky(output);
        assert!(
            !sky.is_transparent() && sky.brightness().mean.abs_diff_eq(Vec3::splat(0.5), 0.005)
        );
    }
}

#[test]
fn white_and_transparency_come_back_from_exr() {
    let scratch = with_data("values");
    scratch.run("convert alpha_clouds.png -o clouds.exr");
    assert_eq!(scratch.run("convert clouds.exr -o back.png"), "");
    assert_eq!(scratch.sky("back.png"), scratch.sky("alpha_clouds.png"));
    assert_eq!(scratch.sky("back.png").brightness().peak, 1.0);
}

#[test]
fn texels_stay_as_they_are_stored_and_blocks_come_along() {
    let scratch = with_data("released/0.1.0");
    scratch.run("convert day.hdr -o half.exr --pixels half");
    for (name, format, blocks) in [
        ("day.hdr", Format::Rgbe, None),
        ("half.exr", Format::RgbHalf, None),
        ("day_half.dds", Format::RgbaHalf, None),
        ("day_rgb9e5.ktx2", Format::Rgb9e5, None),
        ("day_bc6h.ktx2", Format::RgbHalf, Some(BlockFormat::Bc6h)),
        ("day_bc6h.dds", Format::RgbHalf, Some(BlockFormat::Bc6h)),
        ("labelled_bc7.dds", Format::Rgba8, Some(BlockFormat::Bc7)),
    ] {
        let sky = scratch.sky(name);
        assert_eq!(
            (sky.format(), sky.blocks().map(|blocks| blocks.format)),
            (format, blocks),
            "{name}"
        );
    }
    // DDS has each face's levels together, and the blocks of both are in KTX2's order.
    let reader = ktx2::Reader::new(scratch.read("labelled_bc7.ktx2")).unwrap();
    let levels: Vec<&[u8]> = reader.levels().map(|level| level.data).collect();
    assert_eq!(scratch.sky("labelled_bc7.dds").blocks().unwrap().levels, levels);
}

/// A blue sky with an orange sun of a few texels.
fn sunny(place: [f32; 2], peak: f32) -> Picture {
    picture(256, 128, Format::RgbFloat, |x, y| {
        let distance = (x as f32 - place[0]).hypot(y as f32 - place[1]);
        let sky = Vec3::new(0.2, 0.35, 0.6) * (1.0 + y as f32 / 128.0);
        sky + Vec3::new(1.0, 0.6, 0.25)
            * (peak * (-distance.powi(2)).exp() + 2.0 / (1.0 + distance))
    })
}

/// Each lossy HDR coding of this build, as a file's name and its options.
fn lossy_outputs() -> impl Iterator<Item = &'static str> {
    let astc = ["out.ktx2 --pixels astc", "out.ktx2 --pixels astc6", "out.ktx2 --pixels astc8"];
    let astc = astc.into_iter().filter(|_| cfg!(feature = "astc"));
    ["out.dds --pixels bc6h", "out.jpg --pixels gainmap"].into_iter().chain(astc)
}

#[test]
fn lossy_hdr_keeps_its_light_its_hue_and_the_sky_round_its_sun() {
    let scratch = Scratch::new();
    for (place, peak) in [([100.3, 40.6], 3e3), ([17.0, 58.0], 4e4), ([201.5, 21.5], 200.0)] {
        let sky = sunny(place, peak);
        write_exr(&scratch.path("in.exr"), 256, 128, |x, y| sky.get(x, y).truncate());
        for output in lossy_outputs() {
            let (name, is_jpeg) = (output.split(' ').next().unwrap(), output.contains("jpg"));
            let size = if is_jpeg { "--to equirect" } else { "--to cube --size 72" };
            let notes = scratch.run(&format!("convert in.exr -o {output} {size}"));
            assert_eq!(notes.contains("tinted blocks"), output.ends_with(['6', '8']), "{notes}");
            scratch.run(&format!("convert in.exr -o exact.ktx2 --pixels float {size}"));
            let (lossy, exact) = (scratch.sky(name), scratch.sky("exact.ktx2"));
            println!("{output} {peak}");
            let light = |sky: &Sky| welkin::color::luminance(sky.brightness().mean);
            assert!((light(&lossy) / light(&exact) - 1.0).abs() < 0.01);
            assert_same_mean(&lossy, &exact, 0.025);
            // The faintest has too small a share of the light to count as a sun.
            if peak > 1e3 {
                let sun = |sky: &Sky| Sun::find(sky).unwrap().strength();
                assert!((sun(&lossy) / sun(&exact) - 1.0).abs() < 0.03);
            }
            // An ASTC block has few weights for a sky and its sun, so single texels may be far off.
            if output.contains("astc") {
                continue;
            }
            let stops_off = |(a, b): (&(Vec3, Vec3, f64), &(Vec3, Vec3, f64))| {
                (a.1 / b.1).map(f32::log2).abs().max_element()
            };
            let [lossy, exact] = [lossy, exact].map(|sky| texels(sky.pictures()));
            let worst = lossy.iter().zip(&exact).map(stops_off).fold(0.0, f32::max);
            assert!(worst < 2.0, "a texel is {worst} stops off");
        }
    }
}

#[test]
fn lossy_hdr_keeps_small_coloured_lights_and_takes_negative_zero_for_black() {
    let scratch = Scratch::new();
    let patches = [
        (0, Vec3::X * 3e4),
        (1, Vec3::X * 3e3),
        (0, Vec3::Z * 3e4),
        (0, Vec3::Y * 3e4),
        (3, Vec3::splat(-0.0)),
    ];
    for (reach, patch) in patches {
        let is_in_patch = |x: usize, y: usize| x.abs_diff(14).max(y.abs_diff(14)) <= reach;
        let paint = |x, y| if is_in_patch(x, y) { patch } else { Vec3::new(0.2, 0.3, 0.8) };
        write_exr(&scratch.path("in.exr"), 48, 6 * 48, paint);
        for output in lossy_outputs().chain(["out.hdr", "out.ktx2 --pixels rgb9e5"]) {
            let name = output.split(' ').next().unwrap();
            scratch.run(&format!("convert in.exr --as-is -o {output}"));
            let [found, wanted] = [name, "in.exr"].map(|it| scratch.sky(it).brightness().mean);
            let error = ((found - wanted) / wanted.max_element()).abs().max_element();
            assert!(error < 0.03, "{output} makes {found} of {wanted}");
        }
    }
}

#[test]
fn a_gain_map_jpeg_is_an_ordinary_picture_to_other_decoders() {
    let (scratch, sky) = (Scratch::new(), sunny([100.0, 40.0], 3e3));
    write_exr(&scratch.path("in.exr"), 256, 128, |x, y| sky.get(x, y).truncate());
    scratch.run("convert in.exr -o plain.png");
    assert_eq!(scratch.run("convert in.exr -o out.jpg --pixels gainmap"), "");
    assert!(
        psnr(
            &[crate::convert::decoded_by_another(&scratch.read("out.jpg"))],
            &[scratch.picture("plain.png")]
        ) > 38.0
    );
    assert_eq!(scratch.json(0, "info out.jpg")["hdr"], true);

    let file = scratch.read("out.jpg");
    let map_at = file.windows(4).position(|bytes| bytes == [0xff, 0xd9, 0xff, 0xd8]).unwrap() + 2;
    scratch.write("stripped.jpg", &file[..map_at]);
    assert!(scratch.run("info stripped.jpg").contains("without its HDR"));
    // Each of the two descriptions is enough by itself.
    for name in ["hdr-gain-map", "21496"] {
        let mut one = file.clone();
        let at = one.windows(name.len()).rposition(|bytes| bytes == name.as_bytes()).unwrap();
        one[at] = b'x';
        scratch.write("one.jpg", one);
        assert_same_mean(&scratch.sky("one.jpg"), &scratch.sky("out.jpg"), 1e-3);
    }
}

#[test]
fn exr_cubes_have_texel_centres_on_their_edges() {
    use exr::prelude::*;
    const SIZE: usize = 16;
    // `CubeMap::direction` of ImfEnvmap, with x negated for our left-handed space.
    let direction = |x: usize, y: usize| {
        let [s, t] = [x, y % SIZE].map(|at| 2.0 * at as f32 / (SIZE - 1) as f32 - 1.0);
        let all = [
            [1.0, -t, s],
            [-1.0, -t, -s],
            [s, 1.0, -t],
            [s, -1.0, t],
            [-s, -t, 1.0],
            [s, -t, -1.0],
        ];
        Vec3::from(all[y / SIZE]).normalize() * Vec3::new(-1.0, 1.0, 1.0)
    };
    let (scratch, paint) = (Scratch::new(), |direction: Vec3| direction + 2.0);
    let texel = |Vec2(x, y)| <(f32, f32, f32)>::from(paint(direction(x, y)));
    let mut image = Image::from_channels((SIZE, 6 * SIZE), SpecificChannels::rgb(texel));
    image.layer_data.attributes.environment_map = Some(attribute::EnvironmentMap::Cube);
    image.write().to_file(scratch.path("in.exr")).unwrap();
    // Half a texel here is 0.04.
    let is_near = |found: Vec3, direction| found.abs_diff_eq(paint(direction), 0.008);
    assert!(texels(scratch.sky("in.exr").pictures()).into_iter().all(|it| is_near(it.1, it.0)));

    let strip = strip(&faces(SIZE, Format::RgbFloat, &paint));
    write_exr(&scratch.path("strip.exr"), SIZE, 6 * SIZE, |x, y| strip.get(x, y).truncate());
    scratch.run("convert strip.exr -o out.exr --to cube");
    let check = move |_: &mut (), Vec2(x, y), color: (f32, f32, f32, f32)| {
        assert!(Vec4::from(color).truncate().abs_diff_eq(paint(direction(x, y)), 0.015), "{x} {y}");
    };
    read_first_rgba_layer_from_file(scratch.path("out.exr"), |_, _| (), check).unwrap();
}

#[test]
fn a_gain_map_keeps_the_light_of_a_dark_sky() {
    let scratch = with_data("values");
    scratch.run("convert --builtin clear --sun-at 0,-30 --size 512 --to equirect -o night.exr");
    for name in ["dark.exr", "night.exr"] {
        assert_eq!(scratch.run(&format!("convert {name} -o out.jpg --pixels gainmap")), "");
        assert_same_mean(&scratch.sky("out.jpg"), &scratch.sky(name), 0.03);
    }
}

#[test]
fn light_that_an_output_cannot_hold_is_never_lost_in_silence() {
    let scratch = with_data("values");
    assert!(scratch.run("convert dark.exr -o out.png").contains("nearly black"));
    assert!(scratch.run("convert alpha_clouds.png -o out.png --exposure 2").contains("clipped"));
    let for_bevy = text(&scratch.exits(1, "convert calibrated.exr -o out.dds --for bevy").stderr);
    assert!(for_bevy.contains("too bright") && for_bevy.contains("--exposure"));
    assert!(!for_bevy.contains("--pixels float"), "Bevy cannot filter floats");
}
