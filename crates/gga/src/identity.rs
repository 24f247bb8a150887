//! Fingerprints of everything that must stay the same for old runs to count.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hasher;
use std::io::Read;
use std::path::{Path, PathBuf};

use gga_process::{AnswerSource, Clock, Target};
use gga_race::Goal;
use gga_scenario::Scenario;
use gga_space::Tree;
use twox_hash::XxHash64;

use crate::Error;

/// An instance is known by its length and this much of its start, as there may be gigabytes.
const INSTANCE_SAMPLE: u64 = 64 << 10;
const PROGRAM_SAMPLE: u64 = 256 << 20;

/// Each part's name, as an error message says it, and its fingerprint.
pub(crate) type Identity = BTreeMap<String, String>;

/// Journals outlive versions, so each part is hashed from the scenario's own words and numbers,
/// never from the way in which some type happens to print.
pub(crate) fn of(scenario: &Scenario) -> Result<Identity, Error> {
    let target = &scenario.target;
    let parts = [
        ("solver", solver(target)?),
        ("command", command(target)),
        ("parameters", parameters(target)),
        ("instances", instances(scenario)),
        ("objective", objective(scenario)),
        ("answers", answers(target)?),
    ];
    Ok(parts
        .into_iter()
        .map(|(name, print)| (name.into(), format!("{:016x}", print.0.finish())))
        .collect())
}

/// The names of the parts that differ.
pub(crate) fn changes(earlier: &Identity, now: &Identity) -> Vec<String> {
    now.iter()
        .filter(|(name, print)| earlier.get(*name) != Some(print))
        .map(|(name, _)| name.clone())
        .collect()
}

#[derive(Default)]
struct Fingerprint(XxHash64);

impl Fingerprint {
    fn add(&mut self, parts: impl IntoIterator<Item = impl ToString>) {
        for part in parts {
            self.0.write(part.to_string().as_bytes());
            self.0.write(&[0]);
        }
        self.0.write(&[1]);
    }

    /// Adds nothing for what is no file: an instance may be just a name.
    fn add_file(&mut self, path: &Path, sample: u64) {
        let Some(length) =
            path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len())
        else {
            return;
        };
        self.add([length]);
        let Ok(mut file) = File::open(path).map(|file| file.take(sample)) else { return };
        let mut chunk = [0; 1 << 16];
        while let Ok(read @ 1..) = file.read(&mut chunk) {
            self.0.write(&chunk[..read]);
        }
    }
}

/// The program, and the files that its command names, such as a script.
fn solver(target: &Target) -> Result<Fingerprint, Error> {
    let mut print = Fingerprint::default();
    let template = target.command.template();
    // A script for a shell names its files as words of its own.
    let in_script = template
        .iter()
        .filter(|_| target.command.has_script())
        .flat_map(|word| word.split([' ', ';', '"', '\'']));
    let is_program = |word: &&str| {
        is_code(word) || which::which_in(word, None::<&str>, &target.directory).is_ok()
    };
    let is_source = |word: &&String| !is_output(template, word);
    let arguments = template
        .iter()
        .skip(1)
        .filter(is_source)
        .map(String::as_str)
        .chain(in_script.filter(is_program));
    let program = program(template, target)?;
    for path in program.into_iter().chain(arguments.map(|word| target.directory.join(word))) {
        print.add_file(&path, PROGRAM_SAMPLE);
    }
    Ok(print)
}

/// A file that follows an option may be one that the solver writes, as in `--log run.log`.
fn is_output(words: &[String], word: &String) -> bool {
    let follows_option = words.windows(2).any(|pair| pair[0].starts_with('-') && pair[1] == *word);
    let follows_instance =
        words.iter().take_while(|w| *w != word).any(|w| w.contains("{instance}"));
    (follows_option || follows_instance) && !is_code(word)
}

/// Whether a file of this name is a part of a solver.
pub(crate) fn is_code(word: &str) -> bool {
    let extension = Path::new(word).extension().and_then(|extension| extension.to_str());
    ["jar", "py", "sh", "rb", "pl", "js", "jl", "R"].map(Some).contains(&extension)
}

