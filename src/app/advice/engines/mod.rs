//! The few lines, or the import settings, that use our files in each engine.
//! `just prove-engines` runs these very lines.

mod baked;

use std::path::{Component, Path, PathBuf};

pub use baked::{for_bake, for_bevy};
use welkin::Sky;
use welkin::io::{Choices, FileKind, Plan, TexelCoding, Unloadable, file_name};
use welkin::sky::{Engine, Layout};

/// The files of one sky.
struct Files<'a> {
    engine: Engine,
    layout: Layout,
    kind: FileKind,
    is_gain_map: bool,
    /// Whether its texels are linear light.
    is_hdr: bool,
    /// The face edge for an engine that makes its own cube.
    face_size: usize,
    paths: &'a [PathBuf],
}

/// How to use what a plan writes of a sky, if it is for an engine.
pub fn for_plan(plan: &Plan, sky: &Sky) -> Option<String> {
    Some(Files::of(plan, plan.choices(sky, plan.layout()?).ok()?)?.snippet())
}

/// The options that give what an engine does load.
pub fn instead_of(unloadable: Unloadable) -> String {
    match unloadable {
        Unloadable::File { instead: (kind, Layout::Faces), .. } => {
            format!("it loads six faces, as from -o sky_{{face}}.{}", kind.extension())
        }
        Unloadable::File { instead: (kind, layout), .. } => {
            format!("it loads what -o sky.{} --to {layout} writes", kind.extension())
        }
        Unloadable::Coding { instead, .. } => format!("it loads --pixels {instead}"),
        Unloadable::Size { instead, .. } => format!("it loads --size {instead}"),
        _ => "leave out --pixels, --zstd and --skybox-size".into(),
    }
}

/// A path as a string literal of an engine's language. Bevy's and Godot's paths start inside the project.
fn literal(engine: Engine, path: &Path) -> String {
    let mut parts: Vec<Component> =
        path.components().filter(|part| *part != Component::CurDir).collect();
    if engine == Engine::Bevy
        && let Some(assets) = parts.iter().rposition(|part| part.as_os_str() == "assets")
    {
        parts.drain(..=assets);
    }
    let text =
        parts.iter().collect::<PathBuf>().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let text = match engine {
        Engine::Bevy => return format!("{text:?}"),
        Engine::Godot if path.is_relative() => format!("res://{text}"),
        // A browser would take these for parts of an address, and `<` could end a script.
        Engine::ThreeJs | Engine::Babylon => {
            text.replace('%', "%25").replace('#', "%23").replace('?', "%3F").replace('<', "%3C")
        }
        _ => text,
    };
    serde_json::Value::from(text).to_string()
}

/// A template with each `$name` replaced. What is put in is not looked at again.
fn filled(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.trim_end().split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = part.split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or_default();
        text += values.iter().find(|value| value.0 == name).map_or("", |value| value.1);
        text += &part[name.len()..];
    }
    text
}

impl<'a> Files<'a> {
    fn of(plan: &'a Plan, Choices { layout, size, coding }: Choices) -> Option<Self> {
        Some(Self {
            engine: plan.conversion().engine?,
            layout,
            kind: plan.kind(),
            is_gain_map: coding == TexelCoding::GainMap,
            is_hdr: ![TexelCoding::Eight, TexelCoding::Sixteen, TexelCoding::Bc7].contains(&coding),
            face_size: if layout == Layout::Equirect { size / 4 } else { size }.next_power_of_two(),
            paths: plan.paths(),
        })
    }

    fn path(&self) -> String {
        literal(self.engine, &self.paths[0])
    }

    fn path_list(&self) -> String {
        let literals: Vec<String> =
            self.paths.iter().map(|path| literal(self.engine, path)).collect();
        format!("[{}]", literals.join(", "))
    }

    fn snippet(&self) -> String {
        let (path, paths) = (self.path(), self.path_list());
        let values = [("path", path.as_str()), ("paths", &paths)];
        match (self.engine, self.layout) {
            (Engine::Bevy, Layout::Cube) => filled(include_str!("bevy_cube.rs.txt"), &values),
            (Engine::Bevy, _) => filled(include_str!("bevy_faces.rs.txt"), &values),
            (Engine::ThreeJs, _) => {
                format!(
                    "{}{}\nscene.background = sky;\nscene.environment = sky;",
                    self.three_import(),
                    self.three_texture("sky")
                )
            }
            (Engine::Babylon, _) => {
                format!(
                    "{}\nscene.environmentTexture = sky;\nscene.createDefaultSkybox(sky, true);",
                    self.babylon_texture("sky")
                )
            }
            (Engine::Godot, Layout::Cube) => filled(include_str!("godot_cube.gd"), &values),
            (Engine::Godot, _) => filled(include_str!("godot_panorama.gd"), &values),
            (Engine::Blender, _) => filled(include_str!("blender.py"), &values),
            _ => self.settings(),
        }
    }

