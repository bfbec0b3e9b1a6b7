// Grows mountains by balancing uplift against river erosion.
//
// The grid is log-polar: columns are azimuths and rows are logarithms of distance, so its cells
// are square and all look the same size from the middle. At balance a stream's slope follows a
// power of the area that it drains, and each step moves every cell toward that slope.

const LAND_START = 4.5;
const NO_OUTLET = 4u;

// Each range is a wandering ring: its radius, strength, and how much of the horizon it leaves open.
const RANGE_COUNT = 4;
const RANGES = array<vec3f, RANGE_COUNT>(
    vec3(7.4, 0.85, 0.15),
    vec3(13.5, 1.55, -0.1),
    vec3(26.0, 1.75, -0.45),
    vec3(50.0, 1.55, -0.9),
);

struct Cell {
    height: f32,
    // The area that drains through this cell, in square radians.
    catchment: f32,
    uplift: f32,
    // The neighbour that it drains into.
    outlet: u32,
}

fn cell_angle() -> f32 {
    return TAU / f32(job.land_size.x);
}

fn row_distance(row: f32) -> f32 {
    return LAND_START * exp(row * cell_angle());
}

fn grid_position(p: vec2f) -> vec2f {
    return vec2(atan2(p.x, -p.y), log(length(p) / LAND_START)) / cell_angle();
}

fn cell_index(at: vec2i) -> i32 {
    let size = vec2i(job.land_size);
    return clamp(at.y, 0, size.y - 1) * size.x + (at.x & (size.x - 1));
}

fn neighbour(index: u32) -> vec2i {
    return vec2(i32(index % 3u), i32(index / 3u)) - 1;
}

// Height and catchment between cells.
fn land_at(position: vec2f) -> vec2f {
    let at = vec2i(floor(position));
    let f = fract(position);
    let near = mix(land_values(at), land_values(at + vec2(1, 0)), f.x);
    let far = mix(land_values(at + vec2(0, 1)), land_values(at + vec2(1, 1)), f.x);
    return mix(near, far, f.y);
}

fn land_values(at: vec2i) -> vec2f {
    let cell = land[cell_index(at)];
    return vec2(cell.height, cell.catchment);
}

fn uplift(at: vec2i) -> f32 {
    let azimuth = f32(at.x) * cell_angle();
    let reach = log(row_distance(f32(at.y)));
    // Noise is read on a ring, so that it closes, and the ring widens slowly with distance.
    let ring = on_compass(azimuth, 1.0);
    let p = ring * exp(0.6 * (reach - 2.8));
    let ragged = 0.07 * fractal(p * 6.0, 3, 0.5);
    var total = 0.0;
    for (var i = 0; i < RANGE_COUNT; i++) {
        let range = RANGES[i];
        let seed = 7.7 * f32(i) + 2.0;
        let crest = log(range.x) + 0.11 * noise(ring * 1.7 - seed);
        let presence = smoothstep(-0.3, 0.6, fractal(ring * 1.9 + seed, 2, 0.5) - range.z);
        let width = 0.33 * sqrt(presence) + 0.001;
        let across = 1.0 - abs(reach + ragged - crest) / width;
        let peaks = 1.0 + 0.35 * noise(ring * 6.0 + seed);
        total = max(total, range.y * peaks * smoothstep(0.0, 0.75, across) * sqrt(presence));
    }
    // A pass opens ahead, to lead the eye out through the ranges.
    let from_pass = distance(ring, on_compass(radians(-3.0), 1.0));
    let gap = (1.0 - smoothstep(0.02, 0.5, from_pass)) * (1.0 - smoothstep(2.4, 4.2, reach));
    let edge = min(f32(at.y), f32(i32(job.land_size.y) - 1 - at.y)) * cell_angle();
    let hardness = exp(0.24 * fractal(p * 22.0, 5, 0.9));
    return total * (1.0 - 0.9 * gap) * smoothstep(0.0, 0.08, edge) * hardness;
}

@compute @workgroup_size(8, 8)
fn seed_land(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    let lift = uplift(at);
    let height = 0.01 * lift * row_distance(f32(at.y)) * (1.0 + hash(vec3(at, 1)).x);
    next_land[cell_index(at)] = Cell(height, 0.0, lift, NO_OUTLET);
}

// Doubles the grid. A little roughness gives new gullies somewhere to start.
@compute @workgroup_size(8, 8)
fn refine_land(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    let coarse_size = vec2i(job.land_size) / 2;
    var height = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let coarse = (at + vec2(corner % 2, corner / 2)) / 2;
        let row = min(coarse.y, coarse_size.y - 1);
        height += 0.25 * land[row * coarse_size.x + coarse.x % coarse_size.x].height;
    }
    let lift = uplift(at);
    let spacing = row_distance(f32(at.y)) * cell_angle();
    height += 0.5 * spacing * lift * (hash(vec3(at, 2)).x - 0.5);
    next_land[cell_index(at)] = Cell(height, 0.0, lift, NO_OUTLET);
}

@compute @workgroup_size(8, 8)
fn erode_land(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    let cell = land[cell_index(at)];
    if cell.uplift < 0.003 {
        next_land[cell_index(at)] = Cell(0.0, 0.0, cell.uplift, NO_OUTLET);
        return;
    }
    var catchment = cell_angle() * cell_angle();
    var outlet = NO_OUTLET;
    var outlet_height = 0.0;
    var steepest = -1e9;
    // Favouring a random side keeps streams from following the grid's eight directions.
    let bias = hash(vec3(at, 5)).xy - 0.5;
    for (var i = 0u; i < 9u; i++) {
        if i == NO_OUTLET {
            continue;
        }
        let offset = vec2f(neighbour(i));
        let other = land[cell_index(at + neighbour(i))];
        if other.outlet == 8u - i {
            catchment += other.catchment;
        }
        let slope = (cell.height - other.height) / length(offset) * (1.0 + 0.7 * dot(bias, offset));
        if slope > steepest {
            steepest = slope;
            outlet = i;
            outlet_height = other.height;
        }
    }
    let run = row_distance(f32(at.y)) * cell_angle() * length(vec2f(neighbour(outlet)));
    let balanced_slope = min(0.033 * cell.uplift * pow(catchment + 6e-5, -0.33), 1.2);
    let balanced = outlet_height + run * balanced_slope;
    // Heights change slowly enough for the catchments, which lag them, to keep up.
    let rate = select(0.12, 0.6, job.land_size.x <= 512u);
    // A pit keeps its water, or two cells would feed each other for ever.
    outlet = select(NO_OUTLET, outlet, steepest > 0.0);
    let height = mix(cell.height, balanced, rate);
    next_land[cell_index(at)] = Cell(height, catchment, cell.uplift, outlet);
}

// Bends gullies off the grid's lines, adds crags, and stands the ranges on an apron of gravel.
@compute @workgroup_size(8, 8)
fn finish_land(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    var cell = land[cell_index(at)];
    let range = row_distance(f32(at.y));
    let p = on_compass(f32(at.x) * cell_angle(), range);
    let detail = 45.0 * p / pow(range, 0.7);
    let bend = 0.004 * fractal_pair(0.5 * detail, 4, 0.5) / cell_angle();
    let rock = land_at(vec2f(at) + bend).x;
    let ruggedness = 0.0007 * range * smoothstep(0.0, 0.04, rock / range);
    let crags = ruggedness * fractal(1.5 * detail, 4, 0.6);
    let apron = 0.011 * (range - LAND_START) * (1.0 + 0.5 * noise(p / 5.0));
    cell.height = apron + rock + crags;
    next_land[cell_index(at)] = cell;
}
