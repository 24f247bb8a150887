//! Crossover, mutation and the population, on seeded random trees.

use gga_genetic::{Breeding, Individual, Population};
use gga_space::{Branch, Definition, Domain, Genome, Parameter, Space, Tree};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A random definition, with what the test needs to judge a configuration without the space's help.
#[derive(Default)]
struct Sketch {
    parameters: Vec<Parameter>,
    /// For each parameter, the paths of branches of which one must be taken.
    paths: Vec<Vec<Vec<Choice>>>,
    conditions: Vec<Option<Choice>>,
    forbidden: Vec<[Choice; 2]>,
}

/// A categorical parameter and one of its values.
type Choice = (usize, usize);

impl Sketch {
    fn random(rng: &mut ChaCha8Rng) -> (Self, Space) {
        let mut sketch = Self::default();
        let tree = Tree::And((0..2).map(|_| sketch.grow(3, &[], rng)).collect());
        for _ in 0..rng.random_range(0..4) {
            // The default has the first value of each, and must stay allowed.
            let clause = sketch.any_choice(rng).zip(sketch.any_choice(rng));
            sketch.forbidden.extend(clause.filter(|(a, _)| a.1 > 0).map(<[_; 2]>::from));
        }
        let clause =
            |[a, b]: &[Choice; 2]| format!("{} and {}", test(*a), test(*b)).parse().unwrap();
        let forbidden = sketch.forbidden.iter().map(clause).collect();
        let parameters = sketch.parameters.clone();
        (sketch, Space::new(Definition { parameters, forbidden, tree: Some(tree) }).unwrap())
    }

    fn grow(&mut self, depth: usize, path: &[Choice], rng: &mut ChaCha8Rng) -> Tree {
        match if depth == 0 { 0 } else { rng.random_range(0..4) } {
            0 => Tree::leaf(self.add(any_domain(rng), vec![path.into()], rng)),
            1 => Tree::And((0..3).map(|_| self.grow(depth - 1, path, rng)).collect()),
            2 => {
                let name = self.add(any_domain(rng), vec![path.into()], rng);
                Tree::above(name, self.grow(depth - 1, path, rng))
            }
            _ => {
                let index = self.parameters.len();
                let name =
                    self.add(Domain::categorical(["v0", "v1", "v2"]), vec![path.into()], rng);
                let paths = [0, 1].map(|value| [path, &[(index, value)]].concat());
                let on_both = self.add(any_domain(rng), paths.to_vec(), rng);
                let branch = |value: usize| Branch {
                    values: Some(vec![format!("v{value}")]),
                    tree: Tree::above(&on_both, self.grow(depth - 1, &paths[value], rng)),
                };
                Tree::Parameter(name, [0, 1].map(branch).into())
            }
        }
    }

    fn add(&mut self, domain: Domain, paths: Vec<Vec<Choice>>, rng: &mut ChaCha8Rng) -> String {
        let name = format!("p{}", self.parameters.len());
        let condition = self.any_choice(rng).filter(|_| rng.random_bool(0.2));
        let when = condition.map(|choice| test(choice).parse().unwrap());
        self.parameters.push(Parameter { condition: when, ..Parameter::new(&name, domain) });
        self.paths.push(paths);
        self.conditions.push(condition);
        name
    }

    fn any_choice(&self, rng: &mut ChaCha8Rng) -> Option<Choice> {
        let is_categorical =
            |&i: &usize| matches!(self.parameters[i].domain, Domain::Categorical(_));
        let among: Vec<_> = (0..self.parameters.len()).filter(is_categorical).collect();
        let index = among.get(rng.random_range(0..among.len().max(1)))?;
        Some((*index, rng.random_range(0..3)))
    }

    fn check(&self, space: &Space, Individual { genome, configuration }: &Individual) {
        assert_eq!(space.express(genome).as_ref(), Ok(configuration));
        for (node, &gene) in space.nodes().iter().zip(&genome.0) {
            assert!(node.parameter.is_none_or(|i| self.parameters[i].domain.contains(gene)));
        }
        let holds = |&(index, value): &Choice| configuration.gene(index) == Some(value as f64);
        for (index, paths) in self.paths.iter().enumerate() {
            let is_active = paths.iter().any(|path| path.iter().all(holds))
                && self.conditions[index].iter().all(holds);
            assert_eq!(configuration.gene(index).is_some(), is_active, "p{index} of {space:?}");
        }
        assert!(!self.forbidden.iter().any(|clause| clause.iter().all(holds)));
    }
}

fn test((index, value): Choice) -> String {
    format!("p{index} == 'v{value}'")
}

