//! What another tool's expression means, as one of ours.
//!
//! Each tool has its own idea of comparing a choice. So a test on one is tried on every value by
//! that tool's rules, and becomes the list of the values that pass.

use gga_space::{Comparison, Domain, Expr, Function, Operator};

use super::declarations::{Declarations, among, words_of};
use super::term::Term;

/// The most values in `a:b`, and the most pairs when two choices are compared by order.
const MOST_CASES: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    /// A choice is a string, even beside a number.
    R,
    /// A choice that is spelt like a number is one, and other values may go without quotes.
    Arithmetic,
}

pub(super) struct Meaning<'d, 'a> {
    pub declarations: &'d mut Declarations<'a>,
    pub language: Language,
}

/// A categorical or ordinal parameter in a test.
struct Choice {
    name: String,
    values: Vec<String>,
    is_ordinal: bool,
    as_number: bool,
}

type Meant<T = Expr> = Result<T, String>;

impl Meaning<'_, '_> {
    pub fn of_text(&mut self, text: &str) -> Meant {
        self.of(&Term::parse(text)?, false)
    }

    /// `exact` is set where false and unknown lead to different results, as under a negation.
    pub fn of(&mut self, term: &Term, exact: bool) -> Meant {
        if let Some(number) = constant(term) {
            return Ok(Expr::Number(number));
        }
        let (function, arguments) = match term {
            Term::Number(number) => return Ok(Expr::Number(*number)),
            Term::Text(text) => return Ok(Expr::Text(text.clone())),
            Term::Name(name) => return self.name(name),
            Term::Call(function, arguments) => (function.as_str(), arguments.as_slice()),
        };
        let comparison = Comparison::ALL.into_iter().find(|how| how.symbol() == function);
        Ok(match (function, arguments) {
            ("&" | "all", _) => Expr::all(self.each(arguments, exact)?),
            ("|" | "any", _) => Expr::any(self.each(arguments, exact)?),
            ("!", [inner]) => Expr::Not(self.of(inner, true)?.into()),
            ("is.na", [inner]) => Expr::Not(self.known(inner)?.into()),
            ("isTRUE", [inner]) if !exact => self.of(inner, false)?,
            // `NA %in% c(..)` is false rather than unknown.
            ("%in%", [left, list]) if exact => {
                Expr::all(vec![self.known(left)?, self.member(left, list)?])
            }
            ("%in%", [left, list]) => self.member(left, list)?,
            ("as.character" | "c", [inner]) => self.of(inner, exact)?,
            ("as.numeric" | "as.double", [inner]) if self.choice(inner).is_none() => {
                self.of(inner, true)?
            }
            ("as.numeric" | "as.double", [inner]) => {
                self.of(&Term::call("+", [inner.clone(), Term::Number(0.0)]), true)?
            }
            ("as.integer", _) => self.of(&Term::call("trunc", arguments), true)?,
            ("%/%", _) => self.of(&Term::call("floor", [Term::call("/", arguments)]), true)?,
            ("round", [number, digits]) => {
                let shift = Term::call("^", [Term::Number(10.0), digits.clone()]);
                let Some(shift) = constant(&shift).map(Term::Number) else {
                    return Err("`round` needs a fixed number of digits".into());
                };
                let whole = Term::call("round", [Term::call("*", [number.clone(), shift.clone()])]);
                self.of(&Term::call("/", [whole, shift]), true)?
            }
            (_, [left, right]) if let Some(how) = comparison => self.compare(left, how, right)?,
            (_, [left, right]) if let Some(operator) = operator(function) => Expr::Arithmetic(
                self.of(left, true)?.into(),
                operator,
                self.of(right, true)?.into(),
            ),
            (_, [_, ..]) if let Some(known) = named(function) => {
                Expr::Call(known, self.each(arguments, true)?)
            }
            _ => return Err(format!("`{function:.60}` cannot be used here")),
        })
    }

    fn each(&mut self, terms: &[Term], exact: bool) -> Meant<Vec<Expr>> {
        terms.iter().map(|term| self.of(term, exact)).collect()
    }

