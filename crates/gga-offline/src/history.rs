//! Every run so far, and what is known from them without running anything again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use foldhash::{HashMap, HashMapExt};
use gga_race::{Case, Cost, Objective, Run, Status};
use gga_space::Configuration;

pub(crate) struct History {
    objective: Objective,
    /// The runs on training cases, in the order in which they ended.
    training: Vec<Run>,
    training_count: u32,
    training_seconds: f64,
    held_out: Vec<Run>,
    known: HashMap<(Configuration, Case), Cost>,
    tallies: HashMap<Configuration, Tally>,
    /// Those that have given a wrong answer, on any case.
    disqualified: HashSet<Configuration>,
}

/// A configuration's training runs. Those that were capped count only by its being there.
#[derive(Debug, Clone, Default)]
struct Tally {
    run_indices: Vec<u32>,
    runs: usize,
    solved: usize,
    faults: usize,
    seconds: f64,
    cost: f64,
}

impl History {
    /// The history of these runs, which may be a million.
    pub fn of(objective: Objective, mut runs: Vec<Run>) -> Self {
        let mut history = Self {
            objective,
            training: Vec::new(),
            training_count: 0,
            training_seconds: 0.0,
            held_out: Vec::new(),
            known: HashMap::with_capacity(runs.len()),
            tallies: HashMap::with_capacity(runs.len()),
            disqualified: HashSet::new(),
        };
        runs.iter().for_each(|run| history.index(run));
        history.held_out = runs.extract_if(.., |run| run.job.case.held_out).collect();
        history.training = runs;
        history
    }

    pub fn add(&mut self, run: Run) {
        self.index(&run);
        if run.job.case.held_out { &mut self.held_out } else { &mut self.training }.push(run);
    }

    fn index(&mut self, run: &Run) {
        let (configuration, cost) = (&run.job.configuration, self.objective.cost(&run.outcome));
        let known = self.known.entry((configuration.clone(), run.job.case)).or_insert(cost);
        if !known.is_final() && (cost.is_final() || cost.bound() > known.bound()) {
            *known = cost;
        }
        self.disqualified
            .extend((run.outcome.status == Status::Wrong).then(|| configuration.clone()));
        if !run.job.case.held_out {
            let tally = self.tallies.entry(configuration.clone()).or_default();
            tally.run_indices.push(self.training_count);
            self.training_count += 1;
            self.training_seconds += run.outcome.seconds;
            if cost.is_final() {
                tally.runs += 1;
                tally.solved += usize::from(run.outcome.status == Status::Solved);
                tally.faults += usize::from(run.outcome.status.is_fault());
                tally.seconds += run.outcome.seconds;
                tally.cost += cost.bound();
            }
        }
    }

    pub fn get_objective(&self) -> Objective {
        self.objective
    }

    pub fn training(&self) -> &[Run] {
        &self.training
    }

    pub fn held_out(&self) -> &[Run] {
        &self.held_out
    }

    /// The most that is known of a configuration's cost on a case.
    pub fn cost(&self, configuration: &Configuration, case: Case) -> Cost {
        let known = self.known.get(&(configuration.clone(), case));
        known.copied().unwrap_or(self.objective.unknown())
    }

    /// A configuration's training runs, the earliest first.
    pub fn get_runs(
        &self,
        configuration: &Configuration,
    ) -> impl DoubleEndedIterator<Item = &Run> + Clone + use<'_> {
        let indices = self.tallies.get(configuration).map_or(&[][..], |tally| &tally.run_indices);
        indices.iter().map(|&index| &self.training[index as usize])
    }

    pub fn has_solved(&self, configuration: &Configuration) -> bool {
        self.tally(configuration).is_some_and(|tally| tally.solved > 0)
    }

    pub fn is_disqualified(&self, configuration: &Configuration) -> bool {
        self.disqualified.contains(configuration)
    }

    /// Whether it has given a wrong answer, or has never done anything but crash.
    pub fn is_broken(&self, configuration: &Configuration) -> bool {
        self.is_disqualified(configuration)
            || self.tally(configuration).is_some_and(|tally| tally.faults == tally.runs)
    }

    pub fn mean_cost(&self, configuration: &Configuration) -> Option<f64> {
        self.tally(configuration).map(|tally| tally.cost / tally.runs as f64)
    }

    pub fn mean_seconds(&self, configuration: &Configuration) -> Option<f64> {
        self.tally(configuration).map(|tally| tally.seconds / tally.runs as f64)
    }

    fn tally(&self, configuration: &Configuration) -> Option<&Tally> {
        self.tallies.get(configuration).filter(|tally| tally.runs > 0)
    }

    /// The configurations that have succeeded in the latest runs, those that did so most often first.
    pub fn most_run(&self) -> Vec<&Configuration> {
        let latest = self.training.iter().rev().take(300);
        let solved = latest.filter(|run| run.outcome.status == Status::Solved);
        let mut counts: HashMap<&Configuration, usize> = HashMap::new();
        let is_first = |configuration: &_| {
            *counts.entry(*configuration).and_modify(|count| *count += 1).or_insert(1) == 1
        };
        let mut each: Vec<_> = solved.map(|run| &run.job.configuration).filter(is_first).collect();
        each.sort_by_key(|configuration| Reverse(counts[configuration]));
        each
    }

    /// The mean length of all training runs, capped ones included.
    pub fn get_mean_run_seconds(&self) -> f64 {
        self.training_seconds / f64::from(self.training_count.max(1))
    }

    /// The mean length of the latest training runs.
    pub fn recent_seconds(&self) -> Option<f64> {
        let latest = &self.training[self.training.len().saturating_sub(32)..];
        let total: f64 = latest.iter().map(|run| run.outcome.seconds).sum();
        (!latest.is_empty()).then(|| total / latest.len() as f64)
    }

    /// The configurations of the training runs, each once, the latest first.
    pub fn latest_configurations(&self) -> impl Iterator<Item = &Configuration> {
        let mut seen = HashSet::new();
        self.training
            .iter()
            .rev()
            .map(|run| &run.job.configuration)
            .filter(move |c| seen.insert(*c))
    }

    /// The configurations of these runs, best first by how they placed where they met others.
    pub fn leaders(&self, runs: &[Run]) -> Vec<Configuration> {
        let mut by_case: BTreeMap<Case, Vec<(f64, &Configuration)>> = BTreeMap::new();
        let mut met = HashSet::new();
        for job in
            runs.iter().map(|run| &run.job).filter(|job| met.insert((&job.configuration, job.case)))
        {
            let cost = self.cost(&job.configuration, job.case);
            let cost = if cost.is_final() { cost.bound() } else { f64::INFINITY };
            by_case.entry(job.case).or_default().push((cost, &job.configuration));
        }
        // Everyone starts with one middling place, so that one lucky run does not lead.
        let mut places: HashMap<&Configuration, (f64, f64)> = HashMap::new();
        for field in by_case.values_mut() {
            field.sort_by(|a, b| a.0.total_cmp(&b.0));
            for &(cost, configuration) in field.iter() {
                let ahead_or_level = field.partition_point(|other| other.0 <= cost);
                let (sum, count) = places.entry(configuration).or_insert((0.5, 1.0));
                *sum += ahead_or_level as f64 / (field.len() + 1) as f64;
                *count += 1.0;
            }
        }
        let placed = |run: &Run| {
            places.remove_entry(&run.job.configuration).map(|(c, (sum, n))| (sum / n, c))
        };
        let mut ranked: Vec<_> = runs.iter().filter_map(placed).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, configuration)| configuration.clone()).collect()
    }
}
