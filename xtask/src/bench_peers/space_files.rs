//! A space in each peer's own words.

use anyhow::{Context, bail, ensure};
use gga::space::{Domain, Expr, Parameter, Space};
use serde_json::json;

/// ParamILS needs discrete values. Its authors give a number seven.
const GRID_POINTS: u8 = 7;

/// A parameter and one of its values.
type Setting<'a> = (&'a str, &'a str);

/// SMAC's parameter file.
pub fn pcs(space: &Space) -> anyhow::Result<String> {
    pcs_with(space, |Parameter { domain, .. }, default| {
        let (low, high) = domain.bounds();
        let (kind, scale) = (kind(domain), if is_log(domain) { " log" } else { "" });
        match domain.choices() {
            Some(choices) => format!("{kind} {{{}}} [{default}]", choices.join(", ")),
            None => format!("{kind} [{low}, {high}] [{default}]{scale}"),
        }
    })
}

/// The parameter file of SMAC 2.08 and earlier, in which an ordinal is a categorical.
pub fn classic_pcs(space: &Space) -> anyhow::Result<String> {
    pcs_with(space, |Parameter { domain, .. }, default| {
        let (low, high) = domain.bounds();
        let integer_flag = if matches!(domain, Domain::Integer { .. }) { "i" } else { "" };
        let log_flag = if is_log(domain) { "l" } else { "" };
        match domain.choices() {
            Some(choices) => format!("{{{}}} [{default}]", choices.join(", ")),
            None => format!("[{low}, {high}] [{default}]{integer_flag}{log_flag}"),
        }
    })
}

/// ParamILS's parameter file.
pub fn grid_pcs(space: &Space) -> anyhow::Result<String> {
    pcs_with(space, |parameter, default| format!("{{{}}} [{default}]", grid(parameter).join(", ")))
}

pub fn irace_parameters(space: &Space) -> anyhow::Result<String> {
    let holds = |(name, value): Setting| format!("{name} == \"{value}\"");
    let mut text = String::new();
    for parameter @ Parameter { name, domain, .. } in space.parameters() {
        let (low, high) = domain.bounds();
        let values = domain.choices().map_or(format!("{low}, {high}"), |all| all.join(", "));
        let (kind, scale) = (&kind(domain)[..1], if is_log(domain) { ",log" } else { "" });
        let condition = parent(parameter)?.map_or(String::new(), |it| format!(" | {}", holds(it)));
        text += &format!("{name} \"-{name} \" {kind}{scale} ({values}){condition}\n");
    }
    for (index, clause) in forbidden(space)?.into_iter().enumerate() {
        text += if index == 0 { "\n[forbidden]\n" } else { "" };
        text += &(Vec::from_iter(clause.into_iter().map(holds)).join(" & ") + "\n");
    }
    Ok(text)
}

/// irace's table of configurations to start from: the default.
pub fn irace_start(space: &Space) -> String {
    let names = Vec::from_iter(space.parameters().iter().map(|parameter| parameter.name.as_str()));
    let value = |name: &&str| {
        space.value(space.default_configuration(), name).map_or("NA".into(), |it| it.to_string())
    };
    format!("{}\n{}\n", names.join(" "), Vec::from_iter(names.iter().map(value)).join(" "))
}

/// The parameters as `optuna_driver.py` reads them.
pub fn optuna_parameters(space: &Space) -> anyhow::Result<Vec<serde_json::Value>> {
    ensure!(forbidden(space)?.is_empty(), "Optuna has no forbidden combinations");
    let describe = |(position, parameter): (usize, &Parameter)| {
        let (Parameter { name, domain, .. }, parent) = (parameter, parent(parameter)?);
        ensure!(
            parent.is_none_or(|(parent, _)| space.position(parent) < Some(position)),
            "for Optuna, declare {name} after the parameter that it depends on"
        );
        Ok(json!({
            "name": name, "kind": kind(domain), "choices": domain.choices(),
            "bounds": domain.bounds(), "log": is_log(domain),
            "default": default(parameter)?, "parent": parent,
        }))
    };
    space.parameters().iter().enumerate().map(describe).collect()
}

fn pcs_with(space: &Space, domain: impl Fn(&Parameter, &str) -> String) -> anyhow::Result<String> {
    let (mut domains, mut rules) = (String::new(), String::new());
    for parameter @ Parameter { name, .. } in space.parameters() {
        domains += &format!("{name} {}\n", domain(parameter, &default(parameter)?));
        if let Some((parent, value)) = parent(parameter)? {
            rules += &format!("{name} | {parent} in {{{value}}}\n");
        }
    }
    for clause in forbidden(space)? {
        let settings = clause.iter().map(|(name, value)| format!("{name}={value}"));
        rules += &format!("{{{}}}\n", Vec::from_iter(settings).join(", "));
    }
    Ok(domains + &rules)
}

