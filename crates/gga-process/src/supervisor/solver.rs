//! One running solver: its limits, its time and its end.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::resource::{Resource, UsageWho, getrusage, setrlimit};
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::time::TimeValLike;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::output::{Output, Patterns};
use super::tree;
use crate::protocol::MARKER;
use crate::{Bounds, Clock, Ending, Exit, Invocation};

/// Bounds on the seconds between two looks at a running tree.
const SHORTEST_PAUSE: f64 = 0.001;
const LONGEST_PAUSE: f64 = 0.05;
const LONGEST_PAUSE_UNDER_A_MEMORY_LIMIT: f64 = 0.01;

static CORES: LazyLock<f64> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1.0, |cores| cores.get() as f64));

pub(super) struct Solver {
    pub output: Output,
    /// Also the id of its process group.
    root: Pid,
    started: Instant,
    cap: f64,
    bounds: Bounds,
    reaped_before: f64,
    /// The highest sample. The kernel forgets children whose parent ignores SIGCHLD.
    cpu_seconds: f64,
    /// In seconds since the start, like the next.
    next_sample: f64,
    grace_ends: Option<f64>,
    /// Nothing of the tree is left, and its ids may belong to strangers.
    gone: bool,
}

impl Solver {
    pub fn start(invocation: &Invocation, patterns: &mut Patterns) -> Result<Self, String> {
        let patterns = patterns.compile(&invocation.patterns).map_err(|error| error.to_string())?;
        for (path, text) in &invocation.files {
            let failed = |error| format!("cannot write {}: {error}", path.display());
            std::fs::write(path, text).map_err(failed)?;
        }
        let (program, arguments) = invocation.argv.split_first().ok_or("the command is empty")?;
        let failed = |error: io::Error| format!("cannot start `{program}`: {error}");
        let (stdout, stdout_writer) = io::pipe().map_err(failed)?;
        let (stderr, stderr_writer) = io::pipe().map_err(failed)?;
        let output =
            Output::new([stdout.into(), stderr.into()], invocation.output_files.as_ref(), patterns)
                .map_err(failed)?;

        let mut command = Command::new(program);
        command.args(arguments).envs(invocation.environment.iter().cloned()).env_remove(MARKER);
        command.stdin(Stdio::null()).stdout(stdout_writer).stderr(stderr_writer).process_group(0);
        if let Some(directory) = &invocation.directory {
            command.current_dir(directory);
        }
        add_backstops(&mut command, invocation);
        let (reaped_before, started) = (reaped_seconds(), Instant::now());
        let child =
            command.spawn().map_err(|error| failed(explained(error, program, invocation)))?;
        let root = Pid::from_raw(child.id() as i32);
        let mut solver = Self {
            output,
            root,
            started,
            cap: invocation.cap,
            bounds: invocation.bounds,
            reaped_before,
            cpu_seconds: 0.0,
            next_sample: 0.0,
            grace_ends: None,
            gone: false,
        };
        solver.plan_next_sample(0.0);
        Ok(solver)
    }

    pub fn lower_cap(&mut self, cap: f64) {
        if cap < self.cap {
            // A run that has lost its race has nothing to say.
            (self.cap, self.bounds.grace, self.next_sample) = (cap, None, 0.0);
            self.grace_ends = self.grace_ends.map(|_| 0.0);
        }
    }

    pub fn time_to_next_check(&self) -> Duration {
        Duration::from_secs_f64((self.next_sample - self.wall_seconds()).max(0.0))
    }

    /// Why the run is over, if it is.
    pub fn check(&mut self) -> io::Result<Option<Ending>> {
        if let Some(ending) = self.root_ending()? {
            return Ok(Some(if self.grace_ends.is_some() { Ending::Capped } else { ending }));
        }
        let wall = self.wall_seconds();
        if wall < self.next_sample {
            return Ok(None);
        }
        let sample = tree::sample(self.bounds.memory_limit);
        let reaped = reaped_seconds() - self.reaped_before;
        self.cpu_seconds =
            sample.cpu_seconds.map_or(wall, |live| self.cpu_seconds.max(live + reaped));
        self.plan_next_sample(wall);
        let hang_time =
            self.bounds.wall_limit.unwrap_or(2.0 + 2.0 * self.cap + 10.0 * self.cpu_seconds);
        Ok(if sample.out_of_memory {
            Some(Ending::OutOfMemory)
        } else if let Some(end) = self.grace_ends {
            (wall >= end).then_some(Ending::Capped)
        } else if self.used(wall) < self.cap {
            (wall >= hang_time).then_some(Ending::Hung)
        } else if let Some(grace) = self.bounds.grace {
            let _ = killpg(self.root, Signal::SIGTERM);
            self.grace_ends = Some(wall + grace);
            None
        } else {
            Some(Ending::Capped)
        })
    }

