//! Debian's SAT4J, in one JVM for all runs. Starting one takes longer than most runs here do.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::bench_peers::install::run_logged;
use crate::bench_peers::testbed::Testbed;
use crate::support::{require, root};

const JAR: &str = "/usr/share/java/org.ow2.sat4j.core.jar";
/// In the scenario's folder. A full path may be too long for a socket.
const SOCKET: &str = "sat4j.socket";
/// With only its first compiler, a JVM soon reaches a speed that it then keeps.
const JAVA_OPTIONS: [&str; 3] = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];
const WARM_UP_RUNS: usize = 60;

/// The scenario's keys that send its runs to the [`Server`].
pub const KEYS: &str = "command: ./xtask sat4j\nwrapper: {protocol: smac, cap_digits: 4}\n";

#[derive(clap::Args)]
pub struct Call {
    /// INSTANCE SPECIFICS CAP RUN_LENGTH SEED -NAME VALUE ...
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

/// Hands a wrapper's call to the server, and prints its answer.
pub fn forward(Call { words }: Call) -> anyhow::Result<()> {
    let mut server = UnixStream::connect(SOCKET).context("SAT4J's server is not running")?;
    server.write_all(words.join("\n").as_bytes())?;
    server.shutdown(Shutdown::Write)?;
    io::copy(&mut server, &mut io::stdout())?;
    Ok(())
}

/// Compiles the sources in scenarios/sat4j into a folder.
pub fn compile(folder: &Path) -> anyhow::Result<()> {
    ensure!(Path::new(JAR).exists(), "SAT4J is missing: apt-get install sat4j");
    let sources = ["Driver.java", "Server.java", "Squares.java"];
    let mut javac = Command::new(require("javac", "default-jdk-headless")?);
    javac.args(["-cp", JAR, "-d", "."]);
    run_logged(javac.args(sources.map(|name| root().join("scenarios/sat4j").join(name))), folder)
}

/// Writes Latin squares with holes into `set`.
pub fn generate(
    classes: &Path,
    set: &Path,
    first_seed: u64,
    count: usize,
    order: usize,
) -> anyhow::Result<()> {
    let numbers = [first_seed.to_string(), count.to_string(), order.to_string()];
    run_logged(java(classes, "Squares").arg(set).args(numbers), classes)
}

/// It ends when it is dropped, and when this program dies.
pub struct Server(Child);

impl Server {
    /// Serves the testbed's folder, and warms up on random configurations so that no tuner pays for
    /// loading and compiling classes.
    pub fn start(classes: &Path, testbed: &Testbed) -> anyhow::Result<Self> {
        let mut command = java(classes, "Server");
        command.arg(SOCKET).current_dir(&testbed.scenario.target.directory);
        let mut server = Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let stdout = server.0.stdout.take().context("the server has no output")?;
        let has_spoken = BufReader::new(stdout).read_line(&mut String::new())? > 0;
        ensure!(has_spoken, "SAT4J's server did not start");

        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for instance in testbed.training_set().cycle().take(WARM_UP_RUNS) {
            let (_, configuration) = testbed.scenario.space().sample(&mut rng);
            testbed.run_on(instance..instance + 1, &configuration, 1)?;
        }
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        let _ = self.0.wait();
    }
}

fn java(classes: &Path, class: &str) -> Command {
    let mut command = Command::new("java");
    command.args(JAVA_OPTIONS).args(["-cp", &format!("{JAR}:{}", classes.display()), class]);
    command
}
