//! What `gga validate` and `gga explain` have found, in words.

use gga::evidence::{Contender, Contest, Finished};
use gga::race::Goal;
use gga::report::Verdict;
use gga::report::words::{count, digits};
use gga::{Explained, Step};

use crate::summary::{confidence, duration, quantity, table, wrong_answers};

pub fn contest(contest: &Contest, tuning: &Finished) -> String {
    let (goal, mut lines) = (tuning.scenario.objective.goal, Vec::new());
    for contender in &contest.contenders {
        lines.push(format!("{}: {}", contender.name, headline(contender, goal)));
        let Some(comparison) = &contender.comparison else { continue };
        let cases = match contest.on_training_instances {
            _ if tuning.scenario.target.instances.is_empty() => "fresh seeds".into(),
            true => count(comparison.instances, "training instance"),
            false => count(comparison.instances, "instance"),
        };
        lines.extend(table(comparison, "this", &cases, &contender.slower_instances, goal));
    }
    lines.extend(contest.wrong_answers.iter().flat_map(wrong_answers));
    lines.push(spent(contest.spent, contest.runs));
    lines.join("\n")
}

fn headline(contender: &Contender, goal: Goal) -> String {
    let verdict = match contender.verdict {
        _ if contender.disqualified => return "disqualified by a wrong answer.".into(),
        Verdict::Improved => "better than the default",
        Verdict::KeepDefault => "not clearly better than the default",
        Verdict::Unvalidated => "too few runs to tell",
    };
    let speedup = contender.comparison.as_ref().and_then(|own| own.speedup.zip(own.interval));
    match speedup.filter(|_| matches!(goal, Goal::Runtime { .. })) {
        Some((speedup, interval)) => {
            format!("{verdict}; speed-up {} ({}).", digits(speedup, 3), confidence(interval))
        }
        None => format!("{verdict}."),
    }
}

pub fn way(way: &Explained, goal: Goal) -> String {
    let changes = |steps: &[Step]| steps.iter().map(|step| 1 + step.with.len()).sum::<usize>();
    let whole = way.default.zip(way.steps.last().and_then(|step| step.mean));
    let row = |mean: Option<f64>, what: String| {
        let gain = mean.zip(whole).filter(|_| way.enough.is_some()).map(|(own, (from, to))| {
            format!("{}%", (100.0 * (from - own) / (from - to)).round() as i64)
        });
        let mean = mean.map_or("failed".into(), |mean| quantity(mean, goal));
        format!("  {mean:>10} {:>6}   {what}", gain.unwrap_or_default())
    };
    let mut lines = vec![
        format!("From the default to the result, with {} for each line:", count(way.cases, "run")),
        format!("  {:>10} {:>6}", "mean", "gain"),
        row(way.default, "the default".into()),
    ];
    for Step { change, with, mean } in &way.steps {
        let mut what = format!("{}: {} -> {}", change.parameter, change.from, change.to);
        with.iter().for_each(|other| what += &format!(", {}", other.parameter));
        lines.push(row(*mean, what));
    }
    lines.push(String::new());
    match way.enough.zip(way.command_line.as_ref()) {
        Some((enough, command)) => lines.push(format!(
            "95% of the gain takes {} of the {}:\n\n  {command}\n",
            changes(&way.steps[..enough]),
            count(changes(&way.steps), "change"),
        )),
        None => lines.push("These runs show no gain that could be shared out.".into()),
    }
    lines.push(spent(way.spent, way.runs));
    lines.join("\n")
}

fn spent(seconds: f64, runs: u64) -> String {
    format!("Spent {} of solver time on {}.", duration(seconds), count(runs as usize, "run"))
}
