//! `welkin convert`.

use welkin::glam::{Vec3, Vec4};
use welkin::{Format, Picture};

use crate::fixtures::*;
use crate::support::*;

fn with_strip() -> (Scratch, [Picture; 6]) {
    let (scratch, faces) = (Scratch::new(), faces(32, Format::Rgb8, &waves));
    scratch.save("in.png", &strip(&faces));
    (scratch, faces)
}

#[test]
fn layouts_of_faces_are_exact_copies() {
    let (scratch, faces) = with_strip();
    for (layout, rows) in [
        ("row", &["012345"][..]),
        ("grid", &["012", "345"]),
        ("cross", &[".2..", "1405", ".3.."]),
        ("vcross", &[".2.", "140", ".3.", ".t."]),
    ] {
        scratch.run(&format!("convert in.png -o new/folder/out.tga --to {layout}"));
        assert_eq!(scratch.picture("new/folder/out.tga"), sheet(&faces, rows));
    }
    scratch.run("convert in.png -o {face}.png");
    assert_eq!(FACES.map(|face| scratch.picture(&format!("{face}.png"))), faces);
    scratch.run("convert px.png nx.png py.png ny.png pz.png nz.png -o cube.exr --to cube");
    // OpenEXR's texels lie elsewhere than ours, so this one is resampled both ways.
    assert!(psnr(scratch.sky("cube.exr").pictures(), &faces) > 48.0);
}

#[test]
fn right_angles_and_mirrors_copy_texels() {
    let (scratch, _) = with_strip();
    let turns: [(&str, Paint); 3] = [
        ("--rotate 90,0,0", &|d| waves(Vec3::new(d.z, d.y, -d.x))),
        ("--mirror", &|d| waves(Vec3::new(-d.x, d.y, d.z))),
        ("--rotate 0,90,0 --mirror", &|d| waves(Vec3::new(-d.x, d.z, -d.y))),
    ];
    let sorted = |picture: Picture| {
        let mut texels = picture.bytes().as_chunks::<3>().0.to_vec();
        texels.sort_unstable();
        texels
    };
    for (options, paint) in turns {
        scratch.run(&format!("convert in.png -o out.png {options}"));
        assert!(
            worst(&scratch.picture("out.png"), &strip(&faces(32, Format::Rgb8, paint))) <= 1,
            "{options}"
        );
        assert_eq!(sorted(scratch.picture("out.png")), sorted(scratch.picture("in.png")));
    }
    scratch.save("flat.png", &panorama(64, Format::Rgb8, &waves));
    scratch.run("convert flat.png -o out.png --rotate -90,0,0 --mirror");
    assert_eq!(sorted(scratch.picture("out.png")), sorted(scratch.picture("flat.png")));
}

#[test]
fn rotate_makes_that_view_the_new_straight_ahead() {
    let scratch = Scratch::new();
    scratch.save("in.png", &strip(&faces(64, Format::Rgb8, &by_direction)));
    scratch.run("convert in.png -o out.png --rotate 40,-25,15");
    scratch.run("render out.png -o turned.png --size 64x48");
    scratch.run("render in.png -o aimed.png --size 64x48 --yaw 40 --pitch -25 --roll 15");
    assert!(worst(&scratch.picture("turned.png"), &scratch.picture("aimed.png")) <= 2);
}

#[test]
fn grey_is_128_by_every_path() {
    let scratch = Scratch::new();
    let grey = |width, height| picture(width, height, Format::Rgb8, |_, _| Vec3::splat(0.2158));
    scratch.save("in.png", &grey(32, 16));
    for output in ["a.png", "a.jpg", "a.tga", "a.hdr", "a.exr", "a.ktx2", "a.dds"] {
        scratch.run(&format!("convert in.png -o {output} --rotate 10,20,30"));
        scratch.run(&format!("convert {output} -o back.png --to equirect"));
        assert_eq!(scratch.picture("back.png"), grey(32, 16), "{output}");
    }
    scratch.run("render in.png -o view.png --size 8x8");
    assert_eq!(scratch.picture("view.png"), grey(8, 8));
}

#[test]
fn sixteen_bits_and_alpha_survive() {
    let scratch = Scratch::new();
    let deep = image::ImageBuffer::from_fn(4, 24, |x, y| {
        image::Rgba([1001 + x as u16, 30_003, 65_000, 20_000 + y as u16])
    });
    deep.save(scratch.path("in.png")).unwrap();
    scratch.run("convert in.png -o row.png --to row");
    scratch.run("convert row.png -o back.png --to strip");
    assert_eq!(image::open(scratch.path("back.png")).unwrap().into_rgba16(), deep);
    scratch.run("convert in.png -o flat.exr --to equirect");
    assert!(
        scratch.sky("flat.exr").pictures()[0]
            .get(3, 3)
            .abs_diff_eq(Vec4::new(0.0012, 0.177, 0.9815, 0.3053), 0.002)
    );
    assert!(scratch.run("convert in.png -o out.jpg").contains("transparency"));
}

