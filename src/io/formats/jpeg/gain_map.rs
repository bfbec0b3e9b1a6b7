//! Ultra HDR: an ordinary JPEG, followed by a second one that holds its gain map.
//!
//! The map's meaning is stated twice, in Adobe's XMP and in ISO 21496-1's binary form, since
//! readers know one or the other.

use glam::{DVec2, Vec3, Vec4};

use super::bands::Bands;
use super::segments::{Headers, ISO_GAIN_MAP, MULTI_PICTURE, XMP};
use super::{decode, metadata_segments};
use crate::color::luminance;
use crate::io::formats::{Contents, Sink, Written};
use crate::io::gain_map::{GainMap, Gains};
use crate::io::metadata::ifd::{self, Directory, Entry};
use crate::io::metadata::xmp::{Namespace, Packet, Properties};
use crate::picture::{Format, Picture, Texel};

const HDRGM: Namespace = Namespace("hdrgm", "http://ns.adobe.com/hdr-gain-map/1.0/");
const APPLE: Namespace = Namespace("HDRGainMap", "http://ns.apple.com/HDRGainMap/1.0/");
const CONTAINER: Namespace = Namespace("Container", "http://ns.google.com/photos/1.0/container/");
const ITEM: Namespace = Namespace("Item", "http://ns.google.com/photos/1.0/container/item/");

/// The multi-picture tag that lists each picture's kind, length and offset, in 16 bytes.
const PICTURES_TAG: u16 = 0xb002;
const ISO_HAS_THREE_CHANNELS: u8 = 0x80;
const ISO_IN_BASE_PRIMARIES: u8 = 0x40;
const ISO_HAS_ONE_DENOMINATOR: u8 = 0x08;
/// The specification's default for both offsets.
const OFFSET: f32 = 1.0 / 64.0;
/// Light above this is checked against what a decoder will make of both pictures.
const HOT: f32 = 16.0;
/// A darker sky is brightened to this, where 8 bits are fine enough to keep its light.
const LEAST_MEAN: f32 = 0.05;
/// Past this many stops, ISO's fractions cannot hold the offset.
const MOST_LIFT: f32 = 25.0;
/// The base may come back a little under white where the sun is, so the map reaches this much further.
const SPARE_STOPS: f32 = 0.5;
/// The quantisation of the map. Each level is up to 5% of light, so a coarser one would show.
const MAP_STEP: u16 = 2;

pub enum Found {
    Nothing,
    /// The file speaks of a map that is lost, damaged or of another kind.
    Unusable,
    Map(GainMap),
}

pub fn find(headers: &Headers, xmp: &Properties) -> Found {
    let mut is_promised = xmp.uses(HDRGM) || headers.contents(ISO_GAIN_MAP).next().is_some();
    for file in other_pictures(headers).unwrap_or_default() {
        let headers = Headers::new(file);
        let xmp = Properties::parse(headers.contents(XMP));
        let gains = headers.contents(ISO_GAIN_MAP).find_map(from_iso).or_else(|| from_xmp(&xmp));
        if let Some(gains) = gains.filter(Gains::is_sound)
            && let Ok(levels) = decode(file)
        {
            return Found::Map(GainMap { levels, gains });
        }
        is_promised |= xmp.uses(APPLE) || xmp.uses(HDRGM);
    }
    if is_promised { Found::Unusable } else { Found::Nothing }
}

/// The JPEG files after the first, by the multi-picture index (CIPA DC-007).
fn other_pictures<'a>(headers: &Headers<'a>) -> Option<Vec<&'a [u8]>> {
    // Offsets count from the start of the index.
    let from_index = &headers.file[headers.places(MULTI_PICTURE).next()?.start..];
    let index = Directory::new(from_index)?;
    let picture =
        |at: usize| from_index.get(index.number(at + 8, 4)?..)?.get(..index.number(at + 4, 4)?);
    Some(index.find(PICTURES_TAG)?.step_by(16).skip(1).filter_map(picture).collect())
}

