//! Notices a set-up in which nothing works, and says what to change.

use std::path::Path;

use gga_process::{Target, shell_line};
use gga_race::{Run, Status};

use crate::Error;

/// So many failures without one success are no longer the parameters' doing.
const TOO_MANY: usize = 20;
/// Crashes are quick, so many can come in while the other slots are still on their first good runs.
const MORE_FOR_EACH_OTHER_SLOT: usize = 10;

pub(crate) struct Health<'a> {
    target: &'a Target,
    too_many: usize,
    default_has_run: bool,
    solved: usize,
    stopped: usize,
    timeouts: usize,
    faults: usize,
    /// The default's if there is one, else the first.
    example: Option<Run>,
}

impl<'a> Health<'a> {
    pub fn of(target: &'a Target, slots: usize, earlier: &[Run]) -> Self {
        let mut health = Self {
            target,
            too_many: TOO_MANY + MORE_FOR_EACH_OTHER_SLOT * (slots - 1),
            default_has_run: false,
            solved: 0,
            stopped: 0,
            timeouts: 0,
            faults: 0,
            example: None,
        };
        earlier.iter().for_each(|run| health.count(run));
        health
    }

    /// Takes note of a run, and fails once it is clear that the solver does not work at all.
    pub fn check(&mut self, run: &Run) -> Result<(), Error> {
        if run.outcome.status.is_fault() && self.is_default(run) && !self.default_has_failed() {
            tracing::warn!("the default configuration failed: {}", self.explain(run));
        }
        self.count(run);
        if self.solved == 0
            && run.outcome.status == Status::TimedOut
            && self.timeouts == TOO_MANY / 2
        {
            tracing::warn!("{} The search goes on.", self.timeout_advice());
        }
        if self.default_has_run && self.faults >= self.too_many && self.faults > 3 * self.stopped {
            self.require_a_success()
        } else {
            Ok(())
        }
    }

    pub fn require_a_success(&self) -> Result<(), Error> {
        match &self.example {
            _ if self.solved > 0 => Ok(()),
            Some(run) => Err(Error::NothingSolved(format!(
                "no run succeeded, and {} failed. One of them: {}{}",
                self.faults,
                self.explain(run),
                match self.target.reading.wrapper {
                    Some(_) => "",
                    None =>
                        "\nIf that run did succeed, tell gga how to see it with `solved:` or `objective:`.",
                },
            ))),
            None => Err(Error::NothingSolved(self.timeout_advice())),
        }
    }

    fn count(&mut self, run: &Run) {
        let status = run.outcome.status;
        self.default_has_run |= self.is_default(run);
        self.solved += usize::from(status == Status::Solved);
        self.stopped += usize::from(matches!(status, Status::Capped | Status::TimedOut));
        self.timeouts += usize::from(status == Status::TimedOut);
        self.faults += usize::from(status.is_fault());
        if status.is_fault()
            && (self.example.is_none() || (self.is_default(run) && !self.default_has_failed()))
        {
            self.example = Some(run.clone());
        }
    }

    fn is_default(&self, run: &Run) -> bool {
        run.job.configuration == *self.target.space.default_configuration()
    }

    fn default_has_failed(&self) -> bool {
        self.example.as_ref().is_some_and(|run| self.is_default(run))
    }

    fn explain(&self, run: &Run) -> String {
        let invocation = self.target.invocation(&run.job, Path::new("."));
        let file = |(path, text): &(std::path::PathBuf, String)| {
            format!("\nwith this in {}:\n{}", path.display(), text.trim_end())
        };
        format!(
            "{}\ncommand:   {}\ndirectory: {}{}",
            run.outcome.detail.as_deref().unwrap_or("it gave no reason"),
            shell_line(&invocation.argv),
            self.target.directory.display(),
            invocation.files.iter().map(file).collect::<String>(),
        )
    }

    fn timeout_advice(&self) -> String {
        if self.timeouts == 0 {
            return "the budget ended before any run finished; give a larger one.".into();
        }
        let anytime = match self.target.reading.value {
            Some(_) => {
                " If the solver runs until it is stopped, add `anytime: true` to the objective."
            }
            None => "",
        };
        let cutoff = self.target.cutoff;
        let (wall_limit, or_wall_limit) = match self.target.bounds.wall_limit {
            Some(limit) => (format!(" and the wall limit of {limit} s"), " or `wall_limit`"),
            None => Default::default(),
        };
        format!(
            "no run has finished within the cutoff of {cutoff} s{wall_limit}; \
             raise `cutoff`{or_wall_limit}, or add easier instances.{anytime}"
        )
    }
}
