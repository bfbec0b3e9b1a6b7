//! Reading and writing skies.

mod babylon_env;
mod bake;
mod convert;
mod decode;
mod earlier_bake;
mod encode;
mod encoding;
mod engine_bake;
mod error;
mod formats;
mod gain_map;
mod icc;
mod lighting_json;
mod load;
mod metadata;
mod output;
mod save_error;

pub use bake::{BakeOptions, SavedBake};
pub use convert::{Choices, Conversion, ConversionNote, Converted, Plan, Preset, Unloadable};
pub use decode::{ReadNote, is_decoding};
pub use encode::{encode_picture, encode_texture};
pub use engine_bake::{BakedFiles, EngineBake};
pub use error::{LoadError, Problem};
pub use formats::{FileKind, ForeignFormat, TexelCoding, WriteOptions};
pub use lighting_json::{LightingJson, SunJson};
pub use load::{
    Examined, FoundSky, InitialView, LoadOptions, Loaded, Note, Origin, Report, SetError,
    are_faces, as_one_sky, check_paths, examine, file_name, load, load_bytes, load_with, skies_in,
    skies_named, skies_under,
};
pub use output::{Outputs, discard_unfinished_outputs};
pub use save_error::{Refusal, SaveError};

pub use crate::sky::Coverage;
