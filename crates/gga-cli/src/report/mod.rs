//! `gga report`.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use gga::page::Subject;
use gga::report::words::visible;

use crate::options::Misuse;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write report.html for a tuning, finished or not
    Report {
        /// The output folder of `gga tune`, `gga demo` or `gga online`
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Print the runs as CSV instead
        #[arg(long)]
        csv: bool,
    },
}

pub fn run(Command::Report { folder, csv }: Command) -> anyhow::Result<ExitCode> {
    let subject = if folder.is_dir() { Subject::read(&folder)? } else { None };
    let advice = "give the folder with its journal.jsonl or stream.jsonl, such as gga-out/NAME";
    let subject = subject
        .ok_or(Misuse(advice))
        .with_context(|| format!("there is no tuning in {}", folder.display()))?;
    if csv {
        match subject.write_csv(io::stdout().lock()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            written => written?,
        }
    } else {
        let path = subject.save_page(&folder)?;
        terminal::print(&visible(&format!("{}\n", path.display())))?;
    }
    Ok(ExitCode::SUCCESS)
}
