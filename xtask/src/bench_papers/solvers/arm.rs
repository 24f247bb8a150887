//! The ways of tuning that the paper compares, and the measurement of what they find.

use std::path::Path;

use clap::ValueEnum;
use gga::offline::{PaperSettings, Strategy};
use gga::race::{Answer, Limits, Outcome, Status};
use gga::space::Space;
use serde::{Deserialize, Serialize};

use super::plain_ga::{PlainGa, Size};
use super::subject::Bench;
use crate::bench_papers::offline::{Attempt, Course, counted_seconds};
use crate::bench_peers::cells::spelling;
use crate::bench_peers::peers;
use crate::bench_peers::store::{Entry, digest};
use crate::bench_peers::table::mean;
use crate::bench_peers::testbed::Snapshot;
use crate::bench_peers::tuner::{Tuning, read_configuration};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Arm {
    /// No tuning
    Default,
    Paramils,
    /// `--strategy paper`, with the tree that the conditions give (SEM)
    Gga,
    /// The same with every parameter under the root
    GgaInd,
    /// The same with all parameters in one chain
    GgaDep,
    Guided,
    /// Table 2's genetic algorithm without genders
    PlainGa,
    /// Table 2's GGA, with as many individuals and generations as that
    GgaSized,
    /// The guided search on the time that Table 2's GGA took
    GuidedMatched,
}

/// What all tunings of one invocation share.
pub struct Lab<'a> {
    pub snapshot: &'a Snapshot,
    pub dir: &'a Path,
    pub size: Size,
}

impl Arm {
    pub fn entry(self, bench: &Bench, seed: u64) -> Entry {
        Entry(bench.testbed.results.join(format!("{}-{seed}", spelling(&self.on(bench)))))
    }

    /// Without conditions, the independent tree is the semantic one.
    fn on(self, bench: &Bench) -> Self {
        let space = bench.testbed.scenario.space();
        let is_flat = !(0..space.parameters().len()).any(|it| space.is_conditional(it));
        if self == Arm::GgaInd && is_flat { Arm::Gga } else { self }
    }

    /// The stored tuning, or else a new one.
    pub fn tune(
        self,
        bench: &Bench,
        seed: u64,
        lab: &Lab,
        show: &dyn Fn(&str),
    ) -> anyhow::Result<Course> {
        let (testbed, space) = (&bench.testbed, bench.testbed.scenario.space());
        let budget = Limits::solver_seconds(testbed.budget);
        let paper = Strategy::Paper(PaperSettings::default());
        self.entry(bench, seed).get_or_make(|folder| {
            show("tuning");
            let attempt = Attempt { testbed, seed, folder };
            match self.on(bench) {
                Arm::Default => {
                    let configuration = space.describe(space.default_configuration());
                    let end = Tuning { configuration, solver_seconds: 0.0, runs: 0 };
                    Ok(Course { end, earlier: Vec::new() })
                }
                Arm::Paramils => attempt.by_peer(peers::paramils, lab.snapshot, lab.dir),
                Arm::Gga => attempt.by_gga(paper, budget, None),
                Arm::GgaInd => attempt.by_gga(paper, budget, Some(independent_tree(space))),
                Arm::GgaDep => attempt.by_gga(paper, budget, Some(dependent_tree(space))),
                Arm::Guided => attempt.by_gga(Strategy::Guided, budget, None),
                Arm::PlainGa => by_plain_ga(&attempt, lab.size),
                Arm::GgaSized => {
                    let sized = PaperSettings {
                        population: Some(lab.size.population),
                        generations: Some(lab.size.generations),
                        last_subset: Some(lab.size.last_subset),
                        ..PaperSettings::default()
                    };
                    attempt.by_gga(Strategy::Paper(sized), Limits::runs(u64::MAX), None)
                }
                Arm::GuidedMatched => {
                    let seconds = Arm::GgaSized.tune(bench, seed, lab, show)?.end.solver_seconds;
                    attempt.by_gga(Strategy::Guided, Limits::solver_seconds(seconds), None)
                }
            }
        })
    }
}

