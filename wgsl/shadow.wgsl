// The objects' depth, as the sun sees them.

@vertex
fn vertex_main(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return stage.shadow_from_world * vec4f(to_world(instance, vec4f(vertex.position, 1.0)), 1.0);
}
