//! Cut-off, lying and mangled files are errors. None may panic, or pass as a damaged picture.

use std::sync::atomic::{AtomicBool, Ordering};

use welkin::io::Problem;
use welkin::{Format, Sky};

use crate::containers::{dds_by_hand, ktx_by_hand, ktx2_by_hand};
use crate::fixtures::*;
use crate::support::*;

fn samples(scratch: &Scratch) -> Vec<(&'static str, Vec<u8>)> {
    let picture = panorama(128, Format::Rgb8, &waves);
    let mut all = vec![("ktx2", ktx2_by_hand()), ("ktx", ktx_by_hand()), ("dds", dds_by_hand())];
    for extension in ["png", "jpg", "tga", "bmp", "webp", "tiff"] {
        scratch.save(&format!("sample.{extension}"), &picture);
        all.push((extension, scratch.read(&format!("sample.{extension}"))));
    }
    for (extension, options) in
        [("hdr", ""), ("exr", ""), ("ktx2", "--zstd --pixels bc7"), ("dds", "--pixels bc6h")]
    {
        scratch.run(&format!("convert sample.png -o sample.{extension} {options}"));
        all.push((extension, scratch.read(&format!("sample.{extension}"))));
    }
    all
}

#[test]
fn a_cut_off_file_is_an_error_that_names_it_and_leaves_no_output() {
    let scratch = Scratch::new();
    for (extension, bytes) in samples(&scratch) {
        for percent in [0, 1, 25, 50, 90, 98] {
            scratch.write(&format!("cut.{extension}"), &bytes[..bytes.len() * percent / 100]);
            scratch.refuses(
                1,
                &format!("convert cut.{extension} -o out.png"),
                &[&format!("cut.{extension}")],
            );
            assert!(!scratch.path("out.png").exists());
            // The program hides a panic that it has caught, so the library is asked.
            let problem = Sky::open(scratch.path(&format!("cut.{extension}"))).unwrap_err().problem;
            assert!(!matches!(problem, Problem::DecoderPanicked), "{extension} at {percent}%");
        }
    }
}

#[test]
fn a_jpeg_that_ends_early_with_an_end_marker_is_an_error() {
    let (scratch, whole) = (Scratch::new(), jpeg(&panorama(256, Format::Rgb8, &waves), 90, None));
    scratch.write("cut.jpg", [&whole[..whole.len() / 2], &[0xff, 0xd9]].concat());
    scratch.refuses(1, "info cut.jpg", &["cut.jpg"]);
}

#[test]
fn a_header_past_the_limits_is_refused() {
    let scratch = Scratch::new();
    let patched = |mut file: Vec<u8>, at: usize, side: u32| {
        file[at..at + 8].copy_from_slice(&side.to_le_bytes().repeat(2));
        file
    };
    write_exr(&scratch.path("small.exr"), 8, 4, |_, _| welkin::glam::Vec3::ONE);
    let exr = scratch.read("small.exr");
    let window =
        exr.windows(17).position(|bytes| bytes == b"dataWindow\0box2i\0").unwrap() + 17 + 4 + 8;
    for side in [200_000, i32::MAX as u32] {
        for file in [
            patched(ktx2_by_hand(), 20, side),
            patched(ktx_by_hand(), 36, side),
            patched(dds_by_hand(), 12, side),
        ] {
            scratch.write("huge", file);
            scratch.refuses(1, "info huge", &["huge", "limits"]);
        }
        scratch.write("huge", patched(exr.clone(), window, side));
        scratch.refuses(1, "info huge", &["huge"]);
    }
    scratch.write("huge", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 100000 +X 200000\n");
    scratch.refuses(1, "info huge", &["limits"]);

    let mut lying = jpeg(&panorama(64, Format::Rgb8, &waves), 90, None);
    let frame = lying.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    lying[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x80, 0]);
    scratch.write("huge", lying);
    scratch.refuses(1, "info huge", &["cannot hold the 32768 by 16384"]);
}

/// Mangles a few bytes at a time, mostly in the header.
fn fuzz(rounds: usize) {
    // Loading turns a panic into an error. That is a net for other people's codecs, not for our parsing.
    static OUR_CODE_PANICKED: AtomicBool = AtomicBool::new(false);
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        OUR_CODE_PANICKED.fetch_or(
            panic.location().is_some_and(|place| place.file().starts_with("src")),
            Ordering::Relaxed,
        );
        report(panic);
    }));

    let (scratch, mut random) = (crate::stated::with_data("files"), Random(7));
    scratch.save("in.png", &panorama(16, Format::Rgb8, &waves));
    let written =
        ["a.hdr", "a.exr", "cube.exr --to cube", "a.jpg --pixels gainmap", "a.tif"].map(|output| {
            scratch.run(&format!("convert in.png -o {output} --exposure 5"));
            scratch.read(output.split(' ').next().unwrap())
        });
    let others = "primaries2020.hdr multipart_aov_first.exr xyz.exr extra_float.tif orient_up.ktx \
                  swizzle_bgra.ktx2 astc_hdr.ktx icc_seq0.jpg tagged.jpg no_alpha_bits.tga";
    let others = others.split_whitespace().map(|name| scratch.read(name));
    for sample in
        [ktx2_by_hand(), ktx_by_hand(), dds_by_hand()].into_iter().chain(written).chain(others)
    {
        let mut opened = 0;
        for round in 0..rounds {
            let mut bytes = sample.clone();
            for _ in 0..=random.below(3) {
                let at = random.below(bytes.len().min([160, 420, usize::MAX][round % 3]));
                bytes[at] = [0, 1, 6, b'9', 0x7f, 0xff, random.below(256) as u8][random.below(7)];
            }
            opened += usize::from(Sky::from_bytes(&bytes).is_ok());
        }
        assert!((1..rounds).contains(&opened));
    }
    assert!(!OUR_CODE_PANICKED.load(Ordering::Relaxed));
}

#[test]
fn mangled_headers_never_panic() {
    fuzz(150);
}

#[test]
#[ignore = "long"]
fn many_mangled_headers_never_panic() {
    fuzz(600);
}
