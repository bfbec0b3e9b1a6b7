//! The discs of lenses, mirror balls and light probes.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec3A};

use super::Layout;
use crate::picture::Picture;
use crate::sky::{Area, Shades, gap, mean_gap, spread};

/// The ground round a disc stays within this many levels of one shade, with flare and JPEG ringing.
const BLANK: f32 = 12.0;
/// How many places round a circle are looked at.
const SPOKES: usize = 128;

/// How the angle from a disc's axis grows toward its rim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lens {
    /// In step with the radius.
    Equidistant { half_angle: f64 },
    /// A ball seen from afar. Where its normal leans by α, at radius sin α, it reflects the angle 2α.
    MirrorBall,
}

impl Lens {
    pub fn equidistant(angle_deg: f32) -> Self {
        Self::Equidistant { half_angle: f64::from(angle_deg / 2.0).to_radians() }
    }

    /// The share of the disc's radius that shows an angle from the axis.
    pub fn radius_at(self, angle: f64) -> f64 {
        match self {
            Self::Equidistant { half_angle } => angle / half_angle,
            Self::MirrorBall => (angle / 2.0).sin(),
        }
    }

    pub fn angle_at(self, radius: f64) -> f64 {
        match self {
            Self::Equidistant { half_angle } => radius * half_angle,
            Self::MirrorBall => 2.0 * radius.min(1.0).asin(),
        }
    }
}

/// A circle in a picture, in texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Disc {
    pub centre: DVec2,
    pub radius: f64,
}

fn vector([x, y]: [usize; 2]) -> DVec2 {
    DVec2::new(x as f64, y as f64)
}

fn spokes() -> impl Iterator<Item = DVec2> {
    (0..SPOKES).map(|spoke| DVec2::from_angle((spoke as f64 + 0.5) / SPOKES as f64 * TAU))
}

/// The two halves of a picture, cut across its longer side.
pub(super) fn halves(picture: &Picture) -> [Area; 2] {
    let whole = Area::of(picture);
    if picture.width() > picture.height() {
        [0, 1].map(|column| whole.cell([column, 0], [2, 1]))
    } else {
        [0, 1].map(|row| whole.cell([0, row], [1, 2]))
    }
}

impl Disc {
    /// The largest disc that an area holds.
    pub fn inscribed(area: Area) -> Self {
        let size = vector(area.size);
        Self { centre: vector(area.origin) + size / 2.0, radius: size.min_element() / 2.0 }
    }

    /// The disc that stands out from a blank ground in an area, if one does.
    pub fn find(picture: &Picture, area: Area) -> Option<Self> {
        /// A smaller disc cannot be told from a square.
        const SMALLEST: usize = 16;
        if area.size[0].min(area.size[1]) < SMALLEST {
            return None;
        }
        let shades = Shades::for_picture(picture);
        let ground = shades.of(picture, area.origin[0], area.origin[1]);
        let is_lit = |x: usize, y: usize| gap(shades.of(picture, x, y), ground) > BLANK;
        let is_lit_at = |corner: [usize; 2]| {
            let [x, y] =
                [0, 1].map(|axis| area.origin[axis] + corner[axis] * (area.size[axis] - 1));
            is_lit(x, y)
        };
        // A logo may stand in one corner.
        if [[1, 0], [0, 1], [1, 1]].into_iter().filter(|&corner| is_lit_at(corner)).count() > 1 {
            return None;
        }
        let candidates = [Self::round_lit_texels(area, is_lit), Some(Self::inscribed(area))];
        candidates.into_iter().flatten().find(|disc| disc.stands_out(area, is_lit))
    }

    /// The disc that just holds the lit texels, if it leaves a margin in the area.
    fn round_lit_texels(area: Area, is_lit: impl Fn(usize, usize) -> bool) -> Option<Self> {
        /// The lit part is round if its width and height agree within this share.
        const ROUNDNESS: f64 = 0.03;
        let extent = |axis: usize| {
            let (start, other) = (area.origin[axis], 1 - axis);
            let line_is_lit = |&line: &usize| {
                let at = |step: usize| {
                    area.origin[other] + (2 * step + 1) * area.size[other] / (2 * SPOKES)
                };
                (0..SPOKES)
                    .map(at)
                    .any(|at| if axis == 0 { is_lit(line, at) } else { is_lit(at, line) })
            };
            let lines = start..start + area.size[axis];
            Some([lines.clone().find(line_is_lit)?, lines.rev().find(line_is_lit)? + 1])
        };
        let ([left, right], [top, bottom]) = (extent(0)?, extent(1)?);
        let (size, inscribed) = (vector([right - left, bottom - top]), Self::inscribed(area));
        let disc =
            Self { centre: vector([left, top]) + size / 2.0, radius: size.element_sum() / 4.0 };
        let is_round = (size.x - size.y).abs() <= ROUNDNESS * size.x;
        // A small disc is a moon or a lamp.
        let is_large = disc.radius >= 0.6 * inscribed.radius;
        (is_round && is_large).then_some(disc)
    }

