//! From one picture to the sky that it holds.

use glam::DVec2;

use super::detect::{
    Verdict, folds_like_octahedron, has_shape, has_square_cells, is_stereo_pair, judge, wraps,
};
use super::disc::{Disc, Lens, halves, shared_angle_deg};
use super::sheet_clues::{sheet_for, upright_last_cell};
use super::warp::{Band, Cells, blacked_out, sharpened};
use super::{Appearance, Layout, LayoutError, LayoutNote, Reading, Setting, Span, Warp};
use crate::picture::{Picture, SizeError, check_size};
use crate::progress::{Cancelled, Progress};
use crate::sky::{Area, Coverage, Invalid, Region, Sky, TexelAt};

/// A picture is not stretched over the sphere by more than this factor, which would leave nothing to see.
const MOST_STRETCH: usize = 16;
/// The lens of a single fisheye, and of two that do not show where they overlap.
const USUAL_LENS_DEG: f32 = 180.0;

/// What is known of a picture beforehand.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request {
    /// `None` leaves it to the picture.
    pub layout: Option<Layout>,
    /// Whether the layout is a person's word, which the picture may cast doubt on.
    pub is_forced: bool,
    pub span: Option<Span>,
    /// Where metadata places a panorama. A span overrules it.
    pub coverage: Option<Coverage>,
}

pub(crate) struct Unpacked {
    pub sky: Sky,
    pub layout: Layout,
    /// Why it was taken for that layout, unless the request named it.
    pub reason: Option<String>,
    pub region: Region,
    pub coverage: Option<Coverage>,
    pub notes: Vec<LayoutNote>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum UnpackError {
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Reads a picture as a sky. The places in `invalid` move with their texels.
pub(crate) fn unpack(
    mut picture: Picture,
    request: Request,
    invalid: &mut Invalid,
    progress: &Progress,
) -> Result<Unpacked, UnpackError> {
    let mut job = Job {
        request,
        invalid,
        progress,
        notes: Vec::new(),
        region: Region::WHOLE,
        coverage: None,
    };
    let (layout, reason) = match request.layout {
        Some(layout) => {
            if request.is_forced {
                job.notes.extend(doubt(&picture, layout));
            }
            (layout, None)
        }
        None => match judge(&picture) {
            Verdict::Settled(layout @ (Layout::DualFisheye | Layout::Equirect), reason) => {
                (layout, Some(reason))
            }
            Verdict::Uncertain(Appearance::Disc, _) if request.span.is_some() => {
                (Layout::Fisheye, None)
            }
            _ if request.span.is_some() => (Layout::Equirect, None),
            Verdict::Settled(layout, reason) => (layout, Some(reason)),
            Verdict::Padded(area) => {
                picture = job.crop(&picture, area);
                job.notes.push(LayoutNote::Cropped(area.size));
                (
                    Layout::Equirect,
                    Some("it is twice as wide as it is tall without its padding".into()),
                )
            }
            Verdict::Uncertain(appearance, readings) => {
                return Err(LayoutError::Uncertain {
                    size: Area::of(&picture).size,
                    appearance,
                    readings,
                }
                .into());
            }
        },
    };
    let sky = job.unpack(picture, layout)?;
    Ok(Unpacked {
        sky,
        layout,
        reason,
        region: job.region,
        coverage: job.coverage,
        notes: job.notes,
    })
}

/// What speaks against a layout that a person named.
fn doubt(picture: &Picture, layout: Layout) -> Option<LayoutNote> {
    let likely = match judge(picture) {
        Verdict::Settled(seen, _) => vec![Reading::Layout(seen)],
        Verdict::Padded(_) => return Some(LayoutNote::Torn(layout)),
        Verdict::Uncertain(Appearance::Photograph, _) if layout.sheet().is_some() => {
            return Some(LayoutNote::Torn(layout));
        }
        // A ball and a probe are too alike for either to be sure.
        Verdict::Uncertain(Appearance::Disc, mut readings) if layout != Layout::Fisheye => {
            readings.retain(|&other| other != Reading::Layout(layout));
            readings
        }
        Verdict::Uncertain(_, readings) => readings,
    };
    let joins = match layout {
        Layout::Stereo => is_stereo_pair(picture),
        Layout::Octahedral => folds_like_octahedron(picture),
        _ => true,
    };
    let likelier: Vec<Reading> =
        likely.into_iter().take_while(|&other| other != Reading::Layout(layout)).collect();
    match layout {
        _ if !joins => Some(LayoutNote::Torn(layout)),
        // A panorama's shape speaks for itself, and these two were just seen to join.
        Layout::Equirect | Layout::Stereo | Layout::Octahedral => None,
        _ => (!likelier.is_empty()).then_some(LayoutNote::Doubtful(likelier)),
    }
}

struct Job<'a> {
    request: Request,
    invalid: &'a mut Invalid,
    progress: &'a Progress,
    notes: Vec<LayoutNote>,
    region: Region,
    coverage: Option<Coverage>,
}

impl Job<'_> {
    fn unpack(&mut self, picture: Picture, layout: Layout) -> Result<Sky, UnpackError> {
        let size @ [width, height] = Area::of(&picture).size;
        let misfit = || LayoutError::Misfit { size, layout }.into();
        if let Some(span) = self.request.span {
            let inapplicable = |setting| Err(LayoutError::Inapplicable { setting, layout }.into());
            match layout {
                Layout::Fisheye | Layout::DualFisheye if span.latitudes_deg().is_some() => {
                    return inapplicable(Setting::Latitudes);
                }
                Layout::Equirect
                | Layout::Cylinder
                | Layout::Stereo
                | Layout::Fisheye
                | Layout::DualFisheye => {}
                _ => return inapplicable(Setting::Span),
            }
        }
        match layout {
            Layout::Equirect if self.request.span.is_some() || self.request.coverage.is_some() => {
                self.band(picture, false)
            }
            Layout::Equirect => {
                if width.max(2 * height) > MOST_STRETCH * width.min(2 * height) {
                    return Err(misfit());
                }
                let sky = Sky::equirect(picture);
                if !has_shape(size, 2) {
                    // Every use of it is as large as the panorama that it stands for.
                    let full_width = width.max(2 * height) as u64;
                    check_size(full_width, full_width / 2, 1, sky.format())?;
                    self.notes.push(LayoutNote::Stretched(layout));
                }
                Ok(sky)
            }
            Layout::Cylinder => self.band(picture, true),
            Layout::Stereo | Layout::DualFisheye if width.max(height) < 2 => Err(misfit()),
            Layout::Stereo => {
                let first = self.crop(&picture, halves(&picture)[0]);
                self.unpack(first, if has_shape(size, 12) { Layout::Row } else { Layout::Equirect })
            }
            Layout::Fisheye | Layout::DualFisheye | Layout::MirrorBall | Layout::Angular => {
                self.discs(picture, layout)
            }
            Layout::Octahedral if width == height => Ok(Sky::octahedral(picture)),
            Layout::Strip
            | Layout::Row
            | Layout::Grid
            | Layout::Cross
            | Layout::VerticalCross
            | Layout::Eac => self.sheet(picture, layout)?.ok_or_else(misfit),
            Layout::Octahedral | Layout::Faces | Layout::Cube => Err(misfit()),
        }
    }

