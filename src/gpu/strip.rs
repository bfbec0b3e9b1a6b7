//! The strip skybox's texture: every face of every level in one 2D picture.
//!
//! Each face has a border of one texel copied from its neighbours on the cube, so bilinear filtering
//! crosses cube edges and never sees its neighbours in the strip. Hardware mip levels would halve
//! that border away, so the smaller levels are strips of their own, stacked beside the first:
//!
//! ```text
//! ┌────┬──┐
//! │ px │px│ level 1
//! ├────┤ ⋮│
//! │ nx ├─┬┘
//! │ ⋮  │⋮│ level 2, and so on
//! ```

use glam::{DVec2, Vec2, Vec4};

use super::pipeline::{self, Pipeline};
use super::{Shader, upload};
use crate::Named;
use crate::camera::ndc_from_screen;
use crate::cube::Face;
use crate::picture::Picture;
use crate::sky::Cubemap;

/// Where the faces lie in a strip texture. `origin` in `wgsl/strip.wgsl` is its twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StripLayout {
    /// The edge of a full-size face.
    pub face_size: usize,
    /// 1, or 2 for a strip that is folded to fit the adapter.
    pub columns: usize,
}

impl StripLayout {
    /// The layout for faces of this size, if one fits within `limit` texels a side.
    pub fn new(face_size: usize, limit: usize) -> Option<Self> {
        let layouts = [1, 2].map(|columns| Self { face_size, columns });
        layouts.into_iter().find(|layout| layout.size().iter().all(|&side| side <= limit))
    }

    /// Levels go down to faces of one texel, however tall the strip is.
    pub fn levels(&self) -> usize {
        self.face_size.ilog2() as usize + 1
    }

    /// The texture's width and height.
    pub fn size(&self) -> [usize; 2] {
        [
            self.columns * (self.face_size + self.face_size / 2 + 4),
            6 / self.columns * (self.face_size + 2 * self.levels()),
        ]
    }

    /// The top left of a face's border, at one of its levels.
    pub fn origin(&self, level: usize, face: Face) -> [usize; 2] {
        let (size, rows) = (self.face_size, 6 / self.columns);
        let pitch = (size >> level) + 2;
        // The levels from 1 up to this one take no more than size - (size >> (level - 1)) texels.
        let [left, top] = match level.checked_sub(1) {
            None => [0, 0],
            Some(before) => {
                [self.columns * (size + 2), rows * (size - (size >> before) + 2 * before)]
            }
        };
        [left + face as usize / rows * pitch, top + face as usize % rows * pitch]
    }

    pub(super) fn write(
        &self,
        queue: &wgpu::Queue,
        view: &wgpu::TextureView,
        levels: &[Cubemap],
        faces: &[Face],
    ) {
        for (level, cube) in levels.iter().enumerate() {
            let (size, padded) = (cube.size(), cube.size() + 2);
            for &face in faces {
                let [left, top] = self.origin(level, face);
                upload::write(queue, view, 0, [left + 1, top + 1, 0], &cube[face]);
                for [x, y, width, height] in [
                    [0, 0, padded, 1],
                    [0, size + 1, padded, 1],
                    [0, 1, 1, size],
                    [size + 1, 1, 1, size],
                ] {
                    let texel = |dx, dy| {
                        cube.get_across_edges(face, (x + dx) as i64 - 1, (y + dy) as i64 - 1)
                    };
                    upload::write(
                        queue,
                        view,
                        0,
                        [left + x, top + y, 0],
                        &Picture::zeroed(width, height, cube.format()).painted(texel),
                    );
                }
            }
        }
    }

    /// Draws some levels of the strip from a cube. Level i comes from the cube's level i + `skipped`.
    pub(super) fn draw_levels(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        format: wgpu::TextureFormat,
        cube: &wgpu::TextureView,
        levels: std::ops::Range<usize>,
        skipped: isize,
    ) {
        const BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<[Vec4; 2]>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4],
        })];
        let size = Vec2::from(self.size().map(|side| side as f32));
        let mut vertices = Vec::new();
        for (level, &face) in
            levels.flat_map(|level| Face::ALL.iter().map(move |face| (level, face)))
        {
            let edge = (self.face_size >> level) as f64;
            let origin = DVec2::from(self.origin(level, face).map(|texels| texels as f64));
            vertices.extend(SQUARE.map(|corner| {
                let direction = face.point((corner * 2.0 - 1.0) * (1.0 + 2.0 / edge)).as_vec3();
                let clip = ndc_from_screen((origin + corner * (edge + 2.0)).as_vec2(), size);
                [direction.extend((level as isize + skipped) as f32), clip.extend(0.0).extend(1.0)]
            }));
        }
        let shader = Shader::StripFromCube;
        let copy = Pipeline { buffers: BUFFERS, ..Pipeline::new(shader, format) };
        let copy = copy.create(device, &shader.compile(device), None);
        let nearest = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("nearest"),
            ..Default::default()
        });
        let resources =
            [wgpu::BindingResource::Sampler(&nearest), wgpu::BindingResource::TextureView(cube)];
        let label = "strip from cube";
        pass.set_pipeline(&copy);
        pass.set_bind_group(
            0,
            &pipeline::bind_group(device, label, &copy.get_bind_group_layout(0), &resources),
            &[],
        );
        pass.set_vertex_buffer(
            0,
            pipeline::filled_buffer(device, label, wgpu::BufferUsages::VERTEX, &vertices).slice(..),
        );
        pass.draw(0..vertices.len() as u32, 0..1);
    }
}

/// A square as two triangles, anticlockwise with y down.
pub(crate) const SQUARE: [DVec2; 6] =
    [DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::ZERO, DVec2::ONE, DVec2::X];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_of_four_texel_faces_has_three_levels() {
        assert_eq!(StripLayout::new(4, 16_384).unwrap().levels(), 3);
    }

    #[test]
    fn a_tall_strip_is_folded_and_not_shrunk() {
        assert_eq!(
            StripLayout::new(2048, 16_384),
            Some(StripLayout { face_size: 2048, columns: 1 })
        );
        assert_eq!(
            StripLayout::new(3000, 16_384),
            Some(StripLayout { face_size: 3000, columns: 2 })
        );
        assert_eq!(StripLayout::new(8192, 16_384), None);
    }

    #[test]
    fn no_two_faces_overlap() {
        for layout in
            (1..70).flat_map(|face_size| [1, 2].map(|columns| StripLayout { face_size, columns }))
        {
            let [width, height] = layout.size();
            let mut used = vec![false; width * height];
            for (level, &face) in (0..layout.levels())
                .flat_map(|level| Face::ALL.iter().map(move |face| (level, face)))
            {
                let ([left, top], pitch) =
                    (layout.origin(level, face), (layout.face_size >> level) + 2);
                assert!(left + pitch <= width && top + pitch <= height, "{layout:?}");
                for index in 0..pitch * pitch {
                    assert!(
                        !std::mem::replace(
                            &mut used[(top + index / pitch) * width + left + index % pitch],
                            true
                        ),
                        "{layout:?}"
                    );
                }
            }
        }
    }
}
