//! Rectangles of texels, in a known encoding.

mod buffer;
mod floats;
mod integers;
mod rearrange;
mod resize;
mod texel;

use std::sync::Arc;

use buffer::Buffer;
pub(crate) use floats::{Rg11b10, Rgb9e5, Rgbe};
use glam::{Mat3, Mat3A, Vec3A, Vec4};
use rayon::prelude::*;
pub use texel::Format;
pub(crate) use texel::{Texel, with_texel};

/// The most texels along one side of a picture.
pub const MAX_SIDE: u64 = 131_072;
/// The most texels in one sky.
pub const MAX_TEXELS: u64 = 1 << 30;
/// The most memory that one decoded sky may take.
pub const MAX_BYTES: u64 = 6 << 30;

/// A size that is empty or past the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{width} by {height} texels is outside the limits: 1 to {MAX_SIDE} a side, 2^30 in all, and 6 GiB decoded"
)]
pub struct SizeError {
    /// The width asked for.
    pub width: u64,
    /// The height asked for.
    pub height: u64,
}

/// Checks that `count` pictures of this size are within the limits, before any is allocated.
pub fn check_size(width: u64, height: u64, count: u64, format: Format) -> Result<(), SizeError> {
    let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side))
        && width * height * count <= MAX_TEXELS.min(MAX_BYTES / format.bytes() as u64);
    if fits { Ok(()) } else { Err(SizeError { width, height: height.saturating_mul(count) }) }
}

/// One texel of [`Picture::recolored`].
#[inline(always)]
pub(crate) fn recolor(matrix: &Mat3A, color: Vec4) -> Vec4 {
    (*matrix * Vec3A::from_vec4(color)).clamp(Vec3A::ZERO, Vec3A::MAX).extend(color.w)
}

/// Texels in rows from the top. Clones share their memory until one is changed.
#[derive(Clone)]
pub struct Picture {
    width: usize,
    height: usize,
    format: Format,
    data: Arc<Buffer>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{} {})", self.width, self.height, self.format)
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.format, self.bytes()) == (other.width, other.format, other.bytes())
    }
}

impl Picture {
    /// A picture of zeros, to be filled through [`Picture::bytes_mut`].
    pub fn new(width: usize, height: usize, format: Format) -> Result<Self, SizeError> {
        check_size(width as u64, height as u64, 1, format)?;
        Ok(Self::zeroed(width, height, format))
    }

    /// For sizes that are known to be within the limits.
    pub(crate) fn zeroed(width: usize, height: usize, format: Format) -> Self {
        Self {
            width,
            height,
            format,
            data: Arc::new(Buffer::zeroed(width * height * format.bytes())),
        }
    }

    /// Sets each texel to the linear colour that `color` gives for its column and row.
    pub fn painted(mut self, color: impl Fn(usize, usize) -> Vec4 + Sync) -> Self {
        self.paint_rows(|y, row| {
            row.iter_mut().enumerate().for_each(|(x, texel)| *texel = color(x, y))
        });
        self
    }

    /// Has `paint` fill each row with linear colours, in parallel.
    pub fn paint_rows(&mut self, paint: impl Fn(usize, &mut [Vec4]) + Sync) {
        let (width, format) = (self.width, self.format);
        self.par_rows_mut().for_each_init(
            || vec![Vec4::ZERO; width],
            |colors, (y, row)| {
                paint(y, colors);
                format.store(colors, row);
            },
        );
    }

    /// Has `change` alter each row's linear colours in place, in parallel.
    pub(crate) fn change_rows(&mut self, change: impl Fn(usize, &mut [Vec4]) + Sync) {
        let (width, format) = (self.width, self.format);
        self.par_rows_mut().for_each_init(
            || vec![Vec4::ZERO; width],
            |colors, (y, row)| {
                format.load(row, colors);
                change(y, colors);
                format.store(colors, row);
            },
        );
    }

    /// Texels across.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Texels down.
    pub fn height(&self) -> usize {
        self.height
    }

    /// How texels are stored.
    pub fn format(&self) -> Format {
        self.format
    }

    /// All texels, with no padding, in the machine's byte order.
    pub fn bytes(&self) -> &[u8] {
        &self.data
    }

