use std::collections::HashSet;
use std::fmt;

use rand::{Rng, RngExt};

use crate::did_you_mean;

/// Whole numbers up to this size are exact as genes.
const LARGEST_INTEGER: i64 = 1 << 53;
const MOST_CHOICES: usize = 10_000;
/// Reals are drawn on a grid this many digits finer than their range, to keep commands readable.
const REAL_DIGITS: i32 = 5;

/// The values that a parameter may take.
///
/// Every value is held as one `f64`, its *gene*: the number itself, or the position of a choice.
#[derive(Debug, Clone, PartialEq)]
pub enum Domain {
    /// Any number between two bounds.
    Real {
        /// The smallest value.
        low: f64,
        /// The largest value.
        high: f64,
        /// Whether ratios matter rather than differences.
        log: bool,
    },
    /// Any whole number between two bounds.
    Integer {
        /// The smallest value.
        low: i64,
        /// The largest value.
        high: i64,
        /// Whether ratios matter rather than differences.
        log: bool,
    },
    /// One of several words, in no order.
    Categorical(Vec<String>),
    /// One of several words, of which neighbours behave alike.
    Ordinal(Vec<String>),
    /// Off or on.
    Switch,
}

/// A parameter's value as its user knows it. It prints exactly, and never with an exponent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// Of a real parameter.
    Real(f64),
    /// Of an integer parameter.
    Integer(i64),
    /// Of a categorical or ordinal parameter, as it was spelt.
    Text(&'a str),
    /// Of a switch.
    Switch(bool),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Real(number) => number.fmt(f),
            Value::Integer(number) => number.fmt(f),
            Value::Text(text) => text.fmt(f),
            Value::Switch(on) => on.fmt(f),
        }
    }
}

impl Domain {
    /// Reals on a linear scale.
    pub fn real(low: f64, high: f64) -> Self {
        Domain::Real { low, high, log: false }
    }

    /// Integers on a linear scale.
    pub fn integer(low: i64, high: i64) -> Self {
        Domain::Integer { low, high, log: false }
    }

    /// Unordered choices.
    pub fn categorical(values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Domain::Categorical(values.into_iter().map(Into::into).collect())
    }

    /// Whether close genes mean similar values.
    pub fn is_ordered(&self) -> bool {
        !matches!(self, Domain::Categorical(_) | Domain::Switch)
    }

    /// The spelling of each choice, unless the domain is a range of numbers.
    pub fn choices(&self) -> Option<Vec<&str>> {
        match self {
            Domain::Categorical(values) | Domain::Ordinal(values) => {
                Some(values.iter().map(String::as_str).collect())
            }
            Domain::Switch => Some(vec!["false", "true"]),
            Domain::Real { .. } | Domain::Integer { .. } => None,
        }
    }

    /// The smallest and the largest gene.
    pub fn bounds(&self) -> (f64, f64) {
        match self {
            Domain::Real { low, high, .. } => (*low, *high),
            Domain::Integer { low, high, .. } => (*low as f64, *high as f64),
            Domain::Categorical(values) | Domain::Ordinal(values) => {
                (0.0, values.len() as f64 - 1.0)
            }
            Domain::Switch => (0.0, 1.0),
        }
    }

    /// How many values there are, unless they form a continuum.
    pub fn count(&self) -> Option<u64> {
        let (low, high) = self.bounds();
        (!self.is_real() || low == high).then_some((high - low) as u64 + 1)
    }

    /// Whether the gene stands for a value of this domain.
    pub fn contains(&self, gene: f64) -> bool {
        let (low, high) = self.bounds();
        (low..=high).contains(&gene) && (self.is_real() || gene.fract() == 0.0)
    }

    /// Where the gene lies on the domain's own scale, from 0 to 1.
    pub fn position(&self, gene: f64) -> f64 {
        let (low, high) = self.bounds();
        if low == high {
            0.5
        } else if self.is_log() {
            (gene / low).ln() / (high / low).ln()
        } else {
            (gene - low) / (high - low)
        }
    }

    /// The gene nearest to a position on the domain's own scale. Beyond 0 or 1 it is the bound.
    pub fn gene_at(&self, position: f64) -> f64 {
        let (low, high) = self.bounds();
        match position {
            ..=0.0 => low,
            1.0.. => high,
            _ => self.nearest(self.interpolate(low, high, position)),
        }
    }

