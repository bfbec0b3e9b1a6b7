//! What the window can change of the built-in clear sky.

use welkin::camera::Heading;
use welkin::generate::ClearSky;

use crate::args::SkyArgs;
use crate::builtin::{Builtin, Canvas};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Daylight {
    pub sun_yaw_deg: f32,
    pub sun_pitch_deg: f32,
    pub haze: f32,
}

impl From<ClearSky> for Daylight {
    fn from(ClearSky { sun_yaw_deg, sun_pitch_deg, haze, .. }: ClearSky) -> Self {
        Self { sun_yaw_deg, sun_pitch_deg, haze }
    }
}

impl Default for Daylight {
    fn default() -> Self {
        ClearSky::default().into()
    }
}

impl Daylight {
    /// `None` unless `source` is the clear sky.
    pub fn of(source: &SkyArgs) -> Option<Self> {
        (source.builtin == Some(Builtin::Clear)).then(|| source.painting.recipe().clear.into())
    }

    /// The clear sky in this light, with the ground that `source` gives it.
    pub fn applied_to(self, mut source: SkyArgs, face_size: usize) -> SkyArgs {
        source.builtin = Some(Builtin::Clear);
        source.painting.sun = Some(Heading::new(self.sun_yaw_deg, self.sun_pitch_deg, 0.0));
        source.painting.haze = Some(self.haze).filter(|&haze| haze != Self::default().haze);
        source.painting.canvas = Canvas::cube(face_size);
        source
    }

    pub fn viewing_exposure_ev(self) -> f32 {
        let Self { sun_yaw_deg, sun_pitch_deg, haze } = self;
        ClearSky { sun_yaw_deg, sun_pitch_deg, haze, ..ClearSky::default() }.viewing_exposure_ev()
    }
}
