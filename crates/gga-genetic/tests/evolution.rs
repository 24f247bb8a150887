//! Who enters each race of an evolution.

use gga_genetic::{Breeding, Evolution, Population};
use gga_space::{Domain, Parameter, Space};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// The number of entrants in each race, as far as the tenth.
fn fields(generations: Option<usize>) -> Vec<usize> {
    let space = Space::of([Parameter::new("x", Domain::real(0.0, 1.0))]).unwrap();
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let founders = (0..12).map(|_| space.sample(rng).into()).collect();
    let mut evolution =
        Evolution::new(Population::new(founders, 3), Breeding::default(), generations);
    let mut fields = vec![evolution.entrants().count()];
    while fields.len() < 10 && evolution.advance(&[0], &space, rng) {
        fields.push(evolution.entrants().count());
    }
    fields
}

#[test]
fn only_the_last_race_has_both_genders() {
    assert_eq!(fields(Some(3)), [6, 6, 6, 12]);
    assert_eq!(fields(Some(0)), [12]);
    assert_eq!(fields(None), [6; 10]);
}
