//! Gives runs to nodes, and sees to it that each gets one answer that can be believed.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use gga_race::JobId;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep_until};

use super::fleet::{Fleet, SETTLING};
use super::needs::{Needs, lack_of};
use super::pace::{self, Time, Times};
use super::wire::{Notice, Order, ticker};
use super::{Cluster, Purpose};
use crate::target::with_last_words;
use crate::{Ending, Exit, Invocation};

/// Before Slurm 24.05, srun holds a second message back for 40 ms unless the first was answered.
/// So orders are sent together, when the racer has no more to give or after this long.
const LONGEST_HOLD: Duration = Duration::from_millis(2);
/// A run that has been on so many lost workers may be what kills them, and is reported as lost.
const MOST_LOSSES: u32 = 3;
/// After a run that works, so many crashes on its node are believed. Others get a second opinion.
const CREDIT: u32 = 5;
const MOST_OPINIONS: usize = 3;
/// So many runs in a row that crash on one node and work on another are that node's doing.
const MOST_BLAME: u32 = 5;

pub(super) enum Command {
    Launch(JobId, Box<Invocation>),
    LowerCap(JobId, f64),
    /// The racer waits, having dealt with so many ends of runs.
    Flush {
        taken: u64,
    },
    Quit,
}

pub(super) enum News {
    Ready,
    Ended(JobId, Exit),
    /// Nothing follows it.
    Failure(String),
}

/// All that a dispatcher starts from.
pub(super) struct Plan {
    pub cluster: Cluster,
    pub program: PathBuf,
    pub slots: usize,
    pub purpose: Purpose,
    pub commands: UnboundedReceiver<Command>,
    pub news: UnboundedSender<News>,
    pub working_slots: Arc<AtomicUsize>,
}

/// Returns when the racer quits or the cluster fails, and every worker is gone.
pub(super) async fn dispatch(plan: Plan) {
    let Plan { cluster, program, slots, purpose, mut commands, news, working_slots } = plan;
    let ((ear, mut heard), nodes) = (unbounded_channel(), cluster.nodes.len());
    let mut own = Dispatcher {
        fleet: Fleet::new(cluster, program, slots, Needs::of(&purpose), ear),
        loads: (0..nodes).map(|_| Load::default()).collect(),
        times: Times::new(nodes),
        tasks: HashMap::new(),
        queue: VecDeque::new(),
        purpose,
        news,
        answered: 0,
        placed: 0,
        flush_at: None,
    };
    let (mut ticker, mut is_ready) = (ticker(), false);
    while own.fleet.failure.is_none() {
        tokio::select! {
            command = commands.recv() => match command {
                Some(Command::Launch(id, invocation)) => own.accept(id, invocation),
                Some(Command::LowerCap(id, cap)) => own.lower_cap(id, cap),
                Some(Command::Flush { taken }) if taken == own.answered => own.flush(),
                Some(Command::Flush { .. }) => {}
                Some(Command::Quit) | None => break,
            },
            Some((life, heard)) = heard.recv() => {
                if let Some(notice) = own.fleet.hear(life, heard) {
                    own.hear(life.0, notice);
                }
            }
            () = sleep_until(own.flush_at.unwrap_or_else(Instant::now)), if own.flush_at.is_some() => {
                own.flush();
            }
            _ = ticker.tick() => {
                own.fleet.tick();
                own.flush_soon();
            }
        }
        own.take_back();
        working_slots.store(own.fleet.working_slots(), Ordering::Relaxed);
        if !is_ready && own.fleet.is_ready && own.fleet.failure.is_none() {
            is_ready = true;
            own.tell(News::Ready);
        }
    }
    if let Some(why) = own.fleet.failure.take() {
        own.tell(News::Failure(why));
    }
    own.fleet.close().await;
}

struct Dispatcher {
    fleet: Fleet,
    /// By node.
    loads: Vec<Load>,
    times: Times,
    tasks: HashMap<JobId, Task>,
    /// The tasks that are on no node.
    queue: VecDeque<JobId>,
    purpose: Purpose,
    news: UnboundedSender<News>,
    answered: u64,
    placed: u64,
    flush_at: Option<Instant>,
}

