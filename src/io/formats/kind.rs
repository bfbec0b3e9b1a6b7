//! The one table of facts about each kind of file.

use std::path::Path;

use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::TexelCoding::{self, *};
use super::{Contents, ForeignFormat, Peek, Sink, Source, Stored, Written};
use super::{dds, exr, jpeg, ktx, ktx2, png, radiance, raster, tga, tiff, webp};
use crate::Named;
use crate::color::Primaries;
use crate::io::{Problem, Refusal};
use crate::picture::{Format, MAX_SIDE};
use crate::sky::{Alpha, Layout};

/// A kind of file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "UPPERCASE")]
pub enum FileKind {
    /// A GPU texture in Khronos's container
    Ktx2,
    /// A GPU texture in Microsoft's container
    Dds,
    /// A lossless picture
    Png,
    /// A small, lossy picture
    Jpeg,
    /// A lossless picture for the web
    #[strum(serialize = "WebP")]
    WebP,
    /// A lossless picture for editors
    Tiff,
    /// A float picture
    #[strum(serialize = "OpenEXR")]
    Exr,
    /// An HDR picture with a shared exponent
    #[strum(serialize = "Radiance HDR")]
    Radiance,
    /// A Windows bitmap, which is only read
    Bmp,
    /// A GPU texture in Khronos's older container, which is only read
    Ktx,
    /// An uncompressed picture for older engines
    // It has no signature, so it is last: a file is TGA only if it is nothing else.
    Tga,
}

/// The most that one file can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Picture,
    /// Six faces, with no mip levels.
    Cube,
    /// Faces and mip levels, as a GPU has them.
    Texture,
}

/// The primaries that a file can say it has.
#[derive(Clone, Copy)]
enum Tags {
    OnlySrgb,
    /// Those for which this is true.
    Named(fn(Primaries) -> bool),
    Any,
}

struct Facts {
    /// The usual one first.
    extensions: &'static [&'static str],
    holds: Holds,
    /// Whether a file's first bytes announce it.
    starts: fn(&[u8]) -> bool,
    peek: fn(Source) -> Option<Peek>,
    /// It is told the most mip levels to look at.
    read: fn(Source, usize) -> Result<Stored, Problem>,
    writer: Option<Writer>,
}

struct Writer {
    /// The default first.
    codings: &'static [TexelCoding],
    /// The default for an HDR sky.
    for_hdr: TexelCoding,
    /// What it rounds all texels to, whatever their coding.
    format: Option<Format>,
    /// The kinds of alpha that it keeps.
    alphas: &'static [Alpha],
    has_quality: bool,
    has_zstd: bool,
    primaries: Tags,
    longest_side: usize,
    write: fn(&Contents, &mut dyn Sink) -> Written,
}

impl Writer {
    /// An 8-bit picture with alpha and an ICC profile, which the table's rows differ from.
    fn picture(write: fn(&Contents, &mut dyn Sink) -> Written) -> Self {
        Self {
            codings: &[Eight],
            for_hdr: Eight,
            format: None,
            alphas: &[Alpha::Straight],
            has_quality: false,
            has_zstd: false,
            primaries: Tags::Any,
            longest_side: MAX_SIDE as usize,
            write,
        }
    }
}

/// Enough of a file to know its kind.
const SIGNATURE_BYTES: usize = 32;

