// An invisible ground. It multiplies the sky behind it by the share of light that still reaches it.

const GROUND_HALF_SIZE = 40.0;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) level: vec2f,
    @location(1) in_shadow_map: vec3f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Fragment {
    // Bit i of each mask is a coordinate of vertex i, for two triangles that face up.
    let corner = vec2f(f32((0x34u >> index) & 1u), f32((0x16u >> index) & 1u));
    let level = mix(stage.ground_bounds.xy, stage.ground_bounds.zw, corner);
    let position = vec3f(level.x, stage.ground_y, level.y);
    return Fragment(stage.clip_from_world * vec4f(position, 1.0), level, to_shadow_map(position));
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let uv = in.level * (0.5 / stage.occlusion_half_size) + 0.5;
    let sky_hidden = textureSampleLevel(ground_occlusion, smooth_sampler, uv, 0.0).r;
    let sun_hidden = 1.0 - sun_visibility(in.in_shadow_map);
    // Most of the ground is untouched, and need not be blended.
    if sky_hidden + sun_hidden <= 0.0 {
        discard;
    }
    let fade = 1.0 - smoothstep(0.5, 1.0, length(in.level) / GROUND_HALF_SIZE);
    return encode(1.0 - mix(vec3f(sky_hidden), vec3f(sun_hidden), stage.ground_sun_share) * fade);
}
