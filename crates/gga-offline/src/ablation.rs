//! The way from the default to a result, one change at a time.
//!
//! For each step, the changes that are left race by successive halving on top of the steps so far.
//! Then all points of the way are measured on common cases that had no part in choosing it.

use std::collections::HashMap;
use std::sync::Arc;

use gga_race::{CapChange, Case, Job, Limits, Objective, Run, Tuner, Usage};
use gga_space::{Configuration, Genome, Space};

pub use crate::validation::Trial;
use crate::{Settings, Task};

/// The share of the budget for choosing the way, and the share of what is left of that for a step.
const CHOOSING_SHARE: f64 = 0.6;
const STEP_SHARE: f64 = 0.5;
/// So many changes get a race and a step each. Later ones are taken in ever larger groups.
const SINGLE_STEPS: usize = 8;
const MOST_CASES_FOR_A_HALVING: usize = 30;
const MOST_MEASURED_CASES: usize = 100;
/// The weight that a change's gains keep from one step's race to the next.
const MEMORY: f64 = 0.5;
/// Stands for a run without a value, and still adds up.
const FAILURE: f64 = 1e100;
const GAIN_TO_KEEP: f64 = 0.95;

/// A configuration on the way.
#[derive(Debug, Clone, PartialEq)]
pub struct Point {
    /// The configuration.
    pub configuration: Configuration,
    /// The parameters that have taken the result's values since the point before.
    pub changed: Vec<usize>,
    /// Its mean cost, unless it lacked a value or gave a wrong answer.
    pub mean: Option<f64>,
}

/// What an ablation has found.
#[derive(Debug, Clone, PartialEq)]
pub struct Way {
    /// From the default to the result.
    pub points: Vec<Point>,
    /// The cases behind each mean.
    pub cases: usize,
}

impl Way {
    /// The first point that keeps 95% of the result's gain, if it has any.
    pub fn enough(&self) -> Option<usize> {
        let (default, result) = (self.points.first()?.mean?, self.points.last()?.mean?);
        let bar = default - GAIN_TO_KEEP * (default - result);
        let keeps = |point: &Point| point.mean.is_some_and(|mean| mean <= bar);
        self.points.iter().position(keeps).filter(|_| result < default)
    }
}

/// A tuner that finds the way from the default to a result, the greatest gain first.
pub struct Ablation {
    space: Arc<Space>,
    objective: Objective,
    limits: Limits,
    slots: usize,
    result: Configuration,
    trial: Trial,
    cases: Vec<Case>,
    /// The position of the next case for a race.
    next_case: usize,
    points: Vec<Point>,
    /// That of the last point.
    genome: Genome,
    /// For each change, the weighted sum of its gains and the sum of the weights.
    gains: HashMap<usize, (f64, f64)>,
    /// The changes that are still in the race for the next step, and the cases of its last round.
    field: Vec<(usize, Configuration)>,
    round: Vec<Case>,
    runs_for_a_round: f64,
    is_measuring: bool,
}

impl Ablation {
    /// An ablation on these cases, which it runs in a trial that has nothing planned. Of the
    /// settings, it uses the limits and the slots.
    pub fn new(
        task: &Task,
        settings: &Settings,
        result: Configuration,
        mut trial: Trial,
        cases: Vec<Case>,
    ) -> Self {
        let default = task.space.default_configuration().clone();
        // These tell how many runs the budget is good for.
        trial.plan(std::slice::from_ref(&default), &cases[..cases.len().min(2)]);
        Self {
            space: task.space.clone(),
            objective: task.objective,
            limits: settings.limits,
            slots: settings.slots,
            result,
            trial,
            cases,
            next_case: MOST_MEASURED_CASES,
            points: vec![Point { configuration: default, changed: Vec::new(), mean: None }],
            genome: task.space.default_genome().clone(),
            gains: HashMap::new(),
            field: Vec::new(),
            round: Vec::new(),
            runs_for_a_round: 0.0,
            is_measuring: false,
        }
    }

    /// The way, unless the budget has ended before all its points had run on one case.
    pub fn way(&self) -> Option<Way> {
        let costs = |&case: &Case| -> Option<Vec<f64>> {
            let outcomes =
                self.points.iter().map(|own| self.trial.outcome(&own.configuration, case));
            outcomes.map(|outcome| Some(self.objective.cost(outcome?).bound())).collect()
        };
        let rows: Vec<Vec<f64>> = self.measured_cases().iter().filter_map(costs).collect();
        let measured = |(index, point): (usize, &Point)| {
            let mean = rows.iter().map(|row| row[index]).sum::<f64>() / rows.len() as f64;
            let is_wrong = self.trial.ledger().is_disqualified(&point.configuration);
            Point { mean: (mean.is_finite() && !is_wrong).then_some(mean), ..point.clone() }
        };
        let points = self.points.iter().enumerate().map(measured).collect();
        (self.is_measuring && !rows.is_empty()).then_some(Way { points, cases: rows.len() })
    }

    fn measured_cases(&self) -> &[Case] {
        &self.cases[..self.cases.len().min(MOST_MEASURED_CASES)]
    }

    fn here(&self) -> &Configuration {
        &self.points[self.points.len() - 1].configuration
    }

    /// The parameters in which the result differs from the last point.
    fn left(&self) -> impl Iterator<Item = usize> {
        let genes = self.result.genes().zip(self.here().genes()).enumerate();
        genes.filter(|(_, (wanted, own))| wanted.is_some() && wanted != own).map(|own| own.0)
    }

    /// The last point with one change, unless that is forbidden or the parameter is inactive.
    fn with_change(&self, parameter: usize) -> Option<(Genome, Configuration)> {
        let mut genome = self.genome.clone();
        self.space.set(&mut genome, parameter, self.result.gene(parameter)?);
        let configuration = self.space.express(&genome).ok().filter(|own| own != self.here())?;
        Some((genome, configuration))
    }

