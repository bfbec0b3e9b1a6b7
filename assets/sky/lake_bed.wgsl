// The cracked clay underfoot. Lengths here are metres.

const EYE_HEIGHT = 1.5;
const CLAY = vec3(0.44, 0.385, 0.315);
const SALT = vec3(0.54, 0.51, 0.465);

struct Plate {
    // Distance to the nearest crack, in plates, and the direction to it.
    edge: f32,
    outward: vec2f,
    random: vec3f,
}

fn plate_centre(cell: vec2i) -> vec2f {
    return vec2f(cell) + 0.5 + 0.85 * (hash(vec3(cell, 21)).xy - 0.5);
}

// The Voronoi cell around `p`.
fn plate_at(p: vec2f) -> Plate {
    var home = vec2i(floor(p));
    var nearest = 1e9;
    for (var i = 0u; i < 9u; i++) {
        let cell = vec2i(floor(p)) + neighbour(i);
        let range = distance(p, plate_centre(cell));
        if range < nearest {
            nearest = range;
            home = cell;
        }
    }
    let centre = plate_centre(home);
    var plate = Plate(1e9, vec2(0.0), hash(vec3(home, 22)));
    for (var i = 0u; i < 9u; i++) {
        if i != 4u {
            let other = plate_centre(home + neighbour(i));
            let outward = normalize(other - centre);
            let edge = dot(0.5 * (other + centre) - p, outward);
            if edge < plate.edge {
                plate.edge = edge;
                plate.outward = outward;
            }
        }
    }
    return plate;
}

fn lake_bed_radiance(p: vec2f) -> vec3f {
    const PLATE_SIZE = 0.36;
    let wandering = p + 0.07 * fractal_pair(p * 1.4, 2, 0.5) + 0.008 * fractal_pair(p * 13.0, 3, 0.55);
    let plate = plate_at(wandering / PLATE_SIZE);
    let edge = plate.edge * PLATE_SIZE;
    let hairline_edge = plate_at(wandering / 0.13 + 50.0 * plate.random.xy).edge * 0.13;

    // Wind-blown silt has half healed the cracks in places.
    let opened = smoothstep(-1.0, 0.9, fractal(p * 0.45 + 5.0, 4, 0.65));
    let half_width = mix(0.0012, 0.005, opened);
    let crack = (1.0 - smoothstep(0.3 * half_width, 1.5 * half_width, edge)) * mix(0.5, 1.0, opened);
    let hairline = (1.0 - smoothstep(0.0, 0.0018, hairline_edge)) * smoothstep(-0.3, 0.8, noise(p * 2.7));

    // Plates dish as they dry, and their rims crumble.
    let rim = 0.3 * exp(-edge / (1.8 * half_width)) - 0.05 * opened * exp(-edge / 0.035);
    let tilt = rim * plate.outward + 0.022 * (plate.random.xy - 0.5) + 0.014 * fractal_pair(p * 11.0, 4, 0.95);
    let normal = normalize(vec3(tilt.x, 1.0, tilt.y));

    let drifts = 0.5 * fractal(p / 9.0, 5, 0.6) + 0.8 * fractal(p / 170.0 + 0.4, 4, 0.6);
    let crust = smoothstep(-0.7, 1.1, drifts + 0.5 * smoothstep(20.0, 600.0, length(p)));
    let mottle = 1.0 + 0.035 * (plate.random.z - 0.5) + 0.018 * fractal(p * 4.0, 6, 0.85);
    let albedo = mix(CLAY, SALT, crust) * mottle;

    // From a low angle the near wall of a crack hides its dark floor.
    let exposed = mix(0.3, 1.0, smoothstep(0.0, 0.4, EYE_HEIGHT / length(vec3(p, EYE_HEIGHT))));
    let shade = 1.0 - exposed * max(crack, 0.3 * hairline) * vec3(0.62, 0.66, 0.69);
    return albedo * shade * (sunlight(0.0) * max(dot(normal, SUN), 0.0) / PI + SKY_LIGHT);
}
