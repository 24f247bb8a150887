//! The final race: a few configurations on common cases at the full cutoff, until the budget ends.
//! The lowest mean cost wins.

use std::collections::{HashMap, HashSet};

use gga_race::{CapChange, Cost, Job, JobId, Objective, Run, Score};
use gga_space::Configuration;
use statrs::statistics::Statistics;

use crate::cases::Cases;
use crate::history::History;
use crate::stage::{Stage, Step};

/// Fewer common cases than this do not change the initial order of the finalists.
const MIN_ROUNDS: usize = 3;
/// The race's fraction of the budget. A small budget gives more, to pay for `MIN_ROUNDS`.
const BUDGET_FRACTION: f64 = 0.15;
const MAX_BUDGET_FRACTION: f64 = 0.45;
/// An exhaustive race ends after this many rounds, however close its best configurations are.
const MAX_EXHAUSTIVE_ROUNDS: usize = 1000;
/// The index of the first case. The search's cases, which selected the finalists, lie below it.
const FIRST_CASE: usize = 1 << 29;
/// The lead, in standard errors, that replaces the first finalist.
const REQUIRED_LEAD: f64 = 0.9;

pub(crate) struct FinalRace {
    objective: Objective,
    cases: Cases,
    /// The candidates that remain, in their initial order.
    candidates: Vec<Candidate>,
    /// Their configurations, the best first.
    ranking: Vec<Configuration>,
    initial_count: usize,
    /// Candidates are not eliminated below this count.
    min_count: usize,
    max_rounds: usize,
    /// The round of each running job.
    running: HashMap<JobId, usize>,
    ranked_rounds: usize,
    next_elimination_round: usize,
}

struct Candidate {
    configuration: Configuration,
    /// The costs of the first rounds, up to the first unknown one.
    costs: Vec<Cost>,
    requested_rounds: usize,
    /// Rounds whose runs the budget has cut short.
    retry_rounds: Vec<usize>,
}

impl FinalRace {
    /// A race that keeps two candidates until the budget ends.
    pub fn new(finalists: Vec<Configuration>, objective: Objective, cases: &Cases) -> Self {
        let mut seen = HashSet::new();
        let ranking = Vec::from_iter(finalists.into_iter().filter(|it| seen.insert(it.clone())));
        let create_candidate = |configuration| Candidate {
            configuration,
            costs: Vec::new(),
            requested_rounds: 0,
            retry_rounds: Vec::new(),
        };
        Self {
            objective,
            cases: cases.clone(),
            candidates: ranking.iter().cloned().map(create_candidate).collect(),
            initial_count: ranking.len(),
            ranking,
            min_count: 2,
            max_rounds: cases.count(),
            running: HashMap::new(),
            ranked_rounds: 0,
            next_elimination_round: MIN_ROUNDS,
        }
    }

    /// A race of all configurations of a space, which ends when one remains.
    pub fn exhaustive(all: Vec<Configuration>, objective: Objective, cases: &Cases) -> Self {
        let max_rounds = cases.count().min(MAX_EXHAUSTIVE_ROUNDS);
        Self { min_count: 1, max_rounds, ..Self::new(all, objective, cases) }
    }

    /// Ranks the candidates by the runs that `history` has, without the disqualified ones.
    pub fn resume(mut self, history: &History) -> Self {
        if !self.ranking.iter().all(|it| history.is_disqualified(it)) {
            self.candidates.retain(|it| !history.is_disqualified(&it.configuration));
            self.ranking.retain(|it| !history.is_disqualified(it));
        }
        self.collect_costs(history);
        self
    }

    /// The fraction of `affordable_runs` to reserve for racing this many finalists.
    pub fn compute_budget_fraction(
        finalist_count: usize,
        affordable_runs: f64,
        cases: &Cases,
    ) -> f64 {
        if finalist_count < 2 {
            return 0.0;
        }
        let per_round = finalist_count as f64 / affordable_runs;
        let for_min_rounds = (MIN_ROUNDS + 1) as f64 * per_round;
        let needed = if for_min_rounds > 1.0 { 0.0 } else { for_min_rounds };
        needed
            .clamp(BUDGET_FRACTION, MAX_BUDGET_FRACTION)
            .min((cases.count() - 1) as f64 * per_round)
    }

    fn count_common_rounds(&self) -> usize {
        self.candidates.iter().map(|candidate| candidate.costs.len()).min().unwrap_or(0)
    }

    fn collect_costs(&mut self, history: &History) {
        for Candidate { configuration, costs, requested_rounds, .. } in &mut self.candidates {
            let get_cost =
                |round| history.cost(configuration, self.cases.training(FIRST_CASE + round));
            let next = (costs.len()..self.max_rounds).map(get_cost);
            costs.extend(next.take_while(|cost| cost.is_final()));
            *requested_rounds = costs.len().max(*requested_rounds);
        }
        let rounds = self.count_common_rounds();
        if std::mem::replace(&mut self.ranked_rounds, rounds) != rounds {
            let ranked = self.rank().into_iter().map(|index| &self.candidates[index]);
            self.ranking = ranked.map(|candidate| candidate.configuration.clone()).collect();
        }
    }

