//! A tuning's result in words.

use std::path::Path;
use std::time::Duration;

use gga::offline::Holdout;
use gga::race::Goal;
use gga::report::words::{count, digits, whole};
use gga::report::{Comparison, Side, Verdict};
use gga::{Failures, Scenario, Tuned, Validated};

pub fn of(tuned: &Tuned, scenario: &Scenario, out: &Path) -> String {
    let goal = scenario.objective.goal;
    let mut lines = vec![
        headline(tuned, goal),
        String::new(),
        format!("  {}", tuned.command_line),
        String::new(),
    ];
    if let Some(validated) = &tuned.validation {
        lines.extend(evidence(validated, goal));
    }
    lines.extend(tuned.caveat.iter().flat_map(|caveat| [caveat.clone(), String::new()]));
    lines.extend(tuned.wrong_answers.iter().flat_map(wrong_answers));
    lines.extend(tuned.crashes.iter().flat_map(crashes));
    let failed = if tuned.failed_runs > 0 {
        format!(", of which {} failed", whole(tuned.failed_runs))
    } else {
        String::new()
    };
    let runs = count(tuned.runs as usize, "run");
    lines.push(format!("Spent {} of solver time on {runs}{failed}.", duration(tuned.spent)));
    lines.push(format!("The result, the journal and report.html are in {}.", out.display()));
    lines.join("\n") + "\n"
}

fn headline(tuned: &Tuned, goal: Goal) -> String {
    let comparison = tuned.validation.as_ref().map(|validated| &validated.comparison);
    let interval = comparison.and_then(|comparison| comparison.interval);
    let is_penalised = comparison.is_some_and(has_failures);
    match (tuned.verdict, tuned.speedup.zip(interval), goal) {
        _ if tuned.interrupted => "Interrupted. The best so far:".into(),
        (Verdict::Improved, Some((speedup, interval)), Goal::Runtime { .. }) => format!(
            "Improved: {} times faster than the default ({}).{}",
            digits(speedup, 3),
            confidence(interval),
            if is_penalised { "\nThat counts the penalties for unsolved runs." } else { "" },
        ),
        (Verdict::Improved, ..) => "Improved: better than the default, beyond noise.".into(),
        (Verdict::KeepDefault, ..) if comparison.is_none() => {
            "Keep the default: nothing better was found within this budget.".into()
        }
        (Verdict::KeepDefault, ..) => {
            "Keep the default: nothing that was found is clearly better.".into()
        }
        (Verdict::Unvalidated, ..) => {
            "The best configuration found, not confirmed on held-out cases:".into()
        }
    }
}

fn evidence(validated: &Validated, goal: Goal) -> Vec<String> {
    let Validated { on, comparison, slower_instances, .. } = validated;
    let cases = match on {
        Holdout::TestInstances => count(comparison.instances, "test instance"),
        Holdout::SetAside => {
            count(comparison.instances, "instance") + " set aside before the search"
        }
        Holdout::FreshSeeds => "fresh seeds".into(),
    };
    table(comparison, "best found", &cases, slower_instances, goal)
}

/// The default and another configuration side by side, on cases of this description.
pub fn table(
    comparison: &Comparison,
    name: &str,
    cases: &str,
    slower: &[String],
    goal: Goal,
) -> Vec<String> {
    let (measure, penalty) = match goal {
        Goal::Runtime { penalty } if has_failures(comparison) => {
            ("time", format!(" (unsolved counts {penalty} cutoffs)"))
        }
        Goal::Runtime { .. } => ("time", String::new()),
        _ => ("value", String::new()),
    };
    let row = |name: &str, side: Side| {
        let mean = side.mean.map_or("none".into(), |mean| quantity(mean, goal));
        format!("  {name:<10} {mean:>10}   {} unsolved", side.failures)
    };
    let mut lines = vec![
        format!("Mean {measure} of {} each on {cases}{penalty}:", count(comparison.pairs, "run")),
        row("default", comparison.default),
        row(name, comparison.result),
    ];
    if !slower.is_empty() {
        lines.push(format!(
            "{} on {} of {}, most on {}.",
            if measure == "time" { "Over a tenth slower" } else { "Worse" },
            slower.len(),
            count(comparison.instances, "instance"),
            slower[..slower.len().min(3)].join(", "),
        ));
    }
    if let Some((solves, saving)) = comparison.repaid_after.zip(comparison.saving) {
        let (saving, solves) = (quantity(saving, goal), count(solves as usize, "solve"));
        lines.push(format!("It saves {saving} a solve, which repays the tuning after {solves}."));
    }
    lines.push(String::new());
    lines
}

pub fn wrong_answers(wrong: &Failures) -> Vec<String> {
    let (runs, configurations) =
        (count(wrong.runs, "run"), count(wrong.configurations, "configuration"));
    let heading = format!("Wrong answers in {runs} have disqualified {configurations}.");
    failures(heading, wrong, "were wrong")
}

fn crashes(crashes: &Failures) -> Vec<String> {
    let (runs, configurations) =
        (count(crashes.runs, "run"), count(crashes.configurations, "configuration"));
    failures(format!("{runs} of {configurations} crashed."), crashes, "crashed")
}

fn failures(heading: String, failures: &Failures, verb: &str) -> Vec<String> {
    let mut lines = vec![heading];
    if failures.rules.is_empty() {
        lines[0] += " No values stand out among them.";
    } else {
        lines[0] += " To avoid the values that go with them, add:";
        lines.push("  forbidden:".into());
    }
    for rule in &failures.rules {
        let clause = gga::scenario::yaml_scalar(&rule.forbidden);
        lines.push(format!("    - {clause}  # {} of {} tried {verb}", rule.failed, rule.tried));
    }
    lines.push(format!("For example: {}", failures.detail));
    lines.extend([format!("  {}", failures.reproducer), String::new()]);
    lines
}

pub fn confidence([low, high]: [f64; 2]) -> String {
    format!("95% interval {} to {}", digits(low, 2), digits(high, 2))
}

fn has_failures(comparison: &Comparison) -> bool {
    comparison.default.failures + comparison.result.failures > 0
}

/// A mean time or value.
pub fn quantity(mean: f64, goal: Goal) -> String {
    if matches!(goal, Goal::Runtime { .. }) {
        format!("{} s", digits(mean, 3))
    } else if mean.fract() == 0.0 {
        mean.to_string()
    } else {
        digits(mean, 6)
    }
}

pub fn duration(seconds: f64) -> String {
    match Duration::try_from_secs_f64(seconds.round()) {
        Ok(whole) if seconds >= 60.0 => humantime::format_duration(whole).to_string(),
        _ => format!("{}s", digits(seconds, 2)),
    }
}
