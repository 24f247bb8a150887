//! The incumbent, its challenger, and the rule by which one replaces the other.

use foldhash::HashSet;
use gga_model::Acquisition;
use gga_space::Configuration;
use rand_chacha::ChaCha8Rng;
use statrs::statistics::Statistics;

use super::evidence::Evidence;
use crate::Task;

/// The candidates include this many of the best recent proposals, and of the measured ones.
const RECENT_COUNT: usize = 4;
const ELITE_COUNT: usize = 6;
/// A challenger gets further runs unless its estimated log cost falls this far behind.
const CHALLENGER_TOLERANCE: f64 = 0.15;
/// With this lead in standard errors, the incumbent's coverage need not be complete.
pub(super) const CLEAR_LEAD: f64 = 1.8;
/// With this lead and coverage, the surrogate only has to agree on the sign of the difference.
const DECISIVE_LEAD: f64 = 2.3;
const DECISIVE_COVERAGE: usize = 7;
/// Candidates are ranked by their posterior regret, plus this many of its standard deviations.
const REGRET_DEVIATIONS: f64 = 0.3;
/// The incumbent gets evaluation runs up to this multiple of the required coverage.
const MAX_INCUMBENT_COVERAGE: usize = 3;
/// Risk aversion has fallen to 1/e when the best estimate is this far below the default's.
const AVERSION_SCALE: f64 = 0.8;

/// What replacing the incumbent takes, in standard deviations.
struct Thresholds {
    /// Of the surrogate's posterior gain.
    predicted: f64,
    /// Of the lead in measured costs.
    measured: f64,
}

/// A result that is worse than the default is the error that matters most.
const AGAINST_DEFAULT: Thresholds = Thresholds { predicted: 1.2, measured: 1.0 };
const AGAINST_OTHERS: Thresholds = Thresholds { predicted: 0.1, measured: -0.4 };

pub(super) struct Selection {
    pub incumbent: Configuration,
    /// The candidate with the lowest estimate, which may never have run.
    pub center: Configuration,
    /// From 1 while nothing beats the default, to 0 when returning a worse result is unlikely.
    pub risk_aversion: f64,
    pub is_default_competitive: bool,
    challenger: Option<Configuration>,
    /// Whether the incumbent has too few runs to be compared with the challenger.
    is_incumbent_undersampled: bool,
    /// Candidates that have had the required coverage.
    elites: Vec<Configuration>,
    /// Further candidates for the next review.
    pending_candidates: Vec<Configuration>,
}

struct Candidate {
    configuration: Configuration,
    estimate: f64,
    sampled_log_costs: Vec<f64>,
    coverage: usize,
}

impl Candidate {
    /// The posterior mean and standard deviation of its log cost minus another's.
    fn compute_difference(&self, other: &Self) -> (f64, f64) {
        let differences =
            self.sampled_log_costs.iter().zip(&other.sampled_log_costs).map(|(a, b)| a - b);
        (differences.clone().mean(), differences.std_dev())
    }
}

impl Selection {
    pub fn new(incumbent: Configuration, pending_candidates: Vec<Configuration>) -> Self {
        Self {
            center: incumbent.clone(),
            incumbent,
            risk_aversion: 1.0,
            is_default_competitive: true,
            challenger: None,
            is_incumbent_undersampled: false,
            elites: Vec::new(),
            pending_candidates,
        }
    }

    pub fn add_candidate(&mut self, configuration: Configuration) {
        self.pending_candidates.push(configuration);
    }

