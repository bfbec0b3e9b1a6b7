//! Objects for a sky to light, and for a camera to move among.

#[cfg(feature = "gpu")]
pub(crate) mod field;
mod material;
mod texture;

use glam::{Mat4, Vec3};
pub use material::{Coverage, Material, Textures};
pub use texture::{Filter, Sampling, Texture, TextureUse, Wrap};

use crate::camera::{Frustum, Ray};
use crate::geometry::Mesh;

/// Triangles of one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The triangles.
    pub mesh: Mesh,
    /// Their surface.
    pub material: Material,
}

/// Parts that are placed and picked together.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// What a click calls it.
    pub name: String,
    /// Its parts.
    pub parts: Vec<Part>,
    /// Where it stands.
    pub world_from_local: Mat4,
}

/// A sphere in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub centre: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl Sphere {
    /// A sphere that holds every point, about the middle of their box.
    pub(crate) fn round(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let Some([lower, upper]) = corners(points.clone()) else {
            return Self { centre: Vec3::ZERO, radius: 0.0 };
        };
        let centre = lower.midpoint(upper);
        let squared = points.map(|point| point.distance_squared(centre)).fold(0.0, f32::max);
        Self { centre, radius: squared.sqrt() }
    }
}

/// The least and greatest corners of the box round some points.
fn corners(points: impl Iterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

impl Object {
    /// An object of one part.
    pub fn new(
        name: impl Into<String>,
        mesh: Mesh,
        material: Material,
        world_from_local: Mat4,
    ) -> Self {
        Self { name: name.into(), parts: vec![Part { mesh, material }], world_from_local }
    }

    /// Every vertex, in the world.
    pub(crate) fn world_points(&self) -> impl Iterator<Item = Vec3> + Clone {
        let vertices = self.parts.iter().flat_map(|part| part.mesh.vertices());
        vertices.map(|vertex| self.world_from_local.transform_point3(vertex.position))
    }

    /// The least and greatest corners of the box round it in the world, unless it is empty.
    /// Finding them reads every vertex.
    pub fn bounding_box(&self) -> Option<[Vec3; 2]> {
        corners(self.world_points())
    }

    /// A sphere that holds it. Finding it reads every vertex.
    pub fn bounding_sphere(&self) -> Sphere {
        Sphere::round(self.world_points())
    }

    /// False only if it is wholly out of sight.
    pub fn may_be_seen(&self, frustum: &Frustum) -> bool {
        let Sphere { centre, radius } = self.bounding_sphere();
        frustum.may_see(centre, radius)
    }
}

/// Where a ray meets an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The object's index in [`Scene::objects`].
    pub object: usize,
    /// The part's index in [`Object::parts`].
    pub part: usize,
    /// The point, in the object's own space.
    pub local: Vec3,
}

/// Objects, and the floor that catches their shadows. Clones share their meshes and textures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The objects. The largest 32 show in each other's reflections.
    pub objects: Vec<Object>,
    /// The floor's y, if there is a floor. A [`Ground`](crate::view::Ground) belongs at the same y.
    pub floor_y: Option<f32>,
}

impl Scene {
    /// The nearest object along a world ray.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        let hits = self.objects.iter().enumerate().flat_map(|(index, object)| {
            // The direction is not renormalised, so distances stay comparable between objects.
            let local_from_world = object.world_from_local.inverse();
            let origin = local_from_world.transform_point3(ray.origin);
            let direction = local_from_world.transform_vector3(ray.direction);
            object.parts.iter().enumerate().filter_map(move |(part, Part { mesh, material })| {
                let distance = mesh.hit(Ray { origin, direction }, material.two_sided)?;
                Some((distance, Hit { object: index, part, local: origin + direction * distance }))
            })
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }
}
