//! glTF models, through the real binary. The files are written here, from the specification.

use serde_json::{Value, json};
use welkin::glam::Vec3;
use welkin::{Format, Picture};

use crate::fixtures::*;
use crate::support::*;

/// A square of side 2 that faces the camera, as a strip: its positions, then u and v from its top left.
const SQUARE: [[f32; 5]; 4] = [
    [-1.0, 1.0, 0.0, 0.0, 0.0],
    [-1.0, -1.0, 0.0, 0.0, 1.0],
    [1.0, 1.0, 0.0, 1.0, 0.0],
    [1.0, -1.0, 0.0, 1.0, 1.0],
];
/// The square fills the picture, once it stands on the floor and is 3.6 tall.
const VIEW: &str = "--size 16x16 --pitch 0 --position 0,0.3,5 --fov 39.6 --ground none --draft";
const CORNERS: [(usize, usize); 4] = [(3, 3), (12, 3), (3, 12), (12, 12)];
const QUARTERS: [Vec3; 4] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE];
const SKY: Vec3 = Vec3::splat(0.25);

/// A folder with a grey sky and a square's data, and the square's JSON, with a texture of four colours.
fn square() -> (Scratch, Value) {
    let scratch = Scratch::new();
    scratch.save("sky.png", &panorama(16, Format::Rgb8, &|_| SKY));
    scratch.save("maps/four colours.png", &picture(2, 2, Format::Rgb8, |x, y| QUARTERS[2 * y + x]));
    let floats = SQUARE.as_flattened().iter().flat_map(|value| value.to_le_bytes());
    scratch.write("square.bin", floats.chain([0, 1, 3, 2]).collect::<Vec<u8>>());
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
            "extensions": { "KHR_materials_unlit": {} },
        }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "magFilter": 9728 }],
        "images": [{ "uri": "maps/four%20colours.png" }],
        "buffers": [{ "uri": "square.bin", "byteLength": 84 }],
        "bufferViews": [
            { "buffer": 0, "byteLength": 80, "byteStride": 20 },
            { "buffer": 0, "byteLength": 4, "byteOffset": 80 },
        ],
        "accessors": [
            { "bufferView": 0, "count": 4, "type": "VEC3", "componentType": 5126 },
            { "bufferView": 0, "count": 4, "type": "VEC2", "componentType": 5126, "byteOffset": 12 },
            { "bufferView": 1, "count": 4, "type": "SCALAR", "componentType": 5121 },
        ],
    });
    (scratch, model)
}

/// The model with some values set, each by its path of keys and indices.
fn changed(model: &Value, changes: Value) -> Value {
    let mut model = model.clone();
    for (path, value) in changes.as_object().unwrap() {
        let place = path.split('/').fold(&mut model, |place, key| match key.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[key],
        });
        *place = value.clone();
    }
    model
}

fn drawn(scratch: &Scratch, model: &Value, sky: &str) -> Picture {
    scratch.write("model.gltf", model.to_string());
    scratch.run(&format!("render {sky} -o view.png --model model.gltf {VIEW}"));
    scratch.picture("view.png")
}

fn assert_corners(scratch: &Scratch, model: &Value, changes: Value, expected: [Vec3; 4]) {
    let picture = drawn(scratch, &changed(model, changes.clone()), "sky.png");
    for ((x, y), expected) in CORNERS.into_iter().zip(expected) {
        let shown = picture.get(x, y).truncate();
        assert!(
            shown.abs_diff_eq(expected, 0.05),
            "{shown} for {expected} at {x} {y} with {changes}"
        );
    }
}

