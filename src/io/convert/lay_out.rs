//! Putting a finished sky's pictures where a layout and a kind of file want them.

use glam::Mat3;

use crate::io::FileKind;
use crate::io::encode::{FileLevels, cube_levels};
use crate::io::formats::exr_cube;
use crate::picture::{Format, Picture, SizeError, check_size};
use crate::sky::{Engine, Layout, Sheet, Sky};

/// The pictures of each file. `format` is the one that they will be written in.
pub(super) fn files(
    mut sky: Sky,
    layout: Layout,
    kind: FileKind,
    engine: Option<Engine>,
    format: Format,
) -> Result<Vec<FileLevels>, SizeError> {
    // Each level is made from the last, so none may be rounded more coarsely than the output.
    let makes_levels = kind.is_texture() && sky.levels().len() <= 1;
    if makes_levels {
        let (picture, count) = (&sky.pictures()[0], sky.pictures().len());
        check_size(picture.width() as u64, picture.height() as u64, count as u64, format)?;
        sky = sky.recolored(format, Mat3::IDENTITY);
    }
    let in_one_file = |picture: Picture| {
        let halved = |level: &Picture| {
            let (width, height) = (level.width(), level.height());
            (makes_levels && width.max(height) > 1)
                .then(|| level.resized((width / 2).max(1), (height / 2).max(1)))
        };
        std::iter::successors(Some(picture), halved).map(|level| vec![level]).collect()
    };
    let sheet =
        layout.sheet().map(|sheet| engine.map_or(sheet, |engine| sheet.in_order_of(engine)));
    Ok(match sheet {
        Some(sheet) => {
            let cube = sky.levels()[0].clone();
            drop(sky);
            vec![in_one_file(sheet.join(cube)?)]
        }
        None if layout != Layout::Cube => sky.pictures().iter().cloned().map(in_one_file).collect(),
        None if kind.is_texture() => vec![cube_levels(&sky.with_mips())],
        None => {
            let faces = exr_cube::on_edges(&sky.levels()[0], format);
            drop(sky);
            vec![in_one_file(Sheet::OPENEXR.join(faces)?)]
        }
    })
}
