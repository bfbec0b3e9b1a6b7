//! Lines and labels that lie on the sky and the scene.

use egui::{Align2, Color32, FontId, Pos2, Stroke};
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::style::{ACCENT, BAD, CARD, CAUTION, GOOD, TEXT};
use crate::viewer::inspect::{invalid_texels, world_from_box};
use crate::viewer::session::OpenSky;
use crate::viewer::state::{Picked, SUN_REACH_POINTS, State, Tool};
use welkin::camera::{Camera, Heading, screen_from_ndc};
use welkin::cube::{Edge, Face};
use welkin::sky::Arrangement;
use welkin::view::{Shading, Unfold};
use welkin::{Named, View};

/// `pointer` is set while it is over the sky.
pub fn show(context: &egui::Context, state: &State, sky: &OpenSky, pointer: Option<Vec2>) {
    let Ok(camera) = state.view.camera(state.size_px) else { return };
    let canvas = Canvas {
        painter: context.layer_painter(egui::LayerId::background()),
        view: state.view,
        camera,
    };
    if state.shown.edges || state.shown.seams {
        edges(&canvas, sky, state.shown.seams);
    }
    if state.shown.edges {
        face_names(&canvas, sky);
    }
    if state.view.sky.shading == Shading::Clipped {
        let invalid = invalid_texels(sky);
        // They come in clusters, so only the first of each kind in sight is named.
        let mut named = "";
        for (kind, at) in
            invalid.iter().filter_map(|&(kind, direction)| Some((kind, canvas.on_sky(direction)?)))
        {
            let is_in_sight = at.cmpge(Vec2::ZERO).all() && at.cmple(state.size_px).all();
            let is_first = is_in_sight && std::mem::replace(&mut named, kind) != kind;
            canvas.mark(Some(at), if is_first { kind } else { "" }, Color32::MAGENTA);
        }
    }
    if let Some(frozen) = &state.frozen {
        frozen_camera(&canvas, state, frozen);
    }
    match state.picked {
        Some(Picked::Sky(direction)) => canvas.mark(canvas.on_sky(direction), "", CAUTION),
        Some(Picked::Object(hit)) if state.view.shows_objects() => {
            canvas.mark(
                canvas.in_world(
                    state.scene.objects[hit.object].world_from_local.transform_point3(hit.local),
                ),
                "",
                TEXT,
            );
        }
        _ => {}
    }
    canvas.mark(state.mouse_look.then_some(state.size_px / 2.0), "", TEXT);
    if state.shown.guide || state.tool.is_like(Tool::Level(None)) {
        guide(&canvas);
    }
    if let Tool::Level(Some(first)) = state.tool {
        canvas.mark(canvas.on_sky(first), "", CAUTION);
    }
    let is_on_sun = pointer.is_some_and(|at| state.is_on_sun(at));
    if let Some(at) = state.sun_marker().filter(|_| state.shown.panel || is_on_sun) {
        sun(&canvas, at, is_on_sun);
    }
    match state.tool {
        _ if pointer.is_none() => {}
        Tool::Level(_) | Tool::Grey => context.set_cursor_icon(egui::CursorIcon::Crosshair),
        Tool::Look if !is_on_sun => {}
        Tool::Look | Tool::Turn => context.set_cursor_icon(egui::CursorIcon::Grab),
    }
}

/// The true horizon, with uprights along it. They stay put while the sky turns.
fn guide(canvas: &Canvas) {
    const UPRIGHT_GAP_DEG: usize = 15;
    const UPRIGHT_HEIGHT_DEG: f64 = 20.0;
    let cube_from_world = canvas.view.sky.cube_from_world();
    let toward = |yaw_deg: f64, pitch_deg: f64| {
        cube_from_world * Heading::new(yaw_deg as f32, pitch_deg as f32, 0.0).forward().as_dvec3()
    };
    for yaw_deg in (0..360).step_by(UPRIGHT_GAP_DEG).map(f64::from) {
        let height = |along: f64| (along + 1.0) / 2.0 * UPRIGHT_HEIGHT_DEG;
        canvas.sky_line(|along| toward(yaw_deg, height(along)), ACCENT.gamma_multiply(0.6));
        canvas
            .sky_line(|along| toward(yaw_deg + along * UPRIGHT_GAP_DEG as f64 / 2.0, 0.0), ACCENT);
    }
}

