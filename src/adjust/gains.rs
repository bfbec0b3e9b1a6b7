//! Finding each face's exposure from the ratios of light across the cube's edges.

use glam::Vec3;

use super::mend::Join;
use crate::cube::Edge;
use crate::sky::Sky;

/// Each edge is compared in this many runs, which averages the noise of single texels away.
const RUNS: usize = 64;
/// Runs darker than this share of the typical light hold too few levels to give a ratio.
const DARKEST: f32 = 0.01;
/// An edge whose log ratios scatter more than this joins two different pictures.
const WIDEST_SCATTER: f32 = 0.25;
/// The least scatter that is believed: that of 8-bit rounding.
const LEAST_SCATTER: f32 = 0.01;
/// No exposure slips by more than this logarithm, which is a little over two stops.
const LARGEST_SLIP: f32 = 1.5;
/// A gain this close to 1 is what compression does to a border, and would move white by a level.
const NEGLIGIBLE: f32 = 0.012;
/// Each sweep sets every face to the weighted mean of what its neighbours say. Six faces settle fast.
const SWEEPS: usize = 200;

/// What one edge says of one channel.
struct Ratio {
    faces: [usize; 2],
    /// The logarithm of the second face's light over the first's.
    log: f32,
    weight: f32,
}

/// The gain for each face. Most faces are taken to be right already.
pub(super) fn face_gains(sky: &Sky, edges: &[Edge]) -> [Vec3; 6] {
    let logs = [0, 1, 2].map(|channel| {
        let ratios: Vec<Ratio> =
            edges.iter().filter_map(|&edge| ratio(sky, edge, channel)).collect();
        solve(&ratios)
    });
    std::array::from_fn(|face| {
        let log = Vec3::from(logs.map(|channel| channel[face]));
        if log.abs().max_element() < NEGLIGIBLE { Vec3::ONE } else { log.exp() }
    })
}

fn ratio(sky: &Sky, edge: Edge, channel: usize) -> Option<Ratio> {
    let (join, size) = (Join::Edge(edge), sky.face_size());
    let darkest = DARKEST * if sky.is_hdr() { sky.typical_light()? } else { 0.25 };
    let clipped = if sky.is_hdr() { f32::MAX } else { 0.98 };
    let of_run = |places: &[usize]| {
        let mean = |side, depth| {
            let light = |&place: &usize| sky.get(join.texel(sky, side, place, depth))[channel];
            places.iter().map(light).sum::<f32>() / places.len() as f32
        };
        let lights = [mean(0, 1), mean(0, 0), mean(1, 0), mean(1, 1)];
        let [a_inner, a, b, b_inner] = lights.map(f32::ln);
        // The slope on either side says how much of the difference is the picture's own.
        let is_usable = lights.iter().all(|light| (darkest..clipped).contains(light));
        is_usable.then_some((b - a) - (a - a_inner).midpoint(b_inner - b))
    };
    let places: Vec<usize> = (0..size).collect();
    let mut logs: Vec<f32> = places.chunks(size.div_ceil(RUNS)).filter_map(of_run).collect();
    let log = median(&mut logs)?;
    let scatter = median(&mut logs.iter().map(|run| (run - log).abs()).collect::<Vec<_>>())?;
    (scatter < WIDEST_SCATTER && log.abs() < LARGEST_SLIP).then(|| Ratio {
        faces: edge.0.map(|(face, _)| face as usize),
        log,
        weight: logs.len() as f32 / scatter.max(LEAST_SCATTER).powi(2),
    })
}

/// The logarithms of the gains that fit the ratios best, by least squares.
fn solve(ratios: &[Ratio]) -> [f32; 6] {
    let mut logs = [0.0; 6];
    for face in (0..6).cycle().take(6 * SWEEPS) {
        let (mut sum, mut weights) = (0.0, 0.0);
        for &Ratio { faces: [first, second], log, weight } in ratios {
            if face == first || face == second {
                sum += weight * if face == first { logs[second] + log } else { logs[first] - log };
                weights += weight;
            }
        }
        if weights > 0.0 {
            logs[face] = sum / weights;
        }
    }
    // Ratios leave the overall level open. The median face keeps its exposure.
    let is_measured = |face: &usize| ratios.iter().any(|ratio| ratio.faces.contains(face));
    let mut measured: Vec<f32> = (0..6).filter(is_measured).map(|face| logs[face]).collect();
    let level = median(&mut measured).unwrap_or(0.0);
    std::array::from_fn(|face| if is_measured(&face) { logs[face] - level } else { 0.0 })
}

fn median(values: &mut [f32]) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
