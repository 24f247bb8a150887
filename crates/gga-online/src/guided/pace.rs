//! How long answers have been taking, and whether that has suddenly changed.

use serde::{Deserialize, Serialize};

use super::belief::{Vector, add_scaled};
use super::vocabulary::Blocks;

/// Below this many seconds, a process's time is mostly that of starting it.
const SHORTEST: f64 = 0.01;
/// The averages reach back about this many races.
const MEMORY: u64 = 120;
/// Times mean nothing until there are so many to compare them with.
const FEWEST_RACES: u64 = 5;
/// The alarm sums by how many deviations each answer is slow, less the slack, up to its threshold.
const SLACK: f64 = 0.4;
const ALARM: f64 = 8.0;
/// The logarithm of the time grows by about this much for each unit of the winner's cost.
const TIME_PER_COST: f64 = 0.3;
/// Times also follow the instances' drift, so they are trusted less than their variance suggests.
const DISTRUST: f64 = 2.2;
/// Slow instances make up most of the mean time. A race counts by this power of its slowness.
const EMPHASIS: f64 = 0.2;

/// Follows the logarithm of the time to an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Pace {
    level: f64,
    variance: f64,
    /// The mean features of the winners that the level belongs to.
    usual: Blocks,
    races: u64,
    /// Those among them that the level rests on: none from before the last alarm.
    since_alarm: u64,
    unease: f64,
}

/// What the time of one race says.
pub(super) struct Reading {
    /// How much the race should count, about 1.
    pub weight: f64,
    /// Whether answers have become slower than chance explains.
    pub is_alarm: bool,
    pub measurement: Option<Measurement>,
}

/// What the winner cost beyond the usual winner.
pub(super) struct Measurement {
    pub difference: Blocks,
    pub cost: f64,
    pub variance: f64,
}

impl Pace {
    pub fn new(blocks: usize) -> Self {
        let usual = vec![Vector::default(); blocks + 1];
        Self { level: 0.0, variance: 1.0, usual, races: 0, since_alarm: 0, unease: 0.0 }
    }

    pub fn fits(&self, blocks: usize) -> bool {
        self.usual.len() == blocks + 1
    }

    pub fn record(&mut self, seconds: f64, winner: Option<&Blocks>) -> Reading {
        let time = seconds.max(SHORTEST).ln();
        let excess = time - self.level;
        (self.races, self.since_alarm) = (self.races + 1, self.since_alarm + 1);
        let rate = 1.0 / self.since_alarm.min(MEMORY) as f64;
        self.level += rate * excess;
        let difference = winner.map(|winner| self.follow(winner, rate));
        if self.races < FEWEST_RACES {
            return Reading { weight: 1.0, is_alarm: false, measurement: None };
        }
        self.variance += (excess * excess - self.variance) / self.races.min(MEMORY) as f64;
        let variance = self.variance.max(0.01);
        self.unease = (self.unease + excess / variance.sqrt() - SLACK).max(0.0);
        let is_alarm = self.unease > ALARM;
        if is_alarm {
            (self.unease, self.level, self.since_alarm) = (0.0, time, FEWEST_RACES);
        }
        let measure = |difference| Measurement {
            difference,
            cost: excess / TIME_PER_COST,
            variance: DISTRUST * variance / (TIME_PER_COST * TIME_PER_COST),
        };
        Reading {
            weight: (EMPHASIS * (excess - EMPHASIS * variance / 2.0)).clamp(-1.0, 1.0).exp(),
            is_alarm,
            measurement: difference.filter(|_| !is_alarm).map(measure),
        }
    }

    /// Moves the usual winner towards this one, and returns how they differed.
    fn follow(&mut self, winner: &Blocks, rate: f64) -> Blocks {
        let mut difference = winner.clone();
        for (difference, usual) in difference.iter_mut().zip(&mut self.usual) {
            add_scaled(difference, -1.0, usual);
            add_scaled(usual, rate, difference);
        }
        difference
    }
}
