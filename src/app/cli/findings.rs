//! The faults that `check` finds, each with its place and its mend.

use crate::advice::list;
use crate::args::{SkyArgs, quoted};
use welkin::Named;
use welkin::color::HALF_MAX;
use welkin::cube::{Edge, Face};
use welkin::io::{FileKind, LoadError, Loaded, Problem};
use welkin::sky::{Arrangement, Flaws, Layout, Seam, Seams};

pub struct Finding {
    pub kind: &'static str,
    pub places: Vec<String>,
    pub count: u64,
    pub message: String,
    /// A command. Where none can bring back what is missing, it shows the place, with a comment.
    pub mend: String,
}

impl Finding {
    fn new(kind: &'static str, places: Vec<String>, message: String, mend: String) -> Self {
        Self { kind, count: places.len() as u64, places, message, mend }
    }
}

pub struct Examination {
    pub name: String,
    /// `None` if the sky is too broken to open.
    pub layout: Option<Layout>,
    pub seams: Vec<(String, Seam)>,
    pub repair: Option<Arrangement>,
    pub findings: Vec<Finding>,
}

impl Examination {
    pub fn of(source: &SkyArgs) -> Result<Self, LoadError> {
        let mut as_stored = source.clone();
        as_stored.options.as_is = true;
        let mut loaded = match as_stored.load() {
            Ok(loaded) => loaded,
            Err(error) => {
                let Some(finding) = shape_fault(source, &error) else { return Err(error) };
                let name = error.path.display().to_string();
                return Ok(Self {
                    name,
                    layout: None,
                    seams: Vec::new(),
                    repair: None,
                    findings: vec![finding],
                });
            }
        };
        // A set that follows an engine's names is stored just as it should be.
        if let Some(order) = loaded
            .report
            .naming()
            .and(loaded.report.repair)
            .filter(|_| !source.options.as_is && source.options.order.is_none())
        {
            (loaded.sky, loaded.report.applied) = (loaded.sky.arranged(&order), order);
        }
        let (seams, report) = (seams_of(&loaded), &loaded.report);
        let repair = report.repair.filter(|&repair| repair != report.applied);
        let missing = report.missing.map(|face| missing_faces(source, &[face]));
        let findings = missing
            .into_iter()
            .chain(seam_fault(source, &loaded, &seams, repair))
            .chain(texel_faults(source, &loaded))
            .collect();
        Ok(Self { name: report.name.clone(), layout: Some(report.layout), seams, repair, findings })
    }
}

/// The command that writes the sky again, in its own layout and format where that can be done.
fn rewrite(source: &SkyArgs, Loaded { sky, report }: &Loaded) -> String {
    let extension = match report.origin.file_format {
        FileKind::Ktx | FileKind::Ktx2 => "ktx2",
        FileKind::Dds => "dds",
        FileKind::Radiance => "hdr",
        _ if sky.is_hdr() => "exr",
        _ => "png",
    };
    match report.layout {
        Layout::Faces => convert(source, &format!("mended/{{face}}.{extension}")),
        Layout::Stereo => convert(source, &format!("mended.{extension}")),
        layout => format!("{} --to {layout}", convert(source, &format!("mended.{extension}"))),
    }
}

fn convert(source: &SkyArgs, output: &str) -> String {
    format!("welkin convert {} -o {}", source.to_shell(), quoted(output))
}

/// The load errors that are faults of the sky, and not failures to read it.
fn shape_fault(source: &SkyArgs, error: &LoadError) -> Option<Finding> {
    let message = error.problem.to_string();
    Some(match &error.problem {
        Problem::MissingFaces(faces) => missing_faces(source, faces),
        Problem::UnequalFaces(sizes) => Finding::new(
            "face_size",
            vec![sizes.clone()],
            message,
            convert(source, "mended.ktx2") + " --fit-faces",
        ),
        Problem::LevelSize { level: level @ 1.., .. } => Finding::new(
            "level_size",
            vec![format!("level {level}")],
            message,
            convert(source, "mended.ktx2") + " --rebuild-mips",
        ),
        _ => return None,
    })
}

