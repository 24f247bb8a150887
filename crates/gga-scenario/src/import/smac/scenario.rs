//! The `scenario.txt` of ParamILS, SMAC and AClib.

use std::path::{Path, PathBuf};

use gga_process::{Bounds, Instance, Protocol, Reading, Wrapper, literally};
use gga_race::{Goal, Limits};

use super::keys::{KEYS, OF_PARAMILS, OF_SMAC3};
use crate::conventions::{USUAL_CAP_DIGITS, USUAL_PENALTY, is_for_a_shell};
use crate::format::key_of;
use crate::import::draft::{Draft, NO_CUTOFF, existing, strings, words};
use crate::import::settings::Settings;
use crate::import::{gga, instance_list};
use crate::text::{Line, Source, number};
use crate::{Parameters, Read, Scenario, instances};

/// What the tools pass for a run length without a limit.
const ANY_LENGTH: u64 = i32::MAX as u64;

pub(crate) fn read_parameters(source: &Source) -> Read<Parameters> {
    let settings = Settings::plain(source, &KEYS)?;
    Parameters::in_file(&existing(&start_folder(&settings)?, settings.required("paramfile")?)?)
}

pub(crate) fn read_scenario(source: &Source) -> Read<Scenario> {
    let settings = Settings::plain(source, &KEYS)?;
    let mut notices = settings.accept()?;
    let start = start_folder(&settings)?;
    let parameters = Parameters::in_file(&existing(&start, settings.required("paramfile")?)?)?;
    let directory =
        settings.get("execdir").map_or(Ok(start.clone()), |value| existing(&start, value))?;
    if std::env::current_dir().is_ok_and(|here| here != start) {
        notices.push(format!(
            "paths are taken from {}, where the scenario's files are",
            start.display()
        ));
    }
    let (goal, protocol) = objective(&settings)?;
    let for_value = goal == Goal::Minimize;
    let cutoff = match settings.limit("cutoff_time")? {
        None if !for_value => {
            return Err(source.error("to tune runtime, add `cutoff_time = SECONDS`"));
        }
        cutoff => cutoff.unwrap_or(NO_CUTOFF),
    };
    let training = read_instances(&settings, "", &start, &directory)?;
    if training.is_empty() && !for_value && settings.truth("use_instances")? != Some(false) {
        notices.push("there is no `instance_file`, so every run gets the instance `0`".into());
    }

    let deterministic = settings.truth("deterministic")?.unwrap_or_else(|| {
        let is_for_smac = !source.statements().all(|line| is_in(OF_PARAMILS, line));
        let (value, tool) = if is_for_smac { (1, "SMAC") } else { (0, "ParamILS") };
        notices.push(format!("`deterministic` is not given; it is taken as {value}, as in {tool}"));
        is_for_smac
    });
    let has_seeds = training.iter().any(|instance| instance.seed.is_some());
    let seed = if deterministic && !is_for_smac3(source) && !has_seeds { "-1" } else { "{seed}" };
    let instance = if training.is_empty() { "0" } else { "{instance}" };
    let length = settings.count("cutoff_length")?.unwrap_or(ANY_LENGTH);

    let (command, reading) = match &parameters.command {
        Some(own) => {
            let algo = settings.raw("algo").map(program).transpose()?.unwrap_or_default();
            ([algo, own.clone()].concat(), gga::dgga_reading(for_value))
        }
        None => {
            settings.required("algo")?;
            let algo = settings.raw("algo").map(program).transpose()?.unwrap_or_default();
            let call =
                strings(&format!("{instance} {{specifics}} {{cap}} {length} {seed} {{params}}"));
            let wrapper = Some(Wrapper::new(protocol, for_value, USUAL_CAP_DIGITS));
            ([algo, call].concat(), Reading { wrapper, ..Reading::default() })
        }
    };
    let memory_limit = settings.count("memory_limit")?.map(|megabytes| megabytes << 20);
    let draft = Draft {
        test: read_instances(&settings, "test_", &start, &directory)?,
        bounds: Bounds { memory_limit, ..Bounds::default() },
        limits: Limits {
            solver_seconds: settings.limit("tunerTimeout")?,
            wall_seconds: settings.limit("wallclock_limit")?,
            runs: settings.count("runcount_limit")?,
        },
        seed: settings.seed("seed")?,
        jobs: None,
        parameters,
        command,
        directory,
        training,
        goal,
        reading,
        cutoff,
        deterministic,
        notices,
    };
    draft.finish(source)
}

