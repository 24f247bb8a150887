//! What each parameter does, while the others stay as in the best configuration.

use gga_space::{Configuration, Domain};

use super::{Analysis, sorted};

/// A range is tried at so many evenly spaced values.
const GRID: u64 = 21;
/// Of a longer list of unordered choices, evenly spaced ones are tried.
const MOST_CHOICES: u64 = 200;
/// The share of the posterior samples that an interval leaves out at each end.
const TAIL: f64 = 0.05;

/// How much one parameter matters.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// Its position in the space.
    pub parameter: usize,
    /// What a value picked at random loses against the parameter's best, on average: a factor on
    /// the mean time, or a difference in the reported value.
    pub importance: f64,
    /// What its default loses against its value in the best configuration, if that is another.
    pub default_loss: Option<f64>,
}

/// What one value of a parameter is likely to take or report.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EffectPoint {
    /// The value.
    pub gene: f64,
    /// The best guess.
    pub estimate: f64,
    /// Nine in ten plausible models lie between these.
    pub interval: [f64; 2],
}

impl Analysis<'_> {
    /// The parameters that are active in the best configuration, the most important first.
    pub fn effects(&self) -> Vec<Effect> {
        let (space, genes, at_best) =
            (&self.tuning.space, self.best.genes(), self.compute_score(self.best));
        let effect = |(parameter, gene): (usize, Option<f64>)| {
            let loss = |gene| Some(self.compute_score(&self.with(parameter, gene)?) - at_best);
            let (gene, own) = (gene?, &space.parameters()[parameter]);
            let losses: Vec<f64> = grid(&own.domain).into_iter().filter_map(loss).collect();
            let least = losses.iter().copied().reduce(f64::min).filter(|_| losses.len() > 1)?;
            let mean = losses.iter().sum::<f64>() / losses.len() as f64;
            let default = space.default_configuration().gene(parameter).or(own.default);
            let default_loss = default.filter(|default| *default != gene).and_then(loss);
            let default_loss = default_loss.map(|loss| self.worsening(0.0, loss));
            Some(Effect { parameter, importance: self.worsening(least, mean), default_loss })
        };
        let mut effects: Vec<Effect> = genes.enumerate().filter_map(effect).collect();
        effects.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        effects
    }

    /// The cost along a parameter's domain, its default and its best value included.
    pub fn curve(&self, parameter: usize) -> Vec<EffectPoint> {
        let own = &self.tuning.space.parameters()[parameter];
        let marked = own.default.into_iter().chain(self.best.gene(parameter));
        let mut genes = sorted(grid(&own.domain).into_iter().chain(marked));
        genes.dedup();
        let (best_level, best_samples) =
            (self.surrogate.predict_level(self.best), self.surrogate.sample_levels(self.best));
        let point = |gene| {
            let changed = self.with(parameter, gene)?;
            let samples = self.surrogate.sample_levels(&changed);
            let losses = sorted(samples.iter().zip(&best_samples).map(|(own, best)| own - best));
            let left_out = (TAIL * losses.len() as f64) as usize;
            let ends = [losses[left_out], losses[losses.len() - 1 - left_out]];
            let interval = ends.map(|loss| self.to_measurement(best_level + loss));
            Some(EffectPoint { gene, estimate: self.estimate(&changed), interval })
        };
        genes.into_iter().filter_map(point).collect()
    }

    /// The values of a parameter in the runs that the model has seen.
    pub(crate) fn tried(&self, parameter: usize) -> impl Iterator<Item = f64> {
        self.sample
            .iter()
            .filter_map(move |&index| self.tuning.runs[index].job.configuration.gene(parameter))
    }

    /// Parameters that this makes active take their defaults.
    fn with(&self, parameter: usize, gene: f64) -> Option<Configuration> {
        let space = &self.tuning.space;
        let mut genome = space.genome_with(self.best.genes());
        space.set(&mut genome, parameter, gene);
        space.express(&genome).ok()
    }

    /// The logarithm of the mean time, or the level of the reported cost.
    fn compute_score(&self, configuration: &Configuration) -> f64 {
        match self.tuning.objective.is_runtime() {
            true => self.surrogate.predict_log_time(configuration),
            false => self.surrogate.predict_level(configuration),
        }
    }

    fn worsening(&self, from: f64, to: f64) -> f64 {
        if self.tuning.objective.is_runtime() {
            (to - from).exp()
        } else {
            let best_level = self.surrogate.predict_level(self.best);
            let to_cost = |loss| self.surrogate.to_typical_cost(best_level + loss);
            to_cost(to) - to_cost(from)
        }
    }
}

fn grid(domain: &Domain) -> Vec<f64> {
    let most = if domain.is_ordered() { GRID } else { MOST_CHOICES };
    match domain.count().filter(|&count| count <= most) {
        Some(count) => (0..count).map(|step| domain.bounds().0 + step as f64).collect(),
        None => (0..most).map(|step| domain.gene_at(step as f64 / (most - 1) as f64)).collect(),
    }
}
