//! The supervisor's descendants, on Linux.

use std::fs;
use std::io;
use std::time::Duration;

use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::time::clock_getcpuclockid;
use nix::unistd::{Pid, SysconfVar, getpid, sysconf};

pub(super) struct Sample {
    /// Of the living processes and of the children that they have reaped.
    pub cpu_seconds: Option<f64>,
    pub out_of_memory: bool,
}

pub(super) fn become_supervisor() -> io::Result<()> {
    // Under another name it outlives `pkill -9` of its host, and cleans up after it.
    prctl::set_name(c"supervisor")?;
    fs::metadata("/proc/thread-self/children")?;
    Ok(prctl::set_child_subreaper(true)?)
}

pub(super) fn die_with_parent() {
    let _ = prctl::set_pdeathsig(Signal::SIGKILL);
}

pub(super) fn own_children() -> Vec<Pid> {
    children_of(getpid())
}

pub(super) fn sample(memory_limit: Option<u64>) -> Sample {
    let setting = |name| sysconf(name).ok().flatten().unwrap_or(1) as f64;
    let (mut cpu_seconds, mut resident_bytes) = (0.0, 0.0);
    // Parents first: a child that is reaped during the walk is then missed, not counted twice.
    let mut tree = own_children();
    let mut next = 0;
    while let Some(&pid) = tree.get(next) {
        next += 1;
        let (reaped_ticks, pages) = read_stat(pid).unwrap_or_default();
        let own = clock_getcpuclockid(pid).and_then(|clock| clock.now()).map(Duration::from);
        cpu_seconds +=
            own.unwrap_or_default().as_secs_f64() + reaped_ticks / setting(SysconfVar::CLK_TCK);
        resident_bytes += pages * setting(SysconfVar::PAGE_SIZE);
        tree.extend(children_of(pid));
    }
    // Resident sizes count shared pages once for each sharer. The exact figure is slow to read.
    let exact_bytes = || tree.iter().filter_map(|&pid| proportional_bytes(pid)).sum::<u64>();
    let passes =
        |limit| resident_bytes > limit as f64 && (tree.len() == 1 || exact_bytes() > limit);
    Sample { cpu_seconds: Some(cpu_seconds), out_of_memory: memory_limit.is_some_and(passes) }
}

fn children_of(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|t| fs::read_to_string(t.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).map(Pid::from_raw).collect()
}

/// Clock ticks of the children that a process has reaped, and its resident pages.
fn read_stat(pid: Pid) -> Option<(f64, f64)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The second field is the program's name, which may hold blanks and brackets.
    let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let field = |number: usize| after_name.split_whitespace().nth(number - 3)?.parse::<f64>().ok();
    Some((field(16)? + field(17)?, field(24)?))
}

fn proportional_bytes(pid: Pid) -> Option<u64> {
    let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kilobytes = rollup.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    Some(kilobytes.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
