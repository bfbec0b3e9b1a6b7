//! Formats that are recognised and not read, so that the error can name them.

use strum::Display;

/// A format, or a variant of one, that another program must convert first.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[non_exhaustive]
pub enum ForeignFormat {
    /// AV1 in HEIF.
    #[strum(serialize = "AVIF")]
    Avif,
    /// What an iPhone's camera writes.
    #[strum(serialize = "HEIC")]
    Heic,
    /// JPEG XL.
    #[strum(serialize = "JPEG XL")]
    JpegXl,
    /// JPEG 2000.
    #[strum(serialize = "JPEG 2000")]
    Jpeg2000,
    /// PSD and PSB.
    #[strum(serialize = "Photoshop's PSD format")]
    Photoshop,
    /// GIF.
    #[strum(serialize = "GIF")]
    Gif,
    /// The portable float map.
    #[strum(serialize = "PFM")]
    Pfm,
    /// Source's texture format.
    #[strum(serialize = "Valve's VTF format")]
    Vtf,
    /// MP4 and QuickTime.
    #[strum(serialize = "video")]
    Video,
    /// JPEG with arithmetic coding.
    #[strum(serialize = "JPEG with arithmetic coding")]
    ArithmeticJpeg,
    /// OpenEXR compressed with High-Throughput JPEG 2000.
    #[strum(serialize = "OpenEXR with HTJ2K compression")]
    Htj2kExr,
    /// OpenEXR that stores Y, RY and BY.
    #[strum(serialize = "OpenEXR with luminance and chroma channels")]
    ChromaExr,
}

impl ForeignFormat {
    pub(super) fn of_start(start: &[u8]) -> Option<Self> {
        if let Some(brands) = start.get(4..).and_then(|rest| rest.strip_prefix(b"ftyp")) {
            let has = |wanted: &[&[u8]]| brands.chunks(4).any(|brand| wanted.contains(&brand));
            return Some(match () {
                () if has(&[b"avif", b"avis"]) => Self::Avif,
                () if has(&[b"heic", b"heix", b"hevc", b"mif1", b"msf1"]) => Self::Heic,
                () => Self::Video,
            });
        }
        let signatures: [(&[u8], Self); 9] = [
            (b"\xff\x0a", Self::JpegXl),
            (b"\0\0\0\x0cJXL ", Self::JpegXl),
            (b"\0\0\0\x0cjP  ", Self::Jpeg2000),
            (b"\xff\x4f\xff\x51", Self::Jpeg2000),
            (b"8BPS", Self::Photoshop),
            (b"GIF8", Self::Gif),
            (b"PF\n", Self::Pfm),
            (b"Pf\n", Self::Pfm),
            (b"VTF\0", Self::Vtf),
        ];
        signatures.into_iter().find(|(signature, _)| start.starts_with(signature)).map(|it| it.1)
    }
}
