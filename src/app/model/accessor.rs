//! Reading glTF's typed arrays: packed or interleaved, whole or sparse, of any number type.

use anyhow::{Context, Result, ensure};
use gltf::json::accessor::ComponentType;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index, buffer};

use super::MOST_VERTICES;
use super::document::{Document, known};

/// How one element is stored.
#[derive(Clone, Copy)]
struct Element {
    component: ComponentType,
    components: usize,
    is_normalized: bool,
}

impl Element {
    /// Components that it lacks keep their value from `blank`. An f64 holds any index exactly.
    fn read<const N: usize>(self, bytes: &[u8], mut blank: [f64; N]) -> [f64; N] {
        let stored = bytes.chunks_exact(self.component.size()).take(self.components);
        for (value, bytes) in blank.iter_mut().zip(stored) {
            let pair = || [bytes[0], bytes[1]];
            let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
            let (number, largest): (f64, f64) = match self.component {
                ComponentType::I8 => ((bytes[0] as i8).into(), i8::MAX.into()),
                ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
                ComponentType::I16 => (i16::from_le_bytes(pair()).into(), i16::MAX.into()),
                ComponentType::U16 => (u16::from_le_bytes(pair()).into(), u16::MAX.into()),
                ComponentType::U32 => (u32::from_le_bytes(four()).into(), u32::MAX.into()),
                ComponentType::F32 => (f32::from_le_bytes(four()).into(), 1.0),
            };
            *value = if self.is_normalized { (number / largest).max(-1.0) } else { number };
        }
        blank
    }
}

impl Document {
    pub fn floats<const N: usize>(
        &self,
        index: Index<Accessor>,
        blank: [f32; N],
    ) -> Result<Vec<[f32; N]>> {
        self.elements(index, blank.map(f64::from), |element| element.map(|value| value as f32))
    }

    pub fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>> {
        self.elements(index, [0.0], |[value]| value as u32)
    }

    fn elements<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        blank: [f64; N],
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let accessor = self.get(index)?;
        let count = accessor.count;
        ensure!(
            count.0 <= MOST_VERTICES,
            "accessor {index} has {} elements, which is past the limit",
            count.0
        );
        let element = Element {
            component: known(&accessor.component_type, "a number type")?.0,
            components: known(&accessor.type_, "an accessor type")?.multiplicity(),
            is_normalized: accessor.normalized,
        };
        let too_short = || format!("accessor {index} runs past the end of its data");
        let read = |bytes| convert(element.read(bytes, blank));
        let mut values: Vec<T> = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.unwrap_or_default();
                self.stored(view, offset, count, element)?
                    .with_context(too_short)?
                    .map(read)
                    .collect()
            }
            None => vec![convert([0.0; N]); count.0 as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, changes) = (&sparse.indices, &sparse.values);
            let component = known(&places.component_type, "a number type")?.0;
            let place = Element { component, components: 1, is_normalized: false };
            let places =
                self.stored(places.buffer_view, places.byte_offset, sparse.count, place)?;
            let changes =
                self.stored(changes.buffer_view, changes.byte_offset, sparse.count, element)?;
            for (at, change) in
                places.with_context(too_short)?.zip(changes.with_context(too_short)?)
            {
                let [at] = place.read(at, [0.0]);
                *values.get_mut(at as usize).with_context(too_short)? = read(change);
            }
        }
        Ok(values)
    }

    /// The bytes of each element, unless the view is too short for them all.
    fn stored(
        &self,
        view: Index<buffer::View>,
        offset: USize64,
        count: USize64,
        element: Element,
    ) -> Result<Option<impl Iterator<Item = &[u8]>>> {
        let (bytes, stride) = self.view(view)?;
        let size = element.component.size() * element.components;
        let stride = stride.unwrap_or(size).max(size);
        let bytes = bytes.get(offset.0 as usize..).unwrap_or_default();
        let available = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        Ok((count.0 <= available as u64).then(|| bytes.chunks(stride).take(count.0 as usize)))
    }
}
