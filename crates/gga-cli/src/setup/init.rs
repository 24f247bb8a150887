//! `gga init`.

use std::path::PathBuf;
use std::process::ExitCode;

use gga::process::Supervisor;
use gga::report::words::{count, visible};
use gga::setup::{Drafted, InitOptions};

use super::{next_step, show};

#[derive(clap::Args)]
#[command(after_help = "Example: gga init -- minisat instances/a.cnf")]
pub struct Arguments {
    /// A folder, a glob or a list file [default: the files like the one in the command]
    #[arg(long, value_name = "PATH")]
    instances: Option<String>,
    /// The file to write; it must not exist
    #[arg(long, short, value_name = "FILE", default_value = "scenario.yaml")]
    out: PathBuf,
    /// The solver's command as you would run it on one instance
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub fn run(Arguments { instances, out, command }: Arguments) -> anyhow::Result<ExitCode> {
    let options = InitOptions { command, instances, out, supervisor: Supervisor::this_program()? };
    let Drafted { instances, switched_on, switched_off, left_out, missing } =
        gga::setup::init(&options)?;
    let mut lines = vec![format!("Wrote {}.", options.out.display())];
    lines.extend(instances.map(|source| format!("  Instances: {source}")));
    if !switched_on.is_empty() {
        lines.push(format!("  Switched on: {}.", switched_on.join(", ")));
    }
    if switched_off > 0 {
        lines.push(format!("  Written as comments: {}.", count(switched_off, "parameter")));
    }
    if left_out > 0 {
        lines.push(format!("  Not offered: {}; the file says why.", count(left_out, "option")));
    }
    if !missing.is_empty() {
        lines.push("Before it can run:".into());
        lines.extend(missing.iter().map(|step| format!("  - {step}")));
    }
    lines.push(format!("Read it, then try it with: {}\n", next_step("check", &options.out)));
    show(&visible(&lines.join("\n")))
}
