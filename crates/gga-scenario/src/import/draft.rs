//! What the readers of other tools' scenarios have in common.

use std::collections::HashSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gga_process::{Bounds, Flag, Instance, ParameterFile, Placeholder, Reading, Target, literally};
use gga_race::{Goal, Limits, Objective};

use crate::text::{Line, Source, shell_words};
use crate::{Parameters, Read, Scenario, conventions};

/// The other tools allow runs without a limit, but one that hangs must end some time.
pub(super) const NO_CUTOFF: f64 = 86_400.0;

/// A scenario before its parts are checked against each other.
pub(super) struct Draft {
    pub parameters: Parameters,
    pub command: Vec<String>,
    pub directory: PathBuf,
    pub training: Vec<Instance>,
    pub test: Vec<Instance>,
    pub goal: Goal,
    pub reading: Reading,
    pub cutoff: f64,
    pub bounds: Bounds,
    pub deterministic: bool,
    pub limits: Limits,
    pub seed: Option<u64>,
    pub jobs: Option<u64>,
    pub notices: Vec<String>,
}

impl Draft {
    pub fn finish(mut self, source: &Source) -> Read<Scenario> {
        self.keep_tests_apart();
        let Self { parameters, mut command, directory, reading, mut notices, .. } = self;
        conventions::find_program_in(&directory, &mut command);
        let command = Flag::arguments(&["-{name}", "{value}"])
            .and_then(|usual| parameters.command_line(command, &usual, ParameterFile::default()))
            .map_err(|cause| source.error(cause))?;
        let cutoff =
            conventions::real_cutoff(self.cutoff, &reading, command.uses(&Placeholder::Cutoff));
        notices.extend(parameters.notices_for_tuning());
        Ok(Scenario {
            path: source.path.clone(),
            test_instances: self.test.len(),
            objective: Objective { goal: self.goal, cutoff },
            deterministic: self.deterministic || conventions::have_seeds(&self.training),
            starts: parameters.starts,
            limits: self.limits,
            seed: self.seed,
            jobs: self.jobs.and_then(|jobs| NonZero::new(jobs as usize)),
            notices,
            target: Arc::new(Target {
                answering: Default::default(),
                space: Arc::new(parameters.space),
                command,
                directory,
                environment: Vec::new(),
                instances: [self.training, self.test].concat(),
                reading,
                cutoff,
                stated_cutoff: self.cutoff,
                bounds: self.bounds,
            }),
        })
    }

    /// Many scenarios give one list for both, which would make the verdict worthless.
    fn keep_tests_apart(&mut self) {
        let trained: HashSet<_> =
            self.training.iter().map(|i| conventions::identity(&self.directory, i)).collect();
        let listed = self.test.len();
        self.test.retain(|i| {
            !trained.is_empty() && !trained.contains(&conventions::identity(&self.directory, i))
        });
        if self.test.len() < listed {
            let count = listed - self.test.len();
            self.notices.push(format!(
                "{count} test instances are left out, as they are not new to the tuning"
            ));
        }
    }
}

/// A command as a shell would split it.
pub(super) fn words(value: Line) -> Read<Vec<String>> {
    Ok(value.check(shell_words(value.text))?.iter().map(|word| literally(word)).collect())
}

pub(super) fn strings(words: &str) -> Vec<String> {
    words.split_whitespace().map(String::from).collect()
}

/// A path from a base, without the `.` parts and with `~` for the home folder.
pub(super) fn resolve(base: &Path, path: &str) -> PathBuf {
    let at_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| base.join(path)).components().collect()
}

/// The file that a setting names; one that is not there is that line's fault.
pub(super) fn existing(base: &Path, value: Line) -> Read<PathBuf> {
    let path = resolve(base, value.text);
    if path.exists() {
        Ok(path)
    } else {
        Err(value.error(format!("{} does not exist", path.display())))
    }
}
