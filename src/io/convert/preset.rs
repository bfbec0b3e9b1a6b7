//! The files that each engine loads. Its names and heading are in [`Engine`]'s own table.

use std::fmt;

use crate::io::FileKind::{self, Dds, Exr, Jpeg, Ktx2, Png, Radiance, Tga, Tiff, WebP};
use crate::io::TexelCoding::{self, *};
use crate::picture::Format;
use crate::sky::Engine;
use crate::sky::Layout::{self, Cross, Cube, Equirect, Faces, Grid, Row, Strip};

/// One way to store a sky that an engine loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// The layout.
    pub layout: Layout,
    /// The kinds of file, the most usual first.
    pub kinds: &'static [FileKind],
    /// The codings that it takes, where the kind of file has them. Empty for all but a gain map.
    codings: &'static [TexelCoding],
    sizes: Sizes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sizes {
    Any,
    AboveOne,
    PowersOfTwo,
}

impl Preset {
    const fn new(layout: Layout, kinds: &'static [FileKind]) -> Self {
        Self { layout, kinds, codings: &[], sizes: Sizes::Any }
    }

    const fn only(self, codings: &'static [TexelCoding]) -> Self {
        Self { codings, ..self }
    }

    const fn sized(self, sizes: Sizes) -> Self {
        Self { sizes, ..self }
    }

    /// The codings of `kind` that the engine takes.
    pub fn codings(&self, kind: FileKind) -> impl Iterator<Item = TexelCoding> {
        let is_taken = |coding: &TexelCoding| {
            self.codings.contains(coding) || (self.codings.is_empty() && *coding != GainMap)
        };
        kind.codings().iter().copied().filter(is_taken)
    }

    /// The coding that it takes that loses least of a source. `usual` wins if it is taken.
    pub(super) fn coding(&self, kind: FileKind, usual: TexelCoding, source: Format) -> TexelCoding {
        let keeps_range =
            |coding: &TexelCoding| coding.format(true, false).is_hdr() == source.is_hdr();
        let same = self.codings(kind).find(|&coding| coding == usual);
        let plain = || self.codings(kind).filter(|coding| coding.is_built() && *coding != GainMap);
        same.or(plain().find(keeps_range)).or(plain().next()).unwrap_or(usual)
    }

    /// The least size that it takes, from `size` up.
    pub(super) fn size_from(&self, size: usize) -> usize {
        match self.sizes {
            Sizes::Any => size,
            Sizes::AboveOne => size.max(2),
            Sizes::PowersOfTwo => size.next_power_of_two(),
        }
    }
}

impl Engine {
    /// What it loads, the most usual first.
    pub fn presets(self) -> Vec<Preset> {
        const FOR_BROWSERS: &[FileKind] = &[Png, Jpeg, WebP];
        const FOR_UNITY: &[FileKind] = &[Radiance, Exr, Png, Jpeg, Tga, Tiff];
        const FOR_GODOT: &[FileKind] = &[Radiance, Exr, Png, Jpeg, WebP, Tga];
        let preset = Preset::new;
        match self {
            // It takes a 16-bit PNG for linear, and quits on a DDS with the newer header.
            Self::Bevy => vec![
                preset(Cube, &[Ktx2]).sized(Sizes::AboveOne),
                preset(Cube, &[Dds]).only(&[Eight, Half]).sized(Sizes::AboveOne),
                preset(Strip, &[Png, Jpeg]).only(&[Eight]).sized(Sizes::AboveOne),
                preset(Faces, &[Png, Jpeg]).only(&[Eight]).sized(Sizes::AboveOne),
            ],
            // It loads any other KTX2 cube as one flat face.
            Self::ThreeJs => vec![
                preset(Equirect, &[Radiance, Exr, Png, Jpeg, WebP])
                    .only(&[Eight, Sixteen, Half, Float, GainMap]),
                preset(Faces, &[Png, Jpeg, WebP, Radiance]).only(&[Eight, Sixteen, Float]),
                preset(Cube, &[Ktx2]).only(&[Bc7]),
                preset(Cube, &[Dds]).only(&[Eight, Bc6h]),
            ],
            Self::Babylon => vec![
                preset(Equirect, &[Radiance, Png, Jpeg, WebP]),
                preset(Faces, FOR_BROWSERS),
                preset(Cube, &[Dds]).only(&[Eight, Half, Float]),
            ],
            Self::Godot => vec![preset(Equirect, FOR_GODOT), preset(Cube, &[Dds])],
            Self::Unity => {
                [Equirect, Faces, Strip, Row, Cross].map(|layout| preset(layout, FOR_UNITY)).into()
            }
            Self::Unreal => vec![
                preset(Equirect, &[Radiance]),
                preset(Cube, &[Dds]).only(&[Eight, Half]).sized(Sizes::PowersOfTwo),
            ],
            Self::Blender => vec![preset(Equirect, &[Radiance, Exr, Png, Jpeg, WebP, Tga, Tiff])],
            Self::Quake => vec![preset(Faces, &[Tga, Png, Jpeg]).only(&[Eight])],
            Self::Roblox => vec![preset(Faces, &[Png, Jpeg, Tga]).only(&[Eight])],
            Self::Minecraft => vec![preset(Faces, &[Png]).only(&[Eight])],
            Self::OptiFine => vec![preset(Grid, &[Png]).only(&[Eight])],
        }
    }

