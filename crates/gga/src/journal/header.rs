//! The journal's first line. These types are the stored format: see docs/journal.md before changing
//! one.

use gga_race::Goal;
use gga_scenario::Scenario;
use gga_space::{Definition, Domain, Expr, Parameter, Restriction, Space};
use serde::{Deserialize, Serialize};

use super::records::VERSION;
use crate::identity::Identity;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub version: u32,
    pub scenario: String,
    /// Where the scenario is: from the journal's folder, and in full.
    #[serde(default)]
    pub scenario_paths: Vec<String>,
    pub seed: u64,
    pub identity: Identity,
    #[serde(with = "GoalRecord")]
    pub objective: Goal,
    pub cutoff: f64,
    pub parameters: Vec<ParameterRecord>,
    #[serde(default)]
    pub forbidden: Vec<String>,
    /// The default configuration's genes, with the stand-ins for undeclared defaults.
    #[serde(default)]
    pub default: Vec<Option<f64>>,
    pub instances: Vec<String>,
    pub test_instances: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Goal", rename_all = "snake_case")]
enum GoalRecord {
    Runtime { penalty: f64 },
    Minimize,
    Maximize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParameterRecord {
    pub name: String,
    #[serde(with = "DomainRecord")]
    pub domain: Domain,
    pub default: Option<f64>,
    pub when: Option<String>,
    /// When the tree lets it be active. The rest of the tree's shape only guides the search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branches: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digits: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_least: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_most: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Domain", rename_all = "snake_case")]
enum DomainRecord {
    Real { low: f64, high: f64, log: bool },
    Integer { low: i64, high: i64, log: bool },
    Categorical(Vec<String>),
    Ordinal(Vec<String>),
    Switch,
}

impl Header {
    pub fn new(scenario: &Scenario, seed: u64, identity: Identity) -> Self {
        let space = scenario.space();
        let parameter = |index| ParameterRecord::new(space, index);
        Self {
            version: VERSION,
            scenario: scenario.path.to_string_lossy().into_owned(),
            scenario_paths: Vec::new(),
            seed,
            identity,
            objective: scenario.objective.goal,
            cutoff: scenario.objective.cutoff,
            parameters: (0..space.parameters().len()).map(parameter).collect(),
            forbidden: space.definition().forbidden.iter().map(Expr::to_string).collect(),
            default: space.default_configuration().genes().collect(),
            instances: scenario.target.instances.iter().map(|own| own.name.clone()).collect(),
            test_instances: scenario.test_instances,
        }
    }

    /// A space with the same configurations and the same default as the scenario's, or why the
    /// header describes none.
    pub fn space(&self) -> Result<Space, String> {
        let (mut definition, mut restrictions) = (Definition::default(), Vec::new());
        for (index, record) in self.parameters.iter().enumerate() {
            let ParameterRecord { name, digits, when, branches, at_least, at_most, .. } = record;
            let parts = expressions(when.iter().chain(branches))?;
            definition.parameters.push(Parameter {
                name: name.clone(),
                domain: record.domain.clone(),
                default: record.default.or(self.default.get(index).copied().flatten()),
                condition: (!parts.is_empty()).then(|| Expr::all(parts)),
            });
            let (at_least, at_most) = (expressions(at_least)?.pop(), expressions(at_most)?.pop());
            restrictions.push((name.clone(), Restriction { digits: *digits, at_least, at_most }));
        }
        definition.forbidden = expressions(&self.forbidden)?;
        Space::restricted(definition, restrictions).map_err(|error| error.to_string())
    }
}

fn expressions<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<Vec<Expr>, String> {
    let parse = |text: &String| text.parse().map_err(|error| format!("`{text:.60}`: {error}"));
    texts.into_iter().map(parse).collect()
}

impl ParameterRecord {
    fn new(space: &Space, index: usize) -> Self {
        let Parameter { name, domain, default, condition } = space.parameters()[index].clone();
        let Restriction { digits, at_least, at_most } =
            space.restriction(index).cloned().unwrap_or_default();
        let [when, branches, at_least, at_most] =
            [condition, space.branch_condition(index), at_least, at_most]
                .map(|expression| expression.as_ref().map(Expr::to_string));
        Self { name, domain, default, when, branches, digits, at_least, at_most }
    }

    /// The value of a stored gene, as a user would type it.
    pub fn spelling(&self, gene: f64) -> Option<String> {
        self.domain.contains(gene).then(|| self.domain.value(gene).to_string())
    }
}
