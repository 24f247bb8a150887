//! The options that the experiments on real solvers share.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::bench_peers::store::Folder;

const QUICK_SCALE: f64 = 0.2;
const QUICK_SEEDS: u64 = 1;
const SEEDS: u64 = 5;

#[derive(clap::Args)]
pub struct Effort {
    #[command(flatten)]
    pub folder: Folder,
    /// Only show that everything runs; the figures mean nothing
    #[arg(long)]
    pub quick: bool,
    /// Multiply every budget, and so the time that it all takes, by this
    #[arg(long, default_value_t = 1.0, value_parser = scale, conflicts_with = "quick")]
    scale: f64,
    /// Tunings in each cell [default: 5]
    #[arg(long)]
    seeds: Option<NonZero<u64>>,
    /// Tunings at once, each with one solver at a time
    #[arg(long, default_value = "1")]
    pub jobs: NonZero<usize>,
    /// Forget what is stored for the chosen tuners, and tune again
    #[arg(long, requires = "tuner")]
    pub fresh: bool,
    /// Run nothing; only show what is stored
    #[arg(long, conflicts_with = "fresh")]
    pub table: bool,
    /// Folder for the plots [default: that of the results]
    #[arg(long)]
    plots: Option<PathBuf>,
}

impl Effort {
    pub fn scale(&self) -> f64 {
        if self.quick { QUICK_SCALE } else { self.scale }
    }

    pub fn seeds(&self) -> RangeInclusive<u64> {
        1..=self.seeds.map_or(if self.quick { QUICK_SEEDS } else { SEEDS }, NonZero::get)
    }

    /// The folder for the plots, given that of the results.
    pub fn plots<'a>(&'a self, dir: &'a Path) -> &'a Path {
        self.plots.as_deref().unwrap_or(dir)
    }
}

fn scale(text: &str) -> Result<f64, String> {
    let scale = text.parse().ok().filter(|scale| (QUICK_SCALE..=10_000.0).contains(scale));
    scale.ok_or(format!("give a number from {QUICK_SCALE} to 10000"))
}
