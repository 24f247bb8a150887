//! Uses only the tree and the operators, with a judge of your own. The argument is the number of
//! parameters.

use gga_genetic::{Breeding, Individual, Population};
use gga_space::{Configuration, Definition, Domain, Parameter, Space, Tree};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// Lowest where the two values of each pair add up to 1.5.
fn cost(configuration: &Configuration) -> f64 {
    let values: Vec<f64> = configuration.genes().flatten().collect();
    values.chunks(2).map(|pair| (pair.iter().sum::<f64>() - 1.5).abs()).sum()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size: usize = std::env::args().nth(1).map_or(Ok(10), |text| text.parse())?;
    let pairs: Vec<_> = (0..size / 2).map(|n| [format!("a{n}"), format!("b{n}")]).collect();
    let parameters =
        pairs.iter().flatten().map(|name| Parameter::new(name, Domain::real(0.0, 1.0)));
    // The tree says that the two of a pair belong together, and that the pairs are independent.
    let tree = Tree::And(pairs.iter().map(|[a, b]| Tree::above(a, Tree::leaf(b))).collect());
    let (parameters, forbidden) = (parameters.collect(), Vec::new());
    let space = Space::new(Definition { parameters, forbidden, tree: Some(tree) })?;

    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut population = Population::new((0..100).map(|_| space.sample(rng).into()).collect(), 3);
    let mut winners: Vec<Individual> = Vec::new();
    for _generation in 0..50 {
        // Race, mate and mutate, age.
        winners = population.competitive().cloned().collect();
        winners.sort_by(|a, b| cost(&a.configuration).total_cmp(&cost(&b.configuration)));
        winners.truncate(5);
        let children = population.mate(&winners, &space, &Breeding::default(), rng);
        population.age(children);
    }
    let [default, best] = [space.default_configuration(), &winners[0].configuration].map(cost);
    println!("default {default:.3} best {best:.3}");
    Ok(())
}
