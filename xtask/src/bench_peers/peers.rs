//! How each peer is set up, and where it leaves its result.
//!
//! Each has one worker, starts from the default, caps runs if it can, and thinks for free.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use gga::process::shell_line;
use gga::space::{Configuration, Space};
use serde_json::json;

use super::install::{self, run_logged};
use super::space_files;
use super::wrapper::{LEDGER, PEER_CUTOFF, read_flags};

/// Without the first option, both Java tuners die after one run on Java 17.
const JAVA_OPTIONS: &str = "--add-opens java.base/java.lang=ALL-UNNAMED -XX:+UseSerialGC";
/// irace starts by timing two configurations on five instances.
const IRACE_FIRST_RUNS: f64 = 10.0;

/// One tuning, as it is put to a peer.
pub struct Problem<'a> {
    pub space: &'a Space,
    pub instances: Vec<PathBuf>,
    /// The budget, in cutoffs.
    pub cutoffs: f64,
    pub seed: u64,
    pub xtask: &'a Path,
    /// The wrapper's options that choose the solver.
    pub solver: Vec<String>,
    /// For the peer's files and the ledger.
    pub folder: &'a Path,
}

impl Problem<'_> {
    /// The wrapper's command, up to the instance.
    fn wrapper(&self, protocol: &str) -> Vec<String> {
        let ledger = self.folder.join(LEDGER).display().to_string();
        let start = [self.xtask.display().to_string(), "wrapper".into()];
        [&start[..], &self.solver, &["--ledger".into(), ledger, protocol.into()]].concat()
    }

    fn budget(&self) -> f64 {
        (self.cutoffs * PEER_CUTOFF).round()
    }

    fn write(&self, name: &str, text: &str) -> anyhow::Result<()> {
        Ok(fs::write(self.folder.join(name), text)?)
    }

    fn read(&self, name: &str) -> anyhow::Result<String> {
        let path = self.folder.join(name);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn write_instances(&self) -> anyhow::Result<()> {
        let lines = self.instances.iter().map(|path| format!("{}\n", path.display()));
        self.write("instances.txt", &lines.collect::<String>())
    }

    /// Writes `scenario.txt` and its files, in the form that ParamILS and SMAC share.
    pub fn write_classic_scenario(&self, pcs: &str) -> anyhow::Result<()> {
        self.write_instances()?;
        self.write("parameters.pcs", pcs)?;
        let (algo, budget) = (shell_line(&self.wrapper("classic")), self.budget());
        self.write(
            "scenario.txt",
            &format!(
                "algo = {algo}\nexecdir = .\nparamfile = parameters.pcs\n\
                 instance_file = instances.txt\ndeterministic = 0\nrun_obj = runtime\n\
                 overall_obj = mean10\ncutoff_time = {PEER_CUTOFF}\ntunerTimeout = {budget}\n"
            ),
        )
    }
}

/// Writes irace's files, and returns the command to run in the problem's folder.
pub fn irace_command(problem: &Problem, dir: &Path) -> anyhow::Result<Command> {
    problem.write_instances()?;
    problem.write("parameters.txt", &space_files::irace_parameters(problem.space)?)?;
    problem.write("start.txt", &space_files::irace_start(problem.space))?;
    let wrapper = problem.wrapper("irace");
    let call = shell_line(&wrapper[1..]) + " {instance} 0 {bound} 0 {seed} {targetRunnerArgs}";
    let settings = [
        ("parameterFile", json!("parameters.txt")),
        ("configurationsFile", json!("start.txt")),
        ("trainInstancesDir", json!("")),
        ("trainInstancesFile", json!("instances.txt")),
        ("targetRunner", json!(wrapper[0])),
        ("targetCmdline", json!(call)),
        ("seed", json!(problem.seed)),
        ("maxTime", json!(problem.budget())),
        ("capping", json!(1)),
        ("boundMax", json!(PEER_CUTOFF)),
        ("boundPar", json!(10)),
        ("boundDigits", json!(2)),
        // The cost is a mean, so ranks would mislead.
        ("testType", json!("t-test")),
    ];
    problem
        .write("irace.txt", &settings.map(|(key, value)| format!("{key} = {value}\n")).concat())?;

    let (launcher, r) = install::irace(dir)?;
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([r].into_iter().chain(std::env::split_paths(&path)))?;
    let mut command = Command::new(launcher);
    command.env("PATH", path).args(["--scenario", "irace.txt"]);
    Ok(command)
}

