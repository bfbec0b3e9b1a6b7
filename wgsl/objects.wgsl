// The objects, lit by the sky, the sun, the floor and each other.

// Set to gather light with many rays. A draft estimates it from the bake.
override REFINED: bool;
// Set for a surface smooth enough to show the sky's detail. Even a draft gives it one ray.
override MIRROR: bool;
override UNLIT: bool;
override BLENDED: bool;

// The rays of a refined pixel. A mirror's only smooth the edges that it shows, and the faint gloss
// of a dielectric needs fewer than a metal's.
const MIRROR_RAYS = 4.0;
const METAL_RAYS = 32.0;
const GLOSS_RAYS = 8.0;
const MATTE_RAYS = 20.0;
// Lobes from this roughness on get all their rays.
const FULLY_ROUGH = 0.4;
// How much of the change in the normal across a pixel widens the sun's glint.
const GLINT_BLUR = 0.15;
// Rays leave this many cells off a surface that can see itself, as its grid is only so exact.
const RAY_OFFSET = 0.5;
// The tint of the selected object: faint all over, and full toward its outline.
const SELECTED_COLOR = vec3f(1.0, 0.42, 0.02);
const SELECTED_TINT = 0.12;
const SELECTED_RIM = vec2f(0.45, 0.75);

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // At the centroid, a pixel on an outline does not get a normal from beyond it.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
}

