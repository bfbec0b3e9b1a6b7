//! Ordinary picture files, as other tools write them, open the right way round.

use image::ImageEncoder;
use welkin::cube::Turn;
use welkin::glam::Vec3;
use welkin::{Format, Sky};

use crate::fixtures::*;
use crate::support::*;

#[test]
fn every_sheet_gives_the_same_cube() {
    let (scratch, faces) = (Scratch::new(), faces(16, Format::Rgb8, &by_direction));
    for (layout, rows) in [
        ("strip", &["0", "1", "2", "3", "4", "5"][..]),
        ("row", &["012345"]),
        ("grid", &["012", "345"]),
        ("grid", &["01", "23", "45"]),
        ("cross", &[".2..", "1405", ".3.."]),
        ("vcross", &[".2.", "140", ".3.", ".t."]),
        ("vcross", &[".2.", "140", ".3.", ".5."]),
    ] {
        scratch.save("sky.png", &sheet(&faces, rows));
        let info = scratch.json(0, "info sky.png");
        assert!(
            info["layout"] == layout
                && info["face_size"] == 16
                && info["levels"] == 1
                && info["hdr"] == false,
            "{info}"
        );
        assert_eq!(scratch.sky("sky.png").pictures(), faces, "{rows:?}");
    }
}

#[test]
fn a_set_opens_from_its_folder_or_any_face_whatever_its_names() {
    let faces = faces(16, Format::Rgb8, &by_direction);
    for names in [
        "posx.PNG negx.bmp posy.tga negy.png posz.tif negz.webp",
        "skyft.tga skybk.tga skyup.tga skydn.tga skyrt.tga skylf.tga",
        "sky_ft.png sky_bk.png sky_up.png sky_dn.png sky_rt.png sky_lf.png",
        "SkyLeft.png SkyRight.png SkyUp.png SkyDown.png SkyFront.png SkyBack.png",
    ] {
        let scratch = Scratch::new();
        names.split(' ').zip(&faces).for_each(|(name, face)| scratch.save(name, face));
        [".DS_Store", "._posx.png", "readme.txt"]
            .into_iter()
            .for_each(|stray| scratch.write(stray, "stray"));
        for path in names.split(' ').chain([""]) {
            let cube = scratch.sky(path).levels()[0].clone();
            assert_eq!(welkin::sky::Seams::new(&cube).broken(&Default::default()), [], "{names}");
            assert!(cube.sample(Vec3::Y).y > 0.99, "{names}");
        }
    }
}

#[test]
fn faults_of_a_set_are_reported_by_name() {
    let (scratch, faces) = (Scratch::new(), faces(8, Format::Rgb8, &by_direction));
    for (name, face) in FACES.into_iter().zip(&faces) {
        ["two/day_", "two/night_", "odd/", "short/"]
            .into_iter()
            .for_each(|prefix| scratch.save(&format!("{prefix}{name}.png"), face));
    }
    scratch.refuses(1, "convert two -o out.png", &["day_", "night_"]);
    assert_eq!(scratch.sky("two/night_py.png").pictures(), faces);
    scratch.save("odd/py.png", &picture(4, 4, Format::Rgb8, |_, _| Vec3::ONE));
    scratch.refuses(1, "info odd", &["py.png is 4 by 4", "--fit-faces"]);
    std::fs::remove_file(scratch.path("short/ny.png")).unwrap();
    assert!(scratch.run("info short").contains("ny face"));
    std::fs::remove_file(scratch.path("short/pz.png")).unwrap();
    scratch.refuses(1, "info short", &["ny, pz"]);
}

#[test]
fn content_decides_the_format() {
    let (scratch, picture) = (Scratch::new(), panorama(16, Format::Rgb8, &by_direction));
    for extension in ["png", "tga", "bmp", "webp", "tiff"] {
        scratch.save(&format!("sky.{extension}"), &picture);
        scratch.write("misnamed.jpg", scratch.read(&format!("sky.{extension}")));
        assert_eq!(scratch.sky("misnamed.jpg"), Sky::equirect(picture.clone()), "{extension}");
    }
}