/// A ring that can be dragged. It is thin until the pointer is on it.
fn sun(canvas: &Canvas, at: Vec2, is_under_pointer: bool) {
    let width = if is_under_pointer { 2.5 } else { 1.2 };
    for stroke in
        [Stroke::new(width + 1.5, Color32::from_black_alpha(70)), Stroke::new(width, CAUTION)]
    {
        canvas.painter.circle_stroke(
            canvas.position(at),
            SUN_REACH_POINTS - stroke.width / 2.0,
            stroke,
        );
    }
}

fn edges(canvas: &Canvas, sky: &OpenSky, with_error: bool) {
    for &edge in Edge::all() {
        let seam = sky.prepared.seams.at(edge, &Arrangement::default());
        let color = if !with_error {
            TEXT
        } else if seam.joins() {
            GOOD
        } else {
            BAD
        };
        // An unfolded cross shows an edge once for each of its faces.
        let sides = if canvas.view.sky.unfold == Some(Unfold::Cross) { 2 } else { 1 };
        for &(face, side) in &edge.0[..sides] {
            let point = |along: f64| face.point(side.point(along, 1.0) * (1.0 - 1e-7));
            canvas.sky_line(point, color);
            if with_error {
                let place = face.point(side.point(0.0, if sides == 2 { 0.88 } else { 1.0 - 1e-7 }));
                canvas.label(canvas.on_sky(place), &format!("{:.1}", seam.step), color);
            }
        }
    }
}

fn face_names(canvas: &Canvas, sky: &OpenSky) {
    let report = &sky.report;
    for &face in Face::ALL {
        let stored = report.stored_name(report.applied[face].source);
        let (text, color) = match report.applied.change_at(face) {
            Some(change) => (format!("{face}\n{stored}\n{change}"), CAUTION),
            None if stored != face.name() => (format!("{face}\n{stored}"), TEXT),
            None => (stored, TEXT),
        };
        // A panorama's poles and wrap lie on its border, where a label would be cut.
        let is_panorama = canvas.view.sky.unfold == Some(Unfold::Equirect);
        let st = match face {
            Face::Py if is_panorama => DVec2::new(0.0, 0.4),
            Face::Ny if is_panorama => DVec2::new(0.0, -0.4),
            Face::Nz if is_panorama => DVec2::new(0.4, 0.0),
            _ => DVec2::ZERO,
        };
        canvas.label(canvas.on_sky(face.point(st)), &text, color);
    }
}

/// The frozen camera's frustum out to its orbit's target and beyond, its box, and what it culls.
fn frozen_camera(canvas: &Canvas, state: &State, frozen: &View) {
    let Ok(camera) = frozen.camera(state.size_px) else { return };
    for edge in Edge::all() {
        let [from, to] = [-1.0, 1.0].map(|along| {
            world_from_box(frozen, &camera.pose).transform_point3(edge.point(along).as_vec3())
        });
        canvas.world_line(from, to, ACCENT);
    }
    let corner = |index: usize, distance: f32| {
        let ndc = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]][index % 4];
        camera.pose.world_from_view().transform_point3(camera.lens.point_at(ndc.into(), distance))
    };
    let (near, far) = (0.05, 1.25 * frozen.distance);
    for index in 0..4 {
        canvas.world_line(corner(index, near), corner(index, far), CAUTION);
        for distance in [near, far] {
            canvas.world_line(corner(index, distance), corner(index + 1, distance), CAUTION);
        }
    }
    canvas.mark(canvas.in_world(camera.pose.position), "camera", CAUTION);
    for object in state
        .scene
        .objects
        .iter()
        .filter(|object| state.view.shows_objects() && !object.may_be_seen(&camera.frustum()))
    {
        canvas.mark(canvas.in_world(object.bounding_sphere().centre), "culled", BAD);
    }
}

