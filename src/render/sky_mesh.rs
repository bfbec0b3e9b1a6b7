//! The triangles that a sky is drawn on.

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::Named;
use crate::camera::ndc_from_screen;
use crate::cube::Face;
use crate::view::Unfold;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct SkyVertex {
    position: Vec3,
    uv: Vec2,
    unfolded: Vec2,
    face: f32,
}

pub(super) const BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<SkyVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x2, 3 => Float32],
})];

/// A square as two triangles, anticlockwise with y down.
const CORNERS: [[f64; 2]; 6] =
    [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];

fn vertex(position: DVec3, uv: DVec2, place: DVec2, face: Face) -> SkyVertex {
    let unfolded = ndc_from_screen(place.as_vec2(), Vec2::ONE);
    SkyVertex {
        position: position.as_vec3(),
        uv: uv.as_vec2(),
        unfolded,
        face: f32::from(face as u8),
    }
}

/// The box: 36 vertices that face inward, each with its place in the strip and in the cross.
pub(super) fn cube() -> Vec<SkyVertex> {
    let face = |&face: &Face| {
        CORNERS.map(DVec2::from).map(|corner| {
            let (st, uv) = (
                corner * 2.0 - 1.0,
                DVec2::new(corner.x, (corner.y + f64::from(face as u8)) / 6.0),
            );
            vertex(face.point(st), uv, Unfold::in_cross(face, st), face)
        })
    };
    Face::ALL.iter().flat_map(face).collect()
}

/// A sphere laid out as a panorama. It has no faces, so only the cube texture can be drawn on it.
pub(super) fn panorama() -> Vec<SkyVertex> {
    const CELLS: [usize; 2] = [128, 64];
    let cell = |index: usize| {
        CORNERS.map(|[x, y]| {
            let place = DVec2::new(
                ((index % CELLS[0]) as f64 + x) / CELLS[0] as f64,
                ((index / CELLS[0]) as f64 + y) / CELLS[1] as f64,
            );
            vertex(Unfold::UNIT_PANORAMA.direction(0, place), DVec2::ZERO, place, Face::Px)
        })
    };
    (0..CELLS[0] * CELLS[1]).flat_map(cell).collect()
}
