//! From one file to upright pictures in a known encoding.

use std::path::Path;

use super::encoding::Encoding;
use super::{LoadOptions, Origin, Problem, formats};
use crate::picture::Picture;
use crate::sky::{Invalid, Layout, clean};

/// One file, upright and in our encoding.
#[derive(Clone)]
pub(super) struct Upright {
    pub levels: Vec<Vec<Picture>>,
    pub origin: Origin,
    pub invalid: Invalid,
    pub envmap: Option<Layout>,
    pub xmp: Option<Vec<u8>>,
}

impl Upright {
    pub fn read(path: &Path, options: &LoadOptions) -> Result<Self, Problem> {
        let (file_format, mut decoded) = formats::read(path, options.rebuild_mips)?;
        let encoding = options.transfer.map_or(decoded.encoding, Encoding::from);
        let mut invalid = Invalid::default();
        for (level, pictures) in decoded.levels.iter_mut().enumerate() {
            for (index, picture) in pictures.iter_mut().enumerate() {
                *picture = picture.turned(decoded.turn);
                let mut found = clean(picture, index);
                // Places mean something only at full size.
                found.relocate(|at| (level == 0).then_some(at));
                invalid.merge(found);
                *picture = encoding.normalise(picture)?;
            }
        }
        let size = [decoded.levels[0][0].width(), decoded.levels[0][0].height()];
        let origin = Origin {
            file_format,
            size,
            pixel_format: decoded.pixel_format,
            encoding: encoding.to_string(),
        };
        Ok(Self {
            levels: decoded.levels,
            origin,
            invalid,
            envmap: decoded.envmap,
            xmp: decoded.xmp,
        })
    }
}
