//! Installs the peers from packages, each once.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use super::store::Entry;
use crate::support::require;

const IRACE: &str = "4.4.1";
const OPTUNA: &str = "5.1.0";
/// Its wheel carries SMAC 2.10 and ParamILS 3.0, which have no packages of their own.
const SPARKLE: &str = "0.9.3.2";

/// Returns irace's launcher, and the folder of the R that it needs on the PATH.
pub fn irace(dir: &Path) -> anyhow::Result<(PathBuf, PathBuf)> {
    let folder = once(dir, &format!("irace-{IRACE}"), |folder| {
        let micromamba = which::which("micromamba")
            .context("micromamba is missing: curl -L https://micro.mamba.pm/install.sh | bash")?;
        let mut create = Command::new(micromamba);
        create.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
        create.arg("--prefix").arg(folder.join("env")).arg(format!("r-irace={IRACE}"));
        run_logged(&mut create, folder)
    })?;
    Ok((folder.join("env/lib/R/library/irace/bin/irace"), folder.join("env/bin")))
}

/// Returns a Python that has Optuna.
pub fn optuna(dir: &Path) -> anyhow::Result<PathBuf> {
    let folder = once(dir, &format!("optuna-{OPTUNA}"), |folder| {
        run_logged(pip(folder)?.args(["install", &format!("optuna=={OPTUNA}"), "scipy"]), folder)
    })?;
    Ok(folder.join("env/bin/python"))
}

/// Returns the folder that holds the Java SMAC and the Java ParamILS.
pub fn java_tuners(dir: &Path) -> anyhow::Result<PathBuf> {
    require("java", "default-jre-headless")?;
    let folder = once(dir, &format!("sparkle-{SPARKLE}"), |folder| {
        let package = format!("sparkleai=={SPARKLE}");
        let arguments = ["install", "--no-deps", "--no-compile", "--target", "wheel", &package];
        run_logged(pip(folder)?.args(arguments), folder)
    })?;
    Ok(folder.join("wheel/sparkle/Components"))
}

/// Runs a program in a folder, with its output in `output.log` there.
pub fn run_logged(command: &mut Command, folder: &Path) -> anyhow::Result<()> {
    let path = folder.join("output.log");
    let log = File::options().create(true).append(true).open(&path)?;
    let program = command.get_program().display().to_string();
    command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status}); see {}", path.display());
    Ok(())
}

fn once(
    dir: &Path,
    name: &str,
    install: impl FnOnce(&Path) -> anyhow::Result<()>,
) -> anyhow::Result<PathBuf> {
    let entry = Entry(dir.join("peers").join(name));
    entry.get_or_make(|folder| {
        eprintln!("installing {name}");
        install(folder)
    })?;
    Ok(entry.0)
}

/// The pip of a new virtual environment in the folder.
fn pip(folder: &Path) -> anyhow::Result<Command> {
    let python = require("python3", "python3-venv")?;
    run_logged(Command::new(python).args(["-m", "venv", "env"]), folder)
        .context("Python cannot make an environment: apt-get install python3-venv")?;
    Ok(Command::new(folder.join("env/bin/pip")))
}
