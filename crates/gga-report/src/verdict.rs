//! The paired comparison of a result with the default.

use std::collections::BTreeMap;

use gga_race::{Cost, Goal, Objective, Outcome, Pair, Score, Status};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// With fewer samples, a gain that is not proved says more about the budget than about the result.
const ENOUGH_TO_REJECT: usize = 10;
/// With so many pairs on fewer instances, the budget is not what is lacking.
const ENOUGH_PAIRS_TO_REJECT: usize = 30;
/// From this many instances on, they are the samples, and their seeds are averaged.
const ENOUGH_INSTANCES: usize = 5;
const NOTICEABLY_SLOWER: f64 = 1.1;

/// Whether to use a tuning's result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It is better than the default, beyond noise.
    Improved,
    /// It is not.
    KeepDefault,
    /// Too few held-out runs were made to tell.
    Unvalidated,
}

/// How one configuration did on the held-out cases.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Side {
    /// Its mean penalised time, or the mean of the values that it reported, if there are any.
    pub mean: Option<f64>,
    /// Its runs that did not succeed.
    pub failures: usize,
}

/// The result against the default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The conclusion.
    pub verdict: Verdict,
    /// The cases on which both ran.
    pub pairs: usize,
    /// The different instances among them.
    pub instances: usize,
    /// How the default did.
    pub default: Side,
    /// How the result did.
    pub result: Side,
    /// The default's mean cost over the result's, where both are known and above zero.
    pub speedup: Option<f64>,
    /// A 95% confidence interval of the speed-up.
    pub interval: Option<[f64; 2]>,
    /// The numbers of the instances on which the result did worse, the greatest loss first. A time
    /// must be more than a tenth longer to count.
    pub slower: Vec<usize>,
    /// For runtime: the seconds that the result saves on a mean run, without any penalty.
    pub saving: Option<f64>,
    /// The solves after which that saving has repaid the tuning; see [`Self::at_a_cost_of`].
    pub repaid_after: Option<u64>,
}

impl Comparison {
    /// Compares the two sides of these pairs, if there are any.
    pub fn of(pairs: &[Pair], objective: Objective) -> Option<Self> {
        let (samples, instances) = samples(pairs, objective)?;
        let [default, result] = [0, 1].map(|side| mean(samples.iter().map(|sample| sample[side])));
        let lacks_value = |outcome| objective.cost(outcome) == Cost::Failure;
        let lacks: Vec<_> =
            pairs.iter().map(|pair| [&pair.default, &pair.result].map(lacks_value)).collect();
        let is_known = !lacks.as_flattened().contains(&true);
        let speedup = (is_known && default > 0.0 && result > 0.0).then(|| default / result);
        // The delta method: to first order, the logarithm of a ratio of means is the mean of these.
        let relative = samples.iter().map(|[d, r]| d / default - r / result);
        let interval =
            speedup.zip(margin(relative)).map(|(ratio, m)| [ratio / m.exp(), ratio * m.exp()]);
        let is_proved = match interval {
            Some([low, _]) if objective.is_runtime() => low > 1.0,
            _ => is_above_zero(samples.iter().map(|[d, r]| d - r)),
        };
        // No value makes up for failing more often.
        let fails_more = is_above_zero(lacks.iter().map(|&[d, r]| f64::from(r) - f64::from(d)));
        let side = |of: fn(&Pair) -> &Outcome, cost: f64| {
            let solved = pairs.iter().map(of).filter(|outcome| outcome.status == Status::Solved);
            let values: Vec<f64> = solved.clone().filter_map(|outcome| outcome.value).collect();
            let mean = match objective.goal {
                Goal::Runtime { .. } => Some(cost),
                _ => (!values.is_empty()).then(|| mean(values.into_iter())),
            };
            Side { mean, failures: pairs.len() - solved.count() }
        };
        let is_no_better = result >= default && samples.len() > 2;
        let is_tested = samples.len() >= ENOUGH_TO_REJECT || pairs.len() >= ENOUGH_PAIRS_TO_REJECT;
        let verdict = match is_proved {
            _ if fails_more => Verdict::KeepDefault,
            true => Verdict::Improved,
            false if is_tested || is_no_better => Verdict::KeepDefault,
            false => Verdict::Unvalidated,
        };
        Some(Self {
            verdict,
            pairs: pairs.len(),
            instances,
            default: side(|pair| &pair.default, default),
            result: side(|pair| &pair.result, result),
            speedup,
            interval: interval.filter(|[_, high]| high.is_finite()),
            slower: slower(pairs, objective),
            saving: objective.is_runtime().then(|| saving(pairs, objective.cutoff)),
            repaid_after: None,
        })
    }

