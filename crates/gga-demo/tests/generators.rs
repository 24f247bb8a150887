//! The generators against the distributions that they stand for.

use std::collections::HashSet;

use gga_demo::auction::Auction;
use gga_demo::{Cnf, colouring};

#[test]
fn a_small_world_is_the_lattice_with_one_edge_in_128_moved() {
    let lattice = colouring::lattice(60);
    assert_eq!((lattice.variables, lattice.clauses.len()), (360, 2760));

    let lattice: HashSet<_> = colouring::lattice(300).clauses.into_iter().collect();
    for seed in 0..5 {
        let formula = colouring::small_world(300, seed);
        let new_clauses = formula.clauses.iter().filter(|clause| !lattice.contains(*clause));
        assert_eq!(new_clauses.count(), 6 * (1500 / 128));
        assert_eq!(formula.clauses.len(), lattice.len());
        assert_eq!(formula.to_string().parse::<Cnf>().unwrap(), formula);
    }
}

#[test]
fn a_planted_formula_has_its_model() {
    let in_turn: Vec<bool> =
        (0..120 * 6).map(|variable| variable / 6 % 6 == variable % 6).collect();
    assert!((0..20).all(|seed| colouring::planted(120, seed).is_satisfied_by(&in_turn)));
    assert!(!(0..20).all(|seed| colouring::small_world(120, seed).is_satisfied_by(&in_turn)));
}

#[test]
fn the_seed_decides_the_instance() {
    let both = |seed| (colouring::planted(120, seed), Auction::regions(4, 30, seed).to_string());
    assert_eq!(both(1), both(1));
    assert!(both(1).0 != both(2).0 && both(1).1 != both(2).1);
}

/// The means of 12 instances from CATS itself, with 64 goods and 200 bids.
#[test]
fn auctions_have_the_rows_entries_and_prices_of_cats() {
    let regions: fn(u64) -> Auction = |seed| Auction::regions(8, 200, seed);
    let arbitrary: fn(u64) -> Auction = |seed| Auction::arbitrary(64, 200, seed);
    for (make, of_cats) in [(regions, [102.0, 2526.0, 775.0]), (arbitrary, [102.0, 2648.0, 857.0])]
    {
        let mut means = [0.0; 3];
        for auction in (0..24).map(make) {
            let bids = auction.bids().count();
            assert!((200..=205).contains(&bids));
            means[0] += auction.to_string().matches("<= 1").count() as f64 / 24.0;
            for (price, goods) in auction.bids() {
                means[1] += goods as f64 / 24.0;
                means[2] += price / bids as f64 / 24.0;
            }
        }
        let is_near = means.iter().zip(of_cats).all(|(own, cats)| (own / cats - 1.0).abs() < 0.12);
        assert!(is_near, "{means:?} against {of_cats:?}");
    }
}
