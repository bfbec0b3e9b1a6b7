//! Advice on reading and writing files.

use std::error::Error;
use std::path::Path;

use welkin::Named;
use welkin::io::{
    ConversionNote, FileKind, ForeignFormat, LoadError, Problem, ReadNote, Refusal, SaveError,
    TexelCoding,
};

use super::list;

/// The way out of one error of a chain.
pub fn advise(error: &(dyn Error + 'static)) -> Option<String> {
    if let Some(LoadError { path, problem }) = error.downcast_ref() {
        return match problem {
            Problem::Io(_) => Some("check the path and its permissions".into()),
            Problem::Profile(_) => Some("--transfer srgb ignores the profile".into()),
            Problem::Foreign(format) => Some(conversion_command(*format, path)),
            _ => None,
        };
    }
    if let Some(refusal) = error.downcast_ref() {
        return for_refusal(refusal);
    }
    Some(match error.downcast_ref()? {
        SaveError::Refused(refusal) => return for_refusal(refusal),
        SaveError::NotBuilt(_) => "ASTC needs a C++ compiler, so it is a feature: install with `cargo install --path . --locked --features astc`".into(),
        SaveError::TooLong { .. } => "give a smaller --size, or choose another format".into(),
        SaveError::OutOfRange { misfit, exposure_ev, may_use_floats, .. } => {
            let or_floats = if *may_use_floats { ", and --pixels float keeps it as it is" } else { "" };
            format!("it fits with --exposure {}{or_floats}", exposure_ev + misfit.exposure_ev)
        }
        SaveError::NoScaleFits(_) => "use --sun remove and add the sun as a light, or use --pixels float".into(),
        SaveError::WouldReplaceInput(_) => "choose another output".into(),
        SaveError::ReadOnly(_) => "make it writable, or choose another output".into(),
        SaveError::NotFromBake(_) => "move it away, or choose another folder".into(),
        _ => return None,
    })
}

fn for_refusal(refusal: &Refusal) -> Option<String> {
    Some(match *refusal {
        Refusal::Coding(_, coding) => {
            let kinds = extensions(|kind| kind.codings().contains(&coding));
            format!("--pixels {coding} goes with {kinds}")
        }
        Refusal::Layout(_, layout) => match extensions(|kind| kind.can_write(layout)) {
            none if none.is_empty() => "that layout is only read, so use --to equirect".into(),
            kinds => format!("--to {layout} goes with {kinds}"),
        },
        Refusal::NamesNeedFaces(_) => "it goes only with --to faces".into(),
        Refusal::Unloadable(unloadable) => super::engines::instead_of(unloadable),
        Refusal::Zstd(_) => format!("--zstd goes only with {}", extensions(FileKind::has_zstd)),
        Refusal::PartialBlocks { size, multiple, .. } => {
            format!("use --size {}", size.next_multiple_of(multiple))
        }
        _ => return None,
    })
}

fn extensions(is_wanted: impl Fn(FileKind) -> bool) -> String {
    list(
        FileKind::writable()
            .filter(|&kind| is_wanted(kind))
            .map(|kind| format!(".{}", kind.extension())),
    )
}

/// A command that makes a file that is read, beside the one at `path`.
fn conversion_command(format: ForeignFormat, path: &Path) -> String {
    let beside = |ending: &str| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        quoted(&path.with_file_name(format!("{stem}-converted.{ending}")))
    };
    let (input, png) = (quoted(path), beside("png"));
    match format {
        ForeignFormat::Htj2kExr | ForeignFormat::ChromaExr | ForeignFormat::Pfm => {
            format!(
                "convert it with OpenImageIO: `oiiotool {input} --compression zip -o {}`",
                beside("exr")
            )
        }
        ForeignFormat::ArithmeticJpeg => {
            format!(
                "convert it with no loss: `jpegtran -copy all -outfile {} {input}`",
                beside("jpg")
            )
        }
        ForeignFormat::Video => {
            format!("take one frame of it: `ffmpeg -i {input} -frames:v 1 {png}`")
        }
        ForeignFormat::Vtf => "export it as TGA or PNG with a tool such as VTFEdit".into(),
        _ => format!(
            "convert it on a Mac with `sips -s format png {input} --out {png}`, or elsewhere with `magick {} {png}`",
            first_picture(format, path)
        ),
    }
}

/// ImageMagick would write each layer or frame to a file of its own.
fn first_picture(format: ForeignFormat, path: &Path) -> String {
    let mut name = path.as_os_str().to_owned();
    if matches!(format, ForeignFormat::Photoshop | ForeignFormat::Gif) {
        name.push("[0]");
    }
    quoted(name.as_ref())
}

/// A path as one word of a command, and never as an option.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    shlex::try_quote(&text).map_or(text.clone(), Into::into)
}

pub fn read_note(note: &ReadNote) -> String {
    match note {
        ReadNote::LinearEightBit => {
            format!("{note}; if the sky looks washed out, use --transfer srgb")
        }
        _ => note.to_string(),
    }
}

pub fn conversion_note(note: &ConversionNote) -> String {
    let advice = match *note {
        ConversionNote::ToneMapped { .. } => format!(
            "the full range is kept by {}, and by .jpg with --pixels {}",
            extensions(|kind| kind.codings().contains(&TexelCoding::Float)),
            TexelCoding::GainMap.name(),
        ),
        ConversionNote::WrittenAsFloats { exposure_ev } => {
            format!("with --exposure {exposure_ev} it would be half the size")
        }
        ConversionNote::HighlightsClipped { .. } => {
            "with --sun remove, a sun becomes a light that keeps all its strength".into()
        }
        ConversionNote::BlocksRoundLights(_) => {
            format!("with --pixels {} they are much smaller", TexelCoding::Astc.name())
        }
        ConversionNote::FacesInRadiance(_) => "use --to equirect for them".into(),
        _ => return note.to_string(),
    };
    format!("{note}; {advice}")
}
