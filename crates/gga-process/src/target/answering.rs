//! Where a run's answer is, and how it is checked.

use std::collections::BTreeMap;
use std::path::Path;

use gga_race::{Answer, Job, Outcome, Status};

use super::command_line::parse_command;
use super::template::Word;
use super::{Placeholder, Target, TemplateError, with_last_words};
use crate::{Bounds, Clock, Ending, Exit, Invocation, RacerError};

/// The exit code by which a checker says that it cannot tell, as a skipped test does.
const CANNOT_TELL: i32 = 77;
/// A checker gets this many seconds and ten cutoffs.
const CHECKER_SECONDS: f64 = 60.0;

/// How answers are found and checked.
#[derive(Debug, Clone, PartialEq)]
pub struct Answering {
    /// Where a run's answer is.
    pub source: AnswerSource,
    /// How far numbers may differ; see [`Answer::agrees_with`].
    pub tolerance: f64,
    /// The right answers, by an instance's name or the last part of its path.
    pub known: BTreeMap<String, String>,
    /// Judges each run that succeeds.
    pub checker: Option<Checker>,
}

/// Where a run's answer is.
#[derive(Debug, Clone, PartialEq)]
pub enum AnswerSource {
    /// SAT or UNSAT, from a wrapper or from the exit codes 10 and 20.
    Usual,
    /// Runs have no answers.
    Nowhere,
    /// The answer that each of these exit codes stands for.
    ExitCodes(BTreeMap<i32, String>),
    /// The last match of this regular expression, or its first group.
    Pattern(String),
}

impl Default for Answering {
    fn default() -> Self {
        Self { source: AnswerSource::Usual, tolerance: 1e-6, known: BTreeMap::new(), checker: None }
    }
}

impl Answering {
    /// The answer of a run in whose output the pattern is not found.
    pub const MISSING: &str = "(none)";

    /// The right answer on an instance, if it is known.
    pub fn known_for(&self, instance: &str) -> Option<&String> {
        let mut endings = instance.match_indices('/').map(|(slash, _)| &instance[slash + 1..]);
        self.known.get(instance).or_else(|| endings.find_map(|name| self.known.get(name)))
    }

    /// Confirms or rejects an outcome whose instance has a known answer.
    pub fn compare_with_known(&self, instance: &str, outcome: &mut Outcome) {
        let Some((answer, known)) = outcome.answer.as_mut().zip(self.known_for(instance)) else {
            return;
        };
        answer.is_checked = answer.agrees_with(&Answer::new(known), self.tolerance);
        if !answer.is_checked {
            let detail = format!("it answered `{}`, and `{known}` is known", answer.text);
            (outcome.status, outcome.detail) = (Status::Wrong, Some(detail));
        }
    }

    /// It is looked for after all others.
    pub(super) fn pattern(&self) -> Option<String> {
        if let AnswerSource::Pattern(pattern) = &self.source { Some(pattern.clone()) } else { None }
    }

    /// The answer of a run that has succeeded.
    pub(super) fn read(&self, exit: &Exit, usual: Option<Answer>) -> Option<Answer> {
        let Ending::Exited(code) = exit.ending else {
            return usual.filter(|_| self.source == AnswerSource::Usual);
        };
        match &self.source {
            AnswerSource::Usual => usual,
            AnswerSource::Nowhere => None,
            AnswerSource::ExitCodes(meanings) => meanings.get(&code).map(|text| Answer::new(text)),
            AnswerSource::Pattern(_) => {
                Some(Answer::new(exit.matches.last()?.as_deref().unwrap_or(Self::MISSING)))
            }
        }
    }
}

/// What an exit code says by the convention of SAT solvers.
pub(super) fn by_convention(code: i32) -> Option<Answer> {
    match code {
        10 => Some(Answer::new(Answer::SAT)),
        20 => Some(Answer::new(Answer::UNSAT)),
        _ => None,
    }
}

/// A command whose exit code says whether a run's output is right.
#[derive(Debug, Clone, PartialEq)]
pub struct Checker {
    template: Vec<String>,
    words: Vec<Word>,
}

impl Checker {
    /// A checker from its program and arguments.
    pub fn new(template: Vec<String>) -> Result<Self, TemplateError> {
        let words = parse_command(&template, Placeholder::in_checker)?;
        Ok(Self { template, words })
    }

    /// Its program and arguments, as they were given.
    pub fn template(&self) -> &[String] {
        &self.template
    }

    /// The process that checks a job's outcome. The solver's stdout is in the file `output`.
    pub fn invocation(
        &self,
        target: &Target,
        job: &Job,
        outcome: &Outcome,
        output: &Path,
    ) -> Invocation {
        let instance = target.instances.get(job.case.instance).cloned().unwrap_or_default();
        let filling = |placeholder: &Placeholder| {
            Some(vec![match placeholder {
                Placeholder::Instance => instance.name.clone(),
                Placeholder::Specifics => instance.specifics.clone(),
                Placeholder::Output => output.to_string_lossy().into(),
                Placeholder::Answer => outcome.answer.clone().map(|a| a.text).unwrap_or_default(),
                Placeholder::Run => job.id.saturating_add(1).to_string(),
                _ => return None,
            }])
        };
        Invocation {
            argv: self.words.iter().flat_map(|word| word.fill(filling)).collect(),
            directory: Some(target.directory.clone()),
            environment: target.environment.clone(),
            cap: CHECKER_SECONDS + 10.0 * target.cutoff,
            bounds: Bounds { clock: Clock::Wall, ..Bounds::default() },
            ..Invocation::default()
        }
    }

    /// What is left of a run's outcome when its checker has ended so.
    pub fn judge(mut outcome: Outcome, exit: &Exit) -> Result<Outcome, RacerError> {
        let (status, why) = match &exit.ending {
            Ending::Exited(0) => {
                // Most checkers verify a model, and let a run pass that says there is none.
                outcome.answer.iter_mut().for_each(|a| a.is_checked |= a.text != Answer::UNSAT);
                return Ok(outcome);
            }
            Ending::Exited(CANNOT_TELL) => return Ok(outcome),
            Ending::Exited(code) => {
                (Status::Wrong, format!("the checker rejected it with exit code {code}"))
            }
            Ending::NotStarted(reason) => {
                return Err(RacerError::NotStarted(format!("the checker: {reason}")));
            }
            _ => (Status::Crashed, "the checker was killed, or took too long".into()),
        };
        Ok(Outcome { status, detail: Some(with_last_words(why, exit)), ..outcome })
    }
}
