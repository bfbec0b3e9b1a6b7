//! From pictures whose values already fit to the bytes of files.

use std::io::Cursor;

use super::formats::{Contents, Sink};
use super::metadata::Metadata;
use super::{FileKind, Refusal, SaveError, TexelCoding, WriteOptions};
use crate::color::{ToneCurve, luminance};
use crate::picture::{Format, Picture};
use crate::progress::{Cancelled, Counter, Progress, Stage};
use crate::sky::{Brightness, Description, Layout, Sky};

/// One file's mip levels, each of one picture or six faces.
pub(super) type FileLevels = Vec<Vec<Picture>>;

/// Everything about a file but its pictures.
#[derive(Clone, Debug)]
pub(super) struct Encoder {
    pub kind: FileKind,
    pub coding: TexelCoding,
    /// The range and channels to write.
    pub format: Format,
    pub options: WriteOptions,
    pub layout: Option<Layout>,
    pub description: Description,
    pub written_for: Option<String>,
    pub curve: ToneCurve,
    /// Only the lossy HDR codings need it.
    pub brightness: Option<Brightness>,
}

impl WriteOptions {
    /// Refuses what `kind` cannot do, and gives the coding for a source of this format.
    pub(super) fn coding_for(
        self,
        kind: FileKind,
        source: Format,
    ) -> Result<TexelCoding, SaveError> {
        let default = kind.default_coding(source).ok_or(Refusal::OnlyRead(kind))?;
        match self.pixels.unwrap_or(default) {
            _ if self.zstd && !kind.has_zstd() => Err(Refusal::Zstd(kind).into()),
            coding if !kind.codings().contains(&coding) => {
                Err(Refusal::Coding(kind, coding).into())
            }
            coding if !coding.is_built() => Err(SaveError::NotBuilt(coding)),
            coding => Ok(coding),
        }
    }
}

impl Encoder {
    /// For a sky whose values fit `coding`, with no layout and no engine.
    pub fn new(
        sky: &Sky,
        kind: FileKind,
        coding: TexelCoding,
        format: Format,
        options: WriteOptions,
    ) -> Self {
        let is_lossy = coding.block_edge() > 1 || coding == TexelCoding::GainMap;
        Self {
            kind,
            coding,
            format,
            options,
            layout: None,
            description: sky.description().clone(),
            written_for: None,
            curve: ToneCurve::default(),
            brightness: (is_lossy && format.is_hdr()).then(|| brightness_as_stored(sky)),
        }
    }

    /// `counter` counts texels, as [`texel_count`] does.
    pub fn write(
        &self,
        levels: &[Vec<Picture>],
        sink: &mut dyn Sink,
        counter: &Counter,
    ) -> Result<(), SaveError> {
        let (kind, description) = (self.kind, &self.description);
        let side = levels[0][0].width().max(levels[0][0].height());
        if side > kind.longest_side() {
            return Err(SaveError::TooLong { kind, side });
        }
        let metadata = Metadata {
            credits: description.credits.clone(),
            compass_heading_deg: description.compass_heading_deg,
            written_for: self.written_for.clone(),
            ..Metadata::default()
        };
        let contents = Contents {
            levels,
            coding: self.coding,
            format: self.format,
            options: self.options,
            layout: self.layout,
            primaries: description.primaries,
            alpha: description.alpha,
            peak: self.brightness.map_or(1.0, |it| it.peak),
            mean: self.brightness.map_or(1.0, |it| luminance(it.mean)),
            curve: self.curve,
            metadata: &metadata,
            counter,
        };
        kind.write(&contents, sink).map_err(|cause| match cause.downcast::<Cancelled>() {
            Ok(cancelled) => SaveError::Cancelled(*cancelled),
            Err(cause) => SaveError::Encode { kind, cause },
        })
    }

    pub fn to_bytes(
        &self,
        levels: &[Vec<Picture>],
        progress: &Progress,
    ) -> Result<Vec<u8>, SaveError> {
        let mut file = Cursor::new(Vec::new());
        self.write(levels, &mut file, &progress.counter(Stage::Writing, texel_count(levels)))?;
        Ok(file.into_inner())
    }
}

/// [`Sky::brightness`] is in sRGB's primaries, and an encoder sees the sky's own.
fn brightness_as_stored(sky: &Sky) -> Brightness {
    sky.clone().with_description(Description::default()).brightness()
}

pub(super) fn texel_count(levels: &[Vec<Picture>]) -> usize {
    levels.iter().flatten().map(|picture| picture.width() * picture.height()).sum()
}

pub(super) fn cube_levels(cube: &Sky) -> FileLevels {
    cube.levels().iter().map(|level| level.faces().into()).collect()
}

/// Encodes an ordinary picture as it is, with no tone mapping and no mip levels.
pub fn encode_picture(
    picture: &Picture,
    kind: FileKind,
    options: WriteOptions,
) -> Result<Vec<u8>, SaveError> {
    let (sky, source) = (Sky::equirect(picture.clone()), picture.format());
    let coding = options.coding_for(kind, source)?;
    let format = kind.stored_format(
        coding,
        source.with_alpha(picture.has_transparency()),
        sky.description().alpha,
    );
    Encoder::new(&sky, kind, coding, format, options)
        .to_bytes(&[vec![picture.clone()]], &Progress::default())
}

/// Encodes a cube as KTX2, with just the levels that it has, and no tone mapping.
pub fn encode_texture(cube: &Sky, options: WriteOptions) -> Result<Vec<u8>, SaveError> {
    if cube.levels().is_empty() {
        return Err(Refusal::NotACube.into());
    }
    let coding = options.coding_for(FileKind::Ktx2, cube.format())?;
    let format = FileKind::Ktx2.stored_format(coding, cube.format(), cube.description().alpha);
    let cube = cube.try_stored_as(format).map_err(|misfit| SaveError::unexposed(coding, misfit))?;
    Encoder::new(&cube, FileKind::Ktx2, coding, format, options)
        .to_bytes(&cube_levels(&cube), &Progress::default())
}
