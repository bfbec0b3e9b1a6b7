//! Reading an OpenEXR picture by rows, whatever the order of its blocks in the file.

use exr::block::UncompressedBlock;
use exr::block::chunk::Chunk;
use exr::io::PeekRead;
use exr::meta::MetaData;
use exr::meta::attribute::{IntegerBounds, SampleType};
use exr::meta::header::Header;
use exr::prelude::Vec2;
use half::f16;
use rayon::prelude::*;

use super::channels::Colors;
use super::problem;
use crate::io::Problem;
use crate::io::formats::source::Reader;
use crate::io::formats::{RowReader, SharedFile};
use crate::picture::{Format, check_size};

/// An environment map is its data window. Any other picture is what shows through its display window.
pub fn shown_window(header: &Header) -> IntegerBounds {
    match header.own_attributes.environment_map {
        Some(_) => header.data_window(),
        None => header.shared_attributes.display_window,
    }
}

pub struct BlockRows {
    meta: MetaData,
    colors: Colors,
    format: Format,
    /// Where each block starts. Those of the largest level come first, in reading order.
    offsets: Vec<u64>,
}

impl BlockRows {
    pub fn new(mut file: Reader, meta: MetaData, colors: Colors) -> Result<Self, Problem> {
        let header = &meta.headers[colors.part];
        let types = || colors.channels.iter().map(|&it| header.channels.list[it].sample_type);
        if types().any(|it| it == SampleType::U32) {
            return Err(Problem::Unsupported("OpenEXR with integer colours".into()));
        }
        let is_half = types().all(|it| it == SampleType::F16);
        let format = if is_half { Format::RgbHalf } else { Format::RgbFloat };
        let format = format.with_alpha(colors.channels.len() == 4);
        check_size(header.layer_size.0 as u64, header.layer_size.1 as u64, 1, format)?;
        let tables = MetaData::read_offset_tables(&mut PeekRead::new(&mut file), &meta.headers);
        let offsets = tables.map_err(problem)?.swap_remove(colors.part);
        Ok(Self { meta, colors, format, offsets })
    }

    fn header(&self) -> &Header {
        &self.meta.headers[self.colors.part]
    }

    /// The place in the data window of the first texel that is shown.
    fn origin(&self) -> [isize; 2] {
        let (shown, data) = (shown_window(self.header()), self.header().data_window());
        let shift = |shown: i32, data: i32| (shown as isize).saturating_sub(data as isize);
        [shift(shown.position.0, data.position.0), shift(shown.position.1, data.position.1)]
    }

    fn read_block(
        &self,
        file: &SharedFile,
        index: usize,
        position: Vec2<usize>,
    ) -> Result<UncompressedBlock, Problem> {
        let missing = || Problem::damaged("some of its blocks are missing");
        let offset = *self.offsets.get(index).filter(|&&offset| offset > 0).ok_or_else(missing)?;
        let chunk = file.read_at(offset, |file| Chunk::read(file, &self.meta).map_err(problem))?;
        let block =
            UncompressedBlock::decompress_chunk(chunk, &self.meta, true).map_err(problem)?;
        let found = (block.index.layer, block.index.level, block.index.pixel_position);
        if found == (self.colors.part, Vec2(0, 0), position) { Ok(block) } else { Err(missing()) }
    }

    /// Fills rows that lie within one row of blocks. `top` is the first one's row of the data window.
    fn read_across(&self, file: &SharedFile, top: isize, rows: &mut [u8]) -> Result<(), Problem> {
        let header = self.header();
        let (Vec2(width, height), block_size) = (header.layer_size, header.max_block_pixel_size());
        let Some(top) = usize::try_from(top).ok().filter(|&top| top < height) else {
            return Ok(());
        };
        let (across, down) = (width.div_ceil(block_size.0), top / block_size.1);
        for column in 0..across {
            let position = Vec2(column * block_size.0, down * block_size.1);
            self.copy_block(&self.read_block(file, down * across + column, position)?, top, rows);
        }
        Ok(())
    }

    fn copy_block(&self, block: &UncompressedBlock, top: usize, rows: &mut [u8]) {
        let (channels, shown_width) = (&self.header().channels, self.size()[0]);
        let (lanes, texel_bytes) = (self.colors.channels.len(), self.format.bytes());
        let left = (block.index.pixel_position.0 as isize).saturating_sub(self.origin()[0]);
        let (hidden, start) = (left.min(0).unsigned_abs(), left.max(0) as usize);
        for line in block.lines(channels) {
            let row = line.location.position.1.checked_sub(top);
            let row = row.and_then(|row| rows.chunks_exact_mut(shown_width * texel_bytes).nth(row));
            let Some(texels) = row.and_then(|row| row.get_mut(start.checked_mul(texel_bytes)?..))
            else {
                continue;
            };
            let channel = line.location.channel;
            let is_half = channels.list[channel].sample_type == SampleType::F16;
            for lane in (0..lanes).filter(|&lane| self.colors.channels[lane] == channel) {
                let place = Place { lane, lanes, hidden };
                match (is_half, texel_bytes / lanes) {
                    (true, 2) => place.copy(line.value, texels, |half: [u8; 2]| half),
                    (true, _) => place.copy(line.value, texels, |half| {
                        f16::from_ne_bytes(half).to_f32().to_ne_bytes()
                    }),
                    (false, _) => place.copy(line.value, texels, |float: [u8; 4]| float),
                }
            }
        }
    }
}

/// Where one channel's samples go among a row's texels.
struct Place {
    lane: usize,
    lanes: usize,
    /// The samples that lie left of the shown window.
    hidden: usize,
}

impl Place {
    fn copy<const FROM: usize, const TO: usize>(
        &self,
        samples: &[u8],
        texels: &mut [u8],
        convert: impl Fn([u8; FROM]) -> [u8; TO],
    ) {
        let samples = samples.as_chunks().0.get(self.hidden..).unwrap_or_default();
        for (texel, &sample) in texels.as_chunks_mut().0.chunks_exact_mut(self.lanes).zip(samples) {
            texel[self.lane] = convert(sample);
        }
    }
}

impl RowReader for BlockRows {
    fn size(&self) -> [usize; 2] {
        let Vec2(width, height) = shown_window(self.header()).size;
        [width, height]
    }

    fn format(&self) -> Format {
        self.format
    }

    fn rows_per_task(&self) -> usize {
        self.header().max_block_pixel_size().1
    }

    fn read(
        &self,
        file: &SharedFile,
        mut next_row: usize,
        mut band: &mut [u8],
    ) -> Result<(), Problem> {
        let (row_bytes, block_rows) = (self.size()[0] * self.format.bytes(), self.rows_per_task());
        let mut tasks = Vec::new();
        while !band.is_empty() {
            let top = self.origin()[1].saturating_add_unsigned(next_row);
            let to_next_block = block_rows - top.rem_euclid(block_rows as isize) as usize;
            let count = to_next_block.min(band.len() / row_bytes);
            let rows;
            (rows, band) = band.split_at_mut(count * row_bytes);
            tasks.push((top, rows));
            next_row += count;
        }
        // A bridge hands the tasks out in order, so that the file is read from start to end.
        tasks.into_iter().par_bridge().try_for_each(|(top, rows)| self.read_across(file, top, rows))
    }
}
