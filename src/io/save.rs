//! From a sky to files: reproject, fit the values to the format, lay out, encode.

use std::path::{Path, PathBuf};

use glam::{DMat3, Vec3};
use rayon::prelude::*;

use super::{FileKind, Outputs, SaveError, TexelCoding, WriteOptions, formats};
use crate::Named;
use crate::color::{Tone, ToneCurve};
use crate::cube::Face;
use crate::picture::{Format, Picture};
use crate::sky::{Engine, Layout, Projection, Reorientation, Sheet, Sky};

/// What to make of a sky. The defaults change as little as the output's name allows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conversion {
    /// The layout. `None` follows from the path, the engine, or the source.
    pub to: Option<Layout>,
    /// The face edge, or the width of a panorama or an octahedral map. `None` keeps the detail.
    pub size: Option<usize>,
    /// A turn or mirror of the whole sky.
    pub reorientation: Reorientation,
    /// The engine whose names and heading to use.
    pub engine: Option<Engine>,
    /// The exposure for any output, and the curve for HDR written as integers.
    pub tone: Tone,
    /// How to encode.
    pub write: WriteOptions,
}

/// A conversion whose options agree with each other and with the output's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    conversion: Conversion,
    format: FileKind,
    /// `None` keeps the source's.
    layout: Option<Layout>,
    paths: Vec<PathBuf>,
}

impl Conversion {
    /// Checks the options against `output`, in which `{face}` stands for each face's name.
    pub fn plan(&self, output: &Path) -> Result<Plan, SaveError> {
        let format = FileKind::for_output(output)?;
        let template = output.to_str().filter(|text| text.contains("{face}"));
        let implied =
            template.map(|_| Layout::Faces).or(format.is_texture().then_some(Layout::Cube));
        let layout = self.to.or(implied).or(self.engine.map(Engine::layout));
        let refusal = match layout {
            Some(Layout::Faces) if template.is_none() => {
                Some("six faces need {face} in the output's name, such as sky_{face}.png")
            }
            _ if template.is_some() && layout != Some(Layout::Faces) => {
                Some("{face} in the output's name goes only with --to faces")
            }
            Some(layout) if !layout.is_writable() => {
                Some("that layout is read but not written; use --to equirect")
            }
            Some(Layout::Cube) if !format.is_texture() && format != FileKind::Exr => {
                Some("--to cube needs a .ktx2, .dds or .exr output")
            }
            Some(layout) if self.engine.is_some() && layout.projection() != Projection::Cube => {
                Some("--for describes cube faces, not panoramas")
            }
            _ if template.is_none() && output.to_string_lossy().contains("{face}") => {
                Some("a name with {face} in it must be valid UTF-8")
            }
            _ if self.write.zstd && format != FileKind::Ktx2 => {
                Some("--zstd goes only with a .ktx2 output")
            }
            _ => None,
        };
        refusal.map_or(Ok(()), |reason| Err(SaveError::Options(reason)))?;
        // Any source will do: this only asks whether the format can hold the texels asked for.
        choose_pixels(format, self.write, Format::Rgb8)?;

        let name = |face: Face| self.engine.map_or(face.name(), |engine| engine.face_name(face));
        let paths = match template {
            Some(template) => {
                Face::each(|face| template.replace("{face}", name(face)).into()).into()
            }
            None => vec![output.into()],
        };
        Ok(Plan { conversion: *self, format, layout, paths })
    }
}

