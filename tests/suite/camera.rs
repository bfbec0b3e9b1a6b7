//! Properties of the camera, over seeded random poses and lenses.

use proptest::prelude::*;
use welkin::camera::{Camera, DepthDirection, Heading, Lens, Pose, Rig, Tour, TourMotion};
use welkin::glam::{Mat4, Quat, Vec2, Vec3};

const SIZE_PX: Vec2 = Vec2::new(800.0, 600.0);

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

fn pose() -> impl Strategy<Value = Pose> {
    (point(10.0), -180f32..180.0, -89f32..89.0, -180f32..180.0).prop_map(
        |(position, yaw, pitch, roll)| Pose { position, heading: Heading::new(yaw, pitch, roll) },
    )
}

fn camera() -> impl Strategy<Value = Camera> {
    (pose(), 0..4, 10f32..150.0, any::<bool>()).prop_map(|(pose, kind, extent, reversed)| {
        let lens = match kind {
            0 => Lens::perspective(extent, 4.0 / 3.0, 0.5, 100.0),
            1 => Lens::perspective(extent, 4.0 / 3.0, 0.5, f32::INFINITY),
            2 => Lens::orthographic(extent, 4.0 / 3.0, 0.5, 100.0),
            _ => Lens::off_centre(Vec2::new(-3.0, 2.0), Vec2::splat(extent), 0.5, 100.0),
        };
        let depth = if reversed { DepthDirection::Reversed } else { DepthDirection::Standard };
        Camera { pose, lens: lens.unwrap().with_depth(depth), size_px: SIZE_PX }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_view_matrix_is_the_inverse(pose in pose()) {
        prop_assert!(pose.view_from_world().abs_diff_eq(pose.world_from_view().inverse(), 1e-4));
    }

    #[test]
    fn look_at_agrees_with_glam(eye in point(10.0), target in point(10.0)) {
        prop_assume!((target - eye).normalize().y.abs() < 0.99);
        let expected = welkin::glam::camera::rh::view::look_at_mat4(eye, target, Vec3::Y);
        prop_assert!(Pose::look_at(eye, target).unwrap().view_from_world().abs_diff_eq(expected, 1e-3));
    }

    #[test]
    fn a_point_on_a_ray_goes_through_five_spaces_and_back(camera in camera(), x in 0f32..800.0, y in 0f32..600.0, distance in 5f32..30.0, shift in point(5.0)) {
        let ray = camera.ray(Vec2::new(x, y));
        let world = ray.origin + ray.direction * distance;
        let world_from_local = Mat4::from_scale_rotation_translation(Vec3::new(1.0, 2.0, 0.5), Quat::from_rotation_x(shift.x), shift);
        let forward = camera.project(world_from_local, world_from_local.inverse().transform_point3(world));
        prop_assert!(forward.screen.truncate().abs_diff_eq(Vec2::new(x, y), 0.1) && (0.0..=1.0).contains(&forward.screen.z));
        let back = camera.unproject(world_from_local, forward.screen);
        prop_assert!(back.local.abs_diff_eq(forward.local, 0.02) && back.clip.abs_diff_eq(forward.clip, 0.02));
    }

    #[test]
    fn the_frustum_keeps_just_what_is_on_screen(camera in camera(), world in point(30.0)) {
        let clip = camera.project(Mat4::IDENTITY, world).clip;
        let margin = [clip.w - clip.x.abs(), clip.w - clip.y.abs(), clip.z, clip.w - clip.z].into_iter().fold(f32::MAX, f32::min);
        prop_assume!(margin.abs() > 1e-4);
        prop_assert_eq!(camera.frustum().may_see(world, 0.0), margin > 0.0);
    }

    #[test]
    fn an_orbit_keeps_its_target_and_its_limits(mut pose in pose(), yaw in -400f32..400.0, pitch in -400f32..400.0, factor in 0f32..3.0) {
        let mut distance = 5.0;
        let target = pose.position + pose.heading.forward() * distance;
        Rig::Orbit.turn(&mut pose, distance, yaw, pitch);
        Rig::dolly(&mut pose, &mut distance, factor);
        prop_assert!((pose.position + pose.heading.forward() * distance).abs_diff_eq(target, 1e-3));
        prop_assert!(pose.heading.pitch_deg.abs() < 90.0 && distance >= Rig::MIN_DISTANCE);
    }

    #[test]
    fn the_first_person_moves_along_the_view(pose in pose()) {
        let mut moved = pose;
        Rig::FirstPerson.travel(&mut moved, Vec3::Z * 2.0);
        prop_assert!((moved.position - pose.position).abs_diff_eq(pose.heading.forward() * 2.0, 1e-4));
    }
}

#[test]
fn angles_turn_right_look_up_and_tilt_clockwise() {
    assert!(Heading::default().forward().abs_diff_eq(Vec3::NEG_Z, 1e-6));
    assert!(Heading::new(90.0, 0.0, 0.0).forward().abs_diff_eq(Vec3::X, 1e-6));
    assert!(Heading::new(0.0, 90.0, 0.0).forward().abs_diff_eq(Vec3::Y, 1e-6));
    assert!((Heading::new(0.0, 0.0, 90.0).rotation() * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn depth_runs_from_one_to_zero_unless_it_is_standard() {
    for lens in [Lens::perspective(60.0, 1.0, 0.5, 50.0), Lens::orthographic(4.0, 1.0, 0.5, 50.0)]
        .map(Result::unwrap)
    {
        let ends = |lens: Lens| {
            Vec2::from([-0.5, -50.0].map(|z| lens.clip_from_view().project_point3(Vec3::Z * z).z))
        };
        assert!(ends(lens).abs_diff_eq(Vec2::X, 1e-6));
        assert!(ends(lens.with_depth(DepthDirection::Standard)).abs_diff_eq(Vec2::Y, 1e-6));
    }
}

#[test]
fn impossible_lenses_are_errors() {
    for [fov, aspect, near, far] in [
        [0.0, 1.0, 0.1, 9.0],
        [180.0, 1.0, 0.1, 9.0],
        [60.0, 0.0, 0.1, 9.0],
        [60.0, 1.0, 2.0, 2.0],
        [60.0, 1.0, 0.0, 9.0],
    ] {
        assert!(Lens::perspective(fov, aspect, near, far).is_err());
    }
    for index in 0..4 {
        let mut numbers = [60.0, 1.0, 0.1, 9.0];
        numbers[index] = f32::NAN;
        let [extent, aspect, near, far] = numbers;
        assert!(
            Lens::perspective(extent, aspect, near, far).is_err()
                && Lens::orthographic(extent, aspect, near, far).is_err()
        );
    }
    assert!(Lens::orthographic(1.0, 1.0, 0.1, f32::INFINITY).is_err());
}

#[test]
fn the_tour_passes_straight_up_without_a_flip() {
    for motion in [TourMotion::Eye, TourMotion::Target] {
        let mut tour = Tour::new(motion, 1.0);
        assert!(
            tour.pose().heading.forward().abs_diff_eq(Vec3::new(0.0, 2.0, -4.0).normalize(), 1e-5)
        );
        for degree in 1..=360 {
            let before = tour.pose().heading.rotation();
            tour.advance(1.0);
            let Pose { position, heading } = tour.pose();
            assert!(heading.rotation().abs_diff_eq(before, 0.05), "{motion} jumps at {degree}");
            assert!((position.length() - 2.0).abs() < 1e-5 && position.y == 0.0);
            assert!(degree != 180 || heading.forward().abs_diff_eq(Vec3::Y, 1e-4));
        }
    }
}