    /// The same for a result that took so many solver seconds to find. Only a proved gain repays.
    pub fn at_a_cost_of(self, seconds: f64) -> Self {
        let saving = self.saving.filter(|&own| own > 0.0 && self.verdict == Verdict::Improved);
        Self { repaid_after: saving.map(|saving| (seconds / saving).ceil() as u64), ..self }
    }
}

fn slower(pairs: &[Pair], objective: Objective) -> Vec<usize> {
    let mut by_instance: BTreeMap<usize, Vec<&Pair>> = BTreeMap::new();
    pairs.iter().for_each(|pair| by_instance.entry(pair.case.instance).or_default().push(pair));
    let loss = |(instance, pairs): (usize, Vec<&Pair>)| {
        let default: Score = pairs.iter().map(|pair| objective.cost(&pair.default)).collect();
        let result: Score = pairs.iter().map(|pair| objective.cost(&pair.result)).collect();
        let leeway = if objective.is_runtime() { NOTICEABLY_SLOWER } else { 1.0 };
        let is_worse = result.compare(&Score { total: leeway * default.total, ..default }).is_gt();
        let loss = match result.failures > default.failures {
            true => f64::INFINITY,
            false => (result.total - default.total) / pairs.len() as f64,
        };
        is_worse.then_some((instance, loss))
    };
    let mut losses: Vec<_> = by_instance.into_iter().filter_map(loss).collect();
    losses.sort_by(|a, b| b.1.total_cmp(&a.1));
    losses.into_iter().map(|(instance, _)| instance).collect()
}

/// A run that fails counts as the cutoff, so that a quick crash saves nothing.
fn saving(pairs: &[Pair], cutoff: f64) -> f64 {
    let seconds = |own: &Outcome| if own.status == Status::Solved { own.seconds } else { cutoff };
    mean(pairs.iter().map(|pair| seconds(&pair.default) - seconds(&pair.result)))
}

/// Independent pairs of costs, the default's first, and the number of instances.
fn samples(pairs: &[Pair], objective: Objective) -> Option<(Vec<[f64; 2]>, usize)> {
    let costs = |pair: &Pair| [&pair.default, &pair.result].map(|outcome| objective.cost(outcome));
    let known = pairs.iter().flat_map(costs).map(Cost::bound).filter(|cost| cost.is_finite());
    let (best, worst) = (known.clone().reduce(f64::min)?, known.reduce(f64::max)?);
    // A run without a value counts as worse than the worst with one, by the whole spread.
    let failure = worst + if worst > best { worst - best } else { worst.abs().max(1.0) };
    let mut by_instance: BTreeMap<usize, Vec<[f64; 2]>> = BTreeMap::new();
    for pair in pairs {
        by_instance
            .entry(pair.case.instance)
            .or_default()
            .push(costs(pair).map(|c| c.bound().min(failure)));
    }
    let instances = by_instance.len();
    let averaged = |runs: Vec<[f64; 2]>| [0, 1].map(|side| mean(runs.iter().map(|run| run[side])));
    let runs = by_instance.into_values();
    Some((
        if instances >= ENOUGH_INSTANCES {
            runs.map(averaged).collect()
        } else {
            runs.flatten().collect()
        },
        instances,
    ))
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn is_above_zero(values: impl ExactSizeIterator<Item = f64> + Clone) -> bool {
    margin(values.clone()).is_some_and(|margin| mean(values) > margin)
}

/// Half the width of the 95% confidence interval of the values' mean; there is none for under three.
fn margin(values: impl ExactSizeIterator<Item = f64> + Clone) -> Option<f64> {
    let (count, centre) = (values.len() as f64, mean(values.clone()));
    let variance = values.map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0);
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok().filter(|_| count >= 3.0)?;
    Some(student.inverse_cdf(0.975) * (variance / count).sqrt())
}
