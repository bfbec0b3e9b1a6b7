// The strip skybox: a 2D texture, found by the texture coordinates that each vertex carries.
// `src/gpu/strip.rs` describes the texture.

@group(0) @binding(2) var strip: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // From 0 to 1 across one face.
    @location(1) face_uv: vec2f,
    // The face's column and row in the strip.
    @location(2) @interpolate(flat, either) cell: vec2f,
}

@vertex
fn vertex_main(vertex: SkyVertex) -> Fragment {
    let rows = 6.0 / sky.columns;
    let column = floor((vertex.face + 0.5) / rows);
    let face_uv = vec2f(vertex.uv.x, vertex.uv.y * 6.0 - vertex.face);
    return Fragment(place(vertex), vertex.position, face_uv, vec2f(column, vertex.face - column * rows));
}

// The edge of a face at a level. Writing the exponent bits gives an exact power of two.
fn size_at(level: f32) -> f32 {
    return floor(sky.face_size * bitcast<f32>((127 - i32(level)) << 23u));
}

// The top left of a level's strip, in texels.
fn origin(level: f32) -> vec2f {
    let top = 6.0 / sky.columns * (sky.face_size - size_at(level - 1.0) + 2.0 * (level - 1.0));
    return select(vec2f(sky.columns * (sky.face_size + 2.0), top), vec2f(0.0), level == 0.0);
}

fn sample_level(level: f32, cell: vec2f, face_uv: vec2f) -> vec3f {
    let size = size_at(level);
    let texel = origin(level) + cell * (size + 2.0) + 1.0 + face_uv * size;
    return textureSampleLevel(strip, sky_sampler, texel * sky.strip_texel, 0.0).rgb;
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    // The level that hardware would choose: by the longer side of the pixel's footprint.
    let across = dpdx(in.face_uv) * sky.face_size;
    let down = dpdy(in.face_uv) * sky.face_size;
    let footprint = max(max(dot(across, across), dot(down, down)), 1.0);
    let lod = clamp(0.5 * log2(footprint), sky.first_level, sky.last_level);

    // A pixel on an edge can lie a little outside its triangle.
    let face_uv = saturate(in.face_uv);
    let level = floor(lod);
    var light = sample_level(level, in.cell, face_uv);
    if lod > level {
        light = mix(light, sample_level(level + 1.0, in.cell, face_uv), lod - level);
    }
    return paint(light, in.position, in.clip.xy);
}
