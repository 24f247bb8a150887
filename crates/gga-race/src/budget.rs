/// When to stop. The first limit that is reached ends the work.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Limits {
    /// Solver seconds, summed over all runs.
    pub solver_seconds: Option<f64>,
    /// Seconds on the executor's clock.
    pub wall_seconds: Option<f64>,
    /// Solver runs.
    pub runs: Option<u64>,
}

/// How much has been spent, in the units of [`Limits`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Usage {
    /// Solver seconds of the finished runs.
    pub solver_seconds: f64,
    /// Seconds on the executor's clock.
    pub wall_seconds: f64,
    /// Finished runs.
    pub runs: u64,
}

impl Limits {
    /// A limit on solver time alone.
    pub fn solver_seconds(seconds: f64) -> Self {
        Self { solver_seconds: Some(seconds), ..Self::default() }
    }

    /// A limit on runs alone.
    pub fn runs(runs: u64) -> Self {
        Self { runs: Some(runs), ..Self::default() }
    }

    /// Whether nothing is limited.
    pub fn is_unlimited(&self) -> bool {
        *self == Self::default()
    }

    /// The share that this usage takes of the tightest limit.
    pub fn share(&self, usage: &Usage) -> f64 {
        let shares = [
            self.solver_seconds.map(|limit| usage.solver_seconds / limit),
            self.wall_seconds.map(|limit| usage.wall_seconds / limit),
            self.runs.map(|limit| usage.runs as f64 / limit as f64),
        ];
        shares.into_iter().flatten().fold(0.0, f64::max)
    }

    /// How many runs of this length fit, with so many at a time.
    pub fn affordable_runs(&self, seconds_each: f64, slots: usize) -> f64 {
        let wall_seconds = seconds_each / slots as f64;
        1.0 / self.share(&Usage { solver_seconds: seconds_each, wall_seconds, runs: 1 })
    }
}
