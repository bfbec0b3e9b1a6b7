//! OpenEXR's ZIP compression. The `exr` crate has one effort for it, which on noisy floats takes
//! several times as long as the least and saves about 5%.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

/// Compresses one block. `has_repeats` is for values that were widened from fewer bits, among
/// which a longer search does pay.
pub fn compress(block: Vec<u8>, has_repeats: bool) -> std::io::Result<Vec<u8>> {
    // The even bytes come before the odd ones, and each is stored less the one before it.
    let pairs = block.as_chunks::<2>().0;
    let mut split = Vec::with_capacity(1 + block.len());
    split.push(128);
    for half in 0..2 {
        split.extend(pairs.iter().map(|pair| pair[half]));
    }
    let steps =
        split[1..].iter().zip(&split).map(|(byte, before)| byte.wrapping_sub(*before) ^ 128);

    let effort = Compression::new(if has_repeats { 3 } else { 1 });
    let mut encoder = ZlibEncoder::new(Vec::with_capacity(block.len()), effort);
    encoder.write_all(&steps.collect::<Vec<u8>>())?;
    let compressed = encoder.finish()?;
    // A reader takes a block of the full length to be uncompressed.
    Ok(if compressed.len() < block.len() { compressed } else { block })
}
