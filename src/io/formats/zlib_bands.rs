//! One zlib stream whose bands are deflated side by side.
//!
//! `fdeflate` makes a whole stream of each band: a header, one block that is marked as the last, and
//! a checksum. The blocks are cut out of those, and joined (RFC 1950 and RFC 1951).

/// Deflate, with the usual window.
pub const HEADER: [u8; 2] = [0x78, 0x01];
/// The lowest bit of a block says that it is the last.
const IS_LAST: u8 = 1;
/// An empty stored block starts with this many zero bits, and goes on at the next whole byte.
const STORED_HEADER_BITS: u32 = 3;
/// Its length, and the complement of that.
const NO_BYTES: [u8; 4] = [0, 0, 0xff, 0xff];
/// Adler's two sums are taken modulo this.
const MODULUS: u64 = 65_521;

pub struct Band {
    /// Whole bytes, none of whose blocks is the last.
    pub blocks: Vec<u8>,
    checksum: Checksum,
    plain_bytes: u64,
}

impl Band {
    pub fn new(plain: &[u8]) -> Self {
        let mut stream = fdeflate::compress_to_vec(plain);
        let sums = stream.split_off(stream.len() - 4);
        let [of_sums, of_bytes] =
            [0, 2].map(|at| u16::from_be_bytes([sums[at], sums[at + 1]]).into());
        let mut blocks = stream.split_off(HEADER.len());
        blocks[0] &= !IS_LAST;
        // The block's end code finishes with a one, so the zeros above that are padding. An empty
        // stored block takes them up, and so lets the next band start on a whole byte.
        if blocks[blocks.len() - 1].leading_zeros() < STORED_HEADER_BITS {
            blocks.push(0);
        }
        blocks.extend(NO_BYTES);
        Self { blocks, checksum: Checksum { of_bytes, of_sums }, plain_bytes: plain.len() as u64 }
    }
}

/// Adler-32: one plus the sum of the bytes, and the sum of that after each byte.
#[derive(Clone, Copy)]
pub struct Checksum {
    of_bytes: u64,
    of_sums: u64,
}

impl Checksum {
    pub const OF_NOTHING: Self = Self { of_bytes: 1, of_sums: 0 };

    /// Each of the band's running sums is higher by the sum of all the bytes before it.
    pub fn add(&mut self, band: &Band) {
        let before = self.of_bytes + MODULUS - 1;
        self.of_bytes = (band.checksum.of_bytes + before) % MODULUS;
        self.of_sums = (self.of_sums + band.checksum.of_sums + band.plain_bytes * before) % MODULUS;
    }

    /// What follows the last band.
    pub fn ending(self) -> Vec<u8> {
        let checksum = (self.of_sums << 16 | self.of_bytes) as u32;
        [&[IS_LAST], &NO_BYTES[..], &checksum.to_be_bytes()].concat()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn another_decoder_reads_bands_that_end_on_every_bit() {
        let (mut plain, mut stream, mut checksum) =
            (Vec::new(), HEADER.to_vec(), Checksum::OF_NOTHING);
        for length in (0..200).chain([70_000]) {
            let bytes: Vec<u8> = (0..length).map(|at: usize| (at * length / 7) as u8).collect();
            let band = Band::new(&bytes);
            checksum.add(&band);
            stream.extend(band.blocks);
            plain.extend(bytes);
        }
        stream.extend(checksum.ending());
        let mut inflated = Vec::new();
        flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut inflated).unwrap();
        assert!(inflated == plain);
    }
}