    /// For an area at the top left.
    fn crop(&mut self, picture: &Picture, area: Area) -> Picture {
        self.invalid.relocate(|at| (at.x < area.size[0] && at.y < area.size[1]).then_some(at));
        area.cut_from(picture)
    }

    fn unwrap(&mut self, picture: Picture, warp: &Warp) -> Result<Sky, UnpackError> {
        let sky = warp.unwrap(picture, &self.region, self.progress)?;
        self.invalid.relocate(|at| {
            Some(sky.texel_toward(warp.direction(DVec2::new(at.x as f64, at.y as f64) + 0.5)?))
        });
        Ok(sky)
    }

    fn sheet(&mut self, picture: Picture, layout: Layout) -> Result<Option<Sky>, UnpackError> {
        let Some(sheet) = sheet_for(layout, &picture) else { return Ok(None) };
        let is_equiangular = layout == Layout::Eac;
        let sky = match sheet.cell_size(&picture).filter(|_| !is_equiangular) {
            Some(size) => {
                self.invalid.relocate(|at| sheet.texel_of(at, size));
                sheet.split(&picture, size).into()
            }
            None => {
                let extent = sheet.cell_extent(&picture);
                if extent.max_element() > MOST_STRETCH as f64 * extent.min_element() {
                    return Ok(None);
                }
                if !is_equiangular {
                    let is_square = has_square_cells(&sheet, &picture);
                    self.notes.push(if is_square {
                        LayoutNote::Resampled
                    } else {
                        LayoutNote::Stretched(layout)
                    });
                }
                let warp = Warp::Cells(Box::new(Cells::new(sheet, &picture, is_equiangular)));
                self.unwrap(if is_equiangular { sharpened(picture) } else { picture }, &warp)?
            }
        };
        let mended = (layout == Layout::VerticalCross).then(|| upright_last_cell(&sky.levels()[0]));
        Ok(Some(mended.flatten().map_or(sky, Sky::from)))
    }

