// Physically based surfaces under the sky and its sun.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat, either) color_and_roughness: vec4f,
    @location(3) @interpolate(flat, either) metal_and_selected: vec2f,
}

@vertex
fn vertex_main(vertex: Vertex, instance: Instance) -> Fragment {
    let position = to_world(instance, vec4f(vertex.position, 1.0));
    // For M = R S, the inverse transpose is R S⁻¹ = M S⁻².
    let normal = to_world(instance, vec4f(vertex.normal / (instance.scale * instance.scale), 0.0));
    let clip = stage.clip_from_world * vec4f(position, 1.0);
    return Fragment(clip, position, normalize(normal), instance.color_and_roughness, instance.metal_and_selected);
}

// The sky, less its sun, under the lobe of `roughness`.
fn specular_light(direction: vec3f, roughness: f32) -> vec3f {
    let level = roughness * f32(SPECULAR_LEVELS - 1u);
    let baked = textureSampleLevel(specular_cube, smooth_sampler, to_cube(direction), max(level, 1.0)).rgb;

    // Below the first rough level the sky itself is sharper than the bake. Its mip level is set by
    // the pixel or the lobe, whichever is wider.
    let width = max(max(length(dpdx(direction)), length(dpdy(direction))), 4.0 * roughness * roughness);
    let lod = log2(max(width * 0.6 * f32(textureDimensions(sky_cube).x), 1.0));
    var sharp = textureSampleLevel(sky_cube, smooth_sampler, to_cube(direction), lod).rgb;
    if dot(direction, stage.sun_direction) > stage.sun_cone_cosine - 2.0 * width * width {
        sharp *= min(1.0, stage.sun_threshold / max(luminance(sharp), 1e-9));
    }
    return mix(sharp, baked, saturate(level));
}

// GGX with height-correlated masking, times the cosine, without Fresnel.
fn sun_highlight(normal: vec3f, view: vec3f, half_vector: vec3f, roughness: f32) -> f32 {
    // The sun's disc and the pixel both widen the lobe; that keeps a mirror's glint steady.
    let blur = dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal));
    let alpha2 = min(pow(max(roughness, 0.01), 4.0) + 0.25 * stage.sun_radius * stage.sun_radius + 0.1 * blur, 1.0);
    let n_dot_l = saturate(dot(normal, stage.sun_direction));
    let n_dot_v = max(dot(normal, view), 1e-3);
    // The cross product gives the small sine without the cancellation of 1 - cos².
    let sine = cross(normal, half_vector);
    let spread = alpha2 + (1.0 - alpha2) * dot(sine, sine);
    let masking = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha2)) + n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha2));
    return alpha2 / (PI * spread * spread) * 0.5 / masking * n_dot_l;
}

// How a surface splits the light that falls on it.
struct Response {
    // Reflected once, along the lobe.
    single: vec3f,
    // Scattered evenly: by further bounces among the microfacets, or by the body beneath.
    even: vec3f,
}

// One bounce off white microfacets reflects x + y of the table, and the rest bounces again. Each
// further bounce keeps the mean Fresnel reflectance, which sums as a geometric series
// (Fdez-Agüera, 2019). A white surface so returns all its light at any roughness.
fn ambient(f0: vec3f, albedo: vec3f, n_dot_v: f32, roughness: f32) -> Response {
    let split = textureSampleLevel(brdf_table, smooth_sampler, vec2f(n_dot_v, roughness), 0.0).xy;
    let single = f0 * split.x + split.y;
    let lost = 1.0 - split.x - split.y;
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    let multiple = single * mean_fresnel * lost / (1.0 - mean_fresnel * lost);
    return Response(single, multiple + albedo * (1.0 - single - multiple));
}

override SPECULAR_LEVELS: u32;

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let color = in.color_and_roughness.rgb;
    let roughness = in.color_and_roughness.a;
    let metal = in.metal_and_selected.x;
    let normal = normalize(in.normal);
    let view = normalize(stage.eye.xyz - in.position * stage.eye.w);
    let n_dot_v = saturate(dot(normal, view));
    let f0 = mix(vec3f(0.04), color, metal);

    let response = ambient(f0, color * (1.0 - metal), n_dot_v, roughness);
    var light = response.single * specular_light(reflect(-view, normal), roughness) + response.even * diffuse_light(normal);

    let between = view + stage.sun_direction;
    let half_vector = between / max(length(between), 1e-6);
    let fresnel = f0 + (1.0 - f0) * pow(max(1.0 - dot(view, half_vector), 1e-6), 5.0);
    let sunlit = fresnel * sun_highlight(normal, view, half_vector, roughness) + response.even * saturate(dot(normal, stage.sun_direction)) / PI;
    // Looking the shadow up a little off the surface keeps it from shadowing itself.
    light += sunlit * stage.sun_irradiance * sun_visibility(to_shadow_map(in.position + normal * 3.5 * stage.shadow_texel));

    let glow = in.metal_and_selected.y * (0.12 + 0.88 * smoothstep(0.45, 0.75, 1.0 - n_dot_v));
    return encode(mix(tone_map(max(light, vec3f(0.0)), stage.display), vec3f(1.0, 0.42, 0.02), glow));
}
