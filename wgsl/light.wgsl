// The light of the sky and the sun. The maps here lack the sun, which is added with its shadow,
// so a shadow takes away exactly the sun's share.

// A shadow that is seen directly is filtered with this many taps each way.
override SHADOW_TAPS: u32;

@group(2) @binding(0) var smooth_sampler: sampler;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var shadow_map: texture_depth_2d;
@group(2) @binding(3) var sky_cube: texture_cube<f32>;
// A small copy of the sky with plain mip levels.
@group(2) @binding(4) var skylight_cube: texture_cube<f32>;
@group(2) @binding(5) var specular_cube: texture_cube<f32>;
@group(2) @binding(6) var diffuse_cube: texture_cube<f32>;
@group(2) @binding(7) var brdf_table: texture_2d<f32>;

// A radian spans about this share of a cube's face, on average.
const FACES_PER_RADIAN = 0.6;
// The floor lies past the shadow map's far plane, and is looked up just inside it.
const FARTHEST_SHADOW = 0.999;

// Irradiance over pi.
fn diffuse_light(normal: vec3f) -> vec3f {
    return stage.light_from_map * textureSampleLevel(diffuse_cube, smooth_sampler, stage.cube_from_world * normal, 0.0).rgb;
}

fn specular_light(direction: vec3f, roughness: f32) -> vec3f {
    let level = roughness * stage.last_specular_level;
    return stage.light_from_map * textureSampleLevel(specular_cube, smooth_sampler, stage.cube_from_world * direction, level).rgb;
}

// The mean light in a cone that is `spread` radians wide. Only a mirror needs it `sharp`.
fn sky_light(direction: vec3f, spread: f32, sharp: bool) -> vec3f {
    let toward = stage.cube_from_world * direction;
    let level = log2(max(spread * FACES_PER_RADIAN * f32(textureDimensions(skylight_cube).x), 1e-3));
    let soft = stage.light_from_map * textureSampleLevel(skylight_cube, smooth_sampler, toward, max(level, 0.0)).rgb;
    if !sharp {
        return soft;
    }
    let fine_level = log2(max(spread * FACES_PER_RADIAN * f32(textureDimensions(sky_cube).x), 1.0));
    var texel = textureSampleLevel(sky_cube, smooth_sampler, toward, fine_level);
    if dot(direction, stage.sun_direction) > SUN_CONE_COSINE {
        texel = vec4f(texel.rgb * min(1.0, stage.sun_threshold / max(luminance(texel.rgb), 1e-9)), texel.a);
    }
    let light = mix(stage.display.light_from_texel * texel.rgb, soft, saturate(level + 1.0));
    return mix(light, stage.backdrop.rgb, (1.0 - texel.a) * stage.backdrop.a);
}

// The share of the sun that a point sees. The map is fixed to the world and the taps to the map,
// so the shadow does not shimmer when the camera moves.
fn sun_visibility(position: vec3f, taps: u32) -> f32 {
    let clip = (stage.shadow_from_world * vec4f(position, 1.0)).xyz;
    if max(abs(clip.x), abs(clip.y)) >= 1.0 {
        return 1.0;
    }
    let uv = clip.xy * vec2f(0.5, -0.5) + 0.5;
    let middle = 0.5 * f32(taps - 1u);
    var seen = 0.0;
    var weights = 0.0;
    for (var y = 0u; y < taps; y++) {
        for (var x = 0u; x < taps; x++) {
            let offset = vec2f(f32(x), f32(y)) - middle;
            let tent = middle + 1.0 - abs(offset);
            seen += tent.x * tent.y * textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset / SHADOW_MAP_SIZE, min(clip.z, FARTHEST_SHADOW));
            weights += tent.x * tent.y;
        }
    }
    return seen / weights;
}
