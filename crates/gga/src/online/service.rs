//! A sitting of the online tuner: from its folder, through the instances, back to its folder.

use std::fs::{self, File};
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use gga_online::{Contest, Entry, OnlineTuner, Rule, Settings, Strategy};
use gga_process::{Placeholder, Supervisor, Target};
use gga_scenario::Scenario;
use gga_space::{Configuration, Space};

use super::log::{self, Log, Record};
use super::outputs::Outputs;
use super::store::{self, Saved, Store};
use super::track::Track;
use super::{Answer, AnswerStatus, Client, Error};
use crate::folder::Folder;
use crate::identity::{self, Identity};
use crate::tuned::values;
use crate::warm_start::WarmStart;

/// The parts of a stream's identity without which its state means nothing. The others, such as the
/// solver's build, may change as its instances do.
const ESSENTIALS: [&str; 4] = ["parameters", "strategy", "seed", "start"];
const MOST_RACERS: NonZero<usize> = NonZero::new(1024).unwrap();

/// How to serve a stream.
#[derive(Debug, Clone)]
pub struct Options {
    /// The folder for the state, the log and the outputs. A stream that is there already goes on.
    pub out: PathBuf,
    /// The program that watches over solvers, and the cluster that it runs on, if any.
    pub supervisor: Supervisor,
    /// How many configurations run on each instance.
    pub racers: NonZero<usize>,
    /// How they are chosen.
    pub strategy: Strategy,
    /// By default that of the stream in the folder, or else 1.
    pub seed: Option<u64>,
    /// The folder of a finished offline tuning, whose result is the floor in place of the default.
    pub warm_start: Option<PathBuf>,
    /// Whether to start without any floor.
    pub cold: bool,
    /// Whether the first racer to finish wins even where the objective is a reported value. The
    /// paper's strategy always has this rule.
    pub first_answer: bool,
    /// How many delivered answers keep their output.
    pub keep: NonZero<usize>,
    /// Whether solvers run in the scenario's folder, rather than each in a likeness of its own.
    pub shared_folder: bool,
}

impl Options {
    /// The defaults of `gga online`: a racer for each core, from 2 to 1024, and 1000 outputs.
    pub fn new(out: impl Into<PathBuf>, supervisor: Supervisor) -> Self {
        let two = const { NonZero::new(2).unwrap() };
        Self {
            out: out.into(),
            racers: supervisor.cores().clamp(two, MOST_RACERS),
            supervisor,
            strategy: Strategy::default(),
            seed: None,
            warm_start: None,
            cold: false,
            first_answer: false,
            keep: const { NonZero::new(1000).unwrap() },
            shared_folder: false,
        }
    }

    fn settings(&self, scenario: &Scenario) -> Settings {
        let usual = Settings::new(scenario.objective, self.racers.get());
        let first_wins = self.first_answer || self.strategy == Strategy::Paper;
        Settings {
            strategy: self.strategy,
            rule: if first_wins { Rule::FirstAnswer } else { usual.rule },
            seed: self.seed.unwrap_or(usual.seed),
            cold: self.cold,
            candidates: scenario.starts.clone(),
            deterministic: scenario.deterministic
                || !scenario.target.command.uses(&Placeholder::Seed),
            ..usual
        }
    }
}

/// Solves instances one after another, and learns from each.
///
/// It blocks, on a tokio runtime of its own. Inside another runtime, use it from `spawn_blocking`.
pub struct Service {
    space: Arc<Space>,
    tuner: OnlineTuner,
    settings: Settings,
    identity: Identity,
    instances: u64,
    /// The last that the log has named.
    champion: Option<Configuration>,
    log: Log,
    outputs: Outputs,
    // These two use the folder until they are dropped, so it comes after them.
    track: Track,
    store: Store,
    folder: Folder,
}

