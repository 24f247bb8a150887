//! What is known of each configuration's answers, and which run would tell more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gga_process::Answering;
use gga_race::{Answer, Case, Ledger, Outcome, Run, Status};
use gga_space::{Configuration, Space};

use super::inquiry::Inquiry;
use crate::culprits::Culprit;

/// A configuration is examined until so many of its answers of each kind are confirmed.
const ENOUGH_CONFIRMED: usize = 4;
/// A default that has been called so often in vain is too slow to be worth asking as a routine.
const MOST_SILENCES: usize = 2;

/// A run that is called for.
pub(super) type Errand = (Configuration, Case);

pub(crate) struct Dossier {
    pub ledger: Ledger,
    pub(super) space: Arc<Space>,
    pub(super) inquiry: Inquiry,
    index: Index,
    has_wrong_runs: bool,
    silences_of_default: usize,
}

/// Ways to the ledger's runs.
#[derive(Default)]
struct Index {
    /// For a configuration and an instance on which it has had its chance: whether it succeeded.
    attempts: HashMap<(Configuration, usize), bool>,
    /// The positions of each configuration's runs that have an answer.
    answers: HashMap<Configuration, Vec<usize>>,
    /// The positions of the runs that have given each kind of answer.
    by_kind: BTreeMap<Option<&'static str>, Vec<usize>>,
}

impl Index {
    fn of(runs: &[Run]) -> Self {
        let mut index = Self::default();
        index
            .attempts
            .reserve(runs.iter().filter(|run| run.outcome.status != Status::Capped).count());
        index.answers.reserve(runs.iter().filter(|run| run.outcome.answer.is_some()).count());
        runs.iter().enumerate().for_each(|(position, run)| index.add(position, run));
        index
    }

    fn add(&mut self, position: usize, run @ Run { job, outcome }: &Run) {
        if outcome.status != Status::Capped {
            *self.attempts.entry((job.configuration.clone(), job.case.instance)).or_default() |=
                outcome.status == Status::Solved;
        }
        if outcome.answer.is_some() {
            self.answers.entry(job.configuration.clone()).or_default().push(position);
            self.by_kind.entry(kind(run)).or_default().push(position);
        }
    }
}

impl Dossier {
    /// A dossier of these runs, and the positions of those among them that others refute.
    pub(super) fn of(space: Arc<Space>, tolerance: f64, runs: Vec<Run>) -> (Self, Vec<usize>) {
        let index = Index::of(&runs);
        let (ledger, refuted) = Ledger::of(space.default_configuration().clone(), tolerance, runs);
        let is_wrong = |&position: &usize| ledger.runs()[position].outcome.status == Status::Wrong;
        let open: Vec<_> = (0..ledger.runs().len()).filter(is_wrong).collect();
        let has_wrong_runs = !open.is_empty();
        let inquiry = Inquiry { open, culprits: Vec::new() };
        (Self { ledger, space, inquiry, index, has_wrong_runs, silences_of_default: 0 }, refuted)
    }

    /// The values that have been shown to cause wrong answers.
    pub fn culprits(&self) -> &[Culprit] {
        &self.inquiry.culprits
    }

    /// Returns the positions of the runs that it refutes, like [`Ledger::add`].
    pub(super) fn add(&mut self, run: Run) -> Vec<usize> {
        let (position, status) = (self.ledger.runs().len(), run.outcome.status);
        self.index.add(position, &run);
        let refuted = self.ledger.add(run);
        for &wrong in refuted.iter().chain((status == Status::Wrong).then_some(&position)) {
            self.has_wrong_runs = true;
            if !self.has_a_culprit(&self.ledger.runs()[wrong].job.configuration) {
                self.inquiry.open.push(wrong);
            }
        }
        refuted
    }

    /// No errand is asked for twice, even if the budget has cut it short.
    pub(super) fn close_errand(&mut self, Run { job, outcome }: &Run) {
        self.index.attempts.entry((job.configuration.clone(), job.case.instance)).or_default();
        self.silences_of_default +=
            usize::from(job.configuration == *self.default() && outcome.status != Status::Solved);
    }

