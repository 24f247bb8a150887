//! Whether the configuration that the stream started from still needs its seat.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// The test is between a champion that wins this share of its duels with the floor, and half.
const CLEAR_LEAD: f64 = 0.7;
/// The log odds at which the champion has proved itself.
const PROOF: f64 = 2.5;
/// Beyond these it was no run of luck.
const BEYOND_DOUBT: f64 = 4.5;
/// Evidence stops here, so the floor is still tried once in `exp(MOST - PROOF)` races, about 90.
const MOST: f64 = 7.0;
/// By how much the floor's odds may exceed a challenger's: at first, and in the long run.
const FIRST_MARGIN: f64 = 0.6;
const LAST_MARGIN: f64 = 0.05;
/// The races after which an unbeaten floor has halved its margin.
const PATIENCE: f64 = 200.0;

/// A sequential test of the champion against the floor, which never ends.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Floor {
    evidence: f64,
    /// The races for which it has held its seat, since the champion's lead was last beyond doubt.
    tenure: u64,
}

impl Floor {
    pub fn is_beaten(&self) -> bool {
        self.evidence >= PROOF
    }

    /// Always until it is beaten, and then the more rarely the stronger the evidence is.
    pub fn takes_a_seat(&self, rng: &mut impl Rng) -> bool {
        rng.random::<f64>() < (PROOF - self.evidence).exp()
    }

    /// The share of the wins that each seat of an unbeaten floor should get. The longer nothing
    /// better is found, the nearer that is to an equal share, and the less the search may cost.
    pub fn due_share(&self, racers: usize) -> f64 {
        let margin = LAST_MARGIN + FIRST_MARGIN / (1.0 + (self.tenure as f64 / PATIENCE).powi(2));
        (1.0 + margin) / (racers as f64 + margin)
    }

    pub fn count_race(&mut self) {
        if !self.is_beaten() {
            self.tenure += 1;
        } else if self.evidence > BEYOND_DOUBT {
            self.tenure = 0;
        }
    }

    pub fn record_duel(&mut self, champion_won: bool) {
        let chance = if champion_won { CLEAR_LEAD } else { 1.0 - CLEAR_LEAD };
        self.evidence = (self.evidence + (2.0 * chance).ln()).clamp(0.0, MOST);
    }

    /// The champion must win again before it races without the floor.
    pub fn doubt(&mut self) {
        self.evidence = self.evidence.min(PROOF.next_down());
    }
}
