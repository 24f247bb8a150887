//! Other configurators' files. docs/importing.md says how each is understood.

pub(crate) mod configspace;
mod declarations;
mod draft;
pub(crate) mod gga;
pub(crate) mod instance_list;
pub(crate) mod irace;
mod meaning;
mod settings;
pub(crate) mod smac;
mod term;
