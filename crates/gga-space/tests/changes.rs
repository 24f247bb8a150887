//! Shortcuts give what expressing a whole genome gives.

use gga_space::{Branch, Definition, Domain, Expr, Parameter, Restriction, Space, Tree};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn expression(text: &str) -> Expr {
    text.parse().unwrap()
}

fn definition() -> Definition {
    let branch = |values: &[&str], name: &str| Branch {
        values: Some(values.iter().map(|&value| value.into()).collect()),
        tree: Tree::leaf(name),
    };
    Definition {
        parameters: vec![
            Parameter::new("deep", Domain::integer(0, 5)).when(expression("on and x < 8")),
            Parameter::new("mode", Domain::categorical(["a", "b", "c", "1"])),
            Parameter::new("on", Domain::Switch),
            Parameter::new("x", Domain::integer(0, 10)),
            Parameter::new("y", Domain::real(0.0, 10.0)),
        ],
        forbidden: vec![expression("deep == 3 and y > 7"), expression("mode == c and x == 2")],
        tree: Some(Tree::Parameter(
            "mode".into(),
            vec![branch(&["a", "1"], "on"), branch(&["b"], "on")],
        )),
    }
}

#[test]
fn the_changes_are_those_of_the_whole() {
    let bounds = Restriction {
        digits: Some(1),
        at_least: Some(expression("x")),
        at_most: Some(expression("deep + 6")),
    };
    let space = Space::restricted(definition(), [("y".into(), bounds)]).unwrap();
    let (rng, mut sizes) = (&mut ChaCha8Rng::seed_from_u64(1), [0; 6]);
    for _ in 0..5000 {
        let ((mut genome, from), parameter) = (space.sample(rng), rng.random_range(0..5));
        let gene = space.parameters()[parameter].domain.sample(rng);
        let mut changes = space.changes((&genome, &from), parameter, gene);
        changes.iter_mut().for_each(|all| all.sort_by_key(|change| change.0));
        sizes[changes.as_ref().map_or(5, Vec::len)] += 1;

        space.set(&mut genome, parameter, gene);
        let differs = |&(index, gene): &(usize, Option<f64>)| from.gene(index) != gene;
        let whole = space.express(&genome).ok();
        assert_eq!(changes, whole.map(|to| to.genes().enumerate().filter(differs).collect()));
    }
    assert!(!sizes.contains(&0), "{sizes:?}");
}

#[test]
fn branches_can_be_written_as_conditions() {
    let space = Space::new(definition()).unwrap();
    let mut flat = Definition { tree: None, ..definition() };
    flat.parameters[2].condition =
        Some(expression(&space.branch_condition(2).unwrap().to_string()));
    assert_eq!(space.branch_condition(0), None);
    let (flat, rng) = (Space::new(flat).unwrap(), &mut ChaCha8Rng::seed_from_u64(1));
    for (_, configuration) in (0..200).map(|_| space.sample(rng)) {
        assert_eq!(flat.with_genes(configuration.genes()), Some(configuration));
    }
}
