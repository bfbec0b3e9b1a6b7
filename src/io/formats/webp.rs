//! WebP. Both kinds are read, and the lossless one is written.

use image::codecs::webp::WebPDecoder;
use image_webp::{ColorType, WebPEncoder};

use super::{Contents, Sink, Source, Stored, Written, raster};
use crate::io::{Problem, icc};

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    raster::decode(WebPDecoder::new(source.reader()?).map_err(raster::problem)?, |_| Ok(()))
}

pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    let mut encoder = WebPEncoder::new(sink);
    // The encoder leaves out whatever is empty.
    encoder.set_icc_profile(icc::profile(contents.primaries, contents.format)?.unwrap_or_default());
    encoder.set_exif_metadata(contents.metadata.exif().unwrap_or_default());
    encoder.set_xmp_metadata(contents.xmp().unwrap_or_default().into());
    let picture = contents.picture().converted(contents.format);
    let color = if contents.format.has_alpha() { ColorType::Rgba8 } else { ColorType::Rgb8 };
    let [width, height] = contents.size();
    encoder.encode(picture.bytes(), width as u32, height as u32, color)?;
    Ok(contents.counter.advance(width * height)?)
}
