//! An offline tuning from start to result, in one sitting or several.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;

use gga_offline::{OfflineTuner, Settings, Strategy, Task};
use gga_process::{Clock, Placeholder, ProcessExecutor, Supervisor};
use gga_race::{Limits, Observer, Progress, Run, Stop, Usage, drive};
use gga_scenario::{Scenario, ScenarioError};

use crate::audit::Audit;
use crate::folder::Folder;
use crate::health::Health;
use crate::identity::{self, Identity};
use crate::journal::{self, Contents, Header, Journal, Reader, ResultRecord};
use crate::warm_start::WarmStart;
use crate::{Error, Tuned, moved};

pub(crate) const RESULT_FILE: &str = "result.json";

/// How to tune a scenario.
#[derive(Debug, Clone)]
pub struct Options {
    /// The folder for the journal and the result. A tuning that is there already goes on.
    pub out: PathBuf,
    /// The program that watches over solvers, and the cluster that it runs on, if any.
    pub supervisor: Supervisor,
    /// If any limit is set, these replace the scenario's.
    pub limits: Limits,
    /// How many solvers run at once; by default what the scenario says, or one for each core.
    pub jobs: Option<NonZero<usize>>,
    /// By default the scenario's, that of the tuning in the folder, or else 1.
    pub seed: Option<u64>,
    /// How to search.
    pub strategy: Strategy,
    /// Whether to try the result against the default on held-out cases.
    pub validate: bool,
    /// The folder of another tuning to learn from. It is only read.
    pub warm_start: Option<PathBuf>,
}

impl Options {
    /// The defaults of `gga tune`.
    pub fn new(out: impl Into<PathBuf>, supervisor: Supervisor) -> Self {
        let (limits, strategy) = Default::default();
        Self {
            out: out.into(),
            supervisor,
            limits,
            jobs: None,
            seed: None,
            strategy,
            validate: true,
            warm_start: None,
        }
    }
}

/// A tuning in progress.
pub struct Status<'a> {
    /// The tuner, which knows the best so far.
    pub tuner: &'a OfflineTuner,
    /// The budget.
    pub limits: Limits,
    /// How much of it is spent, and how many slots are busy.
    pub progress: Progress,
}

/// Tunes a scenario, or goes on with the tuning in the output folder.
///
/// `watch` is called after each run and several times a second. If it breaks, the running solvers
/// are stopped and the best configuration so far is returned.
pub fn tune(
    scenario: &Scenario,
    options: &Options,
    watch: impl FnMut(&Status) -> ControlFlow<()>,
) -> Result<Tuned, Error> {
    let limits = if options.limits.is_unlimited() { scenario.limits } else { options.limits };
    if limits.is_unlimited() {
        return Err(Error::NoBudget);
    }
    let identity = identity::of(scenario)?;
    let task = task(scenario, options)?;
    let folder = Folder::open(&options.out)?;
    let (header, mut earlier) = recall(scenario, options, identity, &folder)?;
    earlier.restore_checkpoint(scenario.space());
    let mut journal = Journal::open(&folder.path().join(journal::FILE_NAME), &header, &earlier)?;
    let Contents { runs, usage, result, ablation, .. } = earlier;
    let slots = slots(scenario, options.jobs, &options.supervisor);
    let settings = Settings {
        strategy: options.strategy.clone(),
        limits,
        slots,
        seed: header.seed,
        validate: options.validate,
    };
    let (target, health) = (&scenario.target, Health::of(&scenario.target, slots, &runs));
    let audit = || Audit::resume(task, settings, target.answering.tolerance, runs, &usage);
    let is_spent = limits.share(&usage) > 0.99;
    if let Some(mut done) =
        result.filter(|done| is_spent || (done.limits, done.validate) == (limits, options.validate))
    {
        tracing::info!(
            "this tuning has finished; a larger budget continues it, and --out starts another"
        );
        if let Some(tuned) = moved::result(&done.tuned, target, &folder, audit)? {
            done.tuned = tuned;
            journal.add_result(done.clone())?;
            if let Some(explained) = ablation {
                journal.add_ablation(moved::explanation(explained, target, &folder)?)?;
            }
            crate::page::refresh(&folder);
        }
        folder.save(RESULT_FILE, &done.tuned.to_json())?;
        return Ok(done.tuned);
    } else if usage.runs > 0 {
        tracing::info!("resuming after run {}", usage.runs);
    }

    let mut audit = audit();
    let mut recorder = Recorder {
        folder: &folder,
        journal: &mut journal,
        health,
        limits,
        watch,
        corrected: 0,
        failure: None,
    };
    let (stop, usage) = {
        let executor = ProcessExecutor::new(
            scenario.target.clone(),
            options.supervisor.clone(),
            slots,
            folder.scratch(),
        );
        let mut executor = executor.map_err(|error| Error::Executor(error.into()))?;
        drive(&mut audit, &mut executor, limits, usage, &mut recorder)?
    };

    recorder.failure.take().map_or_else(|| recorder.correct(&audit), Err)?;
    let interrupted = stop == Stop::Interrupted;
    if !interrupted {
        recorder.health.require_a_success()?;
    }
    let tuned = Tuned::conclude(&mut audit, scenario, &folder, &usage, interrupted)?;
    if !interrupted {
        folder.require_lock()?;
        journal.add_result(ResultRecord {
            limits,
            validate: options.validate,
            tuned: tuned.clone(),
        })?;
    }
    folder.save(RESULT_FILE, &tuned.to_json())?;
    let result = (!interrupted).then(|| tuned.clone());
    crate::page::conclude(&folder, header, audit.into_runs(), result);
    Ok(tuned)
}

