//! One command over many skies: finding them, naming their outputs, and working on several at once.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use rayon::prelude::*;
use welkin::io::{FoundSky, LoadError, SaveError, are_faces, skies_named};

use super::Usage;
use super::terminal::{self, Progress};
use super::workers::side_by_side;
use crate::advice::explain;
use crate::args::SkyArgs;

/// In an output's path, this stands for each sky's name.
const NAME: &str = "{name}";

/// One sky of a batch.
pub struct Member {
    pub source: SkyArgs,
    found: FoundSky,
    /// A picture that merely lies in a folder is skipped if it is no sky.
    is_in_folder: bool,
}

impl Member {
    /// `template` with this sky's name in it.
    pub fn output(&self, template: &Path) -> PathBuf {
        // A name stays a name: it cannot leave the folder, or bring in a `{face}` of its own.
        let name = self.found.name.replace('{', "(").replace('}', ")");
        let name = if name.chars().all(|letter| letter == '.') { "_" } else { &name };
        template.to_str().map_or(template.into(), |template| template.replace(NAME, name).into())
    }

    /// The file, or for a set of faces its folder and its name.
    pub fn label(&self) -> String {
        let FoundSky { name, paths, is_alone } = &self.found;
        let Some(first) = paths.first() else { return name.clone() };
        match first.parent().filter(|_| !is_alone) {
            Some(folder) if folder.ends_with(name) => folder.display().to_string(),
            Some(folder) => folder.join(name).display().to_string(),
            None => first.display().to_string(),
        }
    }

    fn is_skipped_for(&self, error: &anyhow::Error) -> bool {
        self.is_in_folder && error.downcast_ref().is_some_and(LoadError::is_no_sky)
    }
}

/// The skies that a command was given.
pub struct Batch(Vec<Member>);

impl Batch {
    /// For a command that writes no file. A folder stands for every sky in it.
    pub fn reading(given: &SkyArgs) -> Self {
        if given.paths.is_empty() || is_one_set(&given.paths) {
            Self::of_one(given)
        } else {
            Self::of_each(given)
        }
    }

    /// For a command that writes to `template`. `files` gives the files that it would write to one path.
    pub fn writing(
        given: &SkyArgs,
        template: &Path,
        files: impl Fn(&Path) -> Result<Vec<PathBuf>, SaveError>,
    ) -> Result<Self> {
        if !template.to_string_lossy().contains(NAME) {
            files(template)?;
            if given.paths.len() > 1 && !is_one_set(&given.paths) {
                bail!(Usage(
                    "several skies need {name} in the output's name, such as out/{name}.ktx2; one sky is one path, or six faces"
                ));
            }
            return Ok(Self::of_one(given));
        }
        if template.to_str().is_none() {
            bail!(Usage("a name with {name} in it must be valid UTF-8"));
        }
        let batch = if given.paths.is_empty() { Self::of_one(given) } else { Self::of_each(given) };
        let outputs = batch
            .0
            .iter()
            .map(|member| files(&member.output(template)))
            .collect::<Result<Vec<_>, _>>()?;
        batch.refuse_clashes(&outputs)?;
        Ok(batch)
    }

    fn of_one(given: &SkyArgs) -> Self {
        let name = given.builtin.unwrap_or_default().to_string();
        let found = FoundSky { name, paths: given.paths.clone(), is_alone: false };
        Self(vec![Member { source: given.clone(), found, is_in_folder: false }])
    }

    fn of_each(given: &SkyArgs) -> Self {
        let members_at = |path: &PathBuf| {
            let is_in_folder = path.is_dir();
            // A reading such as `--from equirect` is about the file that was named, and not its neighbours.
            let found = if is_in_folder || !given.options.reads_one_file() {
                skies_named(path)
            } else {
                vec![FoundSky::of_file(path)]
            };
            let member = move |found: FoundSky| {
                let mut source = SkyArgs { paths: found.paths.clone(), ..given.clone() };
                source.options.alone = found.is_alone;
                Member { source, found, is_in_folder }
            };
            found.into_par_iter().map(member)
        };
        let mut members: Vec<Member> = given.paths.par_iter().flat_map(members_at).collect();
        // Each face of a set stands for the same sky.
        let mut seen = HashSet::new();
        members.retain(|member| seen.insert(resolved(&member.found.paths[0])));
        if let ([only], [path]) = (&mut members[..], &given.paths[..]) {
            // Messages should speak of the path as it was typed.
            if !only.is_in_folder
                || (!only.found.is_alone && only.found.paths[0].parent() == Some(path))
            {
                only.source = given.clone();
            }
        }
        Self(members)
    }

    /// With many, a name alone may not tell two skies apart.
    pub fn has_many(&self) -> bool {
        self.0.len() > 1
    }

