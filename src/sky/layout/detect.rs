//! Recognising the layout of one picture from its shape and content.

use super::disc::{Disc, halves};
use super::sheet_clues::{background, cuts, sheet_for, shows_cross};
use super::{Appearance, Layout, Reading, Sheet, Span};
use crate::cube::Side;
use crate::picture::Picture;
use crate::sky::{Area, Border, Engine, Seams, Shades, mean_gap, spread};

/// Scaling a picture rounds its sides, and some stitchers crop a few rows. This share is forgiven.
const SHAPE_SLACK: f64 = 0.005;
/// A resized sheet has cells of at least this many texels. Smaller ones fit any shape.
const SMALLEST_RESIZED_CELL: f64 = 16.0;
/// Padding is darker than this many levels, even in a JPEG.
const PADDING: f32 = 3.0;
/// Video sheets have cells of any shape, in frames no narrower or wider than these.
const VIDEO_SHAPES: std::ops::RangeInclusive<f64> = 1.3..=2.0;

/// What a picture is seen to be.
pub(super) enum Verdict {
    /// This layout, for this reason.
    Settled(Layout, String),
    /// A panorama in this area, with black padding beside it.
    Padded(Area),
    /// Any of these, likeliest first.
    Uncertain(Appearance, Vec<Reading>),
}

fn uncertain(appearance: Appearance, layouts: &[Layout]) -> Verdict {
    Verdict::Uncertain(appearance, layouts.iter().copied().map(Reading::Layout).collect())
}

/// Whether a size is `ratio` times as wide as it is tall.
pub(super) fn has_shape([width, height]: [usize; 2], ratio: usize) -> bool {
    let slack = ((width as f64 * SHAPE_SLACK) as usize).max(usize::from(width > 16));
    width.abs_diff(ratio * height) <= slack
}

/// Whether a sheet's cells are square, apart from the rounding of a resize.
pub(super) fn has_square_cells(sheet: &Sheet, picture: &Picture) -> bool {
    let extent = sheet.cell_extent(picture);
    let is_near = (extent.x - extent.y).abs() <= 1.0 + SHAPE_SLACK * extent.x;
    sheet.cell_size(picture).is_some() || (is_near && extent.x > SMALLEST_RESIZED_CELL)
}

pub(super) fn judge(picture: &Picture) -> Verdict {
    let whole = Area::of(picture);
    if let Some(area) = padded_panorama(picture) {
        return Verdict::Padded(area);
    }
    let shape = picture.width() as f64 / picture.height() as f64;
    let could_hold_two_discs = shape.max(1.0 / shape) >= 1.7;
    if could_hold_two_discs
        && halves(picture).iter().all(|&half| Disc::find(picture, half).is_some())
    {
        return Verdict::Settled(Layout::DualFisheye, "it shows two discs".into());
    }
    let is_panorama_shaped = has_shape(whole.size, 2);
    if VIDEO_SHAPES.contains(&shape)
        && !(is_panorama_shaped && wraps(picture, whole))
        && is_eac(picture)
    {
        return Verdict::Settled(Layout::Eac, "its 3 by 2 cells join in YouTube's order".into());
    }
    if is_panorama_shaped {
        return Verdict::Settled(Layout::Equirect, "it is twice as wide as it is tall".into());
    }
    if let Some(disc) = Disc::find(picture, whole) {
        return uncertain(Appearance::Disc, &disc.likely_layouts(picture));
    }
    let sheets = [Layout::Strip, Layout::Row, Layout::Grid, Layout::Cross, Layout::VerticalCross];
    let sheets = sheets.map(|layout| sheet_for(layout, picture).map(|sheet| (layout, sheet)));
    let mut sheets = sheets.iter().flatten();
    if let Some((layout, sheet)) =
        sheets.clone().find(|(_, sheet)| has_square_cells(sheet, picture))
    {
        return judge_sheet(picture, *layout, sheet);
    }
    if let Some((layout, _)) = sheets.find(|(_, sheet)| shows_cross(picture, sheet)) {
        return Verdict::Settled(*layout, "it shows a cross on a blank ground".into());
    }
    if (has_shape(whole.size, 4) || has_shape(whole.size, 12)) && is_stereo_pair(picture) {
        return Verdict::Settled(Layout::Stereo, "its two halves show the same view".into());
    }
    if picture.width() == picture.height() {
        let is_octahedral = !is_stereo_pair(picture) && folds_like_octahedron(picture);
        let mut layouts = vec![Layout::Stereo, Layout::Octahedral];
        layouts.rotate_left(usize::from(is_octahedral));
        return uncertain(Appearance::Square, &layouts);
    }
    if shape > 2.0 {
        return Verdict::Uncertain(Appearance::Wide, readings_of_wide(picture));
    }
    let has_cells = VIDEO_SHAPES.contains(&shape)
        && sheet_for(Layout::Eac, picture).is_some_and(|sheet| cuts(picture, &sheet)[1] >= 2);
    if has_cells {
        return uncertain(Appearance::Cells, &[Layout::Eac, Layout::Grid]);
    }
    let video = VIDEO_SHAPES.contains(&shape).then_some(Layout::Eac);
    uncertain(
        Appearance::Shapeless,
        &[Layout::Equirect].into_iter().chain(video).collect::<Vec<_>>(),
    )
}

