// Rays among the objects. Each object has a small grid of distances to its surface, built by
// `src/scene/field.rs`, which a ray steps through.

// A ray that has not met a surface or left its grid after this many steps is grazing, and misses.
const MOST_STEPS = 48;
// The shortest step, in cells.
const LEAST_STEP = 0.5;
// Reflections of reflections are blurred to at least this roughness, as one lookup stands for them.
const LEAST_REFLECTED_ROUGHNESS = 0.08;
// Rays leave this many cells off their surface.
const RAY_OFFSET = 0.75;
// A wall that is thinner than a cell has no node inside it, so a ray stops this many cells short.
// Convex objects have no thin walls, and keep their true outlines.
const SKIN = 0.35;
// How much darker a neighbouring object usually is than what it hides. It was set against Cycles.
const NEIGHBOUR_DARKNESS = 0.85;
const FAR = 1e9;
const ALL_FIELDS = 0xffffffffu;

struct Field {
    // The centre and radius of a sphere round the object.
    sphere: vec4f,
    // The grid's corners in the world, and its cells' longest edge.
    lower: vec3f,
    cell: f32,
    upper: vec3f,
    roughness: f32,
    // From the world to the grid's place in the textures.
    uvw_scale: vec3f,
    // 1 if no part of the object can see another.
    is_convex: f32,
    uvw_offset: vec4f,
}

@group(2) @binding(8) var<uniform> fields: array<Field, MOST_FIELDS>;
// The nearest surface's normal, and the distance to it in cells, which is negative inside.
@group(2) @binding(9) var field_distances: texture_3d<f32>;
// Its colour and metalness.
@group(2) @binding(10) var field_colors: texture_3d<f32>;

struct Hit {
    field: u32,
    distance: f32,
    normal: vec3f,
    uvw: vec3f,
    roughness: f32,
}

// One bit for each object whose sphere lies along the ray.
fn candidates(origin: vec3f, direction: vec3f) -> u32 {
    var bits = 0u;
    for (var index = 0u; index < stage.field_count; index++) {
        let sphere = fields[index].sphere;
        let toward = sphere.xyz - origin;
        let along = max(dot(toward, direction), 0.0);
        bits |= select(0u, 1u << index, dot(toward, toward) - along * along < sphere.w * sphere.w);
    }
    return bits;
}

// The first surface within `reach` that faces the ray, among the objects whose bits are set.
fn trace(origin: vec3f, direction: vec3f, reach: f32, among: u32) -> Hit {
    var hit = Hit(NO_FIELD, reach, -direction, vec3f(0.0), 1.0);
    let inverse = 1.0 / select(direction, vec3f(1e-9), abs(direction) < vec3f(1e-9));
    var left = candidates(origin, direction) & among;
    while left != 0u {
        let bit = left & (0u - left);
        left ^= bit;
        // The exponent of a power of two. Older GLs cannot count bits.
        let index = min((bitcast<u32>(f32(bit)) >> 23u) - 127u, MOST_FIELDS - 1u);
        let field = fields[index];
        let to_lower = (field.lower - origin) * inverse;
        let to_upper = (field.upper - origin) * inverse;
        let end = min(-largest(-max(to_lower, to_upper)), hit.distance);
        var distance = max(largest(min(to_lower, to_upper)), 0.0);
        for (var step = 0; step < MOST_STEPS && distance < end; step++) {
            let uvw = (origin + direction * distance) * field.uvw_scale + field.uvw_offset.xyz;
            let nearest = textureSampleLevel(field_distances, smooth_sampler, uvw, 0.0);
            if nearest.w < SKIN * (1.0 - field.is_convex) && dot(nearest.xyz, direction) < 0.0 {
                hit = Hit(index, max(distance + nearest.w * field.cell, 0.0), nearest.xyz, uvw, field.roughness);
                break;
            }
            distance += max(nearest.w, LEAST_STEP) * field.cell;
        }
    }
    return hit;
}

