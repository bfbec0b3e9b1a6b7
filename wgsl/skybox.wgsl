// What the two skyboxes share: placing the box, and painting it. Each supplies its own lookup.

// 0 texture, 1 vertex colours, 2 false colour, 3 clipped.
override SHADING: u32;
// 0 a box behind everything, 1 a box with its true depth, 2 unfolded.
override PLACEMENT: u32;

struct Sky {
    clip_from_box: mat4x4f,
    display: Display,
    // The strip's face edge and columns, and its texture's size inverted.
    face_size: f32,
    columns: f32,
    strip_texel: vec2f,
    // The mip levels that the strip may use.
    first_level: f32,
    last_level: f32,
    far_depth: f32,
    pad: f32,
}

@group(0) @binding(0) var<uniform> sky: Sky;
@group(0) @binding(1) var sky_sampler: sampler;

struct SkyVertex {
    // In cube space, from -1 to 1.
    @location(0) position: vec3f,
    // In a plain 1 by 6 strip, from 0 to 1.
    @location(1) uv: vec2f,
    @location(2) unfolded: vec2f,
    @location(3) face: f32,
}

fn place(vertex: SkyVertex) -> vec4f {
    var clip = sky.clip_from_box * vec4f(vertex.position, 1.0);
    if PLACEMENT == 2u {
        clip = sky.clip_from_box * vec4f(vertex.unfolded, 0.0, 1.0);
    }
    // On the far plane, the box passes the depth test only where nothing else was drawn.
    if PLACEMENT != 1u {
        clip.z = sky.far_depth * clip.w;
    }
    return clip;
}

// Blue, cyan, grey, yellow and red, three stops apart, with a contour at each stop.
fn false_color(light: vec3f) -> vec3f {
    let stops = log2(max(luminance(light), 1e-9) / 0.18);
    let band = clamp(round(stops) / 3.0, -3.0, 3.0);
    var color = mix(vec3f(0.0), vec3f(0.01, 0.02, 0.6), saturate(band + 3.0));
    color = mix(color, vec3f(0.0, 0.45, 0.55), saturate(band + 2.0));
    color = mix(color, vec3f(0.18), saturate(band + 1.0));
    color = mix(color, vec3f(0.9, 0.75, 0.0), saturate(band));
    color = mix(color, vec3f(0.9, 0.01, 0.0), saturate(band - 1.0));
    return mix(color, vec3f(1.0), saturate(band - 2.0));
}

fn paint(light: vec3f, box_position: vec3f, pixel: vec2f) -> vec4f {
    if SHADING == 1u {
        return encode(0.5 + 0.5 * box_position);
    }
    if SHADING == 2u {
        return encode(false_color(light * sky.display.gain));
    }
    var color = tone_map(light, sky.display);
    if SHADING == 3u && fract((pixel.x + pixel.y) / 12.0) < 0.5 {
        let peak = max(light.r, max(light.g, light.b));
        color = select(color, vec3f(1.0, 0.0, 0.0), peak * sky.display.gain >= 0.996);
        color = select(color, vec3f(0.0, 0.1, 1.0), peak <= 0.0);
    }
    return encode(color);
}
