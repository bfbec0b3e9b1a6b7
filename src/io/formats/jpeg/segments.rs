//! The marked segments that a JPEG file is made of.

use std::ops::Range;

pub const BASELINE_FRAME: u8 = 0xc0;
const PROGRESSIVE_FRAME: u8 = 0xc2;
pub const FIRST_RESTART: u8 = 0xd0;
pub const END_OF_IMAGE: u8 = 0xd9;
pub const START_OF_SCAN: u8 = 0xda;

/// An application's segment: its marker, and the name that its content starts with.
#[derive(Clone, Copy)]
pub struct App(u8, &'static [u8]);

pub const EXIF: App = App(0xe1, b"Exif\0\0");
pub const XMP: App = App(0xe1, b"http://ns.adobe.com/xap/1.0/\0");
pub const ICC: App = App(0xe2, b"ICC_PROFILE\0");
pub const MULTI_PICTURE: App = App(0xe2, b"MPF\0");
pub const ISO_GAIN_MAP: App = App(0xe2, b"urn:iso:std:iso:ts:21496:-1\0");

impl App {
    /// The bytes before its content.
    pub fn header_bytes(self) -> usize {
        4 + self.1.len()
    }

    /// The whole segment. Everything that we write is far shorter than the 64 KiB that one holds.
    pub fn with(self, content: &[u8]) -> Vec<u8> {
        let length = (2 + self.1.len() + content.len()) as u16;
        [&[0xff, self.0], &length.to_be_bytes()[..], self.1, content].concat()
    }
}

/// Each segment's marker and content, up to the end of the image. Coded data between them is skipped.
pub fn all(file: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut at = 2;
    std::iter::from_fn(move || {
        let is_marker =
            |pair: &[u8]| pair[0] == 0xff && !matches!(pair[1], 0 | 1 | 0xd0..=0xd8 | 0xff);
        at += file.get(at..)?.windows(2).position(is_marker)?;
        let &[_, marker, high, low] =
            file[at..].first_chunk().filter(|it| it[1] != END_OF_IMAGE)?;
        let content = at + 4..at + 2 + usize::from(u16::from_be_bytes([high, low]));
        at = content.end;
        file.get(content.clone()).map(|_| (marker, content))
    })
}

/// The segments before the first scan.
pub struct Headers<'a> {
    pub file: &'a [u8],
    segments: Vec<(u8, Range<usize>)>,
}

impl<'a> Headers<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, segments: all(file).take_while(|it| it.0 != START_OF_SCAN).collect() }
    }

    /// Where the content of each of an application's segments lies.
    pub fn places(&self, App(marker, name): App) -> impl Iterator<Item = Range<usize>> {
        let is_wanted = move |it: &&(u8, Range<usize>)| {
            it.0 == marker && self.file[it.1.clone()].starts_with(name)
        };
        self.segments.iter().filter(is_wanted).map(move |it| it.1.start + name.len()..it.1.end)
    }

    pub fn contents(&self, app: App) -> impl Iterator<Item = &'a [u8]> {
        self.places(app).map(|place| &self.file[place])
    }

    /// The parts are numbered from 1, or by Blender from 0.
    pub fn icc_profile(&self) -> Option<Vec<u8>> {
        let mut parts: Vec<_> =
            self.contents(ICC).filter_map(<[u8]>::split_first_chunk::<2>).collect();
        parts.sort_by_key(|([number, _], _)| *number);
        (!parts.is_empty()).then(|| parts.iter().flat_map(|part| part.1).copied().collect())
    }

    pub fn is_arithmetic(&self) -> bool {
        self.segments.iter().any(|it| matches!(it.0, 0xc9..=0xcb | 0xcd..=0xcf))
    }
}

/// Whether the scans that a file starts give every bit of every component. A file that is cut
/// between two scans decodes without complaint, to a blurred picture.
pub fn has_every_scan(file: &[u8]) -> bool {
    // Each component's name, and a bit for each of its 64 coefficients that is still to come.
    let (mut wanted, mut is_progressive) = (Vec::<(u8, u64)>::new(), false);
    for (marker, place) in all(file) {
        match (marker, &file[place]) {
            (BASELINE_FRAME..=PROGRESSIVE_FRAME, [_, _, _, _, _, _, components @ ..]) => {
                wanted = components.chunks(3).map(|it| (it[0], u64::MAX)).collect();
                is_progressive = marker == PROGRESSIVE_FRAME;
            }
            (START_OF_SCAN, &[_, ref components @ .., first, last, bits]) => {
                let given = match bits & 0xf {
                    _ if !is_progressive => u64::MAX,
                    0 => u64::MAX << first.min(63) & u64::MAX >> (63 - last.min(63)),
                    _ => 0,
                };
                let is_in_scan = |name: u8| components.chunks(2).any(|it| it[0] == name);
                wanted.iter_mut().filter(|it| is_in_scan(it.0)).for_each(|it| it.1 &= !given);
            }
            _ => {}
        }
    }
    wanted.iter().all(|component| component.1 == 0)
}
