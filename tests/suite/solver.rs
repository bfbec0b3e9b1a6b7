//! Faces that do not fit are put right, and sound ones are left alone.

use welkin::cube::{Face, Turn};
use welkin::glam::Vec3;
use welkin::sky::{Arrangement, Seams, Trust};
use welkin::{Cubemap, Format, Named};

use crate::fixtures::*;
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

/// Whether the solver undoes `shuffle`, up to a turn or mirror of the whole sky. A face that looks
/// the same either way round may end either way round.
pub fn restores(shuffled: &Cubemap, shuffle: &Arrangement) -> bool {
    let (solved, original) = (
        shuffle.then(&Seams::new(shuffled).solve(Trust::Nothing).unwrap_or_default()),
        shuffle.inverse().apply(shuffled),
    );
    Arrangement::symmetries().iter().map(|whole| solved.then(whole)).any(|result| {
        let is_right = |&face: &Face| {
            result[face].turn == Turn::NONE
                || worst(&original[face].turned(result[face].turn), &original[face]) <= 4
        };
        Face::ALL.iter().all(|&face| result[face].source == face) && Face::ALL.iter().all(is_right)
    })
}

#[test]
fn seeded_shuffles_are_restored() {
    let mut random = Random(3);
    for paint in [&waves as Paint, &by_direction] {
        let cube = Cubemap::new(faces(64, Format::Rgb8, paint)).unwrap();
        for shuffle in (0..60).map(|_| shuffle(&mut random)) {
            assert!(restores(&shuffle.apply(&cube), &shuffle), "{shuffle}");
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
    for slip in
        [uniform("m180"), uniform("180"), uniform("90"), "px,nx,ny,py,pz,nz".parse().unwrap()]
    {
        assert_eq!(
            Seams::new(&slip.apply(&cube)).solve(Trust::Top),
            Some(slip.inverse()),
            "{slip}"
        );
    }
    let upright = (0..40)
        .map(|_| shuffle(&mut random))
        .filter(|shuffle| is_upright(&shuffle.apply(&cube), shuffle));
    assert!(upright.count() >= 36);
}

pub fn is_upright(shuffled: &Cubemap, shuffle: &Arrangement) -> bool {
    shuffle.then(&Seams::new(shuffled).solve(Trust::Nothing).unwrap_or_default())[Face::Py].source
        == Face::Py
}
