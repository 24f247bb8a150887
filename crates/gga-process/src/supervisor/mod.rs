//! The supervisor: a small, single-threaded process that runs one solver at a time.
//!
//! Being small, it forks cheaply and does not distort the solver's time. Being a subreaper, it
//! inherits every process that a solver leaves behind, and so can time and kill them all.

mod inbox;
mod output;
mod solver;
#[cfg_attr(not(target_os = "linux"), path = "tree_portable.rs")]
mod tree;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use gga_race::JobId;

use crate::protocol::{MARKER, Reply, Request, VERSION, to_line};
use crate::{Ending, Exit, Invocation, cluster};
use inbox::Inbox;
use output::Patterns;
use solver::Solver;

/// How often an idle supervisor makes sure that its host is still there.
const IDLE_CHECK: Duration = Duration::from_secs(1);

/// If this process was started as a supervisor, or as a cluster's worker, does that work and returns
/// the code to exit with.
pub fn supervise_if_asked() -> Option<ExitCode> {
    let has_worked = match std::env::var_os(MARKER) {
        Some(_) => serve().is_ok(),
        None => cluster::is_worker().then(cluster::work)?,
    };
    Some(if has_worked { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn serve() -> io::Result<()> {
    tree::become_supervisor()?;
    let mut inbox = Inbox::open()?;
    let mut patterns = Patterns::default();
    send(&Reply::Hello(VERSION.into()))?;
    while inbox.is_open() {
        match inbox.take() {
            Some(Request::Run(id, invocation)) => {
                let exit = run(id, &invocation, &mut inbox, &mut patterns);
                for (path, _) in &invocation.files {
                    // The solver may have removed it.
                    let _ = std::fs::remove_file(path);
                }
                send(&Reply::Done(id, exit?))?;
            }
            Some(_) => {}
            None => drop(inbox.wait(&[], IDLE_CHECK)?),
        }
    }
    Ok(())
}

fn run(
    id: JobId,
    invocation: &Invocation,
    inbox: &mut Inbox,
    patterns: &mut Patterns,
) -> io::Result<Exit> {
    let mut solver = match Solver::start(invocation, patterns) {
        Ok(solver) => solver,
        Err(reason) => return Ok(Exit::without_a_run(Ending::NotStarted(reason))),
    };
    loop {
        while let Some(request) = inbox.take() {
            if let Request::LowerCap(run, cap) = request
                && run == id
            {
                solver.lower_cap(cap);
            }
        }
        if let Some(ending) = if inbox.is_open() { solver.check()? } else { Some(Ending::Lost) } {
            return Ok(solver.finish(ending));
        }
        let readable = inbox.wait(&solver.output.pipes(), solver.time_to_next_check())?;
        solver.output.read(&readable);
    }
}

fn send(reply: &Reply) -> io::Result<()> {
    io::stdout().write_all(&to_line(reply)?)
}