fn from_xmp(xmp: &Properties) -> Option<Gains> {
    let channels = |name: &str, default: Option<f32>| match xmp.values(HDRGM, name) {
        [] => default.map(Vec3::splat),
        [all] => all.parse().ok().map(Vec3::splat),
        [red, green, blue] => {
            Some(Vec3::new(red.parse().ok()?, green.parse().ok()?, blue.parse().ok()?))
        }
        _ => None,
    };
    if xmp.text(HDRGM, "BaseRenditionIsHDR").is_some_and(|it| it.eq_ignore_ascii_case("true")) {
        return None;
    }
    Some(Gains {
        least: channels("GainMapMin", Some(0.0))?,
        most: channels("GainMapMax", None)?,
        gamma: channels("Gamma", Some(1.0))?,
        base_offset: channels("OffsetSDR", Some(OFFSET))?,
        hdr_offset: channels("OffsetHDR", Some(OFFSET))?,
    })
}

/// Two versions, flags, the headrooms of the two pictures, then five fractions for each channel.
fn from_iso(bytes: &[u8]) -> Option<Gains> {
    let [0, 0, _, _, flags, ref words @ ..] = *bytes else { return None };
    let mut words = words.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
    let common = if flags & ISO_HAS_ONE_DENOMINATOR != 0 { Some(words.next()?) } else { None };
    let fractions: Vec<f32> = std::iter::from_fn(|| {
        let numerator = words.next()?.cast_signed();
        Some(numerator as f32 / common.or_else(|| words.next())? as f32)
    })
    .collect();
    let (&[base_headroom, hdr_headroom], channels) = fractions.split_first_chunk()?;
    let step = if flags & ISO_HAS_THREE_CHANNELS != 0 { 5 } else { 0 };
    let field = |index: usize| {
        Some(Vec3::new(
            *channels.get(index)?,
            *channels.get(index + step)?,
            *channels.get(index + 2 * step)?,
        ))
    };
    let (least, most, gamma) = (field(0)?, field(1)?, field(2)?);
    let gains = Gains { least, most, gamma, base_offset: field(3)?, hdr_offset: field(4)? };
    (base_headroom <= hdr_headroom).then_some(gains)
}

/// Our maps run from no gain to `stops`.
fn gains_up_to(stops: f32) -> Gains {
    let offset = Vec3::splat(OFFSET);
    let most = Vec3::splat(stops);
    Gains { least: Vec3::ZERO, most, gamma: Vec3::ONE, base_offset: offset, hdr_offset: offset }
}

/// Some bands of both pictures.
#[derive(Default)]
struct Coded {
    bases: Vec<Vec<u8>>,
    maps: Vec<Vec<u8>>,
    /// The light that its hot texels lack once decoded, and what one more stop of range would add.
    shortfall: DVec2,
    /// The largest gain that a hot texel needs.
    most_gain: f32,
}

impl Coded {
    fn append(&mut self, next: Self) {
        self.bases.extend(next.bases);
        self.maps.extend(next.maps);
        self.shortfall += next.shortfall;
        self.most_gain = self.most_gain.max(next.most_gain);
    }
}

