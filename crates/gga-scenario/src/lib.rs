//! Reads a scenario file into one checked [`Scenario`]: solver, parameters, instances, objective
//! and budget. The file is our YAML, or one written for irace, SMAC, ParamILS or the GGA family.
//! Every mistake is reported with its file, place, cause and likely fix.

mod conventions;
mod error;
mod format;
mod import;
mod instances;
mod parameters;
mod text;
mod units;
mod yaml;

use std::ffi::OsStr;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gga_process::{Instance, Target};
use gga_race::{Limits, Objective};
use gga_space::{Configuration, Space};

pub use error::ScenarioError;
use format::Format;
pub use parameters::Parameters;
pub use units::parse_seconds;
pub use yaml::scalar as yaml_scalar;

type Read<T> = Result<T, ScenarioError>;

/// Any scenario or parameter file as our YAML, and the notices on how it was understood.
pub fn convert(path: impl AsRef<Path>) -> Result<(String, Vec<String>), ScenarioError> {
    let (source, format) = format::open(path.as_ref())?;
    if format.is_scenario() && !(format == Format::Yaml && yaml::is_parameter_file(&source)?) {
        Scenario::load(path).map(|scenario| (scenario.to_yaml(), scenario.notices))
    } else {
        Parameters::of(&source, format).map(|parameters| (parameters.to_yaml(), parameters.notices))
    }
}

/// What to call the scenario in this file: like the file, or like its folder where that says more,
/// as for `cbc/scenario.yaml`.
pub fn name_of(file: &Path) -> &OsStr {
    let stem = file.file_stem().unwrap_or_default();
    file.parent().and_then(Path::file_name).filter(|_| stem == "scenario").unwrap_or(stem)
}

/// Everything that a tuning needs to know about its task.
#[derive(Debug, Clone)]
pub struct Scenario {
    /// The file that it was read from.
    pub path: PathBuf,
    /// The solver. Its instances are those for training, followed by those for testing.
    pub target: Arc<Target>,
    /// How many of the target's instances are for testing.
    pub test_instances: usize,
    /// What to optimise.
    pub objective: Objective,
    /// Whether a configuration always does the same on an instance, so that one run is enough.
    pub deterministic: bool,
    /// Configurations to try first, besides the default.
    pub starts: Vec<Configuration>,
    /// The budget, which may be empty.
    pub limits: Limits,
    /// The tuner's seed, if the file has one.
    pub seed: Option<u64>,
    /// How many solvers run at once, if the file says.
    pub jobs: Option<NonZero<usize>>,
    /// What the user should know about how the file was understood.
    pub notices: Vec<String>,
}

impl Scenario {
    /// Reads and checks a scenario of any format, or the one in a folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        let (source, format) = format::open(path.as_ref())?;
        match format {
            Format::Yaml => yaml::read_scenario(&source),
            Format::SmacScenario => import::smac::read_scenario(&source),
            Format::IraceScenario => import::irace::read_scenario(&source),
            Format::PydggaSettings => import::gga::read_scenario(&source),
            Format::Pcs | Format::IraceParameters | Format::ConfigSpace | Format::Xml => {
                let has_command = Parameters::of(&source, format)?.command.is_some();
                let command =
                    if has_command { "" } else { "\n  command: ./solver {params} {instance}" };
                Err(source.error(format!(
                    "this is a parameter file; name it in a scenario.yaml like this one:{command}\n  \
                     parameters: {}\n  instances: {{list: instances.txt}}\n  cutoff: 10s",
                    source.path.display()
                )))
            }
        }
    }

    /// The scenario in our own format, with absolute paths where it needs any.
    pub fn to_yaml(&self) -> String {
        yaml::write_scenario(self)
    }

    /// The instances that a folder, a glob or a file stands for, from the working directory.
    pub fn find_instances(source: &str) -> Result<Vec<Instance>, ScenarioError> {
        let error = |cause| ScenarioError { path: source.into(), line: None, cause };
        let here = std::env::current_dir().map_err(|cause| error(cause.to_string()))?;
        let names = instances::matching(&here, source).map_err(error)?;
        Ok(names.iter().map(|name| Instance::new(here.join(name).to_string_lossy())).collect())
    }

    /// The solver's parameters.
    pub fn space(&self) -> &Arc<Space> {
        &self.target.space
    }

    /// How many of the target's instances are for training.
    pub fn training_instances(&self) -> usize {
        self.target.instances.len() - self.test_instances
    }
}
