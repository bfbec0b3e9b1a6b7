//! From a sky as it is stored to one that is the right way round.

use glam::{DMat3, Mat3};

use super::{LoadOptions, Loaded, Note, Report};
use crate::Named;
use crate::cube::Face;
use crate::io::Problem;
use crate::progress::Progress;
use crate::sky::{
    Arrangement, Cubemap, Engine, Labels, Layout, LayoutError, Projection, Region, ReprojectError,
    Reprojection, Seams, Setting, Sky, Trust,
};

/// A sky whose faces are still where their names or cells put them.
pub(super) struct Stored {
    pub sky: Sky,
    pub report: Report,
    pub clues: Clues,
}

/// What names and metadata say of how a sky is stored.
pub(super) struct Clues {
    pub labels: Labels,
    pub trust: Trust,
    /// The engine that we wrote the file for.
    pub written_for: Option<Engine>,
    /// The engine that the path suggests.
    pub suggested: Option<Engine>,
    /// For six files given in one order, the other order that their names suggest.
    pub named_order: Option<Arrangement>,
    pub has_half_sides: bool,
}

impl Clues {
    pub fn of(labels: Labels, trust: Trust) -> Self {
        Self {
            labels,
            trust,
            written_for: None,
            suggested: None,
            named_order: None,
            has_half_sides: false,
        }
    }
}

/// An arrangement that the faces may be meant to have.
#[derive(Clone, Copy)]
struct Order {
    /// The engine that makes it the right one for this layout. Without one, any but the first is a slip.
    engine: Option<Engine>,
    arrangement: Arrangement,
}

impl Stored {
    pub fn arrange(
        mut self,
        options: &LoadOptions,
        progress: &Progress,
    ) -> Result<Loaded, Problem> {
        let layout = self.report.layout;
        let is_cube = self.sky.projection() == Projection::Cube;
        let inapplicable = [
            options.from.filter(|&from| from != layout).map(Setting::Layout),
            (options.order.is_some() && !is_cube).then_some(Setting::Order),
            (options.coverage.is_some() && is_cube).then_some(Setting::Span),
        ];
        if let Some(setting) = inapplicable.into_iter().flatten().next() {
            return Err(LayoutError::Inapplicable { setting, layout }.into());
        }

        let is_overruled = options.as_is || options.order.is_some() || options.from.is_some();
        let tagged = self.clues.written_for.filter(|_| !is_overruled && options.engine.is_none());
        let engine = options.engine.or(tagged);
        if let Some(cube) = self.sky.levels().first().cloned() {
            self.arrange_faces(&cube, engine, options);
        } else if let Some(engine) = engine {
            self.turn(engine.old_from_new(self.sky.projection()).transpose(), progress)?;
            self.report.engine = Some(engine);
        }
        let differs = |engine: &Engine| {
            let turn = engine.old_from_new(self.sky.projection());
            self.report.applied != Arrangement::default()
                || !turn.abs_diff_eq(DMat3::IDENTITY, 1e-9)
        };
        self.report.remarks.extend(tagged.filter(differs).map(Note::WrittenFor));
        Ok(Loaded { sky: self.sky, report: self.report })
    }

    /// Turns a panorama, and the region that it covers.
    pub fn turn(&mut self, old_from_new: DMat3, progress: &Progress) -> Result<(), Problem> {
        let to = Reprojection {
            projection: self.sky.projection(),
            width: self.sky.pictures()[0].width(),
            old_from_new,
            color: Mat3::IDENTITY,
            format: self.sky.format().for_filtering(),
        };
        self.sky = self.sky.reprojected_with(&to, progress).map_err(|error| match error {
            ReprojectError::Size(error) => Problem::from(error),
            ReprojectError::Cancelled(error) => error.into(),
            ReprojectError::Reread(kind) => Problem::Io(kind.into()),
        })?;
        self.report.region = self.report.region.turned(old_from_new);
        Ok(())
    }

    fn arrange_faces(&mut self, cube: &Cubemap, engine: Option<Engine>, options: &LoadOptions) {
        let given =
            match (options.order, engine) {
                (Some(order), _) => Some(order.then(
                    &engine.map(|engine| engine.arrangement(Labels::Axes)).unwrap_or_default(),
                )),
                (None, engine) => engine.map(|engine| engine.arrangement(self.clues.labels)),
            };
        let orders = given.map_or_else(
            || self.likely_orders(),
            |arrangement| vec![Order { engine, arrangement }],
        );
        let arrangements: Vec<Arrangement> = orders.iter().map(|order| order.arrangement).collect();
        let solution = Seams::new(cube).solve_from(&arrangements, self.clues.trust);

        let (start, nearest) = (given.unwrap_or_default(), orders[solution.order]);
        // A container defines its own arrangement, so there a repair is only offered.
        let is_solved =
            !options.as_is && options.order.is_none() && self.report.layout != Layout::Cube;
        let convention = nearest.engine.filter(|_| is_solved || given.is_some());
        let report = &mut self.report;
        report.repair = Some(solution.arrangement).filter(|&found| found != start);
        report.applied = if is_solved { solution.arrangement } else { start };
        report.engine = convention;
        report.intended = if convention.is_some() { nearest.arrangement } else { start };
        let missing = report.missing.map(|stored| report.applied.destination_of(stored));
        report.region = Region::faces(missing, self.clues.has_half_sides);

        if is_solved {
            report.remarks.extend(solution.other_way_up.map(Note::UpIsAGuess));
            let looks_different = |rival: &&Order| {
                let source = |arrangement: &Arrangement, face| &cube[arrangement[face].source];
                Face::ALL
                    .iter()
                    .any(|&face| source(&rival.arrangement, face) != source(&report.applied, face))
            };
            let rivals =
                solution.rivals.iter().map(|&index| &orders[index]).filter(looks_different);
            let rivals: Vec<Engine> = rivals.filter_map(|rival| rival.engine).collect();
            if !rivals.is_empty() {
                report.remarks.push(Note::Undecided(rivals));
            }
        }
        self.sky = self.sky.arranged(&self.report.applied);
    }

    /// The orders that the names or cells may stand for, likeliest first.
    fn likely_orders(&self) -> Vec<Order> {
        let Clues { labels, suggested, named_order, .. } = self.clues;
        let of = |engine: Engine| Order {
            engine: Some(engine),
            arrangement: engine.arrangement(labels),
        };
        let slip = |arrangement| Order { engine: None, arrangement };
        let [width, height] = self.report.origin.size;
        let mut orders = vec![slip(Arrangement::default())];
        match (labels, self.report.layout) {
            (Labels::Axes, _) => {}
            (Labels::Words, _) => orders.extend([Engine::Unity, Engine::Quake].map(of)),
            (Labels::ShortWords, _) => orders.extend([Engine::Quake, Engine::Unity].map(of)),
            (Labels::Numbers, Layout::Faces) => orders.push(of(Engine::Minecraft)),
            (Labels::Numbers, layout) => {
                orders.extend(
                    (layout == Layout::Grid && width > height).then(|| of(Engine::OptiFine)),
                );
                orders.push(slip(Engine::Minecraft.arrangement(labels)));
            }
        }
        orders.extend(named_order.map(slip));
        orders.sort_by_key(|order| suggested.is_some() && order.engine != suggested);
        orders
    }
}
