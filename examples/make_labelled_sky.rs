//! Draws the built-in test sky: each face has its own colour, a grid, its name and a letter F.

use std::path::Path;

use welkin::cube::Face;
use welkin::glam::{DVec2, Vec2, Vec3};
use welkin::io::{FileKind, WriteOptions, encode_picture};
use welkin::{Format, Named, Picture};

const SIZE: usize = 512;

/// A character's strokes, in a box from -1 to 1 with y down.
fn strokes(character: char) -> &'static [[f32; 4]] {
    match character {
        'p' => &[[-0.7, 0.0, 0.7, 0.0], [0.0, -0.7, 0.0, 0.7]],
        'n' => &[[-0.7, 0.0, 0.7, 0.0]],
        'x' => &[[-0.7, -1.0, 0.7, 1.0], [0.7, -1.0, -0.7, 1.0]],
        'y' => &[[-0.7, -1.0, 0.0, 0.0], [0.7, -1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]],
        'z' => &[[-0.7, -1.0, 0.7, -1.0], [0.7, -1.0, -0.7, 1.0], [-0.7, 1.0, 0.7, 1.0]],
        _ => &[[-0.5, -1.0, -0.5, 1.0], [-0.5, -1.0, 0.6, -1.0], [-0.5, -0.05, 0.3, -0.05]],
    }
}

fn distance_to(character: char, centre: Vec2, size: f32, point: Vec2) -> f32 {
    let to_stroke = |&[x0, y0, x1, y1]: &[f32; 4]| {
        let (from_start, along) =
            (point - centre - Vec2::new(x0, y0) * size, Vec2::new(x1 - x0, y1 - y0) * size);
        from_start
            .distance(along * (from_start.dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    strokes(character).iter().map(to_stroke).fold(f32::MAX, f32::min)
}

fn color(face: Face, st: Vec2) -> Vec3 {
    // The colour follows the direction, so that the faces join.
    let direction = face.point(DVec2::from(st)).normalize().as_vec3();
    let ground = (0.45 + 0.33 * direction).powf(2.2);
    let ink = |distance: f32, half_width: f32| {
        ((half_width - distance) * SIZE as f32 / 2.0 + 0.5).clamp(0.0, 1.0)
    };
    let to_grid = ((st * 4.0).round() / 4.0 - st).abs().min_element();
    let name = face
        .name()
        .chars()
        .zip([-0.17, 0.17])
        .map(|(character, x)| distance_to(character, Vec2::new(x, -0.25), 0.14, st));
    let to_letters = name.fold(distance_to('F', Vec2::new(0.0, 0.25), 0.2, st), f32::min);
    (ground * (1.0 - 0.45 * ink(to_grid, 0.005))).lerp(Vec3::ONE, ink(to_letters, 0.026))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/labelled");
    std::fs::create_dir_all(&folder)?;
    for &face in Face::ALL {
        let st =
            |x: usize, y: usize| (Vec2::new(x as f32, y as f32) + 0.5) / SIZE as f32 * 2.0 - 1.0;
        let picture = Picture::new(SIZE, SIZE, Format::Rgb8)?
            .painted(|x, y| color(face, st(x, y)).extend(1.0));
        let options = WriteOptions { quality: 95, ..Default::default() };
        std::fs::write(
            folder.join(format!("{face}.jpg")),
            encode_picture(&picture, FileKind::Jpeg, options)?,
        )?;
    }
    Ok(())
}
