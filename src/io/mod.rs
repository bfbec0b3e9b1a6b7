//! Reading and writing skies.

mod bake;
mod decode;
mod encoding;
mod error;
mod formats;
mod lighting_json;
mod load;
mod metadata;
mod output;
mod save;

pub use bake::SavedBake;
pub use decode::ReadNote;
pub use error::{LoadError, Problem, SaveError};
pub use formats::{FileKind, TexelCoding, WriteOptions, is_decoding};
pub use lighting_json::{LightingJson, SunJson};
pub use load::{
    Examined, FoundSky, InitialView, LoadOptions, Loaded, Note, Origin, Report, SetError,
    are_faces, as_one_sky, check_paths, examine, file_name, load, load_bytes, load_with, skies_in,
    skies_under,
};
pub use output::Outputs;
pub use save::{Conversion, Plan, encode_picture, encode_texture};

pub use crate::sky::Coverage;
