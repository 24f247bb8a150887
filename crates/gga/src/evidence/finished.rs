//! A finished tuning, with the scenario that it ran on.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use gga_offline::ablation::Trial;
use gga_offline::{Settings, Task};
use gga_process::{Placeholder, ProcessExecutor};
use gga_race::{Case, DriveError, Limits, Observer, Progress, Run, Stop, Tuner, Usage, drive};
use gga_scenario::Scenario;
use gga_space::Configuration;

use super::Options;
use crate::folder::Folder;
use crate::journal::{self, Contents, Header, Reader};
use crate::tuned::configuration_of;
use crate::{Error, Tuned, identity, tuning};

/// With fewer instances that the search has not seen, all are used.
const FEWEST_UNSEEN: usize = 5;

/// A finished tuning. While this exists, no other gga can use its folder.
pub struct Finished {
    /// Its scenario, with the instances of the options if they name any.
    pub scenario: Scenario,
    /// Its result.
    pub tuned: Tuned,
    /// Whether the runs will be on instances that the search has seen, which flatter the result.
    pub is_on_training_instances: bool,
    pub(super) folder: Folder,
    pub(super) header: Header,
    pub(super) contents: Contents,
    pub(super) options: Options,
    pub(super) instances: Vec<usize>,
}

impl Finished {
    /// Reads the tuning in a folder, and finds its scenario, which must not have changed.
    pub fn open(path: &Path, options: Options) -> Result<Self, Error> {
        let refusal = |cause: &str| Error::Evidence { folder: path.into(), cause: cause.into() };
        let journal = path.join(journal::FILE_NAME);
        let no_journal = || refusal("there is no journal; name the folder that `gga tune` wrote");
        let folder = journal.is_file().then(|| Folder::open(path)).ok_or_else(no_journal)??;
        let reader = Reader::open(&journal)?.ok_or_else(no_journal)?;
        let header = reader.header.clone();
        let mut places = header.scenario_paths.iter().map(|way| path.join(way));
        let place = options.scenario.clone().or_else(|| places.find(|place| place.exists()));
        let lost = format!("its scenario {} is gone; name it with --scenario", header.scenario);
        let mut scenario = Scenario::load(without_detours(&place.ok_or_else(|| refusal(&lost))?))?;
        let changes = identity::changes(&header.identity, &identity::of(&scenario)?).join(" and ");
        if !changes.is_empty() {
            return Err(refusal(&format!(
                "{} now differs from it in its {changes}; undo that, or tune again",
                scenario.path.display()
            )));
        }
        let contents = reader.contents_in(scenario.space())?;
        let unfinished = || refusal("it has not finished; repeat its `gga tune` command first");
        let tuned = contents.result.as_ref().ok_or_else(unfinished)?.tuned.clone();

        let (instances, is_on_training_instances) = if options.instances.is_empty() {
            own_instances(&scenario, &contents.runs)
        } else if scenario.target.command.uses(&Placeholder::Instance) {
            let found = options.instances.iter().map(|source| Scenario::find_instances(source));
            let found = found.collect::<Result<Vec<_>, _>>()?.concat();
            let numbers = (0..found.len()).collect();
            (Arc::make_mut(&mut scenario.target).instances, scenario.test_instances) = (found, 0);
            (numbers, false)
        } else {
            return Err(refusal("its solver takes no instances"));
        };
        Ok(Self {
            scenario,
            tuned,
            is_on_training_instances,
            folder,
            header,
            contents,
            options,
            instances,
        })
    }

    pub(super) fn refusal(&self, cause: impl ToString) -> Error {
        Error::Evidence { folder: self.folder.path().into(), cause: cause.to_string() }
    }

    /// The configuration with the values of a result.
    pub(super) fn configuration(
        &self,
        values: &serde_json::Map<String, serde_json::Value>,
    ) -> Result<Configuration, Error> {
        configuration_of(self.scenario.space(), values).map_err(|error| self.refusal(error))
    }

    pub(super) fn task(&self) -> Task {
        let Scenario { deterministic, objective, .. } = self.scenario;
        Task { deterministic, ..Task::new(self.scenario.space().clone(), objective) }
    }

    pub(super) fn settings(&self, limits: Limits) -> Settings {
        Settings {
            slots: tuning::slots(&self.scenario, self.options.jobs, &self.options.supervisor),
            ..Settings::new(limits)
        }
    }

    /// A trial with nothing planned, and so many cases for it.
    pub(super) fn trial(&self, cases: usize) -> (Trial, Vec<Case>) {
        let (task, tolerance) = (self.task(), self.scenario.target.answering.tolerance);
        let cases = Trial::cases(&task, self.instances.clone(), cases, self.options.seed);
        (Trial::new(&task, tolerance), cases)
    }

    pub(super) fn run(
        &self,
        tuner: &mut impl Tuner,
        Settings { limits, slots, .. }: Settings,
        watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<(Stop, Usage), Error> {
        let (target, supervisor) = (self.scenario.target.clone(), self.options.supervisor.clone());
        let executor = ProcessExecutor::new(target, supervisor, slots, self.folder.scratch());
        let mut executor = executor.map_err(|error| Error::Executor(error.into()))?;
        drive(tuner, &mut executor, limits, Usage::default(), &mut Watcher(watch))
            .map_err(|DriveError::Executor(error)| Error::Executor(error))
    }
}

/// Keeps `..` out of the commands that are printed.
fn without_detours(file: &Path) -> std::path::PathBuf {
    let parent = file.parent().and_then(|parent| parent.canonicalize().ok());
    parent.zip(file.file_name()).map_or(file.into(), |(parent, name)| parent.join(name))
}

/// The instances to run on, and whether the search has seen them.
fn own_instances(scenario: &Scenario, runs: &[Run]) -> (Vec<usize>, bool) {
    let all = 0..scenario.target.instances.len().max(1);
    if scenario.test_instances > 0 {
        return ((scenario.training_instances()..all.end).collect(), false);
    }
    let trained = runs.iter().map(|run| run.job.case).filter(|case| !case.held_out);
    let seen: HashSet<usize> = trained.map(|case| case.instance).collect();
    let unseen: Vec<usize> = all.clone().filter(|instance| !seen.contains(instance)).collect();
    match unseen.len() >= FEWEST_UNSEEN {
        true => (unseen, false),
        false => (all.collect(), !scenario.target.instances.is_empty()),
    }
}

struct Watcher<W>(W);

impl<T, W: FnMut(&Progress) -> ControlFlow<()>> Observer<T> for Watcher<W> {
    type Error = Infallible;

    fn record(&mut self, _: &Run, _: &Usage) -> Result<(), Infallible> {
        Ok(())
    }

    fn watch(&mut self, _: &T, progress: &Progress) -> ControlFlow<()> {
        (self.0)(progress)
    }
}
