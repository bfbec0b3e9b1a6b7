// The cube skybox: a cube texture, looked up by the untransformed vertex position.

@group(0) @binding(2) var cube: texture_cube<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

@vertex
fn vertex_main(vertex: SkyVertex) -> Fragment {
    return Fragment(place(vertex), vertex.position);
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    return paint(textureSample(cube, sky_sampler, in.position).rgb, in.position, in.clip.xy);
}