    /// All texels, for writing.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        Arc::make_mut(&mut self.data).as_mut()
    }

    /// Whether a clone of it is still about.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.data) > 1
    }

    /// The length of one row.
    pub fn row_bytes(&self) -> usize {
        self.width * self.format.bytes()
    }

    pub(crate) fn row(&self, y: usize) -> &[u8] {
        &self.bytes()[y * self.row_bytes()..][..self.row_bytes()]
    }

    /// Each row with its index, in batches large enough to be worth a thread.
    pub(crate) fn par_rows_mut(
        &mut self,
    ) -> impl IndexedParallelIterator<Item = (usize, &mut [u8])> {
        let (row_bytes, batch) = (self.row_bytes(), 16_384 / self.width + 1);
        self.bytes_mut().par_chunks_exact_mut(row_bytes).enumerate().with_min_len(batch)
    }

    pub(crate) fn texels<T: Texel>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// The stored bytes of one texel. Panics outside the picture.
    pub fn texel_bytes(&self, x: usize, y: usize) -> &[u8] {
        &self.row(y)[x * self.format.bytes()..][..self.format.bytes()]
    }

    /// The linear colour and alpha of one texel. Panics outside the picture.
    pub fn get(&self, x: usize, y: usize) -> Vec4 {
        with_texel!(self.format, T => bytemuck::cast_slice::<u8, T>(self.row(y))[x].load())
    }

    pub(crate) fn set(&mut self, x: usize, y: usize, color: Vec4) {
        let (format, index) = (self.format, y * self.width + x);
        format.store(&[color], &mut self.bytes_mut()[index * format.bytes()..][..format.bytes()]);
    }

    pub(crate) fn load_row(&self, y: usize, colors: &mut [Vec4]) {
        self.format.load(self.row(y), colors);
    }

    /// Gives `summary` each row in linear light, in parallel, and collects the results in order.
    pub(crate) fn map_rows<R: Send>(&self, summary: impl Fn(usize, &[Vec4]) -> R + Sync) -> Vec<R> {
        let rows = (0..self.height).into_par_iter().with_min_len(16_384 / self.width + 1);
        let summarise = |colors: &mut Vec<Vec4>, y| {
            self.load_row(y, colors);
            summary(y, colors)
        };
        rows.map_init(|| vec![Vec4::ZERO; self.width], summarise).collect()
    }

    /// A picture in `format`, with `change` applied to each linear colour.
    pub fn mapped(&self, format: Format, change: impl Fn(Vec4) -> Vec4 + Sync) -> Self {
        let mut result = Self::zeroed(self.width, self.height, format);
        result.paint_rows(|y, colors| {
            self.load_row(y, colors);
            colors.iter_mut().for_each(|color| *color = change(*color));
        });
        result
    }

    /// A picture in `format`, with each linear colour multiplied by `matrix`. What would be
    /// negative is 0.
    pub fn recolored(&self, format: Format, matrix: Mat3) -> Self {
        if matrix == Mat3::IDENTITY {
            return self.converted(format);
        }
        let matrix = Mat3A::from(matrix);
        self.mapped(format, |color| recolor(&matrix, color))
    }

    /// The same picture in another format. Values that it cannot hold are clipped.
    pub fn converted(&self, format: Format) -> Self {
        match (self.format, format) {
            (from, to) if from == to => self.clone(),
            (Format::Rgb8, Format::Rgba8) => {
                self.repacked(format, |[r, g, b]: [u8; 3]| [r, g, b, 255])
            }
            (Format::RgbHalf, Format::RgbaHalf) => {
                self.repacked(format, |[r, g, b]: [half::f16; 3]| [r, g, b, half::f16::ONE])
            }
            (Format::Rgba8, Format::Rgb8) => {
                self.repacked(format, |[r, g, b, _]: [u8; 4]| [r, g, b])
            }
            _ => self.mapped(format, |color| color),
        }
    }

    /// A picture in `format`, made texel by texel without going through linear light.
    pub(crate) fn repacked<A: Texel, B: Texel>(
        &self,
        format: Format,
        repack: impl Fn(A) -> B + Sync,
    ) -> Self {
        let mut result = Self::zeroed(self.width, self.height, format);
        result.par_rows_mut().for_each(|(y, row)| {
            let pairs =
                bytemuck::cast_slice_mut(row).iter_mut().zip(bytemuck::cast_slice(self.row(y)));
            pairs.for_each(|(to, &from)| *to = repack(from));
        });
        result
    }

    /// Whether any texel is less than opaque.
    pub fn has_transparency(&self) -> bool {
        match self.format {
            Format::Rgba8 => {
                let least_alpha = |run: &[[u8; 4]]| {
                    run.iter().fold(u32::MAX, |all, &texel| all & u32::from_le_bytes(texel)) >> 24
                };
                self.texels().par_chunks(1 << 16).any(|run| least_alpha(run) < 255)
            }
            format => {
                format.has_alpha()
                    && self.map_rows(|_, row| row.iter().any(|color| color.w < 1.0)).contains(&true)
            }
        }
    }
}
