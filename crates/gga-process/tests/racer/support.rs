use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gga_process::{Exit, Invocation, Racer, Supervisor};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

pub const MOCK: &str = env!("CARGO_BIN_EXE_gga-mock-solver");

pub fn racer() -> Racer {
    Racer::new(Supervisor::at(MOCK), 1)
}

/// The mock with these steps, and a cap that it does not reach.
pub fn mock(steps: &str) -> Invocation {
    call([MOCK].into_iter().chain(steps.split(' ')))
}

/// The same under a shell and a wrapper, each of which waits for its child.
pub fn wrapped(steps: &str) -> Invocation {
    call(["sh", "-c", r#""$@"; true"#, "sh", MOCK, "wait-for"].into_iter().chain(steps.split(' ')))
}

pub fn shell(script: &str) -> Invocation {
    call(["sh", "-c", script])
}

pub fn call<'a>(argv: impl IntoIterator<Item = &'a str>) -> Invocation {
    Invocation { argv: argv.into_iter().map(Into::into).collect(), cap: 60.0, ..Default::default() }
}

pub async fn run(invocation: Invocation) -> Exit {
    run_on(&mut racer(), invocation).await
}

pub async fn run_on(racer: &mut Racer, invocation: Invocation) -> Exit {
    racer.launch(0, invocation).await.unwrap();
    racer.next().await.unwrap().1
}

#[track_caller]
pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Finds the processes of one mock tree by a path in their arguments, and kills them in the end.
pub struct Mark(tempfile::TempDir);

impl Mark {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("mark")
    }

    /// Fills in the word `MARK`, which follows the mock's step `mark`.
    pub fn on(&self, mut invocation: Invocation) -> Invocation {
        let place = invocation.argv.iter_mut().find(|word| *word == "MARK").unwrap();
        *place = self.path().to_str().unwrap().into();
        invocation
    }

    pub fn wait_for_it(&self) {
        wait_until("the mock is ready", || self.path().exists());
    }

    pub fn is_alive(&self) -> bool {
        File::open(self.path()).unwrap().try_lock().is_err() || !self.processes().is_empty()
    }

    fn processes(&self) -> Vec<Pid> {
        let marked = |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
            let arguments = fs::read_to_string(entry.path().join("cmdline")).ok()?;
            arguments.contains(self.path().to_str()?).then_some(pid)
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(marked).collect()
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        self.processes().into_iter().for_each(|pid| _ = kill(pid, Signal::SIGKILL));
    }
}
