//! Recognising the layout of one picture from its shape and content.

use glam::Vec3A;

use super::layout::Sheet;
use super::seams::{Border, Levels};
use super::{Arrangement, Cubemap, Layout, Placement, Seams, Sky};
use crate::cube::{Edge, Face, Side, Turn};
use crate::picture::Picture;

const SHEETS: [Layout; 5] =
    [Layout::Strip, Layout::Row, Layout::Grid, Layout::Cross, Layout::VerticalCross];

/// A picture whose layout is not known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is {width} by {height}, {problem}")]
pub struct LayoutError {
    /// The picture's width.
    pub width: usize,
    /// The picture's height.
    pub height: usize,
    /// What was seen, and the way out.
    pub problem: String,
}

pub(crate) struct Recognised {
    pub sky: Sky,
    pub layout: Layout,
    /// The cells that the faces were cut from.
    pub sheet: Option<Sheet>,
    /// Why it was taken for that layout.
    pub reason: String,
}

/// Reads `picture` as the `forced` layout, or as the one that it is seen to have.
pub(crate) fn recognise(
    picture: Picture,
    forced: Option<Layout>,
) -> Result<Recognised, LayoutError> {
    let (width, height) = (picture.width(), picture.height());
    let error = |problem: String| LayoutError { width, height, problem };
    let (layout, mut reason) = match forced {
        Some(layout) => (layout, "it was named".to_owned()),
        None => judge(&picture).map_err(error)?,
    };
    let sheet = sheet_for(layout, &picture);
    let sky = match layout {
        Layout::Equirect => Sky::equirect(picture),
        Layout::Stereo => Sky::equirect(picture.cropped(0, 0, width, height.div_ceil(2))),
        Layout::Octahedral if width == height => Sky::octahedral(picture),
        Layout::Octahedral => return Err(error("but an octahedral map is square".into())),
        _ => {
            let sheet = sheet.ok_or_else(|| {
                error(format!("and one picture, so it cannot be read as `{layout}`"))
            })?;
            let size = sheet.cell_size(&picture).ok_or_else(|| {
                error(format!(
                    "but a {layout} is {} by {} square cells of whole texels",
                    sheet.columns, sheet.rows
                ))
            })?;
            let mut cube = sheet.split(&picture, size);
            if layout == Layout::VerticalCross {
                let upright = upright_last_cell(&cube);
                reason += if upright.is_some() {
                    "; its last cell is upright"
                } else {
                    "; its last cell is upside down"
                };
                cube = upright.unwrap_or(cube);
            }
            cube.into()
        }
    };
    Ok(Recognised { sky, layout, sheet, reason })
}

/// A layout's sheet, in the variant that suits the picture.
fn sheet_for(layout: Layout, picture: &Picture) -> Option<Sheet> {
    let sheet = layout.sheet()?;
    Some(match layout {
        Layout::Grid if picture.height() > picture.width() => Sheet::in_reading_order(2),
        // Some tools hang the top and bottom from another column, which turns them with it.
        Layout::Cross => {
            let hung_from = |column: usize| {
                let mut hung = sheet;
                for (face, turn) in [(Face::Py, column + 3), (Face::Ny, 5 - column)] {
                    (hung.cells[face as usize][0], hung.turns[face as usize]) =
                        (column, Turn::clockwise(turn));
                }
                hung
            };
            [1, 2, 0, 3]
                .map(hung_from)
                .into_iter()
                .find(|hung| unused_cells_are_blank(picture, hung))
                .unwrap_or(sheet)
        }
        _ => sheet,
    })
}

fn judge(picture: &Picture) -> Result<(Layout, String), String> {
    let (width, height) = (picture.width(), picture.height());
    // Scaling a panorama rounds its sides, and some stitchers crop a few rows.
    if width.abs_diff(2 * height) <= (width / 200).max(usize::from(width > 16)) {
        return Ok((Layout::Equirect, "it is twice as wide as it is tall".into()));
    }
    if width == height {
        return Err("and a square could be a stereo pair (--from stereo), an octahedral map (--from octahedral), \
                    or one face whose five neighbours are not beside it"
            .into());
    }
    for layout in SHEETS {
        let Some(sheet) = sheet_for(layout, picture) else { continue };
        let Some(size) = sheet.cell_size(picture) else { continue };
        let shape = format!("{} by {} square cells", sheet.columns, sheet.rows);
        let doubt = |seen: &str| {
            format!(
                "the shape of a {layout}, but {seen}, as in an ordinary photograph; --from {layout} forces it"
            )
        };
        let is_sound =
            || Seams::new(&sheet.split(picture, size)).broken(&Arrangement::default()).is_empty();
        return match layout {
            Layout::Cross | Layout::VerticalCross if unused_cells_are_blank(picture, &sheet) => {
                Ok((layout, format!("it is {shape}, and the six outside the cross are blank")))
            }
            Layout::Cross | Layout::VerticalCross
                if cuts(picture, &sheet, size).iter().all(|&count| count > 0) && is_sound() =>
            {
                Ok((layout, format!("it is {shape}, and those in the cross join")))
            }
            Layout::Cross | Layout::VerticalCross => Err(doubt("its corners are not blank")),
            Layout::Grid if cuts(picture, &sheet, size).contains(&0) && !is_one_colour(picture) => {
                Err(doubt("the picture runs on from cell to cell"))
            }
            _ => Ok((layout, format!("it is {shape}"))),
        };
    }
    for layout in SHEETS {
        let Some(Sheet { columns, rows, .. }) = sheet_for(layout, picture) else { continue };
        let size = (width + columns / 2) / columns;
        if size > 16 && height.abs_diff(size * rows) <= rows + height / 200 {
            return Err(format!(
                "which is nearly a {layout}, but its cells are not whole squares; crop or resize it to {} by {}. If it is an ordinary photograph, --from equirect stretches it over the sphere",
                size * columns,
                size * rows
            ));
        }
    }
    Err("which is not the shape of a sky: a strip is 1 by 6 square cells, a row 6 by 1, a grid 3 by 2, a cross 4 by 3 or \
         3 by 4, and a panorama 2 by 1. --from equirect stretches it over the whole sphere"
        .into())
}

