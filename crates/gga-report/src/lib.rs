//! Says whether a tuning helped, which parameters matter, and shows it all on one page.
//!
//! A [`Tuning`] or a [`Stream`] is what a journal or an online log holds. Either becomes an HTML
//! page that loads nothing, or CSV. This crate reads and writes no files.

mod analysis;
mod export;
mod page;
mod plot;
mod stream;
mod tuning;
mod verdict;
pub mod words;

pub use analysis::{Analysis, Effect, EffectPoint};
pub use page::is_report;
pub use stream::{Answered, Racer, Reign, Stream, Values};
pub use tuning::{Ablation, Conclusion, Diagnosis, Tuning};
pub use verdict::{Comparison, Side, Verdict};
