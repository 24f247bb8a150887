//! Line charts side by side, as an SVG file.

use std::fs;
use std::path::Path;

use anyhow::Context;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use crate::support::short;

const SIZE: (u32, u32) = (1000, 380);
const LEGEND_WIDTH: u32 = 190;
const FONT: (&str, u32) = ("sans-serif", 17);
/// Told apart by the colour-blind too.
pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const ORANGE: RGBColor = RGBColor(213, 94, 0);
pub const GREEN: RGBColor = RGBColor(0, 158, 115);
pub const PINK: RGBColor = RGBColor(204, 121, 167);
pub const GREY: RGBColor = RGBColor(140, 140, 140);
pub const BLACK: RGBColor = RGBColor(0, 0, 0);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub struct Curve {
    pub name: String,
    pub colour: RGBColor,
    pub is_dashed: bool,
    pub points: Vec<(f64, f64)>,
}

pub struct Panel {
    pub title: String,
    pub x: &'static str,
    pub y: &'static str,
    /// Whether the upright axis is logarithmic. Otherwise it starts at 0.
    pub is_log: bool,
    pub curves: Vec<Curve>,
}

/// Draws the panels that have anything to show, beside a legend for the first, and says where.
pub fn save(folder: &Path, name: &str, panels: &[Panel]) -> anyhow::Result<()> {
    let panels = Vec::from_iter(panels.iter().filter(|panel| panel.points().next().is_some()));
    if panels.is_empty() {
        return Ok(());
    }
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let (charts, legend) = page.split_horizontally(SIZE.0 - LEGEND_WIDTH);
        for (panel, area) in panels.iter().zip(charts.split_evenly((1, panels.len()))) {
            panel.draw(&area)?;
        }
        panels[0].draw_legend(&legend)?;
        page.present()?;
    }
    let path = folder.join(name);
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(&path, svg))
        .with_context(|| format!("cannot write {}", path.display()))?;
    println!("\nPlot: {}", path.display());
    Ok(())
}

impl Panel {
    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.curves.iter().flat_map(|curve| curve.points.iter().copied())
    }

    fn draw(&self, area: &Area) -> anyhow::Result<()> {
        let height = |y: f64| if self.is_log { y.log10() } else { y };
        let heights = || self.points().map(|(_, y)| height(y));
        let (lowest, highest) = (heights().fold(f64::MAX, f64::min), heights().fold(0.0, f64::max));
        let upright = if self.is_log { lowest.floor()..highest.ceil() } else { 0.0..1.1 * highest };
        let rows = if self.is_log { (upright.end - upright.start) as usize + 1 } else { 8 };
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, FONT)
            .margin(12)
            .x_label_area_size(42)
            .y_label_area_size(if self.is_log { 76 } else { 54 })
            .build_cartesian_2d(0.0..self.points().map(|(x, _)| x).fold(0.0, f64::max), upright)?;
        let plain = |number: f64| short(number).parse::<f64>().unwrap_or(number).to_string();
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .label_style(FONT)
            .x_labels(8)
            .y_labels(rows)
            .x_label_formatter(&|&x| plain(x))
            .y_label_formatter(&|&y| plain(if self.is_log { 10f64.powf(y) } else { y }))
            .x_desc(self.x)
            .y_desc(self.y)
            .draw()?;
        for curve in &self.curves {
            let pixels = curve.points.iter().map(|&(x, y)| chart.backend_coord(&(x, height(y))));
            curve.stroke(area, pixels.collect())?;
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area) -> anyhow::Result<()> {
        let (left, _) = area.get_base_pixel();
        let shown = self.curves.iter().filter(|curve| !curve.points.is_empty());
        for (curve, y) in shown.zip((45..).step_by(24)) {
            curve.stroke(area, vec![(left, y), (left + 26, y)])?;
            area.draw(&Text::new(curve.name.as_str(), (32, y - 6), FONT))?;
        }
        Ok(())
    }
}

impl Curve {
    /// Draws its kind of line through these pixels of the page.
    fn stroke(&self, area: &Area, pixels: Vec<(i32, i32)>) -> anyhow::Result<()> {
        let (page, style) = (area.use_screen_coord(), self.colour.stroke_width(2));
        match self.is_dashed {
            true => page.draw(&DashedPathElement::new(pixels, 6, 4, style))?,
            false => page.draw(&PathElement::new(pixels, style))?,
        }
        Ok(())
    }
}