fn is_in(spellings: &str, line: Line) -> bool {
    spellings.split_whitespace().any(|own| own == key_of(line.text))
}

fn is_for_smac3(source: &Source) -> bool {
    source.statements().any(|line| is_in(OF_SMAC3, line))
}

/// Paths are relative to where the tool is started. If that is not here, it is the scenario's
/// folder or one above.
fn start_folder(settings: &Settings) -> Read<PathBuf> {
    let here = std::env::current_dir().map_err(|error| settings.source.error(error))?;
    let named = ["paramfile", "instance_file", "instance_seed_file"].map(|key| settings.get(key));
    let named: Vec<_> = named.into_iter().flatten().collect();
    let own = settings.source.folder()?;
    let candidates = || std::iter::once(here.as_path()).chain(own.ancestors());
    let has = |folder: &Path, values: &[Line]| {
        values.iter().all(|value| folder.join(value.text).exists())
    };
    let whole = candidates().find(|folder| has(folder, &named));
    let found =
        whole.or_else(|| candidates().find(|folder| has(folder, &named[..named.len().min(1)])));
    Ok(found.unwrap_or(&here).into())
}

/// ParamILS hands its line to a shell, so `algo` may be a small script.
fn program(algo: Line) -> Read<Vec<String>> {
    let words = words(algo)?;
    let sets_a_variable =
        words.first().is_some_and(|word| word.contains('=') && !word.starts_with(['.', '/']));
    let expands = |word: &String| word.starts_with("~/") || word.contains(['$', ';', '`']);
    if sets_a_variable || words.iter().any(|word| is_for_a_shell(word) || expands(word)) {
        return Ok(vec![
            "sh".into(),
            "-c".into(),
            format!("{} \"$@\"", literally(algo.text)),
            "sh".into(),
        ]);
    }
    Ok(words)
}

fn objective(settings: &Settings) -> Read<(Goal, Protocol)> {
    if let Some(several) = settings.get("multi_objectives").filter(|value| value.text.contains(','))
    {
        return Err(several.error("`multi_objectives` cannot be honoured: there is one objective"));
    }
    let penalty_of = |value: &str| {
        let name = value.to_lowercase();
        let factor = ["mean", "par", "avg"].iter().find_map(|stem| name.strip_prefix(stem));
        let factor = factor.and_then(|k| if k.is_empty() { Some(1.0) } else { number(k).ok() });
        factor
            .filter(|&k| k >= 1.0)
            .ok_or(format!("`{value}` cannot be honoured; use mean, mean10 or the like"))
    };
    settings.parse("inter_obj", penalty_of)?;
    let penalty = settings.parse("overall_obj", penalty_of)?.or(settings.limit("par_factor")?);
    let goal = settings.parse("run_obj", |value| match value.to_lowercase().as_str() {
        "runtime" => Ok((
            Goal::Runtime { penalty: penalty.unwrap_or(USUAL_PENALTY).max(1.0) },
            Protocol::Smac,
        )),
        "quality" => Ok((Goal::Minimize, Protocol::Smac)),
        "runlength" => Ok((Goal::Minimize, Protocol::RunLength)),
        _ => Err(format!("`{value}` cannot be honoured; use runtime, quality or runlength")),
    })?;
    goal.ok_or_else(|| {
        settings.source.error("`run_obj` is missing; add `run_obj = runtime` or `quality`")
    })
}

/// `set` is what the keys of that set of instances start with.
fn read_instances(
    settings: &Settings,
    set: &str,
    start: &Path,
    directory: &Path,
) -> Read<Vec<Instance>> {
    let seeded = settings.get(&format!("{set}instance_seed_file"));
    let value = seeded.or(settings.get(&format!("{set}instance_file")));
    let is_used = settings.truth("use_instances")? != Some(false);
    let Some(value) = value.filter(|_| is_used) else { return Ok(Vec::new()) };
    let path = existing(start, value)?;
    if !path.is_dir() {
        // SMAC3 knows no seeds, and SMAC 2 guesses.
        let has_seeds = seeded.map(|_| true).or(is_for_smac3(settings.source).then_some(false));
        return instance_list::read(&path, directory, has_seeds);
    }
    let suffix = settings.get(&format!("{set}instance_suffix")).map_or("", |value| value.text);
    let mut names = value.check(instances::matching(directory, &path.to_string_lossy()))?;
    names.retain(|name| name.ends_with(suffix));
    if names.is_empty() {
        return Err(value.error(format!("no file there ends in `{suffix}`")));
    }
    Ok(names.into_iter().map(Instance::new).collect())
}
