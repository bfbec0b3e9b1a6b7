// The first pass of a refined frame: the surface that each pixel shows, for `gather.wgsl`.

struct Stored {
    // The bits of four floats. The last is the object's field, plus half the metalness.
    @location(0) position: vec4u,
    @location(1) normal_and_roughness: vec4f,
}

@fragment
fn fragment_main(in: Fragment, @builtin(front_facing) is_front: bool) -> Stored {
    let color = base_color(in.color, in.uvs);
    let surface = surface_of(in, is_front, color.rgb);
    cut_holes(color.a);
    let position = vec4f(surface.position, f32(part.own_field) + 0.5 * surface.metalness);
    return Stored(bitcast<vec4u>(position), vec4f(surface.normal, surface.roughness));
}