    /// On a deterministic task, adopts each of `configurations` that has a lower exact cost.
    pub fn adopt_exact_best<'a>(
        &mut self,
        configurations: impl Iterator<Item = &'a Configuration>,
        evidence: &Evidence,
    ) {
        for configuration in configurations.filter(|it| !evidence.history.is_broken(it)) {
            if evidence.compare_exactly(configuration, &self.incumbent) == Some(true) {
                self.incumbent = configuration.clone();
            }
        }
    }

    /// Whether this is the challenger, and it has just reached the required coverage.
    pub fn completes_challenge(&self, configuration: &Configuration, evidence: &Evidence) -> bool {
        self.challenger.as_ref() == Some(configuration)
            && evidence.count_coverage(configuration, false) == evidence.get_required_coverage()
    }

    /// The challenger or the incumbent, if either needs another run.
    pub fn choose_for_evaluation(&self, evidence: &Evidence) -> Option<&Configuration> {
        let required = evidence.get_required_coverage();
        let incumbent_coverage = evidence.count_coverage(&self.incumbent, true);
        let challenger = self.challenger.as_ref().filter(|challenger| {
            let coverage = evidence.count_coverage(challenger, true);
            let is_ahead =
                self.is_incumbent_undersampled && incumbent_coverage < required.min(coverage);
            coverage < required.max(incumbent_coverage) && !is_ahead
        });
        challenger
            .or((incumbent_coverage <= MAX_INCUMBENT_COVERAGE * required)
                .then_some(&self.incumbent))
    }

    /// Ranks the candidates after a fit, and replaces the incumbent if the evidence suffices.
    pub fn review(
        &mut self,
        task: &Task,
        acquisition: &Acquisition,
        evidence: &Evidence,
        rng: &mut ChaCha8Rng,
    ) {
        let candidates = self.collect_candidates(task, acquisition, evidence, rng);
        let configurations = candidates.iter().map(|it| &it.configuration);
        self.is_default_competitive =
            evidence.is_default_competitive(task.space.default_configuration(), configurations);
        let evidence =
            &Evidence { is_default_competitive: self.is_default_competitive, ..*evidence };
        let find = |configuration: &Configuration| {
            candidates.iter().find(|it| it.configuration == *configuration)
        };
        let Some(previous) = find(&self.incumbent) else { return };
        let (required, default) =
            (evidence.get_required_coverage(), task.space.default_configuration());
        let is_measured =
            |it: &Candidate| it.coverage >= required || self.elites.contains(&it.configuration);

        let history = evidence.history;
        let is_unusable = history.is_disqualified(&previous.configuration)
            || (history.is_broken(&previous.configuration)
                && previous.coverage >= required.min(super::MAX_INITIAL_RUNS));
        let thresholds =
            if previous.configuration == *default { AGAINST_DEFAULT } else { AGAINST_OTHERS };
        let min_lead = if previous.coverage < required { CLEAR_LEAD } else { thresholds.measured };
        let should_replace = |candidate: &&Candidate| {
            let (difference, deviation) = candidate.compute_difference(previous);
            let lead = evidence.compute_lead(&candidate.configuration, &previous.configuration);
            let is_decisive = lead > DECISIVE_LEAD && candidate.coverage >= DECISIVE_COVERAGE;
            let margin = if is_decisive { 0.0 } else { thresholds.predicted };
            (is_measured(candidate) || candidate.configuration == *default)
                && lead > min_lead
                && difference + margin * deviation < 0.0
        };
        let mut solved_candidates = candidates.iter().filter(|it| {
            it.configuration != previous.configuration && history.has_solved(&it.configuration)
        });
        let incumbent = match is_unusable {
            true => solved_candidates.next(),
            false => solved_candidates.find(should_replace),
        };
        let incumbent = incumbent.unwrap_or(previous);

        // A candidate that is known exactly needs no further runs.
        let may_challenge = |it: &&Candidate| {
            it.configuration != incumbent.configuration
                && evidence.compare_exactly(&it.configuration, &incumbent.configuration).is_none()
        };
        let current = self.challenger.as_ref().and_then(find).filter(may_challenge);
        let current = current.filter(|it| {
            it.coverage < required && it.estimate < incumbent.estimate + CHALLENGER_TOLERANCE
        });
        let promising =
            candidates.iter().filter(may_challenge).filter(|it| it.estimate < incumbent.estimate);
        // The gain that a candidate offers is worth more, the fewer runs it still needs.
        let compute_priority = |it: &Candidate| {
            (incumbent.estimate - it.estimate)
                * (1.0
                    + if it.coverage < required {
                        it.coverage as f64 / required as f64
                    } else {
                        0.0
                    })
        };
        let challenger = current
            .or(promising.max_by(|a, b| compute_priority(a).total_cmp(&compute_priority(b))));
        self.is_incumbent_undersampled = challenger.is_some_and(|challenger| {
            incumbent.coverage < required
                && evidence.compute_lead(&challenger.configuration, &incumbent.configuration)
                    < CLEAR_LEAD
        });
        let gain = find(default)
            .map_or(f64::INFINITY, |it| it.compute_difference(&candidates[0]).0.max(0.0));
        self.risk_aversion = (-(gain / AVERSION_SCALE).powi(2)).exp();
        let elites = candidates.iter().filter(|it| is_measured(it)).take(ELITE_COUNT);
        self.elites = elites.map(|it| it.configuration.clone()).collect();
        self.challenger = challenger.map(|it| it.configuration.clone());
        self.incumbent = incumbent.configuration.clone();
        self.center = candidates[0].configuration.clone();
    }

    fn collect_candidates(
        &mut self,
        task: &Task,
        acquisition: &Acquisition,
        evidence: &Evidence,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Candidate> {
        let Evidence { surrogate, history, .. } = evidence;
        let (optimum, pending_candidates) = (
            acquisition.find_optimum(surrogate, &self.center, rng),
            std::mem::take(&mut self.pending_candidates),
        );
        let others = (task.default_and_starts().chain(&self.challenger).chain(&self.elites))
            .chain(&pending_candidates)
            .chain(acquisition.rank_recent(surrogate).into_iter().take(RECENT_COUNT))
            .chain([&optimum]);
        let mut seen = HashSet::default();
        let all = [&self.incumbent].into_iter().chain(others.filter(|it| !history.is_broken(it)));
        let create_candidate = |configuration: &Configuration| Candidate {
            estimate: 0.0,
            sampled_log_costs: surrogate.sample_log_costs(configuration),
            coverage: evidence.count_coverage(configuration, false),
            configuration: configuration.clone(),
        };
        let mut candidates =
            Vec::from_iter(all.filter(|it| seen.insert(*it)).map(create_candidate));
        rank(&mut candidates);
        candidates
    }
}

/// Sets each candidate's estimate, and sorts by it.
fn rank(candidates: &mut [Candidate]) {
    let mut minima = candidates[0].sampled_log_costs.clone();
    for candidate in &*candidates {
        minima
            .iter_mut()
            .zip(&candidate.sampled_log_costs)
            .for_each(|(minimum, cost)| *minimum = minimum.min(*cost));
    }
    for candidate in &mut *candidates {
        let regrets =
            candidate.sampled_log_costs.iter().zip(&minima).map(|(cost, minimum)| cost - minimum);
        candidate.estimate = regrets.clone().mean() + REGRET_DEVIATIONS * regrets.std_dev();
    }
    candidates.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
}
