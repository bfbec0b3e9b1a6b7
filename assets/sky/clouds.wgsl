// Volumetric cumulus and a sheet of cirrus.
//
// A weather map holds the height of each cumulus as a huddle of blunt cones. The distance to that
// surface, pushed in and out by octaves of billows, gives the cauliflower.

const CLOUD_BASE = 2.8;
const CLOUD_CEILING = 8.2;
const CLOUD_EXTINCTION = 70.0;
const WEATHER_RADIUS = 80.0;
const WEATHER_CELL = 4.6;
// Chooses which billows the clouds get.
const BILLOW_SHIFT = 1.0;
const NO_CLOUD = vec2(-4.0, 0.0);
const CIRRUS_ALTITUDE = 9.5;

// The nearer clouds, which are composed rather than scattered:
// azimuth in degrees, distance, spread and height.
const PLACED_COUNT = 26;
const PLACED = array<vec4f, PLACED_COUNT>(
    vec4(21.0, 18.0, 3.2, 3.5),
    vec4(39.0, 24.0, 2.8, 2.0),
    vec4(6.0, 25.0, 2.6, 1.5),
    vec4(-30.0, 16.5, 2.1, 1.9),
    vec4(-44.0, 22.0, 2.2, 0.8),
    vec4(-13.0, 27.0, 3.0, 1.9),
    vec4(-7.0, 13.0, 0.8, 0.1),
    vec4(-2.0, 36.0, 3.0, 0.9),
    vec4(-27.0, 29.0, 2.8, 0.6),
    vec4(-37.0, 10.0, 0.8, -0.05),
    vec4(38.0, 10.5, 0.9, 0.0),
    vec4(28.0, 17.0, 1.3, 2.2),
    vec4(-21.0, 19.0, 1.3, 0.6),
    vec4(60.0, 13.0, 1.3, 0.7),
    vec4(82.0, 16.0, 2.4, 2.5),
    vec4(105.0, 8.0, 0.9, 0.05),
    vec4(135.0, 17.0, 3.0, 3.2),
    vec4(158.0, 10.0, 0.9, 0.1),
    vec4(-172.0, 15.0, 2.2, 2.6),
    vec4(-158.0, 16.0, 1.7, 1.1),
    vec4(-143.0, 9.0, 0.8, 0.0),
    vec4(-118.0, 15.0, 2.0, 2.1),
    vec4(-104.0, 11.0, 0.8, 0.05),
    vec4(-93.0, 21.0, 2.2, 0.9),
    vec4(-58.0, 23.0, 2.4, 1.3),
    vec4(52.0, 27.0, 2.6, 0.9),
);

// Young clouds are flat, and grown ones steep.
fn flank_slope(stature: f32) -> f32 {
    return 0.6 + 0.28 * stature;
}

// x: height of one cloud above its base, negative outside it. y: its stature, which is its
// greatest height, fading away beyond its edge.
fn cloud_top(offset: vec2f, spread: f32, height: f32, seed: i32) -> vec2f {
    var top = NO_CLOUD.x;
    if length(offset) > spread + 6.0 {
        return NO_CLOUD;
    }
    for (var i = 0; i < 22; i++) {
        let random = hash(vec3(seed, i, 3));
        let outward = pow(f32(i) / 21.0, 0.7);
        let centre = on_compass(2.4 * f32(i) + f32(seed) + random.x, outward * spread);
        let dome = 1.0 - 0.7 * outward * outward;
        let tower = height * dome * (1.0 - 0.9 * random.y * sqrt(outward));
        let blunt = 0.15 + 0.25 * tower;
        let fall = length(vec3(offset - centre, blunt)) - blunt;
        top = max(top, tower - flank_slope(height) * fall);
    }
    return vec2(top, height * smoothstep(-1.8, -0.2, top));
}

// Whether a scattered cloud would crowd the placed ones or leave the map.
fn is_kept_clear(centre: vec2f) -> bool {
    let range = length(centre);
    let in_opening_view = -centre.y > 0.55 * range && range < 56.0;
    return in_opening_view || range < 17.0 || range > WEATHER_RADIUS - 8.0;
}