fn by_plain_ga(&Attempt { testbed, seed, .. }: &Attempt, size: Size) -> anyhow::Result<Course> {
    let (space, objective) = (testbed.scenario.space(), testbed.scenario.objective);
    let ga = PlainGa { space, objective, instances: testbed.training_set().len(), size };
    let (mut runner, mut solver_seconds, mut runs) = (testbed.runner()?, 0.0, 0);
    let best = ga.tune(seed, |job| {
        runner
            .run(job)
            .inspect(|run| (solver_seconds, runs) = (solver_seconds + run.seconds, runs + 1))
    })?;
    let end = Tuning { configuration: space.describe(&best), solver_seconds, runs };
    Ok(Course { end, earlier: Vec::new() })
}

fn independent_tree(space: &Space) -> String {
    format!("[{}]", Vec::from_iter(space.parameters().iter().map(|it| it.name.as_str())).join(", "))
}

fn dependent_tree(space: &Space) -> String {
    let names = space.parameters().iter().rev().map(|parameter| parameter.name.clone());
    names.reduce(|below, name| format!("{{{name}: {below}}}")).unwrap_or_default()
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Set {
    Train,
    Test,
}

/// What a configuration did on a set of instances.
#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub milliseconds: f64,
    pub unsolved_share: f64,
    pub has_wrong_answers: bool,
}

impl Set {
    /// Tuners that agree on a configuration share its measurement.
    pub fn entry(self, bench: &Bench, configuration: &str) -> Entry {
        Entry(bench.testbed.results.join(spelling(&self)).join(digest(configuration)))
    }

    /// The stored measurement, or else a new one.
    pub fn measure(self, bench: &Bench, configuration: &str) -> anyhow::Result<Measurement> {
        let (testbed, scenario) = (&bench.testbed, &bench.testbed.scenario);
        self.entry(bench, configuration).get_or_make(|_| {
            let instances = match self {
                Set::Train => testbed.training_set(),
                Set::Test => testbed.test_set(),
            };
            let outcomes = testbed.run_on(
                instances,
                &read_configuration(scenario.space(), configuration)?,
                1,
            )?;
            let average =
                |of: &dyn Fn(&Outcome) -> f64| mean(&Vec::from_iter(outcomes.iter().map(of)));
            let refutes =
                |run: &Outcome| run.answer.as_ref().is_some_and(|it| it.text == Answer::UNSAT);
            Ok(Measurement {
                milliseconds: average(&|run| 1e3 * counted_seconds(run, scenario.objective.cutoff)),
                unsolved_share: average(&|run| f64::from(run.status != Status::Solved)),
                has_wrong_answers: bench.subject.has_only_satisfiable_instances()
                    && outcomes.iter().any(refutes),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use gga::Scenario;

    use super::*;

    #[test]
    fn the_trees_change_the_parents_and_keep_the_conditions() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let load = |tree: &str| {
            let text = "command: echo {params}\ncutoff: 1\nparameters:\n  a: {switch: true}\n  \
                        b: {real: [0, 1], when: a}\n  c: {real: [0, 1]}\n";
            std::fs::write(folder.path().join("scenario.yaml"), format!("{text}{tree}"))?;
            anyhow::Ok(Scenario::load(folder.path())?.space().clone())
        };
        let parents = |space: &Space| {
            let nodes = space.nodes();
            let above =
                |it| nodes[nodes.iter().find(|n| n.parameter == Some(it))?.parent?].parameter;
            [0, 1, 2].map(above)
        };
        let semantic = load("")?;
        assert_eq!(parents(&semantic), [None, Some(0), None]);
        for (tree, expected) in [
            (independent_tree(&semantic), [None; 3]),
            (dependent_tree(&semantic), [None, Some(0), Some(1)]),
        ] {
            let space = load(&format!("tree: {tree}"))?;
            assert_eq!((parents(&space), space.is_conditional(1)), (expected, true));
        }
        Ok(())
    }
}
