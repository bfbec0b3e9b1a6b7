//! The options that adjust a sky. They mean the same wherever a sky is shown or written.

use std::path::PathBuf;

use welkin::adjust::{Adjustments, SunChange};
use welkin::camera::Heading;
use welkin::color::WhiteBalance;
use welkin::generate::ClearSky;
use welkin::sky::Reorientation;

use super::{SkyArgs, Usage, exposure, finite, heading, within};
use crate::builtin::Builtin;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Adjusting, in this order")]
pub struct AdjustArgs {
    /// Even out unequal faces, and blend the seams that remain
    #[arg(long)]
    mend_seams: bool,
    /// Continue the picture into what is missing, and over a tripod
    ///
    /// With a number, such as --fill=20, it also replaces everything within that many degrees of
    /// straight down.
    #[arg(long, value_name = "DEGREES", num_args = 0..=1, require_equals = true, default_missing_value = "0", value_parser = within(0.0..=90.0))]
    fill: Option<f32>,
    /// Make light of this colour temperature neutral
    ///
    /// 6500 changes nothing, and a lower number makes the sky bluer. A positive tint, up to 150,
    /// takes green out.
    #[arg(long, value_name = "KELVIN[,TINT]", value_parser = white_balance, allow_hyphen_values = true)]
    white_balance: Option<WhiteBalance>,
    /// Remove the sun, or brighten it alone by so many stops
    #[arg(long, value_name = "keep|remove|EV", value_parser = sun_change, allow_hyphen_values = true)]
    sun: Option<SunChange>,
    /// Brighten the whole sky by so many stops, each of which doubles it
    #[arg(long, value_name = "EV", value_parser = exposure, allow_hyphen_values = true)]
    exposure: Option<f32>,
    /// Turn the sky, so that the view at these angles is straight ahead
    #[arg(long, value_name = "YAW[,PITCH,ROLL]", value_parser = heading, allow_hyphen_values = true)]
    rotate: Option<Heading>,
    /// Mirror the sky, so that left and right change places
    #[arg(long)]
    mirror: bool,
    /// Turn the sky until its sun is at this yaw. With --builtin clear, a pitch sets the time of day
    #[arg(long, value_name = "YAW[,PITCH]", value_parser = sun_place, allow_hyphen_values = true)]
    sun_at: Option<SunPlace>,
}

/// Where the sun should be seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SunPlace {
    yaw_deg: f32,
    pitch_deg: Option<f32>,
}

impl SunPlace {
    /// With no pitch, it has the clear sky's usual one.
    pub fn heading(self) -> Heading {
        Heading::new(self.yaw_deg, self.pitch_deg.unwrap_or(ClearSky::default().sun_pitch_deg), 0.0)
    }
}

pub fn sun_place(text: &str) -> Result<SunPlace, String> {
    let (yaw, pitch) = text.split_once(',').map_or((text, None), |(yaw, pitch)| (yaw, Some(pitch)));
    let pitch_deg =
        pitch.map(within(-90.0..=90.0)).transpose().map_err(|why| why + " for the pitch")?;
    Ok(SunPlace { yaw_deg: finite(yaw)?, pitch_deg })
}

fn white_balance(text: &str) -> Result<WhiteBalance, String> {
    let (kelvin, tint) = text.split_once(',').unwrap_or((text, "0"));
    Ok(WhiteBalance {
        kelvin: within(WhiteBalance::KELVINS)(kelvin.trim_end_matches(['K', 'k']))
            .map_err(|why| why + " kelvin")?,
        tint: within(WhiteBalance::TINTS)(tint).map_err(|why| why + " for the tint")?,
    })
}

fn sun_change(text: &str) -> Result<SunChange, String> {
    match text {
        "keep" => Ok(SunChange::Keep),
        "remove" => Ok(SunChange::Remove),
        stops => match exposure(stops) {
            Ok(0.0) => Ok(SunChange::Keep),
            Ok(stops) => Ok(SunChange::Stops(stops)),
            Err(_) => Err("expected keep, remove, or a number of stops from -64 to 64".into()),
        },
    }
}

impl AdjustArgs {
    /// Hands `--sun-at` to a sky that paints its own sun, and refuses options that are for another sky.
    pub fn place_sun(&mut self, sky: &mut SkyArgs) -> Result<(), Usage> {
        let is_stray_number =
            |path: &PathBuf| !path.exists() && finite(&path.to_string_lossy()).is_ok();
        if self.fill == Some(0.0) && sky.paths.iter().any(is_stray_number) {
            return Err(Usage("--fill takes its degrees after an equals sign, as in --fill=20"));
        }
        let place = self
            .sun_at
            .take_if(|place| place.pitch_deg.is_some() || sky.builtin == Some(Builtin::Clear));
        let turn = Reorientation { rotate: self.rotate.unwrap_or_default(), mirror: self.mirror };
        sky.place_sun(place.map(SunPlace::heading), turn)
    }

    pub fn adjustments(&self) -> Adjustments {
        Adjustments {
            mend_seams: self.mend_seams,
            fill: self.fill,
            white_balance: self.white_balance.unwrap_or_default(),
            sun: self.sun.unwrap_or_default(),
            exposure_ev: self.exposure.unwrap_or_default(),
            rotate: self.rotate.unwrap_or_default(),
            mirror: self.mirror,
            sun_at_deg: self.sun_at.map(|place| place.yaw_deg),
        }
    }

    /// The options that give `adjustments`. Floats print with enough digits to read back exactly.
    pub fn to_shell(adjustments: &Adjustments) -> Vec<String> {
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
        let (WhiteBalance { kelvin, tint }, Heading { yaw_deg, pitch_deg, roll_deg }) =
            (white_balance, rotate);
        let options =
            [
                mend_seams.then(|| "--mend-seams".into()),
                fill.map(|degrees| {
                    if degrees == 0.0 { "--fill".into() } else { format!("--fill={degrees}") }
                }),
                (white_balance != WhiteBalance::default())
                    .then(|| format!("--white-balance {kelvin},{tint}")),
                match sun {
                    SunChange::Keep => None,
                    SunChange::Remove => Some("--sun remove".into()),
                    SunChange::Stops(stops) => Some(format!("--sun {stops}")),
                },
                (exposure_ev != 0.0).then(|| format!("--exposure {exposure_ev}")),
                (rotate != Heading::default())
                    .then(|| format!("--rotate {yaw_deg},{pitch_deg},{roll_deg}")),
                mirror.then(|| "--mirror".into()),
                sun_at_deg.map(|yaw| format!("--sun-at {yaw}")),
            ];
        options.into_iter().flatten().collect()
    }
}
