//! Tuning a Rust function, without processes or files.

use gga_offline::{OfflineTuner, Settings, Task};
use gga_race::{Goal, Limits, Objective, Outcome, Run, Tuner, Usage};
use gga_space::{Point, Space, SpaceError};

/// Why a function could not be minimised.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum MinimizeError {
    /// The function could not read a value.
    #[error(transparent)]
    Space(#[from] SpaceError),
    /// There is no best point.
    #[error("no call of the function gave a finite number")]
    NoValue,
}

/// The lowest point that the guided search finds in at most so many calls of a function.
///
/// The function must give the same for the same point. A number that is not finite says that it
/// has failed there. For noise, instances or parallel calls, drive an [`OfflineTuner`] yourself.
///
/// ```
/// use gga::space::{Domain, Parameter, Space};
///
/// let space = Space::of([Parameter::new("n", Domain::integer(0, 9))])?;
/// let best = gga::minimize(&space, 100, |point| Ok((point.number("n")? - 7.0).abs()))?;
/// assert_eq!(best.to_string(), "n=7");
/// # Ok::<(), gga::MinimizeError>(())
/// ```
pub fn minimize(
    space: &Space,
    calls: u64,
    mut function: impl FnMut(&Point) -> Result<f64, SpaceError>,
) -> Result<Point<'_>, MinimizeError> {
    let objective = Objective { goal: Goal::Minimize, cutoff: 1.0 };
    let task = Task { deterministic: true, ..Task::new(space.clone(), objective) };
    let mut tuner = OfflineTuner::new(task, Settings::new(Limits::runs(calls)));
    let (mut usage, mut lowest, mut best) = (Usage::default(), f64::INFINITY, None);
    while usage.runs < calls
        && let Some(job) = tuner.ask(&usage)
    {
        let point = space.point(&job.configuration);
        let value = function(&point)?;
        let outcome = match value.is_finite() {
            true => Outcome::valued(value, 0.0),
            false => Outcome::crashed(0.0, "it gave no finite number"),
        };
        if value.is_finite() && value < lowest {
            (lowest, best) = (value, Some(point));
        }
        usage.runs += 1;
        tuner.tell(&Run { job, outcome });
    }
    best.ok_or(MinimizeError::NoValue)
}

#[cfg(test)]
mod tests {
    use gga_space::{Domain, Parameter};

    use super::*;

    fn space() -> Space {
        let mode = Parameter::new("mode", Domain::categorical(["flat", "bowl"]));
        let x = Parameter::new("x", Domain::real(-5.0, 5.0)).when("mode == bowl".parse().unwrap());
        Space::of([mode, x]).unwrap()
    }

    #[test]
    fn it_keeps_to_its_calls_and_avoids_failures() {
        let (space, mut calls) = (space(), 0);
        let best = minimize(&space, 200, |point| {
            calls += 1;
            Ok(if point.text("mode")? == "flat" { 1.0 } else { (point.number("x")? - 2.0).sqrt() })
        });
        assert!((2.0..2.3).contains(&best.unwrap().number("x").unwrap()));
        assert!((100..=200).contains(&calls), "{calls}");
    }

    #[test]
    fn mistakes_are_errors() {
        let error = |name| minimize(&space(), 9, |point| point.number(name)).unwrap_err();
        assert!(error("modes").to_string().contains("did you mean `mode`?"));
        assert!(error("mode").to_string().contains("not a number"));
        assert!(minimize(&space(), 9, |point| point.is_on("mode").map(f64::from)).is_err());
        assert!(error("x").to_string().contains("inactive"));
        for calls in [0, 50] {
            let none = minimize(&space(), calls, |_| Ok(f64::NEG_INFINITY)).err();
            assert_eq!(none, Some(MinimizeError::NoValue));
        }
    }
}
