//! The files of ParamILS, SMAC and AClib.

mod keys;
mod pcs;
mod scenario;

pub(crate) use pcs::{is_declaration, read as read_pcs};
pub(crate) use scenario::{read_parameters, read_scenario};

pub(crate) fn is_key(key: &str) -> bool {
    keys::KEYS.knows(key)
}
