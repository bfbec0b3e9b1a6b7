//! A panorama that is too large to hold. The sky holds a smaller copy, and reads this again when
//! more detail is asked of it.

use std::fmt::Debug;
use std::sync::Arc;

use super::{Grid, Projection, ReprojectError, Sky};
use crate::picture::Format;

/// The rows of a panorama, as they would be in a [`Sky`].
pub(crate) trait Rows: Debug + Send + Sync {
    fn size(&self) -> [usize; 2];

    fn format(&self) -> Format;

    /// Fills `bytes` with whole rows, from `top` on.
    fn read(&self, top: usize, bytes: &mut [u8]) -> std::io::Result<()>;
}

#[derive(Clone, Debug)]
pub(super) struct Original {
    rows: Arc<dyn Rows>,
    /// As [`Brightness::peak`](super::Brightness::peak). The smaller copy's is lower.
    pub peak: f32,
}

impl Original {
    pub fn grid(&self) -> Grid {
        let [width, height] = self.rows.size();
        Grid { projection: Projection::Equirect, width, height }
    }

    pub fn format(&self) -> Format {
        self.rows.format()
    }

    pub fn read(&self, top: usize, bytes: &mut [u8]) -> Result<(), ReprojectError> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.rows.read(top, bytes).map_err(|cause| ReprojectError::Reread(cause.kind()))
    }
}

impl Sky {
    /// This panorama, as a smaller copy of `rows`.
    pub(crate) fn with_original(self, rows: Arc<dyn Rows>, peak: f32) -> Self {
        Self { original: Some(Original { rows, peak }), survey: Arc::default(), ..self }
    }

    /// Whether it holds a smaller copy of its file. [`Sky::natural_width`] is then that of the file,
    /// and a reprojection reads the file again if it needs the detail.
    pub fn is_reduced(&self) -> bool {
        self.original.is_some()
    }

    /// The sky with just the detail that it holds.
    pub fn as_held(self) -> Self {
        Self { original: None, ..self }
    }

    /// The sky [as held](Sky::as_held), unless a result of this width needs more detail than that.
    pub fn with_detail_for(self, projection: Projection, width: usize) -> Self {
        if self.original_for(projection, width).is_some() { self } else { self.as_held() }
    }

    /// The original, if a result of this width needs it.
    pub(super) fn original_for(&self, projection: Projection, width: usize) -> Option<&Original> {
        self.original.as_ref().filter(|_| width > self.grid().natural_width(projection))
    }
}

#[cfg(test)]
mod tests {
    use glam::{DMat3, Mat3, Vec4};

    use super::*;
    use crate::picture::Picture;
    use crate::progress::Progress;
    use crate::sky::Reprojection;

    impl Rows for Picture {
        fn size(&self) -> [usize; 2] {
            [self.width(), self.height()]
        }

        fn format(&self) -> Format {
            self.format()
        }

        fn read(&self, top: usize, bytes: &mut [u8]) -> std::io::Result<()> {
            bytes.copy_from_slice(&self.bytes()[top * self.row_bytes()..][..bytes.len()]);
            Ok(())
        }
    }

    #[test]
    fn streaming_gives_the_texels_that_holding_gives() {
        let noise = |x: usize, y: usize| Vec4::splat(((x * 7919 + y * 104_729) % 97) as f32 / 97.0);
        let picture = Picture::zeroed(2400, 1200, Format::RgbFloat).painted(noise);
        let whole = Sky::equirect(picture.clone());
        let reduced =
            Sky::equirect(picture.resized(600, 300)).with_original(Arc::new(picture), 1.0);
        assert_eq!(reduced.natural_width(Projection::Cube), 600);

        let tilted = DMat3::from_rotation_x(0.7);
        for (projection, width, old_from_new) in [
            (Projection::Cube, 600, DMat3::IDENTITY),
            (Projection::Octahedral, 500, tilted),
            (Projection::Equirect, 1000, tilted),
            (Projection::Equirect, 2400, DMat3::IDENTITY),
        ] {
            let to = Reprojection {
                projection,
                width,
                old_from_new,
                color: Mat3::IDENTITY * 2.0,
                format: Format::RgbFloat,
            };
            let [held, streamed] = [&whole, &reduced]
                .map(|sky| sky.reprojected_with(&to, &Progress::default()).unwrap());
            assert!(held == streamed, "{projection:?} {width}");
        }
    }
}