/// For a picture that has the shape of `sheet`.
fn judge_sheet(picture: &Picture, layout: Layout, sheet: &Sheet) -> Verdict {
    let settled = |evidence: &str| {
        Verdict::Settled(
            layout,
            format!("it is {} by {} square cells{evidence}", sheet.columns, sheet.rows),
        )
    };
    let seams = || Seams::new(&sheet.thumbnail(picture));
    let is_cut_both_ways = || !cuts(picture, sheet).contains(&0);
    match layout {
        Layout::Cross | Layout::VerticalCross => {
            if background(picture, sheet).is_some() {
                return settled(", and the six outside the cross are blank");
            }
            let seams = seams();
            if seams.is_settled()
                || (is_cut_both_ways() && seams.broken(&Default::default()).is_empty())
            {
                return settled(", and those in the cross join");
            }
            uncertain(Appearance::Photograph, &[layout, Layout::Equirect])
        }
        Layout::Grid => {
            let shades = Shades::for_picture(picture).of_lattice(picture, Area::of(picture), 32);
            let is_one_colour = spread(&shades) == 0.0 && is_uniform(picture);
            let seams = seams();
            if is_cut_both_ways() || is_one_colour || seams.is_settled() {
                return settled("");
            }
            if seams.torn_count() > 0 {
                return uncertain(Appearance::Photograph, &[layout, Layout::Equirect]);
            }
            // Skies that fade to nothing at every edge are what OptiFine's layers are.
            let optifine = (sheet.columns == 3).then_some(Reading::Engine(Engine::OptiFine));
            let readings = optifine.into_iter().chain([Reading::Layout(layout)]);
            Verdict::Uncertain(Appearance::Featureless, readings.collect())
        }
        // Any row of faces has two cuts or more, round its top and bottom. A sweep may have one by chance.
        Layout::Row if cuts(picture, sheet)[0] < 2 && seams().torn_count() >= 2 => {
            let mut readings = readings_of_wide(picture);
            readings.push(Reading::Layout(layout));
            Verdict::Uncertain(Appearance::UnbrokenRow, readings)
        }
        _ => settled(""),
    }
}

fn is_uniform(picture: &Picture) -> bool {
    let first = picture.texel_bytes(0, 0);
    picture.bytes().chunks_exact(first.len()).all(|texel| texel == first)
}

/// Whether its cells join in YouTube's order, with the cut that lies between that sheet's two rows.
fn is_eac(picture: &Picture) -> bool {
    sheet_for(Layout::Eac, picture).is_some_and(|sheet| {
        cuts(picture, &sheet)[1] > 0 && Seams::new(&sheet.thumbnail(picture)).is_settled()
    })
}

fn border(picture: &Picture, area: Area, side: usize) -> Border {
    Border::of_side(picture, area, Side(side), 1, Shades::for_picture(picture))
}

/// Whether the right border of an area continues its left.
pub(super) fn wraps(picture: &Picture, area: Area) -> bool {
    border(picture, area, 1).meet(&border(picture, area, 3), true).seam().joins()
}

/// Whether each border meets itself end to end, as an octahedral map's do.
pub(super) fn folds_like_octahedron(picture: &Picture) -> bool {
    let mut borders = (0..4).map(|side| border(picture, Area::of(picture), side));
    borders.all(|border| border.meet(&border, true).seam().joins())
}

