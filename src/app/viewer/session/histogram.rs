//! How a sky's area is shared among brightnesses.

use glam::Vec2;
use welkin::SkyLevels;
use welkin::color::luminance;

/// Enough to show a sun of half a degree, and few enough to count while a control moves.
const FACE_SIZE: usize = 128;
const BINS_PER_STOP: f32 = 4.0;
/// Bins reach this many stops to each side of 1, which is all that a float holds.
const REACH_STOPS: f32 = 128.0;

#[derive(Clone, Debug)]
pub struct Histogram {
    solid_angles: Vec<f32>,
}

impl Histogram {
    pub fn of(levels: &SkyLevels) -> Self {
        let cube = &levels.at_most(FACE_SIZE)[0];
        let size = cube.size();
        let mut solid_angles = vec![0.0; Self::bin(REACH_STOPS) + 1];
        for face in cube.faces() {
            for (x, y) in (0..size * size).map(|index| (index % size, index / size)) {
                let st = (Vec2::new(x as f32, y as f32) + 0.5) * 2.0 / size as f32 - 1.0;
                let distance = st.extend(1.0).length();
                let light = luminance(face.get(x, y).truncate()) * levels.scale();
                solid_angles[Self::bin(light.log2())] += distance.powi(-3);
            }
        }
        Self { solid_angles }
    }

    fn bin(stops: f32) -> usize {
        ((stops.clamp(-REACH_STOPS, REACH_STOPS) + REACH_STOPS) * BINS_PER_STOP) as usize
    }

    /// Each bin that holds anything: its luminance as stops from 1, and its area in any unit.
    pub fn bins(&self) -> impl Iterator<Item = (f32, f32)> {
        let filled = self.solid_angles.iter().enumerate().filter(|(_, area)| **area > 0.0);
        filled.map(|(bin, &area)| (bin as f32 / BINS_PER_STOP - REACH_STOPS, area))
    }

    pub fn bin_width_stops() -> f32 {
        BINS_PER_STOP.recip()
    }
}
