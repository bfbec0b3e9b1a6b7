//! The options that say how to read a sky.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use welkin::Named;
use welkin::color::Transfer;
use welkin::io::LoadOptions;
use welkin::sky::{Arrangement, Engine, Layout, Reading, Span};

use super::choice;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Reading a sky")]
pub struct ReadingArgs {
    /// Read the sky as this layout, or as this engine stores it
    #[arg(long, value_name = "LAYOUT|ENGINE", value_parser = layout_or_engine(), hide_possible_values = true, long_help = from_help())]
    pub from: Option<Reading>,
    /// Degrees that a partial panorama or a fisheye spans
    ///
    /// ACROSS is a panorama's width or a lens's whole angle. TOP and BOTTOM are the latitudes of a
    /// panorama's top and bottom rows, as in 360,45,-90.
    #[arg(long, value_name = "ACROSS[,TOP,BOTTOM]")]
    pub coverage: Option<Span>,
    /// The faces as stored, such as pz,px,nz,nx,py,ny
    ///
    /// Add :90, :180 or :270 to turn one clockwise, or :m to mirror it.
    #[arg(long, value_name = "FACES")]
    pub order: Option<Arrangement>,
    /// Leave the faces as stored even if they do not join
    #[arg(long)]
    pub as_is: bool,
    /// What the stored values mean, whatever the file says
    #[arg(long, value_name = "CURVE", value_parser = choice::<Transfer>())]
    pub transfer: Option<Transfer>,
    /// Stretch faces of unequal sizes to the largest
    #[arg(long)]
    pub fit_faces: bool,
    /// Ignore the mip levels stored in the file
    #[arg(long)]
    pub rebuild_mips: bool,
    /// Set for a file that a folder's listing showed to be in no set.
    #[arg(skip)]
    pub alone: bool,
}

fn layout_or_engine() -> impl TypedValueParser<Value = Reading> {
    let layouts = Layout::ALL.iter().map(|layout| PossibleValue::new(layout.name()));
    let engines = Engine::ALL.iter().map(|engine| PossibleValue::new(engine.name()));
    PossibleValuesParser::new(layouts.chain(engines)).try_map(|name| {
        let engine = Engine::from_name(&name).map(Reading::Engine);
        Layout::from_name(&name).map(Reading::Layout).or(engine).ok_or("unknown name")
    })
}

fn from_help() -> String {
    let layouts: String =
        Layout::ALL.iter().map(|layout| format!("\n- {layout}: {}", layout.meaning())).collect();
    let engines = crate::advice::list(Engine::ALL);
    format!(
        "Read the sky as this layout, or as this engine stores it\n\nLayouts:{layouts}\n\nEngines: {engines}"
    )
}

/// The option that asks for a reading.
pub fn reading_option(reading: Reading) -> String {
    match reading {
        Reading::Layout(layout) => format!("--from {layout}"),
        Reading::Engine(engine) => format!("--from {engine}"),
        Reading::Partial(span) => format!("--coverage {span}"),
    }
}

/// An 8K panorama, which takes 400 MB in floats. A larger one is read again where its detail is needed.
const MOST_TEXELS_HELD: usize = 8192 * 4096;

impl ReadingArgs {
    pub fn load_options(&self) -> LoadOptions {
        let Self { from, coverage, order, as_is, transfer, fit_faces, rebuild_mips, alone } = *self;
        let options = LoadOptions {
            from: None,
            engine: None,
            coverage,
            order,
            as_is,
            transfer,
            fit_faces,
            rebuild_mips,
            alone,
            most_texels: Some(MOST_TEXELS_HELD),
        };
        from.map_or(options, |reading| options.reading(reading))
    }

    /// Whether these options describe a single picture, and so rule out a set of faces.
    pub fn reads_one_file(&self) -> bool {
        self.coverage.is_some()
            || matches!(self.from, Some(Reading::Layout(layout)) if layout != Layout::Faces)
    }

    /// The options that give this again.
    pub fn to_shell(self) -> Vec<String> {
        let Self { from, coverage, order, as_is, transfer, fit_faces, rebuild_mips, alone: _ } =
            self;
        let options = [
            from.map(reading_option),
            coverage.map(|span| reading_option(Reading::Partial(span))),
            order.map(|order| format!("--order {order}")),
            as_is.then(|| "--as-is".into()),
            transfer.map(|transfer| format!("--transfer {transfer}")),
            fit_faces.then(|| "--fit-faces".into()),
            rebuild_mips.then(|| "--rebuild-mips".into()),
        ];
        options.into_iter().flatten().collect()
    }
}
