//! Coordinate descent on the expected cost under one posterior sample.

use gga_space::{Configuration, Node, Parameter};

use crate::Surrogate;
use crate::basis::Cell;
use crate::dataset::Dataset;
use crate::surface::{Sample, Surface};

/// The step of the finite differences, in units of the latents.
const SLOPE_STEP: f64 = 0.2;
/// Where nearly every run times out the true slope vanishes, but a lower latent is still better.
const SLOPE_RANGE: (f64, f64) = (0.7, 3.0);
/// The relative cost of each unit by which the crash latent exceeds its threshold.
const CRASH_PENALTY: f32 = 10.0;

/// The expected cost near a reference, as a sum of two exponentials in the latents: one for
/// regular runs and one for outliers. Unlike the exact cost, it needs no sum over instances.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LocalCosts {
    log_fractions: [f32; 2],
    slopes: [f32; 2],
    coupling: f32,
}

impl LocalCosts {
    pub fn new(surrogate: &Surrogate, [cost, risk]: [f64; 2]) -> Self {
        let coupling = surrogate.mixture.coupling;
        let compute = |latents| surrogate.compute_expected_costs(&surrogate.mean, latents);
        let costs = compute([cost, risk]);
        let lowered = [
            compute([cost - SLOPE_STEP, risk + coupling * SLOPE_STEP])[0],
            compute([cost, risk - SLOPE_STEP])[1],
        ];
        let slopes = [0, 1].map(|part| (costs[part] / lowered[part]).ln() / SLOPE_STEP);
        Self {
            log_fractions: costs.map(|cost| (cost / (costs[0] + costs[1])).max(1e-6).ln() as f32),
            slopes: slopes.map(|slope| slope.clamp(SLOPE_RANGE.0, SLOPE_RANGE.1) as f32),
            coupling: coupling as f32,
        }
    }

    pub fn get_outlier_fraction(&self) -> f64 {
        self.log_fractions[1].exp().into()
    }
}

/// The cost, risk and crash latents.
type Latents = [f32; 3];

/// The local costs under one sample.
pub(crate) struct CostFunction<'a> {
    local_costs: LocalCosts,
    surfaces: [Option<&'a Surface>; 3],
    reference: Latents,
    crash_threshold: f32,
}

impl<'a> CostFunction<'a> {
    pub fn new(
        local_costs: LocalCosts,
        sample: &'a Sample,
        reference: &[Cell],
        crash_threshold: f32,
    ) -> Self {
        let surfaces = [Some(&sample.cost), Some(&sample.risk), sample.crash.as_ref()];
        let function = Self { local_costs, surfaces, reference: [0.0; 3], crash_threshold };
        Self { reference: function.get_latents(reference), ..function }
    }

    /// Raises the crash threshold so that these cells are not penalized.
    pub fn allow_crash_latent_of(&mut self, cells: &[Cell]) {
        self.crash_threshold = self.crash_threshold.max(self.get_latents(cells)[2]);
    }

    /// The logarithm of the cost, relative to the reference's.
    #[inline]
    pub fn evaluate(&self, [cost, risk, crash]: Latents) -> f32 {
        let LocalCosts { log_fractions, slopes, coupling } = self.local_costs;
        let cost = cost - self.reference[0];
        let risk = risk - self.reference[1] + coupling * cost;
        let (regular, outlier) =
            (log_fractions[0] + slopes[0] * cost, log_fractions[1] + slopes[1] * risk);
        let crash_factor = 1.0 + CRASH_PENALTY * (crash - self.crash_threshold).max(0.0);
        regular.max(outlier)
            + (crash_factor * (1.0 + (-(regular - outlier).abs().min(30.0)).exp())).ln()
    }

    fn get_latents(&self, cells: &[Cell]) -> Latents {
        self.surfaces.map(|surface| surface.map_or(f32::MIN, |it| it.evaluate(cells)))
    }

    #[inline]
    fn get_terms_of(&self, parameter: usize, cells: &[Cell]) -> Latents {
        self.surfaces
            .map(|surface| surface.map_or(0.0, |it| it.evaluate_terms_of(parameter, cells)))
    }
}

/// The values that coordinate descent tries.
pub(crate) struct Descent {
    /// For each parameter, the genes of its knots or categories and of its default.
    candidates: Vec<Vec<(f64, Cell)>>,
    /// Whether a parameter is a categorical that activates others.
    is_parent: Vec<bool>,
}