    /// The loader's name, if it is one of three.js's add-ons.
    fn three_addon(&self) -> Option<&'static str> {
        match (self.kind, self.layout) {
            (FileKind::Radiance, Layout::Faces) => Some("HDRCubeTextureLoader"),
            (FileKind::Radiance, _) => Some("HDRLoader"),
            (FileKind::Exr, _) => Some("EXRLoader"),
            (FileKind::Ktx2, _) => Some("KTX2Loader"),
            (FileKind::Dds, _) => Some("DDSLoader"),
            _ => self.is_gain_map.then_some("UltraHDRLoader"),
        }
    }

    fn three_import(&self) -> String {
        let import =
            |name| format!("import {{ {name} }} from \"three/addons/loaders/{name}.js\";\n");
        self.three_addon().map(import).unwrap_or_default()
    }

    fn three_texture(&self, name: &str) -> String {
        let is_set = self.layout == Layout::Faces;
        let loader = match self.three_addon() {
            Some("KTX2Loader") => "KTX2Loader().detectSupport(renderer)".into(),
            Some(addon) => format!("{addon}()"),
            None if is_set => "THREE.CubeTextureLoader()".into(),
            None => "THREE.TextureLoader()".into(),
        };
        let source = if is_set { self.path_list() } else { self.path() };
        let loaded = format!("await new {loader}.loadAsync({source})");
        let mut lines = vec![match self.kind {
            // Its loader leaves a cube in a flat texture.
            FileKind::Dds => format!(
                "const dds = {loaded};\nconst {name} = new THREE.CompressedCubeTexture(dds.image, dds.format);\n{name}.needsUpdate = true;"
            ),
            _ => format!("const {name} = {loaded};"),
        }];
        if self.layout == Layout::Equirect {
            lines.push(format!("{name}.mapping = THREE.EquirectangularReflectionMapping;"));
        }
        if !self.is_hdr && self.kind != FileKind::Ktx2 {
            lines.push(format!("{name}.colorSpace = THREE.SRGBColorSpace;"));
        }
        lines.join("\n")
    }

    fn babylon_texture(&self, name: &str) -> String {
        let (path, size) = (self.path(), self.face_size);
        let texture = match (self.layout, self.kind) {
            (Layout::Faces, _) => {
                let in_its_order =
                    [0, 2, 4, 1, 3, 5].map(|face| literal(self.engine, &self.paths[face]));
                format!(
                    "BABYLON.CubeTexture.CreateFromImages([{}], scene)",
                    in_its_order.join(", ")
                )
            }
            (Layout::Cube, _) => format!("new BABYLON.CubeTexture({path}, scene)"),
            (_, FileKind::Radiance) => format!("new BABYLON.HDRCubeTexture({path}, scene, {size})"),
            _ => format!("new BABYLON.EquiRectangularCubeTexture({path}, scene, {size})"),
        };
        let is_linear_dds = self.kind == FileKind::Dds && self.is_hdr;
        let gamma =
            if is_linear_dds { format!("\n{name}.gammaSpace = false;") } else { String::new() };
        format!("const {name} = {texture};{gamma}")
    }

    /// For the engines that take a sky through an editor or a folder.
    fn settings(&self) -> String {
        let first = file_name(&self.paths[0]);
        let slots = |labels: [&str; 6]| {
            let lines = labels
                .iter()
                .zip(self.paths)
                .map(|(label, path)| format!("\n  {label}: {}", file_name(path)));
            lines.collect::<String>()
        };
        match (self.engine, self.layout) {
            (Engine::Unity, Layout::Faces) => format!(
                "Import the faces with Wrap Mode set to Clamp. Make a material with the shader Skybox/6 Sided, and\n\
                 choose it under Lighting > Environment > Skybox Material. Fill its slots like this:{}",
                slots([
                    "Left [+X]",
                    "Right [-X]",
                    "Up [+Y]",
                    "Down [-Y]",
                    "Front [+Z]",
                    "Back [-Z]"
                ])
            ),
            (Engine::Unity, Layout::Equirect) => format!(
                "Import {first} with Texture Shape set to 2D, Generate Mipmaps off, and a Max Size that holds it.\n\
                 Put it in a material with the shader Skybox/Panoramic, and choose that under\n\
                 Lighting > Environment > Skybox Material."
            ),
            (Engine::Unity, _) => format!(
                "Import {first} with Texture Shape set to Cube and Mapping set to 6 Frames Layout.\n\
                 Put it in a material with the shader Skybox/Cubemap, and choose that under\n\
                 Lighting > Environment > Skybox Material."
            ),
            (Engine::Unreal, _) => format!(
                "Import {first}, which becomes a Texture Cube. Give it to an HDRI Backdrop as its Cubemap,\n\
                 or to a Sky Light whose Source Type is SLS Specified Cubemap."
            ),
            (Engine::Roblox, _) => format!(
                "Upload the faces, insert a Sky under Lighting, and set its properties like this:{}",
                slots(["SkyboxFt", "SkyboxBk", "SkyboxUp", "SkyboxDn", "SkyboxRt", "SkyboxLf"])
            ),
            (Engine::Minecraft, _) => {
                "Minecraft finds the faces only as panorama_0.png to panorama_5.png, so rename them if they\n\
                 are called anything else. Put them in a resource pack, in\n\
                 assets/minecraft/textures/gui/title/background."
                    .into()
            }
            (Engine::OptiFine, _) => format!(
                "Put {first} in a resource pack, in assets/minecraft/optifine/sky/world0.\n\
                 Beside it, write sky1.properties with these lines:\n  source=./{first}\n  blend=replace\n  rotate=false"
            ),
            _ => {
                let stem = self.paths[0].file_stem().unwrap_or_default().to_string_lossy();
                let (name, verb) = match stem.strip_suffix("_ft") {
                    Some(name) => (name, "Keep"),
                    None => ("sky", "Quake will not find these names. Rename"),
                };
                format!(
                    "{verb} the faces as {name}_ft.{} and so on, in the game's env folder. Then:\n  \
                     in DarkPlaces, give worldspawn the key \"sky\" \"env/{name}\", or type: loadsky env/{name}\n  \
                     in a Quake III sky shader, write: skyParms env/{name} - -",
                    self.kind.extension()
                )
            }
        }
    }
}
