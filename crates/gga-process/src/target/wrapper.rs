//! A wrapper is told its cap when it starts, enforces it, and reports a time of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gga_race::{Job, JobId, Outcome, Status};

use super::answer::{Answer, Word};
use super::habits::Habits;
use super::{Placeholder, Protocol, Target, with_last_words};
use crate::{Ending, Exit, RacerError};

/// Wrappers print these where they have nothing to say.
const UNUSED_VALUES: [f64; 2] = [0.0, -1.0];
/// A reported time within this share of the cap, and this many seconds, has reached it.
const SLACK: f64 = 0.01;

/// A program that runs the solver and says how that went. Clones share what is learned about it.
#[derive(Debug, Clone)]
pub struct Wrapper {
    /// How it answers.
    pub protocol: Protocol,
    /// Whether its value is what counts, rather than its time. It then always gets the cutoff.
    pub for_value: bool,
    /// Its cap is rounded up to this many decimal places, or to none once it has failed on them.
    pub cap_digits: u8,
    memory: Arc<Mutex<Memory>>,
}

#[derive(Debug, Default)]
struct Memory {
    habits: Habits,
    running: HashMap<JobId, Launch>,
}

/// The limits that a run started with.
#[derive(Debug, Clone, Copy)]
pub(super) struct Launch {
    /// The job's cap.
    asked: f64,
    /// What the wrapper was told.
    pub told: f64,
    /// What the run was meant to get, which is less where the wrapper cannot be told.
    meant: f64,
    /// The CPU seconds after which it is killed.
    pub backstop: f64,
}

impl PartialEq for Wrapper {
    fn eq(&self, other: &Self) -> bool {
        let settings = |own: &Self| (own.protocol, own.for_value, own.cap_digits);
        settings(self) == settings(other)
    }
}

impl Wrapper {
    /// A wrapper of which nothing is known yet.
    pub fn new(protocol: Protocol, for_value: bool, cap_digits: u8) -> Self {
        Self { protocol, for_value, cap_digits, memory: Arc::default() }
    }

    pub(super) fn launch(&self, job: &Job, target: &Target) -> Launch {
        let mut memory = self.memory();
        let launch = self.plan(job.cap, &memory.habits, target);
        memory.running.insert(job.id, launch);
        launch
    }

    pub(super) fn with_overhead(&self, cap: f64, cutoff: f64) -> f64 {
        self.memory().habits.with_overhead(cap, cutoff)
    }

    /// `None` where the process ended in a way that the wrapper has no say in.
    pub(super) fn outcome(
        &self,
        id: JobId,
        cap: f64,
        exit: &Exit,
        target: &Target,
    ) -> Result<Option<Outcome>, RacerError> {
        let Memory { habits, running } = &mut *self.memory();
        let launch = running.remove(&id).unwrap_or_else(|| self.plan(cap, habits, target));
        let answer = match exit.ending {
            Ending::Exited(code) => self.answer(code, exit),
            // It may have answered just before it was stopped.
            Ending::Capped | Ending::Hung => match self.protocol.read(exit) {
                Ok(answer) if exit.stdout_tail.ends_with('\n') => Ok(answer),
                _ => return Ok(Some(killed(launch, cap, exit, habits, target.cutoff))),
            },
            _ => return Ok(None),
        };
        if let Ok(Answer { word: Word::Abort, text, .. }) = &answer {
            let why = format!("the wrapper has asked to stop the tuning: `{text:.200}`");
            return Err(std::io::Error::other(with_last_words(why, exit)).into());
        }
        let has_fraction = launch.told.fract() != 0.0 && launch.told < target.cutoff;
        let has_answered = answer.is_ok();
        let mut outcome = match answer {
            Ok(answer) => self.judge(answer, launch.told, exit, target),
            Err(why) => {
                Outcome::crashed(exit.seconds(target.bounds.clock), with_last_words(why, exit))
            }
        };
        let has_worked = !outcome.status.is_fault();
        if has_fraction && outcome.status == Status::Crashed && !habits.reads_fractions {
            // The fraction may be to blame. If it is not, the run will fail again without it.
            habits.needs_whole_seconds = true;
            outcome =
                Outcome::new(Status::Capped, if has_answered { outcome.seconds } else { 0.0 });
        } else if has_fraction && has_worked {
            habits.reads_fractions = true;
            // Cut down to 0, a cap often means none at all.
            habits.needs_whole_seconds |= outcome.seconds > launch.told.ceil() + 1.0;
        }
        if matches!(outcome.status, Status::Capped | Status::TimedOut) && has_worked {
            let was_cut = has_fraction && !has_reached(outcome.seconds, launch.told);
            habits.needs_whole_seconds |= was_cut;
            let had = if was_cut { launch.told.floor() } else { launch.told };
            outcome.seconds = outcome.seconds.max(had);
        }
        // Only now: a timeout may come with no time or a penalty, and is not all overhead.
        habits.observe(exit, has_worked.then_some(outcome.seconds));
        Ok(Some(outcome))
    }

