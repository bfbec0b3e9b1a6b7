//! Facts about the point under the pointer, and about the picked one.

use glam::{DVec2, DVec3, Mat4, Vec2};

use super::loader::Opened;
use super::state::{Picked, State};
use welkin::camera::{Heading, Pose, Spaces};
use welkin::cube::Face;
use welkin::sky::TexelAt;
use welkin::{Format, Named, Picture, View};

pub type Rows = Vec<(&'static str, String)>;

/// The face texel that is shown in a cube-space direction, with its level.
fn shown_texel(sky: &Opened, view: &View, direction: DVec3) -> (usize, TexelAt) {
    let levels = sky.levels.levels();
    let level = (view.sky.level.unwrap_or(0.0).round() as usize).min(levels.len() - 1);
    (level, levels[level].grid().texel_toward(direction))
}

fn name_texel(at: TexelAt) -> String {
    format!("{} texel ({}, {})", Face::ALL[at.picture], at.x, at.y)
}

pub fn name_picked(state: &State, sky: &Opened) -> Option<String> {
    Some(match state.picked? {
        Picked::Object(hit) => state.scene.objects[hit.object].name.clone(),
        Picked::Sky(direction) => name_texel(shown_texel(sky, &state.view, direction).1),
    })
}

/// The sky at a screen position.
pub fn probe(sky: &Opened, view: &View, at: Vec2, size_px: Vec2) -> Option<Rows> {
    let direction = view.sky_at(at, size_px)?;
    let world = (view.sky.cube_from_world().transpose() * direction).normalize().as_vec3();
    let (heading, (level, shown)) = (Heading::toward(world), shown_texel(sky, view, direction));
    let mut rows = vec![
        ("direction", numbers(&world.to_array())),
        ("yaw, pitch", format!("{:.2}° {:.2}°", heading.yaw_deg, heading.pitch_deg)),
        ("face", name_texel(shown)),
    ];
    let source = &sky.loaded.sky;
    let (picture, texel) = match source.levels().get(level) {
        Some(stored) => (&stored.faces()[shown.picture], shown),
        None if level > 0 => (&sky.levels.levels()[level].faces()[shown.picture], shown),
        None => {
            let texel = source.texel_toward(direction);
            rows.push(("in the file", format!("texel ({}, {})", texel.x, texel.y)));
            (&source.pictures()[0], texel)
        }
    };
    let color = picture.get(texel.x, texel.y);
    rows.extend([
        ("stored", stored_value(picture, texel)),
        ("linear", light(&color.to_array()[..3])),
    ]);
    Some(rows)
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
            .project(state.scene.objects[hit.object].world_from_local(), hit.local),
        Picked::Sky(direction) => {
            let camera = view.sky_camera(state.size_px).ok()?;
            camera.project(
                world_from_box(&view, &camera.pose),
                (direction / direction.abs().max_element()).as_vec3(),
            )
        }
    };
    Some(vec![
        ("local", numbers(&local.to_array())),
        ("world", numbers(&world.to_array())),
        ("view", numbers(&view.to_array())),
        ("clip", numbers(&clip.to_array())),
        ("screen", numbers(&screen.to_array())),
    ])
}

/// The cube-space directions of the texels that were cleaned on loading, with each one's fault.
pub fn invalid_texels(sky: &Opened) -> Vec<(&'static str, DVec3)> {
    let (grid, report) = (sky.loaded.sky.grid(), &sky.loaded.report);
    let direction = |at: &TexelAt| {
        if sky.loaded.sky.levels().is_empty() {
            return grid.centre_of(*at);
        }
        // The places are as stored, and the solver may have moved their face since.
        let face = report.applied.destination_of(Face::ALL[at.picture]);
        let st = (DVec2::new(at.x as f64, at.y as f64) + 0.5) / grid.size() * 2.0 - 1.0;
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
