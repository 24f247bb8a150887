//! What solvers say about instances, and who is right when they differ.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gga_space::Configuration;

use crate::{Run, Status};

/// What a run says about its instance, and every correct run must say too.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    /// A word or a number.
    pub text: String,
    /// Whether a checker or a known answer has confirmed it.
    pub is_checked: bool,
}

impl Answer {
    /// The answer that a formula can be satisfied.
    pub const SAT: &str = "SAT";
    /// The answer that it cannot.
    pub const UNSAT: &str = "UNSAT";

    /// An answer that nothing has confirmed. The spellings of SAT and UNSAT become one each.
    pub fn new(text: &str) -> Self {
        let text = match text.trim().to_uppercase().as_str() {
            "SAT" | "SATISFIABLE" => Self::SAT,
            "UNSAT" | "UNSATISFIABLE" => Self::UNSAT,
            _ => text.trim(),
        };
        Self { text: text.into(), is_checked: false }
    }

    /// Whether the two are the same words, or numbers that differ by no more than `tolerance` times
    /// the larger of them and 1.
    pub fn agrees_with(&self, other: &Self, tolerance: f64) -> bool {
        let number = |own: &Self| own.text.parse().ok().filter(|number: &f64| number.is_finite());
        if self.text == other.text {
            return true;
        }
        match number(self).zip(number(other)) {
            Some((a, b)) => (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0),
            None => self.text.eq_ignore_ascii_case(&other.text),
        }
    }
}

/// Keeps runs, and turns those into [`Status::Wrong`] whose answers are refuted, whenever that is.
///
/// A checked answer outranks the default's, which outranks all others. Numbers do not count, as a
/// wrong setting agrees with itself.
#[derive(Debug, Clone)]
pub struct Ledger {
    default: Configuration,
    tolerance: f64,
    runs: Vec<Run>,
    by_instance: BTreeMap<usize, Claims>,
    /// The instances on which answers differ and nothing says which is right.
    disputed: BTreeSet<usize>,
    disqualified: HashSet<Configuration>,
}

/// The runs that have answered on one instance, by position.
#[derive(Debug, Clone, Default)]
struct Claims {
    all: Vec<usize>,
    /// One for each different answer, like the next.
    checked: Vec<usize>,
    by_default: Vec<usize>,
    right: Vec<usize>,
}

impl Ledger {
    /// An empty ledger. `tolerance` is that of [`Answer::agrees_with`].
    pub fn new(default: Configuration, tolerance: f64) -> Self {
        let (runs, by_instance, disputed, disqualified) = Default::default();
        Self { default, tolerance, runs, by_instance, disputed, disqualified }
    }

    /// A ledger with these runs, and the positions of those that turn out wrong.
    pub fn of(default: Configuration, tolerance: f64, runs: Vec<Run>) -> (Self, Vec<usize>) {
        let mut ledger = Self { runs, ..Self::new(default, tolerance) };
        let refuted = (0..ledger.runs.len()).flat_map(|position| ledger.judge(position)).collect();
        (ledger, refuted)
    }

    /// Adds a run. Returns the positions of the runs that now turn out wrong, which may include it.
    pub fn add(&mut self, run: Run) -> Vec<usize> {
        self.runs.push(run);
        self.judge(self.runs.len() - 1)
    }

