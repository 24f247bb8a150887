//! A space while its file is being read, with the line that each part came from.

use std::collections::{HashMap, HashSet};

use gga_process::{Flag, literally};
use gga_space::{
    Comparison, Definition, Domain, Expr, Parameter, Place, Restriction, Space, Tree, did_you_mean,
};

use crate::parameters::{Writing, listing};
use crate::text::{self, Line, Source};
use crate::{Parameters, Read};

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub entries: Vec<Entry<'a>>,
    by_name: HashMap<String, usize>,
    pub forbidden: Vec<(Expr, Line<'a>)>,
    pub tree: Option<Tree>,
    pub notices: Vec<String>,
    /// Tests for a value that their parameter does not have.
    pub unmatched: Vec<String>,
}

pub(super) struct Entry<'a> {
    pub parameter: Parameter,
    pub line: Line<'a>,
    pub writing: Writing,
    pub restriction: Restriction,
    /// All of them must hold.
    pub conditions: Vec<Expr>,
    /// Where the last of them stands.
    pub condition_line: Option<Line<'a>>,
}

impl<'a> Declarations<'a> {
    /// A declaration may be repeated, but not changed.
    pub fn declare(
        &mut self,
        parameter: Parameter,
        writing: Writing,
        line: Line<'a>,
    ) -> Read<usize> {
        if let Some(earlier) = self.position(&parameter.name) {
            let Entry { parameter: first, line: at, .. } = &self.entries[earlier];
            let cause = format!(
                "`{}` is declared differently on line {}; remove one",
                first.name, at.number
            );
            return if *first == parameter { Ok(earlier) } else { Err(line.error(cause)) };
        }
        self.by_name.insert(parameter.name.clone(), self.entries.len());
        let (restriction, conditions, condition_line) = Default::default();
        self.entries.push(Entry {
            parameter,
            line,
            writing,
            restriction,
            conditions,
            condition_line,
        });
        Ok(self.entries.len() - 1)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.position(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.entries.iter().map(|e| e.parameter.name.as_str()));
            format!("there is no parameter `{name:.100}`{hint}")
        })
    }

    pub fn domain(&self, name: &str) -> Result<&Domain, String> {
        Ok(&self.entries[self.find(name)?].parameter.domain)
    }

    pub fn add_condition(&mut self, child: usize, condition: Expr, line: Line<'a>) {
        self.entries[child].conditions.push(condition);
        self.entries[child].condition_line = Some(line);
    }

    /// That a parameter has one of these values, as a file spells them.
    pub fn has_value(&mut self, name: &str, values: &[&str]) -> Result<Expr, String> {
        let domain = self.domain(name)?;
        let Some(choices) = words_of(domain) else {
            if values.is_empty() {
                return Ok(Expr::Truth(false));
            }
            let numbers = values.iter().map(|value| text::number(value).map(Expr::Number));
            return Ok(one_of(name, numbers.collect::<Result<_, _>>()?));
        };
        let (mut found, mut unmatched) = (Vec::new(), Vec::new());
        for value in values {
            match choice_like(choices, value) {
                Some(choice) => found.push(choice.as_str()),
                None => unmatched.push(format!("{name}={value}")),
            }
        }
        let test = among(name, choices, found);
        self.unmatched.extend(unmatched);
        Ok(test)
    }

    /// That a parameter compares in this way with a value. Ordinals go by their position.
    pub fn compares(&mut self, name: &str, how: Comparison, value: &str) -> Result<Expr, String> {
        let bound = match (how, self.domain(name)?) {
            (Comparison::Equal, _) => return self.has_value(name, &[value]),
            (Comparison::NotEqual, _) => {
                return Ok(Expr::Not(self.has_value(name, &[value])?.into()));
            }
            (_, domain @ Domain::Ordinal(_)) => Expr::Text(spelling(domain, value).into()),
            (_, Domain::Categorical(_)) => {
                return Err(format!("`{name}` has no order; declare it as `ordinal`"));
            }
            _ => Expr::Number(text::number(value)?),
        };
        Ok(Expr::Compare(Expr::Name(name.into()).into(), how, bound.into()))
    }

    pub fn unmatched_notice(&self) -> Option<String> {
        listing("these are tested for, but no such value exists:", &self.unmatched)
    }

    pub fn finish(mut self, source: &Source) -> Read<Parameters> {
        self.notices.extend(self.unmatched_notice());
        if self.entries.is_empty() {
            return Err(source.error("it declares no parameters"));
        }
        let (mut parameters, mut flags, mut restrictions, mut lines) =
            (vec![], vec![], vec![], vec![]);
        for Entry { mut parameter, line, writing, restriction, conditions, condition_line } in
            self.entries
        {
            parameter.condition = (!conditions.is_empty()).then(|| Expr::all(conditions));
            restrictions.push((parameter.name.clone(), restriction));
            parameters.push(parameter);
            flags.push(writing);
            lines.push((line, condition_line));
        }
        let (forbidden, clauses): (_, Vec<_>) = self.forbidden.into_iter().unzip();
        let definition = Definition { parameters, forbidden, tree: self.tree };
        let space =
            Space::restricted(definition, restrictions).map_err(|error| match &error.place {
                Place::Parameter(name) => match self.by_name.get(name).map(|&index| lines[index]) {
                    Some((_, Some(condition))) if error.cause.contains("its condition") => {
                        condition.error(error)
                    }
                    Some((line, _)) => line.error(error),
                    None => source.error(error),
                },
                Place::Forbidden(index) => clauses[*index].error(error.cause),
                Place::Tree => source.error(error),
            })?;
        Ok(Parameters { space, starts: Vec::new(), notices: self.notices, flags, command: None })
    }
}

