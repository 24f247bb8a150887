//! The result of a tuning, as it is shown and saved.

use std::path::{Path, PathBuf};

use gga_offline::Holdout;
use gga_process::{Call, Target, shell_line};
use gga_race::{Goal, Usage};
use gga_report::{Comparison, Verdict};
use gga_scenario::Scenario;
use gga_space::{Configuration, Space, SpaceError, Value};
use serde::{Deserialize, Serialize};

use crate::audit::{Audit, Cleared};
use crate::folder::Folder;
use crate::{Error, Failures, failures};

/// What a tuning found. Its JSON form is `result.json`, and the output of `--json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tuned {
    /// The active parameters and their values.
    pub configuration: serde_json::Map<String, serde_json::Value>,
    /// The solver's program and arguments, with `{instance}` where the instance goes.
    pub command: Vec<String>,
    /// Where the command runs.
    pub directory: PathBuf,
    /// The command as a line for a shell, from any directory.
    pub command_line: String,
    /// Whether the best configuration that was found beats the default. If not, the fields above
    /// are the default's.
    pub verdict: Verdict,
    /// The default's cost over this configuration's, on held-out cases.
    pub speedup: Option<f64>,
    /// The evidence for the verdict.
    pub validation: Option<Validated>,
    /// Solver seconds, over all sittings.
    pub spent: f64,
    /// Solver runs, over all sittings.
    pub runs: u64,
    /// Those among them that crashed, ran out of memory or were wrong.
    pub failed_runs: usize,
    /// The runs that crashed or ran out of memory, if any did.
    pub crashes: Option<Failures>,
    /// The runs whose answers were wrong, if any were. Their configurations are disqualified.
    pub wrong_answers: Option<Failures>,
    /// For people: what is in doubt about the answers, if anything.
    pub caveat: Option<String>,
    /// Whether the tuning was stopped before its end.
    pub interrupted: bool,
}

/// The best configuration that was found, against the default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Validated {
    /// The cases that they met on.
    #[serde(with = "HoldoutRecord")]
    pub on: Holdout,
    /// The best configuration that was found, whatever the verdict.
    pub configuration: serde_json::Map<String, serde_json::Value>,
    /// The names of the instances in [`Comparison::slower`].
    pub slower_instances: Vec<String>,
    /// How they did.
    #[serde(flatten)]
    pub comparison: Comparison,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Holdout", rename_all = "kebab-case")]
enum HoldoutRecord {
    TestInstances,
    SetAside,
    FreshSeeds,
}

impl Tuned {
    /// Judges the tuner's best configuration, and saves its parameter file if it needs one.
    pub(crate) fn conclude(
        audit: &mut Audit,
        scenario: &Scenario,
        folder: &Folder,
        usage: &Usage,
        interrupted: bool,
    ) -> Result<Self, Error> {
        let (target, cleared) = (&scenario.target, audit.conclude(usage));
        let (ledger, default) = (&audit.dossier.ledger, target.space.default_configuration());
        let wrong_answers =
            failures::wrong_answers(ledger, audit.dossier.culprits(), target, folder)?;
        let Some(Cleared { configuration: best, caveat }) = cleared else {
            let example = |own: Failures| format!(": {}\ncommand: {}", own.detail, own.reproducer);
            return Err(Error::NothingSolved(format!(
                "nothing was found whose answers can be trusted, and even the default is wrong{}",
                wrong_answers.map(example).unwrap_or_default()
            )));
        };
        // The pairs are those of the tuner's own best.
        let pairs = audit.tuner.validation().filter(|_| best == audit.tuner.best());
        let default_won = best == *default && (pairs.is_some() || caveat.is_some()) && !interrupted;
        let validation = pairs.filter(|_| best != *default).and_then(|(on, pairs)| {
            let comparison = Comparison::of(&pairs, scenario.objective)?;
            Some(Validated {
                on,
                configuration: values(&target.space, &best),
                slower_instances: names(target, &comparison.slower),
                comparison: comparison.at_a_cost_of(usage.solver_seconds),
            })
        });
        let (verdict, speedup) = match &validation {
            Some(Validated { comparison, .. }) => (comparison.verdict, comparison.speedup),
            None if default_won => (Verdict::KeepDefault, None),
            None => (Verdict::Unvalidated, None),
        };
        let is_wrong_to_keep = verdict == Verdict::KeepDefault && ledger.is_disqualified(default);
        let verdict = if is_wrong_to_keep { Verdict::Unvalidated } else { verdict };
        let (chosen, speedup) = match verdict {
            Verdict::KeepDefault => {
                (default, (scenario.objective.goal != Goal::Maximize).then_some(1.0))
            }
            Verdict::Improved => (&best, speedup),
            Verdict::Unvalidated => (&best, None),
        };
        let command = save_command(target, chosen, folder)?;
        Ok(Self {
            configuration: values(&target.space, chosen),
            command_line: pasteable(target, &command),
            command,
            directory: target.directory.clone(),
            verdict,
            speedup,
            validation,
            spent: usage.solver_seconds,
            runs: usage.runs,
            failed_runs: ledger.runs().iter().filter(|run| run.outcome.status.is_fault()).count(),
            crashes: failures::crashes(ledger, target, folder)?,
            wrong_answers,
            caveat,
            interrupted,
        })
    }