pub(crate) fn slots(
    scenario: &Scenario,
    jobs: Option<NonZero<usize>>,
    supervisor: &Supervisor,
) -> usize {
    let cores = supervisor.cores().get();
    let slots = jobs.or(scenario.jobs).map_or(cores, NonZero::get);
    if slots < cores && jobs.is_none() && supervisor.cluster().is_some() {
        tracing::warn!(
            "the scenario asks for only {slots} of the {cores} CPUs; --jobs overrides it"
        );
    }
    if slots > cores && scenario.target.bounds.clock == Clock::Wall {
        tracing::warn!(
            "{slots} runs at a time on {cores} cores will distort each other's wall-clock times, \
             unless they mostly wait; lower --jobs"
        );
    }
    slots
}

fn task(scenario: &Scenario, options: &Options) -> Result<Task, Error> {
    // Only an online tuning gets its instances from elsewhere.
    if scenario.target.instances.is_empty() && scenario.target.command.uses(&Placeholder::Instance)
    {
        let cause = "the command has `{instance}`; add `instances: FOLDER`".into();
        return Err(ScenarioError { path: scenario.path.clone(), line: None, cause }.into());
    }
    let earlier = options.warm_start.as_deref().map(|folder| WarmStart::read(folder, scenario));
    let WarmStart { runs, result } = earlier.transpose()?.unwrap_or_default();
    Ok(Task {
        training_instances: scenario.training_instances(),
        test_instances: scenario.test_instances,
        deterministic: scenario.deterministic,
        starts: scenario.starts.iter().cloned().chain(result).collect(),
        experience: runs,
        ..Task::new(scenario.space().clone(), scenario.objective)
    })
}

/// The header of this tuning, and what its earlier sittings have left in the folder.
fn recall(
    scenario: &Scenario,
    options: &Options,
    mut identity: Identity,
    folder: &Folder,
) -> Result<(Header, Contents), Error> {
    let reader = Reader::open(&folder.path().join(journal::FILE_NAME))?;
    let seed = options
        .seed
        .or(scenario.seed)
        .or(reader.as_ref().map(|reader| reader.header.seed))
        .unwrap_or(1);
    identity.extend([
        ("seed".into(), seed.to_string()),
        ("strategy".into(), options.strategy.name().into()),
    ]);
    let scenario_paths = folder.ways_to(&scenario.path)?;
    let header = Header { scenario_paths, ..Header::new(scenario, seed, identity) };
    let Some(reader) = reader else { return Ok((header, Contents::default())) };

    let changes = identity::changes(&reader.header.identity, &header.identity);
    let space = scenario.space();
    let contents = reader.contents(|genes| match changes.is_empty() {
        true => space.with_genes(genes.iter().copied()),
        false => Some(space.default_configuration().clone()),
    })?;
    let has = |test: fn(gga_race::Status) -> bool| {
        contents.runs.iter().any(|run| test(run.outcome.status))
    };
    let never_worked = !has(|status| status == gga_race::Status::Solved);
    if never_worked && (!changes.is_empty() || has(gga_race::Status::is_fault)) {
        // The user has been mending the set-up, and its old failures say nothing about the new one.
        tracing::info!(
            "no run of the earlier tuning succeeded; starting afresh beside its journal"
        );
        folder.set_aside(journal::FILE_NAME)?;
        return Ok((header, Contents::default()));
    } else if !changes.is_empty() {
        return Err(Error::Changed {
            folder: folder.path().into(),
            changes: changes.join(" and "),
        });
    }
    Ok((header, contents))
}

struct Recorder<'a, W> {
    folder: &'a Folder,
    journal: &'a mut Journal,
    health: Health<'a>,
    limits: Limits,
    watch: W,
    /// How many of the audit's corrections are in the journal.
    corrected: usize,
    /// Why one of them could not be written.
    failure: Option<Error>,
}

impl<W> Recorder<'_, W> {
    fn correct(&mut self, audit: &Audit) -> Result<(), Error> {
        for &number in &audit.corrections[self.corrected..] {
            self.folder.require_lock()?;
            self.journal.add_correction(number, &audit.dossier.ledger.runs()[number])?;
            self.corrected += 1;
        }
        Ok(())
    }
}

impl<W: FnMut(&Status) -> ControlFlow<()>> Observer<Audit> for Recorder<'_, W> {
    type Error = Error;

    fn record(&mut self, run: &Run, usage: &Usage) -> Result<(), Error> {
        self.folder.require_lock()?;
        self.journal.add_run(run, usage)?;
        self.health.check(run)
    }

    fn watch(&mut self, audit: &Audit, progress: &Progress) -> ControlFlow<()> {
        if let Err(error) = self.correct(audit) {
            self.failure = Some(error);
            return ControlFlow::Break(());
        }
        (self.watch)(&Status { tuner: &audit.tuner, limits: self.limits, progress: *progress })
    }
}
