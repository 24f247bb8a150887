//! Combinatorial auctions after the CATS distributions (Leyton-Brown, Pearson and Shoham, 2000),
//! with uniform private values, as integer programs in LP format.

use std::collections::BTreeSet;
use std::fmt;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const MOST_SUBSTITUTES: usize = 5;

type Bundle = BTreeSet<usize>;

/// Bids on bundles of goods. It prints as the program that finds the best set of bids.
#[derive(Debug, Clone)]
pub struct Auction {
    /// Real goods, and after them the dummies that make one bidder's bids exclusive.
    goods: usize,
    bids: Vec<(f64, Bundle)>,
}

impl Auction {
    /// Goods on a grid of `side` by `side`, at least 2, where bidders want neighbouring ones.
    pub fn regions(side: usize, bids: usize, seed: u64) -> Self {
        let mut market = Market::new(side * side, 0.05, seed);
        while market.links.iter().any(|links| links.iter().all(|&strength| strength == 0.0)) {
            for cell in 0..side * side {
                let (has_right, has_below) = (cell % side + 1 < side, cell / side + 1 < side);
                for (exists, other) in [(has_right, cell + 1), (has_below, cell + side)] {
                    if exists && market.rng.random_bool(0.9) {
                        market.link(cell, other, 1.0);
                    }
                }
                if has_right && has_below && market.rng.random_bool(0.2) {
                    let (a, b) = if market.rng.random() {
                        (cell, cell + side + 1)
                    } else {
                        (cell + 1, cell + side)
                    };
                    market.link(a, b, 1.0);
                }
            }
        }
        market.hold_auction(bids)
    }

    /// Goods that complement each other to any degree.
    pub fn arbitrary(goods: usize, bids: usize, seed: u64) -> Self {
        let mut market = Market::new(goods, 0.0, seed);
        for (a, b) in (0..goods).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let strength = market.rng.random();
            market.link(a, b, strength);
        }
        market.hold_auction(bids)
    }

    /// Each bid's price and the number of its goods, a dummy included.
    pub fn bids(&self) -> impl Iterator<Item = (f64, usize)> {
        self.bids.iter().map(|(price, bundle)| (*price, bundle.len()))
    }

    /// Adds a bid unless another offers as much for less, and drops those that it makes pointless.
    fn offer(&mut self, price: f64, bundle: Bundle) {
        if !self.bids.iter().any(|(other, goods)| *other >= price && goods.is_subset(&bundle)) {
            self.bids.retain(|(other, goods)| !(price >= *other && bundle.is_subset(goods)));
            self.bids.push((price, bundle));
        }
    }
}

struct Market {
    rng: ChaCha8Rng,
    common_values: Vec<f64>,
    links: Vec<Vec<f64>>,
    jump_chance: f64,
}

impl Market {
    fn new(goods: usize, jump_chance: f64, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let common_values = (0..goods).map(|_| rng.random_range(1.0..100.0)).collect();
        Self { rng, common_values, links: vec![vec![0.0; goods]; goods], jump_chance }
    }

    fn link(&mut self, a: usize, b: usize, strength: f64) {
        (self.links[a][b], self.links[b][a]) = (strength, strength);
    }

    fn hold_auction(mut self, bids: usize) -> Auction {
        let mut auction = Auction { goods: self.links.len(), bids: Vec::new() };
        while auction.bids.len() < bids {
            let wishes = self.bidder();
            let dummy = (wishes.len() > 1).then_some(auction.goods);
            auction.goods += dummy.iter().len();
            for (price, mut bundle) in wishes {
                bundle.extend(dummy);
                auction.offer(price, bundle);
            }
        }
        auction
    }

    /// One bidder's bundle and its substitutes, each with its worth.
    fn bidder(&mut self) -> Vec<(f64, Bundle)> {
        let interest: Vec<f64> = (0..self.links.len()).map(|_| self.rng.random()).collect();
        let mut wanted = Bundle::from([self.draw(&interest)]);
        while wanted.len() < interest.len() && self.rng.random_bool(0.9) {
            self.grow(&mut wanted, &interest);
        }
        let mut substitutes = BTreeSet::new();
        for &good in &wanted {
            let mut bundle = Bundle::from([good]);
            (1..wanted.len()).for_each(|_| self.grow(&mut bundle, &interest));
            substitutes.insert(bundle);
        }
        substitutes.remove(&wanted);

        let resale =
            |bundle: &Bundle| bundle.iter().map(|&good| self.common_values[good]).sum::<f64>();
        let private =
            |bundle: &Bundle| bundle.iter().map(|&good| 100.0 * interest[good] - 50.0).sum::<f64>();
        let worth =
            |bundle: &Bundle| resale(bundle) + private(bundle) + (bundle.len() as f64).powf(1.2);
        if worth(&wanted) <= 0.0 {
            return Vec::new();
        }
        let will_do = |bundle: &Bundle| {
            (0.0..=1.5 * worth(&wanted)).contains(&worth(bundle))
                && resale(bundle) >= 0.5 * resale(&wanted)
        };
        let mut wishes: Vec<_> =
            substitutes.into_iter().filter(will_do).map(|b| (worth(&b), b)).collect();
        wishes.sort_by(|a, b| b.0.total_cmp(&a.0));
        wishes.truncate(MOST_SUBSTITUTES);
        wishes.push((worth(&wanted), wanted));
        wishes
    }

    fn grow(&mut self, bundle: &mut Bundle, interest: &[f64]) {
        let outside = |good: usize| f64::from(!bundle.contains(&good));
        let pull = |good: usize| {
            outside(good)
                * interest[good]
                * bundle.iter().map(|&own| self.links[own][good]).sum::<f64>()
        };
        let mut weights: Vec<f64> = (0..interest.len()).map(pull).collect();
        if self.rng.random_bool(self.jump_chance) || weights.iter().all(|&weight| weight == 0.0) {
            weights = (0..interest.len()).map(outside).collect();
        }
        bundle.insert(self.draw(&weights));
    }

    fn draw(&mut self, weights: &[f64]) -> usize {
        let drawn =
            rand::distr::weighted::WeightedIndex::new(weights).map(|goods| self.rng.sample(goods));
        drawn.unwrap_or_default()
    }
}

impl fmt::Display for Auction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Minimize\n revenue:")?;
        for (bid, (price, _)) in self.bids.iter().enumerate() {
            writeln!(f, "  - {price:.3} x{bid}")?;
        }
        writeln!(f, "Subject To")?;
        for good in 0..self.goods {
            let mut wanting =
                (0..self.bids.len()).filter(|&bid| self.bids[bid].1.contains(&good)).peekable();
            if wanting.peek().is_some() {
                writeln!(f, " good{good}:")?;
                wanting.try_for_each(|bid| writeln!(f, "  + x{bid}"))?;
                writeln!(f, "  <= 1")?;
            }
        }
        writeln!(f, "Binary")?;
        (0..self.bids.len()).try_for_each(|bid| writeln!(f, " x{bid}"))?;
        writeln!(f, "End")
    }
}
