//! What a file states is honoured: its colours, orientation, alpha and credits. The files of
//! `data/files` each stand for a kind that other tools write.

use std::io::Cursor;

use welkin::color::Primaries;
use welkin::glam::{Vec3, Vec4};
use welkin::io::{Conversion, FileKind};
use welkin::sky::{Credits, Description};
use welkin::{Format, Picture, Progress, Sky};

use crate::fixtures::*;
use crate::support::*;

/// The colour of most of the files, in linear sRGB.
const MEAN: Vec3 = Vec3::new(0.1, 0.3, 0.9);

/// A scratch folder with a copy of each file in a folder of `data`.
pub fn with_data(folder: &str) -> Scratch {
    let (scratch, folder) =
        (Scratch::new(), format!("{}/tests/data/{folder}", env!("CARGO_MANIFEST_DIR")));
    for entry in std::fs::read_dir(folder).unwrap().flatten().filter(|entry| entry.path().is_file())
    {
        std::fs::copy(entry.path(), scratch.path("").join(entry.file_name())).unwrap();
    }
    scratch
}

fn first_texel(sky: &Sky) -> Vec4 {
    sky.in_primaries(Primaries::SRGB).pictures()[0].get(0, 0)
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|found| found == text.as_bytes())
}

#[test]
fn colours_and_alpha_are_what_the_file_says() {
    let scratch = with_data("files");
    let exact = "acescg_interop.exr float_icc2020.tif chrm2020.png acescc_primaries.ktx2 xyz.exr \
                 multipart_aov_first.exr lowercase_channels.exr";
    let rounded = "icc_seq0.jpg primaries2020.hdr swizzle_bgra.ktx2 cmgen_uint.dds \
                   no_alpha_bits.tga alpha_mode_opaque.dds";
    for (names, color, tolerance) in [
        (exact, MEAN.extend(1.0), 1e-3),
        (rounded, MEAN.extend(1.0), 0.015),
        ("premultiplied.ktx2 premultiplied.dds premultiplied.tif", MEAN.extend(0.5), 1e-3),
        ("astc_hdr.ktx astc_hdr.ktx2", Vec4::new(4.0, 2.0, 0.5, 1.0), 0.0),
        ("bc1_rgb_black.ktx2", Vec4::W, 0.0),
        ("gli_cube.ktx cmft_rgba8ui.ktx cmft_rgb16f_mips.ktx", Vec4::ONE, 0.0),
        ("orient_ru.ktx2 orient_up.ktx", Vec4::new(0.0, 0.0, 1.0, 1.0), 0.0),
        ("grey16.png", Vec4::new(0.2, 0.2, 0.2, 1.0), 1e-4),
    ] {
        for name in names.split_whitespace() {
            let found = first_texel(&scratch.sky(name));
            assert!(found.abs_diff_eq(color, tolerance), "{name}: {found}");
        }
    }
    assert_eq!(scratch.sky("cmft_rgb16f_mips.ktx").levels().len(), 2);
}

#[test]
fn pq_is_read_with_white_at_203_nits_and_other_curves_are_named() {
    let scratch = with_data("files");
    // The file holds PQ values, under the number that Khronos gives to SMPTE 240M.
    scratch.refuses(1, "info pq.ktx2", &["ST240", "PQ"]);
    let (mut file, transfer_at) = (scratch.read("pq.ktx2"), 0x68 + 14);
    file[transfer_at] = 10;
    scratch.write("pq.ktx2", file);
    assert!(first_texel(&scratch.sky("pq.ktx2")).abs_diff_eq(MEAN.extend(1.0), 2e-3));
}

#[test]
fn linear_bytes_in_ktx2_are_read_so_with_a_note() {
    let scratch = with_data("files");
    assert!(scratch.run("convert unorm_holding_srgb.ktx2 -o a.png").contains("--transfer srgb"));
    assert!((first_texel(&scratch.sky("a.png")).x - 89.0 / 255.0).abs() < 1e-3);
    assert_eq!(scratch.run("convert unorm_holding_srgb.ktx2 -o b.png --transfer srgb"), "");
    assert!(first_texel(&scratch.sky("b.png")).abs_diff_eq(MEAN.extend(1.0), 0.005));
}

