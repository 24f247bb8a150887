//! The best configuration against the default, and how the search got there.

use gga_race::{Goal, Outcome, Pair, Status};
use gga_space::Configuration;
use maud::{Markup, html};

use super::accounts::{effort, time_axis};
use super::{LONGEST_NAME, code, figure, quantity, typical};
use crate::analysis::sorted;
use crate::plot::{Axis, Chart, LARGE, Shape, line_key, mark_key, thinned};
use crate::words::{clipped, count, time_unit};
use crate::{Analysis, Tuning, Verdict};

const MOST_MARKS: usize = 1200;
const MOST_LISTED: usize = 10;

/// How both did on one instance, over its seeds.
struct Duel {
    name: String,
    /// The default's mean and the best configuration's. An unsolved run counts the cutoff, or has no value.
    means: [f64; 2],
    has_failure: bool,
    /// Or else one seed of the only instance.
    is_instance: bool,
    /// Above 0 if the default did better.
    loss: f64,
}

pub fn section(
    tuning: &Tuning,
    analysis: Option<&Analysis>,
    best: Option<&Configuration>,
) -> Markup {
    let rival = best.filter(|best| *best != tuning.space.default_configuration());
    let pairs = |held_out| rival.map_or(Vec::new(), |rival| tuning.pairs(rival, held_out));
    let (pairs, is_held_out) = match pairs(true) {
        none if none.is_empty() => (pairs(false), false),
        held_out => (held_out, true),
    };
    let duels = duels(tuning, &pairs);
    html! {
        @if !duels.is_empty() {
            section {
                h2 { "Against the default" }
                @if !is_held_out {
                    p { "These are training runs. They chose the configuration, so they flatter it." }
                }
                .pair { (scatter(tuning, &duels)) (solved_over_time(tuning, &pairs)) }
                (losses(tuning, &duels))
            }
        }
        @if let Some(analysis) = analysis {
            section {
                h2 { "The search" }
                .pair { (progress(tuning, analysis)) (effort(tuning)) }
            }
        }
    }
}

