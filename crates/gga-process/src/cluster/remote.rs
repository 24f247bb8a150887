//! The racer's end of a cluster.
//!
//! The dispatcher has a thread of its own. So the workers hear heartbeats while the tuner thinks,
//! or waits for the disk or for its next instance.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gga_race::JobId;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::dispatcher::{Command, News, Plan, dispatch};
use super::{Cluster, Purpose};
use crate::protocol::to_line;
use crate::{Ending, Exit, Invocation, RacerError};

pub(crate) struct Remote {
    /// Until it is first needed.
    unstarted: Option<Box<Plan>>,
    commands: UnboundedSender<Command>,
    news: UnboundedReceiver<News>,
    /// How many ends of runs have been taken from the news.
    taken: u64,
    is_ready: bool,
    /// Why nothing more can be run.
    failure: Option<String>,
    running: HashSet<JobId>,
    most_slots: usize,
    working_slots: Arc<AtomicUsize>,
    /// A reading of the above that changes only while the caller waits.
    slots: usize,
}

impl Remote {
    pub fn new(cluster: Cluster, program: PathBuf, slots: usize, purpose: Purpose) -> Self {
        let ((commands, inbox), (reporter, news)) = (unbounded_channel(), unbounded_channel());
        let working_slots = Arc::default();
        let plan = Plan {
            cluster,
            program,
            slots,
            purpose,
            commands: inbox,
            news: reporter,
            working_slots,
        };
        Self {
            working_slots: Arc::clone(&plan.working_slots),
            unstarted: Some(plan.into()),
            commands,
            news,
            taken: 0,
            is_ready: false,
            failure: None,
            running: HashSet::new(),
            most_slots: slots,
            slots,
        }
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    pub async fn ready(&mut self) -> Result<(), RacerError> {
        self.start().await?;
        self.count_slots();
        Ok(())
    }

    pub async fn launch(&mut self, id: JobId, mut run: Invocation) -> Result<(), RacerError> {
        self.start().await?;
        if self.running.len() >= self.most_slots {
            return Err(RacerError::Full);
        }
        // A worker need not start where the tuner did.
        let directory = run.directory.as_deref().unwrap_or(Path::new("."));
        run.directory = Some(std::path::absolute(directory)?);
        // This fails for a path that is not UTF-8.
        to_line(&(&run.directory, &run.files, &run.output_files))?;
        // An instance may be just a name.
        run.inputs.retain(|input| input.is_absolute() && input.exists());
        self.running.insert(id);
        self.send(Command::Launch(id, run.into()));
        Ok(())
    }

    pub fn lower_cap(&mut self, id: JobId, cap: f64) {
        self.send(Command::LowerCap(id, cap));
    }

    pub async fn next(&mut self) -> Option<(JobId, Exit)> {
        loop {
            self.count_slots();
            let &any = self.running.iter().next()?;
            let (id, exit) = if self.failure.is_some() {
                // Whoever launches it again hears why.
                (any, Exit::without_a_run(Ending::Lost))
            } else {
                if self.news.is_empty() {
                    self.send(Command::Flush { taken: self.taken });
                }
                let Some(ended) = self.hear().await else { continue };
                ended
            };
            self.running.remove(&id);
            return Some((id, exit));
        }
    }

    pub async fn shut_down(&mut self) {
        self.send(Command::Quit);
        (self.unstarted, self.slots, self.most_slots) = (None, 0, 0);
        self.running.clear();
        while self.news.recv().await.is_some() {}
    }

    async fn start(&mut self) -> Result<(), RacerError> {
        if let Some(plan) = self.unstarted.take() {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let work = move || runtime.block_on(dispatch(*plan));
            std::thread::Builder::new().name("dispatcher".into()).spawn(work)?;
        }
        while !self.is_ready && self.failure.is_none() {
            self.hear().await;
        }
        self.failure.clone().map_or(Ok(()), |why| Err(RacerError::Cluster(why)))
    }

    async fn hear(&mut self) -> Option<(JobId, Exit)> {
        match self.news.recv().await {
            Some(News::Ended(id, exit)) => {
                self.taken += 1;
                return Some((id, exit));
            }
            Some(News::Ready) => self.is_ready = true,
            Some(News::Failure(why)) => self.failure = Some(why),
            None => self.failure = Some("the workers have been shut down".into()),
        }
        None
    }

    /// While every node is away, one job waits for the first to come back.
    fn count_slots(&mut self) {
        if self.is_ready {
            self.slots = self.working_slots.load(Ordering::Relaxed).max(1).min(self.most_slots);
        }
    }

    fn send(&self, command: Command) {
        // If the dispatcher has ended, its news says why.
        let _ = self.commands.send(command);
    }
}
