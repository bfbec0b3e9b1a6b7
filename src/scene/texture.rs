//! The pictures on a material, and how they are sampled.

use std::fmt;
use std::sync::Arc;

use glam::Affine2;
use rayon::prelude::*;

use crate::color::Transfer;
use crate::picture::{Format, Picture};

/// A handle to an 8-bit picture with its mip levels. Clones share the texels, on the GPU too, and
/// only they are equal.
#[derive(Clone)]
pub struct Texture {
    pub(crate) levels: Arc<[Picture]>,
    pub(crate) transfer: Transfer,
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.levels, &other.levels)
    }
}

impl Eq for Texture {}

impl std::hash::Hash for Texture {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.levels.as_ptr().hash(state);
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let top = &self.levels[0];
        write!(f, "Texture({} by {}, {})", top.width(), top.height(), self.transfer)
    }
}

impl Texture {
    /// Makes the mip levels of a picture. Colour is [`Transfer::Srgb`]. With [`Transfer::Linear`],
    /// the picture's 8-bit values are plain numbers, such as roughness.
    pub fn new(picture: &Picture, transfer: Transfer) -> Self {
        let halved = |level: &Picture| {
            let [width, height] = [level.width(), level.height()].map(|side| (side / 2).max(1));
            (level.width().max(level.height()) > 1).then(|| match transfer {
                Transfer::Srgb => level.resized(width, height),
                Transfer::Linear => halved_bytes(level, width, height),
            })
        };
        let levels = std::iter::successors(Some(picture.converted(Format::Rgba8)), halved);
        Self { levels: levels.collect(), transfer }
    }
}

/// Each channel's plain mean over blocks of 2 by 2.
fn halved_bytes(picture: &Picture, width: usize, height: usize) -> Picture {
    let mut half = Picture::zeroed(width, height, Format::Rgba8);
    let pair = |index: usize, side: usize| [2 * index, (2 * index + 1).min(side - 1)];
    half.par_rows_mut().for_each(|(y, row)| {
        let [above, below] = pair(y, picture.height()).map(|y| picture.row(y).as_chunks::<4>().0);
        for (x, texel) in row.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let [left, right] = pair(x, picture.width());
            let block = [above[left], above[right], below[left], below[right]];
            *texel = std::array::from_fn(|channel| {
                ((block.iter().map(|old| u16::from(old[channel])).sum::<u16>() + 2) / 4) as u8
            });
        }
    });
    half
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture again, mirrored each time.
    Mirror,
    /// The edge's own texels.
    Clamp,
}

/// How values between texels, or between mip levels, are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// By blending.
    #[default]
    Linear,
    /// By taking the nearest.
    Nearest,
}

/// A texture's sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Where texels are larger than pixels.
    pub magnify: Filter,
    /// Where they are smaller.
    pub minify: Filter,
    /// Between mip levels. `None` uses the largest alone.
    pub levels: Option<Filter>,
}

impl Default for Sampling {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self { wrap: [Wrap::Repeat; 2], magnify: linear, minify: linear, levels: Some(linear) }
    }
}

/// A texture, as one material lays it on a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureUse {
    /// The texture.
    pub texture: Texture,
    /// Its sampler.
    pub sampling: Sampling,
    /// Whether it takes the second of the vertices' sets of coordinates.
    pub second_set: bool,
    /// Moves those coordinates.
    pub transform: Affine2,
}

impl From<Texture> for TextureUse {
    fn from(texture: Texture) -> Self {
        let (sampling, transform) = (Sampling::default(), Affine2::IDENTITY);
        Self { texture, sampling, second_set: false, transform }
    }
}

#[cfg(feature = "gpu")]
impl TextureUse {
    /// The nearest texel of a small mip level.
    pub(crate) fn rough_value(&self, uvs: [glam::Vec2; 2]) -> glam::Vec4 {
        // Finer than any object's distance field.
        const SIZE: usize = 128;
        let levels = &self.texture.levels;
        let level = &levels[levels.partition_point(|at| at.width().max(at.height()) > SIZE)];
        let uv = self.transform.transform_point2(uvs[usize::from(self.second_set)]);
        let [x, y] = [(0, level.width()), (1, level.height())].map(|(axis, side)| {
            let inside = match self.sampling.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((inside * side as f32) as usize).min(side - 1)
        });
        match self.texture.transfer {
            Transfer::Srgb => level.get(x, y),
            Transfer::Linear => {
                let bytes = level.texel_bytes(x, y);
                glam::Vec4::from(std::array::from_fn(|channel| f32::from(bytes[channel]) / 255.0))
            }
        }
    }
}