    fn name(&self, name: &str) -> Meant {
        match (self.declarations.find(name), truth(name)) {
            (Err(_), Some(truth)) => Ok(Expr::Truth(truth)),
            (found, _) => found.map(|_| Expr::Name(name.into())),
        }
    }

    /// That every parameter in a term is active.
    fn known(&self, term: &Term) -> Meant {
        match term {
            Term::Name(name) if self.declarations.position(name).is_some() => {
                Ok(Expr::Active(name.clone()))
            }
            Term::Name(name) => self.name(name).map(|_| Expr::Truth(true)),
            Term::Call(_, parts) => {
                parts.iter().map(|part| self.known(part)).collect::<Meant<_>>().map(Expr::all)
            }
            _ => Ok(Expr::Truth(true)),
        }
    }

    fn member(&mut self, left: &Term, list: &Term) -> Meant {
        let mut items = Vec::new();
        flatten(list, &mut items)?;
        let literals: Option<Vec<_>> = items.iter().map(|item| self.literal(item)).collect();
        match self.choice(left).zip(literals) {
            Some((choice, literals)) => self.test(&choice, Comparison::Equal, &literals),
            None if items.is_empty() => Ok(Expr::Truth(false)),
            None => {
                let items = self.each(&items, true)?;
                Ok(Expr::In(self.of(left, true)?.into(), items))
            }
        }
    }

    fn compare(&mut self, left: &Term, how: Comparison, right: &Term) -> Meant {
        let is_ordering = !is_equality(how);
        match (self.choice(left), self.choice(right)) {
            (Some(choice), None) if let Some(value) = self.literal(right) => {
                self.test(&choice, how, &[value])
            }
            (None, Some(choice)) if let Some(value) = self.literal(left) => {
                self.test(&choice, mirrored(how), &[value])
            }
            (Some(one), Some(other))
                if is_ordering
                    && self.language == Language::R
                    && !one.as_number
                    && !other.as_number =>
            {
                if one.values.len() * other.values.len() > MOST_CASES {
                    return Err("these have too many values to compare; use `as.numeric`".into());
                }
                let case = |value: &String| {
                    let is_it = among(&other.name, &other.values, vec![value]);
                    Ok(Expr::all(vec![is_it, self.test(&one, how, &[Term::Text(value.clone())])?]))
                };
                other.values.iter().map(case).collect::<Meant<_>>().map(Expr::any)
            }
            _ => Ok(Expr::Compare(self.of(left, true)?.into(), how, self.of(right, true)?.into())),
        }
    }

    /// That a choice compares in this way with any of these numbers and strings.
    fn test(&mut self, choice: &Choice, how: Comparison, literals: &[Term]) -> Meant {
        let mut passes = vec![false; choice.values.len()];
        for literal in literals {
            let text = match literal {
                Term::Number(number) => r_spelling(*number),
                Term::Text(text) | Term::Name(text) | Term::Call(text, _) => text.clone(),
            };
            let number = text.parse::<f64>().ok().filter(|_| choice.as_number);
            let rank = choice.values.iter().position(|value| *value == text);
            let by_rank = rank.filter(|_| choice.is_ordinal && self.language != Language::R);
            let holds = |how: Comparison, index: usize| {
                let value = &choice.values[index];
                match (number.zip(value.parse::<f64>().ok()), by_rank) {
                    (Some((number, own)), _) => how.holds(own, number),
                    (None, Some(rank)) => how.holds(index, rank),
                    (None, None) if is_equality(how) => how.holds(value, &text),
                    // R sorts by the locale, in which case comes second.
                    (None, None) => {
                        how.holds((value.to_lowercase(), value), (text.to_lowercase(), &text))
                    }
                }
            };
            if is_equality(how) && !(0..passes.len()).any(|index| holds(Comparison::Equal, index)) {
                self.declarations.unmatched.push(format!("{}={text}", choice.name));
            } else if !is_equality(how)
                && self.language != Language::R
                && number.is_none()
                && by_rank.is_none()
            {
                return Err(format!("`{}` has no order in which `{text}` stands", choice.name));
            }
            passes.iter_mut().enumerate().for_each(|(index, pass)| *pass |= holds(how, index));
        }
        let passing = choice.values.iter().zip(passes).filter(|(_, pass)| *pass);
        Ok(among(&choice.name, &choice.values, passing.map(|(value, _)| value.as_str()).collect()))
    }