impl Plan {
    /// The files that it writes.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Converts a sky that was stored as `source`, and writes it. Returns notes for the user.
    pub fn run(
        &self,
        sky: Sky,
        source: Layout,
        outputs: Outputs,
    ) -> Result<Vec<String>, SaveError> {
        self.paths.iter().try_for_each(|path| outputs.check(path))?;
        let Conversion { size, reorientation, engine, tone, write, .. } = self.conversion;
        let layout = self.layout.unwrap_or(match source {
            Layout::Faces | Layout::Cube => Layout::Strip,
            other => other.nearest_writable(),
        });
        let pixels = choose_pixels(self.format, write, sky.format())?;
        let mut notes = losses(&sky, self.format, pixels, tone);

        let projection = layout.projection();
        let width = size.unwrap_or_else(|| sky.natural_width(projection));
        let old_from_new = reorientation.old_from_new()
            * engine.map_or(DMat3::IDENTITY, |engine| engine.old_from_new(projection));
        // Resampling rounds only once, and no more coarsely than the output does.
        let alpha = sky.format().has_alpha();
        let working = match pixels {
            _ if sky.is_hdr() => Format::RgbFloat,
            TexelCoding::Eight | TexelCoding::Bc7 if tone.exposure_ev == 0.0 => sky.format(),
            _ => Format::Rgb16,
        };
        let is_hdr = sky.is_hdr();
        let moved = sky
            .reprojected(projection, width, old_from_new, working.with_alpha(alpha))
            .map_err(SaveError::Size)?;
        drop(sky);
        let moved = match moved.levels() {
            _ if layout == Layout::Cube && self.format.is_texture() => moved.with_mips(),
            _ => moved.top_level(),
        };

        let stored = stored_format(pixels, alpha && holds_alpha(self.format, pixels));
        if is_hdr
            && stored.is_hdr()
            && moved.texels_above(stored.max_value() / tone.gain()).count > 0
        {
            check_room(&moved, stored.max_value() / tone.gain())?;
            notes
                .push(format!("light too bright for `{pixels}` was spread to neighbouring texels"));
        }
        let fitted = fit(moved, tone, stored);
        let sheet = if layout == Layout::Cube && !self.format.is_texture() {
            Some(Sheet::OPENEXR)
        } else {
            layout.sheet()
        };
        let sheet = sheet.map(|sheet| engine.map_or(sheet, |engine| sheet.in_order_of(engine)));
        let files: Vec<Vec<Vec<Picture>>> = match sheet {
            Some(sheet) => {
                vec![self.levels_of(sheet.join(&fitted.levels()[0]).map_err(SaveError::Size)?)]
            }
            None if layout == Layout::Cube => {
                vec![fitted.levels().iter().map(|level| level.faces().into()).collect()]
            }
            None => {
                fitted.pictures().iter().map(|picture| self.levels_of(picture.clone())).collect()
            }
        };
        drop(fitted);
        let encode = |(levels, path): (Vec<_>, &PathBuf)| {
            Ok((path.clone(), formats::write(&levels, self.format, pixels, write, Some(layout))?))
        };
        outputs.write(
            &files
                .into_par_iter()
                .zip(&self.paths)
                .with_max_len(1)
                .map(encode)
                .collect::<Result<Vec<_>, _>>()?,
        )?;
        Ok(notes)
    }

    /// One picture, with mip levels if it goes into a texture.
    fn levels_of(&self, picture: Picture) -> Vec<Vec<Picture>> {
        let halved = |level: &Picture| {
            let (width, height) = (level.width(), level.height());
            (self.format.is_texture() && width.max(height) > 1)
                .then(|| level.resized((width / 2).max(1), (height / 2).max(1)))
        };
        std::iter::successors(Some(picture), halved).map(|level| vec![level]).collect()
    }
}

/// The texels asked for, or the format's closest to the source's.
fn choose_pixels(
    format: FileKind,
    options: WriteOptions,
    source: Format,
) -> Result<TexelCoding, SaveError> {
    let writable = format.writable_pixels();
    let preferred: &[TexelCoding] = match source {
        _ if source.is_8_bit() => &[TexelCoding::Eight, TexelCoding::Half],
        _ if source.is_hdr() && format.is_texture() => &[TexelCoding::Half],
        _ if source.is_hdr() => &[],
        _ => &[TexelCoding::Sixteen],
    };
    let closest = preferred.iter().find(|pixels| writable.contains(pixels)).or(writable.first());
    match options.pixels.or(closest.copied()).unwrap_or(TexelCoding::Eight) {
        pixels if writable.contains(&pixels) => Ok(pixels),
        pixels => Err(SaveError::Pixels { format, pixels }),
    }
}

