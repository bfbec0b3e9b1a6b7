//! Which stored picture goes on which face, and which way round.

use std::fmt;
use std::ops::Index;
use std::str::FromStr;

use glam::{DMat3, DVec2, DVec3};

use super::Cubemap;
use crate::Named;
use crate::cube::{Face, Turn};
use crate::named::list;

/// Where one face's picture comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The face that it was stored as.
    pub source: Face,
    /// What is done to it.
    pub turn: Turn,
}

/// A placement for each face, using every stored picture once.
///
/// As text it lists what each stored picture is, in stored order, with any mirror and clockwise
/// turn that it needs: `pz,px,nz,nx,py:90,ny:m180`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrangement(pub(super) [Placement; 6]);

impl Default for Arrangement {
    fn default() -> Self {
        Self(Face::each(|source| Placement { source, turn: Turn::NONE }))
    }
}

impl Index<Face> for Arrangement {
    type Output = Placement;

    fn index(&self, face: Face) -> &Placement {
        &self.0[face as usize]
    }
}

impl Arrangement {
    /// The arrangement that turns or mirrors the whole cube, if `old_from_new` maps axes to axes.
    pub fn of_symmetry(old_from_new: DMat3) -> Option<Self> {
        let probe = DVec2::new(0.25, 0.5);
        let mut arrangement = Self::default();
        for &face in Face::ALL {
            let (source, st) = Face::locate(old_from_new * face.point(probe));
            let turn = Turn::all().find(|turn| turn.apply(st).abs_diff_eq(probe, 1e-7))?;
            arrangement.0[face as usize] = Placement { source, turn };
        }
        Some(arrangement)
    }

    /// All 48 turns and mirrors of the whole cube.
    pub fn symmetries() -> Vec<Self> {
        let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let pairs =
            axes().flat_map(|x| axes().filter(move |y| x.dot(*y) == 0.0).map(move |y| (x, y)));
        let matrices = pairs
            .flat_map(|(x, y)| [1.0, -1.0].map(|hand| DMat3::from_cols(x, y, x.cross(y) * hand)));
        matrices.filter_map(Self::of_symmetry).collect()
    }

    /// This arrangement, then `next` on its result.
    pub fn then(&self, next: &Self) -> Self {
        Self(next.0.map(|outer| Placement {
            source: self[outer.source].source,
            turn: self[outer.source].turn.then(outer.turn),
        }))
    }

    /// The arrangement that undoes this one.
    pub fn inverse(&self) -> Self {
        let mut inverse = Self::default();
        for &face in Face::ALL {
            inverse.0[self[face].source as usize] =
                Placement { source: face, turn: self[face].turn.inverse() };
        }
        inverse
    }

    /// The face that the picture stored as `stored` ends on.
    pub fn destination_of(&self, stored: Face) -> Face {
        self.inverse()[stored].source
    }

    /// Copies each picture to its place, texel for texel.
    pub fn apply(&self, cube: &Cubemap) -> Cubemap {
        Cubemap::build(|face| cube[self[face].source].turned(self[face].turn))
    }

    /// What happens to the picture that ends on `face`, in words, or `None` if nothing does.
    pub fn change_at(&self, face: Face) -> Option<String> {
        let Placement { source, turn } = self[face];
        let turns = ["", "turned 90° clockwise", "turned 180°", "turned 90° anticlockwise"];
        let steps = [
            (source != face).then(|| format!("moved to {face}")),
            turn.is_mirrored().then(|| "mirrored".into()),
            (turn.quarters() > 0).then(|| turns[turn.quarters()].into()),
        ];
        let steps: Vec<String> = steps.into_iter().flatten().collect();
        (!steps.is_empty()).then(|| steps.join(" and "))
    }

    /// Every change in words, calling each stored picture what `name` does.
    pub fn describe(&self, name: impl Fn(Face) -> String) -> String {
        let changes = Face::ALL.iter().filter_map(|&stored| {
            Some(format!("{} {}", name(stored), self.change_at(self.destination_of(stored))?))
        });
        list(changes)
    }
}

impl fmt::Display for Arrangement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries =
            self.inverse().0.map(|Placement { source: face, .. }| match self[face].turn {
                Turn::NONE => face.to_string(),
                turn => format!("{face}:{}", turn_code(turn)),
            });
        f.write_str(&entries.join(","))
    }
}

fn turn_code(turn: Turn) -> String {
    match (turn.is_mirrored(), turn.quarters() * 90) {
        (true, 0) => "m".into(),
        (true, degrees) => format!("m{degrees}"),
        (false, degrees) => degrees.to_string(),
    }
}

/// Text that is not an [`Arrangement`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OrderError {
    /// An entry is not a face with an optional turn.
    #[error(
        "`{0}` is not one of px, nx, py, ny, pz and nz, with an optional turn such as :90, :180, :270, :m or :m90"
    )]
    Entry(String),
    /// A face is missing or repeated.
    #[error("list each of the six faces once, such as pz,px,nz,nx,py,ny")]
    NotEachOnce,
}

impl FromStr for Arrangement {
    type Err = OrderError;

    fn from_str(text: &str) -> Result<Self, OrderError> {
        let parse = |entry: &str| {
            let lower = entry.trim().to_lowercase();
            let (name, code) = lower.split_once(':').unwrap_or((&lower, "0"));
            let turn = Turn::all().find(|&turn| turn_code(turn) == code);
            Face::from_name(name).zip(turn).ok_or_else(|| OrderError::Entry(entry.into()))
        };
        let entries = text.split(',').map(parse).collect::<Result<Vec<_>, _>>()?;
        if entries.len() != 6
            || !Face::ALL.iter().all(|&face| entries.iter().any(|entry| entry.0 == face))
        {
            return Err(OrderError::NotEachOnce);
        }
        let mut arrangement = Self::default();
        for (&source, (face, turn)) in Face::ALL.iter().zip(entries) {
            arrangement.0[face as usize] = Placement { source, turn };
        }
        Ok(arrangement)
    }
}
