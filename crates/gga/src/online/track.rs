//! Runs a contest as processes.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gga_online::Contest;
use gga_process::{Checker, Ending, Exit, Instance, Racer, RacerError, Target};
use gga_race::{CapChange, Job, Outcome, Report, Run, Status, Tuner, Usage};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use super::seat::{Furniture, Seat};
use super::{Client, Error, Options};

/// The longest wait before the client is asked whether it has given up.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A run that is lost this often brings it on itself, as by waking the out-of-memory killer.
const MOST_LOSSES: u32 = 3;

pub(super) struct Track {
    runtime: Runtime,
    field: Field,
}

struct Field {
    racer: Racer,
    /// Its only instance is the one that is being raced.
    target: Target,
    seats: Vec<Seat>,
    /// By the position of their entries in the contest.
    lanes: Vec<Lane>,
}

struct Lane {
    job: Job,
    losses: u32,
    exit_code: Option<i32>,
    /// Once the solver has succeeded and the checker has taken over its seat.
    unchecked: Option<Outcome>,
}

impl Track {
    pub fn new(target: Target, options: &Options, scratch: &Path) -> Result<Self, Error> {
        let source = &target.directory;
        let furniture = (!options.shared_folder).then(|| Furniture::of(source)).transpose();
        let furniture = furniture.map_err(crate::Error::file(source))?.map(Arc::new);
        let seats = scratch.join("seats");
        if seats.exists() {
            // The last sitting was killed.
            fs::remove_dir_all(&seats).map_err(crate::Error::file(&seats))?;
        }
        let racers = options.racers.get();
        let seat = |index: usize| Seat::new(seats.join(index.to_string()), furniture.clone());
        let field = Field {
            racer: Racer::for_target(
                options.supervisor.clone(),
                racers,
                target.clone().into(),
                Some(scratch.into()),
            ),
            seats: (0..racers)
                .map(seat)
                .collect::<Result<_, _>>()
                .map_err(crate::Error::file(&seats))?,
            target,
            lanes: Vec::new(),
        };
        let runtime = Builder::new_current_thread().enable_all().build().map_err(RacerError::Io)?;
        let mut track = Self { runtime, field };
        // A node that is not set up shows now, not with the first instance.
        track.slots().map(|_| track)
    }

    /// How many racers can run at once now.
    pub fn slots(&mut self) -> Result<usize, Error> {
        self.runtime.block_on(self.field.racer.ready())?;
        Ok(self.field.racer.slots())
    }

    /// Returns as soon as the contest is decided, while its losers may still be dying. `false` says
    /// that the client gave up first.
    pub fn race(
        &mut self,
        contest: &mut Contest,
        instance: String,
        client: &dyn Client,
    ) -> Result<bool, Error> {
        self.field.target.instances = vec![Instance::new(instance)];
        self.runtime.block_on(self.field.race(contest, client))
    }

    /// Where the entry at this position ran, and its exit code.
    pub fn remains(&self, position: usize) -> (&Seat, Option<i32>) {
        (self.field.seat(position), self.field.lanes.get(position).and_then(|lane| lane.exit_code))
    }

    /// Waits until every racer is gone, and makes the seats ready for the next contest.
    pub fn clear(&mut self) -> Result<(), Error> {
        let Field { racer, seats, lanes, .. } = &mut self.field;
        self.runtime.block_on(async {
            for lane in lanes.drain(..) {
                racer.lower_cap(lane.job.id, 0.0).await;
            }
            while racer.next().await.is_some() {}
        });
        seats.iter().try_for_each(tidy)
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        // Should this fail, the supervisors still clean up when their stdin closes.
        let _ = self.runtime.block_on(self.field.racer.shut_down());
    }
}

impl Field {
    async fn race(&mut self, contest: &mut Contest, client: &dyn Client) -> Result<bool, Error> {
        while contest.winner().is_none() {
            while let Some(job) = contest.ask(&Usage::default()) {
                self.lanes.push(Lane { job, losses: 0, exit_code: None, unchecked: None });
                self.launch(self.lanes.len() - 1).await?;
            }
            let (id, exit) = match timeout(HEARTBEAT, self.racer.next()).await {
                Ok(Some(ended)) => ended,
                Ok(None) => break,
                Err(_) if client.has_given_up() => return Ok(false),
                Err(_) => continue,
            };
            let Some(outcome) = self.land(id as usize, &exit).await? else { continue };
            let job = self.lanes[id as usize].job.clone();
            for CapChange { id, cap } in contest.tell(&Run { job, outcome }) {
                self.racer.lower_cap(id, cap).await;
            }
        }
        Ok(true)
    }

    async fn launch(&mut self, position: usize) -> Result<(), Error> {
        let (Lane { job, losses, .. }, seat) = (&self.lanes[position], self.seat(position));
        if *losses > 0 || position >= self.seats.len() {
            tidy(seat)?;
        }
        let mut invocation = self.target.invocation(job, seat.root());
        seat.admit(&mut invocation, &self.target);
        Ok(self.racer.launch(job.id, invocation).await?)
    }

    /// The one place where a racer's result is accepted or rejected: only `Status::Solved` can win,
    /// and after any other status the race goes on. `None` if the lane has a new process.
    async fn land(&mut self, position: usize, exit: &Exit) -> Result<Option<Outcome>, Error> {
        // A checker that was lost has said nothing, and its run is made again.
        if let Some(outcome) = self.lanes[position].unchecked.take()
            && exit.ending != Ending::Lost
        {
            return Ok(Some(Checker::judge(outcome, exit)?));
        }
        let Some(mut outcome) = self.judge(position, exit) else {
            return self.launch(position).await.map(|()| None);
        };
        let (answering, job) = (&self.target.answering, &self.lanes[position].job);
        answering.compare_with_known(&self.target.instances[0].name, &mut outcome);
        let Some(checker) = answering.checker.as_ref().filter(|_| outcome.status == Status::Solved)
        else {
            return Ok(Some(outcome));
        };
        let seat = self.seat(position);
        let mut invocation = checker.invocation(&self.target, job, &outcome, &seat.output());
        seat.enter(&mut invocation, checker.template());
        self.racer.launch(job.id, invocation).await?;
        self.lanes[position].unchecked = Some(outcome);
        Ok(None)
    }

    /// What the solver did. `None` asks for the run again, as it was ended from outside.
    fn judge(&mut self, position: usize, exit: &Exit) -> Option<Outcome> {
        let lane = &mut self.lanes[position];
        lane.exit_code = match exit.ending {
            Ending::Exited(code) => Some(code),
            Ending::Signalled(signal) => Some(128 + signal),
            _ => None,
        };
        let crash = |why: String| Outcome::crashed(exit.seconds(self.target.bounds.clock), why);
        match self.target.report(lane.job.id, lane.job.cap, exit) {
            Ok(Report::Finished(_, outcome)) => Some(outcome),
            Ok(Report::Lost(_, why)) => {
                lane.losses += 1;
                (lane.losses >= MOST_LOSSES).then(|| crash(why))
            }
            Err(error) => Some(crash(error.to_string())),
        }
    }

    /// A reserve runs when all the others have ended, in the first seat.
    fn seat(&self, position: usize) -> &Seat {
        &self.seats[position % self.seats.len()]
    }
}

fn tidy(seat: &Seat) -> Result<(), Error> {
    Ok(seat.tidy().map_err(crate::Error::file(seat.root()))?)
}