    /// Whether all is blank outside it, and enough is lit just inside. A night sky may be as dark
    /// as the ground round it, so half of the rim will do.
    fn stands_out(&self, area: Area, is_lit: impl Fn(usize, usize) -> bool) -> bool {
        let lit_share = |radii: &[f64]| {
            let points =
                spokes().flat_map(|spoke| radii.iter().map(move |radius| self.at(spoke * radius)));
            let (low, high) = (vector(area.origin), vector(area.origin) + vector(area.size));
            let inside = points.filter(|point| point.cmpge(low).all() && point.cmplt(high).all());
            let lit: Vec<bool> =
                inside.map(|point| is_lit(point.x as usize, point.y as usize)).collect();
            lit.iter().filter(|&&is_lit| is_lit).count() as f32 / lit.len().max(1) as f32
        };
        let blur = 2.0 / self.radius;
        lit_share(&[1.03 + blur, 1.15 + blur, 1.3]) <= 0.05 && lit_share(&[0.95 - blur]) >= 0.45
    }

    /// The position of a point of the unit disc.
    pub fn at(&self, point: DVec2) -> DVec2 {
        self.centre + point * self.radius
    }

    /// The bilinear shade at a point of the unit disc.
    fn shade(&self, picture: &Picture, shades: Shades, point: DVec2) -> Vec3A {
        let last = vector([picture.width() - 1, picture.height() - 1]);
        let position = (self.at(point) - 0.5).clamp(DVec2::ZERO, last);
        let blend = position.fract().as_vec2();
        let get = |step: DVec2| {
            let at = (position + step).min(last);
            shades.of(picture, at.x as usize, at.y as usize)
        };
        let row = |y: f64| get(DVec2::new(0.0, y)).lerp(get(DVec2::new(1.0, y)), blend.x);
        row(0.0).lerp(row(1.0), blend.y)
    }

    /// Whether the texels whose centres lie just outside it are blank.
    fn has_hard_rim(&self, picture: &Picture, area: Area) -> bool {
        let shades = Shades::for_picture(picture);
        let ground = shades.of(picture, area.origin[0], area.origin[1]);
        let last = vector(area.origin) + vector(area.size) - 1.0;
        let texels = spokes().map(|spoke| {
            (self.centre + spoke * (self.radius + 0.2)).floor().clamp(vector(area.origin), last)
        });
        let mut outside = texels.filter(|texel| self.centre.distance(texel + 0.5) > self.radius);
        outside.all(|texel| {
            gap(shades.of(picture, texel.x as usize, texel.y as usize), ground) < BLANK
        })
    }

    /// Continues the picture a few texels past the rim, so that no filter reaches the ground round it.
    pub fn bleed(&self, picture: &mut Picture, area: Area) {
        /// Half of the resampler's widest box, and a texel for the rim's own blur.
        const REACH: f64 = 4.0;
        // Where the rim is blurred, the texels that it cuts are mixed with the ground.
        let blur = if self.has_hard_rim(picture, area) { 0.0 } else { 0.7 };
        let (sound, outer) = ((self.radius - blur).max(0.0), self.radius + REACH);
        for y in area.origin[1]..area.origin[1] + area.size[1] {
            let down = y as f64 + 0.5 - self.centre.y;
            let [near, far] =
                [sound, outer].map(|radius| (radius * radius - down * down).max(0.0).sqrt());
            for [from, to] in [[-far, -near], [near, far]] {
                let first = ((self.centre.x + from) as usize).max(area.origin[0]);
                let end = ((self.centre.x + to).ceil() as usize).min(area.origin[0] + area.size[0]);
                for x in first..end {
                    let offset = DVec2::new(x as f64 + 0.5 - self.centre.x, down);
                    if offset.length() > sound {
                        let source = self.centre + offset.clamp_length_max((sound - 0.7).max(0.0));
                        let source =
                            source.min(vector([picture.width() - 1, picture.height() - 1]));
                        picture.set(x, y, picture.get(source.x as usize, source.y as usize));
                    }
                }
            }
        }
    }

