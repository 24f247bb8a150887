//! `gga space` and `gga convert`.

mod space;

use std::path::PathBuf;
use std::process::ExitCode;

use gga::scenario::Parameters;

use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Describe the parameters in a scenario or parameter file
    Space {
        /// A file of ours, or of irace, SMAC, ParamILS, ConfigSpace or the GGA family
        file: PathBuf,
        /// Print the counts as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print another tool's scenario or parameter file as our YAML
    Convert {
        /// A file of irace, SMAC, ParamILS, ConfigSpace or the GGA family
        file: PathBuf,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let (result, notices) = match command {
        Command::Space { file, json } => {
            let Parameters { space, notices, .. } = Parameters::load(file)?;
            (if json { space::counts(&space) } else { space::table(&space) }, notices)
        }
        Command::Convert { file } => gga::scenario::convert(file)?,
    };
    notices.iter().for_each(|notice| tracing::info!("note: {notice}"));
    terminal::print(&result)?;
    Ok(ExitCode::SUCCESS)
}
