//! Finds the cluster that this program was started on.

use std::process::Command;
use std::time::Duration;

use super::{Cluster, Node};

/// Without `-c` or `--exact` a step gets all of the job's CPUs on its node. `--overlap` lets it
/// start beside another, such as that of a worker which has hung.
const SRUN: &str = "srun --nodes=1 --ntasks=1 --nodelist={node} --overlap --cpu-bind=none \
                    --mpi=none --export=ALL --job-name=gga --quiet";
/// Slurm gives its own steps, such as the shell of `salloc`, the numbers from here on.
const FIRST_SPECIAL_STEP: u32 = 0xffff_fff0;
const PATIENCE_SECONDS: std::ops::RangeInclusive<f64> = 1.0..=86_400.0;

/// Why the environment describes no usable cluster.
#[derive(Debug, thiserror::Error)]
pub enum AllocationError {
    /// A variable cannot be understood.
    #[error("{name} is `{value}`, but should be {expected}")]
    Variable {
        /// Its name.
        name: &'static str,
        /// Its value.
        value: String,
        /// What would be right.
        expected: &'static str,
    },
    /// Slurm did not name the nodes.
    #[error(
        "cannot list the nodes of this Slurm job with `scontrol`: {0}; \
         set GGA_NODES=local to use this machine alone"
    )]
    NoNames(String),
}

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Cluster {
    /// The nodes that `GGA_NODES` names, or else those of the surrounding Slurm allocation.
    /// `GGA_LAUNCHER` replaces `srun`, and `GGA_PATIENCE` sets the patience in seconds.
    ///
    /// `None` outside an allocation, with `GGA_NODES=local`, and inside a job step, which has been
    /// given its own part of the allocation.
    pub fn from_environment() -> Result<Option<Self>, AllocationError> {
        let variables = |name: &str| std::env::var(name).ok().filter(|own| !own.trim().is_empty());
        described_by(&variables, host_names)
    }
}

fn described_by(
    variables: Variables,
    host_names: impl Fn(&str) -> Result<Vec<String>, AllocationError>,
) -> Result<Option<Cluster>, AllocationError> {
    let step = variables("SLURM_STEP_ID").and_then(|step| step.parse::<u32>().ok());
    let nodes = match (variables("GGA_NODES"), variables("SLURM_JOB_NODELIST")) {
        (Some(own), _) if own.trim() == "local" => None,
        (Some(_), _) => read(variables, "GGA_NODES", "`local` or like `n1:8,n2:8`", listed_nodes)?,
        (None, Some(list)) if step.is_none_or(|step| step >= FIRST_SPECIAL_STEP) => {
            let names = host_names(&list)?;
            let nodes = |cpus: &str| allocated_nodes(&names, cpus);
            read(variables, "SLURM_JOB_CPUS_PER_NODE", "a count for each node", nodes)?
        }
        _ => None,
    };
    let Some(nodes) = nodes else { return Ok(None) };
    let launcher = read(variables, "GGA_LAUNCHER", "a command with closed quotes", shlex::split)?;
    let srun = || SRUN.split_whitespace().map(Into::into).collect();
    let usual = Cluster::new(nodes, launcher.unwrap_or_else(srun));
    let seconds = |text: &str| text.parse().ok().filter(|own| PATIENCE_SECONDS.contains(own));
    let patience = read(variables, "GGA_PATIENCE", "from 1 to 86400 seconds", seconds)?;
    Ok(Some(Cluster {
        patience: patience.map_or(usual.patience, Duration::from_secs_f64),
        ..usual
    }))
}

fn read<T>(
    variables: Variables,
    name: &'static str,
    expected: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, AllocationError> {
    let parsed = |value: String| {
        parse(value.trim()).ok_or(AllocationError::Variable { name, value, expected })
    };
    variables(name).map(parsed).transpose()
}

fn node(name: &str, cores: &str) -> Option<Node> {
    let cores = cores.trim().parse::<std::num::NonZero<u16>>().ok()?.into();
    Some(Node { name: name.trim().into(), cores }).filter(|node| !node.name.is_empty())
}

fn listed_nodes(list: &str) -> Option<Vec<Node>> {
    list.split(',').map(|entry| entry.rsplit_once(':').and_then(|(n, c)| node(n, c))).collect()
}

/// Slurm writes 4, 4 and 2 CPUs as `4(x2),2`.
fn allocated_nodes(names: &[String], cpus: &str) -> Option<Vec<Node>> {
    let (mut names, mut nodes) = (names.iter(), Vec::new());
    for entry in cpus.split(',') {
        let (cores, times) = entry.trim_end_matches(')').split_once("(x").unwrap_or((entry, "1"));
        for _ in 0..times.parse::<usize>().ok()? {
            nodes.push(node(names.next()?, cores)?);
        }
    }
    names.next().is_none().then_some(nodes)
}

fn host_names(list: &str) -> Result<Vec<String>, AllocationError> {
    let output = Command::new("scontrol").args(["show", "hostnames", list]).output();
    let output = output.map_err(|error| AllocationError::NoNames(error.to_string()))?;
    if !output.status.success() {
        return Err(AllocationError::NoNames(
            String::from_utf8_lossy(&output.stderr).trim().into(),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).split_whitespace().map(Into::into).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const JOB: &str = "SLURM_JOB_NODELIST=a,b,c SLURM_JOB_CPUS_PER_NODE=4(x2),2";

    fn nodes(settings: &str) -> String {
        let variables = |name: &str| {
            let mut pairs = settings.rsplit(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|(own, _)| *own == name).map(|(_, value)| value.to_owned())
        };
        let words = |node: &Node| format!("{}:{} ", node.name, node.cores);
        match described_by(&variables, |list| Ok(list.split(',').map(Into::into).collect())) {
            Ok(cluster) => cluster.iter().flat_map(|own| &own.nodes).map(words).collect(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn an_allocation_is_used_whole_unless_the_user_has_divided_it() {
        assert_eq!(nodes(""), "");
        for (more, expected) in [
            ("", "a:4 b:4 c:2 "),
            ("SLURM_STEP_ID=4294967290", "a:4 b:4 c:2 "),
            ("SLURM_STEP_ID=0", ""),
            ("GGA_NODES=local", ""),
            ("GGA_NODES=b:1,c:2", "b:1 c:2 "),
        ] {
            assert_eq!(nodes(&format!("{JOB} {more}")), expected, "{more}");
        }
    }

    #[test]
    fn a_bad_variable_is_named() {
        for (name, values) in [
            ("GGA_NODES", &["a", "a:0", ":4", "a:4,", "a:99999999"][..]),
            ("GGA_LAUNCHER", &["'open"]),
            ("GGA_PATIENCE", &["0", "NaN", "inf", "soon"]),
            ("SLURM_JOB_CPUS_PER_NODE", &["4(x2)", "4(x99999999999)", "4,4,x"]),
        ] {
            for value in values {
                let said = nodes(&format!("{JOB} {name}={value}"));
                assert!(said.starts_with(&format!("{name} is `{value}`")), "{said}");
            }
        }
    }
}
