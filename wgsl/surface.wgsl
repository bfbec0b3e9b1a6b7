// Physically based surfaces, and a quick estimate of the light that falls on them.

// The reflectance of a dielectric, head-on.
const DIELECTRIC_F0 = 0.04;
// Looking a shadow up this many of its texels off a surface keeps the surface from shadowing itself.
const SHADOW_OFFSET = 2.8;
// Half of the light of a GGX lobe arrives within a cone about this many alphas wide.
const LOBE_WIDTH = 4.0;
// A matte surface gets most of the floor's light from a patch this many times as wide as it is high.
const FLOOR_PATCH_WIDTH = 1.5;
// The soft shade is too coarse for the dark place where an object meets the floor. Within this many
// of its texels, the floor is darkened toward this shade. Both were set against Cycles.
const CONTACT_TEXELS = 2.5;
const CONTACT_SHADE = 0.25;

struct Surface {
    position: vec3f,
    normal: vec3f,
    // The unit direction back along the ray.
    view: vec3f,
    color: vec3f,
    metalness: f32,
    roughness: f32,
}

// How a surface splits the light that falls on it.
struct Response {
    f0: vec3f,
    // What further bounces among the microfacets multiply the lobe by.
    boost: vec3f,
    // The shares that leave along the lobe, and evenly from the body beneath.
    glossy: vec3f,
    matte: vec3f,
}

// One bounce off white microfacets reflects x + y of the table, and the rest bounces again and
// leaves in much the same lobe (Turquin, 2019). Each further bounce keeps the mean Fresnel
// reflectance, which sums as a geometric series. A white surface so returns all its light.
fn respond(surface: Surface) -> Response {
    let f0 = mix(vec3f(DIELECTRIC_F0), surface.color, surface.metalness);
    let place = vec2f(saturate(dot(surface.normal, surface.view)), surface.roughness);
    let split = textureSampleLevel(brdf_table, smooth_sampler, place, 0.0).xy;
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    let boost = 1.0 / (1.0 - mean_fresnel * (1.0 - split.x - split.y));
    let glossy = (f0 * split.x + split.y) * boost;
    return Response(f0, boost, glossy, surface.color * (1.0 - surface.metalness) * (1.0 - glossy));
}

fn fresnel(f0: vec3f, cosine: f32) -> vec3f {
    let x = saturate(1.0 - cosine);
    return f0 + (1.0 - f0) * (x * x * x * x * x);
}

// GGX with height-correlated masking, and the matte body. The sun's disc widens the lobe, and so
// does `blur`, a squared alpha that keeps a glint steady when it is smaller than a pixel.
fn sunlight(surface: Surface, response: Response, blur: f32, shadow_taps: u32) -> vec3f {
    let n_dot_l = dot(surface.normal, stage.sun_direction);
    if n_dot_l <= 0.0 {
        return vec3f(0.0);
    }
    let alpha = surface.roughness * surface.roughness;
    let widening = 0.25 * stage.sun_radius * stage.sun_radius + blur;
    let alpha2 = min(alpha * alpha + widening, 1.0);
    let between = surface.view + stage.sun_direction;
    let half_vector = between / max(length(between), 1e-6);
    let n_dot_v = max(dot(surface.normal, surface.view), 1e-3);
    // The cross product gives the small sine without the cancellation of 1 - cos².
    let sine = cross(surface.normal, half_vector);
    let spread = alpha2 + (1.0 - alpha2) * dot(sine, sine);
    let masking = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha2)) + n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha2));
    // The widening has no long tail, so its share of the lobe is Beckmann's.
    let cosine2 = max(1.0 - dot(sine, sine), 1e-4);
    let gaussian = exp(-dot(sine, sine) / (cosine2 * alpha2)) / (alpha2 * cosine2 * cosine2);
    let lobe = mix(alpha2 / (spread * spread), gaussian, widening / (alpha * alpha + widening)) * 0.5 / masking;
    let reflected = fresnel(response.f0, dot(surface.view, half_vector)) * response.boost * lobe + response.matte;
    let seen = sun_visibility(surface.position + surface.normal * (SHADOW_OFFSET * stage.shadow_texel), shadow_taps);
    return reflected * stage.sun_irradiance * (n_dot_l * seen / PI);
}

// Corrects the baked `light` of a lobe round `direction` for the shade on the floor below.
// `width` runs from 0 for a mirror to 1 for a matte surface.
fn over_floor(light: vec3f, position: vec3f, direction: vec3f, width: f32) -> vec3f {
    let share = saturate(0.5 - 0.5 * direction.y / max(width, 0.02)) * stage.has_floor;
    // The part of a wide lobe that meets the floor points further down than its middle does.
    let distance = max(position.y - stage.floor_y, 0.0) / max(-direction.y + width, 0.05 + 0.5 * width);
    let place = position.xz + direction.xz * distance;
    let contact = mix(CONTACT_SHADE, 1.0, saturate(distance * SOFT_SHADE_SIZE / (2.0 * CONTACT_TEXELS * stage.floor_map_reach)));
    let shade = contact * soft_shade(place, soft_shade_level(place, FLOOR_PATCH_WIDTH * (1.0 + share) * width * distance));
    return light + share * min(light / max(share, 1e-3), stage.light_from_floor) * (shade - 1.0);
}

fn quick_matte_light(surface: Surface) -> vec3f {
    if surface.metalness >= 1.0 {
        return vec3f(0.0);
    }
    return over_floor(diffuse_light(surface.normal), surface.position, surface.normal, 1.0);
}

fn quick_glossy_light(surface: Surface) -> vec3f {
    // A rough lobe leans from the mirror direction toward the normal.
    let alpha = surface.roughness * surface.roughness;
    let direction = normalize(mix(reflect(-surface.view, surface.normal), surface.normal, alpha));
    let width = min(0.5 * LOBE_WIDTH * alpha, 1.0);
    // A narrow lobe that meets the ground shows the floor point there, in the direction that the sky has it.
    let height = max(surface.position.y - stage.floor_y, 0.0);
    let level = surface.position.xz * -direction.y + direction.xz * height;
    let laid = unit(vec3f(level.x, stage.ground_height * direction.y, level.y));
    let is_laid = direction.y < 0.0 && stage.ground_height * stage.has_floor > 0.0;
    let toward = mix(select(direction, laid, is_laid), direction, width * width);
    return over_floor(specular_light(toward, surface.roughness), surface.position, direction, width);
}
