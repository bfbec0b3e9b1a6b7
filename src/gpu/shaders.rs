//! The shaders, each joined from files in `wgsl/`, and the Rust twins of their uniforms.

use std::fmt::Write;

use crate::bake::Sun;
use crate::color::{HALF_MAX, ToneCurve, luminance};
use crate::view::{FALSE_COLORS, Ground, MIDDLE_GREY, Mode, STOPS_PER_FALSE_COLOR, Shading};

/// The edge of the sun's shadow map.
pub(crate) const SHADOW_MAP_SIZE: u32 = 1024;
/// The edge of the floor's blurred shade.
pub(crate) const SOFT_SHADE_SIZE: u32 = 64;
/// The objects that rays can meet: one for each bit of a word.
pub(crate) const MOST_FIELDS: u32 = u32::BITS;
/// The field of an object that has none.
pub(crate) const NO_FIELD: u32 = MOST_FIELDS;

/// Where a skybox's triangles are put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// A box behind everything.
    Behind,
    /// The same, where it lies on the ground.
    Floor,
    /// A box with its true depth.
    Solid,
    /// Unfolded.
    Flat,
    /// As they lie in their texture.
    Chart,
}

/// A shader module. Its entry points are `vertex_main` and `fragment_main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Sky(Mode),
    /// The sky with a scene's shadows on it.
    ShadedSky(Mode),
    StripFromCube,
    Shadow,
    Surfaces,
    Gather,
    GatherBlend,
    Objects,
    FloorRays,
    FloorBlend,
    SoftShade,
}

macro_rules! joined {
    ($($file:literal)+) => {
        concat!($(include_str!(concat!("../../wgsl/", $file, ".wgsl"))),+)
    };
}

impl Shader {
    fn source(self) -> String {
        const LIGHT: &str = joined!("display" "stage" "light" "floor");
        const RAYS: &str = joined!("surface" "points" "rays");
        const BOX: &str = joined!("sky_box");
        const PART: &str = joined!("part");
        const WHOLE_TARGET: &str = joined!("whole_target");
        let lookups = |mode| match mode {
            Mode::Strip => joined!("strip"),
            Mode::Cube => joined!("cube"),
        };
        let files: &[&str] = match self {
            Self::Sky(mode) => &[joined!("display" "unshaded"), BOX, lookups(mode)],
            Self::ShadedSky(mode) => &[LIGHT, BOX, lookups(mode)],
            Self::StripFromCube => &[joined!("strip_from_cube")],
            Self::Shadow => &[LIGHT, PART, joined!("shadow")],
            Self::Objects => &[LIGHT, RAYS, PART, joined!("material" "objects")],
            Self::Surfaces => &[LIGHT, RAYS, PART, joined!("material" "surfaces")],
            Self::Gather => &[LIGHT, RAYS, WHOLE_TARGET, joined!("stored" "gather")],
            Self::GatherBlend => &[LIGHT, RAYS, WHOLE_TARGET, joined!("stored" "gather_blend")],
            Self::FloorRays => &[LIGHT, RAYS, WHOLE_TARGET, joined!("floor_rays")],
            Self::FloorBlend => &[LIGHT, WHOLE_TARGET, joined!("floor_blend")],
            Self::SoftShade => &[LIGHT, WHOLE_TARGET, joined!("points" "soft_shade")],
        };
        shared_constants() + &files.concat()
    }

    pub fn compile(self, device: &wgpu::Device) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&format!("{self:?}")),
            source: wgpu::ShaderSource::Wgsl(self.source().into()),
        })
    }
}

/// The constants that Rust and WGSL must agree on, as WGSL.
fn shared_constants() -> String {
    let whole = [
        ("CURVE_FILMIC", ToneCurve::Filmic as u32),
        ("CURVE_CLIP", ToneCurve::Clip as u32),
        ("SHADING_VERTEX_COLORS", Shading::VertexColors as u32),
        ("SHADING_FALSE_COLOR", Shading::FalseColor as u32),
        ("SHADING_CLIPPED", Shading::Clipped as u32),
        ("PLACEMENT_FLOOR", Placement::Floor as u32),
        ("PLACEMENT_SOLID", Placement::Solid as u32),
        ("PLACEMENT_FLAT", Placement::Flat as u32),
        ("PLACEMENT_CHART", Placement::Chart as u32),
        ("MOST_FIELDS", MOST_FIELDS),
        ("NO_FIELD", NO_FIELD),
    ];
    let real = [
        ("HALF_MAX", HALF_MAX),
        ("KNEE", ToneCurve::KNEE),
        ("WHITENING", ToneCurve::WHITENING),
        ("FILMIC_MIDDLE", ToneCurve::FILMIC_MIDDLE),
        ("MIDDLE_GREY", MIDDLE_GREY),
        ("STOPS_PER_FALSE_COLOR", STOPS_PER_FALSE_COLOR),
        ("HORIZON_BAND", Ground::HORIZON_BAND),
        ("SUN_CONE_COSINE", Sun::CONE.cos()),
        ("SHADOW_MAP_SIZE", SHADOW_MAP_SIZE as f32),
        ("SOFT_SHADE_SIZE", SOFT_SHADE_SIZE as f32),
    ];
    let vector = |[x, y, z]: [f32; 3]| format!("vec3f({x:?}, {y:?}, {z:?})");
    let others = [
        ("LUMINANCE", vector(glam::Vec3::AXES.map(luminance))),
        ("FALSE_COLORS", format!("array({})", FALSE_COLORS.map(vector).join(", "))),
    ];
    let whole = whole.map(|(name, value)| (name, format!("{value}u")));
    let real = real.map(|(name, value)| (name, format!("{value:?}")));
    let mut text = String::new();
    for (name, value) in whole.into_iter().chain(real).chain(others) {
        writeln!(text, "const {name} = {value};").expect("a String takes any text");
    }
    text
}

