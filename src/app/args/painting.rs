//! The options of the built-in skies that are painted on request.

use welkin::camera::Heading;
use welkin::color::linear_from_srgb;
use welkin::generate::{ClearSky, Gradient};
use welkin::glam::Vec3;

use super::{Usage, within};
use crate::builtin::{Builtin, Canvas, Recipe};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "A sky from nothing")]
pub struct PaintingArgs {
    /// The haze of --builtin clear, from a mountain top to a city [default: 0.2]
    #[arg(long, value_name = "0..1", value_parser = within(0.0..=1.0), allow_hyphen_values = true)]
    pub haze: Option<f32>,
    /// The ground of --builtin clear, in hex
    #[arg(long, value_name = "RRGGBB", value_parser = color)]
    pub ground_color: Option<[u8; 3]>,
    /// The colours of --builtin gradient, in hex
    #[arg(long, value_name = "TOP,HORIZON,GROUND", value_parser = gradient)]
    pub colors: Option<Gradient>,
    /// Where the clear sky's sun is, before the sky is turned. `--sun-at` sets it.
    #[arg(skip)]
    pub sun: Option<Heading>,
    #[arg(skip)]
    pub canvas: Canvas,
}

fn color(text: &str) -> Result<[u8; 3], String> {
    let digits = text.trim().trim_start_matches('#');
    let levels: Option<Vec<u8>> =
        digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    match levels.as_deref() {
        Some(&[red, green, blue]) => Ok([red, green, blue].map(|level| 17 * level)),
        Some(levels @ [_, _, _, _, _, _]) => {
            Ok([0, 2, 4].map(|at| 16 * levels[at] + levels[at + 1]))
        }
        _ => Err(format!("expected a colour in hex, such as 2f6bc4, and not `{text}`")),
    }
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("{red:02x}{green:02x}{blue:02x}")
}

fn gradient(text: &str) -> Result<Gradient, String> {
    match text.split(',').map(color).collect::<Result<Vec<_>, _>>()?[..] {
        [top, horizon, ground] => Ok(Gradient { top, horizon, ground }),
        _ => Err("expected three colours, such as 2f6bc4,cfe0ee,5a544c".into()),
    }
}

impl PaintingArgs {
    /// Refuses options that `builtin` has no use for.
    pub fn check(&self, builtin: Option<Builtin>) -> Result<(), Usage> {
        Err(Usage(match builtin {
            Some(Builtin::Clear) if self.colors.is_none() => return Ok(()),
            _ if self.colors.is_some() && builtin != Some(Builtin::Gradient) => {
                "--colors is for --builtin gradient"
            }
            _ if self.sun.is_some() => {
                "only the sun of --builtin clear can be raised or lowered; give --sun-at just a yaw"
            }
            _ if self.haze.is_some() || self.ground_color.is_some() => {
                "--haze and --ground-color are for --builtin clear"
            }
            _ => return Ok(()),
        }))
    }

    pub fn recipe(&self) -> Recipe {
        let usual = ClearSky::default();
        let reflectance = |color: [u8; 3]| {
            Vec3::from(color.map(|level| linear_from_srgb(f32::from(level) / 255.0)))
        };
        let clear = ClearSky {
            sun_yaw_deg: self.sun.map_or(usual.sun_yaw_deg, |sun| sun.yaw_deg),
            sun_pitch_deg: self.sun.map_or(usual.sun_pitch_deg, |sun| sun.pitch_deg),
            haze: self.haze.unwrap_or(usual.haze),
            ground_color: self.ground_color.map_or(usual.ground_color, reflectance),
        };
        Recipe { clear, gradient: self.colors.unwrap_or_default(), canvas: self.canvas }
    }

    /// The options that give this again, all but the sun's place.
    pub fn to_shell(self) -> impl Iterator<Item = String> {
        let colors = |Gradient { top, horizon, ground }| {
            format!("--colors {}", [top, horizon, ground].map(hex).join(","))
        };
        let options = [
            self.haze.map(|haze| format!("--haze {haze}")),
            self.ground_color.map(|color| format!("--ground-color {}", hex(color))),
            self.colors.map(colors),
        ];
        options.into_iter().flatten()
    }
}
