//! A Slurm cluster of two nodes with four CPUs each, on this machine's loopback interface.
//!
//! It has its own configuration, key and ports, and runs as the calling user. The tests in
//! `tests/tune/on_slurm.rs` use this file too.

use std::fs::{self, File};
use std::net::{TcpListener, ToSocketAddrs};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tempfile::TempDir;

pub const NODES: [&str; 2] = ["n1", "n2"];
const PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it cancels its jobs and stops its daemons.
pub struct PrivateCluster {
    /// In the order of their start, each with its name.
    daemons: Vec<(String, Child)>,
    folder: TempDir,
}

impl PrivateCluster {
    pub fn start() -> anyhow::Result<Self> {
        // Slurm listens wherever the machine's name leads.
        let host = nix::sys::utsname::uname()?.nodename().to_string_lossy().into_owned();
        let mut addresses =
            (host.as_str(), 0).to_socket_addrs().context("no address for the host")?;
        ensure!(
            addresses.all(|address| address.ip().is_loopback()),
            "the test cluster would be open to the network; map {host} to 127.0.0.1 in /etc/hosts"
        );
        // A socket's path must be short, and munge wants all of it open to everyone.
        let folder = tempfile::Builder::new().prefix("gga-slurm-").tempdir_in("/tmp")?;
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755))?;
        let mut cluster = Self { daemons: Vec::new(), folder };
        fs::write(cluster.path("slurm.conf"), cluster.configuration()?)?;

        let here = cluster.folder.path().display().to_string();
        cluster.ask(&format!("mungekey --create --keyfile={here}/munge.key"))?;
        let files = ["key", "pid", "seed"].map(|kind| format!("--{kind}-file={here}/munge.{kind}"));
        let munged = format!("munged --foreground --socket={here}/munge.sock {}", files.join(" "));
        cluster.start_daemon("munged", &munged)?;
        cluster.wait_until("munge is up", |own| own.path("munge.sock").exists())?;
        cluster.start_daemon("slurmctld", "slurmctld -D -c")?;
        for node in NODES {
            cluster.start_daemon(node, &format!("slurmd -D -N {node}"))?;
        }
        let is_idle =
            |own: &Self| own.ask("sinfo -h -t idle -o %D").is_ok_and(|count| count == "2");
        cluster.wait_until("both nodes are idle", is_idle)?;
        Ok(cluster)
    }

    /// A command, given as words, that knows of this cluster and of no other.
    pub fn command(&self, words: &str) -> Command {
        let mut words = words.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or_default());
        let prefixes = ["SLURM", "SBATCH_", "SALLOC_", "SRUN_", "SQUEUE_", "SCANCEL_", "GGA_"];
        for (name, _) in std::env::vars_os() {
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
        command.args(words).env("SLURM_CONF", self.path("slurm.conf")).env("PATH", path);
        command.stdin(Stdio::null());
        command
    }

    /// What such a command prints.
    pub fn ask(&self, words: &str) -> anyhow::Result<String> {
        let output = self.command(words).output().with_context(|| missing(words))?;
        ensure!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// Kills the daemon of this name, which for a node is the node's.
    pub fn kill(&mut self, name: &str) {
        for (_, daemon) in self.daemons.iter_mut().filter(|(own, _)| own == name) {
            // It may be dead already.
            let _ = daemon.kill().and_then(|()| daemon.wait());
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn configuration(&self) -> anyhow::Result<String> {
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0")?.local_addr());
        let [controller, first, second] = listeners.map(|address| address.map(|own| own.port()));
        let (controller, first, second) = (controller?, first?, second?);
        let (here, user) = (self.folder.path().display(), self.ask("id -un")?);
        let node = "NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000";
        Ok(format!(
            "ClusterName=test
             SlurmctldHost=localhost(127.0.0.1)
             SlurmctldPort={controller}
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
             SlurmUser={user}
             SlurmdUser={user}
             AuthInfo=socket={here}/munge.sock,cred_expire=10
             StateSaveLocation={here}/state
             SlurmdSpoolDir={here}/spool-%n
             SlurmctldPidFile={here}/slurmctld.pid
             SlurmdPidFile={here}/%n.pid
             ProctrackType=proctrack/linuxproc
             SlurmdParameters=config_overrides
             SelectType=select/cons_tres
             SelectTypeParameters=CR_CPU_Memory
             SchedulerParameters=sched_interval=1,batch_sched_delay=0
             DefMemPerCPU=500
             ReturnToService=2
             SlurmdTimeout=10
             KillWait=10
             MailProg=/bin/true
             NodeName=n1 {node} Port={first}
             NodeName=n2 {node} Port={second}
             PartitionName=test Nodes=ALL Default=YES
            "
        ))
    }

    fn start_daemon(&mut self, name: &str, words: &str) -> anyhow::Result<()> {
        let log = File::create(self.path(&format!("{name}.log")))?;
        let daemon = self.command(words).stdout(log.try_clone()?).stderr(log).spawn();
        self.daemons.push((name.into(), daemon.with_context(|| missing(words))?));
        Ok(())
    }

    fn wait_until(&self, what: &str, condition: impl Fn(&Self) -> bool) -> anyhow::Result<()> {
        let began = Instant::now();
        while !condition(self) {
            let log =
                |(name, _): &(String, _)| fs::read_to_string(self.path(&format!("{name}.log")));
            let logs = || String::from_iter(self.daemons.iter().flat_map(log));
            ensure!(began.elapsed() < PATIENCE, "waited in vain until {what}:\n{}", logs());
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }
}

impl Drop for PrivateCluster {
    fn drop(&mut self) {
        if self.daemons.len() > NODES.len() {
            let _ = self.ask("scancel --partition=test");
            let is_empty = |own: &Self| own.ask("squeue -h").unwrap_or_default().is_empty();
            let _ = self.wait_until("the jobs have ended", is_empty);
        }
        for name in Vec::from_iter(self.daemons.iter().rev().map(|(name, _)| name.clone())) {
            self.kill(&name);
        }
    }
}

fn missing(words: &str) -> String {
    format!("cannot run `{words}`; apt-get install slurm-wlm munge")
}
