// From a part's triangles to the surface that a pixel shows.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // At the centroid, a pixel on an outline does not get a normal from beyond it.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

@vertex
fn vertex_main(vertex: Vertex) -> Fragment {
    let position = part.world_from_local * vec4f(vertex.position, 1.0);
    let tangent = vec4f((part.world_from_local * vec4f(vertex.tangent.xyz, 0.0)).xyz, vertex.tangent.w * part.handedness);
    return Fragment(stage.clip_from_world * position, position.xyz, unit(part.normal_from_local * vertex.normal), tangent, vertex.uvs, vertex.color);
}

fn mapped_normal(in: Fragment) -> vec3f {
    let normal = unit(in.normal);
    if !TEXTURED {
        return normal;
    }
    let stored = 2.0 * textureSample(normal_texture, normal_sampler, placed(part.placements[2], in.uvs)).xyz - 1.0;
    let tangent = unit(in.tangent.xyz - normal * dot(in.tangent.xyz, normal));
    let bitangent = cross(normal, tangent) * in.tangent.w;
    return unit((tangent * stored.x + bitangent * stored.y) * part.normal_scale + normal * max(stored.z, 1e-3));
}

fn surface_of(in: Fragment, is_front: bool, color: vec3f) -> Surface {
    var finish = vec2f(part.roughness, part.metalness);
    if TEXTURED {
        finish *= textureSample(finish_texture, finish_sampler, placed(part.placements[1], in.uvs)).gb;
    }
    let view = toward_eye(in.position);
    let normal = mapped_normal(in) * select(-1.0, 1.0, is_front);
    // A smoothed or mapped normal can face away from the eye, as no visible surface does.
    let facing = unit(normal + view * max(1e-3 - dot(normal, view), 0.0));
    return Surface(in.position, facing, view, color, finish.y, finish.x);
}
