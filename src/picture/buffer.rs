//! Zeroed, aligned memory for texels.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

/// From this size on, memory comes straight from the system and goes back to it when dropped.
const MAPPED_FROM_BYTES: usize = 1 << 20;

/// Bytes that are aligned for any texel type.
#[derive(Debug)]
pub(super) enum Buffer {
    Heap(Vec<u32>, usize),
    Mapped(MmapMut),
}

impl Buffer {
    pub fn zeroed(bytes: usize) -> Self {
        if bytes >= MAPPED_FROM_BYTES
            && let Ok(map) = MmapMut::map_anon(bytes)
        {
            // Faulting 4 KiB pages in costs as much as decoding into them. This is only advice.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            return Self::Mapped(map);
        }
        Self::Heap(vec![0; bytes.div_ceil(4)], bytes)
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(words, bytes) => &bytemuck::cast_slice(words)[..*bytes],
            Self::Mapped(map) => map,
        }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(words, bytes) => &mut bytemuck::cast_slice_mut(words)[..*bytes],
            Self::Mapped(map) => map,
        }
    }
}
