//! One primitive as a mesh in the model's space, with the normals and tangents that it lacks.

use anyhow::{Context, Result, ensure};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use welkin::geometry::{Mesh, MeshError, Vertex};

use super::document::{Document, known};
use super::pose::Instance;
use super::{material, shapes};

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// At most how many triangles and vertices it becomes, from its header alone.
pub fn counts(document: &Document, primitive: &Primitive) -> Result<[u64; 2]> {
    let count = |index: Option<_>| {
        index.map(|index| Ok(document.get::<Accessor>(index)?.count.0)).transpose()
    };
    let vertices: Result<Option<u64>> = count(attribute(primitive, Semantic::Positions));
    let vertices = vertices?.unwrap_or(0);
    let corners = count(primitive.indices)?.unwrap_or(vertices);
    let triangles = match known(&primitive.mode, "a kind of primitive")? {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners,
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
            corners.saturating_mul(shapes::ROD_TRIANGLES)
        }
    };
    // Vertices that no triangle uses are dropped, as many primitives may share one array.
    Ok([triangles, vertices.min(corners)])
}

pub fn read(document: &Document, instance: &Instance) -> Result<Mesh> {
    let primitive = instance.primitive;
    let mut vertices = vertices(document, instance)?;
    let count = vertices.len();
    let corners = match primitive.indices {
        Some(indices) => document.indices(indices)?,
        None => (0..count as u32).collect(),
    };
    if let Some(&index) = corners.iter().find(|&&index| index as usize >= count) {
        return Err(MeshError::Index { index, count }.into());
    }
    let is_mirrored = place(document, instance, &mut vertices)?;

    let mode = known(&primitive.mode, "a kind of primitive")?;
    let Some(mut triangles) = shapes::triangles(mode, &corners) else {
        let (vertices, triangles) = shapes::rods(mode, &vertices, &corners);
        return Ok(Mesh::new(vertices, triangles)?);
    };
    if is_mirrored {
        for triangle in &mut triangles {
            triangle.swap(1, 2);
        }
    }
    let has_normals = attribute(primitive, Semantic::Normals).is_some();
    let mut vertices = if has_normals {
        shapes::used_only(&vertices, &mut triangles)
    } else {
        shapes::flat_shaded(&vertices, &mut triangles)
    };
    if let Some(placement) = material::normal_placement(document, primitive)?
        && !(has_normals && attribute(primitive, Semantic::Tangents).is_some())
    {
        vertices =
            shapes::with_tangents(&vertices, &mut triangles, |vertex| placement.uv_of(vertex));
    }
    Ok(Mesh::new(vertices, triangles)?)
}

/// Changes each vertex by its element of an accessor, if there is one.
fn apply<const N: usize>(
    document: &Document,
    accessor: Option<Index<Accessor>>,
    vertices: &mut [Vertex],
    change: impl Fn(&mut Vertex, [f32; N]),
) -> Result<()> {
    let Some(accessor) = accessor else { return Ok(()) };
    let values = document.floats(accessor, [1.0; N])?;
    ensure!(
        values.len() >= vertices.len(),
        "accessor {accessor} has too few elements for its mesh"
    );
    for (vertex, value) in vertices.iter_mut().zip(values) {
        change(vertex, value);
    }
    Ok(())
}

/// The stored vertices, with their morph targets at their default weights.
fn vertices(document: &Document, instance: &Instance) -> Result<Vec<Vertex>> {
    let stored = |semantic| attribute(instance.primitive, semantic);
    let positions = document
        .floats(stored(Semantic::Positions).context("a mesh has no positions")?, [0.0; 3])?;
    let mut all: Vec<Vertex> =
        positions.into_iter().map(|at| Vertex::new(at.into(), Vec3::ZERO)).collect();
    apply(document, stored(Semantic::Normals), &mut all, |vertex, normal| {
        vertex.normal = Vec3::from_array(normal)
    })?;
    apply(document, stored(Semantic::Tangents), &mut all, |vertex, tangent| {
        vertex.tangent = tangent
    })?;
    apply(document, stored(Semantic::Colors(0)), &mut all, |vertex, color| vertex.color = color)?;
    for (slot, set) in material::uv_sets(document, instance.primitive)?.into_iter().enumerate() {
        apply(document, stored(Semantic::TexCoords(set)), &mut all, |vertex, uv| {
            vertex.uvs[slot] = Vec2::from_array(uv)
        })?;
    }
    let targets = instance.primitive.targets.iter().flatten().zip(instance.morph_weights);
    for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
        apply(document, target.positions, &mut all, |vertex, step| {
            vertex.position += Vec3::from_array(step) * weight
        })?;
        apply(document, target.normals, &mut all, |vertex, step| {
            vertex.normal += Vec3::from_array(step) * weight
        })?;
        apply(document, target.tangents, &mut all, |vertex, step| {
            vertex.tangent =
                (Vec4::from(vertex.tangent) + Vec3::from_array(step).extend(0.0) * weight).into();
        })?;
    }
    Ok(all)
}

/// Moves the vertices into the model's space, and tells whether that mirrors them.
fn place(document: &Document, instance: &Instance, vertices: &mut [Vertex]) -> Result<bool> {
    let skinned = skinning(document, instance, vertices.len())?;
    let rigid = std::iter::repeat(&instance.model_from_mesh);
    for (vertex, transform) in vertices.iter_mut().zip(skinned.iter().chain(rigid)) {
        // The cofactors take normals across even where a scale of zero leaves no inverse.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(*transform);
        let handedness = x.dot(y.cross(z)).signum();
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
        let tangent = Vec4::from(vertex.tangent);
        vertex.position = transform.transform_point3(vertex.position);
        vertex.normal = (cofactors * vertex.normal).normalize_or_zero();
        let along = transform.transform_vector3(tangent.truncate()).normalize_or_zero();
        vertex.tangent = along.extend(tangent.w * handedness).into();
    }
    Ok(skinned.first().unwrap_or(&instance.model_from_mesh).determinant() < 0.0)
}

/// Each vertex's blend of its joints. It is empty for a mesh with no skin.
fn skinning(document: &Document, instance: &Instance, count: usize) -> Result<Vec<Mat4>> {
    let stored = |semantic| attribute(instance.primitive, semantic);
    let sets =
        (0..).map_while(|set| stored(Semantic::Joints(set)).zip(stored(Semantic::Weights(set))));
    let Some(joints) = &instance.joints else { return Ok(Vec::new()) };
    let mut blends = Vec::new();
    for (indices, weights) in sets {
        blends.resize(count, Mat4::ZERO);
        let influences = document
            .floats(indices, [0.0; 4])?
            .into_iter()
            .zip(document.floats(weights, [0.0; 4])?);
        for (blend, (indices, weights)) in blends.iter_mut().zip(influences) {
            for (index, weight) in
                indices.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0)
            {
                *blend += *joints
                    .get(index as usize)
                    .context("a vertex names a joint that is not there")?
                    * weight;
            }
        }
    }
    // The last element sums the weights, which exporters do not always make 1.
    let normalized = |blend: Mat4| {
        if blend.w_axis.w > 0.0 { blend / blend.w_axis.w } else { instance.model_from_mesh }
    };
    Ok(blends.into_iter().map(normalized).collect())
}