    /// The indices of the candidates, the best first.
    fn rank(&self) -> Vec<usize> {
        let rounds = self.count_common_rounds();
        let mut order = Vec::from_iter(0..self.candidates.len());
        if rounds >= MIN_ROUNDS.min(self.max_rounds) {
            let get_costs = |index: usize| &self.candidates[index].costs[..rounds];
            let scores = Vec::from_iter(
                order.iter().map(|&it| Score::from_iter(get_costs(it).iter().copied())),
            );
            order.sort_by(|&a, &b| scores[a].compare(&scores[b]));
            if !self.replaces_first(get_costs(0), get_costs(order[0])) {
                order.sort_by_key(|&index| index != 0);
            }
        }
        order
    }

    /// Eliminates the candidates that are significantly worse, and more as the budget runs out.
    fn eliminate(&mut self, progress: f64) {
        let rounds = self.count_common_rounds();
        if rounds < self.next_elimination_round {
            return;
        }
        self.next_elimination_round = rounds + 1 + rounds / 10;
        let order = self.rank();
        let max_count = ((self.initial_count as f64 * (1.0 - progress)).ceil() as usize).max(2);
        let best_costs = &self.candidates[order[0]].costs[..rounds];
        let survivors =
            order.iter().map(|&index| &self.candidates[index]).enumerate().filter(|(rank, it)| {
                *rank < self.min_count
                    || (*rank < max_count && !self.is_significantly_worse(&it.costs, best_costs))
            });
        self.ranking = survivors.map(|(_, candidate)| candidate.configuration.clone()).collect();
        self.candidates.retain(|candidate| self.ranking.contains(&candidate.configuration));
    }

    /// The first finalist is also supported by the search's runs, so a challenger needs a lead.
    fn replaces_first(&self, first: &[Cost], challenger: &[Cost]) -> bool {
        // Two failures are a tie, not infinity minus infinity.
        let subtract = |(a, b): (&Cost, &Cost)| if a == b { 0.0 } else { a.bound() - b.bound() };
        let differences = Vec::from_iter(first.iter().zip(challenger).map(subtract));
        let (mean, error) = compute_mean_and_error(&differences);
        challenger.len() >= self.max_rounds || !error.is_finite() || mean > REQUIRED_LEAD * error
    }

    /// A paired t-test, with a higher threshold for few rounds.
    fn is_significantly_worse(&self, costs: &[Cost], best_costs: &[Cost]) -> bool {
        let count_failures =
            |costs: &[Cost]| costs.iter().filter(|it| **it == Cost::Failure).count();
        if count_failures(&costs[..best_costs.len()]) >= count_failures(best_costs) + MIN_ROUNDS {
            return true;
        }
        let rescale = |cost: &Cost| {
            if self.objective.is_runtime() { cost.bound().max(1e-6).ln() } else { cost.bound() }
        };
        let differences =
            costs.iter().zip(best_costs).map(|(own, best)| rescale(own) - rescale(best));
        let differences = Vec::from_iter(differences.filter(|difference| difference.is_finite()));
        let (mean, error) = compute_mean_and_error(&differences);
        // Of candidates that never differ, one is enough.
        let is_identical = differences.len() >= 30 && differences.iter().all(|it| *it == 0.0);
        is_identical || mean > (2.5 + 4.0 / differences.len() as f64) * error
    }
}

fn compute_mean_and_error(values: &[f64]) -> (f64, f64) {
    (values.mean(), (values.variance() / values.len() as f64).sqrt())
}

impl Stage for FinalRace {
    fn ask(&mut self, id: JobId, progress: f64, history: &History) -> Step {
        self.collect_costs(history);
        self.eliminate(progress);
        // Even a single configuration must be seen to work.
        let required_rounds = if self.candidates.len() > 1 { self.max_rounds } else { 1 };
        if self.count_common_rounds() >= required_rounds {
            return Step::Done;
        }
        let get_next_round =
            |it: &Candidate| it.retry_rounds.last().copied().unwrap_or(it.requested_rounds);
        let pending = self.candidates.iter_mut().filter(|it| get_next_round(it) < required_rounds);
        let Some(candidate) = pending.min_by_key(|it| get_next_round(it)) else {
            return Step::Wait;
        };
        let round = candidate.retry_rounds.pop().unwrap_or(candidate.requested_rounds);
        candidate.requested_rounds = candidate.requested_rounds.max(round + 1);
        self.running.insert(id, round);
        let case = self.cases.training(FIRST_CASE + round);
        Step::Run(Job::new(id, candidate.configuration.clone(), case, self.objective.cutoff))
    }

    fn tell(&mut self, run: &Run, history: &History) -> Vec<CapChange> {
        let mut candidates = self.candidates.iter_mut();
        if let Some(round) = self.running.remove(&run.job.id)
            && !self.objective.cost(&run.outcome).is_final()
            && let Some(candidate) = candidates.find(|it| it.configuration == run.job.configuration)
        {
            candidate.retry_rounds.push(round);
        }
        self.collect_costs(history);
        Vec::new()
    }

    fn get_finalists(&self) -> &[Configuration] {
        &self.ranking
    }
}
