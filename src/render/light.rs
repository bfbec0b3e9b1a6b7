//! A bake as the scene uses it: every map without the sun, and the sun apart.

use glam::{Mat3, Vec3};

use crate::bake::{Bake, Maps, Sun};
use crate::color::luminance;
use crate::cube::{CUBE_FROM_WORLD, Face};
use crate::gpu::{LightingTextures, SkyTexture, upload};
use crate::picture::Format;
use crate::sky::{Cubemap, Sky, SkyLevels};

#[derive(Debug)]
pub(super) struct Light {
    pub textures: LightingTextures,
    /// The mirror level again, with plain mip levels.
    pub skylight: wgpu::TextureView,
    /// What those textures are to be multiplied by.
    pub scale: f32,
    pub sun: Option<Sun>,
    pub diffuse: Cubemap,
    /// The specular levels with the sun, to look at.
    specular: Sky,
    glossy: Option<SkyTexture>,
}

impl Light {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, bake: &Bake) -> Self {
        let mut levels = bake.without_sun.specular.levels().to_vec();
        if let Some(sun) = &bake.sun {
            levels[0] = without_sun(&levels[0], sun);
        }
        let mirror = Sky::from(levels[0].clone());
        let diffuse = bake.without_sun.diffuse.clone();
        let maps = Maps { specular: Sky::of_halving_levels(levels), diffuse };
        let scale = maps.scale();
        let mirror =
            mirror.recolored(Format::RgbFloat, Mat3::IDENTITY / scale).stored_as(Format::RgbaHalf);
        Self {
            textures: LightingTextures::scaled(device, queue, &maps, scale),
            skylight: upload::upload_cube(device, queue, "skylight", mirror.with_mips().levels()),
            scale,
            sun: bake.sun,
            diffuse: maps.diffuse,
            specular: bake.maps.specular.clone(),
            glossy: None,
        }
    }

    pub fn last_specular_level(&self) -> f32 {
        (self.specular.levels().len() - 1) as f32
    }

    /// The specular levels as a sky that is shown like `sky`: a bake is float even for an sRGB sky.
    pub fn glossy(&mut self, sky: &SkyTexture) -> SkyTexture {
        let upload = || SkyTexture::new(sky.device(), sky.queue(), SkyLevels::new(&self.specular));
        let mut glossy = self.glossy.get_or_insert_with(upload).clone();
        glossy.values.is_hdr = sky.values.is_hdr;
        glossy.values.peak = sky.values.peak;
        glossy
    }
}

fn without_sun(mirror: &Cubemap, sun: &Sun) -> Cubemap {
    let (grid, toward) = (mirror.grid(), CUBE_FROM_WORLD * sun.direction.as_dvec3());
    // A texel whose centre is outside the cone may still reach into it.
    let reach = f64::from(Sun::CONE) + 2.0 / mirror.size() as f64;
    Cubemap::build(|face: Face| {
        mirror[face].clone().painted(|x, y| {
            let color = mirror[face].get(x, y);
            let excess = luminance(color.truncate()) / sun.threshold;
            let place = glam::DVec2::new(x as f64, y as f64) + 0.5;
            let is_sun =
                excess > 1.0 && grid.direction(face as usize, place).angle_between(toward) < reach;
            color * if is_sun { Vec3::splat(excess.recip()) } else { Vec3::ONE }.extend(1.0)
        })
    })
}
