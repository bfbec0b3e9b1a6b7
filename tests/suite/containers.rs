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
    assert_eq!(dds.get_num_mipmap_levels(), 3);
    assert!(dds.header.caps2.contains(ddsfile::Caps2::CUBEMAP | ddsfile::Caps2::CUBEMAP_ALLFACES));
    let red_first = dds.data.chunks(4).flat_map(|it| [it[2], it[1], it[0], it[3]]);
    assert_eq!(red_first.collect::<Vec<_>>(), dds_by_hand()[128..]);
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
    let (scratch, faces) = (Scratch::new(), faces(28, Format::Rgb8, &by_direction));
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

/// A cube of one level whose every block, or texel, is `block`. Its data is deflated.
fn zlib_ktx2(format: ktx2::Format, edge: usize, block: &[u8]) -> Vec<u8> {
    let level = block.repeat(6 * (12 / edge).pow(2));
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut packed, &level).unwrap();
    let packed = packed.finish().unwrap();
    let descriptor =
        ktx2::dfd::Block::Basic(ktx2::dfd::Basic::from_format(format).unwrap().0).to_vec();
    let length = descriptor.len() as u32 + 4;
    let header = words(&[format.value(), 1, 12, 12, 0, 0, 6, 1, 3, 104, length, 0, 0, 0, 0, 0, 0]);
    let index = words(&[104 + length, 0, packed.len() as u32, 0, level.len() as u32, 0, length]);
    [b"\xabKTX 20\xbb\r\n\x1a\n".to_vec(), header, index, descriptor, packed].concat()
}

/// Fields of so many bits each, from the lowest.
fn bits(fields: &[(u128, u32)]) -> Vec<u8> {
    fields.iter().rfold(0, |all, &(value, length)| all << length | value).to_le_bytes().into()
}

#[test]
fn blocks_made_from_their_specifications_decode_to_their_colours() {
    use ktx2::Format as Vk;
    // Two thirds of the way from red to blue.
    let bc1 = [0x00, 0xf8, 0x1f, 0x00, 0xff, 0xff, 0xff, 0xff];
    // Each 4-bit base colour, doubled into a byte, plus the first table's first step of 2.
    let etc = [0x88, 0x44, 0x22, 0, 0, 0, 0, 0];
    let eac = [200, 0x1d, 0x92, 0x49, 0x24, 0x92, 0x49, 0x24];
    let bc7 = bits(&[
        (0x40, 7),
        (100 * 129, 14),
        (50 * 129, 14),
        (25 * 129, 14),
        (127 * 129, 14),
        (3, 2),
    ]);
    let astc = bits(&[(0xffff_ffff_ffff_fdfc, 64), (0xffff_2020_4040_8080, 64)]);
    for (format, edge, block, texel) in [
        (Vk::BC1_RGBA_SRGB_BLOCK, 4, bc1.to_vec(), [85, 0, 170, 255]),
        (Vk::BC2_SRGB_BLOCK, 4, [[0x88; 8], bc1].concat(), [85, 0, 170, 136]),
        (Vk::BC3_SRGB_BLOCK, 4, [[99, 0, 0, 0, 0, 0, 0, 0], bc1].concat(), [85, 0, 170, 99]),
        (Vk::BC7_SRGB_BLOCK, 4, bc7, [201, 101, 51, 255]),
        (Vk::ETC2_R8G8B8_SRGB_BLOCK, 4, etc.to_vec(), [138, 70, 36, 255]),
        (Vk::ETC2_R8G8B8A8_SRGB_BLOCK, 4, [eac, etc].concat(), [138, 70, 36, 200]),
        (Vk::ASTC_6x6_SRGB_BLOCK, 6, astc, [128, 64, 32, 255]),
    ] {
        let sky = Sky::from_bytes(&zlib_ktx2(format, edge, &block)).unwrap();
        assert!(sky.pictures().iter().all(|face| face.bytes() == texel.repeat(144)), "{format:?}");
        assert!(sky.blocks().unwrap().levels[0].chunks(block.len()).all(|found| found == block));
    }
    // An endpoint of 495 is the half float 1, and each 33 more is about a stop.
    let bc6h = bits(&[(3, 5), (495, 10), (528, 10), (462, 10)]);
    let small_floats = words(&[15 << 6 | 16 << 17 | 14 << 27]);
    for (format, edge, block, stored) in [
        (Vk::BC6H_UFLOAT_BLOCK, 4, bc6h, Format::RgbHalf),
        (Vk::B10G11R11_UFLOAT_PACK32, 1, small_floats, Format::Rg11b10),
    ] {
        let sky = Sky::from_bytes(&zlib_ktx2(format, edge, &block)).unwrap();
        assert_eq!(sky.format(), stored);
        assert!(sky.brightness().mean.abs_diff_eq(Vec3::new(1.0, 2.0, 0.5), 0.002), "{format:?}");
    }
}

