//! Facts about the point under the pointer, and about the picked one.

use glam::{DVec2, DVec3, Mat4, Vec2};

use super::session::OpenSky;
use super::state::{Picked, State};
use welkin::camera::{Heading, Pose, Spaces};
use welkin::color::luminance;
use welkin::cube::Face;
use welkin::sky::TexelAt;
use welkin::view::MIDDLE_GREY;
use welkin::{Format, Named, Picture, Sky, View};

pub type Rows = Vec<(&'static str, String)>;

/// The face texel that is shown in a cube-space direction, with its level.
fn shown_texel(sky: &OpenSky, view: &View, direction: DVec3) -> (usize, TexelAt) {
    let levels = sky.prepared.levels.levels();
    let level = (view.sky.level.unwrap_or(0.0).round() as usize).min(levels.len() - 1);
    (level, Sky::from(levels[level].clone()).texel_toward(direction))
}

fn name_texel(at: TexelAt) -> String {
    format!("{} texel ({}, {})", Face::ALL[at.picture], at.x, at.y)
}

pub fn name_picked(state: &State, sky: &OpenSky) -> Option<String> {
    Some(match state.picked? {
        Picked::Object(hit) => state.scene.objects[hit.object].name.clone(),
        Picked::Sky(direction) => name_texel(shown_texel(sky, &state.view, direction).1),
    })
}

/// The sky at a screen position.
pub struct Probe {
    pub rows: Rows,
    /// The sky's light there, before exposure.
    pub luminance: f32,
}

pub fn probe(sky: &OpenSky, state: &State, at: Vec2) -> Option<Probe> {
    let view = &state.view;
    let direction = view.sky_at(at, state.size_px)?;
    let world = (view.sky.cube_from_world().transpose() * direction).normalize().as_vec3();
    let heading = Heading::toward(world);
    let (level, shown) = shown_texel(sky, view, direction);
    let levels = &sky.prepared.levels;
    let color = levels.levels()[level].get(shown).truncate() * levels.scale();
    let color = view.sky.white_balance * color;
    let viewing_ev = state.export_viewing_ev.unwrap_or(state.viewing_ev);
    let exposed = color * (view.sky.tone.exposure_ev - viewing_ev).exp2();
    let stops = (luminance(exposed) / MIDDLE_GREY).log2();
    let mut rows = vec![
        ("Luminance", light(&[luminance(exposed)])),
        ("EV", if stops.is_finite() { format!("{stops:+.2} from grey") } else { "black".into() }),
        ("Linear RGB", light(&exposed.to_array())),
    ];
    if let Some(original) =
        sky.original.as_ref().map(|original| &original.sky).filter(|sky| !sky.is_reduced())
    {
        let texel = original.texel_toward(direction);
        let stored = match original.levels().get(level) {
            Some(cube) if level > 0 && cube.size() == levels.levels()[level].size() => {
                stored_value(&cube.faces()[shown.picture], shown)
            }
            _ => stored_value(&original.pictures()[texel.picture], texel),
        };
        rows.push(("In the file", stored));
        if original.levels().is_empty() {
            rows.push(("File texel", format!("({}, {})", texel.x, texel.y)));
        }
    }
    rows.extend([
        ("Face", name_texel(shown)),
        ("Yaw, pitch", format!("{:.2}° {:.2}°", heading.yaw_deg, heading.pitch_deg)),
        ("Direction", numbers(&world.to_array())),
    ]);
    Some(Probe { rows, luminance: luminance(color) })
}

fn stored_value(picture: &Picture, at: TexelAt) -> String {
    let bytes = picture.texel_bytes(at.x, at.y);
    let integers: Vec<String> = match picture.format() {
        Format::Rgb8 | Format::Rgba8 => bytes.iter().map(u8::to_string).collect(),
        Format::Rgb16 | Format::Rgba16 => {
            bytes.as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair).to_string()).collect()
        }
        float => {
            return light(
                &picture.get(at.x, at.y).to_array()[..3 + usize::from(float.has_alpha())],
            );
        }
    };
    integers.join(" ")
}

/// Places the sky's box in the world, for a camera at `pose`.
pub fn world_from_box(view: &View, pose: &Pose) -> Mat4 {
    pose.world_from_view() * view.sky.view_from_box(pose.view_from_world())
}

/// The picked point in the five spaces of the camera, or of the frozen one.
pub fn spaces(state: &State) -> Option<Rows> {
    let view = state.frozen.unwrap_or(state.view);
    let Spaces { local, world, view, clip, screen } = match state.picked? {
        Picked::Object(hit) => view
            .camera(state.size_px)
            .ok()?
            .project(state.scene.objects[hit.object].world_from_local, hit.local),
        Picked::Sky(direction) => {
            let camera = view.sky_camera(state.size_px).ok()?;
            camera.project(
                world_from_box(&view, &camera.pose),
                (direction / direction.abs().max_element()).as_vec3(),
            )
        }
    };
    Some(vec![
        ("Local", numbers(&local.to_array())),
        ("World", numbers(&world.to_array())),
        ("View", numbers(&view.to_array())),
        ("Clip", numbers(&clip.to_array())),
        ("Screen", numbers(&screen.to_array())),
    ])
}

/// The cube-space directions of the texels that were cleaned on loading, with each one's fault.
pub fn invalid_texels(sky: &OpenSky) -> Vec<(&'static str, DVec3)> {
    let (Some(original), report) = (&sky.original, &sky.report) else { return Vec::new() };
    let original = &original.sky;
    let direction = |at: &TexelAt| {
        if original.levels().is_empty() {
            return original.cube_direction_of(*at);
        }
        // The places are as stored, and the solver may have moved their face since.
        let face = report.applied.destination_of(Face::ALL[at.picture]);
        let st =
            (DVec2::new(at.x as f64, at.y as f64) + 0.5) / original.face_size() as f64 * 2.0 - 1.0;
        face.point(report.applied[face].turn.apply(st))
    };
    report
        .invalid
        .kinds()
        .into_iter()
        .flat_map(|(kind, flaws)| flaws.places.iter().map(move |at| (kind, direction(at))))
        .collect()
}

/// Like [`numbers`], but dark values keep their digits.
fn light(values: &[f32]) -> String {
    let number = |&value: &f32| {
        if value > 0.0 && value < 0.01 { format!("{value:.1e}") } else { numbers(&[value]) }
    };
    values.iter().map(number).collect::<Vec<_>>().join(" ")
}

/// Three decimals, or fewer as they grow.
fn numbers(values: &[f32]) -> String {
    let number = |&value: &f32| match value.abs() {
        size if size >= 1e6 => format!("{value:.2e}"),
        size if size >= 1000.0 => format!("{value:.0}"),
        size if size >= 10.0 => format!("{value:.1}"),
        _ => format!("{:.3}", value + 0.0),
    };
    values.iter().map(number).collect::<Vec<_>>().join(" ")
}
