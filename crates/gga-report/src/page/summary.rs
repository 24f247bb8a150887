//! The top of the page: the verdict and the command.

use gga_race::Goal;
use maud::{Markup, html};

use super::{facts, pasteable, quantity};
use crate::words::{count, digits, duration, trimmed};
use crate::{Comparison, Conclusion, Side, Tuning, Verdict};

pub fn header(tuning: &Tuning) -> Markup {
    let conclusion = tuning.conclusion.as_ref();
    let validation = conclusion.and_then(|conclusion| conclusion.validation.as_ref());
    let (class, verdict) = match conclusion.map(|conclusion| conclusion.verdict) {
        Some(Verdict::Improved) => ("good", "Improved"),
        Some(Verdict::KeepDefault) => ("default", "Keep the default"),
        Some(Verdict::Unvalidated) => ("", "Unvalidated"),
        None => ("", "Unfinished"),
    };
    let mut figures = validation.map_or(Vec::new(), |(comparison, _)| sides(tuning, comparison));
    let runs = count(tuning.runs.len(), "run");
    figures.push(("Spent", format!("{}, {runs}", duration(tuning.seconds()))));
    html! {
        header {
            p.above { span.verdict.(class) { (verdict) } " Tuning of " (tuning.name) }
            h1 { (conclusion.map_or("No result yet".into(), |end| headline(tuning, end))) }
            p {
                @match (conclusion.map(|conclusion| conclusion.verdict), validation) {
                    (None, _) => {
                        "This tuning is still running, or was stopped: the same command goes on "
                        "with it. The page shows its runs so far."
                    }
                    (_, Some((comparison, cases))) => (evidence(tuning, comparison, cases)),
                    (Some(Verdict::KeepDefault), None) => "Nothing better was found within this budget.",
                    (_, None) => {
                        "It has not met the default on held-out cases, so its gain may be chance."
                    }
                }
            }
            @if let Some(conclusion) = conclusion {
                @if let Some(caveat) = &conclusion.caveat { p.bad.lines { b { "Caution: " } (caveat) } }
                (pasteable(&conclusion.command_line))
            }
            (facts(&figures))
        }
    }
}

fn headline(tuning: &Tuning, conclusion: &Conclusion) -> String {
    let comparison = conclusion.validation.as_ref().map(|(comparison, _)| comparison);
    let speedup = comparison.and_then(|c| c.speedup).filter(|_| tuning.objective.is_runtime());
    match (conclusion.verdict, speedup) {
        (Verdict::Improved, Some(speedup)) => {
            format!("{} times faster than the default", digits(speedup, 3))
        }
        (Verdict::Improved, None) => "Better than the default, beyond noise".into(),
        (Verdict::KeepDefault, _) => "Nothing that was found is clearly better".into(),
        (Verdict::Unvalidated, _) => "The best found, but not confirmed".into(),
    }
}

fn evidence(tuning: &Tuning, comparison: &Comparison, cases: &str) -> Markup {
    let has_failures = comparison.default.failures + comparison.result.failures > 0;
    html! {
        "Measured in " (count(comparison.pairs, "pair")) " of runs on " (cases) "."
        @if let Goal::Runtime { penalty } = tuning.objective.goal {
            @if let Some([low, high]) = comparison.interval {
                " The 95% interval of the speed-up is " (digits(low, 3)) " to " (digits(high, 3)) "."
            }
            @if has_failures { " An unsolved run counts as " (trimmed(penalty, 3)) " cutoffs." }
        }
    }
}

fn sides(tuning: &Tuning, comparison: &Comparison) -> Vec<(&'static str, String)> {
    let (objective, Comparison { default, result, .. }) = (tuning.objective, comparison);
    let mean = |side: &Side| side.mean.map_or("none".into(), |mean| quantity(mean, objective));
    let label = if objective.is_runtime() {
        "Mean time, default → best"
    } else {
        "Mean value, default → best"
    };
    let mut figures = vec![
        (label, format!("{} → {}", mean(default), mean(result))),
        ("Unsolved", format!("{} → {}", default.failures, result.failures)),
    ];
    if comparison.instances > 1 {
        let label =
            if objective.is_runtime() { "Instances over 10% slower" } else { "Instances worse" };
        figures.push((label, format!("{} of {}", comparison.slower.len(), comparison.instances)));
    }
    figures.extend(comparison.repaid_after.map(|n| ("Repaid after", count(n as usize, "solve"))));
    figures
}
