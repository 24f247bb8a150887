//! ReACTR (Fitzgerald, Malitsky and O'Sullivan, 2015) as a baseline, with the settings of `rtac`.

use std::sync::Arc;

use gga::online::{Contest, Entry, Role, Rule};
use gga::race::Objective;
use gga::space::{Configuration, Genome, Space};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use skillratings::MultiTeamOutcome;
use skillratings::trueskill::{TrueSkillConfig, TrueSkillRating, trueskill_multi_team};

use crate::support::median;

const POOL: usize = 30;
/// Members are replaced only once their rating is this certain.
const CERTAIN: f64 = 5.0;
const RANDOM_CHILDREN: f64 = 0.25;
const PARENTS: usize = 5;
const MUTATION_RATE: f64 = 0.1;

struct Member {
    genome: Genome,
    configuration: Configuration,
    rating: TrueSkillRating,
}

impl From<(Genome, Configuration)> for Member {
    fn from((genome, configuration): (Genome, Configuration)) -> Self {
        Self { genome, configuration, rating: TrueSkillRating::new() }
    }
}

pub struct Reactr {
    space: Arc<Space>,
    pool: Vec<Member>,
    /// The members in the latest contest.
    seated: Vec<usize>,
    rng: ChaCha8Rng,
}

impl Reactr {
    pub fn new(space: Arc<Space>, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let default = (space.default_genome().clone(), space.default_configuration().clone());
        let others = (1..POOL).map(|_| space.sample(&mut rng));
        let pool = [default].into_iter().chain(others).map(Member::from).collect();
        Self { space, pool, seated: Vec::new(), rng }
    }

    /// The best two, or the best one of two racers, and random others.
    pub fn contest(&mut self, objective: Objective, racers: usize, instance: usize) -> Contest {
        self.seated = self.ranking();
        self.seated[(racers / 2).min(2)..].shuffle(&mut self.rng);
        self.seated.truncate(racers);
        let entry = |&member: &usize| {
            Entry::new(self.pool[member].configuration.clone(), Role::Challenger, &mut self.rng)
        };
        Contest::new(
            objective,
            Rule::FirstAnswer,
            instance,
            self.seated.iter().map(entry).collect(),
        )
    }

    pub fn learn(&mut self, contest: &Contest) {
        // The winner comes first and the losers tie. Without a winner, the best is rated as one.
        self.seated[..=contest.winner().unwrap_or(0)].rotate_right(1);
        let teams: Vec<_> = self.seated.iter().map(|&member| [self.pool[member].rating]).collect();
        let rank = |place: usize| MultiTeamOutcome::new(1 + place.min(1));
        let ranked: Vec<_> =
            teams.iter().zip(0..).map(|(team, place)| (&team[..], rank(place))).collect();
        let rated = trueskill_multi_team(&ranked, &TrueSkillConfig::new(), None)
            .expect("every team has a member");
        for (&member, team) in self.seated.iter().zip(rated) {
            self.pool[member].rating = team[0];
        }
        if contest.winner().is_some() {
            self.replace_the_weak();
        }
    }

    fn replace_the_weak(&mut self) {
        let middle = median(self.pool.iter().map(|member| member.rating.rating));
        let parents = &self.ranking()[..PARENTS];
        for index in 0..POOL {
            let TrueSkillRating { rating, uncertainty } = self.pool[index].rating;
            if uncertainty <= CERTAIN && rating < middle {
                self.pool[index] = match self.rng.random_bool(RANDOM_CHILDREN) {
                    true => self.space.sample(&mut self.rng).into(),
                    false => self.child(parents),
                };
            }
        }
    }

    fn child(&mut self, parents: &[usize]) -> Member {
        loop {
            let pair: Vec<_> =
                parents.sample(&mut self.rng, 2).map(|&p| &self.pool[p].genome).collect();
            let (random, _) = self.space.sample(&mut self.rng);
            let gene = |node: usize| match self.rng.random_bool(MUTATION_RATE) {
                true => random.0[node],
                false => pair[self.rng.random_range(0..2)].0[node],
            };
            let genome = Genome((0..random.0.len()).map(gene).collect());
            if let Ok(configuration) = self.space.express(&genome) {
                return (genome, configuration).into();
            }
        }
    }

    fn ranking(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..POOL).collect();
        order.sort_by(|&a, &b| self.pool[b].rating.rating.total_cmp(&self.pool[a].rating.rating));
        order
    }
}
