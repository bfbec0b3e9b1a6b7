//! The objects that stand under the sky, and the floor that they stand on.

use std::f32::consts::FRAC_PI_2;

use welkin::color::linear_from_srgb;
use welkin::geometry::{Mesh, Vertex};
use welkin::glam::{Mat4, Quat, Vec2, Vec3};
use welkin::scene::{Material, Object, Part, Scene};
use welkin::view::{Ground, MIDDLE_GREY, SceneKind};

/// The floor's y under any scene. The camera orbits the origin, this far above it.
pub const FLOOR_Y: f32 = -1.5;
/// The usual height that the sky is taken to have been captured from. The orbit then stays within
/// two heights of that point, where a photograph of the floor still has detail.
pub const GROUND_HEIGHT: f32 = 3.0;

/// A model is scaled until it is this tall, or this wide across its corners.
pub const MODEL_HEIGHT: f32 = 3.6;
pub const MODEL_WIDTH: f32 = 6.0;

/// The 24 patches of the classic colour chart, row by row, in their published sRGB values.
const CHART_COLORS: [u32; 24] = [
    0x735244, 0xc29682, 0x627a9d, 0x576c43, 0x8580b1, 0x67bdaa, //
    0xd67e2c, 0x505ba6, 0xc15a63, 0x5e3c6c, 0x9dbc40, 0xe0a32e, //
    0x383d96, 0x469449, 0xaf363c, 0xe7c71f, 0xbb5695, 0x0885a1, //
    0xf3f3f2, 0xc8c8c8, 0xa0a0a0, 0x7a7a79, 0x555555, 0x343434,
];

/// The ground for a view: under the objects, or else under a sky that was taken from the origin.
pub fn ground(scene: SceneKind, height: f32) -> Ground {
    match scene {
        SceneKind::Objects => Ground { height, floor_y: FLOOR_Y },
        SceneKind::None => Ground::below_origin(height),
    }
}

/// A mirror ball between a grey ball and a colour chart, a ring and a block behind them, and two
/// sweeps of roughness in front.
pub fn scene() -> Scene {
    let standing = |x: f32, z: f32, height: f32| Vec3::new(x, FLOOR_Y + height, z);
    let ball = |name: &str, mesh: &Mesh, [x, z, radius]: [f32; 3], material| {
        let place =
            Mat4::from_translation(standing(x, z, radius)) * Mat4::from_scale(Vec3::splat(radius));
        Object::new(name, mesh.clone(), material, place)
    };
    let (large, small) = (Mesh::ball(80), Mesh::ball(40));
    let ring = Mat4::from_scale_rotation_translation(
        Vec3::splat(0.95),
        Quat::from_rotation_y(0.35) * Quat::from_rotation_x(FRAC_PI_2),
        standing(-4.9, -5.4, 0.95),
    );
    let block =
        Mat4::from_rotation_translation(Quat::from_rotation_y(-0.1), standing(5.2, -2.5, 0.87));
    let copper = Material::metal(Vec3::new(0.95, 0.56, 0.4), 0.25);
    let blue = Material::dielectric(Vec3::new(0.02, 0.16, 0.34), 0.3);
    let mut objects = vec![
        ball("mirror ball", &large, [0.0, 0.0, 1.2], Material::metal(Vec3::ONE, 0.0)),
        Object::new("copper ring", Mesh::ring(0.26), copper, ring),
        Object::new("blue block", Mesh::block(Vec3::new(0.57, 0.87, 0.57), 0.08), blue, block),
        ball("18% grey ball", &large, [-1.85, 0.6, 0.5], matte(Vec3::splat(MIDDLE_GREY))),
        chart(standing(2.6, -1.0, 0.0)),
    ];
    // Each sweep runs along an arc in front, from smooth in the middle to rough at the end.
    for step in 0..5 {
        let (roughness, x) = (step as f32 / 4.0, 0.34 + 0.68 * step as f32);
        let gold = Material::metal(Vec3::new(1.0, 0.77, 0.34), roughness);
        let red = Material::dielectric(Vec3::new(0.6, 0.04, 0.03), roughness);
        for (name, side, material) in [("gold", -1.0, gold), ("red", 1.0, red)] {
            let name = format!("{name} ball, roughness {roughness}");
            objects.push(ball(&name, &small, [side * x, 2.2 - 0.05 * x * x, 0.25], material));
        }
    }
    Scene { objects, floor_y: Some(FLOOR_Y) }
}

/// A paint whose albedo is `color` in all, once its faint gloss is counted.
fn matte(color: Vec3) -> Material {
    // What a fully rough dielectric reflects at its surface, seen head-on.
    const GLOSS: f32 = 0.013;
    Material::dielectric(((color - GLOSS) / (1.0 - GLOSS)).max(Vec3::ZERO), 1.0)
}

/// A dark board with the patches on its front, which leans back a little on its lower edge.
fn chart(foot: Vec3) -> Object {
    const PITCH: f32 = 0.27;
    const PATCH: f32 = 0.225;
    let half_size = Vec3::new(3.0 * PITCH + 0.05, 2.0 * PITCH + 0.05, 0.06);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (index, color) in (0u32..).zip(CHART_COLORS) {
        let [_, red, green, blue] =
            color.to_be_bytes().map(|level| linear_from_srgb(f32::from(level) / 255.0));
        let color = matte(Vec3::new(red, green, blue)).color.into();
        let centre = Vec2::new((index % 6) as f32 - 2.5, 1.5 - (index / 6) as f32) * PITCH;
        for corner in [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]] {
            let position = (centre + Vec2::from(corner) * PATCH).extend(half_size.z + 0.002);
            vertices.push(Vertex { color, ..Vertex::new(position, Vec3::Z) });
        }
        triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|at| 4 * index + at)));
    }
    let patches = Mesh::new(vertices, triangles).expect("every index names a vertex");
    let lean = Quat::from_rotation_y(-0.5) * Quat::from_rotation_x(-0.12);
    Object {
        name: "colour chart".into(),
        parts: vec![
            Part { mesh: Mesh::block(half_size, 0.02), material: matte(Vec3::splat(0.03)) },
            Part { mesh: patches, material: Material::dielectric(Vec3::ONE, 1.0) },
        ],
        world_from_local: Mat4::from_rotation_translation(lean, foot + Vec3::Y * half_size.y),
    }
}
