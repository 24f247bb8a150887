//! A result names its files in full, so its commands are written anew when its folder has moved.

use gga_process::Target;

use crate::audit::Audit;
use crate::folder::Folder;
use crate::tuned::{configuration_of, pasteable, save_command};
use crate::{Error, Explained, Tuned, failures};

/// The result with today's paths, if they differ. `audit` has the tuning's runs.
pub(crate) fn result(
    tuned: &Tuned,
    target: &Target,
    folder: &Folder,
    audit: impl FnOnce() -> Audit,
) -> Result<Option<Tuned>, Error> {
    let Ok(chosen) = configuration_of(&target.space, &tuned.configuration) else { return Ok(None) };
    let (command, directory) = (save_command(target, &chosen, folder)?, target.directory.clone());
    if (&command, &directory) == (&tuned.command, &tuned.directory) {
        return Ok(None);
    }
    let dossier = audit().dossier;
    Ok(Some(Tuned {
        command_line: pasteable(target, &command),
        command,
        directory,
        crashes: failures::crashes(&dossier.ledger, target, folder)?,
        wrong_answers: failures::wrong_answers(
            &dossier.ledger,
            dossier.culprits(),
            target,
            folder,
        )?,
        ..tuned.clone()
    }))
}

/// What `gga explain` found, with today's paths.
pub(crate) fn explanation(
    explained: Explained,
    target: &Target,
    folder: &Folder,
) -> Result<Explained, Error> {
    let steps = explained.steps.iter().take(explained.enough.unwrap_or(0));
    let changes = steps.flat_map(|step| [&step.change].into_iter().chain(&step.with));
    let values = changes.map(|change| (change.parameter.as_str(), change.to.as_str()));
    let enough = target.space.configure(values).ok().filter(|_| explained.enough.is_some());
    let command = enough.map(|own| save_command(target, &own, folder)).transpose()?;
    Ok(Explained { command_line: command.map(|own| pasteable(target, &own)), ..explained })
}
