// Reads what `surfaces.wgsl` stored. The passes that use it give the light at each such pixel.

// The pixels of a block this wide take different rays, and are then blended.
const BLOCK = 4;

@group(0) @binding(0) var positions: texture_2d<u32>;
@group(0) @binding(1) var normals: texture_2d<f32>;

struct Lights {
    @location(0) glossy: vec4f,
    @location(1) matte: vec4f,
}

fn stored_position(pixel: vec2i) -> vec4f {
    return bitcast<vec4f>(textureLoad(positions, pixel, 0));
}

// Its colour is not stored, so it is white.
fn stored_surface(pixel: vec2i) -> Surface {
    let position = stored_position(pixel);
    let normal = textureLoad(normals, pixel, 0);
    return Surface(position.xyz, normal.xyz, toward_eye(position.xyz), vec3f(1.0), saturate(2.0 * fract(position.w)), normal.w);
}
