//! What narrows a range of numbers: a grid of decimal places, and bounds that follow other values.

use crate::formula::{Formula, Resolver};
use crate::{Domain, Expr, Parameter};

/// More decimal places than an `f64` can tell apart.
const MOST_DIGITS: u8 = 15;

/// Narrows the range of a real or an integer. A gene outside counts as the nearest value inside.
///
/// While a bound reads an inactive parameter, this one is inactive too. Values of the others that
/// leave it no value are forbidden.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Restriction {
    /// A real is rounded to this many decimal places.
    pub digits: Option<u8>,
    /// A lower bound that depends on other parameters.
    pub at_least: Option<Expr>,
    /// An upper bound that depends on other parameters.
    pub at_most: Option<Expr>,
}

/// A checked restriction.
#[derive(Debug, Clone)]
pub(crate) struct Narrowing {
    pub restriction: Restriction,
    /// Steps of the grid in one unit.
    steps: Option<f64>,
    range: (f64, f64),
    at_least: Formula,
    at_most: Formula,
}

/// What a restriction makes of a gene.
pub(crate) enum Narrowed {
    To(f64),
    Inactive,
    Empty,
}

impl Narrowing {
    pub fn new(
        restriction: Restriction,
        parameter: &Parameter,
        names: &Resolver,
    ) -> Result<Self, String> {
        let steps = match (&parameter.domain, restriction.digits) {
            (Domain::Real { .. }, Some(digits)) if digits > MOST_DIGITS => {
                return Err(format!("`digits` must be {MOST_DIGITS} or less"));
            }
            (Domain::Real { .. }, digits) => digits.map(|digits| 10f64.powi(digits.into())),
            (Domain::Integer { .. }, None) => Some(1.0),
            (_, Some(_)) => return Err("only a real can have `digits`".into()),
            _ => return Err("only a real or an integer can have bounds".into()),
        };
        let bound = |expr: &Option<Expr>, otherwise| match expr {
            Some(expr) => names.resolve(expr).map_err(|cause| format!("in its bounds, {cause}")),
            None => Ok(Formula::Constant(otherwise)),
        };
        let range = parameter.domain.bounds();
        Ok(Self {
            at_least: bound(&restriction.at_least, range.0)?,
            at_most: bound(&restriction.at_most, range.1)?,
            restriction,
            steps,
            range,
        })
    }

    /// Narrowing a gene twice changes nothing more, so a configuration can be expressed again.
    pub fn apply(&self, gene: f64, genes: &[f64]) -> Narrowed {
        let (Some(low), Some(high)) = (self.at_least.evaluate(genes), self.at_most.evaluate(genes))
        else {
            return Narrowed::Inactive;
        };
        let low = self.inward(low.max(self.range.0), 1.0);
        let high = self.inward(high.min(self.range.1), -1.0);
        if low <= high {
            Narrowed::To(self.rounded(gene).clamp(low, high) + 0.0)
        } else {
            Narrowed::Empty
        }
    }

    pub fn rounded(&self, number: f64) -> f64 {
        match self.steps {
            Some(steps) if (number * steps).abs() < 1e15 => (number * steps).round() / steps,
            _ => number,
        }
    }

    /// The first point of the grid from a bound on, in this direction.
    fn inward(&self, bound: f64, direction: f64) -> f64 {
        let nearest = self.rounded(bound);
        match self.steps {
            Some(steps) if (nearest - bound) * direction < 0.0 => {
                self.rounded(nearest + direction / steps)
            }
            _ => nearest,
        }
    }

    /// Adds the parameters that the bounds read.
    pub fn collect_parameters(&self, found: &mut Vec<usize>) {
        self.at_least.collect_parameters(found);
        self.at_most.collect_parameters(found);
    }
}