    /// Whether no run has given an answer, right or wrong.
    pub(super) fn is_empty(&self) -> bool {
        self.index.answers.is_empty() && !self.has_wrong_runs
    }

    /// Whether it has given a wrong answer, or has values that are known to cause one.
    pub(super) fn is_barred(&self, configuration: &Configuration) -> bool {
        self.ledger.is_disqualified(configuration) || self.has_a_culprit(configuration)
    }

    fn has_a_culprit(&self, configuration: &Configuration) -> bool {
        self.culprits().iter().any(|culprit| culprit.covers(configuration))
    }

    /// A run as a tuner should see it: nothing that a barred configuration does is a success. The
    /// default keeps its times, as the yardstick.
    pub(super) fn lesson(&self, run: &Run) -> Run {
        let configuration = &run.job.configuration;
        let is_void = self.is_barred(configuration) && configuration != self.default();
        let Outcome { status, seconds, value, .. } = run.outcome;
        let status = if is_void { Status::Wrong } else { status };
        Run { job: run.job.clone(), outcome: Outcome { value, ..Outcome::new(status, seconds) } }
    }

    /// All runs, for a tuner that starts again.
    pub(super) fn lessons(&self) -> Vec<Run> {
        self.ledger.runs().iter().map(|run| self.lesson(run)).collect()
    }

    /// A run that may settle differing answers: the default's on that instance, or else one that
    /// shows whether a party is wrong elsewhere.
    pub(super) fn arbitration(&self) -> Option<Errand> {
        self.disputes().into_iter().find_map(|runs| {
            let mut heard = HashSet::default();
            let mut parties = runs.iter().filter(|run| heard.insert(kind(run)));
            (self.call_the_default(runs[0].job.case))
                .or_else(|| parties.find_map(|run| self.examination(&run.job.configuration)))
        })
    }

    /// A run that lets one more of a configuration's answers be compared, if it needs more. Each
    /// kind counts apart, as a setting that always says UNSAT is right wherever that is so.
    pub(super) fn examination(&self, suspect: &Configuration) -> Option<Errand> {
        let own: Vec<&Run> = self.answers_of(suspect).collect();
        if suspect == self.default() || self.is_barred(suspect) || own.is_empty() {
            return None;
        }
        if let Some(case) = self.challenge(suspect) {
            return Some((suspect.clone(), case));
        }
        let references: Vec<&Run> = self.ledger.references().collect();
        let kinds: BTreeSet<_> = own.iter().chain(&references).map(|run| kind(run)).collect();
        let errand = |wanted| {
            let is_wanted = |run: &&&Run| kind(run) == wanted && !run.job.case.held_out;
            let confirmed = own.iter().filter(|r| kind(r) == wanted && self.ledger.is_confirmed(r));
            let confirmed: HashSet<_> = confirmed.map(|run| run.job.case.instance).collect();
            // The suspect is likely to be much faster than the default.
            let mut settled = references.iter().filter(is_wanted).map(|run| run.job.case);
            let by_suspect = settled.find(|&case| self.attempt(suspect, case).is_none());
            let by_default = || {
                let open = own.iter().filter(is_wanted).filter(|r| !self.ledger.is_confirmed(r));
                let mut errands = open.filter_map(|run| self.call_the_default(run.job.case));
                errands.next().filter(|_| self.default_is_worth_asking())
            };
            let errand = by_suspect.map(|case| (suspect.clone(), case)).or_else(by_default)?;
            (confirmed.len() < ENOUGH_CONFIRMED).then_some((confirmed.len(), errand))
        };
        kinds.into_iter().filter_map(errand).min_by_key(|own| own.0).map(|own| own.1)
    }

