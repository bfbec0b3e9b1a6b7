// The objects' depth, as the sun sees them.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
}

@vertex
fn vertex_main(vertex: Vertex) -> Fragment {
    return Fragment(stage.shadow_from_world * (part.world_from_local * vec4f(vertex.position, 1.0)), vertex.uvs, vertex.color);
}

@fragment
fn fragment_main(in: Fragment) {
    cut_holes(base_color(in.color, in.uvs).a);
}
