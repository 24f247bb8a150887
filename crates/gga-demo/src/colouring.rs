//! Small-world graph colouring (SW-GCP): a ring lattice with a few edges moved at random.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Cnf;

/// The graphs of the GGA paper's experiments have ten neighbours a vertex and six colours.
const NEIGHBOURS: usize = 10;
const COLOURS: usize = 6;
const MOVED_SHARE: f64 = 1.0 / 128.0;

type Edge = (usize, usize);

/// The ring lattice itself, of at least 12 vertices.
pub fn lattice(vertices: usize) -> Cnf {
    encode(vertices, ring(vertices))
}

/// A formula like those of the paper. About half of them are satisfiable.
pub fn small_world(vertices: usize, seed: u64) -> Cnf {
    rewire(vertices, seed, |_| true)
}

/// A formula that is satisfiable: the colours go round the ring in turn, and no moved edge joins
/// two vertices of one colour. The number of vertices is rounded up to whole turns.
pub fn planted(vertices: usize, seed: u64) -> Cnf {
    rewire(vertices.next_multiple_of(COLOURS), seed, |(a, b)| a % COLOURS != b % COLOURS)
}

fn ring(vertices: usize) -> BTreeSet<Edge> {
    let edges_from = |a| (1..=NEIGHBOURS / 2).map(move |step| edge(a, (a + step) % vertices));
    (0..vertices).flat_map(edges_from).collect()
}

fn edge(a: usize, b: usize) -> Edge {
    (a.min(b), a.max(b))
}

/// Swaps a share of the lattice's edges for those of a random graph of the same size.
fn rewire(vertices: usize, seed: u64, is_allowed: impl Fn(Edge) -> bool) -> Cnf {
    let (mut rng, mut edges) = (ChaCha8Rng::seed_from_u64(seed), ring(vertices));
    let mut random = BTreeSet::new();
    while random.len() < edges.len() {
        let (a, b) = (rng.random_range(0..vertices), rng.random_range(0..vertices));
        random.extend((a != b && is_allowed((a, b))).then(|| edge(a, b)));
    }
    let mut leaving: Vec<Edge> = edges.difference(&random).copied().collect();
    let mut coming: Vec<Edge> = random.difference(&edges).copied().collect();
    let moved = (MOVED_SHARE * leaving.len() as f64) as usize;
    leaving.shuffle(&mut rng);
    coming.shuffle(&mut rng);
    edges.retain(|edge| !leaving[..moved].contains(edge));
    edges.extend(&coming[..moved]);
    encode(vertices, edges)
}

fn encode(vertices: usize, edges: BTreeSet<Edge>) -> Cnf {
    let has = |vertex: usize, colour: usize| (vertex * COLOURS + colour + 1) as i32;
    let mut clauses = Vec::new();
    for vertex in 0..vertices {
        clauses.push((0..COLOURS).map(|colour| has(vertex, colour)).collect());
        for colour in 0..COLOURS {
            clauses
                .extend((0..colour).map(|other| vec![-has(vertex, other), -has(vertex, colour)]));
        }
    }
    for (a, b) in edges {
        clauses.extend((0..COLOURS).map(|colour| vec![-has(a, colour), -has(b, colour)]));
    }
    Cnf { variables: vertices * COLOURS, clauses }
}
