//! irace's `scenario.txt`. Its paths are relative to itself.

use std::path::Path;

use gga_process::{Bounds, Instance, Protocol, Reading, Wrapper, literally};
use gga_race::{Goal, Limits};

use super::parameters::{self, MOST_DIGITS, USUAL_DIGITS, parse_digits};
use super::{configurations, script};
use crate::import::draft::{Draft, NO_CUTOFF, existing, resolve, strings};
use crate::import::instance_list::name_length;
use crate::import::settings::Settings;
use crate::text::{Source, shell_words};
use crate::{Parameters, Read, Scenario, instances};

const USUAL_CALL: &str =
    "{configurationID} {instanceID} {seed} {instance} {bound} {targetRunnerArgs}";
const ACLIB_CALL: &str = "--instance {instance} --seed {seed} --config {targetRunnerArgs}";

pub(crate) fn read_parameters(source: &Source) -> Read<Parameters> {
    parameters_of(&script::settings(source)?, &source.folder()?)
}

pub(crate) fn read_scenario(source: &Source) -> Read<Scenario> {
    let settings = script::settings(source)?;
    let mut notices = settings.accept()?;
    let base = source.folder()?;
    let mut parameters = parameters_of(&settings, &base)?;
    let directory =
        settings.get("execDir").map_or(Ok(base.clone()), |value| existing(&base, value))?;

    let (bound, time) = (settings.limit("boundMax")?, settings.limit("maxTime")?);
    let usually_caps =
        time.is_some() && bound.is_some() && settings.truth("elitist")? != Some(false);
    let capping = settings.truth("capping")?.unwrap_or(usually_caps);
    if capping && bound.is_none() {
        return Err(source.error("`capping` needs `boundMax`, the most seconds for one run"));
    }
    let penalty = settings.limit("boundPar")?.unwrap_or(1.0).max(1.0);
    let aclib = settings.truth("aclib")? == Some(true);
    if aclib {
        dash_the_switches(&mut parameters).map_err(|cause| source.error(cause))?;
    }
    let cap_digits = settings.parse("boundDigits", parse_digits)?.unwrap_or(0);
    let wrapper =
        Wrapper::new(if aclib { Protocol::Smac } else { Protocol::Irace }, !capping, cap_digits);
    let wall_limit = settings.limit("targetRunnerTimeout")?;
    let training = training_instances(&settings, &base, &directory, &mut notices)?;
    let test_folder = settings.get("testInstancesDir").map(|value| value.text);
    let draft = Draft {
        command: command(&settings, &base, &directory, bound.is_some(), aclib)?,
        test: read_instances(
            &settings,
            ["testInstances", "testInstancesFile"],
            test_folder,
            &base,
            &directory,
        )?,
        goal: if capping { Goal::Runtime { penalty } } else { Goal::Minimize },
        reading: Reading { wrapper: Some(wrapper), ..Reading::default() },
        cutoff: bound.or(wall_limit).unwrap_or(NO_CUTOFF),
        bounds: Bounds { wall_limit, ..Bounds::default() },
        deterministic: settings.truth("deterministic")?.unwrap_or(false),
        limits: Limits {
            solver_seconds: time,
            wall_seconds: None,
            runs: settings.count("maxExperiments")?.or(settings.count("minExperiments")?),
        },
        seed: settings.seed("seed")?,
        // Runners that were written for one run at a time often share their scratch files.
        jobs: settings.count("parallel")?.or(Some(1)),
        parameters,
        directory,
        training,
        notices,
    };
    draft.finish(source)
}

fn parameters_of(settings: &Settings, base: &Path) -> Read<Parameters> {
    let read =
        |key| settings.get(key).map(|value| Source::read(&existing(base, value)?)).transpose();
    let file =
        read("parameterFile")?.map_or_else(|| Source::read(&base.join("parameters.txt")), Ok)?;
    let (forbidden, table) = (read("forbiddenFile")?, read("configurationsFile")?);
    let usual_digits =
        if settings.truth("aclib")? == Some(true) { MOST_DIGITS } else { USUAL_DIGITS };
    let digits = settings.parse("digits", parse_digits)?.unwrap_or(usual_digits);
    let mut declarations = parameters::declare(&file, digits)?;
    for (line, text) in forbidden.iter().flat_map(script::statements) {
        parameters::forbid(line, &text, &mut declarations)?;
    }
    let rows = table.as_ref().map(configurations::rows).transpose()?.unwrap_or_default();
    if let Some(first) = rows.first() {
        configurations::set_defaults(first, &mut declarations)?;
    }
    let mut parameters = declarations.finish(&file)?;
    let starts = rows.iter().map(|row| configurations::configuration(row, &parameters.space));
    parameters.starts = starts.collect::<Read<Vec<_>>>()?.into_iter().skip(1).collect();
    Ok(parameters)
}

/// AClib's call has `-switch value`.
fn dash_the_switches(parameters: &mut Parameters) -> Result<(), gga_process::TemplateError> {
    for writing in &mut parameters.flags {
        if let crate::parameters::Writing::Own(flag) = writing {
            let dashed = |text: &String| format!("-{text}");
            *flag = match flag.spellings() {
                Some(spellings) => flag.clone().spelt(spellings.iter().map(dashed).collect()),
                None => {
                    let switch = flag.template().concat().replace("{value}", "");
                    gga_process::Flag::arguments(&[dashed(&switch), "{value}".into()])?
                }
            };
        }
    }
    Ok(())
}

