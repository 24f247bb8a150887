//! The nodes of a cluster: starting their workers, losing them, and setting them aside.

use std::path::PathBuf;

use tokio::sync::mpsc::UnboundedSender;

use super::link::{Heard, Life, Link};
use super::needs::Needs;
use super::wire::{Notice, Order, TICK, ticks};
use super::{Cluster, pace};
use crate::protocol::VERSION;

/// Ticks in which a lost worker's supervisors kill their solvers and remove their files, and in
/// which the signal that ends the whole job reaches the tuner too.
pub(super) const SETTLING: u64 = 10;
/// A node is given up when so many of its workers in a row are lost soon after their start.
const MOST_STRIKES: u32 = 3;
/// A node whose probe was out of line is tried again after so many times the patience.
const BENCHED_FOR: u64 = 10;

pub(super) struct Fleet {
    pub sites: Vec<Site>,
    pub needs: Needs,
    /// In ticks.
    pub now: u64,
    /// Whether every node has had its chance to start. No run begins before.
    pub is_ready: bool,
    /// The nodes whose workers have been dropped, for the dispatcher to take.
    pub vacated: Vec<usize>,
    /// Why the cluster cannot be used any more.
    pub failure: Option<String>,
    launcher: Vec<String>,
    program: PathBuf,
    patience: u64,
    ear: UnboundedSender<(Life, Heard)>,
    /// What happened to the node that was dropped last.
    last_loss: String,
}

pub(super) struct Site {
    pub name: String,
    pub slots: usize,
    pub link: Option<Link>,
    state: State,
    lives: u32,
    strikes: u32,
    pace: Option<f64>,
}

/// Each number is a tick: since when, or until when.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Starting,
    Working(u64),
    Lost(u64),
    Benched(u64),
    Retired,
}

impl Site {
    pub fn is_working(&self) -> bool {
        matches!(self.state, State::Working(_))
    }

    pub fn push(&mut self, order: &Order) {
        self.link.iter_mut().for_each(|link| link.push(order));
    }
}

impl Fleet {
    /// The slots are shared out by the nodes' cores. Rounding up leaves spare ones for a loss.
    pub fn new(
        cluster: Cluster,
        program: PathBuf,
        slots: usize,
        needs: Needs,
        ear: UnboundedSender<(Life, Heard)>,
    ) -> Self {
        let cores = cluster.cores();
        let site = |node: super::Node| Site {
            slots: (slots * node.cores.get()).div_ceil(cores),
            name: node.name,
            link: None,
            state: State::Lost(0),
            lives: 0,
            strikes: 0,
            pace: None,
        };
        Self {
            sites: cluster.nodes.into_iter().map(site).collect(),
            needs,
            now: 0,
            is_ready: false,
            vacated: Vec::new(),
            failure: None,
            launcher: cluster.launcher,
            program,
            patience: ticks(cluster.patience),
            ear,
            last_loss: "the cluster has none".into(),
        }
    }

    pub fn working_slots(&self) -> usize {
        self.sites.iter().filter(|site| site.is_working()).map(|site| site.slots).sum()
    }

    pub fn tick(&mut self) {
        self.now += 1;
        for index in 0..self.sites.len() {
            let site = &mut self.sites[index];
            match (&mut site.link, site.state) {
                (Some(link), _) if link.pulse.unheard >= self.patience => {
                    let seconds = TICK.as_secs_f64() * self.patience as f64;
                    self.lose(index, &format!("its worker has been silent for {seconds:.0} s"));
                }
                (Some(link), _) => link.tick(self.patience),
                (_, State::Lost(until) | State::Benched(until)) if until <= self.now => {
                    self.start(index);
                }
                _ => {}
            }
        }
        self.take_stock();
    }

    /// Deals with what concerns the node itself, and passes on what concerns its runs.
    pub fn hear(&mut self, (index, life): Life, heard: Heard) -> Option<Notice> {
        let site = &mut self.sites[index];
        // A worker that has been dropped may still have lines under way.
        let link = site.link.as_mut().filter(|_| life == site.lives)?;
        link.pulse.unheard = 0;
        match heard {
            Heard::Notice(Notice::Hello(version)) if version == VERSION => {
                let (slots, needs) = (site.slots, self.needs.clone());
                link.push(&Order::Prepare { slots, patience: self.patience, needs });
                link.flush();
            }
            Heard::Notice(Notice::Hello(version)) => {
                let program = self.program.display();
                let why = format!("its {program} has version {version}, and this one {VERSION}");
                self.refuse(index, &why, !self.is_ready);
            }
            Heard::Notice(Notice::Unfit(why)) => self.refuse(index, &why, !self.is_ready),
            Heard::Notice(Notice::Pace(seconds)) => {
                site.pace = Some(seconds);
                let is_new = site.state == State::Starting;
                if is_new {
                    site.state = State::Working(self.now);
                }
                if self.is_ready {
                    self.compare_pace(index);
                    if is_new && self.sites[index].is_working() {
                        tracing::info!("node {} is back", self.sites[index].name);
                    }
                }
            }
            Heard::Notice(Notice::Beat) => {}
            Heard::Notice(about_a_run) => return Some(about_a_run),
            Heard::End { last_words, cannot_execute: true } if site.state == State::Starting => {
                let why = format!("it cannot run {}{last_words}", self.program.display());
                self.refuse(index, &why, !self.is_ready);
            }
            Heard::End { last_words, .. } => {
                self.lose(index, &format!("its worker has ended{last_words}"));
            }
        }
        self.take_stock();
        None
    }

