// What the objects, their shadow map and the ground share.

const PI = 3.14159265;

struct Stage {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    cube_from_world: mat4x4f,
    // A position if w is 1. For an orthographic lens w is 0, and it is the way back to the eye.
    eye: vec4f,
    display: Display,
    sun_direction: vec3f,
    sun_radius: f32,
    sun_irradiance: vec3f,
    // Within the sun's cone, light above this luminance is the sun's.
    sun_threshold: f32,
    sun_cone_cosine: f32,
    // The world size of one texel of the shadow map.
    shadow_texel: f32,
    ground_y: f32,
    // The square of the ground that the occlusion map covers.
    occlusion_half_size: f32,
    // The share of the ground's light that comes from the sun.
    ground_sun_share: vec3f,
    pad: f32,
    // The least and greatest x and z that the objects darken.
    ground_bounds: vec4f,
}

@group(0) @binding(0) var<uniform> stage: Stage;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

struct Instance {
    // The rows of world_from_local.
    @location(2) row_x: vec4f,
    @location(3) row_y: vec4f,
    @location(4) row_z: vec4f,
    @location(5) color_and_roughness: vec4f,
    @location(6) scale: vec3f,
    @location(7) metal_and_selected: vec2f,
}

fn to_world(instance: Instance, local: vec4f) -> vec3f {
    return vec3f(dot(instance.row_x, local), dot(instance.row_y, local), dot(instance.row_z, local));
}
