// The cracked clay underfoot. Lengths here are metres.

const EYE_HEIGHT = 1.5;
const CLAY = vec3(0.52, 0.44, 0.35);
const SALT = vec3(0.69, 0.635, 0.555);

struct Plate {
    // Distance to the nearest crack, in plates, and the direction to it.
    edge: f32,
    outward: vec2f,
    random: vec3f,
}

fn plate_centre(cell: vec2i) -> vec2f {
    return vec2f(cell) + 0.5 + 0.75 * (hash(vec3(cell, 21)).xy - 0.5);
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
    const PLATE_SIZE = 0.27;
    let meander = 0.07 * fractal_pair(p * 1.4, 2, 0.5);
    let wandering = p + meander + 0.011 * fractal_pair(p * 9.0, 5, 0.56);
    let plate = plate_at(wandering / PLATE_SIZE);
    let edge = plate.edge * PLATE_SIZE;
    let hairline_edge = plate_at(wandering / 0.1 + 50.0 * plate.random.xy).edge * 0.1;

    // Wind-blown silt has half healed the cracks in places.
    let opened = smoothstep(-1.0, 0.9, fractal(p * 0.45 + 5.0, 4, 0.65));
    let half_width = mix(0.0018, 0.0042, opened) * exp(0.4 * fractal(p * 22.0, 3, 0.7));
    let crack = mix(0.65, 1.0, opened) * (1.0 - smoothstep(0.5, 1.2, edge / half_width));
    let crazed = smoothstep(-0.3, 0.8, noise(p * 2.7));
    let hairline = crazed * (1.0 - smoothstep(0.0, 0.0018, hairline_edge));

    // Plates dish as they dry, and their rims crumble.
    let rim = 0.4 * exp(-edge / (1.8 * half_width)) - 0.1 * opened * exp(-edge / 0.03);
    let grit = 0.02 * fractal_pair(p * 14.0, 5, 1.25);
    let tilt = rim * plate.outward + 0.028 * (plate.random.xy - 0.5) + grit;
    let normal = normalize(vec3(tilt.x, 1.0, tilt.y));

    let drifts = 0.55 * fractal(p / 11.0, 6, 0.62) + 0.7 * fractal(p / 120.0, 4, 0.7);
    let crust = smoothstep(-0.7, 1.3, drifts + 0.16 * log(1.0 + length(p) / 2.0));
    let mottle = 1.0 + 0.035 * (plate.random.z - 0.5) + 0.018 * fractal(p * 4.0, 6, 0.85);
    let albedo = mix(CLAY, SALT, crust) * mottle;

    // From a low angle the near wall of a crack hides its dark floor.
    let exposed = mix(0.5, 1.0, smoothstep(0.0, 0.4, EYE_HEIGHT / length(vec3(p, EYE_HEIGHT))));
    let shade = 1.0 - exposed * max(crack, 0.4 * hairline) * vec3(0.6, 0.66, 0.7);
    // Rough ground shows its lit grains, and hides their shadows, when seen from the sun's side.
    let to_eye = normalize(vec3(-p.x, EYE_HEIGHT, -p.y));
    let roughness = 1.0 + 0.25 * (1.0 - to_eye.y) * (0.7 + 0.5 * dot(to_eye, SUN));
    let direct = sunlight(0.0) * max(dot(normal, SUN), 0.0) * roughness / PI;
    return albedo * shade * (direct + SKY_LIGHT);
}
