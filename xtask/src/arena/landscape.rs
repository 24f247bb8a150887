//! One simulated solver.

use std::sync::Arc;

use gga::offline::Task;
use gga::race::{Goal, Objective, Outcome};
use gga::space::{Configuration, Definition, Expr, Space};

use super::knob::{Knob, Setting, categoricals, holds};
use super::noise::{mix, normal, uniform};
use super::{CUTOFF, Family, STREAM_LENGTH, TRAINING_INSTANCES};

const TEST_INSTANCES: u64 = 300;
const TEST_SEEDS: u64 = 16;
const SHORTEST_RUN: f64 = 0.01;
const PENALTY: f64 = 10.0 * CUTOFF;

#[derive(Debug, Clone, Copy)]
pub enum Instance {
    Training(u64),
    Test(u64),
    /// These harden and drift, and change abruptly at three fifths of the stream.
    Stream(u64),
}

pub struct Landscape {
    pub family: Family,
    pub space: Arc<Space>,
    truth: Truth,
    crashes: Vec<[Setting; 2]>,
}

/// The noiseless part. Its methods take a value for every parameter, active or not.
struct Truth {
    family: Family,
    seed: u64,
    knobs: Vec<Knob>,
    default_penalty: f64,
}

impl Landscape {
    pub fn new(family: Family, member: u64) -> Self {
        let truth = Truth::new(family, mix(&[member, family.parameters as u64]));
        let both = |pair: [Setting; 2]| Expr::And(pair.map(holds).into());
        let definition = Definition {
            parameters: truth.knobs.iter().map(Knob::parameter).collect(),
            forbidden: truth.traps(20).into_iter().map(both).collect(),
            tree: None,
        };
        let space = Space::new(definition).expect("no trap holds a default").into();
        Self { family, space, crashes: truth.traps(21), truth }
    }

    /// All that an offline tuner may know.
    pub fn task(&self) -> Task {
        let runtime = Objective::par10(CUTOFF);
        let objective = if self.family.quality {
            Objective { goal: Goal::Minimize, ..runtime }
        } else {
            runtime
        };
        Task { training_instances: TRAINING_INSTANCES, ..Task::new(self.space.clone(), objective) }
    }

    /// One run that nothing stops. As in real solvers, any change of a value redraws the noise.
    pub fn run(&self, configuration: &Configuration, instance: Instance, seed: u64) -> Outcome {
        let Some(values) = self.values_that_work(configuration) else {
            return Outcome::crashed(SHORTEST_RUN, "a pair of values that crashes");
        };
        let median = self.truth.log_median(&values, instance);
        let active = configuration.genes().flatten();
        let key =
            active.fold(mix(&[seed, median.to_bits()]), |key, value| mix(&[key, value.to_bits()]));
        let result = (median + self.family.noise_deviation * normal(&[key])).exp();
        if uniform(&[key, 40]) < self.truth.stall_chance(&values) {
            Outcome::solved(f64::INFINITY)
        } else if self.family.quality {
            Outcome::valued(result, 1.0)
        } else {
            Outcome::solved(result.max(SHORTEST_RUN))
        }
    }

    /// The expected PAR10, or cost, on the test instances, with the same draws for everyone.
    pub fn score(&self, configuration: &Configuration) -> f64 {
        let Some(values) = self.values_that_work(configuration) else { return PENALTY };
        let on_instance = |instance: u64| {
            let median = self.truth.log_median(&values, Instance::Test(instance));
            let results = (0..TEST_SEEDS).map(|seed| {
                (median + self.family.noise_deviation * normal(&[instance, seed])).exp()
            });
            results
                .map(|result| if result < CUTOFF || self.family.quality { result } else { PENALTY })
                .sum::<f64>()
        };
        let mean = (0..TEST_INSTANCES).map(on_instance).sum::<f64>()
            / (TEST_INSTANCES * TEST_SEEDS) as f64;
        let stall = self.truth.stall_chance(&values);
        (1.0 - stall) * mean + stall * PENALTY
    }

    fn values_that_work(&self, configuration: &Configuration) -> Option<Vec<f64>> {
        let genes = configuration.genes().zip(&self.truth.knobs);
        let values: Vec<f64> = genes.map(|(gene, knob)| gene.unwrap_or(knob.default)).collect();
        let is_hit =
            |pair: &[Setting; 2]| pair.iter().all(|&(knob, value)| values[knob] as usize == value);
        (!self.crashes.iter().any(is_hit)).then_some(values)
    }
}

impl Truth {
    fn new(family: Family, seed: u64) -> Self {
        let mut knobs = Vec::new();
        for _ in 0..family.parameters {
            knobs.push(Knob::after(&knobs, &family, seed));
        }
        let mut truth = Self { family, seed, knobs, default_penalty: 0.0 };
        truth.calibrate();
        truth
    }

