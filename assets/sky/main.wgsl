// Resources, and the pass that puts land, cloud and air together into cube faces.

struct Job {
    tile_origin: vec2u,
    land_size: vec2u,
    face: u32,
    face_size: u32,
    sample: u32,
    samples: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> pixels: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> baked: array<vec2u>;
@group(0) @binding(3) var<storage, read> land: array<Cell>;
@group(0) @binding(4) var<storage, read_write> next_land: array<Cell>;
@group(0) @binding(5) var noise_texture: texture_3d<f32>;
@group(0) @binding(6) var weather_texture: texture_2d<f32>;
@group(0) @binding(7) var tiling: sampler;

fn world_direction(face: u32, s: f32, t: f32) -> vec3f {
    let in_cube_space = array(
        vec3(1.0, -t, -s),
        vec3(-1.0, -t, s),
        vec3(s, 1.0, t),
        vec3(s, -1.0, -t),
        vec3(s, -t, 1.0),
        vec3(-s, -t, -1.0),
    );
    return normalize(in_cube_space[face] * vec3(1.0, 1.0, -1.0));
}

fn open_sky(ray: vec3f) -> vec3f {
    let to_cirrus = distance_to_altitude(ray, CIRRUS_ALTITUDE);
    let high_air = air_between(ray, to_cirrus, distance_to_altitude(ray, ATMOSPHERE_TOP));
    let beyond = through(cirrus(ray, to_cirrus), high_air.light);
    return through(air_between(ray, 0.0, to_cirrus), beyond);
}

fn radiance(ray: vec3f, pixel: vec2u, jitter: f32) -> vec3f {
    if ray.y <= 0.0 {
        let metres = min(EYE_HEIGHT / max(-ray.y, 1e-6), 1000.0 * LAND_START);
        return through(air_between(ray, 0.0, metres / 1000.0), lake_bed_radiance(ray.xz * metres));
    }
    let to_land = trace_land(ray);
    var colour: vec3f;
    if to_land < NO_HIT {
        colour = through(air_between(ray, 0.0, to_land), land_radiance(ray * to_land, jitter));
    } else {
        colour = open_sky(ray);
    }
    let cumulus = trace_cumulus(ray, to_land, pixel);
    if cumulus.opacity > 0.0 {
        let cloud = cloud_radiance(ray * cumulus.distance, ray, pixel);
        let hazed = through(air_between(ray, 0.0, cumulus.distance), cloud);
        colour = mix(colour, hazed, cumulus.opacity);
    }
    return colour;
}

// Adds one sample to the running mean of each pixel in a tile.
@compute @workgroup_size(8, 8)
fn render(@builtin(global_invocation_id) id: vec3u) {
    let pixel = job.tile_origin + id.xy;
    if any(pixel >= vec2(job.face_size)) {
        return;
    }
    let random = stratified(pixel, vec3(2, 3, 5));
    let st = (vec2f(pixel) + random.xy) / f32(job.face_size) * 2.0 - 1.0;
    let colour = radiance(world_direction(job.face, st.x, st.y), pixel, random.z);
    let index = pixel.y * job.face_size + pixel.x;
    let so_far = select(pixels[index], vec4(0.0), job.sample == 0u);
    pixels[index] = so_far + vec4(colour, 1.0) / f32(job.samples);
}

@compute @workgroup_size(1)
fn describe_sun() {
    pixels[0] = vec4(SUN, 0.0);
    pixels[1] = vec4(sunlight(0.0), 0.0);
}