pub fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    // Everything is encoded this many stops brighter, and the map's meaning takes them off again.
    let lift = (LEAST_MEAN / contents.mean).log2().ceil().clamp(0.0, MOST_LIFT);
    let peak = (contents.peak * lift.exp2()).max(1.0);
    // A night's light is in its stars, which JPEG blurs as it does a sun.
    let hot = if lift > 0.0 { 1.0 } else { HOT };
    let base_bands = Bands::of_quality(contents);
    let map_bands = base_bands.with_even_step(MAP_STEP);
    // No channel is shown brighter than it is, so that no gain is negative.
    let show = |light: Vec4| contents.curve.apply(light.truncate(), peak).extend(1.0).min(light);
    let encode_up_to = |stops: f32| -> Written<Coded> {
        let (table, mut coded) = (LevelTable::new(stops), Coded::default());
        let encode = |band: Picture, _| {
            let split = Split::new(&band, lift.exp2(), show, &table, hot);
            split.encode(gains_up_to(stops), &table, [base_bands, map_bands])
        };
        contents.each_band(contents.picture(), base_bands.rows(), encode, |band| {
            coded.append(band);
            Ok(())
        })?;
        Ok(coded)
    };
    let mut stops = peak.log2() + SPARE_STOPS;
    let mut coded = encode_up_to(stops)?;
    // JPEG takes much of the colour out of a small red or blue light, which then needs more gain.
    if coded.most_gain.log2() > stops {
        stops = coded.most_gain.log2() + SPARE_STOPS;
        coded = encode_up_to(stops)?;
    }
    let Coded { bases, maps, shortfall, .. } = coded;
    // A sun of a few texels is left some percent out by rounding. Stretching the range mends that.
    if shortfall.y > 0.0 {
        stops += (shortfall.x / shortfall.y).clamp(-0.25, 0.25) as f32;
    }

    let map = map_bands.join(&maps, &map_segments(stops, lift))?;
    let mut segments = metadata_segments(contents, container(contents, map.len()))?;
    segments.extend(ISO_GAIN_MAP.with(&[0; 4]));
    let index_at = Bands::segments_at(&bases) + segments.len() + MULTI_PICTURE.header_bytes();
    let index =
        |base_length: usize| MULTI_PICTURE.with(&picture_index(base_length, index_at, map.len()));
    let base_length = base_bands.join(&bases, &segments)?.len() + index(index_at).len();
    segments.extend(index(base_length));
    sink.write_all(&base_bands.join(&bases, &segments)?)?;
    Ok(sink.write_all(&map)?)
}

fn gain_between(shown: Vec4, light: Vec4) -> Vec3 {
    ((light + OFFSET) / (shown + OFFSET)).truncate()
}

/// The map's level for each gain. Looking it up spares three logarithms for each texel.
struct LevelTable(Vec<u8>);

impl LevelTable {
    /// The table goes by a gain's exponent and ten bits of its mantissa.
    const DROPPED_BITS: u32 = 13;

    fn new(stops: f32) -> Self {
        let level = |step: usize| {
            let middle = 1f32.to_bits() + ((2 * step as u32 + 1) << (Self::DROPPED_BITS - 1));
            (f32::from_bits(middle).log2() / stops * 255.0 + 0.5) as u8
        };
        Self((0..=Self::step_of(stops.exp2())).map(level).collect())
    }

    fn step_of(gain: f32) -> usize {
        (gain.to_bits().saturating_sub(1f32.to_bits()) >> Self::DROPPED_BITS) as usize
    }

    fn levels(&self, light: Vec4, shown: Vec4) -> [u8; 3] {
        let gains = gain_between(shown, light).to_array();
        gains.map(|gain| *self.0.get(Self::step_of(gain)).unwrap_or(&u8::MAX))
    }
}

/// A band's light, as an ordinary picture and its gains.
struct Split {
    base: Picture,
    map: Picture,
    /// The column, row and light of each texel that is to be checked.
    hot: Vec<(usize, usize, Vec4)>,
}

impl Split {
    fn new(
        band: &Picture,
        lift: f32,
        show: impl Fn(Vec4) -> Vec4,
        table: &LevelTable,
        hot_from: f32,
    ) -> Self {
        let (width, height) = (band.width(), band.height());
        let [mut base, mut map] = [(); 2].map(|()| Picture::zeroed(width, height, Format::Rgb8));
        let (mut lights, mut hot) = (vec![Vec4::ZERO; width], Vec::new());
        let [base_rows, map_rows] =
            [&mut base, &mut map].map(|it| it.bytes_mut().as_chunks_mut().0.chunks_mut(width));
        for (y, (base, map)) in base_rows.zip(map_rows).enumerate() {
            band.load_row(y, &mut lights);
            for (x, ((light, base), levels)) in lights.iter().zip(base).zip(map).enumerate() {
                let light = (light * lift).with_w(0.0);
                *base = <[u8; 3]>::store(show(light));
                let shown = base.load();
                // Most texels are shown as they are, within the base's rounding.
                if light.cmpgt(shown * 1.01 + OFFSET / 100.0).any() {
                    *levels = table.levels(light, shown);
                }
                if light.cmpgt(Vec4::splat(hot_from)).any() {
                    hot.push((x, y, light));
                }
            }
        }
        Self { base, map, hot }
    }

