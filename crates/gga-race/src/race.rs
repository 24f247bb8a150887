//! The referee of a race on total cost.

use crate::{Cost, Objective, Score};

/// A run that a race needs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Heat {
    /// Who runs.
    pub lane: usize,
    /// On which of the race's cases.
    pub case: usize,
    /// For how long at most.
    pub cap: f64,
}

/// Finds the lanes with the lowest total cost on common cases, and spends little on the others.
///
/// A lane is dropped only when it cannot win, so the winners are those of a race without caps.
/// Until enough lanes have finished, the least-spent one goes next, under an allowance that
/// doubles whenever all have used it up. Ties go to the earlier lane.
#[derive(Debug, Clone)]
pub struct Race {
    objective: Objective,
    keep: usize,
    allowance: f64,
    lanes: Vec<Lane>,
    /// The lanes that have finished every case, the best first.
    finished: Vec<usize>,
}

#[derive(Debug, Clone)]
struct Lane {
    costs: Vec<Cost>,
    /// By case, the cap of the heat that is running.
    running: Vec<Option<f64>>,
    /// A lower bound until the lane has finished.
    score: Score,
}

impl Lane {
    fn open_case(&self) -> Option<usize> {
        (0..self.costs.len()).find(|&c| !self.costs[c].is_final() && self.running[c].is_none())
    }

    fn heats_running(&self) -> usize {
        self.running.iter().flatten().count()
    }

    /// What the lane is known to cost without this case.
    fn total_besides(&self, case: usize) -> f64 {
        self.score.total - self.costs[case].bound()
    }
}

impl Race {
    /// A race of `lanes` on `cases` that keeps the best `keep`.
    ///
    /// `allowance` is the total time that a lane may take at first. Infinity suits a race whose
    /// lanes all run at once; otherwise a guess at the winner's total is best.
    pub fn new(
        objective: Objective,
        lanes: usize,
        cases: usize,
        keep: usize,
        allowance: f64,
    ) -> Self {
        let costs = vec![objective.unknown(); cases.max(1)];
        let score = costs.iter().copied().collect();
        let lane = Lane { running: vec![None; costs.len()], costs, score };
        Self {
            objective,
            keep: keep.max(1).min(lanes),
            allowance: allowance.max(objective.cutoff * 1e-6),
            lanes: vec![lane; lanes],
            finished: Vec::new(),
        }
    }

    /// The next run to start, if one is needed now.
    pub fn next_heat(&mut self) -> Option<Heat> {
        let open = (0..self.lanes.len()).filter(|&lane| !self.is_out(lane));
        let (lane, case) = open
            .filter_map(|lane| Some((lane, self.lanes[lane].open_case()?)))
            .min_by(|&(a, _), &(b, _)| {
                let (a, b) = (&self.lanes[a], &self.lanes[b]);
                a.heats_running().cmp(&b.heats_running()).then(a.score.compare(&b.score))
            })?;
        let mut cap = self.useful_cap(lane, case);
        if self.objective.is_runtime() && self.bar().is_none() {
            let runner = &self.lanes[lane];
            while runner.score.total >= self.allowance * (1.0 - 1e-9) {
                self.allowance *= 2.0;
            }
            // A run starts over after each cap, so a small step up would be mostly repetition.
            let retry = 2.0 * runner.costs[case].bound();
            cap = cap.min(retry.max(self.allowance - runner.total_besides(case)));
        }
        self.lanes[lane].running[case] = Some(cap);
        Some(Heat { lane, case, cap })
    }

    /// Takes the cost of a heat, or one known from earlier. Returns the running heats whose caps
    /// it lowers, to 0 for a lane that has lost.
    pub fn record(&mut self, lane: usize, case: usize, cost: Cost) -> Vec<Heat> {
        let runner = &mut self.lanes[lane];
        runner.running[case] = None;
        let known = runner.costs[case];
        if known.is_final() || !(cost.is_final() || cost.bound() > known.bound()) {
            return Vec::new();
        }
        runner.costs[case] = cost;
        runner.score = runner.costs.iter().copied().collect();
        if runner.costs.iter().all(|cost| cost.is_final()) {
            let place = self.finished.partition_point(|&other| self.beats(other, lane));
            self.finished.insert(place, lane);
        }
        self.lower_caps()
    }

    /// The winners, the best first, once no other lane can catch up.
    pub fn winners(&self) -> Option<&[usize]> {
        let winners = self.finished.get(..self.keep)?;
        let contenders = (0..self.lanes.len()).filter(|&lane| !self.is_out(lane)).count();
        (contenders == self.keep).then_some(winners)
    }

    /// The lane's total; a lower bound unless it has finished.
    pub fn score(&self, lane: usize) -> Score {
        self.lanes[lane].score
    }

    /// The last of the lanes that would win if the race ended now.
    fn bar(&self) -> Option<usize> {
        self.finished.get(self.keep.checked_sub(1)?).copied()
    }

    fn beats(&self, lane: usize, other: usize) -> bool {
        self.score(lane).compare(&self.score(other)).then(lane.cmp(&other)).is_lt()
    }

    fn is_out(&self, lane: usize) -> bool {
        self.bar().is_some_and(|bar| self.beats(bar, lane))
    }

    /// The time after which this run can no longer help its lane to win.
    fn useful_cap(&self, lane: usize, case: usize) -> f64 {
        let cutoff = self.objective.cutoff;
        match self.bar() {
            Some(_) if self.is_out(lane) => 0.0,
            Some(bar) if self.objective.is_runtime() => {
                // Slightly beyond a tie, so that a run which reaches the cap has clearly lost.
                let beyond = self.score(bar).total * (1.0 + 1e-9) + 1e-9;
                cutoff.min(beyond - self.lanes[lane].total_besides(case))
            }
            _ => cutoff,
        }
    }

    fn lower_caps(&mut self) -> Vec<Heat> {
        let mut lowered = Vec::new();
        for lane in 0..self.lanes.len() {
            for case in 0..self.lanes[lane].running.len() {
                let Some(current) = self.lanes[lane].running[case] else { continue };
                let cap = self.useful_cap(lane, case);
                if cap < current {
                    self.lanes[lane].running[case] = Some(cap);
                    lowered.push(Heat { lane, case, cap });
                }
            }
        }
        lowered
    }
}
