//! Charts as inline SVG. They hold shapes and classes only: colours come from the page's style.

mod axis;

use std::collections::BTreeSet;

use maud::{Markup, html};

pub use axis::Axis;

/// Charts are drawn about as wide as a phone, so that their text is legible on one.
pub const LARGE: (f64, f64) = (420.0, 300.0);
pub const SMALL: (f64, f64) = (290.0, 190.0);
/// The width of a character in a label.
const LETTER: f64 = 6.8;

pub type Point = (f64, f64);

/// At most so many of the items, evenly spaced. More marks would only make a blot.
pub fn thinned<T>(items: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    let stride = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(stride).collect()
}

#[derive(Clone, Copy)]
pub enum Shape {
    Dot,
    Cross,
    Diamond,
}

pub struct Chart {
    size: (f64, f64),
    x: Axis,
    y: Axis,
    /// The edges of the area with the data.
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    /// Whether the labels below are too long to stand side by side.
    is_slanted: bool,
    layers: Vec<Markup>,
}

impl Chart {
    pub fn new(size: (f64, f64), x: Axis, y: Axis) -> Self {
        let title = |axis: &Axis| if axis.title.is_empty() { 0.0 } else { 20.0 };
        let left = title(&y) + 10.0 + LETTER * y.longest_label().max(3) as f64;
        let (right, label) = (size.0 - 16.0, LETTER * x.longest_label() as f64);
        let is_slanted = (label + 2.0) * x.ticks.len() as f64 > right - left;
        let bottom = size.1 - title(&x) - if is_slanted { 18.0 + 0.55 * label } else { 24.0 };
        Self { size, x, y, left, right, top: 10.0, bottom, is_slanted, layers: Vec::new() }
    }

    pub fn line(&mut self, class: &str, points: impl IntoIterator<Item = Point>) {
        self.path(&format!("line {class}"), self.through(points));
    }

    /// Each point's height holds until the next point, and the last one's to the right edge.
    pub fn steps(&mut self, class: &str, points: &[Point]) {
        let ends = points.iter().skip(1).map(|point| point.0).chain([self.x.high]);
        self.line(class, points.iter().zip(ends).flat_map(|(&(x, y), end)| [(x, y), (end, y)]));
    }

    /// A line across the chart, if it has this height.
    pub fn rule(&mut self, class: &str, y: f64) {
        if self.y.contains(y) {
            self.line(class, [(self.x.low, y), (self.x.high, y)]);
        }
    }

    pub fn area(&mut self, class: &str, outline: impl IntoIterator<Item = Point>) {
        self.path(&format!("area {class}"), self.through(outline));
    }

    /// Faint dots, of which those beyond the axes are left out.
    pub fn cloud(&mut self, points: impl IntoIterator<Item = Point>) {
        let inside = points.into_iter().filter(|&(x, y)| self.x.contains(x) && self.y.contains(y));
        let dot = |point| {
            let (x, y) = self.place(point);
            format!("M{x:.0} {y:.0}h0")
        };
        let dots: BTreeSet<String> = inside.map(dot).collect();
        self.path("cloud", dots.into_iter().collect());
    }

    /// Strokes of this length on the lower axis.
    pub fn rug(&mut self, class: &str, length: u8, values: &[f64]) {
        let stroke = |x| format!("M{:.0} {}v-{length}", self.place((x, 0.0)).0, self.bottom);
        let strokes: BTreeSet<String> = values.iter().copied().map(stroke).collect();
        self.path(&format!("rug {class}"), strokes.into_iter().collect());
    }

    /// The note shows when the pointer rests on the mark.
    pub fn mark(&mut self, class: &str, shape: Shape, point: Point, note: &str) {
        let (x, y) = self.place(point);
        self.layers.push(mark(class, shape, (x, y), note));
    }

    /// The description is for those who cannot see the chart.
    pub fn render(self, description: &str) -> Markup {
        let Self { size: (width, height), left, right, top, bottom, .. } = self;
        let at = |number: f64| format!("{number:.1}");
        html! {
            svg.chart role="img" aria-label=(description) viewBox={ "0 0 " (width) " " (height) } {
                @for (value, label) in &self.y.ticks {
                    @let y = self.place((0.0, *value)).1;
                    path.grid d={ "M" (at(left)) " " (at(y)) "H" (right) } {}
                    text.end x=(at(left - 6.0)) y=(at(y + 4.0)) { (label) }
                }
                @for (value, label) in &self.x.ticks {
                    @let x = at(self.place((*value, 0.0)).0);
                    path.axis d={ "M" (x) " " (at(bottom)) "v4" } {}
                    @if self.is_slanted {
                        @let turn = format!("translate({x} {:.1})rotate(-32)", bottom + 14.0);
                        text.end transform=(turn) { (label) }
                    } @else {
                        text x=(x) y=(at(bottom + 17.0)) { (label) }
                    }
                }
                path.axis d={ "M" (at(left)) " " (at(bottom)) "H" (right) } {}
                text.name x=(at((left + right) / 2.0)) y=(height - 5.0) { (self.x.title) }
                @let turn = format!("translate(12 {:.1})rotate(-90)", (top + bottom) / 2.0);
                text.name transform=(turn) { (self.y.title) }
                @for layer in &self.layers { (layer) }
            }
        }
    }

    fn place(&self, (x, y): Point) -> Point {
        (
            self.left + (self.right - self.left) * self.x.share(x),
            self.bottom + (self.top - self.bottom) * self.y.share(y),
        )
    }

    fn through(&self, points: impl IntoIterator<Item = Point>) -> String {
        let places = points.into_iter().map(|point| self.place(point));
        let mut corners: Vec<_> = places.map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        corners.dedup();
        if corners.is_empty() { String::new() } else { format!("M{}", corners.join("L")) }
    }

    fn path(&mut self, class: &str, outline: String) {
        self.layers.push(html! { path class=(class) d=(outline) {} });
    }
}

fn mark(class: &str, shape: Shape, (x, y): Point, note: &str) -> Markup {
    let (name, outline) = match shape {
        Shape::Dot => ("dot", "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0"),
        Shape::Cross => ("cross", "m-3.4-3.4l6.8 6.8m0-6.8l-6.8 6.8"),
        Shape::Diamond => ("diamond", "m0-6l6 6l-6 6l-6-6z"),
    };
    html! {
        path class={ (name) " " (class) } d=(format!("M{x:.1} {y:.1}{outline}")) {
            @if !note.is_empty() { title { (note) } }
        }
    }
}

/// A legend's entry for a mark.
pub fn mark_key(class: &str, shape: Shape, label: &str) -> Markup {
    html! { span.key { svg viewBox="-1 -1 14 14" width="13" { (mark(class, shape, (6.0, 6.0), "")) } (label) } }
}

/// A legend's entry for a line.
pub fn line_key(class: &str, label: &str) -> Markup {
    html! { span.key { svg viewBox="0 0 22 12" width="22" { path.line.(class) d="M0 6H22" {} } (label) } }
}

/// A bar for a table's cell, between two shares of its width.
pub fn bar(class: &str, [from, to]: [f64; 2]) -> Markup {
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let width = if to > from { (to - from).max(0.004) } else { 0.0 };
    html! {
        svg.bar aria-hidden="true" {
            rect.track width="100%" y="2" height="10" rx="1.5" {}
            rect class=(class) x=(percent(from)) width=(percent(width)) y="2" height="10" rx="1.5" {}
        }
    }
}