/// How many of the upright and of the level borders between cells are abrupt.
fn cuts(picture: &Picture, sheet: &Sheet, size: usize) -> [usize; 2] {
    let levels = Levels::for_pictures(std::slice::from_ref(picture));
    let border = |[column, row]: [usize; 2], side| {
        Border::of_side(picture, [column * size, row * size], [size; 2], Side(side), levels)
    };
    let is_cut = |cell, side: usize, beside| {
        !border(cell, side).meet(&border(beside, (side + 2) % 4), true).joins()
    };
    [
        cells(sheet)
            .filter(|&[x, y]| x + 1 < sheet.columns && is_cut([x, y], 1, [x + 1, y]))
            .count(),
        cells(sheet).filter(|&[x, y]| y + 1 < sheet.rows && is_cut([x, y], 2, [x, y + 1])).count(),
    ]
}

fn cells(sheet: &Sheet) -> impl Iterator<Item = [usize; 2]> {
    (0..sheet.columns * sheet.rows).map(|index| [index % sheet.columns, index / sheet.columns])
}

/// A lattice of `count` by `count` texels over a rectangle, in 8-bit levels. Clear texels are black.
fn samples(picture: &Picture, origin: [usize; 2], size: [usize; 2], count: usize) -> Vec<Vec3A> {
    let levels = Levels::for_pictures(std::slice::from_ref(picture));
    let at = |axis: usize, index: usize| origin[axis] + (2 * index + 1) * size[axis] / (2 * count);
    let sample = |index: usize| {
        let (x, y) = (at(0, index % count), at(1, index / count));
        levels.of(picture, x, y) * picture.get(x, y).w.min(1.0)
    };
    (0..count * count).map(sample).collect()
}

fn is_one_colour(picture: &Picture) -> bool {
    let samples = samples(picture, [0, 0], [picture.width(), picture.height()], 32);
    samples.iter().all(|&sample| sample.abs_diff_eq(samples[0], 0.5))
}

/// Whether the cells outside a cross share one background. A credit or a logo may lie on it.
fn unused_cells_are_blank(picture: &Picture, sheet: &Sheet) -> bool {
    let Some(size) = sheet.cell_size(picture) else { return false };
    let unused = cells(sheet).filter(|cell| !sheet.cells.contains(cell));
    let cells: Vec<_> = unused
        .map(|[column, row]| samples(picture, [column * size, row * size], [size; 2], 12))
        .collect();
    let mut all = cells.concat();
    all.sort_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let background = all[all.len() / 2];
    let blank_share = |samples: &[Vec3A]| {
        samples.iter().filter(|sample| sample.abs_diff_eq(background, 2.5)).count() as f32
            / samples.len() as f32
    };
    blank_share(&all) >= 0.85 && cells.iter().all(|cell| blank_share(cell) >= 0.4)
}

/// The cube with its nz turned back, if a vertical cross turns out to have held it upright.
fn upright_last_cell(cube: &Cubemap) -> Option<Cubemap> {
    let (as_read, mut turned_back) = (Arrangement::default(), Arrangement::default());
    turned_back.0[Face::Nz as usize] = Placement { source: Face::Nz, turn: Turn::clockwise(2) };
    let seams = Seams::new(cube);
    let [step_as_read, step_turned_back] = [as_read, turned_back].map(|arrangement| {
        let edges = Edge::all().iter().filter(|edge| edge.touches(Face::Nz));
        edges.map(|&edge| seams.at(edge, &arrangement).step + 0.5).sum::<f32>()
    });
    let edges_tell = step_as_read.max(step_turned_back) > 1.3 * step_as_read.min(step_turned_back);
    let is_upright =
        if edges_tell { step_turned_back < step_as_read } else { label_is_upside_down(cube) };
    is_upright.then(|| turned_back.apply(cube))
}

/// Diagrams have no edges to go by, but their faces are lettered alike: the marks on nz fall on
/// those of pz when both are the same way up.
fn label_is_upside_down(cube: &Cubemap) -> bool {
    let marks = |face: Face| {
        let samples = samples(&cube[face], [0, 0], [cube.size(); 2], 64);
        let mean = samples.iter().sum::<Vec3A>() / samples.len() as f32;
        let marks: Vec<f32> = samples.iter().map(|sample| sample.distance(mean)).collect();
        let mean = marks.iter().sum::<f32>() / marks.len() as f32;
        let norm = marks.iter().map(|mark| (mark - mean).powi(2)).sum::<f32>().sqrt().max(1.0);
        marks.into_iter().map(|mark| (mark - mean) / norm).collect::<Vec<_>>()
    };
    let (front, back) = (marks(Face::Pz), marks(Face::Nz));
    let as_read: f32 = front.iter().zip(&back).map(|(a, b)| a * b).sum();
    let turned_back: f32 = front.iter().zip(back.iter().rev()).map(|(a, b)| a * b).sum();
    turned_back > as_read.max(0.2) + 0.25
}