/// Declares a struct that a shader reads. The tests below compare it with its WGSL namesake.
macro_rules! uniform {
    ($visibility:vis struct $name:ident { $($field:ident: $type:ty,)+ }) => {
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($field: $type,)+
        }

        #[cfg(test)]
        impl $name {
            /// Each field's name, offset and size.
            pub(crate) const FIELDS: &[(&str, usize, usize)] =
                &[$((stringify!($field), std::mem::offset_of!(Self, $field), size_of::<$type>())),+];
        }
    };
}
pub(crate) use uniform;

#[cfg(test)]
mod tests {
    use naga::back::{glsl, hlsl, msl, pipeline_constants, spv};
    use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

    use super::*;

    const ALL: &[Shader] = &[
        Shader::Sky(Mode::Cube),
        Shader::Sky(Mode::Strip),
        Shader::ShadedSky(Mode::Cube),
        Shader::ShadedSky(Mode::Strip),
        Shader::StripFromCube,
        Shader::Shadow,
        Shader::Surfaces,
        Shader::Gather,
        Shader::GatherBlend,
        Shader::Objects,
        Shader::FloorRays,
        Shader::FloorBlend,
        Shader::SoftShade,
    ];

    fn validated(shader: Shader) -> (naga::Module, ModuleInfo) {
        let source = shader.source();
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        (module, info)
    }

    #[test]
    fn every_shader_translates_for_every_backend() {
        for &shader in ALL {
            let (module, info) = validated(shader);
            let constants = module
                .overrides
                .iter()
                .map(|(_, constant)| (constant.name.clone().unwrap(), 1.0))
                .collect();
            let (module, info) =
                pipeline_constants::process_overrides(&module, &info, None, &constants).unwrap();

            // Metal 2.1 came with macOS 10.14, and is the first to have invariant positions.
            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let (source, translation) =
                msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(
                source.contains("vertex_main")
                    && translation.entry_point_names.iter().all(Result::is_ok),
                "{shader:?}"
            );
            assert!(!spv::write_vec(&module, &info, &Default::default(), None).unwrap().is_empty());
            hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
                .write(&module, &info, None)
                .unwrap();
            for entry in &module.entry_points {
                let options =
                    glsl::Options { version: glsl::Version::Desktop(330), ..Default::default() };
                let pipeline = glsl::PipelineOptions {
                    shader_stage: entry.stage,
                    entry_point: entry.name.clone(),
                    multiview: None,
                };
                glsl::Writer::new(
                    &mut String::new(),
                    &module,
                    &info,
                    &options,
                    &pipeline,
                    Default::default(),
                )
                .unwrap()
                .write()
                .unwrap();
            }
        }
    }

    #[test]
    #[ignore = "writes the joined shaders to WELKIN_WGSL, for scripts/validate-wgsl"]
    fn write_joined_sources() {
        let folder = std::path::PathBuf::from(std::env::var_os("WELKIN_WGSL").unwrap());
        for shader in ALL {
            std::fs::write(folder.join(format!("{shader:?}.wgsl")), shader.source()).unwrap();
        }
    }

    #[test]
    fn uniforms_match_their_wgsl_twins() {
        for (shader, name, fields) in crate::render::UNIFORM_TWINS {
            let module = validated(shader).0;
            let twin =
                module.types.iter().find(|(_, twin)| twin.name.as_deref() == Some(name)).unwrap().1;
            let naga::TypeInner::Struct { members, span } = &twin.inner else {
                panic!("{name} is not a struct")
            };
            let size = |member: &naga::StructMember| {
                module.types[member.ty].inner.size(module.to_ctx()) as usize
            };
            let found: Vec<_> = members
                .iter()
                .map(|member| {
                    (member.name.as_deref().unwrap(), member.offset as usize, size(member))
                })
                .collect();
            assert_eq!(found, fields);
            assert_eq!(*span as usize, fields.iter().map(|field| field.2).sum::<usize>());
        }
    }
}