impl Service {
    /// Starts a stream, or goes on with the one in the output folder.
    pub fn open(scenario: &Scenario, options: &Options) -> Result<Self, Error> {
        if !scenario.target.command.uses(&Placeholder::Instance) {
            return Err(Error::NoInstance(scenario.path.clone()));
        }
        let mut target = Target::clone(&scenario.target);
        target.instances = Vec::new();
        target.directory = absolute(&target.directory)?.into();
        let bare =
            Scenario { target: target.clone().into(), test_instances: 0, ..scenario.clone() };
        let mut identity = identity::of(&bare)?;
        let folder = Folder::open(absolute(&options.out)?.as_ref())?;
        let (tuner, instances) = recall(scenario, options, &mut identity, folder.path())?;

        let outputs = Outputs::open(folder.path(), options.keep.get())?;
        let mut log = Log::open(folder.path())?;
        log.add(Record::Start {
            version: log::VERSION,
            strategy: options.strategy.name().into(),
            racers: options.racers.get(),
            cutoff: target.cutoff,
            floor: tuner.start().map(|floor| values(&target.space, floor)),
        })?;
        Ok(Self {
            space: target.space.clone(),
            instances: instances.max(outputs.latest()),
            champion: None,
            track: Track::new(target, options, &folder.scratch())?,
            store: Store::new(folder.path().join(store::FILE_NAME), &folder.scratch())?,
            tuner,
            settings: options.settings(scenario),
            identity,
            log,
            outputs,
            folder,
        })
    }

    /// Races on an instance and gives the client the answer. Only then does it learn, save and wait
    /// for the losers to die. A relative path starts from the program's own directory.
    ///
    /// A missing or unsolved instance is no error: its answer says what happened.
    pub fn solve(&mut self, instance: &Path, client: &mut dyn Client) -> Result<(), Error> {
        let raced = self.race(instance, client);
        let cleared = self.track.clear();
        raced.and(cleared)
    }

    /// Returns when all that was learnt is on the disk. Dropping does the same, but silently.
    pub fn close(mut self) -> Result<(), Error> {
        self.store.close()
    }

    fn race(&mut self, instance: &Path, client: &mut dyn Client) -> Result<(), Error> {
        let started = Instant::now();
        let mut answer = Answer {
            instance: instance.to_string_lossy().into(),
            number: self.instances + 1,
            ..Answer::default()
        };
        let contest = match readable(instance) {
            Ok(path) => {
                self.fit_the_slots()?;
                let mut contest = self.tuner.contest(0);
                if !self.track.race(&mut contest, path, client)? {
                    return Ok(());
                }
                self.folder.require_lock()?;
                self.describe(&contest, &mut answer)?;
                Some(contest)
            }
            Err(cause) => {
                answer.detail = Some(format!("cannot read it: {cause}"));
                None
            }
        };
        answer.wall_seconds = started.elapsed().as_micros() as f64 / 1e6;
        let delivery = match client.deliver(&answer) {
            Ok(()) => Ok(()),
            Err(cause) => {
                let (instance, kept) = (answer.instance.clone(), self.outputs.rescue(&answer)?);
                Err(Error::Undelivered { instance, kept, cause })
            }
        };
        self.learn(&answer, contest.as_ref())?;
        delivery?;
        Ok(self.outputs.prune(client.unread())?)
    }

    /// On a cluster, nodes go and come. A racer without a slot would lose without having run.
    fn fit_the_slots(&mut self) -> Result<(), Error> {
        let racers = self.track.slots()?;
        if racers != self.settings.racers {
            self.settings.racers = racers;
            let (settings, state) = (self.settings.clone(), self.tuner.state().clone());
            if let Ok(tuner) = OnlineTuner::resume(self.space.clone(), settings, state) {
                self.tuner = tuner;
            }
        }
        Ok(())
    }

    fn describe(&mut self, contest: &Contest, answer: &mut Answer) -> Result<(), Error> {
        let entries = contest.entries();
        let position = contest.winner().unwrap_or_else(|| contest.most_trusted());
        let (seat, exit_code) = self.track.remains(position);
        if let Some(outcome) = contest.answer() {
            let was_stopped = exit_code.is_none() && outcome.value.is_some();
            answer.status =
                if was_stopped { AnswerStatus::BestAtCutoff } else { AnswerStatus::Solved };
            answer.configuration = Some(values(&self.space, &entries[position].configuration));
            answer.seed = Some(entries[position].seed);
            (answer.seconds, answer.value) = (outcome.seconds, outcome.value);
        } else {
            let outcomes = entries.iter().filter_map(|entry| entry.outcome.as_ref());
            answer.seconds = outcomes.fold(0.0, |longest, outcome| outcome.seconds.max(longest));
            (answer.status, answer.detail) = match entries.iter().all(Entry::has_failed) {
                true => {
                    (AnswerStatus::Failed, entries[position].outcome.clone().and_then(|o| o.detail))
                }
                false => {
                    (AnswerStatus::TimedOut, Some("no racer finished within the cutoff".into()))
                }
            };
        }
        answer.seconds = (answer.seconds * 1e6).round() / 1e6;
        answer.exit_code = exit_code;
        Ok(self.outputs.keep(seat, answer)?)
    }

