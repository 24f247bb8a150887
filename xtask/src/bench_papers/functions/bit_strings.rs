//! Genetic algorithms without genders, on four bits a variable. Neither mutates, and both keep
//! their best individual.

use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use super::problem::{Problem, VALUES};
use super::search::{Found, Size};

const BITS: usize = VALUES.ilog2() as usize;
/// Linear scaling stretches the scores until the highest is this many times their mean.
const SCALING: f64 = 1.2;

#[derive(Clone, Copy)]
pub enum Rival {
    /// Stands in for the paper's GAlib: a roulette wheel with linear scaling, one-point crossover.
    Roulette,
    /// A control that is not in the paper: tournaments of two and uniform crossover, with half the
    /// population so that it evaluates as much as GGA.
    Tournament,
}

/// A variable in each byte.
type Bits = Vec<u8>;

impl Rival {
    pub fn search(self, problem: &Problem, size: Size, rng: &mut impl Rng) -> Found {
        let count = match self {
            Rival::Roulette => size.population,
            Rival::Tournament => size.population / 2,
        };
        let variables = problem.function.variables();
        let founder = |_| (0..variables).map(|_| rng.random_range(0..VALUES as u8)).collect();
        let mut population: Vec<Bits> = (0..count).map(founder).collect();
        let mut found = Found { best: f64::INFINITY, evaluations: 0 };
        for _ in 0..=size.generations {
            let value = |bits: &Bits| problem.value(bits.iter().copied().map(f64::from));
            let values = Vec::from_iter(population.iter().map(value));
            let elite = (0..count).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0);
            found = Found { best: values[elite], evaluations: found.evaluations + count };

            let wheel =
                WeightedIndex::new(roulette_weights(&values)).expect("some weight is positive");
            let child = |_| {
                let [mother, father] = [(); 2].map(|()| match self {
                    Rival::Roulette => &population[rng.sample(&wheel)],
                    Rival::Tournament => {
                        let [a, b] = [(); 2].map(|()| rng.random_range(0..count));
                        &population[if values[a] <= values[b] { a } else { b }]
                    }
                });
                match self {
                    Rival::Roulette => {
                        cross_at(mother, father, rng.random_range(1..variables * BITS))
                    }
                    Rival::Tournament => cross_uniformly(mother, father, rng),
                }
            };
            population = (1..count).map(child).chain([population[elite].clone()]).collect();
        }
        found
    }
}

/// The scaled scores, mirrored so that the lowest value has the largest weight.
fn roulette_weights(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let (low, high) = values.iter().fold((mean, mean), |(l, h), &it| (l.min(it), h.max(it)));
    if low == high {
        return vec![1.0; values.len()];
    }
    // No scaled score may be negative.
    let slope = ((SCALING - 1.0) * mean / (high - mean)).min(mean / (mean - low));
    let scaled = |value: f64| mean + slope * (value - mean);
    values.iter().map(|&value| (scaled(high) + scaled(low) - scaled(value)).max(0.0)).collect()
}

/// The mother's bits before the cut, and the father's from there on.
fn cross_at(mother: &[u8], father: &[u8], cut: usize) -> Bits {
    let (split, fathers_bits) = (cut / BITS, (VALUES as u8 - 1) >> (cut % BITS));
    let shared = mix(mother[split], father[split], fathers_bits);
    [&mother[..split], &[shared], &father[split + 1..]].concat()
}

fn cross_uniformly(mother: &[u8], father: &[u8], rng: &mut impl Rng) -> Bits {
    let mut child = vec![0; mother.len()];
    rng.fill_bytes(&mut child);
    for ((bits, &mother), &father) in child.iter_mut().zip(mother).zip(father) {
        *bits = mix(mother, father, *bits);
    }
    child
}

fn mix(mother: u8, father: u8, fathers_bits: u8) -> u8 {
    mother & !fathers_bits | father & fathers_bits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_may_fall_inside_a_variable() {
        assert_eq!(cross_at(&[0; 3], &[15; 3], 4), [0, 15, 15]);
        assert_eq!(cross_at(&[0; 3], &[15; 3], 5), [0, 0b0111, 15]);
        assert_eq!(cross_at(&[15; 3], &[0; 3], 11), [15, 15, 0b1110]);
    }

    #[test]
    fn the_wheel_favours_low_values_by_the_scaling() {
        assert_eq!(
            roulette_weights(&[0.0, 10.0, 20.0]).iter().map(|it| it.round()).collect::<Vec<_>>(),
            [12.0, 10.0, 8.0]
        );
        assert_eq!(roulette_weights(&[0.0, 0.0]), [1.0, 1.0]);
    }
}