fn duels(tuning: &Tuning, pairs: &[Pair]) -> Vec<Duel> {
    let objective = tuning.objective;
    let has_several = pairs.iter().any(|pair| pair.case.instance != pairs[0].case.instance);
    let measure = |outcome: &Outcome| match (objective.is_runtime(), outcome.status) {
        (true, Status::Solved) => Some(outcome.seconds),
        (true, _) => Some(objective.cutoff),
        (false, status) => outcome.value.filter(|_| status == Status::Solved),
    };
    let duel = |own: &[Pair]| {
        let mean = |side: fn(&Pair) -> &Outcome| {
            let known: Vec<f64> = own.iter().map(side).filter_map(measure).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        let means @ [default, result] = [mean(|pair| &pair.default)?, mean(|pair| &pair.result)?];
        let mut outcomes = own.iter().flat_map(|pair| [&pair.default, &pair.result]);
        Some(Duel {
            name: match has_several {
                true => tuning.instance(own[0].case.instance).into(),
                false => format!("seed {}", own[0].case.seed),
            },
            means,
            is_instance: has_several,
            has_failure: outcomes.any(|outcome| outcome.status != Status::Solved),
            loss: if objective.goal == Goal::Maximize {
                default - result
            } else {
                result - default
            },
        })
    };
    // On a single instance, its seeds are all that there is to tell apart.
    pairs
        .chunk_by(|a, b| has_several && a.case.instance == b.case.instance)
        .filter_map(duel)
        .collect()
}

fn scatter(tuning: &Tuning, duels: &[Duel]) -> Markup {
    let (objective, is_runtime) = (tuning.objective, tuning.objective.is_runtime());
    let axis = |name: &str| {
        let title = format!("{name}{}", if is_runtime { " (s)" } else { "" });
        Axis::over(&title, duels.iter().flat_map(|duel| duel.means), is_runtime).padded()
    };
    let (x, y) = (axis("Default"), axis("Best found"));
    let diagonal = [(x.low, x.low), (x.high, x.high)];
    let mut chart = Chart::new(LARGE, x, y);
    chart.line("plain", diagonal);
    for duel in thinned(duels, MOST_MARKS) {
        let [default, result] = duel.means.map(|mean| quantity(mean, objective));
        let note = format!("{}: {default} → {result}", clipped(&duel.name, LONGEST_NAME));
        let shape = if duel.has_failure { Shape::Cross } else { Shape::Dot };
        chart.mark(
            if duel.loss > 0.0 { "default" } else { "result" },
            shape,
            duel.means.into(),
            &note,
        );
    }
    let (better, worse) = if is_runtime { ("faster", "slower") } else { ("better", "worse") };
    let so_many = |test: fn(&Duel) -> bool| duels.iter().filter(|duel| test(duel)).count();
    let content = html! {
        (mark_key("result", Shape::Dot, &format!("{} {better}", so_many(|d| d.loss < 0.0))))
        (mark_key("default", Shape::Dot, &format!("{} {worse}", so_many(|d| d.loss > 0.0))))
        @if so_many(|d| d.has_failure) > 0 { (mark_key("", Shape::Cross, "with an unsolved run")) }
        (chart.render("The default against the best configuration, on each instance"))
    };
    let caption = html! {
        @if duels[0].is_instance { "Each mark is an instance, averaged over its seeds. " } @else { "Each mark is a seed. " }
        @if objective.goal == Goal::Maximize { "Above" } @else { "Below" }
        " the diagonal, the best configuration is " (better) "."
        @if is_runtime && so_many(|d| d.has_failure) > 0 { " An unsolved run counts as the cutoff." }
    };
    figure("Instance by instance", content, caption)
}

fn solved_over_time(tuning: &Tuning, pairs: &[Pair]) -> Markup {
    let times = |side: fn(&Pair) -> &Outcome| {
        let solved = pairs.iter().map(side).filter(|outcome| outcome.status == Status::Solved);
        sorted(solved.map(|outcome| outcome.seconds))
    };
    let sides = [("default", times(|pair| &pair.default)), ("result", times(|pair| &pair.result))];
    let outcomes = pairs.iter().flat_map(|pair| [&pair.default, &pair.result]);
    let x = Axis::over("Time allowed (s)", outcomes.map(|outcome| outcome.seconds), true).padded();
    let mut chart = Chart::new(LARGE, x, Axis::over("Runs solved (%)", [0.0, 100.0], false));
    for (class, times) in &sides {
        let shares =
            times.iter().zip(1..).map(|(&s, n)| (s, f64::from(n) * 100.0 / pairs.len() as f64));
        chart.steps(class, &[(0.0, 0.0)].into_iter().chain(shares).collect::<Vec<_>>());
    }
    let content = html! {
        (line_key("result", "best found")) (line_key("default", "default"))
        (chart.render("The share of runs solved within a time, for both configurations"))
    };
    let caption = html! {
        "Of " (count(pairs.len(), "run")) " each, the best configuration solves " (sides[1].1.len())
        " and the default " (sides[0].1.len())
        @if tuning.objective.is_runtime() {
            " within the cutoff of " (quantity(tuning.objective.cutoff, tuning.objective))
        }
        "."
    };
    figure("Solved over time", content, caption)
}

fn losses(tuning: &Tuning, duels: &[Duel]) -> Markup {
    let mut lost: Vec<&Duel> = duels.iter().filter(|duel| duel.loss > 0.0).collect();
    lost.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    html! {
        @if !lost.is_empty() {
            details {
                summary { "Where the default did better" }
                table {
                    tr { th { "Largest losses" } th.number { "Default" } th.number { "Best found" } }
                    @for duel in lost.iter().take(MOST_LISTED) {
                        tr {
                            td { (code(&duel.name)) }
                            @for mean in duel.means { td.number { (quantity(mean, tuning.objective)) } }
                        }
                    }
                }
            }
        }
    }
}

fn progress(tuning: &Tuning, analysis: &Analysis) -> Markup {
    let searching = tuning.runs.iter().rposition(|run| !run.job.case.held_out);
    let search = &tuning.runs[..searching.map_or(0, |last| last + 1)];
    let seconds = search.iter().map(|run| run.outcome.seconds).sum();
    let (objective, (_, length)) = (tuning.objective, time_unit(seconds));
    let in_unit = |points: Vec<(f64, f64)>| -> Vec<_> {
        points.into_iter().map(|(seconds, cost)| (seconds / length, cost)).collect()
    };
    let (steps, runs) = (in_unit(analysis.progress()), in_unit(analysis.successes()));
    let default = analysis.estimate(tuning.space.default_configuration());
    // A few stray runs must not flatten the line.
    let costs = sorted(runs.iter().map(|run| run.1));
    let bulk = [costs[costs.len() / 100], costs[costs.len() - 1 - costs.len() / 100]];
    let held_out = held_out_level(tuning, default);
    let shown = steps.iter().map(|step| step.1).chain(bulk).chain([default]).chain(held_out);
    let y = Axis::over(typical(objective), shown, objective.is_runtime()).padded();
    let mut chart = Chart::new(LARGE, time_axis(seconds), y);
    chart.cloud(thinned(runs, MOST_MARKS));
    chart.rule("default", default);
    chart.steps("result", &steps);
    if let Some(level) = held_out {
        chart.mark("good", Shape::Diamond, (seconds / length, level), "On held-out cases");
    }
    let verdict = tuning.conclusion.as_ref().map(|conclusion| conclusion.verdict);
    let content = html! {
        (line_key("result", "best tried so far")) (line_key("default", "default"))
        (mark_key("plain", Shape::Dot, "solved run"))
        @if held_out.is_some() { (mark_key("good", Shape::Diamond, "held out")) }
        (chart.render("The cost of the best configuration so far, over the solver time spent"))
    };
    let caption = html! {
        "Configurations ran on different instances, so all are put on an average one. "
        "The lines are estimates in hindsight, by a model of " (count(analysis.sample_size(), "run"))
        @if objective.is_runtime() { ", and are the times of runs that finish" } ". "
        "The best of many estimates is too hopeful"
        @match verdict {
            Some(Verdict::Improved) => ".",
            Some(Verdict::KeepDefault) => { ": " b { "held-out cases confirm no gain." } }
            _ => { ": " b { "no gain is confirmed." } }
        }
        @if held_out.is_some() { " The diamond is as far from the default as held-out cases put the best." }
    };
    figure("Best cost over time", content, caption)
}

/// Where the best configuration stands by its held-out runs, if the default stands at this level.
fn held_out_level(tuning: &Tuning, default: f64) -> Option<f64> {
    let (comparison, _) = tuning.conclusion.as_ref()?.validation.as_ref()?;
    let level = match tuning.objective.is_runtime() {
        true => default / comparison.speedup?,
        false => default + (comparison.result.mean? - comparison.default.mean?),
    };
    level.is_finite().then_some(level)
}