fn any_domain(rng: &mut ChaCha8Rng) -> Domain {
    let low = 10f64.powi(rng.random_range(-9..4));
    match rng.random_range(0..7) {
        0 => Domain::real(-low, low * rng.random_range(0.0..3.0)),
        1 => Domain::Real { low, high: low * rng.random_range(1.0..1e6), log: true },
        2 => Domain::integer(-2, rng.random_range(-2..50)),
        3 => Domain::Integer { low: 1, high: 1 << rng.random_range(0..50), log: true },
        4 => Domain::categorical(["v0", "v1", "v2"]),
        5 => Domain::Ordinal(["low", "mid", "high"].map(String::from).into()),
        _ => Domain::Switch,
    }
}

#[test]
fn a_child_of_any_two_genomes_of_any_tree_is_valid() {
    for seed in 0..400 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (sketch, space) = Sketch::random(rng);
        let [linkage, mutation_rate, mutation_width] = rng.random();
        for breeding in [Breeding::default(), Breeding { linkage, mutation_rate, mutation_width }] {
            let mut winner = space.sample(rng).0;
            for _ in 0..10 {
                let child = breeding.child(&space, &winner, &space.sample(rng).0, rng);
                sketch.check(&space, &child);
                winner = child.genome;
            }
        }
    }
}

fn reals(names: &[&str], tree: Option<Tree>) -> Space {
    let real = |name: &&str| Parameter::new(*name, Domain::real(0.0, 100.0));
    let parameters = names.iter().map(real).collect();
    Space::new(Definition { parameters, tree, ..Definition::default() }).unwrap()
}

/// How often `a` and `b` come from one parent, if the parents differ in just those two.
fn share_inherited_together(tree: Tree) -> f64 {
    let (space, rng) = (reals(&["top", "a", "b"], Some(tree)), &mut ChaCha8Rng::seed_from_u64(1));
    let [winner, mate] = [1.0, 2.0].map(|gene| space.genome_with([None, Some(gene), Some(gene)]));
    let together = |_: &usize| {
        let child = space.express(&Breeding::default().cross(&space, &winner, &mate, rng)).unwrap();
        assert!([Some(1.0), Some(2.0)].contains(&child.gene(1)));
        child.gene(1) == child.gene(2)
    };
    (0..4000).filter(together).count() as f64 / 4000.0
}

#[test]
fn crossover_keeps_linked_genes_together_and_mixes_independent_ones() {
    let both = || Tree::And(vec![Tree::leaf("a"), Tree::leaf("b")]);
    assert!((share_inherited_together(Tree::above("a", Tree::leaf("b"))) - 0.9).abs() < 0.03);
    assert!((share_inherited_together(both()) - 0.5).abs() < 0.03);
    // A node on which the parents agree decides nothing for those below it.
    assert!((share_inherited_together(Tree::above("top", both())) - 0.5).abs() < 0.03);
}

#[test]
fn mutation_has_the_stated_rate_and_width() {
    let (space, rng) = (reals(&["x"], None), &mut ChaCha8Rng::seed_from_u64(1));
    let step = |_| {
        let mut genome: Genome = space.default_genome().clone();
        Breeding::default().mutate(&space, &mut genome, rng);
        space.express(&genome).unwrap().gene(0).unwrap() - 50.0
    };
    let steps: Vec<f64> = (0..20_000).map(step).filter(|&step| step != 0.0).collect();
    let deviation = (steps.iter().map(|step| step * step).sum::<f64>() / steps.len() as f64).sqrt();
    assert!((1850..2150).contains(&steps.len()), "{}", steps.len());
    assert!((deviation - 10.0).abs() < 0.5, "{deviation}");
}

#[test]
fn both_genders_keep_their_size_and_nobody_outlives_the_lifespan() {
    let (space, rng) = (reals(&["x"], None), &mut ChaCha8Rng::seed_from_u64(1));
    let founder = Individual::of(&space, space.default_configuration());
    let always_mutating = Breeding { mutation_rate: 1.0, ..Breeding::default() };
    for (size, lifespan) in [(2, 3), (7, 1), (30, 3), (31, 4)] {
        let mut population = Population::new(vec![founder.clone(); size], lifespan);
        for season in 1..=lifespan {
            let winners = [space.sample(rng).into()];
            population.age(population.mate(&winners, &space, &always_mutating, rng));
            assert_eq!(population.competitive().count(), size.div_ceil(2));
            assert_eq!(population.non_competitive().count(), size / 2);
            let mut all = population.competitive().chain(population.non_competitive());
            assert_eq!(all.any(|one| one.genome == founder.genome), season < lifespan);
        }
    }
}