impl FileKind {
    fn facts(self) -> Facts {
        match self {
            Self::Ktx2 => Facts {
                extensions: &["ktx2"],
                holds: Holds::Texture,
                starts: |start| start.starts_with(b"\xabKTX 2"),
                peek: ktx2::peek,
                read: ktx2::read,
                writer: Some(Writer {
                    codings: &[Eight, Sixteen, Half, Float, Rgb9e5, Bc6h, Bc7, Astc, Astc6, Astc8],
                    for_hdr: Half,
                    has_zstd: true,
                    primaries: Tags::Named(ktx2::names_primaries),
                    ..Writer::picture(ktx2::write)
                }),
            },
            Self::Dds => Facts {
                extensions: &["dds"],
                holds: Holds::Texture,
                starts: |start| start.starts_with(b"DDS "),
                peek: dds::peek,
                read: dds::read,
                writer: Some(Writer {
                    codings: &[Eight, Sixteen, Half, Float, Rgb9e5, Bc6h, Bc7],
                    for_hdr: Half,
                    primaries: Tags::OnlySrgb,
                    ..Writer::picture(dds::write)
                }),
            },
            Self::Png => Facts {
                extensions: &["png"],
                holds: Holds::Picture,
                starts: |start| start.starts_with(b"\x89PNG"),
                peek: |source| raster::peek(source, image::ImageFormat::Png),
                read: |source, _| png::read(source),
                writer: Some(Writer { codings: &[Eight, Sixteen], ..Writer::picture(png::write) }),
            },
            Self::Jpeg => Facts {
                extensions: &["jpg", "jpeg"],
                holds: Holds::Picture,
                starts: |start| start.starts_with(b"\xff\xd8"),
                peek: |source| raster::peek(source, image::ImageFormat::Jpeg),
                read: |source, _| jpeg::read(source),
                writer: Some(Writer {
                    codings: &[Eight, GainMap],
                    alphas: &[],
                    has_quality: true,
                    longest_side: u16::MAX.into(),
                    ..Writer::picture(jpeg::write)
                }),
            },
            Self::WebP => Facts {
                extensions: &["webp"],
                holds: Holds::Picture,
                starts: |start| start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WEBP"),
                peek: |source| raster::peek(source, image::ImageFormat::WebP),
                read: |source, _| webp::read(source),
                writer: Some(Writer { longest_side: 16_384, ..Writer::picture(webp::write) }),
            },
            Self::Tiff => Facts {
                extensions: &["tif", "tiff"],
                holds: Holds::Picture,
                starts: |start| {
                    matches!(start, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
                },
                peek: tiff::peek,
                read: |source, _| tiff::read(source),
                writer: Some(Writer {
                    codings: &[Eight, Sixteen, Float],
                    for_hdr: Float,
                    ..Writer::picture(tiff::write)
                }),
            },
            Self::Exr => Facts {
                extensions: &["exr"],
                holds: Holds::Cube,
                starts: |start| start.starts_with(b"\x76\x2f\x31\x01"),
                peek: exr::peek,
                read: |source, _| exr::read(source),
                writer: Some(Writer {
                    codings: &[Float, Half],
                    alphas: &[Alpha::Straight, Alpha::Premultiplied],
                    for_hdr: Float,
                    ..Writer::picture(exr::write)
                }),
            },
            Self::Radiance => Facts {
                extensions: &["hdr"],
                holds: Holds::Picture,
                starts: |start| start.starts_with(b"#?"),
                peek: radiance::peek,
                read: |source, _| radiance::read(source),
                writer: Some(Writer {
                    codings: &[Float],
                    for_hdr: Float,
                    format: Some(Format::Rgbe),
                    alphas: &[],
                    ..Writer::picture(radiance::write)
                }),
            },
            Self::Bmp => Facts {
                extensions: &["bmp"],
                holds: Holds::Picture,
                starts: |start| start.starts_with(b"BM"),
                peek: |source| raster::peek(source, image::ImageFormat::Bmp),
                read: |source, _| raster::read_bmp(source),
                writer: None,
            },
            Self::Ktx => Facts {
                extensions: &["ktx"],
                holds: Holds::Texture,
                starts: |start| start.starts_with(b"\xabKTX 1"),
                peek: ktx::peek,
                read: ktx::read,
                writer: None,
            },
            Self::Tga => Facts {
                extensions: &["tga"],
                holds: Holds::Picture,
                starts: tga::could_start,
                peek: |source| raster::peek(source, image::ImageFormat::Tga),
                read: |source, _| tga::read(source),
                writer: Some(Writer {
                    primaries: Tags::OnlySrgb,
                    longest_side: u16::MAX.into(),
                    ..Writer::picture(tga::write)
                }),
            },
        }
    }

    /// The kind that a path's extension names.
    pub fn from_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        Self::ALL.iter().copied().find(|kind| kind.facts().extensions.contains(&&*extension))
    }

    /// The kind to write `path` as.
    pub fn for_output(path: &Path) -> Result<Self, Refusal> {
        let writable = Self::from_extension(path).filter(|kind| kind.facts().writer.is_some());
        writable.ok_or_else(|| Refusal::Extension(path.into()))
    }

