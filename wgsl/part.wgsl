// One part of an object: its vertices, and its material in the terms of glTF 2.0.

// Unset for a material with no textures, which then costs no lookups.
override TEXTURED: bool;
// Set if the material's alpha cuts holes.
override MASKED: bool;

// The rows that take (u, v, 1) to a texture's coordinates. The first row's w picks the set of u and v.
struct Placement {
    u: vec4f,
    v: vec4f,
}

struct Part {
    world_from_local: mat4x4f,
    normal_from_local: mat3x3f,
    color: vec4f,
    emission: vec3f,
    metalness: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    // -1 if the transform mirrors.
    handedness: f32,
    object: u32,
    own_field: u32,
    pad: u32,
    // For the five textures below, in order.
    placements: array<Placement, 5>,
}

@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var color_texture: texture_2d<f32>;
@group(0) @binding(2) var color_sampler: sampler;
@group(0) @binding(3) var finish_texture: texture_2d<f32>;
@group(0) @binding(4) var finish_sampler: sampler;
@group(0) @binding(5) var normal_texture: texture_2d<f32>;
@group(0) @binding(6) var normal_sampler: sampler;
@group(0) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(0) @binding(8) var occlusion_sampler: sampler;
@group(0) @binding(9) var emission_texture: texture_2d<f32>;
@group(0) @binding(10) var emission_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

fn placed(placement: Placement, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, placement.u.w > 0.0), 1.0);
    return vec2f(dot(placement.u.xyz, uv), dot(placement.v.xyz, uv));
}

fn base_color(vertex_color: vec4f, uvs: vec4f) -> vec4f {
    var color = part.color * vertex_color;
    if TEXTURED {
        color *= textureSample(color_texture, color_sampler, placed(part.placements[0], uvs));
    }
    return color;
}

fn cut_holes(alpha: f32) {
    if MASKED {
        if alpha < part.alpha_cutoff {
            discard;
        }
    }
}
