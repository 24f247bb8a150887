//! `cargo xtask bench-solvers`: section 4 of the GGA paper, on real SAT solvers.

mod arm;
mod plain_ga;
mod published;
pub mod sat4j;
mod subject;
mod tables;

use std::fmt;

use clap::ValueEnum;

use self::arm::{Arm, Lab, Set};
use self::plain_ga::Size;
use self::subject::{Bench, SAPS_TRAINING_INSTANCES, Subject};
use self::tables::Stored;
use super::effort::Effort;
use super::offline::Course;
use crate::bench_peers::cells::{chosen, complete_all, spelling};
use crate::bench_peers::testbed::Snapshot;
use crate::support::short;

/// Table 2's, as in the paper.
const POPULATION: usize = 30;
const GENERATIONS: usize = 40;
const QUICK_GENERATIONS: usize = 4;
/// The instances in Table 2's last generation, at scale 1. The paper gives no number.
const LAST_SUBSET: f64 = 3.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these experiments
    #[arg(long, value_delimiter = ',')]
    only: Vec<Experiment>,
    /// Only these solvers
    #[arg(long, value_delimiter = ',')]
    solver: Vec<Subject>,
    /// Run only these tuners; the tables still show all that are stored
    #[arg(long, value_delimiter = ',')]
    tuner: Vec<Arm>,
    /// Time the stored configurations again, so that all are timed under today's load
    #[arg(long, conflicts_with = "table")]
    retest: bool,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Experiment {
    /// Table 2: a plain genetic algorithm against GGA
    Genders,
    /// Section 4.2: three shapes of the parameter tree
    Trees,
    /// Tables 3 and 4: ParamILS against GGA
    Paramils,
    /// Figure 4: the same tunings, early on
    Early,
}

impl Experiment {
    /// None if the paper leaves this solver out.
    fn arms(self, subject: Subject) -> &'static [Arm] {
        match (self, subject) {
            (Self::Genders, Subject::Saps) => &[Arm::PlainGa, Arm::GgaSized, Arm::GuidedMatched],
            (Self::Genders, _) | (Self::Trees | Self::Early, Subject::Sat4j) => &[],
            (Self::Trees, _) => &[Arm::GgaInd, Arm::GgaDep, Arm::Gga, Arm::Guided],
            (Self::Paramils, _) => &[Arm::Default, Arm::Paramils, Arm::Gga, Arm::Guided],
            (Self::Early, _) => &[Arm::Paramils, Arm::Gga, Arm::Guided],
        }
    }

    /// What it needs to know of a tuning besides the test time of its result.
    fn further_needs(self, arm: Arm, course: &Course) -> Vec<(Set, &str)> {
        match self {
            Self::Paramils if arm != Arm::Default => vec![(Set::Train, &course.end.configuration)],
            Self::Early => course.earlier.iter().map(|best| (Set::Test, best.as_str())).collect(),
            _ => Vec::new(),
        }
    }
}

/// One tuning, and the experiments that use it.
struct Cell<'a> {
    bench: &'a Bench,
    arm: Arm,
    seed: u64,
    experiments: Vec<Experiment>,
}

pub fn run(Arguments { only, solver, tuner, retest, effort }: Arguments) -> anyhow::Result<()> {
    let is_used = |&subject: &Subject| chosen(&only).any(|it| !it.arms(subject).is_empty());
    let subjects = Vec::from_iter(chosen(&solver).filter(is_used));
    anyhow::ensure!(!subjects.is_empty(), "these experiments use none of these solvers");
    let dir = effort.folder.open()?;
    let snapshot = Snapshot::take(&dir)?;
    let prepare = |subject: Subject| subject.prepare(&effort, &snapshot, &dir);
    let benches = subjects.into_iter().map(prepare).collect::<anyhow::Result<Vec<_>>>()?;

    // Seed by seed, so that an unfinished experiment is even and changes of load hit all alike.
    let mut cells = Vec::new();
    for seed in effort.seeds().filter(|_| !effort.table) {
        for bench in &benches {
            for arm in chosen(&tuner) {
                let uses = |experiment: &Experiment| experiment.arms(bench.subject).contains(&arm);
                cells.push(Cell {
                    bench,
                    arm,
                    seed,
                    experiments: chosen(&only).filter(uses).collect(),
                });
            }
        }
    }
    cells.retain(|cell| !cell.experiments.is_empty());
    for cell in &cells {
        cell.forget(retest, effort.fresh)?;
    }
    let size = Size {
        population: POPULATION,
        generations: if effort.quick { QUICK_GENERATIONS } else { GENERATIONS },
        last_subset: ((LAST_SUBSET * effort.scale()).ceil() as usize).min(SAPS_TRAINING_INSTANCES),
    };
    let lab = Lab { snapshot: &snapshot, dir: &dir, size };
    let completed = complete_all(&cells, effort.jobs, |cell, show| cell.complete(&lab, show));

    for experiment in chosen(&only) {
        let used = benches.iter().filter(|bench| !experiment.arms(bench.subject).is_empty());
        let stored = Vec::from_iter(used.map(|bench| Stored { bench, seeds: effort.seeds() }));
        match experiment {
            _ if stored.is_empty() => {}
            Experiment::Genders => tables::genders(&stored[0], size),
            Experiment::Trees => tables::trees(&stored),
            Experiment::Paramils => tables::paramils(&stored),
            Experiment::Early => tables::early(&stored, effort.plots(&dir))?,
        }
    }
    completed
}

impl Cell<'_> {
    fn needs<'a>(&self, course: &'a Course) -> Vec<(Set, &'a str)> {
        let further = self.experiments.iter().flat_map(|it| it.further_needs(self.arm, course));
        further.chain([(Set::Test, course.end.configuration.as_str())]).collect()
    }

    fn forget(&self, measurements: bool, tuning: bool) -> anyhow::Result<()> {
        let entry = self.arm.entry(self.bench, self.seed);
        if let Some(course) = entry.get().filter(|_| measurements) {
            for (set, configuration) in self.needs(&course) {
                set.entry(self.bench, configuration).forget()?;
            }
        }
        if tuning { entry.forget() } else { Ok(()) }
    }

    fn complete(&self, lab: &Lab, show: &dyn Fn(&str)) -> anyhow::Result<()> {
        let course = self.arm.tune(self.bench, self.seed, lab, show)?;
        for (set, configuration) in self.needs(&course) {
            set.measure(self.bench, configuration)?;
        }
        let end = &course.end;
        let time = short(Set::Test.measure(self.bench, &end.configuration)?.milliseconds);
        show(&format!("{time} ms, after {} runs and {} s", end.runs, short(end.solver_seconds)));
        Ok(())
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, seed {}", self.bench.subject.title(), spelling(&self.arm), self.seed)
    }
}
