// The strip skybox: a 2D texture, found by the texture coordinates that each vertex carries.
// `src/gpu/strip.rs` describes the texture.

@group(0) @binding(2) var strip: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // In full-size texels from the face's top left.
    @location(1) texel: vec2f,
    // The face's column and row in the strip, and then the texture coordinates of its top left.
    @location(2) @interpolate(flat, either) cell_and_corner: vec4f,
}

@vertex
fn vertex_main(vertex: SkyVertex) -> Fragment {
    let rows = 6.0 / sky.columns;
    let column = floor((vertex.face + 0.5) / rows);
    let cell = vec2f(column, vertex.face - column * rows);
    let texel = vec2f(vertex.uv.x, vertex.uv.y * 6.0 - vertex.face) * sky.face_size;
    return Fragment(place(vertex), vertex.position, texel, vec4f(cell, uv_at(0.0, cell, vec2f(0.0))));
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

fn uv_at(level: f32, cell: vec2f, texel: vec2f) -> vec2f {
    let size = size_at(level);
    // A pixel on an edge can lie a little outside its triangle. Magnified, the border covers that.
    let inside = saturate(texel / sky.face_size);
    return (origin(level) + cell * (size + 2.0) + 1.0 + inside * size) * sky.strip_texel;
}

fn look_up(in: Fragment) -> vec4f {
    return look_up_at(in, vec3f(0.0), level_of_pixel(texel_of(in)));
}

fn texel_of(in: Fragment) -> vec3f {
    return vec3f(in.texel, 0.0);
}

fn look_up_at(in: Fragment, offset: vec3f, lod: f32) -> vec4f {
    let texel = in.texel + offset.xy;
    // A magnified sky, the usual case on a large screen, takes one turn and no work on levels. It
    // is a loop because software drivers would take both sides of a branch.
    var sum = vec4f(0.0);
    var level = floor(lod);
    loop {
        var uv = in.cell_and_corner.zw + texel * sky.strip_texel;
        if level > 0.0 || PLACEMENT == PLACEMENT_FLOOR {
            uv = uv_at(level, in.cell_and_corner.xy, texel);
        }
        sum += textureSampleLevel(strip, sky_sampler, uv, 0.0) * (1.0 - abs(level - lod));
        if !(level < lod) {
            break;
        }
        level += 1.0;
    }
    return sum;
}