fn holds_alpha(format: FileKind, pixels: TexelCoding) -> bool {
    !matches!(format, FileKind::Jpeg | FileKind::Radiance)
        && !matches!(pixels, TexelCoding::Rgb9e5 | TexelCoding::Bc6h)
}

/// The format that the encoders take for `pixels`.
fn stored_format(pixels: TexelCoding, alpha: bool) -> Format {
    match pixels {
        TexelCoding::Eight | TexelCoding::Bc7 => Format::Rgb8.with_alpha(alpha),
        TexelCoding::Sixteen => Format::Rgb16.with_alpha(alpha),
        TexelCoding::Half | TexelCoding::Bc6h => Format::RgbaHalf,
        TexelCoding::Float => Format::RgbFloat.with_alpha(alpha),
        TexelCoding::Rgb9e5 => Format::Rgb9e5,
    }
}

/// What the output cannot carry over from the source.
fn losses(sky: &Sky, format: FileKind, pixels: TexelCoding, tone: Tone) -> Vec<String> {
    let mut notes = Vec::new();
    if sky.is_hdr() && !stored_format(pixels, false).is_hdr() {
        let Tone { exposure_ev, curve } = tone;
        notes.push(format!("tone-mapped from HDR ({curve} curve, exposure {exposure_ev}); .exr, .hdr and .ktx2 keep the full range"));
    }
    if !holds_alpha(format, pixels) && sky.pictures().iter().any(Picture::has_transparency) {
        notes.push("the output has no alpha channel, so transparency was dropped".into());
    }
    notes
}

/// Light above `limit` spreads to darker texels, and there must be enough of those to take it.
fn check_room(sky: &Sky, limit: f32) -> Result<(), SaveError> {
    if sky.brightness().mean.max_element() > limit / 2.0 {
        Err(SaveError::TooBright)
    } else {
        Ok(())
    }
}

/// Applies the exposure, and the curve where HDR becomes integers.
fn fit(sky: Sky, tone: Tone, format: Format) -> Sky {
    let curve = if sky.is_hdr() && !format.is_hdr() { tone.curve } else { ToneCurve::Clip };
    if tone.exposure_ev == 0.0 && curve == ToneCurve::Clip {
        return sky.stored_as(format);
    }
    let (gain, exposed) = (tone.gain(), if format.is_hdr() { Format::RgbaFloat } else { format });
    let peak = sky.brightness().peak * gain;
    let expose = |color: glam::Vec4| {
        curve.apply((color.truncate() * gain).min(Vec3::MAX), peak).extend(color.w)
    };
    sky.map_pictures(|picture| picture.mapped(exposed, expose)).stored_as(format)
}

/// Encodes an ordinary picture as it is, with no tone mapping and no mip levels.
pub fn encode_picture(
    picture: &Picture,
    format: FileKind,
    options: WriteOptions,
) -> Result<Vec<u8>, SaveError> {
    let pixels = choose_pixels(format, options, picture.format())?;
    let stored = stored_format(pixels, holds_alpha(format, pixels) && picture.has_transparency());
    formats::write(&[vec![picture.converted(stored)]], format, pixels, options, None)
}

/// Encodes a cube as half-float KTX2, with just the levels that it has.
pub fn encode_texture(cube: &Sky) -> Result<Vec<u8>, SaveError> {
    check_room(cube, Format::RgbaHalf.max_value())?;
    let levels: Vec<Vec<Picture>> = cube
        .stored_as(Format::RgbaHalf)
        .levels()
        .iter()
        .map(|level| level.faces().into())
        .collect();
    if levels.is_empty() {
        return Err(SaveError::Options("only a cube can be written as a cube texture"));
    }
    formats::write(&levels, FileKind::Ktx2, TexelCoding::Half, WriteOptions::default(), None)
}