impl Descent {
    pub fn new(dataset: &Dataset) -> Self {
        let space = &dataset.space;
        let list_candidates = |(index, parameter): (usize, &Parameter)| {
            let genes =
                dataset.bases[index].iter_positions().map(|it| parameter.domain.gene_at(it));
            let mut genes = Vec::from_iter(genes.chain(parameter.default));
            genes.sort_by(f64::total_cmp);
            genes.dedup();
            genes.into_iter().map(|gene| (gene, dataset.encode_gene(index, Some(gene)))).collect()
        };
        let mut is_parent = vec![false; dataset.bases.len()];
        let get_parent = |node: &Node| space.nodes()[node.parent?].parameter;
        for parent in space.nodes().iter().filter_map(get_parent) {
            is_parent[parent] = !dataset.bases[parent].is_ordered;
        }
        Self {
            candidates: space.parameters().iter().enumerate().map(list_candidates).collect(),
            is_parent,
        }
    }

    /// Gives each parameter of `order` its best allowed value. Any but the default must gain the fraction
    /// `min_gain`. A number moves by at most the fraction `radius` of its range.
    pub fn run(
        &self,
        dataset: &Dataset,
        function: &CostFunction,
        start: &Configuration,
        order: &[usize],
        radius: f32,
        min_gain: f32,
    ) -> Configuration {
        let space = &dataset.space;
        let (mut genome, mut configuration) = (space.genome_with(start.genes()), start.clone());
        let mut cells = dataset.encode(start);
        let mut latents = function.get_latents(&cells);
        for &parameter in order {
            let (current, basis) = (cells[parameter], dataset.bases[parameter]);
            let default = dataset.encode_default(parameter);
            let get_penalty = |cell| if cell == default { 0.0 } else { min_gain };
            let is_active = configuration.gene(parameter).is_some();
            let max_distance = if is_active && basis.is_ordered {
                1.0 + radius * basis.size() as f32
            } else {
                f32::MAX
            };
            let candidates = self.candidates[parameter].iter().copied();
            let candidates = candidates
                .filter(|(_, cell)| *cell != current && cell.get_distance(current) <= max_distance);
            let genes = match is_active && self.is_parent[parameter] {
                // The parameters that it activates may outweigh its own effect.
                true => Vec::from_iter(candidates.map(|(gene, _)| gene)),
                false => {
                    let limit = if is_active {
                        function.evaluate(latents) + get_penalty(current)
                    } else {
                        f32::INFINITY
                    };
                    let candidates = candidates.map(|(gene, cell)| (gene, cell, get_penalty(cell)));
                    Vec::from_iter(find_best_gene(
                        function, &mut cells, latents, parameter, candidates, limit,
                    ))
                }
            };
            for gene in genes {
                if !is_active {
                    // The value takes effect if a later step activates the parameter.
                    space.set(&mut genome, parameter, gene);
                } else if let Some(changes) =
                    space.changes((&genome, &configuration), parameter, gene)
                {
                    let (mut changed_cells, mut changed_latents) = (cells.clone(), latents);
                    for &(index, gene) in &changes {
                        let old_terms = function.get_terms_of(index, &changed_cells);
                        changed_cells[index] = dataset.encode_gene(index, gene);
                        let new_terms = function.get_terms_of(index, &changed_cells);
                        changed_latents = replace_terms(changed_latents, old_terms, new_terms);
                    }
                    if function.evaluate(changed_latents) + get_penalty(changed_cells[parameter])
                        < function.evaluate(latents) + get_penalty(cells[parameter])
                    {
                        space.set(&mut genome, parameter, gene);
                        configuration = configuration.changed(&changes);
                        (cells, latents) = (changed_cells, changed_latents);
                    }
                }
            }
        }
        configuration
    }
}

/// Each candidate has a gene, its cell and a penalty. Returns the gene with the lowest cost below `limit`, if no other parameter changed with it.
fn find_best_gene(
    function: &CostFunction,
    cells: &mut [Cell],
    latents: Latents,
    parameter: usize,
    candidates: impl Iterator<Item = (f64, Cell, f32)>,
    mut limit: f32,
) -> Option<f64> {
    let (current, old_terms) = (cells[parameter], function.get_terms_of(parameter, cells));
    let mut best_gene = None;
    for (gene, cell, penalty) in candidates {
        cells[parameter] = cell;
        let cost = penalty
            + function.evaluate(replace_terms(
                latents,
                old_terms,
                function.get_terms_of(parameter, cells),
            ));
        if cost < limit {
            (limit, best_gene) = (cost, Some(gene));
        }
    }
    cells[parameter] = current;
    best_gene
}

#[inline]
fn replace_terms(latents: Latents, old_terms: Latents, new_terms: Latents) -> Latents {
    [0, 1, 2].map(|index| latents[index] - old_terms[index] + new_terms[index])
}
