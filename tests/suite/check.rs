//! `welkin check` finds each fault, and the command that it gives mends it.

use welkin::cube::Turn;
use welkin::glam::Vec3;
use welkin::{Format, Picture};

use crate::fixtures::*;
use crate::scenes::{Kind, scene};
use crate::support::*;

/// The first finding, which must be of this kind.
fn finding(scratch: &Scratch, sky: &str, kind: &str) -> serde_json::Value {
    let report = scratch.json(3, &format!("check {sky}"));
    assert!(report["sound"] == false && report["findings"][0]["kind"] == kind, "{report:#}");
    report["findings"][0].clone()
}

fn mend(scratch: &Scratch, finding: &serde_json::Value) {
    scratch.run(finding["mend"].as_str().unwrap().strip_prefix("welkin ").unwrap());
}

fn save_set(scratch: &Scratch, folder: &str, faces: &[Picture]) {
    FACES
        .into_iter()
        .zip(faces)
        .for_each(|(name, face)| scratch.save(&format!("{folder}/{name}.png"), face));
}

#[test]
fn a_sound_jpeg_set_passes_and_a_turned_face_is_found_and_mended() {
    let (scratch, faces) =
        (Scratch::new(), faces(128, Format::Rgb8, &|direction| waves(direction * 3.0)));
    FACES
        .into_iter()
        .zip(&faces)
        .for_each(|(name, face)| scratch.save(&format!("it's $here/{name}.jpg"), face));
    let sky = r#""it's \$here""#;
    assert_eq!(scratch.json(0, &format!("check {sky}"))["edges"].as_array().unwrap().len(), 12);

    scratch.save("it's $here/py.jpg", &faces[2].turned(Turn::clockwise(1)));
    let finding = finding(&scratch, sky, "arrangement");
    assert_eq!(finding["where"], serde_json::json!(["px/py", "nx/py", "py/nz", "py/pz"]));
    mend(&scratch, &finding);
    scratch.run("check mended");
}

#[test]
fn a_panorama_must_meet_itself() {
    let scratch = Scratch::new();
    scratch.save("sound.png", &panorama(256, Format::Rgb8, &waves));
    scratch.run("check sound.png");
    scratch
        .save("ramp.png", &picture(256, 128, Format::Rgb8, |x, _| Vec3::splat(x as f32 / 256.0)));
    let finding = finding(&scratch, "ramp.png", "seam");
    assert_eq!(finding["where"], serde_json::json!(["wrap", "top", "bottom"]));
    mend(&scratch, &finding);
    scratch.run("check mended.png");
}

#[test]
fn bad_values_are_located_and_mended() {
    for (kind, value, mended) in [
        ("nan", f32::NAN, "mended.exr"),
        ("infinite", f32::INFINITY, "mended.exr"),
        ("negative", -1.0, "mended.exr"),
        ("half_overflow", 1e6, "mended.ktx2"),
    ] {
        let scratch = Scratch::new();
        write_exr(&scratch.path("sky.exr"), 64, 32, |x, y| {
            Vec3::splat(if (x, y) == (30, 14) { value } else { 0.5 })
        });
        let finding = finding(&scratch, "sky.exr --strict", kind);
        scratch.run(&format!("check sky.exr --strict --allow {kind}"));
        scratch.exits(if kind == "half_overflow" { 0 } else { 3 }, "check sky.exr --allow seam");
        assert!(finding["count"] == 1 && finding["where"][0] == "(30, 14)");
        mend(&scratch, &finding);
        scratch.run(&format!("check {mended} --strict"));
    }
}

#[test]
fn missing_faces_and_wrong_levels_are_faults_and_a_short_chain_is_not() {
    let scratch = Scratch::new();
    FACES
        .into_iter()
        .zip(faces(16, Format::Rgb8, &by_direction))
        .take(5)
        .for_each(|(name, face)| scratch.save(&format!("set/{name}.png"), &face));
    let missing = finding(&scratch, "set", "missing_faces");
    assert_eq!(missing["where"][0], "nz");
    mend(&scratch, &missing);
    scratch.run("check mended");

    scratch.run("bake --builtin labelled -o light --size 32");
    scratch.run("check light/specular.ktx2");
    let mut file = scratch.read("light/specular.ktx2");
    // The second level's length, in the level index.
    file[80 + 24 + 9] -= 1;
    scratch.write("short.ktx2", file);
    mend(&scratch, &finding(&scratch, "short.ktx2", "level_size"));
    scratch.run("check mended.ktx2");
}

#[test]
fn a_face_that_is_four_percent_darker_is_found_and_mended() {
    for seed in 0..6 {
        let (scratch, mut faces) =
            (Scratch::new(), scene(Kind::Landscape, seed as u64).faces().to_vec());
        let dimmed = [0, 2, 4][seed % 3];
        faces[dimmed] = faces[dimmed].mapped(Format::Rgb8, |color| color * 0.96);
        save_set(&scratch, "set", &faces);
        let finding = finding(&scratch, "set", "seam");
        let places = finding["where"].as_array().unwrap();
        assert!(
            places.iter().all(|edge| edge.as_str().unwrap().contains(FACES[dimmed])),
            "{finding}"
        );
        mend(&scratch, &finding);
        scratch.run("check mended");
    }
}

#[test]
fn a_plain_face_among_photographs_is_a_seam() {
    let (scratch, mut faces) = (Scratch::new(), faces(64, Format::Rgb8, &waves));
    faces[3] = picture(64, 64, Format::Rgb8, |_, _| Vec3::ZERO);
    save_set(&scratch, "set", &faces);
    assert_eq!(finding(&scratch, "set", "seam")["count"], 4);
}

#[test]
fn faces_of_other_sizes_are_fitted_and_an_earlier_mend_is_not_replaced() {
    for odd in [2, 3] {
        let (scratch, mut faces) = (Scratch::new(), faces(32, Format::Rgb8, &by_direction));
        faces[odd] = crate::fixtures::faces(16, Format::Rgb8, &by_direction)[odd].clone();
        save_set(&scratch, "mended", &faces);
        mend(&scratch, &finding(&scratch, "mended", "face_size"));
        scratch.run(if odd == 3 { "check mended-2" } else { "check mended.ktx2" });
    }
}

#[test]
fn a_compressed_texture_of_partial_blocks_is_found_and_mended() {
    let scratch = Scratch::new();
    scratch.save("in.png", &strip(&faces(16, Format::Rgb8, &by_direction)));
    scratch.run("convert in.png -o sky.dds --pixels bc7");
    // A height and width of 15 take the same blocks as 16 in the first level, which is then the only one.
    let mut file = scratch.read("sky.dds");
    [(12, 15), (16, 15), (28, 1)].into_iter().for_each(|(at, value)| file[at] = value);
    scratch.write("odd.dds", file);
    let report = scratch.json(3, "check odd.dds --allow seam");
    let findings = report["findings"].as_array().unwrap();
    let finding = findings.iter().find(|finding| finding["kind"] == "block_size").unwrap();
    mend(&scratch, finding);
    scratch.run("check mended.ktx2 --allow seam");
}
