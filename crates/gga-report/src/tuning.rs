//! What is known of an offline tuning.

use std::collections::BTreeMap;
use std::sync::Arc;

use gga_race::{Objective, Pair, Run};
use gga_space::{Configuration, Space};

use crate::{Comparison, Verdict};

/// An offline tuning, finished or not.
#[derive(Debug, Clone)]
pub struct Tuning {
    /// What the page calls it.
    pub name: String,
    /// How it was set up, for the page's foot: a label and a text each.
    pub setup: Vec<(&'static str, String)>,
    /// The parameters.
    pub space: Arc<Space>,
    /// What is better.
    pub objective: Objective,
    /// The instances' names, by number.
    pub instances: Vec<String>,
    /// In the order in which they ended.
    pub runs: Vec<Run>,
    /// `None` until the tuning has finished.
    pub conclusion: Option<Conclusion>,
    /// What real runs say of the result's changes, if they have been made.
    pub ablation: Option<Ablation>,
}

/// How a tuning ended.
#[derive(Debug, Clone)]
pub struct Conclusion {
    /// Whether the best configuration that was found beats the default.
    pub verdict: Verdict,
    /// That configuration, whatever the verdict.
    pub best: Configuration,
    /// The command to use, as a line for a shell.
    pub command_line: String,
    /// What is in doubt about the solver's answers, if anything.
    pub caveat: Option<String>,
    /// The evidence for the verdict, and its cases in words, such as "the test instances".
    pub validation: Option<(Comparison, &'static str)>,
    /// One for each way in which runs failed.
    pub diagnoses: Vec<Diagnosis>,
}

/// What is known of the runs that failed in one way.
#[derive(Debug, Clone)]
pub struct Diagnosis {
    /// That way, as a heading.
    pub title: &'static str,
    /// Expressions to forbid, each with how many configurations that meet it failed and were tried.
    pub rules: Vec<(String, [usize; 2])>,
    /// A line for a shell that repeats one of the runs.
    pub reproducer: String,
}

/// The way from the default to the result.
#[derive(Debug, Clone)]
pub struct Ablation {
    /// The default's mean penalised time or mean value, unless it failed.
    pub default: Option<f64>,
    /// Each step's changes, as name, old value and new value, and the mean after it.
    pub steps: Vec<(Vec<[String; 3]>, Option<f64>)>,
    /// How many of the steps keep 95% of the gain, if there is one.
    pub enough: Option<usize>,
    /// The command after those steps.
    pub command_line: Option<String>,
    /// The runs behind each mean.
    pub cases: usize,
}

impl Tuning {
    /// An unfinished tuning with these runs and nameless instances.
    pub fn new(space: Arc<Space>, objective: Objective, runs: Vec<Run>) -> Self {
        let (name, setup, instances, conclusion, ablation) = Default::default();
        Self { name, setup, space, objective, instances, runs, conclusion, ablation }
    }

    /// The best that the search found, if it has said so.
    pub(crate) fn finalist(&self) -> Option<&Configuration> {
        self.conclusion.as_ref().map(|conclusion| &conclusion.best)
    }

    /// The cases of one kind on which both this configuration and the default ran to their end.
    pub(crate) fn pairs(&self, result: &Configuration, held_out: bool) -> Vec<Pair> {
        let outcomes = |configuration: &Configuration| -> BTreeMap<_, _> {
            self.runs
                .iter()
                .filter(|run| run.job.case.held_out == held_out)
                .filter(|run| run.job.configuration == *configuration)
                .filter(|run| self.objective.cost(&run.outcome).is_final())
                .map(|run| (run.job.case, &run.outcome))
                .collect()
        };
        let defaults = outcomes(self.space.default_configuration());
        let both = outcomes(result).into_iter().filter_map(|(case, result)| {
            Some(Pair { case, default: (*defaults.get(&case)?).clone(), result: result.clone() })
        });
        both.collect()
    }

    /// Empty if the tuning has no instances.
    pub(crate) fn instance(&self, number: usize) -> &str {
        self.instances.get(number).map_or("", String::as_str)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.runs.iter().map(|run| run.outcome.seconds).sum()
    }
}
