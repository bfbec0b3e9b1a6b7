// For each texel of the floor map, the skylight that the objects hide and the light that they send.
// Rays go only toward the objects. Each texel of a block of 3 by 3 takes a different ninth of
// them, and `floor_blend.wgsl` puts the ninths together.

// The rays that an object gets when it fills the sky.
const RAYS_PER_SKY = 48.0;
// An object that fills less of the sky than this is left out.
const FAINTEST = 0.0005;

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let origin = on_floor(floor_place(in.uv));
    let ninth = f32(u32(in.clip.x) % 3u * 3u + u32(in.clip.y) % 3u);
    var bounced = vec3f(0.0);
    var hidden = 0.0;
    for (var index = 0u; index < stage.field_count; index++) {
        let sphere = fields[index].sphere;
        let toward = sphere.xyz - origin;
        let squared_sine = sphere.w * sphere.w / max(dot(toward, toward), 1e-12);
        // The cone round the object, as a share of a hemisphere. From inside its sphere, it is the whole sky.
        let is_inside = squared_sine >= 1.0;
        let cone = 1.0 - sqrt(max(1.0 - squared_sine, 0.0));
        let axis = select(normalize(toward + vec3f(0.0, 1e-9, 0.0)), vec3f(0.0, 1.0, 0.0), is_inside);
        let world_from_cone = frame_round(axis);
        let rays = select(0.0, ceil(RAYS_PER_SKY * cone), cone * (axis.y + sqrt(cone)) > FAINTEST);
        let spread = sqrt(2.0 * PI / RAYS_PER_SKY);
        for (var ray = 0.0; ray < rays; ray += 1.0) {
            let point = even_point(9.0 * ray + ninth, 9.0 * rays);
            let direction = world_from_cone * on_sphere(1.0 - cone * point.x, point.y);
            let hit = trace(origin, direction, FAR, ALL_FIELDS);
            // The cosine over pi, times the ray's solid angle.
            let weight = select(0.0, max(direction.y, 0.0) * 2.0 * cone / rays, hit.field == index);
            bounced += weight * light_from(hit, origin, direction, spread);
            hidden += weight * luminance(sky_light(direction, spread, false));
        }
    }
    let skylight = luminance(stage.light_on_floor * (1.0 - stage.floor_sun_share));
    // Under a sky that is black overhead, the floor's light has no cause that a bounce could add to.
    let least = max(0.25 * stage.light_from_floor, vec3f(1e-30));
    return vec4f(min(bounced / max(stage.light_on_floor, least), vec3f(HALF_MAX)), hidden / max(skylight, 1e-30));
}
