//! An online contest as it would go with a core for each racer, on one core.

use gga::online::{Contest, Role};
use gga::race::{Case, Job, Limits, Outcome, Simulation, Status, Usage, drive};

/// Decides the contest, and returns the seconds to its answer, or the cutoff.
///
/// The racers really run, but in turn, and each only until it is slower than the best before it.
/// Their times then go onto a simulated clock with a slot for each.
pub fn decide(
    contest: &mut Contest,
    instance: usize,
    cutoff: f64,
    mut run: impl FnMut(&Job) -> anyhow::Result<Outcome>,
) -> anyhow::Result<f64> {
    let mut racers = Vec::from_iter(contest.entries().iter().zip(0..));
    // The likeliest winner goes first, which makes the others cheap.
    racers.sort_by_key(|(entry, _)| entry.role != Role::Champion);
    let (mut outcomes, mut cap) = (vec![None; racers.len()], cutoff);
    for (entry, id) in racers {
        let case = Case { instance, seed: entry.seed, held_out: false };
        let mut outcome = run(&Job::new(id, entry.configuration.clone(), case, cap))?;
        match outcome.status {
            Status::Solved => cap = cap.min(outcome.seconds),
            Status::Capped => outcome.seconds = f64::INFINITY,
            _ => {}
        }
        outcomes[id as usize] = Some(outcome);
    }

    let (slots, mut failure) = (outcomes.len(), None);
    let mut clock = Simulation::new(slots, cutoff, |job: &Job| {
        // Only a reserve, which is called when all others have crashed, has not run yet.
        let known = outcomes.get_mut(job.id as usize).and_then(Option::take);
        known.map_or_else(|| run(job), Ok).unwrap_or_else(|error| {
            failure = Some(error);
            Outcome::crashed(0.0, "it could not be run")
        })
    });
    let (_, usage) = drive(contest, &mut clock, Limits::default(), Usage::default(), &mut ())?;
    failure.map_or(Ok(contest.winner().map_or(cutoff, |_| usage.wall_seconds.min(cutoff))), Err)
}

#[cfg(test)]
mod tests {
    use gga::online::{OnlineTuner, Settings, Strategy};
    use gga::race::Objective;
    use gga::space::{Definition, Domain, Parameter, Space};

    use super::*;

    #[test]
    fn racing_in_turn_ends_as_racing_at_once() -> anyhow::Result<()> {
        let parameters = vec![Parameter::new("x", Domain::real(0.0, 1.0))];
        let space = Space::new(Definition { parameters, ..Definition::default() })?;
        let settings =
            Settings { strategy: Strategy::Paper, ..Settings::new(Objective::par10(2.0), 6) };
        let mut tuner = OnlineTuner::new(space.into(), settings);
        let time = |job: &Job| {
            job.configuration.gene(0).unwrap_or(0.0) + (job.case.seed % 997) as f64 / 99.0
        };
        let mut unsolved = 0;
        for instance in 0..100 {
            let mut in_turn = tuner.contest(instance);
            let mut at_once = in_turn.clone();
            let seconds = decide(&mut in_turn, instance, 2.0, |job| {
                let stopped = Outcome::new(Status::stopped_at(job.cap, 2.0), job.cap);
                Ok(if time(job) <= job.cap { Outcome::solved(time(job)) } else { stopped })
            })?;
            let mut cores = Simulation::new(6, 2.0, |job: &Job| Outcome::solved(time(job)));
            drive(&mut at_once, &mut cores, Limits::default(), Usage::default(), &mut ())?;
            assert_eq!(
                in_turn.entries().iter().map(|it| &it.outcome).collect::<Vec<_>>(),
                at_once.entries().iter().map(|it| &it.outcome).collect::<Vec<_>>()
            );
            assert_eq!(seconds, at_once.answer().map_or(2.0, |answer| answer.seconds));
            unsolved += usize::from(at_once.winner().is_none());
            tuner.learn(&in_turn);
        }
        assert!((1..100).contains(&unsolved));
        Ok(())
    }
}
