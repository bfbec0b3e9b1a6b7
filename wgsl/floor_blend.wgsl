// Averages the blocks of 3 by 3 that `floor_rays.wgsl` drew, which are bound as the floor map.

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(floor_map));
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        sum += textureSampleLevel(floor_map, smooth_sampler, in.uv + vec2f(vec2i(tap % 3, tap / 3) - 1) * texel, 0.0);
    }
    return vec4f(sum.rgb / 9.0, min(sum.a / 9.0, 1.0));
}
