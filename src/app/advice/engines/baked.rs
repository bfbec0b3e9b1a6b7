//! The lines that light a scene from a bake.

use std::f32::consts::PI;
use std::path::Path;

use welkin::glam::Vec3;
use welkin::io::{BakedFiles, EngineBake};
use welkin::sky::{Engine, Sun};

use super::{Files, filled, literal};

/// For Bevy, whose bake is the usual one. `sun` is one that was taken out of the maps.
pub fn for_bevy(folder: &Path, scale: f32, sun: Option<Sun>) -> String {
    let [skybox, diffuse, specular] = ["skybox.ktx2", "diffuse.ktx2", "specular.ktx2"]
        .map(|name| literal(Engine::Bevy, &folder.join(name)));
    let sun = sun.map(|sun| sun_light(Engine::Bevy, sun) + "\n").unwrap_or_default();
    let scale = format!("{scale:?}");
    let values = [
        ("skybox", skybox.as_str()),
        ("diffuse", &diffuse),
        ("specular", &specular),
        ("scale", &scale),
        ("sun", &sun),
    ];
    filled(include_str!("bevy_bake.rs.txt"), &values)
}

/// For the other engines.
pub fn for_bake(engine: Engine, bake: &EngineBake) -> String {
    let lines = match &bake.files {
        BakedFiles::Environment { path, scale } => {
            let level =
                if *scale == 1.0 { String::new() } else { format!("\nsky.level = {scale:?};") };
            format!(
                "const sky = BABYLON.CubeTexture.CreateFromPrefilteredData({}, scene);{level}\n\
                 scene.environmentTexture = sky;\nscene.createDefaultSkybox(sky, true);",
                literal(engine, path)
            )
        }
        BakedFiles::Sky { whole, without_sun, choices } => {
            let files = |plan| Files::of(plan, *choices);
            match (files(whole), without_sun.as_deref().and_then(files)) {
                (Some(whole), Some(light)) if engine == Engine::ThreeJs => format!(
                    "{}{}\n{}\nscene.background = sky;\nscene.environment = skylight;",
                    whole.three_import(),
                    whole.three_texture("sky"),
                    light.three_texture("skylight")
                ),
                (whole, light) => light.or(whole).map(|files| files.snippet()).unwrap_or_default(),
            }
        }
    };
    match bake.sun_to_add {
        Some(sun) => format!("{lines}\n{}", sun_light(engine, sun)),
        None => lines,
    }
}

fn numbers(vector: Vec3) -> String {
    format!("{:.4}, {:.4}, {:.4}", vector.x, vector.y, vector.z)
}

/// The sun as a directional light, in an engine's own axes and units.
fn sun_light(engine: Engine, sun: Sun) -> String {
    let Vec3 { x, y, z } = sun.direction;
    let irradiance = sun.irradiance.max_element();
    let (color, toward) = (numbers(sun.irradiance / irradiance), numbers(sun.direction));
    let (heading, strength) = (sun.heading(), format!("{irradiance:?}"));
    // Where a light of 1 makes a white floor 1, its irradiance is π.
    let energy = irradiance / PI;
    match engine {
        Engine::Bevy => filled(
            include_str!("bevy_sun.rs.txt"),
            &[("color", &color), ("strength", &strength), ("toward", &toward)],
        ),
        Engine::ThreeJs => format!(
            "const sun = new THREE.DirectionalLight(new THREE.Color({color}), {strength});\n\
             sun.position.set({toward});\nscene.add(sun);"
        ),
        Engine::Babylon => format!(
            "const sun = new BABYLON.DirectionalLight(\"sun\", new BABYLON.Vector3({}), scene);\n\
             sun.diffuse = new BABYLON.Color3({color});\nsun.intensity = {strength};",
            numbers(Vec3::new(-x, -y, z))
        ),
        Engine::Godot => format!(
            "var sun = DirectionalLight3D.new()\nsun.light_color = Color({color}).linear_to_srgb()\n\
             sun.light_energy = {energy:?}\nsun.basis = Basis.looking_at(-Vector3({toward}))\nadd_child(sun)"
        ),
        Engine::Blender => format!(
            "from mathutils import Vector\n\
             sun = bpy.data.objects.new(\"sun\", bpy.data.lights.new(\"sun\", \"SUN\"))\n\
             sun.data.color = ({color})\nsun.data.energy = {strength}\n\
             sun.rotation_euler = Vector(({})).to_track_quat(\"Z\", \"Y\").to_euler()\n\
             bpy.context.scene.collection.objects.link(sun)",
            numbers(Vec3::new(x, -z, y))
        ),
        Engine::Unity => format!(
            "Add a Directional Light with Rotation X {:.1} and Y {:.1}, Intensity {energy:.3}, and the linear colour {color}.",
            heading.pitch_deg,
            heading.yaw_deg + 180.0
        ),
        Engine::Unreal => format!(
            "Add a Directional Light with Pitch {:.1} and Yaw {:.1}, {irradiance:.3} lux, and the linear colour {color}.",
            -heading.pitch_deg,
            heading.yaw_deg + 180.0
        ),
        Engine::Quake | Engine::Roblox | Engine::Minecraft | Engine::OptiFine => format!(
            "The sun is {:.1}° to the right of straight ahead and {:.1}° up, with the linear colour {color}.",
            heading.yaw_deg, heading.pitch_deg
        ),
    }
}
