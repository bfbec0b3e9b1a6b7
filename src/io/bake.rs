//! A bake as the files that engines load.

use std::io::Write;
use std::path::{Path, PathBuf};

use glam::{DMat3, Mat3, Vec3};

use super::encode::{Encoder, FileLevels, cube_levels, texel_count};
use super::{
    FileKind, LightingJson, Outputs, Refusal, SaveError, TexelCoding, WriteOptions, encode_picture,
};
use crate::adjust::Adjusted;
use crate::bake::{Bake, brdf_table};
use crate::color::{Primaries, ToneCurve};
use crate::picture::Format;
use crate::progress::{Progress, Stage};
use crate::sky::{Description, OutOfRange, Projection, Range, Reprojection, Sky};

/// A scale of more stops than this, either way, is near the limits of a float itself.
const MOST_SCALE_STOPS: i32 = 120;
/// Making room for a sun may dim the rest of the sky to this, where half floats still have 7 bits.
const DIMMEST_SCALED: f32 = 1.0 / 131_072.0;

/// How a bake's cube maps are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BakeOptions {
    /// The skybox's face edge. `None` keeps the sky's detail, up to [`BakeOptions::USUAL_SKYBOX_SIZE`].
    pub skybox_size: Option<usize>,
    /// The texels of all three. `None` is half floats, but an 8-bit sky keeps an 8-bit skybox.
    pub pixels: Option<TexelCoding>,
    /// Supercompresses them.
    pub zstd: bool,
}

impl BakeOptions {
    /// The largest face edge that a skybox has by default. It is sharp on a 1080p screen.
    pub const USUAL_SKYBOX_SIZE: usize = 2048;

    /// Refuses what no sky could be baked with. `size` is the specular map's face edge.
    pub fn check(&self, size: usize) -> Result<(), SaveError> {
        let coding = self.write(self.pixels).coding_for(FileKind::Ktx2, Format::RgbHalf);
        let multiple = self.pixels.map_or(1, TexelCoding::block_edge);
        // The diffuse map and the usual sizes are powers of two.
        if let Some(coding) = self.pixels.filter(|_| multiple > 4) {
            return Err(Refusal::BakeBlocks(coding).into());
        }
        let coding = coding?;
        match self.skybox_size.into_iter().chain([size]).find(|size| !size.is_multiple_of(multiple))
        {
            Some(size) => Err(Refusal::PartialBlocks { coding, size, multiple }.into()),
            None => Ok(()),
        }
    }

    fn write(&self, pixels: Option<TexelCoding>) -> WriteOptions {
        WriteOptions { pixels, zstd: self.zstd, ..WriteOptions::default() }
    }
}

/// What had to be done to store a bake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SavedBake {
    /// The maps times this are the sky's light. It is 1 unless half floats cannot hold the sky.
    pub scale: f32,
    /// The sky's own primaries, if it had colours that sRGB's cannot show.
    pub clipped_from: Option<Primaries>,
    /// Whether the sky was transparent, and so was laid over [`Sky::BACKDROP`].
    pub is_over_backdrop: bool,
}

impl Bake {
    /// The files that [`Bake::save`] writes into `folder`.
    pub fn paths(folder: &Path) -> [PathBuf; 6] {
        [
            "skybox.ktx2",
            "specular.ktx2",
            "diffuse.ktx2",
            "brdf.ktx2",
            "lighting.json",
            "preview.png",
        ]
        .map(|name| folder.join(name))
    }

    /// Writes the bake and the sky that it was made from.
    pub fn save(
        &self,
        sky: impl Into<Adjusted>,
        folder: &Path,
        outputs: Outputs,
    ) -> Result<SavedBake, SaveError> {
        self.save_with(sky, folder, BakeOptions::default(), outputs, &Progress::default())
    }

    /// Like [`Bake::save`], with a choice of how the maps are stored, and a way to follow and cancel it.
    pub fn save_with(
        &self,
        sky: impl Into<Adjusted>,
        folder: &Path,
        options: BakeOptions,
        outputs: Outputs,
        progress: &Progress,
    ) -> Result<SavedBake, SaveError> {
        options.check(self.maps.specular.face_size())?;
        outputs.check_bake(folder)?;
        let mut adjusted = sky.into();
        let opaque = adjusted.sky.over_backdrop();
        let is_over_backdrop = opaque.is_some();
        adjusted.sky = opaque.unwrap_or(adjusted.sky);
        let curve = if adjusted.sky.is_hdr() { ToneCurve::default() } else { ToneCurve::Clip };
        let primaries = adjusted.sky.description().primaries;
        let clipped_from = adjusted.sky.exceeds_gamut(Primaries::SRGB).then_some(primaries);
        let (cubes, scale) = stored_at_one_scale(self.cube_maps(adjusted, options)?, progress)?;

        let files: Vec<(Encoder, FileLevels)> = cubes
            .into_iter()
            .map(|(map, cube)| {
                let encoder = Encoder::new(
                    &cube,
                    FileKind::Ktx2,
                    map.coding,
                    map.format,
                    options.write(Some(map.coding)),
                );
                (encoder, cube_levels(&if map.needs_mips { cube.with_mips() } else { cube }))
            })
            .collect();
        let counter = progress
            .counter(Stage::Writing, files.iter().map(|(_, levels)| texel_count(levels)).sum());
        let paths = Self::paths(folder);
        outputs.write_with(&paths, |index, writer| {
            let bytes = match index {
                0..3 => return files[index].0.write(&files[index].1, writer, &counter),
                3 => encode_picture(brdf_table(), FileKind::Ktx2, WriteOptions::default())?,
                4 => (serde_json::to_string_pretty(&LightingJson::new(self, scale))
                    .expect("it is plain data")
                    + "\n")
                    .into(),
                _ => encode_picture(&self.preview(curve), FileKind::Png, WriteOptions::default())?,
            };
            writer
                .write_all(&bytes)
                .map_err(|cause| SaveError::Io { path: paths[index].clone(), cause })
        })?;
        Ok(SavedBake { scale, clipped_from, is_over_backdrop })
    }

