//! Which of a file's parts and channels are the picture.

use exr::meta::header::Header;

use crate::io::{ForeignFormat, Problem};

/// Renderers' names for the finished picture, among passes such as albedo and normals.
const FINISHED: [&str; 6] = ["", "rgba", "rgb", "combined", "beauty", "c"];

pub struct Colors {
    pub part: usize,
    /// The index of the channel to read as red, green, blue and perhaps alpha.
    pub channels: Vec<usize>,
}

impl Colors {
    pub fn find(headers: &[Header]) -> Result<Self, Problem> {
        let mut layers = Vec::new();
        for (part, header) in headers.iter().enumerate().filter(|(_, header)| !header.deep) {
            let part_name = header.own_attributes.layer_name.as_ref().map(ToString::to_string);
            let names: Vec<String> =
                header.channels.list.iter().map(|it| it.name.to_string().to_lowercase()).collect();
            if names.iter().any(|name| name == "ry") && !names.iter().any(|name| name == "r") {
                return Err(Problem::Foreign(ForeignFormat::ChromaExr));
            }
            // A pass's name comes first, as in `ViewLayer.Combined.R`.
            for prefix in names.iter().map(|name| &name[..name.rfind('.').map_or(0, |at| at + 1)]) {
                if let Some(channels) = channels_of(&names, prefix) {
                    let is_grey = channels[0] == channels[1];
                    let is_pass = [prefix, part_name.as_deref().unwrap_or_default()].map(is_pass);
                    layers.push(((is_pass, is_grey, !prefix.is_empty()), Self { part, channels }));
                }
            }
        }
        let best = layers.into_iter().min_by_key(|layer| layer.0).map(|layer| layer.1);
        best.ok_or_else(|| Problem::Unsupported("OpenEXR with no RGB or Y channels".into()))
    }
}

fn is_pass(name: &str) -> bool {
    let last = name.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
    !FINISHED.contains(&&*last.to_lowercase())
}

fn channels_of(names: &[String], prefix: &str) -> Option<Vec<usize>> {
    let find =
        |suffix: &str| names.iter().position(|name| name.strip_prefix(prefix) == Some(suffix));
    // With a prefix, Y is part of a position or a normal.
    let grey = prefix.is_empty().then_some(["y"; 3]);
    let mut spellings = [["r", "g", "b"], ["red", "green", "blue"]].into_iter().chain(grey);
    let colors: Vec<usize> = spellings.find_map(|it| it.into_iter().map(find).collect())?;
    Some(colors.into_iter().chain(find("a").or(find("alpha"))).collect())
}