// The share of a surface's light that the other objects leave it, judged from their spheres.
fn left_by_neighbours(surface: Surface, own_field: u32) -> f32 {
    var covered = 0.0;
    for (var index = 0u; index < stage.field_count; index++) {
        let sphere = fields[index].sphere;
        let toward = sphere.xyz - surface.position;
        let nearness = inverseSqrt(max(dot(toward, toward), sphere.w * sphere.w));
        let sine = sphere.w * nearness;
        covered += select(sine * sine * max(dot(toward, surface.normal) * nearness, 0.0), 0.0, index == own_field);
    }
    return 1.0 - NEIGHBOUR_DARKNESS * min(covered, 1.0);
}

// The light that leaves a hit back along its ray. A glint is widened to the ray's cone, which is
// how the sun reaches the floor and the other objects by way of a mirror.
fn light_from(hit: Hit, origin: vec3f, direction: vec3f, spread: f32) -> vec3f {
    let paint = textureSampleLevel(field_colors, smooth_sampler, hit.uvw, 0.0);
    let normal = hit.normal * inverseSqrt(max(dot(hit.normal, hit.normal), 1e-9));
    let roughness = max(hit.roughness, LEAST_REFLECTED_ROUGHNESS);
    let surface = Surface(origin + direction * hit.distance, normal, -direction, paint.rgb, paint.a, roughness);
    let response = respond(surface);
    let turn = spread * (1.0 + hit.distance / stage.floor_map_reach);
    let ambient = response.glossy * quick_glossy_light(surface) + response.matte * quick_matte_light(surface);
    return ambient * left_by_neighbours(surface, hit.field) + sunlight(surface, response, turn * turn, 1u);
}

// How far a ray goes before it meets the floor.
fn distance_to_floor(origin: vec3f, direction: vec3f) -> f32 {
    let meets = direction.y < -1e-6 && stage.has_floor > 0.0;
    return select(FAR, max(origin.y - stage.floor_y, 0.0) / max(-direction.y, 1e-6), meets);
}

// The light of the sky or the floor along a ray that meets no object.
fn open_light(origin: vec3f, direction: vec3f, spread: f32) -> vec3f {
    let distance = distance_to_floor(origin, direction);
    let meets_floor = distance < FAR;
    let place = origin.xz + direction.xz * select(0.0, distance, meets_floor);
    let width = spread * select(0.0, distance, meets_floor);

    let from_capture = vec3f(place.x, -stage.ground_height, place.y);
    let nearness = inverseSqrt(max(dot(from_capture, from_capture), 1e-12));
    let is_laid = meets_floor && stage.ground_height > 0.0;
    let light = sky_light(select(direction, from_capture * nearness, is_laid), select(spread, width * nearness, is_laid), true);

    let level = soft_shade_level(place, width);
    let shade = mix(floor_shade(place, 1u), soft_shade(place, level), saturate(level + 1.0));
    return light * select(vec3f(1.0), shade, meets_floor);
}

struct Arrival {
    light: vec3f,
    // The field that the ray met, if any.
    field: u32,
}

// The light that comes to a point along a ray, which stands for a cone `spread` radians wide.
fn arriving(origin: vec3f, direction: vec3f, spread: f32, among: u32) -> Arrival {
    let hit = trace(origin, direction, distance_to_floor(origin, direction), among);
    if hit.field == NO_FIELD {
        return Arrival(open_light(origin, direction, spread), NO_FIELD);
    }
    return Arrival(light_from(hit, origin, direction, spread), hit.field);
}

// Where the rays of a surface start. They must clear its own field, which is only so exact.
fn ray_origin(surface: Surface, own_field: u32) -> vec3f {
    let field = fields[min(own_field, MOST_FIELDS - 1u)];
    return surface.position + surface.normal * (RAY_OFFSET * field.cell * (1.0 - field.is_convex));
}

// The fields that those rays can meet.
fn fields_in_sight(own_field: u32) -> u32 {
    let is_convex = own_field != NO_FIELD && fields[min(own_field, MOST_FIELDS - 1u)].is_convex > 0.0;
    return ~(u32(is_convex) << (own_field % MOST_FIELDS));
}
