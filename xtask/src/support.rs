//! What several tasks need.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, ensure};

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Builds the release binary and returns its path, which is beside this program's own.
pub fn build_gga() -> anyhow::Result<PathBuf> {
    succeed(&mut cargo("build --quiet --release --package gga-cli"))?;
    Ok(target()?.join("release/gga"))
}

/// Builds every program and example in this program's own profile, and returns their folder.
pub fn build_all() -> anyhow::Result<PathBuf> {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    succeed(cargo("build --quiet --workspace --bins --examples --profile").arg(profile))?;
    Ok(target()?.join(profile.replace("dev", "debug")))
}

/// The folder that cargo builds in.
pub fn target() -> anyhow::Result<PathBuf> {
    let program = std::env::current_exe()?;
    Ok(program.ancestors().nth(2).context("xtask is not in a target folder")?.into())
}

/// A call of cargo at the top of the repository.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' ')).current_dir(root());
    command
}

/// Runs a command that must succeed, and returns its stdout.
pub fn succeed(command: &mut Command) -> anyhow::Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("{command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// Fails with the line that installs a missing program.
pub fn require(program: &str, package: &str) -> anyhow::Result<PathBuf> {
    which::which(program)
        .with_context(|| format!("{program} is missing: apt-get install {package}"))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Three significant digits.
pub fn short(number: f64) -> String {
    let decimals = if number.is_normal() { 2 - number.abs().log10().floor() as i32 } else { 0 };
    format!("{number:.*}", decimals.max(0) as usize)
}

/// Prints a Markdown table, padded to read well in a terminal too. The first row is its head.
pub fn print_table(rows: &[Vec<String>]) {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        println!("| {} |", cells.join(" | "));
    }
}

/// Maps the items on all cores, and keeps their order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (queue, done) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().expect("no worker has panicked").next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let result = work(item);
                    done.lock().expect("no worker has panicked").push((index, result));
                }
            });
        }
    });
    let mut done = done.into_inner().expect("no worker has panicked");
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
