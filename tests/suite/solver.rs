//! Faces that do not fit are put right, and sound ones are left alone.

use welkin::cube::{Edge, Face, Turn};
use welkin::glam::Vec3;
use welkin::sky::{Arrangement, Examination, Seams, Trust};
use welkin::{Cubemap, Format, Named};

use crate::fixtures::*;
use crate::scenes::{KINDS, scene};
use crate::support::*;

/// A random order with random turns, and in a third of cases mirrors too.
pub fn shuffle(random: &mut Random) -> Arrangement {
    let (mut names, kinds) = (FACES.to_vec(), if random.below(3) == 0 { 8 } else { 4 });
    let entry = |left: usize| {
        format!(
            "{}:{}",
            names.remove(random.below(left)),
            ["0", "90", "180", "270", "m", "m90", "m180", "m270"][random.below(kinds)]
        )
    };
    (1..=6).rev().map(entry).collect::<Vec<_>>().join(",").parse().unwrap()
}

/// What the solver makes of faces that are stored in `slip`, as an arrangement of the true ones.
fn solved(stored: &Cubemap, slip: &Arrangement, trust: Trust) -> Arrangement {
    slip.then(&Seams::new(stored).solve(trust).unwrap_or_default())
}

/// Whether `result` shows the true faces. One that looks the same either way round may be either way round.
fn looks_true(truth: &Cubemap, result: &Arrangement) -> bool {
    let shown = result.apply(truth);
    Face::ALL.iter().all(|&face| worst(&shown[face], &truth[face]) <= 4)
}

/// How a shuffle of all six faces ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Torn,
    /// Every edge is right, but the top is another face.
    Toppled,
    /// The true sky, whichever way it faces.
    Upright,
}

pub fn outcome(shuffled: &Cubemap, shuffle: &Arrangement) -> Outcome {
    let (result, truth) =
        (solved(shuffled, shuffle, Trust::Nothing), shuffle.inverse().apply(shuffled));
    let symmetries = Arrangement::symmetries();
    match symmetries.iter().find(|whole| looks_true(&truth, &result.then(whole))) {
        None => Outcome::Torn,
        Some(_) if result[Face::Py].source == Face::Py => Outcome::Upright,
        Some(_) => Outcome::Toppled,
    }
}

/// One or two faces turned or mirrored, two swapped, or Minecraft's order.
fn small_slip(random: &mut Random) -> Arrangement {
    let mut entries = FACES.map(String::from);
    let first = random.below(6);
    let second = (first + 1 + random.below(5)) % 6;
    let way = random.below(4);
    let mut turn =
        |entry: &mut String| *entry += [":90", ":180", ":270", ":m", ":m180"][random.below(5)];
    match way {
        0 => turn(&mut entries[first]),
        1 => [first, second].into_iter().for_each(|face| turn(&mut entries[face])),
        2 => entries.swap(first, second),
        _ => return "pz,px,nz,nx,py,ny".parse::<Arrangement>().unwrap().inverse(),
    }
    entries.join(",").parse().unwrap()
}

