// Sends a few rays from each pixel's surface. `gather_blend.wgsl` then shares them between neighbours.
//
// The glossy light is a weighted sum, with the weight in alpha. The matte light is how much the
// scene changes that of the open sky, which the bake knows exactly. Its alpha is the share of rays
// that met their own object.

const RAYS = 7.0;
// The faint gloss of a dielectric gets this many of them, and a metal's gets all.
const GLOSS_RAYS = 2.0;
// Stands in for a metal's colour in the weights of its rays.
const TYPICAL_METAL = 0.7;

// A microfacet normal among those that `view` can see, with z for the surface's normal (Dupuy and Benyoub, 2023).
fn visible_facet(view: vec3f, alpha: f32, point: vec2f) -> vec3f {
    let stretch = vec3f(alpha, alpha, 1.0);
    let stretched = unit(view * stretch);
    return unit((on_sphere(point.x * (1.0 + stretched.z) - stretched.z, point.y) + stretched) * stretch);
}

// Smith's lambda.
fn hidden_facets(cosine: f32, alpha: f32) -> f32 {
    return 0.5 * sqrt(1.0 + alpha * alpha * (1.0 / max(cosine * cosine, 1e-6) - 1.0)) - 0.5;
}

@fragment
fn fragment_main(in: Fragment) -> Lights {
    let pixel = vec2i(in.clip.xy);
    var surface = stored_surface(pixel);
    surface.normal = unit(surface.normal);
    let own_field = u32(stored_position(pixel).w);
    let origin = ray_origin(surface, own_field);
    let among = fields_in_sight(own_field);

    let alpha = max(surface.roughness * surface.roughness, 1e-4);
    let f0 = vec3f(mix(DIELECTRIC_F0, TYPICAL_METAL, surface.metalness));
    let world_from_local = frame_round(surface.normal);
    let view = surface.view * world_from_local;
    let masking = 1.0 + hidden_facets(view.z, alpha);

    let pixels = f32(BLOCK * BLOCK);
    // Multiplying by 7 scatters a block's pixels, so that any few of them still cover the lobe.
    let turn = f32((pixel.x % BLOCK * BLOCK + pixel.y % BLOCK) * 7 % (BLOCK * BLOCK));
    let glossy_rays = round(mix(GLOSS_RAYS, RAYS, surface.metalness));
    let matte_rays = RAYS - glossy_rays;
    // Each ray stands for its share of the block's lobe, or of the pixel. At an outline one of the
    // neighbours is no surface, so the lesser change is taken.
    let mirrored = reflect(-surface.view, surface.normal);
    let pixel_spread = min(min(length(dpdx(mirrored)), length(dpdy(mirrored))), 0.2);
    let glossy_spread = max(2.0 * min(LOBE_WIDTH * alpha, 2.0) * inverseSqrt(glossy_rays * pixels), pixel_spread);
    let matte_spread = sqrt(2.0 * PI / (max(matte_rays, 1.0) * pixels));

    var sums = Lights(vec4f(0.0), vec4f(0.0));
    var ray = 0.0;
    loop {
        let is_glossy = ray < glossy_rays;
        let index = select(ray - glossy_rays, ray, is_glossy) * pixels + turn;
        let point = even_point(index, select(matte_rays, glossy_rays, is_glossy) * pixels);
        let facet = visible_facet(view, alpha, point);
        let local = select(on_sphere(sqrt(1.0 - point.x), point.y), reflect(-view, facet), is_glossy);
        let direction = world_from_local * local;
        let arrival = arriving(origin, direction, select(matte_spread, glossy_spread, is_glossy), among);
        if is_glossy {
            let weight = fresnel(f0, dot(view, facet)).x * f32(local.z > 0.0) * masking / (masking + hidden_facets(local.z, alpha));
            sums.glossy += vec4f(arrival.light, 1.0) * (max(weight, 1e-3) / glossy_rays);
        } else {
            sums.matte += vec4f(arrival.light - sky_light(direction, matte_spread, false), 0.0) / matte_rays;
        }
        sums.matte.a += f32(arrival.field == own_field && own_field != NO_FIELD) / RAYS;
        ray += 1.0;
        if ray >= RAYS {
            break;
        }
    }
    return Lights(min(sums.glossy, vec4f(HALF_MAX)), clamp(sums.matte, vec4f(-HALF_MAX), vec4f(HALF_MAX)));
}