    /// The kinds that can be written.
    pub fn writable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|kind| kind.facts().writer.is_some())
    }

    /// Its usual extension, with no dot.
    pub fn extension(self) -> &'static str {
        self.facts().extensions[0]
    }

    /// The codings that it can be written with. See also [`TexelCoding::is_built`].
    pub fn codings(self) -> &'static [TexelCoding] {
        self.facts().writer.map_or(&[], |writer| writer.codings)
    }

    /// The layouts that it can be written in.
    pub fn layouts(self) -> impl Iterator<Item = Layout> {
        Layout::ALL.iter().copied().filter(move |&layout| self.can_write(layout))
    }

    /// Whether it can be written in this layout.
    pub fn can_write(self, layout: Layout) -> bool {
        let Facts { holds, writer, .. } = self.facts();
        writer.is_some()
            && layout.is_writable()
            && (layout != Layout::Cube || holds != Holds::Picture)
    }

    /// Whether [`WriteOptions::quality`](super::WriteOptions::quality) applies to it.
    pub fn has_quality(self) -> bool {
        self.facts().writer.is_some_and(|writer| writer.has_quality)
    }

    /// Whether [`WriteOptions::zstd`](super::WriteOptions::zstd) applies to it.
    pub fn has_zstd(self) -> bool {
        self.facts().writer.is_some_and(|writer| writer.has_zstd)
    }

    /// Whether it is a GPU texture, with faces and mip levels.
    pub fn is_texture(self) -> bool {
        self.facts().holds == Holds::Texture
    }

    /// Whether a file that we write can say that it has these primaries.
    pub fn can_tag(self, primaries: Primaries) -> bool {
        self.facts().writer.is_some_and(|writer| match writer.primaries {
            Tags::OnlySrgb => primaries == Primaries::SRGB,
            Tags::Named(is_named) => is_named(primaries),
            Tags::Any => true,
        })
    }

    /// The most texels along a side of a picture that we write.
    pub fn longest_side(self) -> usize {
        self.facts().writer.map_or(0, |writer| writer.longest_side)
    }

    /// The coding that is closest to a source's texels.
    pub fn default_coding(self, source: Format) -> Option<TexelCoding> {
        let Writer { codings, for_hdr, .. } = self.facts().writer?;
        let closest: &[TexelCoding] = match source {
            _ if source.is_hdr() => &[for_hdr],
            _ if source.is_8_bit() => &[Eight, Half],
            _ => &[Sixteen],
        };
        closest.iter().chain(codings).copied().find(|coding| codings.contains(coding))
    }

    /// The format whose range and channels a source has once it is written with `coding`.
    pub(crate) fn stored_format(self, coding: TexelCoding, source: Format, alpha: Alpha) -> Format {
        let writer = self.facts().writer;
        let has_alpha =
            source.has_alpha() && writer.as_ref().is_some_and(|it| it.alphas.contains(&alpha));
        let own = writer.and_then(|writer| writer.format);
        own.unwrap_or(coding.format(source.is_hdr(), has_alpha))
    }

    /// The kind that a file's first bytes announce.
    pub(in crate::io) fn of_source(source: Source) -> Result<Self, Problem> {
        let start = source.start(SIGNATURE_BYTES)?;
        if start.is_empty() {
            return Err(Problem::Empty);
        }
        if let Some(foreign) = ForeignFormat::of_start(&start) {
            return Err(Problem::Foreign(foreign));
        }
        let known = Self::ALL.iter().copied().find(|kind| (kind.facts().starts)(&start));
        known.ok_or(Problem::UnknownFormat)
    }

    pub(in crate::io) fn peek(self, source: Source) -> Option<Peek> {
        (self.facts().peek)(source)
    }

    pub(in crate::io) fn read(self, source: Source, most_levels: usize) -> Result<Stored, Problem> {
        (self.facts().read)(source, most_levels)
    }

    pub(in crate::io) fn write(self, contents: &Contents, sink: &mut dyn Sink) -> Written {
        let writer = self.facts().writer.ok_or("this kind of file is only read")?;
        (writer.write)(contents, sink)
    }
}
