//! The cases to train on, and those that are kept back for the verdict.

use std::collections::HashSet;

use gga_race::{Case, Run};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Settings, Task};

/// Training seeds lie below this and held-out ones below twice this, the most that CaDiCaL takes.
const SEEDS: u64 = 1_000_000_000;
/// One training instance in so many is held out when there are no test instances.
const HELD_OUT_ONE_IN: usize = 4;
const FEWEST_HELD_OUT: usize = 5;

/// What the result and the default are compared on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holdout {
    /// The test instances.
    TestInstances,
    /// Training instances that the search never saw.
    SetAside,
    /// The training instances with new seeds, as there are too few to set any aside.
    FreshSeeds,
}

#[derive(Debug, Clone)]
pub(crate) struct Cases {
    pub holdout: Option<Holdout>,
    training: Vec<usize>,
    held_out: Vec<usize>,
    deterministic: bool,
    first_seed: u64,
}

impl Cases {
    pub fn new(task: &Task, settings: &Settings, earlier: &[Run]) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        let count = task.training_instances.max(1);
        let mut training: Vec<usize> = (0..count).collect();
        training.shuffle(&mut rng);
        let first_seed = rng.random_range(0..SEEDS);

        let mut unseen: Vec<usize> = (count..count + task.test_instances).collect();
        unseen.shuffle(&mut rng);
        let mut holdout = Holdout::TestInstances;
        if unseen.is_empty() && settings.validate {
            // An earlier sitting without validation may have trained on them.
            let trained = earlier.iter().map(|run| run.job.case).filter(|case| !case.held_out);
            let seen: HashSet<_> = trained.map(|case| case.instance).collect();
            let aside = &training[count - count / HELD_OUT_ONE_IN..];
            if aside.len() >= FEWEST_HELD_OUT
                && !aside.iter().any(|instance| seen.contains(instance))
            {
                (unseen, holdout) = (training.split_off(count - aside.len()), Holdout::SetAside);
            }
        }
        let mut held_out = unseen.clone();
        if unseen.is_empty() && !task.deterministic {
            (held_out, holdout) = (training.clone(), Holdout::FreshSeeds);
        }
        Self {
            holdout: (settings.validate && !held_out.is_empty()).then_some(holdout),
            training,
            held_out,
            deterministic: task.deterministic,
            first_seed,
        }
    }

    /// The instances that are kept for the verdict.
    pub fn unseen_instances(&self) -> HashSet<usize> {
        let are_unseen = matches!(self.holdout, Some(Holdout::TestInstances | Holdout::SetAside));
        self.held_out.iter().copied().filter(|_| are_unseen).collect()
    }

    pub fn instances(&self) -> usize {
        self.training.len()
    }

    /// How many different training cases there are.
    pub fn count(&self) -> usize {
        if self.deterministic { self.training.len() } else { usize::MAX }
    }

    /// A training case. Any stretch of them is a fair sample, with no instance twice before all once.
    pub fn training(&self, index: usize) -> Case {
        self.case(&self.training, index, false)
    }

    /// How many held-out cases are worth running, if `wanted` would do for a verdict.
    pub fn held_out_count(&self, wanted: usize) -> usize {
        if self.deterministic { wanted.min(self.held_out.len()) } else { wanted }
    }

    pub fn held_out(&self, index: usize) -> Case {
        self.case(&self.held_out, index, true)
    }

    fn case(&self, instances: &[usize], index: usize, held_out: bool) -> Case {
        // A step that shares no factor with SEEDS visits every seed once.
        let scattered = (self.first_seed + index as u64 % SEEDS * 618_033_989) % SEEDS;
        let seed = if self.deterministic { 1 } else { 1 + u64::from(held_out) * SEEDS + scattered };
        Case { instance: instances[index % instances.len()], seed, held_out }
    }
}
