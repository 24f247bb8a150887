//! Conditions and forbidden clauses as users write them. Printing one gives text that parses back.

use std::fmt;

use crate::syntax::is_plain_name;

/// A statement about parameters.
///
/// Logic has three values: anything that reads an inactive parameter is unknown, `unknown or true`
/// is true, `unknown and false` is false, and a statement that ends up unknown does not hold.
#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    /// A parameter; or, compared with a parameter, one of its values.
    Name(String),
    /// A value of a categorical or ordinal parameter.
    Text(String),
    /// A number.
    Number(f64),
    /// True or false.
    Truth(bool),
    /// Whether this parameter is active. Never unknown.
    Active(String),
    /// The opposite.
    Not(Box<Expr>),
    /// All of these.
    And(Vec<Expr>),
    /// Any of these.
    Or(Vec<Expr>),
    /// Two sides compared. An ordinal compares with its own values by their position.
    Compare(Box<Expr>, Comparison, Box<Expr>),
    /// Whether the first equals any in the list.
    In(Box<Expr>, Vec<Expr>),
    /// Arithmetic. A choice that is spelt like a number counts as that number.
    Arithmetic(Box<Expr>, Operator, Box<Expr>),
    /// A function of numbers.
    Call(Function, Vec<Expr>),
}

/// How two sides compare.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// An arithmetic operator. A remainder has the sign of the divisor.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

/// One of the functions that expressions may call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Function(usize);

#[derive(Clone, Copy)]
pub(crate) enum Body {
    OfOne(fn(f64) -> f64),
    OfMany(fn(f64, f64) -> f64),
}

const FUNCTIONS: [(&str, Body); 22] = [
    ("abs", Body::OfOne(f64::abs)),
    ("sqrt", Body::OfOne(f64::sqrt)),
    ("exp", Body::OfOne(f64::exp)),
    ("log", Body::OfOne(f64::ln)),
    ("log2", Body::OfOne(f64::log2)),
    ("log10", Body::OfOne(f64::log10)),
    ("floor", Body::OfOne(f64::floor)),
    ("ceil", Body::OfOne(f64::ceil)),
    ("round", Body::OfOne(f64::round_ties_even)),
    ("trunc", Body::OfOne(f64::trunc)),
    ("cbrt", Body::OfOne(f64::cbrt)),
    ("sin", Body::OfOne(f64::sin)),
    ("cos", Body::OfOne(f64::cos)),
    ("tan", Body::OfOne(f64::tan)),
    ("asin", Body::OfOne(f64::asin)),
    ("acos", Body::OfOne(f64::acos)),
    ("atan", Body::OfOne(f64::atan)),
    ("sinh", Body::OfOne(f64::sinh)),
    ("cosh", Body::OfOne(f64::cosh)),
    ("tanh", Body::OfOne(f64::tanh)),
    ("min", Body::OfMany(f64::min)),
    ("max", Body::OfMany(f64::max)),
];

impl Function {
    /// The function of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        Self::names().position(|known| known == name).map(Self)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        FUNCTIONS.iter().map(|(name, _)| *name)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        FUNCTIONS[self.0].0
    }

    /// Its result, unless it cannot take so many numbers.
    pub fn apply(self, numbers: &[f64]) -> Option<f64> {
        match (self.body(), numbers) {
            (Body::OfOne(apply), &[only]) => Some(apply(only)),
            (Body::OfOne(_), _) => None,
            (Body::OfMany(apply), _) => numbers.iter().copied().reduce(apply),
        }
    }

    pub(crate) fn body(self) -> Body {
        FUNCTIONS[self.0].1
    }
}

impl Comparison {
    /// Every comparison.
    pub const ALL: [Self; 6] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
    ];

    /// How it is written.
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    /// Whether it holds between these two.
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Operator {
    pub(crate) fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "^"][self as usize]
    }

    /// Its result.
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => left - right * (left / right).floor(),
            Self::Power => left.powf(right),
        }
    }
}

impl Expr {
    /// All of these, in the simplest form.
    pub fn all(parts: Vec<Expr>) -> Self {
        Self::joining(parts, Expr::And, true)
    }

    /// Any of these, in the simplest form.
    pub fn any(parts: Vec<Expr>) -> Self {
        Self::joining(parts, Expr::Or, false)
    }

    fn joining(mut parts: Vec<Expr>, join: fn(Vec<Expr>) -> Expr, of_none: bool) -> Self {
        if parts.len() > 1 { join(parts) } else { parts.pop().unwrap_or(Expr::Truth(of_none)) }
    }

    /// The number of levels below the top.
    pub(crate) fn height(&self) -> usize {
        let above = |parts: &[Expr]| parts.iter().map(|part| part.height() + 1).max().unwrap_or(0);
        match self {
            Expr::Not(inner) => inner.height() + 1,
            Expr::And(parts) | Expr::Or(parts) | Expr::Call(_, parts) => above(parts),
            Expr::In(left, list) => above(list).max(left.height() + 1),
            Expr::Compare(left, _, right) | Expr::Arithmetic(left, _, right) => {
                left.height().max(right.height()) + 1
            }
            _ => 0,
        }
    }

    /// How tightly the expression binds; a looser one needs parentheses inside it.
    fn binding(&self) -> u8 {
        match self {
            Expr::Or(_) => 0,
            Expr::And(_) => 1,
            Expr::Not(_) => 2,
            Expr::Compare(..) | Expr::In(..) => 3,
            Expr::Arithmetic(_, Operator::Add | Operator::Subtract, _) => 4,
            Expr::Arithmetic(_, Operator::Power, _) => 7,
            Expr::Arithmetic(..) => 5,
            Expr::Number(number) if *number < 0.0 => 6,
            _ => 8,
        }
    }

    fn inside(&self, binding: u8) -> String {
        if self.binding() < binding { format!("({self})") } else { self.to_string() }
    }
}

fn joined(parts: &[Expr], separator: &str, binding: u8) -> String {
    parts.iter().map(|part| part.inside(binding)).collect::<Vec<_>>().join(separator)
}

fn quoted(text: &str, mark: &str) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &mark.repeat(2)))
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.binding();
        match self {
            Expr::Name(name) if is_plain_name(name) => write!(f, "{name}"),
            Expr::Name(name) => write!(f, "{}", quoted(name, "`")),
            Expr::Text(text) => write!(f, "{}", quoted(text, "\"")),
            Expr::Number(number) => write!(f, "{number}"),
            Expr::Truth(truth) => write!(f, "{truth}"),
            Expr::Active(name) => write!(f, "active({})", Expr::Name(name.clone())),
            Expr::Not(inner) => write!(f, "not {}", inner.inside(own)),
            Expr::And(parts) => write!(f, "{}", joined(parts, " and ", own + 1)),
            Expr::Or(parts) => write!(f, "{}", joined(parts, " or ", own + 1)),
            Expr::Compare(left, how, right) => {
                write!(f, "{} {} {}", left.inside(own + 1), how.symbol(), right.inside(own + 1))
            }
            Expr::In(left, list) => {
                write!(f, "{} in [{}]", left.inside(own + 1), joined(list, ", ", 0))
            }
            Expr::Arithmetic(left, Operator::Power, right) => {
                write!(f, "{} ^ {}", left.inside(own + 1), right.inside(own))
            }
            Expr::Arithmetic(left, operator, right) => {
                write!(f, "{} {} {}", left.inside(own), operator.symbol(), right.inside(own + 1))
            }
            Expr::Call(function, arguments) => {
                write!(f, "{}({})", function.name(), joined(arguments, ", ", 0))
            }
        }
    }
}
