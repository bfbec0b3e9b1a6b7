//! The ways that a sky is laid out in files: recognising them, and unpacking them.

mod detect;
mod disc;
mod reading;
mod sheet;
mod sheet_clues;
mod unpack;
mod warp;

pub use reading::{Appearance, LayoutError, LayoutNote, Reading, Setting, Span, SpanError};
pub(crate) use sheet::Sheet;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};
pub(crate) use unpack::{Request, UnpackError, unpack};
pub(super) use warp::Warp;

use super::Projection;

/// How a sky is stored.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Layout {
    /// 1 by 6: px nx py ny pz nz from the top
    Strip,
    /// 6 by 1: the same order from the left
    Row,
    /// 3 by 2: the same order, row by row
    Grid,
    /// 4 by 3: nx pz px nz across, with py above and ny below pz
    Cross,
    /// 3 by 4: py pz ny nz down, with nx and px beside pz, and nz upside down
    #[strum(serialize = "vcross")]
    VerticalCross,
    /// Six files
    Faces,
    /// A 2 by 1 panorama, centred on pz
    Equirect,
    /// Two skies, stacked or side by side; the first is read
    Stereo,
    /// A phone's sweep, centred on pz
    Cylinder,
    /// One disc from an equidistant lens that looks at pz
    Fisheye,
    /// Two such discs; the first looks at pz and the second at nz
    DualFisheye,
    /// A photographed ball, with pz at its centre
    MirrorBall,
    /// A light probe's disc, with pz at its centre
    Angular,
    /// YouTube's equi-angular sheet of 3 by 2 cells
    Eac,
    /// A square with py at its centre
    Octahedral,
    /// A KTX2, KTX, DDS or OpenEXR cube map
    Cube,
}

impl Layout {
    /// The projection that it holds, or that it is unwrapped to as it loads.
    pub fn projection(self) -> Projection {
        match self.nearest_writable() {
            Self::Equirect => Projection::Equirect,
            Self::Octahedral => Projection::Octahedral,
            _ => Projection::Cube,
        }
    }

    /// Whether skies are written in it as well as read.
    pub fn is_writable(self) -> bool {
        self.nearest_writable() == self
    }

    /// The layout itself, or the one that a sky read from it is written in.
    pub fn nearest_writable(self) -> Self {
        match self {
            Self::Stereo
            | Self::Cylinder
            | Self::Fisheye
            | Self::DualFisheye
            | Self::MirrorBall
            | Self::Angular => Self::Equirect,
            Self::Eac => Self::Strip,
            Self::Strip
            | Self::Row
            | Self::Grid
            | Self::Cross
            | Self::VerticalCross
            | Self::Faces
            | Self::Equirect
            | Self::Octahedral
            | Self::Cube => self,
        }
    }

    /// Where the faces lie, for the layouts that put all six in one picture.
    pub(crate) fn sheet(self) -> Option<Sheet> {
        match self {
            Self::Strip => Some(Sheet::in_reading_order(1)),
            Self::Row => Some(Sheet::in_reading_order(6)),
            Self::Grid => Some(Sheet::in_reading_order(3)),
            Self::Cross => Some(Sheet::CROSS),
            Self::VerticalCross => Some(Sheet::VERTICAL_CROSS),
            Self::Eac => Some(Sheet::EAC),
            _ => None,
        }
    }
}

/// The layout that holds a projection as it is.
impl From<Projection> for Layout {
    fn from(projection: Projection) -> Self {
        match projection {
            Projection::Cube => Self::Cube,
            Projection::Equirect => Self::Equirect,
            Projection::Octahedral => Self::Octahedral,
        }
    }
}
