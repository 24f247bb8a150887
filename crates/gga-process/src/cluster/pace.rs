//! Two ways to notice a node whose times cannot be compared with those of the others.
//!
//! A probe measures the processor before the first run. The solver's own times show what the probe
//! cannot, such as a slow disk or a neighbour that takes the memory's bandwidth.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};

/// A busy twin thread on the same core slows the probe by less than this.
const PROBE_TOLERANCE: f64 = 2.0;
const PROBE_NUMBERS: u32 = 10_000;
const PROBE_REPEATS: usize = 20;

/// A node is slow if its runs would be the longer ones even after dividing their times by this.
pub(super) const MARGIN: f64 = 1.5;
/// In standard deviations. It is high because the test is repeated, and runs are not independent.
const CERTAINTY: f64 = 5.0;
const FEWEST_RUNS: usize = 30;
const RUNS_BETWEEN_TESTS: usize = 10;
const RUNS_KEPT_FOR_EACH_NODE: usize = 500;
const MOST_RUNS_KEPT: usize = 20_000;
/// Shorter times say more about starting a process than about the solver.
const SHORTEST_SECONDS: f64 = 0.02;

/// The CPU seconds that this machine needs, at best, to sort some numbers.
pub(super) fn probe() -> f64 {
    let now = || clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).map_or(Duration::ZERO, Into::into);
    let once = |_| {
        let mut numbers = Vec::from_iter((0..PROBE_NUMBERS).map(|own| scramble(own.into())));
        let began = now();
        black_box(&mut numbers).sort_unstable();
        now().saturating_sub(began).as_secs_f64()
    };
    (0..PROBE_REPEATS).map(once).fold(f64::INFINITY, f64::min)
}

/// A number that looks random.
pub(super) fn scramble(number: u64) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(number)
}

/// A pace over that of most slots, if it is out of line. `all` has each node's pace and slots.
pub(super) fn oddity(pace: f64, mut all: Vec<(f64, usize)>) -> Option<f64> {
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut to_the_middle = all.iter().map(|(_, slots)| slots).sum::<usize>().div_ceil(2);
    let (usual, _) = all.into_iter().find(|(_, slots)| {
        to_the_middle = to_the_middle.saturating_sub(*slots);
        to_the_middle == 0
    })?;
    Some(pace / usual).filter(|ratio| ratio.max(1.0 / ratio) > PROBE_TOLERANCE)
}

/// The latest runs. As jobs go to nodes blindly, equal nodes have equally distributed times.
pub(super) struct Times {
    runs: VecDeque<Time>,
    /// For each node, how many it has had.
    counts: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Time {
    pub node: usize,
    pub seconds: f64,
    /// Otherwise it was stopped, and its time is a lower bound.
    pub is_whole: bool,
}

impl Times {
    pub fn new(nodes: usize) -> Self {
        Self { runs: VecDeque::new(), counts: vec![0; nodes] }
    }

    /// Takes note of a run, and says whether its node has now proved slow.
    pub fn add(&mut self, time: Time) -> bool {
        if self.runs.len() >= MOST_RUNS_KEPT.min(RUNS_KEPT_FOR_EACH_NODE * self.counts.len()) {
            self.runs.pop_front();
        }
        self.runs.push_back(Time { seconds: time.seconds.max(SHORTEST_SECONDS), ..time });
        self.counts[time.node] += 1;
        let is_due = self.counts[time.node].is_multiple_of(RUNS_BETWEEN_TESTS);
        let is_slow = is_due && self.is_slow(time.node);
        if is_slow {
            self.runs.retain(|run| run.node != time.node);
        }
        is_slow
    }

    /// A log-rank test, which makes proper use of the runs that were stopped.
    fn is_slow(&self, node: usize) -> bool {
        // Runs get shorter as a tuning goes on, so only those of the same period are compared.
        let period = self.runs.iter().skip_while(|run| run.node != node);
        let forgiven = |run: &Time| run.seconds / if run.node == node { MARGIN } else { 1.0 };
        let mut runs = Vec::from_iter(period.map(|run| Time { seconds: forgiven(run), ..*run }));
        let mut own_left = runs.iter().filter(|run| run.node == node).count();
        if own_left.min(runs.len() - own_left) < FEWEST_RUNS {
            return false;
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let (mut overdue, mut variance) = (0.0, 0.0);
        for (run, left) in runs.iter().zip((1..=runs.len()).rev()) {
            let share = own_left as f64 / left as f64;
            if run.is_whole {
                overdue += share - f64::from(run.node == node);
                variance += share * (1.0 - share);
            }
            own_left -= usize::from(run.node == node);
        }
        overdue > CERTAINTY * variance.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first node of four to be found slow, where node 0 is slower by a factor. Times spread
    /// over a factor of 50 and fall as the tuning goes on, and a third of the runs are capped.
    fn first_found(factor: f64, seed: u64, runs: u64) -> Option<usize> {
        let mut times = Times::new(4);
        (0..runs).find_map(|run| {
            let random = |what| scramble((seed << 32) + 3 * run + what) as f64 / u64::MAX as f64;
            let (node, level) = ((random(0) * 4.0) as usize, 1.0 + 1e4 / (1e3 + run as f64));
            let seconds = level * 50f64.powf(random(1)) * if node == 0 { factor } else { 1.0 };
            let cap = level * 4.0 * 10f64.powf(random(2));
            let time = Time { node, seconds: seconds.min(cap), is_whole: seconds <= cap };
            times.add(time).then_some(node)
        })
    }

    #[test]
    fn noisy_capped_times_give_away_a_slow_node_and_no_other() {
        for seed in 0..3 {
            assert_eq!(first_found(4.0, seed, 1000), Some(0), "seed {seed}");
            assert_eq!(first_found(1.3, seed, 4000), None, "seed {seed}");
        }
    }

    #[test]
    fn the_pace_of_most_slots_is_the_measure_and_of_two_halves_the_faster() {
        let odd = |all: &[(f64, usize)]| {
            Vec::from_iter(all.iter().map(|&(pace, _)| oddity(pace, all.to_vec())))
        };
        assert_eq!(odd(&[(3.0, 4), (1.0, 4)]), [Some(3.0), None]);
        assert_eq!(odd(&[(4.0, 8), (5.0, 8), (1.0, 8)]), [None, None, Some(0.25)]);
        assert_eq!(odd(&[(1.0, 4), (1.9, 4)]), [None, None]);
    }
}
