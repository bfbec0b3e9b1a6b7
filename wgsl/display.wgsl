// From a sky's texels to light, and from light to the value that a target stores.
// `ToneCurve::apply` is the twin of `tone_map` on the CPU.

override CURVE: u32;
// Set for targets that hold sRGB values but do not encode them in hardware.
override ENCODE_SRGB: bool;

struct Display {
    // The sky's scale, white balance and exposure.
    light_from_texel: mat3x3f,
    // What shows through a transparent sky.
    backdrop: vec3f,
    // The brightest value that the target shows, where 1 is ordinary white.
    headroom: f32,
    // The curves work in units of the headroom. These are 1 over it, and what the peak makes of them.
    per_headroom: f32,
    bend: f32,
    filmic_gain: f32,
    neutral_share: f32,
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, LUMINANCE);
}

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn neutral(color: vec3f, bend: f32) -> vec3f {
    let brightest = max(largest(color), KNEE);
    let above = brightest - KNEE;
    let shown = KNEE + above / (1.0 + bend * above);
    let saturation = 1.0 / (1.0 + WHITENING * (brightest - shown));
    return color * (shown / brightest * saturation) + shown * (1.0 - saturation);
}

fn tone_map(light: vec3f, display: Display) -> vec3f {
    var color = clamp(light, vec3f(0.0), vec3f(HALF_MAX));
    if CURVE != CURVE_CLIP {
        let relative = color * display.per_headroom;
        color = neutral(relative, display.bend);
        if CURVE == CURVE_FILMIC {
            let power = relative * sqrt(relative);
            color = mix(power / (power + FILMIC_MIDDLE) * display.filmic_gain, color, display.neutral_share);
        }
        color *= display.headroom;
    }
    return min(color, vec3f(display.headroom));
}

// IEC 61966-2-1.
fn encode(color: vec3f) -> vec3f {
    if ENCODE_SRGB {
        let curved = 1.055 * pow(max(color, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
        return select(curved, color * 12.92, color <= vec3f(0.0031308));
    }
    return color;
}
