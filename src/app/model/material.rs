//! glTF's materials, textures and samplers.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use glam::{Affine2, Vec2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::Primitive;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::{self, Index};
use image::{DynamicImage, GenericImageView};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};
use welkin::color::Transfer;
use welkin::geometry::Vertex;
use welkin::scene::{Coverage, Filter, Material, Sampling, Texture, TextureUse, Textures, Wrap};
use welkin::{Format, Picture};

use super::document::{Document, known};
use super::pose::Instance;

const LARGEST_TEXTURE: u32 = 16_384;
/// Sixteen textures of 8K, which take 5.3 GiB with their mip levels.
const MOST_TEXELS: u64 = 1 << 30;

/// A material's index, or none for glTF's default.
type Choice = Option<Index<json::Material>>;

/// What a picture's values are to a material.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Role {
    /// Its alpha means nothing, and must not weigh its mip levels.
    Color,
    ColorAndAlpha,
    Numbers,
}

/// One of a material's five textures, as the file names it.
#[derive(Clone, Copy)]
pub struct Placement {
    texture: Index<json::Texture>,
    role: Role,
    set: u32,
    second_set: bool,
    transform: Affine2,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl Placement {
    fn new(
        texture: Index<json::Texture>,
        set: u32,
        extensions: Option<&Map<String, Value>>,
        role: Role,
    ) -> Result<Self> {
        let stated = extensions.and_then(|all| all.get("KHR_texture_transform"));
        let stated = stated
            .map(TextureTransform::deserialize)
            .transpose()
            .context("a texture transform is damaged")?;
        let TextureTransform { offset, rotation, scale, tex_coord } = stated.unwrap_or_default();
        // The rotation is anticlockwise, and v runs down.
        let transform = Affine2::from_scale_angle_translation(
            scale.map_or(Vec2::ONE, Vec2::from),
            -rotation,
            offset.into(),
        );
        Ok(Self { texture, role, set: tex_coord.unwrap_or(set), second_set: false, transform })
    }

    pub fn uv_of(&self, vertex: &Vertex) -> Vec2 {
        self.transform.transform_point2(vertex.uvs[usize::from(self.second_set)])
    }
}

fn stated(document: &Document, choice: Choice) -> Result<json::Material> {
    choice.map_or_else(|| Ok(json::Material::default()), |index| document.get(index).cloned())
}

/// Colour, finish, normal, occlusion and emission, and the two sets of coordinates that they use.
fn placements(material: &json::Material) -> Result<([Option<Placement>; 5], [u32; 2])> {
    let plain = |info: &Option<json::texture::Info>, role| {
        let info = info.as_ref()?;
        Some(Placement::new(
            info.index,
            info.tex_coord,
            info.extensions.as_ref().map(|all| &all.others),
            role,
        ))
    };
    let is_opaque = known(&material.alpha_mode, "an alpha mode")? == AlphaMode::Opaque;
    let pbr = &material.pbr_metallic_roughness;
    let stated = [
        plain(&pbr.base_color_texture, if is_opaque { Role::Color } else { Role::ColorAndAlpha }),
        plain(&pbr.metallic_roughness_texture, Role::Numbers),
        material.normal_texture.as_ref().map(|map| {
            Placement::new(
                map.index,
                map.tex_coord,
                map.extensions.as_ref().map(|all| &all.others),
                Role::Numbers,
            )
        }),
        material.occlusion_texture.as_ref().map(|map| {
            Placement::new(
                map.index,
                map.tex_coord,
                map.extensions.as_ref().map(|all| &all.others),
                Role::Numbers,
            )
        }),
        plain(&material.emissive_texture, Role::Color),
    ];
    let (mut placements, mut sets) = ([None; 5], Vec::new());
    for (slot, placement) in placements.iter_mut().zip(stated) {
        let Some(placement) = placement.transpose()? else { continue };
        if !sets.contains(&placement.set) {
            sets.push(placement.set);
        }
        *slot = Some(Placement { second_set: placement.set != sets[0], ..placement });
    }
    ensure!(
        sets.len() <= 2,
        "a material uses {} sets of texture coordinates, and the limit is 2",
        sets.len()
    );
    Ok((placements, [sets.first(), sets.last()].map(|set| set.copied().unwrap_or(0))))
}

/// The sets of texture coordinates that go in a primitive's vertices.
pub fn uv_sets(document: &Document, primitive: &Primitive) -> Result<[u32; 2]> {
    Ok(placements(&stated(document, primitive.material)?)?.1)
}

pub fn normal_placement(document: &Document, primitive: &Primitive) -> Result<Option<Placement>> {
    let ([_, _, normal, ..], _) = placements(&stated(document, primitive.material)?)?;
    Ok(normal)
}

/// The materials that are used, with their textures decoded side by side.
pub fn read_all(document: &Document, instances: &[Instance]) -> Result<HashMap<Choice, Material>> {
    let choices: BTreeSet<Choice> =
        instances.iter().map(|instance| instance.primitive.material).collect();
    let mut wanted = BTreeSet::new();
    for &choice in &choices {
        for placement in placements(&stated(document, choice)?)?.0.into_iter().flatten() {
            wanted.extend(image_of(document, placement)?.map(|image| (image, placement.role)));
        }
    }
    let files = wanted.into_iter().map(|key| Ok((key, Encoded::read(document, key.0)?)));
    let files: Vec<_> = files.collect::<Result<_>>()?;
    let texels: u64 = files.iter().map(|(_, file)| file.texels).sum();
    ensure!(
        texels <= MOST_TEXELS,
        "its textures have {texels} texels in all, and the limit is {MOST_TEXELS}"
    );
    let decoded = files.par_iter().map(|(key, file)| Ok((*key, file.decode(key.1)?)));
    let textures = decoded.collect::<Result<_>>()?;
    let material = |choice| Ok((choice, convert(document, &stated(document, choice)?, &textures)?));
    choices.into_iter().map(material).collect()
}

/// `None` for a texture whose only picture is in an optional extension.
fn image_of(document: &Document, placement: Placement) -> Result<Option<Index<json::Image>>> {
    let source = document.get(placement.texture)?.source;
    Ok((source.value() != u32::MAX as usize).then_some(source))
}

fn convert(
    document: &Document,
    material: &json::Material,
    textures: &HashMap<(Index<json::Image>, Role), Texture>,
) -> Result<Material> {
    let used = |placement: Option<Placement>| -> Result<Option<TextureUse>> {
        let Some(placement @ Placement { role, second_set, transform, .. }) = placement else {
            return Ok(None);
        };
        let sampling = sampling(document, document.get(placement.texture)?)?;
        let texture = image_of(document, placement)?.map(|image| textures[&(image, role)].clone());
        Ok(texture.map(|texture| TextureUse { texture, sampling, second_set, transform }))
    };
    let [color, finish, normal, occlusion, emission] = placements(material)?.0.map(used);
    let extension = |name: &str| material.extensions.as_ref()?.others.get(name);
    let strength = extension("KHR_materials_emissive_strength")
        .and_then(|stated| stated["emissiveStrength"].as_f64());
    let pbr = &material.pbr_metallic_roughness;
    Ok(Material {
        color: pbr.base_color_factor.0.map(|value| value.clamp(0.0, 1.0)).into(),
        roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
        metalness: pbr.metallic_factor.0.clamp(0.0, 1.0),
        emission: Vec3::from(material.emissive_factor.0) * strength.unwrap_or(1.0) as f32,
        normal_scale: material.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
        textures: Textures {
            color: color?,
            finish: finish?,
            normal: normal?,
            occlusion: occlusion?,
            emission: emission?,
        },
        coverage: match known(&material.alpha_mode, "an alpha mode")? {
            AlphaMode::Opaque => Coverage::Opaque,
            AlphaMode::Mask => Coverage::Mask(material.alpha_cutoff.unwrap_or_default().0),
            AlphaMode::Blend => Coverage::Blend,
        },
        two_sided: material.double_sided,
        unlit: extension("KHR_materials_unlit").is_some(),
    })
}

fn sampling(document: &Document, texture: &json::Texture) -> Result<Sampling> {
    use Filter::{Linear, Nearest};
    let Some(sampler) = texture.sampler else { return Ok(Sampling::default()) };
    let sampler = document.get(sampler)?;
    let wrap = |mode| {
        known(mode, "a wrapping mode").map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        })
    };
    let magnify = match sampler.mag_filter.map(|filter| known(&filter, "a filter")).transpose()? {
        Some(MagFilter::Nearest) => Nearest,
        Some(MagFilter::Linear) | None => Linear,
    };
    let (minify, levels) =
        match sampler.min_filter.map(|filter| known(&filter, "a filter")).transpose()? {
            Some(MinFilter::Nearest) => (Nearest, None),
            Some(MinFilter::Linear) => (Linear, None),
            Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
            Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
            Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
            Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
        };
    Ok(Sampling { wrap: [wrap(&sampler.wrap_s)?, wrap(&sampler.wrap_t)?], magnify, minify, levels })
}