@compute @workgroup_size(8, 8)
fn bake_weather(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(weather_texture).x;
    let p = ((vec2f(id.xy) + 0.5) / f32(size) * 2.0 - 1.0) * WEATHER_RADIUS;
    var top = NO_CLOUD;
    for (var i = 0; i < PLACED_COUNT; i++) {
        let cloud = PLACED[i];
        top = max(top, cloud_top(p - on_compass(radians(cloud.x), cloud.y), cloud.z, cloud.w, i));
    }
    for (var i = 0; i < 9; i++) {
        let cell = vec2i(floor(p / WEATHER_CELL)) + vec2(i % 3, i / 3) - 1;
        let random = hash(vec3(cell, 11));
        let centre = (vec2f(cell) + random.xy) * WEATHER_CELL;
        let vigour = random.z + 0.35 * noise(centre / 22.0) - 0.45;
        if vigour > 0.0 && !is_kept_clear(centre) {
            let spread = 0.6 + 2.2 * vigour;
            let height = 0.3 + 3.2 * vigour * vigour;
            top = max(top, cloud_top(p - centre, spread, height, cell.x * 57 + cell.y));
        }
    }
    // Breaks up the outlines.
    top.x += 0.3 * fractal(p / 1.7, 3, 0.6);
    store_baked(id.y * size + id.x, vec4(top, fractal_pair(p / 3.0, 2, 0.5)));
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
    let stature = weather.y;
    let height = rise + 0.05 * weather.z;
    // The sides tuck in toward the base.
    let undercut = 0.08 * (1.0 - smoothstep(-0.1, 0.3, height));
    var outside = (height - weather.x) / length(vec2(1.0, flank_slope(stature))) + undercut - 0.06;
    var below = -height;
    if outside > 1.2 {
        return CloudPoint(0.0, 0.7 * outside - 0.6);
    }

    // Tall clouds split into great lobes.
    var q = p / 1.3 + BILLOW_SHIFT;
    let lobes = volume_noise(q.zxy / 1.9);
    outside += 0.3 * stature * smoothstep(0.0, 1.5, height) * lobes.x;
    // Rising tops are crisp and round; low, evaporating edges are soft and torn.
    let crisp = smoothstep(0.0, 1.3, min(height, 1.2) + 0.25 * weather.w + 0.8 * lobes.y);
    let wisp_reach = 0.3 * (1.0 - crisp);

    var amplitude = 0.66;
    var fray = 0.0;
    for (var i = 0; i < octaves; i++) {
        // The most that the remaining octaves are likely to push outward.
        let clearance = max(outside - wisp_reach - 0.65 * amplitude, below - 0.2);
        if clearance > 0.03 {
            return CloudPoint(0.0, clearance);
        }
        let billow = volume_noise(q);
        outside += min(amplitude, 0.3 + 0.13 * stature) * billow.x;
        below += min(amplitude, 0.1) * (0.5 * billow.z + 0.2 * billow.x);
        fray += billow.y * min(1.7 * sqrt(amplitude), 0.7);
        q = next_octave(q + mix(0.2, 0.08, crisp) * billow.yzw);
        amplitude *= 0.5;
    }
    let above_base = saturate(-below / 0.1);
    let body = saturate(-(outside + 0.5 * wisp_reach * (fray + 0.2)) / mix(0.2, 0.03, crisp));
    let astray = outside / (wisp_reach + 0.001);
    let wisps = saturate(0.3 - astray - fray) * saturate(4.0 - 4.0 * astray);
    // Shreds that the billows tear loose from the main mass are thin.
    let substance = pow(smoothstep(-0.6, 0.7, weather.x - 0.6 * height), 1.5);
    let density = substance * (body * body + 0.022 * wisps * wisps) * above_base * above_base;
    return CloudPoint(CLOUD_EXTINCTION * density, 0.4 * max(outside - wisp_reach, below));
}