/// Where a command's program is, unless a parameter chooses it.
fn program(template: &[String], target: &Target) -> Result<Option<PathBuf>, Error> {
    let Some(program) = template.first().filter(|word| !word.contains('{')) else {
        return Ok(None);
    };
    let own_path =
        target.environment.iter().find(|(name, _)| name == "PATH").map(|(_, value)| value.into());
    which::which_in(program, own_path.or(std::env::var_os("PATH")), &target.directory)
        .map(Some)
        .map_err(|_| {
            let advice = if !program.contains('/') {
                "it is not on the PATH; install it, or give its path"
            } else if target.directory.join(program).is_file() {
                "it is not executable; use `chmod +x`, or put its interpreter in front"
            } else {
                "there is no such file; paths are relative to the scenario"
            };
            Error::NoProgram {
                program: program.clone(),
                directory: target.directory.clone(),
                advice,
            }
        })
}

fn command(target: &Target) -> Fingerprint {
    let mut print = Fingerprint::default();
    print.add(target.environment.iter().flat_map(|(name, value)| [name, value]));
    print.add(target.command.wording());
    print
}

fn parameters(target: &Target) -> Fingerprint {
    let mut print = Fingerprint::default();
    for (index, parameter) in target.space.parameters().iter().enumerate() {
        let (low, high) = parameter.domain.bounds();
        print.add([&parameter.name]);
        print.add([low, high, parameter.domain.gene_at(0.37)]);
        print.add(parameter.domain.choices().unwrap_or_default());
        print.add(parameter.default);
        print.add(&parameter.condition);
        print.add([target.space.is_conditional(index)]);
        if let Some(restriction) = target.space.restriction(index) {
            print.add(restriction.digits);
            print.add(&restriction.at_least);
            print.add(&restriction.at_most);
        }
    }
    print.add(&target.space.definition().forbidden);
    // A tree's branches decide what is active. The rest of its shape only guides the search.
    let mut pending: Vec<&Tree> = target.space.definition().tree.iter().collect();
    while let Some(tree) = pending.pop() {
        match tree {
            Tree::And(parts) => pending.extend(parts),
            Tree::Parameter(name, branches) => {
                if target
                    .space
                    .position(name)
                    .is_some_and(|index| target.space.has_condition(index))
                {
                    print.add([name]);
                }
                for branch in branches {
                    branch
                        .values
                        .iter()
                        .for_each(|values| print.add([name].into_iter().chain(values)));
                    pending.push(&branch.tree);
                }
            }
        }
    }
    print
}

fn instances(scenario: &Scenario) -> Fingerprint {
    let mut print = Fingerprint::default();
    print.add([scenario.test_instances]);
    for instance in &scenario.target.instances {
        print.add([&instance.name, &instance.specifics]);
        print.add(instance.seed);
        print.add_file(&scenario.target.directory.join(&instance.name), INSTANCE_SAMPLE);
    }
    print
}

/// What the runs' answers were judged by. The checker's program is only looked for, as a missing
/// one would otherwise be noticed after the first run.
fn answers(target: &Target) -> Result<Fingerprint, Error> {
    let (answering, mut print) = (&target.answering, Fingerprint::default());
    match &answering.source {
        AnswerSource::Usual => {}
        AnswerSource::Nowhere => print.add([""; 0]),
        AnswerSource::Pattern(pattern) => print.add([pattern]),
        AnswerSource::ExitCodes(meanings) => {
            print.add(meanings.iter().flat_map(|(code, text)| [code.to_string(), text.clone()]))
        }
    }
    print.add([answering.tolerance]);
    print.add(answering.known.iter().flat_map(|(name, answer)| [name, answer]));
    if let Some(checker) = &answering.checker {
        program(checker.template(), target)?;
        print.add(checker.template());
    }
    Ok(print)
}

fn objective(scenario: &Scenario) -> Fingerprint {
    let (target, mut print) = (&scenario.target, Fingerprint::default());
    print.add([match scenario.objective.goal {
        Goal::Runtime { penalty } => format!("par{penalty}"),
        Goal::Minimize => "minimize".into(),
        Goal::Maximize => "maximize".into(),
    }]);
    print.add([scenario.objective.cutoff]);
    print.add([scenario.deterministic, target.reading.anytime, target.bounds.clock == Clock::Cpu]);
    print.add(target.bounds.memory_limit);
    print.add(&target.reading.exit_codes);
    print.add(&target.reading.solved);
    print.add(&target.reading.failed);
    print.add(&target.reading.value);
    print.add(target.reading.wrapper.as_ref().map(|wrapper| wrapper.protocol.name()));
    print
}
