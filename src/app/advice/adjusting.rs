//! Advice and notes on adjusting and baking.

use std::error::Error;

use welkin::adjust::{AdjustError, Adjusted, Unneeded};
use welkin::io::SavedBake;

/// The way out of one error of a chain.
pub fn advise(error: &(dyn Error + 'static)) -> Option<String> {
    match error.downcast_ref()? {
        AdjustError::NoSun => Some("--sun-at needs a small light far brighter than the sky round it, as an HDR file records one; use --rotate to turn this sky".into()),
        AdjustError::NothingToFillFrom => Some("give --fill fewer degrees".into()),
        _ => None,
    }
}

/// A line for each adjustment that changed nothing.
pub fn notes(adjusted: &Adjusted) -> Vec<String> {
    let note = |unneeded: &Unneeded| match unneeded {
        Unneeded::Mending => "every seam joins already, so --mend-seams changed nothing",
        Unneeded::Filling => {
            "nothing is missing, so --fill changed nothing; --fill=20 covers a tripod within 20° of straight down"
        }
        Unneeded::SunChange if adjusted.sky.is_hdr() => {
            "this sky has no sun, so --sun changed nothing"
        }
        Unneeded::SunChange => {
            "no sun stands out in this sky, as it is not HDR, so --sun changed nothing"
        }
    };
    adjusted.unneeded.iter().map(note).map(String::from).collect()
}

pub fn bake_notes(SavedBake { scale, clipped_from, is_over_backdrop }: SavedBake) -> Vec<String> {
    let scaled = (scale != 1.0).then(|| {
        format!("half floats cannot hold this sky, so the maps are stored divided by 2^{}; multiply them by `scale` in lighting.json", scale.log2())
    });
    let clipped = clipped_from.map(|primaries| {
        let name = primaries.name().unwrap_or("its own primaries");
        format!(
            "a bake has sRGB's primaries, so the colours of {name} outside that gamut were clipped"
        )
    });
    let laid = is_over_backdrop.then(|| "a bake is opaque, so this transparent sky was laid over the dark blue that the window shows behind it".into());
    scaled.into_iter().chain(clipped).chain(laid).collect()
}
