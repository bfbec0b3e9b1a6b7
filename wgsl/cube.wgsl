// The cube skybox: a cube texture, looked up by the untransformed vertex position.

// Set for a compressed cube whose file lacked the small mip levels. They are then in `tail`.
override HAS_TAIL: bool;

@group(0) @binding(2) var cube: texture_cube<f32>;
@group(0) @binding(3) var tail: texture_cube<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

@vertex
fn vertex_main(vertex: SkyVertex) -> Fragment {
    return Fragment(place(vertex), vertex.position);
}

fn look_up(in: Fragment) -> vec4f {
    if HAS_TAIL {
        let on_box = in.position / largest(abs(in.position));
        return look_up_at(in, vec3f(0.0), level_of_pixel(on_box * (0.5 * sky.face_size)));
    }
    return textureSample(cube, sky_sampler, in.position);
}

// In full-size texels, from the centre of the box.
fn texel_of(in: Fragment) -> vec3f {
    return in.position * (0.5 * sky.face_size);
}

fn look_up_at(in: Fragment, offset: vec3f, level: f32) -> vec4f {
    let direction = texel_of(in) + offset;
    let texel = textureSampleLevel(cube, sky_sampler, direction, level);
    if HAS_TAIL {
        let small = textureSampleLevel(tail, sky_sampler, direction, level - sky.tail_level);
        return mix(small, texel, saturate(sky.tail_level - level));
    }
    return texel;
}