// Optical depth along a ray, in steps that grow so that near billows cast sharp shadows.
fn cloud_depth(p: vec3f, ray: vec3f, first_step: f32, steps: i32, jitter: f32) -> f32 {
    const GROWTH = 1.45;
    var depth = 0.0;
    var start = 0.0;
    var step = first_step;
    for (var i = 0; i < steps; i++) {
        let octaves = select(5, 7, step < 0.04);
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
    // Light scattered once, and a few times, which blurs its direction and lets it go deeper.
    let peak = mix(henyey_greenstein(cosine, 0.8), henyey_greenstein(cosine, -0.2), 0.4);
    let spread = 1.1 * henyey_greenstein(cosine, 0.45) + 0.03;
    let direct = peak * exp(-direct_depth) + spread * exp(-0.2 * direct_depth);

    // Light that has scattered many times arrives from a wide cone, and fades as it does through
    // a diffusing slab, by the inverse of depth rather than exponentially.
    let diffuse_depth = cloud_depth(p, normalize(SUN + 0.7 * stray), 0.02, 12, random.z);
    let diffuse = 0.38 / (1.0 + 0.17 * diffuse_depth + 0.002 * diffuse_depth * diffuse_depth);

    let openness = 1.0 / (1.0 + 0.15 * cloud_depth(p, stray, 0.03, 8, random.z));
    let ambient = mix(0.4 * LAND_LIGHT, 1.4 * SKY_LIGHT, smoothstep(-0.5, 0.1, stray.y));
    // Thin wisps have too little around them to gather diffuse light from.
    let gathered = 1.0 - 0.6 * openness;
    // Held back opposite the sun, where full brightness would flatten the forms on a display.
    let restraint = mix(0.6, 1.0, smoothstep(-0.75, 0.1, cosine));
    // The light of a lower altitude is warmer.
    let sunlit = sunlight(0.45 * altitude(p)) * restraint * (direct + diffuse * gathered);
    return sunlit + ambient * (0.22 + 1.15 * openness);
}

struct Cumulus {
    opacity: f32,
    // One point on the ray, drawn in proportion to how much of it is seen.
    distance: f32,
}

fn trace_cumulus(ray: vec3f, limit: f32, pixel: vec2u) -> Cumulus {
    let random = stratified(pixel, vec3(17, 19, 23));
    let end = min(min(limit, WEATHER_RADIUS), distance_to_altitude(ray, CLOUD_CEILING));
    var t = distance_to_altitude(ray, CLOUD_BASE - 0.3);
    var choice = random.x;
    var seen = Cumulus(0.0, 0.0);
    for (var i = 0; i < 2000 && t < end && seen.opacity < 0.995; i++) {
        let step = 0.002 + 0.0006 * t;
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
    let along_wind = mat2x2(0.6, 0.8, -0.8, 0.6) * p;
    let swept = along_wind + 2.2 * fractal_pair(p / 17.0 + 3.0, 4, 0.42);
    let patches = fractal(swept / vec2(8.0, 20.0) + 7.4, 4, 0.55);
    let clear_of_sun = smoothstep(0.08, 0.35, length(ray - SUN));
    let overhead = smoothstep(0.5, 0.9, ray.y);
    let cover = smoothstep(-0.45, 1.05, patches + 0.3 * overhead) * clear_of_sun;
    let frayed = swept + 0.11 * fractal_pair(p / 1.3, 5, 0.58);
    var fibres = 0.0;
    var scale = vec2(0.45, 0.09);
    for (var i = 0; i < 7; i++) {
        fibres += noise(frayed * scale + 13.1 * f32(i)) * pow(0.72, f32(i));
        scale *= vec2(2.1, 1.8);
    }
    let thickness = max(cover * (0.75 + 0.6 * fibres) - 0.06, 0.0);
    let slant = 1.0 / (ray.y + 0.25);
    let opacity = (1.0 - exp(-0.2 * thickness * thickness * slant)) * smoothstep(0.03, 0.2, ray.y);
    let phase = 0.14 + 0.4 * henyey_greenstein(dot(ray, SUN), 0.7);
    let radiance = sunlight(0.5 * CIRRUS_ALTITUDE) * phase + SKY_LIGHT;
    return Veil(radiance * opacity, vec3(1.0 - opacity));
}
