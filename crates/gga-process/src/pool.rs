//! The slots of one machine: a supervisor for each, and the lines to and from them.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use gga_race::JobId;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use crate::protocol::{MARKER, Reply, Request, VERSION, to_line};
use crate::{Ending, Exit, Invocation, RacerError};

const GREETING_TIME: Duration = Duration::from_secs(30);

/// What a [`Racer`](crate::Racer) does, on this machine.
pub(crate) struct Pool {
    program: PathBuf,
    slots: Vec<Slot>,
    news: UnboundedReceiver<News>,
    reporter: UnboundedSender<News>,
}

/// A slot, and a reply from its supervisor or `None` when that has died.
type News = (usize, Option<Reply>);

#[derive(Default)]
struct Slot {
    /// Started when first needed, and again after its death.
    supervisor: Option<(Child, ChildStdin)>,
    job: Option<JobId>,
}

impl Slot {
    async fn send(&mut self, line: &[u8]) {
        if let Some((_, stdin)) = &mut self.supervisor {
            // If the supervisor has died, the end of its replies says so.
            let _ = stdin.write_all(line).await;
        }
    }
}

impl Pool {
    pub fn new(program: PathBuf, slots: usize) -> Self {
        let (reporter, news) = unbounded_channel();
        Self { program, slots: (0..slots).map(|_| Slot::default()).collect(), news, reporter }
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub async fn launch(&mut self, id: JobId, invocation: Invocation) -> Result<(), RacerError> {
        let line = to_line(&Request::Run(id, invocation.into()))?;
        let free = self.slots.iter().position(|slot| slot.job.is_none()).ok_or(RacerError::Full)?;
        if self.slots[free].supervisor.is_none() {
            self.slots[free].supervisor = Some(self.start_supervisor(free).await?);
        }
        self.slots[free].job = Some(id);
        self.slots[free].send(&line).await;
        Ok(())
    }

    pub async fn lower_cap(&mut self, id: JobId, cap: f64) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.job == Some(id))
            && let Ok(line) = to_line(&Request::LowerCap(id, cap))
        {
            slot.send(&line).await;
        }
    }

    pub async fn next(&mut self) -> Option<(JobId, Exit)> {
        while self.slots.iter().any(|slot| slot.job.is_some()) {
            let (index, reply) = self.news.recv().await?;
            let slot = &mut self.slots[index];
            let exit = match reply {
                Some(Reply::Done(_, exit)) => exit,
                Some(Reply::Hello(_)) => continue,
                None => {
                    slot.supervisor = None;
                    Exit::without_a_run(Ending::Lost)
                }
            };
            if let Some(id) = slot.job.take() {
                return Some((id, exit));
            }
        }
        None
    }

    pub async fn shut_down(&mut self) -> io::Result<()> {
        for slot in &mut self.slots {
            slot.send(&to_line(&Request::Quit)?).await;
        }
        for (mut child, _) in self.slots.drain(..).filter_map(|slot| slot.supervisor) {
            child.wait().await?;
        }
        Ok(())
    }

    async fn start_supervisor(&self, slot: usize) -> Result<(Child, ChildStdin), RacerError> {
        let program = &self.program;
        let mut command = Command::new(program);
        // In a group of its own, it outlives a signal to the host's group and cleans up.
        command.env(MARKER, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut child = command.spawn().map_err(|e| RacerError::Spawn(program.clone(), e))?;
        let no_greeting = || RacerError::NoGreeting(program.clone());
        let (stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(no_greeting)?;
        let mut lines = BufReader::new(stdout).lines();
        let greeting = timeout(GREETING_TIME, next_reply(&mut lines)).await;
        if !matches!(greeting, Ok(Some(Reply::Hello(version))) if version == VERSION) {
            child.kill().await?;
            return Err(no_greeting());
        }
        let reporter = self.reporter.clone();
        tokio::spawn(async move {
            while let Some(reply) = next_reply(&mut lines).await {
                let _ = reporter.send((slot, Some(reply)));
            }
            let _ = reporter.send((slot, None));
        });
        Ok((child, stdin))
    }
}

async fn next_reply(lines: &mut Lines<BufReader<ChildStdout>>) -> Option<Reply> {
    serde_json::from_str(&lines.next_line().await.ok()??).ok()
}
