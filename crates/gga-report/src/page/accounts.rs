//! What became of the runs: the failures, and where the budget went.

use std::collections::BTreeMap;

use foldhash::HashSet;
use gga_race::{Run, Status};
use maud::{Markup, html};

use super::{code, figure, pasteable};
use crate::export::status_name;
use crate::plot::{Axis, Chart, LARGE, bar, line_key};
use crate::words::{clipped, count, duration, percent, time_unit, whole};
use crate::{Diagnosis, Tuning};

const STATUSES: [Status; 6] = [
    Status::Solved,
    Status::Capped,
    Status::TimedOut,
    Status::OutOfMemory,
    Status::Crashed,
    Status::Wrong,
];
const MOST_CAUSES: usize = 8;
const LONGEST_DETAIL: usize = 400;
/// A line through more points than this looks no different.
const MOST_POINTS: usize = 400;

pub fn time_axis(seconds: f64) -> Axis {
    let (unit, length) = time_unit(seconds);
    Axis::over(&format!("Solver time spent ({unit})"), [0.0, seconds / length], false)
}

pub fn effort(tuning: &Tuning) -> Markup {
    let (_, length) = time_unit(tuning.seconds());
    let (mut seconds, mut seen) = (0.0, HashSet::default());
    let stride = tuning.runs.len().div_ceil(MOST_POINTS);
    let (mut runs, mut configurations) = (vec![(0.0, 0.0)], vec![(0.0, 0.0)]);
    for (run, number) in tuning.runs.iter().zip(1..) {
        seconds += run.outcome.seconds;
        seen.insert(&run.job.configuration);
        if number % stride == 0 || number == tuning.runs.len() {
            runs.push((seconds / length, number as f64));
            configurations.push((seconds / length, seen.len() as f64));
        }
    }
    let y = Axis::over("So far", [0.0, tuning.runs.len() as f64], false).whole();
    let mut chart = Chart::new(LARGE, time_axis(seconds), y);
    chart.line("plain", runs);
    chart.line("result", configurations);
    let content = html! {
        (line_key("result", "configurations")) (line_key("plain", "runs"))
        (chart.render("Runs and configurations, over the solver time spent"))
    };
    let caption = html! {
        (count(seen.len(), "configuration")) " in " (count(tuning.runs.len(), "run")) ". "
        "Where only the runs grow, known configurations are being compared more closely."
    };
    figure("What was tried", content, caption)
}

pub fn failures(tuning: &Tuning) -> Markup {
    let mut causes: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
    for run in tuning.runs.iter().filter(|run| run.outcome.status.is_fault()) {
        // The first line says how it ended, and the last what the solver said. Numbers may vary.
        let ends = [detail(run).lines().next(), detail(run).lines().last()];
        let cause = ends.map(|line| line.unwrap_or_default().replace(char::is_numeric, ""));
        causes.entry((status_name(run.outcome.status), cause)).or_default().push(run);
    }
    let mut causes: Vec<_> = causes.into_values().collect();
    causes.sort_by_key(|runs| std::cmp::Reverse(runs.len()));
    let failed: usize = causes.iter().map(Vec::len).sum();
    html! {
        section {
            h2 { "Failures" }
            @if causes.is_empty() {
                p { "No run crashed, ran out of memory or was found to be wrong." }
            } @else {
                p { (whole(failed)) " of " (count(tuning.runs.len(), "run")) " failed." }
                table {
                    tr { th.number { "Runs" } th { "Outcome" } th { "The first of them" } }
                    @for runs in causes.iter().take(MOST_CAUSES) {
                        @let instance = tuning.instance(runs[0].job.case.instance);
                        tr {
                            td.number { (whole(runs.len())) }
                            td.bad.word { (status_name(runs[0].outcome.status)) }
                            td {
                                code.lines { (clipped(detail(runs[0]), LONGEST_DETAIL)) }
                                @if !instance.is_empty() { .note { "on " (code(instance)) } }
                            }
                        }
                    }
                }
                @if causes.len() > MOST_CAUSES {
                    p.note { "And " (count(causes.len() - MOST_CAUSES, "rarer kind")) "." }
                }
                @for own in tuning.conclusion.iter().flat_map(|end| &end.diagnoses) { (diagnosis(own)) }
            }
        }
    }
}

fn diagnosis(Diagnosis { title, rules, reproducer }: &Diagnosis) -> Markup {
    let rule = |(expression, [failed, tried]): &(String, [usize; 2])| {
        // In YAML's single quotes, only the quote itself is special.
        let quoted = expression.replace('\'', "''");
        format!("\n  - '{quoted}'  # {failed} of {} failed", count(*tried, "configuration"))
    };
    html! {
        h3.after { (title) }
        @if !rules.is_empty() {
            p { "These values go with them. To avoid them, add to the scenario:" }
            (pasteable(&format!("forbidden:{}", rules.iter().map(rule).collect::<String>())))
        }
        p { "To repeat one of the runs:" }
        (pasteable(reproducer))
    }
}

fn detail(run: &Run) -> &str {
    run.outcome.detail.as_deref().unwrap_or_default().trim()
}

pub fn budget(tuning: &Tuning) -> Markup {
    let total = tuning.seconds().max(f64::MIN_POSITIVE);
    let row = |name: &str, class: &str, belongs: &dyn Fn(&Run) -> bool| {
        let runs = tuning.runs.iter().filter(|run| belongs(run));
        let (number, seconds) = (runs.clone().count(), runs.map(|run| run.outcome.seconds).sum());
        html! {
            @if number > 0 {
                tr {
                    td.word { (name) }
                    td.number { (whole(number)) }
                    td.number { (duration(seconds)) }
                    td.wide { (bar(class, [0.0, seconds / total])) }
                    td.number { (percent(seconds / total)) }
                }
            }
        }
    };
    let head = |name: &str| html! { tr { th { (name) } th.number { "Runs" } th.number { "Time" } th {} th {} } };
    let class = |status: Status| match status {
        Status::Solved => "result",
        _ if status.is_fault() => "bad",
        _ => "plain",
    };
    let is_default = |run: &Run| run.job.configuration == *tuning.space.default_configuration();
    let by_purpose = html! {
        table {
            (head("Purpose"))
            (row("search", "result", &|run| !run.job.case.held_out && !is_default(run)))
            (row("default's runs", "default", &|run| !run.job.case.held_out && is_default(run)))
            (row("validation", "good", &|run| run.job.case.held_out))
        }
    };
    let by_outcome = html! {
        table {
            (head("Outcome"))
            @for status in STATUSES {
                (row(status_name(status), class(status), &|run| run.outcome.status == status))
            }
        }
    };
    let has_capped = tuning.runs.iter().any(|run| run.outcome.status == Status::Capped);
    html! {
        @if !tuning.runs.is_empty() {
            section {
                h2 { "Where the budget went" }
                .pair {
                    figure { (by_purpose) }
                    figure {
                        (by_outcome)
                        @if has_capped { figcaption { "A capped run was stopped before the cutoff, to save time." } }
                    }
                }
            }
        }
    }
}
