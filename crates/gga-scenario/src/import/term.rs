//! The syntax of expressions in R, in SMAC's forbidden clauses and in PyDGGA's constraints.
//!
//! They differ in a few spellings only, so one reader takes all three. As in R, an operator is a
//! call like any other.

use winnow::ascii::float;
use winnow::combinator::{alt, delimited, preceded, repeat};
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_while};

/// Our own syntax must be able to say the same within its limit.
const DEEPEST: usize = 45;
const NEGATION: u8 = 3;
const ORDERING: u8 = 5;
const SIGN: u8 = 10;

/// Each spelling, its meaning and how tightly it binds. A spelling comes before its beginnings.
const OPERATORS: [(&str, &str, u8); 24] = [
    ("||", "|", 1),
    ("|", "|", 1),
    ("or", "|", 1),
    ("&&", "&", 2),
    ("&", "&", 2),
    ("and", "&", 2),
    ("==", "==", 4),
    ("!=", "!=", 4),
    ("<=", "<=", 5),
    (">=", ">=", 5),
    ("<", "<", 5),
    (">", ">", 5),
    ("in", "%in%", 5),
    ("+", "+", 6),
    ("-", "-", 6),
    ("**", "^", 11),
    ("*", "*", 7),
    ("/", "/", 7),
    ("%in%", "%in%", 8),
    ("%/%", "%/%", 8),
    ("%%", "%", 8),
    ("%", "%", 7),
    (":", ":", 9),
    ("^", "^", 11),
];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Term {
    Number(f64),
    Text(String),
    Name(String),
    Call(String, Vec<Term>),
}

impl Term {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut reader = Reader { rest: text, depth: 0 };
        let term = reader.term(0)?;
        match reader.rest.trim() {
            "" => Ok(term),
            rest if rest.starts_with('=') => Err("write `==` to compare".into()),
            _ => Err(reader.expected("an operator")),
        }
    }

    pub fn call(function: &str, arguments: impl Into<Vec<Term>>) -> Self {
        Term::Call(function.into(), arguments.into())
    }

    fn height(&self) -> usize {
        let Term::Call(_, arguments) = self else { return 0 };
        1 + arguments.iter().map(Term::height).max().unwrap_or(0)
    }
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '.' || c == '_'
}

fn string(mark: char) -> impl FnMut(&mut &str) -> winnow::Result<String> {
    move |input| {
        let escaped = preceded('\\', any).map(|c| {
            if c == 'n' {
                '\n'
            } else if c == 't' {
                '\t'
            } else {
                c
            }
        });
        delimited(mark, repeat(0.., alt((escaped, none_of(mark)))), mark).parse_next(input)
    }
}

/// A word is a number if all of it reads as one, so `2opt` and `inf` are names.
fn leaf(input: &mut &str) -> winnow::Result<Term> {
    let boundary = winnow::combinator::not(one_of(is_name_char));
    let number =
        (float.verify(|number: &f64| number.is_finite()), take_while(0..=1, 'L'), boundary);
    alt((
        number.map(|(number, ..)| Term::Number(number)),
        take_while(1.., is_name_char).map(|name: &str| Term::Name(name.into())),
        delimited('`', take_till(1.., '`'), '`').map(|name: &str| Term::Name(name.into())),
        alt((string('"'), string('\''))).map(Term::Text),
    ))
    .parse_next(input)
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Reader<'_> {
    /// An expression whose operators bind at least this tightly.
    fn term(&mut self, binding: u8) -> Result<Term, String> {
        let too_deep = || Err(format!("it is nested more than {DEEPEST} deep"));
        self.depth += 1;
        if self.depth > DEEPEST {
            return too_deep();
        }
        let mut left = self.operand()?;
        let (mut height, mut last) = (left.height(), 0);
        while let Some((spelling, meaning, own)) = self.operator().filter(|next| next.2 >= binding)
        {
            self.eat(spelling);
            let right = self.term(if meaning == "^" { SIGN } else { own + 1 })?;
            height = height.max(right.height() + 1);
            left = match left {
                _ if own == ORDERING && last == ORDERING => {
                    return Err("write `a < b and b < c` for `a < b < c`".into());
                }
                Term::Call(same, mut parts) if same == meaning && own < NEGATION => {
                    parts.push(right);
                    Term::Call(same, parts)
                }
                left => {
                    let joined = Term::call(meaning, [left, right]);
                    height = joined.height();
                    joined
                }
            };
            if height > DEEPEST {
                return too_deep();
            }
            last = own;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term, String> {
        if self.eat("!") || self.eat("not") {
            return Ok(Term::call("!", [self.term(NEGATION)?]));
        } else if self.eat("+") {
            return self.term(SIGN);
        } else if self.eat("-") {
            return Ok(match self.term(SIGN)? {
                Term::Number(number) => Term::Number(-number),
                other => Term::call("-", [Term::Number(0.0), other]),
            });
        } else if self.eat("[") {
            return Ok(Term::call("c", self.list("]")?));
        } else if self.eat("(") {
            let mut items = self.list(")")?;
            return Ok(if items.len() == 1 { items.remove(0) } else { Term::call("c", items) });
        }
        let found = leaf.parse_peek(self.rest.trim_start());
        let (rest, term) = found.map_err(|_| self.expected("a name, a number or a string"))?;
        self.rest = rest;
        match term {
            Term::Name(function) if self.eat("(") => Ok(Term::Call(function, self.list(")")?)),
            term => Ok(term),
        }
    }

    fn list(&mut self, close: &str) -> Result<Vec<Term>, String> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`{close}`")));
            }
            items.push(self.term(0)?);
        }
        Ok(items)
    }

    fn operator(&self) -> Option<(&'static str, &'static str, u8)> {
        OPERATORS.into_iter().find(|(spelling, ..)| self.after(spelling).is_some())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.after(token).map(|length| self.rest = &self.rest[self.rest.len() - length..]).is_some()
    }

    /// How much is left after a symbol or a whole word, if that comes next.
    fn after(&self, token: &str) -> Option<usize> {
        let rest = self.rest.trim_start().strip_prefix(token)?;
        (!(token.starts_with(is_name_char) && rest.starts_with(is_name_char))).then_some(rest.len())
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest:.30}`"),
        }
    }
}