#[test]
fn formats_that_are_not_read_are_named_with_a_command() {
    let scratch = with_data("files");
    let padded = |start: &[u8]| [start, &[0; 40]].concat();
    scratch.write("a.heic", padded(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"));
    scratch.write("a.jxl", padded(b"\xff\x0a"));
    scratch.write("it's.psd", padded(b"8BPS\0\x01"));
    for (name, words) in [
        ("arithmetic.jpg", ["arithmetic coding", "jpegtran"]),
        ("htj2k.exr", ["HTJ2K", "oiiotool"]),
        ("yc444.exr", ["luminance and chroma", "oiiotool"]),
        ("pano.avif", ["AVIF", "sips -s format png pano.avif"]),
        ("a.heic", ["HEIC", "sips"]),
        ("a.jxl", ["JPEG XL", "sips"]),
        ("\"it's.psd\"", ["Photoshop", "png \"it's.psd\" --out"]),
    ] {
        scratch.refuses(1, &format!("info {name}"), &words);
    }
}

#[test]
fn a_jpeg_may_lack_its_end_marker_but_no_scan() {
    let scratch = with_data("files");
    scratch.write("ended.jpg", [scratch.read("no_eoi.jpg"), vec![0xff, 0xd9]].concat());
    assert_eq!(scratch.sky("no_eoi.jpg"), scratch.sky("ended.jpg"));

    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 90);
    encoder.set_progressive(true);
    let picture = panorama(64, Format::Rgb8, &waves);
    encoder.encode(picture.bytes(), 64, 32, jpeg_encoder::ColorType::Rgb).unwrap();
    scratch.write("unended.jpg", &file[..file.len() - 2]);
    assert!(psnr(scratch.sky("unended.jpg").pictures(), &[picture]) > 30.0);
    let last_scan = file.windows(2).rposition(|marker| marker == [0xff, 0xda]).unwrap();
    scratch.write("short.jpg", &file[..last_scan]);
    scratch.refuses(1, "info short.jpg", &["damaged"]);
}

#[test]
fn a_tiff_with_an_extra_channel_is_its_colours() {
    let scratch = with_data("files");
    let truth = scratch.picture("truth.png");
    assert_eq!(scratch.sky("extra_channel.tif").pictures(), std::slice::from_ref(&truth));
    // These hold the picture that `ramp` paints. Python's tifffile wrote them, each with a predictor.
    let ramp = |x: usize, y: usize| Vec3::new(x as f32 / 16.0, y as f32 / 8.0, 0.5);
    for name in ["extra_16.tif", "extra_float.tif", "extra_planar.tif", "extra_half_tiles.tif"] {
        let sky = scratch.sky(name);
        let light = |x, y| {
            if sky.is_hdr() { ramp(x, y) } else { ramp(x, y).map(welkin::color::linear_from_srgb) }
        };
        let found = &sky.pictures()[0];
        assert!(!found.format().has_alpha(), "{name}");
        assert!(
            places(found).all(|(x, y)| found.get(x, y).truncate().abs_diff_eq(light(x, y), 1e-4)),
            "{name}"
        );
    }
}

#[test]
fn gpano_after_the_picture_data_is_found() {
    let sky = with_data("files").sky("gpano_after_idat.png");
    let is_lit = |y| sky.pictures()[0].get(0, y).truncate() != Vec3::ZERO;
    assert_eq!([0, 1, 2, 3].map(is_lit), [false, true, true, false]);
}

#[test]
fn panoramas_get_gpano_and_credits_but_no_position() {
    let scratch = with_data("files");
    scratch.run("convert tagged.jpg -o plain.jpg");
    assert!(holds(&scratch.read("plain.jpg"), "GPano:FullPanoWidthPixels=\"256\""));
    // An artist, a copyright in Latin-1, and a directory with a latitude.
    let exif = b"Exif\0\0II*\0\x08\0\0\0\x03\0\
        \x3b\x01\x02\0\x04\0\0\0Ann\0\x98\x82\x02\0\x04\0\0\0\xa9 A\0\x25\x88\x04\0\x01\0\0\0\x32\0\0\0\0\0\0\0\
        \x01\0\x01\0\x02\0\x02\0\0\0N\0\0\0\0\0\0\0";
    scratch.write("in.jpg", jpeg(&panorama(64, Format::Rgb8, &waves), 90, Some(exif.into())));
    scratch.run("convert in.jpg -o {face}.png");
    for output in ["out.jpg", "out.png", "out.webp", "out.tif"] {
        scratch.run(&format!("convert px.png -o {output} --to equirect --size 400"));
        let mut decoder =
            image::ImageReader::open(scratch.path(output)).unwrap().into_decoder().unwrap();
        let xmp = text(&image::ImageDecoder::xmp_metadata(&mut decoder).unwrap().unwrap());
        for property in [
            "ProjectionType=\"equirectangular\"",
            "FullPanoWidthPixels=\"400\"",
            "CroppedAreaImageHeightPixels=\"200\"",
        ] {
            assert!(xmp.contains(&format!("GPano:{property}")), "{output}: {xmp}");
        }
        assert!(xmp.contains(">Ann<") && xmp.contains(">© A<") && !xmp.contains("GPS"));
        if let Some(exif) = image::ImageDecoder::exif_metadata(&mut decoder).unwrap() {
            // It has two tags, so none of them leads to a position.
            assert!(holds(&exif, "© A") && exif[8..10] == [0, 2]);
        }
    }
    assert!(!holds(&scratch.read("px.png"), "GPano"));
}

fn encoded(sky: &Sky, kind: FileKind) -> Sky {
    let mut file = Cursor::new(Vec::new());
    Conversion::default().encode(sky.clone(), kind, &mut file, &Progress::default()).unwrap();
    Sky::from_bytes(file.get_ref()).unwrap()
}

fn flat(format: Format, color: Vec3) -> Picture {
    picture(32, 16, format, |_, _| color)
}

#[test]
fn credits_and_heading_stay_text_through_every_kind_that_holds_text() {
    let credits = Credits {
        artist: Some("Zoë <b> & \"Ōe\" ]]>".into()),
        copyright: Some("© 2026\nFORMAT=32-bit_rle_xyze".into()),
    };
    let description =
        Description { credits, compass_heading_deg: Some(271.5), ..Default::default() };
    let sky = Sky::equirect(flat(Format::Rgb8, MEAN)).with_description(description.clone());
    for kind in FileKind::writable().filter(|kind| ![FileKind::Tga, FileKind::Dds].contains(kind)) {
        let found = encoded(&sky, kind).description().clone();
        assert_eq!(found.credits.artist, description.credits.artist, "{kind}");
        assert_eq!(found.credits.copyright.unwrap(), "© 2026 FORMAT=32-bit_rle_xyze", "{kind}");
        assert_eq!(found.compass_heading_deg, Some(271.5), "{kind}");
    }
}

#[test]
fn primaries_are_kept_wherever_the_file_can_state_them() {
    let odd = Primaries::new([[0.69, 0.3], [0.2, 0.72], [0.14, 0.05], [0.3457, 0.3585]]);
    let green = Vec3::new(0.05, 0.6, 0.05);
    for primaries in [Primaries::DISPLAY_P3, Primaries::ADOBE_RGB, Primaries::ACES_AP1, odd] {
        let description = Description { primaries, ..Default::default() };
        let sky = Sky::equirect(flat(Format::RgbFloat, green)).with_description(description);
        for kind in
            FileKind::writable().filter(|kind| ![FileKind::Tga, FileKind::Dds].contains(kind))
        {
            let back = encoded(&sky, kind);
            let found = back.in_primaries(primaries).pictures()[0].get(0, 0).truncate();
            assert!(found.abs_diff_eq(green, 0.008), "{kind} {primaries:?}: {found}");
            assert!(primaries == odd || back.description().primaries == primaries, "{kind}");
        }
    }
}

#[test]
fn clipping_to_srgb_is_said() {
    let scratch = with_data("values");
    assert_eq!(scratch.run("convert acescg.exr -o out.exr"), "");
    assert_eq!(scratch.sky("out.exr"), scratch.sky("acescg.exr"));
    for output in ["out.dds", "out.tga", "out.ktx2 --for bevy"] {
        assert!(
            scratch.run(&format!("convert acescg.exr -o {output}")).contains("clipped"),
            "{output}"
        );
    }
}

#[test]
fn another_library_finds_two_reds_in_our_display_p3_png() {
    let scratch = Scratch::new();
    let reds =
        picture(4, 2, Format::Rgb8, |x, _| if x < 2 { Vec3::X } else { Vec3::new(0.9, 0.01, 0.0) });
    let description = Description { primaries: Primaries::DISPLAY_P3, ..Default::default() };
    let plan = Conversion::default().plan(&scratch.path("out.png")).unwrap();
    let sky = Sky::equirect(reds.clone()).with_description(description);
    plan.run(sky, welkin::sky::Layout::Equirect, welkin::io::Outputs::protecting(&[])).unwrap();
    assert_eq!(scratch.picture("out.png"), reds);
    let mut decoder =
        image::ImageReader::open(scratch.path("out.png")).unwrap().into_decoder().unwrap();
    let profile = image::ImageDecoder::icc_profile(&mut decoder).unwrap().unwrap();
    let red = moxcms::ColorProfile::new_from_slice(&profile).unwrap().red_colorant;
    // The red of Apple's own profile.
    assert!((red.x - 0.5151).abs() < 1e-3 && (red.y - 0.2412).abs() < 1e-3);
}
