//! Comparing two skies of any layouts and sizes.

use std::sync::LazyLock;

use glam::{DMat3, Mat3, Vec3, Vec4};

use crate::camera::Heading;
use crate::color::{Primaries, ToneCurve, luminance, srgb_from_linear};
use crate::cube::CUBE_FROM_WORLD;
use crate::picture::{Format, Picture};
use crate::progress::Progress;
use crate::sky::{Projection, Reorientation, ReprojectError, Reprojection, Sky, Sun};

/// Skies that differ at all get at most this PSNR, so that it stays a number.
const HIGHEST_PSNR_DB: f64 = 120.0;
/// Turns are tried on cubes of this edge, which forgive resampling and compression.
const THUMBNAIL_SIZE: usize = 32;
/// A turn explains the difference if it gains this much, and then matches at least so well.
const TURN_GAIN_DB: f64 = 10.0;
const TURN_MATCH_DB: f64 = 28.0;
/// A transparent sky is compared as it shows over this grey.
const BACKDROP: f32 = 0.18;
/// The widest picture of the differences.
const PICTURE_WIDTH: usize = 2048;
/// A difference of this many levels is white in that picture.
const WHITE_AT_LEVELS: f32 = 64.0;

/// How a second sky differs from a first.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The peak signal-to-noise ratio of the 8-bit levels that a display would show, weighted by
    /// solid angle, at the smaller sky's size. `None` if the two are equal.
    pub psnr_db: Option<f64>,
    /// The second's total light over the first's. `None` if only the first is black.
    pub light_ratio: Option<f32>,
    /// Each sky's sun.
    pub suns: [Option<Sun>; 2],
    /// Where they differ most, unless they are equal.
    pub worst: Option<Worst>,
    /// The quarter turns or mirror that make the second out of the first, if any do.
    pub turn: Option<Reorientation>,
    /// Each texel's squared differences, in levels.
    squares: Sky,
}

/// The place where two skies differ most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Worst {
    /// The view that looks at it.
    pub heading: Heading,
    /// The largest difference of any texel, in 8-bit levels.
    pub levels: f32,
}

impl Comparison {
    /// Compares two skies.
    pub fn new(first: &Sky, second: &Sky, progress: &Progress) -> Result<Self, ReprojectError> {
        let skies = [first, second];
        let display = Display::for_skies(skies);
        // A cube's texels are the more even, so it sets the grid between skies of one size.
        let coarser = skies
            .into_iter()
            .min_by_key(|sky| (sky.face_size(), sky.projection() != Projection::Cube));
        let (projection, width) = coarser
            .map_or((Projection::Cube, 1), |sky| (sky.projection(), sky.pictures()[0].width()));
        let [a, b] = on_one_grid(skies, projection, width, progress)?;
        let (squares, is_equal) = (display.squared_differences(&a, &b), are_equal(&a, &b));

        let lights = skies.map(|sky| luminance(sky.brightness().mean));
        let toward_worst = || (CUBE_FROM_WORLD * squares.brightest_cube_direction()).as_vec3();
        let worst = || Worst {
            heading: Heading::toward(toward_worst()),
            levels: squares.brightness().peak.sqrt(),
        };
        let thumbnails =
            on_one_grid([&a, &b], Projection::Cube, THUMBNAIL_SIZE.min(a.face_size()), progress)?;
        Ok(Self {
            psnr_db: (!is_equal).then(|| psnr_db(&squares)),
            light_ratio: if lights[0] == lights[1] {
                Some(1.0)
            } else {
                Some(lights[1] / lights[0]).filter(|ratio| ratio.is_finite())
            },
            suns: skies.map(Sun::find),
            worst: (!is_equal).then(worst),
            turn: find_turn(&thumbnails, &display)?,
            squares,
        })
    }

    /// The second sun's strength over the first's, if both skies have one.
    pub fn sun_ratio(&self) -> Option<f32> {
        Some(self.suns[1]?.strength() / self.suns[0]?.strength())
    }

    /// The angle between the suns, if both skies have one.
    pub fn sun_angle_deg(&self) -> Option<f32> {
        let chord = self.suns[0]?.direction.distance(self.suns[1]?.direction);
        Some(2.0 * (chord / 2.0).min(1.0).asin().to_degrees())
    }

    /// A panorama of the differences: black where there are none, then blue, red, yellow, and white
    /// from 64 levels on.
    pub fn picture(&self) -> Result<Picture, ReprojectError> {
        let width = self.squares.natural_width(Projection::Equirect).min(PICTURE_WIDTH);
        let panorama = self.squares.reprojected(
            Projection::Equirect,
            width,
            DMat3::IDENTITY,
            Format::RgbFloat,
        )?;
        let ramp = [
            Vec3::ZERO,
            Vec3::new(0.02, 0.05, 0.6),
            Vec3::new(0.8, 0.02, 0.02),
            Vec3::new(1.0, 0.8, 0.0),
            Vec3::ONE,
        ];
        Ok(panorama.pictures()[0].mapped(Format::Rgb8, |squares| {
            let levels = squares.truncate().max_element().sqrt();
            // The square root leaves room for the small differences, which are the usual ones.
            let place = (levels / WHITE_AT_LEVELS).sqrt().min(0.9999) * (ramp.len() - 1) as f32;
            ramp[place as usize].lerp(ramp[place as usize + 1], place.fract()).extend(1.0)
        }))
    }
}

