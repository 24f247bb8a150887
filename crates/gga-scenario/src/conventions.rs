//! Rules that hold for a scenario of any format.

use std::path::{Path, PathBuf};

use gga_process::{Instance, Reading};

/// Success by the general convention, and by that of SAT solvers.
pub(crate) const USUAL_EXIT_CODES: [i32; 3] = [0, 10, 20];
pub(crate) const USUAL_PENALTY: f64 = 10.0;
/// Starting a wrapper takes longer than a finer cap could save.
pub(crate) const USUAL_CAP_DIGITS: u8 = 2;
const SHELL_OPERATORS: [&str; 10] = ["|", "||", "&&", ";", "&", "<", ">", ">>", "2>", "2>&1"];

/// A bare name is looked up on the PATH, as a shell would; but the user may mean the file here.
pub(crate) fn find_program_in(directory: &Path, words: &mut [String]) {
    if let Some(program) = words.first_mut().filter(|name| !name.contains(['/', '{']))
        && which::which(&*program).is_err()
        && directory.join(&*program).is_file()
    {
        program.insert_str(0, "./");
    }
}

pub(crate) fn is_for_a_shell(word: &str) -> bool {
    SHELL_OPERATORS.contains(&word) || word.starts_with("2>/") || word.starts_with(">/")
}

/// A solver that is told to search until the cutoff needs time to notice it, and to print.
pub(crate) fn real_cutoff(stated: f64, reading: &Reading, is_told: bool) -> f64 {
    if reading.value.is_some() && is_told { 1.5 * stated + 1.0 } else { stated }
}

/// With its seed fixed, a second run on an instance would tell nothing new.
pub(crate) fn have_seeds(instances: &[Instance]) -> bool {
    !instances.is_empty() && instances.iter().all(|instance| instance.seed.is_some())
}

/// What two instances share if they are the same.
pub(crate) fn identity(directory: &Path, instance: &Instance) -> (PathBuf, String) {
    (directory.join(&instance.name), instance.specifics.clone())
}
