//! Pictures against references that every backend shares. `just snapshots` updates them.

use std::path::Path;

use crate::builtin::Builtin;
use welkin::camera::{DepthDirection, Tour, TourMotion};
use welkin::glam::Vec3;
use welkin::view::{HiddenFaces, LensKind, Shading, Unfold};
use welkin::{Format, Mode, Picture, View};

use crate::fixtures::*;
use crate::support::*;

const SIZE: [u32; 2] = [192, 128];

/// How far another GPU may stray. A seam barely moves the mean, so the tail is limited too.
#[derive(Clone, Copy)]
struct Tolerance {
    mean: f64,
    /// At most `share` of the values differ by more than `levels`.
    levels: u8,
    share: f64,
}

/// Drivers round and filter a little differently, which shows on thin lettering.
const SKY: Tolerance = Tolerance { mean: 0.8, levels: 24, share: 0.001 };
/// They also place samples and break ties on silhouettes and contours differently.
const EDGES: Tolerance = Tolerance { mean: 1.2, levels: 40, share: 0.006 };

impl Tolerance {
    fn verdict(self, drawn: &Picture, reference: &Picture) -> Result<String, String> {
        let gaps = differences(drawn, reference);
        let mean = gaps.iter().map(|&gap| f64::from(gap)).sum::<f64>() / gaps.len() as f64;
        let share =
            gaps.iter().filter(|&&gap| gap > self.levels).count() as f64 / gaps.len() as f64;
        let figures = format!("mean {mean:.3}, {:.3}% over {}", 100.0 * share, self.levels);
        if mean <= self.mean && share <= self.share { Ok(figures) } else { Err(figures) }
    }
}

/// GPUs choose a cube's mip level differently, so a case that names no level is drawn at `level`.
/// `drawing.rs` tests the choice itself, by facts that hold for any correct one.
fn compare(sky: Builtin, level: f32, cases: &[(&str, View, Tolerance)]) {
    let sky = sky.sky();
    let updating = std::cell::Cell::new(std::env::var_os("WELKIN_UPDATE_SNAPSHOTS").is_some());
    on_each_gpu(|gpu| {
        let (mut renderer, mut failures, update) =
            (lit_renderer(gpu, &sky), Vec::new(), updating.take());
        for (&(name, mut view, tolerance), mode) in
            cases.iter().flat_map(|case| [(case, Mode::Cube), (case, Mode::Strip)])
        {
            view.sky.mode = mode;
            view.sky.level.get_or_insert(level);
            let (drawn, path) =
                (draw(gpu, &mut renderer, &view, SIZE), format!("tests/snapshots/{name}.png"));
            if update && mode == Mode::Cube {
                write_picture(Path::new(&path), &drawn);
            }
            let (reference, case) = (
                read_picture(Path::new(&path)),
                format!("{name}-{mode}-{}", gpu.adapter.get_info().backend),
            );
            match tolerance.verdict(&drawn, &reference) {
                Ok(figures) => println!("{case}: {figures}"),
                Err(figures) => {
                    let diff = picture(drawn.width(), drawn.height(), Format::Rgb8, |x, y| {
                        (levels_at(&drawn, x, y) - levels_at(&reference, x, y)).abs() / 64.0
                    });
                    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
                    write_picture(&folder.join(format!("{case}.png")), &drawn);
                    write_picture(&folder.join(format!("{case}-diff.png")), &diff);
                    failures.push(format!(
                        "{figures}: see {}",
                        folder.join(format!("{case}-diff.png")).display()
                    ));
                }
            }
        }
        assert!(failures.is_empty(), "{failures:#?}");
    });
}

fn changed(mut view: View, change: impl FnOnce(&mut View)) -> View {
    change(&mut view);
    view
}

#[test]
fn the_labelled_sky() {
    let (front, corner) =
        (looking(Mode::Cube, 0.0, 0.0, 100.0), looking(Mode::Cube, 45.0, 35.0, 100.0));
    let mut tour = Tour::new(TourMotion::Eye, 30.0);
    tour.advance(4.0);
    compare(
        Builtin::Labelled,
        3.0,
        &[
            ("front", front, SKY),
            ("corner", corner, SKY),
            ("behind", looking(Mode::Cube, -135.0, -35.0, 100.0), SKY),
            (
                "vertex-colors",
                changed(corner, |view| view.sky.shading = Shading::VertexColors),
                SKY,
            ),
            (
                "outside",
                changed(View::default(), |view| view.sky.outside = Some(HiddenFaces::Cull)),
                EDGES,
            ),
            (
                "outside",
                changed(View::default(), |view| view.sky.outside = Some(HiddenFaces::Depth)),
                EDGES,
            ),
            (
                "tour",
                changed(front, |view| {
                    (view.pose, view.fov_deg, view.sky.box_half_size) =
                        (tour.pose(), Tour::FOV_DEG, Some(Tour::BOX_HALF_SIZE))
                }),
                SKY,
            ),
            (
                "orthographic-box",
                changed(corner, |view| {
                    (view.lens, view.sky.box_half_size) = (LensKind::Orthographic, Some(6.0))
                }),
                EDGES,
            ),
            ("cross", changed(front, |view| view.sky.unfold = Some(Unfold::Cross)), EDGES),
            ("equirect", changed(front, |view| view.sky.unfold = Some(Unfold::Equirect)), EDGES),
            (
                "unfiltered-level",
                changed(looking(Mode::Cube, 10.0, 5.0, 60.0), |view| {
                    (view.sky.unfiltered, view.sky.level) = (true, Some(4.0))
                }),
                EDGES,
            ),
            (
                "mirror",
                changed(with_objects(looking(Mode::Cube, 0.0, 0.0, 28.0)), |view| {
                    view.pose.position.y = -0.3
                }),
                EDGES,
            ),
        ],
    );
}

#[test]
fn the_built_in_sky_and_scene() {
    let (scene, sunward) = (
        with_objects(looking(Mode::Cube, 0.0, -7.0, 60.0)),
        looking(Mode::Cube, -70.0, 15.0, 60.0),
    );
    compare(
        Builtin::Day,
        3.0,
        &[
            ("scene", scene, EDGES),
            ("scene", View { depth: DepthDirection::Standard, ..scene }, EDGES),
            (
                "scene-orthographic",
                View { lens: LensKind::Orthographic, selected: Some(2), ..scene },
                EDGES,
            ),
            (
                "false-color",
                changed(sunward, |view| view.sky.shading = Shading::FalseColor),
                Tolerance { share: 0.02, ..EDGES },
            ),
            (
                "clipped",
                changed(sunward, |view| view.sky.shading = Shading::Clipped),
                Tolerance { share: 0.02, ..EDGES },
            ),
            ("scene-from-behind", with_objects(looking(Mode::Cube, 150.0, -30.0, 60.0)), EDGES),
            ("rough", View { roughness: Some(0.2), ..sunward }, SKY),
        ],
    );
}

#[test]
fn one_seam_fails_a_comparison() {
    let with_line = |light: f32| {
        picture(192, 128, Format::Rgb8, |x, _| Vec3::splat(if x == 90 { light } else { 0.2 }))
    };
    assert!(SKY.verdict(&with_line(0.2), &with_line(0.2)).is_ok());
    assert!(SKY.verdict(&with_line(0.32), &with_line(0.2)).is_err());
}
