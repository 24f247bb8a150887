//! A simulated parameter, with the secrets that a tuner does not see.

use gga::space::{Domain, Expr, Parameter};

use super::Family;
use super::noise::{normal, uniform};

/// A categorical parameter's position, and the position of one of its values.
pub type Setting = (usize, usize);

pub struct Knob {
    pub domain: Domain,
    pub default: f64,
    /// It is active only under this setting of an earlier parameter.
    pub parent: Option<Setting>,
    /// Its optimum moves with this earlier parameter.
    pub partner: Option<usize>,
    pub weight: f64,
    /// From 0 to 1.
    pub optimum: f64,
    pub default_right: bool,
    second_basin: bool,
    /// The landscape's seed and its own position: the keys of all its draws.
    keys: [u64; 2],
    /// How its optimum moves with the instance.
    pub drift: f64,
}

pub fn name(position: usize) -> String {
    format!("p{position:02}")
}

pub fn holds((position, value): Setting) -> Expr {
    Expr::In(Expr::Name(name(position)).into(), vec![Expr::Text(format!("v{value}"))])
}

/// The position and the number of values of each categorical.
pub fn categoricals(knobs: &[Knob]) -> Vec<(usize, usize)> {
    knobs
        .iter()
        .enumerate()
        .filter_map(|(position, knob)| Some((position, knob.choices()?)))
        .collect()
}

impl Knob {
    pub fn after(earlier: &[Knob], family: &Family, seed: u64) -> Self {
        let position = earlier.len();
        let draw = |tag| uniform(&[seed, position as u64, tag]);
        let pick = |tag, count: usize| (draw(tag) * count as f64) as usize;
        let domain = match (draw(0) < family.categorical, pick(1, 4)) {
            (true, _) => Domain::categorical(
                (0..[2, 2, 2, 3, 3, 4, 5, 7][pick(1, 8)]).map(|v| format!("v{v}")),
            ),
            (false, 0) => Domain::real(0.0, 1.0),
            (false, 1) => Domain::Real { low: 0.01, high: 100.0, log: true },
            (false, 2) => Domain::integer(1, 50),
            (false, _) => Domain::Integer { low: 10, high: 100_000, log: true },
        };
        let parents = categoricals(earlier);
        let parent = (draw(2) < family.conditional && !parents.is_empty()).then(|| {
            let (parent, values) = parents[pick(3, parents.len())];
            (parent, pick(4, values))
        });
        let optimum = (draw(5) * 1.1 - 0.05).clamp(0.0, 1.0);
        let default_right = draw(6) < family.default_right;
        let spread = if family.parameters < 8 { 0.5 } else { 1.3 };
        let knob = Self {
            domain,
            default: 0.0,
            parent,
            partner: (position > 0 && draw(8) < family.coupled).then(|| pick(9, position)),
            weight: (spread * normal(&[seed, position as u64, 10])).exp(),
            optimum,
            default_right,
            second_basin: draw(11) < family.second_basin,
            keys: [seed, position as u64],
            drift: normal(&[seed, position as u64, 13]),
        };
        let default =
            if default_right { optimum } else { (optimum + 0.25 + 0.5 * draw(7)).fract() };
        Self { default: knob.value_at(default), ..knob }
    }

    /// What a tuner is told of it.
    pub fn parameter(&self) -> Parameter {
        let (name, domain) = (name(self.keys[1] as usize), self.domain.clone());
        Parameter { name, domain, default: Some(self.default), condition: self.parent.map(holds) }
    }

    pub fn draw(&self, tag: u64) -> f64 {
        uniform(&[self.keys[0], self.keys[1], tag])
    }

    fn choices(&self) -> Option<usize> {
        self.domain.count().filter(|_| !self.domain.is_ordered()).map(|count| count as usize)
    }

    /// The arena rounds in its own way, which must not change with the product's.
    pub fn value_at(&self, unit: f64) -> f64 {
        let (low, high) = self.domain.bounds();
        let (log, scale) = match self.domain {
            Domain::Real { log, .. } => (log, 1e4),
            Domain::Integer { log, .. } => (log, 1.0),
            _ => return (unit * (high + 1.0)).floor().min(high),
        };
        let exact = if log { low * (high / low).powf(unit) } else { low + (high - low) * unit };
        ((exact * scale).round() / scale).clamp(low, high)
    }

    pub fn unit_of(&self, value: f64) -> f64 {
        self.choices()
            .map_or_else(|| self.domain.position(value), |count| (value + 0.5) / count as f64)
    }

    /// How far a value is from right, about 0 to 1, when its optimum has moved by these amounts.
    pub fn penalty(&self, value: f64, coupling: f64, drift: f64) -> f64 {
        if self.choices().is_some() {
            let is_best = value == self.value_at(self.optimum);
            let base = if is_best { 0.0 } else { 0.15 + 0.7 * self.draw(100 + value as u64) };
            return base + (coupling + drift) * 3.0 * (self.draw(200 + value as u64) - 0.5);
        }
        let unit = self.unit_of(value);
        let bowl = |centre: f64| {
            let is_steep_side = (unit > centre) == (self.draw(14) < 0.5);
            let steepness = if is_steep_side { 1.0 + 2.0 * self.draw(15) } else { 1.0 };
            let distance =
                ((unit - centre) * steepness * 2.0).abs().powf(1.2 + 0.8 * self.draw(16));
            1.5 * distance / (1.0 + distance)
        };
        let centre = (self.optimum + coupling + drift).clamp(0.0, 1.0);
        let ripple = 0.015 * (1.0 - (40.0 * (unit - centre)).cos());
        let second =
            if self.second_basin { 0.2 + bowl((self.optimum + 0.5).fract()) } else { f64::MAX };
        bowl(centre).min(second) + ripple
    }
}