/// For each kind of sky: no sound one is changed or faulted, and small slips come out upright.
fn sweep(seeds: u64) {
    const SLIPS: u64 = 4;
    let mut failures = Vec::new();
    let (mut all_upright, mut all_exact, mut all_decidable) = (0, 0, 0);
    for kind in KINDS {
        let (mut upright, mut exact, mut decidable, mut undecidable) = (0, 0, 0, 0);
        for seed in 0..seeds {
            let (truth, mut random) = (scene(kind, seed), Random(seed));
            if let Some(change) = Seams::new(&truth).solve(Trust::Nothing) {
                failures.push(format!("sound {kind:?} {seed} was changed to {change}"));
            }
            let findings = Examination::of(&truth.clone().into()).findings;
            if !findings.is_empty() {
                failures.push(format!("sound {kind:?} {seed} has {}", findings[0]));
            }
            let seams = Seams::new(&truth);
            for slip in (0..SLIPS).map(|_| small_slip(&mut random)) {
                let result = solved(&slip.apply(&truth), &slip, Trust::Nothing);
                let stands = |face: Face| match face {
                    Face::Py | Face::Ny => result[face].source == face,
                    _ => [Turn::NONE, Turn::mirror_then(0)].contains(&result[face].turn),
                };
                let is_exact = looks_true(&truth, &result);
                let is_upright = is_exact || Face::ALL.iter().all(|&face| stands(face));
                // No edge can show that a plain wall is turned, in a room seen from its centre least of all.
                let steps = |arrangement: &Arrangement| {
                    Edge::all().iter().map(|&edge| seams.at(edge, arrangement).step).sum::<f32>()
                };
                let true_steps = steps(&Arrangement::default());
                if !is_exact
                    && (steps(&result) <= true_steps + 0.01
                        || seams.broken(&Arrangement::default()).len() >= 8)
                {
                    undecidable += 1;
                    continue;
                }
                decidable += 1;
                if !is_exact {
                    println!("{kind:?} {seed} with {slip} ends as {result}; upright: {is_upright}");
                }
                exact += u64::from(is_exact);
                upright += u64::from(is_upright);
            }
        }
        println!(
            "{kind:?}: {upright} upright and {exact} exact of {decidable}; {undecidable} undecidable"
        );
        all_upright += upright;
        all_exact += exact;
        all_decidable += decidable;
    }
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(
        100 * all_upright >= 99 * all_decidable,
        "{all_upright} of {all_decidable} are upright"
    );
    assert!(100 * all_exact >= 90 * all_decidable, "{all_exact} of {all_decidable} are exact");
}

#[test]
fn drawn_skies_are_left_alone_when_sound_and_stood_up_when_not() {
    sweep(8);
}

#[test]
#[ignore = "a long sweep"]
fn a_thousand_drawn_skies_are_left_alone_when_sound_and_stood_up_when_not() {
    sweep(150);
}

#[test]
fn seeded_shuffles_are_joined() {
    let mut random = Random(3);
    for paint in [&waves as Paint, &by_direction] {
        let cube = Cubemap::new(faces(64, Format::Rgb8, paint)).unwrap();
        for shuffle in (0..60).map(|_| shuffle(&mut random)) {
            assert_ne!(outcome(&shuffle.apply(&cube), &shuffle), Outcome::Torn, "{shuffle}");
        }
    }
}

#[test]
fn sound_and_undecidable_skies_stay_as_stored() {
    let noise = |direction: Vec3, kinds: usize| {
        Random(
            direction
                .to_array()
                .iter()
                .fold(0, |seed, value| seed * 31 + u64::from(value.to_bits())),
        )
        .below(kinds)
    };
    let paints: [(&str, Paint); 9] = [
        ("stars cut by the edges", &|direction| {
            Vec3::splat(f32::from(
                noise((direction / direction.abs().max_element() * 12.0).trunc(), 25) == 0,
            ))
        }),
        ("sound", &waves),
        ("flat", &|_| Vec3::splat(0.3)),
        ("dark", &|direction| Vec3::splat(noise(direction, 5) as f32 * 3e-4)),
        ("starry", &|direction| Vec3::splat(f32::from(noise(direction, 60) == 0))),
        ("few stars", &|direction| Vec3::splat(f32::from(noise(direction, 400) == 0))),
        ("noise", &|direction| Vec3::splat(noise(direction, 100) as f32 / 100.0)),
        ("labelled", &|direction| {
            by_direction((direction / direction.abs().max_element()).trunc())
        }),
        ("gradient", &|direction| by_direction(Vec3::splat(direction.y))),
    ];
    let cases = paints
        .into_iter()
        .flat_map(|case| (1..40).chain([64, 100, 128, 256]).map(move |size| (case, size)));
    let harmed = cases.filter(|((_, paint), size)| {
        Seams::new(&Cubemap::new(faces(*size, Format::Rgb8, paint)).unwrap())
            .solve(Trust::Nothing)
            .is_some()
    });
    assert_eq!(harmed.map(|((name, _), size)| (name, size)).collect::<Vec<_>>(), []);
    let tile =
        picture(64, 64, Format::Rgb8, |x, y| waves(Vec3::new(x as f32, y as f32, 0.0) / 64.0));
    assert_eq!(
        Seams::new(&Cubemap::new([(); 6].map(|()| tile.clone())).unwrap()).solve(Trust::Top),
        None
    );
}

