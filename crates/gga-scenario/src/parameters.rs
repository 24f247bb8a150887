//! The parameters of a file, with what it says about passing them to the solver.

use std::path::Path;

use gga_process::{CommandLine, Flag, ParameterFile, TemplateError};
use gga_space::{Configuration, Space};

use crate::format::{self, Format};
use crate::import::{configspace, gga, irace, smac};
use crate::text::Source;
use crate::{Read, ScenarioError, yaml};

/// The parameters in a parameter file or a scenario.
#[derive(Debug, Clone)]
pub struct Parameters {
    /// Their domains, conditions, forbidden combinations and tree.
    pub space: Space,
    /// Configurations to try first, besides the default.
    pub starts: Vec<Configuration>,
    /// What the user should know about how the file was understood.
    pub notices: Vec<String>,
    /// For each parameter, how it is written.
    pub(crate) flags: Vec<Writing>,
    /// The solver's command, which DGGA keeps in the same file.
    pub(crate) command: Option<Vec<String>>,
}

/// How a parameter reaches the solver.
#[derive(Debug, Clone)]
pub(crate) enum Writing {
    /// As the scenario says.
    Usual,
    /// The same, but a value with a blank is several arguments.
    Split,
    /// The same, with these in place of its choices.
    Spelt(Vec<String>),
    Own(Flag),
}

impl Parameters {
    /// Reads any parameter file, or the parameters of any scenario without its instances.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        let (source, format) = format::open(path.as_ref())?;
        Self::of(&source, format)
    }

    pub(crate) fn of(source: &Source, format: Format) -> Read<Self> {
        match format {
            Format::Yaml => yaml::read_parameters(source),
            Format::SmacScenario => smac::read_parameters(source),
            Format::IraceScenario => irace::read_parameters(source),
            Format::PydggaSettings => gga::read_parameters(source),
            Format::Pcs => smac::read_pcs(source),
            Format::IraceParameters => irace::read_parameter_file(source),
            Format::ConfigSpace => configspace::read(source),
            Format::Xml => gga::read_tree(source),
        }
    }

    /// Reads a file that a scenario names. It names no further file, so there is no cycle.
    pub(crate) fn in_file(path: &Path) -> Read<Self> {
        match format::open(path)? {
            (source, Format::Yaml) => yaml::read_parameter_file(&source),
            (source, format) if format.is_scenario() => {
                Err(source.error("expected a parameter file, but this is a scenario"))
            }
            (source, format) => Self::of(&source, format),
        }
    }

    /// The parameters as the keys `parameters`, `forbidden`, `tree` and `start` of a scenario.
    pub fn to_yaml(&self) -> String {
        yaml::write_parameters(self)
    }

    /// A command in which the parameters that have no flag of their own get the usual one.
    pub(crate) fn command_line(
        &self,
        words: Vec<String>,
        usual: &Flag,
        file: ParameterFile,
    ) -> Result<CommandLine, TemplateError> {
        let split = |word: &String| if word == "{value}" { "{words}".into() } else { word.clone() };
        let flag = |writing: &Writing| match writing {
            Writing::Own(own) => Ok(own.clone()),
            Writing::Spelt(spellings) => Ok(usual.clone().spelt(spellings.clone())),
            Writing::Split if !usual.is_line() => {
                Flag::arguments(&usual.template().iter().map(split).collect::<Vec<_>>())
            }
            _ => Ok(usual.clone()),
        };
        CommandLine::new(
            words,
            self.flags.iter().map(flag).collect::<Result<_, _>>()?,
            file,
            &self.space,
        )
    }

    /// The notices, and one on the values that stand in for missing defaults.
    pub(crate) fn notices_for_tuning(&self) -> Vec<String> {
        let values = self.space.values(self.space.default_configuration());
        let stand_ins = values.filter(|(p, _)| p.default.is_none() && p.domain.count() != Some(1));
        let stand_ins: Vec<_> = stand_ins.map(|(p, value)| format!("{}={value}", p.name)).collect();
        let notice = listing("where no default is given, the baseline has", &stand_ins);
        self.notices.iter().cloned().chain(notice).collect()
    }
}

/// One line about any number of things, unless there are none.
pub(crate) fn listing(opening: &str, things: &[impl AsRef<str>]) -> Option<String> {
    const SHOWN: usize = 8;
    let shown: Vec<&str> = things.iter().take(SHOWN).map(AsRef::as_ref).collect();
    let more = match things.len() - shown.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!shown.is_empty()).then(|| format!("{opening} {}{more}", shown.join(", ")))
}
