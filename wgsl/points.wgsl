// Points and directions that are spread evenly.

// Two unit vectors at right angles to `z`, and `z` (Duff and others, 2017).
fn frame_round(z: vec3f) -> mat3x3f {
    let sign = select(-1.0, 1.0, z.z >= 0.0);
    let a = -1.0 / (sign + z.z);
    let b = z.x * z.y * a;
    return mat3x3f(vec3f(1.0 + sign * z.x * z.x * a, sign * b, -sign * z.x), vec3f(b, sign + z.y * z.y * a, -z.y), z);
}

// Point `index` of `count` that lie evenly in the unit square.
fn even_point(index: f32, count: f32) -> vec2f {
    const GOLDEN_RATIO = 1.618034;
    return vec2f((index + 0.5) / count, fract(index * GOLDEN_RATIO + 0.5));
}

// The unit vector with this z, so many turns round the z axis.
fn on_sphere(z: f32, turns: f32) -> vec3f {
    let angle = 2.0 * PI * turns;
    return vec3f(sqrt(max(1.0 - z * z, 0.0)) * vec2f(cos(angle), sin(angle)), z);
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}