/// A picture whose header has been read.
struct Encoded {
    name: String,
    bytes: Vec<u8>,
    texels: u64,
}

impl Encoded {
    fn read(document: &Document, index: Index<json::Image>) -> Result<Self> {
        let image = document.get(index)?;
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => document.read_uri(uri)?,
            (None, view) => document
                .view(view.with_context(|| format!("image {index} has no data"))?)?
                .0
                .to_vec(),
        };
        let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
        let mut encoded =
            Self { name: file.unwrap_or_else(|| format!("image {index}")), bytes, texels: 0 };
        let (width, height) =
            encoded.reader()?.into_dimensions().with_context(|| encoded.undecodable())?;
        ensure!(
            width.max(height) <= LARGEST_TEXTURE,
            "the texture {} is {width} by {height}, and the limit is {LARGEST_TEXTURE} a side",
            encoded.name
        );
        encoded.texels = u64::from(width) * u64::from(height);
        Ok(encoded)
    }

    fn undecodable(&self) -> String {
        format!("cannot decode the texture {}", self.name)
    }

    fn reader(&self) -> Result<image::ImageReader<Cursor<&[u8]>>> {
        Ok(image::ImageReader::new(Cursor::new(&self.bytes[..])).with_guessed_format()?)
    }

    fn decode(&self, role: Role) -> Result<Texture> {
        let mut reader = self.reader()?;
        // The size has been checked against limits of our own.
        reader.no_limits();
        // `image` is not optimised in a plain `cargo run`, so the usual case is widened by our code.
        let (format, (width, height), bytes) =
            match reader.decode().with_context(|| self.undecodable())? {
                DynamicImage::ImageRgb8(rgb) => (Format::Rgb8, rgb.dimensions(), rgb.into_raw()),
                other => (Format::Rgba8, other.dimensions(), other.into_rgba8().into_raw()),
            };
        let mut picture = Picture::new(width as usize, height as usize, format)?;
        picture.bytes_mut().copy_from_slice(&bytes);
        if role == Role::Color && format.has_alpha() {
            for [.., alpha] in picture.bytes_mut().as_chunks_mut::<4>().0 {
                *alpha = u8::MAX;
            }
        }
        Ok(Texture::new(
            &picture,
            if role == Role::Numbers { Transfer::Linear } else { Transfer::Srgb },
        ))
    }
}
