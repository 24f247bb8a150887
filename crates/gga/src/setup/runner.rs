//! Runs a few processes and waits for them, but never past a deadline.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gga_process::{Exit, Invocation, Racer, Supervisor};
use gga_race::JobId;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use super::SetupError;

/// The longest wait before a deadline or an interruption is noticed.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// So much of each stream is read back.
const MOST_OUTPUT: u64 = 1 << 20;

pub(super) struct Runner {
    racer: Racer,
    runtime: Runtime,
    scratch: TempDir,
}

impl Runner {
    pub fn new(supervisor: &Supervisor, slots: usize) -> Result<Self, SetupError> {
        Ok(Self {
            racer: Racer::new(supervisor.clone(), slots),
            runtime: Builder::new_current_thread().enable_all().build()?,
            scratch: tempfile::Builder::new().prefix("gga-").tempdir()?,
        })
    }

    /// A folder that is removed with the runner.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Runs so many at a time, and returns how those ended that did so before `is_over` held.
    pub fn run(
        &mut self,
        invocations: Vec<Invocation>,
        at_once: usize,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Vec<Option<Exit>>, SetupError> {
        let mut exits = vec![None; invocations.len()];
        let (mut waiting, mut running) = ((0..).zip(invocations), Vec::<JobId>::new());
        let racer = &mut self.racer;
        self.runtime.block_on(async {
            while !is_over() {
                for (id, invocation) in waiting.by_ref().take(at_once - running.len()) {
                    racer.launch(id, invocation).await?;
                    running.push(id);
                }
                match timeout(HEARTBEAT, racer.next()).await {
                    Ok(Some((id, exit))) => {
                        running.retain(|&other| other != id);
                        exits[id as usize] = Some(exit);
                    }
                    Ok(None) => break,
                    Err(_) => {}
                }
            }
            for id in running {
                racer.lower_cap(id, 0.0).await;
            }
            while racer.next().await.is_some() {}
            Ok(exits)
        })
    }

    /// Runs one process, and returns also the start of its stdout and of its stderr.
    pub fn listen(
        &mut self,
        invocation: Invocation,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Option<(Exit, String)>, SetupError> {
        let files: [PathBuf; 2] = ["stdout", "stderr"].map(|name| self.scratch().join(name));
        for file in &files {
            File::create(file)?;
        }
        let invocation = Invocation { output_files: Some(files.clone()), ..invocation };
        let exit = self.run(vec![invocation], 1, is_over)?.pop().flatten();
        let mut output = Vec::new();
        for file in files {
            File::open(file)?.take(MOST_OUTPUT).read_to_end(&mut output)?;
            output.push(b'\n');
        }
        Ok(exit.map(|exit| (exit, String::from_utf8_lossy(&output).into())))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // Should this fail, the supervisors still clean up when their stdin closes.
        let _ = self.runtime.block_on(self.racer.shut_down());
    }
}
