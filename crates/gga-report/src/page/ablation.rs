//! The way from the default to the result, as real runs have measured it.

use maud::{Markup, html};

use super::{code, figure, pasteable, quantity};
use crate::plot::{Axis, bar};
use crate::words::{count, percent};
use crate::{Tuning, Verdict};

/// Of the changes in one step, so many are named.
const MOST_NAMED: usize = 6;

pub fn section(tuning: &Tuning) -> Markup {
    let Some(ablation) = &tuning.ablation else {
        let default = tuning.space.default_configuration();
        let has_changes = tuning
            .conclusion
            .as_ref()
            .is_some_and(|end| end.verdict != Verdict::KeepDefault && end.best != *default);
        return html! {
            @if has_changes {
                p.note { code { "gga explain" } " measures by real runs which changes bring the gain, and adds that here." }
            }
        };
    };
    let objective = tuning.objective;
    let means = || [ablation.default].into_iter().chain(ablation.steps.iter().map(|step| step.1));
    let axis =
        Axis::over("", means().flatten().chain(objective.is_runtime().then_some(0.0)), false);
    // Values have no natural zero, and the least of them needs a bar too.
    let axis = if objective.is_runtime() { axis } else { axis.padded() };
    let cells = |class: &str, mean: Option<f64>| {
        let gained = || {
            let (first, last) = (ablation.default?, means().next_back()??);
            Some((first - mean?) / (first - last) + 0.0).filter(|share| share.is_finite())
        };
        html! {
            td.wide { @if let Some(mean) = mean { (bar(class, [0.0, axis.share(mean)])) } }
            td.number { (mean.map_or("failed".into(), |mean| quantity(mean, objective))) }
            td.number { @if let Some(share) = gained().filter(|_| ablation.enough.is_some()) { (percent(share)) } }
        }
    };
    let content = html! {
        table {
            tr {
                th { "Change" } th {}
                th.number { @if objective.is_runtime() { "Mean time" } @else { "Mean value" } }
                th.number { @if ablation.enough.is_some() { "Of the gain" } }
            }
            tr { td { "The default" } (cells("default", ablation.default)) }
            @for (position, (changes, mean)) in ablation.steps.iter().enumerate() {
                tr {
                    td {
                        @for [name, from, to] in changes.iter().take(MOST_NAMED) {
                            span.setting { (code(name)) span.note { ": " (code(from)) " → " } (code(to)) } " "
                        }
                        @if changes.len() > MOST_NAMED { span.note { "and " (changes.len() - MOST_NAMED) " more" } }
                    }
                    (cells(if ablation.enough.is_some_and(|n| position < n) { "result" } else { "plain" }, *mean))
                }
            }
        }
    };
    let caption = html! {
        "Each row adds its change to those above. A mean is of " (count(ablation.cases, "real run")) "."
    };
    html! {
        section {
            h2 { "Which changes bring the gain" }
            (figure("From the default to the result", content, caption))
            @if let Some((steps, line)) = ablation.enough.zip(ablation.command_line.as_ref()) {
                p.after { "For 95% of the gain, " (count(steps, "step")) " will do:" }
                (pasteable(line))
            }
        }
    }
}
