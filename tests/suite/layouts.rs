//! Skies as people really have them open as the truth, or get a message that leads to it.

use std::f32::consts::PI;
use std::path::{Path, PathBuf};

use welkin::cube::Face;
use welkin::glam::{DVec3, Vec2, Vec3};
use welkin::io::{LoadOptions, Loaded, load, load_bytes, skies_under};
use welkin::sky::{Engine, Layout, Reading};
use welkin::{Cubemap, Format, Named, Picture, Sky};

use crate::fixtures::*;
use crate::scenes::{Kind, scene};
use crate::support::*;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/layouts").join(name)
}

/// A case's path, as one word of a command.
fn case(name: &str) -> String {
    shlex::try_quote(data(name).to_str().unwrap()).unwrap().into()
}

/// Converts a case with some options, and gives the notes and the PSNR against `truth` between two latitudes.
fn against(truth: &str, name: &str, options: &str, [top, bottom]: [f32; 2]) -> (String, f64) {
    let scratch = Scratch::new();
    let notes = scratch.run(&format!(
        "convert {} -o out.png --to equirect --size 256 --tone-curve clip {options}",
        case(name)
    ));
    let row = |latitude: f32| ((90.0 - latitude) / 180.0 * 128.0).round() as usize;
    let band = |whole: Picture| {
        [picture(256, row(bottom) - row(top), Format::Rgb8, |x, y| {
            whole.get(x, y + row(top)).truncate()
        })]
    };
    let quality = psnr(&band(scratch.picture("out.png")), &band(read_picture(&data(truth))));
    println!("{name} {options}: {quality:.1} dB");
    (notes, quality)
}

const WHOLE: [f32; 2] = [90.0, -90.0];

