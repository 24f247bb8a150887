//! Figure 1: a function whose tree has two variables on both branches of a choice.

use std::f64::consts::PI;

use gga::space::{Branch, Configuration, Definition, Domain, Parameter, Space, Tree};

use super::search::{Size, tune};

const SIZE: Size = Size { population: 100, generations: 50 };
/// The steps in which x2 and x3 are scanned for the minimum.
const STEPS: u32 = 500;

/// Tunes it, prints the result, and returns how far that is above the minimum.
pub fn show() -> anyhow::Result<f64> {
    let space = space()?;
    let value_of = |configuration: &Configuration| {
        // The term of an inactive variable is multiplied by 0.
        value([0, 1, 2, 3, 4].map(|variable| configuration.gene(variable).unwrap_or(1.0)))
    };
    let best = tune(&space, SIZE, 1, value_of)?;
    // With x1 = 1 the function is never negative, and x4 = 2 is best whatever the others are.
    let scan = || (0..=STEPS).map(|step| 0.5 + 0.5 * f64::from(step) / f64::from(STEPS));
    let values = scan().flat_map(|x2| scan().map(move |x3| value([0.0, x2, x3, 2.0, 1.0])));
    let minimum = values.fold(f64::INFINITY, f64::min);
    println!(
        "\nFigure 1's function: {} individuals and {} generations find {:.5} at {}. The minimum is {minimum:.5}.",
        SIZE.population,
        SIZE.generations,
        value_of(&best),
        space.describe(&best)
    );
    Ok(value_of(&best) - minimum)
}

fn value([x1, x2, x3, x4, x5]: [f64; 5]) -> f64 {
    (1.0 - x1) * (x2 * (PI * (x2 - x3)).sin() / x3 + (x4 - 2.0).powi(2))
        + 2.0 * x1 * ((x5 / x3 - 7.0).abs() + (x2 * x3 - 1.0).powi(2))
}

fn space() -> anyhow::Result<Space> {
    let parameters = vec![
        Parameter::new("x1", Domain::categorical(["0", "1"])).with_default("1")?,
        Parameter::new("x2", Domain::real(0.5, 1.0)),
        Parameter::new("x3", Domain::real(0.5, 1.0)),
        Parameter::new("x4", Domain::integer(1, 3)),
        Parameter::new("x5", Domain::integer(1, 3)),
    ];
    let branch = |value: &str, tree| Branch { values: Some(vec![value.into()]), tree };
    let branches = vec![
        branch("0", Tree::And(vec![Tree::above("x2", Tree::leaf("x3")), Tree::leaf("x4")])),
        branch("1", Tree::above("x3", Tree::And(vec![Tree::leaf("x2"), Tree::leaf("x5")]))),
    ];
    let tree = Some(Tree::Parameter("x1".into(), branches));
    Ok(Space::new(Definition { parameters, tree, ..Definition::default() })?)
}