#[test]
fn photographs_and_squares_get_a_message_and_a_way_out() {
    let scratch = Scratch::new();
    for (width, height, from) in [
        (400, 300, "cross"),
        (300, 200, "grid"),
        (320, 180, "equirect"),
        (64, 64, "stereo"),
        (64, 64, "octahedral"),
    ] {
        scratch.save(
            "photo.jpg",
            &picture(width, height, Format::Rgb8, |x, y| {
                waves(Vec3::new(x as f32, y as f32, 0.0) / 200.0)
            }),
        );
        scratch.refuses(
            1,
            "info photo.jpg",
            &["photo.jpg", &format!("{width} by {height}"), &format!("--from {from}")],
        );
        assert_eq!(scratch.json(0, &format!("info photo.jpg --from {from}"))["layout"], from);
    }
}

#[test]
fn exif_orientation_applies_before_the_layout_is_judged() {
    let (scratch, upright) = (Scratch::new(), panorama(16, Format::Rgb8, &by_direction));
    for (orientation, quarters) in [(3, 2), (6, 3), (8, 1)] {
        let exif = [
            b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(),
            &[orientation, 0, 0, 0, 0, 0, 0, 0],
        ]
        .concat();
        scratch.write("sky.jpg", jpeg(&upright.turned(Turn::clockwise(quarters)), 100, Some(exif)));
        assert!(worst(&scratch.sky("sky.jpg").pictures()[0], &upright) <= 4, "{orientation}");
    }
}

pub fn partial_panorama(scale: usize) -> Vec<u8> {
    let names = [
        "FullPanoWidth",
        "FullPanoHeight",
        "CroppedAreaImageWidth",
        "CroppedAreaImageHeight",
        "CroppedAreaLeft",
        "CroppedAreaTop",
    ];
    let sizes: String = names
        .iter()
        .zip([16, 8, 8, 4, 4, 2])
        .map(|(name, size)| format!(" GPano:{name}Pixels='{}'", size * scale))
        .collect();
    let xmp = format!(
        "http://ns.adobe.com/xap/1.0/\0<d xmlns:GPano='http://ns.google.com/photos/1.0/panorama/'{sizes}/>"
    );
    jpeg(&picture(8, 4, Format::Rgb8, |_, _| Vec3::ONE), 100, Some(xmp.into()))
}

#[test]
fn gpano_places_a_partial_panorama_even_after_resizing() {
    let scratch = Scratch::new();
    for scale in [1, 5] {
        scratch.write("sky.jpg", partial_panorama(scale));
        let expected = picture(16, 8, Format::Rgb8, |x, y| {
            Vec3::splat(f32::from((4..12).contains(&x) && (2..6).contains(&y)))
        });
        assert_eq!(scratch.sky("sky.jpg"), Sky::equirect(expected));
        assert!(scratch.run("info sky.jpg").contains("180° by 90°"));
    }
}

#[test]
fn a_display_p3_profile_is_honoured() {
    let (scratch, mut file) = (Scratch::new(), Vec::new());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut file);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    // sRGB's red, in Display P3.
    encoder.write_image(&[234, 51, 35].repeat(8), 4, 2, image::ExtendedColorType::Rgb8).unwrap();
    scratch.write("sky.png", file);
    assert!(scratch.sky("sky.png").brightness().mean.abs_diff_eq(Vec3::X, 0.01));
}

