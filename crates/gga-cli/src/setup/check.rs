//! `gga check`.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use gga::Scenario;
use gga::process::Supervisor;
use gga::report::words::{count, visible};
use gga::scenario::parse_seconds;
use gga::setup::{CheckOptions, Finding, Level};

use super::next_step;
use crate::summary::duration;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The scenario file: ours, or one of irace, SMAC, ParamILS or PyDGGA
    scenario: PathBuf,
    /// Wall-clock time after which the check ends
    #[arg(long, value_name = "DURATION", value_parser = parse_seconds, default_value = "1m")]
    time: f64,
    /// Solvers that the tuning will run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { scenario: path, time, jobs, json }: Arguments) -> anyhow::Result<ExitCode> {
    let scenario = Scenario::load(&path)?;
    scenario.notices.iter().for_each(|notice| tracing::info!("note: {notice}"));
    let jobs = jobs.and_then(|jobs| NonZero::new(jobs.into()));
    let options = CheckOptions { seconds: time, jobs, supervisor: Supervisor::this_program()? };
    let interruption = terminal::interruption()?;
    let is_interrupted = || interruption.load(Ordering::Relaxed);
    tracing::info!("trying the solver for at most {}", duration(time));

    let (mut findings, mut printed) = (Vec::new(), Ok(()));
    gga::setup::check(&scenario, &options, &is_interrupted, |finding| {
        if !json && printed.is_ok() {
            printed = terminal::print(&paragraph(&finding));
        }
        findings.push(finding);
    })?;
    printed?;
    if is_interrupted() {
        return Ok(ExitCode::from(terminal::INTERRUPTED));
    }

    let with = |level| findings.iter().filter(|finding| finding.level == level).count();
    let (problems, tune) = (with(Level::Problem), next_step("tune", &path));
    let conclusion = match (problems, with(Level::Warning), with(Level::Unknown)) {
        _ if json => {
            format!("{:#}", serde_json::json!({"ok": problems == 0, "findings": findings}))
        }
        (1.., ..) => format!("\n{} to mend before tuning.", count(problems, "problem")),
        (0, 0, 0) => format!("\nAll is well. Next: {tune}"),
        (0, 0, _) => format!("\nNothing wrong was seen, but not all could be tried. Next: {tune}"),
        (0, warnings, _) => format!("\n{} to consider. Next: {tune}", count(warnings, "warning")),
    };
    terminal::print(&(if json { conclusion } else { visible(&conclusion) } + "\n"))?;
    Ok(ExitCode::from(if problems > 0 { terminal::BAD_INPUT } else { 0 }))
}

fn paragraph(Finding { topic, level, observed, advice }: &Finding) -> String {
    let level = match level {
        Level::Ok => "ok",
        Level::Unknown => "unknown",
        Level::Warning => "WARNING",
        Level::Problem => "PROBLEM",
    };
    let label = format!("{level:<8} {topic:<10} ");
    let text = advice.iter().fold(observed.clone(), |text, advice| format!("{text}\n-> {advice}"));
    let indented = text.replace('\n', &format!("\n{}", " ".repeat(label.len())));
    visible(&format!("{label}{indented}\n"))
}
