//! The files of irace 3 and 4.

mod bounds;
mod configurations;
mod keys;
mod parameters;
mod scenario;
mod script;

pub(crate) use parameters::{is_declaration, read_alone as read_parameter_file};
pub(crate) use scenario::{read_parameters, read_scenario};

pub(crate) fn is_key(key: &str) -> bool {
    keys::KEYS.knows(key)
}
