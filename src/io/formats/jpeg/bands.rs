//! Encoding on all cores. Bands become files of their own, and are joined with restart markers,
//! after which a decoder starts afresh just as it does in a new file (ITU T.81, E.1.4).

use jpeg_encoder::{
    ChromaSubsamplingMethod, ColorType, Encoder, QuantizationTableType, SamplingFactor,
};

use super::segments::{self, BASELINE_FRAME, END_OF_IMAGE, FIRST_RESTART, START_OF_SCAN};
use crate::io::formats::{Contents, Written};
use crate::picture::{Format, Picture};

/// About this many of JPEG's units, of 8 or 16 texels square, are one thread's work.
const UNITS_PER_BAND: usize = 512;
/// Up to this quality, colour is kept at half the resolution of brightness.
const SUBSAMPLED_UP_TO: u8 = 90;

/// How one picture's bands are encoded.
#[derive(Clone, Copy)]
pub struct Bands {
    size: [usize; 2],
    rows: usize,
    quality: u8,
    /// One step for every coefficient, in place of a quality.
    even_step: Option<u16>,
}

impl Bands {
    pub fn of_quality(contents: &Contents) -> Self {
        let mut bands = Self {
            size: contents.size(),
            rows: 0,
            quality: contents.options.quality,
            even_step: None,
        };
        bands.rows = bands.unit() * UNITS_PER_BAND.div_ceil(bands.units_across());
        bands
    }

    /// The same bands for data, which is not judged by eye: all of its detail matters alike.
    pub fn with_even_step(self, step: u16) -> Self {
        Self { quality: 100, even_step: Some(step), ..self }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    fn unit(&self) -> usize {
        if self.quality > SUBSAMPLED_UP_TO { 8 } else { 16 }
    }

    fn units_across(&self) -> usize {
        self.size[0].div_ceil(self.unit())
    }

    pub fn encode(&self, band: &Picture) -> Written<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, self.quality);
        let is_subsampled = self.quality <= SUBSAMPLED_UP_TO;
        encoder.set_sampling_factor(if is_subsampled {
            SamplingFactor::R_4_2_0
        } else {
            SamplingFactor::R_4_4_4
        });
        encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
        encoder.set_restart_interval((self.units_across() * (self.rows / self.unit())).try_into()?);
        if let Some(step) = self.even_step {
            let table = || QuantizationTableType::Custom(Box::new([step; 64]));
            encoder.set_quantization_tables(table(), table());
        }
        let (width, height) = (band.width().try_into()?, band.height().try_into()?);
        encoder.encode(band.converted(Format::Rgb8).bytes(), width, height, ColorType::Rgb)?;
        Ok(file)
    }

    /// Where [`Bands::join`] puts the segments: after the start marker and the JFIF header.
    pub fn segments_at(coded: &[Vec<u8>]) -> usize {
        segments::all(&coded[0]).next().map_or(2, |first| first.1.end)
    }

    /// One file of the encoded bands, with `extra` segments in its header.
    pub fn join(&self, coded: &[Vec<u8>], extra: &[u8]) -> Written<Vec<u8>> {
        let find = |marker| segments::all(&coded[0]).find(|it| it.0 == marker).ok_or("no header");
        let (frame, scan) = (find(BASELINE_FRAME)?.1, find(START_OF_SCAN)?.1);
        let mut file = coded[0][..scan.end].to_vec();
        file[frame.start + 1..][..2].copy_from_slice(&u16::try_from(self.size[1])?.to_be_bytes());
        let at = Self::segments_at(coded);
        file.splice(at..at, extra.iter().copied());
        for (index, band) in coded.iter().enumerate() {
            file.extend(&band[scan.end..band.len() - 1]);
            let is_last = index + 1 == coded.len();
            file.push(if is_last { END_OF_IMAGE } else { FIRST_RESTART + (index % 8) as u8 });
        }
        Ok(file)
    }
}
