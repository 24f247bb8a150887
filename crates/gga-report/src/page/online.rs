//! The page of an online tuning.

use maud::{Markup, html};

use super::{champions, document, facts, figure, pasteable};
use crate::plot::{Axis, Chart, LARGE, Point, bar, line_key};
use crate::words::{count, digits, duration, percent, trimmed, whole};
use crate::{Answered, Stream};

/// The moving mean takes this share of the stream.
const WINDOW: usize = 10;
const MOST_POINTS: usize = 800;

impl Stream {
    /// The report, as an HTML document.
    pub fn page(&self) -> String {
        // A missing instance took no time, and would pass for a quick one.
        let raced: Vec<&Answered> = self.answers.iter().filter(|a| !a.racers.is_empty()).collect();
        let series = |measure: fn(&Answered) -> Option<f64>| -> Vec<Point> {
            raced
                .iter()
                .filter_map(|answer| Some((answer.number as f64, measure(answer)?)))
                .collect()
        };
        let (times, values) =
            (series(|answer| Some(answer.seconds)), series(|answer| answer.value));
        let body = html! {
            (self.header(&times))
            @if !times.is_empty() {
                section {
                    h2 { "Over the stream" }
                    .pair {
                        (means("time", " (s)", &times))
                        @if !values.is_empty() { (means("value", "", &values)) }
                        (seats(&raced))
                    }
                }
                (champions::section(self))
            }
        };
        document(&self.name, body, &self.setup)
    }

    fn header(&self, times: &[Point]) -> Markup {
        let unanswered = self.answers.iter().filter(|answer| answer.winner.is_none()).count();
        let mut figures = vec![
            ("Instances", whole(self.answers.len())),
            ("Without an answer", whole(unanswered)),
        ];
        if times.len() >= 2 * WINDOW {
            let window = times.len() / WINDOW;
            let ends =
                [&times[..window], &times[times.len() - window..]].map(|end| duration(mean(end)));
            figures.push(("Mean time, first tenth → last tenth", ends.join(" → ")));
        }
        figures.push(("Changes of champion", whole(self.reigns.len().saturating_sub(1))));
        html! {
            header {
                p.above { span.verdict.result { "Online" } " Tuning in " (self.name) }
                h1 {
                    @if times.is_empty() { "No instance has been raced yet" } @else {
                        (digits(mean(times), 3)) "\u{a0}s an instance, over " (count(times.len(), "race"))
                    }
                }
                @if let Some(reign) = self.reigns.last() {
                    @let words: Vec<_> = reign.configuration.iter().map(|(n, v)| format!("{n}={v}")).collect();
                    p { "The champion since instance " (whole(reign.after as usize)) ":" }
                    (pasteable(&words.join(" ")))
                }
                (facts(&figures))
            }
        }
    }
}

fn mean(points: &[Point]) -> f64 {
    points.iter().map(|point| point.1).sum::<f64>() / points.len() as f64
}

fn means(noun: &str, unit: &str, points: &[Point]) -> Markup {
    let mut sums = vec![0.0];
    points.iter().for_each(|point| sums.push(sums[sums.len() - 1] + point.1));
    let over = |window: usize, first: usize| -> Vec<Point> {
        let ends = (first..=points.len()).rev().step_by(points.len().div_ceil(MOST_POINTS));
        let point = |end: usize| {
            let length = window.min(end);
            (points[end - 1].0, (sums[end] - sums[end - length]) / length as f64)
        };
        ends.map(point).collect()
    };
    let window = points.len().div_ceil(WINDOW);
    let (cumulative, moving) = (over(points.len(), 1), over(window, window));
    let zero = (!unit.is_empty()).then_some(0.0);
    let heights = cumulative.iter().chain(&moving).map(|point| point.1).chain(zero);
    let y = Axis::over(&format!("Mean {noun}{unit}"), heights, false);
    let x = Axis::over("Instance", points.iter().map(|point| point.0), false).whole();
    let mut chart = Chart::new(LARGE, x, y);
    chart.line("plain", moving);
    chart.line("result", cumulative);
    let title = format!("Cumulative mean {noun}");
    let content = html! {
        (line_key("result", "all so far")) (line_key("plain", &format!("latest {}", whole(window))))
        (chart.render(&title))
    };
    let caption = html! {
        "It ends at " (trimmed(mean(points), if unit.is_empty() { 6 } else { 3 })) (unit.replace(['(', ')'], "")) ". "
        "Instances differ, so this shows the stream's changes as well as the tuner's."
    };
    figure(&title, content, caption)
}

fn seats(raced: &[&Answered]) -> Markup {
    let racers = || raced.iter().flat_map(|answer| &answer.racers);
    let content = html! {
        table {
            tr { th { "Seat" } th.number { "Runs" } th.number { "Failed" } th.number { "Wins" } th {} th {} }
            @for (role, class) in [("floor", "default"), ("champion", "result"), ("challenger", "plain")] {
                @let own = || racers().filter(|racer| *racer.role == *role).map(|racer| &*racer.result);
                @let wins = own().filter(|result| *result == "won").count();
                @let share = wins as f64 / raced.len() as f64;
                @if own().next().is_some() {
                    tr {
                        td.word { (role) }
                        td.number { (whole(own().count())) }
                        td.number { (whole(own().filter(|r| !["won", "lost", "timed-out"].contains(r)).count())) }
                        td.number { (whole(wins)) }
                        td.wide { (bar(class, [0.0, share])) }
                        td.number { (percent(share)) }
                    }
                }
            }
        }
    };
    let caption = html! {
        "The floor is the configuration that the stream started from. The champion is the tuner's "
        "choice, and challengers explore. Failed runs crashed, ran out of memory or were wrong."
    };
    figure("Who won the races", content, caption)
}
