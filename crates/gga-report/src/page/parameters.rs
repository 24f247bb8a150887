//! Which parameters matter, what each of them does, and which were changed.

use gga_race::Run;
use gga_space::{Configuration, Domain, Parameter};
use maud::{Markup, html};

use super::{code, figure, quantity, typical};
use crate::analysis::{FEWEST_SUCCESSES, MOST_PARAMETERS, sorted};
use crate::plot::{Axis, Chart, SMALL, Shape, bar, mark_key, thinned};
use crate::words::{clipped, count, trimmed};
use crate::{Analysis, Effect, EffectPoint, Tuning};

const MOST_RANKED: usize = 12;
const MOST_CURVES: usize = 6;
const MOST_CHOICES: usize = 8;
const MOST_STROKES: usize = 200;
const LONGEST_CHOICE: usize = 12;
/// A table of changes is folded away beyond the first length, and ends at the second.
const CHANGES: (usize, usize) = (12, 500);

pub fn section(
    tuning: &Tuning,
    analysis: Option<&Analysis>,
    best: Option<&Configuration>,
) -> Markup {
    let effects = analysis.map_or(Vec::new(), Analysis::effects);
    html! {
        section {
            h2 { "Parameters" }
            .pair {
                @if !effects.is_empty() { (importance(tuning, &effects)) }
                @if let Some(best) = best { (changes(tuning, best, &effects)) }
            }
            @match analysis {
                Some(analysis) => @if !effects.is_empty() { (curves(tuning, analysis, &effects)) },
                None => p.note {
                    "Importance needs " (count(FEWEST_SUCCESSES, "solved run")) ", and at most "
                    (count(MOST_PARAMETERS, "parameter")) "."
                },
            }
        }
    }
}

fn importance(tuning: &Tuning, effects: &[Effect]) -> Markup {
    let is_runtime = tuning.objective.is_runtime();
    let length = |loss: f64| if is_runtime { loss.ln() } else { loss };
    let longest = length(effects[0].importance).max(f64::MIN_POSITIVE);
    let content = html! {
        table {
            tr { th { "Parameter" } th {} th.number { "Loss" } }
            @for effect in effects.iter().take(MOST_RANKED) {
                tr {
                    td { (code(&tuning.space.parameters()[effect.parameter].name)) }
                    td.wide { (bar("result", [0.0, length(effect.importance) / longest])) }
                    td.number { (loss(tuning, effect.importance)) }
                }
            }
        }
    };
    let caption = html! {
        "How much " @if is_runtime { "slower" } @else { "worse" } " a value picked at random is than "
        "the parameter's best, with the others as in the best configuration. Estimated by the model."
        @if effects.len() > MOST_RANKED { " Not shown: " (effects.len() - MOST_RANKED) " that matter less." }
    };
    figure("Importance", content, caption)
}

fn loss(tuning: &Tuning, loss: f64) -> String {
    if tuning.objective.is_runtime() { format!("{loss:.2}×") } else { trimmed(loss, 3) }
}

fn changes(tuning: &Tuning, best: &Configuration, effects: &[Effect]) -> Markup {
    let parameters = tuning.space.parameters();
    let (old, new) = (tuning.space.default_configuration(), best);
    let mut losses = vec![None; parameters.len()];
    effects.iter().for_each(|effect| losses[effect.parameter] = effect.default_loss);
    let mut changed: Vec<usize> =
        (0..parameters.len()).filter(|&p| old.gene(p) != new.gene(p)).collect();
    let size = |parameter: usize| losses[parameter].unwrap_or(f64::NEG_INFINITY);
    changed.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
    let value = |parameter: usize, gene: Option<f64>| match gene {
        Some(gene) => code(&parameters[parameter].domain.value(gene).to_string()),
        None => html! { span.note { "inactive" } },
    };
    let table = |rows: &[usize]| {
        html! {
            table {
                tr {
                    th { "Parameter" } th { "Default" } th { "Best" }
                    @if !effects.is_empty() { th.number { "If undone" } }
                }
                @for &p in rows {
                    tr {
                        td { (code(&parameters[p].name)) }
                        td.value { (value(p, old.gene(p))) }
                        td.value { (value(p, new.gene(p))) }
                        @if !effects.is_empty() {
                            td.number { @if let Some(own) = losses[p] { (loss(tuning, own)) } }
                        }
                    }
                }
            }
        }
    };
    let (first, rest) =
        changed[..changed.len().min(CHANGES.1)].split_at(changed.len().min(CHANGES.0));
    let content = html! {
        @if !first.is_empty() { (table(first)) }
        @if !rest.is_empty() { details { summary { (rest.len()) " more" } (table(rest)) } }
    };
    let caption = html! {
        "The best configuration " @if tuning.conclusion.is_none() { "so far " } "changes "
        (changed.len()) " of " (count(parameters.len(), "parameter")) "."
        @if !changed.is_empty() && !effects.is_empty() {
            " The last column is the model's estimate of the loss from undoing that change alone."
        }
    };
    figure("Changes", content, caption)
}