    fn encode(mut self, gains: Gains, table: &LevelTable, bands: [Bands; 2]) -> Written<Coded> {
        let base = bands[0].encode(&self.base)?;
        if self.hot.is_empty() {
            let maps = vec![bands[1].encode(&self.map)?];
            return Ok(Coded { bases: vec![base], maps, ..Coded::default() });
        }

        let (decoded_base, width) = (decode(&base)?, self.map.width());
        let (levels, mut most_gain) = (self.map.bytes_mut().as_chunks_mut().0, 0f32);
        for &(x, y, light) in &self.hot {
            let shown = decoded_base.get(x, y);
            levels[y * width + x] = table.levels(light, shown);
            most_gain = most_gain.max(gain_between(shown, light).max_element());
        }
        let map = bands[1].encode(&self.map)?;
        let decoded_map = decode(&map)?;
        let shortfall_of = |&(x, y, light): &(usize, usize, Vec4)| {
            let levels =
                Vec3::from([0, 1, 2].map(|it| f32::from(decoded_map.texel_bytes(x, y)[it])));
            let decoded = gains.light(decoded_base.get(x, y).truncate(), gains.factor(levels));
            let per_stop = decoded * levels / 255.0 * std::f32::consts::LN_2;
            DVec2::new(luminance(light.truncate() - decoded).into(), luminance(per_stop).into())
        };
        let shortfall = self.hot.iter().map(shortfall_of).sum();
        Ok(Coded { bases: vec![base], maps: vec![map], shortfall, most_gain })
    }
}

/// The first picture's XMP, which announces the second.
fn container(contents: &Contents, map_length: usize) -> Packet {
    let mut packet = contents.metadata.xmp(contents.panorama());
    let item = |rest: &str| {
        let item = format!("<Container:Item Item:Mime=\"image/jpeg\" Item:Semantic={rest}/>");
        format!("<rdf:li rdf:parseType=\"Resource\">{item}</rdf:li>")
    };
    let items = item("\"Primary\"") + &item(&format!("\"GainMap\" Item:Length=\"{map_length}\""));
    packet.set(HDRGM, "Version", "1.0");
    packet.declare(ITEM);
    packet.nest(CONTAINER, "Directory", &format!("<rdf:Seq>{items}</rdf:Seq>"));
    packet
}

fn map_segments(stops: f32, lift: f32) -> Vec<u8> {
    let mut packet = Packet::default();
    packet.set(HDRGM, "Version", "1.0");
    packet.set(HDRGM, "BaseRenditionIsHDR", "False");
    // In the order of ISO's fractions.
    let values = [
        ("HDRCapacityMin", 0.0),
        ("HDRCapacityMax", (stops - lift).max(0.25)),
        ("GainMapMin", 0.0 - lift),
        ("GainMapMax", stops - lift),
        ("Gamma", 1.0),
        ("OffsetSDR", OFFSET),
        ("OffsetHDR", OFFSET / lift.exp2()),
    ];
    let mut iso = vec![0, 0, 0, 0, ISO_IN_BASE_PRIMARIES];
    for (name, value) in values {
        let denominator: u32 = if value.abs() < 1.0 { 1 << 31 } else { 1 << 20 };
        packet.set(HDRGM, name, value);
        iso.extend(((value * denominator as f32) as i32).to_be_bytes());
        iso.extend(denominator.to_be_bytes());
    }
    [XMP.with(packet.finish().unwrap_or_default().as_bytes()), ISO_GAIN_MAP.with(&iso)].concat()
}

/// `index_at` is where the result will stand in the file.
fn picture_index(base_length: usize, index_at: usize, map_length: usize) -> Vec<u8> {
    const PRIMARY: usize = 0x03_0000;
    let pictures = [PRIMARY, base_length, 0, 0, 0, map_length, base_length - index_at, 0];
    let words = |words: &[usize]| words.iter().flat_map(|&it| (it as u32).to_be_bytes()).collect();
    ifd::write(&[
        Entry { tag: 0xb000, kind: ifd::UNDEFINED, value: b"0100".into() },
        Entry { tag: 0xb001, kind: ifd::LONG, value: words(&[2]) },
        Entry { tag: PICTURES_TAG, kind: ifd::UNDEFINED, value: words(&pictures) },
    ])
}
