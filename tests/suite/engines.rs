//! `--for` writes what an engine loads, and it reads back. `just prove-engines` runs the engines themselves.

use std::path::Path;

use welkin::glam::Vec3;
use welkin::io::{Conversion, FileKind, LoadOptions, Outputs, TexelCoding, load};
use welkin::sky::{Engine, Layout};
use welkin::{Format, Named, Picture, Sky};

use crate::fixtures::*;
use crate::support::*;

fn case(name: &str) -> Sky {
    Sky::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/layouts").join(name)).unwrap()
}

#[test]
fn what_is_written_for_an_engine_reads_back_texel_for_texel() {
    let cubes = ["toon", "stars", "towers", "pixel"].map(case);
    let mut trips = 0;
    for &engine in Engine::ALL {
        for preset in engine.presets() {
            let skies =
                if preset.layout == Layout::Equirect { &[case("truth.png")][..] } else { &cubes };
            let is_exact = |kind: &&FileKind| {
                **kind != FileKind::Jpeg
                    && preset.codings(**kind).any(|it| it == TexelCoding::Eight)
            };
            for (kind, sky) in preset
                .kinds
                .iter()
                .filter(is_exact)
                .flat_map(|kind| skies.iter().map(move |sky| (kind, sky)))
            {
                let scratch = Scratch::new();
                let name = format!(
                    "sky{}.{}",
                    if preset.layout == Layout::Faces { "_{face}" } else { "" },
                    kind.extension()
                );
                let conversion = Conversion {
                    to: Some(preset.layout),
                    engine: Some(engine),
                    ..Default::default()
                };
                let plan = conversion.plan(&scratch.path(&name)).unwrap();
                plan.run(sky.clone(), Layout::Faces, Outputs::protecting(&[])).unwrap();
                for named in [None, Some(engine)] {
                    let read = load(
                        &plan.paths()[..1],
                        &LoadOptions { engine: named, ..Default::default() },
                    )
                    .unwrap()
                    .sky;
                    let is_same = |(a, b): (&Picture, &Picture)| worst(a, b) == 0;
                    assert!(
                        read.pictures().iter().zip(sky.pictures()).all(is_same),
                        "{engine} {name} {}, named {named:?}",
                        preset.layout
                    );
                }
                trips += 1;
            }
        }
    }
    assert!(trips > 100, "{trips}");
}

#[test]
fn panoramas_are_turned_to_face_forward() {
    let scratch = Scratch::new();
    let source = panorama(64, Format::Rgb8, &waves);
    scratch.save("in.png", &source);
    // The column that each engine has straight ahead.
    for (engine, ahead) in
        [("threejs", 16), ("blender", 16), ("unity", 16), ("godot", 0), ("babylon", 32)]
    {
        scratch.run(&format!("convert in.png -o out.png --for {engine}"));
        let expected =
            picture(64, 32, Format::Rgb8, |x, y| source.get((x + 96 - ahead) % 64, y).truncate());
        assert_eq!(scratch.picture("out.png"), expected, "{engine}");
    }
}

#[test]
fn faces_get_each_engines_order_and_turns() {
    let (scratch, faces) = (Scratch::new(), faces(16, Format::Rgb8, &waves));
    scratch.save("in.png", &strip(&faces));
    for name in ["{face}", "panorama_{face}"] {
        scratch.run(&format!("convert in.png -o menu/{name}.png --for minecraft"));
    }
    let menu: Vec<Picture> =
        (0..6).map(|number| scratch.picture(&format!("menu/panorama_{number}.png"))).collect();
    assert_eq!(menu, [4, 0, 5, 1, 2, 3].map(|face| faces[face].clone()));
    assert_eq!(std::fs::read_dir(scratch.path("menu")).unwrap().count(), 6);
    scratch.run("convert in.png -o sheet.png --for optifine");
    assert_eq!(scratch.picture("sheet.png"), sheet(&faces, &["325", "140"]));

    // Unreal looks a cube up with X forward, Y to the right and Z up.
    scratch.run("convert in.png -o sky.dds --for unreal");
    let stored =
        load(&[scratch.path("sky.dds")], &LoadOptions { as_is: true, ..Default::default() })
            .unwrap()
            .sky;
    let expected =
        crate::fixtures::faces(16, Format::Rgb8, &|at| waves(Vec3::new(at.y, at.z, at.x)));
    assert!(psnr(stored.pictures(), &expected) > 60.0);

    // Quake III ignores the flag that says that rows run from the top.
    scratch.run("convert in.png -o sky_{face}.tga --for quake");
    assert_eq!(scratch.read("sky_rt.tga")[17] & 0x20, 0);
}

#[test]
fn what_an_engine_cannot_load_is_refused_with_options_that_work() {
    let scratch = Scratch::new();
    scratch.save("in.png", &panorama(48, Format::Rgb16, &waves));
    for (refused, advice, works) in [
        (
            "-o a.ktx2 --for threejs --pixels half",
            "--pixels bc7",
            "-o a.ktx2 --for threejs --pixels bc7",
        ),
        ("-o a.dds --for bevy --pixels bc6h", "--pixels half", "-o a.dds --for bevy --pixels half"),
        ("-o a.png --for bevy --pixels 16", "--pixels 8", "-o a.png --for bevy --pixels 8"),
        ("-o a.ktx2 --for bevy --size 1", "--size 2", "-o a.ktx2 --for bevy --size 2"),
        ("-o a.ktx2 --for threejs --size 30", "--size 32", "-o a.ktx2 --for threejs --size 32"),
        ("-o a.ktx2 --for godot", "-o sky.dds --to cube", "-o sky.dds --to cube --for godot"),
        ("-o a.hdr --for bevy", "-o sky.ktx2 --to cube", "-o sky.ktx2 --to cube --for bevy"),
        ("-o a.jpg --for godot --pixels gainmap", "--pixels 8", "-o a.jpg --for godot --pixels 8"),
        ("-o a.tga --for quake", "-o sky_{face}.tga", "-o sky_{face}.tga --for quake"),
        ("-o a.dds --for unreal --size 12", "--size 16", "-o a.dds --for unreal --size 16"),
    ] {
        scratch.refuses(2, &format!("convert in.png {refused}"), &[advice]);
        assert!(!scratch.exits(0, &format!("convert in.png {works}")).stdout.is_empty());
    }
    assert!(scratch.run("convert in.png -o a.dds --for unreal").contains("16 and not 12"));
    scratch.run("convert in.png -o a.ktx2 --for threejs");
    assert!(scratch.json(0, "info a.ktx2")["pixel_format"].as_str().unwrap().contains("BC7"));
}