#[test]
fn hdr_stays_float_or_is_said_to_be_tone_mapped() {
    let scratch = Scratch::new();
    write_exr(&scratch.path("in.exr"), 32, 16, |_, _| Vec3::new(40.0, 3.0, 0.5));
    assert!(scratch.run("convert in.exr -o out.png").contains("tone-mapped"));
    for command in [
        "convert in.exr -o out.hdr",
        "convert in.exr -o out.ktx2",
        "render in.exr -o out.exr --size 8x4",
    ] {
        assert!(!scratch.run(command).contains("tone-mapped"));
        let output = command.split(' ').nth(3).unwrap();
        assert!(
            scratch.sky(output).brightness().mean.abs_diff_eq(Vec3::new(40.0, 3.0, 0.5), 0.01),
            "{command}"
        );
    }
}

#[test]
fn engines_get_their_names_and_headings() {
    let (scratch, faces) = with_strip();
    for (engine, names) in [
        ("unity", "left right up down front back"),
        ("quake", "ft bk up dn rt lf"),
        ("bevy", "px nx py ny pz nz"),
    ] {
        scratch.run(&format!("convert in.png -o {engine}/{{face}}.png --for {engine}"));
        assert_eq!(
            names
                .split(' ')
                .map(|name| scratch.picture(&format!("{engine}/{name}.png")))
                .collect::<Vec<_>>(),
            faces
        );
    }
    assert!(["unity", "quake"].iter().all(|folder| scratch.sky(folder).pictures() == faces));
    scratch.run("check unity");
    scratch.run("check quake");
    scratch.run("convert in.png -o {face}.png --for threejs");
    assert_eq!(
        [scratch.picture("nz.png"), scratch.picture("nx.png")],
        [faces[4].clone(), faces[0].clone()]
    );
}

#[test]
fn inputs_and_old_outputs_are_never_lost() {
    let (scratch, _) = with_strip();
    let before = scratch.read("in.png");
    std::fs::hard_link(scratch.path("in.png"), scratch.path("link.png")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("in.png", scratch.path("alias_nz.png")).unwrap();
    for output in ["in.png", "link.png", "new/../in.png"]
        .into_iter()
        .chain(cfg!(unix).then_some("alias_{face}.png"))
    {
        scratch.refuses(1, &format!("convert in.png -o {output} --mirror"), &["never overwritten"]);
    }
    scratch.refuses(1, "render in.png -o in.png", &["never overwritten"]);
    scratch.write("old.jpg", "old");
    scratch.refuses(1, "convert in.png -o old.jpg --size 99999", &["limits"]);
    assert!(
        scratch.read("in.png") == before
            && scratch.read("old.jpg") == b"old"
            && !scratch.path("alias_px.png").exists()
    );
}

#[test]
fn a_jpeg_of_many_bands_reads_whole_in_another_decoder() {
    let (scratch, source) = (Scratch::new(), panorama(3402, Format::Rgb8, &waves));
    scratch.save("in.tga", &source);
    for quality in [90, 95] {
        scratch.run(&format!("convert in.tga -o out.jpg --quality {quality}"));
        assert!(worst(&decoded_by_another(&scratch.read("out.jpg")), &source) <= 8);
    }
}

/// The `image` crate reads JPEG with the same decoder as we do, and this one shares no code with it.
pub fn decoded_by_another(jpeg: &[u8]) -> Picture {
    let mut decoder = jpeg_decoder::Decoder::new(jpeg);
    let (texels, info) = (decoder.decode().unwrap(), decoder.info().unwrap());
    let mut picture = Picture::new(info.width.into(), info.height.into(), Format::Rgb8).unwrap();
    picture.bytes_mut().copy_from_slice(&texels);
    picture
}

#[test]
fn other_readers_find_our_pictures_of_many_bands_exactly() {
    let scratch = Scratch::new();
    let texel = |x: u32, y: u32| [x * 97, y * 211, (x / 9) * 4001, 65_535 - y].map(|it| it as u16);
    let deep = image::DynamicImage::from(image::ImageBuffer::from_fn(600, 300, |x, y| {
        image::Rgba(texel(x, y))
    }));
    deep.save(scratch.path("deep.png")).unwrap();
    deep.to_rgba8().save(scratch.path("in.png")).unwrap();
    let open = |name: &str| image::open(scratch.path(name)).unwrap();
    for (input, output) in [
        ("in.png", "a.tga"),
        ("in.png", "a.webp"),
        ("in.png", "a.tif"),
        ("in.png", "a.png"),
        ("deep.png", "b.tif"),
        ("deep.png", "b.png"),
    ] {
        scratch.run(&format!("convert {input} -o {output}"));
        assert!(open(output) == open(input), "{output}");
    }
    // Quake's engines take the first row for the bottom one, whatever the header says.
    let (tga, corner) = (scratch.read("a.tga"), deep.to_rgba8()[(0, 299)].0);
    assert_eq!(tga[17..22], [8, corner[2], corner[1], corner[0], corner[3]]);

    scratch.run("convert in.png -o a.hdr");
    scratch.run("convert a.hdr -o float.tif");
    let light = scratch.sky("a.hdr").pictures()[0].converted(Format::RgbFloat);
    assert!(
        open("a.hdr").as_bytes() == light.bytes() && open("float.tif").as_bytes() == light.bytes()
    );
    assert!(worst(&light, &scratch.picture("in.png")) <= 7);
}

#[test]
fn faces_that_become_an_hdr_file_get_a_note() {
    let (scratch, _) = with_strip();
    assert!(scratch.run("convert in.png -o out.hdr").contains("--to equirect"));
    assert_eq!(scratch.run("convert in.png -o out.hdr --to equirect"), "");
}
