//! `--builtin clear` and `--builtin gradient`.

use welkin::glam::Vec3;

use crate::support::*;

fn sun_place(info: &serde_json::Value) -> [f64; 2] {
    ["yaw_degrees", "pitch_degrees"].map(|key| info["sun"][key].as_f64().unwrap())
}

#[test]
fn the_sun_is_where_it_was_put_whatever_the_layout_and_the_turn() {
    let scratch = Scratch::new();
    for (index, options) in [
        "--to equirect --size 1024",
        "--to octahedral --size 512",
        "--to cross --size 256 --rotate 70,10,5 --mirror",
    ]
    .iter()
    .enumerate()
    {
        let layout = options.split(' ').nth(1).unwrap();
        scratch.run(&format!("convert --builtin clear --sun-at -120,35 -o {index}.exr {options}"));
        let [yaw, pitch] =
            sun_place(&scratch.json(0, &format!("info {index}.exr --from {layout}")));
        assert!(
            (yaw + 120.0).abs() < 0.2 && (pitch - 35.0).abs() < 0.2,
            "{options}: {yaw} {pitch}"
        );
    }
}

#[test]
fn every_edge_joins_from_noon_to_night() {
    let scratch = Scratch::new();
    for sky in [
        "clear --sun-at 45,35",
        "clear --sun-at 0,1 --haze 1",
        "clear --sun-at 0,-4 --haze 0",
        "clear --sun-at 9,-30",
        "gradient",
    ] {
        scratch.run(&format!("convert --builtin {sky} -o sky.ktx2 --size 128"));
        scratch.run("check sky.ktx2");
    }
}

#[test]
fn a_white_floor_at_noon_has_a_radiance_near_one() {
    let scratch = Scratch::new();
    scratch.run("bake --builtin clear --sun-at 0,90 -o noon --size 16 --skybox-size 128");
    let facing_up = scratch.sky("noon/diffuse.ktx2").pictures()[2].get(16, 16).truncate();
    assert!(facing_up.abs_diff_eq(Vec3::ONE, 0.2), "{facing_up}");
}

#[test]
fn a_gradient_has_its_colours_and_no_bands() {
    let scratch = Scratch::new();
    scratch.run("convert --builtin gradient --colors '#202428,404040,f00' -o sky.png --size 1024");
    let picture = scratch.picture("sky.png");
    let row_mean = |y| (0..1024).map(|x| levels_at(&picture, x, y)).sum::<Vec3>() / 1024.0;
    assert!(row_mean(0).abs_diff_eq(Vec3::new(32.0, 36.0, 40.0), 0.1));
    assert!(row_mean(255).abs_diff_eq(Vec3::splat(64.0), 0.1));
    assert!(row_mean(511).abs_diff_eq(Vec3::new(255.0, 0.0, 0.0), 0.1));
    // With bands, some row would be a whole level above the last.
    assert!((1..256).all(|y| (row_mean(y) - row_mean(y - 1)).abs().max_element() < 0.5));
}

#[test]
fn options_for_another_sky_are_refused() {
    let scratch = Scratch::new();
    for (options, word) in [
        ("day --sun-at 10,20", "just a yaw"),
        ("gradient --haze 0.5", "--builtin clear"),
        ("clear --colors 000,111,222", "--builtin gradient"),
        ("clear --haze 2", "0 to 1"),
        ("clear --sun-at 0,91", "pitch"),
        ("gradient --colors 000,111", "three"),
        ("gradient --colors 000,111,+12345", "hex"),
    ] {
        scratch.refuses(2, &format!("convert --builtin {options} -o sky.hdr"), &[word]);
    }
    scratch.refuses(1, "convert --builtin clear -o sky.hdr --size 4000000", &["4000000"]);
}
