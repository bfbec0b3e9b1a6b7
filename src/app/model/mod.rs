//! A glTF 2.0 file as a scene: one object, in its rest pose, standing where the still life does.

mod accessor;
mod document;
mod material;
mod pose;
mod primitive;
mod shapes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use document::Document;
use glam::{Mat4, Vec3, Vec3Swizzles};
use pose::Instance;
use rayon::prelude::*;
use welkin::scene::{Object, Part, Scene};

use crate::still_life::{FLOOR_Y, MODEL_HEIGHT, MODEL_WIDTH};

/// Past these, a model is refused before any of it is built.
const MOST_TRIANGLES: u64 = 8_000_000;
const MOST_VERTICES: u64 = 3 * MOST_TRIANGLES;
const MOST_PARTS: usize = 65_536;

const KNOWN_EXTENSIONS: [&str; 4] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

#[derive(Clone, Debug)]
pub struct Model {
    pub scene: Scene,
    /// Lines for the user.
    pub notes: Vec<String>,
    /// Every file that it was read from.
    pub files: Vec<PathBuf>,
}

/// Whether a path is named as a model is.
#[cfg(feature = "viewer")]
pub fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["glb", "gltf"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    })
}

pub fn load(path: &Path) -> Result<Model> {
    read(path).with_context(|| format!("cannot open the model {}", path.display()))
}

fn read(path: &Path) -> Result<Model> {
    let document = Document::open(path)?;
    let instances = pose::instances(&document)?;
    check_limits(&document, &instances)?;
    // The textures decode while the meshes are built.
    let (materials, meshes) = rayon::join(
        || material::read_all(&document, &instances),
        || {
            instances
                .par_iter()
                .map(|instance| primitive::read(&document, instance))
                .collect::<Result<Vec<_>>>()
        },
    );
    let materials = materials?;
    let parts = instances.iter().zip(meshes?).map(|(instance, mesh)| Part {
        mesh,
        material: materials[&instance.primitive.material].clone(),
    });
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    let mut object = Object { name, parts: parts.collect(), world_from_local: Mat4::IDENTITY };
    object.world_from_local = standing(&object).context("it has nothing to draw")?;

    let ignored = unknown(&document.root.extensions_used);
    let note = || {
        format!(
            "{} is shown without {}, which welkin does not have",
            object.name,
            ignored.join(", ")
        )
    };
    Ok(Model {
        notes: (!ignored.is_empty()).then(note).into_iter().collect(),
        scene: Scene { objects: vec![object], floor_y: Some(FLOOR_Y) },
        files: document.files(),
    })
}

fn unknown(extensions: &[String]) -> Vec<&str> {
    extensions.iter().map(String::as_str).filter(|name| !KNOWN_EXTENSIONS.contains(name)).collect()
}

/// Refuses a file that needs an extension that we lack.
fn check_extensions(required: &[String]) -> Result<()> {
    let Some(&name) = unknown(required).first() else { return Ok(()) };
    let way = match name {
        "KHR_draco_mesh_compression" | "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            "with mesh compression turned off (in Blender, untick Data > Compression)"
        }
        "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" => {
            "with PNG or JPEG textures (in Blender, set Data > Material > Images to Automatic)"
        }
        "KHR_materials_pbrSpecularGlossiness" => {
            "with metallic-roughness materials (gltf-transform metalrough converts them)"
        }
        _ => "with that extension turned off (Blender's glTF exporter needs none by default)",
    };
    bail!("it needs the extension {name}, which welkin does not have; export it again {way}")
}

fn check_limits(document: &Document, instances: &[Instance]) -> Result<()> {
    let (mut triangles, mut vertices) = (0u64, 0u64);
    for instance in instances {
        let [more_triangles, more_vertices] = primitive::counts(document, instance.primitive)?;
        triangles = triangles.saturating_add(more_triangles);
        vertices = vertices.saturating_add(more_vertices);
    }
    ensure!(
        triangles <= MOST_TRIANGLES,
        "it has {triangles} triangles, and the limit is {MOST_TRIANGLES}"
    );
    ensure!(
        vertices <= MOST_VERTICES,
        "it has {vertices} vertices, and the limit is {MOST_VERTICES}"
    );
    Ok(())
}

/// Centres an object on the floor, at the size that the home view frames.
fn standing(object: &Object) -> Option<Mat4> {
    let [lower, upper] = object.bounding_box()?;
    let size = upper - lower;
    let scale = (size.y / MODEL_HEIGHT).max(size.xz().length() / MODEL_WIDTH).recip();
    let foot = lower.midpoint(upper).with_y(lower.y);
    let fitted = Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-foot);
    scale.is_normal().then(|| Mat4::from_translation(Vec3::Y * FLOOR_Y) * fitted)
}
