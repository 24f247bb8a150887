use std::sync::Arc;

use gga_space::{Configuration, Space};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::audition::Auditions;
use crate::guided::{Guided, Vocabulary};
use crate::paper::Paper;
use crate::{Contest, Entry, Role, Settings, Strategy};

/// A configuration as it is saved: each parameter's gene, where it is active.
pub(crate) type Genes = Vec<Option<f64>>;

/// All that a tuner has learnt. Its size depends on the space, never on the length of the stream.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    rng: ChaCha8Rng,
    /// The best configuration known at the start; `None` after a cold one.
    start: Option<Genes>,
    auditions: Auditions,
    knowledge: Knowledge,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Knowledge {
    Guided(Box<Guided>),
    Paper(Paper),
}

impl Knowledge {
    fn new(strategy: Strategy, task: &Task) -> Self {
        match strategy {
            Strategy::Guided => Self::Guided(Guided::new(task).into()),
            Strategy::Paper => Self::Paper(Paper::new(task)),
        }
    }
}

/// A state cannot be used with this space.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("it does not fit the parameters")]
pub struct UnfitState;

/// Chooses the racers for each instance of a stream, and learns from who wins.
#[derive(Debug, Clone)]
pub struct OnlineTuner {
    task: Task,
    state: State,
}

/// What a strategy is given, as opposed to what it learns.
#[derive(Debug, Clone)]
pub(crate) struct Task {
    pub space: Arc<Space>,
    pub settings: Settings,
    pub start: Option<Configuration>,
    pub vocabulary: Vocabulary,
}

impl Task {
    fn new(space: Arc<Space>, settings: Settings, start: Option<Configuration>) -> Self {
        let settings = Settings { racers: settings.racers.max(1), ..settings };
        Self { vocabulary: Vocabulary::new(&space, start.as_ref()), space, settings, start }
    }
}

pub(crate) fn configuration_of(space: &Space, genes: &Genes) -> Option<Configuration> {
    space.with_genes(genes.iter().copied()).filter(|_| genes.len() == space.parameters().len())
}

impl OnlineTuner {
    /// A tuner that has seen no instance.
    pub fn new(space: Arc<Space>, settings: Settings) -> Self {
        let default = (!settings.cold).then(|| space.default_configuration().clone());
        let start = settings.start.clone().or(default);
        let task = Task::new(space, settings, start);
        let state = State {
            rng: ChaCha8Rng::seed_from_u64(task.settings.seed),
            start: task.start.as_ref().map(|start| start.genes().collect()),
            auditions: Auditions::default(),
            knowledge: Knowledge::new(task.settings.strategy, &task),
        };
        Self { task, state }
    }

    /// Goes on from a saved state, whose strategy, seed and start replace those of the settings.
    /// The number of racers may differ from before.
    pub fn resume(space: Arc<Space>, settings: Settings, state: State) -> Result<Self, UnfitState> {
        let start = state.start.as_ref().map(|genes| configuration_of(&space, genes));
        let task = Task::new(space, settings, start.map(|s| s.ok_or(UnfitState)).transpose()?);
        let fits = match &state.knowledge {
            Knowledge::Guided(guided) => guided.fits(&task),
            Knowledge::Paper(paper) => paper.fits(&task),
        };
        if fits { Ok(Self { task, state }) } else { Err(UnfitState) }
    }

    /// What to save.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The floor: what the stream started from, or a candidate that has proved better.
    pub fn start(&self) -> Option<&Configuration> {
        self.task.start.as_ref()
    }

    /// The racers for the next instance, which has this position in the executor's list.
    pub fn contest(&mut self, instance: usize) -> Contest {
        let audition = self.state.auditions.candidate(&self.task).map(|own| (self.champion(), own));
        let (task, State { rng, knowledge, .. }) = (&self.task, &mut self.state);
        let (entries, reserve) = match knowledge {
            _ if let Some((champion, candidate)) = audition => {
                (Auditions::field(task, champion, candidate, rng), None)
            }
            Knowledge::Guided(guided) => {
                let entries = guided.field(task, rng);
                let is_absent = |floor: &_| entries.iter().all(|e| e.configuration != *floor);
                let floor = task.start.clone().filter(is_absent);
                (entries, floor.map(|floor| Entry::new(floor, Role::Floor, rng)))
            }
            Knowledge::Paper(paper) => (paper.field(task, rng), None),
        };
        Contest::new(task.settings.objective, task.settings.rule, instance, entries)
            .with_reserve(reserve)
    }

    /// Learns from the latest contest, once it is decided or all of its racers have ended.
    pub fn learn(&mut self, contest: &Contest) {
        if let Some(candidate) = self.state.auditions.candidate(&self.task) {
            if self.state.auditions.judge(candidate, contest) {
                self.start_from(candidate.clone());
            }
            return;
        }
        match &mut self.state.knowledge {
            Knowledge::Guided(guided) => guided.learn(&self.task, contest),
            Knowledge::Paper(paper) => paper.learn(contest),
        }
    }

    /// What was learnt counts from the old start, and has led to a champion that has lost.
    fn start_from(&mut self, start: Configuration) {
        self.state.start = Some(start.genes().collect());
        self.task = Task::new(self.task.space.clone(), self.task.settings.clone(), Some(start));
        let strategy = match self.state.knowledge {
            Knowledge::Guided(_) => Strategy::Guided,
            Knowledge::Paper(_) => Strategy::Paper,
        };
        self.state.knowledge = Knowledge::new(strategy, &self.task);
    }

    /// Gives the floor its seat back, because what was proved may no longer hold: for instance,
    /// after the solver has been rebuilt.
    pub fn doubt(&mut self) {
        if let Knowledge::Guided(guided) = &mut self.state.knowledge {
            guided.doubt();
        }
    }

    /// The one configuration to use now, if there were no race.
    pub fn champion(&self) -> Configuration {
        match &self.state.knowledge {
            Knowledge::Guided(guided) => guided.champion(&self.task),
            Knowledge::Paper(paper) => paper.champion(&self.task),
        }
    }
}
