//! `cargo xtask check-install`: what a user gets from the packages, and from a git URL.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use gga_demo::auction::Auction;
use serde_json::Value;

use crate::support::{cargo, require, root, succeed, target};

const IN_EVERY_PACKAGE: [&str; 3] = ["LICENSE-MIT", "LICENSE-APACHE", "README.md"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Optimise only the demo's solver and the model, which builds much faster
    #[arg(long)]
    quick: bool,
}

pub fn run(Arguments { quick }: Arguments) -> anyhow::Result<()> {
    require("cbc", "coinor-cbc")?;
    let outside = tempfile::tempdir()?;
    // Cargo keeps the packages that it has verified with, by this folder's path and their version.
    // A new path to the same folder makes it take today's.
    let (kept, builds) = (target()?.join("install"), outside.path().join("builds"));
    fs::create_dir_all(&kept).and_then(|()| std::os::unix::fs::symlink(&kept, &builds))?;
    let install = |name: &str| {
        let mut command = building("install", &builds);
        if quick {
            command.arg("--debug").args(
                ["gga-demo", "gga-model"]
                    .map(|name| format!("--config=profile.dev.package.{name}.opt-level=2")),
            );
        }
        command.arg("--root").arg(outside.path().join(name));
        command.current_dir(outside.path());
        command
    };

    let mut from_packages = install("packages");
    for (name, folder) in unpack(&builds, outside.path())? {
        match name.as_str() {
            "gga-cli" => from_packages.args(["--path", &folder]),
            // The patches stand in for the registry.
            _ => {
                from_packages.args(["--config", &format!("patch.crates-io.{name}.path='{folder}'")])
            }
        };
    }
    succeed(&mut from_packages)?;
    try_out(&outside.path().join("packages"))?;

    let url = format!("file://{}", root().display());
    let commit = succeed(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(root()))?;
    succeed(install("git").args(["--locked", "--git", &url, "--rev", commit.trim(), "gga-cli"]))?;
    try_out(&outside.path().join("git"))
}

/// All builds share one folder, as they have the same dependencies.
fn building(arguments: &str, builds: &Path) -> Command {
    let mut command = cargo(arguments);
    command.args(["--quiet", "--config=profile.dev.debug=false", "--target-dir"]).arg(builds);
    command
}

/// Packages every crate, which builds each from its package. Returns the names, and the folders
/// into which they are unpacked.
fn unpack(builds: &Path, outside: &Path) -> anyhow::Result<Vec<(String, String)>> {
    succeed(&mut building("package --locked --allow-dirty --workspace --exclude xtask", builds))?;
    let metadata = succeed(&mut cargo("metadata --no-deps --format-version 1"))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let unpack_one = |package: &Value| {
        let [name, version] = ["name", "version"].map(|key| package[key].as_str().unwrap_or(key));
        let archive = builds.join(format!("package/{name}-{version}.crate"));
        succeed(Command::new("tar").arg("-xmf").arg(archive).current_dir(outside))?;
        let folder = outside.join(format!("{name}-{version}"));
        for file in IN_EVERY_PACKAGE {
            ensure!(
                fs::metadata(folder.join(file)).is_ok_and(|own| own.len() > 500),
                "{name} lacks {file}"
            );
        }
        Ok((name.into(), folder.display().to_string()))
    };
    packages.iter().filter(|package| package["publish"].is_null()).map(unpack_one).collect()
}

/// Runs the demo and a tuning of CBC with the gga that is installed in this folder.
fn try_out(folder: &Path) -> anyhow::Result<()> {
    fs::copy(root().join("scenarios/cbc/scenario.yaml"), folder.join("cbc.yaml"))?;
    for (set, seeds) in [("train", 0..10), ("test", 10..20)] {
        fs::create_dir(folder.join(set))?;
        for seed in seeds {
            let auction = Auction::regions(6, 60, seed).to_string();
            fs::write(folder.join(format!("{set}/{seed}.lp")), auction)?;
        }
    }
    for arguments in ["demo --budget 6s", "tune cbc.yaml --runs 60"] {
        let mut gga = Command::new(folder.join("bin/gga"));
        let result = succeed(gga.args(arguments.split(' ')).arg("--json").current_dir(folder))?;
        let result: gga::Tuned = serde_json::from_str(&result)?;
        ensure!(result.runs >= 10 && result.failed_runs == 0, "gga {arguments}: {result:?}");
        let source = folder.file_name().unwrap_or_default().display();
        println!("from {source}: gga {arguments} made {} runs", result.runs);
    }
    Ok(())
}
