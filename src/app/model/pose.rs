//! The tree of nodes, flattened into primitives and where each stands at rest.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{Mat3, Mat4, Quat, Vec3};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Node, Skin};

use super::MOST_PARTS;
use super::document::Document;

/// One use of a primitive.
pub struct Instance<'a> {
    pub primitive: &'a Primitive,
    pub model_from_mesh: Mat4,
    /// For a skinned mesh, which its joints place instead.
    pub joints: Option<Arc<[Mat4]>>,
    pub morph_weights: &'a [f32],
}

/// Every primitive of the file's own scene, or else of its first, or else of every node.
pub fn instances(document: &Document) -> Result<Vec<Instance<'_>>> {
    let root = &document.root;
    let parents = parents(document)?;
    let orphans = || (0..parents.len()).filter(|&node| parents[node].is_none());
    // Joints may lie outside the scene, so every tree is placed.
    let mut transforms = vec![None; root.nodes.len()];
    for node in descendants(document, orphans().collect()) {
        let parent = parents[node].and_then(|parent| transforms[parent]).unwrap_or(Mat4::IDENTITY);
        transforms[node] = Some(parent * parent_from_node(&root.nodes[node]));
    }
    let transforms: Vec<Mat4> =
        transforms.into_iter().collect::<Option<_>>().context("its nodes form a loop")?;

    let scene = root.scene.map(|index| document.get(index)).transpose()?.or(root.scenes.first());
    let tops = match scene {
        Some(scene) => {
            scene.nodes.iter().map(|&top| document.get(top).map(|_| top.value())).collect()
        }
        None => Ok(orphans().collect()),
    };
    let mut instances = Vec::new();
    for index in descendants(document, tops?) {
        let node = &root.nodes[index];
        let Some(mesh) = node.mesh.map(|mesh| document.get(mesh)).transpose()? else { continue };
        let joints = node.skin.map(|skin| joints(document, skin, &transforms)).transpose()?;
        // A scale of zero hides a node, which must then not count when the model is framed.
        if joints.is_none() && Mat3::from_mat4(transforms[index]) == Mat3::ZERO {
            continue;
        }
        let morph_weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        let has_positions = |primitive: &&Primitive| {
            primitive.attributes.contains_key(&Checked::Valid(Semantic::Positions))
        };
        instances.extend(mesh.primitives.iter().filter(has_positions).map(|primitive| Instance {
            primitive,
            model_from_mesh: transforms[index],
            joints: joints.clone(),
            morph_weights,
        }));
        ensure!(instances.len() <= MOST_PARTS, "it has more than {MOST_PARTS} parts");
    }
    Ok(instances)
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.root.nodes.len()];
    for (index, node) in document.root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            document.get(child)?;
            ensure!(
                parents[child.value()].replace(index).is_none(),
                "node {child} has two parents"
            );
        }
    }
    Ok(parents)
}

/// The nodes and all below them, parents first. They must hold no loop.
fn descendants(document: &Document, mut nodes: Vec<usize>) -> Vec<usize> {
    let mut done = 0;
    while let Some(&node) = nodes.get(done) {
        nodes.extend(document.root.nodes[node].children.iter().flatten().map(Index::value));
        done += 1;
    }
    nodes
}

fn parent_from_node(node: &Node) -> Mat4 {
    let rotation =
        node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0).normalize());
    let (scale, translation) =
        (node.scale.map_or(Vec3::ONE, Vec3::from), node.translation.unwrap_or_default());
    match &node.matrix {
        Some(matrix) => Mat4::from_cols_array(matrix),
        None => Mat4::from_scale_rotation_translation(scale, rotation, translation.into()),
    }
}

/// What takes a skinned vertex to the model's space, for each joint.
fn joints(document: &Document, skin: Index<Skin>, transforms: &[Mat4]) -> Result<Arc<[Mat4]>> {
    let skin = document.get(skin)?;
    let identity = Mat4::IDENTITY.to_cols_array();
    let inverses =
        skin.inverse_bind_matrices.map(|index| document.floats(index, identity)).transpose()?;
    let inverses = inverses.into_iter().flatten().chain(std::iter::repeat(identity));
    let joint = |(&node, inverse): (&Index<Node>, [f32; 16])| {
        document.get(node).map(|_| transforms[node.value()] * Mat4::from_cols_array(&inverse))
    };
    skin.joints.iter().zip(inverses).map(joint).collect()
}
