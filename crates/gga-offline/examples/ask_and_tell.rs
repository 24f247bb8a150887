//! Drives the tuner from a loop of your own. The argument is the number of parameters.

use gga_offline::{OfflineTuner, Settings, Task};
use gga_race::{Goal, Limits, Objective, Outcome, Run, Tuner, Usage};
use gga_space::{Configuration, Domain, Parameter, Space};

/// Lowest where every value is 0.2. The first parameters matter most.
fn cost(configuration: &Configuration) -> f64 {
    let values = configuration.genes().flatten().zip(1..);
    values.map(|(value, place)| (value - 0.2).abs() / f64::from(place).powi(2)).sum()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size: usize = std::env::args().nth(1).map_or(Ok(10), |text| text.parse())?;
    let parameter = |number| Parameter::new(format!("x{number}"), Domain::real(0.0, 1.0));
    let space = Space::of((0..size).map(parameter))?;
    let default = cost(space.default_configuration());

    let task = Task::new(space, Objective { goal: Goal::Minimize, cutoff: 1.0 });
    let limits = Limits::runs(500);
    let mut tuner = OfflineTuner::new(task, Settings::new(limits));

    // You may ask for several jobs before you tell, and tell in any order.
    let mut usage = Usage::default();
    while limits.share(&usage) < 1.0
        && let Some(job) = tuner.ask(&usage)
    {
        // A real solver would take `job.case.instance` and `job.case.seed`, and stop at `job.cap`.
        let noise = (job.case.seed % 100) as f64 / 2000.0;
        let outcome = Outcome::valued(cost(&job.configuration) + noise, 0.0);
        usage.runs += 1;
        tuner.tell(&Run { job, outcome });
    }
    println!("default {default:.3} best {:.3}", cost(&tuner.best()));
    Ok(())
}
