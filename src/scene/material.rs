//! The metallic-roughness material of glTF 2.0.

use glam::{Vec3, Vec4};

use super::TextureUse;

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Coverage {
    /// Nothing.
    #[default]
    Opaque,
    /// Where it is below this cutoff, there is a hole.
    Mask(f32),
    /// It blends the surface with what is behind.
    Blend,
}

/// The textures that multiply a material's factors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Textures {
    /// Colour and alpha.
    pub color: Option<TextureUse>,
    /// Roughness in green, and metalness in blue.
    pub finish: Option<TextureUse>,
    /// Normals along the vertices' tangents.
    pub normal: Option<TextureUse>,
    /// The open share of the sky, in red.
    pub occlusion: Option<TextureUse>,
    /// The colour of the emission.
    pub emission: Option<TextureUse>,
}

/// A physically based surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Linear albedo, or a metal's reflectance head-on, and alpha.
    pub color: Vec4,
    /// Perceptual roughness from 0 to 1. GGX's alpha is its square.
    pub roughness: f32,
    /// 1 for a metal, and 0 for a dielectric that reflects 4% head-on.
    pub metalness: f32,
    /// The light that it gives off, where 1 is white whatever the exposure.
    pub emission: Vec3,
    /// Scales the slopes of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// Its textures.
    pub textures: Textures,
    /// What its alpha does.
    pub coverage: Coverage,
    /// Whether the back of a triangle shows too.
    pub two_sided: bool,
    /// Shows its colour as it is, with no light.
    pub unlit: bool,
}

impl Material {
    /// A plain dielectric, such as paint or plastic.
    pub fn dielectric(color: Vec3, roughness: f32) -> Self {
        Self {
            color: color.extend(1.0),
            roughness,
            metalness: 0.0,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            textures: Textures::default(),
            coverage: Coverage::Opaque,
            two_sided: false,
            unlit: false,
        }
    }

    /// A plain metal.
    pub fn metal(color: Vec3, roughness: f32) -> Self {
        Self { metalness: 1.0, ..Self::dielectric(color, roughness) }
    }

    /// The alpha below which it casts no shadow, and shows in no reflection.
    #[cfg(feature = "gpu")]
    pub(crate) fn shadow_cutoff(&self) -> Option<f32> {
        match self.coverage {
            Coverage::Opaque => None,
            Coverage::Mask(cutoff) => Some(cutoff),
            Coverage::Blend => Some(0.5),
        }
    }
}
