//! A real solver's scenario at the benchmark's cutoff, and the test of a configuration on it.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use gga::Scenario;
use gga::process::{ProcessExecutor, Supervisor};
use gga::race::{Case, Executor, Job, Outcome, Report};
use gga::space::Configuration;
use tempfile::TempDir;

use super::peers::Problem;
use super::space_files;
use super::store::{Entry, digest};
use crate::instances::Solver;
use crate::support::{build_all, build_gga};

/// Copies of the programs, so that a build or a checkout does not change a running benchmark.
pub struct Snapshot {
    folder: TempDir,
    pub xtask: PathBuf,
    pub gga: PathBuf,
}

impl Snapshot {
    pub fn take(dir: &Path) -> anyhow::Result<Self> {
        let folder = tempfile::Builder::new().prefix("running-").tempdir_in(dir)?;
        let (xtask, gga) = (folder.path().join("xtask"), folder.path().join("gga"));
        fs::copy(std::env::current_exe()?, &xtask)?;
        // CI's short forms make do with the builds of the tests.
        let built = if cfg!(debug_assertions) { build_all()?.join("gga") } else { build_gga()? };
        fs::copy(built, &gga)?;
        Ok(Self { folder, xtask, gga })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

pub struct Testbed {
    pub name: String,
    pub scenario: Scenario,
    /// The whole budget, in solver seconds.
    pub budget: f64,
    /// Named after the settings, so that results under different ones never meet.
    pub results: PathBuf,
    pub supervisor: Supervisor,
}

impl Testbed {
    /// Copies the solver's scenario into the snapshot.
    pub fn new(
        solver: Solver,
        cutoffs: u32,
        snapshot: &Snapshot,
        dir: &Path,
    ) -> anyhow::Result<Self> {
        let cutoff = match solver {
            Solver::Saps => 0.5,
            Solver::Cbc => 1.0,
            Solver::Cadical => 0.3,
        };
        let (original, folder) =
            (Scenario::load(solver.prepare()?)?, snapshot.folder().join(solver.name()));
        for instance in &original.target.instances {
            let copy = folder.join(&instance.name);
            fs::create_dir_all(copy.parent().unwrap_or(&folder))?;
            fs::copy(original.target.directory.join(&instance.name), copy)?;
        }
        fs::hard_link(&snapshot.gga, folder.join("gga"))?;
        // The peers compare no optima, so gga spends no runs on that either.
        let text = without_keys(&fs::read_to_string(&original.path)?, &["cutoff", "answer"]);
        let path = folder.join("scenario.yaml");
        fs::write(&path, format!("{text}cutoff: {cutoff}\n"))?;
        Self::open(solver.name(), &path, f64::from(cutoffs), snapshot, dir)
    }

    /// The scenario in this file, with a budget of so many cutoffs.
    pub fn open(
        name: String,
        path: &Path,
        cutoffs: f64,
        snapshot: &Snapshot,
        dir: &Path,
    ) -> anyhow::Result<Self> {
        let scenario = Scenario::load(path)?;
        let (target, cutoff) = (&scenario.target, scenario.objective.cutoff);
        let mut instances = String::new();
        for instance in &target.instances {
            instances += &digest(fs::read(target.directory.join(&instance.name))?);
        }
        let (space, command) =
            (space_files::pcs(scenario.space())?, target.command.template().join(" "));
        let settings = digest(format!("{cutoff} {cutoffs} {command} {space} {instances}"));
        Ok(Self {
            results: dir.join(format!("{name}-{}", &settings[..8])),
            name,
            scenario,
            budget: cutoff * cutoffs,
            supervisor: Supervisor::at(&snapshot.xtask),
        })
    }

    /// A tuning as it is put to a peer that works in `folder`.
    pub fn problem<'a>(
        &'a self,
        seed: u64,
        snapshot: &'a Snapshot,
        folder: &'a Path,
    ) -> Problem<'a> {
        let Self { scenario, budget, .. } = self;
        let training = &scenario.target.instances[self.training_set()];
        Problem {
            space: scenario.space(),
            instances: training.iter().map(|it| scenario.target.directory.join(&it.name)).collect(),
            cutoffs: budget / scenario.objective.cutoff,
            seed,
            xtask: &snapshot.xtask,
            solver: vec!["--scenario".into(), scenario.path.display().to_string()],
            folder,
        }
    }

    pub fn training_set(&self) -> Range<usize> {
        0..self.scenario.training_instances()
    }

    pub fn test_set(&self) -> Range<usize> {
        self.scenario.training_instances()..self.scenario.target.instances.len()
    }

    /// Where the test of a configuration is kept. Tuners that agree share it.
    pub fn test_entry(&self, configuration: &str) -> Entry {
        Entry(self.results.join("tests").join(digest(configuration)))
    }

    /// The PAR10 of each test instance, with the same seeds for everyone.
    pub fn test(&self, configuration: &Configuration) -> anyhow::Result<Vec<f64>> {
        let outcomes = self.run_on(self.test_set(), configuration, 1)?;
        Ok(outcomes.iter().map(|outcome| self.scenario.objective.cost(outcome).bound()).collect())
    }

    /// A run on each of these instances, with seeds that count up from the first.
    pub fn run_on(
        &self,
        instances: Range<usize>,
        configuration: &Configuration,
        first_seed: u64,
    ) -> anyhow::Result<Vec<Outcome>> {
        let (mut runner, cap) = (self.runner()?, self.scenario.objective.cutoff);
        let run = |(instance, seed)| {
            let case = Case { instance, seed, held_out: true };
            runner.run(&Job::new(seed, configuration.clone(), case, cap))
        };
        instances.zip(first_seed..).map(run).collect()
    }

    pub fn runner(&self) -> anyhow::Result<Runner> {
        Runner::under(self.supervisor.clone(), &self.scenario)
    }
}

/// A scenario's text without these keys and the indented lines under them.
pub fn without_keys(text: &str, keys: &[&str]) -> String {
    let mut is_kept = true;
    let kept = text.lines().filter(|line| {
        if !line.starts_with(' ') {
            is_kept = line.split_once(':').is_none_or(|(key, _)| !keys.contains(&key));
        }
        is_kept
    });
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// Runs a scenario's solver, one job at a time.
pub struct Runner(ProcessExecutor);

impl Runner {
    pub fn new(scenario: &Scenario) -> anyhow::Result<Self> {
        Self::under(Supervisor::this_program()?, scenario)
    }

    fn under(supervisor: Supervisor, scenario: &Scenario) -> anyhow::Result<Self> {
        let scratch = scenario.target.directory.clone();
        Ok(Self(ProcessExecutor::new(scenario.target.clone(), supervisor, 1, scratch)?))
    }

    pub fn run(&mut self, job: &Job) -> anyhow::Result<Outcome> {
        self.0.start(job).map_err(|error| anyhow!(error))?;
        loop {
            match self.0.wait(None).map_err(|error| anyhow!(error))? {
                Some(Report::Finished(_, outcome)) => return Ok(outcome),
                Some(Report::Lost(_, why)) => bail!("a solver run was lost: {why}"),
                None => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_with_its_indented_lines_and_no_others() {
        let text =
            "# cutoff: none\ncommand: >-\n  java\n  Driver\ncutoff: 3s\nparameters:\n  cutoff: {}";
        assert_eq!(
            without_keys(text, &["command", "cutoff"]),
            "# cutoff: none\nparameters:\n  cutoff: {}\n"
        );
    }
}
