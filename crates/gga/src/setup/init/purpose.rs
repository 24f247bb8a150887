//! What an option is for, going by the words of its name and description.

use std::sync::LazyLock;

use regex::RegexSet;

use super::help::Entry;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Seed,
    /// Only what is printed or written.
    Output,
    /// When the solver gives up, or how much of the machine it takes.
    Limit,
    /// Whether the answer is exact or checked.
    Correctness,
    /// How the solver searches.
    Search,
    Unknown,
}

/// The first that matches decides, so a doubt counts against tuning an option.
const SIGNS: [(Purpose, &str); 5] = [
    (Purpose::Seed, r"^\S*seed"),
    (
        Purpose::Output,
        r"verbos|^verb\b|quiet|silent|print|report|profil|statistic|\bstats\b|colou?r(s|ed)\b|proof|witness|output|message|debug|trace|display|progress|^log|\blog(s|ging|file)?\b|\b(help|version|write|dump|show|format|file)",
    ),
    (
        Purpose::Limit,
        r"time|\bcpu|\bsec(ond)?s\b|[mg]iga?bytes|megabytes|\b[mg]i?b\b|thread|\b(cores|jobs|workers)\b|parallel|cutoff|budget|deadline|\b(stop|abort|give up|terminate)|(lim|max).*(memory|\bmem\b|nodes|iter|conflicts|decisions|\bsolutions|models|steps|flips|tries|generations|eval|epochs)|\b(mem|node|iter|conflict|decision|solution|step)\w*[ _-]?(lim|max)|number of (iterations|generations|solutions|models|epochs)",
    ),
    (
        Purpose::Correctness,
        r"check|verif|validat|toleran|tol\b|gap|epsilon|\beps\b|precision|accura|unsafe|unsound|incomplete|inexact|\bexact|approximat|incorrect|wrong|\bstrict|ignore|\bskip|assum|experimental|dry.?run|relax",
    ),
    (
        Purpose::Search,
        r"restart|decay|phase|polarity|heuristic|branching|conflict clause|backtrack|vsids|^score|variable elimination|preprocess|presolve|probing|\bcuts\b|pivot|mutation|crossover|temperature|cooling|tabu|noise|smoothing|random (flip|walk)|^reduce",
    ),
];

static PATTERNS: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(SIGNS.map(|(_, pattern)| pattern)).expect("they are valid"));

impl Purpose {
    pub fn of(entry: &Entry) -> Self {
        let words = format!("{} {}", entry.name.replace('_', "-"), entry.description);
        let first = PATTERNS.matches(&words.to_lowercase()).into_iter().next();
        first.map_or(Self::Unknown, |index| SIGNS[index].0)
    }
}
