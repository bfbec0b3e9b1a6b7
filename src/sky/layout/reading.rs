//! The ways that a picture might be read, and what is said when none is certain.

use std::fmt;
use std::str::FromStr;

use super::Layout;
use crate::sky::Engine;

/// How much of the sphere a picture is said to show.
///
/// As text it is degrees across, and then perhaps the latitudes of the top and bottom: `360,45,-90`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    across_deg: f32,
    latitudes_deg: Option<[f32; 2]>,
}

/// Numbers that are not a [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected 1 to 360 degrees across, and then perhaps the latitudes of the top and the bottom, \
     from 90 down to -90, such as 360,45,-90"
)]
pub struct SpanError;

impl Span {
    /// `across_deg` is a panorama's width or a lens's whole angle. `latitudes_deg` are those of a
    /// panorama's top and bottom; without them it is centred on the horizon.
    pub fn new(across_deg: f32, latitudes_deg: Option<[f32; 2]>) -> Result<Self, SpanError> {
        let are_in_order = |[top, bottom]: [f32; 2]| top <= 90.0 && bottom >= -90.0 && top > bottom;
        let is_valid =
            (1.0..=360.0).contains(&across_deg) && latitudes_deg.is_none_or(are_in_order);
        if is_valid { Ok(Self { across_deg, latitudes_deg }) } else { Err(SpanError) }
    }

    /// A panorama's width, or a lens's whole angle.
    pub fn across_deg(self) -> f32 {
        self.across_deg
    }

    /// The latitudes of a panorama's top and bottom, if they were given.
    pub fn latitudes_deg(self) -> Option<[f32; 2]> {
        self.latitudes_deg
    }
}

impl FromStr for Span {
    type Err = SpanError;

    fn from_str(text: &str) -> Result<Self, SpanError> {
        let numbers: Result<Vec<f32>, _> =
            text.split(',').map(|number| number.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[across]) => Self::new(across, None),
            Ok(&[across, top, bottom]) => Self::new(across, Some([top, bottom])),
            _ => Err(SpanError),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.latitudes_deg {
            Some([top, bottom]) => write!(f, "{},{top},{bottom}", self.across_deg),
            None => write!(f, "{}", self.across_deg),
        }
    }
}

/// One way to read a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// As this layout.
    Layout(Layout),
    /// As this engine stores a sky.
    Engine(Engine),
    /// As this part of an equirectangular panorama.
    Partial(Span),
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Layout(Layout::Equirect) => f.write_str("a whole panorama"),
            Self::Layout(Layout::Stereo) => f.write_str("a stereo pair"),
            Self::Layout(Layout::Cylinder) => f.write_str("a phone's sweep panorama"),
            Self::Layout(Layout::Fisheye) => f.write_str("a fisheye"),
            Self::Layout(Layout::DualFisheye) => f.write_str("a dual fisheye"),
            Self::Layout(Layout::MirrorBall) => f.write_str("a mirror ball"),
            Self::Layout(Layout::Angular) => f.write_str("an angular light probe"),
            Self::Layout(Layout::Eac) => f.write_str("YouTube's equi-angular sheet"),
            Self::Layout(Layout::Octahedral) => f.write_str("an octahedral map"),
            Self::Layout(Layout::Faces) => f.write_str("a set of faces"),
            Self::Layout(layout) => write!(f, "a {layout}"),
            Self::Engine(engine) => write!(f, "a sky for {engine}"),
            Self::Partial(_) => f.write_str("part of a panorama"),
        }
    }
}

/// What was seen in a picture whose layout is not certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Appearance {
    /// One disc on a blank ground.
    Disc,
    /// A square with no disc in it.
    Square,
    /// Much wider than a whole panorama.
    Wide,
    /// The shape of a row of faces, but one unbroken scene that makes no cube.
    UnbrokenRow,
    /// A grid whose cells are too plain at their borders to show their order.
    Featureless,
    /// Cells of 3 by 2 that are not square, and do not join.
    Cells,
    /// The shape of a sheet of faces, but the picture runs on from cell to cell.
    Photograph,
    /// Not the shape of any sky.
    Shapeless,
}

