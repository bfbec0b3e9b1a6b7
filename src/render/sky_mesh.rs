//! The triangles that a sky is drawn on.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::Named;
use crate::camera::ndc_from_screen;
use crate::cube::Face;
use crate::gpu::{SQUARE, StripLayout, pipeline};
use crate::view::{Ground, Unfold};

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SkyVertex {
    position: Vec3,
    uv: Vec2,
    flat: Vec2,
    face: f32,
}

pub(super) const BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<SkyVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x2, 3 => Float32],
})];

/// Which triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SkyMesh {
    /// 36 vertices that face inward, each with its place in the strip and in the cross.
    Box,
    /// The box, cut level at the horizon and through the band below it. This is up in cube space.
    CutBox(DVec3),
    /// A sphere laid out as a panorama. It has no faces, so only the cube texture can be drawn on it.
    Panorama,
    /// The faces as they lie in the strip texture, or with `None` the cube's six layers.
    Chart(Option<StripLayout>),
}

/// A [`SkyMesh`] on the GPU.
#[derive(Clone, Debug)]
pub(super) struct SkyBuffer {
    pub vertices: wgpu::Buffer,
    /// The vertices that lie on the ground, and those before them that do not.
    pub floor: Range<u32>,
    pub rest: Range<u32>,
}

impl SkyMesh {
    pub fn upload(self, device: &wgpu::Device) -> SkyBuffer {
        let [rest, floor] = match self {
            Self::Box => [whole_box(), Vec::new()],
            Self::CutBox(up) => cut_box(up),
            Self::Panorama => [panorama(), Vec::new()],
            Self::Chart(strip) => [chart(strip), Vec::new()],
        };
        let (split, all) = (rest.len() as u32, [rest, floor].concat());
        let vertices = pipeline::filled_buffer(device, "sky", wgpu::BufferUsages::VERTEX, &all);
        SkyBuffer { vertices, rest: 0..split, floor: split..all.len() as u32 }
    }
}

/// The vertex at a point of a face, from (0, 0) at its top left, that is put at `place` when flat.
fn on_face(face: Face, point: DVec2, place: DVec2) -> SkyVertex {
    SkyVertex {
        position: face.point(point * 2.0 - 1.0).as_vec3(),
        uv: DVec2::new(point.x, (point.y + f64::from(face as u8)) / 6.0).as_vec2(),
        flat: ndc_from_screen(place.as_vec2(), Vec2::ONE),
        face: f32::from(face as u8),
    }
}

fn whole_box() -> Vec<SkyVertex> {
    let face = |&face: &Face| {
        SQUARE.map(|corner| on_face(face, corner, Unfold::in_cross(face, corner * 2.0 - 1.0)))
    };
    Face::ALL.iter().flat_map(face).collect()
}

/// The triangles above the horizon, and those below.
fn cut_box(up: DVec3) -> [Vec<SkyVertex>; 2] {
    // The band's easing is straight within a slice, and this many leave no bend that shows.
    const SLICES: u32 = 16;
    let band = (0..=SLICES).map(|cut| f64::from(Ground::HORIZON_BAND * cut as f32 / SLICES as f32));
    // No corner of the box is as much as 2 above or below its centre.
    let cuts: Vec<f64> = [-2.0].into_iter().chain(band).chain([2.0]).collect();
    let mut halves = [Vec::new(), Vec::new()];
    for (slice, &face) in
        cuts.windows(2).flat_map(|slice| Face::ALL.iter().map(move |face| (slice, face)))
    {
        let drop = |point: DVec2| -face.point(point * 2.0 - 1.0).dot(up);
        let square = vec![DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X];
        let polygon =
            clipped(&clipped(&square, |at| drop(at) - slice[0]), |at| slice[1] - drop(at));
        for corner in 2..polygon.len() {
            let triangle =
                [0, corner - 1, corner].map(|at| on_face(face, polygon[at], DVec2::ZERO));
            halves[usize::from(slice[0] >= 0.0)].extend(triangle);
        }
    }
    halves
}

