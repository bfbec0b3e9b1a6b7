//! Taking a picture from a reader band by band: whole, or shrunk as it arrives.

use std::f64::consts::PI;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat3A, Vec3A, Vec4};
use rayon::prelude::*;

use super::guarded;
use crate::color::Primaries;
use crate::io::Problem;
use crate::io::formats::{RowReader, SharedFile, Source};
use crate::picture::{Format, Picture, check_size};
use crate::progress::{Progress, Stage};
use crate::sky::{Invalid, Rows, TexelAt, clean};

/// Threads wait for each other after this many tasks each, and progress is reported.
const TASKS_PER_THREAD: usize = 8;
/// A picture up to this size is held whole: 8K in floats, or 16K in RGBE.
const MOST_BYTES_HELD: u64 = 768 << 20;
/// While shrinking, about this much of the full-size picture is held.
const BAND_BYTES: usize = 96 << 20;

pub(super) fn whole(
    reader: &dyn RowReader,
    source: Source,
    progress: &Progress,
) -> Result<Picture, Problem> {
    let ([width, height], file) = (reader.size(), SharedFile::new(source.reader()?));
    let mut picture = Picture::new(width, height, reader.format())?;
    let tasks = TASKS_PER_THREAD * rayon::current_num_threads();
    let band_rows = reader.rows_per_task().saturating_mul(tasks).min(height);
    let (row_bytes, counter) = (picture.row_bytes(), progress.counter(Stage::Reading, height));
    for (index, band) in picture.bytes_mut().chunks_mut(band_rows * row_bytes).enumerate() {
        reader.read(&file, index * band_rows, band)?;
        counter.advance(band.len() / row_bytes)?;
    }
    Ok(picture)
}

/// The least factor that brings a panorama too large to hold down to `most_texels`. It divides the
/// height, so that each new texel is a whole square of old ones.
pub(super) fn shrink_factor(reader: &dyn RowReader, most_texels: usize) -> Option<usize> {
    let [width, height] = reader.size();
    check_size(width as u64, height as u64, 1, reader.format()).ok()?;
    let texels = width * height;
    if width != 2 * height
        || texels <= most_texels
        || texels as u64 * reader.format().bytes() as u64 <= MOST_BYTES_HELD
    {
        return None;
    }
    let least = (texels as f64 / most_texels.max(1) as f64).sqrt().ceil() as usize;
    // A much larger factor would leave too little to look at.
    (least..=2 * least).find(|&factor| height.is_multiple_of(factor))
}

/// A panorama's file, kept open so that its full detail can be read again.
pub struct OpenPanorama {
    reader: Box<dyn RowReader>,
    file: SharedFile<'static>,
}

/// What a shrunk panorama stands for.
#[derive(Clone, Debug)]
pub struct FullSize {
    pub rows: Arc<OpenPanorama>,
    /// The largest value in the file, in sRGB's primaries.
    pub peak: f32,
}

impl fmt::Debug for OpenPanorama {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpenPanorama({:?} {})", self.size(), self.format())
    }
}

impl OpenPanorama {
    pub fn new(reader: Box<dyn RowReader>, path: &Path) -> Result<Self, Problem> {
        Ok(Self { reader, file: SharedFile::new(Source::open(path)?) })
    }

    /// The cleaned rows from `top`, and the places among them of what was cleaned.
    fn band(&self, top: usize, rows: usize) -> Result<(Picture, Invalid), Problem> {
        let mut band = Picture::zeroed(self.size()[0], rows, self.format());
        self.reader.read(&self.file, top, band.bytes_mut())?;
        let invalid = clean(&mut band, 0);
        Ok((band, invalid))
    }

    /// The picture with each square of `factor` texels a side made one. What was cleaned goes to `invalid`.
    pub fn shrunk(
        self,
        factor: usize,
        primaries: Primaries,
        invalid: &mut Invalid,
        progress: &Progress,
    ) -> Result<(Picture, FullSize), Problem> {
        let ([width, height], format) = (self.size(), self.format().for_filtering());
        let mut small = Picture::new(width / factor, height / factor, format)?;
        let unit = factor * self.reader.rows_per_task().min(height);
        let band_rows = (BAND_BYTES / (width * self.format().bytes())).next_multiple_of(unit);
        let to_srgb =
            (primaries != Primaries::SRGB).then(|| primaries.matrix_to(Primaries::SRGB).into());
        let (mut peak, counter) = (0f32, progress.counter(Stage::Reading, height));
        for top in (0..height).step_by(band_rows) {
            let (band, mut found) = self.band(top, band_rows.min(height - top))?;
            found.relocate(|at| Some(TexelAt { x: at.x / factor, y: (top + at.y) / factor, ..at }));
            invalid.merge(found);
            let squares = Squares { band: &band, top, height, factor, to_srgb };
            let rows = small.par_rows_mut().skip(top / factor).take(band.height() / factor);
            peak = peak
                .max(rows.map(|(y, row)| squares.average(y, format, row)).reduce(|| 0.0, f32::max));
            counter.advance(band.height())?;
        }
        Ok((small, FullSize { rows: Arc::new(self), peak }))
    }
}