@vertex
fn vertex_main(vertex: Vertex) -> Fragment {
    let position = part.world_from_local * vec4f(vertex.position, 1.0);
    let tangent = vec4f((part.world_from_local * vec4f(vertex.tangent.xyz, 0.0)).xyz, vertex.tangent.w * part.handedness);
    return Fragment(stage.clip_from_world * position, position.xyz, unit(part.normal_from_local * vertex.normal), tangent, vertex.uvs, vertex.color);
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

fn mapped_normal(in: Fragment) -> vec3f {
    let normal = unit(in.normal);
    if !TEXTURED {
        return normal;
    }
    let stored = 2.0 * textureSample(normal_texture, normal_sampler, placed(part.placements[2], in.uvs)).xyz - 1.0;
    let tangent = unit(in.tangent.xyz - normal * dot(in.tangent.xyz, normal));
    let bitangent = cross(normal, tangent) * in.tangent.w;
    return unit((tangent * stored.x + bitangent * stored.y) * part.normal_scale + normal * max(stored.z, 1e-3));
}

struct Arrival {
    light: vec3f,
    // 1 if the ray met the object that it left.
    from_itself: f32,
}

fn arriving(origin: vec3f, direction: vec3f, spread: f32) -> Arrival {
    let hit = trace(origin, direction, distance_to_floor(origin, direction), part.fields_in_sight);
    if hit.field == NO_FIELD {
        return Arrival(open_light(origin, direction, spread, MIRROR), 0.0);
    }
    return Arrival(light_from(hit, origin, direction, spread), f32(hit.field == part.own_field));
}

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

// The mean light over the glossy lobe and over the matte one, and the share of both that is open.
struct Gathered {
    glossy: vec3f,
    matte: vec3f,
    open: f32,
}

// `across` and `down` are how the mirror direction changes over the pixel.
fn gather(surface: Surface, f0: vec3f, pixel: vec2f, across: vec3f, down: vec3f) -> Gathered {
    let alpha = surface.roughness * surface.roughness;
    let most = mix(GLOSS_RAYS, METAL_RAYS, surface.metalness);
    let glossy_rays = round(mix(MIRROR_RAYS, most, saturate(surface.roughness / FULLY_ROUGH)));
    let matte_rays = ceil(MATTE_RAYS * sqrt(1.0 - surface.metalness));
    // Each ray stands for its share of the lobe, or of the pixel.
    let glossy_spread = max(min(LOBE_WIDTH * alpha, 2.0), max(length(across), length(down))) * inverseSqrt(glossy_rays);
    let matte_spread = sqrt(PI / max(matte_rays, 1.0));

    let world_from_local = frame_round(surface.normal);
    let view = surface.view * world_from_local;
    let masking = 1.0 + hidden_facets(view.z, alpha);
    let origin = surface.position + surface.normal * (RAY_OFFSET * fields[min(part.own_field, MOST_FIELDS - 1u)].cell);
    // Neighbouring pixels take rays that fill each other's gaps (Roberts's R2 sequence).
    let shift = fract(vec2f(dot(pixel, vec2f(0.754878, 0.56984)), dot(pixel, vec2f(0.56984, -0.754878))));

    var glossy = vec3f(0.0);
    var weights = vec3f(0.0);
    var matte = vec3f(0.0);
    var unblocked = vec3f(0.0);
    var from_itself = 0.0;
    var ray = 0.0;
    loop {
        let is_glossy = ray < glossy_rays;
        let point = even_point(select(ray - glossy_rays, ray, is_glossy), select(matte_rays, glossy_rays, is_glossy), shift);
        let facet = visible_facet(view, max(alpha, 1e-4), point);
        let local = select(on_sphere(sqrt(1.0 - point.x), point.y), reflect(-view, facet), is_glossy);
        let in_pixel = even_point(ray, glossy_rays, vec2f(0.5, 0.1)) - 0.5;
        let direction = unit(world_from_local * local + select(vec3f(0.0), across * in_pixel.x + down * in_pixel.y, is_glossy));
        let arrival = arriving(origin, direction, select(matte_spread, glossy_spread, is_glossy));
        if is_glossy {
            let weight = fresnel(f0, dot(view, facet)) * (f32(local.z > 0.0) / (masking + hidden_facets(local.z, alpha))) + 1e-6;
            glossy += weight * arrival.light;
            weights += weight;
        } else {
            matte += arrival.light;
            unblocked += sky_light(direction, matte_spread, false);
        }
        from_itself += arrival.from_itself;
        ray += 1.0;
        if !(ray < glossy_rays + matte_rays) {
            break;
        }
    }
    // The bake knows the open sky's matte light exactly, so the rays need only find the change.
    let changed = diffuse_light(surface.normal) * (matte + 1e-30) / (unblocked + 1e-30);
    return Gathered(glossy / weights, changed, 1.0 - from_itself / ray);
}

fn estimate(surface: Surface, pixel_spread: f32) -> Gathered {
    var glossy: vec3f;
    if MIRROR {
        let spread = max(pixel_spread, LOBE_WIDTH * surface.roughness * surface.roughness);
        glossy = arriving(surface.position, reflect(-surface.view, surface.normal), spread).light;
    } else {
        glossy = quick_glossy_light(surface);
    }
    return Gathered(glossy, quick_matte_light(surface), 1.0);
}

@fragment
fn fragment_main(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = base_color(in.color, in.uvs);
    var finish = vec2f(part.roughness, part.metalness);
    var emission = part.emission;
    var painted_open = 1.0;
    if TEXTURED {
        finish *= textureSample(finish_texture, finish_sampler, placed(part.placements[1], in.uvs)).gb;
        painted_open = mix(1.0, textureSample(occlusion_texture, occlusion_sampler, placed(part.placements[3], in.uvs)).r, part.occlusion_strength);
        emission *= textureSample(emission_texture, emission_sampler, placed(part.placements[4], in.uvs)).rgb;
    }
    let view = unit(stage.eye.xyz - in.position * stage.eye.w);
    var normal = mapped_normal(in) * select(-1.0, 1.0, is_front);
    // A smoothed or mapped normal can face away from the eye, as no visible surface does.
    normal = unit(normal + view * max(1e-3 - dot(normal, view), 0.0));
    let surface = Surface(in.position, normal, view, color.rgb, finish.y, finish.x);

    let mirrored = reflect(-view, normal);
    let across = dpdx(mirrored);
    let down = dpdy(mirrored);
    let glint_blur = GLINT_BLUR * (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal)));
    if MASKED {
        if color.a < part.alpha_cutoff {
            discard;
        }
    }

    var shown = color.rgb;
    if !UNLIT {
        let response = respond(surface);
        var gathered: Gathered;
        if REFINED {
            gathered = gather(surface, response.f0, in.clip.xy, across, down);
        } else {
            gathered = estimate(surface, max(length(across), length(down)));
        }
        // Occlusion that the rays have found already is not applied again from the texture.
        let open = min(painted_open / max(gathered.open, 1e-3), 1.0);
        let ambient = (response.glossy * gathered.glossy + response.matte * gathered.matte) * open;
        shown = tone_map(ambient + sunlight(surface, response, glint_blur, SHADOW_TAPS) + emission, stage.display);
    }
    let rim = smoothstep(SELECTED_RIM.x, SELECTED_RIM.y, 1.0 - dot(normal, view));
    let tint = select(0.0, mix(SELECTED_TINT, 1.0, rim), part.object == stage.selected);
    return vec4f(encode(mix(shown, SELECTED_COLOR, tint)), select(1.0, color.a, BLENDED));
}
