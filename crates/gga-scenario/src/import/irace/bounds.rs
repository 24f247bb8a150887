//! The bounds of a number in irace, which may depend on other parameters.

use std::collections::HashSet;

use gga_space::{Domain, Expr, Function, Operator};

use super::parameters::in_r;
use crate::Read;
use crate::import::declarations::{Declarations, range, words_of};
use crate::import::meaning::constant;
use crate::import::term::Term;

/// The longest chain of bounds that follow one another.
const LONGEST_CHAIN: usize = 100;

/// The bounds of the parameter at a position.
pub(super) struct Range(usize, [Term; 2]);

/// The least and the most that something can be.
type Span = [f64; 2];

impl Range {
    pub fn parse(index: usize, text: &str) -> Result<Self, String> {
        let unquoted = |term: &Term| match term {
            Term::Text(inner) => Term::parse(inner),
            other => Ok(other.clone()),
        };
        match Term::parse(&format!("c({text})"))? {
            Term::Call(_, bounds) if bounds.len() == 2 => {
                Ok(Self(index, [unquoted(&bounds[0])?, unquoted(&bounds[1])?]))
            }
            _ => Err("write its range as (lowest, highest), with a point for decimals".into()),
        }
    }
}

/// Gives each parameter the widest range that its bounds allow, and those bounds as a restriction.
pub(super) fn settle(mut ranges: Vec<Range>, declarations: &mut Declarations) -> Read<()> {
    let mut open: HashSet<usize> = ranges.iter().map(|range| range.0).collect();
    for _ in 0..LONGEST_CHAIN {
        let mut waiting = Vec::new();
        for range in ranges {
            let line = declarations.entries[range.0].line;
            if range.1.iter().any(|bound| reads_any(bound, &open, declarations)) {
                waiting.push(range);
            } else {
                line.check(settle_one(&range, declarations))?;
                open.remove(&range.0);
            }
        }
        ranges = waiting;
    }
    let cause =
        format!("its bounds depend on themselves, or on a chain of over {LONGEST_CHAIN} others");
    ranges.first().map_or(Ok(()), |range| Err(declarations.entries[range.0].line.error(cause)))
}

fn reads_any(term: &Term, open: &HashSet<usize>, declarations: &Declarations) -> bool {
    match term {
        Term::Name(name) => declarations.position(name).is_some_and(|index| open.contains(&index)),
        Term::Call(_, parts) => parts.iter().any(|part| reads_any(part, open, declarations)),
        _ => false,
    }
}

fn settle_one(Range(index, bounds): &Range, declarations: &mut Declarations) -> Result<(), String> {
    let (is_integer, log) = match declarations.entries[*index].parameter.domain {
        Domain::Integer { log, .. } => (true, log),
        Domain::Real { log, .. } => (false, log),
        _ => return Ok(()),
    };
    let mut side = |side: usize| -> Result<(f64, Option<Expr>), String> {
        if let Some(fixed) = constant(&bounds[side]) {
            return Ok((fixed, None));
        }
        let whole = is_integer.then(|| Term::call("trunc", [bounds[side].clone()]));
        let bound = in_r(declarations).of(whole.as_ref().unwrap_or(&bounds[side]), true)?;
        let span = span(&bound, declarations)
            .ok_or_else(|| format!("cannot tell how far `{bound}` reaches"))?;
        Ok((span[side], Some(bound)))
    };
    let ((low, at_least), (high, at_most)) = (side(0)?, side(1)?);
    let entry = &mut declarations.entries[*index];
    entry.parameter.domain = range(is_integer, [low, high], log)?;
    (entry.restriction.at_least, entry.restriction.at_most) = (at_least, at_most);
    Ok(())
}

fn span(expr: &Expr, declarations: &Declarations) -> Option<Span> {
    let around = |numbers: &[f64]| {
        let all = numbers.iter().copied();
        numbers.iter().all(|number| number.is_finite()).then_some(())?;
        Some([all.clone().reduce(f64::min)?, all.reduce(f64::max)?])
    };
    match expr {
        Expr::Number(number) => Some([*number; 2]),
        Expr::Name(name) => {
            let domain = declarations.domain(name).ok()?;
            let Some(words) = words_of(domain) else { return Some(domain.bounds().into()) };
            around(&words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<_>>>()?)
        }
        Expr::Arithmetic(left, operator, right) => {
            let ([a, b], [c, d]) = (span(left, declarations)?, span(right, declarations)?);
            match operator {
                Operator::Remainder => around(&[0.0, c, d]),
                Operator::Divide if c <= 0.0 && d >= 0.0 => None,
                Operator::Power if a < 0.0 => None,
                _ => around(&[(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| operator.apply(x, y))),
            }
        }
        Expr::Call(function, parts) if never_falls(*function) => {
            let spans =
                parts.iter().map(|part| span(part, declarations)).collect::<Option<Vec<_>>>()?;
            let end = |side: usize| {
                function.apply(&spans.iter().map(|span| span[side]).collect::<Vec<_>>())
            };
            around(&[end(0)?, end(1)?])
        }
        _ => None,
    }
}

fn never_falls(function: Function) -> bool {
    !["abs", "sin", "cos", "tan", "acos", "cosh"].contains(&function.name())
}
