//! From one file to upright pictures in our encoding, with what the file says of them.

mod rows;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) use super::formats::Peek;
use super::formats::{Envmap, Source, Stored, Texels, exr_cube};
use super::metadata::GPano;
use super::{FileKind, Origin, Problem};
use crate::color::{Primaries, Transfer};
use crate::cube::Turn;
use crate::picture::Picture;
use crate::progress::{Progress, Stage};
use crate::sky::{BlockCube, Description, Invalid, Layout, Rows, Sheet, clean};
use rows::{FullSize, OpenPanorama};

/// Something about a file that did not stop it from being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadNote {
    /// It says that its 8-bit values are linear. Tools often say so of sRGB ones.
    LinearEightBit,
    /// It has a gain map that could not be used.
    GainMapIgnored,
    /// Its XMP could not be parsed.
    DamagedXmp,
}

impl fmt::Display for ReadNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LinearEightBit => "the file marks its 8-bit colours as linear, and they were read so",
            Self::GainMapIgnored => {
                "its gain map is missing, damaged or of Apple's older kind, so it was read without its HDR"
            }
            Self::DamagedXmp => "its XMP metadata is damaged, so any GPano or credits in it were ignored",
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DecodeOptions {
    /// What the values mean, whatever the file says.
    pub transfer: Option<Transfer>,
    /// Leaves a texture's smaller levels unread.
    pub top_level_only: bool,
    /// See [`LoadOptions::most_texels`](super::LoadOptions::most_texels).
    pub most_texels: Option<usize>,
}

/// One file, upright and in our encoding.
#[derive(Clone, Debug)]
pub(super) struct DecodedFile {
    /// Mip levels, largest first, each of one picture or six faces.
    pub levels: Vec<Vec<Picture>>,
    /// The same levels, compressed as the file had them.
    pub blocks: Option<BlockCube>,
    /// Set if the picture is a smaller copy of the file's.
    pub full_size: Option<FullSize>,
    pub origin: Origin,
    pub invalid: Invalid,
    pub description: Description,
    /// The layout that an OpenEXR `envmap` attribute names.
    pub envmap: Option<Layout>,
    pub gpano: Option<GPano>,
    /// The engine that we wrote it for.
    pub written_for: Option<String>,
    pub notes: Vec<ReadNote>,
}

static DECODING: AtomicUsize = AtomicUsize::new(0);

/// Whether a codec is at work, so that a panic now would become [`Problem::DecoderPanicked`].
pub fn is_decoding() -> bool {
    DECODING.load(Ordering::Relaxed) > 0
}

/// Not every codec survives every damaged block, and that must not take the program down.
fn guarded<T>(decode: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    DECODING.fetch_add(1, Ordering::Relaxed);
    let decoded = catch_unwind(AssertUnwindSafe(decode));
    DECODING.fetch_sub(1, Ordering::Relaxed);
    decoded.unwrap_or(Err(Problem::DecoderPanicked))
}

/// A file's kind, by its content.
pub(super) fn kind_of(path: &Path) -> Result<FileKind, Problem> {
    FileKind::of_source(Source::File(path))
}

/// A file's size as it is stored, from its header alone.
pub(super) fn peek(path: &Path) -> Option<Peek> {
    guarded(|| Ok(kind_of(path)?.peek(Source::File(path)))).ok()?
}

impl DecodedFile {
    pub fn read(path: &Path, options: DecodeOptions, progress: &Progress) -> Result<Self, Problem> {
        Self::decode(Source::File(path), options, progress)
    }

    pub fn from_bytes(
        bytes: &[u8],
        options: DecodeOptions,
        progress: &Progress,
    ) -> Result<Self, Problem> {
        Self::decode(Source::Bytes(bytes), options, progress)
    }

    fn decode(
        source: Source,
        options: DecodeOptions,
        progress: &Progress,
    ) -> Result<Self, Problem> {
        progress.report(Stage::Reading, 0.0)?;
        let kind = FileKind::of_source(source)?;
        let most_levels = if options.top_level_only { 1 } else { usize::MAX };
        let file = guarded(|| {
            Self::of_stored(kind, source, kind.read(source, most_levels)?, options, progress)
        })?;
        progress.report(Stage::Reading, 1.0)?;
        Ok(file)
    }

