//! The `key = value` settings of another tool's scenario, sorted by what we do with each key.

use std::collections::HashMap;

use gga_space::did_you_mean;

use crate::Read;
use crate::format::key_of;
use crate::parameters::listing;
use crate::text::{self, Line, Source, before_a_comment, unquoted};
use crate::units::LONGEST;

/// A tool's keys. Case, `-` and `_` make no difference in them.
pub(super) struct Keys {
    pub tool: &'static str,
    /// For each key that we honour: its name and its other spellings, separated by blanks.
    pub honoured: &'static [&'static str],
    /// Those that only steer the tool's own search or logs, separated by blanks.
    pub passed_over: &'static str,
    /// Those that we cannot honour, each with the reason.
    pub refused: &'static [(&'static str, &'static str)],
}

pub(super) struct Settings<'a> {
    pub source: &'a Source,
    keys: &'static Keys,
    values: HashMap<&'static str, (String, Line<'a>)>,
    passed_over: Vec<String>,
    unknown: Vec<String>,
    refusals: Vec<(Line<'a>, String)>,
}

fn is_among(key: &str, spellings: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|c| !b"-_".contains(c)).map(|c| c.to_ascii_lowercase())
    }
    spellings.split_whitespace().any(|spelling| letters(spelling).eq(letters(key)))
}

impl Keys {
    pub fn knows(&self, key: &str) -> bool {
        self.matters(key) || is_among(key, self.passed_over)
    }

    /// Whether its value has to be understood.
    pub fn matters(&self, key: &str) -> bool {
        self.honoured
            .iter()
            .chain(self.refused.iter().map(|(keys, _)| keys))
            .any(|all| is_among(key, all))
    }
}

impl<'a> Settings<'a> {
    pub fn new(source: &'a Source, keys: &'static Keys) -> Self {
        let (values, passed_over, unknown, refusals) = Default::default();
        Self { source, keys, values, passed_over, unknown, refusals }
    }

    /// Reads lines of the form `key = value`, `key: value` or `key value`.
    pub fn plain(source: &'a Source, keys: &'static Keys) -> Read<Self> {
        let mut settings = Self::new(source, keys);
        for line in source.lines().filter(|line| !line.text.starts_with(['#', '!'])) {
            let key = key_of(line.text);
            let rest = before_a_comment(&line.text[key.len()..]).trim();
            let value = rest.strip_prefix(['=', ':']);
            if key.is_empty() || (value.is_none() && !keys.knows(key)) {
                return Err(line.error("expected `key = value`"));
            }
            settings.set(key, value.unwrap_or(rest).trim().into(), line)?;
        }
        Ok(settings)
    }

    /// A later value replaces an earlier one. An empty one is as good as none.
    pub fn set(&mut self, key: &str, value: String, line: Line<'a>) -> Read<()> {
        let Keys { honoured, passed_over, refused, .. } = self.keys;
        if let Some(spellings) = honoured.iter().find(|spellings| is_among(key, spellings)) {
            self.values.insert(key_of(spellings), (value, line));
        } else if let Some((_, why)) = refused.iter().find(|(keys, _)| is_among(key, keys)) {
            if !["", "0", "false", "none"].contains(&value.to_lowercase().as_str()) {
                self.refusals.push((line, format!("`{key}` cannot be honoured: {why}")));
            }
        } else if is_among(key, passed_over) {
            self.passed_over.push(key.into());
        } else {
            // Tools have many more keys than we list, but a near miss is a slip of the finger.
            let known = honoured.iter().flat_map(|spellings| spellings.split_whitespace());
            let mut near = known.filter(|own| own.len() > 5 && key.len().abs_diff(own.len()) < 2);
            if let Some(meant) = near.find(|own| strsim::osa_distance(own, key) == 1) {
                return Err(
                    line.error(format!("unknown key `{key}`{}", did_you_mean(key, [meant])))
                );
            }
            self.unknown.push(key.into());
        }
        Ok(())
    }

    /// Notes a reason why the scenario cannot be run, though its parameters can still be read.
    pub fn refuse(&mut self, line: Line<'a>, cause: String) {
        self.refusals.push((line, cause));
    }

    /// The notices on keys that are not used; or else the first refusal.
    pub fn accept(&self) -> Read<Vec<String>> {
        if let Some((line, cause)) = self.refusals.first() {
            return Err(line.error(cause));
        }
        let tool = self.keys.tool;
        let steering = listing(
            &format!("passed over, as they only steer {tool}'s own search:"),
            &self.passed_over,
        );
        let unknown = listing(
            &format!("passed over, as they are not known as keys of {tool}:"),
            &self.unknown,
        );
        Ok(steering.into_iter().chain(unknown).collect())
    }

    pub fn is_given(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    /// The value as it was typed, on its line.
    pub fn raw(&self, key: &str) -> Option<Line<'_>> {
        let (value, line) = self.values.get(key)?;
        Some(line.with(value)).filter(|value| !value.text.is_empty())
    }

    /// The value without any quotes around it.
    pub fn get(&self, key: &str) -> Option<Line<'_>> {
        self.raw(key).map(|value| value.with(unquoted(value.text).unwrap_or(value.text)))
    }

    pub fn required(&self, key: &str) -> Read<Line<'_>> {
        self.get(key).ok_or_else(|| self.source.error(format!("`{key}` is missing")))
    }

    pub fn parse<T>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Read<Option<T>> {
        let blame =
            |value: Line| parse(value.text).map_err(|cause| value.error(format!("{key}: {cause}")));
        self.get(key).map(blame).transpose()
    }

    pub fn truth(&self, key: &str) -> Read<Option<bool>> {
        self.parse(key, text::truth)
    }

    /// A number above 0. Tools write 0, or something endless, for no limit.
    pub fn limit(&self, key: &str) -> Read<Option<f64>> {
        let number = self.parse(key, |value| match value.to_lowercase().as_str() {
            "inf" | "infinity" | "max" | "none" => Ok(0.0),
            _ if value.starts_with('-') => Err(format!("{value} is below 0")),
            _ => text::number(value),
        })?;
        Ok(number.filter(|&number| number > 0.0 && number <= LONGEST))
    }

    pub fn count(&self, key: &str) -> Read<Option<u64>> {
        Ok(self.limit(key)?.map(|number| number.ceil() as u64))
    }

    pub fn seed(&self, key: &str) -> Read<Option<u64>> {
        self.parse(key, |value| Ok(text::whole(text::number(value)?)?.unsigned_abs()))
    }
}
