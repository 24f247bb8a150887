//! What is known of an online tuning.

use std::sync::Arc;

/// A configuration: the active parameters' names and values.
pub type Values = Vec<(Arc<str>, Arc<str>)>;

/// An online tuning so far.
#[derive(Debug, Clone, Default)]
pub struct Stream {
    /// What the page calls it.
    pub name: String,
    /// How it was set up, for the page's foot: a label and a text each.
    pub setup: Vec<(&'static str, String)>,
    /// The instances, in order.
    pub answers: Vec<Answered>,
    /// The champions, in order.
    pub reigns: Vec<Reign>,
    /// The configuration that the tuner had to beat, if there was one.
    pub floor: Option<Values>,
}

/// What became of one instance.
#[derive(Debug, Clone, Default)]
pub struct Answered {
    /// Its place in the stream, from 1.
    pub number: u64,
    /// Its name.
    pub instance: String,
    /// As the log spells it, such as `solved`.
    pub status: Arc<str>,
    /// The winner's time; without one, that of the longest run.
    pub seconds: f64,
    /// The number that the winner reported.
    pub value: Option<f64>,
    /// The winner's seed.
    pub seed: Option<u64>,
    /// The winner's configuration.
    pub winner: Option<Values>,
    /// All who raced. There are none if the instance was missing.
    pub racers: Vec<Racer>,
}

/// One run in a race.
#[derive(Debug, Clone)]
pub struct Racer {
    /// `floor`, `champion` or `challenger`.
    pub role: Arc<str>,
    /// `won`, `lost`, or how it failed.
    pub result: Arc<str>,
}

/// A time in which one configuration was the tuner's choice.
#[derive(Debug, Clone)]
pub struct Reign {
    /// It began after the instance of this number.
    pub after: u64,
    /// The champion.
    pub configuration: Values,
}

pub(crate) fn value_of<'a>(values: &'a Values, name: &str) -> Option<&'a str> {
    values.iter().find(|(own, _)| **own == *name).map(|(_, value)| &**value)
}

/// Every name in these configurations, in the order in which they first come.
pub(crate) fn names<'a>(configurations: impl Iterator<Item = &'a Values>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    configurations.flatten().map(|(name, _)| &**name).filter(|name| seen.insert(*name)).collect()
}
