//! What a file says beside its texels: credits, heading, GPano, and the engine that we wrote it for.
//!
//! Only these are carried from an input to an output, so a photograph's GPS position never is.

mod gpano;
pub(super) mod ifd;
pub(super) mod xmp;

use std::borrow::Cow;

pub(super) use gpano::{GPano, GPanoProjection};
use ifd::{Directory, Entry};
use xmp::{Namespace, Packet, Properties, escaped};

use crate::cube::Turn;
use crate::sky::Credits;

const DUBLIN_CORE: Namespace = Namespace("dc", "http://purl.org/dc/elements/1.1/");
const WELKIN: Namespace = Namespace("welkin", "urn:welkin:sky:1");

const ORIENTATION_TAG: u16 = 274;
const ARTIST_TAG: u16 = 315;
const COPYRIGHT_TAG: u16 = 33432;

/// The keys in formats that hold a plain list of named texts.
pub(super) const ARTIST: &str = "artist";
pub(super) const COPYRIGHT: &str = "copyright";
const COMPASS_HEADING: &str = "compassHeading";
const WRITTEN_FOR: &str = "welkinWrittenFor";

/// Longer credits are cut, so that both fit in one JPEG segment however they are escaped.
const LONGEST_CREDIT: usize = 4000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Metadata {
    pub credits: Credits,
    pub compass_heading_deg: Option<f32>,
    /// The name of an engine.
    pub written_for: Option<String>,
    pub gpano: Option<GPano>,
    /// Whether there was XMP that could not be parsed.
    pub has_damaged_xmp: bool,
}

impl Metadata {
    /// XMP comes first, because it is always Unicode.
    pub fn from_packets(exif: Option<&[u8]>, xmp: &Properties) -> Self {
        let exif = exif.and_then(exif_directory);
        let from_exif = |tag| credit(&text_of(exif.as_ref()?.value(tag)?));
        let artist = credit(&xmp.values(DUBLIN_CORE, "creator").join("; "));
        let copyright = xmp.text(DUBLIN_CORE, "rights").and_then(credit);
        let gpano = GPano::read(xmp);
        let own_heading = xmp.number(WELKIN, COMPASS_HEADING).map(|degrees| degrees as f32);
        let heading = gpano.and_then(|gpano| gpano.pose_heading_deg).or(own_heading);
        Self {
            credits: Credits {
                artist: artist.or_else(|| from_exif(ARTIST_TAG)),
                copyright: copyright.or_else(|| from_exif(COPYRIGHT_TAG)),
            },
            compass_heading_deg: heading.and_then(compass_heading),
            written_for: xmp.text(WELKIN, WRITTEN_FOR).map(String::from),
            gpano,
            has_damaged_xmp: xmp.is_damaged,
        }
    }

    /// From a format's list of named texts, which `find` looks up.
    pub fn from_keys<'a>(find: impl Fn(&str) -> Option<&'a [u8]>) -> Self {
        let text = |key| credit(&text_of(find(key)?));
        Self {
            credits: Credits { artist: text(ARTIST), copyright: text(COPYRIGHT) },
            compass_heading_deg: text(COMPASS_HEADING)
                .and_then(|degrees| compass_heading(degrees.parse().ok()?)),
            written_for: text(WRITTEN_FOR),
            ..Self::default()
        }
    }

    /// The named texts that [`Metadata::from_keys`] reads. Each is one line.
    pub fn keys(&self) -> Vec<(&'static str, String)> {
        let heading = self.compass_heading_deg.map(|degrees| degrees.to_string());
        let all = [
            (ARTIST, &self.credits.artist),
            (COPYRIGHT, &self.credits.copyright),
            (COMPASS_HEADING, &heading),
            (WRITTEN_FOR, &self.written_for),
        ];
        all.into_iter().filter_map(|(key, text)| Some((key, credit(text.as_ref()?)?))).collect()
    }

    /// For a header with a few spare bytes, which have room for the engine alone.
    pub fn short_tag(&self) -> Option<String> {
        self.written_for.as_ref().map(|engine| format!("{WRITTEN_FOR}={engine}"))
    }

    pub fn from_short_tag(tag: &[u8]) -> Self {
        Self::from_keys(|key| tag.strip_prefix(key.as_bytes())?.strip_prefix(b"="))
    }

    /// The credits, with their tags in EXIF and TIFF.
    pub fn credit_tags(&self) -> Vec<(u16, String)> {
        let all = [(ARTIST_TAG, &self.credits.artist), (COPYRIGHT_TAG, &self.credits.copyright)];
        all.into_iter().filter_map(|(tag, text)| Some((tag, credit(text.as_ref()?)?))).collect()
    }

    pub fn exif(&self) -> Option<Vec<u8>> {
        let entries: Vec<Entry> =
            self.credit_tags().iter().map(|(tag, text)| Entry::text(*tag, text)).collect();
        (!entries.is_empty()).then(|| ifd::write(&entries))
    }

    /// `panorama` is the picture's size, if it is an equirect.
    pub fn xmp(&self, panorama: Option<[usize; 2]>) -> Packet {
        let mut packet = Packet::default();
        if let Some(size) = panorama {
            gpano::write(&mut packet, size, self.compass_heading_deg);
        }
        for (key, text) in self.keys() {
            let item = escaped(&text);
            match key {
                ARTIST => {
                    let list = format!("<rdf:Seq><rdf:li>{item}</rdf:li></rdf:Seq>");
                    packet.nest(DUBLIN_CORE, "creator", &list);
                }
                COPYRIGHT => {
                    let item = format!("<rdf:li xml:lang=\"x-default\">{item}</rdf:li>");
                    packet.nest(DUBLIN_CORE, "rights", &format!("<rdf:Alt>{item}</rdf:Alt>"));
                }
                COMPASS_HEADING if panorama.is_some() => {}
                _ => packet.set(WELKIN, key, text),
            }
        }
        packet
    }
}

/// WebP's writers disagree over whether JPEG's `Exif` prefix belongs in the chunk.
fn exif_directory(exif: &[u8]) -> Option<Directory<'_>> {
    Directory::new(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif))
}

/// The turn that sets a picture upright, by its EXIF orientation.
pub(super) fn upright_turn(exif: Option<&[u8]>) -> Turn {
    match exif.and_then(|exif| exif_directory(exif)?.short(ORIENTATION_TAG)) {
        Some(2) => Turn::mirror_then(0),
        Some(3) => Turn::clockwise(2),
        Some(4) => Turn::mirror_then(2),
        Some(5) => Turn::mirror_then(3),
        Some(6) => Turn::clockwise(1),
        Some(7) => Turn::mirror_then(1),
        Some(8) => Turn::clockwise(3),
        _ => Turn::NONE,
    }
}

/// UTF-8, or else Latin-1, in which older tools write a copyright sign.
pub(super) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => bytes.iter().map(|&byte| char::from(byte)).collect(),
    }
}

/// Text as one tidy line, unless it is blank. Cameras fill an unset credit with spaces.
fn credit(text: &str) -> Option<String> {
    let line = text.chars().take(LONGEST_CREDIT).map(|c| if c.is_control() { ' ' } else { c });
    Some(line.collect::<String>().trim().to_owned()).filter(|line| !line.is_empty())
}

fn compass_heading(degrees: f32) -> Option<f32> {
    degrees.is_finite().then(|| degrees.rem_euclid(360.0))
}
