//! From a command as the user runs it to one with placeholders, and to its instances.

use std::fs;
use std::path::Path;

use crate::identity::is_code;
use crate::setup::SetupError;

/// Where instances are looked for if the command names none.
pub(super) const USUAL_FOLDERS: [&str; 2] = ["instances", "train"];
const INSTANCE: &str = "{instance}";
const PARAMS: &str = "{params}";
const COMPRESSED: [&str; 5] = ["gz", "bz2", "xz", "zst", "lzma"];

pub(super) struct Example {
    /// With a place for the instance and for the parameters.
    pub words: Vec<String>,
    /// The value of the key `instances`, if any were found.
    pub instances: Option<String>,
}

impl Example {
    pub fn read(
        command: &[String],
        instances: Option<String>,
        here: &Path,
    ) -> Result<Self, SetupError> {
        let mut words = command.to_vec();
        let program =
            words.first_mut().ok_or(SetupError::Command("the command is empty".into()))?;
        find_program(program, here)?;
        let mut found = None;
        if !words.iter().any(|word| word.contains(INSTANCE)) {
            found = replace_instance(&mut words, here)?;
        }
        if !words.iter().any(|word| word.contains("{params")) {
            let instance = words.iter().position(|word| word.contains(INSTANCE));
            words.insert(place_for_params(&words, instance), PARAMS.into());
        }
        let usual = || USUAL_FOLDERS.into_iter().find(|name| here.join(name).is_dir());
        Ok(Self { words, instances: instances.or(found).or_else(|| usual().map(String::from)) })
    }

    /// The solver without its own arguments, and then this option. A shell's script takes none.
    pub fn asking(&self, option: &str) -> Option<Vec<String>> {
        let fixed = self.words.iter().take_while(|word| !word.contains('{'));
        let mut argv: Vec<String> = fixed.cloned().collect();
        if argv.iter().any(|word| word == "-c") && argv[0].ends_with("sh") {
            return None;
        }
        while argv.pop_if(|word| word.starts_with('-')).is_some() {}
        (!argv.is_empty()).then(|| [argv, vec![option.into()]].concat())
    }

    /// Whether the command gives the option of this name a value already.
    pub fn sets(&self, name: &str) -> bool {
        self.words.iter().filter(|word| word.starts_with('-')).any(|word| {
            let own = word.trim_start_matches('-').split('=').next().unwrap_or_default();
            own == name || own.strip_prefix("no-") == Some(name)
        })
    }

    /// The command with these words before the parameters.
    pub fn with(&self, more: Vec<String>) -> Vec<String> {
        let mut words = self.words.clone();
        if let Some(place) = words.iter().position(|word| word == PARAMS) {
            words.splice(place..place, more);
        }
        words
    }
}

fn find_program(program: &mut String, here: &Path) -> Result<(), SetupError> {
    let is_file = here.join(&*program).is_file();
    if is_file && !program.contains('/') && which::which(&*program).is_err() {
        program.insert_str(0, "./");
    }
    let advice = match which::which(&*program) {
        Ok(_) => return Ok(()),
        Err(_) if is_file => {
            "it is not executable; use `chmod +x`, or put its interpreter in front"
        }
        Err(_) if program.contains(' ') => "give the command after `--` without quotes around it",
        Err(_) => "there is no such program; install it, or give its path",
    };
    Err(SetupError::Command(format!("cannot run `{program}`: {advice}")))
}

/// Puts `{instance}` in place of the argument that is one, or else at the end. Returns its set.
fn replace_instance(words: &mut Vec<String>, here: &Path) -> Result<Option<String>, SetupError> {
    let sets: Vec<_> = words.iter().map(|word| set_of(path_in(word), here)).collect();
    let sized = (1..words.len()).filter_map(|index| Some((sets[index].as_ref()?.1, index)));
    let Some((_, index)) = sized.max() else {
        words.push(INSTANCE.into());
        return Ok(None);
    };
    // A shell expands `train/*` into many, strays included. None of them may stay in the command,
    // where a solver might take it for the file to write to.
    let is_expanded = sets[1..].iter().filter(|set| **set == sets[index]).count() > 1;
    let chosen = Path::new(&words[index]);
    let belongs = |&other: &usize| {
        let path = Path::new(&words[other]);
        let is_alike = path.parent() == chosen.parent() || path.extension() == chosen.extension();
        other == index || (is_expanded && is_alike && here.join(path).exists())
    };
    let first = (1..=index).rev().take_while(belongs).last().unwrap_or(index);
    let last = (index..words.len()).take_while(belongs).last().unwrap_or(index);
    // A wrong guess would put instances where the solver writes its result.
    if let Some(other) = (1..first).chain(last + 1..words.len()).find(|&i| sets[i].is_some()) {
        return Err(SetupError::Command(format!(
            "both `{}` and `{}` could be the instance; write {INSTANCE} in place of the one that \
             is, and name its folder with --instances",
            words[other.min(index)],
            words[other.max(index)],
        )));
    }
    let option = words[first].strip_suffix(path_in(&words[first])).unwrap_or_default();
    let word = format!("{option}{INSTANCE}");
    words.splice(first..=last, [word]);
    Ok(sets[index].clone().map(|(source, _)| source))
}

/// The word itself, or the value in `--input=FILE`.
fn path_in(word: &str) -> &str {
    word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |(_, value)| value)
}

/// The instances that a path stands for or is one of, and how many files that is at the top.
fn set_of(word: &str, here: &Path) -> Option<(String, usize)> {
    let (path, full) = (Path::new(word), here.join(word));
    let count = |folder: &Path, ending: &str| {
        let names = fs::read_dir(here.join(folder)).ok()?.flatten().map(|entry| entry.file_name());
        Some(names.filter(|name| name.to_string_lossy().ends_with(ending)).count())
    };
    let folder = path.parent()?;
    if full.is_dir() {
        return Some((word.into(), count(path, "")?));
    } else if word.contains('*') && !full.exists() && !word.contains(' ') {
        return Some((word.into(), usize::MAX));
    } else if !full.is_file() || is_code(word) || is_program(&full, path) {
        return None;
    }
    let parts: Vec<&str> = path.file_name()?.to_str()?.split('.').skip(1).collect();
    let kept = if parts.last().is_some_and(|last| COMPRESSED.contains(last)) { 2 } else { 1 };
    let ending: String =
        parts[parts.len().saturating_sub(kept)..].iter().flat_map(|part| [".", part]).collect();
    let glob = Path::new(&glob::Pattern::escape(folder.to_str()?)).join(format!("*{ending}"));
    Some((glob.to_str()?.into(), count(folder, &ending)?))
}

/// As in `nice ./solver`. On some file systems every file is executable, so the name counts too.
fn is_program(full: &Path, path: &Path) -> bool {
    path.extension().is_none() && which::which(full).is_ok()
}

/// Before the instance and the option that introduces it. But `cbc FILE -solve` acts on its
/// arguments in order, so where the instance comes first and options follow, between the two.
fn place_for_params(words: &[String], instance: Option<usize>) -> usize {
    let is_option = |index: usize| words.get(index).is_some_and(|word| word.starts_with('-'));
    match instance {
        Some(1) if is_option(2) => 2,
        Some(index @ 2..) if is_option(index - 1) && !words[index - 1].contains('=') => index - 1,
        Some(index @ 1..) => index,
        _ => words.len(),
    }
}
