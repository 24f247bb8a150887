//! A place in a YAML document that can be read as some type, or blamed.

use std::collections::HashSet;
use std::fmt::Display;

use gga_space::did_you_mean;

use super::document::{Document, Kind, Node};
use crate::{Read, ScenarioError, text};

#[derive(Clone)]
pub(crate) struct Field<'a> {
    document: &'a Document<'a>,
    node: &'a Node,
    positions: Vec<usize>,
    /// The keys that lead here, such as `parameters.rinc.default`.
    name: String,
}

/// A map that is read by its keys.
pub(crate) struct Record<'a> {
    whole: Field<'a>,
    entries: Vec<(&'a str, Field<'a>)>,
}

impl<'a> Field<'a> {
    pub fn root(document: &'a Document) -> Self {
        Self { document, node: &document.root, positions: Vec::new(), name: String::new() }
    }

    pub fn error(&self, cause: impl Display) -> ScenarioError {
        let separator = if self.name.is_empty() { "" } else { ": " };
        self.document.error(&self.positions, format!("{}{separator}{cause}", self.name))
    }

    /// Blames this field for the error of a result.
    pub fn check<T>(&self, result: Result<T, impl Display>) -> Read<T> {
        result.map_err(|cause| self.error(cause))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node, Node::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node, Node::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.node, Node::Empty | Node::Scalar(Kind::Null, _))
    }

    /// Its value, if YAML takes it for true or false rather than for text.
    pub fn boolean(&self) -> Option<bool> {
        if let Node::Scalar(Kind::Boolean(truth), _) = self.node { Some(*truth) } else { None }
    }

    /// The scalar, as it was typed.
    pub fn text(&self) -> Read<&'a str> {
        match self.node {
            Node::Scalar(_, text) => Ok(text),
            Node::Empty => Err(self.error("a value is missing")),
            Node::List(_) => Err(self.error("expected one value, not a list")),
            Node::Map(_) => {
                Err(self.error("expected text; put it in quotes if it starts with `{`"))
            }
        }
    }

    pub fn parse<T, E: Display>(&self, parse: impl FnOnce(&'a str) -> Result<T, E>) -> Read<T> {
        self.check(parse(self.text()?))
    }

    pub fn number(&self) -> Read<f64> {
        self.parse(text::number)
    }

    pub fn integer(&self) -> Read<i64> {
        self.text()?.parse().or_else(|_| self.check(text::whole(self.number()?)))
    }

    pub fn truth(&self) -> Read<bool> {
        self.parse(text::truth)
    }

    /// The position of the scalar among these words.
    pub fn one_of(&self, words: &[&str]) -> Read<usize> {
        self.parse(|text| {
            let unknown =
                || format!("`{text}` is not known{}", did_you_mean(text, words.iter().copied()));
            words.iter().position(|word| word.eq_ignore_ascii_case(text)).ok_or_else(unknown)
        })
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> Vec<Field<'a>> {
        match self.node {
            Node::List(nodes) => {
                nodes.iter().enumerate().map(|(i, node)| self.child(i, node)).collect()
            }
            Node::Empty => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    pub fn texts(&self) -> Read<Vec<String>> {
        self.items().iter().map(|item| item.text().map(String::from)).collect()
    }

    /// The entries of a map with keys of the user's choice.
    pub fn entries(&self) -> Read<Vec<(&'a str, Field<'a>)>> {
        let Node::Map(nodes) = self.node else {
            return Err(self.error("expected a map of `key: value` entries"));
        };
        let mut seen = HashSet::new();
        let entry = |(index, [key, value]): (usize, &'a [Node; 2])| {
            let key_field = self.child(2 * index, key);
            let key = key_field.text()?;
            if !seen.insert(key) {
                return Err(key_field.error(format!("`{key}` is given twice; remove one")));
            }
            let name =
                if self.name.is_empty() { key.into() } else { format!("{}.{key}", self.name) };
            Ok((key, Field { name, ..self.child(2 * index + 1, value) }))
        };
        nodes.as_chunks().0.iter().enumerate().map(entry).collect()
    }

    /// A map of which some keys are of interest.
    pub fn open_record(&self) -> Read<Record<'a>> {
        Ok(Record { whole: self.clone(), entries: self.entries()? })
    }

    /// A map that has none but these keys.
    pub fn record(&self, keys: &[&str]) -> Read<Record<'a>> {
        let entries = self.entries()?;
        if let Some(index) = entries.iter().position(|(key, _)| !keys.contains(key)) {
            let key = entries[index].0;
            let hint = match key.split_once(':') {
                Some(_) => "; put a blank after the colon".into(),
                None => did_you_mean(key, keys.iter().copied()),
            };
            return Err(self
                .child(2 * index, self.node)
                .error(format!("unknown key `{key}`{hint}")));
        }
        Ok(Record { whole: self.clone(), entries })
    }

    fn child(&self, position: usize, node: &'a Node) -> Self {
        Self { node, positions: [&self.positions[..], &[position]].concat(), ..self.clone() }
    }
}

impl<'a> Record<'a> {
    pub fn error(&self, cause: impl Display) -> ScenarioError {
        self.whole.error(cause)
    }

    pub fn get(&self, key: &str) -> Option<&Field<'a>> {
        self.entries.iter().find(|(own, _)| *own == key).map(|(_, field)| field)
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Field<'a>) -> Read<T>) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn required(&self, key: &str, example: &str) -> Read<&Field<'a>> {
        self.get(key)
            .ok_or_else(|| self.error(format!("`{key}` is missing; add `{key}: {example}`")))
    }

    /// The one of these keys that is there, and its value.
    pub fn exactly_one(&self, keys: &[&str]) -> Read<(&'a str, &Field<'a>)> {
        let mut present = self.entries.iter().filter(|(key, _)| keys.contains(key));
        match (present.next(), present.next()) {
            (Some((key, field)), None) => Ok((key, field)),
            _ => Err(self.error(format!("give exactly one of: {}", keys.join(", ")))),
        }
    }
}