    /// Holds a run against those before it.
    fn judge(&mut self, position: usize) -> Vec<usize> {
        let Run { job, outcome } = &self.runs[position];
        let (instance, is_default) = (job.case.instance, job.configuration == self.default);
        if outcome.status == Status::Wrong {
            self.disqualified.insert(job.configuration.clone());
        }
        let answer = outcome.answer.as_ref().filter(|_| outcome.status == Status::Solved);
        let Some(is_checked) = answer.map(|answer| answer.is_checked) else { return Vec::new() };

        let mut claims = std::mem::take(self.by_instance.entry(instance).or_default());
        if claims.all.first().is_some_and(|&first| !self.agree(first, position)) {
            self.disputed.insert(instance);
        }
        claims.all.push(position);
        let is_trusted = is_default && !self.is_disqualified(&self.default);
        for (belongs, kind) in
            [(is_checked, &mut claims.checked), (is_trusted, &mut claims.by_default)]
        {
            kind.extend((belongs && !self.agrees_with_any(position, kind)).then_some(position));
        }
        let right = self.right_among(&claims);
        let open = if right == claims.right { &[position][..] } else { &claims.all };
        let is_refuted = |&own: &usize| {
            self.runs[own].outcome.status == Status::Solved
                && !right.is_empty()
                && !self.agrees_with_any(own, &right)
        };
        let refuted: Vec<usize> = open.iter().copied().filter(is_refuted).collect();
        refuted.iter().for_each(|&own| self.convict(own, right[0]));
        if right.len() == 1 {
            self.disputed.remove(&instance);
        }
        self.by_instance.insert(instance, Claims { right, ..claims });
        refuted
    }

    /// Every run, with its corrections.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Gives up its runs.
    pub fn into_runs(self) -> Vec<Run> {
        self.runs
    }

    /// Whether answers differ on this instance, and none is settled as right.
    pub fn is_disputed(&self, instance: usize) -> bool {
        self.disputed.contains(&instance)
    }

    /// Whether it has given a wrong answer.
    pub fn is_disqualified(&self, configuration: &Configuration) -> bool {
        self.disqualified.contains(configuration)
    }

    /// For each instance whose right answer is settled, a run that gave it.
    pub fn references(&self) -> impl Iterator<Item = &Run> {
        let settled = self.by_instance.values().filter(|claims| claims.right.len() == 1);
        settled.map(|claims| &self.runs[claims.right[0]])
    }

    /// Whether this run has given the answer that is settled as right.
    pub fn is_confirmed(&self, run: &Run) -> bool {
        let claims = self.by_instance.get(&run.job.case.instance);
        run.outcome.status == Status::Solved
            && run.outcome.answer.is_some()
            && claims.is_some_and(|claims| claims.right.len() == 1)
    }

    /// For each instance on which answers differ and none is settled as right, the runs that gave
    /// them. Only configurations that have a say are heard.
    pub fn disputes(&self, has_a_say: impl Fn(&Configuration) -> bool) -> Vec<Vec<&Run>> {
        let parties = |instance| {
            let mut heard = self.by_instance[instance].all.clone();
            heard.retain(|&own| has_a_say(&self.runs[own].job.configuration));
            let differ = heard.iter().any(|&own| !self.agree(own, heard[0]));
            differ.then(|| heard.iter().map(|&own| &self.runs[own]).collect())
        };
        self.disputed.iter().filter_map(parties).collect()
    }

    /// Several are right as long as the highest authority contradicts itself.
    fn right_among(&self, Claims { checked, by_default, .. }: &Claims) -> Vec<usize> {
        let is_backed = |&own: &usize| self.agrees_with_any(own, by_default);
        let backed = checked.iter().copied().filter(is_backed).collect();
        let ranks = [&backed, checked, by_default];
        ranks.into_iter().find(|rank| !rank.is_empty()).cloned().unwrap_or_default()
    }

    fn convict(&mut self, position: usize, reference: usize) {
        let (Some(own), Some(right)) = (self.answer(position), self.answer(reference)) else {
            return;
        };
        let authority = if right.is_checked { "a checked run" } else { "the default" };
        let detail = format!("it answered `{}`, and {authority} `{}`", own.text, right.text);
        let Run { job, outcome } = &mut self.runs[position];
        (outcome.status, outcome.detail) = (Status::Wrong, Some(detail));
        self.disqualified.insert(job.configuration.clone());
    }

    fn answer(&self, position: usize) -> Option<&Answer> {
        self.runs[position].outcome.answer.as_ref()
    }

    fn agree(&self, a: usize, b: usize) -> bool {
        self.answer(a).zip(self.answer(b)).is_some_and(|(a, b)| a.agrees_with(b, self.tolerance))
    }

    fn agrees_with_any(&self, own: usize, others: &[usize]) -> bool {
        others.iter().any(|&other| self.agree(own, other))
    }
}
