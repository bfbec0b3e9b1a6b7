// The light that falls on the scene. The maps here lack the sun, which is added with its shadow,
// so a shadow takes away exactly the sun's share.

@group(1) @binding(0) var smooth_sampler: sampler;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(1) @binding(2) var shadow_map: texture_depth_2d;
@group(1) @binding(3) var sky_cube: texture_cube<f32>;
@group(1) @binding(4) var specular_cube: texture_cube<f32>;
@group(1) @binding(5) var diffuse_cube: texture_cube<f32>;
@group(1) @binding(6) var brdf_table: texture_2d<f32>;

const SHADOW_MAP_SIZE = 1024.0;

fn to_cube(direction: vec3f) -> vec3f {
    return (stage.cube_from_world * vec4f(direction, 0.0)).xyz;
}

// Irradiance over pi.
fn diffuse_light(normal: vec3f) -> vec3f {
    return textureSampleLevel(diffuse_cube, smooth_sampler, to_cube(normal), 0.0).rgb;
}

// The share of its usual light that the ground gets, when it sees this much of the sky and the sun.
fn ground_light(sky_seen: f32, sun_seen: f32) -> vec3f {
    let from_sky = diffuse_light(vec3f(0.0, 1.0, 0.0)) + 1e-9;
    let from_sun = stage.sun_irradiance * saturate(stage.sun_direction.y) / PI;
    return (from_sky * sky_seen + from_sun * sun_seen) / (from_sky + from_sun);
}

// The share of the sun that a point sees. The map is fixed to the world and the taps to the map,
// so the shadow does not shimmer when the camera moves.
fn sun_visibility(position: vec3f) -> f32 {
    let clip = stage.shadow_from_world * vec4f(position, 1.0);
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    // A loop that does not run costs nothing, even on drivers that take both sides of a branch.
    let taps = select(0, 16, all(abs(clip.xy) < vec2f(1.0)) && stage.shadow_texel > 0.0);
    var hidden = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        let offset = vec2f(f32(tap & 3), f32(tap >> 2u)) - 1.5;
        let tent = (2.5 - abs(offset)) / 6.0;
        let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset / SHADOW_MAP_SIZE, min(clip.z, 0.999));
        hidden += (1.0 - lit) * tent.x * tent.y;
    }
    return saturate(1.0 - hidden);
}
