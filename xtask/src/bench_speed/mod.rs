//! `cargo xtask bench-speed`: every command and example, on inputs that grow in one way at a time.

mod workload;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::ensure;
use gga::space::{Domain, Parameter, Space};

use crate::support::{build_all, print_table, short};
use workload::Workload;

/// A command that changes nothing is repeated for so many seconds, and its best time counts.
const REPEATING: f64 = 0.2;
/// Seconds, for the smallest and for the longest workload.
const PROMPT: f64 = 0.02;
const RESUMING: f64 = 5.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The columns to measure, counted from 1 [default: all]
    #[arg(long, value_delimiter = ',')]
    columns: Vec<usize>,
    /// Show CPU time, which other programs on the machine distort less
    #[arg(long)]
    cpu: bool,
    /// Make the inputs in this new folder, and leave them there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// Runs the commands of one column, and keeps a cost for each row that applies to it.
struct Column<'a> {
    programs: &'a Path,
    folder: PathBuf,
    cpu: bool,
    costs: Vec<(&'static str, Option<Cost>)>,
}

pub fn run(Arguments { columns, cpu, keep }: Arguments) -> anyhow::Result<()> {
    let (programs, scratch) = (build_all()?, tempfile::tempdir()?);
    let (mut rows, mut misses) = (vec![vec![String::new()]], Vec::new());
    for (workload, number) in Workload::all().into_iter().zip(1..) {
        if !columns.is_empty() && !columns.contains(&number) {
            continue;
        }
        eprintln!("measuring: {}", workload.name());
        let folder = keep.as_deref().unwrap_or(scratch.path()).join(number.to_string());
        let mut column = Column { programs: &programs, folder, cpu, costs: Vec::new() };
        column.commands(&workload)?;
        column.examples(&workload)?;
        rows[0].push(workload.name());
        for (index, (name, cost)) in column.costs.into_iter().enumerate() {
            rows.extend((rows.len() == index + 1).then(|| vec![name.into()]));
            rows[index + 1].push(cost.map_or(String::new(), Cost::cell));
            let limit = match name {
                "`--help`" | "`space`" if workload == Workload::SMALL => PROMPT,
                "`tune`, resumed for 50 runs" if workload.runs > Workload::SMALL.runs => RESUMING,
                _ => f64::INFINITY,
            };
            misses.extend(cost.filter(|cost| cost.seconds >= limit).map(|_| name));
        }
    }
    print_table(&rows);
    ensure!(misses.is_empty() || cfg!(debug_assertions), "too slow: {}", misses.join("; "));
    Ok(())
}

/// What the example `closure` does, with any number of parameters.
pub fn closure(parameters: usize) -> anyhow::Result<()> {
    let names: Vec<_> = (0..parameters).map(|number| format!("x{number}")).collect();
    let space = Space::of(names.iter().map(|name| Parameter::new(name, Domain::real(-1.0, 3.0))))?;
    gga::minimize(&space, 300, |point| names.iter().map(|own| Ok(point.number(own)?.abs())).sum())?;
    Ok(())
}

