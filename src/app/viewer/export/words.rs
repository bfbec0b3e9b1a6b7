//! Adjustments and views, in words and as a command.

use std::path::Path;

use welkin::adjust::{Adjustments, SunChange};
use welkin::camera::Heading;
use welkin::color::WhiteBalance;
use welkin::view::SceneKind;

use crate::advice::list;
use crate::args::{AdjustArgs, SkyArgs, ViewArgs, quoted};
use crate::viewer::state::State;

/// `None` if they change nothing.
pub fn describe_adjustments(adjustments: &Adjustments) -> Option<String> {
    let Adjustments {
        mend_seams,
        fill,
        white_balance,
        sun,
        exposure_ev,
        rotate,
        mirror,
        sun_at_deg,
    } = *adjustments;
    let Heading { yaw_deg, pitch_deg, roll_deg } = rotate;
    let WhiteBalance { kelvin, tint } = white_balance;
    let parts = [
        mend_seams.then(|| "seams mended".into()),
        fill.map(|degrees| {
            if degrees > 0.0 { format!("a fill of {degrees:.0}°") } else { "gaps filled".into() }
        }),
        (white_balance != WhiteBalance::default())
            .then(|| format!("white at {kelvin:.0} K and tint {tint:.0}")),
        match sun {
            SunChange::Keep => None,
            SunChange::Remove => Some("the sun removed".into()),
            SunChange::Stops(stops) => Some(format!("sunlight {stops:+.2} EV")),
        },
        (exposure_ev != 0.0).then(|| format!("exposure {exposure_ev:+.2} EV")),
        (yaw_deg != 0.0).then(|| format!("heading {yaw_deg:.1}°")),
        (pitch_deg != 0.0).then(|| format!("pitch {pitch_deg:.1}°")),
        (roll_deg != 0.0).then(|| format!("roll {roll_deg:.1}°")),
        mirror.then(|| "a mirror".into()),
        sun_at_deg.map(|yaw_deg| format!("the sun at {yaw_deg:.1}°")),
    ];
    Some(list(parts.into_iter().flatten())).filter(|words| !words.is_empty())
}

/// The `welkin render` command that draws this view, from any folder.
pub fn render_command(source: &SkyArgs, model: Option<&Path>, state: &State) -> String {
    let mut source = source.clone();
    for path in &mut source.paths {
        *path = std::path::absolute(&path).unwrap_or(path.clone());
    }
    let mut adjustments = state.edits.now.adjustments;
    adjustments.exposure_ev += state.viewing_ev;
    let size = state.size_px.as_uvec2();
    let mut parts = vec![
        "welkin render".into(),
        source.to_shell_before(welkin::sky::Reorientation {
            rotate: adjustments.rotate,
            mirror: adjustments.mirror,
        }),
        format!("-o view.png --size {}x{}", size.x, size.y),
        ViewArgs::to_shell(&state.view),
    ];
    if let Some(model) = model.filter(|_| state.view.scene == SceneKind::Objects) {
        let model = std::path::absolute(model).unwrap_or(model.into());
        parts.push(format!("--model {}", quoted(&model.to_string_lossy())));
    }
    parts.extend(AdjustArgs::to_shell(&adjustments));
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}