/// The part of a convex polygon where a linear function is not negative. In double precision, two
/// faces agree on a cut of their shared edge to the last bit of a float, so no crack opens.
fn clipped(polygon: &[DVec2], inside: impl Fn(DVec2) -> f64) -> Vec<DVec2> {
    let mut kept = Vec::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        if inside(from) >= 0.0 {
            kept.push(from);
        }
        if inside(from) * inside(to) < 0.0 {
            kept.push(from + (to - from) * (inside(from) / (inside(from) - inside(to))));
        }
    }
    kept
}

fn panorama() -> Vec<SkyVertex> {
    const CELLS: [usize; 2] = [128, 64];
    let cell = |index: usize| {
        let first = DVec2::new((index % CELLS[0]) as f64, (index / CELLS[0]) as f64);
        SQUARE.map(|corner| {
            let place = (first + corner) / DVec2::from(CELLS.map(|count| count as f64));
            let position = Unfold::UNIT_PANORAMA.direction(0, place).as_vec3();
            SkyVertex { position, ..on_face(Face::Px, DVec2::ZERO, place) }
        })
    };
    (0..CELLS[0] * CELLS[1]).flat_map(cell).collect()
}

/// How a skybox's texture is laid out, for a picture of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureChart {
    /// The picture's width over its height.
    pub aspect: f32,
    /// Each full-size face's top left and bottom right, from (0, 0) to (1, 1).
    pub faces: [[Vec2; 2]; 6],
}

impl TextureChart {
    /// The cube's layers lie in two columns, with gaps of this share of a layer.
    const GAP: f64 = 0.08;
    const LAYERS_SIZE: DVec2 = DVec2::new(2.0 + Self::GAP, 3.0 + 2.0 * Self::GAP);

    pub(super) fn new(strip: Option<StripLayout>) -> Self {
        let size = Self::size(strip);
        let faces = Face::each(|face| Self::corners(strip, 0, face).map(|at| at.as_vec2()));
        Self { aspect: (size.x / size.y) as f32, faces }
    }

    fn size(strip: Option<StripLayout>) -> DVec2 {
        strip.map_or(Self::LAYERS_SIZE, |strip| strip.size().map(|side| side as f64).into())
    }

    /// A face with its border.
    fn corners(strip: Option<StripLayout>, level: usize, face: Face) -> [DVec2; 2] {
        let (first, edge) = match strip {
            Some(strip) => {
                let origin = strip.origin(level, face).map(|texels| texels as f64);
                (DVec2::from(origin), ((strip.face_size >> level) + 2) as f64)
            }
            None => {
                let cell = DVec2::new((face as u8 % 2).into(), (face as u8 / 2).into());
                (cell * (1.0 + Self::GAP), 1.0)
            }
        };
        [first, first + edge].map(|corner| corner / Self::size(strip))
    }
}

fn chart(strip: Option<StripLayout>) -> Vec<SkyVertex> {
    // A border of one texel would not show, so it is drawn as at least this share of its face.
    const LEAST_BORDER: f64 = 0.025;
    let mut vertices = Vec::new();
    for level in 0..strip.map_or(1, |strip| strip.levels()) {
        let true_border = |strip: StripLayout| 1.0 / ((strip.face_size >> level) + 2) as f64;
        let border = strip.map_or(0.0, |strip| true_border(strip).max(LEAST_BORDER));
        for &face in Face::ALL {
            let [first, last] = TextureChart::corners(strip, level, face);
            let at = |corner: DVec2, inset: f64| {
                on_face(
                    face,
                    corner,
                    first + (last - first) * (inset + corner * (1.0 - 2.0 * inset)),
                )
            };
            if strip.is_some() {
                vertices.extend(
                    SQUARE.map(|corner| SkyVertex { position: Vec3::ZERO, ..at(corner, 0.0) }),
                );
            }
            vertices.extend(SQUARE.map(|corner| at(corner, border)));
        }
    }
    vertices
}