fn command(
    settings: &Settings,
    base: &Path,
    directory: &Path,
    has_bound: bool,
    aclib: bool,
) -> Read<Vec<String>> {
    // A bare name is a program on the PATH, unless the file is beside the scenario.
    let program = |name: &str| {
        let path = resolve(base, name);
        literally(&match path.strip_prefix(directory) {
            _ if !name.contains('/') && !path.exists() => name.into(),
            Ok(inside) => format!("./{}", inside.display()),
            Err(_) => path.display().to_string(),
        })
    };
    let runner =
        program(settings.get("targetRunner").map_or("./target-runner", |value| value.text));
    let launcher = settings.get("targetRunnerLauncher").map(|value| program(value.text));
    let with_cutoff = if has_bound { "--cutoff {bound} " } else { "" };
    let usual = if aclib { format!("{with_cutoff}{ACLIB_CALL}") } else { USUAL_CALL.into() };
    let own = settings.raw("targetCmdline").filter(|_| !aclib);
    let launch = settings.raw("targetRunnerLauncherArgs").filter(|_| launcher.is_some());
    let template = match (own, launch) {
        (Some(own), _) => own.text.into(),
        (None, Some(launch)) => launch.text.replace("{targetRunnerArgs}", &usual),
        (None, None) => usual,
    };
    let words = shell_words(&template).ok().filter(|_| template.contains("{targetRunnerArgs}"));
    let fault = "it needs `{targetRunnerArgs}`, and every quotation mark must be closed";
    let words = words.ok_or_else(|| {
        own.or(launch).map_or(settings.source.error(fault), |line| line.error(fault))
    })?;

    let is_placed = launcher.is_some() && template.contains("{targetRunner}");
    let mut command: Vec<String> =
        launcher.into_iter().chain((!is_placed).then(|| runner.clone())).collect();
    let ours = [
        ("{configurationID}", "{run}"),
        ("{instanceID}", "{instance_number}"),
        ("{bound}", if has_bound { "{cap}" } else { "" }),
        ("{targetRunnerArgs}", "{params}"),
        ("{targetRunner}", &runner),
    ];
    for word in words.iter().filter(|word| has_bound || *word != "{bound}") {
        command.push(
            ours.iter().fold(word.clone(), |word, (theirs, ours)| word.replace(theirs, ours)),
        );
        if word.ends_with("{instance}") {
            command.extend(strings("{extras}"));
        }
    }
    Ok(command)
}

/// irace 3 looks in `./Instances` unless it is told otherwise, and irace 4 does not.
fn training_instances(
    settings: &Settings,
    base: &Path,
    directory: &Path,
    notices: &mut Vec<String>,
) -> Read<Vec<Instance>> {
    let keys = ["instances", "trainInstancesFile"];
    let read = |folder| read_instances(settings, keys, folder, base, directory);
    let found = read(settings.get("trainInstancesDir").map(|value| value.text))?;
    let exists =
        |list: &[Instance]| list.first().is_some_and(|first| directory.join(&first.name).exists());
    if !settings.is_given("trainInstancesDir") && base.join("Instances").is_dir() && !exists(&found)
    {
        let in_folder = read(Some("Instances"))?;
        if exists(&in_folder) {
            notices.push("instances are taken from ./Instances, as in irace 3".into());
            return Ok(in_folder);
        }
    }
    if found.is_empty() {
        return Err(settings
            .source
            .error("there are no instances; set `trainInstancesDir` or `trainInstancesFile`"));
    }
    Ok(found)
}

/// The keys are those of a vector of instances and of a file that lists them.
fn read_instances(
    settings: &Settings,
    [vector, list]: [&str; 2],
    folder: Option<&str>,
    base: &Path,
    directory: &Path,
) -> Read<Vec<Instance>> {
    let folder = folder.map(|folder| resolve(base, folder));
    let instance = |row: &str| {
        let words: Vec<&str> = row.split_whitespace().collect();
        let place = |name: &str| {
            folder.as_ref().map_or(name.into(), |folder| instances::below(directory, folder, name))
        };
        let named =
            name_length(&words, |name| directory.join(place(name)).exists()).min(words.len());
        // The shell that irace hands the line to takes the quotes off a name.
        match shlex::split(row).filter(|_| row.starts_with(['"', '\''])).as_deref() {
            Some([name, rest @ ..]) => {
                Instance { specifics: gga_process::shell_line(rest), ..Instance::new(place(name)) }
            }
            _ => Instance {
                specifics: words[named..].join(" "),
                ..Instance::new(place(&words[..named].join(" ")))
            },
        }
    };
    if let Some(vector) = settings.raw(vector) {
        Ok(vector.text.lines().map(instance).collect())
    } else if let Some(value) = settings.get(list) {
        let source = Source::read(&existing(base, value)?)?;
        let listed: Vec<_> = source.statements().map(|line| instance(line.text)).collect();
        if listed.is_empty() { Err(source.error("it lists no instances")) } else { Ok(listed) }
    } else if let Some(folder) = &folder {
        let names = instances::matching(directory, &folder.to_string_lossy());
        Ok(names
            .map_err(|cause| settings.source.error(cause))?
            .into_iter()
            .map(Instance::new)
            .collect())
    } else {
        Ok(Vec::new())
    }
}
