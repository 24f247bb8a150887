//! An expression with its names resolved and its values checked, ready to evaluate on genes.

use std::collections::HashMap;
use std::sync::Arc;

use crate::configuration::active;
use crate::expression::Body;
use crate::{Comparison, Domain, Expr, Function, Operator, Parameter, did_you_mean};

/// Evaluates to a number, where truth is anything but 0, or to `None` for unknown.
#[derive(Debug, Clone)]
pub(crate) enum Formula {
    Constant(f64),
    Gene(usize),
    /// A number for each choice of a parameter.
    Lookup(usize, Arc<[f64]>),
    /// Whether a parameter has one of these genes.
    Among(usize, Arc<[f64]>),
    In(Box<Formula>, Vec<Formula>),
    Active(usize),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Compare(Box<Formula>, Comparison, Box<Formula>),
    Arithmetic(Box<Formula>, Operator, Box<Formula>),
    Call(Function, Vec<Formula>),
}

impl Formula {
    /// `genes` has NaN for each inactive parameter.
    pub(crate) fn holds(&self, genes: &[f64]) -> bool {
        self.truth(genes) == Some(true)
    }

    fn truth(&self, genes: &[f64]) -> Option<bool> {
        self.evaluate(genes).map(|number| number != 0.0)
    }

    pub(crate) fn evaluate(&self, genes: &[f64]) -> Option<f64> {
        let number = match self {
            Formula::Constant(number) => *number,
            Formula::Gene(parameter) => genes[*parameter],
            Formula::Lookup(parameter, table) => table[active(genes[*parameter])? as usize],
            Formula::Among(parameter, listed) => {
                f64::from(listed.contains(&active(genes[*parameter])?))
            }
            Formula::In(left, list) => {
                let left = left.evaluate(genes)?;
                f64::from(any(list.iter().map(|item| Some(item.evaluate(genes)? == left)))?)
            }
            Formula::Active(parameter) => f64::from(!genes[*parameter].is_nan()),
            Formula::Not(inner) => f64::from(!inner.truth(genes)?),
            Formula::And(parts) => {
                f64::from(!any(parts.iter().map(|part| Some(!part.truth(genes)?)))?)
            }
            Formula::Or(parts) => f64::from(any(parts.iter().map(|part| part.truth(genes)))?),
            Formula::Compare(left, how, right) => {
                f64::from(how.holds(left.evaluate(genes)?, right.evaluate(genes)?))
            }
            Formula::Arithmetic(left, operator, right) => {
                operator.apply(left.evaluate(genes)?, right.evaluate(genes)?)
            }
            Formula::Call(function, arguments) => {
                let mut numbers = arguments.iter().map(|argument| argument.evaluate(genes));
                let first = numbers.next()??;
                match function.body() {
                    Body::OfOne(apply) => apply(first),
                    Body::OfMany(apply) => numbers.try_fold(first, |a, b| Some(apply(a, b?)))?,
                }
            }
        };
        active(number)
    }

    /// Adds the parameters that the formula reads.
    pub(crate) fn collect_parameters(&self, found: &mut Vec<usize>) {
        match self {
            Formula::Constant(_) => {}
            Formula::Gene(p)
            | Formula::Lookup(p, _)
            | Formula::Among(p, _)
            | Formula::Active(p) => found.push(*p),
            Formula::In(left, list) => {
                left.collect_parameters(found);
                list.iter().for_each(|item| item.collect_parameters(found));
            }
            Formula::Not(inner) => inner.collect_parameters(found),
            Formula::And(parts) | Formula::Or(parts) | Formula::Call(_, parts) => {
                parts.iter().for_each(|part| part.collect_parameters(found));
            }
            Formula::Compare(left, _, right) | Formula::Arithmetic(left, _, right) => {
                left.collect_parameters(found);
                right.collect_parameters(found);
            }
        }
    }
}

fn any(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut answer = Some(false);
    for truth in truths {
        match truth {
            Some(true) => return truth,
            Some(false) => {}
            None => answer = None,
        }
    }
    answer
}

/// Turns expressions about these parameters into formulas.
pub(crate) struct Resolver<'a> {
    pub parameters: &'a [Parameter],
    by_name: &'a HashMap<String, usize>,
    /// By parameter, unless it is a range of numbers.
    choices: Vec<Option<Choices<'a>>>,
}

/// A parameter's choices, indexed once so that the many tests on one parameter stay cheap.
struct Choices<'a> {
    spellings: Vec<&'a str>,
    genes: HashMap<&'a str, f64>,
    /// NaN for a choice that is not spelt like a number.
    numbers: Arc<[f64]>,
}

impl<'a> Choices<'a> {
    fn of(parameter: &'a Parameter) -> Option<Self> {
        let spellings = parameter.domain.choices()?;
        Some(Self {
            genes: spellings.iter().copied().zip((0..).map(f64::from)).collect(),
            numbers: spellings.iter().map(|text| text.parse().unwrap_or(f64::NAN)).collect(),
            spellings,
        })
    }
}

type Resolved<T = Formula> = Result<T, String>;

