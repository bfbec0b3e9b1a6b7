//! The options that set a [`View`].

use std::path::{Path, PathBuf};

use glam::Vec2;
use welkin::adjust::Adjustments;
use welkin::camera::{DepthDirection, Heading, Lens, Pose, Rig, Tour, TourMotion};
use welkin::color::{Primaries, Tone, ToneCurve};
use welkin::cube::CUBE_FROM_WORLD;
use welkin::view::{
    HiddenFaces, LensKind, Magnifier, Mode, SceneKind, Shading, SkyStyle, Unfold, View,
};

use super::{AdjustArgs, SkyArgs, Usage, choice, finite, three_numbers, within};
use crate::still_life;

/// Objects are seen from a little above, so that their shadows show.
const OBJECTS_PITCH_DEG: f32 = -7.0;

/// The height that the sky was taken from, or none for no ground.
#[derive(Clone, Copy, Debug, PartialEq)]
struct GroundHeight(Option<f32>);

#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(next_help_heading = "View")]
pub struct ViewArgs {
    /// Which skybox draws it
    #[arg(long, default_value_t, value_parser = choice::<Mode>())]
    mode: Mode,
    /// Degrees to the right [default: 0]
    #[arg(long, value_name = "D", value_parser = finite, allow_hyphen_values = true)]
    yaw: Option<f32>,
    /// Degrees up [default: 0, or -7 with objects]
    #[arg(long, value_name = "D", value_parser = finite, allow_hyphen_values = true)]
    pitch: Option<f32>,
    /// Degrees clockwise
    #[arg(long, value_name = "D", default_value_t, value_parser = finite, allow_hyphen_values = true)]
    roll: f32,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "D", value_parser = field_of_view, allow_hyphen_values = true)]
    fov: Option<f32>,
    /// What stands in front of the sky [default: objects, or none when a SKY is given]
    #[arg(long, value_parser = choice::<SceneKind>())]
    scene: Option<SceneKind>,
    /// Show a .glb or .gltf model in place of the still life
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Lay the sky's lower half on a floor this far below where it was taken [default: 3 with objects]
    #[arg(long, value_name = "HEIGHT|none", value_parser = ground_height, allow_hyphen_values = true, conflicts_with_all = ["box_half_size", "tour"])]
    ground: Option<GroundHeight>,
    /// How an HDR sky is brought into range
    #[arg(long, value_name = "CURVE", default_value_t, value_parser = choice::<ToneCurve>())]
    tone_curve: ToneCurve,

    /// The eye [default: the centre, or on the orbit round the objects]
    #[arg(long, value_name = "X,Y,Z", value_parser = three_numbers, allow_hyphen_values = true, help_heading = "Camera")]
    position: Option<[f32; 3]>,
    /// The orbit's radius, which also sets the orthographic scale
    #[arg(long, default_value_t = View::default().distance, value_parser = within(Rig::MIN_DISTANCE..=Rig::MAX_DISTANCE), help_heading = "Camera")]
    distance: f32,
    /// The projection
    #[arg(long, default_value_t, help_heading = "Camera", value_parser = choice::<LensKind>())]
    lens: LensKind,
    /// The depth buffer's direction
    #[arg(long, default_value_t, help_heading = "Camera", value_parser = choice::<DepthDirection>())]
    depth: DepthDirection,
    /// Draw the sky on a finite box, with parallax
    #[arg(long = "box", value_name = "HALF_SIZE", value_parser = within(0.1..=1e6), help_heading = "Camera")]
    box_half_size: Option<f32>,
    /// Circle inside a finite box
    #[arg(long, value_name = "MOTION", conflicts_with_all = ["yaw", "pitch", "roll", "position"], help_heading = "Camera", value_parser = choice::<TourMotion>())]
    tour: Option<TourMotion>,
    /// The tour's degrees a second
    #[arg(long, value_name = "D", default_value_t = Tour::SPEED_DEG_PER_S, value_parser = within(-720.0..=720.0), allow_hyphen_values = true, requires = "tour", help_heading = "Camera")]
    tour_speed: f32,
    /// Start this far into the tour
    #[arg(long, value_name = "SECONDS", default_value_t, value_parser = within(0.0..=1e6), requires = "tour", help_heading = "Camera")]
    time: f32,

    /// What the sky is painted with
    #[arg(long, default_value_t, help_heading = "Inspecting", value_parser = choice::<Shading>())]
    shading: Shading,
    /// See the box from outside, with its far faces removed this way
    #[arg(long, value_name = "HOW", help_heading = "Inspecting", value_parser = choice::<HiddenFaces>())]
    outside: Option<HiddenFaces>,
    /// Lay the sky flat
    #[arg(long, value_name = "SHAPE", help_heading = "Inspecting", value_parser = choice::<Unfold>())]
    unfold: Option<Unfold>,
    /// Magnify the flat sky round a place in it, from 0,0 at its top left to 1,1
    #[arg(long, value_name = "ZOOM,X,Y", value_parser = magnifier, requires = "unfold", help_heading = "Inspecting")]
    magnify: Option<Magnifier>,
    /// Show texels as squares
    #[arg(long, help_heading = "Inspecting")]
    unfiltered: bool,
    /// Show one mip level
    #[arg(long, value_name = "N", value_parser = within(0.0..=31.0), help_heading = "Inspecting")]
    level: Option<f32>,
    /// Show the sky as a surface of this roughness reflects it
    #[arg(long, value_name = "R", value_parser = within(0.0..=1.0), conflicts_with = "level", help_heading = "Inspecting")]
    roughness: Option<f32>,
    /// Highlight an object, counted from 0
    #[arg(long, value_name = "N", help_heading = "Inspecting")]
    select: Option<usize>,

    #[command(flatten)]
    adjust: AdjustArgs,
}

