//! The bake, against a brute-force sum over every source texel in double precision.

use rayon::prelude::*;
use welkin::bake::{Bake, brdf_table};
use welkin::glam::{DVec3, Mat3, Vec3};
use welkin::{Cubemap, Format, Sky};

use crate::fixtures::*;
use crate::support::*;

/// The summed absolute difference from the exact GGX filter, as a share of the light. It visits
/// every `stride`th texel of the map.
fn error(source: &[(Vec3, Vec3, f64)], map: &Cubemap, alpha: f64, stride: usize) -> f64 {
    let compare = |&(normal, baked, solid_angle): &(Vec3, Vec3, f64)| {
        let (mut light, mut weights) = (DVec3::ZERO, 0.0);
        for &(direction, radiance, solid_angle) in source {
            let n_dot_l = normal.as_dvec3().dot(direction.as_dvec3()).max(0.0);
            let n_dot_h_squared = (1.0 + n_dot_l) / 2.0;
            let weight = alpha * alpha / (n_dot_h_squared * (alpha * alpha - 1.0) + 1.0).powi(2)
                * n_dot_l
                * solid_angle;
            (light, weights) = (light + radiance.as_dvec3() * weight, weights + weight);
        }
        let exact = light / weights;
        [
            (exact - baked.as_dvec3()).abs().element_sum() * solid_angle,
            exact.element_sum() * solid_angle,
        ]
    };
    let sums: Vec<[f64; 2]> = texels(map.faces()).par_iter().step_by(stride).map(compare).collect();
    sums.iter().map(|sum| sum[0]).sum::<f64>() / sums.iter().map(|sum| sum[1]).sum::<f64>()
}

/// The mirror level is the sky itself, so each texel is compared with the mean of the source over it.
/// Resampling spreads a texel's light a little, so both are summed over patches of some degrees.
fn mirror_error(source: &[(Vec3, Vec3, f64)], map: &Cubemap) -> f64 {
    // Smooth overlapping patches, so that no light can fall just the other side of a border.
    let patches = texels(&faces(8, Format::Rgb8, &by_direction));
    let light_in = |texels: &[(Vec3, Vec3, f64)], centre: Vec3| {
        let weighted = |&(direction, light, solid_angle): &(Vec3, Vec3, f64)| {
            let weight = (1.0 - 8.0 * direction.distance_squared(centre)).max(0.0).powi(2);
            f64::from(light.element_sum() * weight) * solid_angle
        };
        texels.iter().map(weighted).sum::<f64>()
    };
    let baked = texels(map.faces());
    let sums: Vec<[f64; 2]> = patches
        .par_iter()
        .map(|patch| [light_in(source, patch.0), light_in(&baked, patch.0)])
        .collect();
    sums.iter().map(|[exact, baked]| (exact - baked).abs()).sum::<f64>()
        / sums.iter().map(|sum| sum[0]).sum::<f64>()
}

/// The most error that each kind of map may have, as a share of the light.
#[derive(Clone, Copy)]
pub struct Limits {
    pub filtered: f64,
    pub mirror: f64,
    pub total_light: f64,
}

/// Checks the files, so half floats are counted in.
pub fn assert_exact(sky: &Sky, size: usize, most_texels: usize, limits: Limits) {
    let scratch = Scratch::new();
    let outputs = welkin::io::Outputs::protecting(&[]);
    let saved =
        Bake::new(sky, size).unwrap().save(sky.clone(), &scratch.path(""), outputs).unwrap();
    let [specular, diffuse] = ["specular.ktx2", "diffuse.ktx2"]
        .map(|name| scratch.sky(name).recolored(Format::RgbFloat, Mat3::IDENTITY * saved.scale));
    let (source, last) = (texels(sky.pictures()), (specular.levels().len() - 1) as f64);
    let maps = specular
        .levels()
        .iter()
        .zip(0..)
        .map(|(map, level)| (map, (f64::from(level) / last).powi(2)));
    for (map, alpha) in maps.chain([(&diffuse.levels()[0], 1.0)]) {
        let kept = total_light(map.faces()) / total_light(sky.pictures());
        let (error, limit) = if alpha == 0.0 {
            (mirror_error(&source, map), limits.mirror)
        } else {
            (error(&source, map, alpha, (6 * map.size().pow(2) / most_texels) | 1), limits.filtered)
        };
        println!(
            "edge {}: {:.3}% of the light kept, {:.3}% error",
            map.size(),
            100.0 * kept,
            100.0 * error
        );
        assert!((kept - 1.0).abs() <= limits.total_light && error <= limit, "edge {}", map.size());
    }
}

