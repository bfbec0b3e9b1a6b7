//! From one file to upright pictures in a known encoding.

use std::path::Path;

use super::encoding::Encoding;
use super::metadata::GPano;
use super::{FileKind, Origin, Problem, formats};
use crate::color::Transfer;
use crate::picture::Picture;
use crate::progress::Progress;
use crate::sky::{BlockCube, Description, Invalid, Layout, Sheet, clean};

#[derive(Clone, Copy)]
pub(super) struct DecodeOptions {
    pub transfer: Option<Transfer>,
    pub top_level_only: bool,
}

/// Something to know about how a file stores its texels.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadNote {}

pub(super) struct Peek {
    pub width: usize,
    pub height: usize,
    pub is_cube: bool,
}

pub(super) fn peek(path: &Path) -> Option<Peek> {
    let reader = image::ImageReader::open(Some(path).filter(|path| path.is_file())?)
        .ok()?
        .with_guessed_format()
        .ok()?;
    if let Ok((width, height)) = reader.into_dimensions() {
        return Some(Peek { width: width as usize, height: height as usize, is_cube: false });
    }
    let pictures = formats::read(path, true).ok()?.1.levels.remove(0);
    Some(Peek {
        width: pictures[0].width(),
        height: pictures[0].height(),
        is_cube: pictures.len() == 6,
    })
}

/// One file, upright and in our encoding.
#[derive(Clone)]
pub(super) struct DecodedFile {
    pub levels: Vec<Vec<Picture>>,
    pub origin: Origin,
    pub invalid: Invalid,
    pub envmap: Option<Layout>,
    pub description: Description,
    pub blocks: Option<BlockCube>,
    pub gpano: Option<GPano>,
    pub written_for: Option<String>,
    pub notes: Vec<ReadNote>,
}

impl DecodedFile {
    pub fn from_bytes(
        bytes: &[u8],
        options: DecodeOptions,
        progress: &Progress,
    ) -> Result<Self, Problem> {
        let file = tempfile::NamedTempFile::new().map_err(Problem::Io)?;
        std::fs::write(file.path(), bytes).map_err(Problem::Io)?;
        Self::read(file.path(), options, progress)
    }

    pub fn read(path: &Path, options: DecodeOptions, progress: &Progress) -> Result<Self, Problem> {
        progress.check()?;
        let (file_format, mut decoded) = formats::read(path, options.top_level_only)?;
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
            is_lossy: file_format == FileKind::Jpeg,
            block: None,
        };
        if decoded.envmap == Some(Layout::Cube) {
            let picture = &decoded.levels[0][0];
            let size = Sheet::OPENEXR
                .cell_size(picture)
                .ok_or_else(|| Problem::damaged("its cube map is not 1 by 6 faces"))?;
            invalid.relocate(|at| Sheet::OPENEXR.texel_of(at, size));
            decoded.levels = vec![Sheet::OPENEXR.split(picture, size).faces().into()];
        }
        Ok(Self {
            levels: decoded.levels,
            origin,
            invalid,
            envmap: decoded.envmap,
            description: Description::default(),
            blocks: None,
            gpano: decoded.xmp.as_deref().and_then(GPano::from_xmp),
            written_for: None,
            notes: Vec::new(),
        })
    }
}
