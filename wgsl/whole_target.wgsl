// One triangle that covers the target.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = 2.0 * vec2f(f32(index & 1u), f32(index >> 1u));
    return Fragment(vec4f(2.0 * corner - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}