    fn choice(&self, term: &Term) -> Option<Choice> {
        match term {
            Term::Name(name) => {
                let domain =
                    &self.declarations.entries[self.declarations.position(name)?].parameter.domain;
                Some(Choice {
                    name: name.clone(),
                    values: words_of(domain)?.to_vec(),
                    is_ordinal: matches!(domain, Domain::Ordinal(_)),
                    as_number: self.language != Language::R,
                })
            }
            Term::Call(function, inner) => match (function.as_str(), inner.as_slice()) {
                ("as.numeric" | "as.double", [inner]) => {
                    Some(Choice { as_number: true, ..self.choice(inner)? })
                }
                ("as.character", [inner]) => self.choice(inner),
                _ => None,
            },
            _ => None,
        }
    }

    /// A number, a string or a bare word that is no parameter.
    fn literal(&self, term: &Term) -> Option<Term> {
        match term {
            Term::Name(word) if self.declarations.position(word).is_some() => None,
            Term::Name(word) if self.language == Language::R => {
                truth(word).map(|truth| Term::Text(truth.to_string().to_uppercase()))
            }
            Term::Name(text) | Term::Text(text) => Some(Term::Text(text.clone())),
            Term::Call(function, items) if function == "c" && items.len() == 1 => {
                self.literal(&items[0])
            }
            _ => constant(term).map(Term::Number),
        }
    }
}

/// The number that a term without names stands for.
pub(super) fn constant(term: &Term) -> Option<f64> {
    let number = match term {
        Term::Number(number) => *number,
        Term::Call(function, arguments) => {
            let numbers = arguments.iter().map(constant).collect::<Option<Vec<_>>>()?;
            match (operator(function), numbers.as_slice()) {
                (Some(operator), &[left, right]) => operator.apply(left, right),
                _ => named(function)?.apply(&numbers)?,
            }
        }
        _ => return None,
    };
    number.is_finite().then_some(number)
}

/// The items of `c(..)`, of `a:b`, or of a single value.
pub(super) fn flatten(list: &Term, items: &mut Vec<Term>) -> Meant<()> {
    match list {
        Term::Call(function, parts) if function == "c" => {
            parts.iter().try_for_each(|part| flatten(part, items))?
        }
        Term::Call(function, ends) if function == ":" => {
            let [Some(from), Some(to)] = [ends.first(), ends.last()].map(|end| constant(end?))
            else {
                return Err("the ends of `a:b` must be numbers".into());
            };
            if (to - from).abs() + items.len() as f64 > MOST_CASES as f64 {
                return Err(format!("a list may have {MOST_CASES} values at most"));
            }
            let step = |count: u32| Term::Number(from + f64::from(count).copysign(to - from));
            items.extend((0..=(to - from).abs() as u32).map(step));
        }
        single => items.push(single.clone()),
    }
    Ok(())
}

/// A number as R turns it into a string: with an exponent if that is shorter.
pub(super) fn r_spelling(number: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    let (fixed, scientific) = ((rounded + 0.0).to_string(), format!("{rounded:e}"));
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let scientific = format!("{digits}e{:+03}", exponent.parse().unwrap_or(0));
    if scientific.len() < fixed.len() { scientific } else { fixed }
}

pub(super) fn truth(name: &str) -> Option<bool> {
    match name {
        "TRUE" | "T" | "True" | "true" => Some(true),
        "FALSE" | "F" | "False" | "false" => Some(false),
        _ => None,
    }
}

fn operator(symbol: &str) -> Option<Operator> {
    use Operator::{Add, Divide, Multiply, Power, Remainder, Subtract};
    let position = ["+", "-", "*", "/", "%", "^"].iter().position(|own| *own == symbol)?;
    Some([Add, Subtract, Multiply, Divide, Remainder, Power][position])
}

fn named(function: &str) -> Option<Function> {
    Function::named(if function == "ceiling" { "ceil" } else { function })
}

fn is_equality(how: Comparison) -> bool {
    matches!(how, Comparison::Equal | Comparison::NotEqual)
}

fn mirrored(how: Comparison) -> Comparison {
    match how {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        same => same,
    }
}
