//! Makes mistakes on purpose, to see whether they would be noticed.

use gga_process::{Invocation, Target};
use gga_race::{Job, Status};
use regex::Regex;

use super::finding::{Finding, Topic};
use super::solver::briefly;
use super::trial::{Trial, Trials};
use crate::setup::SetupError;

/// Put before a name, as many solvers accept one that merely starts like a real one.
const TYPO: &str = "zq";
/// A shorter start of a complaint would match harmless lines too.
const SHORTEST_COMPLAINT: usize = 8;
/// Looking for a name takes a pass over the whole command.
const MOST_NAMES: usize = 20;

pub(super) fn misspelt_flag(trials: &mut Trials, probe: &Trial) -> Result<Finding, SetupError> {
    let topic = Topic("flags");
    let (job, mut invocation) = trials.prepare(&briefly(probe));
    let Some(name) = misspell(trials.target, &job, &mut invocation) else {
        return Ok(topic.ok("no parameter is passed by its name, so none can be misspelt"));
    };
    let Some((trial, output)) = trials.listen((job, invocation))? else {
        return Ok(topic.out_of_time());
    };
    if trial.has_failed() {
        return Ok(topic.ok(format!("a run with the misspelt name `{name}` fails, as it should")));
    }
    let observed = format!("a run with the misspelt name `{name}` does not fail");
    let Some(complaint) = complaint(&output, &name) else {
        return Ok(topic.warning(
            observed,
            "Compare each parameter's name with the solver's manual: a wrong one would be tuned \
             without any effect.",
        ));
    };
    let advice = match trials.target.reading.wrapper {
        Some(_) => "Let the wrapper report a crash when it sees that.".into(),
        None => format!(
            "Add `unless: '{}'` to `solved`, so that such a run fails.",
            regex::escape(complaint).replace('\'', "''")
        ),
    };
    let unchanged = trials.prepare(&briefly(probe));
    let usual = trials.listen(unchanged)?.map(|(_, output)| output).unwrap_or_default();
    Ok(match usual.lines().find(|line| line.contains(complaint)) {
        Some(line) => topic.problem(
            format!("the solver ignores names that it does not know, and says of the scenario's own: {line:.200}"),
            format!("Correct that name. {advice}"),
        ),
        None => topic.warning(format!("{observed}; the solver only says `{complaint} ...`"), advice),
    })
}

/// Spoils the name of one parameter in the arguments or the parameter file, and returns it.
fn misspell(target: &Target, job: &Job, invocation: &mut Invocation) -> Option<String> {
    let fixed = target.command.template();
    let instance = target.instances.get(job.case.instance).map(|instance| &instance.name);
    let paths: Vec<_> = invocation.files.iter().map(|(path, _)| path.clone()).collect();
    let arguments = invocation.argv.iter_mut().skip(1).filter(|word| {
        !fixed.contains(word) && instance != Some(word) && !paths.iter().any(|p| p == *word)
    });
    let mut texts: Vec<&mut String> =
        invocation.files.iter_mut().map(|(_, text)| text).chain(arguments).collect();
    let active = target.space.values(target.space.default_configuration());
    active.take(MOST_NAMES).find_map(|(parameter, _)| {
        let name = regex::escape(&parameter.name);
        let pattern = format!(r#"(?:^|[\s'"])[-+]*(?:no-)?({name})(?:$|[\s=:'"])"#);
        let pattern = Regex::new(&pattern).ok()?;
        texts.iter_mut().find_map(|text| {
            let start = pattern.captures(text)?.get(1)?.start();
            text.insert_str(start, TYPO);
            Some(format!("{TYPO}{}", parameter.name))
        })
    })
}

/// The words with which the solver starts a line that objects to a name. An echo is no objection.
fn complaint<'a>(output: &'a str, name: &str) -> Option<&'a str> {
    let objection = r"(?i)unknown|unrecogni[sz]ed|invalid|illegal|ignor|no match|no such|not (a )?(known|found|valid)";
    let objection = Regex::new(objection).ok()?;
    let starts = output.lines().filter_map(|line| Some(line.split_once(name)?.0));
    let starts = starts.map(|start| start.trim_matches(|c: char| !c.is_alphanumeric()));
    starts.filter(|start| start.len() >= SHORTEST_COMPLAINT).find(|start| objection.is_match(start))
}

/// A solver that "succeeds" without its input would do so after any error, and quickly.
pub(super) fn missing_instance(
    trials: &mut Trials,
    probe: &Trial,
) -> Result<Option<Finding>, SetupError> {
    let (topic, target) = (Topic("failures"), trials.target);
    let instance = target.instances.get(probe.job.case.instance);
    let Some(instance) = instance.filter(|own| target.directory.join(&own.name).is_file()) else {
        return Ok(None);
    };
    // Below a file nothing can exist, and nothing can be created by mistake.
    let file_name = instance.name.rsplit('/').next().unwrap_or_default();
    let mut without = target.clone();
    without.instances[probe.job.case.instance].name = format!("{}/{file_name}", instance.name);
    let run = trials.prepare_for(&without, &briefly(probe));
    Ok(Some(match trials.listen(run)? {
        None => topic.out_of_time(),
        Some((trial, _)) if trial.is(Status::Solved) => topic.warning(
            "a run on an instance that does not exist counts as a success, so a configuration \
             that fails quickly could win",
            match target.reading.wrapper {
                Some(_) => "Let the wrapper report a crash unless the solver has given an answer.",
                None => {
                    "Name a line that the solver prints only on success, as in \
                     `solved: {pattern: 'Optimal solution found'}`."
                }
            },
        ),
        Some(_) => topic.ok("a run on an instance that does not exist does not count as a success"),
    }))
}