    /// The skybox, the specular map and the diffuse map, each with the sky that it is made of.
    fn cube_maps(
        &self,
        adjusted: Adjusted,
        options: BakeOptions,
    ) -> Result<[(MapRecipe, Sky); 3], SaveError> {
        let (sky, color) = (&adjusted.sky, adjusted.color(Primaries::SRGB));
        let is_within_white = !sky.is_hdr() && (color * Vec3::ONE).max_element() < 1.001;
        let coding = options.pixels.unwrap_or(TexelCoding::Half);
        if !is_within_white && !coding.format(true, false).is_hdr() {
            return Err(Refusal::BakeClips(coding).into());
        }
        let is_8_bit = is_within_white && matches!(sky.format(), Format::Rgb8 | Format::Rgba8);
        let skybox_coding =
            options.pixels.unwrap_or(if is_8_bit { TexelCoding::Eight } else { coding });
        let usual_size = sky.natural_width(Projection::Cube).min(BakeOptions::USUAL_SKYBOX_SIZE);
        let skybox = MapRecipe {
            size: options.skybox_size.unwrap_or(usual_size.next_multiple_of(coding.block_edge())),
            old_from_new: adjusted.old_from_new(),
            color,
            coding: skybox_coding,
            format: skybox_coding.format(!is_8_bit, false),
            needs_mips: true,
        };
        let lighting = |map: Sky| {
            let (size, format) = (map.face_size(), coding.format(true, false));
            (
                MapRecipe {
                    size,
                    old_from_new: DMat3::IDENTITY,
                    color: Mat3::IDENTITY,
                    coding,
                    format,
                    needs_mips: false,
                },
                map,
            )
        };
        Ok([
            (skybox, sky.top_level()),
            lighting(self.maps.specular.clone()),
            lighting(self.maps.diffuse.clone().into()),
        ])
    }
}

/// How one of a bake's cube maps is made.
#[derive(Clone, Copy)]
struct MapRecipe {
    size: usize,
    old_from_new: DMat3,
    color: Mat3,
    coding: TexelCoding,
    format: Format,
    needs_mips: bool,
}

impl MapRecipe {
    fn stored(self, source: &Sky, scale: f32, progress: &Progress) -> Result<Sky, SaveError> {
        let Self { size, old_from_new, coding, format, .. } = self;
        let color = self.color / scale;
        let typical =
            || source.typical_light().map(|light| light * (color * Vec3::ONE).max_element());
        if scale > 1.0 && typical().is_some_and(|light| light < DIMMEST_SCALED) {
            let misfit = OutOfRange { exposure_ev: 1.0 };
            return Err(SaveError::unexposed(coding, misfit));
        }
        let to =
            Reprojection { projection: Projection::Cube, width: size, old_from_new, color, format };
        let (cube, spread) = source.reprojected_within(&to, Range::Spread, progress)?;
        source
            .verdict(spread, color, format)
            .map_err(|misfit| SaveError::unexposed(coding, misfit))?;
        let description =
            Description { credits: cube.description().credits.clone(), ..Description::default() };
        Ok(cube.recolored(format, Mat3::IDENTITY).with_description(description))
    }
}

/// The maps, divided by a scale that they share. That is 1 if it can be.
fn stored_at_one_scale(
    maps: [(MapRecipe, Sky); 3],
    progress: &Progress,
) -> Result<(Vec<(MapRecipe, Sky)>, f32), SaveError> {
    let attempt = |scale: f32| {
        maps.iter()
            .map(|(map, source)| Ok((*map, map.stored(source, scale, progress)?)))
            .collect::<Result<Vec<_>, SaveError>>()
    };
    // Each failure names a scale that suits one map. Where those overshoot each other, a scale
    // between them may still do, as a sun can spread a little.
    let (mut stops, mut too_few, mut too_many) = (0, i32::MIN, i32::MAX);
    loop {
        let scale = (stops as f32).exp2();
        let (coding, more_stops) = match attempt(scale) {
            Err(SaveError::OutOfRange { coding, misfit, .. }) => {
                (coding, -misfit.exposure_ev as i32)
            }
            result => return Ok((result?, scale)),
        };
        if more_stops > 0 {
            too_few = stops;
        } else {
            too_many = stops;
        }
        let named = stops + more_stops;
        stops =
            if too_few < named && named < too_many { named } else { too_few.midpoint(too_many) };
        if stops == too_few || stops == too_many || stops.abs() > MOST_SCALE_STOPS {
            return Err(SaveError::NoScaleFits(coding));
        }
    }
}
