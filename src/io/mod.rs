//! Reading and writing skies.

mod bake;
mod decode;
mod encoding;
mod error;
mod face_names;
mod face_set;
mod formats;
mod gpano;
mod lighting_json;
mod load;
mod output;
mod report;
mod save;

pub use bake::SavedBake;
pub use error::{LoadError, Problem, SaveError};
pub use face_set::{as_one_sky, file_name, skies_in};
pub use formats::{FileKind, TexelCoding, WriteOptions, is_decoding};
pub use lighting_json::{LightingJson, SunJson};
pub use load::{LoadOptions, Loaded, check_paths, load};
pub use output::Outputs;
pub use report::{Coverage, Origin, Report};
pub use save::{Conversion, Plan, encode_picture, encode_texture};
