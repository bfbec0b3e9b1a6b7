//! An object as a small grid of distances, normals and colours, for rays to step through.
//!
//! Points are scattered over the triangles. Each node of the grid finds the nearest one, and
//! measures its distance as if the point were a small disc. That needs no closed or tidy mesh.

use glam::{Mat3, Mat4, USizeVec3, Vec2, Vec3, Vec4};

use super::{Object, Part, TextureUse};
use crate::geometry::Vertex;

/// The empty cells round the object.
const MARGIN: f32 = 1.5;
/// Points for each cell's worth of surface. With fewer, the discs would leave gaps.
const POINTS_PER_CELL: f32 = 5.0;
/// A mesh that is folded many times over gets fewer, so that the work is bounded.
const MOST_POINTS: f32 = 400_000.0;
/// A disc's radius, in cells.
const DISC_RADIUS: f32 = 1.0;
/// How many cells behind a one-sided disc count as inside. Distances are exact to half that depth.
const SOLID_DEPTH: f32 = 4.0;
/// Half the thickness of a two-sided disc, in cells: enough that a node always lies within it.
const SHEET_HALF_DEPTH: f32 = 0.6;

/// A point on the surface, in the world.
#[derive(Clone, Copy)]
struct Disc {
    position: Vec3,
    normal: Vec3,
    color_and_metalness: Vec4,
    roughness: f32,
    two_sided: bool,
}

/// What one node knows of the nearest surface.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub normal: Vec3,
    /// In cells, and negative inside.
    pub distance: f32,
    pub color_and_metalness: Vec4,
}

/// A grid along the world's axes.
pub(crate) struct Field {
    /// The positions of the first and last nodes.
    pub corners: [Vec3; 2],
    /// The longest edge of a cell.
    pub cell: f32,
    /// The surface's mean roughness.
    pub roughness: f32,
    /// Whether no part of the surface can see another.
    pub is_convex: bool,
    /// With x changing fastest.
    pub nodes: Vec<Node>,
}

impl Field {
    /// A grid of `size` nodes each way. `None` if the object has no surface to speak of.
    pub fn new(object: &Object, size: usize) -> Option<Self> {
        let [lower, upper] = object.bounding_box()?;
        let cell = (upper - lower).max_element() / (size as f32 - 1.0 - 2.0 * MARGIN);
        let corners = [lower - MARGIN * cell, upper + MARGIN * cell];
        let grid =
            Grid { size, first: corners[0], step: (corners[1] - corners[0]) / (size - 1) as f32 };
        let discs = scatter(object, cell);
        if discs.is_empty() || !cell.is_normal() {
            return None;
        }
        let nearest = grid.nearest(&discs).into_iter().enumerate();
        Some(Self {
            corners,
            cell,
            roughness: discs.iter().map(|disc| disc.roughness).sum::<f32>() / discs.len() as f32,
            is_convex: is_convex(&discs, cell),
            nodes: nearest
                .map(|(node, disc)| discs[disc].seen_from(grid.position(node), cell))
                .collect(),
        })
    }
}

impl Disc {
    fn seen_from(&self, point: Vec3, cell: f32) -> Node {
        let offset = (point - self.position) / cell;
        let height = offset.dot(self.normal);
        let aside = (offset - self.normal * height).length() - DISC_RADIUS;
        let (normal, above) = if self.two_sided {
            (self.normal * height.signum(), height.abs() - SHEET_HALF_DEPTH)
        } else {
            (self.normal, height.max(-height - SOLID_DEPTH))
        };
        let distance = if aside > 0.0 { aside.hypot(above.max(0.0)) } else { above };
        Node { normal, distance, color_and_metalness: self.color_and_metalness }
    }
}

/// Points spread evenly over every part.
fn scatter(object: &Object, cell: f32) -> Vec<Disc> {
    let world_from_local = object.world_from_local;
    let normal_from_local = Mat3::from_mat4(world_from_local).inverse().transpose();
    let triangles = || {
        object.parts.iter().flat_map(|part| {
            let corners =
                |triangle: &[u32; 3]| triangle.map(|at| &part.mesh.vertices()[at as usize]);
            part.mesh.triangles().iter().map(move |triangle| (part, corners(triangle)))
        })
    };
    let area = |[a, b, c]: [&Vertex; 3]| {
        let edge = |to: &Vertex| world_from_local.transform_vector3(to.position - a.position);
        edge(b).cross(edge(c)).length() / 2.0
    };
    let total: f64 = triangles().map(|(_, corners)| f64::from(area(corners))).sum();
    let density = (POINTS_PER_CELL / (cell * cell)).min(MOST_POINTS / total as f32);
    if !density.is_normal() {
        return Vec::new();
    }

    let (mut discs, mut owed, mut place) = (Vec::new(), 0.5, Vec2::ZERO);
    for (part, corners) in triangles() {
        owed += area(corners) * density;
        while owed >= 1.0 {
            owed -= 1.0;
            // Roberts's R2 sequence covers a square evenly, which is folded into the triangle.
            place = (place + Vec2::new(0.754_877_7, 0.569_840_3)).fract();
            let [u, v] = if place.element_sum() > 1.0 { 1.0 - place } else { place }.into();
            let weights = Vec3::new(1.0 - u - v, u, v);
            discs.extend(disc_at(part, corners, weights, world_from_local, normal_from_local));
        }
    }
    discs
}

