//! From a configuration to the solver's arguments and parameter file.

use std::path::Path;

use gga_space::{Configuration, Space};

use super::template::{Placeholder, TemplateError, Word};

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

/// How one parameter is written.
#[derive(Debug, Clone, PartialEq)]
pub struct Flag {
    template: Vec<String>,
    words: Vec<Word>,
    in_file: bool,
    /// What stands for each choice, where that is not its own spelling.
    spellings: Option<Vec<String>>,
}

impl Flag {
    /// Arguments with `{name}` and `{value}` or `{words}` in them, as a part of `{params}`.
    /// With none, the parameter only steers others and the solver never sees it.
    pub fn arguments(words: &[impl AsRef<str>]) -> Result<Self, TemplateError> {
        let template: Vec<String> = words.iter().map(|word| word.as_ref().into()).collect();
        let words = template.iter().map(|word| Word::parse(word, Placeholder::in_flag));
        let flag = Self {
            words: words.collect::<Result<_, _>>()?,
            template,
            in_file: false,
            spellings: None,
        };
        let has_value =
            flag.words.iter().flat_map(Word::placeholders).any(|used| *used != Placeholder::Name);
        if !has_value && !flag.words.is_empty() {
            return Err(TemplateError(
                "it has no `{value}`, so the solver would never see one".into(),
            ));
        }
        Ok(flag)
    }

    /// A line with `{name}` and `{value}` in it, as a part of the parameter file.
    pub fn line(line: &str) -> Result<Self, TemplateError> {
        Ok(Self { in_file: true, ..Self::arguments(&[line])? })
    }

    /// Writes these in place of the parameter's choices; for a switch, off and then on.
    pub fn spelt(self, spellings: Vec<String>) -> Self {
        Self { spellings: Some(spellings), ..self }
    }

    /// The arguments, or the one line, as they were given.
    pub fn template(&self) -> &[String] {
        &self.template
    }

    /// Whether it is a line of the parameter file.
    pub fn is_line(&self) -> bool {
        self.in_file
    }

    /// What stands for each choice, where that is not its own spelling.
    pub fn spellings(&self) -> Option<&[String]> {
        self.spellings.as_deref()
    }
}

/// The file of a solver that reads its parameters from one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ParameterFile {
    /// Text before the parameters' lines.
    pub header: String,
    /// Text after them.
    pub footer: String,
    /// The end of the file's name, such as `.set`.
    pub suffix: String,
}

/// What differs from run to run besides the configuration.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    /// For `{instance}`.
    pub instance: &'a str,
    /// For `{seed}`.
    pub seed: u64,
    /// For `{cutoff}`.
    pub cutoff: f64,
    /// For `{params_file}`.
    pub params_file: &'a str,
}

/// What only a run of a tuning knows, beyond its [`Call`].
pub(super) struct Particulars<'a> {
    pub run: u64,
    pub instance_number: usize,
    pub specifics: &'a str,
    /// Takes the place of the call's seed.
    pub seed: Option<i64>,
    pub cap: f64,
}

/// A command with placeholders, and a flag for each parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct CommandLine {
    template: Vec<String>,
    words: Vec<Word>,
    flags: Vec<Flag>,
    /// By parameter: whether it stays out of `{params}`, having a place of its own or no flag.
    placed: Vec<bool>,
    file: ParameterFile,
}

impl CommandLine {
    /// Checks that every parameter reaches the solver. `flags` has one for each.
    pub fn new(
        template: Vec<String>,
        flags: Vec<Flag>,
        file: ParameterFile,
        space: &Space,
    ) -> Result<Self, TemplateError> {
        if template.is_empty() || flags.len() != space.parameters().len() {
            return Err(TemplateError("it needs a program, and a flag for each parameter".into()));
        }
        let words = parse_command(&template, |name| Placeholder::in_command(name, space))?;
        let mut placed: Vec<_> = flags.iter().map(|flag| flag.words.is_empty()).collect();
        for placeholder in words.iter().flat_map(Word::placeholders) {
            if let &(Placeholder::Param(index) | Placeholder::FlagOf(index)) = placeholder {
                placed[index] = true;
            }
        }
        let command = Self { template, words, flags, placed, file };
        let has_place = [Placeholder::Params, Placeholder::ParamsFile].map(|p| command.uses(&p));
        let mut unplaced = (0..command.flags.len()).filter(|&index| !command.placed[index]);
        match unplaced.find(|&index| !has_place[usize::from(command.flags[index].in_file)]) {
            Some(index) => Err(TemplateError(format!(
                "`{}` never reaches the solver; add `{}` to the command",
                space.parameters()[index].name,
                if command.flags[index].in_file { "{params_file}" } else { "{params}" },
            ))),
            None => Ok(command),
        }
    }

    /// The command as it was given.
    pub fn template(&self) -> &[String] {
        &self.template
    }

    /// The flag of each parameter.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// The fixed parts of the parameter file.
    pub fn file(&self) -> &ParameterFile {
        &self.file
    }

    /// All the text that it was made from: the command, the flags and the file's fixed parts.
    pub fn wording(&self) -> impl Iterator<Item = &String> {
        let flags = self
            .flags
            .iter()
            .flat_map(|flag| flag.template.iter().chain(flag.spellings.iter().flatten()));
        self.template.iter().chain(flags).chain([
            &self.file.header,
            &self.file.footer,
            &self.file.suffix,
        ])
    }

