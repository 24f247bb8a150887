//! How far challengers stray from the champion.

use serde::{Deserialize, Serialize};

/// Steering stays below this. Only races that nobody wins go higher, up to the second.
const WARMEST: f64 = 1.2;
const HOTTEST: f64 = 2.0;
/// No challenger is cooler. Below this, fewer of them run, and the floor gets their seats.
const COOLEST: f64 = 0.2;
const FROZEN: f64 = 0.02;
/// The least without an unbeaten floor, and the least after an alarm.
const MILD: f64 = 0.3;
const ALARMED: f64 = 0.7;
/// What a challenger should cost beyond its champion.
const REGRET: f64 = 0.65;
/// By how much, on a log scale, one race moves the temperature.
const STEP_BY_WIN: f64 = 0.035;
const STEP_BY_REGRET: f64 = 0.02;

/// A factor on the model's uncertainty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Temperature(f64);

impl Temperature {
    pub fn new() -> Self {
        Self(WARMEST)
    }

    pub fn of_challengers(self) -> f64 {
        self.0.max(COOLEST)
    }

    /// The share of the open seats that challengers get beside an unbeaten floor.
    pub fn challengers_share(self) -> f64 {
        (self.0 / COOLEST).min(1.0)
    }

    /// Steers towards challengers that the model expects to be a little worse than its champion.
    pub fn follow_regret(&mut self, regret: f64) {
        self.step(STEP_BY_REGRET * (1.0 - regret / REGRET).max(-3.0), MILD);
    }

    /// Steers the floor's share of the wins. It trusts no model, as the floor is the safeguard.
    pub fn follow_floor(&mut self, due_share: f64, has_won: bool, racers: usize) {
        let deviation = (racers as f64 - 1.0).max(1.0).sqrt() / racers as f64;
        self.step(STEP_BY_WIN * (due_share - f64::from(has_won)) / deviation, FROZEN);
    }

    /// Nobody has won, so something else must be tried.
    pub fn despair(&mut self) {
        self.0 = (self.0 * STEP_BY_WIN.exp()).min(HOTTEST);
    }

    pub fn alarm(&mut self) {
        self.0 = self.0.max(ALARMED);
    }

    fn step(&mut self, step: f64, least: f64) {
        let most = WARMEST.max(self.0 / STEP_BY_WIN.exp());
        self.0 = (self.0 * step.exp()).clamp(least, most);
    }
}
