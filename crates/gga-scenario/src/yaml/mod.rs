//! Our own scenario format. docs/scenario.md is its reference.

mod answers;
mod command;
mod document;
mod field;
mod objective;
mod space;
mod tree;
mod wrapper;
mod writer;

use std::collections::HashSet;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use gga_process::{Bounds, Instance, Placeholder, Reading, Target};
use gga_race::{Goal, Limits, Objective};

use crate::import::instance_list;
use crate::text::Source;
use crate::units::{parse_bytes, parse_seconds};
use crate::{Parameters, Read, Scenario, conventions, instances};
pub(crate) use document::Document;
pub(crate) use field::{Field, Record};
pub use writer::scalar;
pub(crate) use writer::{write_parameters, write_scenario};

const KEYS: [&str; 24] = [
    "wrapper",
    "directory",
    "seed",
    "jobs",
    "command",
    "flag",
    "params_file",
    "environment",
    "instances",
    "test_instances",
    "solved",
    "objective",
    "cutoff",
    "wall_limit",
    "memory_limit",
    "deterministic",
    "budget",
    "parameters",
    "forbidden",
    "tree",
    "start",
    "grace",
    "answer",
    "checker",
];

/// A reported value needs no cutoff to be defined, but a run that hangs must end some time.
const CUTOFF_FOR_VALUES: f64 = 3600.0;
/// Seconds in which an anytime solver can print its result after SIGTERM.
const ANYTIME_GRACE: f64 = 1.0;

/// The parameters of a scenario, which may be in a file of their own.
pub(crate) fn read_parameters(source: &Source) -> Read<Parameters> {
    let document = Document::parse(source)?;
    space::read(&Field::root(&document).record(&KEYS)?, Some(&source.folder()?))
}

pub(crate) fn read_parameter_file(source: &Source) -> Read<Parameters> {
    let document = Document::parse(source)?;
    let top = Field::root(&document).record(&KEYS)?;
    Ok(Parameters {
        command: top.read("command", command::read_command)?,
        ..space::read(&top, None)?
    })
}

/// Whether it says nothing about how runs are made.
pub(crate) fn is_parameter_file(source: &Source) -> Read<bool> {
    let document = Document::parse(source)?;
    let entries = Field::root(&document).entries()?;
    Ok(entries.iter().all(|(key, _)| ["parameters", "forbidden", "tree", "start"].contains(key)))
}

pub(crate) fn read_scenario(source: &Source) -> Read<Scenario> {
    let document = Document::parse(source)?;
    let top = Field::root(&document).record(&KEYS)?;
    let base = source.folder()?;
    let folder =
        |name| Some(base.join(name)).filter(|path| path.is_dir()).ok_or("there is no such folder");
    let directory = top.read("directory", |field| field.parse(folder))?.unwrap_or(base.clone());

    let parameters = space::read(&top, Some(&base))?;
    let (goal, clock, mut reading) = objective::read(&top)?;
    let (wrapper, call) = wrapper::read(&top, !matches!(goal, Goal::Runtime { .. }))?.unzip();
    if wrapper.is_some() {
        reading = Reading { wrapper, ..Reading::default() };
    }
    let command = command::read(&top, &parameters, call, &directory)?;
    let (instances, test_instances) = read_instances(&top, &directory)?;
    if let Some(field) = top.get("instances").filter(|_| !command.uses(&Placeholder::Instance)) {
        return Err(field.error("the command has no `{instance}`; add it there"));
    }

    let seconds = |key| top.read(key, |field| field.parse(parse_seconds));
    let stated_cutoff = match reading.value {
        Some(_) if !command.uses(&Placeholder::Cutoff) && !reading.anytime => {
            seconds("cutoff")?.unwrap_or(CUTOFF_FOR_VALUES)
        }
        _ => top.required("cutoff", "10s")?.parse(parse_seconds)?,
    };
    let cutoff =
        conventions::real_cutoff(stated_cutoff, &reading, command.uses(&Placeholder::Cutoff));
    let bounds = Bounds {
        clock,
        wall_limit: seconds("wall_limit")?,
        memory_limit: top.read("memory_limit", |field| field.parse(parse_bytes))?,
        grace: seconds("grace")?.or(reading.anytime.then_some(ANYTIME_GRACE)),
    };
    Ok(Scenario {
        path: source.path.clone(),
        test_instances,
        objective: Objective { goal, cutoff },
        deterministic: top.read("deterministic", Field::truth)?.unwrap_or_else(|| {
            conventions::have_seeds(&instances[..instances.len() - test_instances])
        }),
        limits: top.read("budget", read_limits)?.unwrap_or_default(),
        seed: top.read("seed", |field| {
            field.parse(|text| text.parse().map_err(|_| "it must be a whole number, 0 or more"))
        })?,
        jobs: top.read("jobs", read_count)?.and_then(|jobs| NonZero::new(jobs as usize)),
        notices: parameters.notices_for_tuning(),
        starts: parameters.starts,
        target: Arc::new(Target {
            space: Arc::new(parameters.space),
            command,
            environment: top.read("environment", command::read_environment)?.unwrap_or_default(),
            answering: answers::read(&top, &directory, &instances)?,
            directory,
            instances,
            reading,
            cutoff,
            stated_cutoff,
            bounds,
        }),
    })
}