    /// Whether the command has this placeholder.
    pub fn uses(&self, placeholder: &Placeholder) -> bool {
        self.words.iter().flat_map(Word::placeholders).any(|used| used == placeholder)
    }

    /// Whether it hands a script to a shell, as `sh -c` does.
    pub fn has_script(&self) -> bool {
        self.words.iter().any(|word| word.is_script)
    }

    /// The program and its arguments.
    pub fn argv(&self, space: &Space, configuration: &Configuration, call: &Call) -> Vec<String> {
        let any_run =
            Particulars { run: 1, instance_number: 1, specifics: "", seed: None, cap: call.cutoff };
        self.argv_of_run(space, configuration, call, &any_run)
    }

    pub(super) fn argv_of_run(
        &self,
        space: &Space,
        configuration: &Configuration,
        call: &Call,
        own: &Particulars,
    ) -> Vec<String> {
        let words_for = |placeholder: &Placeholder| {
            Some(vec![match placeholder {
                Placeholder::Params => return Some(self.written(space, configuration, false)),
                &Placeholder::Param(index) => self.spelling(space, configuration, index)?,
                Placeholder::ParamsFile => call.params_file.into(),
                Placeholder::Instance => call.instance.into(),
                &Placeholder::FlagOf(index) => return self.flag_of(space, configuration, index),
                Placeholder::Seed => {
                    own.seed.map_or(call.seed.to_string(), |seed| seed.to_string())
                }
                Placeholder::Cap => own.cap.to_string(),
                Placeholder::Specifics if own.specifics.is_empty() => "0".into(),
                Placeholder::Specifics => own.specifics.into(),
                Placeholder::Extras => return Some(split(own.specifics)),
                &Placeholder::Extra(index) => split(own.specifics).into_iter().nth(index)?,
                Placeholder::InstanceNumber => own.instance_number.to_string(),
                Placeholder::Run => own.run.to_string(),
                Placeholder::Cutoff => call.cutoff.to_string(),
                Placeholder::Name | Placeholder::Value | Placeholder::Words => return None,
                Placeholder::Output | Placeholder::Answer => return None,
            }])
        };
        self.words.iter().flat_map(|word| word.fill(words_for)).collect()
    }

    /// A name for a parameter file, if the solver reads one.
    pub fn file_name(&self, stem: &str) -> Option<String> {
        self.uses(&Placeholder::ParamsFile).then(|| format!("{stem}{}", self.file.suffix))
    }

    /// The parameter file of a configuration.
    pub fn file_text(&self, space: &Space, configuration: &Configuration) -> String {
        let lines = self.written(space, configuration, true);
        let parts = [&self.file.header].into_iter().chain(&lines).chain([&self.file.footer]);
        let terminated = |part: &String| format!("{}\n", part.trim_end_matches('\n'));
        parts.filter(|part| !part.is_empty()).map(terminated).collect()
    }

    /// The arguments, or the file's lines, of the active parameters.
    fn written(&self, space: &Space, configuration: &Configuration, in_file: bool) -> Vec<String> {
        let belongs = |&index: &usize| self.flags[index].in_file == in_file && !self.placed[index];
        let indices = (0..self.flags.len()).filter(belongs);
        indices.filter_map(|index| self.flag_of(space, configuration, index)).flatten().collect()
    }

    /// The arguments, or the line, of one parameter if it is active.
    fn flag_of(
        &self,
        space: &Space,
        configuration: &Configuration,
        index: usize,
    ) -> Option<Vec<String>> {
        let value = self.spelling(space, configuration, index)?;
        let words_for = |placeholder: &Placeholder| match placeholder {
            Placeholder::Name => Some(vec![space.parameters()[index].name.clone()]),
            Placeholder::Words => Some(split(&value)),
            _ => Some(vec![value.clone()]),
        };
        Some(self.flags[index].words.iter().flat_map(|word| word.fill(words_for)).collect())
    }

    fn spelling(
        &self,
        space: &Space,
        configuration: &Configuration,
        index: usize,
    ) -> Option<String> {
        let gene = configuration.gene(index)?;
        let special = self.flags[index].spellings.as_ref().and_then(|all| all.get(gene as usize));
        Some(
            special
                .cloned()
                .unwrap_or_else(|| space.parameters()[index].domain.value(gene).to_string()),
        )
    }
}

pub(super) fn parse_command(
    template: &[String],
    placeholder: impl Fn(&str) -> Result<Placeholder, TemplateError>,
) -> Result<Vec<Word>, TemplateError> {
    let parse = |word: &String| Word::parse(word, &placeholder);
    let mut words = template.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    if let Some(script) = script_position(template).and_then(|index| words.get_mut(index)) {
        script.is_script = true;
    }
    Ok(words)
}

/// Words as a shell would split them; text with an open quotation mark stays whole.
fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| vec![text.into()])
}

/// The position of the script in a command such as `sh -c SCRIPT` or `nice bash -ec SCRIPT`.
fn script_position(words: &[String]) -> Option<usize> {
    let is_shell = |word: &String| SHELLS.iter().any(|shell| Path::new(word).ends_with(shell));
    let after_shell = words.iter().position(is_shell)? + 1;
    let takes_script =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let mut options =
        words[after_shell..].iter().take_while(|w| w.starts_with('-') || *w == "pipefail");
    Some(after_shell + options.position(takes_script)? + 1)
}