#[test]
fn nodes_layouts_skins_and_morphs_put_each_corner_in_its_place() {
    let (scratch, model) = square();
    let [red, green, blue, white] = QUARTERS;
    let quarter_turn = [0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt()];
    let zeros = json!({ "count": 4, "type": "VEC4", "componentType": 5121 });
    // The square's own u and v as weights: all but the first vertex have some for joint 0.
    let weights = json!({ "bufferView": 0, "count": 4, "type": "VEC2", "componentType": 5126, "byteOffset": 12 });
    let cases = [
        (json!({}), QUARTERS),
        (json!({ "meshes/0/primitives/0/mode": 6, "meshes/0/primitives/0/indices": 2 }), QUARTERS),
        (
            json!({ "nodes": [{ "children": [1], "scale": [-9, 9, 9] }, { "mesh": 0, "translation": [5, 0, 1] }] }),
            [green, red, white, blue],
        ),
        (
            json!({
                "nodes": [{ "mesh": 0, "skin": 0, "rotation": quarter_turn }, { "rotation": quarter_turn }],
                "skins": [{ "joints": [1] }],
                "accessors": [model["accessors"][0], model["accessors"][1], zeros, weights],
                "meshes/0/primitives/0/attributes/JOINTS_0": 2,
                "meshes/0/primitives/0/attributes/WEIGHTS_0": 3,
            }),
            [green, white, red, blue],
        ),
        // Less twice itself, each position is turned half round.
        (
            json!({ "meshes/0/primitives/0/targets": [{ "POSITION": 0 }], "meshes/0/weights": [-2] }),
            [white, blue, green, red],
        ),
    ];
    for (changes, expected) in cases {
        assert_corners(&scratch, &model, changes, expected);
    }
}

