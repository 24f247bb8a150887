use gga::race::Limits;

/// What the landscapes of one kind have in common. A member's number draws one of them.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    /// Solver seconds that the peers had.
    pub budget: f64,
    /// Whether a reported cost is minimised, at one second a run, rather than the runtime.
    pub quality: bool,
    pub parameters: usize,
    /// The shares of parameters that are categorical, have a condition, have an optimum that moves
    /// with another's value, have a second basin, and are best at their default.
    pub categorical: f64,
    pub conditional: f64,
    pub coupled: f64,
    pub second_basin: f64,
    pub default_right: f64,
    /// The speed-up from mending every wrong default.
    pub headroom: f64,
    /// The log slow-down from randomising every right default.
    pub random_harm: f64,
    /// How far optima move with the instance.
    pub shift: f64,
    pub hardness_deviation: f64,
    pub noise_deviation: f64,
    pub default_seconds: f64,
    /// So many pairs of values are forbidden, and as many crash.
    pub traps: usize,
    /// Whether the settings with the best median often never finish.
    pub stalls: bool,
}

impl Family {
    /// A share of the peers' budget.
    pub fn limits(&self, share: f64) -> Limits {
        if self.quality {
            Limits::runs((self.budget * share) as u64)
        } else {
            Limits::solver_seconds(self.budget * share)
        }
    }
}

const CDCL: Family = Family {
    name: "cdcl26",
    budget: 30_000.0,
    quality: false,
    parameters: 26,
    categorical: 0.4,
    conditional: 0.3,
    coupled: 0.25,
    second_basin: 0.1,
    default_right: 0.5,
    headroom: 10.0,
    random_harm: 1.0,
    shift: 0.08,
    hardness_deviation: 0.9,
    noise_deviation: 0.6,
    default_seconds: 20.0,
    traps: 1,
    stalls: false,
};

pub const FAMILIES: [Family; 7] = [
    Family {
        name: "valley4",
        budget: 10_000.0,
        parameters: 4,
        categorical: 0.0,
        conditional: 0.0,
        coupled: 1.0,
        second_basin: 0.0,
        default_right: 0.0,
        headroom: 30.0,
        random_harm: 0.0,
        hardness_deviation: 0.6,
        noise_deviation: 1.0,
        default_seconds: 70.0,
        traps: 0,
        ..CDCL
    },
    Family {
        name: "stall5",
        budget: 20_000.0,
        parameters: 5,
        categorical: 0.0,
        conditional: 0.0,
        coupled: 0.6,
        second_basin: 0.0,
        default_right: 0.0,
        headroom: 40.0,
        random_harm: 0.0,
        hardness_deviation: 0.5,
        default_seconds: 40.0,
        traps: 0,
        stalls: true,
        ..CDCL
    },
    CDCL,
    Family {
        name: "mip74",
        budget: 50_000.0,
        parameters: 74,
        categorical: 0.7,
        conditional: 0.08,
        default_right: 0.75,
        headroom: 6.0,
        random_harm: 2.2,
        hardness_deviation: 0.6,
        noise_deviation: 0.35,
        default_seconds: 25.0,
        traps: 3,
        ..CDCL
    },
    Family {
        name: "mixed40",
        budget: 40_000.0,
        parameters: 40,
        conditional: 0.45,
        shift: 0.3,
        hardness_deviation: 1.3,
        noise_deviation: 0.8,
        default_seconds: 15.0,
        ..CDCL
    },
    Family {
        name: "rugged16",
        parameters: 16,
        categorical: 0.5,
        conditional: 0.1,
        coupled: 0.9,
        second_basin: 0.7,
        default_right: 0.2,
        headroom: 14.0,
        random_harm: 0.5,
        noise_deviation: 0.5,
        default_seconds: 30.0,
        traps: 0,
        ..CDCL
    },
    Family {
        name: "quality12",
        budget: 1000.0,
        quality: true,
        parameters: 12,
        categorical: 0.3,
        conditional: 0.25,
        coupled: 0.5,
        default_right: 0.25,
        headroom: 8.0,
        random_harm: 0.6,
        hardness_deviation: 0.4,
        noise_deviation: 0.35,
        default_seconds: 5.0,
        traps: 0,
        ..CDCL
    },
];
