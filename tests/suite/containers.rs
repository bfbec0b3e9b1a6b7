//! KTX, KTX2, DDS and OpenEXR, against their specifications and other people's readers and writers.

use welkin::glam::Vec3;
use welkin::{Format, Sky};

use crate::fixtures::*;
use crate::support::*;

/// A different colour for each of three levels and six faces, repeated over the face.
fn face_bytes(level: u8, face: u8) -> Vec<u8> {
    [10 + 40 * face, 20 + 100 * level, 7, 255].repeat(16 >> (2 * level))
}

fn level_bytes(level: u8) -> Vec<u8> {
    (0..6).flat_map(|face| face_bytes(level, face)).collect()
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn ktx2_by_hand() -> Vec<u8> {
    let samples: Vec<u32> = [0, 1, 2, 0x1f]
        .into_iter()
        .zip(0..)
        .flat_map(|(channel, index)| [(8 * index) | 7 << 16 | channel << 24, 0, 0, 255])
        .collect();
    let descriptor =
        words(&[&[92, 0, 2 | 88 << 16, 1 | 1 << 8 | 2 << 16, 0, 4, 0], &samples[..]].concat());
    let start = 80 + 3 * 24 + 92;
    let index = [[start + 120, 384], [start + 24, 96], [start, 24]]
        .map(|[offset, length]| [offset, 0, length, 0, length, 0]);
    let header = words(&[43, 1, 4, 4, 0, 0, 6, 3, 0, 152, 92, 0, 0, 0, 0, 0, 0]);
    [
        b"\xabKTX 20\xbb\r\n\x1a\n".to_vec(),
        header,
        words(index.as_flattened()),
        descriptor,
        level_bytes(2),
        level_bytes(1),
        level_bytes(0),
    ]
    .concat()
}

pub fn ktx_by_hand() -> Vec<u8> {
    let header = words(&[0x0403_0201, 0x1401, 1, 0x1908, 0x8058, 0x1908, 4, 4, 0, 0, 6, 3, 0]);
    let levels = (0..3)
        .flat_map(|level| [words(&[64 >> (2 * level)]), level_bytes(level)].concat())
        .collect();
    [b"\xabKTX 11\xbb\r\n\x1a\n".to_vec(), header, levels].concat()
}

/// With the legacy header, and texels marked as neither sRGB nor linear.
pub fn dds_by_hand() -> Vec<u8> {
    let header = [
        &[124, 0x2_100f, 4, 4, 16, 0, 3],
        &[0; 11][..],
        &[32, 0x41, 0, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000, 0x40_1008, 0xfe00, 0, 0, 0],
    ]
    .concat();
    [
        b"DDS ".to_vec(),
        words(&header),
        (0..18).flat_map(|index| face_bytes(index % 3, index / 3)).collect(),
    ]
    .concat()
}

fn assert_eighteen_colours(sky: &Sky) {
    assert_eq!(sky.levels().len(), 3);
    for (level, cube) in (0..).zip(sky.levels()) {
        assert_eq!(
            cube.faces().iter().flat_map(|face| face.bytes()).copied().collect::<Vec<_>>(),
            level_bytes(level)
        );
    }
}

#[test]
fn each_of_eighteen_colours_is_read_into_its_place() {
    let scratch = Scratch::new();
    for file in [ktx2_by_hand(), ktx_by_hand(), dds_by_hand()] {
        scratch.write("sky", file);
        assert_eighteen_colours(&scratch.sky("sky"));
    }
}

#[test]
fn other_readers_find_each_colour_where_we_wrote_it() {
    let scratch = Scratch::new();
    scratch.write("in.ktx", ktx_by_hand());
    scratch.run("convert in.ktx -o out.ktx2");
    let reader = ktx2::Reader::new(scratch.read("out.ktx2")).unwrap();
    assert_eq!(
        (reader.header().format, reader.header().face_count, reader.transfer_function()),
        (Some(ktx2::Format::R8G8B8A8_SRGB), 6, Some(ktx2::TransferFunction::SRGB))
    );
    assert_eq!(
        reader.levels().map(|level| level.data).collect::<Vec<_>>(),
        [0, 1, 2].map(level_bytes)
    );

    scratch.run("convert in.ktx -o out.dds");
    let dds = ddsfile::Dds::read(&scratch.read("out.dds")[..]).unwrap();
    assert_eq!(
        (dds.get_dxgi_format(), dds.get_num_mipmap_levels()),
        (Some(ddsfile::DxgiFormat::R8G8B8A8_UNorm_sRGB), 3)
    );
    assert!(dds.header.caps2.contains(ddsfile::Caps2::CUBEMAP | ddsfile::Caps2::CUBEMAP_ALLFACES));
    assert_eq!(dds.data, dds_by_hand()[128..]);
}

#[test]
fn another_reader_finds_our_exr_values_and_envmap() {
    use exr::prelude::*;
    let (scratch, color) =
        (Scratch::new(), |x: usize, y: usize| Vec3::new(x as f32 * 1e5, y as f32, 0.125));
    write_exr(&scratch.path("in.exr"), 40, 20, color);
    scratch.run("convert in.exr -o out.exr");
    let set = |texels: &mut Vec<Vec3>, at: Vec2<usize>, (r, g, b, _): (f32, f32, f32, f32)| {
        texels[at.1 * 40 + at.0] = Vec3::new(r, g, b)
    };
    let layer = read_first_rgba_layer_from_file(
        scratch.path("out.exr"),
        |size, _| vec![Vec3::ZERO; size.area()],
        set,
    )
    .unwrap()
    .layer_data;
    assert_eq!(
        layer.attributes.environment_map,
        Some(attribute::EnvironmentMap::LatitudeLongitude)
    );
    assert!(
        layer
            .channel_data
            .pixels
            .iter()
            .enumerate()
            .all(|(index, texel)| *texel == color(index % 40, index / 40))
    );
}

#[test]
fn every_kind_of_texel_is_written_with_mips_and_comes_back() {
    let (scratch, faces) = (Scratch::new(), faces(30, Format::Rgb8, &by_direction));
    scratch.save("in.png", &strip(&faces));
    for output in ["out.ktx2", "out.ktx2 --zstd", "out.dds"] {
        for (pixels, least_db) in [
            ("8", 99.0),
            ("16", 60.0),
            ("half", 99.0),
            ("float", 99.0),
            ("rgb9e5", 45.0),
            ("bc6h", 33.0),
            ("bc7", 33.0),
        ] {
            scratch.run(&format!("convert in.png -o {output} --pixels {pixels}"));
            let sky = scratch.sky(output.split(' ').next().unwrap());
            assert!(
                sky.levels().len() == 5 && psnr(sky.pictures(), &faces) >= least_db,
                "{output} {pixels}: {}",
                psnr(sky.pictures(), &faces)
            );
        }
    }
}

#[test]
fn an_option_overrules_the_transfer_function() {
    let scratch = Scratch::new();
    scratch.write("sky.dds", dds_by_hand());
    let blue = |options: &str| {
        scratch.json(0, &format!("info sky.dds {options}"))["mean_rgb"][2].as_f64().unwrap()
    };
    assert!(
        (blue("") - 7.0 / 255.0 / 12.92).abs() < 1e-5
            && (blue("--transfer linear") - 7.0 / 255.0).abs() < 1e-4
    );
}
