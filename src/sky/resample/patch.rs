//! A biquadratic stand-in for the exact source positions of a cell's taps.

use glam::DVec2;

/// The largest miss at a probe, in taps or source texels, whichever is larger.
const TOLERANCE: f64 = 0.004;

pub(super) struct Patch {
    pub picture: usize,
    /// Exact positions at the cell's corners, side middles and centre, row by row.
    nodes: [[DVec2; 3]; 3],
    /// The index of the last tap, across and down.
    last: DVec2,
}

impl Patch {
    /// Fits `count` taps, or gives `None` if they span two pictures or bend too sharply.
    pub fn fit(count: [usize; 2], locate: impl Fn(DVec2) -> (usize, DVec2)) -> Option<Self> {
        let last = super::pair(count) - 1.0;
        let (picture, first) = locate(DVec2::ZERO);
        let exact = |share: DVec2| {
            Some(locate(share * last)).filter(|found| found.0 == picture).map(|found| found.1)
        };
        let mut nodes = [[first; 3]; 3];
        for index in (1..9).rev() {
            nodes[index / 3][index % 3] = exact(super::pair([index % 3, index / 3]) / 2.0)?;
        }
        let patch = Self { picture, nodes, last };
        // A quadratic through 0, 1/2 and 1 misses a cubic most at 1/2 ± 1/√12.
        let limit = patch.tap_size().clamp(DVec2::ONE, DVec2::splat(8.0)) * TOLERANCE;
        for probe in [[0.21, 0.21], [0.79, 0.21], [0.21, 0.79], [0.79, 0.79]].map(DVec2::from) {
            let miss = interpolate(patch.row_nodes(probe.y), probe.x) - exact(probe)?;
            if miss.abs().cmpgt(limit).any() {
                return None;
            }
        }
        Some(patch)
    }

    fn row_nodes(&self, share: f64) -> [DVec2; 3] {
        [0, 1, 2].map(|column| interpolate(self.nodes.map(|row| row[column]), share))
    }

    /// The constant, linear and quadratic terms of a row's positions, by tap.
    pub fn row_terms(&self, row: usize) -> [DVec2; 3] {
        let [start, linear, quadratic] = coefficients(self.row_nodes(row as f64 / self.last.y));
        [start, linear / self.last.x, quadratic / (self.last.x * self.last.x)]
    }

    /// The least and greatest position. A Bézier patch lies within its control points.
    pub fn bounds(&self) -> [DVec2; 2] {
        let controls =
            |[start, middle, end]: [DVec2; 3]| [start, 2.0 * middle - start.midpoint(end), end];
        let rows = self.nodes.map(controls);
        let points = [0, 1, 2].map(|column| controls(rows.map(|row| row[column])));
        points
            .as_flattened()
            .iter()
            .fold([points[0][0]; 2], |[least, most], &point| [least.min(point), most.max(point)])
    }

    /// The extent of one tap in the source.
    pub fn tap_size(&self) -> DVec2 {
        let across = (self.nodes[1][2] - self.nodes[1][0]) / self.last.x;
        extent(across, (self.nodes[2][1] - self.nodes[0][1]) / self.last.y)
    }
}

/// The extent of one tap in the source, where no patch fits.
pub(super) fn tap_size_at(tap: DVec2, locate: impl Fn(DVec2) -> (usize, DVec2)) -> DVec2 {
    const STEP: f64 = 0.01;
    let here = locate(tap).1;
    // Of a step forward and a step back, at most one jumps a seam.
    let slope = |axis: DVec2| {
        let [forward, back] = [STEP, -STEP].map(|step| (locate(tap + axis * step).1 - here) / STEP);
        forward.abs().min(back.abs())
    };
    extent(slope(DVec2::X), slope(DVec2::Y))
}

/// The upright box with the same variance along each axis as the parallelogram with these sides.
fn extent(across: DVec2, down: DVec2) -> DVec2 {
    (across * across + down * down).sqrt()
}

/// The constant, linear and quadratic terms of the parabola through values at 0, 1/2 and 1.
fn coefficients([start, middle, end]: [DVec2; 3]) -> [DVec2; 3] {
    [start, 4.0 * middle - 3.0 * start - end, 2.0 * (start + end) - 4.0 * middle]
}

fn interpolate(nodes: [DVec2; 3], share: f64) -> DVec2 {
    let [constant, linear, quadratic] = coefficients(nodes);
    constant + (linear + quadratic * share) * share
}