    /// Kills what is left of the tree and adds up its time.
    pub fn finish(mut self, ending: Ending) -> Exit {
        let wall_seconds = self.wall_seconds();
        self.kill_all();
        let cpu_seconds = self.cpu_seconds.max(reaped_seconds() - self.reaped_before);
        let (matches, [stdout_tail, stderr_tail]) = self.output.finish();
        let ending = self.output.loss().map_or(ending, Ending::OutputLost);
        Exit { ending, cpu_seconds, wall_seconds, matches, stdout_tail, stderr_tail }
    }

    fn wall_seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn used(&self, wall: f64) -> f64 {
        if self.bounds.clock == Clock::Cpu { self.cpu_seconds } else { wall }
    }

    /// At the earliest moment at which the cap can be reached.
    fn plan_next_sample(&mut self, wall: f64) {
        let pace = if self.bounds.clock == Clock::Cpu { *CORES } else { 1.0 };
        let longest =
            self.bounds.memory_limit.map_or(LONGEST_PAUSE, |_| LONGEST_PAUSE_UNDER_A_MEMORY_LIMIT);
        self.next_sample =
            wall + ((self.cap - self.used(wall)) / pace).clamp(SHORTEST_PAUSE, longest);
    }

    /// Reaps the orphans that have ended. The root stays unreaped, which keeps its group's id from
    /// being given to a stranger before the group is killed.
    fn root_ending(&self) -> io::Result<Option<Ending>> {
        loop {
            // SAFETY: all zeroes is a valid siginfo_t, and waitid fills in the fields read here.
            let (pid, code, status) = unsafe {
                let mut info: libc::siginfo_t = std::mem::zeroed();
                let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
                Errno::result(libc::waitid(libc::P_ALL, 0, &mut info, flags))?;
                (Pid::from_raw(info.si_pid()), info.si_code, info.si_status())
            };
            if pid.as_raw() == 0 {
                return Ok(None);
            } else if pid != self.root {
                waitpid(pid, None)?;
            } else if code == libc::CLD_EXITED {
                return Ok(Some(Ending::Exited(status)));
            } else {
                return Ok(Some(Ending::Signalled(status)));
            }
        }
    }

    /// The children of whatever is killed become our own, so repeating this reaches them all.
    fn kill_all(&mut self) {
        if std::mem::replace(&mut self.gone, true) {
            return;
        }
        let _ = killpg(self.root, Signal::SIGKILL);
        let _ = kill(self.root, Signal::SIGKILL);
        while waitpid(self.root, None) == Err(Errno::EINTR) {}
        loop {
            match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
                Ok(WaitStatus::StillAlive) => {
                    tree::own_children()
                        .into_iter()
                        .for_each(|child| _ = kill(child, Signal::SIGKILL));
                    std::thread::sleep(Duration::from_micros(100));
                }
                Err(Errno::ECHILD) => return,
                _ => {}
            }
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.kill_all();
    }
}

/// The system says "no such file" of a script that is there, when its interpreter is not.
fn explained(error: io::Error, program: &str, invocation: &Invocation) -> io::Error {
    let path = invocation.directory.clone().unwrap_or_default().join(program);
    if error.kind() == io::ErrorKind::NotFound && program.contains('/') && path.is_file() {
        io::Error::other(
            "the interpreter in its `#!` line is missing, or the file has Windows line endings",
        )
    } else {
        error
    }
}

/// What stops a solver whose supervisor was itself killed.
fn add_backstops(command: &mut Command, invocation: &Invocation) {
    let pace = if invocation.bounds.clock == Clock::Cpu { 1.0 } else { *CORES };
    let grace = invocation.bounds.grace.unwrap_or(0.0);
    let cpu_limit = (invocation.cap * pace + (grace + 1.0) * *CORES + 5.0).min(1e9) as libc::rlim_t;
    let before_exec = move || {
        tree::die_with_parent();
        // These fail only where a stricter limit holds already. Crashes must not fill the disk.
        let _ = setrlimit(Resource::RLIMIT_CPU, cpu_limit, cpu_limit);
        let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
        Ok(())
    };
    // SAFETY: the supervisor has one thread, and the closure only makes system calls.
    unsafe { command.pre_exec(before_exec) };
}

/// CPU time of all the processes that this supervisor has reaped.
fn reaped_seconds() -> f64 {
    getrusage(UsageWho::RUSAGE_CHILDREN)
        .map_or(0.0, |used| (used.user_time() + used.system_time()).num_microseconds() as f64 / 1e6)
}
