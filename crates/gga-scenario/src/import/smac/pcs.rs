//! PCS files, in the classic syntax, the new one, or a mixture.

use std::sync::LazyLock;

use gga_space::{Comparison, Domain, Expr, Parameter};
use regex::Regex;

use crate::import::declarations::{Declarations, range, spelling, without_repeats};
use crate::import::meaning::{Language, Meaning};
use crate::parameters::Writing;
use crate::text::{Line, Source, number, unquoted};
use crate::{Parameters, Read};

const FORMS: &str = "expected `name {a, b} [a]`, `name [1, 9] [5]i`, `name real [0, 1] [0.5]`, \
    `child | parent in {a}` or `{a=1, b=2}`";

/// A parent, an operator, and a value or a list.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\S+?)(?:\s+in\s*\{(.*)\}|\s*(==|!=|<=|>=|<|>)\s*(\S.*))$").expect("it is valid")
});

/// The parts of `name kind {values} [default] suffix`.
struct Declaration<'a> {
    name: &'a str,
    kind: &'a str,
    is_list: bool,
    domain: &'a str,
    default: &'a str,
    suffix: &'a str,
}

impl<'a> Declaration<'a> {
    fn split(line: &'a str) -> Option<Self> {
        let (rest, suffix) = line.rsplit_once(']')?;
        let (rest, default) = rest.rsplit_once('[')?;
        let rest = rest.trim_end();
        let is_list = rest.ends_with('}');
        let (head, domain) = if is_list { rest.split_once('{')? } else { rest.rsplit_once('[')? };
        let domain = domain.strip_suffix(if is_list { '}' } else { ']' })?;
        let (name, kind) = head.trim().split_once(char::is_whitespace).unwrap_or((head.trim(), ""));
        let is_name = !name.is_empty() && !head.contains('|');
        is_name.then(|| Self {
            name,
            kind: kind.trim(),
            is_list,
            domain,
            default: default.trim(),
            suffix: suffix.trim(),
        })
    }

    fn domain(&self) -> Result<Domain, String> {
        let marks: String = self.suffix.replace("log", "l").split_whitespace().collect();
        let values = || list(self.domain).into_iter().map(String::from).collect();
        match (self.kind, self.is_list, marks.as_str()) {
            (_, true, _) if self.domain.split(',').any(|value| value.trim().is_empty()) => {
                Err("one of its values is empty".into())
            }
            // ParamILS files mark lists of integers too.
            ("" | "categorical", true, "" | "i" | "l" | "il" | "li") => {
                Ok(Domain::Categorical(values()))
            }
            ("ordinal", true, "") => Ok(Domain::Ordinal(values())),
            ("" | "integer", false, "" | "i" | "l" | "il" | "li") | ("real", false, "" | "l") => {
                let [low, high] = list(self.domain)[..] else {
                    return Err(
                        "write its range as [lowest, highest], with a point for decimals".into()
                    );
                };
                let is_integer = self.kind == "integer" || marks.contains('i');
                range(is_integer, [number(low)?, number(high)?], marks.contains('l'))
            }
            _ => Err(FORMS.into()),
        }
    }
}

pub(crate) fn is_declaration(line: &str) -> bool {
    Declaration::split(line).is_some_and(|declaration| declaration.domain().is_ok())
}

pub(crate) fn read(source: &Source) -> Read<Parameters> {
    let mut declarations = Declarations::default();
    let mut rules = Vec::new();
    for line in source.statements() {
        let is_heading =
            ["conditionals:", "forbidden:"].iter().any(|own| line.text.eq_ignore_ascii_case(own));
        if let Some(declaration) = Declaration::split(line.text) {
            declare(&declaration, line, &mut declarations)?;
        } else if line.text.starts_with('{') || line.text.contains('|') {
            rules.push(line);
        } else if !is_heading {
            return Err(line.error(FORMS));
        }
    }
    // A rule may come before the parameters that it names.
    for line in rules {
        if let Some(clause) = line.text.strip_prefix('{') {
            let clause =
                clause.strip_suffix('}').ok_or_else(|| line.error("expected `}` at the end"))?;
            let forbidden = line.check(forbidden(clause, &mut declarations))?;
            declarations.forbidden.push((forbidden, line));
        } else if let Some((child, tests)) = line.text.split_once('|') {
            let child = line.check(declarations.find(bare(child)))?;
            let condition = line.check(condition(tests, &mut declarations))?;
            declarations.add_condition(child, condition, line);
        }
    }
    declarations.finish(source)
}

fn declare<'a>(
    declaration: &Declaration,
    line: Line<'a>,
    declarations: &mut Declarations<'a>,
) -> Read<usize> {
    let domain = without_repeats(line.check(declaration.domain())?);
    let default = spelling(&domain, bare(declaration.default)).to_owned();
    let parameter =
        line.check(Parameter::new(bare(declaration.name), domain).with_default(&default))?;
    let is_several = |value: &str| unquoted(value).is_none() && value.contains(char::is_whitespace);
    let splits =
        declaration.is_list && declaration.domain.split(',').map(str::trim).any(is_several);
    declarations.declare(parameter, if splits { Writing::Split } else { Writing::Usual }, line)
}

fn condition(text: &str, declarations: &mut Declarations) -> Result<Expr, String> {
    let mut all_of = |group: &str| {
        let tests = group.split("&&").map(|one| test(one.trim(), declarations));
        tests.collect::<Result<_, _>>().map(Expr::all)
    };
    text.split("||").map(&mut all_of).collect::<Result<_, _>>().map(Expr::any)
}

fn test(text: &str, declarations: &mut Declarations) -> Result<Expr, String> {
    let parts = TEST.captures(text);
    let parts = parts.ok_or_else(|| {
        format!("`{text:.60}` is not a test like `parent in {{a, b}}` or `parent == a`")
    })?;
    let parent = bare(&parts[1]);
    if let Some(values) = parts.get(2) {
        return declarations.has_value(parent, &list(values.as_str()));
    }
    let how = Comparison::ALL.into_iter().find(|how| how.symbol() == &parts[3]);
    declarations.compares(parent, how.unwrap_or(Comparison::Equal), bare(&parts[4]))
}

/// A list of `name=value` pairs, or else arithmetic.
fn forbidden(clause: &str, declarations: &mut Declarations) -> Result<Expr, String> {
    let pair = |text| {
        let (name, value) = str::split_once(text, '=')?;
        (!name.ends_with(['<', '>', '!']) && !value.starts_with('='))
            .then(|| (bare(name), bare(value)))
    };
    if let Some(pairs) = clause.split(',').map(pair).collect::<Option<Vec<_>>>() {
        let tests = pairs.into_iter().map(|(name, value)| declarations.has_value(name, &[value]));
        return tests.collect::<Result<_, _>>().map(Expr::all);
    }
    let arithmetic = Meaning { declarations, language: Language::Arithmetic }.of_text(clause);
    // Names such as `del-max` or `a:b` only read as names in the syntax of conditions.
    arithmetic.or_else(|cause| condition(clause, declarations).map_err(|_| cause))
}

fn list(text: &str) -> Vec<&str> {
    text.split(',').map(bare).collect()
}

fn bare(text: &str) -> &str {
    unquoted(text.trim()).unwrap_or(text.trim())
}
