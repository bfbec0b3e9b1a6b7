//! Many skies and whole folders in one command.

use welkin::Format;
use welkin::glam::Vec3;

use crate::fixtures::*;
use crate::support::*;

const FACE_NAMES: [&str; 6] = ["px", "nx", "py", "ny", "pz", "nz"];

/// A set of faces and two panoramas, at two depths, among files that are no skies.
fn with_sound_folder() -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("skies/deeper")).unwrap();
    for (name, face) in FACE_NAMES.iter().zip(faces(32, Format::Rgb8, &waves)) {
        scratch.save(&format!("skies/hills_{name}.png"), &face);
    }
    scratch.save("skies/waves.png", &panorama(128, Format::Rgb8, &waves));
    scratch.save("skies/deeper/axes.png", &panorama(128, Format::Rgb8, &by_direction));
    for folder in ["skies", "skies/deeper"] {
        scratch.save(&format!("{folder}/preview.png"), &picture(70, 50, Format::Rgb8, checker));
    }
    scratch.write("skies/notes.txt", "not a picture");
    scratch
}

fn files_in(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(scratch.path(folder)).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_folder_gives_what_single_commands_give_and_lists_what_it_skipped() {
    let scratch = with_sound_folder();
    let said = scratch.run("convert skies -o out/{name}.ktx2 --exposure -1");
    assert_eq!(files_in(&scratch, "out"), ["axes.ktx2", "hills.ktx2", "waves.ktx2"]);
    assert!(
        said.contains("3 converted, 2 skipped") && said.matches("skipped: ").count() == 2,
        "{said}"
    );
    scratch.run("convert skies/hills_nz.png -o hills.ktx2 --exposure -1");
    assert!(scratch.read("hills.ktx2") == scratch.read("out/hills.ktx2"));

    scratch.run("bake skies -o light/{name} --size 16");
    assert_eq!(files_in(&scratch, "light"), ["axes", "hills", "waves"]);
    assert_eq!(scratch.json(0, "info skies").as_array().unwrap().len(), 3);
    assert_eq!(scratch.json(0, "info skies/deeper")["layout"], "equirect");
}

#[test]
fn one_bad_sky_fails_the_command_and_the_rest_are_still_done() {
    let scratch = with_sound_folder();
    assert!(scratch.run("check skies").contains("3 sound"));
    let glowing = |x, y| if (x, y) == (5, 5) { Vec3::NAN } else { Vec3::ONE };
    write_exr(&scratch.path("skies/deeper/nan.exr"), 64, 32, glowing);
    scratch.refuses(3, "check skies", &["3 sound, 1 with faults"]);

    scratch.write("skies/cut.png", &scratch.read("skies/waves.png")[..200]);
    scratch.refuses(1, "convert skies -o out/{name}.jpg", &["cut.png", "4 converted, 1 failed"]);
    assert_eq!(files_in(&scratch, "out").len(), 4);
    let all = scratch.json(1, "info skies");
    assert_eq!(all.as_array().unwrap().iter().filter(|sky| sky["error"].is_string()).count(), 1);
    // A picture that was named is not skipped.
    scratch.refuses(1, "info skies/waves.png skies/preview.png", &["preview.png", "1 failed"]);
}

#[test]
fn outputs_that_clash_are_refused_before_any_work() {
    let scratch = with_sound_folder();
    scratch.write("skies/deeper/Waves.png", scratch.read("skies/waves.png"));
    scratch.refuses(2, "convert skies -o out/{name}.jpg", &["waves.png", "Waves.png", "both"]);
    scratch.refuses(
        1,
        "convert skies/waves.png skies/deeper/axes.png -o new/../skies/{name}.png",
        &["never overwritten"],
    );
    scratch.refuses(2, "convert skies/waves.png skies/deeper/axes.png -o out/all.jpg", &["{name}"]);
    assert!(!scratch.path("out").exists() && !scratch.path("skies/axes.png").exists());
}

#[test]
fn six_files_are_one_set_unless_each_is_a_whole_sky() {
    let scratch = with_sound_folder();
    let set = FACE_NAMES.map(|name| format!("skies/hills_{name}.png")).join(" ");
    assert_eq!(scratch.json(0, &format!("info {set}"))["layout"], "faces");
    assert_eq!(
        scratch.json(0, &format!("info {set} skies/waves.png")).as_array().unwrap().len(),
        2
    );

    let names = ["a", "b", "c", "d", "e", "{face}"].map(|name| format!("{name}.png"));
    names.iter().for_each(|name| scratch.write(name, scratch.read("skies/waves.png")));
    let six = names.join(" ");
    assert_eq!(scratch.json(0, &format!("info {six}")).as_array().unwrap().len(), 6);
    scratch.run(&format!("convert {six} -o out/{{name}}.jpg"));
    assert_eq!(files_in(&scratch, "out")[..2], ["(face).jpg", "a.jpg"]);
}