#[test]
fn each_awkward_layout_opens_as_the_truth() {
    let mut failures = Vec::new();
    for (name, options, latitudes, note) in [
        ("black_floor", "", [90.0, -33.0], "quake"),
        ("small_floor", "", [90.0, -33.0], "enlarged"),
        ("source_half", "", [90.0, 1.0], "half height"),
        ("source_half/sky_valeft.tga", "", [90.0, 1.0], "half height"),
        ("cross_resized.png", "", WHOLE, "resampled"),
        ("phone_cylinder_gpano.jpg", "", [34.0, -34.0], "360° by 70°"),
        ("phone_cylinder.jpg", "--from cylinder", [34.0, -34.0], "360° by 70°"),
        ("phone_6to1.jpg", "--from cylinder", [25.0, -25.0], "360° by 55°"),
        ("no_zenith.jpg", "--coverage 360,45,-90", [44.0, -90.0], "360° by 135°"),
        ("dual_fisheye.jpg", "", WHOLE, "194°"),
        ("dual_fisheye.jpg", "--coverage 194", WHOLE, ""),
        ("eac_16x9.png", "", WHOLE, ""),
        ("eac_3x2.png", "", WHOLE, ""),
        ("angular_probe.hdr", "--from angular", WHOLE, "may"),
        ("mirror_ball.png", "--from mirror-ball", WHOLE, "may"),
        ("stereo_sbs.png", "", WHOLE, ""),
        ("stereo_12x1.png", "", WHOLE, ""),
        ("street_view_padded.png", "", WHOLE, "208 by 104"),
        ("tilted.jpg", "", WHOLE, "levelled"),
    ] {
        let (notes, quality) = against("truth.png", name, options, latitudes);
        // Shrinking the finest sweep to the truth's size softens the horizon, which is one texel sharp there.
        let least = if name == "phone_6to1.jpg" { 37.0 } else { 38.0 };
        if quality < least || !notes.contains(note) || (notes.contains("may") && note != "may") {
            failures.push(format!("{name} {options}: {quality:.1} dB, {notes}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    let (notes, quality) = against("truth_snow.png", "menu_snow", "", WHOLE);
    assert!(quality > 30.0 && notes.contains("minecraft") && !notes.contains("turned"), "{notes}");
    assert_eq!(
        Scratch::new().json(0, &format!("info {}", case("cross_painted.png")))["layout"],
        "cross"
    );
}

#[test]
fn an_uncertain_picture_is_refused_with_the_right_reading_first() {
    let scratch = Scratch::new();
    for (name, option) in [
        ("angular_probe.hdr", "--from angular"),
        ("mirror_ball.png", "--from mirror-ball"),
        ("optifine_night.png", "--from optifine"),
        ("phone_cylinder.jpg", "--from cylinder"),
        ("phone_6to1.jpg", "--from cylinder"),
        ("no_zenith.jpg", "--coverage 360,45,-90"),
    ] {
        let message = text(&scratch.exits(1, &format!("info {}", case(name))).stderr);
        assert_eq!(message.find("(--"), message.find(&format!("({option})")), "{message}");
        assert!(message.contains(option) && Sky::open(data(name)).unwrap_err().is_no_sky());
    }
}

#[test]
fn no_other_reading_is_taken_without_a_word() {
    for name in [
        "angular_probe.hdr",
        "mirror_ball.png",
        "optifine_night.png",
        "phone_6to1.jpg",
        "no_zenith.jpg",
    ] {
        for &reading in &Sky::open(data(name)).unwrap_err().readings()[1..] {
            let report =
                load(&[data(name)], &LoadOptions::default().reading(reading)).unwrap().report;
            assert!(!report.notes().is_empty(), "{name} as {reading}");
        }
    }
    let scratch = Scratch::new();
    scratch.save(
        "photo.png",
        &picture(120, 90, Format::Rgb8, |x, y| waves(Vec3::new(x as f32, y as f32, 0.0) / 60.0)),
    );
    for layout in Layout::ALL
        .iter()
        .filter(|layout| ![Layout::Faces, Layout::Cube, Layout::Octahedral].contains(layout))
    {
        assert!(
            scratch.run(&format!("info photo.png --from {layout}")).contains("note:"),
            "{layout}"
        );
    }
}

fn open(name: &str, options: LoadOptions) -> Loaded {
    load(&[data(name)], &options).unwrap()
}

#[test]
fn the_fewest_changes_and_known_orders_win() {
    let applied = |name: &str| open(name, LoadOptions::default()).report.applied.to_string();
    assert_eq!(applied("sunset_swapped"), "px,nx,ny,py,pz,nz");
    assert_eq!(applied("menu_dim"), "pz,px,nz,nx,py,ny");
    for sound in ["towers", "pixel", "toon", "stars"] {
        assert_eq!(applied(sound), "px,nx,py,ny,pz,nz", "{sound}");
        Scratch::new().run(&format!("check {}", case(sound)));
    }
    let note = Scratch::new().run(&format!("info {}", case("sunset_swapped")));
    assert!(note.contains("up is a guess") && note.contains("--order px:m180"), "{note}");
}

#[test]
fn a_set_whose_edges_say_little_is_told_which_reading_was_taken() {
    let scratch = Scratch::new();
    let stars = Sky::open(data("stars")).unwrap();
    for (word, face) in ["rt", "lf", "up", "dn", "ft", "bk"].into_iter().zip(stars.pictures()) {
        scratch.save(&format!("sky_{word}.png"), face);
    }
    assert!(scratch.run("info .").contains("--from quake"));
    assert_eq!(scratch.sky("").pictures(), stars.pictures());
}

#[test]
fn a_copied_floor_does_not_defeat_a_known_order() {
    let (scratch, mut faces) = (Scratch::new(), scene(Kind::Landscape, 1).faces().to_vec());
    for copied in [2, 4] {
        faces[3] = faces[copied].clone();
        for &face in Face::ALL {
            scratch.save(&format!("{}.png", Engine::Quake.face_name(face)), &faces[face as usize]);
        }
        assert_eq!(scratch.sky("").pictures(), faces);
    }
}

#[test]
fn optifine_sheets_have_their_glow_overhead() {
    let scratch = Scratch::new();
    let glow = |sky: Sky| sky.levels()[0].sample(Vec3::Y).x;
    let by_engine = LoadOptions::default().reading(Reading::Engine(Engine::OptiFine));
    assert!(glow(open("optifine_night.png", by_engine).sky) > 0.3);
    scratch.save("pack/mcpatcher/sky/world0/sky1.png", &read_picture(&data("optifine_night.png")));
    assert!(glow(scratch.sky("pack/mcpatcher/sky/world0/sky1.png")) > 0.3);
    // Where the edges tell, it needs no help.
    let faces = faces(32, Format::Rgb8, &waves);
    scratch.save("sheet.png", &sheet(&faces, &["325", "140"]));
    assert_eq!(scratch.sky("sheet.png").pictures(), faces);
}

#[test]
fn metadata_says_where_to_look_first() {
    for (name, yaw_deg) in [("initial_view.jpg", 90.0), ("partial_off_centre.jpg", -135.0)] {
        let report = open(name, LoadOptions::default()).report;
        let heading = report.initial_view.unwrap().heading;
        assert_eq!((heading.yaw_deg, heading.pitch_deg), (yaw_deg, 0.0));
        assert!(report.region.covers(heading.forward().as_dvec3() * DVec3::new(1.0, 1.0, -1.0)));
    }
}

/// A picture of one disc with a margin round it. `angle` takes a share of the radius.
fn disc(
    [width, height]: [usize; 2],
    radius: f32,
    paint: Paint,
    angle: impl Fn(f32) -> f32 + Sync,
) -> Picture {
    picture(width, height, Format::Rgb8, |x, y| {
        let at = (Vec2::new(x as f32, y as f32) + 0.5
            - Vec2::new(width as f32, height as f32) / 2.0)
            / radius;
        if at.length() > 1.0 {
            return Vec3::ZERO;
        }
        let (out, ahead) = angle(at.length()).sin_cos();
        paint((at.normalize_or_zero() * Vec2::new(out, -out)).extend(ahead))
    })
}

#[test]
fn a_disc_is_found_within_its_frame_and_covers_what_its_lens_sees() {
    let scratch = Scratch::new();
    scratch.save("lens.png", &disc([300, 200], 90.0, &waves, |radius| radius * PI * 100.0 / 180.0));
    let options = LoadOptions { coverage: Some("200".parse().unwrap()), ..Default::default() };
    let Loaded { sky, report } = load(&[scratch.path("lens.png")], &options).unwrap();
    assert_eq!(report.layout, Layout::Fisheye);
    for (direction, light, _) in texels(sky.pictures()) {
        let angle = direction.angle_between(Vec3::Z).to_degrees();
        if (angle - 100.0).abs() > 2.0 {
            assert_eq!(report.region.covers(direction.as_dvec3()), angle < 100.0);
            let expected = if angle < 100.0 { waves(direction) } else { Vec3::ZERO };
            assert!(light.abs_diff_eq(expected, 0.03), "{direction}: {light} for {expected}");
        }
    }
}

#[test]
fn a_probe_keeps_the_light_of_its_sun() {
    let (scratch, size) = (Scratch::new(), 96);
    for (x, y) in [(48, 30), (70, 25), (20, 41)] {
        write_exr(&scratch.path("probe.exr"), size, size, |column, row| {
            Vec3::splat(if (column, row) == (x, y) { 1e5 } else { 0.0 })
        });
        let options = LoadOptions { from: Some(Layout::Angular), ..Default::default() };
        let sky = load(&[scratch.path("probe.exr")], &options).unwrap().sky;
        let angle = std::f64::consts::PI * (x as f64 - 47.5).hypot(y as f64 - 47.5) / 48.0;
        let solid_angle = (std::f64::consts::PI / 48.0).powi(2) * angle.sin() / angle;
        let ratio = total_light(sky.pictures()) / (3e5 * solid_angle);
        assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
    }
}

#[test]
fn shapes_keep_their_layout_however_badly_they_join() {
    let (scratch, mut random) = (Scratch::new(), Random(2));
    let unrelated: Vec<Picture> =
        (0..6).map(|seed| scene(Kind::Landscape, seed).faces()[random.below(6)].clone()).collect();
    let cells: Vec<Picture> = unrelated
        .iter()
        .map(|face| picture(48, 48, Format::Rgb8, |x, y| face.get(x, y).truncate()))
        .collect();
    for (rows, layout) in [(&["012345"][..], "row"), (&["01"], "equirect")] {
        scratch.save("sky.png", &sheet(&cells, rows));
        assert_eq!(scratch.json(0, "info sky.png")["layout"], layout);
    }
    // Dark poles are no lens discs, and a dark corner is no padding.
    for lit in [0.3, 0.6, 0.85] {
        scratch.save(
            "sky.png",
            &panorama(256, Format::Rgb8, &|at| waves(at) * f32::from(at.y.abs() < lit)),
        );
        assert_eq!(scratch.json(0, "info sky.png")["layout"], "equirect");
    }
    scratch.save("sky.png", &panorama(256, Format::Rgb8, &|at| waves(at) * f32::from(at.y > 0.0)));
    assert_eq!(scratch.run("info sky.png"), "");
}

#[test]
fn a_sweep_in_the_shape_of_a_row_is_never_cut_into_faces() {
    let scratch = Scratch::new();
    for (kind, seed) in [Kind::Landscape, Kind::Cartoon, Kind::Snow]
        .into_iter()
        .flat_map(|kind| (0..4).map(move |seed| (kind, seed)))
    {
        let cube = scene(kind, seed);
        let sweep = picture(360, 60, Format::Rgb8, |x, y| {
            let (across, ahead) = ((x as f32 / 180.0 - 1.0) * PI).sin_cos();
            cube.sample(Vec3::new(across, (30.0 - y as f32) * PI / 180.0, ahead)).truncate()
        });
        scratch.save("sweep.jpg", &sweep);
        let error = Sky::open(scratch.path("sweep.jpg")).unwrap_err();
        assert_eq!(error.readings()[0], Reading::Layout(Layout::Cylinder), "{kind:?} {seed}");
    }
}

#[test]
fn padding_is_cropped_even_where_the_floor_is_black() {
    let (scratch, whole) =
        (Scratch::new(), panorama(208, Format::Rgb8, &|at| waves(at) * f32::from(at.y > -0.6)));
    let padded = |x, y| if x < 208 && y < 104 { whole.get(x, y).truncate() } else { Vec3::ZERO };
    scratch.save("sky.png", &picture(224, 128, Format::Rgb8, padded));
    assert_eq!(scratch.sky("sky.png"), Sky::equirect(whole));
}

#[test]
fn every_layout_survives_pictures_of_a_few_texels() {
    let scratch = Scratch::new();
    for (width, height) in
        [(1, 1), (2, 1), (1, 2), (3, 2), (4, 3), (5, 5), (13, 1), (1, 40), (17, 16), (40, 19)]
    {
        scratch.save("sky.png", &picture(width, height, Format::Rgb8, checker));
        let bytes = scratch.read("sky.png");
        for from in Layout::ALL.iter().copied().map(Some).chain([None]) {
            for coverage in
                ["20", "360", "90,90,80", "359,1,-90"].map(Some).into_iter().chain([None])
            {
                let options = LoadOptions {
                    from,
                    coverage: coverage.map(|text| text.parse().unwrap()),
                    ..Default::default()
                };
                if let Ok(loaded) = load_bytes(&bytes, "sky", &options, &Default::default()) {
                    assert!(loaded.examined().loaded.unwrap().sky.brightness().peak <= 1.0);
                }
            }
        }
    }
}

#[test]
fn a_sliver_is_not_stretched_over_the_sphere() {
    let scratch = Scratch::new();
    scratch.refuses(
        1,
        &format!("render {} --from equirect -o out.png", case("wide.png")),
        &["65536 by 2"],
    );
    scratch.refuses(1, &format!("info {} --from cylinder", case("wide.png")), &["limits"]);
    scratch.refuses(2, &format!("info {} --coverage 180", case("toon")), &["--coverage"]);
    for coverage in ["0", "361", "NaN", "360,10", "360,-10,10", "360,91,0"] {
        scratch.refuses(
            2,
            &format!("info {} --coverage {coverage}", case("truth.png")),
            &["degrees across"],
        );
    }
}

#[test]
fn numbered_cubes_are_skies_of_their_own() {
    let scratch = Scratch::new();
    scratch.run(&format!("convert {} -o skies/sky1.ktx2", case("toon")));
    (2..=6).for_each(|number| {
        scratch.write(&format!("skies/sky{number}.ktx2"), scratch.read("skies/sky1.ktx2"))
    });
    scratch.run(&format!("convert {} -o skies/deep/er/day_{{face}}.png", case("toon")));
    let names: Vec<String> =
        skies_under(&scratch.path("skies")).into_iter().map(|sky| sky.name).collect();
    assert_eq!(names, ["sky1", "sky2", "sky3", "sky4", "sky5", "sky6", "day"]);
    assert!(Sky::open(scratch.path("skies")).is_err());
    assert_eq!(scratch.json(0, "info skies/sky3.ktx2")["layout"], "cube");
}

#[test]
#[ignore = "makes 25,000 files"]
fn a_face_is_found_quickly_among_many_files() {
    let (scratch, faces) = (Scratch::new(), faces(16, Format::Rgb8, &waves));
    FACES
        .into_iter()
        .zip(&faces)
        .for_each(|(name, face)| scratch.save(&format!("sky_{name}.png"), face));
    for number in 0..25_000 {
        std::fs::hard_link(
            scratch.path("sky_px.png"),
            scratch.path(&format!("frame_{number:05}.png")),
        )
        .unwrap();
    }
    let start = std::time::Instant::now();
    assert_eq!(scratch.sky("sky_py.png"), Cubemap::new(faces).unwrap().into());
    println!("{:?}", start.elapsed());
    assert!(start.elapsed().as_secs_f32() < 1.0);
    assert_eq!(skies_under(&scratch.path("")).len(), 25_001);
}

#[test]
fn six_files_in_the_shells_order_keep_the_faces_that_their_names_give() {
    let (scratch, faces) = (Scratch::new(), faces(32, Format::Rgb8, &waves));
    FACES
        .into_iter()
        .zip(&faces)
        .for_each(|(name, face)| scratch.save(&format!("{name}.png"), face));
    scratch.run("convert nx.png ny.png nz.png px.png py.png pz.png -o out/sky.png");
    assert_eq!(scratch.picture("out/sky.png"), strip(&faces));
}

mod real_skies {
    use super::*;
    use crate::real_skies::path;

    #[test]
    #[ignore = "needs WELKIN_SKIES"]
    fn other_layouts_get_the_message_that_opens_them() {
        let opened = |name: &str, first: Reading| {
            assert_eq!(Sky::open(path(name)).unwrap_err().readings()[0], first, "{name}");
            load(&[path(name)], &LoadOptions::default().reading(first)).unwrap()
        };
        let sweep = opened("other/view360_sweep.jpg", Reading::Layout(Layout::Cylinder));
        assert!(sweep.report.region.covers(DVec3::X) && !sweep.report.region.covers(DVec3::Y));

        // The labels' grounds are olive for Front, violet for Right, yellow for Left and blue for Up.
        let eac = opened("other/eac_720p.png", Reading::Layout(Layout::Eac)).sky;
        let ground = |face: Face| eac.levels()[0][face].get(20, 20).truncate();
        assert_eq!(
            [Face::Pz, Face::Px, Face::Py].map(|face| ground(face).max_position()),
            [1, 2, 2]
        );
        assert!(
            ground(Face::Nx).truncate().min_element() > 0.8
                && ground(Face::Px).x > ground(Face::Py).x
        );

        let sunrise = opened("other/optifine_sunrise.png", Reading::Engine(Engine::OptiFine)).sky;
        assert!(
            sunrise.levels()[0].sample(Vec3::Y).z > 2.0 * sunrise.levels()[0].sample(Vec3::NEG_X).z
        );
        let stars = opened("other/optifine_stars.png", Reading::Engine(Engine::OptiFine)).sky;
        let scratch = Scratch::new();
        std::fs::create_dir_all(scratch.path("mcpatcher/sky")).unwrap();
        std::fs::copy(path("other/optifine_stars.png"), scratch.path("mcpatcher/sky/star1.png"))
            .unwrap();
        assert_eq!(scratch.sky("mcpatcher/sky/star1.png"), stars);
    }

    #[test]
    #[ignore = "needs WELKIN_SKIES"]
    fn discs_made_of_photographs_are_mostly_ranked_right() {
        type Law = fn(f32) -> f32;
        let laws: [(Layout, Law); 3] = [
            (Layout::Angular, |radius| radius * PI),
            (Layout::MirrorBall, |radius| 2.0 * radius.asin()),
            (Layout::Fisheye, |radius| radius * PI / 2.0),
        ];
        let (scratch, mut right, mut all) = (Scratch::new(), 0, 0);
        for name in crate::real_skies::PHOTOGRAPHS.map(crate::real_skies::find) {
            let cube = Sky::open(path(name)).unwrap().to_cube(128, Format::Rgb8).unwrap();
            for (layout, law) in laws {
                let picture = disc([400, 400], 200.0, &|at| cube.sample(at).truncate(), law);
                // Probes come as HDR files.
                if layout == Layout::Angular {
                    write_exr(&scratch.path("disc.png"), 400, 400, |x, y| {
                        picture.get(x, y).truncate()
                    });
                } else {
                    scratch.save("disc.png", &picture);
                }
                let first = Sky::open(scratch.path("disc.png")).unwrap_err().readings()[0];
                println!("{name} as {layout}: {first}");
                right += usize::from(first == Reading::Layout(layout));
                all += 1;
            }
        }
        assert!(4 * right >= 3 * all, "{right} of {all}");
    }
}
