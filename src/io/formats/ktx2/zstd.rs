//! Zstandard on all cores. Bevy reads only a level's first frame, so the pieces of a level are
//! compressed side by side and their blocks joined into one frame (RFC 8878, 3.1.1).
//!
//! That is sound because the encoder never refers to an earlier match's offset, which is the one
//! thing that a decoder carries into a block unasked.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

/// The encoder looks back 128 KiB at most; this byte declares a window of 1 MiB.
const WINDOW: u8 = 10 << 3;
/// A frame with an 8-byte length and no checksum.
const DESCRIPTOR: u8 = 0b1100_0000;
/// The encoder's own frame header: the magic number, a descriptor and a window.
const ENCODER_HEADER_BYTES: usize = 6;
const ONE_REPEATED_BYTE: u32 = 1;
/// An empty block that is marked as the last.
pub const FRAME_END: [u8; 3] = [1, 0, 0];

pub fn frame_start(content_bytes: u64) -> Vec<u8> {
    [&[0x28, 0xb5, 0x2f, 0xfd, DESCRIPTOR, WINDOW], &content_bytes.to_le_bytes()[..]].concat()
}

/// The blocks that hold `piece`, none of them marked as the last.
pub fn blocks(piece: Vec<u8>) -> Vec<u8> {
    let mut blocks =
        compress_to_vec(&piece[..], CompressionLevel::Fastest).split_off(ENCODER_HEADER_BYTES);
    let mut at = 0;
    loop {
        let header = u32::from_le_bytes([blocks[at], blocks[at + 1], blocks[at + 2], 0]);
        blocks[at] &= !1;
        at += 3 + if header >> 1 & 3 == ONE_REPEATED_BYTE { 1 } else { header as usize >> 3 };
        if header & 1 == 1 {
            blocks.truncate(at);
            return blocks;
        }
    }
}
