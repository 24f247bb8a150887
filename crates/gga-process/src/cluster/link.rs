//! One launcher process, and the lines to and from the worker behind it.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::wire::{Notice, Order, Pulse};
use super::{NODE, worker};
use crate::protocol::to_line;

/// srun takes these from the job. They describe its tasks, and would shrink or garble our step.
const TASK_VARIABLES: [&str; 12] = [
    "SLURM_CPUS_PER_TASK",
    "SRUN_CPUS_PER_TASK",
    "SLURM_TRES_PER_TASK",
    "SLURM_NTASKS_PER_NODE",
    "SLURM_NTASKS_PER_CORE",
    "SLURM_NTASKS_PER_SOCKET",
    "SLURM_DISTRIBUTION",
    "SLURM_EXACT",
    "SLURM_LABELIO",
    "SLURM_STDINMODE",
    "SLURM_STDOUTMODE",
    "SLURM_UNBUFFEREDIO",
];
/// How long a launcher gets to exit, once its worker has ended or has been told to.
const PARTING: Duration = Duration::from_secs(5);
const LAST_LINES: usize = 4;
/// Slurm exits with the error number of a program that is missing or forbidden, a shell with the
/// last two, and a gga that knows no workers with the first.
const CANNOT_EXECUTE: [i32; 4] = [2, 13, 126, 127];

/// Which worker: the position of its node, and how many that has had, this one included.
pub(super) type Life = (usize, u32);

pub(super) enum Heard {
    Notice(Notice),
    /// Whatever the exit code: srun's is 0 even when the node has failed.
    End {
        last_words: String,
        cannot_execute: bool,
    },
}

/// Dropping it kills the launcher, upon which Slurm kills the step.
pub(super) struct Link {
    pub pulse: Pulse,
    /// Orders that wait for [`Self::flush`].
    pending: Vec<u8>,
    batches: UnboundedSender<Vec<u8>>,
    keep_alive: oneshot::Sender<()>,
    listener: JoinHandle<()>,
}

impl Link {
    pub fn open(
        launcher: &[String],
        node: &str,
        program: &Path,
        life: Life,
        ear: UnboundedSender<(Life, Heard)>,
    ) -> io::Result<Self> {
        let prefix = launcher.iter().map(|word| word.replace(NODE, node).into());
        let words: Vec<OsString> =
            prefix.chain([program.into(), worker::ARGUMENT.into()]).collect();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        // In a group of its own, it is spared Ctrl-C, and the tuner can wind up the runs.
        command.stderr(Stdio::piped()).process_group(0).kill_on_drop(true);
        TASK_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        let failed = |e| io::Error::other(format!("cannot start {}: {e}", words[0].display()));
        let mut child = command.spawn().map_err(failed)?;

        let mut stdin = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (batches, mut to_write) = unbounded_channel::<Vec<u8>>();
        tokio::spawn(async move {
            while let Some(batch) = to_write.recv().await
                && stdin.write_all(&batch).await.is_ok()
            {}
        });
        let (keep_alive, dropped) = oneshot::channel();
        let listener = tokio::spawn(async move {
            tokio::select! {
                _ = listen(&mut child, |heard| _ = ear.send((life, heard))) => {}
                _ = dropped => {}
            }
            // It may have exited already.
            let _ = child.kill().await;
        });
        Ok(Self { pulse: Pulse::default(), pending: Vec::new(), batches, keep_alive, listener })
    }

    pub fn push(&mut self, order: &Order) {
        // Only a path that is not UTF-8 could fail, and the racer has refused those.
        self.pending.extend(to_line(order).unwrap_or_default());
    }

    pub fn tick(&mut self, patience: u64) {
        if self.pulse.tick(patience) {
            self.push(&Order::Beat);
            self.flush();
        }
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Sends the pending orders in one write.
    pub fn flush(&mut self) {
        if self.has_pending() {
            self.pulse.unspoken = 0;
            // If the worker is gone, the end of its output says so.
            let _ = self.batches.send(std::mem::take(&mut self.pending));
        }
    }

    /// Tells the worker to quit, and returns when its launcher is gone.
    pub async fn close(self) {
        let Self { batches, keep_alive, mut listener, .. } = self;
        drop(batches);
        if timeout(PARTING, &mut listener).await.is_err() {
            drop(keep_alive);
            let _ = listener.await;
        }
    }
}

async fn listen(child: &mut Child, tell: impl Fn(Heard)) -> Option<()> {
    let complaints = tokio::spawn(last_lines(child.stderr.take()?));
    let mut lines = BufReader::new(child.stdout.take()?).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        // Prologs and login scripts print here too.
        if let Ok(notice) = serde_json::from_slice(&line) {
            tell(Heard::Notice(notice));
        }
    }
    let parting = timeout(PARTING, async { (child.wait().await.ok(), complaints.await.ok()) });
    let (status, lines) = parting.await.unwrap_or_default();
    let code = status.and_then(|status| status.code());
    let status = status.filter(|status| !status.success()).map(|status| format!(" ({status})"));
    let lines = lines.into_iter().flatten().map(|line| format!("\n  {line:.300}"));
    tell(Heard::End {
        last_words: status.into_iter().chain(lines).collect(),
        cannot_execute: code.is_some_and(|code| CANNOT_EXECUTE.contains(&code)),
    });
    Some(())
}

async fn last_lines(stderr: ChildStderr) -> Vec<String> {
    let (mut lines, mut last) = (BufReader::new(stderr).split(b'\n'), Vec::new());
    while let Ok(Some(line)) = lines.next_segment().await {
        last.extend(Some(String::from_utf8_lossy(&line).into_owned()).filter(|l| !l.is_empty()));
        last.drain(..last.len().saturating_sub(LAST_LINES));
    }
    last
}
