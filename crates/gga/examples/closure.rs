//! Tunes a closure.
use gga::space::{Domain, Parameter, Space};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let x = Parameter::new("x", Domain::real(-5.0, 5.0));
    let space = Space::of([x, Parameter::new("n", Domain::integer(1, 20))])?;
    let best = gga::minimize(&space, 300, |p| Ok(p.number("x")?.hypot(p.number("n")? - 7.0)))?;
    println!("{best}");
    Ok(())
}
