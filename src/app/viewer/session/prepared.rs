//! A sky made ready to draw. This is the slow part of showing one, so workers do it.

use std::sync::Arc;

use crate::viewer::daylight::Daylight;
use welkin::adjust::Adjustments;
use welkin::bake::Bake;
use welkin::progress::{Cancelled, Progress};
use welkin::sky::Seams;
use welkin::{Cubemap, Format, Gpu, Mode, Sky, SkyLevels, SkyTexture};

use super::histogram::Histogram;

/// The faces of a 16K panorama. Larger ones, in memory and on the GPU, would fill a laptop of 8 GB.
const LARGEST_FACE_SIZE: usize = 4096;
/// A bake of this size takes milliseconds, so one comes with every sky. The full one follows.
const QUICK_BAKE_SIZE: usize = 64;

/// Where a worker uploads a sky, so that the window's thread need not.
#[derive(Clone)]
pub struct Destination {
    pub gpu: Gpu,
    pub mode: Mode,
}

/// Whether something is a stand-in, to be replaced once there is time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Coarse,
    Full,
}

/// The edits that take a new texture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TextureEdits {
    pub retouching: Adjustments,
    pub clear: Option<Daylight>,
}

#[derive(Clone)]
pub struct Prepared {
    /// The compositor tells by the address whether it has these on its device, and the bake too.
    pub levels: Arc<SkyLevels>,
    pub detail: Detail,
    pub edits: TextureEdits,
    /// A line for each adjustment in them that changed nothing.
    pub notes: Vec<String>,
    pub bake: Arc<Bake>,
    pub bake_detail: Detail,
    pub seams: Arc<Seams>,
    pub histogram: Histogram,
    uploaded: Option<(Gpu, SkyTexture)>,
}

impl Prepared {
    pub fn new(
        sky: &Sky,
        detail: Detail,
        destination: Option<Destination>,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let levels = SkyLevels::with_progress(sky, LARGEST_FACE_SIZE, progress)?;
        let upload = |Destination { gpu, mode }| {
            let texture = SkyTexture::new(&gpu.device, &gpu.queue, levels.clone());
            texture.upload(mode);
            (gpu, texture)
        };
        let (uploaded, (bake, (seams, histogram))) = rayon::join(
            || destination.map(upload),
            || {
                let measure = || (Seams::new(&levels.levels()[0]), Histogram::of(&levels));
                rayon::join(|| quick_bake(&levels), measure)
            },
        );
        Ok(Self {
            levels: Arc::new(levels),
            detail,
            edits: TextureEdits::default(),
            notes: Vec::new(),
            bake: Arc::new(bake),
            bake_detail: Detail::Coarse,
            seams: Arc::new(seams),
            histogram,
            uploaded,
        })
    }

    pub fn set_full_bake(&mut self, bake: Bake) {
        self.bake = Arc::new(bake);
        self.bake_detail = Detail::Full;
    }

    /// The sky on this device, which is a new one if the last was lost.
    pub fn texture(&mut self, gpu: &Gpu) -> SkyTexture {
        self.uploaded.take_if(|(uploaded_to, _)| uploaded_to.device != gpu.device);
        let upload = || SkyTexture::new(&gpu.device, &gpu.queue, SkyLevels::clone(&self.levels));
        self.uploaded.get_or_insert_with(|| (gpu.clone(), upload())).1.clone()
    }
}

fn quick_bake(levels: &SkyLevels) -> Bake {
    let small = Sky::from(levels.at_most(2 * QUICK_BAKE_SIZE)[0].clone());
    let light = small.recolored(Format::RgbFloat, glam::Mat3::IDENTITY * levels.scale());
    Bake::new(&light, QUICK_BAKE_SIZE).expect("the quick size is within the limits")
}

/// A small cube that reads only a few of the sky's texels, so it is quick however large the sky is.
pub fn sparse_copy(sky: &Sky, face_size: usize) -> Sky {
    if sky.face_size() <= face_size {
        return sky.clone();
    }
    let format = if sky.is_hdr() { Format::RgbaFloat } else { Format::Rgba8 };
    let nearest = |direction: glam::Vec3| sky.get(sky.texel_toward(direction.as_dvec3()));
    match Cubemap::from_fn(face_size, format, nearest) {
        Ok(cube) => Sky::from(cube).with_description(sky.description().clone()),
        Err(_) => sky.clone(),
    }
}
