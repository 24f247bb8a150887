//! The encoding of one parameter, in which any function of it is a short coefficient vector.

use gga_space::Domain;
use nalgebra::DMatrix;

/// An ordered parameter's function is linear between this many knots.
const KNOT_COUNT: usize = 25;
/// A term costs the cube of its size, so further categories share the first ones' coefficients.
const MAX_CATEGORIES: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Basis {
    /// The number of knots or categories.
    value_count: usize,
    pub is_ordered: bool,
}

/// A value as an interpolation between two adjacent coefficients.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Cell {
    pub index: u32,
    /// The weight of the coefficient at `index + 1`.
    pub fraction: f32,
}

impl Cell {
    /// The distance between two values of an ordered parameter, in knots.
    pub fn get_distance(self, other: Self) -> f32 {
        (self.index as f32 + self.fraction - other.index as f32 - other.fraction).abs()
    }

    /// `coefficients` ends with two zeros, which are the cell of an inactive parameter.
    #[inline]
    pub fn interpolate(self, coefficients: &[f32]) -> f32 {
        let index = self.index as usize;
        coefficients[index] + self.fraction * (coefficients[index + 1] - coefficients[index])
    }
}

impl Basis {
    pub fn new(domain: &Domain) -> Self {
        let count = domain.count().map_or(usize::MAX, |count| count as usize);
        let is_ordered = domain.is_ordered() && count > 2;
        Self { value_count: if is_ordered { count.min(KNOT_COUNT) } else { count }, is_ordered }
    }

    /// The number of coefficients.
    pub fn size(&self) -> usize {
        self.value_count.min(MAX_CATEGORIES)
    }

    pub fn encode(&self, domain: &Domain, gene: Option<f64>) -> Cell {
        let Some(gene) = gene else { return Cell { index: self.size() as u32, fraction: 0.0 } };
        let scaled = domain.position(gene) * (self.value_count - 1) as f64;
        if self.is_ordered {
            let index = (scaled as usize).min(self.value_count - 2);
            Cell { index: index as u32, fraction: (scaled - index as f64) as f32 }
        } else {
            Cell { index: (scaled.round() as usize % MAX_CATEGORIES) as u32, fraction: 0.0 }
        }
    }

    /// The position of each knot or category, from 0 to 1.
    pub fn iter_positions(&self) -> impl Iterator<Item = f64> {
        (0..self.value_count).map(|index| self.get_position(index))
    }

    pub fn get_position(&self, index: usize) -> f64 {
        index as f64 / (self.value_count - 1).max(1) as f64
    }

    /// A square root of the prior covariance: the identity for categories, and the leading `rank`
    /// eigenvectors of a Matérn kernel for knots.
    pub fn compute_prior_factor(&self, length_scale: f64, rank: usize) -> DMatrix<f64> {
        let size = self.size();
        if !self.is_ordered {
            return DMatrix::identity(size, size);
        }
        let kernel = |a, b| {
            compute_matern_correlation(
                (self.get_position(a) - self.get_position(b)).abs() / length_scale,
            )
        };
        let eigen = DMatrix::from_fn(size, size, kernel).symmetric_eigen();
        let mut order = Vec::from_iter(0..size);
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        DMatrix::from_fn(size, rank.min(size), |row, column| {
            let column = order[column];
            eigen.eigenvectors[(row, column)] * eigen.eigenvalues[column].max(0.0).sqrt()
        })
    }
}

/// The Matérn 5/2 correlation at a distance, in length scales.
fn compute_matern_correlation(distance: f64) -> f64 {
    let x = 5f64.sqrt() * distance;
    (1.0 + x + x * x / 3.0) * (-x).exp()
}
