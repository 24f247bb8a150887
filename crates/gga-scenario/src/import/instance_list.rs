//! Instance lists of ParamILS, SMAC and the GGA family: `[seed] instance [specifics]`.

use std::path::Path;

use gga_process::Instance;

use crate::Read;
use crate::text::{Line, Source, cells, split_outside_quotes, unquoted};

/// Reads a list whose names are relative to `directory`, if they are files at all.
///
/// Rows have seeds as `seeded` says, or else if the first starts with an integer and goes on.
pub(crate) fn read(path: &Path, directory: &Path, seeded: Option<bool>) -> Read<Vec<Instance>> {
    let source = Source::read(path)?;
    let rows: Vec<_> = source.lines().filter(|line| !line.text.starts_with('#')).collect();
    let is_file = |name: &str| directory.join(name).exists();
    let has_seed = |row: &Line| {
        matches!(row_cells(row.text).as_slice(), [seed, _, ..] if seed.parse::<i64>().is_ok())
            && !is_file(row.text)
    };
    let first = rows.first().ok_or_else(|| source.error("it lists no instances"))?;
    let seeded = seeded.unwrap_or_else(|| has_seed(first));
    let instance = |row: &Line| {
        if seeded && !has_seed(row) {
            return Err(
                row.error("expected a seed and then an instance, as in every row of this list")
            );
        }
        let mut cells = row_cells(row.text);
        let seed = if seeded { cells.remove(0).parse().ok() } else { None };
        let named = name_length(&cells, is_file);
        Ok(Instance { name: cells[..named].join(" "), specifics: cells[named..].join(" "), seed })
    };
    rows.iter().map(instance).collect()
}

/// How many of a row's words are the instance: one, unless more of them name a file.
pub(super) fn name_length(words: &[&str], is_file: impl Fn(&str) -> bool) -> usize {
    const MOST_BLANKS: usize = 16;
    (2..=words.len().min(MOST_BLANKS))
        .rfind(|&count| is_file(&words[..count].join(" ")))
        .unwrap_or(1)
}

/// Cells between commas if all are in quotes, or else between blanks.
fn row_cells(row: &str) -> Vec<&str> {
    let quoted = split_outside_quotes(row, |c| c == ',').map(|cell| unquoted(cell.trim()));
    quoted.collect::<Option<_>>().unwrap_or_else(|| cells(row))
}