/// `None` in a hole of the material.
fn disc_at(
    Part { material, .. }: &Part,
    corners: [&Vertex; 3],
    weights: Vec3,
    world_from_local: Mat4,
    normal_from_local: Mat3,
) -> Option<Disc> {
    let blend = |value: fn(&Vertex) -> Vec4| -> Vec4 {
        (0..3).map(|corner| value(corners[corner]) * weights[corner]).sum()
    };
    let uvs = blend(|vertex| (vertex.uvs[0], vertex.uvs[1]).into());
    let look_up = |texture: &Option<TextureUse>| {
        let uvs = [Vec2::new(uvs.x, uvs.y), Vec2::new(uvs.z, uvs.w)];
        texture.as_ref().map_or(Vec4::ONE, |texture| texture.rough_value(uvs))
    };
    let color =
        material.color * blend(|vertex| vertex.color.into()) * look_up(&material.textures.color);
    let finish = look_up(&material.textures.finish);
    let position = blend(|vertex| vertex.position.extend(1.0));
    let normal = normal_from_local * blend(|vertex| vertex.normal.extend(0.0)).truncate();
    material.shadow_cutoff().is_none_or(|cutoff| color.w >= cutoff).then(|| Disc {
        position: (world_from_local * position).truncate(),
        normal: normal.normalize_or(Vec3::Y),
        color_and_metalness: color.with_w(material.metalness * finish.z),
        roughness: material.roughness * finish.y,
        two_sided: material.two_sided,
    })
}

/// Judged from a few hundred points, none of which may rise a cell above another's plane.
fn is_convex(discs: &[Disc], cell: f32) -> bool {
    let some = || discs.iter().step_by(discs.len() / 400 + 1);
    some().all(|disc| some().all(|other| (other.position - disc.position).dot(disc.normal) < cell))
}

struct Grid {
    size: usize,
    first: Vec3,
    step: Vec3,
}

impl Grid {
    fn position(&self, node: usize) -> Vec3 {
        let size = self.size;
        self.first
            + USizeVec3::new(node % size, node / size % size, node / (size * size)).as_vec3()
                * self.step
    }

    /// For each node, the index of a disc that is nearest or very nearly so.
    fn nearest(&self, discs: &[Disc]) -> Vec<usize> {
        let strides = USizeVec3::new(1, self.size, self.size * self.size);
        let positions: Vec<Vec3> = (0..self.size.pow(3)).map(|node| self.position(node)).collect();
        let mut best = vec![(f32::INFINITY, 0); positions.len()];
        let handicap = (0.6 * self.step.max_element()).powi(2);
        let offer = |best: &mut [(f32, usize)], node: usize, disc: usize| {
            let Disc { position, normal, two_sided, .. } = discs[disc];
            let offset = positions[node] - position;
            // Of the two faces of a thin wall, the one that faces the node must win.
            let is_behind = !two_sided && offset.dot(normal) < 0.0;
            let squared = offset.length_squared() + f32::from(is_behind) * handicap;
            if squared < best[node].0 {
                best[node] = (squared, disc);
            }
        };
        // Each disc is offered to the corners of its cell.
        for (index, disc) in discs.iter().enumerate() {
            let cell = ((disc.position - self.first) / self.step).as_usizevec3();
            let first = cell.min(USizeVec3::splat(self.size - 2)).dot(strides);
            for corner in 0..8 {
                let offset = USizeVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
                offer(&mut best, first + offset.dot(strides), index);
            }
        }
        // Each node then passes its disc on, forward and back along each axis. Where a sweep runs
        // off one row into the next, the offer is merely a poor one.
        for stride in [strides.to_array(); 2].concat() {
            for node in stride..positions.len() {
                let disc = best[node - stride].1;
                offer(&mut best, node, disc);
            }
            for node in (stride..positions.len()).rev() {
                let disc = best[node].1;
                offer(&mut best, node - stride, disc);
            }
        }
        best.into_iter().map(|(_, disc)| disc).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Mesh;
    use crate::scene::Material;

    #[test]
    fn a_ball_has_the_distances_of_a_sphere_and_a_ring_is_not_convex() {
        let field_of = |mesh| {
            let material = Material::metal(Vec3::ONE, 0.0);
            Field::new(&Object::new("", mesh, material, Mat4::IDENTITY), 24).unwrap()
        };
        let ball = field_of(Mesh::ball(72));
        let grid = Grid { size: 24, first: ball.corners[0], step: Vec3::splat(ball.cell) };
        for (index, node) in ball.nodes.iter().enumerate() {
            let truth = (grid.position(index).length() - 1.0) / ball.cell;
            let slack = if truth < 1.0 { 0.1 } else { 0.6 };
            assert!(
                truth < -1.0 || (node.distance - truth).abs() < slack,
                "{truth} {}",
                node.distance
            );
        }
        assert!(ball.is_convex && !field_of(Mesh::ring(0.3)).is_convex);
    }
}