    /// A gene drawn uniformly on the domain's own scale.
    pub fn sample(&self, rng: &mut impl Rng) -> f64 {
        let (low, high) = self.bounds();
        // Without the margin, each end of a whole-numbered range would get half its share.
        let margin = if self.is_real() { 0.0 } else { 0.5 };
        self.nearest(self.interpolate(low - margin, high + margin, rng.random()))
    }

    /// The value that a gene of this domain stands for.
    pub fn value(&self, gene: f64) -> Value<'_> {
        match self {
            Domain::Real { .. } => Value::Real(gene),
            Domain::Integer { .. } => Value::Integer(gene as i64),
            Domain::Categorical(values) | Domain::Ordinal(values) => {
                Value::Text(&values[gene as usize])
            }
            Domain::Switch => Value::Switch(gene != 0.0),
        }
    }

    /// The gene of a value as a user would type it, or why it is none of this domain.
    pub(crate) fn parse(&self, text: &str) -> Result<f64, String> {
        let (low, high) = self.bounds();
        match self {
            Domain::Switch => match text.to_lowercase().as_str() {
                "true" | "on" | "yes" | "1" => Ok(1.0),
                "false" | "off" | "no" | "0" => Ok(0.0),
                _ => Err(format!("`{text}` is neither true nor false")),
            },
            Domain::Categorical(values) | Domain::Ordinal(values) => {
                values.iter().position(|value| value == text).map(|i| i as f64).ok_or_else(|| {
                    let hint = did_you_mean(text, values.iter().map(String::as_str));
                    format!("`{text}` is not one of its values{hint}")
                })
            }
            Domain::Real { .. } | Domain::Integer { .. } => match text.parse::<f64>() {
                Ok(number) if self.contains(number) => Ok(number),
                Ok(number) if (low..=high).contains(&number) => {
                    Err(format!("{text} is not a whole number"))
                }
                Ok(_) => Err(format!("{text} is outside its range, {low} to {high}")),
                Err(_) => Err(format!("`{text}` is not a number")),
            },
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if let Some(choices) = self.choices() {
            let mut seen = HashSet::new();
            return match choices.iter().find(|choice| !seen.insert(**choice)) {
                Some(twice) => Err(format!("the value `{twice}` is listed twice")),
                None if choices.is_empty() => Err("it needs at least one value".into()),
                None if choices.len() > MOST_CHOICES => {
                    Err(format!("it has more than the limit of {MOST_CHOICES} values"))
                }
                None => Ok(()),
            };
        }
        let (low, high) = self.bounds();
        if !(high - low).is_finite() || (self.is_log() && low > 0.0 && !(high / low).is_finite()) {
            Err("its range must be finite".into())
        } else if low > high {
            Err(format!("its range runs backwards; write [{high}, {low}]"))
        } else if self.is_log() && low <= 0.0 {
            Err(format!("a log scale needs a lower bound above 0, not {low}"))
        } else if !self.is_real() && high.max(-low) > LARGEST_INTEGER as f64 {
            Err(format!("integer bounds must lie within ±{LARGEST_INTEGER}"))
        } else {
            Ok(())
        }
    }

    fn is_real(&self) -> bool {
        matches!(self, Domain::Real { .. })
    }

    fn is_log(&self) -> bool {
        matches!(self, Domain::Real { log: true, .. } | Domain::Integer { log: true, .. })
    }

    fn interpolate(&self, low: f64, high: f64, position: f64) -> f64 {
        if self.is_log() {
            low * (high / low).powf(position)
        } else {
            low + (high - low) * position
        }
    }

    fn nearest(&self, number: f64) -> f64 {
        let (low, high) = self.bounds();
        let rounded = if self.is_real() && low < high {
            let scale = if self.is_log() { number.min(high - low) } else { high - low };
            let decimals = (REAL_DIGITS - 1 - scale.log10().floor() as i32).clamp(0, 300);
            let shift = 10f64.powi(decimals);
            (number * shift).round() / shift
        } else {
            number.round()
        };
        // Adding zero turns -0 into 0, which would otherwise print with its sign.
        rounded.clamp(low, high) + 0.0
    }
}
