//! A YAML file as a tree of text. The only module that knows the YAML library.
//!
//! The library has no way to ask for a scalar's spelling and its kind at once, and it knows a
//! node's line only while it reports an error there. So the file is read once for its shape, again
//! for its spellings (`010` and `1.10` must stay as typed), and once more to place a mistake.

use std::fmt;
use std::path::Path;

use serde::de::{self, Deserialize, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::ScenarioError;
use crate::text::{NO_BREAK, Source};

/// The library takes quadratic time over open brackets before it refuses them itself.
const MOST_OPEN_BRACKETS: usize = 1000;

#[derive(Debug, Clone)]
pub(crate) enum Node {
    Empty,
    Scalar(Kind, String),
    List(Vec<Node>),
    /// Keys and values in turn, so that a path of positions can lead to either.
    Map(Vec<Node>),
}

/// What YAML takes a scalar for, where that matters to anyone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Boolean(bool),
    Null,
    Other,
}

pub(crate) struct Document<'a> {
    source: &'a Source,
    pub root: Node,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, ScenarioError> {
        let Source { path, text } = source;
        let step = |open: usize, byte| match byte {
            b'[' | b'{' => (open < MOST_OPEN_BRACKETS).then_some(open + 1),
            b']' | b'}' => Some(open.saturating_sub(1)),
            _ => Some(open),
        };
        if text.bytes().try_fold(0, step).is_none() {
            return Err(
                source.error(format!("it has more than {MOST_OPEN_BRACKETS} open brackets"))
            );
        }
        let spelt = |mut root: Node| {
            Spelling(&mut root).deserialize(serde_yaml::Deserializer::from_str(text)).map(|()| root)
        };
        match serde_yaml::from_str(text).and_then(spelt) {
            Ok(root) => Ok(Self { source, root }),
            Err(error) => Err(syntax_error(path, text, &error)),
        }
    }

    /// An error at the node that these positions lead to.
    pub fn error(&self, positions: &[usize], cause: impl fmt::Display) -> ScenarioError {
        let found =
            Search(positions).deserialize(serde_yaml::Deserializer::from_str(&self.source.text));
        match found.err().and_then(|error| error.location()).filter(|_| !positions.is_empty()) {
            Some(place) => self.source.line(place.line()).error(cause),
            None => self.source.error(cause),
        }
    }
}

fn syntax_error(path: &Path, text: &str, error: &serde_yaml::Error) -> ScenarioError {
    let Some(place) = error.location() else { return ScenarioError::in_file(path, error) };
    let line = text.lines().nth(place.line() - 1).unwrap_or_default();
    let hint = if text.lines().take(place.line()).any(|line| line.contains(NO_BREAK)) {
        "there are no-break spaces on this line or above; replace them with plain ones"
    } else if line.starts_with([' ', '\t']) && line.trim_start_matches(' ').starts_with('\t') {
        "indent with spaces, as YAML allows no tabs there"
    } else if line.contains('\\') && line.contains('"') {
        "put text with backslashes in single quotes"
    } else {
        "check the indentation and brackets, and put quotes around text that holds `{`, `[` or `: `"
    };
    ScenarioError::at_line(path, text, place.line(), format!("{error}; {hint}"))
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Shape)
    }
}

/// Reads a node with its scalars left blank.
struct Shape;

macro_rules! blank_scalars {
    ($($method:ident($kind:ty)),*) => {$(
        fn $method<E>(self, _: $kind) -> Result<Node, E> {
            Ok(Node::Scalar(Kind::Other, String::new()))
        }
    )*};
}

impl<'de> Visitor<'de> for Shape {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that does not start with `!`, unless it is in quotes")
    }

    blank_scalars!(visit_i64(i64), visit_u64(u64), visit_i128(i128));
    blank_scalars!(visit_u128(u128), visit_f64(f64), visit_str(&str));

    fn visit_bool<E>(self, truth: bool) -> Result<Node, E> {
        Ok(Node::Scalar(Kind::Boolean(truth), String::new()))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Empty)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Empty)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut nodes = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            nodes.extend([key, value]);
        }
        Ok(Node::Map(nodes))
    }
}

/// Fills in the scalars of a node whose shape is known.
struct Spelling<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Node::List(nodes) | Node::Map(nodes) => deserializer.deserialize_any(Children(nodes)),
            Node::Scalar(_, text) => String::deserialize(deserializer).map(|spelt| *text = spelt),
            // `null` may be the name of a choice. A file with nothing in it has no scalar at all.
            Node::Empty => {
                let spelt = String::deserialize(deserializer).ok().filter(|text| !text.is_empty());
                *self.0 = spelt.map_or(Node::Empty, |text| Node::Scalar(Kind::Null, text));
                Ok(())
            }
        }
    }
}

struct Children<'a>(&'a mut [Node]);

impl<'de> Visitor<'de> for Children<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.0.iter_mut().try_for_each(|node| list.next_element_seed(Spelling(node)).map(drop))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.0.as_chunks_mut().0.iter_mut().try_for_each(|[key, value]| {
            map.next_entry_seed(Spelling(key), Spelling(value)).map(drop)
        })
    }
}

/// Walks down these positions and fails on arrival, which makes the library tell the line.
struct Search<'a>(&'a [usize]);

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("nothing")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (&position, rest) = self.0.split_first().ok_or(de::Error::custom("here"))?;
        (0..position).try_for_each(|_| list.next_element::<IgnoredAny>().map(drop))?;
        list.next_element_seed(Search(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (&position, rest) = self.0.split_first().ok_or(de::Error::custom("here"))?;
        (0..position / 2).try_for_each(|_| map.next_entry::<IgnoredAny, IgnoredAny>().map(drop))?;
        if position % 2 == 0 {
            return map.next_key_seed(Search(rest)).map(drop);
        }
        map.next_key::<IgnoredAny>()?;
        map.next_value_seed(Search(rest))
    }
}
