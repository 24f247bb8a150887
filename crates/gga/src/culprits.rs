//! Finds the parameter values that go with failures, as rules that can be forbidden.

use gga_space::{Comparison, Configuration, Domain, Expr, Space};

use crate::Rule;

/// A longer rule explains nothing.
const MOST_TERMS: usize = 3;
const MOST_RULES: usize = 5;
const FEWEST_FAILURES: usize = 3;
/// The share of a rule's configurations that must have failed.
const PURITY: f64 = 0.8;
/// The log-likelihood that a rule must gain beyond what trying so many terms would give by chance.
const MARGIN: f64 = 2.0;

/// A configuration, and whether it has failed.
pub(crate) type Subject<'a> = (&'a Configuration, bool);

/// Holds where the parameter is active and its gene compares so with this one.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Term {
    parameter: usize,
    how: Comparison,
    gene: f64,
}

/// Terms that all hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Culprit(Vec<Term>);

impl Culprit {
    /// These parameters at their values in `example`, or further yet from their defaults.
    pub fn like(example: &Configuration, parameters: &[usize], space: &Space) -> Self {
        let term = |&parameter: &usize| {
            let (own, gene) = (&space.parameters()[parameter], example.gene(parameter)?);
            let default = space.default_configuration().gene(parameter).or(own.default);
            Some(match default.filter(|_| own.domain.is_ordered()) {
                Some(default) => {
                    Term::beyond(parameter, gene + (default - gene) / 50.0, gene, space)
                }
                None => Term { parameter, how: Comparison::Equal, gene },
            })
        };
        Self(parameters.iter().filter_map(term).collect())
    }

    pub fn covers(&self, configuration: &Configuration) -> bool {
        self.0.iter().all(|term| term.holds(configuration))
    }

    /// Whether it covers all that the other does.
    pub fn includes(&self, other: &Self) -> bool {
        let implies = |narrow: &Term, wide: &Term| {
            (narrow.parameter, narrow.how) == (wide.parameter, wide.how)
                && wide.how.holds(narrow.gene, wide.gene)
        };
        self.0.iter().all(|wide| other.0.iter().any(|narrow| implies(narrow, wide)))
    }

    pub fn is_short(&self) -> bool {
        self.0.len() <= MOST_TERMS
    }

    pub fn rule(&self, subjects: &[Subject], space: &Space) -> Rule {
        let Count { tried, failed } = Count::of(&self.among(subjects));
        let terms = self.0.iter().map(|term| term.expression(space)).collect();
        Rule { forbidden: Expr::all(terms).to_string(), tried, failed }
    }

    fn among<'a>(&self, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        subjects.iter().copied().filter(|(configuration, _)| self.covers(configuration)).collect()
    }
}

/// The culprits that stand out from chance, the clearest first. None covers the default, which a
/// scenario may not forbid.
pub(crate) fn find(subjects: &[Subject], space: &Space) -> Vec<Culprit> {
    let mut unexplained = subjects.to_vec();
    let next = || {
        let culprit = clearest(&unexplained, space)?;
        unexplained.retain(|(configuration, _)| !culprit.covers(configuration));
        Some(culprit)
    };
    std::iter::from_fn(next).take(MOST_RULES).collect()
}

fn clearest(subjects: &[Subject], space: &Space) -> Option<Culprit> {
    let all = Count::of(subjects);
    let price = (4.0 * space.parameters().len() as f64).ln();
    let (mut culprit, mut best) = (Culprit::default(), None);
    let mut highest = MARGIN;
    for _ in 0..MOST_TERMS {
        let covered = culprit.among(subjects);
        let terms = (0..space.parameters().len()).flat_map(|own| splits(own, &covered, space));
        let rated = terms.map(|(term, count)| (count.evidence(all), term, count));
        let Some((evidence, term, count)) = rated.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        culprit.0.push(term);
        let worth = evidence - price * culprit.0.len() as f64;
        if worth > highest
            && count.failed >= FEWEST_FAILURES
            && count.share() >= PURITY
            && !culprit.covers(space.default_configuration())
        {
            (highest, best) = (worth, Some(culprit.clone()));
        }
    }
    best
}

/// Every term on this parameter that is worth trying, with the subjects that it holds for.
fn splits(parameter: usize, subjects: &[Subject], space: &Space) -> Vec<(Term, Count)> {
    let gene = |(own, failed): &Subject| Some((own.gene(parameter)?, *failed));
    let mut genes: Vec<(f64, bool)> = subjects.iter().filter_map(gene).collect();
    genes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let values: Vec<_> =
        genes.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, Count::of(same))).collect();
    if !space.parameters()[parameter].domain.is_ordered() {
        let equal = |(gene, count)| (Term { parameter, how: Comparison::Equal, gene }, count);
        return values.into_iter().map(equal).collect();
    }
    let (all, mut below, mut terms) = (Count::of(&genes), Count::default(), Vec::new());
    for &[(low, count), (high, _)] in values.array_windows() {
        below = Count { tried: below.tried + count.tried, failed: below.failed + count.failed };
        let above = Count { tried: all.tried - below.tried, failed: all.failed - below.failed };
        terms.push((Term::beyond(parameter, high, low, space), below));
        terms.push((Term::beyond(parameter, low, high, space), above));
    }
    terms
}

