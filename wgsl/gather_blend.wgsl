// Shares the rays of `gather.wgsl` between the pixels of a block, as far as their surfaces are alike.
// The glossy light comes out as a mean, with the surface's distance from the eye in alpha.

// A neighbour that is further off the pixel's plane than this share of its distance is another surface.
const LEAST_GAP = 0.004;
// Neighbours share matte light if their normals are within about this many radians.
const MATTE_ANGLE = 0.4;

@group(0) @binding(2) var rays: texture_2d_array<f32>;

@fragment
fn fragment_main(in: Fragment) -> Lights {
    let pixel = vec2i(in.clip.xy);
    let here = stored_surface(pixel);
    let distance = eye_distance(here.position);
    let mirrored = reflect(-here.view, here.normal);
    let glossy_angle = clamp(LOBE_WIDTH * here.roughness * here.roughness, 1e-4, 2.0 * MATTE_ANGLE);
    let last = vec2i(textureDimensions(positions)) - 1;

    var sums = Lights(vec4f(0.0), vec4f(0.0));
    var matte_weights = 0.0;
    for (var tap = 0; tap < (BLOCK + 1) * (BLOCK + 1); tap++) {
        let offset = vec2i(tap % (BLOCK + 1), tap / (BLOCK + 1)) - BLOCK / 2;
        let place = clamp(pixel + offset, vec2i(0), last);
        let there = stored_surface(place);
        // The window's opposite edges took the same rays, so each counts half.
        let edges = select(vec2f(1.0), vec2f(0.5), abs(offset) == vec2i(BLOCK / 2));
        let gap = dot(there.position - here.position, here.normal) / (LEAST_GAP * distance);
        let is_surface = dot(there.normal, there.normal) > 0.5;
        let weight = edges.x * edges.y * f32(is_surface) * exp(-gap * gap);
        let bend = (there.normal - here.normal) / MATTE_ANGLE;
        let turn = vec4f((reflect(-there.view, there.normal) - mirrored) / glossy_angle, 8.0 * (there.roughness - here.roughness));
        let matte_weight = weight * exp(-dot(bend, bend));
        sums.glossy += textureLoad(rays, place, 0, 0) * (weight * exp(-dot(turn, turn)));
        sums.matte += textureLoad(rays, place, 1, 0) * matte_weight;
        matte_weights += matte_weight;
    }
    return Lights(vec4f(sums.glossy.rgb / max(sums.glossy.a, 1e-9), distance), sums.matte / max(matte_weights, 1e-9));
}
