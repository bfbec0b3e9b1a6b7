//! Babylon.js's `.env`: a signature, JSON that ends in a zero, and then a PNG of each face of each level.

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use serde::Serialize;

use super::{FileKind, SaveError, WriteOptions, encode_picture};
use crate::bake::{Bake, Harmonics};
use crate::picture::{Format, Picture};
use crate::sky::Cubemap;

pub(super) const SIGNATURE: [u8; 8] = [0x86, 0x16, 0x87, 0x96, 0xf6, 0xd6, 0x96, 0x36];
/// The most light that a texel holds.
pub(super) const BRIGHTEST: f32 = 255.0;
/// For a lobe of alpha, Babylon reads level log2(size × alpha) times this. It is its own tools' value.
const LEVELS_PER_OCTAVE: f32 = 0.8;
/// Babylon's curve is a plain power, and not sRGB's.
const GAMMA: f32 = 2.2;

/// GGX's alpha for each level after the mirror, down to one texel.
pub(super) fn alphas(size: usize) -> Vec<f32> {
    (1..=size.ilog2())
        .map(|level| ((level as f32 / LEVELS_PER_OCTAVE).exp2() / size as f32).min(1.0))
        .collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    generator: &'static str,
    version: u32,
    width: usize,
    image_type: &'static str,
    irradiance: Irradiance,
    specular: Specular,
}

/// The diffuse light twice: as a polynomial in the normal, and as the map that newer versions prefer.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Irradiance {
    x: [f32; 3],
    y: [f32; 3],
    z: [f32; 3],
    xx: [f32; 3],
    yy: [f32; 3],
    zz: [f32; 3],
    xy: [f32; 3],
    yz: [f32; 3],
    zx: [f32; 3],
    irradiance_texture: DiffuseMap,
}

#[derive(Serialize)]
struct DiffuseMap {
    size: usize,
    faces: Vec<Part>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specular {
    mipmaps: Vec<Part>,
    lod_generation_scale: f32,
}

/// Where a PNG lies in the bytes after the JSON.
#[derive(Serialize)]
struct Part {
    length: usize,
    position: usize,
}

/// The file for a bake whose levels have the lobes of [`alphas`], with its light divided by `scale`.
pub(super) fn encode(bake: &Bake, scale: f32) -> Result<Vec<u8>, SaveError> {
    let levels = bake.maps.specular.levels();
    let faces: Vec<&Picture> =
        levels.iter().chain([&bake.maps.diffuse]).flat_map(Cubemap::faces).collect();
    let png = |face: &&Picture| {
        encode_picture(&as_rgbd(face, scale), FileKind::Png, WriteOptions::default())
    };
    let pngs: Vec<Vec<u8>> = faces.par_iter().map(png).collect::<Result<_, _>>()?;

    let (mut mipmaps, mut position) = (Vec::new(), 0);
    for png in &pngs {
        mipmaps.push(Part { length: png.len(), position });
        position += png.len();
    }
    let diffuse =
        DiffuseMap { size: bake.maps.diffuse.size(), faces: mipmaps.split_off(6 * levels.len()) };
    let manifest = Manifest {
        generator: "welkin",
        version: 2,
        width: levels[0].size(),
        image_type: "image/png",
        irradiance: irradiance(&bake.harmonics, scale, diffuse),
        specular: Specular { mipmaps, lod_generation_scale: LEVELS_PER_OCTAVE },
    };
    let json = serde_json::to_vec(&manifest).expect("it is plain data");
    Ok([&SIGNATURE[..], &json, &[0], &pngs.concat()].concat())
}

/// Each texel is a colour to be divided by its alpha. Rows run from the bottom.
fn as_rgbd(face: &Picture, scale: f32) -> Picture {
    let rgbd = |color: Vec4| {
        let light = color.truncate() / scale;
        let divisor = (BRIGHTEST / light.max_element()).floor().clamp(1.0, 255.0);
        // A light too bright to hold keeps its hue.
        let stored = light * (divisor / 255.0).min(light.max_element().recip());
        (stored.powf(GAMMA.recip()) * 255.0)
            .round()
            .extend(divisor)
            .to_array()
            .map(|value| value as u8)
    };
    let mut coded = Picture::zeroed(face.width(), face.height(), Format::Rgba8);
    coded.par_rows_mut().for_each(|(y, row)| {
        for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            *texel = rgbd(face.get(x, face.height() - 1 - y));
        }
    });
    coded
}

/// Nine harmonics are a quadratic in the normal. Its terms follow from its values on the axes and between them.
fn irradiance(harmonics: &Harmonics, scale: f32, irradiance_texture: DiffuseMap) -> Irradiance {
    // Babylon's world is our cube space.
    let at =
        |normal: Vec3| harmonics.evaluate(normal.normalize() * Vec3::new(1.0, 1.0, -1.0)) / scale;
    let even = |axis: Vec3| (at(axis) + at(-axis)) / 2.0;
    let mean = Vec3::AXES.map(even).iter().sum::<Vec3>() / 3.0;
    // It takes the terms to have been through the cosine lobe twice, and undoes that once as it loads
    // them. The lobe keeps 2/3 of the first band and 1/4 of the second.
    let linear = |axis: Vec3| ((at(axis) - at(-axis)) / 2.0 * 2.0 / 3.0).to_array();
    let square = |axis: Vec3| (mean + (even(axis) - mean) / 4.0).to_array();
    let product = |a: Vec3, b: Vec3| ((even(a + b) - even(a - b)) / 4.0).to_array();
    Irradiance {
        x: linear(Vec3::X),
        y: linear(Vec3::Y),
        z: linear(Vec3::Z),
        xx: square(Vec3::X),
        yy: square(Vec3::Y),
        zz: square(Vec3::Z),
        xy: product(Vec3::X, Vec3::Y),
        yz: product(Vec3::Y, Vec3::Z),
        zx: product(Vec3::Z, Vec3::X),
        irradiance_texture,
    }
}
