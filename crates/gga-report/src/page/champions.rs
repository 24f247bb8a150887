//! Who was champion when.

use std::collections::HashSet;

use maud::{Markup, html};

use super::{code, figure};
use crate::plot::{Axis, bar};
use crate::stream::{names, value_of};
use crate::words::{count, trimmed, whole};
use crate::{Reign, Stream};

const MOST_REIGNS: usize = 8;
const MOST_CHANGES: usize = 8;
const MOST_STRIPS: usize = 30;
/// A strip shows the champion at so many moments.
const MOMENTS: u64 = 240;
/// As many as the style has. Further values share the last.
const COLOURS: usize = 6;

pub fn section(stream: &Stream) -> Markup {
    let numbers = || stream.answers.iter().map(|answer| answer.number);
    let (first, last) = (numbers().min().unwrap_or(0), numbers().max().unwrap_or(0));
    html! {
        @if !stream.reigns.is_empty() {
            section {
                h2 { "Who was champion when" }
                (longest_reigns(stream, first, last))
                (strips(stream, first, last))
            }
        }
    }
}

fn longest_reigns(stream: &Stream, first: u64, last: u64) -> Markup {
    let ends = stream.reigns.iter().skip(1).map(|next| next.after).chain([last]);
    let mut reigns: Vec<(&Reign, u64)> = stream.reigns.iter().zip(ends).collect();
    reigns.sort_by_key(|(reign, end)| std::cmp::Reverse(end.saturating_sub(reign.after)));
    reigns.truncate(MOST_REIGNS);
    reigns.sort_by_key(|(reign, _)| reign.after);
    let axis = Axis::over("", [first as f64, last as f64], false);
    let floor: HashSet<_> = stream.floor.iter().flatten().collect();
    let content = html! {
        table {
            tr { th { "Instances" } th {} th { "Champion" } }
            @for (reign, end) in &reigns {
                @let changes: Vec<_> = reign.configuration.iter().filter(|own| !floor.contains(own)).collect();
                tr {
                    td.word { (whole(reign.after as usize)) " to " (whole(*end as usize)) }
                    td.wide { (bar("result", [reign.after, *end].map(|n| axis.share(n as f64)))) }
                    td {
                        @if changes.is_empty() { "the floor" }
                        @for (name, value) in changes.iter().take(MOST_CHANGES) {
                            span.setting { (code(&format!("{name}={value}"))) } " "
                        }
                        @if changes.len() > MOST_CHANGES { span.note { "and " (changes.len() - MOST_CHANGES) " more" } }
                    }
                }
            }
        }
    };
    let caption = html! {
        (reigns.len()) " of " (count(stream.reigns.len(), "reign")) "."
        @if stream.floor.is_some() { " Values that are the floor's are left out." }
    };
    figure("The longest reigns", content, caption)
}

fn strips(stream: &Stream, first: u64, last: u64) -> Markup {
    let moments = MOMENTS.min((last - first).saturating_add(1));
    let champion = |moment: u64| {
        let number =
            last - ((last - first) as f64 * (1.0 - (moment + 1) as f64 / moments as f64)) as u64;
        let begun = stream.reigns.partition_point(|reign| reign.after <= number);
        &stream.reigns[begun.saturating_sub(1)].configuration
    };
    let champions: Vec<_> = (0..moments).map(champion).collect();
    let history =
        |name| (name, champions.iter().map(|own| value_of(own, name)).collect::<Vec<_>>());
    let histories = names(champions.iter().copied()).into_iter().map(history);
    let changing = histories.filter(|(_, values)| values.iter().any(|value| *value != values[0]));
    let rows: Vec<_> = changing.take(MOST_STRIPS + 1).collect();
    let content = html! {
        table {
            tr {
                th { "Parameter" }
                th.wider { .ends { span { (whole(first as usize)) } span { (whole(last as usize)) } } }
                th { "Values" }
            }
            @for (name, values) in rows.iter().take(MOST_STRIPS) { tr { td { (code(name)) } (strip(values)) } }
        }
    };
    let caption = html! {
        "The champion's values from the first instance to the last, for "
        @if rows.len() > MOST_STRIPS { "the first " (MOST_STRIPS) } @else { "the" }
        " parameters that changed. In a gap, a parameter was inactive."
    };
    html! { @if !rows.is_empty() { (figure("Value by value", content, caption)) } }
}

/// Two cells: the strip and its legend. Numbers get shades, and words get colours.
fn strip(values: &[Option<&str>]) -> Markup {
    let mut distinct: Vec<&str> = values.iter().flatten().copied().collect();
    distinct.sort_unstable();
    distinct.dedup();
    let number = |value: &str| value.parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> = distinct.iter().map(|value| number(value)).collect();
    let shades =
        numbers.filter(|numbers| numbers.len() > 1).map(|numbers| Axis::over("", numbers, false));
    let patch = |value: &str, x: usize, width: usize| {
        let (colour, opacity) = match (&shades, number(value)) {
            (Some(axis), Some(number)) => (0, 0.15 + 0.85 * axis.share(number)),
            _ => (distinct.partition_point(|own| *own < value).min(COLOURS - 1), 1.0),
        };
        html! { rect class={ "c" (colour) } opacity=(format!("{opacity:.2}")) x=(x) width=(width) height="1" {} }
    };
    let key = |value: &str, label: &str| html! { span.key { svg viewBox="0 0 1 1" width="11" { (patch(value, 0, 1)) } (code(label)) } };
    let spans = values.chunk_by(|a, b| a == b).scan(0, |x, span| {
        *x += span.len();
        Some(span[0].map(|value| patch(value, *x - span.len(), span.len())))
    });
    html! {
        td {
            svg.strip aria-hidden="true" viewBox={ "0 0 " (values.len()) " 1" } preserveAspectRatio="none" {
                @for span in spans.flatten() { (span) }
            }
        }
        td {
            @if let Some(axis) = &shades {
                @for end in [axis.low, axis.high] { (key(&end.to_string(), &trimmed(end, 4))) }
            } @else {
                @for (place, value) in distinct.iter().enumerate().take(COLOURS) {
                    (key(value, if place + 1 == COLOURS && distinct.len() > COLOURS { "others" } else { value }))
                }
            }
        }
    }
}