    fn discs(&mut self, mut picture: Picture, layout: Layout) -> Result<Sky, UnpackError> {
        let areas = if layout == Layout::DualFisheye {
            halves(&picture).to_vec()
        } else {
            vec![Area::of(&picture)]
        };
        let find = |&area: &Area| Disc::find(&picture, area).unwrap_or(Disc::inscribed(area));
        let discs: Vec<Disc> = areas.iter().map(find).collect();
        discs.iter().zip(areas).for_each(|(disc, area)| disc.bleed(&mut picture, area));

        let lens = match layout {
            Layout::MirrorBall => Lens::MirrorBall,
            Layout::Angular => Lens::equidistant(360.0),
            _ => {
                let angle_deg = self.lens_angle_deg(&picture, &discs);
                if layout == Layout::Fisheye && angle_deg < 360.0 {
                    let height_deg = angle_deg.min(180.0);
                    self.coverage = Some(Coverage {
                        width_deg: angle_deg,
                        height_deg,
                        yaw_deg: 0.0,
                        pitch_deg: 0.0,
                    });
                    self.region = Region::lens(angle_deg);
                }
                Lens::equidistant(angle_deg)
            }
        };
        self.unwrap(sharpened(picture), &Warp::Discs(lens, discs))
    }

    fn lens_angle_deg(&mut self, picture: &Picture, discs: &[Disc]) -> f32 {
        if let Some(span) = self.request.span {
            return span.across_deg();
        }
        let mut angle_deg = USUAL_LENS_DEG;
        if let [front, back] = *discs {
            match shared_angle_deg(picture, [front, back]) {
                Some(shared) => angle_deg = shared,
                None => self.notes.push(LayoutNote::Torn(Layout::DualFisheye)),
            }
        }
        self.notes.push(LayoutNote::LensAngle(angle_deg));
        angle_deg
    }

    fn band(&mut self, picture: Picture, is_cylinder: bool) -> Result<Sky, UnpackError> {
        let size = DVec2::new(picture.width() as f64, picture.height() as f64);
        let coverage = match (self.request.span, self.request.coverage) {
            (None, Some(stated)) => stated,
            (span, _) => {
                if span.is_none() && !wraps(&picture, Area::of(&picture)) {
                    self.notes.push(LayoutNote::OpenEnds);
                }
                coverage_of(span, size, is_cylinder)
            }
        };
        self.region = Region::band(coverage);
        if self.region.is_whole() && !is_cylinder {
            self.request = Request::default();
            return self.unpack(picture, Layout::Equirect);
        }
        self.coverage = Some(coverage);
        let band = Band { size, coverage, is_cylinder };
        match whole_texel_offset(&band) {
            Some((full_width, [left, top])) => {
                let mut whole = Picture::new(full_width, full_width.div_ceil(2), picture.format())?;
                whole.paste(&picture, 0, top);
                self.invalid.relocate(|at| {
                    Some(TexelAt { x: (at.x + left) % full_width, y: at.y + top, ..at })
                });
                Ok(Sky::equirect(blacked_out(whole.rolled(left), &self.region)))
            }
            None => self.unwrap(picture, &Warp::Band(band)),
        }
    }
}

/// Without latitudes, a band's texels are square and it is centred on the horizon.
fn coverage_of(span: Option<Span>, size: DVec2, is_cylinder: bool) -> Coverage {
    /// A cylinder would have to be endless to reach a pole.
    const STEEPEST_DEG: f32 = 89.0;
    let width_deg = span.map_or(360.0, Span::across_deg);
    let half_height = width_deg.to_radians() * (size.y / size.x / 2.0) as f32;
    let top = if is_cylinder { half_height.atan() } else { half_height }.to_degrees();
    let limit = if is_cylinder { STEEPEST_DEG } else { 90.0 };
    let [top, bottom] = span
        .and_then(Span::latitudes_deg)
        .unwrap_or([top, -top])
        .map(|angle| angle.clamp(-limit, limit));
    Coverage { width_deg, height_deg: top - bottom, yaw_deg: 0.0, pitch_deg: top.midpoint(bottom) }
}

/// The width of the panorama that a band was cut from and its place there, if it can be copied back texel for texel.
fn whole_texel_offset(band: &Band) -> Option<(usize, [usize; 2])> {
    /// The error of angles in single precision, in texels.
    const SLACK: f64 = 0.02;
    let Coverage { width_deg, height_deg, yaw_deg, pitch_deg } = band.coverage;
    let full_width = band.size.x * 360.0 / f64::from(width_deg);
    let full = DVec2::new(full_width.round(), (full_width.round() / 2.0).ceil());
    let left = (f64::from(yaw_deg - width_deg / 2.0) / 360.0 + 0.5) * full.x;
    let top = (0.5 - f64::from(pitch_deg + height_deg / 2.0) / 180.0) * full.y;
    let misses = [
        full_width - full.x,
        f64::from(height_deg) / 180.0 * full.y - band.size.y,
        left - left.round(),
        top - top.round(),
    ];
    let is_whole = !band.is_cylinder && misses.iter().all(|miss| miss.abs() <= SLACK);
    is_whole.then(|| {
        (full.x as usize, [left.round().rem_euclid(full.x) as usize, top.round() as usize])
    })
}
