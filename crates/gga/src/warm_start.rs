//! What an earlier tuning can teach a new one whose parameters or instances may differ.

use std::collections::HashMap;
use std::mem::discriminant;
use std::path::Path;

use gga_race::{Run, Status};
use gga_scenario::Scenario;
use gga_space::{Configuration, Space};

use crate::Error;
use crate::journal::{self, Contents, ParameterRecord, Reader};
use crate::tuned::spelling;

#[derive(Default)]
pub(crate) struct WarmStart {
    /// Its runs that the new space can express. Instances that are gone get numbers of their own.
    pub runs: Vec<Run>,
    /// Its result, if it had finished, with defaults for the values that are gone.
    pub result: Option<Configuration>,
}

impl WarmStart {
    pub fn read(folder: &Path, scenario: &Scenario) -> Result<Self, Error> {
        let refusal = |cause| Error::WarmStart { folder: folder.into(), cause };
        let reader = Reader::open(&folder.join(journal::FILE_NAME))?;
        let reader = reader.ok_or_else(|| refusal("it holds no journal"))?;
        let (header, space) = (reader.header.clone(), scenario.space());
        if discriminant(&header.objective) != discriminant(&scenario.objective.goal) {
            return Err(refusal("that tuning had another kind of objective"));
        }
        let positions: Vec<_> =
            header.parameters.iter().map(|old| space.position(&old.name)).collect();
        if positions.iter().all(Option::is_none) {
            return Err(refusal("that tuning has no parameter in common with this one"));
        }
        let Contents { mut runs, result, .. } =
            reader.contents(|genes| translate(space, &header.parameters, &positions, genes))?;

        let instances = &scenario.target.instances;
        let numbers: HashMap<&str, usize> =
            instances.iter().map(|instance| instance.name.as_str()).zip(0..).collect();
        for Run { job, outcome } in &mut runs {
            if let Some(name) = header.instances.get(job.case.instance) {
                let own_number = instances.len().max(1) + job.case.instance;
                job.case.instance = numbers.get(name.as_str()).copied().unwrap_or(own_number);
            }
            if outcome.status == Status::TimedOut {
                outcome.status = Status::stopped_at(header.cutoff, scenario.objective.cutoff);
            }
        }
        Ok(Self { runs, result: result.and_then(|done| nearest(space, &done.tuned.configuration)) })
    }
}

/// A stored configuration in the new space, unless one of its values is no longer there.
fn translate(
    space: &Space,
    old: &[ParameterRecord],
    positions: &[Option<usize>],
    genes: &[Option<f64>],
) -> Option<Configuration> {
    let mut genome = space.default_genome().clone();
    for ((old, position), gene) in old.iter().zip(positions).zip(genes) {
        if let Some((position, gene)) = position.zip(*gene) {
            space.set(
                &mut genome,
                position,
                space.parameters()[position].gene_of(&old.spelling(gene)?).ok()?,
            );
        }
    }
    space.express(&genome).ok()
}

fn nearest(
    space: &Space,
    values: &serde_json::Map<String, serde_json::Value>,
) -> Option<Configuration> {
    let gene = |parameter: &gga_space::Parameter| {
        parameter.gene_of(&spelling(values.get(&parameter.name)?)).ok()
    };
    space.with_genes(space.parameters().iter().map(gene))
}
