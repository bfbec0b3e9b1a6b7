// The objects, lit by the sky, the sun, the floor and each other.

// Set if rays have gathered the light, in `gather.wgsl`. A draft estimates it from the bake.
override REFINED: bool;
// A smooth surface sends this many rays of its own, at the picture's full size.
override MIRROR_RAYS: u32;
override UNLIT: bool;
override BLENDED: bool;

// How much of the change in the normal across a pixel widens the sun's glint.
const GLINT_BLUR = 0.5;
// Gathered light is another surface's if its distance is off by this share, beyond the surface's own slope.
const DISTANCE_SLACK = 0.004;
// The tint of the selected object: faint all over, and full toward its outline.
const SELECTED_COLOR = vec3f(1.0, 0.42, 0.02);
const SELECTED_TINT = 0.12;
const SELECTED_RIM = vec2f(0.45, 0.75);

@group(2) @binding(11) var gathered: texture_2d_array<f32>;

// The mean light over the glossy lobe and over the matte one, and the share of both that the object leaves open.
struct Ambient {
    glossy: vec3f,
    matte: vec3f,
    open: f32,
}

// Replaces an estimate with the light that was gathered on this surface round the pixel, if any was.
fn refined(estimate: Ambient, surface: Surface, pixel: vec2f) -> Ambient {
    let distance = eye_distance(surface.position);
    let slack = DISTANCE_SLACK * distance + 1.5 * fwidth(distance) / stage.gathered_per_pixel;
    let place = pixel * stage.gathered_per_pixel - 0.5;
    let last = vec2i(textureDimensions(gathered)) - 1;
    var glossy = vec3f(0.0);
    var matte = vec4f(0.0);
    var weights = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let corner = floor(place) + vec2f(f32(tap & 1), f32(tap >> 1u));
        let texel = clamp(vec2i(corner), vec2i(0), last);
        let found = textureLoad(gathered, texel, 0, 0);
        let tent = max(1.0 - abs(corner - place), vec2f(0.01));
        let weight = select(0.0, tent.x * tent.y, abs(found.a - distance) < slack && found.a > 0.0);
        glossy += weight * found.rgb;
        matte += weight * textureLoad(gathered, texel, 1, 0);
        weights += weight;
    }
    if weights == 0.0 {
        return estimate;
    }
    return Ambient(glossy / weights, max(diffuse_light(surface.normal) + matte.rgb / weights, vec3f(0.0)), 1.0 - matte.a / weights);
}

// The rays are spread over the pixel, which smooths the edges that the mirror shows.
fn mirrored_light(surface: Surface) -> vec3f {
    let mirrored = reflect(-surface.view, surface.normal);
    let across = dpdx(mirrored);
    let down = dpdy(mirrored);
    let rays = f32(max(MIRROR_RAYS, 1u));
    let pixel_spread = max(length(across), length(down)) * inverseSqrt(rays);
    let spread = max(pixel_spread, LOBE_WIDTH * surface.roughness * surface.roughness);
    var sum = vec3f(0.0);
    var ray = 0.0;
    loop {
        let offset = even_point(ray, rays) - 0.5;
        let direction = unit(mirrored + across * offset.x + down * offset.y);
        sum += arriving(ray_origin(surface, part.own_field), direction, spread, fields_in_sight(part.own_field)).light;
        ray += 1.0;
        if ray >= rays {
            break;
        }
    }
    return sum / rays;
}

fn lit(in: Fragment, surface: Surface) -> vec3f {
    var ambient = Ambient(quick_glossy_light(surface), quick_matte_light(surface), 1.0);
    if REFINED {
        ambient = refined(ambient, surface, in.clip.xy);
    }
    if MIRROR_RAYS > 0u {
        ambient.glossy = mirrored_light(surface);
    }
    var emission = part.emission;
    var open = 1.0;
    if TEXTURED {
        emission *= textureSample(emission_texture, emission_sampler, placed(part.placements[4], in.uvs)).rgb;
        let painted = textureSample(occlusion_texture, occlusion_sampler, placed(part.placements[3], in.uvs)).r;
        // Occlusion that the rays have found already is not applied again from the texture.
        open = min(mix(1.0, painted, part.occlusion_strength) / max(ambient.open, 1e-3), 1.0);
    }
    let response = respond(surface);
    let bend = dot(dpdx(surface.normal), dpdx(surface.normal)) + dot(dpdy(surface.normal), dpdy(surface.normal));
    let from_sun = sunlight(surface, response, GLINT_BLUR * bend, SHADOW_TAPS);
    return (response.glossy * ambient.glossy + response.matte * ambient.matte) * open + from_sun + emission;
}

@fragment
fn fragment_main(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = base_color(in.color, in.uvs);
    let surface = surface_of(in, is_front, color.rgb);
    var shown = color.rgb;
    if !UNLIT {
        shown = tone_map(lit(in, surface), stage.display);
    }
    cut_holes(color.a);
    let rim = smoothstep(SELECTED_RIM.x, SELECTED_RIM.y, 1.0 - dot(surface.normal, surface.view));
    let tint = select(0.0, mix(SELECTED_TINT, 1.0, rim), part.object == stage.selected);
    return vec4f(encode(mix(shown, SELECTED_COLOR, tint)), select(1.0, color.a, BLENDED));
}
