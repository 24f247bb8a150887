use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A gene for each node of a space's tree, active or not. And-nodes hold 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Genome(pub Vec<f64>);

/// The active parameters' genes: in range, allowed, and cheap to clone, compare and hash.
#[derive(Debug, Clone)]
pub struct Configuration {
    /// By parameter; NaN where it is inactive.
    pub(crate) genes: Arc<[f64]>,
    digest: u64,
}

impl Configuration {
    pub(crate) fn new(genes: Vec<f64>) -> Self {
        // A hash table hashes the digest again, so it only needs to tell configurations apart.
        let mix = |digest: u64, gene: &f64| {
            (digest.rotate_left(29) ^ gene.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Self { digest: genes.iter().fold(1, mix), genes: genes.into() }
    }

    /// Its neighbour, from the changes that [`Space::changes`](crate::Space::changes) gave for it.
    pub fn changed(&self, changes: &[(usize, Option<f64>)]) -> Self {
        let mut genes = self.genes.to_vec();
        changes.iter().for_each(|&(parameter, gene)| genes[parameter] = gene.unwrap_or(f64::NAN));
        Self::new(genes)
    }

    /// The gene of the parameter at this position in the space, if it is active.
    pub fn gene(&self, parameter: usize) -> Option<f64> {
        active(self.genes[parameter])
    }

    /// Every parameter's gene, where it is active.
    pub fn genes(&self) -> impl ExactSizeIterator<Item = Option<f64>> + '_ {
        self.genes.iter().copied().map(active)
    }
}

pub(crate) fn active(gene: f64) -> Option<f64> {
    (!gene.is_nan()).then_some(gene)
}

impl PartialEq for Configuration {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
            && (Arc::ptr_eq(&self.genes, &other.genes) || self.genes().eq(other.genes()))
    }
}

impl Eq for Configuration {}

impl Hash for Configuration {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}
