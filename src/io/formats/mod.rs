//! File formats, one to a file. A reader gives the texels as stored, with what the file says of them.

mod dds;
mod exr;
mod jpeg;
mod ktx;
mod ktx2;
mod packing;
mod png;
mod radiance;
mod raster;
mod texture;

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::encoding::Encoding;
use super::{Problem, SaveError};
use crate::cube::Turn;
use crate::picture::Picture;
use crate::sky::Layout;

/// A kind of file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum FileKind {
    /// Read and written
    #[strum(serialize = "PNG")]
    Png,
    /// Read and written
    #[strum(serialize = "JPEG")]
    Jpeg,
    /// Read and written
    #[strum(serialize = "TGA")]
    Tga,
    /// Read only
    #[strum(serialize = "BMP")]
    Bmp,
    /// Read only
    #[strum(serialize = "WebP")]
    WebP,
    /// Read only
    #[strum(serialize = "TIFF")]
    Tiff,
    /// Read and written
    #[strum(serialize = "Radiance HDR")]
    Radiance,
    /// Read and written
    #[strum(serialize = "OpenEXR")]
    Exr,
    /// Read only
    #[strum(serialize = "KTX")]
    Ktx,
    /// Read and written
    #[strum(serialize = "KTX2")]
    Ktx2,
    /// Read and written
    #[strum(serialize = "DDS")]
    Dds,
}

/// How texels are written.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum TexelCoding {
    /// 8-bit sRGB
    #[strum(serialize = "8")]
    Eight,
    /// 16-bit integers
    #[strum(serialize = "16")]
    Sixteen,
    /// 16-bit floats
    Half,
    /// 32-bit floats
    Float,
    /// HDR in 4 bytes, with a shared exponent
    #[strum(serialize = "rgb9e5")]
    Rgb9e5,
    /// Block-compressed HDR
    #[strum(serialize = "bc6h")]
    Bc6h,
    /// Block-compressed 8-bit sRGB
    #[strum(serialize = "bc7")]
    Bc7,
}

impl FileKind {
    /// The format that a path's extension names.
    pub fn from_extension(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "tga" => Self::Tga,
            "bmp" => Self::Bmp,
            "webp" => Self::WebP,
            "tif" | "tiff" => Self::Tiff,
            "hdr" => Self::Radiance,
            "exr" => Self::Exr,
            "ktx" => Self::Ktx,
            "ktx2" => Self::Ktx2,
            "dds" => Self::Dds,
            _ => return None,
        })
    }

    /// The format to write `path` in.
    pub fn for_output(path: &Path) -> Result<Self, SaveError> {
        let writable =
            Self::from_extension(path).filter(|format| !format.writable_pixels().is_empty());
        writable.ok_or_else(|| SaveError::Extension(path.into()))
    }

    /// The format that a file's first bytes announce.
    pub(super) fn of_file(file: &mut File) -> Result<Self, Problem> {
        let mut start = Vec::new();
        file.take(18).read_to_end(&mut start).and_then(|_| file.rewind()).map_err(Problem::Io)?;
        Ok(match start[..] {
            [] => return Err(Problem::Empty),
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xff, 0xd8, ..] => Self::Jpeg,
            [b'B', b'M', ..] => Self::Bmp,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'#', b'?', ..] => Self::Radiance,
            [0x76, 0x2f, 0x31, 0x01, ..] => Self::Exr,
            [0xab, b'K', b'T', b'X', b' ', b'1', ..] => Self::Ktx,
            [0xab, b'K', b'T', b'X', b' ', b'2', ..] => Self::Ktx2,
            [b'D', b'D', b'S', b' ', ..] => Self::Dds,
            // TGA has no signature, but its palette flag, picture type and depth take few values.
            [_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _] => Self::Tga,
            _ => return Err(Problem::UnknownFormat),
        })
    }

    /// The texels that it can be written with.
    pub fn writable_pixels(self) -> &'static [TexelCoding] {
        match self {
            Self::Png => &[TexelCoding::Eight, TexelCoding::Sixteen],
            Self::Jpeg | Self::Tga => &[TexelCoding::Eight],
            Self::Radiance => &[TexelCoding::Float],
            Self::Exr => &[TexelCoding::Float, TexelCoding::Half],
            Self::Ktx2 | Self::Dds => <TexelCoding as crate::Named>::ALL,
            Self::Bmp | Self::WebP | Self::Tiff | Self::Ktx => &[],
        }
    }

    /// Whether it is a GPU texture, with faces and mip levels.
    pub fn is_texture(self) -> bool {
        matches!(self, Self::Ktx | Self::Ktx2 | Self::Dds)
    }
}

