//! What a node must have, and how to tell that the solver works there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Exit, Invocation, Target};

/// So many instances are looked for before the first run. Each run looks for its own anyway.
const MOST_INSTANCES: usize = 2000;

/// What a racer's processes are for, if that is known.
#[derive(Clone, Default)]
pub(crate) struct Purpose {
    pub target: Option<Arc<Target>>,
    /// A folder in which runs leave files for the tuner or for each other.
    pub shared: Option<PathBuf>,
}

impl Purpose {
    /// Whether a run of the solver has worked or crashed, if it shows either.
    pub(super) fn has_worked(&self, invocation: &Invocation, exit: &Exit) -> Option<bool> {
        // A checker has no inputs of its own.
        self.target.as_ref().filter(|_| !invocation.inputs.is_empty())?.has_worked(exit)
    }
}

/// What the tuner's machine has, and every node must have too.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Needs {
    directory: PathBuf,
    /// The scenario's own `PATH`, if it sets one.
    search_path: Option<String>,
    programs: Vec<String>,
    /// A file comes with its length, as a node may have an old copy of its own.
    paths: Vec<(PathBuf, Option<u64>)>,
}

impl Needs {
    pub fn of(Purpose { target, shared }: &Purpose) -> Self {
        let Some(target) = target else { return Self::default() };
        let directory = std::path::absolute(&target.directory).unwrap_or_default();
        let step = target.instances.len().div_ceil(MOST_INSTANCES).max(1);
        let instances = target.instances.iter().step_by(step).map(|own| directory.join(&own.name));
        let paths = [directory.clone()].into_iter().chain(shared.clone()).chain(instances);
        let paths = paths.filter_map(|path| length(&path).map(|own| (path, own))).collect();
        let search_path = target.environment.iter().find(|(name, _)| name == "PATH");
        let search_path = search_path.map(|(_, value)| value.clone());
        let mut needs = Self { directory, search_path, programs: Vec::new(), paths };

        let checker = target.answering.checker.as_ref().map(|checker| checker.template());
        let commands = [target.command.template()].into_iter().chain(checker);
        let programs = commands.filter_map(|command| command.first().cloned());
        needs.programs = programs.filter(|program| needs.finds(program)).collect();
        needs
    }

    pub fn includes(&self, path: &Path) -> bool {
        self.paths.iter().any(|(own, _)| own == path)
    }

    /// The first need that this machine does not meet.
    pub fn unmet(&self) -> Option<String> {
        let differs = |(path, expected): &(PathBuf, Option<u64>)| match length(path) {
            None => Some(lack_of(path)),
            Some(own) if own == *expected => None,
            Some(_) => Some(format!("its {} differs from the tuner's", path.display())),
        };
        self.paths.iter().find_map(differs).or_else(|| {
            let program = self.programs.iter().find(|program| !self.finds(program))?;
            Some(format!("it has no program `{program}`"))
        })
    }

    fn finds(&self, program: &str) -> bool {
        let search_path = self.search_path.clone().map(Into::into).or(std::env::var_os("PATH"));
        which::which_in(program, search_path, &self.directory).is_ok()
    }
}

pub(super) fn lack_of(path: &Path) -> String {
    format!("it cannot see {}, which must be on a shared file system", path.display())
}

/// `None` for what is not there, and `Some(None)` for a folder.
fn length(path: &Path) -> Option<Option<u64>> {
    path.metadata().ok().map(|about| about.is_file().then_some(about.len()))
}