/// The reference takes each source texel as a point, which is itself a little off for coarse skies.
const COARSE: Limits = Limits { filtered: 0.005, mirror: 0.01, total_light: 0.005 };

#[test]
fn a_coarse_sunny_sky_is_within_half_a_percent() {
    let sun = Vec3::new(0.6, 0.5, 0.62).normalize();
    let paint = |direction: Vec3| {
        waves(direction)
            + Vec3::new(4e4, 3e4, 2e4) * f32::from(direction.distance(sun) < 0.02)
            + 0.1 / (direction.distance_squared(sun) + 0.01)
    };
    assert_exact(&Sky::equirect(panorama(256, Format::RgbFloat, &paint)), 128, 3000, COARSE);
}

#[test]
fn one_texel_of_a_million_is_within_half_a_percent() {
    assert_exact(&with_hot_texel(256, 0.0, 1e6).0, 64, 3000, COARSE);
}

#[test]
fn every_map_and_the_sun_agree_on_a_hot_texel() {
    let (sky, hot) = with_hot_texel(512, 0.0, 1e4);
    let bake = Bake::new(&sky, 128).unwrap();
    for map in bake.maps.specular.levels().iter().chain([&bake.maps.diffuse]) {
        let texels = texels(map.faces());
        let centre: Vec3 = texels
            .iter()
            .map(|&(direction, light, solid_angle)| direction * light.x * solid_angle as f32)
            .sum();
        assert!(centre.angle_between(hot) < 0.005, "edge {}", map.size());
    }
    // One smooth lobe: the light only falls on the way out from it.
    for map in &bake.maps.specular.levels()[1..] {
        let mut texels = texels(map.faces());
        texels.sort_by(|a, b| b.0.dot(hot).total_cmp(&a.0.dot(hot)));
        assert!(
            texels.windows(2).all(|pair| pair[1].1.x <= pair[0].1.x * 1.03 + texels[0].1.x * 1e-4),
            "edge {}",
            map.size()
        );
    }
    let (sun, world_hot) = (bake.sun.unwrap(), hot * Vec3::new(1.0, 1.0, -1.0));
    assert!(sun.direction.angle_between(world_hot) < 0.002);
    assert!(
        (f64::from(sun.irradiance.element_sum()) / total_light(sky.pictures()) - 1.0).abs() < 0.01
    );
    assert!(
        texels(bake.maps.diffuse.faces()).iter().all(|texel| bake
            .harmonics
            .evaluate(texel.0)
            .min_element()
            >= 0.0)
    );
    assert!(bake.harmonics.evaluate(world_hot).x > 10.0 * bake.harmonics.evaluate(-world_hot).x);
}

#[test]
fn a_flat_sky_of_one_gives_one_everywhere_and_has_no_sun() {
    let bake =
        Bake::new(&Sky::equirect(panorama(16, Format::RgbFloat, &|_| Vec3::ONE)), 64).unwrap();
    for map in bake.maps.specular.levels().iter().chain([&bake.maps.diffuse]) {
        assert!(texels(map.faces()).iter().all(|texel| texel.1.abs_diff_eq(Vec3::ONE, 1e-3)));
    }
    assert!(bake.sun.is_none() && bake.harmonics.evaluate(Vec3::X).abs_diff_eq(Vec3::ONE, 2e-3));
}

