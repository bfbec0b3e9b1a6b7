//! A bake as the files that engines load.

use std::path::{Path, PathBuf};

use glam::Mat3;

use super::{
    FileKind, LightingJson, Outputs, SaveError, TexelCoding, WriteOptions, encode_picture,
    encode_texture,
};
use crate::adjust::Adjusted;
use crate::bake::{Bake, brdf_table, cube_of};
use crate::color::{Primaries, ToneCurve};
use crate::picture::Format;
use crate::progress::Progress;
use crate::sky::{OutOfRange, Sky};

/// What had to be done to store a bake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SavedBake {
    /// The maps times this are the sky's light. It is 1 unless half floats cannot hold the sky.
    pub scale: f32,
    /// The sky's own primaries, if it had colours that sRGB's cannot show.
    pub clipped_from: Option<Primaries>,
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
        outputs.check_bake(folder)?;
        let adjusted = sky.into();
        let curve = if adjusted.sky.is_hdr() { ToneCurve::default() } else { ToneCurve::Clip };
        let primaries = adjusted.sky.description().primaries;
        let clipped_from = adjusted.sky.exceeds_gamut(Primaries::SRGB).then_some(primaries);
        let textures = || {
            let skybox = cube_of(
                &adjusted,
                adjusted.sky.face_size(),
                Format::RgbFloat,
                &Progress::default(),
            )?;
            drop(adjusted);
            let maps = [
                Sky::from(skybox).with_mips(),
                self.maps.specular.clone(),
                self.maps.diffuse.clone().into(),
            ];
            as_halves(&maps).map_err(|misfit| SaveError::OutOfRange {
                coding: TexelCoding::Half,
                misfit,
                exposure_ev: 0.0,
            })
        };
        let (textures, preview) = rayon::join(textures, || {
            encode_picture(&self.preview(curve), FileKind::Png, WriteOptions::default())
        });
        let (maps, scale) = textures?;
        let json = serde_json::to_string_pretty(&LightingJson::new(self, scale))
            .expect("it is plain data");
        let mut contents = maps
            .iter()
            .map(|map| encode_texture(map, WriteOptions::default()))
            .collect::<Result<Vec<_>, _>>()?;
        contents.extend([
            encode_picture(brdf_table(), FileKind::Ktx2, WriteOptions::default())?,
            (json + "\n").into(),
            preview?,
        ]);
        outputs.write(&Self::paths(folder).into_iter().zip(contents).collect::<Vec<_>>())?;
        Ok(SavedBake { scale, clipped_from })
    }
}

/// The maps in half floats, divided by a scale that they share. That is 1 if it can be.
fn as_halves(maps: &[Sky]) -> Result<(Vec<Sky>, f32), OutOfRange> {
    let attempt = |scale: f32| {
        let stored = |map: &Sky| {
            map.recolored(map.format(), Mat3::IDENTITY / scale).try_stored_as(Format::RgbaHalf)
        };
        maps.iter().map(stored).collect::<Result<_, _>>().map(|stored| (stored, scale))
    };
    // Each failure names the exposure that suits one map, and the next may need more.
    let (mut scale, mut result) = (1.0, attempt(1.0));
    for _ in maps {
        let Err(misfit) = result else { break };
        scale /= misfit.exposure_ev.exp2();
        result = attempt(scale);
    }
    result
}