#[test]
fn blocks_are_whole() {
    let scratch = Scratch::new();
    scratch.save("in.png", &panorama(100, Format::Rgb8, &waves));
    assert!(scratch.run("convert in.png -o out.ktx2 --pixels bc7").contains("28 and not 25"));
    scratch.run("convert in.png -o flat.dds --pixels bc6h --to equirect");
    assert_eq!(
        (scratch.sky("out.ktx2").face_size(), scratch.sky("flat.dds").pictures()[0].height()),
        (28, 52)
    );
    scratch.refuses(2, "convert in.png -o out.dds --pixels bc7 --size 30", &["--size 32"]);
}

#[test]
fn dds_has_the_legacy_header_wherever_there_is_one() {
    use ddsfile::D3DFormat::*;
    let scratch = Scratch::new();
    scratch.write("in.ktx", ktx_by_hand());
    for (pixels, format) in [
        ("8", Some(A8R8G8B8)),
        ("16", Some(A16B16G16R16)),
        ("half", Some(A16B16G16R16F)),
        ("float", Some(A32B32G32R32F)),
        ("bc7", None),
    ] {
        scratch.run(&format!("convert in.ktx -o out.dds --pixels {pixels}"));
        let dds = ddsfile::Dds::read(&scratch.read("out.dds")[..]).unwrap();
        assert_eq!((dds.header10.is_none(), dds.get_d3d_format()), (format.is_some(), format));
    }
}

#[test]
fn a_zstd_level_of_many_pieces_is_one_frame() {
    let scratch = Scratch::new();
    scratch.save("in.png", &strip(&faces(300, Format::Rgb8, &by_direction)));
    scratch.run("convert in.png -o plain.ktx2");
    scratch.run("convert in.png -o packed.ktx2 --zstd");
    let [plain, packed] =
        ["plain.ktx2", "packed.ktx2"].map(|name| ktx2::Reader::new(scratch.read(name)).unwrap());
    for (plain, packed) in plain.levels().zip(packed.levels()) {
        let (mut rest, mut level) = (packed.data, Vec::new());
        std::io::copy(&mut ruzstd::decoding::StreamingDecoder::new(&mut rest).unwrap(), &mut level)
            .unwrap();
        assert!(level == plain.data && rest.is_empty());
    }
}

#[test]
fn astc_is_written_or_the_message_says_how_to_get_it() {
    let (scratch, faces) = (Scratch::new(), faces(48, Format::Rgb8, &by_direction));
    scratch.save("in.png", &strip(&faces));
    for (pixels, format) in [("astc", 158), ("astc6", 166), ("astc8", 172)] {
        let command = format!("convert in.png -o out.ktx2 --pixels {pixels}");
        if cfg!(feature = "astc") {
            scratch.run(&command);
            assert_eq!(scratch.read("out.ktx2")[12], format);
            assert!(psnr(scratch.sky("out.ktx2").pictures(), &faces) > 32.0, "{pixels}");
        } else {
            scratch.refuses(1, &command, &["cargo install", "--features astc"]);
        }
    }
}