/// Whether its halves are much more alike than a half is to itself half a turn on.
pub(super) fn is_stereo_pair(picture: &Picture) -> bool {
    const ACROSS: usize = 32;
    /// The share of the difference that parallax and compression may leave.
    const PARALLAX: f32 = 0.5;
    if picture.width().max(picture.height()) < 2 {
        return false;
    }
    let shades = Shades::for_picture(picture);
    let [left, right] = halves(picture).map(|half| shades.of_lattice(picture, half, ACROSS));
    let mut turned = right.clone();
    turned.chunks_mut(ACROSS).for_each(|row| row.rotate_left(ACROSS / 2));
    mean_gap(&left, &right) < PARALLAX * mean_gap(&left, &turned)
}

/// A picture wider than 2 by 1 is a sweep, or a panorama that lacks a pole or both.
fn readings_of_wide(picture: &Picture) -> Vec<Reading> {
    /// A row is a pole if it varies by less than this share of what the middle row does.
    const POLE: f32 = 0.1;
    let whole = Area::of(picture);
    let middle =
        border(picture, Area { size: [whole.size[0], whole.size[1].div_ceil(2)], ..whole }, 2)
            .variety();
    let is_pole = |side: usize| border(picture, whole, side).variety() < POLE * middle;
    let height_deg = (360.0 * picture.height() as f32 / picture.width() as f32).round();
    // With less than this, a picture that shows the horizon cannot reach a pole.
    let can_reach_pole = height_deg > 100.0 && wraps(picture, whole);
    let latitudes = match [0, 2].map(|side| can_reach_pole && is_pole(side)) {
        [_, true] => Some([height_deg - 90.0, -90.0]),
        [true, false] => Some([90.0, 90.0 - height_deg]),
        [false, false] => None,
    };
    let mut readings = vec![Reading::Layout(Layout::Cylinder)];
    if let Ok(span) = Span::new(360.0, latitudes) {
        // A plain top row may be no more than a clear sky.
        let reaches_floor = latitudes.is_some_and(|[_, bottom]| bottom == -90.0);
        readings.insert(usize::from(!reaches_floor), Reading::Partial(span));
    }
    if has_shape(whole.size, 4) || has_shape(whole.size, 12) {
        readings.push(Reading::Layout(Layout::Stereo));
    }
    readings
}

/// The panorama in the top left of a picture that was padded with black to a whole number of tiles.
fn padded_panorama(picture: &Picture) -> Option<Area> {
    const LINES: usize = 16;
    /// How far a JPEG block smears the picture into its padding, in texels.
    const RINGING: usize = 8;
    let (width, height, shades) = (picture.width(), picture.height(), Shades::for_picture(picture));
    let is_lit = |x: usize, y: usize| shades.of(picture, x, y).max_element() > PADDING;
    if height < 2 * LINES || is_lit(width - 1, height - 1) || !is_lit(0, 0) {
        return None;
    }
    // Where each of some lines through the picture ends, nearest first.
    let ends = |length: usize, is_lit: &dyn Fn(usize, usize) -> bool| {
        let end =
            |line: usize| (0..length).rev().find(|&at| is_lit(line, at)).map_or(0, |at| at + 1);
        let mut ends: Vec<usize> = (0..LINES).map(end).collect();
        ends.sort_unstable();
        ends
    };
    // The picture fills more than half of each side, so these lines lie within it.
    let place = |line: usize, size: usize| (2 * line + 1) * size / (4 * LINES);
    let rights = ends(width, &|line, x| is_lit(x, place(line, height)));
    let bottoms = ends(height, &|line, y| is_lit(place(line, width), y));
    let is_straight = |ends: &[usize]| ends[LINES - 1] - ends[LINES / 4] <= RINGING;
    let right = rights[LINES / 4];
    // A floor may be as black as the padding, so padding at the right is enough to say where it ends.
    let size = if right < width { [right / 2 * 2, right / 2] } else { [width, bottoms[LINES / 4]] };
    let area = Area { origin: [0, 0], size };
    let is_padded = area != Area::of(picture)
        && is_straight(&rights)
        && (is_straight(&bottoms) || right < width)
        && (2 * size[0] > width && 2 * size[1] > height)
        && size[1] <= height
        && bottoms[LINES - 1] <= size[1] + RINGING;
    (is_padded && has_shape(size, 2)).then_some(area)
}
