//! One offline tuning of a testbed, by gga or by a peer, and the instances that it needs.

use std::fs;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use gga::offline::{PaperSettings, Phase, Strategy};
use gga::race::{Limits, Outcome, Status};
use gga::space::Configuration;
use gga::{Options, Scenario};
use serde::{Deserialize, Serialize};

use crate::bench_peers::peers::{self, Problem};
use crate::bench_peers::store::Entry;
use crate::bench_peers::testbed::{Snapshot, Testbed, without_keys};
use crate::bench_peers::tuner::{Tuning, gga_result};

/// The shares of the budget at which the best so far is noted. With the whole budget they stand as
/// the 10, 30 and 60 minutes of the GGA paper's Figure 4.
pub const CHECKPOINTS: [f64; 2] = [1.0 / 6.0, 0.5];

/// A tuning, with the best at each checkpoint that it passed.
#[derive(Serialize, Deserialize)]
pub struct Course {
    #[serde(flatten)]
    pub end: Tuning,
    pub earlier: Vec<String>,
}

/// A tuning that is about to be made in `folder`.
pub struct Attempt<'a> {
    pub testbed: &'a Testbed,
    pub seed: u64,
    pub folder: &'a Path,
}

impl Attempt<'_> {
    /// By ParamILS or SMAC, which are installed in `dir`.
    pub fn by_peer(
        &self,
        peer: fn(&Problem, &Path) -> anyhow::Result<Configuration>,
        snapshot: &Snapshot,
        dir: &Path,
    ) -> anyhow::Result<Course> {
        let problem = self.testbed.problem(self.seed, snapshot, self.folder);
        let end = Tuning::by_peer(problem.space, &peer(&problem, dir)?, self.folder)?;
        let at = |&share| Ok(problem.space.describe(&peers::java_incumbent(&problem, share)?));
        Ok(Course { end, earlier: CHECKPOINTS.iter().map(at).collect::<anyhow::Result<_>>()? })
    }

    /// By gga, with the scenario's own tree or this one. Like the peers it compares no answers and
    /// keeps nothing back for a validation. A fixed number of generations ends with its last race.
    pub fn by_gga(
        &self,
        strategy: Strategy,
        limits: Limits,
        tree: Option<String>,
    ) -> anyhow::Result<Course> {
        let scenario = self.scenario(tree)?;
        let space = scenario.space();
        let has_no_playoff =
            matches!(strategy, Strategy::Paper(PaperSettings { generations: Some(_), .. }));
        let options = Options {
            limits,
            jobs: NonZero::new(1),
            seed: Some(self.seed),
            strategy,
            validate: false,
            ..Options::new(self.folder.join("out"), self.testbed.supervisor.clone())
        };
        let mut earlier = Vec::new();
        gga::tune(&scenario, &options, |status| {
            let spent = limits.share(&status.progress.usage);
            while CHECKPOINTS.get(earlier.len()).is_some_and(|&share| spent >= share) {
                earlier.push(space.describe(&status.tuner.best()));
            }
            match has_no_playoff && status.tuner.standing().phase != Phase::Search {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        let (best, tuned) = gga_result(space, self.folder)?;
        let (configuration, solver_seconds) = (space.describe(&best), tuned.spent);
        Ok(Course { end: Tuning { configuration, solver_seconds, runs: tuned.runs }, earlier })
    }

    fn scenario(&self, tree: Option<String>) -> anyhow::Result<Scenario> {
        let original = &self.testbed.scenario;
        let text = without_keys(&fs::read_to_string(&original.path)?, &["answer"]);
        let directory = serde_json::to_string(&original.target.directory)?;
        let tree = tree.map_or(String::new(), |tree| format!("tree: {tree}\n"));
        let path = self.folder.join("scenario.yaml");
        fs::write(&path, format!("{text}answer: none\ndirectory: {directory}\n{tree}"))?;
        Ok(Scenario::load(path)?)
    }
}

/// A run's time as both papers count it: one without an answer takes the cutoff.
pub fn counted_seconds(outcome: &Outcome, cutoff: f64) -> f64 {
    if outcome.status == Status::Solved { outcome.seconds.min(cutoff) } else { cutoff }
}

/// Makes a folder in the snapshot with `train` and `test` in it. `generate` fills those two the
/// first time; after that they are kept in `dir` under the label.
pub fn folder_with_instances(
    label: &str,
    snapshot: &Snapshot,
    dir: &Path,
    generate: impl FnOnce(&Path, &Path) -> anyhow::Result<()>,
) -> anyhow::Result<PathBuf> {
    let (kept, folder) = (Entry(dir.join("instances").join(label)), snapshot.folder().join(label));
    let sets = ["train", "test"].map(|set| (kept.0.join(set), folder.join(set)));
    kept.get_or_make(|_| {
        eprintln!("generating the instances {label}");
        sets.iter().try_for_each(|(set, _)| fs::create_dir(set))?;
        generate(&sets[0].0, &sets[1].0)
    })?;
    fs::create_dir(&folder)?;
    sets.iter().try_for_each(|(set, link)| symlink(set, link))?;
    Ok(folder)
}
