//! The shaders, each joined from files in `wgsl/`, and the Rust twins of their uniforms.

/// A shader module. Its entry points are `vertex_main` and, if it has one, `fragment_main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Shader {
    Cube,
    Strip,
    Shadow,
    Objects,
    Ground,
}

macro_rules! joined {
    ($($file:literal)+) => {
        concat!($(include_str!(concat!("../../wgsl/", $file, ".wgsl"))),+)
    };
}

impl Shader {
    #[doc(hidden)]
    pub fn source(self) -> &'static str {
        match self {
            Self::Cube => joined!("display" "skybox" "cube"),
            Self::Strip => joined!("display" "skybox" "strip"),
            Self::Shadow => joined!("display" "stage" "shadow"),
            Self::Objects => joined!("display" "stage" "light" "objects"),
            Self::Ground => joined!("display" "stage" "light" "ground"),
        }
    }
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
pub(super) use uniform;

#[cfg(test)]
mod tests {
    use naga::back::{glsl, hlsl, msl, pipeline_constants, spv};
    use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

    use super::*;

    const ALL: &[Shader] =
        &[Shader::Cube, Shader::Strip, Shader::Shadow, Shader::Objects, Shader::Ground];

    fn validated(shader: Shader) -> (naga::Module, ModuleInfo) {
        let module = naga::front::wgsl::parse_str(shader.source())
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(shader.source())));
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
            .validate(&module)
            .unwrap();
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

            let options = msl::Options { lang_version: (2, 0), ..Default::default() };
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
    fn uniforms_match_their_wgsl_twins() {
        use crate::render::{skybox, stage, target};
        for (shader, name, fields) in [
            (Shader::Cube, "Display", target::Display::FIELDS),
            (Shader::Cube, "Sky", skybox::Uniforms::FIELDS),
            (Shader::Objects, "Stage", stage::Uniforms::FIELDS),
        ] {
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
