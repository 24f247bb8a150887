//! Parses the text of a condition or a forbidden clause.

use std::str::FromStr;

use winnow::ascii::{float, multispace0};
use winnow::combinator::{alt, delimited, not, repeat, terminated};
use winnow::prelude::*;
use winnow::token::{none_of, one_of, take_while};

use crate::{Comparison, Expr, Function, Operator, did_you_mean};

/// Deeper expressions are refused, so that nothing that walks one can exhaust the stack.
const DEEPEST: usize = 100;
const KEYWORDS: [&str; 6] = ["and", "or", "not", "in", "true", "false"];

/// Why a text is not an expression.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(String);

type Parsed<T = Expr> = Result<T, SyntaxError>;

impl FromStr for Expr {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Parsed {
        let mut reader = Reader { rest: text, depth: 0 };
        let expr = reader.any_of()?;
        match reader.rest.trim() {
            "" => Ok(expr),
            rest if rest.starts_with('=') => Err(SyntaxError("write `==` to compare".into())),
            _ => Err(reader.expected("`and`, `or` or a comparison")),
        }
    }
}

fn too_deep() -> SyntaxError {
    SyntaxError(format!("it is nested more than {DEEPEST} deep"))
}

/// Names may hold hyphens, as solvers' options do, so a subtraction needs blanks.
fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}

fn name<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    let first = one_of(|c: char| c.is_alphabetic() || c == '_');
    let word = (first, take_while(0.., is_name_char)).take();
    word.verify(|word: &str| !KEYWORDS.contains(&word)).parse_next(input)
}

pub(crate) fn is_plain_name(text: &str) -> bool {
    name.parse(text).is_ok()
}

/// Text between two marks, in which the mark itself is doubled.
fn quoted(mark: char) -> impl FnMut(&mut &str) -> winnow::Result<String> {
    move |input| {
        let character = alt((none_of(mark), (mark, mark).value(mark)));
        delimited(mark, repeat(0.., character), mark).parse_next(input)
    }
}

fn leaf(input: &mut &str) -> winnow::Result<Expr> {
    alt((
        name.map(|name| Expr::Name(name.into())),
        quoted('`').map(Expr::Name),
        alt((quoted('"'), quoted('\''))).map(Expr::Text),
        float.verify(|number: &f64| number.is_finite()).map(Expr::Number),
    ))
    .parse_next(input)
}

/// Recursive descent, one method for each level of binding from the loosest to the tightest.
struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn any_of(&mut self) -> Parsed {
        self.series(["or", "||"], Self::all_of, Expr::any)
    }

    fn all_of(&mut self) -> Parsed {
        self.series(["and", "&&"], Self::negation, Expr::all)
    }

    fn negation(&mut self) -> Parsed {
        if self.eat("not") || self.eat("!") {
            return Ok(Expr::Not(self.deeper(Self::negation)?.into()));
        }
        self.comparison()
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.sum()?;
        let negated = self.eat("not");
        if self.eat("in") {
            let close = if self.eat("{") { "}" } else { self.expect("[").map(|()| "]")? };
            let among = Expr::In(left.into(), self.list(close)?);
            return Ok(if negated { Expr::Not(among.into()) } else { among });
        } else if negated {
            return Err(self.expected("`in`"));
        }
        // Backwards, so that `<=` is tried before `<`.
        match Comparison::ALL.into_iter().rev().find(|how| self.eat(how.symbol())) {
            Some(how) => Ok(Expr::Compare(left.into(), how, self.sum()?.into())),
            None => Ok(left),
        }
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&[Operator::Add, Operator::Subtract], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain(&[Operator::Multiply, Operator::Divide, Operator::Remainder], Self::power)
    }

    fn power(&mut self) -> Parsed {
        if self.eat("-") {
            return Ok(match self.deeper(Self::power)? {
                Expr::Number(number) => Expr::Number(-number),
                other => {
                    Expr::Arithmetic(Expr::Number(0.0).into(), Operator::Subtract, other.into())
                }
            });
        }
        let base = self.atom()?;
        if self.eat("^") {
            let exponent = self.deeper(Self::power)?;
            return Ok(Expr::Arithmetic(base.into(), Operator::Power, exponent.into()));
        }
        Ok(base)
    }

    fn atom(&mut self) -> Parsed {
        if self.eat("(") {
            let inner = self.deeper(Self::any_of)?;
            return self.expect(")").map(|()| inner);
        }
        if let Some(truth) = [true, false].into_iter().find(|truth| self.eat(&truth.to_string())) {
            return Ok(Expr::Truth(truth));
        }
        match self.take(leaf) {
            Some(Expr::Name(name)) if self.eat("(") => self.call(&name),
            Some(leaf) => Ok(leaf),
            None => Err(self.expected("a parameter, a value or a number")),
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        let arguments = self.list(")")?;
        match (name, arguments.as_slice(), Function::named(name)) {
            ("active", [Expr::Name(parameter)], _) => Ok(Expr::Active(parameter.clone())),
            ("active", ..) => Err(SyntaxError("`active` takes one parameter's name".into())),
            (.., Some(function)) => Ok(Expr::Call(function, arguments)),
            (.., None) => {
                let hint = did_you_mean(name, Function::names().chain(["active"]));
                Err(SyntaxError(format!("there is no function `{name}`{hint}")))
            }
        }
    }

    fn list(&mut self, close: &str) -> Parsed<Vec<Expr>> {
        let mut items = vec![self.deeper(Self::any_of)?];
        while self.eat(",") {
            items.push(self.deeper(Self::any_of)?);
        }
        self.expect(close).map(|()| items)
    }

    fn series(
        &mut self,
        joints: [&str; 2],
        part: fn(&mut Self) -> Parsed,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Parsed {
        let mut parts = vec![part(self)?];
        while joints.iter().any(|joint| self.eat(joint)) {
            parts.push(part(self)?);
        }
        Ok(join(parts))
    }

    fn chain(&mut self, operators: &[Operator], part: fn(&mut Self) -> Parsed) -> Parsed {
        let depth = self.depth;
        let mut left = part(self)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator.symbol())) {
            left = Expr::Arithmetic(left.into(), operator, self.deeper(part)?.into());
            self.depth += 1;
        }
        // A chain grows above its first part, which `deeper` cannot see.
        let has_grown = std::mem::replace(&mut self.depth, depth) > depth;
        if has_grown && left.height() > DEEPEST { Err(too_deep()) } else { Ok(left) }
    }

    fn deeper(&mut self, part: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth >= DEEPEST {
            return Err(too_deep());
        }
        self.depth += 1;
        let expr = part(self);
        self.depth -= 1;
        expr
    }

    /// Passes over a symbol or a whole keyword, if it comes next.
    fn eat(&mut self, token: &str) -> bool {
        let is_word = token.starts_with(char::is_alphabetic);
        self.take(terminated(token, not(one_of(|c| is_word && is_name_char(c))))).is_some()
    }

    fn take<T>(
        &mut self,
        parser: impl Parser<&'a str, T, winnow::error::ContextError>,
    ) -> Option<T> {
        let (rest, (_, taken)) = (multispace0, parser).parse_peek(self.rest).ok()?;
        self.rest = rest;
        Some(taken)
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        SyntaxError(match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest:.30}`"),
        })
    }
}