fn ground_height(text: &str) -> Result<GroundHeight, String> {
    if text == "none" {
        return Ok(GroundHeight(None));
    }
    let height = within(0.01..=10_000.0)(text).map_err(|why| why + ", or none")?;
    Ok(GroundHeight(Some(height)))
}

fn magnifier(text: &str) -> Result<Magnifier, String> {
    let [zoom, x, y] = three_numbers(text)?;
    let is_inside = [x, y].iter().all(|place| (0.0..=1.0).contains(place));
    if is_inside && (1.0..=Magnifier::MAX_ZOOM).contains(&zoom) {
        Ok(Magnifier { zoom, centre: Vec2::new(x, y) })
    } else {
        Err(format!("expected a zoom from 1 to {}, then x and y from 0 to 1", Magnifier::MAX_ZOOM))
    }
}

fn field_of_view(text: &str) -> Result<f32, String> {
    let degrees = finite(text)?;
    Lens::perspective(degrees, 1.0, 1.0, 2.0).map(|_| degrees).map_err(|error| error.to_string())
}

impl ViewArgs {
    /// See [`AdjustArgs::place_sun`].
    pub fn place_sun(&mut self, sky: &mut SkyArgs) -> Result<(), Usage> {
        self.adjust.place_sun(sky)
    }

    pub fn adjustments(&self) -> Adjustments {
        self.adjust.adjustments()
    }

    pub fn model(&self) -> Option<&Path> {
        self.model.as_deref()
    }

    /// These options, looking where the sky's file asks, unless they aim the camera or the sun.
    pub fn starting_at(&self, heading: Heading) -> Self {
        let Adjustments { rotate, mirror, sun_at_deg, .. } = self.adjustments();
        if self.yaw.is_some() || self.tour.is_some() || sun_at_deg.is_some() {
            return self.clone();
        }
        // What the file points at goes round with the sky.
        let turned = SkyStyle { rotate, mirror, ..SkyStyle::default() }.cube_from_world();
        let toward = turned.transpose() * CUBE_FROM_WORLD * heading.forward().as_dvec3();
        let heading = Heading::toward(toward.as_vec3());
        let yaw = Some(heading.yaw_deg);
        let has_objects = self.model.is_some() || self.scene == Some(SceneKind::Objects);
        let pitch = self.pitch.or((!has_objects).then_some(heading.pitch_deg));
        Self { yaw, pitch, ..self.clone() }
    }

    /// The tour that was asked for, at its starting time.
    pub fn tour(&self) -> Option<Tour> {
        let mut tour = Tour::new(self.tour?, self.tour_speed);
        tour.advance(self.time);
        Some(tour)
    }