    /// Scales the weights to the family's headroom and harm, and pins the default's runtime.
    fn calibrate(&mut self) {
        let default: Vec<f64> = self.knobs.iter().map(|knob| knob.default).collect();
        let random = |key| -> Vec<f64> {
            self.knobs
                .iter()
                .zip(0..)
                .map(|(knob, position)| knob.value_at(uniform(&[key, position, 99])))
                .collect()
        };
        let wrong = self.total_penalty(&default, false);
        let harm = (0..16).map(|key| self.total_penalty(&random(key), true)).sum::<f64>() / 16.0;
        for knob in &mut self.knobs {
            knob.weight *= match knob.default_right {
                true => self.family.random_harm / harm.max(1e-9),
                false => self.family.headroom.ln() / wrong.max(1e-9),
            };
        }
        self.default_penalty =
            self.total_penalty(&default, false) + self.total_penalty(&default, true);
    }

    fn total_penalty(&self, values: &[f64], default_right: bool) -> f64 {
        let group =
            self.knobs.iter().enumerate().filter(|(_, knob)| knob.default_right == default_right);
        group.map(|(position, knob)| knob.weight * self.penalty(position, values, 0.5)).sum()
    }

    /// Pairs of values, none of them a default, of categoricals that are always active.
    fn traps(&self, tag: u64) -> Vec<[Setting; 2]> {
        let mut free = categoricals(&self.knobs);
        free.retain(|&(position, _)| self.knobs[position].parent.is_none());
        let beside_default = |(position, count): Setting| {
            (position, (self.knobs[position].default as usize + 1) % count)
        };
        let pair = |trap: u64| {
            let first = (uniform(&[self.seed, trap, tag]) * free.len() as f64) as usize;
            let step =
                1 + (uniform(&[self.seed, trap, tag + 10]) * (free.len() - 1) as f64) as usize;
            [free[first], free[(first + step) % free.len()]].map(beside_default)
        };
        (0..self.family.traps as u64).filter(|_| free.len() >= 2).map(pair).collect()
    }

    fn is_active(&self, position: usize, values: &[f64]) -> bool {
        self.knobs[position].parent.is_none_or(|(parent, value)| {
            values[parent] as usize == value && self.is_active(parent, values)
        })
    }

    /// `flavour`, from about 0 to 1, is what sets instances apart besides their hardness.
    fn penalty(&self, position: usize, values: &[f64], flavour: f64) -> f64 {
        if !self.is_active(position, values) {
            return 0.25;
        }
        let knob = &self.knobs[position];
        let coupling =
            knob.partner.filter(|&other| self.is_active(other, values)).map_or(0.0, |other| {
                let partner = &self.knobs[other];
                let anchor = partner.unit_of(partner.value_at(partner.optimum));
                (partner.unit_of(values[other]) - anchor) * (knob.draw(12) - 0.5) * 1.6
            });
        knob.penalty(
            values[position],
            coupling,
            (flavour - 0.5) * 2.0 * self.family.shift * knob.drift,
        )
    }

    /// Hard instances differ in flavour from easy ones and respond more, so easy ones mislead.
    fn log_median(&self, values: &[f64], instance: Instance) -> f64 {
        let key = match instance {
            Instance::Training(number) => number,
            Instance::Test(number) => 1 << 20 | number,
            Instance::Stream(number) => 2 << 20 | number,
        };
        let hardness = normal(&[self.seed, key, 34]).clamp(-2.5, 2.0);
        let mut flavour = 0.5 + 0.25 * hardness + 0.6 * (uniform(&[self.seed, key, 30]) - 0.5);
        let mut growth = 0.0;
        if let Instance::Stream(number) = instance {
            let time = number as f64 / STREAM_LENGTH as f64;
            flavour += time - 0.5 + if time < 0.6 { 0.0 } else { 1.5 };
            growth = time - 1.0;
        }
        let effect = |(position, knob): (usize, &Knob)| {
            let sensitivity = 0.3 + 1.4 * uniform(&[self.seed, key, position as u64, 33]);
            knob.weight * sensitivity * self.penalty(position, values, flavour)
        };
        let excess = self.knobs.iter().enumerate().map(effect).sum::<f64>() - self.default_penalty;
        let base =
            self.family.default_seconds.ln() + growth + self.family.hardness_deviation * hardness;
        base + (1.0 + 0.12 * hardness) * excess
    }

    /// As in local search, the chance that a run never ends is high where the median is best.
    fn stall_chance(&self, values: &[f64]) -> f64 {
        let caution = |position: usize| {
            let knob = &self.knobs[position];
            (knob.unit_of(values[position]) - knob.optimum) * (0.5 - knob.optimum).signum()
        };
        if self.family.stalls {
            1.0 / (1.0 + (1.2 + 9.0 * (caution(0) + caution(1))).exp())
        } else {
            0.0
        }
    }
}