impl fmt::Display for Appearance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Disc => "and shows one disc, which several kinds of sky do",
            Self::Square => "and a square may be a whole sky, or one face whose five neighbours are not beside it",
            Self::Wide => "which is too wide for a whole panorama",
            Self::UnbrokenRow => "the shape of a row of faces, but it is one unbroken scene that makes no cube",
            Self::Featureless => "the shape of six faces, but their edges are too plain to show their order",
            Self::Cells => "and is divided into 3 by 2 cells that are not square",
            Self::Photograph => {
                "the shape of six faces, but the picture runs on from cell to cell, as in an ordinary photograph"
            }
            Self::Shapeless => "which is not the shape of a sky, so it is most likely an ordinary photograph",
        })
    }
}

/// A way to overrule how a sky is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Naming its layout.
    Layout(Layout),
    /// Giving the order of its faces.
    Order,
    /// Giving its span.
    Span,
    /// Giving the latitudes of its span.
    Latitudes,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Layout(layout) => write!(f, "the layout `{layout}`"),
            Self::Order => f.write_str("an order of faces"),
            Self::Span => f.write_str("a coverage"),
            Self::Latitudes => f.write_str("a coverage with a top and a bottom"),
        }
    }
}

/// A picture that could not be read as a sky.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// The picture does not settle its layout.
    #[error("it is {} by {}, {appearance}", size[0], size[1])]
    Uncertain {
        /// The picture's width and height.
        size: [usize; 2],
        /// What was seen.
        appearance: Appearance,
        /// The ways that it might be read, likeliest first.
        readings: Vec<Reading>,
    },
    /// The picture cannot have the layout that was named.
    #[error("it is one picture of {} by {}, which cannot be read as `{layout}`", size[0], size[1])]
    Misfit {
        /// The picture's width and height.
        size: [usize; 2],
        /// The layout that was named.
        layout: Layout,
    },
    /// A setting asks for what this sky is not.
    #[error("{setting} does not apply: this sky's layout is `{layout}`")]
    Inapplicable {
        /// The setting.
        setting: Setting,
        /// The sky's real layout.
        layout: Layout,
    },
}

/// Something to know about how one picture was read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum LayoutNote {
    /// Black padding was cut off, which left this width and height.
    Cropped([usize; 2]),
    /// The picture is not the shape of its layout, and was stretched.
    Stretched(Layout),
    /// Its cells are not whole squares of texels, so the faces were resampled.
    Resampled,
    /// The angle of its lenses was not given. This one was measured or assumed.
    LensAngle(f32),
    /// It was taken to go all the way round, but its ends do not meet.
    OpenEnds,
    /// It does not join up when it is read as this layout.
    Torn(Layout),
    /// It was read as was asked, but it may be any of these.
    Doubtful(Vec<Reading>),
}

impl fmt::Display for LayoutNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cropped([width, height]) => {
                write!(
                    f,
                    "black padding at the right and bottom was cropped off, leaving {width} by {height}"
                )
            }
            Self::Stretched(layout) => {
                write!(
                    f,
                    "the picture is not the shape of {}, so it was stretched",
                    Reading::Layout(*layout)
                )
            }
            Self::Resampled => {
                f.write_str("the cells are not whole squares, so the faces were resampled")
            }
            Self::LensAngle(angle_deg) => write!(f, "the lens angle was taken to be {angle_deg}°"),
            Self::OpenEnds => f.write_str(
                "the picture was taken to span 360°, but its ends do not meet, so it may span less",
            ),
            Self::Torn(layout) => {
                write!(
                    f,
                    "the picture does not join up as {}, so it may not be one",
                    Reading::Layout(*layout)
                )
            }
            Self::Doubtful(_) => {
                f.write_str("the picture does not confirm the layout that it was read as")
            }
        }
    }
}
