//! Configurations that the user has named meet the champion, one after another.

use gga_space::Configuration;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::tuner::{Genes, Task};
use crate::{Contest, Entry, Role};

/// An audition ends when one side has won so many races more than the other, or after so many.
const CLEAR_LEAD: i32 = 4;
const MOST_RACES: u32 = 12;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Auditions {
    /// The candidates whose auditions are over.
    heard: Vec<Genes>,
    /// The current candidate's races, and its wins less its losses.
    races: u32,
    lead: i32,
}

impl Auditions {
    /// Whose turn it is. An audition takes two seats.
    pub fn candidate<'a>(&self, task: &'a Task) -> Option<&'a Configuration> {
        let is_heard = |own: &Configuration| {
            task.start.as_ref() == Some(own)
                || self.heard.iter().any(|genes| own.genes().eq(genes.iter().copied()))
        };
        let mut waiting = task.settings.candidates.iter().filter(|own| !is_heard(own));
        waiting.next().filter(|_| task.settings.racers > 1)
    }

    /// Both get the same number of seats.
    pub fn field(
        task: &Task,
        champion: Configuration,
        candidate: &Configuration,
        rng: &mut impl Rng,
    ) -> Vec<Entry> {
        let role =
            if task.start.as_ref() == Some(&champion) { Role::Floor } else { Role::Champion };
        let sides = [(&champion, role), (candidate, Role::Challenger)];
        let each = if task.settings.deterministic { 1 } else { task.settings.racers / 2 };
        let seats = sides.into_iter().cycle().take(2 * each);
        seats.map(|(own, role)| Entry::new(own.clone(), role, rng)).collect()
    }

    /// Counts a race, and says whether the candidate has now beaten the champion.
    pub fn judge(&mut self, candidate: &Configuration, contest: &Contest) -> bool {
        self.races += 1;
        self.lead += match contest.winner().map(|winner| contest.entries()[winner].role) {
            Some(Role::Challenger) => 1,
            Some(_) => -1,
            None => 0,
        };
        let has_passed = self.lead >= CLEAR_LEAD;
        if self.lead.abs() >= CLEAR_LEAD || self.races >= MOST_RACES {
            self.heard.push(candidate.genes().collect());
            (self.races, self.lead) = (0, 0);
        }
        has_passed
    }
}
