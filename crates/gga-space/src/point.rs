use std::fmt;

use crate::{Configuration, Place, Space, SpaceError, Value};

/// A configuration with its space, so that values can be read by name. It prints as `name=value`
/// words.
#[derive(Debug, Clone)]
pub struct Point<'a> {
    pub(crate) space: &'a Space,
    pub(crate) configuration: Configuration,
}

impl<'a> Point<'a> {
    /// The configuration.
    pub fn configuration(&self) -> &Configuration {
        &self.configuration
    }

    /// The value of a parameter, or `None` while it is inactive.
    pub fn get(&self, name: &str) -> Result<Option<Value<'a>>, SpaceError> {
        let index = self.space.find(name)?;
        let domain = &self.space.parameters()[index].domain;
        Ok(self.configuration.gene(index).map(|gene| domain.value(gene)))
    }

    /// The value of an active real or integer.
    pub fn number(&self, name: &str) -> Result<f64, SpaceError> {
        match self.get(name)? {
            Some(Value::Real(number)) => Ok(number),
            Some(Value::Integer(number)) => Ok(number as f64),
            other => Err(refusal(name, other, "a number")),
        }
    }

    /// The value of an active categorical or ordinal.
    pub fn text(&self, name: &str) -> Result<&'a str, SpaceError> {
        match self.get(name)? {
            Some(Value::Text(text)) => Ok(text),
            other => Err(refusal(name, other, "a choice")),
        }
    }

    /// The value of an active switch.
    pub fn is_on(&self, name: &str) -> Result<bool, SpaceError> {
        match self.get(name)? {
            Some(Value::Switch(on)) => Ok(on),
            other => Err(refusal(name, other, "a switch")),
        }
    }
}

impl fmt::Display for Point<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.space.describe(&self.configuration))
    }
}

fn refusal(name: &str, found: Option<Value>, wanted: &str) -> SpaceError {
    Place::Parameter(name.into()).error(match found {
        Some(_) => format!("it is not {wanted}"),
        None => "it is inactive here; read it with `get`".into(),
    })
}
