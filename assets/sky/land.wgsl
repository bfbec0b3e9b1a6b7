// Finds and lights the mountains that erosion.wgsl grew.

const NO_HIT = 1e9;
// No peak reaches this sine of elevation.
const SKYLINE_LIMIT = 0.2;

fn land_height(p: vec2f) -> f32 {
    return land_at(grid_position(p)).x;
}

// A ray from the middle stays in one column of the grid, so it can visit every row.
fn trace_land(ray: vec3f) -> f32 {
    if ray.y > SKYLINE_LIMIT {
        return NO_HIT;
    }
    let column = grid_position(ray.xz).x;
    let left = i32(floor(column));
    let level = length(ray.xz);
    var last_gap = 1e-6;
    for (var row = 0; row < i32(job.land_size.y); row++) {
        let sides = vec2(land_values(vec2(left, row)).x, land_values(vec2(left + 1, row)).x);
        let t = row_distance(f32(row)) / level;
        let gap = altitude(ray * t) - mix(sides.x, sides.y, fract(column));
        if gap < 0.0 {
            return row_distance(f32(row) - gap / (gap - last_gap)) / level;
        }
        last_gap = gap;
    }
    return NO_HIT;
}

fn land_shadow(p: vec2f, height: f32, jitter: f32) -> f32 {
    let spacing = length(p) * cell_angle();
    var t = spacing * (1.5 + 0.15 * jitter);
    var clearance = 1.0;
    for (var i = 0; i < 80 && t < 12.0; i++) {
        let gap = height + 0.25 * spacing + t * SUN.y - land_height(p + t * SUN.xz);
        clearance = min(clearance, gap / t);
        t *= 1.1;
    }
    return smoothstep(-0.015, 0.015, clearance);
}

// Positive on ridges and negative in gullies, as a slope.
fn prominence(position: vec2f, height: f32, angle: f32) -> f32 {
    var around = 0.0;
    for (var i = 0; i < 6; i++) {
        around += land_at(position + on_compass(f32(i) * TAU / 6.0, angle / cell_angle())).x / 6.0;
    }
    return (height - around) / (angle * row_distance(position.y));
}

fn rock_albedo(p: vec3f, steepness: f32, ridge: f32) -> vec3f {
    let region = fractal(p.xz / 3.1, 5, 0.6);
    let bedding = p.y + 0.22 * p.x - 0.13 * p.z + 0.12 * fractal(p.xz / 1.1, 3, 0.5);
    let strata = fractal(vec2(bedding * 5.0, 0.3 * region), 4, 0.7);
    let grain = fractal(p.xz * 9.0 + p.y * 7.0, 4, 0.75);
    var rock = mix(vec3(0.15, 0.115, 0.09), vec3(0.38, 0.25, 0.13), smoothstep(-0.7, 0.7, region));
    rock *= exp(0.34 * strata + 0.26 * grain);
    let scree = vec3(0.37, 0.295, 0.185) * exp(0.1 * grain);
    let gravel = vec3(0.32, 0.27, 0.18) * exp(0.2 * region + 0.12 * grain);
    let bare = smoothstep(-0.3, 0.05, ridge + 0.12 * grain);
    let ground = mix(gravel, mix(scree, rock, bare), smoothstep(0.04, 0.3, steepness));
    // Snow lies lowest in gullies and on gentle slopes.
    let snow_line = 2.8 + 2.2 * ridge + steepness - 0.4 * grain;
    let snow = smoothstep(0.0, 0.12, p.y - snow_line);
    return mix(ground, vec3(0.88), snow);
}

fn land_radiance(p: vec3f, jitter: f32) -> vec3f {
    let position = grid_position(p.xz);
    let height = land_at(position).x;
    let spacing = 0.6 * length(p.xz) * cell_angle();
    let gradient = vec2(
        land_height(p.xz + vec2(spacing, 0.0)) - land_height(p.xz - vec2(spacing, 0.0)),
        land_height(p.xz + vec2(0.0, spacing)) - land_height(p.xz - vec2(0.0, spacing)),
    ) / (2.0 * spacing);
    let normal = normalize(vec3(-gradient.x, 1.0, -gradient.y));
    let ridge = 0.5 * (prominence(position, height, 0.004) + prominence(position, height, 0.02));

    let rock = rock_albedo(vec3(p.x, height, p.z), length(gradient), ridge);
    let shore = smoothstep(0.004, 0.02, height);
    let albedo = mix(SALT, rock, shore);

    let lit = land_shadow(p.xz, height, jitter) * cloud_shadow(p, jitter);
    let direct = sunlight(height) * max(dot(normal, SUN), 0.0) * lit / PI;
    let open_sky = saturate(0.5 + 0.5 * normal.y + 0.7 * min(ridge, 0.0));
    return albedo * (direct + mix(0.5 * LAND_LIGHT, SKY_LIGHT, open_sky));
}