/// Every choice, or evenly spread numbers of which the default replaces the nearest.
fn grid(Parameter { domain, default, .. }: &Parameter) -> Vec<String> {
    if let Some(choices) = domain.choices() {
        return choices.into_iter().map(String::from).collect();
    }
    let last = f64::from(GRID_POINTS - 1);
    let mut genes = Vec::from_iter((0..GRID_POINTS).map(|i| domain.gene_at(f64::from(i) / last)));
    if let Some(default) = *default {
        genes[(domain.position(default) * last).round() as usize] = default;
    }
    genes.dedup();
    genes.into_iter().map(|gene| domain.value(gene).to_string()).collect()
}

fn kind(domain: &Domain) -> &'static str {
    match domain {
        Domain::Real { .. } => "real",
        Domain::Integer { .. } => "integer",
        Domain::Ordinal(_) => "ordinal",
        Domain::Categorical(_) | Domain::Switch => "categorical",
    }
}

fn is_log(domain: &Domain) -> bool {
    matches!(domain, Domain::Real { log: true, .. } | Domain::Integer { log: true, .. })
}

fn default(Parameter { name, domain, default, .. }: &Parameter) -> anyhow::Result<String> {
    let gene = default.with_context(|| format!("the peers need a default for {name}"))?;
    Ok(domain.value(gene).to_string())
}

fn parent(parameter: &Parameter) -> anyhow::Result<Option<Setting<'_>>> {
    parameter.condition.as_ref().map(setting).transpose()
}

fn forbidden(space: &Space) -> anyhow::Result<Vec<Vec<Setting<'_>>>> {
    let clauses = space.definition().forbidden.iter().map(|clause| match clause {
        Expr::And(parts) => parts.iter().map(setting).collect(),
        single => Ok(vec![setting(single)?]),
    });
    clauses.collect()
}

/// All the peers can say that one parameter has one value, and some can say no more.
fn setting(expr: &Expr) -> anyhow::Result<Setting<'_>> {
    match expr {
        Expr::Name(switch) => return Ok((switch, "true")),
        Expr::In(subject, values) => {
            if let (Expr::Name(name), [Expr::Text(value)]) = (&**subject, &values[..]) {
                return Ok((name, value));
            }
        }
        _ => {}
    }
    bail!("`{expr}` cannot be put to the peers; write a switch, or `NAME in ['VALUE']`")
}

#[cfg(test)]
mod tests {
    use gga::space::Definition;

    use super::*;

    fn space(condition: &str) -> anyhow::Result<Space> {
        let interval = Domain::Integer { low: 1, high: 1_000_000, log: true };
        let parameters = vec![
            Parameter::new("luby", Domain::Switch).with_default("false")?,
            Parameter::new("gap", interval).with_default("80")?.when(condition.parse()?),
            Parameter::new("rule", Domain::categorical(["a", "b"])).with_default("a")?,
        ];
        let forbidden = vec!["luby and rule in ['b']".parse()?];
        Ok(Space::new(Definition { parameters, forbidden, tree: None })?)
    }

    #[test]
    fn every_peer_gets_the_scales_defaults_and_rules() -> anyhow::Result<()> {
        let space = space("luby")?;
        let rules = "gap | luby in {true}\n{luby=true, rule=b}\n";
        assert_eq!(
            pcs(&space)?,
            "luby categorical {false, true} [false]\ngap integer [1, 1000000] [80] log\n\
             rule categorical {a, b} [a]\n"
                .to_owned()
                + rules
        );
        assert!(grid_pcs(&space)?.ends_with(rules));
        assert_eq!(
            irace_parameters(&space)?,
            "luby \"-luby \" c (false, true)\n\
             gap \"-gap \" i,log (1, 1000000) | luby == \"true\"\n\
             rule \"-rule \" c (a, b)\n\n[forbidden]\nluby == \"true\" & rule == \"b\"\n"
        );
        assert_eq!(irace_start(&space), "luby gap rule\nfalse NA a\n");
        Ok(())
    }

    #[test]
    fn the_grid_holds_the_default() -> anyhow::Result<()> {
        let parameter = Parameter::new("x", Domain::real(0.0, 6.0)).with_default("2.2")?;
        assert_eq!(grid(&parameter), ["0", "1", "2.2", "3", "4", "5", "6"]);
        Ok(())
    }

    #[test]
    fn a_condition_is_refused_rather_than_dropped() -> anyhow::Result<()> {
        assert!(pcs(&space("luby or rule in ['b']")?).is_err());
        Ok(())
    }
}