#[test]
fn radiance_texels_are_decoded_before_they_are_filtered() {
    let scratch = Scratch::new();
    // 0.9921875 and 1.0078125, either side of a change of exponent.
    let texels = [[254, 254, 254, 128], [129, 129, 129, 129]].concat().repeat(4);
    scratch.write(
        "sky.hdr",
        [b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n".as_slice(), &texels].concat(),
    );
    assert!(
        (scratch.sky("sky.hdr").to_cube(1, Format::RgbFloat).unwrap().sample(Vec3::Z).x - 1.0)
            .abs()
            < 0.005
    );
}

#[test]
fn invalid_texels_are_cleaned_and_counted() {
    let scratch = Scratch::new();
    write_exr(&scratch.path("sky.exr"), 16, 8, |x, y| {
        Vec3::splat(if y == 3 && x < 4 { [f32::NAN, f32::INFINITY, -1.0, -2.0][x] } else { 0.5 })
    });
    let info = scratch.json(0, "info sky.exr");
    assert_eq!(
        info["invalid_texels"],
        serde_json::json!({ "nan": 1, "infinite": 1, "negative": 2 })
    );
    assert!(
        texels(scratch.sky("sky.exr").pictures())
            .iter()
            .all(|texel| texel.1.is_finite() && texel.1.min_element() >= 0.0)
    );
}

#[test]
#[ignore = "huge"]
fn a_float_exr_of_16384_by_8192_opens() {
    let scratch = Scratch::new();
    write_exr(&scratch.path("sky.exr"), 16_384, 8192, |_, _| Vec3::splat(0.25));
    assert_eq!(scratch.json(0, "info sky.exr")["face_size"], 4096);
}

#[test]
#[ignore = "huge"]
fn a_jpeg_of_32768_by_16384_is_shown() {
    let scratch = Scratch::new();
    scratch.write(
        "sky.jpg",
        jpeg(
            &picture(32_768, 16_384, Format::Rgb8, |_, y| Vec3::splat(f32::from(y < 8192))),
            50,
            None,
        ),
    );
    scratch.run("render sky.jpg -o view.png --size 64x64");
    assert_eq!([4, 60].map(|y| scratch.picture("view.png").get(32, y).x), [1.0, 0.0]);
}

#[test]
fn png_gamma_and_code_points_and_a_tiff_profile_are_honoured() {
    let scratch = Scratch::new();
    let with_chunk = |kind: &[u8; 4], data: &[u8], texel: [u8; 3]| {
        let mut encoder =
            png::Encoder::new(std::fs::File::create(scratch.path("sky.png")).unwrap(), 4, 2);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().unwrap();
        writer.write_chunk(png::chunk::ChunkType(*kind), data).unwrap();
        writer.write_image_data(&texel.repeat(8)).and(writer.finish()).unwrap();
        scratch.sky("sky.png").brightness().mean
    };
    assert!(
        with_chunk(b"gAMA", &100_000u32.to_be_bytes(), [51; 3]).abs_diff_eq(Vec3::splat(0.2), 1e-3)
    );
    assert!(with_chunk(b"cICP", &[12, 13, 0, 1], [234, 51, 35]).abs_diff_eq(Vec3::X, 0.01));

    let mut encoder = image::codecs::tiff::TiffEncoder::new(
        std::fs::File::create(scratch.path("sky.tif")).unwrap(),
    );
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    encoder.write_image(&[234, 51, 35].repeat(8), 4, 2, image::ExtendedColorType::Rgb8).unwrap();
    assert!(scratch.sky("sky.tif").brightness().mean.abs_diff_eq(Vec3::X, 0.01));
}

#[test]
fn radiance_is_read_in_all_eight_scan_orders_and_with_crlf() {
    let scratch = Scratch::new();
    let expected = picture(4, 2, Format::RgbFloat, |x, y| Vec3::new(128.0, x as f32, y as f32));
    for [slow, fast] in [["-Y", "+X"], ["-Y", "-X"], ["+Y", "+X"], ["+Y", "-X"]]
        .into_iter()
        .flat_map(|[y, x]| [[y, x], [x, y]])
    {
        let along = |axis| match axis {
            "+X" => vec![0, 1, 2, 3],
            "-X" => vec![3, 2, 1, 0],
            "-Y" => vec![0, 1],
            _ => vec![1, 0],
        };
        let mut file = format!(
            "#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n{slow} {} {fast} {}\r\n",
            along(slow).len(),
            along(fast).len()
        )
        .into_bytes();
        for (a, b) in
            along(slow).into_iter().flat_map(|a| along(fast).into_iter().map(move |b| (a, b)))
        {
            file.extend(if slow.ends_with('Y') { [128, b, a, 136] } else { [128, a, b, 136] });
        }
        scratch.write("sky.hdr", file);
        assert_eq!(
            scratch.sky("sky.hdr").pictures()[0].converted(Format::RgbFloat),
            expected,
            "{slow} {fast}"
        );
    }
}

#[test]
fn an_exr_is_seen_through_its_display_window() {
    use exr::prelude::*;
    let scratch = Scratch::new();
    let mut image = Image::from_channels((8, 2), SpecificChannels::rgb(|_| (1f32, 1f32, 1f32)));
    (image.attributes.display_window, image.layer_data.attributes.layer_position) =
        (IntegerBounds::new((0, 0), (8, 4)), Vec2(0, 1));
    image.write().to_file(scratch.path("sky.exr")).unwrap();
    assert_eq!(
        scratch.sky("sky.exr").pictures()[0],
        picture(8, 4, Format::RgbFloat, |_, y| Vec3::splat(f32::from((1..3).contains(&y))))
    );
}

#[test]
fn faces_dropped_in_any_order_make_one_sky() {
    let faces = faces(16, Format::Rgb8, &by_direction);
    for names in [FACES, ["a", "bb", "ccc", "dddd", "eeeee", "ffffff"]] {
        let scratch = Scratch::new();
        let paths = names.map(|name| scratch.path(&format!("{name}.png")));
        paths.iter().zip(&faces).for_each(|(path, face)| write_picture(path, face));
        let dropped = welkin::io::as_one_sky(paths.into_iter().rev().collect());
        let as_is = welkin::io::LoadOptions { as_is: true, ..Default::default() };
        assert_eq!(welkin::io::load(&dropped, &as_is).unwrap().sky.pictures(), faces);
    }
}

#[test]
fn radiance_is_read_with_old_runs_and_loose_headers() {
    // One texel, then a run of 255 + 256 of it.
    let row = [[64, 128, 32, 129], [1, 1, 1, 255], [1, 1, 1, 1]].concat();
    let header = b"#?RADIANCE\n# \xa9 someone\nPRIMARIES=0 0 0 0 0 0 0 0\n FORMAT = 32-bit_rle_rgbe \n\n\n-Y  256 +X 512\n";
    let sky = Sky::from_bytes(&[header.as_slice(), &row.repeat(256)].concat()).unwrap();
    assert!(sky.brightness().mean.abs_diff_eq(Vec3::new(0.5, 1.0, 0.25), 1e-5));
}

#[test]
fn exr_tiles_and_upward_rows_are_read_into_their_places() {
    use exr::prelude::*;
    let expected = picture(70, 35, Format::RgbFloat, |x, y| Vec3::new(x as f32, y as f32, 1.0));
    for (blocks, line_order) in [
        (Blocks::Tiles(Vec2(16, 8)), LineOrder::Unspecified),
        (Blocks::ScanLines, LineOrder::Decreasing),
    ] {
        // Channels of both widths, in a window that sticks out of the displayed one on every side.
        let texel = |Vec2(x, y): Vec2<usize>| (f16::from_f32(x as f32 - 3.0), y as f32 - 5.0, 1f32);
        let encoding = Encoding { compression: Compression::ZIP16, blocks, line_order };
        let mut image =
            Image::from_encoded_channels((80, 50), encoding, SpecificChannels::rgb(texel));
        image.attributes.display_window = IntegerBounds::new((3, 5), (70, 35));
        let mut file = std::io::Cursor::new(Vec::new());
        image.write().to_buffered(&mut file).unwrap();
        assert_eq!(Sky::from_bytes(file.get_ref()).unwrap().pictures()[0], expected);
    }
}
