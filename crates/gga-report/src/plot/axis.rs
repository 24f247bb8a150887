//! Axes: where a number goes, and which round ones get a label.

use crate::words::trimmed;

/// About so many labels fit an axis.
const LABELS: f64 = 5.0;

#[derive(Debug, Clone)]
pub struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    log: bool,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From the least of the values to the greatest. A log scale ignores those that it cannot show.
    pub fn over(title: &str, values: impl IntoIterator<Item = f64>, log: bool) -> Self {
        let shown = values.into_iter().filter(|value| value.is_finite() && (!log || *value > 0.0));
        let ends = shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high) = ends.unwrap_or((1.0, 1.0));
        if high - low <= 1e-12 * high.abs() {
            let room = if high == 0.0 { 1.0 } else { high.abs() / 2.0 };
            (low, high) = (low - room, high + room);
        }
        Self::between(title.into(), low, high, log)
    }

    /// A place for each name, at 0, 1, 2 and so on.
    pub fn of_names(names: impl Iterator<Item = String>) -> Self {
        let ticks: Vec<_> = names.enumerate().map(|(place, name)| (place as f64, name)).collect();
        Self { title: String::new(), low: -0.5, high: ticks.len() as f64 - 0.5, log: false, ticks }
    }

    /// With room for the marks at both ends.
    pub fn padded(self) -> Self {
        let [low, high] = [-0.05, 1.05].map(|share: f64| match self.log {
            true => self.low * (self.high / self.low).powf(share),
            false => self.low + (self.high - self.low) * share,
        });
        Self::between(self.title, low, high, self.log)
    }

    /// For an axis that counts things.
    pub fn whole(mut self) -> Self {
        self.ticks.retain(|(value, _)| value.fract() == 0.0);
        self
    }

    /// From 0 to 1. What lies beyond the axis is put at its end.
    pub fn share(&self, value: f64) -> f64 {
        let share = match self.log {
            true => (value / self.low).ln() / (self.high / self.low).ln(),
            false => (value - self.low) / (self.high - self.low),
        };
        if share > 0.0 { share.min(1.0) } else { 0.0 }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn longest_label(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0)
    }

    fn between(title: String, low: f64, high: f64, log: bool) -> Self {
        let values = if log && high / low > 2.5 { decades(low, high) } else { steps(low, high) };
        let inside = values.into_iter().filter(|value| (low..=high).contains(value));
        let ticks = inside.map(|value| (value, trimmed(value, 13))).collect();
        Self { title, low, high, log, ticks }
    }
}

fn steps(low: f64, high: f64) -> Vec<f64> {
    let least = (high - low) / (LABELS + 1.0);
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= least).unwrap_or(10.0) * power;
    (0..=LABELS as u32 + 1).map(|count| ((low / step).ceil() + f64::from(count)) * step).collect()
}

fn decades(low: f64, high: f64) -> Vec<f64> {
    let span = high.log10() - low.log10();
    let multiples: &[f64] = match span {
        ..0.9 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
        ..1.9 => &[1.0, 2.0, 5.0],
        ..2.9 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let powers =
        low.max(f64::MIN_POSITIVE).log10().floor() as i32..=high.min(f64::MAX).log10() as i32;
    let powers = powers.step_by((span / LABELS).ceil().max(1.0) as usize);
    powers.flat_map(|power| multiples.iter().map(move |m| m * 10_f64.powi(power))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: [f64; 2], log: bool) -> String {
        let ticks = Axis::over("", values, log).ticks;
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn labels_are_round_and_distinct() {
        assert_eq!(labels([0.0, 0.95], false), "0 0.2 0.4 0.6 0.8");
        assert_eq!(labels([-12.0, 7.0], false), "-10 -5 0 5");
        assert_eq!(labels([1_000_000.1, 1_000_001.6], false), "1000000.5 1000001 1000001.5");
        assert_eq!(labels([0.015, 0.7], true), "0.02 0.05 0.1 0.2 0.5");
        assert_eq!(labels([0.06, 0.22], true), "0.07 0.1 0.15 0.2");
        assert_eq!(labels([0.5, 2000.0], true), "1 10 100 1000");
    }

    #[test]
    fn any_values_give_an_axis() {
        for values in [[0.0, 0.0], [3.0, 3.0], [f64::NAN, f64::INFINITY], [-1e300, 1e300]] {
            for log in [false, true] {
                let axis = Axis::over("", values, log).padded();
                assert!(axis.low < axis.high && (2..10).contains(&axis.ticks.len()), "{axis:?}");
                assert!(values.iter().all(|value| (0.0..=1.0).contains(&axis.share(*value))));
            }
        }
    }
}
