//! The worker: relays between the tuner and the supervisors of one node.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;

use gga_race::JobId;
use signal_hook::consts::SIGCONT;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::wire::{Notice, Order, Pulse, ticker, ticks};
use super::{USUAL_PATIENCE, pace};
use crate::pool::Pool;
use crate::protocol::{VERSION, to_line};
use crate::target::is_from_outside;
use crate::{Clock, Ending, Exit, RacerError};

/// A worker's only argument. A launcher need not pass on the environment.
pub(super) const ARGUMENT: &str = "--gga-worker";
/// Slurm ends a job by signalling its processes one by one, first with SIGCONT. A solver may answer
/// its signal with an exit code or a poor result before the worker gets its own. So after a sign of
/// that, reports wait for so many ticks; if it was the end, they are never sent.
const QUARANTINE: u64 = 10;

pub(crate) fn is_worker() -> bool {
    // Each launch asks, and reading the arguments copies them all.
    static ANSWER: LazyLock<bool> =
        LazyLock::new(|| std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT));
    *ANSWER
}

/// Returns when the tuner is gone or silent and no solver is left, and says whether all went well.
pub(crate) fn work() -> bool {
    // The tuner reads this stream, and shows its end when it loses the worker.
    relay().inspect_err(|error| _ = writeln!(io::stderr(), "{error}")).is_ok()
}

fn relay() -> Result<(), RacerError> {
    let was_continued = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGCONT, Arc::clone(&was_continued))?;
    let mut worker = Worker {
        pool: Pool::new(std::env::current_exe()?, 0),
        notices: start_writing()?,
        was_continued,
        running: HashMap::new(),
        held: Vec::new(),
        quarantine_ends: 0,
        now: 0,
        pulse: Pulse::default(),
        patience: ticks(USUAL_PATIENCE),
        pace: None,
    };
    let orders = start_reading()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let served = worker.serve(orders).await;
        worker.pool.shut_down().await?;
        served
    })
}

struct Worker {
    pool: Pool,
    notices: mpsc::Sender<Notice>,
    was_continued: Arc<AtomicBool>,
    running: HashMap<JobId, Watched>,
    /// Reports, with the ticks at which they may go.
    held: Vec<(u64, Notice)>,
    quarantine_ends: u64,
    /// In ticks.
    now: u64,
    pulse: Pulse,
    patience: u64,
    /// The latest probe, once the worker is ready.
    pace: Option<f64>,
}

struct Watched {
    clock: Clock,
    was_suspended: bool,
}

impl Worker {
    async fn serve(&mut self, mut orders: UnboundedReceiver<Order>) -> Result<(), RacerError> {
        self.send(Notice::Hello(VERSION.into()));
        let mut ticker = ticker();
        while self.pulse.unheard <= self.patience / 2 {
            tokio::select! {
                order = orders.recv() => match order {
                    Some(order) => self.obey(order).await?,
                    None => return Ok(()),
                },
                Some((id, exit)) = self.pool.next() => self.report(id, exit),
                _ = ticker.tick() => self.tick(),
            }
        }
        Err(io::Error::other("the tuner has fallen silent").into())
    }

    async fn obey(&mut self, order: Order) -> Result<(), RacerError> {
        self.pulse.unheard = 0;
        match order {
            Order::Prepare { slots, patience, needs } => {
                (self.pool, self.patience) = (Pool::new(std::env::current_exe()?, slots), patience);
                match needs.unmet() {
                    Some(why) => self.send(Notice::Unfit(why)),
                    None => self.probe(),
                }
            }
            Order::Run(id, invocation) => {
                if let Some(input) = invocation.inputs.iter().find(|input| !input.exists()) {
                    self.send(Notice::Lacks(id, input.clone()));
                    return Ok(());
                }
                self.notice_suspension();
                let watched = Watched { clock: invocation.bounds.clock, was_suspended: false };
                self.running.insert(id, watched);
                self.pool.launch(id, *invocation).await?;
            }
            Order::LowerCap(id, cap) => self.pool.lower_cap(id, cap).await,
            Order::Beat => {}
        }
        Ok(())
    }

    fn report(&mut self, id: JobId, exit: Exit) {
        self.notice_suspension();
        let was_killed = exit.ending == Ending::Lost
            || matches!(exit.ending, Ending::Signalled(signal) if is_from_outside(signal));
        let is_distorted = self.running.remove(&id).is_some_and(|run| {
            run.was_suspended && (run.clock == Clock::Wall || exit.ending == Ending::Hung)
        });
        let notice = if is_distorted { Notice::Disturbed(id) } else { Notice::Done(id, exit) };
        match if was_killed { self.now + QUARANTINE } else { self.quarantine_ends } {
            due if due > self.now => self.held.push((due, notice)),
            _ => self.send(notice),
        }
    }

    fn notice_suspension(&mut self) {
        if self.was_continued.swap(false, Ordering::Relaxed) {
            self.quarantine_ends = self.now + QUARANTINE;
            self.running.values_mut().for_each(|run| run.was_suspended = true);
        }
    }

    fn tick(&mut self) {
        self.now += 1;
        self.notice_suspension();
        let due = Vec::from_iter(self.held.extract_if(.., |(due, _)| *due <= self.now));
        due.into_iter().for_each(|(_, notice)| self.send(notice));
        if self.pace.is_some() && self.now.is_multiple_of(self.patience) {
            self.probe();
        }
        if self.pulse.tick(self.patience) {
            self.send(Notice::Beat);
        }
    }

    /// One bad reading does not make a slow node.
    fn probe(&mut self) {
        let new = pace::probe();
        let earlier = self.pace.replace(new).unwrap_or(new);
        self.send(Notice::Pace(new.min(earlier)));
    }

    fn send(&mut self, notice: Notice) {
        self.pulse.unspoken = 0;
        // If the tuner is gone, the end of its orders or its silence says so.
        let _ = self.notices.send(notice);
    }
}

fn start_reading() -> io::Result<UnboundedReceiver<Order>> {
    let (sender, orders) = unbounded_channel();
    let order = |line: io::Result<String>| serde_json::from_str(&line.ok()?).ok();
    thread::Builder::new()
        .spawn(move || io::stdin().lines().map_while(order).try_for_each(|own| sender.send(own)))?;
    Ok(orders)
}

/// A full pipe blocks only this thread, so the worker still notices a silent tuner.
fn start_writing() -> io::Result<mpsc::Sender<Notice>> {
    let (sender, notices) = mpsc::channel::<Notice>();
    thread::Builder::new().spawn(move || -> io::Result<()> {
        // Whatever a login script has printed may lack its line break.
        let mut lines = vec![b'\n'];
        while let Ok(first) = notices.recv() {
            for notice in std::iter::once(first).chain(notices.try_iter()) {
                lines.extend(to_line(&notice)?);
            }
            io::stdout().write_all(&std::mem::take(&mut lines))?;
        }
        Ok(())
    })?;
    Ok(sender)
}
