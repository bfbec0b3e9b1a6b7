//! The quality of the one resampler.

use welkin::camera::Heading;
use welkin::glam::{DMat3, Vec3};
use welkin::sky::{Projection, Reorientation};
use welkin::{Cubemap, Format, Sky};

use crate::fixtures::*;
use crate::support::*;

fn reprojected(sky: &Sky, projection: Projection, width: usize) -> Sky {
    sky.reprojected(projection, width, DMat3::IDENTITY, sky.format()).unwrap()
}

#[test]
fn a_smooth_sky_keeps_54_db_either_way() {
    let (flat, cubic) =
        (Sky::equirect(panorama(1024, Format::Rgb8, &waves)), cube(256, Format::Rgb8, &waves));
    let octahedral = reprojected(&flat, Projection::Octahedral, 768);
    for (from, to, width) in [
        (&flat, &cubic, 256),
        (&cubic, &flat, 1024),
        (&octahedral, &cubic, 256),
        (&flat, &cube(100, Format::Rgb8, &waves), 100),
        (&flat, &cube(64, Format::Rgb8, &waves), 64),
    ] {
        let result = reprojected(from, to.projection(), width);
        let (quality, pairs) =
            (psnr(result.pictures(), to.pictures()), result.pictures().iter().zip(to.pictures()));
        println!("{:?} to {:?} {width}: {quality:.1} dB", from.projection(), to.projection());
        assert!(quality >= 54.0 && pairs.into_iter().all(|(a, b)| worst(a, b) <= 2));
    }
}

#[test]
fn an_octahedral_map_has_py_in_the_middle_px_right_and_pz_below() {
    let map = reprojected(&cube(32, Format::Rgb8, &by_direction), Projection::Octahedral, 101)
        .pictures()[0]
        .clone();
    for ((x, y), direction) in
        [((50, 50), Vec3::Y), ((0, 0), Vec3::NEG_Y), ((100, 50), Vec3::X), ((50, 100), Vec3::Z)]
    {
        assert!(map.get(x, y).truncate().abs_diff_eq(by_direction(direction), 0.02), "{direction}");
    }
}

#[test]
fn a_checker_shrinks_to_flat_188() {
    let flat = Sky::equirect(picture(1024, 512, Format::Rgb8, checker));
    let cubic: Sky =
        Cubemap::new([(); 6].map(|()| picture(256, 256, Format::Rgb8, checker))).unwrap().into();
    for (from, projection, width) in [
        (&flat, Projection::Cube, 64),
        (&flat, Projection::Cube, 100),
        (&flat, Projection::Equirect, 300),
        (&cubic, Projection::Equirect, 256),
        (&cubic, Projection::Cube, 128),
    ] {
        for result in reprojected(from, projection, width).pictures() {
            let range =
                (result.bytes().iter().min().unwrap(), result.bytes().iter().max().unwrap());
            assert!(
                *range.0 >= 186 && *range.1 <= 190,
                "{:?} to {projection:?} {width}: {range:?}",
                from.projection()
            );
        }
    }
}

#[test]
fn one_hot_texel_keeps_its_light_wherever_it_is() {
    let turned =
        Reorientation { rotate: Heading::new(20.0, 35.0, 10.0), mirror: false }.old_from_new();
    for at in [(0, 64), (160, 64), (160, 39), (77, 0), (131, 3), (200, 127), (23, 90)] {
        let sky = Sky::equirect(picture(256, 128, Format::RgbFloat, |x, y| {
            Vec3::splat(if (x, y) == at { 1e6 } else { 0.0 })
        }));
        for (projection, width, turn) in [
            (Projection::Cube, 64, DMat3::IDENTITY),
            (Projection::Cube, 16, turned),
            (Projection::Cube, 200, turned),
            (Projection::Equirect, 256, turned),
        ] {
            let kept = total_light(
                sky.reprojected(projection, width, turn, Format::RgbFloat).unwrap().pictures(),
            ) / total_light(sky.pictures());
            assert!((kept - 1.0).abs() < 0.02, "{at:?} to {projection:?} {width}: {kept}");
        }
    }
}

#[test]
fn a_hot_texel_keeps_its_light_when_the_sky_is_read_two_by_two() {
    for at in [(0, 256), (2047, 511), (701, 767)] {
        let hot = |x, y| Vec3::splat(if (x, y) == at { 1e6 } else { 0.0 });
        let sky = Sky::equirect(picture(2048, 1024, Format::RgbFloat, hot));
        let kept = total_light(reprojected(&sky, Projection::Cube, 100).pictures())
            / total_light(sky.pictures());
        assert!((kept - 1.0).abs() < 0.01, "{at:?}: {kept}");
    }
}

#[test]
fn a_sun_too_bright_for_half_floats_spreads_and_keeps_its_light() {
    let sky = with_hot_texel(1024, 0.5, 1e6).0;
    let half = sky.stored_as(Format::RgbaHalf);
    assert!(
        half.brightness().peak <= 65504.0
            && (total_light(half.pictures()) / total_light(sky.pictures()) - 1.0).abs() < 0.005
    );
}
