//! A solver as the tuner sees it: how to call it, and how to read what it did.

mod answer;
mod answering;
mod command_line;
mod habits;
mod reading;
mod template;
mod wrapper;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gga_race::{Job, JobId, Outcome, Report, Status};
use gga_space::Space;
use nix::sys::signal::Signal;

use crate::{Bounds, Ending, Exit, Invocation, RacerError};
pub use answer::Protocol;
pub use answering::{AnswerSource, Answering, Checker};
use command_line::Particulars;
pub use command_line::{Call, CommandLine, Flag, ParameterFile};
pub use reading::Reading;
pub use template::{Placeholder, TemplateError, literally, shell_line};
pub use wrapper::Wrapper;

/// A solver that gives up this close to its cap has stopped at a time limit of its own.
const NEAR_THE_CAP: f64 = 0.95;

/// An input of the solver.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Instance {
    /// What `{instance}` stands for: usually a path, absolute or from the solver's directory.
    pub name: String,
    /// What its list says about it besides, for `{specifics}` and `{extras}`.
    pub specifics: String,
    /// The seed of all its runs, if its list gives one.
    pub seed: Option<i64>,
}

impl Instance {
    /// An instance that is a name and no more.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// Everything needed to run a solver on a job.
#[derive(Debug, Clone)]
pub struct Target {
    /// Its parameters.
    pub space: Arc<Space>,
    /// How it is called.
    pub command: CommandLine,
    /// Where it runs.
    pub directory: PathBuf,
    /// Added to the environment.
    pub environment: Vec<(String, String)>,
    /// What a job's case refers to. Empty for a solver that takes none.
    pub instances: Vec<Instance>,
    /// How its result is recognised.
    pub reading: Reading,
    /// How its answers are found and checked.
    pub answering: Answering,
    /// The seconds after which a run has timed out.
    pub cutoff: f64,
    /// What `{cutoff}` stands for. Below the real one, it lets a solver stop by itself.
    pub stated_cutoff: f64,
    /// The other limits on a run.
    pub bounds: Bounds,
}

impl Target {
    /// The process for a job. Its parameter file, if it has one, goes into the folder `scratch`.
    pub fn invocation(&self, job: &Job, scratch: &Path) -> Invocation {
        let file =
            self.command.file_name(&format!("run-{}", job.id)).map(|name| scratch.join(name));
        let instance = self.instances.get(job.case.instance);
        let call = Call {
            instance: instance.map_or("", |instance| &instance.name),
            seed: job.case.seed,
            cutoff: self.stated_cutoff,
            params_file: &file.as_deref().map(Path::to_string_lossy).unwrap_or_default(),
        };
        let launch = self.reading.wrapper.as_ref().map(|wrapper| wrapper.launch(job, self));
        let own = Particulars {
            run: job.id.saturating_add(1),
            instance_number: job.case.instance + 1,
            specifics: instance.map_or("", |instance| &instance.specifics),
            seed: instance.and_then(|instance| instance.seed),
            cap: launch.map_or(self.stated_cutoff, |launch| launch.told),
        };
        let argv = self.command.argv_of_run(&self.space, &job.configuration, &call, &own);
        let text = |path| (path, self.command.file_text(&self.space, &job.configuration));
        let place = instance.map(|instance| self.directory.join(&instance.name));
        let inputs = [self.directory.clone()].into_iter().chain(place);
        // Only a run that gets the whole cutoff has a result that is worth waiting for.
        let grace = self.bounds.grace.filter(|_| job.cap >= self.cutoff);
        Invocation {
            argv,
            directory: Some(self.directory.clone()),
            environment: self.environment.clone(),
            inputs: inputs.flat_map(std::path::absolute).collect(),
            files: file.map(text).into_iter().collect(),
            cap: launch.map_or(job.cap, |launch| launch.backstop),
            bounds: Bounds { grace, ..self.bounds },
            patterns: self.reading.patterns().into_iter().chain(self.answering.pattern()).collect(),
            output_files: None,
        }
    }

    /// The cap for the process of a running job whose own cap is lowered to this. A wrapper gets
    /// its start-up on top, so that the run shows what it was meant to. 0 still cancels.
    pub fn lowered_cap(&self, cap: f64) -> f64 {
        let wrapper = self.reading.wrapper.as_ref().filter(|_| cap > 0.0);
        wrapper.map_or(cap, |wrapper| wrapper.with_overhead(cap, self.cutoff))
    }

