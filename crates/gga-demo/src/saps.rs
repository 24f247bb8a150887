//! SAPS (Hutter, Tompkins and Hoos, 2002): local search for SAT with clause weights.
//!
//! It follows the implementation in UBCSAT, which is the one that the papers tuned. There,
//! smoothing only adds to the weights; the textbook rule also multiplies them by rho.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::Cnf;

/// A flip must lower the weight of the false clauses by more than this.
const LEAST_GAIN: f64 = 0.1;
const HEAVIEST: f64 = 1000.0;

/// One tunable number of the solver.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    /// Its option's name.
    pub name: &'static str,
    /// UBCSAT's default.
    pub default: f64,
    /// The range that the papers searched.
    pub range: [f64; 2],
    /// What it does.
    pub help: &'static str,
}

/// The settings, in the order in which [`solve`] takes their values.
pub const SETTINGS: [Setting; 4] = [
    Setting {
        name: "alpha",
        default: 1.3,
        range: [1.01, 1.4],
        help: "Factor on the weights of false clauses",
    },
    Setting {
        name: "rho",
        default: 0.8,
        range: [0.0, 1.0],
        help: "Smoothing adds 1 - rho mean weights to each",
    },
    Setting {
        name: "ps",
        default: 0.05,
        range: [0.0, 0.2],
        help: "Chance of smoothing in a local minimum",
    },
    Setting {
        name: "wp",
        default: 0.01,
        range: [0.0, 0.06],
        help: "Chance of a random flip in a local minimum",
    },
];

/// What a search did.
#[derive(Debug, Clone)]
pub struct Search {
    /// An assignment that has been checked against the formula, with variable 1 first.
    pub model: Option<Vec<bool>>,
    /// All steps.
    pub steps: u64,
    /// The steps that changed weights and flipped nothing.
    pub null_steps: u64,
}

/// Searches for a model for at most `most_steps`.
pub fn solve(cnf: &Cnf, [alpha, rho, ps, wp]: [f64; 4], seed: u64, most_steps: u64) -> Search {
    let mut search = Search { model: None, steps: 0, null_steps: 0 };
    if cnf.clauses.iter().any(Vec::is_empty) {
        return search;
    }
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut state = State::new(cnf, (0..cnf.variables).map(|_| rng.random()).collect());
    while !state.false_clauses.is_empty() && search.steps < most_steps {
        search.steps += 1;
        if let Some(variable) = state.best_flip(&mut rng) {
            state.flip(variable);
        } else if rng.random::<f64>() < wp {
            state.flip(rng.random_range(0..cnf.variables));
        } else {
            search.null_steps += 1;
            if rng.random::<f64>() < ps {
                state.smooth(rho);
            }
            state.renormalise();
            state.scale(alpha);
        }
    }
    Search { model: Some(state.values).filter(|values| cnf.is_satisfied_by(values)), ..search }
}

#[derive(Clone, Copy, Default)]
struct Clause {
    weight: f64,
    true_literals: u32,
    /// The XOR of its true variables: when there is just one, that one.
    support: u32,
    /// Its place among the false clauses, while it is false.
    place: u32,
}

/// The change in false clauses that flipping a variable would bring.
#[derive(Clone, Copy, Default)]
struct Score {
    weight: f64,
    count: f64,
}

impl Score {
    fn add(&mut self, sign: f64, weight: f64) {
        self.weight += sign * weight;
        self.count += sign;
    }
}

struct State {
    values: Vec<bool>,
    scores: Vec<Score>,
    clauses: Vec<Clause>,
    variables_of: Vec<Vec<u32>>,
    /// By variable and value: the clauses that this makes true.
    made_true_by: Vec<[Vec<u32>; 2]>,
    false_clauses: Vec<u32>,
    total_weight: f64,
    ties: Vec<u32>,
}

impl State {
    fn new(cnf: &Cnf, values: Vec<bool>) -> Self {
        let mut state = Self {
            scores: vec![Score::default(); cnf.variables],
            made_true_by: vec![Default::default(); cnf.variables],
            values,
            clauses: Vec::new(),
            variables_of: Vec::new(),
            false_clauses: Vec::new(),
            total_weight: 0.0,
            ties: Vec::new(),
        };
        for literals in &cnf.clauses {
            let mut literals = literals.clone();
            literals.sort_unstable_by_key(|literal| (literal.unsigned_abs(), *literal));
            literals.dedup();
            if !literals.windows(2).any(|pair| pair[0] == -pair[1]) {
                state.add_clause(&literals);
            }
        }
        state.recompute();
        state
    }

