//! Reads the options out of a help text, in the styles of MiniSat, CaDiCaL, GNU, argparse and clap.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

const NUMBER: &str = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?";
/// A value that needs no quotes in YAML.
const WORD: &str = r"[A-Za-z0-9][A-Za-z0-9_.+-]*";

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {$(
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!($pattern)).expect("it is valid"));
    )*};
}

patterns! {
    COLOUR = r"\x1b\[[0-9;]*m";
    OPTION = r"^(?:-[A-Za-z](?: \S+)?, +)?(--?)(\[no-\])?([A-Za-z][A-Za-z0-9_.-]*)(.*)";
    NEGATION = r"^(?:,| \|| /) +(--?no-{WORD})";
    VALUE = r"^(?: *(=) *(\S+)| (<[^>]*>|\{{[^}}]*\}}|[A-Z][A-Z_]*\b|(?:arg|int|float)\b))";
    RANGE = r"([\[(])? *({NUMBER}|imin|-inf) *\.\.=? *({NUMBER}|imax|inf) *([\])])?";
    DEFAULT = r#"(?i)(?:[\[(] *default\b *[:=]?|\bdefault *[:=]|\bdefaults? (?:is|to) |\(=) *['"]?(-?{WORD})['"]? *[\])]?"#;
    LAST_BRACKET = r"\[(-?{WORD})\]$";
    CHOICES = r"^[<{{\[(]?({WORD}(?:[,|]{WORD})+)[>}}\])]?$";
    POSSIBLE = r"\[possible values: ({WORD}(?:, {WORD})+)\]";
}

/// One option.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Entry {
    /// `-` or `--`.
    pub dashes: String,
    pub name: String,
    /// The whole flag that turns it off, if it is a pair like `-luby, -no-luby`.
    pub negation: Option<String>,
    /// `=` or a blank, if it takes a value.
    pub separator: Option<char>,
    /// What stands for the value: `<double>`, `bool`, `N`.
    pub kind: String,
    pub range: Option<[End; 2]>,
    pub choices: Vec<String>,
    pub default: Option<String>,
    /// Whether any of its numbers is written with a decimal point.
    pub has_point: bool,
    pub description: String,
}

/// An end of a stated range, which may be infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct End {
    pub at: f64,
    pub is_open: bool,
}

impl Entry {
    /// How it is written, as a scenario's `flag`.
    pub fn flag(&self) -> Option<String> {
        Some(format!("{}{{name}}{}{{value}}", self.dashes, self.separator?))
    }
}

/// The options of a help text, each name once.
pub(super) fn entries(help: &str) -> Vec<Entry> {
    let (mut paragraphs, mut open) = (Vec::<String>::new(), None);
    for line in COLOUR.replace_all(help, "").lines().filter(|line| !line.trim().is_empty()) {
        let (text, indent) = (line.trim(), line.len() - line.trim_start().len());
        // clap indents a long option by four more than one that has a short form too.
        if OPTION.is_match(text) && open.is_none_or(|open| indent <= open + 4) {
            paragraphs.push(text.into());
            open = Some(indent);
        } else if let Some(last) = paragraphs.last_mut()
            && open.is_some_and(|open| indent > open)
        {
            last.extend(["  ", text]);
        } else {
            open = None;
        }
    }
    let mut seen = HashSet::new();
    let entries = paragraphs.iter().filter_map(|paragraph| entry(paragraph));
    entries.filter(|entry| seen.insert(entry.name.clone())).collect()
}

fn entry(paragraph: &str) -> Option<Entry> {
    let option = OPTION.captures(paragraph)?;
    let (dashes, name) = (option[1].to_owned(), option[3].to_owned());
    let mut rest = option[4].to_owned();
    let negation = match option.get(2) {
        Some(_) => Some(format!("{dashes}no-{name}")),
        None => take(&NEGATION, &mut rest).map(|[flag]| flag),
    };
    let value: Option<[String; 3]> = take(&VALUE, &mut rest);
    let separator = value.as_ref().map(|[sign, ..]| if sign.is_empty() { ' ' } else { '=' });
    let mut kind = value.map(|[_, joined, apart]| joined + &apart).unwrap_or_default();
    let range: Option<[String; 4]> = take(&RANGE, &mut kind).or_else(|| take(&RANGE, &mut rest));
    let choices = take(&CHOICES, &mut kind).or_else(|| take(&POSSIBLE, &mut rest));
    let default = take(&DEFAULT, &mut rest).or_else(|| take(&LAST_BRACKET, &mut rest));
    let default = default.map(|[text]| text.trim_end_matches('.').to_owned());
    let has_point = range.iter().flatten().chain(&default).any(|text| text.contains('.'));
    Some(Entry {
        dashes,
        name,
        negation,
        separator,
        kind,
        range: range.map(|[opening, low, high, closing]| {
            // `(1..10)` is an aside in prose; only MiniSat, which pads its ranges, means it.
            let is_exact = paragraph.contains(" .. ");
            let end = |text: &str, far, is_open| End { at: text.parse().unwrap_or(far), is_open };
            [
                end(&low, f64::NEG_INFINITY, is_exact && opening == "("),
                end(&high, f64::INFINITY, is_exact && closing == ")"),
            ]
        }),
        choices: choices.map_or(Vec::new(), |[list]| {
            let mut seen = HashSet::new();
            let words = list.split([',', '|']).map(str::trim);
            words.filter(|word| seen.insert(*word)).map(String::from).collect()
        }),
        default,
        has_point,
        description: rest.split_whitespace().collect::<Vec<_>>().join(" "),
    })
}

/// Cuts the first match out of the text, and returns its groups.
fn take<const N: usize>(pattern: &Regex, text: &mut String) -> Option<[String; N]> {
    let found = pattern.captures(text)?;
    let groups =
        std::array::from_fn(|index| found.get(index + 1).map_or("", |g| g.as_str()).into());
    text.replace_range(found.get_match().range(), " ");
    Some(groups)
}
