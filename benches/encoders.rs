//! Times the lossy HDR outputs beside their floor: a plain conversion plus the encoder alone.
//!
//! `cargo bench --bench encoders --features astc -- FILE ...` adds those skies to a generated one.

use std::error::Error;
use std::hint::black_box;
use std::io::Cursor;
use std::time::Instant;

use block_compression::{BC6HSettings, CompressionVariant, encode::compress_rgba16};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use rayon::prelude::*;
use welkin::glam::{Vec3, Vec4};
use welkin::io::{Conversion, FileKind, TexelCoding, WriteOptions};
use welkin::sky::Layout;
use welkin::{Cubemap, Format, Picture, Progress, Sky};

/// A whole number of every kind of block, at each of its first levels.
const FACE: usize = 768;
/// The rows that one thread encodes.
const BAND: usize = 48;

/// The least of three runs, in milliseconds.
fn time<T>(work: impl Fn() -> T) -> f64 {
    let run = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..3).map(run).fold(f64::MAX, f64::min)
}

fn convert(sky: &Sky, kind: FileKind, coding: TexelCoding) -> f64 {
    let (to, size) =
        if kind.is_texture() { (Layout::Cube, FACE) } else { (Layout::Equirect, 4 * FACE) };
    let write = WriteOptions { pixels: Some(coding), quality: coding.usual_quality(), zstd: false };
    let conversion = Conversion { to: Some(to), size: Some(size), write, ..Default::default() };
    let file = || Cursor::new(Vec::new());
    time(|| conversion.encode(sky.clone(), kind, file(), &Progress::default()).expect("it fits"))
}

/// Gives `encode` each band's bytes, width and height, and a state that a thread keeps.
fn encoder_alone<S>(
    pictures: &[Picture],
    state: impl Fn() -> S + Sync + Send,
    encode: impl Fn(&mut S, &[u8], usize, usize) + Sync + Send,
) -> f64 {
    let bands_of = |picture: &'_ Picture| {
        let bands = picture.bytes().chunks(BAND * picture.row_bytes());
        bands
            .map(|bytes| (bytes.to_vec(), picture.width(), bytes.len() / picture.row_bytes()))
            .collect::<Vec<_>>()
    };
    let bands: Vec<_> = pictures.iter().flat_map(bands_of).collect();
    // One state for each thread, which takes every nth band.
    let threads = rayon::current_num_threads();
    time(|| {
        (0..threads).into_par_iter().for_each(|thread| {
            let mut state = state();
            for (bytes, width, height) in bands.iter().skip(thread).step_by(threads) {
                encode(&mut state, bytes, *width, *height);
            }
        })
    })
}

fn bc6h_alone(levels: &[Picture]) -> f64 {
    encoder_alone(
        levels,
        || (),
        |(), bytes, width, height| {
            let (variant, mut blocks) =
                (CompressionVariant::BC6H(BC6HSettings::very_fast()), vec![0; width * height]);
            let halves: Vec<half::f16> = bytemuck::pod_collect_to_vec(bytes);
            compress_rgba16(
                variant,
                &halves,
                &mut blocks,
                width as u32,
                height as u32,
                4 * width as u32,
            );
        },
    )
}

#[cfg(feature = "astc")]
fn astc_alone(levels: &[Picture], edge: u32) -> f64 {
    use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, bindings, config_init};
    let config = || {
        config_init(Profile::HdrRgbLdrA, edge, edge, 1, Preset::Fast, Flags::SELF_DECOMPRESS_ONLY)
    };
    let context = || config().and_then(|config| Context::new(&config)).expect("these are valid");
    encoder_alone(levels, context, |context, bytes, width, height| {
        let mut slices = [bytes.as_ptr().cast_mut().cast()];
        let mut image = bindings::astcenc_image {
            dim_x: width as u32,
            dim_y: height as u32,
            dim_z: 1,
            data_type: bindings::astcenc_type_ASTCENC_TYPE_F16,
            data: slices.as_mut_ptr(),
        };
        context
            .compress(&mut image, Swizzle::IDENTITY, &mut vec![0; width * height])
            .expect("it has room");
    })
}

/// A gain-map file is two JPEGs, of which the map keeps all its colour.
fn jpegs_alone(panorama: &Picture) -> f64 {
    encoder_alone(
        std::slice::from_ref(panorama),
        || (),
        |(), bytes, width, height| {
            for sampling in [SamplingFactor::R_4_2_0, SamplingFactor::R_4_4_4] {
                let mut encoder = Encoder::new(Vec::new(), TexelCoding::GainMap.usual_quality());
                encoder.set_sampling_factor(sampling);
                encoder
                    .encode(bytes, width as u16, height as u16, ColorType::Rgb)
                    .expect("it is small");
            }
        },
    )
}

fn report(name: &str, sky: &Sky) -> Result<(), Box<dyn Error>> {
    let cube = Sky::from(sky.to_cube(FACE, Format::RgbaHalf)?).with_mips();
    let whole_levels = cube.levels().iter().filter(|level| level.size() >= 24);
    let levels: Vec<Picture> = whole_levels.flat_map(Cubemap::faces).cloned().collect();
    let flat =
        sky.reprojected(Layout::Equirect.projection(), 4 * FACE, Default::default(), Format::Rgb8)?;
    let [texture, jpeg] =
        [(FileKind::Ktx2, TexelCoding::Half), (FileKind::Jpeg, TexelCoding::Eight)];
    let rows = [
        (texture, TexelCoding::Bc6h, bc6h_alone(&levels)),
        #[cfg(feature = "astc")]
        (texture, TexelCoding::Astc, astc_alone(&levels, 4)),
        #[cfg(feature = "astc")]
        (texture, TexelCoding::Astc8, astc_alone(&levels, 8)),
        (jpeg, TexelCoding::GainMap, jpegs_alone(&flat.pictures()[0].converted(Format::Rgb8))),
    ];
    for ((kind, plain), coding, alone) in rows {
        let (plain, ours) = (convert(sky, kind, plain), convert(sky, kind, coding));
        let ratio = ours / (plain + alone);
        println!("| {name} | {coding} | {plain:.0} | {alone:.0} | {ours:.0} | {ratio:.2} |");
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "\n### Encoders\n\n| Milliseconds | Coding | Plain conversion | Encoder alone | Ours | Over their sum |"
    );
    println!("{}|", "|---".repeat(6));
    let sunny = Cubemap::from_fn(FACE, Format::RgbFloat, |direction| {
        let glow = 1.0 / (1e-4 + direction.distance_squared(Vec3::new(0.0, 0.6, 0.8)));
        Vec4::new(0.2, 0.35, 0.6, 1.0) + Vec4::new(1.0, 0.8, 0.5, 0.0) * glow * 0.1
    })?;
    report("generated", &sunny.into())?;
    for file in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let sky = Sky::open(&file)?;
        if sky.is_hdr() {
            report(file.rsplit('/').next().unwrap_or(&file), &sky)?;
        }
    }
    Ok(())
}