    /// What the end of a process means for the job that had this id and, at the last, this cap.
    pub fn report(&self, id: JobId, cap: f64, exit: &Exit) -> Result<Report, RacerError> {
        if let Some(wrapper) = &self.reading.wrapper
            && let Some(outcome) = wrapper.outcome(id, cap, exit, self)?
        {
            return Ok(Report::Finished(id, self.answered(outcome, exit)));
        }
        let seconds = exit.seconds(self.bounds.clock);
        let stopped = Outcome::new(Status::stopped_at(cap, self.cutoff), seconds.max(cap));
        let outcome = match &exit.ending {
            Ending::NotStarted(reason) => return Err(RacerError::NotStarted(reason.clone())),
            Ending::OutputLost(reason) => return Ok(Report::Lost(id, reason.clone())),
            Ending::Lost => return Ok(Report::Lost(id, "its supervisor died".into())),
            &Ending::Signalled(number) => {
                let signal = Signal::try_from(number);
                let why = format!("killed by {}", signal.map_or("a signal", Signal::as_str));
                if is_from_outside(number) {
                    return Ok(Report::Lost(id, why));
                }
                Outcome::crashed(seconds, with_last_words(why, exit))
            }
            Ending::OutOfMemory => Outcome {
                detail: Some("it passed the memory limit".into()),
                ..Outcome::new(Status::OutOfMemory, seconds)
            },
            // The user's limit holds whatever the cap, which may be an hour or the whole budget.
            Ending::Hung if self.bounds.wall_limit.is_some() => {
                let seconds = seconds.max(exit.wall_seconds.min(cap));
                let timed_out = Outcome::new(Status::TimedOut, seconds);
                self.reading.value_so_far(exit).map_or(timed_out, |v| Outcome::valued(v, seconds))
            }
            Ending::Capped | Ending::Hung => match self.reading.value_so_far(exit) {
                Some(value) if cap >= self.cutoff => Outcome::valued(value, stopped.seconds),
                _ => stopped,
            },
            &Ending::Exited(code) => match self.reading.result(code, exit) {
                Ok(value) if seconds <= self.cutoff || self.reading.anytime => {
                    let answer = answering::by_convention(code);
                    Outcome { value, answer, ..Outcome::solved(seconds) }
                }
                Ok(_) => Outcome::new(Status::TimedOut, seconds),
                Err(_) if self.stopped_itself(exit) => Outcome::new(Status::TimedOut, seconds),
                Err(why) => Outcome::crashed(seconds, with_last_words(why, exit)),
            },
        };
        Ok(Report::Finished(id, self.answered(outcome, exit)))
    }

    /// Whether the solver gave a result or crashed. `None` if it was stopped before either.
    pub(crate) fn has_worked(&self, exit: &Exit) -> Option<bool> {
        match (&exit.ending, &self.reading.wrapper) {
            (&Ending::Exited(code), Some(wrapper)) => Some(wrapper.has_worked(code, exit)),
            (&Ending::Exited(code), None) => Some(self.reading.result(code, exit).is_ok())
                .filter(|&has_worked| has_worked || !self.stopped_itself(exit)),
            (&Ending::Signalled(number), _) => (!is_from_outside(number)).then_some(false),
            _ => None,
        }
    }

    /// The outcome comes with its usual answer, and leaves with the one that the scenario asks for.
    fn answered(&self, outcome: Outcome, exit: &Exit) -> Outcome {
        let answer = self.answering.read(exit, outcome.answer);
        Outcome { answer: answer.filter(|_| outcome.status == Status::Solved), ..outcome }
    }

    fn stopped_itself(&self, exit: &Exit) -> bool {
        self.command.uses(&Placeholder::Cutoff)
            && exit.cpu_seconds.max(exit.wall_seconds) >= NEAR_THE_CAP * self.stated_cutoff
    }
}

/// People and batch systems send these signals. A fault in a solver raises others.
pub(crate) fn is_from_outside(signal: i32) -> bool {
    use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2};
    [SIGTERM, SIGINT, SIGHUP, SIGKILL, SIGUSR1, SIGUSR2].contains(&signal)
}

pub(crate) fn with_last_words(why: String, exit: &Exit) -> String {
    let streams = [("stderr", exit.stderr_tail.trim()), ("stdout", exit.stdout_tail.trim())];
    let Some((name, tail)) = streams.into_iter().find(|(_, tail)| !tail.is_empty()) else {
        return why;
    };
    let lines: Vec<&str> = tail.lines().collect();
    format!(
        "{why}\nthe end of its {name}:\n  {}",
        lines[lines.len().saturating_sub(8)..].join("\n  ")
    )
}
