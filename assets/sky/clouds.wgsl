// Volumetric cumulus and a sheet of cirrus.
//
// A weather map holds the height of each cumulus as a huddle of blunt cones. The distance to that
// surface, pushed in and out by octaves of billows, gives the cauliflower.

const CLOUD_BASE = 2.2;
const CLOUD_CEILING = 6.6;
const CLOUD_EXTINCTION = 45.0;
const WEATHER_RADIUS = 80.0;
const WEATHER_CELL = 5.5;
const CONE_SLOPE = 1.25;
const CIRRUS_ALTITUDE = 9.5;

// The clouds that compose the opening view: azimuth in degrees, distance, spread and height.
const PLACED_COUNT = 12;
const PLACED = array<vec4f, PLACED_COUNT>(
    vec4(21.0, 16.0, 3.0, 3.1),
    vec4(36.0, 15.0, 2.2, 1.5),
    vec4(7.0, 19.0, 2.0, 1.3),
    vec4(-29.0, 13.0, 1.9, 1.6),
    vec4(-42.0, 16.0, 1.6, 0.9),
    vec4(-13.0, 24.0, 2.6, 1.6),
    vec4(-9.0, 9.0, 0.55, 0.35),
    vec4(38.0, 6.6, 0.6, 0.45),
    vec4(78.0, 11.0, 2.0, 1.7),
    vec4(135.0, 14.0, 3.0, 2.8),
    vec4(-165.0, 8.0, 1.3, 1.1),
    vec4(-118.0, 13.0, 2.0, 1.7),
);

// Height of one cloud above its base; negative outside it.
fn cloud_top(offset: vec2f, spread: f32, height: f32, seed: i32) -> f32 {
    var top = -4.0;
    if length(offset) > spread + 5.0 {
        return top;
    }
    for (var i = 0; i < 14; i++) {
        let random = hash(vec3(seed, i, 3));
        let outward = sqrt(f32(i) / 13.0);
        let centre = on_compass(2.4 * f32(i) + f32(seed) + random.x, outward * spread);
        let tower = height * (1.0 - 0.7 * outward) * (1.0 - 0.7 * random.y * outward);
        let blunt = 0.25 + 0.15 * tower;
        let fall = length(vec3(offset - centre, blunt)) - blunt;
        top = max(top, tower - CONE_SLOPE * fall);
    }
    return top;
}

// Whether a scattered cloud would crowd the opening view, hide the sun or hang overhead.
fn is_kept_clear(centre: vec2f) -> bool {
    let range = length(centre);
    let in_opening_view = -centre.y > 0.55 * range && range < 24.0;
    let before_sun = distance(centre, on_compass(SUN_AZIMUTH, 7.5)) < 6.5;
    return in_opening_view || before_sun || range < 3.0 || range > WEATHER_RADIUS - 8.0;
}

@compute @workgroup_size(8, 8)
fn bake_weather(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(weather_texture).x;
    let p = ((vec2f(id.xy) + 0.5) / f32(size) * 2.0 - 1.0) * WEATHER_RADIUS;
    var top = -4.0;
    for (var i = 0; i < PLACED_COUNT; i++) {
        let cloud = PLACED[i];
        top = max(top, cloud_top(p - on_compass(radians(cloud.x), cloud.y), cloud.z, cloud.w, i));
    }
    for (var i = 0; i < 9; i++) {
        let cell = vec2i(floor(p / WEATHER_CELL)) + vec2(i % 3, i / 3) - 1;
        let random = hash(vec3(cell, 11));
        let centre = (vec2f(cell) + random.xy) * WEATHER_CELL;
        let vigour = random.z + 0.35 * noise(centre / 22.0) - 0.5;
        if vigour > 0.0 && !is_kept_clear(centre) {
            let spread = 0.3 + 2.6 * vigour;
            let height = 0.25 + 3.8 * vigour * vigour;
            top = max(top, cloud_top(p - centre, spread, height, cell.x * 57 + cell.y));
        }
    }
    store_baked(id.y * size + id.x, vec4(top, fractal_pair(p / 3.0, 2, 0.5), 0.0));
}

struct CloudPoint {
    extinction: f32,
    // How far a ray may safely jump from here.
    clearance: f32,
}

fn cloud_at(p: vec3f, octaves: i32) -> CloudPoint {
    let rise = altitude(p) - CLOUD_BASE;
    let leaning = p.xz - vec2(0.18, 0.05) * rise;
    let uv = leaning / (2.0 * WEATHER_RADIUS) + 0.5;
    let weather = textureSampleLevel(weather_texture, tiling, uv, 0.0);
    let height = rise + 0.05 * weather.y;
    // The sides tuck in toward the base.
    let undercut = 0.3 * (1.0 - smoothstep(-0.1, 0.35, height));
    var outside = (height - weather.x) / length(vec2(1.0, CONE_SLOPE)) + undercut - 0.08;
    var below = -height;

    // Rising tops are crisp and round; low, evaporating edges are soft and torn.
    let crisp = smoothstep(0.1, 0.9, height + 0.3 * weather.z);
    var q = p / 1.15;
    var amplitude = 0.56;
    for (var i = 0; i < octaves; i++) {
        // The most that the remaining octaves are likely to push outward.
        let clearance = max(outside - 0.62 * amplitude, below - 0.15);
        if clearance > 0.03 {
            return CloudPoint(0.0, clearance);
        }
        let billow = volume_noise(q);
        let torn = (1.0 - crisp) * min(0.3 * f32(i), 0.8);
        outside += amplitude * mix(billow.x, 0.9 * billow.y, torn);
        below += min(amplitude, 0.07) * 0.55 * billow.z;
        q = next_octave(q + mix(0.22, 0.1, crisp) * billow.yzw);
        amplitude *= mix(0.54, 0.45, crisp);
    }
    let body = saturate(-outside / mix(0.16, 0.018, crisp)) * saturate(-below / 0.09);
    return CloudPoint(CLOUD_EXTINCTION * body * body, max(outside, below) * 0.5);
}