#[derive(Default)]
struct Load {
    running: usize,
    /// Its worker has reported since it was last written to.
    awaits_an_answer: bool,
    has_ever_worked: bool,
    credit: u32,
    blame: u32,
}

struct Task {
    invocation: Box<Invocation>,
    lowered_cap: Option<f64>,
    node: Option<usize>,
    /// The tick before which it stays in the queue.
    not_before: u64,
    losses: u32,
    /// The crashes that await a second opinion, with their nodes.
    doubted: Vec<(usize, Exit)>,
}

impl Task {
    fn is_cancelled(&self) -> bool {
        self.lowered_cap.is_some_and(|cap| cap <= 0.0)
    }

    fn has_crashed_on(&self, node: usize) -> bool {
        self.doubted.iter().any(|(own, _)| *own == node)
    }
}

impl Dispatcher {
    fn accept(&mut self, id: JobId, invocation: Box<Invocation>) {
        let (lowered_cap, node, doubted) = Default::default();
        let task = Task { invocation, lowered_cap, node, not_before: 0, losses: 0, doubted };
        self.tasks.insert(id, task);
        self.queue.push_back(id);
        self.flush_soon();
    }

    fn lower_cap(&mut self, id: JobId, cap: f64) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        task.lowered_cap = Some(task.lowered_cap.map_or(cap, |earlier| earlier.min(cap)));
        if let Some(node) = task.node {
            self.fleet.sites[node].push(&Order::LowerCap(id, cap));
        }
        self.flush_soon();
    }

    fn flush_soon(&mut self) {
        self.flush_at.get_or_insert_with(|| Instant::now() + LONGEST_HOLD);
    }

    fn flush(&mut self) {
        self.flush_at = None;
        for id in std::mem::take(&mut self.queue) {
            self.place(id);
        }
        for (site, load) in self.fleet.sites.iter_mut().zip(&mut self.loads) {
            let Some(link) = &mut site.link else { continue };
            // Any answer lets the worker's next report through at once.
            if std::mem::take(&mut load.awaits_an_answer) && load.running > 0 && !link.has_pending()
            {
                link.push(&Order::Beat);
            }
            link.flush();
        }
    }

    /// Sends a task to the node with the most room, or answers it, or puts it back in the queue.
    fn place(&mut self, id: JobId) {
        let (Some(task), sites) = (self.tasks.get_mut(&id), &mut self.fleet.sites) else { return };
        if task.is_cancelled() {
            return self.answer(id, Exit::without_a_run(Ending::Capped));
        }
        let is_fit = |&node: &usize| sites[node].is_working() && !task.has_crashed_on(node);
        let fit = Vec::from_iter((0..sites.len()).filter(is_fit));
        let has_credit = |&node: &usize| self.loads[node].credit > 0;
        let needs_credit = !task.doubted.is_empty() && fit.iter().any(has_credit);
        if fit.is_empty()
            && let Some((_, crash)) = task.doubted.pop()
        {
            return self.answer(id, crash);
        }
        // Ties are broken blindly, or the first of each race would always run on the same node.
        let (nodes, turn) = (sites.len(), pace::scramble(self.placed) as usize % sites.len());
        let crowding = |&node: &usize| {
            ((self.loads[node].running << 16) / sites[node].slots, (node + turn) % nodes)
        };
        let free = fit.into_iter().filter(|&node| self.loads[node].running < sites[node].slots);
        let chosen = free.filter(|node| !needs_credit || has_credit(node)).min_by_key(crowding);
        let Some(node) = chosen.filter(|_| task.not_before <= self.fleet.now) else {
            return self.queue.push_back(id);
        };
        sites[node].push(&Order::Run(id, task.invocation.clone()));
        task.lowered_cap.iter().for_each(|&cap| sites[node].push(&Order::LowerCap(id, cap)));
        task.node = Some(node);
        self.loads[node].running += 1;
        self.placed += 1;
    }

    fn hear(&mut self, node: usize, notice: Notice) {
        let (Notice::Done(id, _) | Notice::Lacks(id, _) | Notice::Disturbed(id)) = notice else {
            return;
        };
        let Some(task) = self.tasks.get_mut(&id).filter(|task| task.node == Some(node)) else {
            return;
        };
        task.node = None;
        self.loads[node].running -= 1;
        self.loads[node].awaits_an_answer = true;
        self.flush_soon();
        match notice {
            Notice::Done(_, exit) => return self.judge(id, node, exit),
            Notice::Lacks(_, path) => self.miss(id, node, &path),
            _ => {}
        }
        self.queue.push_front(id);
    }

    fn miss(&mut self, id: JobId, node: usize, path: &Path) {
        if !path.exists() {
            // It is gone everywhere, and the solver may say so as on one machine.
            self.tasks.entry(id).and_modify(|task| task.invocation.inputs.clear());
        } else if self.fleet.needs.includes(path) {
            // The node had it once.
            self.fleet.lose(node, &lack_of(path));
        } else {
            self.fleet.refuse(node, &lack_of(path), true);
        }
    }

    /// A node on which the solver cannot work, as for want of a library, would swallow runs faster
    /// than all the others. So a crash counts only where the solver has been seen to work.
    fn judge(&mut self, id: JobId, node: usize, mut exit: Exit) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        let (load, clock) = (&mut self.loads[node], task.invocation.bounds.clock);
        let has_worked = self.purpose.has_worked(&task.invocation, &exit);
        match has_worked {
            Some(false) if load.credit == 0 && task.doubted.len() + 1 < MOST_OPINIONS => {
                task.doubted.push((node, exit));
                return self.queue.push_front(id);
            }
            Some(false) => load.credit = load.credit.saturating_sub(1),
            Some(true) => {
                (load.has_ever_worked, load.credit, load.blame) = (true, CREDIT, 0);
                let doubted = std::mem::take(&mut task.doubted);
                doubted.iter().for_each(|(other, crash)| self.blame(*other, crash));
            }
            None => {}
        }
        let is_whole = has_worked == Some(true);
        if (is_whole || exit.ending == Ending::Capped)
            && self.times.add(Time { node, seconds: exit.seconds(clock), is_whole })
        {
            let why = format!(
                "its runs take over {} times as long as those on the other nodes",
                pace::MARGIN
            );
            self.fleet.refuse(node, &why, false);
            return self.queue.push_front(id);
        }
        if let Ending::NotStarted(why) | Ending::OutputLost(why) = &mut exit.ending {
            *why = format!("on node {}: {why}", self.fleet.sites[node].name);
        }
        self.answer(id, exit);
    }

    fn blame(&mut self, node: usize, crash: &Exit) {
        let load = &mut self.loads[node];
        load.blame += u32::from(load.credit == 0);
        if load.blame >= MOST_BLAME && self.fleet.sites[node].is_working() {
            let how = match crash.ending {
                Ending::Exited(code) => format!("exit code {code}"),
                Ending::Signalled(signal) => format!("signal {signal}"),
                _ => "no result".into(),
            };
            let why = format!("runs that work on other nodes crash there, with {how}");
            self.fleet.refuse(node, &with_last_words(why, crash), !load.has_ever_worked);
        }
    }

    /// The runs of the workers that have been dropped go to the front of the queue.
    fn take_back(&mut self) {
        for node in std::mem::take(&mut self.fleet.vacated) {
            self.loads[node].running = 0;
            let mut suspects = Vec::new();
            for (&id, task) in self.tasks.iter_mut().filter(|(_, task)| task.node == Some(node)) {
                (task.node, task.not_before) = (None, self.fleet.now + SETTLING);
                task.losses += 1;
                match task.losses < MOST_LOSSES {
                    true => self.queue.push_front(id),
                    false => suspects.push(id),
                }
            }
            suspects.into_iter().for_each(|id| self.answer(id, Exit::without_a_run(Ending::Lost)));
            self.flush_soon();
        }
    }

    fn answer(&mut self, id: JobId, exit: Exit) {
        self.tasks.remove(&id);
        self.answered += 1;
        self.tell(News::Ended(id, exit));
    }

    fn tell(&self, news: News) {
        // If the racer is gone, the end of its commands says so.
        let _ = self.news.send(news);
    }
}
