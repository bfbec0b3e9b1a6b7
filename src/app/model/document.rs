//! A model's JSON, and the bytes that it refers to.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Index, Root, buffer};

/// The largest file that is read: the most that a .glb can state.
const MOST_BYTES: u64 = u32::MAX as u64;

/// Nothing in it is trusted: every index and range is checked where it is used.
pub struct Document {
    pub root: Root,
    folder: PathBuf,
    buffers: Vec<Vec<u8>>,
    files: Mutex<BTreeSet<PathBuf>>,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read_file(path)?;
        let (json, mut chunk) = if bytes.starts_with(b"glTF") {
            let stated =
                bytes.get(8..).and_then(|rest| rest.first_chunk().copied()).map(u32::from_le_bytes);
            // Its header and one chunk's take 20 bytes.
            let is_whole =
                stated.is_some_and(|length| (20..=bytes.len()).contains(&(length as usize)));
            ensure!(is_whole, "it is cut short, or its header is damaged");
            let glb =
                gltf::Glb::from_slice(&bytes).map_err(|cause| anyhow!("it is damaged: {cause}"))?;
            (glb.json, glb.bin)
        } else {
            (Cow::from(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)), None)
        };
        let root = Root::from_slice(&json).context("it is damaged, or is not glTF 2.0")?;
        let version = &root.asset.version;
        ensure!(version.starts_with("2."), "it is glTF {version}, and welkin reads 2.0");
        super::check_extensions(&root.extensions_required)?;

        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        let mut document =
            Self { root, folder, buffers: Vec::new(), files: Mutex::new([path].into()) };
        let read = |buffer: &buffer::Buffer| match &buffer.uri {
            Some(uri) => document.read_uri(uri),
            None => Ok(chunk.take().unwrap_or_default().into_owned()),
        };
        document.buffers = document.root.buffers.iter().map(read).collect::<Result<_>>()?;
        Ok(document)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        let kind = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
        self.root
            .get(index)
            .with_context(|| format!("it refers to {kind} {index}, which is not there"))
    }

    /// A buffer view's bytes, and the stride that it states.
    pub fn view(&self, index: Index<buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get(index)?;
        let start = view.byte_offset.map_or(0, |offset| offset.0) as usize;
        let buffer = self.buffers.get(view.buffer.value());
        let bytes = buffer.and_then(|bytes| bytes.get(start..)?.get(..view.byte_length.0 as usize));
        let bytes =
            bytes.with_context(|| format!("buffer view {index} runs past the end of its data"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// Embedded data, or a file in or under the model's folder.
    pub fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) =
                data.split_once(";base64,").context("its embedded data is not base64")?;
            return base64::prelude::BASE64_STANDARD
                .decode(encoded)
                .context("its embedded data is damaged");
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let outside =
            || anyhow!("it refers to {name}, and only files in or under its own folder are read");
        if name.contains(':') || Path::new(&*name).has_root() {
            return Err(outside());
        }
        let path = self.folder.join(&*name);
        let cannot_read = || format!("cannot read {name}, which it refers to");
        if !path.canonicalize().with_context(cannot_read)?.starts_with(&self.folder) {
            return Err(outside());
        }
        let bytes = read_file(&path).with_context(cannot_read)?;
        self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(path);
        Ok(bytes)
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= MOST_BYTES, "it is larger than 4 GiB");
    Ok(std::fs::read(path)?)
}

/// The value of a field that must be one of a known few.
pub fn known<T: Copy>(value: &Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => bail!("it has {what} that glTF does not define"),
    }
}