fn curves(tuning: &Tuning, analysis: &Analysis, effects: &[Effect]) -> Markup {
    let objective = tuning.objective;
    let shown = effects.iter().take(MOST_CURVES).map(|effect| effect.parameter);
    let curves: Vec<_> = shown.map(|parameter| (parameter, analysis.curve(parameter))).collect();
    let points = curves.iter().flat_map(|(_, points)| points);
    // One wide interval must not flatten all the curves.
    let ends = sorted(points.clone().flat_map(|point| point.interval));
    let bulk = &ends[ends.len() / 20..ends.len() - ends.len() / 20];
    let heights = points.map(|point| point.estimate).chain(bulk.iter().copied());
    let y = Axis::over(typical(objective), heights, objective.is_runtime()).padded();
    let has_range =
        curves.iter().any(|(p, _)| tuning.space.parameters()[*p].domain.choices().is_none());
    let content = html! {
        (mark_key("result", Shape::Dot, "best found")) (mark_key("default", Shape::Diamond, "default"))
        .trio {
            @for (parameter, points) in curves {
                figure {
                    (code(&tuning.space.parameters()[parameter].name))
                    (curve(tuning, analysis, parameter, points, y.clone()))
                }
            }
        }
    };
    let caption = html! {
        "One parameter varies, and the others stay as in the best configuration. Shading is the "
        "model's 90% interval relative to that configuration."
        @if has_range { " Strokes on an axis are values that were tried." }
        @if tuning.runs.iter().any(|run| run.outcome.status.is_fault()) {
            " The curves leave out failed runs: red strokes are their values, and a red cross is a "
            "choice with which most runs failed."
        }
    };
    figure("Effects", content, caption)
}

fn curve(
    tuning: &Tuning,
    analysis: &Analysis,
    index: usize,
    mut points: Vec<EffectPoint>,
    y: Axis,
) -> Markup {
    let Parameter { name, domain, default, .. } = &tuning.space.parameters()[index];
    let best = analysis.best().gene(index);
    let is_marked = |point: &EffectPoint| [best, *default].contains(&Some(point.gene));
    let range = |log| Axis::over("", <[f64; 2]>::from(domain.bounds()), log).padded();
    let x = match *domain {
        Domain::Real { log, .. } => range(log),
        Domain::Integer { log, .. } => range(log).whole(),
        _ => {
            let mut room = MOST_CHOICES - points.iter().filter(|point| is_marked(point)).count();
            let stride = points.len().div_ceil(room);
            let mut places = 0..;
            let fits = points.len() <= MOST_CHOICES;
            points.retain(|point| {
                let is_due = places.next().is_some_and(|place| place % stride == 0) && room > 0;
                room -= usize::from(is_due && !is_marked(point));
                fits || is_due || is_marked(point)
            });
            let spelling = |point: &EffectPoint| domain.value(point.gene).to_string();
            Axis::of_names(points.iter().map(|point| clipped(&spelling(point), LONGEST_CHOICE)))
        }
    };
    let is_range = domain.choices().is_none();
    let tried = || {
        let seen =
            |run: &Run| Some((run.job.configuration.gene(index)?, run.outcome.status.is_fault()));
        tuning.runs.iter().filter_map(seen)
    };
    let top = y.high;
    let mut chart = Chart::new(SMALL, x, y);
    if is_range {
        let edge = |side: usize| points.iter().map(move |point| (point.gene, point.interval[side]));
        chart.area("result", edge(0).chain(edge(1).rev()));
        chart.line("result", points.iter().map(|point| (point.gene, point.estimate)));
        chart.rug("plain", 5, &thinned(analysis.tried(index), MOST_STROKES));
        let failed = tried().filter(|(_, failed)| *failed).map(|(gene, _)| gene);
        chart.rug("bad", 9, &thinned(failed, MOST_STROKES / 8));
    }
    for (place, point) in points.iter().enumerate() {
        let (x, [low, high]) = (if is_range { point.gene } else { place as f64 }, point.interval);
        if !is_range {
            let (left, right) = (x - 0.25, x + 0.25);
            chart.area("result", [(left, low), (right, low), (right, high), (left, high)]);
            chart.line("result", [(left, point.estimate), (right, point.estimate)]);
            let own = tried().filter(|(gene, _)| *gene == point.gene);
            if own.map(|(_, failed)| if failed { 1 } else { -1 }).sum::<i64>() > 0 {
                chart.mark("bad", Shape::Cross, (x, top), "Most runs with this value failed");
            }
        }
        let marks = [(*default, "default", Shape::Diamond), (best, "result", Shape::Dot)];
        for (_, class, shape) in marks.into_iter().filter(|mark| mark.0 == Some(point.gene)) {
            let value = clipped(&domain.value(point.gene).to_string(), super::LONGEST_NAME);
            let note = format!("{value}: {}", quantity(point.estimate, tuning.objective));
            chart.mark(class, shape, (x, point.estimate), &note);
        }
    }
    chart.render(&format!("The effect of {}", clipped(name, super::LONGEST_NAME)))
}
