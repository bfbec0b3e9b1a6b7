//! What a writer is given, and how it works through a picture: in bands, on all cores, in order.

use std::error::Error;
use std::io::{Seek, Write};

use rayon::prelude::*;

use super::{TexelCoding, WriteOptions};
use crate::color::{Primaries, ToneCurve};
use crate::io::metadata::Metadata;
use crate::picture::{Format, Picture};
use crate::progress::Counter;
use crate::sky::{Alpha, Layout};

pub trait Sink: Write + Seek + Send {}

impl<T: Write + Seek + Send> Sink for T {}

pub type Written<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// A band of about this many texels stays in a core's cache while it is converted and encoded.
const TEXELS_PER_BAND: usize = 1 << 16;
/// Threads wait for each other after this many bands each. More would only hold more memory.
const BANDS_PER_THREAD: usize = 8;

/// One file's content.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    /// Mip levels of one picture or six faces. They are in any format, but within `format`'s range.
    pub levels: &'a [Vec<Picture>],
    pub coding: TexelCoding,
    /// The range and channels to write.
    pub format: Format,
    pub options: WriteOptions,
    /// `None` for an ordinary picture.
    pub layout: Option<Layout>,
    pub primaries: Primaries,
    pub alpha: Alpha,
    /// The brightest value, and the mean luminance. Only the lossy HDR codings are told them.
    pub peak: f32,
    pub mean: f32,
    /// For the ordinary picture in a gain-map JPEG.
    pub curve: ToneCurve,
    pub metadata: &'a Metadata,
    /// Counts texels.
    pub counter: &'a Counter<'a>,
}

impl Contents<'_> {
    /// The first picture, which in most kinds of file is the only one.
    pub fn picture(&self) -> &Picture {
        &self.levels[0][0]
    }

    pub fn size(&self) -> [usize; 2] {
        [self.picture().width(), self.picture().height()]
    }

    /// The size, if it is an equirect.
    pub fn panorama(&self) -> Option<[usize; 2]> {
        (self.layout == Some(Layout::Equirect)).then(|| self.size())
    }

    pub fn xmp(&self) -> Option<String> {
        self.metadata.xmp(self.panorama()).finish()
    }

    /// Has `encode` work on bands of `rows` rows side by side, and `write` take the results in order.
    /// `encode` is also told the band's first row.
    pub fn each_band<T: Send>(
        &self,
        picture: &Picture,
        rows: usize,
        encode: impl Fn(Picture, usize) -> Written<T> + Sync,
        mut write: impl FnMut(T) -> Written + Send,
    ) -> Written {
        let (width, height) = (picture.width(), picture.height());
        let encode_from = |&top: &usize| {
            let band = picture.cropped(0, top, width, rows.min(height - top));
            self.counter.advance(width * band.height())?;
            encode(band, top)
        };
        let tops: Vec<usize> = (0..height).step_by(rows).collect();
        let mut ready = Vec::new();
        for batch in tops.chunks(BANDS_PER_THREAD * rayon::current_num_threads()) {
            let (written, encoded): (Written, Written<Vec<T>>) = rayon::join(
                || ready.into_iter().try_for_each(&mut write),
                || batch.par_iter().with_max_len(1).map(encode_from).collect(),
            );
            written?;
            ready = encoded?;
        }
        ready.into_iter().try_for_each(write)
    }
}

/// A good height for the bands of a picture, in whole multiples of `unit` rows.
pub fn band_rows(picture: &Picture, unit: usize) -> usize {
    TEXELS_PER_BAND.div_ceil(picture.width()).next_multiple_of(unit)
}
