//! Finds the values that cause a wrong answer: it takes back ever smaller parts of the
//! configuration's changes, on the same case, for as long as the answer stays wrong.

use gga_race::Run;
use gga_space::{Configuration, Space};

use super::dossier::{Dossier, Errand};
use crate::culprits::Culprit;

#[derive(Default)]
pub(super) struct Inquiry {
    /// The positions of the wrong runs that nothing explains yet.
    pub open: Vec<usize>,
    pub culprits: Vec<Culprit>,
}

impl Dossier {
    /// Names the culprits that the runs so far prove, and returns the next run that is needed.
    pub(super) fn inquire(&mut self) -> Option<Errand> {
        if self.ledger.is_disqualified(self.default()) {
            // Then no change is needed for a wrong answer.
            self.inquiry = Inquiry::default();
        }
        loop {
            let run = |position: &usize| &self.ledger.runs()[*position];
            let changes = |run: &Run| differences(&run.job.configuration, &self.space);
            // Only where the default is right can a change be to blame.
            let promising = self.inquiry.open.iter().map(run).filter(|run| {
                self.attempt(self.default(), run.job.case).unwrap_or(self.default_is_worth_asking())
            });
            let simplest = promising.min_by_key(|run| changes(run).len())?;
            let (changed, case) = (changes(simplest), simplest.job.case);
            let probe = simplifications(&simplest.job.configuration, &changed, &self.space)
                .find(|simpler| self.attempt(simpler, case).is_none());
            if let Some(errand) = self.call_the_default(case).or(probe.map(|own| (own, case))) {
                return Some(errand);
            }
            let culprit = Culprit::like(&simplest.job.configuration, &changed, &self.space);
            let Inquiry { open, culprits } = &mut self.inquiry;
            open.retain(|&own| !culprit.covers(&self.ledger.runs()[own].job.configuration));
            culprits.retain(|earlier| !culprit.includes(earlier));
            culprits.push(culprit);
        }
    }
}

/// The active parameters of a configuration that are not at their defaults.
pub(crate) fn differences(configuration: &Configuration, space: &Space) -> Vec<usize> {
    let differs = |&index: &usize| {
        let default =
            space.default_configuration().gene(index).or(space.parameters()[index].default);
        configuration.gene(index).is_some_and(|gene| Some(gene) != default)
    };
    (0..space.parameters().len()).filter(differs).collect()
}

/// The configuration without each half of its changes, then without each quarter, and so on.
fn simplifications(
    configuration: &Configuration,
    changed: &[usize],
    space: &Space,
) -> impl Iterator<Item = Configuration> {
    let halved = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
    let sizes = std::iter::successors(halved(&changed.len()), halved);
    sizes.flat_map(|size| changed.chunks(size)).filter_map(|undone| {
        let kept = |(index, gene): (usize, Option<f64>)| gene.filter(|_| !undone.contains(&index));
        space.with_genes(configuration.genes().enumerate().map(kept))
    })
}
