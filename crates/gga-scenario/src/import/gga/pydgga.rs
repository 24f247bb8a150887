//! A scenario folder of PyDGGA: `settings.txt`, `instances.txt`, a tree and a wrapper.

use gga_process::{Bounds, Protocol, Reading, Wrapper, literally};
use gga_race::{Goal, Limits};

use crate::conventions::{USUAL_CAP_DIGITS, USUAL_PENALTY};
use crate::import::draft::{Draft, existing, resolve, strings, words};
use crate::import::instance_list;
use crate::import::settings::{Keys, Settings};
use crate::text::Source;
use crate::{Parameters, Read, Scenario, instances};

const KEYS: Keys = Keys {
    tool: "PyDGGA",
    honoured: &[
        "wrapper_exe",
        "wrapper_name",
        "eval_time_limit",
        "tuner_rt_limit",
        "tuner_evals_limit",
        "objective",
        "instances_dir",
        "seed",
        "population",
        "generations",
        "instances_min",
        "instances_max",
    ],
    passed_over: "min_generations max_age eval_group_size winners_percentage mutation_probability \
        sigma_percentage crossover_operator crossover_probability use_elite_group cancel \
        instances_selector instances_gen_max cost_min cost_max cost_tolerance",
    refused: &[],
};

/// Whether no other tool has a key like it.
pub(crate) fn is_telltale_key(key: &str) -> bool {
    ["wrapper_exe", "wrapper_name", "eval_time_limit"].contains(&key)
}

/// The tree is the one XML file beside the settings.
pub(crate) fn read_parameters(source: &Source) -> Read<Parameters> {
    let base = source.folder()?;
    match instances::matching(&base, "*.xml").map_err(|cause| source.error(cause))?.as_slice() {
        [tree] => Parameters::in_file(&base.join(tree)),
        several => {
            Err(source.error(format!("keep one tree beside it, not {}", several.join(" and "))))
        }
    }
}

pub(crate) fn read_scenario(source: &Source) -> Read<Scenario> {
    let settings = Settings::plain(source, &KEYS)?;
    let (mut notices, base, parameters) =
        (settings.accept()?, source.folder()?, read_parameters(source)?);
    let directory = std::env::current_dir().map_err(|error| source.error(error))?;
    let mut training = instance_list::read(&base.join("instances.txt"), &directory, None)?;
    if let Some(folder) = settings.get("instances_dir") {
        let folder = existing(&directory, folder).unwrap_or_else(|_| resolve(&base, folder.text));
        training
            .iter_mut()
            .for_each(|own| own.name = instances::below(&directory, &folder, &own.name));
    }

    let mut command = settings.raw("wrapper_exe").map(words).transpose()?.unwrap_or_default();
    command
        .push(literally(&existing(&base, settings.required("wrapper_name")?)?.to_string_lossy()));
    command.extend(strings("{instance} {cap} {seed}"));
    let mut names: Vec<_> = parameters.space.parameters().iter().map(|own| &own.name).collect();
    names.sort();
    command.extend(names.iter().map(|name| format!("{{flags.{name}}}")));

    let goal = settings.parse("objective", |value| match value.to_lowercase().as_str() {
        "sum" | "avg" | "mean" => Ok(Goal::Minimize),
        "runtime" | "par10" => Ok(Goal::Runtime { penalty: USUAL_PENALTY }),
        _ => Err(format!("`{value}` cannot be honoured; use sum or runtime")),
    })?;
    let goal = goal.unwrap_or(Goal::Minimize);
    let mut limits = Limits {
        wall_seconds: settings.limit("tuner_rt_limit")?,
        runs: settings.count("tuner_evals_limit")?,
        solver_seconds: None,
    };
    let sizes = ["generations", "population", "instances_min", "instances_max"]
        .map(|key| settings.limit(key));
    if let [Ok(Some(generations)), Ok(Some(population)), Ok(Some(fewest)), Ok(Some(most))] = sizes
        && limits.is_unlimited()
    {
        // Half of the population races, on a number of instances that grows.
        let runs = (generations * population / 2.0 * (fewest + most) / 2.0).ceil() as u64;
        notices.push(format!("the budget is {runs} runs, about what its generations would take"));
        limits.runs = Some(runs);
    }
    let wrapper = Some(Wrapper::new(Protocol::Pydgga, goal == Goal::Minimize, USUAL_CAP_DIGITS));
    let draft = Draft {
        test: Vec::new(),
        reading: Reading { wrapper, ..Reading::default() },
        cutoff: settings
            .limit("eval_time_limit")?
            .ok_or_else(|| source.error("`eval_time_limit` is missing"))?,
        bounds: Bounds::default(),
        deterministic: false,
        seed: settings.seed("seed")?,
        jobs: None,
        parameters,
        command,
        directory,
        training,
        goal,
        limits,
        notices,
    };
    draft.finish(source)
}
