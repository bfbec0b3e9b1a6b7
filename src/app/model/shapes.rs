//! Lists of triangles from glTF's other primitives, and the vertices that they need.

use std::collections::HashMap;

use glam::{Vec2, Vec3};
use gltf::json::mesh::Mode;
use welkin::geometry::Vertex;

/// A line is drawn as a rod with three sides and two ends, and a point as a very short one.
pub const ROD_TRIANGLES: u64 = 8;
/// A rod's radius, as a share of its primitive's size.
const ROD_RADIUS: f32 = 0.004;

/// `None` for points and lines.
pub fn triangles(mode: Mode, corners: &[u32]) -> Option<Vec<[u32; 3]>> {
    let threes = corners.array_windows::<3>();
    match mode {
        Mode::Triangles => Some(corners.as_chunks().0.to_vec()),
        Mode::TriangleStrip => {
            let wound = |(index, &[a, b, c]): (usize, &[u32; 3])| {
                if index % 2 == 0 { [a, b, c] } else { [a, c, b] }
            };
            Some(threes.enumerate().map(wound).collect())
        }
        Mode::TriangleFan => Some(threes.map(|&[_, b, c]| [corners[0], b, c]).collect()),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => None,
    }
}

/// Solids for points or lines, so that they are lit and cast shadows as the rest does.
pub fn rods(mode: Mode, vertices: &[Vertex], corners: &[u32]) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let mut segments: Vec<[u32; 2]> = match mode {
        Mode::Points => corners.iter().map(|&point| [point; 2]).collect(),
        Mode::Lines => corners.as_chunks().0.to_vec(),
        _ => corners.array_windows().copied().collect(),
    };
    if let (Mode::LineLoop, &[first, .., last]) = (mode, corners) {
        segments.push([last, first]);
    }
    let positions = || vertices.iter().map(|vertex| vertex.position);
    let size =
        positions().fold(Vec3::MIN, Vec3::max).distance(positions().fold(Vec3::MAX, Vec3::min));
    let radius = ROD_RADIUS * size;

    let (mut solid, mut triangles) = (Vec::new(), Vec::new());
    for ends in segments {
        let [from, to] = ends.map(|index| vertices[index as usize]);
        let along = (to.position - from.position).normalize_or(Vec3::Y);
        let across = along.any_orthonormal_vector();
        let first = solid.len() as u32;
        for (end, outward) in [(from, -along), (to, along)] {
            solid.extend([0.0, 1.0, 2.0].map(|third| {
                let normal = across.rotate_axis(along, third * std::f32::consts::TAU / 3.0);
                Vertex { position: end.position + (normal + outward) * radius, normal, ..end }
            }));
        }
        let faces = [
            [0, 2, 1],
            [3, 4, 5],
            [0, 1, 4],
            [0, 4, 3],
            [1, 2, 5],
            [1, 5, 4],
            [2, 0, 3],
            [2, 3, 5],
        ];
        triangles.extend(faces.map(|face| face.map(|corner| first + corner)));
    }
    (solid, triangles)
}

/// The vertices that the triangles use, which are renumbered to match.
pub fn used_only(vertices: &[Vertex], triangles: &mut [[u32; 3]]) -> Vec<Vertex> {
    let (mut used, mut places) = (Vec::new(), vec![None; vertices.len()]);
    for index in triangles.as_flattened_mut() {
        let old = *index as usize;
        *index = *places[old].get_or_insert_with(|| {
            used.push(vertices[old]);
            used.len() as u32 - 1
        });
    }
    used
}

/// Three vertices of its own for each triangle, with its normal, as glTF asks when none are stored.
pub fn flat_shaded(vertices: &[Vertex], triangles: &mut [[u32; 3]]) -> Vec<Vertex> {
    let mut separate = Vec::with_capacity(3 * triangles.len());
    for triangle in triangles {
        let corners @ [a, b, c] = triangle.map(|index| vertices[index as usize]);
        let edge = |to: Vertex| (to.position - a.position).normalize_or_zero();
        let normal = edge(b).cross(edge(c)).normalize_or_zero();
        *triangle = [0, 1, 2].map(|corner| separate.len() as u32 + corner);
        separate.extend(corners.map(|corner| Vertex { normal, ..corner }));
    }
    separate
}

/// The vertices with MikkTSpace's tangents, split where their triangles disagree on one.
pub fn with_tangents(
    vertices: &[Vertex],
    triangles: &mut [[u32; 3]],
    uv_of: impl Fn(&Vertex) -> Vec2,
) -> Vec<Vertex> {
    let uvs = vertices.iter().map(uv_of).collect();
    let mut corners =
        Corners { vertices, uvs, triangles, tangents: vec![[0.0; 4]; 3 * triangles.len()] };
    // Its error type has no values.
    _ = bevy_mikktspace::generate_tangents(&mut corners);
    let tangents = corners.tangents;
    let (mut split, mut places) = (Vec::new(), HashMap::new());
    for (index, tangent) in triangles.as_flattened_mut().iter_mut().zip(tangents) {
        let old = *index as usize;
        *index = *places.entry((old, tangent.map(f32::to_bits))).or_insert_with(|| {
            split.push(Vertex { tangent, ..vertices[old] });
            split.len() as u32 - 1
        });
    }
    split
}

struct Corners<'a> {
    vertices: &'a [Vertex],
    uvs: Vec<Vec2>,
    triangles: &'a [[u32; 3]],
    tangents: Vec<[f32; 4]>,
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.triangles[face][corner] as usize].position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.triangles[face][corner] as usize].normal.into()
    }

    /// MikkTSpace's v runs up a texture, and glTF's runs down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.triangles[face][corner] as usize];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        face: usize,
        corner: usize,
    ) {
        self.tangents[3 * face + corner] = space.unwrap_or_default().tangent_encoded();
    }
}