#[test]
fn a_set_with_a_black_floor_is_mended_with_the_fewest_changes_and_no_resampling() {
    let (scratch, mut sound) = (Scratch::new(), faces(32, Format::Rgb8, &waves));
    sound[3] = picture(32, 32, Format::Rgb8, |_, _| Vec3::ZERO);
    let mut stored = sound.clone();
    stored[2] = stored[2].turned(Turn::clockwise(3));
    stored.swap(0, 1);
    FACES
        .into_iter()
        .zip(&stored)
        .for_each(|(name, face)| scratch.save(&format!("in/{name}.png"), face));

    let note = scratch.run("convert in -o out.png");
    assert!(
        note.contains("px.png moved to nx")
            && note.contains("py.png turned 90° clockwise")
            && note.lines().count() == 1,
        "{note}"
    );
    assert_eq!(scratch.picture("out.png"), strip(&sound));
    scratch.run("convert in -o out.png --as-is");
    assert_eq!(scratch.picture("out.png"), strip(&stored));
    scratch.run("convert in -o out.png --order px,nx,ny,py,pz,nz");
    stored.swap(2, 3);
    assert_eq!(scratch.picture("out.png"), strip(&stored));
}

#[test]
fn a_row_in_another_known_order_keeps_its_front() {
    let (scratch, faces) = (Scratch::new(), faces(32, Format::Rgb8, &waves));
    for order in ["405123", "102345", "012354"] {
        scratch.save("row.png", &sheet(&faces, &[order]));
        let sky = scratch.sky("row.png");
        assert_eq!(Seams::new(&sky.levels()[0]).broken(&Arrangement::default()), []);
        assert!(order == "012354" || sky.pictures() == faces, "{order}");
    }
}

#[test]
fn a_container_is_shown_as_stored_and_the_fix_is_offered() {
    let (scratch, faces) = (Scratch::new(), faces(32, Format::Rgb8, &waves));
    scratch.save("row.png", &sheet(&faces, &["102345"]));
    scratch.run("convert row.png -o broken.ktx2 --as-is");
    assert!(
        scratch
            .run("convert broken.ktx2 -o out.png --to row")
            .contains("--order nx,px,py,ny,pz,nz")
    );
    assert_eq!(scratch.picture("out.png"), scratch.picture("row.png"));
}

#[test]
fn a_landscape_comes_out_with_its_sky_overhead() {
    let cube = crate::builtin::Builtin::Day.sky().to_cube(64, Format::Rgb8).unwrap();
    let (mut random, uniform) = (Random(5), |turn: &str| {
        FACES.map(|face| format!("{face}:{turn}")).join(",").parse::<Arrangement>().unwrap()
    });
    for slip in [uniform("180"), uniform("90"), "px,nx,ny,py,pz,nz".parse().unwrap()] {
        assert_eq!(
            Seams::new(&slip.apply(&cube)).solve(Trust::Top),
            Some(slip.inverse()),
            "{slip}"
        );
    }
    let upright = (0..40)
        .map(|_| shuffle(&mut random))
        .filter(|shuffle| outcome(&shuffle.apply(&cube), shuffle) == Outcome::Upright);
    assert!(upright.count() >= 36);
}
