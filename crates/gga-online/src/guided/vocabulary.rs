//! The values that may be proposed, and the features by which the model knows them.

use std::array::from_fn;
use std::f64::consts::PI;

use gga_space::{Configuration, Domain, Genome, Space};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::belief::{Vector, WIDTH, add_scaled, dot, padded};

/// An ordered domain is cut into so many steps on its own scale.
const STEPS: u32 = 32;
/// The waves reach this far beyond both ends of a range, so that a cost may slope there.
const MARGIN: f64 = 0.08;
/// Waves faster than this are expected to be weak, by this power of their frequency.
const KNEE: f64 = 2.0;
const SMOOTHNESS: f64 = 2.5;
/// How much a number is expected to matter, beside a choice.
const AMPLITUDE: f64 = 1.1;

/// Weights, or a configuration's features: a vector for each block, the shared one last.
pub(super) type Blocks = Vec<Vector>;

/// One value of one parameter.
#[derive(Debug, Clone)]
struct Word {
    gene: f64,
    /// The block of weights that `features` belong to.
    block: usize,
    features: Vector,
    /// Its features in the shared block: whether it is another choice than the start's, how far it
    /// is from the start's number, and how much nearer than that to an end of its range.
    traits: Vector,
}

/// Weights come in blocks that are learnt as if independent: one for each ordered parameter, one
/// for every few choices of the others, and one that all share. The shared block learns within a
/// few races whether changes tend to hurt, which no single parameter could show so soon.
#[derive(Debug, Clone)]
pub(crate) struct Vocabulary {
    /// By parameter, in the order of their genes.
    words: Vec<Vec<Word>>,
    /// The number of weights in each block but the shared one.
    pub(super) sizes: Vec<usize>,
    /// The parameters on which others' conditions hang.
    deciders: Vec<usize>,
    /// The start, or else the default: allowed in any case.
    home: Genome,
}

impl Vocabulary {
    pub fn new(space: &Space, start: Option<&Configuration>) -> Self {
        let home = space.genome_with(start.iter().flat_map(|start| start.genes()));
        let mut home_genes = vec![0.0; space.parameters().len()];
        let mut deciders = Vec::new();
        for (node, &gene) in space.nodes().iter().zip(&home.0) {
            let Some(parameter) = node.parameter else { continue };
            home_genes[parameter] = gene;
            if space.is_conditional(parameter) {
                let above = std::iter::successors(node.parent, |&n| space.nodes()[n].parent);
                deciders.extend(above.filter_map(|n| space.nodes()[n].parameter));
            }
        }
        deciders.sort_unstable();
        deciders.dedup();

        let (mut words, mut sizes) = (Vec::new(), Vec::new());
        let warmth = f64::from(start.is_some());
        for (parameter, home_gene) in space.parameters().iter().zip(home_genes) {
            if parameter.domain.is_ordered() {
                words.push(numbers(&parameter.domain, home_gene, warmth, sizes.len()));
                sizes.push(WIDTH);
            } else {
                let own = choices(&parameter.domain, home_gene, warmth, sizes.len());
                sizes.extend(own.chunks(WIDTH).map(<[_]>::len));
                words.push(own);
            }
        }
        Self { words, sizes, deciders, home }
    }

    /// A configuration's features, by block.
    pub(super) fn describe(&self, configuration: &Configuration) -> Blocks {
        let mut features = vec![Vector::default(); self.sizes.len() + 1];
        for word in configuration.genes().enumerate().filter_map(|(own, gene)| self.word(own, gene))
        {
            features[word.block] = word.features;
            add_scaled(&mut features[self.sizes.len()], 1.0, &word.traits);
        }
        features
    }

    /// A cheap allowed configuration under these weights; the cheapest, unless conditions or
    /// forbidden clauses tie several parameters together.
    pub(super) fn cheapest(&self, space: &Space, weights: &Blocks) -> Configuration {
        let price = |word: &Word| {
            dot(&word.features, &weights[word.block])
                + dot(&word.traits, &weights[self.sizes.len()])
        };
        let best_gene = |words: &Vec<Word>| {
            let priced = words.iter().map(|word| (word.gene, price(word)));
            priced.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(gene, _)| gene)
        };
        let wanted = space.genome_with(self.words.iter().map(best_gene));
        let (mut genome, mut best) = match space.express(&wanted) {
            Ok(configuration) => (wanted, configuration),
            Err(_) => {
                // The weights decide which genes give way, so that the same ones do not always.
                let seed = dot(&weights[0], &[1.0; WIDTH]).to_bits();
                space.approach(&self.home, &wanted, &mut ChaCha8Rng::seed_from_u64(seed))
            }
        };
        let price_of = |parameter, gene: Option<f64>| self.word(parameter, gene).map_or(0.0, price);
        for &decider in &self.deciders {
            let gain = |word: &Word| {
                let changes = space.changes((&genome, &best), decider, word.gene)?;
                let gain = |&(own, gene): &_| price_of(own, best.gene(own)) - price_of(own, gene);
                Some((word.gene, changes.iter().map(gain).sum::<f64>()))
            };
            let gains = self.words[decider].iter().filter_map(gain).filter(|(_, gain)| *gain > 0.0);
            if let Some((gene, _)) = gains.reduce(|a, b| if b.1 > a.1 { b } else { a }) {
                space.set(&mut genome, decider, gene);
                best = space.express(&genome).unwrap_or(best);
            }
        }
        best
    }

    /// The word for a parameter's gene, if it is active.
    fn word(&self, parameter: usize, gene: Option<f64>) -> Option<&Word> {
        let (words, gene) = (&self.words[parameter], gene?);
        words.get(words.partition_point(|word| word.gene < gene)).or(words.last())
    }
}

fn choices(domain: &Domain, home: f64, warmth: f64, first_block: usize) -> Vec<Word> {
    let word = |choice: usize| Word {
        gene: choice as f64,
        block: first_block + choice / WIDTH,
        features: from_fn(|index| f64::from(index == choice % WIDTH)),
        traits: padded(&[warmth * f64::from(choice as f64 != home)]),
    };
    (0..=domain.bounds().1 as usize).map(word).collect()
}

fn numbers(domain: &Domain, home: f64, warmth: f64, block: usize) -> Vec<Word> {
    let steps = (0..=STEPS).map(|step| domain.gene_at(f64::from(step) / f64::from(STEPS)));
    let mut genes: Vec<f64> = steps.chain([home]).collect();
    genes.sort_by(f64::total_cmp);
    genes.dedup();
    let extremity = |position: f64| (2.0 * position - 1.0).powi(2);
    let word = |gene: f64| {
        let (position, start) = (domain.position(gene), domain.position(home));
        let distance = warmth * 2.0 * (position - start).abs();
        let traits = padded(&[0.0, distance, extremity(position) - extremity(start)]);
        Word { gene, block, features: waves(position), traits }
    };
    genes.into_iter().map(word).collect()
}

/// Cosines of rising frequency and falling height, whose weighted sum is a smooth curve.
fn waves(position: f64) -> Vector {
    let frequency = |index: usize| (index + 1) as f64;
    let heights: Vector =
        from_fn(|i| (1.0 + (frequency(i) / KNEE).powi(2)).powf(-SMOOTHNESS / 2.0));
    let scale = AMPLITUDE / dot(&heights, &heights).sqrt();
    let phase = PI * (position + MARGIN) / (1.0 + 2.0 * MARGIN);
    from_fn(|i| scale * heights[i] * (frequency(i) * phase).cos())
}