    /// Whether it has answered, and not with a crash.
    pub(super) fn has_worked(&self, code: i32, exit: &Exit) -> bool {
        self.answer(code, exit).is_ok_and(|own| !matches!(own.word, Word::Crashed | Word::Abort))
    }

    fn answer(&self, code: i32, exit: &Exit) -> Result<Answer, String> {
        if code != 0 && self.protocol == Protocol::Irace {
            return Err(format!("exit code {code}"));
        }
        self.protocol.read(exit).map_err(|why| format!("exit code {code}, and {why}"))
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn plan(&self, cap: f64, habits: &Habits, target: &Target) -> Launch {
        let (told, meant) = if self.for_value || !target.command.uses(&Placeholder::Cap) {
            (target.cutoff, cap)
        } else {
            let digits = if habits.needs_whole_seconds { 0 } else { self.cap_digits };
            let steps = 10f64.powi(digits.into());
            let told = ((cap * steps).ceil().max(1.0) / steps).min(target.cutoff);
            (told, told)
        };
        Launch { asked: cap, told, meant, backstop: habits.backstop(meant, target.cutoff) }
    }

    /// What an answer means, for a run that was told this cap.
    fn judge(&self, answer: Answer, told: f64, exit: &Exit, target: &Target) -> Outcome {
        let Answer { word, seconds, value, text } = answer;
        let (cutoff, measured) = (target.cutoff, exit.seconds(target.bounds.clock));
        let reported = match self.protocol {
            _ if self.for_value => seconds.filter(|&seconds| seconds > 0.0),
            Protocol::Irace | Protocol::Pydgga => seconds.or(value),
            Protocol::Smac | Protocol::RunLength => seconds,
        };
        let reported = reported.filter(|&seconds| seconds >= 0.0);
        // Some put a penalty in place of the time of a run that has failed.
        let longest = (cutoff + 1.0).max(measured).max(exit.wall_seconds);
        let is_success = matches!(word, Word::Sat | Word::Unsat | Word::Success);
        let is_plausible = |&seconds: &f64| seconds <= longest || (is_success && self.for_value);
        let seconds = reported.filter(is_plausible).unwrap_or(measured);
        let stopped = Outcome::new(Status::stopped_at(told, cutoff), seconds);
        let failed = |status, why: &str| Outcome {
            detail: Some(with_last_words(format!("it reported `{text:.200}`{why}"), exit)),
            ..Outcome::new(status, seconds)
        };
        let answer = match word {
            Word::Sat => Some(gga_race::Answer::SAT),
            Word::Unsat => Some(gga_race::Answer::UNSAT),
            _ => None,
        };
        let outcome = match (word, value, reported) {
            (Word::Crashed | Word::Abort, ..) => failed(Status::Crashed, ""),
            (Word::OutOfMemory, ..) => failed(Status::OutOfMemory, ""),
            (Word::Wrong, ..) => failed(Status::Wrong, ""),
            // An anytime solver runs until its limit, and its value counts.
            (Word::Timeout, Some(value), _)
                if self.for_value
                    && self.protocol == Protocol::Smac
                    && !UNUSED_VALUES.contains(&value) =>
            {
                Outcome::valued(value, seconds)
            }
            (Word::Timeout, ..) => stopped,
            (_, Some(value), _) if self.for_value => Outcome::valued(value, seconds),
            _ if self.for_value => failed(Status::Crashed, ", which has no finite value"),
            (.., None) => failed(Status::Crashed, ", which has no time"),
            // irace's runners have no word for a timeout.
            (.., Some(time)) if self.protocol == Protocol::Irace && has_reached(time, told) => {
                stopped
            }
            (_, Some(cost), _) if self.protocol == Protocol::Irace && cost >= cutoff => {
                failed(Status::Crashed, ", a cost that stands for a failure")
            }
            (.., Some(time)) if time >= cutoff => Outcome::new(Status::TimedOut, seconds),
            _ => Outcome::solved(seconds),
        };
        Outcome { answer: answer.map(gga_race::Answer::new), ..outcome }
    }
}

/// A run that was stopped before it answered: by the backstop, or because its cap was lowered.
fn killed(launch: Launch, cap: f64, exit: &Exit, habits: &mut Habits, cutoff: f64) -> Outcome {
    habits.observe(exit, None);
    let seconds = habits.solver_seconds(exit, cutoff);
    if cap < launch.asked {
        return Outcome::new(Status::Capped, seconds);
    }
    habits.needs_whole_seconds |= launch.told.fract() != 0.0;
    // Many threads reach a limit on CPU time early. The next backstop allows for them.
    if exit.ending == Ending::Capped && exit.wall_seconds < launch.meant {
        return Outcome::new(Status::Capped, seconds.min(exit.wall_seconds));
    }
    Outcome::new(Status::stopped_at(launch.meant, cutoff), seconds.max(launch.meant))
}

fn has_reached(seconds: f64, cap: f64) -> bool {
    seconds >= cap - SLACK * cap.min(1.0)
}
