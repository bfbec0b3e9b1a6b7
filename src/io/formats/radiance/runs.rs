//! Radiance's run-length coding. A row is either its four channels one after another, each in runs,
//! or plain texels, among which (1, 1, 1, n) repeats the one before.

/// Only rows of these widths may be coded by channel.
const CODED_WIDTHS: std::ops::Range<usize> = 8..0x8000;
/// A count above this is a run of one value; up to it, that many values follow.
const REPEAT: u8 = 128;
/// A shorter run saves nothing, as it also splits the values round it.
const SHORTEST_RUN: usize = 4;

enum Run<'a> {
    Repeat(u8, usize),
    Values(&'a [u8]),
}

/// The most bytes that a row takes: a marker, and then a count for each value.
pub fn longest_row(width: usize) -> usize {
    4 + 8 * width
}

fn marker(width: usize) -> [u8; 4] {
    [2, 2, (width >> 8) as u8, width as u8]
}

/// Gives `put` each run of the row that `coded` starts with, and its place among the four channels
/// laid end to end. Returns the row's bytes, or `None` if it is damaged.
#[inline(always)]
fn walk<'a>(coded: &'a [u8], width: usize, mut put: impl FnMut(usize, Run<'a>)) -> Option<usize> {
    let start: &[u8; 4] = coded.first_chunk()?;
    let is_marker = start[..2] == [2, 2] && start[2] < REPEAT && CODED_WIDTHS.contains(&width);
    if *start != marker(width) {
        return if is_marker { None } else { walk_texels(coded, width, put) };
    }
    let (mut at, mut place) = (4, 0);
    for channel in 1..=4 {
        while place < channel * width {
            let code = *coded.get(at)?;
            let count = usize::from(if code > REPEAT { code - REPEAT } else { code });
            let values = coded.get(at + 1..at + 1 + if code > REPEAT { 1 } else { count })?;
            if count == 0 || place + count > channel * width {
                return None;
            }
            put(
                place,
                if code > REPEAT { Run::Repeat(values[0], count) } else { Run::Values(values) },
            );
            at += 1 + values.len();
            place += count;
        }
    }
    Some(at)
}

#[inline(always)]
fn walk_texels<'a>(
    coded: &[u8],
    width: usize,
    mut put: impl FnMut(usize, Run<'a>),
) -> Option<usize> {
    let (mut at, mut x, mut last) = (0, 0, None);
    // Repeats that follow each other are the digits of one count, lowest first.
    let mut digit = 1usize;
    while x < width {
        let count = match (*coded.get(at..)?.first_chunk()?, last) {
            ([1, 1, 1, count], Some(_)) => {
                let count = digit.checked_mul(count.into())?;
                digit = digit.checked_mul(256)?;
                count
            }
            (texel, _) => {
                (last, digit) = (Some(texel), 1);
                1
            }
        };
        if count > width - x {
            return None;
        }
        for (channel, value) in last?.into_iter().enumerate() {
            put(channel * width + x, Run::Repeat(value, count));
        }
        at += 4;
        x += count;
    }
    Some(at)
}

/// The bytes in the row that `coded` starts with, or `None` if it is damaged.
pub fn row_length(coded: &[u8], width: usize) -> Option<usize> {
    walk(coded, width, |_, _| {})
}

/// Decodes rows that [`row_length`] has accepted.
pub fn decode(mut coded: &[u8], width: usize, texels: &mut [u8]) {
    let mut channels = vec![0; 4 * width];
    for row in texels.as_chunks_mut().0.chunks_exact_mut(width) {
        let length = walk(coded, width, |place, run| match run {
            Run::Repeat(value, count) => channels[place..][..count].fill(value),
            Run::Values(values) => channels[place..][..values.len()].copy_from_slice(values),
        });
        coded = &coded[length.unwrap_or(0)..];
        let [red, green, blue, exponent] = [0, 1, 2, 3].map(|it| &channels[it * width..][..width]);
        for (x, texel) in row[..width].iter_mut().enumerate() {
            *texel = [red[x], green[x], blue[x], exponent[x]];
        }
    }
}

pub fn encode(texels: &[u8], width: usize) -> Vec<u8> {
    if !CODED_WIDTHS.contains(&width) {
        return texels.into();
    }
    let (mut coded, mut values) = (Vec::with_capacity(texels.len()), vec![0; width]);
    for row in texels.as_chunks::<4>().0.chunks_exact(width) {
        coded.extend(marker(width));
        for channel in 0..4 {
            values.iter_mut().zip(row).for_each(|(value, texel)| *value = texel[channel]);
            encode_channel(&values, &mut coded);
        }
    }
    coded
}

fn encode_channel(mut values: &[u8], coded: &mut Vec<u8>) {
    while !values.is_empty() {
        let is_run = |run: &[u8]| run == [run[0]; SHORTEST_RUN];
        let before_run = values.windows(SHORTEST_RUN).position(is_run).unwrap_or(values.len());
        for plain in values[..before_run].chunks(REPEAT.into()) {
            coded.push(plain.len() as u8);
            coded.extend_from_slice(plain);
        }
        values = &values[before_run..];
        if let Some(first) = values.first() {
            let longest = usize::from(u8::MAX - REPEAT);
            let count = values.iter().take(longest).take_while(|&value| value == first).count();
            coded.extend([REPEAT + count as u8, *first]);
            values = &values[count..];
        }
    }
}