/// The training instances followed by the test instances, and the number of the latter.
fn read_instances(top: &Record, base: &Path) -> Read<(Vec<Instance>, usize)> {
    let training = top.read("instances", |field| read_names(field, base))?.unwrap_or_default();
    let test = top.read("test_instances", |field| read_names(field, base))?.unwrap_or_default();
    if let Some(field) = top.get("test_instances") {
        let known: HashSet<_> =
            training.iter().map(|own| conventions::identity(base, own)).collect();
        if training.is_empty() {
            return Err(field.error("there are no `instances` to train on"));
        } else if let Some(both) =
            test.iter().find(|own| known.contains(&conventions::identity(base, own)))
        {
            let both = &both.name;
            return Err(field
                .error(format!("`{both}` is a training instance too; keep the two sets apart")));
        }
    }
    let count = test.len();
    Ok(([training, test].concat(), count))
}

fn read_names(field: &Field, base: &Path) -> Read<Vec<Instance>> {
    let named = |names: Vec<String>| names.into_iter().map(Instance::new).collect();
    let instances: Vec<_> = if field.is_map() {
        match field.record(&["names", "list"])?.exactly_one(&["names", "list"])? {
            ("names", names) => names.items().iter().map(read_instance).collect::<Read<_>>()?,
            (_, list) => instance_list::read(&base.join(list.text()?), base, None)?,
        }
    } else if field.is_list() {
        let found = |item: &Field| item.parse(|source| instances::matching(base, source));
        named(field.items().iter().map(found).collect::<Read<Vec<_>>>()?.concat())
    } else {
        named(field.parse(|source| instances::expand(base, source))?)
    };
    if instances.is_empty() { Err(field.error("the list is empty")) } else { Ok(instances) }
}

fn read_instance(field: &Field) -> Read<Instance> {
    if !field.is_map() {
        return field.text().map(Instance::new);
    }
    let entry = field.record(&["name", "seed", "specifics"])?;
    Ok(Instance {
        name: entry.required("name", "a.cnf")?.text()?.into(),
        specifics: entry.read("specifics", Field::text)?.unwrap_or_default().into(),
        seed: entry.read("seed", Field::integer)?,
    })
}

fn read_count(field: &Field) -> Read<u64> {
    let count = u64::try_from(field.integer()?).ok().filter(|&count| count > 0);
    field.check(count.ok_or("it must be 1 or more"))
}

fn read_limits(field: &Field) -> Read<Limits> {
    if !field.is_map() {
        return field.parse(parse_seconds).map(Limits::solver_seconds);
    }
    let budget = field.record(&["solver_time", "time", "runs"])?;
    Ok(Limits {
        solver_seconds: budget.read("solver_time", |field| field.parse(parse_seconds))?,
        wall_seconds: budget.read("time", |field| field.parse(parse_seconds))?,
        runs: budget.read("runs", read_count)?,
    })
}
