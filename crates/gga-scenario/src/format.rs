//! Tells the kind of a file from what is in it, as all of them may be called `.txt`.

use std::path::Path;

use crate::import::{gga, irace, smac};
use crate::text::Source;
use crate::{Read, ScenarioError};

/// What a folder stands for.
const IN_A_FOLDER: [&str; 3] = ["scenario.yaml", "scenario.txt", "settings.txt"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Yaml,
    SmacScenario,
    IraceScenario,
    PydggaSettings,
    Pcs,
    IraceParameters,
    ConfigSpace,
    Xml,
}

/// Reads a file, or the scenario in a folder.
pub(crate) fn open(path: &Path) -> Read<(Source, Format)> {
    let inside = || IN_A_FOLDER.iter().map(|name| path.join(name)).find(|file| file.is_file());
    let file = if path.is_dir() { inside() } else { Some(path.into()) };
    let source = Source::read(&file.ok_or_else(|| {
        ScenarioError::in_file(path, format!("this folder has none of: {}", IN_A_FOLDER.join(", ")))
    })?)?;
    if source.statements().next().is_none() {
        return Err(source.error("it is empty, apart from any comments"));
    }
    let format = Format::of(&source);
    Ok((source, format))
}

impl Format {
    fn of(source: &Source) -> Self {
        let extension = source.path.extension().unwrap_or_default().to_ascii_lowercase();
        let first = source.statements().next().map_or("", |line| line.text);
        let is_json = source
            .text
            .trim_start()
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with('"'));
        let has_yaml_key = |key| {
            let starts = |line: &str| {
                line.strip_prefix(key)
                    .is_some_and(|rest| rest.trim_start().starts_with(": ") || rest.trim() == ":")
            };
            source.text.lines().any(starts)
                || (is_json && source.text.contains(&format!("\"{key}\"")))
        };
        // A parameter may be named like a key, but its line ends in its default or a condition.
        let settings = || {
            source
                .statements()
                .filter(|line| !line.text.ends_with([']', '}']) || line.text.contains('='))
        };
        let keys = || {
            settings()
                .filter(|line| !line.text.contains(['|', '[']) || line.text.contains("algo "))
                .map(|line| key_of(line.text))
        };
        let count = |knows: fn(&str) -> bool| keys().filter(|key| knows(key)).count();
        if first.starts_with('<') {
            Self::Xml
        } else if has_yaml_key("hyperparameters")
            || (extension == "json" && !has_yaml_key("parameters"))
        {
            Self::ConfigSpace
        } else if extension == "yaml"
            || extension == "yml"
            || ["command", "parameters"].into_iter().any(has_yaml_key)
        {
            Self::Yaml
        } else if source.statements().any(|line| irace::is_declaration(line.text)) {
            Self::IraceParameters
        } else if extension == "pcs" || smac::is_declaration(first) {
            Self::Pcs
        } else if count(gga::is_telltale_key) > 0 {
            Self::PydggaSettings
        } else {
            match (count(irace::is_key), count(smac::is_key)) {
                (0, 0) => Self::Pcs,
                (irace, smac) if irace > smac => Self::IraceScenario,
                _ => Self::SmacScenario,
            }
        }
    }

    pub fn is_scenario(self) -> bool {
        matches!(self, Self::Yaml | Self::SmacScenario | Self::IraceScenario | Self::PydggaSettings)
    }
}

/// The first word of a line such as `key = value`.
pub(crate) fn key_of(line: &str) -> &str {
    line.split(|c: char| c.is_whitespace() || "=:<".contains(c)).next().unwrap_or_default()
}
