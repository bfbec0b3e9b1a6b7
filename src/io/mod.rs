//! Reading and writing skies.

mod builtin;
mod encoding;
mod error;
mod face_names;
mod face_set;
mod formats;
mod gpano;
mod load;
mod output;
mod report;
mod save;

pub use builtin::Builtin;
pub use error::{LoadError, Problem, SaveError};
#[cfg(feature = "viewer")]
pub(crate) use face_set::file_name;
pub use face_set::{as_one_sky, skies_in};
#[cfg(feature = "cli")]
pub(crate) use formats::is_decoding;
pub use formats::{FileFormat, Pixels, WriteOptions};
pub use load::{LoadOptions, Loaded, check_paths, load};
pub use output::Outputs;
pub use report::{Coverage, Origin, Report};
pub use save::{Conversion, Plan, encode_picture, encode_texture};
