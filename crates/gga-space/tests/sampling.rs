//! Whatever is drawn is in range, allowed, and printed exactly.

use std::collections::HashSet;

use gga_space::{Definition, Domain, Parameter, Place, Space, SpaceError};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn space(parameters: Vec<Parameter>, forbidden: &[&str]) -> Result<Space, SpaceError> {
    let forbidden = forbidden.iter().map(|clause| clause.parse().unwrap()).collect();
    Space::new(Definition { parameters, forbidden, tree: None })
}

fn digit(name: &str) -> Parameter {
    Parameter::new(name, Domain::integer(0, 9)).with_default("0").unwrap()
}

#[test]
fn values_print_exactly_in_range_and_without_an_exponent() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for domain in [
        Domain::real(1e-5, 2e-5),
        Domain::real(-1e-3, 1e-3),
        Domain::real(0.123456789, 0.123456799),
        Domain::real(0.0, 1e22),
        Domain::Real { low: 1e-30, high: 1e30, log: true },
        Domain::integer(-3, 3),
        Domain::Integer { low: 1, high: 1 << 53, log: true },
    ] {
        let parameter = Parameter::new("x", domain.clone());
        let mut genes: Vec<f64> = (0..500).map(|_| domain.sample(rng)).collect();
        genes.extend([-1.0, 0.0, 1e-12, 0.5, 1.0 - 1e-12, 1.0, 2.0].map(|at| domain.gene_at(at)));
        for &gene in &genes {
            let text = domain.value(gene).to_string();
            assert!(!text.contains(['e', 'E']) && text != "-0", "{text}");
            assert_eq!(parameter.gene_of(&text), Ok(gene), "{domain:?}");
        }
        assert!(genes.iter().map(|gene| gene.to_bits()).collect::<HashSet<_>>().len() >= 7);
    }
}

#[test]
fn draws_are_uniform_on_the_domains_scale() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for (domain, third) in [
        (Domain::integer(1, 3), 1.0),
        (Domain::real(0.0, 3.0), 1.0),
        (Domain::Real { low: 1e-3, high: 1e3, log: true }, 0.1),
    ] {
        let below = (0..6000).filter(|_| domain.sample(rng) <= third).count();
        assert!((1850..2150).contains(&below), "{domain:?}: {below}");
    }
}

#[test]
fn no_sample_is_forbidden_and_all_that_is_allowed_is_reached() {
    let space = space(vec![digit("a"), digit("b")], &["a + b > 3"]).unwrap();
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let drawn: HashSet<_> = (0..500).map(|_| space.sample(rng).1).collect();
    assert!(drawn.iter().all(|drawn| drawn.genes().flatten().sum::<f64>() <= 3.0));
    assert_eq!(drawn.len(), 10);
    assert_eq!(drawn, space.enumerate(10).unwrap().into_iter().collect());
    assert_eq!(space.enumerate(9), None);
}

#[test]
fn allowed_points_are_found_when_one_in_100_000_is() {
    // 36 of the ten million points have a sum of 2 or less.
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let space = space(names.map(digit).into(), &[&format!("{} > 2", names.join(" + "))]).unwrap();
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let drawn: HashSet<_> = (0..300).map(|_| space.sample(rng).1).collect();
    assert!(drawn.iter().all(|drawn| drawn.genes().flatten().sum::<f64>() <= 2.0));
    assert!(drawn.len() >= 25, "{}", drawn.len());
}

#[test]
fn a_forbidden_default_names_its_clause() {
    let error = space(vec![digit("a"), digit("b")], &["a > 5", "a == b"]).unwrap_err();
    assert_eq!(error.place, Place::Forbidden(1));
    assert!(error.cause.contains("`a == b` forbids the default"), "{error}");
}

#[test]
fn a_missing_default_gets_an_allowed_stand_in_or_an_error() {
    let free = || vec![Parameter::new("a", Domain::integer(0, 9))];
    let repaired = space(free(), &["a < 9"]).unwrap();
    assert_eq!(repaired.describe(repaired.default_configuration()), "a=9");
    assert_eq!(space(free(), &["a < 10"]).unwrap_err().place, Place::Forbidden(0));
}