fn missing_faces(source: &SkyArgs, faces: &[Face]) -> Finding {
    let mend = format!("welkin check {}  # after adding the files", source.to_shell());
    Finding::new(
        "missing_faces",
        faces.iter().map(Face::to_string).collect(),
        format!("missing faces: {}", list(faces)),
        mend,
    )
}

fn seams_of(Loaded { sky, report }: &Loaded) -> Vec<(String, Seam)> {
    if let Some(cube) = sky.levels().first() {
        let seams = Seams::new(cube);
        let edges = Edge::all().iter().filter(|edge| {
            report.missing.is_none_or(|stored| !edge.touches(report.applied.destination_of(stored)))
        });
        return edges
            .map(|&edge| (edge.to_string(), seams.at(edge, &Arrangement::default())))
            .collect();
    }
    // A partial panorama that stops short of a full turn is not meant to meet itself.
    let seams =
        sky.panorama_seams().filter(|_| report.coverage.is_none_or(|part| part.width_deg >= 360.0));
    let named =
        seams.map(|seams| [("wrap", seams.wrap), ("top", seams.top), ("bottom", seams.bottom)]);
    named.into_iter().flatten().map(|(place, seam)| (place.into(), seam)).collect()
}

fn seam_fault(
    source: &SkyArgs,
    loaded: &Loaded,
    seams: &[(String, Seam)],
    repair: Option<Arrangement>,
) -> Option<Finding> {
    let broken: Vec<String> =
        seams.iter().filter(|(_, seam)| !seam.joins()).map(|(place, _)| place.clone()).collect();
    let places = list(&broken);
    if let Some(repair) = repair {
        let mut ordered = source.clone();
        (ordered.options.order, ordered.options.as_is) = (Some(repair), false);
        let message = format!(
            "the faces are not arranged as they join; they do with {}",
            loaded.report.describe(&repair)
        );
        return Some(Finding::new("arrangement", broken, message, rewrite(&ordered, loaded)));
    }
    let aim = match broken.first()?.as_str() {
        "wrap" => "--yaw 180",
        "top" => "--pitch 90",
        "bottom" => "--pitch -90",
        _ => "--unfold cross",
    };
    let message = if loaded.sky.levels().is_empty() {
        format!("the panorama does not meet itself at: {places}")
    } else {
        format!("these edges do not join, and no other arrangement mends them: {places}")
    };
    Some(Finding::new(
        "seam",
        broken,
        message,
        format!("welkin {} {aim}  # shows where to retouch it", source.to_shell()),
    ))
}

fn texel_faults(source: &SkyArgs, loaded: &Loaded) -> Vec<Finding> {
    let finding = |kind, what: &str, flaws: &Flaws, mend| {
        let face = |picture: usize| {
            if loaded.sky.levels().is_empty() {
                String::new()
            } else {
                format!("{} ", Face::ALL[picture])
            }
        };
        let places: Vec<String> = flaws
            .places
            .iter()
            .take(16)
            .map(|at| format!("{}({}, {})", face(at.picture), at.x, at.y))
            .collect();
        let first = places.first().map_or("a smaller mip level", String::as_str);
        let message = format!("{what} texels: {}, first at {first}", flaws.count);
        (flaws.count > 0)
            .then(|| Finding { count: flaws.count, ..Finding::new(kind, places, message, mend) })
    };
    let invalid = loaded.report.invalid.kinds().into_iter().zip(["nan", "infinite", "negative"]);
    let invalid = invalid
        .filter_map(|((what, flaws), kind)| finding(kind, what, flaws, rewrite(source, loaded)));
    let spread = convert(source, "mended.ktx2") + "  # spreads the excess light to its neighbours";
    invalid
        .chain(finding(
            "half_overflow",
            "too bright for half float (over 65504)",
            &loaded.sky.texels_above(HALF_MAX),
            spread,
        ))
        .collect()
}
