// Hashes, sampling sequences and the noises that everything else is shaped from.

const PI = 3.14159265;
const TAU = 6.28318531;
const NOISE_CELLS = 8;

fn scramble(seed: u32) -> u32 {
    var x = (seed ^ (seed >> 16u)) * 0x9e3779b1u;
    x = (x ^ (x >> 15u)) * 0x85ebca77u;
    return x ^ (x >> 14u);
}

// Three independent numbers in 0..1 for each lattice point.
fn hash(cell: vec3i) -> vec3f {
    let c = bitcast<vec3u>(cell);
    let bits = scramble(scramble(c.x * 0x27d4eb2fu + c.y * 0x165667b1u + 1u) + c.z);
    return (vec3f(vec3(bits, bits >> 10u, bits >> 20u) & vec3(1023u)) + 0.5) / 1024.0;
}

// The current sample of a sequence that fills the unit cube evenly, shifted for each pixel.
// Steps that are square roots of different primes never fall into rhythm with each other.
fn stratified(pixel: vec2u, primes: vec3i) -> vec3f {
    let shift = hash(vec3(vec2i(pixel), primes.x));
    return fract(shift + f32(job.sample) * fract(sqrt(vec3f(primes))));
}

fn sphere_point(random: vec2f) -> vec3f {
    let y = 1.0 - 2.0 * random.x;
    let ring = sqrt(max(1.0 - y * y, 0.0));
    return vec3(ring * cos(TAU * random.y), y, ring * sin(TAU * random.y));
}

// Gradient noise in about -1..1.
fn noise(p: vec2f) -> f32 {
    let cell = vec2i(floor(p));
    let f = fract(p);
    let w = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let near = mix(ramp(cell, f, vec2(0, 0)), ramp(cell, f, vec2(1, 0)), w.x);
    let far = mix(ramp(cell, f, vec2(0, 1)), ramp(cell, f, vec2(1, 1)), w.x);
    return 3.2 * mix(near, far, w.y);
}

fn ramp(cell: vec2i, within: vec2f, corner: vec2i) -> f32 {
    return dot(hash(vec3(cell + corner, 0)).xy - 0.5, within - vec2f(corner));
}

fn fractal(start: vec2f, octaves: i32, roughness: f32) -> f32 {
    var p = start;
    var amplitude = 1.0;
    var sum = 0.0;
    for (var i = 0; i < octaves; i++) {
        sum += amplitude * noise(p);
        p = mat2x2(1.63, 1.21, -1.21, 1.63) * p + 17.3;
        amplitude *= roughness;
    }
    return sum;
}

fn fractal_pair(p: vec2f, octaves: i32, roughness: f32) -> vec2f {
    return vec2(fractal(p, octaves, roughness), fractal(p + 41.7, octaves, roughness));
}

// x: round billows with sharp creases, highest in the creases. yzw: a smooth vector field.
// All average zero, with one feature to a unit of `p`.
fn volume_noise(p: vec3f) -> vec4f {
    return textureSampleLevel(noise_texture, tiling, p / f32(NOISE_CELLS), 0.0);
}

// Turns and enlarges `p`, so that no two octaves share a lattice.
fn next_octave(p: vec3f) -> vec3f {
    return 2.3 * (mat3x3(2.0, 2.0, -1.0, -1.0, 2.0, 2.0, 2.0, -1.0, 2.0) * p) / 3.0;
}

fn store_baked(index: u32, value: vec4f) {
    baked[index] = vec2(pack2x16float(value.xy), pack2x16float(value.zw));
}

@compute @workgroup_size(8, 8)
fn bake_noise(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(noise_texture).x;
    let p = (vec3f(id) + 0.5) / f32(size) * f32(NOISE_CELLS);
    var nearest = 1.0;
    var flow = vec3(0.0);
    for (var i = 0; i < 27; i++) {
        let cell = vec3i(floor(p)) + vec3(i % 3, i / 3 % 3, i / 9) - 1;
        let wrapped = cell & vec3(NOISE_CELLS - 1);
        let offset = vec3f(cell) + hash(wrapped) - p;
        let squared = dot(offset, offset);
        nearest = min(nearest, squared);
        let weight = max(1.0 - squared, 0.0);
        flow += (hash(wrapped + 64) * 2.0 - 1.0) * weight * weight * weight;
    }
    store_baked((id.z * size + id.y) * size + id.x, vec4(nearest - 0.3, flow));
}
