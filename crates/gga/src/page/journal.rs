//! A journal becomes a [`Tuning`], without its scenario.

use std::path::Path;

use gga_offline::Holdout;
use gga_race::{Goal, Objective, Run};
use gga_report::{Ablation, Conclusion, Diagnosis, Tuning};
use gga_space::Space;

use crate::journal::{Contents, FILE_NAME, Header, Reader};
use crate::tuned::configuration_of;
use crate::{Change, Error, Explained, Failures, Rule, Step, Tuned};

pub(super) fn read(folder: &Path) -> Result<Option<Tuning>, Error> {
    let Some(reader) = Reader::open(&folder.join(FILE_NAME))? else { return Ok(None) };
    let header = reader.header.clone();
    let space = header.space().map_err(damaged(folder))?;
    let Contents { runs, result, ablation: explained, .. } = reader.contents_in(&space)?;
    let tuning = tuning(folder, header, runs, result.map(|result| result.tuned))?;
    Ok(Some(Tuning { ablation: explained.map(ablation), ..tuning }))
}

/// What the journal in a folder holds, for whoever has it at hand.
pub(super) fn tuning(
    folder: &Path,
    header: Header,
    runs: Vec<Run>,
    result: Option<Tuned>,
) -> Result<Tuning, Error> {
    let space = header.space().map_err(damaged(folder))?;
    let conclusion = result.map(|tuned| conclusion(tuned, &space));
    let objective = Objective { goal: header.objective, cutoff: header.cutoff };
    Ok(Tuning {
        name: gga_scenario::name_of(header.scenario.as_ref()).to_string_lossy().into(),
        setup: setup(&header, objective),
        instances: header.instances,
        conclusion: conclusion.transpose().map_err(damaged(folder))?,
        ..Tuning::new(space.into(), objective, runs)
    })
}

fn damaged(folder: &Path) -> impl FnOnce(String) -> Error {
    |cause| Error::Journal { path: folder.join(FILE_NAME), line: 1, cause }
}

fn conclusion(tuned: Tuned, space: &Space) -> Result<Conclusion, String> {
    let best = tuned.validation.as_ref().map_or(&tuned.configuration, |own| &own.configuration);
    let best = configuration_of(space, best);
    let cases = |holdout| match holdout {
        Holdout::TestInstances => "the test instances",
        Holdout::SetAside => "instances set aside before the search",
        Holdout::FreshSeeds => "fresh seeds",
    };
    Ok(Conclusion {
        verdict: tuned.verdict,
        best: best.map_err(|error| format!("the result does not fit: {error}"))?,
        caveat: tuned.caveat,
        command_line: tuned.command_line,
        validation: tuned.validation.map(|validated| (validated.comparison, cases(validated.on))),
        diagnoses: [("Wrong answers", tuned.wrong_answers), ("Crashes", tuned.crashes)]
            .into_iter()
            .filter_map(|(title, failures)| Some(diagnosis(title, failures?)))
            .collect(),
    })
}

fn diagnosis(title: &'static str, Failures { rules, reproducer, .. }: Failures) -> Diagnosis {
    let rule = |rule: Rule| (rule.forbidden, [rule.failed, rule.tried]);
    Diagnosis { title, rules: rules.into_iter().map(rule).collect(), reproducer }
}

fn ablation(Explained { default, steps, enough, command_line, cases, .. }: Explained) -> Ablation {
    let words = |Change { parameter, from, to }| [parameter, from, to];
    let step =
        |own: Step| ([own.change].into_iter().chain(own.with).map(words).collect(), own.mean);
    Ablation { default, steps: steps.into_iter().map(step).collect(), enough, command_line, cases }
}

fn setup(header: &Header, objective: Objective) -> Vec<(&'static str, String)> {
    let goal = match objective.goal {
        Goal::Runtime { penalty } => format!("runtime (PAR{penalty})"),
        Goal::Minimize => "minimize".into(),
        Goal::Maximize => "maximize".into(),
    };
    let mut setup = vec![("Scenario", header.scenario.clone()), ("Objective", goal)];
    setup.push(("Cutoff", format!("{} s", objective.cutoff)));
    setup.extend(header.identity.get("strategy").map(|name| ("Strategy", name.clone())));
    setup.push(("Seed", header.seed.to_string()));
    setup
}
