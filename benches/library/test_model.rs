//! A glTF ball of 100,000 triangles with five 2K textures, and no stored tangents.

use std::error::Error;
use std::path::{Path, PathBuf};

use serde_json::json;
use welkin::geometry::{Mesh, Vertex};
use welkin::glam::Vec2;

const TEXTURES: [&str; 5] =
    ["color.jpg", "finish.jpg", "normal.png", "occlusion.jpg", "emission.jpg"];

pub fn write(folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    const SIDES: u32 = 318;
    let ball = Mesh::ball(SIDES);
    let with_uv = |(vertex, index): (&Vertex, u32)| {
        let uv = Vec2::new((index % (SIDES + 1)) as f32, 2.0 * (index / (SIDES + 1)) as f32);
        Vertex { uvs: [uv / SIDES as f32; 2], ..*vertex }
    };
    let vertices: Vec<Vertex> = ball.vertices().iter().zip(0..).map(with_uv).collect();
    let arrays: [&[u8]; 2] =
        [bytemuck::cast_slice(&vertices), bytemuck::cast_slice(ball.triangles())];
    std::fs::write(folder.join("ball.bin"), arrays.concat())?;
    for name in TEXTURES {
        let ripple = |at: u32| 112 + (at % 64).abs_diff(32) as u8;
        image::RgbImage::from_fn(2048, 2048, |x, y| image::Rgb([ripple(x), ripple(y), 250]))
            .save(folder.join(name))?;
    }

    let attribute = |offset: usize, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "count": vertices.len(), "type": kind, "componentType": 5126 });
    let model = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3, "material": 0 }] }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicRoughnessTexture": { "index": 1 } },
            "normalTexture": { "index": 2 },
            "occlusionTexture": { "index": 3 },
            "emissiveTexture": { "index": 4 },
        }],
        "textures": ([0, 1, 2, 3, 4].map(|source| json!({ "source": source }))),
        "images": TEXTURES.map(|name| json!({ "uri": name })),
        "buffers": [{ "uri": "ball.bin", "byteLength": arrays[0].len() + arrays[1].len() }],
        "bufferViews": [
            { "buffer": 0, "byteLength": arrays[0].len(), "byteStride": size_of::<Vertex>() },
            { "buffer": 0, "byteLength": arrays[1].len(), "byteOffset": arrays[0].len() },
        ],
        "accessors": [
            attribute(std::mem::offset_of!(Vertex, position), "VEC3"),
            attribute(std::mem::offset_of!(Vertex, normal), "VEC3"),
            attribute(std::mem::offset_of!(Vertex, uvs), "VEC2"),
            { "bufferView": 1, "count": 3 * ball.triangles().len(), "type": "SCALAR", "componentType": 5125 },
        ],
    });
    let path = folder.join("ball.gltf");
    std::fs::write(&path, model.to_string())?;
    Ok(path)
}