/// On a budget under 200 cutoffs, irace lowers the cutoff for good so that its first runs fit into
/// a twentieth. That buys it more runs but blinds it to slower ones; `keep_cutoff` prevents it.
pub fn irace(problem: &Problem, dir: &Path, keep_cutoff: bool) -> anyhow::Result<Configuration> {
    let mut command = irace_command(problem, dir)?;
    if keep_cutoff {
        let share = (IRACE_FIRST_RUNS / problem.cutoffs).max(0.05);
        command.args(["--budget-estimation", &share.to_string()]);
    }
    run_logged(&mut command, problem.folder)?;
    irace_result(problem)
}

pub fn irace_result(problem: &Problem) -> anyhow::Result<Configuration> {
    let log = problem.read("output.log")?;
    let list = log.rsplit_once("# Best configurations as commandlines");
    let best = list.and_then(|(_, list)| list.lines().nth(1)).context("irace named no result")?;
    read_flags(problem.space, best.split_whitespace().skip(1))
}

pub fn optuna(problem: &Problem, dir: &Path) -> anyhow::Result<Configuration> {
    let task = json!({
        "parameters": space_files::optuna_parameters(problem.space)?,
        "instances": problem.instances, "wrapper": problem.wrapper("classic"),
        "cutoff": PEER_CUTOFF, "budget": problem.budget(), "seed": problem.seed,
    });
    problem.write("task.json", &task.to_string())?;
    problem.write("driver.py", include_str!("optuna_driver.py"))?;
    run_logged(Command::new(install::optuna(dir)?).arg("driver.py"), problem.folder)?;
    read_flags(problem.space, problem.read("best.txt")?.split_whitespace())
}

/// ParamILS 3.0: FocusedILS with aggressive capping.
pub fn paramils(problem: &Problem, dir: &Path) -> anyhow::Result<Configuration> {
    problem.write_classic_scenario(&space_files::grid_pcs(problem.space)?)?;
    java_tuner(problem, &install::java_tuners(dir)?.join("paramils-v3.0.0/paramils"), &[])
}

/// SMAC 2.10. Its model does better with an instance feature, and the file's size costs nothing.
pub fn smac(problem: &Problem, dir: &Path) -> anyhow::Result<Configuration> {
    problem.write_classic_scenario(&space_files::pcs(problem.space)?)?;
    let mut features = String::from("instance,size\n");
    for path in &problem.instances {
        features += &format!("{},{}\n", path.display(), path.metadata()?.len());
    }
    problem.write("features.csv", &features)?;
    let launcher = install::java_tuners(dir)?.join("smac2-v2.10.03-master-778/smac");
    java_tuner(
        problem,
        &launcher,
        &["--feature-file", "features.csv", "--state-serializer", "NULL"],
    )
}

fn java_tuner(
    problem: &Problem,
    launcher: &Path,
    options: &[&str],
) -> anyhow::Result<Configuration> {
    let seed = problem.seed.to_string();
    let shared = [
        ["--scenario-file", "scenario.txt"],
        ["--seed", &seed],
        ["--output-dir", "."],
        ["--rungroup", "out"],
        ["--validation", "false"],
        ["--use-cpu-time-in-tunertime", "false"],
        // Otherwise each run opens a UDP socket.
        ["--cli-listen-for-updates", "false"],
    ];
    let mut command = Command::new("bash");
    command.env("JDK_JAVA_OPTIONS", JAVA_OPTIONS).arg(launcher).args(shared.concat()).args(options);
    run_logged(&mut command, problem.folder)?;
    java_incumbent(problem, f64::INFINITY)
}

/// What ParamILS or SMAC held to be best when it had spent this share of its budget.
pub fn java_incumbent(problem: &Problem, share: f64) -> anyhow::Result<Configuration> {
    // ParamILS's log shows the default as its final incumbent; the trajectory is right.
    let trajectory = problem.read(&format!("out/traj-run-{}.txt", problem.seed))?;
    let spent = |line: &str| line.split(',').next()?.trim().parse::<f64>().ok();
    let is_in_time = |line: &&str| spent(line).is_some_and(|it| it <= share * problem.budget());
    let fields =
        trajectory.lines().rfind(is_in_time).context("the trajectory is empty")?.split(',');
    let settings = fields.filter_map(|field| field.trim().split_once('='));
    let words = Vec::from_iter(settings.flat_map(|(name, value)| [name, value]));
    anyhow::ensure!(!words.is_empty(), "the trajectory names no configuration");
    read_flags(problem.space, words.into_iter())
}