/// Draws at positions in physical pixels.
struct Canvas {
    painter: egui::Painter,
    view: View,
    camera: Camera,
}

impl Canvas {
    fn position(&self, at: Vec2) -> Pos2 {
        egui::pos2(at.x, at.y) / self.painter.pixels_per_point()
    }

    fn on_sky(&self, direction: DVec3) -> Option<Vec2> {
        self.view.screen_of(direction, self.camera.size_px)
    }

    fn in_world(&self, point: Vec3) -> Option<Vec2> {
        let spaces = self.camera.project(glam::Mat4::IDENTITY, point);
        (spaces.view.z < 0.0).then(|| spaces.screen.truncate())
    }

    /// A dark line lies under each, so that it shows on any sky.
    fn lines(&self, segments: &[[Vec2; 2]], color: Color32) {
        for stroke in [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.5, color)] {
            for ends in segments {
                self.painter.line_segment(ends.map(|end| self.position(end)), stroke);
            }
        }
    }

    /// The curve that `point` traces from -1 to 1.
    fn sky_line(&self, point: impl Fn(f64) -> DVec3, color: Color32) {
        const STEPS: usize = 48;
        let places: Vec<_> = (0..=STEPS)
            .map(|step| self.on_sky(point(2.0 * step as f64 / STEPS as f64 - 1.0)))
            .collect();
        let wraps = |[from, to]: &[Vec2; 2]| {
            self.view.sky.unfold.is_some()
                && from.distance(*to) > self.camera.size_px.min_element() / 4.0
        };
        let segments: Vec<_> = places
            .windows(2)
            .filter_map(|pair| Some([pair[0]?, pair[1]?]))
            .filter(|ends| !wraps(ends))
            .collect();
        self.lines(&segments, color);
    }

    fn world_line(&self, from: Vec3, to: Vec3, color: Color32) {
        const NEAR_Z: f32 = -0.05;
        let [from, to] =
            [from, to].map(|end| self.camera.pose.view_from_world().transform_point3(end));
        if from.z.min(to.z) >= NEAR_Z {
            return;
        }
        let on_screen = |end: Vec3, other: Vec3| {
            let in_front = if end.z > NEAR_Z {
                end.lerp(other, (end.z - NEAR_Z) / (end.z - other.z))
            } else {
                end
            };
            screen_from_ndc(
                self.camera.lens.clip_from_view().project_point3(in_front).truncate(),
                self.camera.size_px,
            )
        };
        self.lines(&[[on_screen(from, to), on_screen(to, from)]], color);
    }

    fn label(&self, at: Option<Vec2>, text: &str, color: Color32) {
        let Some(at) = at.filter(|_| !text.is_empty()) else { return };
        let galley = self.painter.layout_no_wrap(text.into(), FontId::proportional(13.0), color);
        let place = Align2::CENTER_CENTER.anchor_size(self.position(at), galley.size());
        self.painter.rect_filled(place.expand2(egui::vec2(5.0, 2.0)), 4, CARD);
        self.painter.galley(place.min, galley, color);
    }

    /// A ring, with any text above it.
    fn mark(&self, at: Option<Vec2>, text: &str, color: Color32) {
        let Some(at) = at else { return };
        for stroke in [Stroke::new(3.5, CARD), Stroke::new(1.5, color)] {
            self.painter.circle_stroke(self.position(at), 7.0 - stroke.width / 2.0, stroke);
        }
        self.label(Some(at - Vec2::Y * 20.0 * self.painter.pixels_per_point()), text, color);
    }
}
