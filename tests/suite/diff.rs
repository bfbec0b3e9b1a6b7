//! `welkin diff`.

use welkin::Format;
use welkin::glam::Vec3;

use crate::fixtures::*;
use crate::support::*;

#[test]
fn one_sky_in_two_layouts_is_equal_or_nearly() {
    let (scratch, faces) = (Scratch::new(), faces(64, Format::Rgb8, &waves));
    scratch.save("strip.png", &strip(&faces));
    scratch.save("cross.png", &sheet(&faces, &[".2..", "1405", ".3.."]));
    scratch.save("flat.png", &panorama(1000, Format::Rgb8, &waves));
    let same = scratch.json(0, "diff strip.png cross.png");
    assert!(
        same["psnr"].is_null()
            && same["light_ratio"] == 1.0
            && same["sun_ratio"].is_null()
            && same["worst"].is_null()
    );
    let near = scratch.json(0, "diff flat.png strip.png");
    assert!(near["psnr"].as_f64().unwrap() > 48.0 && near["turn"].is_null(), "{near}");
    scratch.refuses(1, "diff flat.png nowhere.png", &["nowhere.png"]);
    scratch.refuses(1, "diff flat.png strip.png -o flat.png", &["never overwritten"]);
}

#[test]
fn errors_are_weighted_by_solid_angle_and_the_worst_is_found() {
    let scratch = Scratch::new();
    let level = |level: f32| Vec3::splat(welkin::color::linear_from_srgb(level / 255.0));
    scratch.save("grey.png", &panorama(360, Format::Rgb8, &|_| level(100.0)));
    // The cap above 60 degrees is a sixth of the rows, and 6.7% of the sphere.
    scratch.save(
        "cap.png",
        &picture(360, 180, Format::Rgb8, |_, y| level(if y < 30 { 110.0 } else { 100.0 })),
    );
    let expected =
        10.0 * (255.0 * 255.0 / (100.0 * (1.0 - 60f64.to_radians().sin()) / 2.0)).log10();
    assert!(
        (scratch.json(0, "diff grey.png cap.png")["psnr"].as_f64().unwrap() - expected).abs()
            < 0.05
    );

    scratch.save(
        "spot.png",
        &picture(360, 180, Format::Rgb8, |x, y| {
            level(if (x, y) == (270, 110) { 200.0 } else { 100.0 })
        }),
    );
    let worst = &scratch.json(0, "diff grey.png spot.png -o where.png")["worst"];
    let found =
        ["yaw_degrees", "pitch_degrees", "levels"].map(|key| worst[key].as_f64().unwrap() as f32);
    assert!(Vec3::from(found).abs_diff_eq(Vec3::new(90.5, -20.5, 100.0), 1.0), "{worst}");
    let drawn = scratch.picture("where.png");
    assert!(drawn.get(270, 110).x > 0.99 && drawn.get(90, 110).truncate() == Vec3::ZERO);
}

#[test]
fn light_and_suns_are_compared() {
    let scratch = Scratch::new();
    for (name, x, sun, gain) in
        [("a.exr", 100, 1e4, 1.0), ("b.exr", 105, 3e4, 1.0), ("c.exr", 100, 1e4, 0.5)]
    {
        write_exr(&scratch.path(name), 360, 180, |at_x, y| {
            Vec3::splat(gain * if (at_x, y) == (x, 89) { sun } else { 0.2 })
        });
    }
    let number = |arguments: &str, key: &str| scratch.json(0, arguments)[key].as_f64().unwrap();
    assert!((number("diff a.exr b.exr", "sun_ratio") - 3.0).abs() < 0.01);
    assert!((number("diff a.exr b.exr", "sun_angle_degrees") - 5.0).abs() < 0.01);
    assert!((number("diff a.exr c.exr", "light_ratio") - 0.5).abs() < 1e-4);
}

#[test]
fn a_turn_or_mirror_is_named_by_the_options_that_make_it() {
    let scratch = Scratch::new();
    scratch.save("sky.png", &panorama(256, Format::Rgb8, &waves));
    for options in ["--rotate 90,0,0", "--mirror", "--rotate 180,0,0 --mirror", "--rotate -90,90,0"]
    {
        scratch.run(&format!("convert sky.png -o moved.jpg --to cross {options}"));
        assert_eq!(scratch.json(0, "diff sky.png moved.jpg")["turn"]["options"], options);
    }
}

#[test]
fn a_layout_that_is_named_is_for_the_sky_that_needs_it() {
    let scratch = Scratch::new();
    scratch.save("flat.png", &panorama(512, Format::Rgb8, &waves));
    scratch.run("convert flat.png -o square.tga --to octahedral");
    for skies in ["flat.png square.tga", "square.tga flat.png"] {
        let psnr = scratch.json(0, &format!("diff {skies} --from octahedral"))["psnr"].as_f64();
        assert!(psnr.unwrap() > 48.0, "{skies}: {psnr:?}");
    }
}
