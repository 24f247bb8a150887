//! The solvers that are tuned, each with its instances, cutoff and budget.

use std::fs;
use std::path::Path;

use clap::ValueEnum;
use gga_demo::colouring;

use super::sat4j::{self, Server};
use crate::bench_papers::effort::Effort;
use crate::bench_papers::offline::folder_with_instances;
use crate::bench_peers::cells::spelling;
use crate::bench_peers::testbed::{Snapshot, Testbed, without_keys};
use crate::instances::Solver;
use crate::support::{require, root};

/// Solver seconds for a tuning, at scale 1.
const BUDGET: f64 = 8.0;
pub const SAPS_TRAINING_INSTANCES: usize = 113;
const SAPS_VERTICES: usize = 120;
const SQUARE_ORDER: usize = 26;
const FIRST_TEST_SEED: u64 = 1000;
const QUICK_INSTANCES: usize = 8;
/// It calls satisfiable formulas unsatisfiable, and quickly.
const UNSOUND_STRUCTURE: &str = "      - CardinalityDataStructureYanMax\n";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Subject {
    Saps,
    /// In place of the paper's SPEAR
    Cadical,
    /// With a setting that gives wrong answers
    Sat4j,
    /// The paper's SAT4J*: without that setting
    Sat4jSound,
}

/// A subject that is ready to be tuned.
pub struct Bench {
    pub subject: Subject,
    pub testbed: Testbed,
    _server: Option<Server>,
}

impl Subject {
    pub fn title(self) -> &'static str {
        match self {
            Subject::Saps => "SAPS",
            Subject::Cadical => "CaDiCaL",
            Subject::Sat4j => "SAT4J",
            Subject::Sat4jSound => "SAT4J*",
        }
    }

    /// Whether UNSAT is always a wrong answer.
    pub fn has_only_satisfiable_instances(self) -> bool {
        self != Subject::Cadical
    }

    pub fn prepare(
        self,
        effort: &Effort,
        snapshot: &Snapshot,
        dir: &Path,
    ) -> anyhow::Result<Bench> {
        let (scenario, cutoff, counts) = match self {
            Subject::Saps => ("saps", 0.2, [SAPS_TRAINING_INSTANCES, 100]),
            Subject::Cadical => ("cadical", 0.3, [50, 50]),
            Subject::Sat4j | Subject::Sat4jSound => ("sat4j", 0.3, [50, 50]),
        };
        let [training, test] = if effort.quick { [QUICK_INSTANCES; 2] } else { counts };
        let (is_java, classes) = (scenario == "sat4j", snapshot.folder().join("classes"));
        if self == Subject::Cadical {
            require("cadical", "cadical")?;
        } else if is_java && !classes.exists() {
            fs::create_dir(&classes)?;
            sat4j::compile(&classes)?;
        }
        let label = format!("{}-{training}-{test}", spelling(&self));
        let folder = folder_with_instances(&label, snapshot, dir, |training_set, test_set| {
            self.generate(training_set, 0, training, &classes)?;
            self.generate(test_set, FIRST_TEST_SEED, test, &classes)
        })?;
        fs::hard_link(&snapshot.gga, folder.join("gga"))?;
        fs::hard_link(&snapshot.xtask, folder.join("xtask"))?;

        let text =
            fs::read_to_string(root().join("scenarios").join(scenario).join("scenario.yaml"))?;
        // ParamILS is not told that a solver is deterministic, so neither is gga.
        let mut text = without_keys(&text, &["cutoff", "deterministic"]);
        if is_java {
            text = without_keys(&text, &["command", "flag", "solved"]) + sat4j::KEYS;
        }
        if self == Subject::Sat4jSound {
            anyhow::ensure!(text.contains(UNSOUND_STRUCTURE), "SAT4J has no unsound structure");
            text = text.replace(UNSOUND_STRUCTURE, "");
        }
        let path = folder.join("scenario.yaml");
        fs::write(&path, format!("{text}cutoff: {cutoff}\n"))?;
        let (name, cutoffs) =
            (format!("paper-{}", spelling(&self)), BUDGET * effort.scale() / cutoff);
        let testbed = Testbed::open(name, &path, cutoffs, snapshot, dir)?;
        let server = (is_java && !effort.table).then(|| Server::start(&classes, &testbed));
        Ok(Bench { subject: self, _server: server.transpose()?, testbed })
    }

    /// Those of SAPS are planted, since the paper's take it too long. Those of SAT4J have the unit
    /// clauses that bring out its wrong answers, which colouring formulas lack.
    fn generate(
        self,
        set: &Path,
        first_seed: u64,
        count: usize,
        classes: &Path,
    ) -> anyhow::Result<()> {
        match self {
            Subject::Saps => (first_seed..).take(count).try_for_each(|seed| {
                let formula = colouring::planted(SAPS_VERTICES, seed);
                Ok(fs::write(set.join(format!("{seed:04}.cnf")), formula.to_string())?)
            }),
            Subject::Cadical => Solver::Cadical.generate(set, first_seed, count),
            Subject::Sat4j | Subject::Sat4jSound => {
                sat4j::generate(classes, set, first_seed, count, SQUARE_ORDER)
            }
        }
    }
}
