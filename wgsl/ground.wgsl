// An invisible ground. It multiplies the sky behind it by the share of light that still reaches it.

const GROUND_HALF_SIZE = 40.0;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Fragment {
    // Bit i of each mask is a coordinate of vertex i, for two triangles that face up.
    let corner = vec2f(f32((0x34u >> index) & 1u), f32((0x16u >> index) & 1u)) * 2.0 - 1.0;
    let position = vec3f(corner.x * GROUND_HALF_SIZE, stage.ground_y, corner.y * GROUND_HALF_SIZE);
    return Fragment(stage.clip_from_world * vec4f(position, 1.0), position);
}

// A sphere of radius r at distance d hides cos θ (r / d)² of a surface's cosine-weighted sky.
// The objects reflect some light back, so not all of that is lost.
fn sky_visibility(position: vec3f) -> f32 {
    var open = 1.0;
    for (var index = 0u; index < stage.occluder_count; index++) {
        let sphere = stage.occluders[index];
        let toward = sphere.xyz - position;
        let inverse_distance = inverseSqrt(max(dot(toward, toward), 1e-6));
        let sine = min(sphere.w * inverse_distance, 1.0);
        open *= 1.0 - 0.9 * saturate(toward.y * inverse_distance * sine * sine - 0.01);
    }
    return open;
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let reaching = ground_light(sky_visibility(in.position), sun_visibility(in.position));
    let distance = length(in.position.xz) / GROUND_HALF_SIZE;
    return encode(mix(reaching, vec3f(1.0), smoothstep(0.5, 1.0, distance)));
}
