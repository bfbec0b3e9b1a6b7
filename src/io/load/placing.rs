//! Acting on Google's Photo Sphere metadata: where a picture lies, how it leans, and where to look first.

use glam::DVec2;

use super::arrange::Stored;
use super::{InitialView, Note};
use crate::camera::Heading;
use crate::io::Problem;
use crate::io::metadata::{GPano, GPanoProjection};
use crate::progress::Progress;
use crate::sky::{Coverage, Layout, Reorientation};

/// A lean of less than this moves nothing by a texel of an 8K panorama, so it is not worth resampling.
const LEAST_LEAN_DEG: f32 = 0.04;

#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub layout: Layout,
    pub coverage: Option<Coverage>,
}

/// Where metadata puts a picture of this size. `None` if it cannot be about a picture of this shape.
pub(super) fn place(gpano: &GPano, [width, height]: [usize; 2]) -> Option<Placed> {
    let is_cylinder = gpano.projection == GPanoProjection::Cylindrical;
    let Some(crop) = &gpano.crop else {
        return is_cylinder.then_some(Placed { layout: Layout::Cylinder, coverage: None });
    };
    let (size, cropped) =
        (DVec2::new(width as f64, height as f64), DVec2::new(crop.width, crop.height));
    // Editors resize a picture and leave its metadata alone. That is fine while the shape holds.
    let scale = size / cropped;
    let has_same_shape = (cropped.y * scale.x - size.y).abs() <= 1.0 + 0.01 * size.y;
    if !has_same_shape || cropped.min_element() <= 0.0 || cropped.x > crop.full_width + 1.0 {
        return None;
    }
    let full_width = (crop.full_width * scale.x).round().max(size.x);
    let full_height = crop.full_height.filter(|&full| full > 0.0);

    let [top, bottom] = if is_cylinder {
        // With no full height, a negative top counts from the horizon.
        let above_horizon = match full_height {
            Some(full) if crop.top >= 0.0 => full / 2.0 - crop.top,
            _ if crop.top < 0.0 => -crop.top,
            _ => crop.height / 2.0,
        };
        let radius = crop.full_width / std::f64::consts::TAU;
        [above_horizon, above_horizon - crop.height]
            .map(|height| (height / radius).atan().to_degrees())
    } else {
        let stated = full_height.unwrap_or(crop.full_width / 2.0);
        if cropped.y > stated + 1.0 {
            return None;
        }
        // Rounding to whole texels lets the picture be copied, and not resampled.
        let is_two_to_one = (2.0 * stated - crop.full_width).abs() <= 2.0;
        let full =
            if is_two_to_one { (full_width / 2.0).ceil() } else { stated * scale.y }.max(size.y);
        let first_row = (crop.top * scale.y).round().clamp(0.0, full - size.y);
        [first_row, first_row + size.y].map(|row| 90.0 - 180.0 * row / full)
    };
    let left =
        if size.x == full_width && is_cylinder { 0.0 } else { (crop.left * scale.x).round() };
    let coverage = Coverage {
        width_deg: (360.0 * size.x / full_width) as f32,
        height_deg: (top - bottom) as f32,
        yaw_deg: (360.0 * ((left + size.x / 2.0) / full_width).rem_euclid(1.0) - 180.0) as f32,
        pitch_deg: top.midpoint(bottom) as f32,
    };
    let layout = if is_cylinder { Layout::Cylinder } else { Layout::Equirect };
    (coverage.height_deg > 0.0).then_some(Placed { layout, coverage: Some(coverage) })
}

/// Levels a sky that was taken leaning, and says where to look first.
pub(super) fn apply_pose(
    stored: &mut Stored,
    gpano: Option<&GPano>,
    progress: &Progress,
) -> Result<(), Problem> {
    stored.report.initial_view = stored.report.coverage.and_then(view_of_part);
    let Some(gpano) = gpano else { return Ok(()) };
    let lean =
        Heading::new(0.0, gpano.pose_pitch_deg.unwrap_or(0.0), gpano.pose_roll_deg.unwrap_or(0.0));
    if lean.pitch_deg.abs().max(lean.roll_deg.abs()) >= LEAST_LEAN_DEG {
        // The pose is the view of the level sky that the picture has straight ahead.
        let description = stored.sky.description().clone();
        stored.turn(
            Reorientation { rotate: lean, mirror: false }.old_from_new().transpose(),
            progress,
        )?;
        stored.sky = stored.sky.clone().with_description(description);
        stored
            .report
            .remarks
            .push(Note::Levelled { pitch_deg: lean.pitch_deg, roll_deg: lean.roll_deg });
    }

    // The first view is given by the compass, as the picture's own heading is.
    let yaw_deg =
        gpano.initial_heading_deg.map(|heading| heading - gpano.pose_heading_deg.unwrap_or(0.0));
    if yaw_deg.or(gpano.initial_pitch_deg).is_some() {
        let fallback = stored.report.initial_view.map(|view| view.heading).unwrap_or_default();
        let heading = Heading::new(
            yaw_deg.map_or(fallback.yaw_deg, |yaw| (yaw + 180.0).rem_euclid(360.0) - 180.0),
            gpano.initial_pitch_deg.map_or(fallback.pitch_deg, |pitch| pitch.clamp(-90.0, 90.0)),
            gpano.initial_roll_deg.unwrap_or(0.0),
        );
        let horizontal_fov_deg = gpano.initial_fov_deg.filter(|fov| (1.0..180.0).contains(fov));
        stored.report.initial_view = Some(InitialView { heading, horizontal_fov_deg });
    }
    Ok(())
}

/// A level look at the middle of a partial panorama, or at its middle row if it misses the horizon.
fn view_of_part(part: Coverage) -> Option<InitialView> {
    let shows_horizon = part.pitch_deg.abs() < part.height_deg / 2.0;
    let heading = Heading::new(part.yaw_deg, if shows_horizon { 0.0 } else { part.pitch_deg }, 0.0);
    (heading != Heading::default()).then_some(InitialView { heading, horizontal_fov_deg: None })
}