/// The values of a categorical or an ordinal.
pub(super) fn words_of(domain: &Domain) -> Option<&[String]> {
    match domain {
        Domain::Categorical(values) | Domain::Ordinal(values) => Some(values),
        _ => None,
    }
}

/// The choice that is spelt so, or else is the same number.
fn choice_like<'c>(choices: &'c [String], value: &str) -> Option<&'c String> {
    choices.iter().find(|choice| *choice == value).or_else(|| {
        let number = value.parse::<f64>().ok()?;
        choices.iter().find(|choice| choice.parse() == Ok(number))
    })
}

/// A value as the domain spells it, where `1` may stand for `1.0`.
pub(super) fn spelling<'c>(domain: &'c Domain, value: &'c str) -> &'c str {
    words_of(domain).and_then(|choices| choice_like(choices, value)).map_or(value, String::as_str)
}

/// That a parameter has one of these of its choices. It is unknown while that is inactive.
pub(super) fn among(name: &str, choices: &[String], wanted: Vec<&str>) -> Expr {
    if wanted.is_empty() {
        return Expr::Not(one_of(name, choices.iter().cloned().map(Expr::Text).collect()).into());
    }
    one_of(name, wanted.into_iter().map(|value| Expr::Text(value.into())).collect())
}

fn one_of(name: &str, mut values: Vec<Expr>) -> Expr {
    let name = Expr::Name(name.into()).into();
    match values.len() {
        1 => Expr::Compare(name, Comparison::Equal, values.remove(0).into()),
        _ => Expr::In(name, values),
    }
}

/// The domain with each value once. Some tools let a list repeat one.
pub(super) fn without_repeats(mut domain: Domain) -> Domain {
    if let Domain::Categorical(values) = &mut domain {
        let mut seen = HashSet::new();
        values.retain(|value| seen.insert(value.clone()));
    }
    domain
}

/// A range of reals, or of integers whose bounds may be written like `1e3`.
pub(super) fn range(is_integer: bool, [low, high]: [f64; 2], log: bool) -> Result<Domain, String> {
    Ok(match is_integer {
        true => Domain::Integer { low: text::whole(low)?, high: text::whole(high)?, log },
        false => Domain::Real { low, high, log },
    })
}

/// The flag of tools that glue a prefix to the value and then split the line into words.
pub(super) fn glued(prefix: &str, domain: &Domain) -> Result<Writing, String> {
    let prefix = &prefix.replace(text::NO_BREAK, " ");
    let is_one_word = |text: &str| shlex::split(text).is_some_and(|words| words == [text]);
    let flag = match words_of(domain) {
        Some(values) if !values.iter().all(|value| is_one_word(value)) => {
            let spellings = values.iter().map(|value| format!("{prefix}{value}")).collect();
            Flag::arguments(&["{words}"]).map(|flag| flag.spelt(spellings))
        }
        _ => Flag::arguments(&text::shell_words(&format!("{}{{value}}", literally(prefix)))?),
    };
    flag.map(Writing::Own).map_err(|error| error.to_string())
}
