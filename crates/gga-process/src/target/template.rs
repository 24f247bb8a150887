//! Words with placeholders in braces.

use std::sync::LazyLock;

use gga_space::{Space, did_you_mean};
use regex::Regex;

/// `${x}` is the shell's, `{{x}}` is a literal `{x}`, and braces around anything but a name are text.
static BRACES: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z_][^{} \t$;,()]*";
    Regex::new(&format!(r"\$\{{[^}}]*\}}|\{{(\{{{name}\}})\}}|\{{({name})\}}"))
        .expect("it is valid")
});

/// Why a command or a flag cannot be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TemplateError(pub(super) String);

/// What is filled into a command or a flag.
#[derive(Debug, Clone, PartialEq)]
pub enum Placeholder {
    /// `{params}`: the flags of all active parameters.
    Params,
    /// `{params.NAME}`: the value of the parameter at this position.
    Param(usize),
    /// `{flags.NAME}`: the flag of the parameter at this position.
    FlagOf(usize),
    /// `{params_file}`: the path of the parameter file.
    ParamsFile,
    /// `{instance}`.
    Instance,
    /// `{seed}`.
    Seed,
    /// `{cutoff}`, in seconds.
    Cutoff,
    /// `{cap}`: the seconds that a wrapper may give to this run.
    Cap,
    /// `{specifics}`: what the instance list says besides the name, as one argument, or else `0`.
    Specifics,
    /// `{extras}`: the same as several arguments, or as none.
    Extras,
    /// `{extra0}` to `{extra3}`: one word of it.
    Extra(usize),
    /// `{instance_number}`, counted from 1.
    InstanceNumber,
    /// `{run}`: a number that no other run of the tuning has.
    Run,
    /// `{output}`, in a checker: the file with the solver's stdout.
    Output,
    /// `{answer}`, in a checker.
    Answer,
    /// `{name}`, in a flag.
    Name,
    /// `{value}`, in a flag.
    Value,
    /// `{words}`, in a flag: the value, split as a shell would split it.
    Words,
}

impl Placeholder {
    pub(super) fn in_command(name: &str, space: &Space) -> Result<Self, TemplateError> {
        let find = |parameter| space.find(parameter).map_err(|error| TemplateError(error.cause));
        if let Some(parameter) = name.strip_prefix("params.") {
            return find(parameter).map(Self::Param);
        } else if let Some(parameter) = name.strip_prefix("flags.") {
            return find(parameter).map(Self::FlagOf);
        } else if space.position(name).is_some() && Self::among(name, &Self::OF_COMMANDS).is_err() {
            return Err(TemplateError(format!(
                "write `{{params.{name}}}` for that parameter's value"
            )));
        }
        Self::among(name, &Self::OF_COMMANDS)
    }

    pub(super) fn in_flag(name: &str) -> Result<Self, TemplateError> {
        Self::among(name, &[("name", Self::Name), ("value", Self::Value), ("words", Self::Words)])
    }

    pub(super) fn in_checker(name: &str) -> Result<Self, TemplateError> {
        let known = [
            ("instance", Self::Instance),
            ("specifics", Self::Specifics),
            ("output", Self::Output),
            ("answer", Self::Answer),
            ("run", Self::Run),
        ];
        Self::among(name, &known)
    }

    const OF_COMMANDS: [(&str, Self); 14] = [
        ("params", Self::Params),
        ("params_file", Self::ParamsFile),
        ("instance", Self::Instance),
        ("seed", Self::Seed),
        ("cutoff", Self::Cutoff),
        ("cap", Self::Cap),
        ("specifics", Self::Specifics),
        ("extras", Self::Extras),
        ("extra0", Self::Extra(0)),
        ("extra1", Self::Extra(1)),
        ("extra2", Self::Extra(2)),
        ("extra3", Self::Extra(3)),
        ("instance_number", Self::InstanceNumber),
        ("run", Self::Run),
    ];

    fn among(name: &str, known: &[(&str, Self)]) -> Result<Self, TemplateError> {
        known.iter().find(|(known, _)| *known == name).map(|(_, found)| found.clone()).ok_or_else(
            || {
                let hint = did_you_mean(name, known.iter().map(|(known, _)| *known));
                TemplateError(format!(
                    "there is no placeholder `{{{name}}}`{hint} (`{{{{{name}}}}}` keeps the braces)"
                ))
            },
        )
    }
}

/// One argument, or one line of a parameter file.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Word {
    /// Each placeholder, with the text before it.
    pieces: Vec<(String, Placeholder)>,
    ending: String,
    /// Whether a shell will read it, as the user's own `sh -c` does.
    pub is_script: bool,
}

impl Word {
    pub fn parse(
        text: &str,
        placeholder: impl Fn(&str) -> Result<Placeholder, TemplateError>,
    ) -> Result<Self, TemplateError> {
        let (mut pieces, mut literal, mut done) = (Vec::new(), String::new(), 0);
        for found in BRACES.captures_iter(text) {
            let whole = found.get_match();
            literal += &text[done..whole.start()];
            done = whole.end();
            match found.get(2) {
                Some(name) => {
                    pieces.push((std::mem::take(&mut literal), placeholder(name.as_str())?))
                }
                None => literal += found.get(1).unwrap_or(whole).as_str(),
            }
        }
        Ok(Self { pieces, ending: literal + &text[done..], is_script: false })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.pieces.iter().map(|(_, placeholder)| placeholder)
    }

    /// The arguments that this word becomes. A placeholder that is a whole word may become several;
    /// one that stands for nothing, like an inactive parameter, takes its word away.
    pub fn fill(&self, words_for: impl Fn(&Placeholder) -> Option<Vec<String>>) -> Vec<String> {
        if let [(before, only)] = self.pieces.as_slice()
            && before.is_empty()
            && self.ending.is_empty()
            && !self.is_script
        {
            return words_for(only).unwrap_or_default();
        }
        let mut filled = String::new();
        for (before, placeholder) in &self.pieces {
            filled += before;
            match words_for(placeholder) {
                Some(words) if self.is_script => {
                    let quote = open_quote(&filled);
                    filled += &format!("{quote}{}{quote}", shell_line(&words));
                }
                Some(words) => filled += &words.join(" "),
                None if self.is_script => {}
                None => return Vec::new(),
            }
        }
        vec![filled + &self.ending]
    }
}

/// The template that stands for this very text, whatever braces it has.
pub fn literally(text: &str) -> String {
    let kept = |found: &regex::Captures| match &found[0] {
        variable if variable.starts_with('$') => variable.to_owned(),
        braces => format!("{{{braces}}}"),
    };
    BRACES.replace_all(text, kept).into_owned()
}

/// The quotation mark that is open at the end of a shell script, if any.
fn open_quote(script: &str) -> &'static str {
    let (mut open, mut characters) = ("", script.chars());
    while let Some(character) = characters.next() {
        match (open, character) {
            ("" | "\"", '\\') => _ = characters.next(),
            ("", '\'') => open = "'",
            ("", '"') => open = "\"",
            ("'", '\'') | ("\"", '"') => open = "",
            _ => {}
        }
    }
    open
}

/// Words as a line that a shell reads back as the same words.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=+./:,@%".contains(c);
    let quoted = |word: &str| match word {
        // shlex would quote every `--name=value`, and the printed `{instance}` too.
        _ if word == "{instance}" || (!word.is_empty() && word.chars().all(is_plain)) => {
            word.into()
        }
        _ => shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned(),
    };
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<String>>().join(" ")
}