fn on_one_grid(
    skies: [&Sky; 2],
    projection: Projection,
    width: usize,
    progress: &Progress,
) -> Result<[Sky; 2], ReprojectError> {
    let shapes =
        skies.map(|sky| (sky.projection(), sky.pictures()[0].width(), sky.pictures()[0].height()));
    let [first, second] = skies.map(|sky| {
        let format = Format::RgbFloat.with_alpha(sky.format().has_alpha());
        let mut to = Reprojection {
            projection,
            width,
            old_from_new: DMat3::IDENTITY,
            color: Mat3::IDENTITY,
            format,
        };
        // Two panoramas of one width may differ in height. A slightly narrower one resamples both.
        if shapes[0] != shapes[1]
            && shapes.iter().all(|shape| (shape.0, shape.1) == (projection, width))
        {
            to.width = (width - 1).max(1);
        }
        sky.top_level().reprojected_with(&to, progress)
    });
    let [first, second] = [first?, second?];
    Ok([first, second])
}

fn are_equal(a: &Sky, b: &Sky) -> bool {
    let is_same = |(a, b): (&Picture, &Picture)| {
        let same_row =
            |y: usize, row: &[Vec4]| row.iter().enumerate().all(|(x, color)| b.get(x, y) == *color);
        a == b || !a.map_rows(same_row).contains(&false)
    };
    a.description().primaries == b.description().primaries
        && a.pictures().iter().zip(b.pictures()).all(is_same)
}

fn psnr_db(squares: &Sky) -> f64 {
    let mean = f64::from(squares.brightness().mean.element_sum()) / 3.0;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(HIGHEST_PSNR_DB)
}

/// Tries all 48 turns and mirrors, the simplest first.
fn find_turn(
    [first, second]: &[Sky; 2],
    display: &Display,
) -> Result<Option<Reorientation>, ReprojectError> {
    const QUARTERS: [f32; 4] = [0.0, 90.0, -90.0, 180.0];
    let tilts = QUARTERS.map(|roll| (0.0, roll)).into_iter().chain([(90.0, 0.0), (-90.0, 0.0)]);
    let mut scores = Vec::new();
    for (pitch, roll) in tilts {
        for (mirror, yaw) in
            [false, true].into_iter().flat_map(|mirror| QUARTERS.map(|yaw| (mirror, yaw)))
        {
            let turn = Reorientation { rotate: Heading::new(yaw, pitch, roll), mirror };
            let turned = first.reprojected(
                Projection::Cube,
                first.face_size(),
                turn.old_from_new(),
                Format::RgbaFloat,
            )?;
            scores.push((psnr_db(&display.squared_differences(&turned, second)), turn));
        }
    }
    let best = scores.iter().map(|score| score.0).fold(0.0, f64::max);
    let explains = best >= TURN_MATCH_DB && best >= scores[0].0 + TURN_GAIN_DB;
    Ok(scores.into_iter().find(|score| explains && score.0 >= best - 0.5).map(|score| score.1))
}

/// One way of showing both skies.
struct Display {
    gain: f32,
    peak: f32,
}

impl Display {
    fn for_skies(skies: [&Sky; 2]) -> Self {
        let gain = skies[0].viewing_exposure_ev().exp2();
        Self { gain, peak: gain * skies[0].brightness().peak.max(skies[1].brightness().peak) }
    }

    /// Turns a sky's colours into 8-bit levels.
    fn levels_of(&self, sky: &Sky) -> impl Fn(Vec4) -> Vec3 + Sync + use<> {
        let matrix = sky.description().primaries.matrix_to(Primaries::SRGB) * self.gain;
        let (peak, is_transparent) = (self.peak, sky.is_transparent());
        move |color| {
            let shown = ToneCurve::Neutral
                .apply((matrix * color.truncate()).clamp(Vec3::ZERO, Vec3::MAX), peak);
            let shown =
                if is_transparent { Vec3::splat(BACKDROP).lerp(shown, color.w) } else { shown };
            shown.map(level_of)
        }
    }

    /// The two skies have one grid.
    fn squared_differences(&self, a: &Sky, b: &Sky) -> Sky {
        let (levels_of_a, levels_of_b) = (self.levels_of(a), self.levels_of(b));
        let squared = |(a, b): (&Picture, &Picture)| {
            let mut squares = Picture::zeroed(a.width(), a.height(), Format::RgbHalf);
            squares.paint_rows(|y, colors| {
                let mut others = vec![Vec4::ZERO; colors.len()];
                a.load_row(y, colors);
                b.load_row(y, &mut others);
                for (color, other) in colors.iter_mut().zip(others) {
                    let gap = levels_of_a(*color) - levels_of_b(other);
                    *color = (gap * gap).extend(1.0);
                }
            });
            squares
        };
        Sky::of_pictures(
            a.projection(),
            a.pictures().iter().zip(b.pictures()).map(squared).collect(),
        )
    }
}

/// The sRGB curve from a table, as it is needed for every texel. Over the square root of light it is nearly straight.
#[inline]
fn level_of(light: f32) -> f32 {
    const STEPS: usize = 1024;
    static TABLE: LazyLock<[f32; STEPS + 2]> = LazyLock::new(|| {
        std::array::from_fn(|step| 255.0 * srgb_from_linear((step as f32 / STEPS as f32).powi(2)))
    });
    let place = light.min(1.0).sqrt() * STEPS as f32;
    let (step, table) = (place as usize, &*TABLE);
    table[step] + (table[step + 1] - table[step]) * (place - step as f32)
}