impl Rows for OpenPanorama {
    fn size(&self) -> [usize; 2] {
        self.reader.size()
    }

    fn format(&self) -> Format {
        self.reader.format()
    }

    fn read(&self, top: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        let row_bytes = self.size()[0] * self.format().bytes();
        let band_rows = (BAND_BYTES / row_bytes).next_multiple_of(self.reader.rows_per_task());
        for (index, part) in bytes.chunks_mut(band_rows * row_bytes).enumerate() {
            let band = guarded(|| self.band(top + index * band_rows, part.len() / row_bytes));
            let (band, _) = band.map_err(|problem| match problem {
                Problem::Io(cause) => cause,
                other => std::io::Error::new(std::io::ErrorKind::InvalidData, other),
            })?;
            let rows = part.par_chunks_mut(row_bytes).zip(band.bytes().par_chunks(row_bytes));
            rows.for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(())
    }
}

/// A band of a panorama, to be averaged in squares.
struct Squares<'a> {
    band: &'a Picture,
    /// The band's first row, and the whole panorama's height.
    top: usize,
    height: usize,
    factor: usize,
    to_srgb: Option<Mat3A>,
}

impl Squares<'_> {
    /// Fills row `y` of the small picture, and returns the peak of what went into it.
    fn average(&self, y: usize, format: Format, row: &mut [u8]) -> f32 {
        let (width, rows) = (self.band.width(), y * self.factor..(y + 1) * self.factor);
        let solid_angle = |y: usize| ((y as f64 + 0.5) / self.height as f64 * PI).sin();
        let total = rows.clone().map(solid_angle).sum::<f64>() * self.factor as f64;
        let (mut colors, mut means) =
            (vec![Vec4::ZERO; width], vec![Vec4::ZERO; width / self.factor]);
        let mut peak = Vec3A::ZERO;
        for y in rows {
            self.band.load_row(y - self.top, &mut colors);
            let share = (solid_angle(y) / total) as f32;
            for (mean, run) in means.iter_mut().zip(colors.chunks_exact(self.factor)) {
                *mean += run.iter().map(|&color| color * share).sum::<Vec4>();
            }
            let lights = colors.iter().map(|&color| Vec3A::from_vec4(color));
            peak = match self.to_srgb {
                None => lights.fold(peak, Vec3A::max),
                Some(matrix) => lights.map(|light| matrix * light).fold(peak, Vec3A::max),
            };
        }
        // The shares may add up to a little under 1, and an opaque sky must stay opaque.
        means.iter_mut().filter(|mean| mean.w > 0.9999).for_each(|mean| mean.w = 1.0);
        format.store(&means, row);
        peak.max_element()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::formats::Texels;
    use crate::io::{FileKind, WriteOptions, encode_picture};
    use crate::sky::Sky;

    #[test]
    fn a_shrunk_panorama_keeps_its_light_and_gives_back_any_rows() {
        let light = |x: usize, y: usize| if (x, y) == (7, 1) { 4096.0 } else { (x / 2 + y) as f32 };
        let picture =
            Picture::zeroed(180, 90, Format::RgbFloat).painted(|x, y| Vec4::splat(light(x, y)));
        for kind in [FileKind::Exr, FileKind::Radiance] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, encode_picture(&picture, kind, WriteOptions::default()).unwrap())
                .unwrap();
            let Texels::Rows(reader) = kind.read(Source::File(file.path()), 1).unwrap().texels
            else {
                panic!("{kind} is read by rows");
            };
            let (open, progress) =
                (OpenPanorama::new(reader, file.path()).unwrap(), Progress::default());
            let (small, full) =
                open.shrunk(3, Primaries::SRGB, &mut Invalid::default(), &progress).unwrap();
            let [found, wanted] =
                [small, picture.clone()].map(|it| Sky::equirect(it).brightness().mean.x);
            assert!((found / wanted - 1.0).abs() < 1e-3 && full.peak == 4096.0, "{kind}");
            for top in [37, 0, 70] {
                let mut band = Picture::zeroed(180, 20, full.rows.format());
                full.rows.read(top, band.bytes_mut()).unwrap();
                assert_eq!(band.converted(Format::RgbFloat), picture.cropped(0, top, 180, 20));
            }
        }
    }
}
