// What the two skyboxes share: placing the box, and painting it. `cube.wgsl` or `strip.wgsl`
// supplies `Fragment` and the lookups, and `unshaded.wgsl` or `floor.wgsl` supplies `shade_at_pixel`.

override SHADING: u32;
override PLACEMENT: u32;
override TRANSPARENT: bool;

// A floor pixel's footprint is averaged along its length with at most this many lookups.
const MOST_FLOOR_TAPS = 8.0;
// The period of the stripes that mark clipping, in pixels.
const STRIPE_PERIOD = 12.0;
// Light that rounds to the top 8-bit level.
const NEARLY_WHITE = 0.996;
// What is left of the parts of a chart that are out of view.
const OUT_OF_VIEW_BRIGHTNESS = 0.12;
const CHART_BORDER_COLOR = vec3f(1.0, 0.42, 0.02);

struct Sky {
    clip_from_box: mat4x4f,
    // The point that the sky was taken from, in clip space, over its height above the floor.
    clip_from_nearness: vec4f,
    // The world's up, in cube space.
    up: vec3f,
    horizon_easing: f32,
    // Scale in xy and offset in zw, for the flat placements.
    clip_from_flat: vec4f,
    display: Display,
    // The face edge, and the strip's columns and texel size.
    face_size: f32,
    columns: f32,
    strip_texel: vec2f,
    // The mip levels that may be used, and the first that a compressed cube lacks.
    first_level: f32,
    last_level: f32,
    tail_level: f32,
    far_depth: f32,
}

@group(0) @binding(0) var<uniform> sky: Sky;
@group(0) @binding(1) var sky_sampler: sampler;

struct SkyVertex {
    // In cube space, from -1 to 1.
    @location(0) position: vec3f,
    // In a plain 1 by 6 strip, from 0 to 1.
    @location(1) uv: vec2f,
    @location(2) flat: vec2f,
    @location(3) face: f32,
}

// `src/view/ground.rs` derives this, and is its twin on the CPU.
fn clip_of(position: vec3f) -> vec4f {
    let drop = max(-dot(position, sky.up), 0.0);
    let rest = max(1.0 - drop / HORIZON_BAND, 0.0);
    let nearness = drop * (1.0 - sky.horizon_easing * rest * rest);
    return sky.clip_from_box * vec4f(position, 1.0) + nearness * sky.clip_from_nearness;
}

fn place(vertex: SkyVertex) -> vec4f {
    var clip = clip_of(vertex.position);
    if PLACEMENT == PLACEMENT_FLAT || PLACEMENT == PLACEMENT_CHART {
        clip = vec4f(vertex.flat * sky.clip_from_flat.xy + sky.clip_from_flat.zw, 0.0, 1.0);
    }
    // On the far plane, the box passes the depth test only where nothing else was drawn.
    if PLACEMENT != PLACEMENT_SOLID {
        clip.z = sky.far_depth * clip.w;
    }
    return clip;
}

// The mip level whose texels are as wide as a footprint of this squared width.
fn level_of(squared_texels: f32) -> f32 {
    return clamp(0.5 * log2(max(squared_texels, 1.0)), sky.first_level, sky.last_level);
}

// The level that hardware would choose goes by the longer side of the pixel's footprint.
fn level_of_pixel(texel: vec3f) -> f32 {
    let across = dpdx(texel);
    let down = dpdy(texel);
    return level_of(max(dot(across, across), dot(down, down)));
}

// From anywhere but the point that the sky was taken from, a pixel covers a long thin patch of the
// floor. Its width sets the level, and several lookups cover its length.
fn look_up_floor(in: Fragment) -> vec4f {
    let across = dpdx(texel_of(in));
    let down = dpdy(texel_of(in));
    var along = vec3f(0.0);
    var taps = 1.0;
    var level = sky.first_level;
    let squared_length = max(dot(across, across), dot(down, down));
    // On a large screen most of the floor is magnified, and needs none of this.
    if squared_length > 1.0 {
        along = select(down, across, dot(across, across) > dot(down, down));
        let area = cross(across, down);
        let squared_width = max(dot(area, area) / squared_length, squared_length / (MOST_FLOOR_TAPS * MOST_FLOOR_TAPS));
        taps = round(sqrt(squared_length / max(squared_width, 1.0)));
        level = level_of(squared_width);
    }

    // Software drivers run a loop's body once more than it needs, unless the test is at its end.
    var sum = vec4f(0.0);
    var tap = 0.5;
    loop {
        sum += look_up_at(in, along * (tap / taps - 0.5), level);
        tap += 1.0;
        if !(tap < min(taps, MOST_FLOOR_TAPS)) {
            break;
        }
    }
    return sum / (tap - 0.5);
}

// `view::false_color` is its twin on the CPU.
fn false_color(light: vec3f) -> vec3f {
    let stops = round(log2(max(luminance(light), 1e-9) / MIDDLE_GREY));
    let place = stops / STOPS_PER_FALSE_COLOR + 3.0;
    var colors = FALSE_COLORS;
    var color = colors[0];
    for (var index = 0; index < 6; index++) {
        color = mix(color, colors[index + 1], saturate(place - f32(index)));
    }
    return color;
}

fn paint(light: vec3f, in: Fragment) -> vec3f {
    if SHADING == SHADING_VERTEX_COLORS {
        return 0.5 + 0.5 * in.position;
    }
    if SHADING == SHADING_FALSE_COLOR {
        return false_color(light);
    }
    var color = tone_map(light, sky.display);
    if SHADING == SHADING_CLIPPED && fract((in.clip.x + in.clip.y) / STRIPE_PERIOD) < 0.5 {
        color = select(color, vec3f(1.0, 0.0, 0.0), largest(light) >= NEARLY_WHITE);
        color = select(color, vec3f(0.0, 0.1, 1.0), largest(light) <= 0.0);
    }
    return color;
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    var texel: vec4f;
    if PLACEMENT == PLACEMENT_FLOOR {
        texel = look_up_floor(in);
    } else {
        texel = look_up(in);
    }
    var light = sky.display.light_from_texel * texel.rgb;
    if TRANSPARENT {
        light = mix(sky.display.backdrop, light, texel.a);
    }
    var color = paint(light * shade_at_pixel(in.clip.xy), in);
    if PLACEMENT == PLACEMENT_CHART {
        let clip = clip_of(in.position);
        color *= select(OUT_OF_VIEW_BRIGHTNESS, 1.0, max(abs(clip.x), abs(clip.y)) < clip.w);
        // A chart's borders are drawn at the centre of the box, where no face lies.
        color = select(color, CHART_BORDER_COLOR, largest(abs(in.position)) < 0.5);
    }
    return vec4f(encode(color), 1.0);
}
