// The viewer's panel and text: egui's triangles, whose colours are premultiplied sRGB.

// Set for a target that blends in linear light: one with an sRGB or a float format.
override IS_LINEAR: bool;

@group(0) @binding(0) var panel_sampler: sampler;
@group(0) @binding(1) var atlas: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

// Positions arrive in clip space already.
@vertex
fn vertex_main(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Fragment {
    return Fragment(vec4f(position, 0.0, 1.0), uv, color);
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let color = in.color * textureSample(atlas, panel_sampler, in.uv);
    if !IS_LINEAR {
        return color;
    }
    // The target blends in linear light, and egui chose its coverage for blending in sRGB. Bending
    // the coverage gives light text on dark, and dark panels on light, the weight that it meant.
    let straight = saturate(color.rgb / max(color.a, 1e-4));
    let light = select(pow((straight + 0.055) / 1.055, vec3f(2.4)), straight / 12.92, straight <= vec3f(0.04045));
    let coverage = clamp(color.a, 1e-6, 0.999999);
    let lightness = saturate(2.0 * dot(straight, vec3f(0.2126, 0.7152, 0.0722)));
    let alpha = mix(1.0 - pow(1.0 - coverage, 2.2), pow(coverage, 1.6), lightness);
    return vec4f(light * alpha, alpha);
}