impl Term {
    /// Holds for the gene `inside` and all on its far side from `outside`, but not for `outside`.
    fn beyond(parameter: usize, outside: f64, inside: f64, space: &Space) -> Self {
        let how =
            if inside > outside { Comparison::GreaterOrEqual } else { Comparison::LessOrEqual };
        let rounded = |digits| {
            let scale = 10f64.powi(digits);
            ((inside + outside) / 2.0 * scale).round() / scale
        };
        let divides = |&gene: &f64| how.holds(inside, gene) && !how.holds(outside, gene);
        let gene = match space.parameters()[parameter].domain {
            Domain::Real { .. } => (0..16).map(rounded).find(divides).unwrap_or(inside),
            _ => inside,
        };
        Self { parameter, how, gene }
    }

    fn holds(&self, configuration: &Configuration) -> bool {
        configuration.gene(self.parameter).is_some_and(|gene| self.how.holds(gene, self.gene))
    }

    fn expression(&self, space: &Space) -> Expr {
        let parameter = &space.parameters()[self.parameter];
        let name = Expr::Name(parameter.name.clone());
        let value = match &parameter.domain {
            Domain::Switch if self.gene == 0.0 => return Expr::Not(name.into()),
            Domain::Switch => return name,
            Domain::Real { .. } | Domain::Integer { .. } => Expr::Number(self.gene),
            choices => Expr::Text(choices.value(self.gene).to_string()),
        };
        Expr::Compare(name.into(), self.how, value.into())
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Count {
    tried: usize,
    failed: usize,
}

impl Count {
    fn of<T>(subjects: &[(T, bool)]) -> Self {
        Self { tried: subjects.len(), failed: subjects.iter().filter(|own| own.1).count() }
    }

    fn share(self) -> f64 {
        self.failed as f64 / self.tried as f64
    }

    fn log_likelihood(self) -> f64 {
        let part = |count: usize| count as f64 * (count as f64 / self.tried as f64).ln();
        [self.failed, self.tried - self.failed].into_iter().filter(|&n| n > 0).map(part).sum()
    }

    /// How much likelier the failures are if this part of `all` has a higher rate of its own.
    fn evidence(self, all: Self) -> f64 {
        let rest = Self { tried: all.tried - self.tried, failed: all.failed - self.failed };
        match self.share() > all.share() {
            true => self.log_likelihood() + rest.log_likelihood() - all.log_likelihood(),
            false => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use gga_space::{Definition, Parameter};
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The rules for 300 random configurations of `x`, `a`, `b` and 20 that do nothing.
    fn rules(seed: u64, fails: impl Fn(&[f64], &mut ChaCha8Rng) -> bool) -> Vec<String> {
        let real = |name| Parameter::new(name, Domain::real(0.0, 1.0));
        let choice = |name| Parameter::new(name, Domain::categorical(["p", "q", "r"]));
        let mut parameters = vec![real("x".to_owned()), choice("a"), choice("b")];
        parameters.extend((0..20).map(|number| real(format!("idle{number}"))));
        let space = Space::new(Definition { parameters, ..Definition::default() }).unwrap();
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let tried: Vec<_> = (0..300).map(|_| space.sample(rng).1).collect();
        let subjects: Vec<Subject> = (tried.iter())
            .map(|own| (own, fails(&Vec::from_iter(own.genes().flatten()), rng)))
            .collect();
        find(&subjects, &space).iter().map(|own| own.rule(&subjects, &space).forbidden).collect()
    }

    #[test]
    fn a_threshold_and_a_pair_are_both_found() {
        let found = rules(1, |genes, _| genes[0] > 0.8 || genes[1..3] == [0.0, 2.0]);
        let threshold: f64 = found[0].strip_prefix("x >= ").unwrap().parse().unwrap();
        assert!((threshold - 0.8).abs() < 0.02 && found.len() == 2, "{found:?}");
        assert!(found[1].contains(r#"a == "p""#) && found[1].contains(r#"b == "r""#), "{found:?}");
    }

    #[test]
    fn failures_by_chance_seldom_get_a_rule() {
        let blamed = (0..40).filter(|&seed| !rules(seed, |_, rng| rng.random_bool(0.2)).is_empty());
        assert!(blamed.count() <= 2);
    }
}