#[test]
fn the_brdf_table_matches_quadrature() {
    let (table, steps) = (brdf_table(), 400);
    for (x, y) in [(60, 63), (32, 32), (10, 50)] {
        let [n_dot_v, roughness] = [x, y].map(|index| (index as f64 + 0.5) / table.width() as f64);
        let (alpha2, view) =
            (roughness.powi(4), DVec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v));
        let mut sums = [0.0; 2];
        for index in 0..steps * steps {
            let [n_dot_l, turn] = [index / steps, index % steps]
                .map(|step| (f64::from(step) + 0.5) / f64::from(steps));
            let light = (welkin::glam::DVec2::from_angle(turn * std::f64::consts::TAU)
                * (1.0 - n_dot_l * n_dot_l).sqrt())
            .extend(n_dot_l);
            let half = (view + light).normalize();
            let root = |cosine: f64| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
            let lobe = alpha2 / (half.z * half.z * (alpha2 - 1.0) + 1.0).powi(2) * n_dot_l
                / (n_dot_l * root(n_dot_v) + n_dot_v * root(n_dot_l));
            let fresnel = (1.0 - view.dot(half)).powi(5);
            sums = [sums[0] + lobe * (1.0 - fresnel), sums[1] + lobe * fresnel];
        }
        assert!(
            (0..2).all(|channel| (f64::from(table.get(x, y)[channel])
                - sums[channel] / f64::from(steps * steps))
            .abs()
                < 0.005),
            "{x} {y}"
        );
    }
}

#[test]
fn the_command_writes_half_float_ktx2_and_the_same_bytes_twice() {
    let (scratch, sky) = (Scratch::new(), with_hot_texel(128, 0.3, 1e4).0);
    write_exr(&scratch.path("sky.exr"), 128, 64, |x, y| sky.pictures()[0].get(x, y).truncate());
    scratch.run("bake sky.exr -o a");
    assert!(
        scratch
            .command("bake sky.exr -o b")
            .env("RAYON_NUM_THREADS", "5")
            .status()
            .unwrap()
            .success()
    );
    for name in [
        "skybox.ktx2",
        "specular.ktx2",
        "diffuse.ktx2",
        "brdf.ktx2",
        "lighting.json",
        "preview.png",
    ] {
        assert!(scratch.read(&format!("a/{name}")) == scratch.read(&format!("b/{name}")), "{name}");
    }
    for (name, shape) in [
        ("skybox", [32, 6, 6]),
        ("specular", [256, 6, 5]),
        ("diffuse", [32, 6, 1]),
        ("brdf", [64, 1, 1]),
    ] {
        let header = ktx2::Reader::new(scratch.read(&format!("a/{name}.ktx2"))).unwrap().header();
        assert_eq!(
            (header.format, [header.pixel_width, header.face_count, header.level_count]),
            (Some(ktx2::Format::R16G16B16A16_SFLOAT), shape)
        );
    }
    let lighting: serde_json::Value =
        serde_json::from_slice(&scratch.read("a/lighting.json")).unwrap();
    assert!(
        lighting["maps_include_sun"] == true
            && lighting["sun"]["strength"].as_f64().unwrap() > 10.0
    );
    assert_eq!(lighting["spherical_harmonics"]["coefficients"].as_array().unwrap().len(), 9);
}

mod real_skies {
    use super::*;

    /// The README's figure.
    const REAL: Limits = Limits { filtered: 0.002, mirror: 0.005, total_light: 0.002 };

    fn suns() -> impl Iterator<Item = Sky> {
        ["spruit_sunrise_1k", "spot1Lux", "venice_sunset_1k"].into_iter().map(|name| {
            println!("{name}");
            Sky::open(format!("{}/hdr/{name}.hdr", std::env::var("WELKIN_SKIES").unwrap())).unwrap()
        })
    }

    #[test]
    #[ignore = "needs WELKIN_SKIES"]
    fn real_suns_bake_as_exactly_as_the_readme_says() {
        suns().for_each(|sky| assert_exact(&sky, 256, 1500, REAL));
    }

    #[test]
    #[ignore = "needs WELKIN_SKIES"]
    fn harmonics_and_the_sun_are_within_five_percent_overall_facing_up_and_facing_the_sun() {
        for sky in suns() {
            let bake = Bake::new(&sky, 32).unwrap();
            let (sun, errors) = (bake.sun.unwrap(), bake.harmonics_errors());
            println!("{errors:?}");
            assert!(errors[1].mean < 0.01);
            for normal in [Vec3::Y, sun.direction] {
                let sunlight =
                    sun.irradiance * normal.dot(sun.direction).max(0.0) / std::f32::consts::PI;
                let exact = bake.maps.diffuse.sample(normal * Vec3::new(1.0, 1.0, -1.0)).truncate();
                let gap = bake.harmonics_without_sun.evaluate(normal) + sunlight - exact;
                assert!(gap.abs().element_sum() <= 0.05 * exact.element_sum() + 1e-3, "{normal}");
            }
        }
    }
}
