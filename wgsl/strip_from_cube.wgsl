// Copies a cube texture into a strip. Each quad reaches one texel past its face, into the border.

@group(0) @binding(0) var nearest: sampler;
@group(0) @binding(1) var cube: texture_cube<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) direction_and_level: vec4f,
}

@vertex
fn vertex_main(@location(0) direction_and_level: vec4f, @location(1) clip: vec4f) -> Fragment {
    return Fragment(clip, direction_and_level);
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    return textureSampleLevel(cube, nearest, in.direction_and_level.xyz, in.direction_and_level.w);
}