    /// The preset for a kind of file, in `layout` if that is given, and otherwise in one file.
    pub fn preset(self, kind: FileKind, layout: Option<Layout>) -> Result<Preset, Unloadable> {
        let has_layout = |preset: &Preset| {
            layout.map_or(preset.layout != Faces, |layout| preset.layout == layout)
        };
        let presets = self.presets();
        if let Some(preset) =
            presets.iter().find(|preset| has_layout(preset) && preset.kinds.contains(&kind))
        {
            return Ok(*preset);
        }
        // The nearest that works keeps the layout, or else the kind of file.
        let nearest = presets.iter().find(|preset| layout.is_some() && has_layout(preset));
        let nearest = nearest
            .or(presets.iter().find(|preset| preset.kinds.contains(&kind)))
            .unwrap_or(&presets[0]);
        let instead = if nearest.kinds.contains(&kind) { kind } else { nearest.kinds[0] };
        Err(Unloadable::File { engine: self, kind, layout, instead: (instead, nearest.layout) })
    }
}

/// Something that an engine cannot load, with the nearest thing that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unloadable {
    /// This kind of file, in this layout.
    File {
        /// The engine.
        engine: Engine,
        /// The kind of file.
        kind: FileKind,
        /// The layout, or `None` for any in one file.
        layout: Option<Layout>,
        /// What it loads.
        instead: (FileKind, Layout),
    },
    /// These texels, in this kind of file.
    Coding {
        /// The engine.
        engine: Engine,
        /// The kind of file.
        kind: FileKind,
        /// The texels.
        coding: TexelCoding,
        /// What it loads.
        instead: TexelCoding,
    },
    /// This size.
    Size {
        /// The engine.
        engine: Engine,
        /// The size.
        size: usize,
        /// What it loads.
        instead: usize,
    },
    /// Options of the usual bake, for an engine that takes another.
    BakeOptions(Engine),
}

impl fmt::Display for Unloadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { engine, kind, layout: Some(layout), .. } => {
                write!(f, "{engine} does not load a sky from {kind} in the `{layout}` layout")
            }
            Self::File { engine, kind, .. } => {
                write!(f, "{engine} does not load a sky from one {kind} file")
            }
            Self::Coding { engine, kind, coding, .. } => {
                write!(f, "{engine} does not load a sky from {kind} with `{coding}` texels")
            }
            Self::Size { engine, size, .. } => {
                write!(f, "{engine} does not load a sky of size {size}")
            }
            Self::BakeOptions(engine) => {
                write!(f, "a bake for {engine} has no choice of texels, compression or skybox size")
            }
        }
    }
}

impl std::error::Error for Unloadable {}
