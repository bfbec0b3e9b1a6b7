//! TIFF's directory of tags, which EXIF and the multi-picture index of a JPEG use too.

use std::ops::Range;

const ASCII: u16 = 2;
pub const LONG: u16 = 4;
pub const UNDEFINED: u16 = 7;

/// The first directory of a TIFF structure.
pub struct Directory<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
    /// The bytes in an offset: 4, or 8 in BigTIFF.
    word: usize,
}

impl<'a> Directory<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (is_big_endian, version) = match *bytes {
            [b'I', b'I', version, 0, ..] => (false, version),
            [b'M', b'M', 0, version, ..] => (true, version),
            _ => return None,
        };
        Some(Self { bytes, is_big_endian, word: if version == 43 { 8 } else { 4 } })
    }

    /// The unsigned number of `length` bytes at `at`.
    pub fn number(&self, at: usize, length: usize) -> Option<usize> {
        let digits = self.bytes.get(at..)?.get(..length)?.iter();
        let append = |number: u64, &digit: &u8| number << 8 | u64::from(digit);
        let number =
            if self.is_big_endian { digits.fold(0, append) } else { digits.rfold(0, append) };
        number.try_into().ok()
    }

    /// Where a tag's value lies.
    pub fn find(&self, tag: u16) -> Option<Range<usize>> {
        let (word, count_bytes) = (self.word, if self.word == 8 { 8 } else { 2 });
        let start = self.number(word, word)?;
        let count = self.number(start, count_bytes)?;
        let entries = (start + count_bytes..self.bytes.len()).step_by(4 + 2 * word);
        let entry = entries.take(count).find(|&at| self.number(at, 2) == Some(tag.into()))?;
        let unit = match self.number(entry + 2, 2)? {
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 | 16..=18 => 8,
            _ => 1,
        };
        let length = self.number(entry + 4, word)?.checked_mul(unit)?;
        // A value that fits stands where its offset would.
        let slot = entry + 4 + word;
        let at = if length <= word { slot } else { self.number(slot, word)? };
        Some(at..at.checked_add(length).filter(|&end| end <= self.bytes.len())?)
    }

    pub fn value(&self, tag: u16) -> Option<&'a [u8]> {
        Some(&self.bytes[self.find(tag)?])
    }

    /// The first of a tag's 16-bit values.
    pub fn short(&self, tag: u16) -> Option<usize> {
        let place = self.find(tag)?;
        self.number(place.start, if place.len() == 4 && self.is_long(&place) { 4 } else { 2 })
    }

    /// Some writers store a short as a long. The type stands six bytes before a value in place.
    fn is_long(&self, place: &Range<usize>) -> bool {
        let kind = place.start.checked_sub(2 + self.word).and_then(|at| self.number(at, 2));
        kind == Some(LONG.into())
    }
}

/// One tag to write. Numbers in `value` are big-endian.
pub struct Entry {
    pub tag: u16,
    pub kind: u16,
    pub value: Vec<u8>,
}

impl Entry {
    pub fn text(tag: u16, text: &str) -> Self {
        Self { tag, kind: ASCII, value: [text.as_bytes(), &[0]].concat() }
    }
}

/// A big-endian TIFF structure of one directory. The entries must be in order of tag.
pub fn write(entries: &[Entry]) -> Vec<u8> {
    let mut bytes = b"MM\0\x2a\0\0\0\x08".to_vec();
    bytes.extend((entries.len() as u16).to_be_bytes());
    let values_at = bytes.len() + 12 * entries.len() + 4;
    let mut values = Vec::new();
    for Entry { tag, kind, value } in entries {
        let count = if *kind == LONG { value.len() / 4 } else { value.len() };
        bytes.extend(tag.to_be_bytes());
        bytes.extend(kind.to_be_bytes());
        bytes.extend((count as u32).to_be_bytes());
        if value.len() <= 4 {
            bytes.extend(value.iter().chain(&[0; 4]).take(4));
        } else {
            bytes.extend(((values_at + values.len()) as u32).to_be_bytes());
            values.extend(value);
            values.resize(values.len().next_multiple_of(2), 0);
        }
    }
    // No directory follows.
    bytes.extend([0; 4]);
    bytes.extend(values);
    bytes
}
