// One mip level of the soft shade: the floor's shade, averaged over a disc round each texel.

// Coarser levels cover more floor, and take more taps: this many over the level's edge.
const TAPS_TIMES_SIZE = 768.0;
// The disc's radius, in texels. Neighbours overlap, so that their squares do not show.
const RADIUS = 0.9;

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let texel = abs(dpdx(in.uv.x));
    let taps = round(TAPS_TIMES_SIZE * texel);
    var sum = vec3f(0.0);
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let point = even_point(tap, taps);
        let offset = on_sphere(0.0, point.y).xy * sqrt(point.x);
        sum += floor_shade(floor_place(in.uv + offset * (RADIUS * texel)), 1u);
    }
    return vec4f(sum / taps, 1.0);
}