    /// The result as JSON.
    pub fn to_json(&self) -> String {
        // Only a path that is not UTF-8 could fail, and scenarios in such folders cannot run.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

pub(crate) fn values(
    space: &Space,
    configuration: &Configuration,
) -> serde_json::Map<String, serde_json::Value> {
    let json = |value| match value {
        Value::Real(number) => number.into(),
        Value::Integer(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::Switch(on) => on.into(),
    };
    space
        .values(configuration)
        .map(|(parameter, value)| (parameter.name.clone(), json(value)))
        .collect()
}

/// The way back from [`values`].
pub(crate) fn configuration_of(
    space: &Space,
    values: &serde_json::Map<String, serde_json::Value>,
) -> Result<Configuration, SpaceError> {
    let texts: Vec<_> = values.iter().map(|(name, value)| (name, spelling(value))).collect();
    space.configure(texts.iter().map(|(name, value)| (name.as_str(), value.as_str())))
}

/// One of the [`values`], as a user would type it.
pub(crate) fn spelling(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    }
}

pub(crate) fn save_command(
    target: &Target,
    configuration: &Configuration,
    folder: &Folder,
) -> Result<Vec<String>, Error> {
    let mut file = PathBuf::new();
    if let Some(name) = target.command.file_name("parameters") {
        let text = target.command.file_text(&target.space, configuration);
        file = std::path::absolute(folder.save_beside(&name, &text)?)
            .map_err(Error::file(folder.path()))?;
    }
    let params_file = &file.to_string_lossy();
    let call = Call { instance: "{instance}", seed: 1, cutoff: target.stated_cutoff, params_file };
    Ok(target.command.argv(&target.space, configuration, &call))
}

/// Files that the command names by a relative path get their full one, so that the line works from
/// anywhere. A script may name them in any way, so it runs in its directory.
pub(crate) fn pasteable(target: &Target, command: &[String]) -> String {
    let in_full = |(index, word): (usize, &String)| {
        let path = target.directory.join(word.strip_prefix("./").unwrap_or(word));
        let is_named =
            target.command.template().contains(word) && (index > 0 || word.contains('/'));
        if is_named && Path::new(word).is_relative() && path.is_file() {
            path.to_string_lossy().into()
        } else {
            word.clone()
        }
    };
    // As in a class path.
    let is_here = |part: &str| {
        !part.is_empty() && Path::new(part).is_relative() && target.directory.join(part).exists()
    };
    let lists_a_path = |word: &String| word.contains(':') && word.split(':').any(is_here);
    if target.command.has_script() || target.command.template().iter().any(lists_a_path) {
        return in_directory(target, command);
    }
    with_environment(target, &Vec::from_iter(command.iter().enumerate().map(in_full)))
}

/// A line for a shell that runs a command where and as the solver runs.
pub(crate) fn in_directory(target: &Target, command: &[String]) -> String {
    let directory = shell_line(&[target.directory.to_string_lossy()]);
    format!("(cd {directory} && {})", with_environment(target, command))
}

fn with_environment(target: &Target, command: &[String]) -> String {
    let settings = target.environment.iter().map(|(name, value)| format!("{name}={value}"));
    let env = (!target.environment.is_empty()).then(|| "env".to_owned());
    shell_line(&Vec::from_iter(env.into_iter().chain(settings).chain(command.iter().cloned())))
}

pub(crate) fn names(target: &Target, instances: &[usize]) -> Vec<String> {
    instances.iter().filter_map(|&own| Some(target.instances.get(own)?.name.clone())).collect()
}
