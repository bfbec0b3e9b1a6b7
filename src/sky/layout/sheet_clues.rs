//! What a picture's content says about its being a sheet of faces.

use glam::Vec3A;

use super::{Layout, Sheet};
use crate::cube::{Edge, Face, Side, Turn};
use crate::picture::Picture;
use crate::sky::{Area, Arrangement, Border, Cubemap, Seams, Shades};

/// A shade within this many levels of the background is blank, even in a JPEG.
const BLANK: f32 = 2.5;
/// The unused cells of a cross are at least this blank together. A credit or a logo is the rest.
const BLANK_SHARE: f32 = 0.85;
/// Each of them is at least this blank.
const BLANK_SHARE_OF_CELL: f32 = 0.4;

/// A layout's sheet, in the variant that suits the picture. `None` if it has too few texels for one.
pub(super) fn sheet_for(layout: Layout, picture: &Picture) -> Option<Sheet> {
    let is_tall_grid = layout == Layout::Grid && picture.height() > picture.width();
    let sheet = if is_tall_grid { Sheet::in_reading_order(2) } else { layout.sheet()? };
    if sheet.cell_extent(picture).min_element() < 1.0 {
        return None;
    }
    if layout != Layout::Cross {
        return Some(sheet);
    }
    // Some tools hang the top and bottom from another column, which turns them with it.
    let hung_from = |column: usize| {
        let mut hung = sheet;
        for (face, turn) in [(Face::Py, column + 3), (Face::Ny, 5 - column)] {
            hung.cells[face as usize][0] = column;
            hung.turns[face as usize] = Turn::clockwise(turn);
        }
        hung
    };
    let mut variants = [1, 2, 0, 3].into_iter().map(hung_from);
    Some(variants.find(|hung| background(picture, hung).is_some()).unwrap_or(sheet))
}

fn all_cells(sheet: &Sheet) -> impl Iterator<Item = [usize; 2]> {
    (0..sheet.columns * sheet.rows).map(|index| [index % sheet.columns, index / sheet.columns])
}

/// How many of the upright and of the level borders between cells are abrupt.
pub(super) fn cuts(picture: &Picture, sheet: &Sheet) -> [usize; 2] {
    let shades = Shades::for_picture(picture);
    // Resizing and video compression blur a cut over a few texels, so large cells are read coarsely.
    let grain = (sheet.cell_extent(picture).min_element() as usize / 64).max(1);
    let border =
        |cell, side| Border::of_side(picture, sheet.area(picture, cell), Side(side), grain, shades);
    let is_cut = |cell, side: usize, beside| {
        !border(cell, side).meet(&border(beside, (side + 2) % 4), true).seam().joins()
    };
    let is_cut_at_right =
        |&[x, y]: &[usize; 2]| x + 1 < sheet.columns && is_cut([x, y], 1, [x + 1, y]);
    let is_cut_below = |&[x, y]: &[usize; 2]| y + 1 < sheet.rows && is_cut([x, y], 2, [x, y + 1]);
    [
        all_cells(sheet).filter(is_cut_at_right).count(),
        all_cells(sheet).filter(is_cut_below).count(),
    ]
}

fn cell_shades(picture: &Picture, sheet: &Sheet, cell: [usize; 2]) -> Vec<Vec3A> {
    Shades::for_picture(picture).of_lattice(picture, sheet.area(picture, cell), 12)
}

fn blank_share(shades: &[Vec3A], background: Vec3A) -> f32 {
    shades.iter().filter(|shade| shade.abs_diff_eq(background, BLANK)).count() as f32
        / shades.len() as f32
}

/// The shade that the cells outside a cross share, if they do.
pub(super) fn background(picture: &Picture, sheet: &Sheet) -> Option<Vec3A> {
    let unused = all_cells(sheet).filter(|&cell| sheet.face_in(cell).is_none());
    let cells: Vec<_> = unused.map(|cell| cell_shades(picture, sheet, cell)).collect();
    let mut all = cells.concat();
    all.sort_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let median = *all.get(all.len() / 2)?;
    let is_blank = blank_share(&all, median) >= BLANK_SHARE
        && cells.iter().all(|cell| blank_share(cell, median) >= BLANK_SHARE_OF_CELL);
    is_blank.then_some(median)
}

/// Whether a cross stands out from its background in five cells or more, whatever their shape.
pub(super) fn shows_cross(picture: &Picture, sheet: &Sheet) -> bool {
    background(picture, sheet).is_some_and(|background| {
        let is_filled = |&&cell: &&[usize; 2]| {
            blank_share(&cell_shades(picture, sheet, cell), background) < 1.0 - BLANK_SHARE
        };
        sheet.cells.iter().filter(is_filled).count() >= 5
    })
}

/// The cube with its nz turned back, if a vertical cross turns out to have held it upright.
pub(super) fn upright_last_cell(cube: &Cubemap) -> Option<Cubemap> {
    /// The edges tell when one way round steps this many times as much as the other.
    const TELLING_RATIO: f32 = 1.3;
    let (as_read, mut turned_back) = (Arrangement::default(), Arrangement::default());
    turned_back.0[Face::Nz as usize].turn = Turn::clockwise(2);
    let seams = Seams::new(cube);
    // Half a level for rounding keeps two perfect joins from having a ratio.
    let [step_as_read, step_turned_back] = [as_read, turned_back].map(|arrangement| {
        let edges = Edge::all().iter().filter(|edge| edge.touches(Face::Nz));
        edges.map(|&edge| seams.at(edge, &arrangement).step + 0.5).sum::<f32>()
    });
    let edges_tell =
        step_as_read.max(step_turned_back) > TELLING_RATIO * step_as_read.min(step_turned_back);
    let is_upright =
        if edges_tell { step_turned_back < step_as_read } else { label_is_upside_down(cube) };
    is_upright.then(|| turned_back.apply(cube))
}

/// Diagrams have no edges to go by, but their faces are lettered alike: the marks on nz fall on
/// those of pz when both are the same way up.
fn label_is_upside_down(cube: &Cubemap) -> bool {
    /// Unrelated faces correlate by less than this.
    const CHANCE: f32 = 0.2;
    /// The lead in correlation that overrules the layout's own way round.
    const LEAD: f32 = 0.25;
    let marks = |face: Face| {
        let picture = &cube[face];
        let shades = Shades::for_picture(picture).of_lattice(picture, Area::of(picture), 64);
        let mean = shades.iter().sum::<Vec3A>() / shades.len() as f32;
        let marks: Vec<f32> = shades.iter().map(|shade| shade.distance(mean)).collect();
        let mean = marks.iter().sum::<f32>() / marks.len() as f32;
        let norm = marks.iter().map(|mark| (mark - mean).powi(2)).sum::<f32>().sqrt().max(1.0);
        marks.into_iter().map(|mark| (mark - mean) / norm).collect::<Vec<_>>()
    };
    let (front, back) = (marks(Face::Pz), marks(Face::Nz));
    let as_read: f32 = front.iter().zip(&back).map(|(a, b)| a * b).sum();
    let turned_back: f32 = front.iter().zip(back.iter().rev()).map(|(a, b)| a * b).sum();
    turned_back > as_read.max(CHANCE) + LEAD
}
