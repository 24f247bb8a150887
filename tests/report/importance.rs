//! The importance plot against the truth of the arena's simulated solvers.

use gga::offline::{OfflineTuner, Settings};
use gga::race::{Job, Observer, Run, Simulation, Usage, drive};
use gga::report::{Analysis, Conclusion, Tuning, Verdict};
use gga::space::{Configuration, Definition, Space};

use crate::arena::{CUTOFF, FAMILIES, Family, Instance, Landscape};

const TOP: usize = 3;

struct Runs(Vec<Run>);

impl Observer<OfflineTuner> for Runs {
    type Error = std::convert::Infallible;

    fn record(&mut self, run: &Run, _: &Usage) -> Result<(), Self::Error> {
        self.0.push(run.clone());
        Ok(())
    }
}

fn tuning(landscape: &Landscape, seed: u64) -> Tuning {
    let (task, limits) = (landscape.task(), landscape.family.limits(0.5));
    let mut tuner = OfflineTuner::new(task.clone(), Settings { seed, ..Settings::new(limits) });
    let solver = |job: &Job| {
        landscape.run(
            &job.configuration,
            Instance::Training(job.case.instance as u64),
            job.case.seed,
        )
    };
    let (mut simulation, mut runs) = (Simulation::new(1, CUTOFF, solver), Runs(Vec::new()));
    drive(&mut tuner, &mut simulation, limits, Usage::default(), &mut runs).unwrap();
    let conclusion = Conclusion {
        verdict: Verdict::Unvalidated,
        best: tuner.best(),
        caveat: None,
        command_line: String::new(),
        validation: None,
        diagnoses: Vec::new(),
    };
    // A journal does not say what is forbidden.
    let definition = Definition { forbidden: Vec::new(), ..task.space.definition().clone() };
    let tuning = Tuning::new(Space::new(definition).unwrap().into(), task.objective, runs.0);
    Tuning { conclusion: Some(conclusion), ..tuning }
}

/// The plot's measure, on the test instances' true costs: what a random value loses, as a logarithm.
fn truth(landscape: &Landscape, best: &Configuration, parameter: usize) -> f64 {
    let (space, domain) = (&landscape.space, &landscape.space.parameters()[parameter].domain);
    let count = domain.count().map_or(7, |count| count.min(7));
    let cost = |step: u64| {
        let mut genome = space.genome_with(best.genes());
        space.set(&mut genome, parameter, domain.gene_at(step as f64 / (count - 1) as f64));
        Some(landscape.score(&space.express(&genome).ok()?).ln())
    };
    let costs: Vec<f64> = (0..count).filter_map(cost).collect();
    costs.iter().sum::<f64>() / costs.len() as f64 - costs.iter().copied().fold(f64::MAX, f64::min)
}

/// The place of the truly largest effect, from 1; and the true importance of the first three, as a
/// share of that of the best three and of three picked blindly.
fn judge(family: Family, member: u64) -> (usize, f64, f64) {
    let landscape = Landscape::new(family, member);
    let tuning = tuning(&landscape, member);
    let analysis = Analysis::of(&tuning).unwrap();
    let effects = analysis.effects();
    let shown: Vec<f64> =
        effects.iter().map(|e| truth(&landscape, analysis.best(), e.parameter)).collect();
    let mut ideal = shown.clone();
    ideal.sort_by(|a, b| b.total_cmp(a));
    let top = |sizes: &[f64]| sizes[..TOP].iter().sum::<f64>();
    let blind = TOP as f64 * shown.iter().sum::<f64>() / shown.len() as f64;
    let place = 1 + shown.iter().position(|size| *size == ideal[0]).unwrap();
    (place, top(&shown) / top(&ideal), blind / top(&ideal))
}

#[test]
fn the_largest_effects_come_first() {
    let members = std::env::var("GGA_MEMBERS").unwrap_or("1".into());
    let mut judged = Vec::new();
    for member in members.split(',').map(|member| member.parse().unwrap()) {
        for family in FAMILIES {
            let (place, share, blind) = judge(family, member);
            println!("{} {member}: place {place}, share {share:.2}, blind {blind:.2}", family.name);
            judged.push([f64::from(place <= TOP), share, blind, f64::from(place == 1)]);
        }
    }
    let mean =
        |column: usize| judged.iter().map(|row| row[column]).sum::<f64>() / judged.len() as f64;
    let [near_the_top, share, blind, first] = [0, 1, 2, 3].map(mean);
    println!("largest first {first:.2}");
    println!("largest in the top three {near_the_top:.2}, share {share:.2}, blind {blind:.2}");
    assert!(near_the_top > 0.5 && share > 0.75);
}
