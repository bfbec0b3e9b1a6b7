//! The command that `check` suggests for each fault.

use std::path::Path;

use welkin::io::{FileKind, Loaded};
use welkin::sky::{Engine, Finding, Layout, Projection, Reading};
use welkin::{Format, Sky};

use crate::args::{SkyArgs, quoted};

/// A command to run as it stands. It may end in a comment.
pub fn mend(finding: &Finding, source: &SkyArgs, loaded: Option<&Loaded>) -> String {
    let mut source = source.clone();
    let to_ktx2 = |source: &SkyArgs| convert(source, "", ".ktx2");
    match finding {
        Finding::Arrangement { repair, .. } => {
            // The repair starts from the stored faces, so it holds an engine's heading already.
            source.options.from.take_if(|from| matches!(from, Reading::Engine(_)));
            source.options.order = Some(*repair);
            source.options.as_is = false;
            rewrite(&source, loaded)
        }
        Finding::Seam(_) => rewrite(&source, loaded) + " --mend-seams",
        Finding::HalfOverflow(_) => as_halves(&to_ktx2(&source), loaded),
        Finding::MissingFaces(_) if loaded.is_some() => {
            rewrite(&source, loaded) + " --fill  # continues the other faces into the gap"
        }
        Finding::MissingFaces(_) => {
            format!("welkin check {}  # after adding the files", source.to_shell())
        }
        Finding::FaceSize(_) => {
            source.options.fit_faces |= loaded.is_none();
            rewrite(&source, loaded)
        }
        Finding::LevelSize(_) => {
            source.options.rebuild_mips = true;
            to_ktx2(&source)
        }
        Finding::BlockSize { size: [width, _], .. } => {
            let pixels =
                if loaded.is_some_and(|loaded| loaded.sky.is_hdr()) { "bc6h" } else { "bc7" };
            format!("{} --pixels {pixels} --size {}", to_ktx2(&source), width.next_multiple_of(4))
        }
        _ => rewrite(&source, loaded),
    }
}

/// Completes a conversion so that half floats hold the sky, on the grid that it has now.
fn as_halves(conversion: &str, loaded: Option<&Loaded>) -> String {
    let sky = loaded.map(|loaded| &loaded.sky);
    let layout = match sky.map(Sky::projection) {
        Some(Projection::Equirect) => Layout::Equirect,
        Some(Projection::Octahedral) => Layout::Octahedral,
        _ => Layout::Cube,
    };
    let rest = match sky.and_then(|sky| sky.try_stored_as(Format::RgbHalf).err()) {
        Some(misfit) => format!(" --exposure {}  # dims the sky until it fits", misfit.exposure_ev),
        None => "  # spreads the excess light to its neighbours".into(),
    };
    format!("{conversion} --to {layout} --pixels half{rest}")
}

/// The command that writes the sky again, in its own layout and format where that can be done.
fn rewrite(source: &SkyArgs, loaded: Option<&Loaded>) -> String {
    let Some(Loaded { sky, report }) = loaded else { return convert(source, "", ".ktx2") };
    let extension = match report.origin.file_format {
        FileKind::Ktx | FileKind::Ktx2 => ".ktx2",
        FileKind::Dds => ".dds",
        FileKind::Radiance => ".hdr",
        _ if sky.is_hdr() => ".exr",
        _ => ".png",
    };
    let command = match report.layout {
        Layout::Faces => convert(source, "/{face}", extension),
        layout => format!("{} --to {}", convert(source, "", extension), layout.nearest_writable()),
    };
    let is_loadable = |engine: &Engine| {
        let kind = FileKind::from_extension(Path::new(&format!("sky{extension}")));
        kind.is_some_and(|kind| engine.preset(kind, Some(report.layout)).is_ok())
    };
    match report.engine.filter(is_loadable) {
        Some(engine) => format!("{command} --for {engine}"),
        None => command,
    }
}

/// Writes to `mended`, or to `mended-2` and so on where that name is taken.
fn convert(source: &SkyArgs, inside: &str, extension: &str) -> String {
    let is_free = |stem: &String| {
        !Path::new(&if inside.is_empty() { format!("{stem}{extension}") } else { stem.clone() })
            .exists()
    };
    let numbered = (2..).map(|number| format!("mended-{number}"));
    let stem =
        std::iter::once("mended".to_owned()).chain(numbered).find(is_free).unwrap_or_default();
    format!(
        "welkin convert {} -o {}",
        source.to_shell(),
        quoted(&format!("{stem}{inside}{extension}"))
    )
}
