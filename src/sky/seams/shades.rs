//! Looking at a picture in 8-bit levels, so that one set of thresholds serves every format.

use glam::Vec3A;

use crate::color::{luminance, srgb_from_linear};
use crate::picture::Picture;

/// A rectangle of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub origin: [usize; 2],
    pub size: [usize; 2],
}

impl Area {
    pub fn of(picture: &Picture) -> Self {
        Self { origin: [0, 0], size: [picture.width(), picture.height()] }
    }

    /// The cell at a column and row, when the area is divided into `counts` of each.
    pub fn cell(self, at: [usize; 2], counts: [usize; 2]) -> Self {
        let cut = |axis: usize, index: usize| {
            (2 * index * self.size[axis] + counts[axis]) / (2 * counts[axis])
        };
        Self {
            origin: [0, 1].map(|axis| self.origin[axis] + cut(axis, at[axis])),
            size: [0, 1].map(|axis| cut(axis, at[axis] + 1) - cut(axis, at[axis])),
        }
    }

    /// The columns and rows of `count` by `count` evenly spaced texels, row by row.
    pub fn lattice(self, count: usize) -> impl Iterator<Item = (usize, usize)> {
        let at = move |axis: usize, index: usize| {
            self.origin[axis] + (2 * index + 1) * self.size[axis] / (2 * count)
        };
        (0..count * count).map(move |index| (at(0, index % count), at(1, index / count)))
    }

    pub fn cut_from(self, picture: &Picture) -> Picture {
        picture.cropped(self.origin[0], self.origin[1], self.size[0], self.size[1])
    }
}

/// Turns texels into *shades*: sRGB levels from 0 to 255.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shades {
    /// For HDR, the light that maps to half way: the sky's typical value.
    middle: Option<f32>,
}

impl Shades {
    pub fn for_pictures(pictures: &[Picture]) -> Self {
        let middle = pictures[0].format().is_hdr().then(|| {
            let samples = pictures.iter().flat_map(|picture| {
                Area::of(picture).lattice(8).map(|(x, y)| luminance(picture.get(x, y).truncate()))
            });
            let mut lit: Vec<f32> = samples.filter(|&light| light > 0.0).collect();
            lit.sort_by(f32::total_cmp);
            // The upper quartile is the sky's, even where half of the picture is dark ground.
            lit.get(lit.len() * 3 / 4).copied().unwrap_or(1.0)
        });
        Self { middle }
    }

    pub fn for_picture(picture: &Picture) -> Self {
        Self::for_pictures(std::slice::from_ref(picture))
    }

    /// The shade of one texel. A clear texel of an integer picture is black.
    pub fn of(self, picture: &Picture, x: usize, y: usize) -> Vec3A {
        let color = picture.get(x, y);
        let light = Vec3A::from_vec4(color);
        match self.middle {
            Some(middle) => (light / (light + middle)).map(srgb_from_linear) * 255.0,
            None => light.map(srgb_from_linear) * 255.0 * color.w,
        }
    }

    /// The shades of an area's [lattice](Area::lattice).
    pub fn of_lattice(self, picture: &Picture, area: Area, count: usize) -> Vec<Vec3A> {
        area.lattice(count).map(|(x, y)| self.of(picture, x, y)).collect()
    }
}

/// How far apart two shades are, as a mean over the channels.
pub(crate) fn gap(a: Vec3A, b: Vec3A) -> f32 {
    (a - b).abs().element_sum() / 3.0
}

/// The mean gap between the shades of two lists.
pub(crate) fn mean_gap(a: &[Vec3A], b: &[Vec3A]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| gap(a, b)).sum::<f32>() / a.len() as f32
}

/// The mean gap between some shades and their mean.
pub(crate) fn spread(shades: &[Vec3A]) -> f32 {
    let mean = shades.iter().sum::<Vec3A>() / shades.len() as f32;
    shades.iter().map(|&shade| gap(shade, mean)).sum::<f32>() / shades.len() as f32
}
