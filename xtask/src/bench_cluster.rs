//! `cargo xtask bench-cluster`: many slots against one, on the simulated clock.

use std::time::Duration;

use anyhow::Context;
use gga::offline::{OfflineTuner, Settings};
use gga::race::{CapChange, Job, Run, Simulation, Tuner, Usage, drive};
use nix::time::{ClockId, clock_gettime};

use crate::arena::{CUTOFF, FAMILIES, Family, Instance, Landscape};
use crate::support::{geometric_mean, in_parallel, median, print_table, short};

/// One slot is tried with the whole budget, half of it, a quarter and so on, down to this part.
const MOST_HALVINGS: i32 = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// The arena's families to tune
    #[arg(long, value_delimiter = ',', default_value = "cdcl26")]
    family: Vec<String>,
    /// Which landscape of each family
    #[arg(long, default_value_t = 1)]
    member: u64,
    /// Tunings for each figure
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Runs at once
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..))]
    slots: u16,
    /// The budget, as a multiple of the family's usual one
    #[arg(long, default_value_t = 10.0)]
    budget: f64,
    /// Seconds that each message takes; srun holds some back for 40 ms
    #[arg(long, default_value_t = 0.04)]
    delay: f64,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let mut columns = Vec::new();
    for name in &arguments.family {
        let family = FAMILIES.iter().find(|family| family.name == name).with_context(|| {
            format!("the families are {}", FAMILIES.map(|family| family.name).join(", "))
        })?;
        columns.push(compare(*family, &arguments));
    }
    let row = |index: usize| {
        let cells = columns.iter().map(|column| column[index].1.clone());
        std::iter::once(columns[0][index].0.into()).chain(cells).collect()
    };
    print_table(&Vec::from_iter((0..columns[0].len()).map(row)));
    Ok(())
}

/// A column of the table, with the heading of each row.
fn compare(family: Family, arguments: &Arguments) -> Vec<(&'static str, String)> {
    let (seeds, slots) = (Vec::from_iter(1..=arguments.seeds), usize::from(arguments.slots));
    let tunings = |slots, share, delay| {
        let setting = Setting { family, member: arguments.member, slots, share, delay };
        let tunings = in_parallel(&seeds, |&seed| setting.tune(seed));
        let point = Point::of(&tunings);
        let (cost, wall) = (short(point.cost), short(point.wall_seconds));
        eprintln!(
            "{}, {slots} at a time, {share} budgets: cost {cost} after {wall} s",
            family.name
        );
        (point, tunings)
    };
    let (many, on_many) = tunings(slots, arguments.budget, arguments.delay);
    let on_one = |halvings| tunings(1, arguments.budget / 2f64.powi(halvings), 0.0).0;
    let one = on_one(0);
    let speed_up = match seconds_to_reach(many.cost, one, (1..=MOST_HALVINGS).map(on_one)) {
        Some(seconds) => short(seconds / many.wall_seconds),
        None => format!("over {}", short(one.wall_seconds / many.wall_seconds)),
    };
    let typical = |figure: &dyn Fn(&Tuning) -> f64| short(median(on_many.iter().map(figure)));
    let busy = |Tuning { usage, .. }: &Tuning| usage.solver_seconds / usage.wall_seconds;
    let a_run = |seconds: f64, own: &Tuning| 1e3 * seconds / own.usage.runs as f64;
    vec![
        ("", family.name.into()),
        ("cost on one slot", short(one.cost)),
        ("cost on all slots", short(many.cost)),
        ("% of slots busy", typical(&|own| 100.0 * busy(own) / slots as f64)),
        ("speed-up to the same budget", short(one.wall_seconds / many.wall_seconds)),
        ("speed-up to the same cost", speed_up),
        ("runs a second that the slots took", typical(&|own| own.rate(own.usage.wall_seconds))),
        ("runs a second that one tuner can feed", typical(&|own| own.rate(own.cpu.total()))),
        ("CPU ms a run: choosing it", typical(&|own| a_run(own.cpu.asking, own))),
        ("CPU ms a run: learning from it", typical(&|own| a_run(own.cpu.telling, own))),
        ("CPU ms a run: the loop", typical(&|own| a_run(own.cpu.looping, own))),
    ]
}

