//! Prints the still life's triangles and materials as JSON, for `scripts/against_cycles.py`.

#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../src/app/still_life.rs"]
mod still_life;

use serde_json::{Value, json};
use welkin::geometry::Vertex;
use welkin::scene::{Object, Part};

fn part(Part { mesh, material }: &Part) -> Value {
    let each = |value: fn(&Vertex) -> Value| mesh.vertices().iter().map(value).collect::<Value>();
    json!({
        "positions": each(|vertex| json!(vertex.position.to_array())),
        "normals": each(|vertex| json!(vertex.normal.to_array())),
        "colors": each(|vertex| json!(vertex.color)),
        "triangles": mesh.triangles(),
        "color": material.color.to_array(),
        "roughness": material.roughness,
        "metalness": material.metalness,
    })
}

fn object(Object { name, parts, world_from_local }: &Object) -> Value {
    json!({
        "name": name,
        "rows": world_from_local.transpose().to_cols_array_2d(),
        "parts": parts.iter().map(part).collect::<Value>(),
    })
}

fn main() {
    let objects: Value = still_life::scene().objects.iter().map(object).collect();
    let scene = json!({
        "objects": objects,
        "floor_y": still_life::FLOOR_Y,
        "ground_height": still_life::GROUND_HEIGHT,
        "model_height": still_life::MODEL_HEIGHT,
        "model_width": still_life::MODEL_WIDTH,
    });
    println!("{scene}");
}