    /// A case on which another has given a kind of answer that the suspect never has, unless the
    /// suspect has met one. A setting that cannot give that answer is caught there at once.
    fn challenge(&self, suspect: &Configuration) -> Option<Case> {
        let own: HashSet<_> = self.answers_of(suspect).map(kind).collect();
        let mut foreign = self.index.by_kind.iter().filter(|(kind, _)| !own.contains(*kind));
        foreign.find_map(|(_, positions)| {
            let runs = positions.iter().map(|&position| &self.ledger.runs()[position]);
            let credible = runs.filter(|run| !self.is_barred(&run.job.configuration));
            let mut cases = credible.map(|run| run.job.case);
            let is_new = cases.clone().all(|case| self.attempt(suspect, case).is_none());
            cases.next().filter(|_| is_new && !own.is_empty())
        })
    }

    /// Whether it has had the least examination that a result needs.
    pub(super) fn is_examined(&self, configuration: &Configuration) -> bool {
        !self.is_uncompared(configuration) && self.challenge(configuration).is_none()
    }

    pub(super) fn has_been_compared(&self, configuration: &Configuration) -> bool {
        self.answers_of(configuration).any(|run| self.ledger.is_confirmed(run))
    }

    /// Why a configuration must not be the result, if it must not.
    pub(super) fn doubt(&self, configuration: &Configuration) -> Option<&'static str> {
        // One whose answers nothing confirms may share its fault with either side.
        let is_uncompared = self.is_uncompared(configuration);
        let is_party = |run: &Run| is_uncompared || run.job.configuration == *configuration;
        if self.is_barred(configuration) {
            Some("it is disqualified")
        } else if configuration == self.default() {
            None
        } else if self.disputes().into_iter().flatten().any(is_party) {
            Some(
                "runs contradict each other, and the default does not settle who is right; \
                 add a `checker`, or `known` answers",
            )
        } else if !self.is_examined(configuration) && self.ledger.references().next().is_some() {
            Some("the budget ended before its answers could be compared with the default's")
        } else {
            None
        }
    }

    /// What the user should know about the answers of a configuration that is not in doubt.
    pub(super) fn caveat(&self, result: &Configuration) -> Option<String> {
        let is_missing = |run: &Run| {
            run.outcome.answer.as_ref().is_none_or(|answer| answer.text == Answering::MISSING)
        };
        let caveat = if self.ledger.is_disqualified(self.default()) {
            "The default itself gave a wrong answer."
        } else if !self.index.answers.is_empty() && self.ledger.runs().iter().all(is_missing) {
            "No run's output matched the pattern in `answer`, so no answers were compared."
        } else if self.is_uncompared(result) && result != self.default() {
            "Its answers could not be compared, as the default gave none; add a `checker`, or \
             `known` answers."
        } else {
            return None;
        };
        Some(caveat.into())
    }

    pub(super) fn default(&self) -> &Configuration {
        self.space.default_configuration()
    }

    /// Whether it has succeeded on this case's instance, if it has had its chance there.
    pub(super) fn attempt(&self, configuration: &Configuration, case: Case) -> Option<bool> {
        self.index.attempts.get(&(configuration.clone(), case.instance)).copied()
    }

    pub(super) fn call_the_default(&self, case: Case) -> Option<Errand> {
        let default = self.default();
        (self.attempt(default, case).is_none() && !self.is_barred(default))
            .then(|| (default.clone(), case))
    }

    pub(super) fn default_is_worth_asking(&self) -> bool {
        self.silences_of_default < MOST_SILENCES
    }

    fn is_uncompared(&self, configuration: &Configuration) -> bool {
        self.index.answers.contains_key(configuration) && !self.has_been_compared(configuration)
    }

    pub(super) fn disputes(&self) -> Vec<Vec<&Run>> {
        self.ledger.disputes(|party| !self.is_barred(party))
    }

    fn answers_of(&self, configuration: &Configuration) -> impl Iterator<Item = &Run> {
        self.index
            .answers
            .get(configuration)
            .into_iter()
            .flatten()
            .map(|&own| &self.ledger.runs()[own])
    }
}

/// SAT, UNSAT, no answer where one was expected, or any other.
fn kind(run: &Run) -> Option<&'static str> {
    let text = &run.outcome.answer.as_ref()?.text;
    [Answer::SAT, Answer::UNSAT, Answering::MISSING].into_iter().find(|kind| kind == text)
}