    /// Drops a node's worker, and starts another later unless that has been tried too often.
    pub fn lose(&mut self, index: usize, why: &str) {
        let site = &mut self.sites[index];
        let has_lasted =
            matches!(site.state, State::Working(since) if self.now - since > 2 * self.patience);
        site.strikes = if has_lasted { 1 } else { site.strikes + 1 };
        let (state, verb) = match site.strikes {
            1 => (State::Lost(self.now + SETTLING), "lost"),
            ..MOST_STRIKES => (State::Lost(self.now + SETTLING.max(self.patience / 2)), "lost"),
            _ => (State::Retired, "giving up on"),
        };
        self.vacate(index, state, verb, why);
    }

    /// Ends the use of a node for good. A fault in the set-up is the user's to mend, and ends all.
    pub fn refuse(&mut self, index: usize, why: &str, is_set_up: bool) {
        if is_set_up {
            self.failure
                .get_or_insert(format!("cannot use node {}: {why}", self.sites[index].name));
        } else {
            self.vacate(index, State::Retired, "giving up on", why);
        }
    }

    /// Returns when every worker is gone.
    pub async fn close(&mut self) {
        let links = self.sites.iter_mut().filter_map(|site| site.link.take());
        tokio::task::JoinSet::from_iter(links.map(Link::close)).join_all().await;
    }

    fn start(&mut self, index: usize) {
        let site = &mut self.sites[index];
        (site.state, site.lives) = (State::Starting, site.lives + 1);
        let (life, ear) = ((index, site.lives), self.ear.clone());
        match Link::open(&self.launcher, &site.name, &self.program, life, ear) {
            Ok(link) => site.link = Some(link),
            Err(error) if self.is_ready => self.lose(index, &error.to_string()),
            Err(error) => self.refuse(index, &error.to_string(), true),
        }
    }

    fn vacate(&mut self, index: usize, state: State, verb: &str, why: &str) {
        let site = &mut self.sites[index];
        tracing::warn!("{verb} node {}: {why}", site.name);
        (site.state, site.link) = (state, None);
        self.last_loss = format!("the last was {}: {why}", site.name);
        self.vacated.push(index);
    }

    fn compare_pace(&mut self, index: usize) {
        let all = self.sites.iter().filter_map(|site| Some((site.pace?, site.slots))).collect();
        let own = self.sites[index].pace.filter(|_| self.sites[index].is_working());
        let Some(ratio) = own.and_then(|own| pace::oddity(own, all)) else { return };
        let (factor, word) = if ratio > 1.0 { (ratio, "slower") } else { (1.0 / ratio, "faster") };
        let why = format!(
            "its processor is {factor:.1} times {word} than the others, so times would not compare"
        );
        let until = self.now + BENCHED_FOR * self.patience;
        self.vacate(index, State::Benched(until), "not using", &why);
    }

    fn take_stock(&mut self) {
        let is_on_its_first_try = |site: &Site| site.state == State::Starting && site.lives == 1;
        if !self.is_ready
            && !self.sites.iter().any(is_on_its_first_try)
            && self.sites.iter().any(Site::is_working)
        {
            self.is_ready = true;
            (0..self.sites.len()).for_each(|index| self.compare_pace(index));
            let nodes = self.sites.iter().filter(|site| site.is_working()).count();
            tracing::info!("running on {nodes} of {} nodes", self.sites.len());
        }
        let is_out = |site: &Site| match site.state {
            State::Benched(_) | State::Retired => true,
            // If not one worker has ever started, a third try will not mend that.
            State::Lost(_) => !self.is_ready && site.strikes > 1,
            State::Starting | State::Working(_) => false,
        };
        if self.sites.iter().all(is_out) {
            self.failure.get_or_insert(format!("no node is left to run on; {}", self.last_loss));
        }
    }
}
