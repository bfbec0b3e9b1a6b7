//! Objects for a sky to light, and for a camera to move among.

use glam::{Mat4, Quat, Vec3};

use crate::camera::{Frustum, Ray};
use crate::geometry::Shape;

/// A physically based surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Linear albedo, or a metal's reflectance head-on.
    pub color: Vec3,
    /// Perceptual roughness from 0 to 1. GGX's alpha is its square.
    pub roughness: f32,
    /// Metal, or a dielectric that reflects 4% head-on.
    pub metal: bool,
}

/// A shape with its own transform and material.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// What a click calls it.
    pub name: String,
    /// Its mesh.
    pub shape: Shape,
    /// The position of its centre.
    pub translation: Vec3,
    /// Its rotation.
    pub rotation: Quat,
    /// Its size along each of its own axes.
    pub scale: Vec3,
    /// Its surface.
    pub material: Material,
}

impl Object {
    /// An unturned sphere.
    pub fn ball(name: impl Into<String>, centre: Vec3, radius: f32, material: Material) -> Self {
        let (rotation, scale) = (Quat::IDENTITY, Vec3::splat(radius));
        Self {
            name: name.into(),
            shape: Shape::Ball,
            translation: centre,
            rotation,
            scale,
            material,
        }
    }

    /// Scale, then rotation, then translation.
    pub fn world_from_local(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The radius of a sphere about its centre that holds it.
    pub fn bounding_radius(&self) -> f32 {
        self.scale.abs().max_element()
    }

    /// False only if it is wholly out of sight.
    pub fn may_be_seen(&self, frustum: &Frustum) -> bool {
        frustum.may_see(self.translation, self.bounding_radius())
    }
}

/// Where a ray meets an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The object's index in [`Scene::objects`].
    pub object: usize,
    /// The point, in the object's own space.
    pub local: Vec3,
}

/// Objects above an invisible ground that catches their shadows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The objects.
    pub objects: Vec<Object>,
    /// The height of the ground, if there is one.
    pub ground_y: Option<f32>,
}

impl Scene {
    /// The built-in still life: a mirror ball, a ring, a block and two sweeps of roughness.
    pub fn still_life() -> Self {
        const GROUND_Y: f32 = -1.5;
        let standing = |x: f32, z: f32, height: f32| Vec3::new(x, GROUND_Y + height, z);
        let material =
            |color: [f32; 3], roughness, metal| Material { color: color.into(), roughness, metal };
        let mut objects = vec![
            Object::ball(
                "mirror ball",
                standing(0.0, 0.0, 1.2),
                1.2,
                material([1.0; 3], 0.0, true),
            ),
            Object {
                name: "copper ring".into(),
                shape: Shape::Ring,
                translation: standing(-2.9, -0.5, 0.95),
                rotation: Quat::from_rotation_y(-0.2) * Quat::from_rotation_x(90f32.to_radians()),
                scale: Vec3::splat(0.95),
                material: material([0.95, 0.56, 0.4], 0.25, true),
            },
            Object {
                name: "blue block".into(),
                shape: Shape::Block,
                translation: standing(2.9, -0.5, 1.45 * Shape::BLOCK_HALF_SIZE),
                rotation: Quat::from_rotation_y(0.25),
                scale: Vec3::new(0.95, 1.45, 0.95),
                material: material([0.02, 0.16, 0.34], 0.3, false),
            },
        ];
        // Each sweep runs along an arc in front, from smooth in the middle to rough at the end.
        let sweeps =
            [("gold", [1.0, 0.77, 0.34], true, -1.0), ("red", [0.6, 0.04, 0.03], false, 1.0)];
        for (name, color, metal, side) in sweeps {
            objects.extend((0..5).map(|step| {
                let (roughness, x) = (step as f32 / 4.0, 0.37 + 0.73 * step as f32);
                let centre = standing(side * x, 2.3 - 0.085 * x * x, 0.29);
                let name = format!("{name} ball, roughness {roughness}");
                Object::ball(name, centre, 0.29, material(color, roughness, metal))
            }));
        }
        Self { objects, ground_y: Some(GROUND_Y) }
    }

    /// The nearest object along a world ray.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        let hits = self.objects.iter().enumerate().filter_map(|(index, object)| {
            // The direction is not renormalised, so distances stay comparable between objects.
            let local_from_world = object.world_from_local().inverse();
            let origin = local_from_world.transform_point3(ray.origin);
            let direction = local_from_world.transform_vector3(ray.direction);
            let distance = object.shape.mesh().hit(Ray { origin, direction })?;
            Some((distance, Hit { object: index, local: origin + direction * distance }))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }
}