/// One file's content.
pub(super) struct Decoded {
    /// Mip levels, largest first, each of one picture or six faces.
    pub levels: Vec<Vec<Picture>>,
    /// The file's own name for its texels.
    pub pixel_format: String,
    pub encoding: Encoding,
    /// What sets the picture upright.
    pub turn: Turn,
    /// The layout that an OpenEXR `envmap` attribute names.
    pub envmap: Option<Layout>,
    pub xmp: Option<Vec<u8>>,
}

impl Decoded {
    fn new(levels: Vec<Vec<Picture>>, pixel_format: String, encoding: Encoding) -> Self {
        Self { levels, pixel_format, encoding, turn: Turn::NONE, envmap: None, xmp: None }
    }
}

/// Refuses a picture that its file is too short for, at the best that its coding can do.
fn check_length(
    picture: &Picture,
    file_bytes: u64,
    most_texels_per_byte: u64,
) -> Result<(), Problem> {
    let (width, height) = (picture.width() as u64, picture.height() as u64);
    if width * height > file_bytes * most_texels_per_byte {
        return Err(Problem::Damaged(format!(
            "{file_bytes} bytes cannot hold the {width} by {height} texels that it claims"
        )));
    }
    Ok(())
}

/// Reads a file by its content. With `top_level_only`, a texture's smaller levels are not looked at.
pub(super) fn read(path: &Path, top_level_only: bool) -> Result<(FileKind, Decoded), Problem> {
    if !path.metadata().map_err(Problem::Io)?.is_file() {
        return Err(Problem::Io(std::io::Error::other("it is not an ordinary file")));
    }
    let mut file = File::open(path).map_err(Problem::Io)?;
    let format = FileKind::of_file(&mut file)?;
    let most_levels = if top_level_only { 1 } else { usize::MAX };
    let whole = || std::fs::read(path).map_err(Problem::Io);
    let buffered = BufReader::with_capacity(1 << 16, file);
    let decode = || match format {
        FileKind::Jpeg => jpeg::read(&whole()?),
        FileKind::Exr => exr::read(buffered),
        FileKind::Png => png::read(buffered),
        FileKind::Radiance => radiance::read(buffered),
        FileKind::Ktx => ktx::read(&whole()?, most_levels),
        FileKind::Ktx2 => ktx2::read(&whole()?, most_levels),
        FileKind::Dds => dds::read(&whole()?, most_levels),
        _ => raster::read(buffered, format),
    };
    // Not every codec survives every damaged block, and that must not take the program down.
    DECODING.fetch_add(1, Ordering::Relaxed);
    let decoded = std::panic::catch_unwind(decode);
    DECODING.fetch_sub(1, Ordering::Relaxed);
    Ok((format, decoded.unwrap_or_else(|_| Err(Problem::damaged("its decoder gave up")))?))
}

static DECODING: AtomicUsize = AtomicUsize::new(0);

/// Whether a codec is at work, so that a panic now would become a [`Problem`].
pub fn is_decoding() -> bool {
    DECODING.load(Ordering::Relaxed) > 0
}

/// How to encode a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteOptions {
    /// The texels. `None` takes the format's best fit for the source.
    pub pixels: Option<TexelCoding>,
    /// JPEG quality, from 1 to 100.
    pub quality: u8,
    /// Supercompresses a KTX2 file.
    pub zstd: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { pixels: None, quality: 90, zstd: false }
    }
}

type Encoded = Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>>;

/// Encodes levels of one picture or six faces, whose format already suits `pixels`.
pub(super) fn write(
    levels: &[Vec<Picture>],
    format: FileKind,
    pixels: TexelCoding,
    options: WriteOptions,
    layout: Option<Layout>,
) -> Result<Vec<u8>, SaveError> {
    let picture = &levels[0][0];
    let encoded = match format {
        FileKind::Jpeg => jpeg::write(picture, options.quality),
        FileKind::Exr => exr::write(picture, pixels, layout),
        FileKind::Png => png::write(picture),
        FileKind::Radiance => radiance::write(picture),
        FileKind::Ktx2 => ktx2::write(levels, pixels, options.zstd),
        FileKind::Dds => dds::write(levels, pixels),
        _ => raster::write_tga(picture),
    };
    encoded.map_err(|cause| SaveError::Encode { format, cause: cause.to_string() })
}