    fn of_stored(
        kind: FileKind,
        source: Source,
        stored: Stored,
        options: DecodeOptions,
        progress: &Progress,
    ) -> Result<Self, Problem> {
        let Stored { mut encoding, turn, metadata, mut notes, .. } = stored;
        if let Some(transfer) = options.transfer {
            encoding = encoding.overruled(transfer);
            notes.retain(|note| *note != ReadNote::LinearEightBit);
        }
        notes.extend(metadata.has_damaged_xmp.then_some(ReadNote::DamagedXmp));
        let (mut invalid, mut full_size) = (Invalid::default(), None);
        // Rows that are read again get no more than a cleaning.
        let most_texels =
            options.most_texels.filter(|_| turn == Turn::NONE && encoding.leaves_floats_alone());
        let mut levels = match (stored.texels, source) {
            (Texels::Levels(levels), _) => levels,
            (Texels::Rows(reader), Source::File(path))
                if let Some(factor) =
                    most_texels.and_then(|most| rows::shrink_factor(&*reader, most)) =>
            {
                let (small, full) = OpenPanorama::new(reader, path)?.shrunk(
                    factor,
                    encoding.primaries,
                    &mut invalid,
                    progress,
                )?;
                full_size = Some(full);
                vec![vec![small]]
            }
            (Texels::Rows(reader), _) => vec![vec![rows::whole(&*reader, source, progress)?]],
        };

        let (mut primaries, mut is_unchanged) = (Primaries::SRGB, true);
        for (level, pictures) in levels.iter_mut().enumerate() {
            for (index, picture) in pictures.iter_mut().enumerate() {
                progress.check()?;
                // A gain map lies as its picture is stored, but floats are cleaned where they will stand.
                let [before, after] = if encoding.gain_map.is_some() {
                    [Turn::NONE, turn]
                } else {
                    [turn, Turn::NONE]
                };
                *picture = picture.turned(before);
                let mut found = clean(picture, index);
                // Places mean something only at full size.
                found.relocate(|at| (level == 0).then_some(at));
                invalid.merge(found);
                let normal;
                (normal, primaries) = encoding.normalise(picture.clone())?;
                is_unchanged &= turn == Turn::NONE && std::ptr::eq(normal.bytes(), picture.bytes());
                *picture = normal.turned(after);
            }
        }
        let held_size = [levels[0][0].width(), levels[0][0].height()];
        let size = full_size.as_ref().map_or(held_size, |full| full.rows.size());
        if let Some(Envmap::Cube { may_be_centred }) = stored.envmap {
            levels = vec![exr_faces(levels.remove(0).remove(0), may_be_centred, &mut invalid)?];
        }
        Ok(Self {
            levels,
            blocks: stored.blocks.filter(|_| is_unchanged),
            full_size,
            origin: Origin {
                file_format: kind,
                size,
                pixel_format: stored.pixel_format,
                encoding: encoding.to_string(),
                is_lossy: stored.is_lossy,
                block: stored.block,
            },
            invalid,
            description: Description {
                primaries,
                alpha: encoding.alpha_meaning(),
                credits: metadata.credits,
                compass_heading_deg: metadata.compass_heading_deg,
            },
            envmap: stored.envmap.map(|envmap| match envmap {
                Envmap::Panorama => Layout::Equirect,
                Envmap::Cube { .. } => Layout::Cube,
            }),
            gpano: metadata.gpano,
            written_for: metadata.written_for,
            notes,
        })
    }
}

/// The six faces of a picture that is laid out as OpenEXR's cube maps are.
fn exr_faces(
    picture: Picture,
    may_be_centred: bool,
    invalid: &mut Invalid,
) -> Result<Vec<Picture>, Problem> {
    let size = Sheet::OPENEXR.cell_size(&picture);
    let size = size.ok_or_else(|| Problem::damaged("its cube map is not 1 by 6 faces"))?;
    invalid.relocate(|at| Sheet::OPENEXR.texel_of(at, size));
    let on_edges = Sheet::OPENEXR.split(&picture, size);
    drop(picture);
    Ok(exr_cube::centred(&on_edges, may_be_centred).faces().into())
}
