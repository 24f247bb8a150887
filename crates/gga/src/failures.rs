//! Sums up the runs that failed: which values go with them, and how to repeat one.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use gga_process::Target;
use gga_race::{Job, Ledger, Run, Status};
use gga_space::Configuration;

use crate::audit::differences;
use crate::culprits::{self, Culprit, Subject};
use crate::folder::Folder;
use crate::tuned::in_directory;
use crate::{Error, Failures};

pub(crate) fn crashes(
    ledger: &Ledger,
    target: &Target,
    folder: &Folder,
) -> Result<Option<Failures>, Error> {
    let has_crashed =
        |run: &&Run| matches!(run.outcome.status, Status::Crashed | Status::OutOfMemory);
    let failed: Vec<&Run> = ledger.runs().iter().filter(has_crashed).collect();
    if failed.is_empty() {
        return Ok(None);
    }
    // The instance is to blame where the default crashes too, or where nothing else ever happens.
    let ended = ledger.runs().iter().filter(|run| run.outcome.status != Status::Capped);
    let survived = ended.clone().filter(|run| !has_crashed(run));
    let mut sound: HashSet<usize> = survived.map(|run| run.job.case.instance).collect();
    let of_default =
        failed.iter().filter(|run| run.job.configuration == *target.space.default_configuration());
    // With one instance, as where there are none, only the values can make a difference.
    for run in of_default.filter(|_| target.instances.len() > 1) {
        sound.remove(&run.job.case.instance);
    }
    // Most of its runs must crash, or rare accidents would mark those that ran most often.
    let mut balances: HashMap<&Configuration, i64> = HashMap::default();
    for run in ended.filter(|run| sound.contains(&run.job.case.instance)) {
        *balances.entry(&run.job.configuration).or_default() +=
            if has_crashed(&run) { 1 } else { -1 };
    }
    let subjects: Vec<Subject> = balances.into_iter().map(|(own, sum)| (own, sum >= 0)).collect();
    let culprits = culprits::find(&subjects, &target.space);
    describe("crash", &failed, &culprits, &subjects, target, folder)
}

/// `proved` are the culprits that runs have shown; without any, they are guessed as for crashes.
pub(crate) fn wrong_answers(
    ledger: &Ledger,
    proved: &[Culprit],
    target: &Target,
    folder: &Folder,
) -> Result<Option<Failures>, Error> {
    let is_wrong = |run: &&Run| run.outcome.status == Status::Wrong;
    let failed: Vec<&Run> = ledger.runs().iter().filter(is_wrong).collect();
    if failed.is_empty() {
        return Ok(None);
    }
    let is_right = |run: &Run| match run.outcome.answer {
        Some(_) => ledger.is_confirmed(run),
        None => run.outcome.status == Status::Solved,
    };
    let judged = ledger.runs().iter().filter(|run| is_wrong(run) || is_right(run));
    let judged: HashSet<_> = judged.map(|run| &run.job.configuration).collect();
    let subjects: Vec<Subject> =
        judged.into_iter().map(|own| (own, ledger.is_disqualified(own))).collect();
    let mut culprits: Vec<_> = proved.iter().filter(|own| own.is_short()).cloned().collect();
    if culprits.is_empty() {
        culprits = culprits::find(&subjects, &target.space);
    }
    describe("wrong", &failed, &culprits, &subjects, target, folder)
}

fn describe(
    name: &str,
    failed: &[&Run],
    culprits: &[Culprit],
    subjects: &[Subject],
    target: &Target,
    folder: &Folder,
) -> Result<Option<Failures>, Error> {
    // The best example shows the first rule, and as little else as may be.
    let distraction = |run: &&&Run| {
        let own = &run.job.configuration;
        let is_beside_the_point = culprits.first().is_some_and(|culprit| !culprit.covers(own));
        (is_beside_the_point, differences(own, &target.space).len())
    };
    let Some(example) = failed.iter().min_by_key(distraction) else { return Ok(None) };
    let configurations: HashSet<_> = failed.iter().map(|run| &run.job.configuration).collect();
    Ok(Some(Failures {
        runs: failed.len(),
        configurations: configurations.len(),
        rules: culprits.iter().map(|culprit| culprit.rule(subjects, &target.space)).collect(),
        detail: example.outcome.detail.clone().unwrap_or_default(),
        reproducer: reproducer(name, &example.job, target, folder)?,
    }))
}

/// A parameter file is saved under `name`.
fn reproducer(name: &str, job: &Job, target: &Target, folder: &Folder) -> Result<String, Error> {
    let job = Job { id: 0, cap: target.cutoff, ..job.clone() };
    let invocation = target.invocation(&job, &folder.scratch());
    let mut words = invocation.argv;
    for ((passing, text), name) in invocation.files.iter().zip(target.command.file_name(name)) {
        let saved = std::path::absolute(folder.save_beside(&name, text)?);
        let saved = saved.map_err(Error::file(folder.path()))?;
        let [passing, saved] = [passing, &saved].map(|path| Path::to_string_lossy(path));
        words.iter_mut().for_each(|word| *word = word.replace(&*passing, &saved));
    }
    Ok(in_directory(target, &words))
}
