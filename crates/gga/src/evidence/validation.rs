//! Any configurations against the default, in pairs.

use std::ops::ControlFlow;
use std::path::Path;

use gga_race::{Progress, Stop};
use gga_report::{Comparison, Verdict};
use gga_space::Configuration;
use serde::Serialize;

use super::Finished;
use crate::tuned::{names, values};
use crate::{Error, Failures, failures};

/// Without a limit, each instance is run equally often, and at least this many cases in all.
const FEWEST_CASES: usize = 30;
/// With one, this many cases end it early, unless there are more instances.
const MOST_CASES: usize = 1000;

/// What [`validate`] found. Its JSON form is the output of `gga validate --json`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contest {
    /// In the order in which they were given.
    pub contenders: Vec<Contender>,
    /// See [`Finished::is_on_training_instances`].
    pub on_training_instances: bool,
    /// The runs whose answers were wrong, if any were.
    pub wrong_answers: Option<Failures>,
    /// Solver seconds.
    pub spent: f64,
    /// Solver runs.
    pub runs: u64,
    /// Whether it was stopped before its end.
    pub interrupted: bool,
}

/// One configuration against the default.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contender {
    /// As it was given.
    pub name: String,
    /// Its active parameters and their values.
    pub configuration: serde_json::Map<String, serde_json::Value>,
    /// That of the comparison, unless either side has given a wrong answer.
    pub verdict: Verdict,
    /// Whether it has given a wrong answer.
    pub disqualified: bool,
    /// How the two did, if a pair of runs was made.
    pub comparison: Option<Comparison>,
    /// The names of the instances in [`Comparison::slower`].
    pub slower_instances: Vec<String>,
}

/// Runs configurations and the default on common cases.
///
/// Each name is `best` for the best that the tuning found, `NAME=VALUE` words that change the
/// default, or the folder or `result.json` of a tuning. `watch` is called as in [`crate::tune`].
pub fn validate(
    tuning: &Finished,
    names_given: &[String],
    watch: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Contest, Error> {
    let (target, limits) = (&tuning.scenario.target, tuning.options.limits);
    let default = target.space.default_configuration();
    let mut field: Vec<_> =
        names_given.iter().map(|name| named(tuning, name)).collect::<Result<_, _>>()?;
    if let Some(position) = field.iter().position(|own| own == default) {
        let name = &names_given[position];
        return Err(tuning.refusal(format!("`{name}` is the default; name another with --config")));
    }
    field.push(default.clone());
    let wanted = if limits.is_unlimited() { FEWEST_CASES } else { MOST_CASES };
    let (mut trial, cases) = tuning.trial(wanted.next_multiple_of(tuning.instances.len()));
    trial.plan(&field, &cases);
    let (stop, usage) = tuning.run(&mut trial, tuning.settings(limits), watch)?;

    let ledger = trial.ledger();
    let contender = |(name, configuration): (&String, &Configuration)| {
        let comparison =
            Comparison::of(&trial.pairs(configuration, &cases), tuning.scenario.objective);
        let disqualified = ledger.is_disqualified(configuration);
        let verdict = match comparison.as_ref().map_or(Verdict::Unvalidated, |own| own.verdict) {
            Verdict::Improved | Verdict::Unvalidated if disqualified => Verdict::KeepDefault,
            Verdict::KeepDefault if ledger.is_disqualified(default) => Verdict::Unvalidated,
            verdict => verdict,
        };
        let comparison = comparison.map(|own| Comparison { verdict, ..own });
        Contender {
            name: name.clone(),
            configuration: values(&target.space, configuration),
            verdict,
            disqualified,
            slower_instances: comparison
                .iter()
                .flat_map(|own| names(target, &own.slower))
                .collect(),
            comparison: match name == BEST {
                true => comparison.map(|own| own.at_a_cost_of(tuning.tuned.spent)),
                false => comparison,
            },
        }
    };
    Ok(Contest {
        contenders: names_given.iter().zip(&field).map(contender).collect(),
        on_training_instances: tuning.is_on_training_instances,
        wrong_answers: failures::wrong_answers(ledger, &[], target, &tuning.folder)?,
        spent: usage.solver_seconds,
        runs: usage.runs,
        interrupted: stop == Stop::Interrupted,
    })
}

const BEST: &str = "best";

fn named(tuning: &Finished, name: &str) -> Result<Configuration, Error> {
    let refusal = |cause: &dyn std::fmt::Display| tuning.refusal(format!("`{name}`: {cause}"));
    let (tuned, path) = (&tuning.tuned, Path::new(name));
    if name == BEST {
        let rejected = tuned.validation.as_ref().map(|validated| &validated.configuration);
        return tuning.configuration(rejected.unwrap_or(&tuned.configuration));
    } else if path.exists() {
        let file = if path.is_dir() { path.join(crate::tuning::RESULT_FILE) } else { path.into() };
        let text = std::fs::read_to_string(&file).map_err(|error| refusal(&error))?;
        let result: serde_json::Value =
            serde_json::from_str(&text).map_err(|error| refusal(&error))?;
        let values = result["configuration"].as_object();
        return tuning
            .configuration(values.ok_or_else(|| refusal(&"it holds no `configuration`"))?);
    }
    let words = shlex::split(name).unwrap_or_else(|| vec![name.into()]);
    let values: Option<Vec<_>> =
        words.iter().map(|word| word.trim_end_matches(',').split_once('=')).collect();
    let forms = "write `best`, NAME=VALUE words, or the folder of a tuning";
    let configuration = tuning.scenario.space().configure(values.ok_or_else(|| refusal(&forms))?);
    configuration.map_err(|error| refusal(&error))
}