    fn add_clause(&mut self, literals: &[i32]) {
        let index = self.clauses.len() as u32;
        let mut clause =
            Clause { weight: 1.0, place: self.false_clauses.len() as u32, ..Clause::default() };
        let variables: Vec<u32> =
            literals.iter().map(|literal| literal.unsigned_abs() - 1).collect();
        for (&variable, &literal) in variables.iter().zip(literals) {
            self.made_true_by[variable as usize][usize::from(literal > 0)].push(index);
            if self.values[variable as usize] == (literal > 0) {
                clause.true_literals += 1;
                clause.support ^= variable;
            }
        }
        self.false_clauses.extend((clause.true_literals == 0).then_some(index));
        self.clauses.push(clause);
        self.variables_of.push(variables);
    }

    /// The variable of a false clause with the lowest score, if its flip gains enough.
    fn best_flip(&mut self, rng: &mut Xoshiro256PlusPlus) -> Option<usize> {
        let mut lowest = -LEAST_GAIN;
        self.ties.clear();
        for &variable in
            self.false_clauses.iter().flat_map(|&clause| &self.variables_of[clause as usize])
        {
            let score = self.scores[variable as usize].weight;
            if score < lowest {
                lowest = score;
                self.ties.clear();
                self.ties.push(variable);
            } else if score == lowest && !self.ties.is_empty() && !self.ties.contains(&variable) {
                self.ties.push(variable);
            }
        }
        (!self.ties.is_empty()).then(|| self.ties[rng.random_range(0..self.ties.len())] as usize)
    }

    fn flip(&mut self, variable: usize) {
        self.values[variable] ^= true;
        let now = usize::from(self.values[variable]);
        for &index in &self.made_true_by[variable][now] {
            let clause = &mut self.clauses[index as usize];
            let Clause { weight, support, place, true_literals } = *clause;
            clause.true_literals += 1;
            clause.support ^= variable as u32;
            if true_literals == 1 {
                self.scores[support as usize].add(-1.0, weight);
            } else if true_literals == 0 {
                self.false_clauses.swap_remove(place as usize);
                if let Some(&moved) = self.false_clauses.get(place as usize) {
                    self.clauses[moved as usize].place = place;
                }
                self.variables_of[index as usize]
                    .iter()
                    .for_each(|&v| self.scores[v as usize].add(1.0, weight));
                self.scores[variable].add(1.0, weight);
            }
        }
        for &index in &self.made_true_by[variable][1 - now] {
            let clause = &mut self.clauses[index as usize];
            clause.true_literals -= 1;
            clause.support ^= variable as u32;
            if clause.true_literals == 1 {
                self.scores[clause.support as usize].add(1.0, clause.weight);
            } else if clause.true_literals == 0 {
                clause.place = self.false_clauses.len() as u32;
                self.false_clauses.push(index);
                self.variables_of[index as usize]
                    .iter()
                    .for_each(|&v| self.scores[v as usize].add(-1.0, clause.weight));
                self.scores[variable].add(-1.0, clause.weight);
            }
        }
    }

    fn smooth(&mut self, rho: f64) {
        let addition = (1.0 - rho) * self.total_weight / self.clauses.len() as f64;
        self.clauses.iter_mut().for_each(|clause| clause.weight += addition);
        self.scores.iter_mut().for_each(|score| score.weight += addition * score.count);
        self.total_weight += addition * self.clauses.len() as f64;
    }

    fn renormalise(&mut self) {
        if self.false_clauses.iter().any(|&clause| self.clauses[clause as usize].weight > HEAVIEST)
        {
            self.clauses.iter_mut().for_each(|clause| clause.weight /= HEAVIEST);
            self.recompute();
        }
    }

    fn scale(&mut self, alpha: f64) {
        for &index in &self.false_clauses {
            let clause = &mut self.clauses[index as usize];
            let increment = (alpha - 1.0) * clause.weight;
            clause.weight += increment;
            self.total_weight += increment;
            self.variables_of[index as usize]
                .iter()
                .for_each(|&v| self.scores[v as usize].weight -= increment);
        }
    }

    /// Scores from scratch, which also clears the drift of rounding.
    fn recompute(&mut self) {
        self.scores.fill(Score::default());
        self.total_weight = self.clauses.iter().map(|clause| clause.weight).sum();
        for (clause, variables) in self.clauses.iter().zip(&self.variables_of) {
            match clause.true_literals {
                0 => {
                    variables.iter().for_each(|&v| self.scores[v as usize].add(-1.0, clause.weight))
                }
                1 => self.scores[clause.support as usize].add(1.0, clause.weight),
                _ => {}
            }
        }
    }
}