    /// The changes that can be made next, the most promising first.
    fn candidates(&self) -> Vec<(usize, Configuration)> {
        let mut all: Vec<_> =
            self.left().filter_map(|own| Some((own, self.with_change(own)?.1))).collect();
        self.rank(&mut all);
        all
    }

    fn rank(&self, changes: &mut [(usize, Configuration)]) {
        // One that has not run yet must get its chance.
        let gain = |own| self.gains.get(&own).map_or(f64::INFINITY, |(sum, weight)| sum / weight);
        changes.sort_by(|a, b| gain(b.0).total_cmp(&gain(a.0)));
    }

    fn take(&mut self, parameter: usize) {
        if let Some((genome, configuration)) = self.with_change(parameter) {
            self.genome = genome;
            self.points.push(Point { configuration, changed: vec![parameter], mean: None });
        }
    }

    fn learn_from_the_round(&mut self) {
        // Times are compared by their ratio, so that no single slow run decides.
        let level = |configuration: &Configuration, case| {
            let cost = self.objective.cost(self.trial.outcome(configuration, case)?).bound();
            Some(if self.objective.is_runtime() { cost.max(1e-6).ln() } else { cost.min(FAILURE) })
        };
        let here = &self.points[self.points.len() - 1].configuration;
        for case in std::mem::take(&mut self.round) {
            for (parameter, changed) in &self.field {
                if let Some((before, after)) = level(here, case).zip(level(changed, case)) {
                    let (sum, weight) = self.gains.entry(*parameter).or_default();
                    (*sum, *weight) = (*sum + before - after, *weight + 1.0);
                }
            }
        }
    }

    fn plan_a_round(&mut self, share: f64) {
        let mut field = std::mem::take(&mut self.field);
        self.rank(&mut field);
        field.truncate(field.len().div_ceil(2));
        if field.len() < 2 {
            field.iter().for_each(|(winner, _)| self.take(*winner));
            field = self.open_a_race(share);
        }
        if field.len() < 2 || self.points.len() > SINGLE_STEPS {
            return self.start_measuring();
        }
        let affordable = (self.runs_for_a_round / (field.len() + 1) as f64) as usize;
        let count = affordable.clamp(1, MOST_CASES_FOR_A_HALVING).min(self.cases.len());
        self.round =
            (0..count).map(|own| self.cases[(self.next_case + own) % self.cases.len()]).collect();
        self.next_case += count;
        let racers = field.iter().map(|(_, configuration)| configuration).chain([self.here()]);
        self.trial.plan(&Vec::from_iter(racers.cloned()), &self.round);
        self.field = field;
    }

    fn open_a_race(&mut self, share: f64) -> Vec<(usize, Configuration)> {
        // A change that is alone in being possible needs no race.
        while let [(only, _)] = self.candidates()[..]
            && self.points.len() <= SINGLE_STEPS
        {
            self.take(only);
        }
        let mut field = self.candidates();
        let own = self.trial.ledger().runs().iter().rev().take(2 * field.len().max(5));
        let seconds = own.clone().map(|run| run.outcome.seconds).sum::<f64>() / own.len() as f64;
        let runs = self.limits.affordable_runs(seconds, self.slots) * (CHOOSING_SHARE - share);
        self.runs_for_a_round = STEP_SHARE * runs / (field.len() as f64).log2().ceil();
        let untried = field.iter().filter(|(own, _)| !self.gains.contains_key(own)).count();
        field.truncate((self.runs_for_a_round as usize).max(untried + 2));
        for (sum, weight) in self.gains.values_mut() {
            (*sum, *weight) = (*sum * MEMORY, *weight * MEMORY);
        }
        field
    }

    /// Takes the changes that are left in the order of their gains so far.
    fn start_measuring(&mut self) {
        // Bounds that follow other parameters can make a change necessary again, so this is limited.
        for _ in 0..self.space.parameters().len() {
            let mut left = Vec::from_iter(self.left().map(|own| (own, self.result.clone())));
            self.rank(&mut left);
            match left.iter().find(|(own, _)| self.with_change(*own).is_some()) {
                Some(&(parameter, _)) => self.take(parameter),
                None => break,
            }
        }
        if *self.here() != self.result {
            let changed = self.left().collect();
            self.points.push(Point { configuration: self.result.clone(), changed, mean: None });
        }
        self.group_the_late_steps();
        let all: Vec<_> = self.points.iter().map(|point| point.configuration.clone()).collect();
        self.trial.drop_plans();
        self.trial.plan(&all, &self.cases[..self.measured_cases().len()]);
        self.is_measuring = true;
    }

    fn group_the_late_steps(&mut self) {
        let mut late = self.points.split_off(self.points.len().min(SINGLE_STEPS + 1)).into_iter();
        let join = |earlier: Point, later: Point| Point {
            changed: [earlier.changed, later.changed].concat(),
            ..later
        };
        self.points.extend((1..).map_while(|power| late.by_ref().take(1 << power).reduce(join)));
    }
}

impl Tuner for Ablation {
    fn ask(&mut self, usage: &Usage) -> Option<Job> {
        let share = self.limits.share(usage);
        while !self.is_measuring && (self.trial.is_idle() || share >= CHOOSING_SHARE) {
            self.learn_from_the_round();
            if share >= CHOOSING_SHARE { self.start_measuring() } else { self.plan_a_round(share) }
        }
        self.trial.ask(usage)
    }

    fn tell(&mut self, run: &Run) -> Vec<CapChange> {
        self.trial.tell(run)
    }
}
