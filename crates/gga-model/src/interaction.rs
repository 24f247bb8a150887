//! A sparse Gaussian process over the most important parameters, for their interactions.

use nalgebra::DMatrix;

use crate::basis::{Basis, Cell};
use crate::dataset::Dataset;

const MAX_AXES: usize = 5;
const MAX_INDUCING_POINTS: usize = 24;
/// The length scale of the strongest parameter. Weaker ones have longer scales.
const LENGTH_SCALE: f64 = 0.3;
/// Inducing points are chosen among this many of the latest configurations.
const CANDIDATE_COUNT: usize = 400;
/// Inducing points have at least the first squared distance; beyond the second, all are equal.
const SQUARED_DISTANCE_RANGE: (f32, f32) = (0.02, 4.0);

#[derive(Debug)]
struct Axis {
    parameter: usize,
    basis: Basis,
    /// The inverse squared length scale.
    relevance: f32,
    /// The coordinate of each inducing point.
    coordinates: Vec<f32>,
}

impl Axis {
    /// An inactive parameter lies outside the range of the active values.
    fn get_coordinate(&self, cell: Cell) -> f32 {
        match self.basis.is_ordered {
            true if cell.index as usize == self.basis.size() => 1.5,
            true => (cell.index as f32 + cell.fraction) / (self.basis.size() - 1) as f32,
            false => cell.index as f32,
        }
    }

    /// Different categories are half a range apart.
    fn add_squared_distances(&self, coordinate: f32, others: &[f32], sums: &mut [f32]) {
        let limit = if self.basis.is_ordered { 1.0 } else { 0.25 };
        for (sum, other) in sums.iter_mut().zip(others) {
            *sum += self.relevance * (other - coordinate).powi(2).min(limit);
        }
    }
}

#[derive(Debug)]
pub(crate) struct Kernel {
    axes: Vec<Axis>,
    size: usize,
}

impl Kernel {
    /// `strengths` has each main effect's standard deviation, and `weights` each configuration's
    /// relevance. Each next inducing point is the relevant candidate farthest from the others.
    pub fn select(dataset: &Dataset, strengths: &[f64], weights: &[f32]) -> Option<Self> {
        let mut ranking = Vec::from_iter(0..strengths.len());
        ranking.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        let [strongest, _, ..] = ranking[..] else { return None };
        let create_axis = |&parameter: &usize| Axis {
            parameter,
            basis: dataset.bases[parameter],
            relevance: ((strengths[parameter] / strengths[strongest]).sqrt() / LENGTH_SCALE.powi(2))
                as f32,
            coordinates: Vec::new(),
        };
        let mut axes = Vec::from_iter(ranking.iter().take(MAX_AXES).map(create_axis));
        let first = weights.len().saturating_sub(CANDIDATE_COUNT);
        let candidates = Vec::from_iter(axes.iter().map(|axis| {
            let cells = &dataset.columns[axis.parameter][first..];
            Vec::from_iter(cells.iter().map(|&cell| axis.get_coordinate(cell)))
        }));
        let (weights, mut size) = (&weights[first..], 0);
        let mut gaps = vec![SQUARED_DISTANCE_RANGE.1; weights.len()];
        while size < MAX_INDUCING_POINTS {
            let get_priority = |&index: &usize| weights[index].powi(2) * gaps[index];
            let next = (0..gaps.len()).max_by(|a, b| get_priority(a).total_cmp(&get_priority(b)));
            let Some(next) = next.filter(|&next| gaps[next] > SQUARED_DISTANCE_RANGE.0) else {
                break;
            };
            let mut distances = vec![0.0; gaps.len()];
            for (axis, candidates) in axes.iter_mut().zip(&candidates) {
                axis.add_squared_distances(candidates[next], candidates, &mut distances);
                axis.coordinates.push(candidates[next]);
            }
            gaps.iter_mut().zip(distances).for_each(|(gap, distance)| *gap = gap.min(distance));
            size += 1;
        }
        (size > 0).then_some(Self { axes, size })
    }

    pub fn depends_on(&self, parameter: usize) -> bool {
        self.axes.iter().any(|axis| axis.parameter == parameter)
    }

    /// Writes a point's correlation with each inducing point. The kernel is rational quadratic.
    fn correlate(&self, get_coordinate: impl Fn(&Axis) -> f32, output: &mut [f32]) {
        output.fill(0.0);
        for axis in &self.axes {
            axis.add_squared_distances(get_coordinate(axis), &axis.coordinates, output);
        }
        output.iter_mut().for_each(|value| *value = (1.0 + *value / 4.0).powi(-2));
    }

    pub fn evaluate(&self, cells: &[Cell], coefficients: &[f32]) -> f32 {
        let mut buffer = [0.0; MAX_INDUCING_POINTS];
        let correlations = &mut buffer[..self.size];
        self.correlate(|axis| axis.get_coordinate(cells[axis.parameter]), correlations);
        correlations.iter().zip(coefficients).map(|(a, b)| a * b).sum()
    }

    /// A column for each configuration.
    pub fn compute_design(&self, dataset: &Dataset) -> DMatrix<f32> {
        let mut design = DMatrix::zeros(self.size, dataset.configurations.len());
        for (index, column) in design.as_mut_slice().chunks_exact_mut(self.size).enumerate() {
            self.correlate(
                |axis| axis.get_coordinate(dataset.columns[axis.parameter][index]),
                column,
            );
        }
        design
    }

    /// A square root of the coefficients' prior covariance, which is the inverse kernel matrix.
    pub fn compute_prior_factor(&self) -> Option<DMatrix<f64>> {
        let mut matrix = DMatrix::zeros(self.size, self.size);
        for (index, column) in matrix.as_mut_slice().chunks_exact_mut(self.size).enumerate() {
            self.correlate(|axis| axis.coordinates[index], column);
            column[index] += 0.01;
        }
        let identity = DMatrix::identity(self.size, self.size);
        matrix.cast::<f64>().cholesky()?.l().tr_solve_lower_triangular(&identity)
    }
}
