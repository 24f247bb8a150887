use crate::{Domain, Expr, Place, SpaceError};

/// One setting of a solver.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// Its name, unique in the space.
    pub name: String,
    /// The values that it may take.
    pub domain: Domain,
    /// The gene of its default value, if it has one.
    pub default: Option<f64>,
    /// It is active, and passed to the solver, only while this holds.
    pub condition: Option<Expr>,
}

impl Parameter {
    /// A parameter that is always active and has no default.
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        Self { name: name.into(), domain, default: None, condition: None }
    }

    /// Sets the default from its spelling.
    pub fn with_default(mut self, value: &str) -> Result<Self, SpaceError> {
        self.check()?;
        let gene = self.domain.parse(value);
        self.default = Some(gene.map_err(|cause| self.error(format!("the default {cause}")))?);
        Ok(self)
    }

    /// Sets the condition.
    pub fn when(mut self, condition: Expr) -> Self {
        self.condition = Some(condition);
        self
    }

    /// The gene of a value as a user would type it.
    pub fn gene_of(&self, value: &str) -> Result<f64, SpaceError> {
        self.domain.parse(value).map_err(|cause| self.error(cause))
    }

    /// The default, or else the middle of an ordered domain and the first of other choices.
    pub(crate) fn default_or_stand_in(&self) -> f64 {
        let position = if self.domain.is_ordered() { 0.5 } else { 0.0 };
        self.default.unwrap_or_else(|| self.domain.gene_at(position))
    }

    pub(crate) fn check(&self) -> Result<(), SpaceError> {
        self.domain.check().map_err(|cause| self.error(cause))?;
        match self.default {
            Some(gene) if !self.domain.contains(gene) => {
                Err(self.error(format!("the default {gene} is outside its domain")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> SpaceError {
        Place::Parameter(self.name.clone()).error(cause)
    }
}
