//! Races in groups on common cases, as one generation holds them.

use std::collections::HashMap;

use gga_race::{CapChange, Case, Heat, Job, JobId, Objective, Race, Run, Score};
use gga_space::Configuration;

use crate::history::History;

/// How a contest is held.
pub(crate) struct Rules {
    pub objective: Objective,
    pub group_size: usize,
    /// The share of each group that wins, but at least one.
    pub winning_share: f64,
    pub slots: usize,
    /// A guess at a winner's seconds for one case.
    pub expected_seconds: f64,
}

pub(crate) struct Contest {
    objective: Objective,
    entrants: Vec<Configuration>,
    cases: Vec<Case>,
    /// Entrant `e` has lane `e / races.len()` in race `e % races.len()`.
    races: Vec<Race>,
    /// The entrant and the case of each running job.
    running: HashMap<JobId, (usize, usize)>,
    pub has_run_anything: bool,
}

impl Contest {
    pub fn new(
        entrants: Vec<Configuration>,
        cases: Vec<Case>,
        rules: &Rules,
        history: &History,
    ) -> Self {
        let groups = entrants.len().div_ceil(rules.group_size.max(1));
        // With a slot for each, all run at once and the losers are killed, as in the paper.
        let all_at_once = rules.slots >= entrants.len();
        let allowance =
            if all_at_once { f64::INFINITY } else { rules.expected_seconds * cases.len() as f64 };
        let race = |group: usize| {
            let lanes: Vec<_> = entrants.iter().skip(group).step_by(groups).collect();
            let keep = (rules.winning_share * lanes.len() as f64).round() as usize;
            let mut race = Race::new(rules.objective, lanes.len(), cases.len(), keep, allowance);
            for (lane, configuration) in lanes.into_iter().enumerate() {
                for (index, &case) in cases.iter().enumerate() {
                    race.record(lane, index, history.cost(configuration, case));
                }
            }
            race
        };
        let races = (0..groups).map(race).collect();
        let objective = rules.objective;
        Self { objective, entrants, cases, races, running: HashMap::new(), has_run_anything: false }
    }

    pub fn ask(&mut self, id: JobId) -> Option<Job> {
        let groups = self.races.len();
        // The race with the fewest jobs goes first, which gives each lane a slot if there are enough.
        let mut order: Vec<usize> = (0..groups).collect();
        order.sort_by_cached_key(|&g| {
            self.running.values().filter(|(e, _)| e % groups == g).count()
        });
        let next = |group: usize| Some((group, self.races[group].next_heat()?));
        let (group, Heat { lane, case, cap }) = order.into_iter().find_map(next)?;
        let entrant = lane * groups + group;
        self.running.insert(id, (entrant, case));
        self.has_run_anything = true;
        Some(Job::new(id, self.entrants[entrant].clone(), self.cases[case], cap))
    }

    pub fn tell(&mut self, run: &Run) -> Vec<CapChange> {
        let Some((entrant, case)) = self.running.remove(&run.job.id) else { return Vec::new() };
        let groups = self.races.len();
        let group = entrant % groups;
        let lowered =
            self.races[group].record(entrant / groups, case, self.objective.cost(&run.outcome));
        let change = |heat: Heat| {
            let place = (heat.lane * groups + group, heat.case);
            let (&id, _) = self.running.iter().find(|(_, running)| **running == place)?;
            Some(CapChange { id, cap: heat.cap })
        };
        lowered.into_iter().filter_map(change).collect()
    }

    /// Once every race is decided: the positions of the winning entrants, the best first.
    pub fn winners(&self) -> Option<Vec<usize>> {
        let groups = self.races.len();
        let mut winners: Vec<(Score, usize)> = Vec::new();
        for (group, race) in self.races.iter().enumerate() {
            winners.extend(
                race.winners()?.iter().map(|&lane| (race.score(lane), lane * groups + group)),
            );
        }
        winners.sort_by(|a, b| a.0.compare(&b.0));
        Some(winners.into_iter().map(|(_, entrant)| entrant).collect())
    }
}
