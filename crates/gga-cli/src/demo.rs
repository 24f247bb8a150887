//! `gga demo`: writes instances and a scenario for the built-in solver, and tunes it like any other.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use gga::Scenario;
use gga_demo::colouring;
use gga_demo::saps::SETTINGS;

use crate::options::TuningOptions;
use crate::tune;

const VERTICES: usize = 120;
const INSTANCES: u64 = 60;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: TuningOptions,
}

pub fn run(Arguments { options }: Arguments) -> anyhow::Result<ExitCode> {
    let resolved = options.resolve(unused_folder())?;
    let folder = resolved.out.join("demo");
    let scenario = write_scenario(&folder).with_context(|| folder.display().to_string())?;
    tracing::info!("the demo makes the SAT solver SAPS faster on graph colouring");
    tracing::info!("its scenario is {}", scenario.display());
    let code = tune::tune(&Scenario::load(scenario)?, &resolved, options.json)?;
    if code != ExitCode::SUCCESS {
        tracing::info!("to go on, run it again with --out {}", resolved.out.display());
    }
    Ok(code)
}

/// Whoever runs the demo again wants to see it again.
fn unused_folder() -> PathBuf {
    let name = |number| if number == 1 { "demo".into() } else { format!("demo-{number}") };
    (1..)
        .map(|number| Path::new(tune::OUT_FOLDER).join(name(number)))
        .find(|path| !path.exists())
        .unwrap_or_default()
}

fn write_scenario(folder: &Path) -> anyhow::Result<PathBuf> {
    let path = folder.join("scenario.yaml");
    if path.exists() {
        return Ok(path);
    }
    for (set, first_seed) in [("train", 0), ("test", INSTANCES)] {
        fs::create_dir_all(folder.join(set))?;
        for seed in first_seed..first_seed + INSTANCES {
            fs::write(
                folder.join(format!("{set}/{seed:03}.cnf")),
                colouring::planted(VERTICES, seed).to_string(),
            )?;
        }
    }
    let program = gga::scenario::yaml_scalar(&std::env::current_exe()?.to_string_lossy());
    let parameters = SETTINGS.map(|s| {
        format!("  {}: {{real: {:?}, default: {}}}  # {}\n", s.name, s.range, s.default, s.help)
    });
    let scenario = format!(
        "command: [{program}, saps, '{{params}}', '--seed={{seed}}', '{{instance}}']\n\
         instances: train\n\
         test_instances: test\n\
         solved: {{exit_codes: [10]}}\n\
         cutoff: 0.5s\n\
         budget: {{solver_time: 40s, time: 45s}}\n\
         parameters:\n{}",
        parameters.concat(),
    );
    fs::write(&path, scenario)?;
    Ok(path)
}
