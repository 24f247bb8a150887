//! Sorts a solver's options into those to tune, those to offer, and those to leave alone.

use super::example::Example;
use super::help::Entry;
use super::purpose::Purpose;
use super::range;

/// So many are switched on: few enough for a first budget of minutes.
const MOST_STARTERS: usize = 12;
/// The largest seed that a tuning uses.
const LARGEST_SEED: f64 = 2e9;

pub(super) struct Candidate {
    pub entry: Entry,
    /// The entries of its map in the scenario, apart from its flag.
    pub declaration: String,
}

/// Why an option is not offered.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reason {
    Output,
    Limit,
    Correctness,
    Fixed,
    NoRange,
}

#[derive(Default)]
pub(super) struct Candidates {
    /// Those that the help says steer the search. They are switched on.
    pub starters: Vec<Candidate>,
    pub others: Vec<Candidate>,
    pub left_out: Vec<(Reason, String)>,
    /// The arguments that pass a run's seed, if the command lacks them and the solver takes one.
    pub seed: Vec<String>,
}

impl Candidates {
    pub fn among(entries: Vec<Entry>, example: &Example) -> Self {
        let (mut sorted, mut steering) = (Self::default(), Vec::new());
        let has_seed = example.words.iter().any(|word| word.contains("{seed}"));
        for entry in entries {
            let reason = match (Purpose::of(&entry), range::declaration(&entry)) {
                (Purpose::Seed, _) => {
                    if !has_seed && !example.sets(&entry.name) && sorted.seed.is_empty() {
                        sorted.seed = seed_arguments(&entry).unwrap_or_default();
                    }
                    continue;
                }
                _ if entry.default.is_none() && entry.range.is_none() => continue,
                _ if example.sets(&entry.name) => Reason::Fixed,
                (Purpose::Output, _) => Reason::Output,
                (Purpose::Limit, _) => Reason::Limit,
                (Purpose::Correctness, _) => Reason::Correctness,
                (_, None) => Reason::NoRange,
                (purpose, Some(declaration)) => {
                    if purpose == Purpose::Search && entry.default.is_some() {
                        steering.push(entry.name.clone());
                    }
                    sorted.others.push(Candidate { entry, declaration });
                    continue;
                }
            };
            sorted.left_out.push((reason, entry.name));
        }
        // A technique's main option has a shorter name than its details: `elim`, `elimocclim`.
        steering.sort_by_key(String::len);
        steering.truncate(MOST_STARTERS);
        sorted.starters =
            sorted.others.extract_if(.., |own| steering.contains(&own.entry.name)).collect();
        sorted
    }

    /// The form that most of them are written in.
    pub fn usual_flag(&self) -> Option<String> {
        let all = self.starters.iter().chain(&self.others);
        let mut flags: Vec<_> = all.filter_map(|candidate| candidate.entry.flag()).collect();
        flags.sort();
        flags.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map(|same| same[0].clone())
    }
}

fn seed_arguments(entry: &Entry) -> Option<Vec<String>> {
    let is_number = entry.default.as_ref().is_none_or(|text| text.parse::<f64>().is_ok());
    let takes_all = entry.range.is_none_or(|[_, high]| high.at >= LARGEST_SEED);
    let is_the_seed = entry.name.to_lowercase().ends_with("seed") && !entry.kind.contains("bool");
    let flag = entry.flag().filter(|_| is_number && takes_all && is_the_seed)?;
    let flag = flag.replace("{name}", &entry.name).replace("{value}", "{seed}");
    Some(flag.split(' ').map(String::from).collect())
}
