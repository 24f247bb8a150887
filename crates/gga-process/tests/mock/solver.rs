//! A solver for tests, which misbehaves as it is told. Its arguments are steps, done in turn.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, exit};
use std::thread;
use std::time::{Duration, Instant};

use gga_process::{Invocation, Racer, Supervisor, supervise_if_asked};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::wait::waitpid;
use nix::time::ClockId;
use nix::unistd::{Pid, fork, setpgid, setsid};

/// Even a mock that a failed test leaves behind ends by itself.
const FOREVER: Duration = Duration::from_secs(120);

fn main() -> ExitCode {
    if let Some(code) = supervise_if_asked() {
        return code;
    }
    let mut words = std::env::args().skip(1);
    while let Some(step) = words.next() {
        let mut number = || words.next().unwrap().parse::<f64>().unwrap();
        match step.as_str() {
            "burn" => burn(number()),
            "burn-in-threads" => {
                let seconds = number();
                thread::scope(|scope| (0..2).for_each(|_| _ = scope.spawn(|| burn(seconds))));
            }
            "sleep" => thread::sleep(Duration::from_secs_f64(number())),
            "hang" => thread::sleep(FOREVER),
            "allocate" => _ = std::hint::black_box(vec![1u8; (number() * 1e6) as usize].leak()),
            "flood" => (0..number() as usize).for_each(|_| print_megabyte(b'x')),
            "flood-lines" => (0..number() as usize).for_each(|_| print_megabyte(b'\n')),
            "say" => println!("{}", words.next().unwrap()),
            "mark" => mark(&words.next().unwrap()),
            "ignore-term" => ignore(Signal::SIGTERM),
            "ignore-chld" => ignore(Signal::SIGCHLD),
            "setsid" => _ = setsid().unwrap(),
            "setpgid" => setpgid(Pid::from_raw(0), Pid::from_raw(0)).unwrap(),
            // After these three, a child does the remaining steps.
            "wait-for" => split(|child| _ = waitpid(child, None)),
            "abandon" => split(|_| {}),
            "outlast" => outlast(),
            "run-away" => run_away(),
            "host" => host(&words.next().unwrap(), words.by_ref().collect()),
            _ => panic!("there is no step {step}"),
        }
    }
    ExitCode::SUCCESS
}

/// Until the process has used this much CPU time.
fn burn(seconds: f64) {
    let used = || Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap());
    while used().as_secs_f64() < seconds {}
}

fn print_megabyte(last_of_hundred: u8) {
    let hundred = [[b'x'; 99].as_slice(), &[last_of_hundred]].concat();
    std::io::stdout().write_all(&hundred.repeat(10_000)).unwrap();
}

/// Makes a file that stays locked as long as this process or a fork of it lives.
fn mark(path: &str) {
    let draft = format!("{path}.draft");
    let file = File::create(&draft).unwrap();
    file.lock().unwrap();
    std::fs::rename(draft, path).unwrap();
    std::mem::forget(file);
}

fn ignore(ignored: Signal) {
    // SAFETY: this installs no handler.
    unsafe { signal(ignored, SigHandler::SigIgn) }.unwrap();
}

/// Returns in a child. The parent does its part and exits.
fn split(parent: impl FnOnce(Pid)) {
    // SAFETY: there is only one thread.
    if let nix::unistd::ForkResult::Parent { child } = unsafe { fork() }.unwrap() {
        parent(child);
        exit(0);
    }
}

/// The parent stays until its descendants are gone, but never collects one.
fn outlast() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut writer = Some(writer);
    split(|_| {
        writer = None;
        _ = reader.read(&mut [0]);
    });
    std::mem::forget(writer);
}

/// Keeps changing its process id and its session.
fn run_away() {
    let started = Instant::now();
    while started.elapsed() < FOREVER / 4 {
        split(|_| {});
        setsid().unwrap();
        thread::sleep(Duration::from_micros(200));
    }
}

/// Plays a tuner that starts a solver by this method and then waits to be killed.
fn host(method: &str, argv: Vec<String>) {
    let mut command = Command::new(&argv[0]);
    command.args(&argv[1..]).process_group(0);
    #[cfg(target_os = "linux")]
    if method == "pdeathsig" {
        // SAFETY: the closure makes one system call.
        unsafe { command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?)) };
    }
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        if method == "supervisor" {
            let mut racer = Racer::new(Supervisor::this_program().unwrap(), 1);
            racer.launch(0, Invocation { argv, cap: 100.0, ..Default::default() }).await.unwrap();
            racer.next().await;
        } else {
            let mut command = tokio::process::Command::from(command);
            command.kill_on_drop(true).status().await.unwrap();
        }
    });
}
