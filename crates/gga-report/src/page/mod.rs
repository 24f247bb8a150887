//! The report: one HTML file, without scripts, that loads nothing.

mod ablation;
mod accounts;
mod champions;
mod online;
mod parameters;
mod performance;
mod summary;

use gga_race::Objective;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::words::{digits, trimmed, visible};
use crate::{Analysis, Tuning};

const GENERATOR: &str = "gga report";
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// Users' names and values are cut to so many characters, except in commands.
const LONGEST_NAME: usize = 80;

impl Tuning {
    /// The report, as an HTML document. The same tuning always gives the same one.
    pub fn page(&self) -> String {
        let analysis = Analysis::of(self);
        let analysis = analysis.as_ref();
        let best = self.finalist().or(analysis.map(Analysis::best));
        let body = html! {
            (summary::header(self))
            (performance::section(self, analysis, best))
            (parameters::section(self, analysis, best))
            (ablation::section(self))
            (accounts::failures(self))
            (accounts::budget(self))
        };
        document(&self.name, body, &self.setup)
    }
}

/// Whether a file that starts with this text is a report, and so may be replaced by a newer one.
pub fn is_report(start: &str) -> bool {
    start.contains(&generator().into_string())
}

fn generator() -> Markup {
    html! { meta name="generator" content=(GENERATOR); }
}

fn document(name: &str, body: Markup, setup: &[(&str, String)]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (generator())
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                // Without one, browsers ask the server for an icon.
                link rel="icon" href="data:,";
                title { (name) " · gga report" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main { (body) }
                footer {
                    @for (label, text) in setup { span { (label) ": " code { (text) } } " " }
                    span { "gga " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    };
    visible(&page.into_string()) + "\n"
}

fn figure(title: &str, content: Markup, caption: Markup) -> Markup {
    html! { figure { h3 { (title) } (content) figcaption { (caption) } } }
}

/// Headline figures, each with its label.
fn facts(facts: &[(&str, String)]) -> Markup {
    html! { dl.facts { @for (label, text) in facts { div { dt { (label) } dd { (text) } } } } }
}

/// Text that one click selects. Lines break between words only, and not after a flag's hyphen.
fn pasteable(text: &str) -> Markup {
    let is_plain = text.len() < 5000 && !text.contains('\n');
    html! {
        pre.paste {
            @if is_plain {
                @for (position, word) in text.split(' ').enumerate() {
                    @if position > 0 { " " }
                    span { (word) }
                }
            } @else { (text) }
        }
    }
}

/// A user's name or value.
fn code(text: &str) -> Markup {
    html! { code { (crate::words::clipped(text, LONGEST_NAME)) } }
}

/// A time or a reported value.
fn quantity(number: f64, objective: Objective) -> String {
    if objective.is_runtime() {
        format!("{}\u{a0}s", digits(number, 3))
    } else {
        trimmed(number, 6)
    }
}

fn typical(objective: Objective) -> &'static str {
    if objective.is_runtime() { "Typical time (s)" } else { "Typical value" }
}
