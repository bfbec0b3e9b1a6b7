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

use super::encoding::Encoding;
use super::{Problem, SaveError};
use crate::cube::Turn;
use crate::named::named_enum;
use crate::picture::Picture;
use crate::sky::Layout;

named_enum! {
    /// A kind of file.
    pub enum FileFormat {
        /// Read and written
        Png = "PNG",
        /// Read and written
        Jpeg = "JPEG",
        /// Read and written
        Tga = "TGA",
        /// Read only
        Bmp = "BMP",
        /// Read only
        WebP = "WebP",
        /// Read only
        Tiff = "TIFF",
        /// Read and written
        Radiance = "Radiance HDR",
        /// Read and written
        Exr = "OpenEXR",
        /// Read only
        Ktx = "KTX",
        /// Read and written
        Ktx2 = "KTX2",
        /// Read and written
        Dds = "DDS",
    }
}

named_enum! {
    /// How texels are written.
    pub enum Pixels {
        /// 8-bit sRGB
        Eight = "8",
        /// 16-bit integers
        Sixteen = "16",
        /// 16-bit floats
        Half = "half",
        /// 32-bit floats
        Float = "float",
        /// HDR in 4 bytes, with a shared exponent
        Rgb9e5 = "rgb9e5",
        /// Block-compressed HDR
        Bc6h = "bc6h",
        /// Block-compressed 8-bit sRGB
        Bc7 = "bc7",
    }
}

impl FileFormat {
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
    pub fn writable_pixels(self) -> &'static [Pixels] {
        match self {
            Self::Png => &[Pixels::Eight, Pixels::Sixteen],
            Self::Jpeg | Self::Tga => &[Pixels::Eight],
            Self::Radiance => &[Pixels::Float],
            Self::Exr => &[Pixels::Float, Pixels::Half],
            Self::Ktx2 | Self::Dds => <Pixels as crate::Named>::ALL,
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
pub(super) fn read(path: &Path, top_level_only: bool) -> Result<(FileFormat, Decoded), Problem> {
    if !path.metadata().map_err(Problem::Io)?.is_file() {
        return Err(Problem::Io(std::io::Error::other("it is not an ordinary file")));
    }
    let mut file = File::open(path).map_err(Problem::Io)?;
    let format = FileFormat::of_file(&mut file)?;
    let most_levels = if top_level_only { 1 } else { usize::MAX };
    let whole = || std::fs::read(path).map_err(Problem::Io);
    let buffered = BufReader::with_capacity(1 << 16, file);
    let decode = || match format {
        FileFormat::Jpeg => jpeg::read(&whole()?),
        FileFormat::Exr => exr::read(buffered),
        FileFormat::Png => png::read(buffered),
        FileFormat::Radiance => radiance::read(buffered),
        FileFormat::Ktx => ktx::read(&whole()?, most_levels),
        FileFormat::Ktx2 => ktx2::read(&whole()?, most_levels),
        FileFormat::Dds => dds::read(&whole()?, most_levels),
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
#[cfg(feature = "cli")]
pub(crate) fn is_decoding() -> bool {
    DECODING.load(Ordering::Relaxed) > 0
}

pub(super) fn read_jpeg(bytes: &[u8]) -> Result<Picture, Problem> {
    Ok(jpeg::read(bytes)?.levels.remove(0).remove(0))
}

/// How to encode a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteOptions {
    /// The texels. `None` takes the format's best fit for the source.
    pub pixels: Option<Pixels>,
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
    format: FileFormat,
    pixels: Pixels,
    options: WriteOptions,
    layout: Option<Layout>,
) -> Result<Vec<u8>, SaveError> {
    let picture = &levels[0][0];
    let encoded = match format {
        FileFormat::Jpeg => jpeg::write(picture, options.quality),
        FileFormat::Exr => exr::write(picture, pixels, layout),
        FileFormat::Png => png::write(picture),
        FileFormat::Radiance => radiance::write(picture),
        FileFormat::Ktx2 => ktx2::write(levels, pixels, options.zstd),
        FileFormat::Dds => dds::write(levels, pixels),
        _ => raster::write_tga(picture),
    };
    encoded.map_err(|cause| SaveError::Encode { format, cause: cause.to_string() })
}
