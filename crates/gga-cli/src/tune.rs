//! `gga tune`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use gga::Scenario;
use gga::report::words::visible;

use crate::options::TuningOptions;
use crate::progress::Display;
use crate::{summary, terminal};

pub const OUT_FOLDER: &str = "gga-out";

#[derive(clap::Args)]
pub struct Arguments {
    /// The scenario file
    scenario: PathBuf,
    #[command(flatten)]
    options: TuningOptions,
}

pub fn run(Arguments { scenario, options }: Arguments) -> anyhow::Result<ExitCode> {
    let default_out = default_out(&scenario);
    let code = tune(&Scenario::load(scenario)?, &options.resolve(default_out)?, options.json)?;
    if code != ExitCode::SUCCESS {
        tracing::info!("the same command goes on from here");
    }
    Ok(code)
}

pub fn tune(scenario: &Scenario, options: &gga::Options, json: bool) -> anyhow::Result<ExitCode> {
    scenario.notices.iter().for_each(|notice| tracing::info!("note: {notice}"));
    let interruption = terminal::interruption()?;
    let mut display = Display::new(scenario);
    let tuned = gga::tune(scenario, options, |status| {
        display.show(status);
        if interruption.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    drop(display);
    let tuned = tuned?;
    let summary = || visible(&summary::of(&tuned, scenario, &options.out));
    terminal::print(&if json { tuned.to_json() } else { summary() })?;
    Ok(ExitCode::from(if tuned.interrupted { terminal::INTERRUPTED } else { 0 }))
}

pub fn default_out(scenario: &Path) -> PathBuf {
    Path::new(OUT_FOLDER).join(gga::scenario::name_of(scenario))
}
