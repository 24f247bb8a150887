use std::fmt;

/// A mistake in the definition of a space, or in values given for it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct SpaceError {
    /// Where the mistake is, so that a reader of files can point at the line.
    pub place: Place,
    /// What is wrong, and the likely fix.
    pub cause: String,
}

/// A part of a space's definition.
#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    /// The parameter of this name.
    Parameter(String),
    /// The forbidden clause at this position, counted from 0.
    Forbidden(usize),
    /// The tree.
    Tree,
}

impl Place {
    pub(crate) fn error(self, cause: impl Into<String>) -> SpaceError {
        SpaceError { place: self, cause: cause.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Parameter(name) => write!(f, "parameter `{name}`"),
            Place::Forbidden(index) => write!(f, "forbidden clause {}", index + 1),
            Place::Tree => write!(f, "tree"),
        }
    }
}
