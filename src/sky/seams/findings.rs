//! The faults of a sky, as data.

use std::fmt;

use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Join, Place, Seams, Trust};
use crate::color::HALF_MAX;
use crate::cube::Face;
use crate::named::list;
use crate::sky::{Arrangement, Flaws, Region, Sky};

/// A kind of fault.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    /// The faces join in another arrangement
    Arrangement,
    /// An edge, or a panorama's wrap or pole, shows
    Seam,
    /// Texels are not a number
    Nan,
    /// Texels are infinite
    Infinite,
    /// Texels are below zero
    Negative,
    /// Texels are too bright for half floats
    HalfOverflow,
    /// Faces are absent
    MissingFaces,
    /// The faces are not squares of one size
    FaceSize,
    /// A mip level has the wrong size
    LevelSize,
    /// A compressed texture is not a whole number of blocks
    BlockSize,
}

/// How much a fault matters.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Sound skies often have it, and most programs cope.
    Warning,
    /// It will show, or the sky will not load.
    Error,
}

/// One fault of a sky.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// The faces are not arranged as they join.
    Arrangement {
        /// The arrangement of the stored faces under which they do.
        repair: Arrangement,
        /// The edges that show as it is.
        places: Vec<Place>,
    },
    /// These places show, and no arrangement mends them.
    Seam(Vec<Place>),
    /// Texels that are not a number.
    Nan(Flaws),
    /// Infinite texels.
    Infinite(Flaws),
    /// Texels below zero.
    Negative {
        /// The texels.
        flaws: Flaws,
        /// Whether they are only the ripples that lossy compression leaves.
        is_slight: bool,
    },
    /// Texels above the largest half float.
    HalfOverflow(Flaws),
    /// These faces are absent.
    MissingFaces(Vec<Face>),
    /// The faces are not squares of one size. This says which differ.
    FaceSize(String),
    /// This mip level holds the wrong amount of data.
    LevelSize(usize),
    /// A compressed texture's size is not a multiple of its blocks', so GPUs refuse it.
    BlockSize {
        /// The texture's width and height.
        size: [usize; 2],
        /// A block's width and height.
        block: [usize; 2],
    },
}

impl Finding {
    /// Its kind.
    pub fn kind(&self) -> FindingKind {
        match self {
            Self::Arrangement { .. } => FindingKind::Arrangement,
            Self::Seam(_) => FindingKind::Seam,
            Self::Nan(_) => FindingKind::Nan,
            Self::Infinite(_) => FindingKind::Infinite,
            Self::Negative { .. } => FindingKind::Negative,
            Self::HalfOverflow(_) => FindingKind::HalfOverflow,
            Self::MissingFaces(_) => FindingKind::MissingFaces,
            Self::FaceSize(_) => FindingKind::FaceSize,
            Self::LevelSize(_) => FindingKind::LevelSize,
            Self::BlockSize { .. } => FindingKind::BlockSize,
        }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        match self {
            Self::HalfOverflow(_) | Self::Negative { is_slight: true, .. } => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// The texels at fault, for the kinds that are about texels.
    pub fn flaws(&self) -> Option<&Flaws> {
        match self {
            Self::Nan(flaws)
            | Self::Infinite(flaws)
            | Self::Negative { flaws, .. }
            | Self::HalfOverflow(flaws) => Some(flaws),
            _ => None,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arrangement { .. } => write!(f, "the faces are not arranged as they join"),
            Self::Seam(places) => match places.first() {
                Some(Place::Edge(_)) => write!(
                    f,
                    "these edges do not join, and no other arrangement mends them: {}",
                    list(places)
                ),
                _ => write!(f, "the panorama does not meet itself at: {}", list(places)),
            },
            Self::Nan(flaws) => write!(f, "NaN texels: {}", flaws.count),
            Self::Infinite(flaws) => write!(f, "infinite texels: {}", flaws.count),
            Self::Negative { flaws, is_slight: false } => {
                write!(f, "negative texels: {}", flaws.count)
            }
            Self::Negative { flaws, is_slight: true } => {
                write!(f, "slightly negative texels, left by lossy compression: {}", flaws.count)
            }
            Self::HalfOverflow(flaws) => {
                write!(f, "texels too bright for half floats (over {HALF_MAX}): {}", flaws.count)
            }
            Self::MissingFaces(faces) => write!(f, "missing faces: {}", list(faces)),
            Self::FaceSize(sizes) => {
                write!(f, "the faces must be square and of one size, but {sizes}")
            }
            Self::LevelSize(level) => write!(f, "mip level {level} holds the wrong amount of data"),
            Self::BlockSize { size: [width, height], block: [across, down] } => write!(
                f,
                "{width} by {height} texels is not a whole number of {across} by {down} blocks, so GPUs refuse it"
            ),
        }
    }
}

/// How a sky joins, and what is wrong with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Examination {
    /// Every place that was judged.
    pub joins: Vec<Join>,
    /// The faults.
    pub findings: Vec<Finding>,
}

impl Examination {
    /// Examines a sky in memory. With the `formats` feature, `io::examine` also finds the faults of its files.
    pub fn of(sky: &Sky) -> Self {
        let repair = sky.levels().first().and_then(|cube| Seams::new(cube).solve(Trust::Top));
        Self::of_part(sky, &Region::WHOLE, repair)
    }

    /// Judges only the places that lie inside `region`. `repair` is what the solver made of the faces.
    pub(crate) fn of_part(sky: &Sky, region: &Region, repair: Option<Arrangement>) -> Self {
        let mut joins = sky.joins();
        joins.retain(|join| join.place.lies_in(region));
        let places: Vec<Place> =
            joins.iter().filter(|join| !join.is_sound()).map(|join| join.place).collect();
        let mut findings = Vec::new();
        if let Some(repair) = repair {
            findings.push(Finding::Arrangement { repair, places });
        } else if !places.is_empty() {
            findings.push(Finding::Seam(places));
        }
        let too_bright = sky.texels_above(HALF_MAX);
        if too_bright.count > 0 {
            findings.push(Finding::HalfOverflow(too_bright));
        }
        Self { joins, findings }
    }

    /// Whether it has no fault worse than a warning.
    pub fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity() == Severity::Warning)
    }
}
