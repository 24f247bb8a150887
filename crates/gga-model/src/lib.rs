//! The surrogate: what the runs so far say about every configuration's cost.
//!
//! A run's log cost is the sum of an instance effect, an effect for each parameter, an
//! interaction, an effect of the configuration itself, and noise. A second such sum gives the
//! probability that a run is an outlier, such as one that never finishes, and a third the
//! probability that a configuration always crashes. A capped run is a lower bound, and may be
//! either slow or an outlier. [`Surrogate::fit`] samples the posterior, and an [`Acquisition`]
//! searches the samples for configurations to run.

mod acquisition;
mod basis;
mod dataset;
mod descent;
mod instances;
mod interaction;
mod likelihood;
mod normal;
mod prediction;
mod priors;
mod regression;
mod surface;
mod surrogate;
mod term;
mod transform;

pub use acquisition::Acquisition;
pub use instances::InstanceStatistics;
pub use prediction::NormalizedCost;
pub use surrogate::Surrogate;