/// Where tunings with the same settings end, as geometric means.
#[derive(Clone, Copy)]
struct Point {
    cost: f64,
    wall_seconds: f64,
}

impl Point {
    fn of(tunings: &[Tuning]) -> Self {
        let mean = |figure: fn(&Tuning) -> f64| {
            geometric_mean(&Vec::from_iter(tunings.iter().map(figure)))
        };
        Self { cost: mean(|own| own.cost), wall_seconds: mean(|own| own.usage.wall_seconds) }
    }
}

/// The time at which ever shorter tunings first miss a cost, interpolated on logarithmic scales.
/// `None` if even the longest misses it.
fn seconds_to_reach(
    cost: f64,
    longest: Point,
    shorter: impl Iterator<Item = Point>,
) -> Option<f64> {
    let mut enough = Some(longest).filter(|point| point.cost <= cost)?;
    for point in shorter {
        if point.cost > cost {
            let part = (cost / enough.cost).ln() / (point.cost / enough.cost).ln();
            return Some(
                enough.wall_seconds * (point.wall_seconds / enough.wall_seconds).powf(part),
            );
        }
        enough = point;
    }
    Some(enough.wall_seconds)
}

struct Setting {
    family: Family,
    member: u64,
    slots: usize,
    /// Of the family's budget.
    share: f64,
    delay: f64,
}

struct Tuning {
    /// Of the result, on the test instances.
    cost: f64,
    usage: Usage,
    cpu: Thinking,
}

/// Real CPU seconds, which the simulated clock does not see.
#[derive(Default)]
struct Thinking {
    asking: f64,
    telling: f64,
    looping: f64,
}

impl Thinking {
    fn total(&self) -> f64 {
        self.asking + self.telling + self.looping
    }
}

impl Tuning {
    fn rate(&self, seconds: f64) -> f64 {
        self.usage.runs as f64 / seconds
    }
}

impl Setting {
    fn tune(&self, seed: u64) -> Tuning {
        let landscape = Landscape::new(self.family, self.member);
        let limits = self.family.limits(self.share);
        let settings = Settings { slots: self.slots, seed, ..Settings::new(limits) };
        let mut timed = Timed(OfflineTuner::new(landscape.task(), settings), Thinking::default());
        let (mut solving, mut driving) = (0.0, 0.0);
        let solver = |job: &Job| {
            let instance = Instance::Training(job.case.instance as u64);
            charge(&mut solving, || landscape.run(&job.configuration, instance, job.case.seed))
        };
        let mut simulation = Simulation::new(self.slots, CUTOFF, solver).with_delay(self.delay);
        let tune = || drive(&mut timed, &mut simulation, limits, Usage::default(), &mut ());
        let (_, usage) = charge(&mut driving, tune).expect("simulations do not fail");
        let Timed(tuner, cpu) = timed;
        let cpu = Thinking { looping: driving - solving - cpu.total(), ..cpu };
        Tuning { cost: landscape.score(&tuner.best()), usage, cpu }
    }
}

struct Timed(OfflineTuner, Thinking);

impl Tuner for Timed {
    fn ask(&mut self, usage: &Usage) -> Option<Job> {
        charge(&mut self.1.asking, || self.0.ask(usage))
    }

    fn tell(&mut self, run: &Run) -> Vec<CapChange> {
        charge(&mut self.1.telling, || self.0.tell(run))
    }
}

/// Adds the CPU seconds that some work takes to an account.
fn charge<T>(account: &mut f64, work: impl FnOnce() -> T) -> T {
    let now = || {
        let clock = clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID);
        Duration::from(clock.expect("threads have a clock")).as_secs_f64()
    };
    let before = now();
    let result = work();
    *account += now() - before;
    result
}

#[test]
fn the_time_to_a_cost_lies_between_the_budgets_around_it() {
    let point = |(cost, wall_seconds)| Point { cost, wall_seconds };
    let shorter = || [(2.0, 400.0), (8.0, 100.0)].map(point).into_iter();
    let seconds = |cost| seconds_to_reach(cost, point((1.0, 800.0)), shorter()).map(f64::round);
    assert_eq!([0.5, 1.0, 4.0, 9.0].map(seconds), [None, Some(800.0), Some(200.0), Some(100.0)]);
}