/// The position of a parameter, or a message that suggests another.
pub(crate) fn find(
    name: &str,
    by_name: &HashMap<String, usize>,
    parameters: &[Parameter],
) -> Resolved<usize> {
    by_name.get(name).copied().ok_or_else(|| {
        let hint = did_you_mean(name, parameters.iter().map(|p| p.name.as_str()));
        format!("there is no parameter `{name}`{hint}")
    })
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(parameters: &'a [Parameter], by_name: &'a HashMap<String, usize>) -> Self {
        Self { parameters, by_name, choices: parameters.iter().map(Choices::of).collect() }
    }

    pub(crate) fn resolve(&self, expr: &Expr) -> Resolved {
        let all = |parts: &[Expr]| parts.iter().map(|p| self.resolve(p)).collect::<Resolved<_>>();
        Ok(match expr {
            Expr::Name(name) => self.as_number(self.find(name)?)?,
            Expr::Text(text) => Formula::Constant(text.parse().map_err(|_| {
                format!("{expr} is not a number, and is not compared with a choice")
            })?),
            Expr::Number(number) => Formula::Constant(*number),
            Expr::Truth(truth) => Formula::Constant(f64::from(*truth)),
            Expr::Active(name) => Formula::Active(self.find(name)?),
            Expr::Not(inner) => Formula::Not(self.resolve(inner)?.into()),
            Expr::And(parts) => Formula::And(all(parts)?),
            Expr::Or(parts) => Formula::Or(all(parts)?),
            Expr::Compare(left, how, right) => self.compare(left, *how, right)?,
            Expr::In(left, list) if self.choice(left).is_some() => {
                let equals = list.iter().map(|item| self.compare(left, Comparison::Equal, item));
                Formula::Or(equals.collect::<Resolved<_>>()?)
            }
            Expr::In(left, list) => Formula::In(self.resolve(left)?.into(), all(list)?),
            Expr::Arithmetic(left, operator, right) => {
                let (left, right) = (self.resolve(left)?, self.resolve(right)?);
                Formula::Arithmetic(left.into(), *operator, right.into())
            }
            Expr::Call(function, arguments) => {
                if matches!(function.body(), Body::OfOne(_)) && arguments.len() != 1 {
                    return Err(format!("`{}` takes one number", function.name()));
                }
                Formula::Call(*function, all(arguments)?)
            }
        })
    }

    pub(crate) fn find(&self, name: &str) -> Resolved<usize> {
        find(name, self.by_name, self.parameters)
    }

    pub(crate) fn is_choice(&self, index: usize) -> bool {
        self.choices[index].is_some()
    }

    pub(crate) fn gene_of(&self, index: usize, spelling: &str) -> Resolved<f64> {
        match self.choices[index].as_ref().and_then(|choices| choices.genes.get(spelling)) {
            Some(&gene) => Ok(gene),
            None => self.parameters[index].gene_of(spelling).map_err(|error| error.to_string()),
        }
    }

    fn compare(&self, left: &Expr, how: Comparison, right: &Expr) -> Resolved {
        let (left, right) = if let Some(sides) = self.choice_and_value(left, how, right)? {
            sides
        } else if let Some((right, left)) = self.choice_and_value(right, how, left)? {
            (left, right)
        } else if let Some(sides) = self.two_choices(left, how, right) {
            sides
        } else {
            (self.resolve(left)?, self.resolve(right)?)
        };
        Ok(Formula::Compare(left.into(), how, right.into()))
    }

    /// Both sides as positions, if one is a choice and the other is meant as one of its values.
    fn choice_and_value(
        &self,
        choice: &Expr,
        how: Comparison,
        value: &Expr,
    ) -> Resolved<Option<(Formula, Formula)>> {
        let Some((index, values)) = self.choice(choice) else { return Ok(None) };
        let parameter = &self.parameters[index];
        let by_position = is_equality(how) || matches!(parameter.domain, Domain::Ordinal(_));
        let spelling = match value {
            Expr::Name(word) if values.genes.contains_key(word.as_str()) => word.clone(),
            Expr::Name(word) if !self.by_name.contains_key(word) => word.clone(),
            Expr::Text(text) => text.clone(),
            Expr::Truth(truth) => truth.to_string(),
            Expr::Number(number) => match values.numbers.iter().position(|v| v == number) {
                Some(position) => values.spellings[position].into(),
                None if is_equality(how) => number.to_string(),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let gene = self.gene_of(index, &spelling)?;
        Ok(by_position.then_some((Formula::Gene(index), Formula::Constant(gene))))
    }

    /// Two choices are equal when they are spelt alike; ordinals of one list compare by position.
    fn two_choices(
        &self,
        left: &Expr,
        how: Comparison,
        right: &Expr,
    ) -> Option<(Formula, Formula)> {
        let ((left, left_values), (right, right_values)) =
            (self.choice(left)?, self.choice(right)?);
        let domain = &self.parameters[left].domain;
        let same_ordinal = domain.is_ordered() && *domain == self.parameters[right].domain;
        let in_left = |value| left_values.genes.get(value).copied().unwrap_or(-1.0);
        (is_equality(how) || same_ordinal).then(|| {
            (
                Formula::Gene(left),
                Formula::Lookup(right, right_values.spellings.iter().map(in_left).collect()),
            )
        })
    }

    fn choice(&self, expr: &Expr) -> Option<(usize, &Choices<'a>)> {
        let Expr::Name(name) = expr else { return None };
        let index = *self.by_name.get(name)?;
        Some((index, self.choices[index].as_ref()?))
    }

    fn as_number(&self, index: usize) -> Resolved {
        let Parameter { name, domain, .. } = &self.parameters[index];
        let Some(choices) = self.choices[index].as_ref().filter(|_| *domain != Domain::Switch)
        else {
            return Ok(Formula::Gene(index));
        };
        match choices.numbers.iter().position(|number| number.is_nan()) {
            Some(word) => Err(format!(
                "`{name}` is not a number or a switch; compare it, as in `{name} == {}`",
                choices.spellings[word]
            )),
            None => Ok(Formula::Lookup(index, choices.numbers.clone())),
        }
    }
}

fn is_equality(how: Comparison) -> bool {
    matches!(how, Comparison::Equal | Comparison::NotEqual)
}
