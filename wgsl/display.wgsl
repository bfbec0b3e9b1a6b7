// From light to the value that a target stores. `ToneCurve::apply` is its twin on the CPU.

// 0 neutral, 1 filmic, 2 clip.
override CURVE: u32;
// Set for targets that hold sRGB values but do not encode them in hardware.
override ENCODE_SRGB: bool;

const HALF_MAX = 65504.0;

struct Display {
    gain: f32,
    // The brightest value that the target shows, where 1 is ordinary white.
    headroom: f32,
    gain_over_headroom: f32,
    pad: f32,
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn neutral(color: vec3f) -> vec3f {
    let peak = max(max(color.r, color.g), max(color.b, 0.5));
    let inverse = 1.0 / peak;
    let shown = 1.0 - 0.25 * inverse;
    let saturation = 1.0 / (1.0 + 0.15 * (peak - shown));
    return color * (shown * inverse * saturation) + shown * (1.0 - saturation);
}

fn encode(color: vec3f) -> vec4f {
    if ENCODE_SRGB {
        let curved = 1.055 * pow(max(color, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
        return vec4f(select(curved, color * 12.92, color <= vec3f(0.0031308)), 1.0);
    }
    return vec4f(color, 1.0);
}

fn tone_map(light: vec3f, display: Display) -> vec3f {
    if CURVE == 0u {
        return neutral(light * display.gain_over_headroom) * display.headroom;
    }
    let exposed = min(light * display.gain, vec3f(HALF_MAX));
    if CURVE == 1u {
        let power = exposed * sqrt(exposed);
        return power / (power / display.headroom + 0.3479);
    }
    return exposed;
}