fn with_sun() -> Scratch {
    let scratch = Scratch::new();
    write_exr(&scratch.path("sky.exr"), 128, 64, |x, y| {
        Vec3::splat(if (x, y) == (96, 16) { 5000.0 } else { 0.5 })
    });
    scratch
}

#[test]
fn a_bake_for_an_engine_that_filters_its_own_light_counts_the_sun_once() {
    let scratch = with_sun();
    for &engine in Engine::ALL {
        for _ in 0..2 {
            scratch.run(&format!("bake sky.exr -o {engine} --size 16 --for {engine}"));
        }
    }
    let printed = text(&scratch.exits(0, "bake sky.exr -o threejs --for threejs").stdout);
    assert!(
        printed.contains("sky-without-sun.hdr") && printed.contains("sun.position.set(0.72"),
        "{printed}"
    );
    let lighting: serde_json::Value =
        serde_json::from_slice(&scratch.read("threejs/lighting.json")).unwrap();
    let [whole, sunless] = ["sky", "sky-without-sun"]
        .map(|name| total_light(scratch.sky(&format!("threejs/{name}.hdr")).pictures()));
    let sun = 3.0 * lighting["sun"]["strength"].as_f64().unwrap();
    assert!(
        ((sunless + sun) / whole - 1.0).abs() < 0.02 && sun > sunless,
        "{sunless} {sun} {whole}"
    );

    scratch.run("bake sky.exr -o threejs --for threejs --sun remove");
    assert!(!scratch.path("threejs/sky-without-sun.hdr").exists());

    scratch.save("mine/sky.png", &panorama(32, Format::Rgb8, &waves));
    scratch.save("plain.png", &panorama(32, Format::Rgb8, &waves));
    scratch.refuses(1, "bake plain.png -o mine --for godot", &["not from an earlier bake"]);
}

#[test]
fn babylons_file_holds_every_level_and_the_diffuse_light() {
    let scratch = Scratch::new();
    // Its irradiance over pi is 2 + 2/3 x + 1/3 z. Babylon stores the slopes at 2/3 of that.
    write_exr(&scratch.path("sky.exr"), 128, 64, |x, y| {
        Vec3::splat(2.0 + panorama_direction(x, y, 128).dot(Vec3::new(1.0, 0.0, 0.5)))
    });
    scratch.refuses(2, "bake sky.exr -o light --for babylon --size 48", &["--size 64"]);
    scratch.run("bake sky.exr -o light --for babylon --size 32");
    let file = scratch.read("light/environment.env");
    let end = file.iter().position(|&byte| byte == 0).unwrap();
    let manifest: serde_json::Value = serde_json::from_slice(&file[8..end]).unwrap();
    for (term, expected) in
        [("x", 4.0 / 9.0), ("y", 0.0), ("z", 2.0 / 9.0), ("xx", 2.0), ("zz", 2.0), ("xy", 0.0)]
    {
        assert!(
            (manifest["irradiance"][term][0].as_f64().unwrap() - expected).abs() < 0.01,
            "{term}"
        );
    }
    let parts = manifest["specular"]["mipmaps"].as_array().unwrap();
    assert_eq!(parts.len(), 6 * 6);
    for (index, expected) in [(0, 3.0), (1, 1.0), (30, 2.0 + 2.0 / 3.0)] {
        let [position, length] =
            ["position", "length"].map(|key| parts[index][key].as_u64().unwrap() as usize);
        let face =
            image::load_from_memory(&file[end + 1 + position..][..length]).unwrap().into_rgba8();
        assert_eq!(face.width(), 32 >> (index / 6));
        let [red, .., divisor] = face
            .get_pixel(face.width() / 2, face.width() / 2)
            .0
            .map(|value| f32::from(value) / 255.0);
        assert!((red.powf(2.2) / divisor / expected - 1.0).abs() < 0.03, "{index}");
    }
}

#[test]
fn the_manual_shows_the_lines_that_are_printed() {
    let (scratch, manual) = (with_sun(), include_str!("../../docs/engines.md"));
    scratch.run("convert sky.exr -o sunset.hdr");
    let mut shown = 0;
    for (command, rest) in
        manual.split("```sh\nwelkin ").skip(1).filter_map(|block| block.split_once("\n```\n\n```"))
    {
        let lines = rest.split_once('\n').unwrap().1.split("```").next().unwrap();
        assert_eq!(text(&scratch.exits(0, command).stdout), lines, "{command}");
        shown += 1;
    }
    assert!(shown >= 6);
}

#[test]
fn a_file_name_stays_text_in_the_printed_lines() {
    let printed =
        text(&with_sun().exits(0, r#"convert sky.exr -o 'a"$paths\b.hdr' --for blender"#).stdout);
    assert!(printed.contains(r#""a\"$paths\\b.hdr""#), "{printed}");
}