    /// Refuses two skies that would write one file, and an output that is some sky's input.
    fn refuse_clashes(&self, outputs: &[Vec<PathBuf>]) -> Result<()> {
        let inputs: HashSet<PathBuf> = self
            .0
            .iter()
            .flat_map(|member| &member.found.paths)
            .map(|path| resolved(path))
            .collect();
        // Pictures that are no skies, such as a preview.png in each folder, write nothing.
        let writes = |member: &Member| {
            !member.source.load().is_err_and(|error| member.is_skipped_for(&error.into()))
        };
        let mut writers: HashMap<String, &Member> = HashMap::new();
        for (member, paths) in self.0.iter().zip(outputs) {
            for path in paths {
                let place = resolved(path);
                if inputs.contains(&place) && writes(member) {
                    bail!(SaveError::WouldReplaceInput(path.clone()));
                }
                // A Mac's disk takes names that differ only in case for one name.
                let writer =
                    writers.entry(place.to_string_lossy().to_lowercase()).or_insert(member);
                if !std::ptr::eq(*writer, member) && writes(member) {
                    if writes(writer) {
                        bail!(Clash {
                            first: writer.label(),
                            second: member.label(),
                            output: path.clone()
                        });
                    }
                    *writer = member;
                }
            }
        }
        Ok(())
    }

    /// Does `job` for each sky, and goes on past those that fail. A lone sky's failure is the command's.
    pub fn run<T: Send>(
        &self,
        job: impl Fn(&Member, &Progress) -> Result<T> + Sync,
    ) -> Result<Outcome<T>> {
        let progress = Progress::new();
        if let [only] = &self.0[..] {
            return Ok(Outcome { results: vec![Ok(job(only, &progress)?)], skipped: 0 });
        }
        progress.count("sky", self.0.len() as u64);
        let attempt = |member: &Member| {
            let result = job(member, &progress.for_one_of_many(member.label()));
            progress.one_done();
            let error = match result {
                Ok(done) => return Some(Ok(done)),
                Err(error) => error,
            };
            let (name, why) = (member.label(), explain(error.as_ref()));
            let is_skipped = member.is_skipped_for(&error);
            progress
                .for_one_of_many(name.clone())
                .say(if is_skipped { "skipped" } else { "error" }, &why);
            (!is_skipped).then_some(Err(Failure { name, error: why }))
        };
        let results: Vec<_> = side_by_side(&self.0, |member| member.found.texels(), attempt)
            .into_iter()
            .flatten()
            .collect();
        if results.is_empty() {
            bail!("none of these {} pictures is a sky", self.0.len());
        }
        Ok(Outcome { skipped: self.0.len() - results.len(), results })
    }
}

/// Two skies of one name.
#[derive(Debug, thiserror::Error)]
#[error("{first} and {second} would both be written to {}, so nothing was written; rename one, or give each its own command", output.display())]
pub struct Clash {
    first: String,
    second: String,
    output: PathBuf,
}

/// A sky that could not be done.
#[derive(serde::Serialize)]
pub struct Failure {
    name: String,
    error: String,
}

/// What became of each sky, in the order that they were given.
pub struct Outcome<T> {
    results: Vec<Result<T, Failure>>,
    skipped: usize,
}

impl<T> Outcome<T> {
    pub fn done(&self) -> impl Iterator<Item = &T> {
        self.results.iter().flatten()
    }

    pub fn is_one_sky(&self) -> bool {
        self.results.len() == 1
    }

    /// An object for one sky, and an array for more.
    pub fn to_json(&self, entry: impl Fn(&T) -> serde_json::Value) -> String {
        let entry = |result: &Result<T, Failure>| {
            result.as_ref().map_or_else(|failure| serde_json::json!(failure), &entry)
        };
        match &self.results[..] {
            [only] => format!("{:#}", entry(only)),
            all => format!("{:#}", serde_json::Value::from_iter(all.iter().map(entry))),
        }
    }

    /// Prints a summary if there was more than one picture, and gives the exit status.
    /// `counts` sorts the skies that were done, as in `[(3, "converted")]`.
    pub fn finish(&self, counts: &[(usize, &str)]) -> ExitCode {
        let failed = self.results.len() - self.done().count();
        if self.results.len() + self.skipped > 1 {
            let counts =
                counts.iter().copied().chain([(failed, "failed"), (self.skipped, "skipped")]);
            let counts: Vec<String> = counts
                .filter(|&(count, _)| count > 0)
                .map(|(count, what)| format!("{count} {what}"))
                .collect();
            terminal::say("summary", &counts.join(", "));
        }
        if failed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

/// Six paths of which one is not there are taken for a set, so that loading names the one.
fn is_one_set(paths: &[PathBuf]) -> bool {
    are_faces(paths) || (paths.len() == 6 && !paths.iter().all(|path| path.exists()))
}

/// Where a path leads, though its last parts may not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let step = |mut place: PathBuf, part: Component| {
        if part == Component::ParentDir {
            place.pop();
        } else {
            place.push(part);
        }
        place.canonicalize().unwrap_or(place)
    };
    std::path::absolute(path)
        .unwrap_or_else(|_| path.into())
        .components()
        .fold(PathBuf::new(), step)
}
