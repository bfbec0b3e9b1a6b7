//! Triangle meshes for the scene's objects.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{DVec2, Vec3};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::Named;
use crate::camera::Ray;
use crate::cube::Face;

/// The shapes that objects have. Each fits in the unit sphere.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Shape {
    /// A sphere of radius 1
    Ball,
    /// A cube with rounded edges, of half-size [`Shape::BLOCK_HALF_SIZE`]
    Block,
    /// A torus round the Y axis, with a tube of radius [`Shape::RING_TUBE_RADIUS`]
    Ring,
}

impl Shape {
    /// Half the edge of [`Shape::Block`].
    pub const BLOCK_HALF_SIZE: f32 = 0.6;
    /// The thickness of [`Shape::Ring`].
    pub const RING_TUBE_RADIUS: f32 = 0.26;

    /// The shape's triangles.
    pub fn mesh(self) -> &'static Mesh {
        static MESHES: LazyLock<[Mesh; 3]> = LazyLock::new(|| [ball(), block(), ring()]);
        &MESHES[self as usize]
    }
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In the object's local space.
    pub position: Vec3,
    /// The unit surface normal.
    pub normal: Vec3,
}

/// Indexed triangles, anticlockwise when seen from outside.
#[derive(Debug, Default)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three indices for each triangle.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The nearest hit, in multiples of the ray's direction (Möller and Trumbore, 1997).
    pub fn hit(&self, ray: Ray) -> Option<f32> {
        let hits = self.triangles.iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
            let (p, q) = (ray.direction.cross(ac), from_a.cross(ab));
            let determinant = ab.dot(p);
            let [u, v, t] =
                [from_a.dot(p), ray.direction.dot(q), ac.dot(q)].map(|x| x / determinant);
            // The slack closes the cracks that rounding opens between triangles.
            (determinant > 0.0 && u.min(v) >= -1e-4 && u + v <= 1.0001 && t > 0.0).then_some(t)
        });
        hits.min_by(f32::total_cmp)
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
                    self.triangles.extend([[here, below, below + 1], [here, below + 1, here + 1]]);
                }
            }
        }
    }
}

/// The unit vector `down` from +Y, at `around` about it.
fn spherical(around: f32, down: f32) -> Vec3 {
    Vec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin())
}

fn ball() -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_patch(72, 36, |u, v| {
        let normal = spherical(u * TAU, v * PI);
        Vertex { position: normal, normal }
    });
    mesh
}

fn ring() -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_patch(72, 24, |u, v| {
        let centre = spherical(u * TAU, PI / 2.0) * (1.0 - Shape::RING_TUBE_RADIUS);
        let normal = spherical(u * TAU, v * TAU);
        Vertex { position: centre + normal * Shape::RING_TUBE_RADIUS, normal }
    });
    mesh
}

/// A smaller cube, grown by a ball.
fn block() -> Mesh {
    const ROUNDING: f32 = 0.08;
    const CORE: f32 = Shape::BLOCK_HALF_SIZE - ROUNDING;
    // Nine steps across a face: four on each rounded border, and one for the flat middle.
    let across = |u: f32| {
        let step = u * 9.0 - 4.5;
        f64::from(
            (CORE + ROUNDING * (step.abs() - 0.5) / 4.0).copysign(step) / Shape::BLOCK_HALF_SIZE,
        )
    };
    let mut mesh = Mesh::default();
    for face in Face::ALL {
        mesh.add_patch(9, 9, |u, v| {
            let sharp =
                face.point(DVec2::new(across(u), across(v))).as_vec3() * Shape::BLOCK_HALF_SIZE;
            let core = sharp.clamp(Vec3::splat(-CORE), Vec3::splat(CORE));
            let normal = (sharp - core).normalize();
            Vertex { position: core + normal * ROUNDING, normal }
        });
    }
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meshes_fit_the_unit_sphere_and_face_outward() {
        for shape in Shape::ALL {
            let mesh = shape.mesh();
            assert!(mesh.vertices.iter().all(|vertex| vertex.position.length() <= 1.0001));
            for triangle in &mesh.triangles {
                let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
                let normal = (b.position - a.position).cross(c.position - a.position);
                assert!(normal.dot(a.normal) > -1e-7, "{shape}");
            }
        }
    }
}
