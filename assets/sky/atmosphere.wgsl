// Sunlight, and its scattering by air and dust. Lengths are kilometres from the viewer's feet.

const PLANET_RADIUS = 6371.0;
const ATMOSPHERE_TOP = 60.0;

const SUN_AZIMUTH = radians(-75.0);
const SUN_ELEVATION = radians(22.0);
const SUN = vec3(
    sin(SUN_AZIMUTH) * cos(SUN_ELEVATION),
    sin(SUN_ELEVATION),
    -cos(SUN_AZIMUTH) * cos(SUN_ELEVATION),
);
const SUN_IN_SPACE = vec3(4.87, 4.74, 4.47);

// Scattering per kilometre at the ground, and the heights over which it falls by a factor e.
const AIR = vec3(0.0049, 0.0125, 0.0290);
const AIR_HEIGHT = 8.0;
const DUST = vec3(0.0120, 0.0125, 0.0135);
const DUST_HEIGHT = 1.4;
// Optical depth of the ozone layer, straight up.
const OZONE = vec3(0.018, 0.024, 0.002);

// Lifts the sky against the sunlit ground, as a photographer's print would.
const SKY_GAIN = 1.7;
// Mean radiance over all directions, which stands in for every scattering after the first.
const DIFFUSE_GLOW = vec3(0.135, 0.165, 0.245);
// What more the very long paths gather, which makes the horizon pale.
const HORIZON_GLOW = vec3(0.3, 0.2, 0.14);
// For lighting surfaces: the cosine-weighted mean radiance of the finished sky, and of the land.
const SKY_LIGHT = vec3(0.113, 0.173, 0.295);
const LAND_LIGHT = vec3(0.26, 0.23, 0.19);

// What a stretch of air or cloud adds to a ray, and what it lets through from behind.
struct Veil {
    light: vec3f,
    transmittance: vec3f,
}

fn through(veil: Veil, behind: vec3f) -> vec3f {
    return veil.light + veil.transmittance * behind;
}

// Height above the curved ground. A parabola is close enough, and loses no precision near by.
fn altitude(p: vec3f) -> f32 {
    return p.y + dot(p.xz, p.xz) / (2.0 * PLANET_RADIUS);
}

// How far a ray from the origin goes before it reaches `height`.
fn distance_to_altitude(ray: vec3f, height: f32) -> f32 {
    let bend = dot(ray.xz, ray.xz) / (2.0 * PLANET_RADIUS);
    return 2.0 * height / (ray.y + sqrt(ray.y * ray.y + 4.0 * bend * height));
}

fn on_compass(azimuth: f32, distance: f32) -> vec2f {
    return distance * vec2(sin(azimuth), -cos(azimuth));
}

// Irradiance facing the sun. It stands high enough to treat the layers above as flat.
fn sunlight(height: f32) -> vec3f {
    let air = AIR * AIR_HEIGHT * exp(-height / AIR_HEIGHT);
    let dust = DUST * DUST_HEIGHT * exp(-height / DUST_HEIGHT);
    return SUN_IN_SPACE * exp(-(air + dust + OZONE) / SUN.y);
}

fn henyey_greenstein(cosine: f32, g: f32) -> f32 {
    return (1.0 - g * g) / (4.0 * PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5));
}

fn air_between(ray: vec3f, start: f32, end: f32) -> Veil {
    const STEPS = 20;
    let cosine = dot(ray, SUN);
    let air_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    // Fine dust makes the broad glare, and coarse grains the aureole.
    let aureole = 0.11 * henyey_greenstein(cosine, 0.88) + 0.035 * henyey_greenstein(cosine, 0.965);
    let dust_phase = 0.855 * henyey_greenstein(cosine, 0.45) + aureole;
    var veil = Veil(vec3(0.0), vec3(1.0));
    for (var i = 0; i < STEPS; i++) {
        // Steps lengthen as the air thins.
        let bounds = vec2(f32(i), f32(i + 1)) / f32(STEPS);
        let span = start + (end - start) * bounds * bounds;
        let height = max(altitude(ray * 0.5 * (span.x + span.y)), 0.0);
        let air = AIR * exp(-height / AIR_HEIGHT);
        let dust = DUST * exp(-height / DUST_HEIGHT);
        let direct = sunlight(height) * (air * air_phase + dust * dust_phase) / (air + dust);
        let kept = exp(-(air + dust) * (span.y - span.x));
        let glow = DIFFUSE_GLOW + HORIZON_GLOW * smoothstep(20.0, 160.0, span.x);
        // Dimming the nearest air keeps contrast in the ranges.
        let gain = SKY_GAIN * mix(0.7, 1.0, saturate(span.x / 22.0 + height / 1.5));
        veil.light += veil.transmittance * (1.0 - kept) * gain * (direct + glow);
        veil.transmittance *= kept;
    }
    return veil;
}
