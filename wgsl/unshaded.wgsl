// With no objects, nothing darkens the sky.

fn shade_at_pixel(pixel: vec2f) -> vec3f {
    return vec3f(1.0);
}
