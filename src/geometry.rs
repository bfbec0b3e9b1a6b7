//! Triangle meshes for a scene's objects.

use std::f32::consts::{PI, TAU};
use std::fmt;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::Named;
use crate::camera::Ray;
use crate::cube::Face;

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In the object's local space.
    pub position: Vec3,
    /// The unit surface normal.
    pub normal: Vec3,
    /// For normal maps: the way that u grows, and the sign that makes normal × tangent point up the map.
    pub tangent: [f32; 4],
    /// Two sets of texture coordinates, from (0, 0) at a texture's top left.
    pub uvs: [Vec2; 2],
    /// Linear RGBA that multiplies the material's colour.
    pub color: [f32; 4],
}

impl Vertex {
    /// A white vertex for a material with no textures.
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, tangent: [0.0; 4], uvs: [Vec2::ZERO; 2], color: [1.0; 4] }
    }
}

/// Why vertices and triangles make no mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MeshError {
    /// A triangle names a vertex that is not there.
    #[error("a triangle names vertex {index}, but there are only {count}")]
    Index {
        /// The index.
        index: u32,
        /// The number of vertices.
        count: usize,
    },
    /// A vertex holds a NaN or an infinity.
    #[error("a vertex holds a value that is not a finite number")]
    NotFinite,
}

/// A handle to indexed triangles, which run anticlockwise when seen from outside.
/// Clones share the triangles, on the GPU too, and only they are equal.
#[derive(Clone)]
pub struct Mesh(Arc<Triangles>);

#[derive(Default)]
struct Triangles {
    vertices: Vec<Vertex>,
    indices: Vec<[u32; 3]>,
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Mesh {}

impl std::hash::Hash for Mesh {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles().len())
    }
}

impl Mesh {
    /// A mesh from its corners, and three indices for each triangle.
    pub fn new(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        let count = vertices.len();
        if let Some(&index) = triangles.as_flattened().iter().find(|&&at| at as usize >= count) {
            return Err(MeshError::Index { index, count });
        }
        if !bytemuck::cast_slice::<_, f32>(&vertices).iter().all(|value| value.is_finite()) {
            return Err(MeshError::NotFinite);
        }
        Ok(Triangles { vertices, indices: triangles }.into_mesh())
    }

    /// A sphere of radius 1, with this many sides round its equator.
    pub fn ball(sides: u32) -> Self {
        let mut triangles = Triangles::default();
        triangles.add_patch(sides.max(4), sides.max(4) / 2, |u, v| {
            let normal = spherical(u * TAU, v * PI);
            Vertex::new(normal, normal)
        });
        triangles.into_mesh()
    }

    /// A torus round the Y axis that just fits the unit sphere.
    pub fn ring(tube_radius: f32) -> Self {
        let mut triangles = Triangles::default();
        triangles.add_patch(72, 24, |u, v| {
            let centre = spherical(u * TAU, PI / 2.0) * (1.0 - tube_radius);
            let normal = spherical(u * TAU, v * TAU);
            Vertex::new(centre + normal * tube_radius, normal)
        });
        triangles.into_mesh()
    }

    /// A box whose edges are rounded to a radius, which must be more than zero.
    pub fn block(half_size: Vec3, rounding: f32) -> Self {
        // It is a smaller box, grown by a ball. Of the nine steps across a face, four are on each
        // rounded border and one is the flat middle.
        let core_half_size = (half_size - rounding).max(Vec3::ZERO);
        let mut triangles = Triangles::default();
        for face in Face::ALL {
            triangles.add_patch(9, 9, |u, v| {
                let steps = face.point(DVec2::new(u.into(), v.into()) * 2.0 - 1.0).as_vec3() * 4.5;
                let normal = ((steps.abs() - 0.5) * steps.signum()).normalize();
                Vertex::new(core_half_size * steps.signum() + normal * rounding, normal)
            });
        }
        triangles.into_mesh()
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vertex] {
        &self.0.vertices
    }

    /// Three indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.indices
    }

    /// The nearest hit, in multiples of the ray's direction (Möller and Trumbore, 1997).
    pub(crate) fn hit(&self, ray: Ray, two_sided: bool) -> Option<f32> {
        let hits = self.triangles().par_iter().with_min_len(4096).filter_map(|triangle| {
            let [a, b, c] = triangle.map(|index| self.vertices()[index as usize].position);
            let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
            let (p, q) = (ray.direction.cross(ac), from_a.cross(ab));
            let determinant = ab.dot(p);
            let [u, v, t] =
                [from_a.dot(p), ray.direction.dot(q), ac.dot(q)].map(|x| x / determinant);
            // The slack closes the cracks that rounding opens between triangles.
            ((two_sided || determinant > 0.0) && u.min(v) >= -1e-4 && u + v <= 1.0001 && t > 0.0)
                .then_some(t)
        });
        hits.min_by(f32::total_cmp)
    }
}

impl Triangles {
    fn into_mesh(self) -> Mesh {
        Mesh(Arc::new(self))
    }

    /// Adds a grid of quads over (u, v) in [0, 1]², with u to the right and v down from outside.
    fn add_patch(&mut self, columns: u32, rows: u32, vertex: impl Fn(f32, f32) -> Vertex) {
        for row in 0..=rows {
            for column in 0..=columns {
                let here = self.vertices.len() as u32;
                self.vertices
                    .push(vertex(column as f32 / columns as f32, row as f32 / rows as f32));
                if row < rows && column < columns {
                    let below = here + columns + 1;
                    self.indices.extend([[here, below, below + 1], [here, below + 1, here + 1]]);
                }
            }
        }
    }
}

/// The unit vector `down` from +Y, at `around` about it.
fn spherical(around: f32, down: f32) -> Vec3 {
    Vec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meshes_fit_the_unit_sphere_and_face_outward() {
        for mesh in [Mesh::ball(24), Mesh::ring(0.3), Mesh::block(Vec3::new(0.6, 0.7, 0.1), 0.05)] {
            assert!(mesh.vertices().iter().all(|vertex| vertex.position.length() <= 1.0001));
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
                let normal = (b.position - a.position).cross(c.position - a.position);
                assert!(normal.dot(a.normal) > -1e-7, "{mesh:?}");
            }
        }
    }
}
