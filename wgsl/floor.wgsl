// What the objects do to the floor. Its "shade" is the factor by which they change its light.

// The light that bounces off the objects in rgb, and the share of the sky that they hide in alpha.
@group(3) @binding(0) var floor_map: texture_2d<f32>;
// The whole shade, the sun's shadow included, blurred more at each mip level.
@group(3) @binding(1) var soft_shade_map: texture_2d<f32>;

// q / sqrt(1 + q²) squeezes the endless floor into the maps, and keeps their texels where the objects are.
fn floor_uv(place: vec2f) -> vec2f {
    let q = (place - stage.floor_map_centre) / stage.floor_map_reach;
    return 0.5 + 0.5 * q * inverseSqrt(1.0 + q * q);
}

fn floor_place(uv: vec2f) -> vec2f {
    let squeezed = clamp(2.0 * uv - 1.0, vec2f(-0.9999), vec2f(0.9999));
    return stage.floor_map_centre + stage.floor_map_reach * squeezed * inverseSqrt(1.0 - squeezed * squeezed);
}

fn on_floor(place: vec2f) -> vec3f {
    return vec3f(place.x, stage.floor_y, place.y);
}

fn floor_shade(place: vec2f, shadow_taps: u32) -> vec3f {
    let map = textureSampleLevel(floor_map, smooth_sampler, floor_uv(place), 0.0);
    return mix(vec3f(1.0 - map.a), vec3f(sun_visibility(on_floor(place), shadow_taps)), stage.floor_sun_share) + map.rgb;
}

// The mip level of the soft shade whose texels are `width` across at this place.
fn soft_shade_level(place: vec2f, width: f32) -> f32 {
    let q = (place - stage.floor_map_centre) / stage.floor_map_reach;
    let stretch = 1.0 + 0.5 * dot(q, q);
    return log2(max(width * SOFT_SHADE_SIZE / (2.0 * stage.floor_map_reach * stretch * sqrt(stretch)), 1e-3));
}

fn soft_shade(place: vec2f, level: f32) -> vec3f {
    return textureSampleLevel(soft_shade_map, smooth_sampler, floor_uv(place), max(level, 0.0)).rgb;
}

fn shade_at_pixel(pixel: vec2f) -> vec3f {
    let place = stage.floor_from_pixel * vec3f(pixel, 1.0);
    return select(vec3f(1.0), floor_shade(place.xy / max(place.z, 1e-6), SHADOW_TAPS), place.z > 1e-6);
}
