//! Models for a stream that mixes kinds of instance, where no one configuration suits them all.

use serde::{Deserialize, Serialize};

use super::model::Model;
use super::vocabulary::Blocks;

pub(super) const COUNT: usize = 3;
/// The lead at which they take all seats.
const DECISIVE_LEAD: f64 = 1.5;
/// The share by which each race renews the lead and the shares.
const RENEWAL: f64 = 0.01;
/// Equal models would stay equal for ever, so the one whose racer has won is favoured.
const FAVOUR: f64 = 1.4;

/// Each learns most from the races that it explains best, so they drift apart if the instances
/// differ, and stay together if not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Specialists {
    pub models: [Model; COUNT],
    /// How much of the stream each explains.
    shares: [f64; COUNT],
    /// By how much they have lately foretold winners better than the general model: log odds.
    lead: f64,
}

impl Specialists {
    pub fn new(sizes: &[usize]) -> Self {
        let models = std::array::from_fn(|_| Model::new(sizes));
        Self { models, shares: [1.0 / COUNT as f64; COUNT], lead: 0.0 }
    }

    pub fn are_needed(&self) -> bool {
        self.lead > DECISIVE_LEAD
    }

    /// Their positions, from the largest share to the smallest.
    pub fn ranking(&self) -> [usize; COUNT] {
        let mut order = std::array::from_fn(|index| index);
        order.sort_by(|&a, &b| self.shares[b].total_cmp(&self.shares[a]));
        order
    }

    /// `proposer` is the specialist whose racer won. `general` has not yet heard of this race.
    pub fn learn_win(
        &mut self,
        racers: &[Blocks],
        winner: usize,
        weight: f64,
        proposer: Option<usize>,
        general: &Model,
    ) {
        let mut fits = self.models.each_ref().map(|model| model.chances(racers)[winner]);
        let foretold: f64 = fits.iter().zip(self.shares).map(|(fit, share)| fit * share).sum();
        self.lead += (foretold / general.chances(racers)[winner]).ln() - RENEWAL * self.lead;
        if let Some(proposer) = proposer {
            fits[proposer] *= FAVOUR;
        }
        let (best, total) = (fits.into_iter().fold(0.0, f64::max), fits.iter().sum::<f64>());
        for ((model, share), fit) in self.models.iter_mut().zip(&mut self.shares).zip(fits) {
            *share += RENEWAL * (fit / total - *share);
            model.learn_win(racers, winner, weight * fit / best);
        }
    }
}
