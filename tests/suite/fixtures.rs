//! Skies from formulas. The geometry is written out again here, so that it checks the library's.

use std::f32::consts::{PI, TAU};

use welkin::camera::Heading;
use welkin::color::linear_from_srgb;
use welkin::glam::{Vec3, Vec4};
use welkin::{Cubemap, Format, Mode, Picture, Sky, View};

pub const FACES: [&str; 6] = ["px", "nx", "py", "ny", "pz", "nz"];
pub const MODES: [Mode; 2] = [Mode::Strip, Mode::Cube];

/// Linear light for a unit cube-space direction.
pub type Paint<'a> = &'a (dyn Fn(Vec3) -> Vec3 + Sync);

/// Stored as 0.5 + 0.5 * direction.
pub fn by_direction(direction: Vec3) -> Vec3 {
    (0.5 + 0.5 * direction).map(linear_from_srgb)
}

/// Smooth, and unlike itself under any turn or mirror.
pub fn waves(direction: Vec3) -> Vec3 {
    let wave = |x, y, z, phase: f32| 0.5 + 0.4 * (direction.dot(Vec3::new(x, y, z)) + phase).sin();
    Vec3::new(wave(5.0, 2.0, 1.0, 0.3), wave(-1.0, 6.0, 2.0, 1.1), wave(2.0, -3.0, 7.0, 2.0))
        .map(linear_from_srgb)
}

pub fn face_direction(face: usize, x: usize, y: usize, size: usize) -> Vec3 {
    let [s, t] = [x, y].map(|index| (2 * index + 1) as f32 / size as f32 - 1.0);
    Vec3::from(
        [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]]
            [face],
    )
    .normalize()
}

pub fn panorama_direction(x: usize, y: usize, width: usize) -> Vec3 {
    let (around, down) =
        ((x as f32 + 0.5) / width as f32 * TAU - PI, (y as f32 + 0.5) / width as f32 * TAU);
    Vec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin())
}

pub fn picture(
    width: usize,
    height: usize,
    format: Format,
    color: impl Fn(usize, usize) -> Vec3 + Sync,
) -> Picture {
    Picture::new(width, height, format).unwrap().painted(|x, y| color(x, y).extend(1.0))
}

pub fn faces(size: usize, format: Format, paint: Paint) -> [Picture; 6] {
    std::array::from_fn(|face| {
        picture(size, size, format, |x, y| paint(face_direction(face, x, y, size)))
    })
}

pub fn cube(size: usize, format: Format, paint: Paint) -> Sky {
    Cubemap::new(faces(size, format, paint)).unwrap().into()
}

pub fn panorama(width: usize, format: Format, paint: Paint) -> Picture {
    picture(width, width / 2, format, |x, y| paint(panorama_direction(x, y, width)))
}

/// Lays faces out by rows of their indices. A dot is a black cell, and `t` is nz turned half round.
pub fn sheet(faces: &[Picture], rows: &[&str]) -> Picture {
    let size = faces[0].width();
    Picture::new(rows[0].len() * size, rows.len() * size, faces[0].format()).unwrap().painted(
        |x, y| match rows[y / size].as_bytes()[x / size] {
            b'.' => Vec4::W,
            b't' => faces[5].get(size - 1 - x % size, size - 1 - y % size),
            digit => faces[usize::from(digit - b'0')].get(x % size, y % size),
        },
    )
}

pub fn strip(faces: &[Picture]) -> Picture {
    sheet(faces, &["0", "1", "2", "3", "4", "5"])
}

pub fn checker(x: usize, y: usize) -> Vec3 {
    Vec3::splat(((x + y) % 2) as f32)
}

/// A panorama of `ambient` with one bright texel, and the texel's cube-space direction.
pub fn with_hot_texel(width: usize, ambient: f32, hot: f32) -> (Sky, Vec3) {
    let at = (width * 5 / 8 + 3, width / 6);
    let picture = picture(width, width / 2, Format::RgbFloat, |x, y| {
        Vec3::splat(if (x, y) == at { hot } else { ambient })
    });
    (Sky::equirect(picture), panorama_direction(at.0, at.1, width))
}

/// Every texel's direction, light and solid angle, for a cube or a panorama.
pub fn texels(pictures: &[Picture]) -> Vec<(Vec3, Vec3, f64)> {
    let all = pictures.iter().enumerate().flat_map(|(face, picture)| {
        crate::support::places(picture).map(move |(x, y)| (face, picture, x, y))
    });
    let texel = |(face, picture, x, y): (usize, &Picture, usize, usize)| {
        let (size, light) = (picture.width(), picture.get(x, y).truncate());
        if pictures.len() == 6 {
            let direction = face_direction(face, x, y, size);
            (
                direction,
                light,
                f64::from(4.0 * direction.abs().max_element().powi(3)) / (size * size) as f64,
            )
        } else {
            let step = std::f64::consts::TAU / size as f64;
            (
                panorama_direction(x, y, size),
                light,
                step * ((y as f64 * step).cos() - ((y + 1) as f64 * step).cos()),
            )
        }
    };
    all.map(texel).collect()
}

pub fn total_light(pictures: &[Picture]) -> f64 {
    texels(pictures)
        .iter()
        .map(|(_, light, solid_angle)| f64::from(light.element_sum()) * solid_angle)
        .sum()
}

pub fn looking(mode: Mode, yaw_deg: f32, pitch_deg: f32, fov_deg: f32) -> View {
    let mut view = View { fov_deg, ..View::default() };
    (view.sky.mode, view.pose.heading) = (mode, Heading::new(yaw_deg, pitch_deg, 0.0));
    view
}

/// The view with the still life in the middle of it, on the ground.
pub fn with_objects(mut view: View) -> View {
    view.scene = welkin::view::SceneKind::Objects;
    view.sky.ground = Some(crate::still_life::ground(view.scene, crate::still_life::GROUND_HEIGHT));
    view.pose.position = view.home_position();
    view
}

pub fn jpeg(picture: &Picture, quality: u8, app1: Option<Vec<u8>>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    app1.into_iter().for_each(|segment| encoder.add_app_segment(1, segment).unwrap());
    encoder
        .encode(
            picture.converted(Format::Rgb8).bytes(),
            picture.width() as u16,
            picture.height() as u16,
            jpeg_encoder::ColorType::Rgb,
        )
        .unwrap();
    file
}

/// An OpenEXR file from the `exr` crate's own writer.
pub fn write_exr(
    path: &std::path::Path,
    width: usize,
    height: usize,
    color: impl Fn(usize, usize) -> Vec3 + Sync,
) {
    exr::prelude::write_rgb_file(path, width, height, |x, y| <(f32, f32, f32)>::from(color(x, y)))
        .unwrap();
}