// Optical depth along a ray, in steps that double so that near billows cast sharp shadows.
fn cloud_depth(p: vec3f, ray: vec3f, first_step: f32, steps: i32, jitter: f32) -> f32 {
    const GROWTH = 1.45;
    var depth = 0.0;
    var start = 0.0;
    var step = first_step;
    for (var i = 0; i < steps; i++) {
        let octaves = select(4, 6, step < 0.04);
        depth += step * cloud_at(p + ray * (start + jitter * step), octaves).extinction;
        start += step;
        step *= GROWTH;
    }
    return depth;
}

fn cloud_radiance(p: vec3f, ray: vec3f, pixel: vec2u) -> vec3f {
    let random = stratified(pixel, vec3(7, 11, 13));
    let stray = sphere_point(random.xy);
    let cosine = dot(ray, SUN);

    let direct_depth = cloud_depth(p, SUN, 0.008, 15, random.z);
    let peak = mix(henyey_greenstein(cosine, 0.8), henyey_greenstein(cosine, -0.2), 0.4);
    let direct = peak * exp(-direct_depth) + henyey_greenstein(cosine, 0.45) * exp(-0.25 * direct_depth);

    // Light that has scattered many times arrives from a wide cone, and fades as it does through
    // a diffusing slab, by the inverse of depth rather than exponentially.
    let diffuse_depth = cloud_depth(p, normalize(SUN + 0.55 * stray), 0.02, 12, random.z);
    let diffuse = 0.2 / (1.0 + 0.1 * diffuse_depth + 0.0016 * diffuse_depth * diffuse_depth);

    let openness = 1.0 / (1.0 + 0.15 * cloud_depth(p, stray, 0.03, 8, random.z));
    let ambient = mix(0.7 * LAND_LIGHT, 1.5 * SKY_LIGHT, smoothstep(-0.4, 0.2, stray.y));
    // Thin wisps have too little around them to gather diffuse light from.
    let gathered = 1.0 - 0.55 * openness;
    return sunlight(0.5 * altitude(p)) * (direct + 1.4 * diffuse * gathered) + ambient * (0.25 + 1.2 * openness);
}

struct Cumulus {
    opacity: f32,
    // One point on the ray, drawn in proportion to how much of it is seen.
    distance: f32,
}

fn trace_cumulus(ray: vec3f, limit: f32, pixel: vec2u) -> Cumulus {
    let random = stratified(pixel, vec3(17, 19, 23));
    let end = min(min(limit, WEATHER_RADIUS), distance_to_altitude(ray, CLOUD_CEILING));
    var t = distance_to_altitude(ray, CLOUD_BASE - 0.2);
    var choice = random.x;
    var seen = Cumulus(0.0, 0.0);
    for (var i = 0; i < 1500 && t < end && seen.opacity < 0.995; i++) {
        let step = 0.004 + 0.0008 * t;
        let at = t + random.y * step;
        let point = cloud_at(ray * at, 7);
        let weight = (1.0 - seen.opacity) * (1.0 - exp(-point.extinction * step));
        if weight > 1e-6 {
            seen.opacity += weight;
            // Stretching the random number back over 0..1 keeps its stratification.
            let share = weight / seen.opacity;
            if choice <= share {
                seen.distance = at;
                choice /= share;
            } else {
                choice = (choice - share) / (1.0 - share);
            }
        }
        t += max(step, 0.7 * point.clearance);
    }
    seen.opacity = min(seen.opacity / 0.995, 1.0);
    return seen;
}

// The share of sunlight that gets past the cumulus to `p`.
fn cloud_shadow(p: vec3f, jitter: f32) -> f32 {
    const STEP = 0.3;
    let start = max(CLOUD_BASE - altitude(p), 0.0) / SUN.y;
    var depth = 0.0;
    for (var i = 0; i < 24; i++) {
        depth += STEP * cloud_at(p + SUN * (start + (f32(i) + jitter) * STEP), 3).extinction;
    }
    return mix(0.1, 1.0, exp(-0.25 * depth));
}

fn cirrus(ray: vec3f, distance: f32) -> Veil {
    let p = ray.xz * distance;
    let along_wind = mat2x2(0.72, 0.69, -0.69, 0.72) * p;
    let swept = along_wind + 2.6 * fractal_pair(p / 17.0 + 3.0, 4, 0.42);
    let cover = smoothstep(0.0, 1.1, fractal(swept / vec2(11.0, 26.0) + 7.4, 4, 0.55));
    let frayed = swept + 0.16 * fractal_pair(p / 1.3, 4, 0.55);
    var fibres = 0.0;
    var scale = vec2(0.45, 0.09);
    for (var i = 0; i < 6; i++) {
        fibres += noise(frayed * scale + 13.1 * f32(i)) * pow(0.68, f32(i));
        scale *= vec2(2.1, 1.8);
    }
    let thickness = max(cover * (0.75 + 0.6 * fibres) - 0.06, 0.0);
    let slant = 1.0 / (ray.y + 0.25);
    let opacity = (1.0 - exp(-0.2 * thickness * thickness * slant)) * smoothstep(0.03, 0.2, ray.y);
    let phase = 0.12 + 0.5 * henyey_greenstein(dot(ray, SUN), 0.7);
    let radiance = sunlight(0.5 * CIRRUS_ALTITUDE) * phase + SKY_LIGHT;
    return Veil(radiance * opacity, vec3(1.0 - opacity));
}
