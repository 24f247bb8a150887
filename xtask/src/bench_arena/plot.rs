//! Cost against budget, both on log scales.

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 340.0;
/// Left, right, top and bottom edges of the plotted area.
const AREA: [f64; 4] = [64.0, 550.0, 20.0, 290.0];
/// Told apart by the colour-blind too.
const COLOURS: [&str; 3] = ["#0072b2", "#d55e00", "#777777"];

pub struct Curve {
    pub name: &'static str,
    /// What the peers' budget is divided by, and the cost over the best peer's.
    pub points: Vec<(u16, f64)>,
}

pub fn budget_name(divisor: u16) -> String {
    if divisor == 1 { "whole".into() } else { format!("1/{divisor}") }
}

pub fn draw(curves: &[Curve]) -> String {
    let [left, right, top, bottom] = AREA;
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let smallest = points().map(|point| point.0).max().unwrap_or(1).max(2);
    let (low, high) =
        points().fold((1f64, 1f64), |(low, high), point| (low.min(point.1), high.max(point.1)));
    let (low, high) = (low.log2().floor(), high.log2().floor() + 1.0);
    let x = |divisor: u16| {
        right - (right - left - 20.0) * f64::from(divisor).ln() / f64::from(smallest).ln()
    };
    let y = |cost: f64| bottom - (bottom - top) * (cost.log2() - low) / (high - low);
    let text = |x: f64, y: f64, style: &str, words: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" {style}>{words}</text>"#)
    };

    let mut parts = vec![format!(r#"<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>"#)];
    for cost in (low as i32..=high as i32).map(|power| 2f64.powi(power)) {
        let stroke = if cost == 1.0 {
            r#"stroke="black" stroke-dasharray="5 4""#
        } else {
            r##"stroke="#ddd""##
        };
        parts.push(format!(r#"<path d="M{left} {:.0}H{right}" {stroke}/>"#, y(cost)));
        parts.push(text(left - 8.0, y(cost) + 4.0, r#"text-anchor="end""#, &cost.to_string()));
    }
    parts.push(text(right, y(1.0) - 6.0, r#"text-anchor="end""#, "best peer on the whole budget"));
    for &(divisor, _) in curves.iter().take(1).flat_map(|curve| &curve.points) {
        parts.push(text(
            x(divisor),
            bottom + 18.0,
            r#"text-anchor="middle""#,
            &budget_name(divisor),
        ));
    }
    parts.push(text(
        (left + right) / 2.0,
        HEIGHT - 10.0,
        r#"text-anchor="middle""#,
        "share of the peers' solver time",
    ));
    parts.push(text(
        -(top + bottom) / 2.0,
        18.0,
        r#"text-anchor="middle" transform="rotate(-90)""#,
        "test cost over the best peer's",
    ));
    for (Curve { name, points }, colour) in curves.iter().zip(COLOURS) {
        let corners: Vec<_> = points.iter().map(|&(divisor, cost)| (x(divisor), y(cost))).collect();
        let line: String = corners.iter().map(|(x, y)| format!("{x:.0},{y:.0} ")).collect();
        parts.push(format!(
            r#"<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>"#
        ));
        parts.extend(
            corners.iter().map(|(x, y)| {
                format!(r#"<circle cx="{x:.0}" cy="{y:.0}" r="3.5" fill="{colour}"/>"#)
            }),
        );
        parts.extend(
            corners
                .last()
                .map(|&(x, y)| text(x + 10.0, y + 4.0, &format!(r#"fill="{colour}""#), name)),
        );
    }
    let opening = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">"#
    );
    format!("{opening}\n{}\n</svg>\n", parts.join("\n"))
}
