//! The space of a solver's parameters: domains, conditions, forbidden combinations and the tree.
//!
//! A [`Genome`] has a gene for every node of the tree and is what gets bred. A [`Configuration`]
//! has the active values only and is what gets run. [`Space::express`] is the one way from the
//! first to the second, so no configuration is ever out of range or forbidden.
//!
//! ```
//! use gga_space::{Domain, Parameter, Space};
//!
//! let space = Space::of([
//!     Parameter::new("luby", Domain::Switch).with_default("true")?,
//!     Parameter::new("rinc", Domain::real(1.1, 4.0)).when("not luby".parse()?),
//! ])?;
//! assert_eq!(space.describe(space.default_configuration()), "luby=true");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod configuration;
mod domain;
mod error;
mod expression;
mod formula;
mod order;
mod parameter;
mod point;
mod restriction;
mod sampling;
mod space;
mod suggest;
mod syntax;
mod tree;

pub use configuration::{Configuration, Genome};
pub use domain::{Domain, Value};
pub use error::{Place, SpaceError};
pub use expression::{Comparison, Expr, Function, Operator};
pub use parameter::Parameter;
pub use point::Point;
pub use restriction::Restriction;
pub use space::{Definition, Forbidden, Space};
pub use suggest::did_you_mean;
pub use syntax::SyntaxError;
pub use tree::{Branch, Node, Tree};
