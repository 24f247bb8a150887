//! A live bar on a terminal, and plain lines elsewhere.

use std::time::{Duration, Instant};

use gga::offline::Phase;
use gga::race::Objective;
use gga::report::Comparison;
use gga::report::words::count;
use gga::{Scenario, Status};
use indicatif::{ProgressBar, ProgressStyle};

use crate::summary::{duration, quantity};
use crate::terminal::BARS;

const BAR_STEPS: u64 = 1000;
const REDRAW: Duration = Duration::from_millis(200);
/// A log gets a line with each tenth of the budget, and after this long without one.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct Display {
    bar: ProgressBar,
    objective: Objective,
    subject: String,
    /// When this sitting began, and the share of the budget that was spent by then.
    began: Option<(Instant, f64)>,
    shown: (Instant, f64),
}

impl Display {
    pub fn new(scenario: &Scenario) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {prefix}\n{wide_msg}");
        let bar = BARS.add(
            ProgressBar::new(BAR_STEPS).with_style(style.unwrap_or(ProgressStyle::default_bar())),
        );
        let mut subject = count(scenario.space().parameters().len(), "parameter");
        if scenario.training_instances() > 0 {
            subject += &format!(" on {}", count(scenario.training_instances(), "instance"));
        }
        Self {
            bar,
            objective: scenario.objective,
            subject,
            began: None,
            shown: (Instant::now(), 0.0),
        }
    }

    pub fn show(&mut self, status: &Status) {
        let share = status.limits.share(&status.progress.usage).min(1.0);
        let (began, share_then) = *self.began.get_or_insert_with(|| {
            tracing::info!(
                "tuning {}, {} at a time",
                self.subject,
                count(status.progress.slots, "run")
            );
            (Instant::now(), share)
        });
        let (silence, gain) = (self.shown.0.elapsed(), share - self.shown.1);
        if silence < REDRAW || (BARS.is_hidden() && gain < 0.1 && silence < LONGEST_SILENCE) {
            return;
        }
        self.shown = (Instant::now(), share);

        let mut budget = format!("{:.0}%", 100.0 * share);
        if share > share_then + 0.005 {
            let left = began.elapsed().as_secs_f64() * (1.0 - share) / (share - share_then);
            budget += &format!(", {} left", duration(left));
        }
        let standing = self.standing(status);
        if BARS.is_hidden() {
            tracing::info!("{budget}; {standing}");
        } else {
            self.bar.set_position((share * BAR_STEPS as f64) as u64);
            self.bar.set_prefix(budget);
            self.bar.set_message(standing);
        }
    }

    fn standing(&self, Status { tuner, progress, .. }: &Status) -> String {
        let standing = tuner.standing();
        let sides = |means: [Option<f64>; 2], sign: &str| {
            let shown = |mean| format!("{sign}{}", quantity(mean, self.objective.goal));
            let [best, default] = means.map(|mean| mean.map_or("?".into(), shown));
            format!("best {best}, default {default}")
        };
        // Training runs have chosen the best, and so flatter it.
        let unconfirmed = || sides([standing.best, standing.default], "~") + " (unconfirmed)";
        let held_out = || Comparison::of(&tuner.validation()?.1, self.objective);
        let figures = match standing.phase {
            Phase::Search => format!("searching: {}", unconfirmed()),
            Phase::FinalRace => format!("final race: {}", unconfirmed()),
            Phase::Validation if let Some(own) = held_out() => {
                let means = sides([own.result.mean, own.default.mean], "");
                format!("validating: {means} in {}", count(own.pairs, "held-out pair"))
            }
            Phase::Validation => "validating".into(),
        };
        let (runs, busy, slots) =
            (count(progress.usage.runs as usize, "run"), progress.busy, progress.slots);
        format!("{figures}; {runs}, {busy} of {slots} slots busy")
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
