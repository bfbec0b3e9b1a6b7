//! What a file said of a sky, beside its texels.

use crate::color::Primaries;

/// Facts that travel with a sky through every change, for writers to use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    /// The colours that the texels are amounts of.
    pub primaries: Primaries,
    /// How the texels' colours relate to their alpha.
    pub alpha: Alpha,
    /// Who made it.
    pub credits: Credits,
    /// The compass bearing of straight ahead, in degrees clockwise from north.
    pub compass_heading_deg: Option<f32>,
}

/// How colour relates to alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alpha {
    /// Alpha says how much of the colour shows, as in PNG.
    #[default]
    Straight,
    /// The colour is the light, whatever its alpha, as in OpenEXR.
    Premultiplied,
}

/// Who made a sky, and on what terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Credits {
    /// The photographer or artist.
    pub artist: Option<String>,
    /// The copyright notice.
    pub copyright: Option<String>,
}