impl Column<'_> {
    fn commands(&mut self, workload: &Workload) -> anyhow::Result<()> {
        workload.write_scenario(&self.folder)?;
        let (is_small, is_short) =
            (*workload == Workload::SMALL, workload.runs == Workload::SMALL.runs);
        self.repeat("`--help`", is_small, "gga --help")?;
        self.repeat("`schema`", is_small, "gga schema")?;
        self.repeat("`completions`", is_small, "gga completions bash")?;
        self.once("`demo`, 5 runs", is_small, "gga demo --runs 5 --no-validate --json")?;
        self.repeat("`space`", is_short, "gga space s.yaml")?;
        self.repeat("`convert`", is_short, "gga convert s.yaml")?;
        self.once("`init`", is_short, "gga init -- ./solver train/0.cnf")?;
        self.once("`check`", is_short, "gga check s.yaml")?;
        self.once("`tune`, 300 runs", is_short, "gga tune s.yaml --runs 300 --out fresh")?;

        self.measure("gga tune s.yaml --runs 1 --out long")?;
        workload.lengthen_journal(&self.folder)?;
        let resume = format!("gga tune s.yaml --out long --runs {}", workload.runs + 50);
        self.once("`tune`, resumed for 50 runs", true, &resume)?;
        let warm = "gga tune s.yaml --out warm --warm-start long --runs 50";
        self.once("`tune --warm-start`, 50 runs", true, warm)?;
        self.once("`report`", true, "gga report long")?;
        self.repeat("`report --csv`", true, "gga report long --csv")?;
        let validate = "gga validate long --runs 50 --config p0=70";
        self.once("`validate`, 50 runs", true, validate)?;
        let tuning = if is_short { "fresh" } else { "long" };
        self.once("`explain`, 200 runs", true, &format!("gga explain {tuning} --runs 200"))?;

        let stream = format!("gga online s.yaml --out stream{}", " train/0.cnf".repeat(100));
        self.once("`online`, 100 instances", true, &stream)?;
        workload.lengthen_stream(&self.folder)?;
        self.repeat("`report` of a stream", true, "gga report stream")
    }

    fn examples(&mut self, workload: &Workload) -> anyhow::Result<()> {
        let Workload { parameters, instances, runs } = *workload;
        let is_short = runs == Workload::SMALL.runs;
        let by_parameters = is_short && instances == Workload::SMALL.instances;
        let by_instances = is_short && parameters == Workload::SMALL.parameters;
        let closure = format!("xtask speed-closure {parameters}");
        self.once("example `closure`", by_parameters, &closure)?;
        let ask_and_tell = format!("examples/ask_and_tell {parameters}");
        self.once("example `ask_and_tell`", by_parameters, &ask_and_tell)?;
        self.once(
            "example `operators`",
            by_parameters,
            &format!("examples/operators {parameters}"),
        )?;
        // These two really solve each instance, so they get a tenth of them.
        let some = (instances / 10).max(Workload::SMALL.instances);
        self.once("example `race`", by_instances, &format!("examples/race {some}"))?;
        self.once("example `service`", by_instances, &format!("examples/service {some}"))
    }

    fn once(&mut self, name: &'static str, applies: bool, line: &str) -> anyhow::Result<()> {
        self.costs.push((name, applies.then(|| self.measure(line)).transpose()?));
        Ok(())
    }

    fn repeat(&mut self, name: &'static str, applies: bool, line: &str) -> anyhow::Result<()> {
        let (started, mut costs) = (Instant::now(), Vec::new());
        while applies && started.elapsed().as_secs_f64() < REPEATING {
            costs.push(self.measure(line)?);
        }
        self.costs.push((name, costs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds))));
        Ok(())
    }

    fn measure(&self, line: &str) -> anyhow::Result<Cost> {
        let (mut words, log) = (line.split(' '), self.folder.join("stderr"));
        let mut command = Command::new(self.programs.join(words.next().unwrap_or_default()));
        command.args(words).current_dir(&self.folder);
        command.stdout(Stdio::null()).stderr(File::create(&log)?);
        let started = Instant::now();
        let (status, usage) = wait_for(command.spawn()?.id());
        let wall = started.elapsed().as_secs_f64();
        ensure!(status == 0, "`{line:.80}` failed: {}", fs::read_to_string(&log)?);
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Ok(Cost {
            seconds: if self.cpu {
                seconds(usage.ru_utime) + seconds(usage.ru_stime)
            } else {
                wall
            },
            megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
        })
    }
}

/// How a child ended, and what it used with all below it. Its memory counts as at least this
/// program's own.
fn wait_for(child: u32) -> (i32, libc::rusage) {
    // SAFETY: all zeroes is a valid `rusage`, and wait4 writes to nothing but these two.
    unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed());
        libc::wait4(child as i32, &mut status, 0, &mut usage);
        (status, usage)
    }
}

impl Cost {
    fn cell(self) -> String {
        let time = match self.seconds {
            ..0.9995 => format!("{:.0} ms", self.seconds * 1e3),
            seconds => format!("{} s", short(seconds)),
        };
        format!("{time}, {:.0} MB", self.megabytes)
    }
}