    /// The layouts of one disc, likeliest first.
    ///
    /// A scene changes about as fast in every direction. Each kind of disc squeezes it toward the rim
    /// by its own amount, which shows in how much faster it changes along a spoke than round a ring.
    pub fn likely_layouts(&self, picture: &Picture) -> [Layout; 3] {
        const RINGS: [f64; 4] = [0.76, 0.82, 0.88, 0.92];
        /// Real scenes are rough, so they show only this share of the squeeze, and their horizons add
        /// this much to it. Both were fitted to discs made of eleven photographs.
        const SHOWN: f64 = 0.8;
        const HORIZON: f64 = 0.35;
        /// Probes are nearly always HDR, and balls often are not. This is how much that counts.
        const HABIT: f64 = 0.4;
        const SPOKES_PER_SECTOR: usize = 8;
        /// Keeps a plain sector from having a ratio, in levels.
        const PLAIN: f32 = 0.5;
        let (shades, step) = (Shades::for_picture(picture), (0.75 / self.radius).max(0.01));
        let change = |point: DVec2, along: DVec2| {
            let [a, b] =
                [step, -step].map(|step| self.shade(picture, shades, point + along * step));
            gap(a, b)
        };
        let spokes: Vec<DVec2> = spokes().collect();
        let sectors = RINGS
            .iter()
            .flat_map(|&ring| spokes.chunks(SPOKES_PER_SECTOR).map(move |sector| (ring, sector)));
        let squeezes: Vec<(f64, f64)> = sectors
            .filter_map(|(ring, sector)| {
                let round: f32 =
                    sector.iter().map(|&spoke| change(spoke * ring, spoke.perp())).sum();
                let outward: f32 = sector.iter().map(|&spoke| change(spoke * ring, spoke)).sum();
                let is_busy = round.max(outward) > PLAIN * SPOKES_PER_SECTOR as f32;
                is_busy.then(|| (ring, f64::from((round + PLAIN) / (outward + PLAIN)).ln()))
            })
            .collect();
        let miss = |lens: Lens| {
            let expected = |ring: f64| {
                let outward =
                    (lens.angle_at(ring + step) - lens.angle_at(ring - step)) / (2.0 * step);
                (lens.angle_at(ring).sin() / ring / outward).ln()
            };
            let misses =
                squeezes.iter().map(|&(ring, squeeze)| squeeze - HORIZON - SHOWN * expected(ring));
            let is_unusual = lens
                == if picture.format().is_hdr() {
                    Lens::MirrorBall
                } else {
                    Lens::equidistant(360.0)
                };
            (misses.sum::<f64>() / squeezes.len().max(1) as f64).abs()
                + HABIT * f64::from(is_unusual)
        };
        let mut layouts = [
            (Layout::Angular, Lens::equidistant(360.0)),
            (Layout::MirrorBall, Lens::MirrorBall),
            (Layout::Fisheye, Lens::equidistant(180.0)),
        ];
        layouts.sort_by(|a, b| miss(a.1).total_cmp(&miss(b.1)));
        layouts.map(|entry| entry.0)
    }
}

/// The angle at which two lenses that stand back to back show the same ring between them, if there is one.
pub(super) fn shared_angle_deg(picture: &Picture, [front, back]: [Disc; 2]) -> Option<f32> {
    /// Cameras of this kind have lenses in this range.
    const ANGLES_DEG: std::ops::RangeInclusive<u16> = 180..=230;
    let shades = Shades::for_picture(picture);
    let mismatch = |angle_deg: u16| {
        let radius = Lens::equidistant(angle_deg.into()).radius_at(PI / 2.0);
        let ring = |disc: Disc, mirror: DVec2| -> Vec<Vec3A> {
            spokes().map(|spoke| disc.shade(picture, shades, spoke * radius * mirror)).collect()
        };
        let (ahead, behind) = (ring(front, DVec2::ONE), ring(back, DVec2::new(-1.0, 1.0)));
        (mean_gap(&ahead, &behind), spread(&ahead), angle_deg)
    };
    let (gap, variety, angle_deg) = ANGLES_DEG.map(mismatch).min_by(|a, b| a.0.total_cmp(&b.0))?;
    // Parallax and unequal exposure leave some mismatch even at the right angle.
    (gap <= 0.6 * variety + 1.0).then_some(angle_deg.into())
}
