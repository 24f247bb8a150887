//! Whether answers are read, pass the checker, and agree between configurations.

use gga_process::{AnswerSource, Answering};
use gga_race::{Answer, Status};
use gga_report::words::count;

use super::finding::{Finding, Topic};
use super::trial::{Trial, Trials, call};
use crate::setup::SetupError;

pub(super) fn answers(
    trials: &mut Trials,
    probe: &Trial,
    others: &[Trial],
) -> Result<Finding, SetupError> {
    let (topic, answering) = (Topic("answers"), &trials.target.answering);
    let mut confirmation = "";
    if answering.checker.is_some() {
        match trials.run_checker(&probe.job)? {
            None => return Ok(topic.out_of_time()),
            Some(checked) if checked.has_failed() => {
                return Ok(topic.problem(
                    format!("the default's run did not pass: {}", checked.failure()),
                    "Try `checker` by hand on that command's output. It must exit with 0 for a \
                     right answer.",
                ));
            }
            Some(_) => confirmation = "; the checker lets the default's run pass",
        }
    }
    let Some(answer) = &probe.outcome.answer else {
        let is_unguarded = trials.scenario.objective.is_runtime()
            && answering.checker.is_none()
            && answering.source != AnswerSource::Nowhere;
        return Ok(match is_unguarded {
            true => topic.warning(
                "no answer is read, so a configuration that is fast because it is wrong could win",
                r"Say where it is, as in `answer: {pattern: 'Objective value: +(\S+)'}`, or name a `checker`. If there is none, write `answer: none`.",
            ),
            false => topic.ok(format!("none is read{confirmation}")),
        });
    };
    let solved = others.iter().filter(|trial| trial.is(Status::Solved));
    let given: Vec<(&Trial, &Answer)> =
        solved.filter_map(|trial| Some((trial, trial.outcome.answer.as_ref()?))).collect();
    let dissent = given.iter().find(|(_, own)| !own.agrees_with(answer, answering.tolerance));
    let observed = format!("the default answers `{:.60}`", answer.text);
    Ok(if answer.text == Answering::MISSING {
        topic.warning(
            format!("the pattern of `answer` matches nothing in: {}", call(&probe.invocation)),
            "Run that command by hand, and mend the pattern.",
        )
    } else if let Some((trial, own)) = dissent {
        topic.warning(
            format!("{observed}, but this answers `{:.60}`: {}", own.text, call(&trial.invocation)),
            "Remove the value that makes it wrong. If both are right, raise the `tolerance` of \
             `answer` or write `answer: none`, as a tuning disqualifies what differs.",
        )
    } else {
        let tried = count(given.len(), "other configuration");
        topic.ok(format!("{observed}, like {tried}{confirmation}"))
    })
}
