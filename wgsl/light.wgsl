// The light that falls on the scene. The maps here lack the sun, which is added with its shadow,
// so a shadow takes away exactly the sun's share.

@group(1) @binding(0) var smooth_sampler: sampler;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(1) @binding(2) var shadow_map: texture_depth_2d;
@group(1) @binding(3) var sky_cube: texture_cube<f32>;
@group(1) @binding(4) var specular_cube: texture_cube<f32>;
@group(1) @binding(5) var diffuse_cube: texture_cube<f32>;
@group(1) @binding(6) var brdf_table: texture_2d<f32>;
@group(1) @binding(7) var ground_occlusion: texture_2d<f32>;

const SHADOW_MAP_SIZE = 1024.0;

fn to_cube(direction: vec3f) -> vec3f {
    return (stage.cube_from_world * vec4f(direction, 0.0)).xyz;
}

// Irradiance over pi.
fn diffuse_light(normal: vec3f) -> vec3f {
    return textureSampleLevel(diffuse_cube, smooth_sampler, to_cube(normal), 0.0).rgb;
}

fn to_shadow_map(position: vec3f) -> vec3f {
    return (stage.shadow_from_world * vec4f(position, 1.0)).xyz;
}

fn shadow_tap(clip: vec3f, offset: vec2f) -> f32 {
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5 + offset / SHADOW_MAP_SIZE;
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, min(clip.z, 0.999));
}

// The share of the sun that a point sees. The map is fixed to the world and the taps to the map,
// so the shadow does not shimmer when the camera moves.
fn sun_visibility(clip: vec3f) -> f32 {
    var corners = 1.0;
    if max(abs(clip.x), abs(clip.y)) < 1.0 && stage.shadow_texel > 0.0 {
        let top = shadow_tap(clip, vec2f(-1.5, -1.5)) + shadow_tap(clip, vec2f(1.5, -1.5));
        corners = (top + shadow_tap(clip, vec2f(-1.5, 1.5)) + shadow_tap(clip, vec2f(1.5, 1.5))) / 4.0;
    }
    // Only a penumbra, where the corners disagree, needs the whole filter. Software drivers take
    // both sides of a branch, but they do leave a loop early.
    let taps = select(0, 16, corners > 0.0 && corners < 1.0);
    var seen = select(0.0, corners, taps == 0);
    for (var tap = 0; tap < taps; tap++) {
        let offset = vec2f(f32(tap & 3), f32(tap >> 2u)) - 1.5;
        let tent = (2.5 - abs(offset)) / 6.0;
        seen += shadow_tap(clip, offset) * tent.x * tent.y;
    }
    return seen;
}
