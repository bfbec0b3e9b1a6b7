// What the passes of a lit scene share. Light is after exposure throughout.

const PI = 3.14159265;

struct Stage {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    cube_from_world: mat3x3f,
    // Takes a pixel to the homogeneous x and z at which its ray meets the floor.
    floor_from_pixel: mat3x3f,
    // A position if w is 1. For an orthographic lens w is 0, and it is the way back to the eye.
    eye: vec4f,
    display: Display,
    // Like the display's `light_from_texel`, for the baked maps.
    light_from_map: mat3x3f,
    sun_direction: vec3f,
    sun_radius: f32,
    sun_irradiance: vec3f,
    // Within the sun's cone, the part of a texel above this luminance is the sun's.
    sun_threshold: f32,
    // Irradiance over pi on the open floor, and the share of it that comes from the sun.
    light_on_floor: vec3f,
    floor_y: f32,
    floor_sun_share: vec3f,
    // 1 if there is a floor, and else 0.
    has_floor: f32,
    // The mean light that leaves the open floor.
    light_from_floor: vec3f,
    // How far above the floor the sky was taken, or 0 if the sky is not laid on it.
    ground_height: f32,
    // The middle of the floor's maps, and the distance from it within which they are finest.
    floor_map_centre: vec2f,
    floor_map_reach: f32,
    // The world size of one texel of the shadow map.
    shadow_texel: f32,
    last_specular_level: f32,
    // The gathered light's texels for each pixel of the frame.
    gathered_per_pixel: f32,
    field_count: u32,
    selected: u32,
    // The backdrop, and 1 if it shows through the sky.
    backdrop: vec4f,
}

@group(1) @binding(0) var<uniform> stage: Stage;

fn toward_eye(position: vec3f) -> vec3f {
    return normalize(stage.eye.xyz - position * stage.eye.w);
}

// Tells the surfaces along one pixel's ray apart. An orthographic lens has no eye, so one is put
// well outside the scene.
fn eye_distance(position: vec3f) -> f32 {
    return distance(position, stage.eye.xyz * mix(8.0 * stage.floor_map_reach, 1.0, stage.eye.w));
}
