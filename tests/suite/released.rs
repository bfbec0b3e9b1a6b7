//! The files that earlier versions wrote still open whole, and their JSON keys remain.

use serde_json::Value;
use welkin::Format;
use welkin::glam::Vec3;

use crate::stated::with_data;
use crate::support::*;

#[test]
fn every_sky_of_0_1_0_opens_with_its_levels_and_its_picture() {
    let scratch = with_data("released/0.1.0");
    let (day, labelled) = (scratch.sky("day.hdr"), scratch.sky("labelled.png"));
    let day_cube = day.to_cube(32, Format::RgbFloat).unwrap();
    let names =
        std::fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> = names
        .map(|name| name.into_string().unwrap())
        .filter(|name| !name.ends_with("json"))
        .collect();
    assert_eq!(names.len(), 16);
    for name in names {
        let sky = scratch.sky(&name);
        let truth = match sky.pictures().len() {
            1 => day.pictures(),
            _ if name.starts_with("day") => day_cube.faces(),
            _ => labelled.pictures(),
        };
        let least_db = if name.contains("_bc") { 28.0 } else { 50.0 };
        assert!(psnr(sky.pictures(), truth) > least_db, "{name}: {}", psnr(sky.pictures(), truth));
        assert_eq!(
            sky.levels().len() == 6,
            name.ends_with("dds") || name.ends_with("ktx2"),
            "{name}"
        );
    }
}

#[test]
fn the_bake_of_0_1_0_opens() {
    let scratch = with_data("released/0.1.0/light");
    let mean = scratch.sky("skybox.ktx2").brightness().mean;
    for name in ["specular.ktx2", "diffuse.ktx2"] {
        assert!(
            (scratch.sky(name).brightness().mean / mean).abs_diff_eq(Vec3::ONE, 0.02),
            "{name}"
        );
    }
    assert_eq!(scratch.json(0, "info brdf.ktx2 --from octahedral")["width"], 64);
}

/// Every key of `old`, at any depth, is in `new` too.
fn assert_keys_remain(old: &Value, new: &Value) {
    match old {
        Value::Object(old) => {
            for (key, value) in old {
                assert_keys_remain(value, new.get(key).unwrap_or_else(|| panic!("{key} is gone")));
            }
        }
        Value::Array(old) => {
            old.iter().enumerate().for_each(|(index, value)| assert_keys_remain(value, &new[index]))
        }
        _ => assert!(
            old.is_null() || std::mem::discriminant(old) == std::mem::discriminant(new),
            "{old} is now {new}"
        ),
    }
}

#[test]
fn the_json_keys_of_0_1_0_remain() {
    let (scratch, light) = (with_data("released/0.1.0"), with_data("released/0.1.0/light"));
    let parsed = |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).unwrap();
    assert_keys_remain(&parsed(scratch.read("info.json")), &scratch.json(0, "info day.hdr"));
    assert_keys_remain(&parsed(scratch.read("check.json")), &scratch.json(0, "check day.hdr"));
    scratch.run("bake day.hdr -o light --size 32");
    assert_keys_remain(
        &parsed(light.read("lighting.json")),
        &parsed(scratch.read("light/lighting.json")),
    );
}
