//! Finding instances by a glob, a folder or a list file.
//!
//! Names stay relative to the scenario's folder, where the solver runs, so that the folder can be
//! moved in the middle of a tuning.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::text::Source;

/// The instances that a folder, a glob or a list file stands for.
pub(crate) fn expand(base: &Path, source: &str) -> Result<Vec<String>, String> {
    if base.join(source).is_file() { listed(base, source) } else { matching(base, source) }
}

/// The files in a folder and below it, those that match a glob, or the one of this name. Hidden
/// files are left out.
pub(crate) fn matching(base: &Path, source: &str) -> Result<Vec<String>, String> {
    let path = base.join(source);
    let escaped = |path: &Path| Pattern::escape(&path.to_string_lossy());
    let pattern = if path.is_file() {
        return Ok(vec![name(base, &path)?]);
    } else if path.is_dir() {
        Path::new(&escaped(&path)).join("**/*")
    } else {
        Path::new(&escaped(base)).join(source)
    };
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let matches = glob::glob_with(&pattern.to_string_lossy(), options);
    let mut names = Vec::new();
    for found in matches.map_err(|error| format!("`{source}` is not a glob: {}", error.msg))? {
        let found = found.map_err(|error| error.to_string())?;
        if found.is_file() {
            names.push(name(base, &found)?);
        }
    }
    if names.is_empty() {
        return Err(format!("`{source}` matches no file in {}", base.display()));
    }
    Ok(names)
}

/// One path a line, relative to the list or else to the scenario.
fn listed(base: &Path, source: &str) -> Result<Vec<String>, String> {
    let list = base.join(source);
    let not_a_list = format!("a single file is read as a list; for one instance write [{source}]");
    let text = Source::read(&list).map_err(|error| format!("{not_a_list}\n{error}"))?.text;
    let folders = [list.parent().unwrap_or(base), base];
    let lines = text.lines().map(str::trim).zip(1..);
    let entry = |(line, number): (&str, usize)| match folders
        .iter()
        .map(|folder| folder.join(line))
        .find(|path| path.exists())
    {
        Some(path) => name(base, &path),
        None => Err(format!(
            "{source}:{number} names `{line:.80}`, which does not exist ({not_a_list})"
        )),
    };
    let entries = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(entry);
    let names = entries.collect::<Result<Vec<_>, _>>()?;
    if names.is_empty() { Err(format!("`{source}` lists no instances")) } else { Ok(names) }
}

/// The name of an instance in a folder, for a solver that runs in `base`.
pub(crate) fn below(base: &Path, folder: &Path, instance: &str) -> String {
    let path = folder.join(instance.trim_start_matches('/'));
    name(base, &path).unwrap_or_else(|_| path.to_string_lossy().into())
}

fn name(base: &Path, path: &Path) -> Result<String, String> {
    let name = path.strip_prefix(base).unwrap_or(path).to_str();
    let name = name.ok_or_else(|| format!("the name of {} is not UTF-8", path.display()))?;
    // The solver would take it for an option.
    Ok(if name.starts_with('-') { format!("./{name}") } else { name.into() })
}
