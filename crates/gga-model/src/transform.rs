//! The transformation between measured costs and the regression's targets.

use gga_race::Objective;

use crate::dataset::{Dataset, Observation, Row};

/// Times are shifted by this fraction of the median of the latest successful runs.
const SHIFT_FRACTION: f64 = 0.25;
const RECENT_COUNT: usize = 200;
const MIN_SHIFT_SECONDS: f64 = 1e-6;
/// The typical spread of the targets of reported costs on one instance.
const TARGET_SPREAD: f64 = 0.6;
/// Reported costs are centered on this quantile of their instance, among the good runs. Beyond
/// `KNEE` from there they are compressed, so that a skewed tail does not dominate the fit.
const CENTER_QUANTILE: f64 = 0.25;
const KNEE: f64 = 1.0;
/// Instance offsets are compressed to this standard deviation at most.
const MAX_OFFSET_SPREAD: f64 = 3.0;

#[derive(Debug, Clone)]
pub(crate) enum Transform {
    /// `ln(seconds + shift)`, so that runs much shorter than `shift` hardly differ.
    Runtime {
        shift: f64,
        typical_seconds: f64,
    },
    Quality(QualityTransform),
}

#[derive(Debug, Clone)]
pub(crate) struct QualityTransform {
    /// The common sign of all costs, if there is one. Such costs vary by factors.
    sign: Option<f64>,
    /// By instance: the center of its costs, and the target of that center.
    centers: Vec<(f64, f64)>,
    unit: f64,
}

impl Transform {
    pub fn fit(objective: Objective, dataset: &Dataset) -> Self {
        let get_exact = |row: &Row| match row.observation {
            Observation::Exact(cost) => Some((row.instance, cost)),
            _ => None,
        };
        let costs = dataset.rows.iter().filter_map(get_exact);
        if objective.is_runtime() {
            let recent = Vec::from_iter(costs.rev().take(RECENT_COUNT).map(|(_, seconds)| seconds));
            let typical_seconds =
                compute_quantile(recent, 0.5).unwrap_or(objective.cutoff.min(1e100) / 10.0);
            let shift = (SHIFT_FRACTION * typical_seconds).max(MIN_SHIFT_SECONDS);
            Self::Runtime { shift, typical_seconds }
        } else {
            Self::Quality(QualityTransform::fit(costs.collect(), dataset.instances.len()))
        }
    }

    pub fn to_target(&self, cost: f64, instance: usize) -> f64 {
        match self {
            Self::Runtime { shift, .. } => (cost + shift).ln(),
            Self::Quality(QualityTransform { sign, centers, unit }) => {
                let (center, offset) = centers[instance];
                offset + compress((to_log_scale(cost, *sign) - center) / unit, KNEE)
            }
        }
    }

    pub fn to_cost(&self, target: f64, instance: usize) -> f64 {
        match self {
            Self::Runtime { shift, .. } => (target.exp() - shift).max(0.1 * target.exp()),
            Self::Quality(QualityTransform { sign, centers, unit }) => {
                let (center, offset) = centers[instance];
                let scaled = center + unit * KNEE * ((target - offset) / KNEE).sinh();
                sign.map_or(scaled, |sign| sign * (sign * scaled).exp())
            }
        }
    }

    /// The target of a typical run that succeeded.
    pub fn get_typical_target(&self) -> f64 {
        match self {
            Self::Runtime { shift, typical_seconds } => (typical_seconds + shift).ln(),
            Self::Quality(_) => 0.0,
        }
    }
}

impl QualityTransform {
    fn fit(costs: Vec<(usize, f64)>, instance_count: usize) -> Self {
        let sign = [1.0, -1.0].into_iter().find(|sign| costs.iter().all(|it| it.1 * sign > 0.0));
        let mut by_instance = vec![Vec::new(); instance_count];
        for &(instance, cost) in &costs {
            by_instance[instance].push(to_log_scale(cost, sign));
        }
        let centers = Vec::from_iter(
            by_instance.iter().map(|it| compute_quantile(it.clone(), CENTER_QUANTILE)),
        );
        let middle = compute_quantile(centers.iter().flatten().copied().collect(), 0.5);
        let middle = middle.unwrap_or(0.0);
        let centers = Vec::from_iter(centers.iter().map(|center| center.unwrap_or(middle)));
        let deviations = costs.iter().map(|it| to_log_scale(it.1, sign) - centers[it.0]);
        let offset_spread = estimate_spread(centers.iter().map(|center| center - middle));
        let unit = estimate_spread(deviations).or(offset_spread).unwrap_or(1.0) / TARGET_SPREAD;
        let offset_unit = unit.max(offset_spread.unwrap_or(0.0) / MAX_OFFSET_SPREAD);
        let add_offset = |center: f64| {
            (center, compress((center - middle) / offset_unit, 3.0 * MAX_OFFSET_SPREAD))
        };
        Self { sign, centers: centers.into_iter().map(add_offset).collect(), unit }
    }
}

fn to_log_scale(cost: f64, sign: Option<f64>) -> f64 {
    sign.map_or(cost.clamp(-1e150, 1e150), |sign| sign * (sign * cost).max(f64::MIN_POSITIVE).ln())
}

/// Linear up to about `knee`, and logarithmic beyond it.
fn compress(value: f64, knee: f64) -> f64 {
    knee * (value / knee).clamp(-1e6, 1e6).asinh()
}

/// A standard deviation that is robust against outliers and ties.
fn estimate_spread(deviations: impl Iterator<Item = f64>) -> Option<f64> {
    let magnitudes = deviations.map(f64::abs).filter(|magnitude| *magnitude > 0.0);
    compute_quantile(magnitudes.collect(), 0.5).map(|median| 1.48 * median)
}

pub(crate) fn compute_quantile(mut values: Vec<f64>, probability: f64) -> Option<f64> {
    let index = (values.len().checked_sub(1)? as f64 * probability).round() as usize;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}