    fn learn(&mut self, answer: &Answer, contest: Option<&Contest>) -> Result<(), Error> {
        self.folder.require_lock()?;
        self.instances = answer.number;
        self.log.add(Record::instance(answer, contest))?;
        if let Some(contest) = contest {
            self.tuner.learn(contest);
        }
        let champion = self.tuner.champion();
        if self.champion.as_ref() != Some(&champion) {
            let configuration = values(&self.space, &champion);
            self.log.add(Record::Champion { after: answer.number, configuration })?;
            self.champion = Some(champion);
        }
        let state = self.tuner.state().clone();
        self.store.save(Saved::new(self.identity.clone(), self.instances, state))
    }
}

/// The tuner as the earlier sittings have left it, and how many instances they had.
fn recall(
    scenario: &Scenario,
    options: &Options,
    identity: &mut Identity,
    folder: &Path,
) -> Result<(OnlineTuner, u64), Error> {
    let (space, settings) = (scenario.space().clone(), options.settings(scenario));
    let path = folder.join(store::FILE_NAME);
    let saved = Saved::read(&path)?;
    let start = options.warm_start.as_deref().map(absolute).transpose()?;
    let start = start.or(options.cold.then(|| "cold".into()));
    let seed = options.seed.map(|seed| seed.to_string());
    for (name, given, usual) in [("start", start, "default"), ("seed", seed, "1")] {
        let earlier = saved.as_ref().and_then(|saved| saved.identity.get(name).cloned());
        identity.insert(name.into(), given.or(earlier).unwrap_or(usual.into()));
    }
    identity.insert("strategy".into(), options.strategy.name().into());

    let Some(saved) = saved else {
        let start = options.warm_start.as_deref().map(|folder| tuned_result(folder, scenario));
        return Ok((
            OnlineTuner::new(space, Settings { start: start.transpose()?, ..settings }),
            0,
        ));
    };
    let changes = identity::changes(&saved.identity, identity).into_iter();
    let (fatal, mild): (Vec<_>, Vec<_>) = changes.partition(|part| ESSENTIALS.contains(&&**part));
    if !fatal.is_empty() {
        return Err(Error::Changed { folder: folder.into(), changes: fatal.join(" and ") });
    }
    let mut tuner = OnlineTuner::resume(space, settings, saved.tuner)
        .map_err(|unfit| Error::State { path, cause: unfit.to_string() })?;
    if !mild.is_empty() {
        tracing::info!("changed since the last sitting: {}; the stream goes on", mild.join(", "));
        tuner.doubt();
    }
    Ok((tuner, saved.instances))
}

fn tuned_result(folder: &Path, scenario: &Scenario) -> Result<Configuration, crate::Error> {
    let cause = "that tuning has no result that this scenario allows; let it finish";
    let result = WarmStart::read(folder, scenario)?.result;
    result.ok_or_else(|| crate::Error::WarmStart { folder: folder.into(), cause })
}

fn absolute(path: &Path) -> Result<String, crate::Error> {
    in_full(path).map_err(crate::Error::file(path))
}

/// Solvers run elsewhere, and paths reach them and the client as text.
fn in_full(path: &Path) -> io::Result<String> {
    let whole: PathBuf = std::path::absolute(path)?.components().collect();
    whole.into_os_string().into_string().map_err(|_| io::Error::other("its path is not UTF-8"))
}

/// The full path of an instance that every racer can read.
fn readable(instance: &Path) -> io::Result<String> {
    let about = fs::metadata(instance)?;
    if !about.is_file() && !about.is_dir() {
        return Err(io::Error::other("several racers cannot share a pipe; save it to a file"));
    }
    File::open(instance)?;
    in_full(instance)
}