#[test]
fn transforms_sides_alpha_and_emission_are_as_the_specification_has_them() {
    let (scratch, model) = square();
    let [red, green, blue, white] = QUARTERS;
    let transform =
        "materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
    let factor = "materials/0/pbrMetallicRoughness/baseColorFactor";
    let from_behind = json!([0, 1, 0, 0]);
    let cases = [
        (json!({ transform: { "offset": [0.5, 0] } }), [green, red, white, blue]),
        (
            json!({ transform: { "offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2 } }),
            [blue, red, white, green],
        ),
        (
            json!({ transform: { "offset": [1, 0] }, "samplers/0/wrapS": 33071 }),
            [green, green, white, white],
        ),
        (
            json!({ "nodes/0/rotation": from_behind, "materials/0/doubleSided": true }),
            [green, red, white, blue],
        ),
        (
            json!({ factor: [1, 1, 1, 0.4], "materials/0/alphaMode": "MASK", "materials/0/alphaCutoff": 0.3 }),
            QUARTERS,
        ),
        (json!({ factor: [1, 1, 1, 0.4], "materials/0/alphaMode": "MASK" }), [SKY; 4]),
        (
            json!({ factor: [1, 1, 1, 0.4], "materials/0/alphaMode": "BLEND" }),
            QUARTERS.map(|color| SKY.lerp(color, 0.4)),
        ),
        (
            json!({ "materials/0": {
                "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] },
                "emissiveTexture": { "index": 0 },
                "emissiveFactor": [0.1, 0.1, 0.1],
                "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 5 } },
            } }),
            QUARTERS.map(|color| color / 2.0),
        ),
    ];
    for (changes, expected) in cases {
        assert_corners(&scratch, &model, changes, expected);
    }
    let one_sided =
        drawn(&scratch, &changed(&model, json!({ "nodes/0/rotation": from_behind })), "sky.png");
    assert!(one_sided.get(3, 3).truncate().abs_diff_eq(SKY, 0.01));
}

#[test]
fn a_normal_map_with_no_tangents_leans_right_for_red_and_up_for_green() {
    let (scratch, model) = square();
    scratch.save("direction.png", &panorama(64, Format::Rgb8, &by_direction));
    let mirror = json!({ "pbrMetallicRoughness": { "roughnessFactor": 0 }, "normalTexture": { "index": 0 } });
    let model = changed(&model, json!({ "materials/0": mirror, "images/0/uri": "normal.png" }));
    for way in [Vec3::X, Vec3::Y] {
        let normal = (way + Vec3::Z).normalize();
        scratch.save("normal.png", &picture(1, 1, Format::Rgb8, |_, _| by_direction(normal)));
        let shown = levels_at(&drawn(&scratch, &model, "direction.png"), 8, 8);
        assert!(shown.abs_diff_eq(127.5 + 127.5 * way, 12.0), "{shown}");
    }
}

#[test]
fn a_glb_opens_and_an_unknown_extension_gets_one_note() {
    let (scratch, model) = square();
    let changes = json!({ "buffers/0": { "byteLength": 84 }, "extensionsUsed": ["KHR_materials_sheen", "KHR_materials_unlit"] });
    let mut text = changed(&model, changes).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let data = scratch.read("square.bin");
    let header =
        [*b"glTF", length(2), length(28 + text.len() + data.len()), length(text.len()), *b"JSON"];
    let file = [header.as_flattened(), &text, &length(data.len()), b"BIN\0", &data].concat();
    scratch.write("model.glb", &file);
    let notes = scratch.run(&format!("render sky.png -o view.png --model model.glb {VIEW}"));
    assert!(notes.matches("KHR_").count() == 1 && notes.contains("KHR_materials_sheen"), "{notes}");
    assert_eq!(scratch.picture("view.png").get(3, 3).truncate(), Vec3::X);
    for end in [0, 6, 15, 40, file.len() - 1] {
        scratch.write("cut.glb", &file[..end]);
        scratch.refuses(1, "render sky.png -o no.png --model cut.glb", &["cut.glb"]);
    }
}

#[test]
fn a_bad_model_gets_a_clear_error_and_reads_nothing_outside_its_folder() {
    let (scratch, model) = square();
    std::fs::create_dir(scratch.path("inner")).unwrap();
    let outside = scratch.path("square.bin");
    let cases = [
        (
            "model",
            json!({ "extensionsRequired": ["KHR_draco_mesh_compression"] }),
            "KHR_draco_mesh_compression, which welkin does not have; export",
        ),
        ("model", json!({ "images/0/uri": "gone.png" }), "gone.png"),
        ("model", json!({ "images/0/uri": "square.bin" }), "cannot decode"),
        ("inner/model", json!({ "buffers/0/uri": "../square.bin" }), "its own folder"),
        ("inner/model", json!({ "buffers/0/uri": outside }), "its own folder"),
        (
            "inner/model",
            json!({ "buffers/0/uri": format!("file://{}", outside.display()) }),
            "its own folder",
        ),
        ("model", json!({ "buffers/0/uri": "data:;base64,AAAA" }), "past the end"),
        ("model", json!({ "accessors/0/count": 4_000_000_000u64 }), "the limit is 8000000"),
        ("model", json!({ "accessors/0/count": 5 }), "past the end"),
        (
            "model",
            json!({ "accessors/0/count": 3, "meshes/0/primitives/0/indices": 2 }),
            "names vertex 3",
        ),
        ("model", json!({ "meshes/0/primitives/0/attributes/POSITION": 9 }), "accessor 9"),
        ("model", json!({ "nodes/0/children": [0] }), "loop"),
        ("model", json!({ "nodes/0/scale": [0, 0, 0] }), "nothing to draw"),
        ("model", json!({ "asset/version": "1.0" }), "glTF 1.0"),
    ];
    for (name, changes, words) in cases {
        scratch.write(&format!("{name}.gltf"), changed(&model, changes).to_string());
        scratch.refuses(
            1,
            &format!("render sky.png -o no.png --model {name}.gltf"),
            &["model.gltf", words],
        );
    }
    assert!(!scratch.path("no.png").exists());
    scratch.write("model.gltf", model.to_string());
    scratch.refuses(
        1,
        "render sky.png -o 'maps/four colours.png' --model model.gltf",
        &["four colours.png"],
    );
}

mod real_skies {
    use super::*;

    #[test]
    #[ignore = "needs WELKIN_SKIES"]
    fn each_real_model_is_drawn_or_its_extension_named() {
        let folder =
            std::path::Path::new(&std::env::var("WELKIN_SKIES").unwrap()).join("../models");
        let scratch = square().0;
        let render = |name: &str| {
            format!(
                "render sky.png -o view.png --size 64x48 --model '{}'",
                folder.join(name).display()
            )
        };
        for name in [
            "BoxVertexColors",
            "CesiumMilkTruck",
            "NormalTangentTest",
            "RiggedFigure",
            "TextureSettingsTest",
        ] {
            assert_eq!(scratch.run(&render(&format!("{name}.glb"))), "");
            let view = scratch.picture("view.png");
            let covered = places(&view)
                .filter(|&(x, y)| y < 30 && !view.get(x, y).truncate().abs_diff_eq(SKY, 0.02));
            assert!(covered.count() > 30, "{name}");
        }
        scratch.refuses(1, &render("heart_draco.glb"), &["KHR_draco_mesh_compression", "export"]);
    }
}
