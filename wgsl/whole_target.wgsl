// One triangle that covers the target.

// Where a depth buffer still holds this, the pixel is skipped.
override FAR_DEPTH: f32 = 0.0;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// The depth is compared for equality, so no compiler may rearrange it.
struct Corner {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Corner {
    let corner = 2.0 * vec2f(f32(index & 1u), f32(index >> 1u));
    return Corner(vec4f(2.0 * corner - 1.0, FAR_DEPTH, 1.0), vec2f(corner.x, 1.0 - corner.y));
}