    /// The view. Its style has the adjustments that need no new sky: colour, turn and mirror.
    pub fn view(&self, sky: &SkyArgs) -> View {
        let shows_off = self.model.is_some() || sky.paths.is_empty() && self.tour.is_none();
        let scene =
            self.scene.unwrap_or(if shows_off { SceneKind::Objects } else { SceneKind::None });
        let pitch =
            self.pitch.unwrap_or(if scene == SceneKind::Objects { OBJECTS_PITCH_DEG } else { 0.0 });
        let has_floor = scene == SceneKind::Objects && self.box_half_size.is_none();
        let usual_height = GroundHeight(has_floor.then_some(still_life::GROUND_HEIGHT));
        let GroundHeight(height) = self.ground.unwrap_or(usual_height);
        let adjustments = self.adjustments();
        let view = View {
            pose: Pose {
                heading: Heading::new(self.yaw.unwrap_or(0.0), pitch, self.roll),
                position: self.position.unwrap_or_default().into(),
            },
            distance: self.distance,
            fov_deg: self
                .fov
                .or(self.tour.map(|_| Tour::FOV_DEG))
                .unwrap_or(View::default().fov_deg),
            lens: self.lens,
            depth: self.depth,
            sky: SkyStyle {
                mode: self.mode,
                tone: Tone { exposure_ev: adjustments.exposure_ev, curve: self.tone_curve },
                white_balance: adjustments.white_balance.matrix(Primaries::SRGB),
                rotate: adjustments.rotate,
                mirror: adjustments.mirror,
                ground: height.map(|height| still_life::ground(scene, height)),
                box_half_size: self.box_half_size.or(self.tour.map(|_| Tour::BOX_HALF_SIZE)),
                outside: self.outside,
                shading: self.shading,
                unfiltered: self.unfiltered,
                level: self.level,
                unfold: self.unfold,
                magnifier: self.magnify.unwrap_or_default(),
                ..SkyStyle::default()
            },
            roughness: self.roughness,
            scene,
            selected: self.select,
        };
        self.turned(view, 0.0)
    }

    /// A view after so many degrees of a full turn, or of the tour's lap.
    pub fn turned(&self, mut view: View, turn_deg: f32) -> View {
        view.pose.heading.yaw_deg += turn_deg;
        if self.position.is_none() {
            view.pose.position = view.home_position();
        }
        if let Some(mut tour) = self.tour() {
            // At a degree a second, time is the angle.
            tour.speed_deg_per_s = 1f32.copysign(self.tour_speed);
            tour.advance(turn_deg);
            view.pose = tour.pose();
        }
        view
    }
}

#[cfg(feature = "viewer")]
impl ViewArgs {
    /// Whether the user chose where to look.
    pub fn is_aimed(&self) -> bool {
        self.yaw.is_some() || self.pitch.is_some() || self.tour.is_some()
    }

    /// The options that give `view`, apart from its adjustments, which [`AdjustArgs::to_shell`] gives.
    /// Floats print with enough digits to read back exactly.
    pub fn to_shell(view: &View) -> String {
        fn unless<T: PartialEq>(usual: T, value: T) -> Option<T> {
            (value != usual).then_some(value)
        }
        fn option(name: &str, value: Option<impl std::fmt::Display>) -> Option<String> {
            value.map(|value| format!("--{name} {value}"))
        }
        let View {
            pose: Pose { position, heading },
            distance,
            fov_deg,
            lens,
            depth,
            sky,
            roughness,
            scene,
            selected,
        } = *view;
        let SkyStyle {
            mode,
            tone,
            white_balance: _,
            rotate: _,
            mirror: _,
            ground,
            backdrop: _,
            box_half_size,
            outside,
            shading,
            unfiltered,
            level,
            unfold,
            magnifier,
        } = sky;
        let (usual, triple) = (View::default(), |[a, b, c]: [f32; 3]| format!("{a},{b},{c}"));
        let height = match ground {
            Some(ground) => Some(ground.height.to_string()),
            None => (scene == SceneKind::Objects).then(|| "none".into()),
        };
        let magnified = unfold.and(unless(Magnifier::default(), magnifier));
        let options = [
            option("mode", Some(mode)),
            option("scene", Some(scene)),
            option("yaw", Some(heading.yaw_deg)),
            option("pitch", Some(heading.pitch_deg)),
            option("roll", unless(0.0, heading.roll_deg)),
            option("fov", Some(fov_deg)),
            option(
                "position",
                unless(view.home_position(), position).map(|position| triple(position.into())),
            ),
            option("distance", unless(usual.distance, distance)),
            option("lens", unless(usual.lens, lens)),
            option("depth", unless(usual.depth, depth)),
            option("tone-curve", unless(usual.sky.tone.curve, tone.curve)),
            option("ground", height.filter(|_| box_half_size.is_none())),
            option("box", box_half_size),
            option("outside", outside),
            option("shading", unless(usual.sky.shading, shading)),
            option("unfold", unfold),
            option(
                "magnify",
                magnified.map(|part| triple([part.zoom, part.centre.x, part.centre.y])),
            ),
            option("level", level.filter(|_| roughness.is_none())),
            option("roughness", roughness),
            option("select", selected),
            unfiltered.then(|| "--unfiltered".into()),
        ];
        options.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
