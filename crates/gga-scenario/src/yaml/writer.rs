//! Writes scenarios and parameters so that reading them back gives the same.

use gga_process::{AnswerSource, Answering, Clock, Flag, Instance, Reading};
use gga_race::Goal;
use gga_space::{Configuration, Domain, Space};

use super::tree;
use crate::parameters::Writing;
use crate::{Parameters, Scenario};

/// Keys and their values, which are YAML already.
#[derive(Default)]
struct Map(Vec<(String, String)>);

impl Map {
    fn add(&mut self, key: &str, value: impl ToString) {
        self.0.push((scalar(key), value.to_string()));
    }

    fn add_any(&mut self, key: &str, value: Option<impl ToString>) {
        value.into_iter().for_each(|value| self.add(key, value));
    }

    fn add_items(&mut self, key: &str, items: impl IntoIterator<Item = String>) {
        let lines: String = items.into_iter().map(|item| format!("\n  - {item}")).collect();
        self.add_any(key, Some(lines).filter(|lines| !lines.is_empty()));
    }

    fn add_map(&mut self, key: &str, map: Map) {
        self.add_any(key, (!map.0.is_empty()).then(|| map.in_one_line()));
    }

    fn in_one_line(&self) -> String {
        let entries: Vec<_> = self.0.iter().map(|(key, value)| format!("{key}: {value}")).collect();
        format!("{{{}}}", entries.join(", "))
    }

    fn in_lines(&self) -> String {
        let gap = |value: &str| if value.starts_with(['\n', ' ']) { "" } else { " " };
        self.0.iter().map(|(key, value)| format!("{key}:{}{value}\n", gap(value))).collect()
    }
}

pub(crate) fn write_parameters(parameters: &Parameters) -> String {
    let mut top = Map::default();
    top.add_any("command", parameters.command.as_ref().map(list));
    add_space(&mut top, &parameters.space, &parameters.starts, |index, entry| {
        match &parameters.flags[index] {
            Writing::Usual => {}
            Writing::Split => entry.add("flag", list(["-{name}", "{words}"])),
            Writing::Spelt(spellings) => entry.add("written", list(spellings)),
            Writing::Own(flag) => add_flag(entry, flag, None),
        }
    });
    top.in_lines()
}

pub(crate) fn write_scenario(scenario: &Scenario) -> String {
    let (target, mut top) = (&scenario.target, Map::default());
    let command = &target.command;
    top.add("command", list(command.template()));
    top.add("directory", scalar(&target.directory.to_string_lossy()));
    let has_file = command.file_name("").is_some();
    let is_general = |flag: &&Flag| !has_file && flag.template().concat().contains("{name}");
    let usual = command.flags().iter().find(is_general);
    top.add_any("flag", usual.map(|flag| list(flag.template())));
    if has_file {
        let (file, mut parts) = (command.file(), Map::default());
        for (key, text) in
            [("header", &file.header), ("footer", &file.footer), ("suffix", &file.suffix)]
        {
            parts.add(key, scalar(text));
        }
        top.add_map("params_file", parts);
    }
    top.add_map(
        "environment",
        Map(target.environment.iter().map(|(name, value)| (scalar(name), scalar(value))).collect()),
    );
    add_objective(&mut top, scenario);
    add_answering(&mut top, &target.answering);
    top.add("cutoff", target.stated_cutoff);
    top.add_any("wall_limit", target.bounds.wall_limit);
    top.add_any("memory_limit", target.bounds.memory_limit.map(|bytes| format!("{bytes}B")));
    top.add_any("grace", target.bounds.grace);
    top.add("deterministic", scenario.deterministic);
    let mut budget = Map::default();
    budget.add_any("solver_time", scenario.limits.solver_seconds);
    budget.add_any("time", scenario.limits.wall_seconds);
    budget.add_any("runs", scenario.limits.runs);
    top.add_map("budget", budget);
    top.add_any("seed", scenario.seed);
    top.add_any("jobs", scenario.jobs);
    add_space(&mut top, &target.space, &scenario.starts, |index, entry| {
        add_flag(entry, &command.flags()[index], usual)
    });
    let (training, test) = target.instances.split_at(scenario.training_instances());
    for (key, instances) in [("instances", training), ("test_instances", test)] {
        let names: String =
            instances.iter().map(|own| format!("\n    - {}", instance(own))).collect();
        top.add_any(key, (!names.is_empty()).then(|| format!("\n  names:{names}")));
    }
    top.in_lines()
}

fn add_objective(top: &mut Map, scenario: &Scenario) {
    let Reading { exit_codes, solved, failed, value, anytime, wrapper } = &scenario.target.reading;
    let (mut how, mut objective) = (Map::default(), Map::default());
    if let Some(wrapper) = wrapper {
        how.add("protocol", wrapper.protocol.name());
        how.add("cap_digits", wrapper.cap_digits);
    } else {
        how.add_any("exit_codes", (!exit_codes.is_empty()).then(|| list(exit_codes)));
        how.add_any("pattern", solved.as_deref().map(scalar));
        how.add_any("unless", failed.as_deref().map(scalar));
    }
    top.add_map(if wrapper.is_some() { "wrapper" } else { "solved" }, how);
    let clock = if scenario.target.bounds.clock == Clock::Cpu { "cpu" } else { "wall" };
    let direction = if scenario.objective.goal == Goal::Maximize { "maximize" } else { "minimize" };
    match (scenario.objective.goal, value) {
        (Goal::Runtime { penalty }, _) => {
            objective.add("runtime", clock);
            objective.add("penalty", penalty);
        }
        (_, Some(pattern)) => {
            objective.add(direction, scalar(pattern));
            objective.add("anytime", anytime);
            objective.add("clock", clock);
        }
        (_, None) => top.add("objective", direction),
    }
    top.add_map("objective", objective);
}

fn add_answering(top: &mut Map, Answering { source, tolerance, known, checker }: &Answering) {
    let mut answer = Map::default();
    match source {
        AnswerSource::Usual => {}
        AnswerSource::Nowhere => top.add("answer", "none"),
        AnswerSource::Pattern(pattern) => answer.add("pattern", scalar(pattern)),
        AnswerSource::ExitCodes(meanings) => {
            let entries = meanings.iter().map(|(code, text)| (code.to_string(), scalar(text)));
            answer.add_map("exit_codes", Map(entries.collect()));
        }
    }
    answer.add_any(
        "tolerance",
        Some(tolerance).filter(|&&own| own != Answering::default().tolerance),
    );
    answer.add_map(
        "known",
        Map(known.iter().map(|(name, text)| (scalar(name), scalar(text))).collect()),
    );
    top.add_map("answer", answer);
    top.add_any("checker", checker.as_ref().map(|checker| list(checker.template())));
}

fn add_space(
    top: &mut Map,
    space: &Space,
    starts: &[Configuration],
    add_writing: impl Fn(usize, &mut Map),
) {
    let text = |value: &dyn ToString| scalar(&value.to_string());
    let mut lines = String::new();
    for (index, parameter) in space.parameters().iter().enumerate() {
        let mut entry = Map::default();
        match &parameter.domain {
            Domain::Real { low, high, .. } => entry.add("real", list([low, high])),
            Domain::Integer { low, high, .. } => entry.add("integer", list([low, high])),
            Domain::Categorical(values) => entry.add("categorical", list(values)),
            Domain::Ordinal(values) => entry.add("ordinal", list(values)),
            Domain::Switch => entry.add("switch", true),
        }
        if let Domain::Real { log: true, .. } | Domain::Integer { log: true, .. } = parameter.domain
        {
            entry.add("log", true);
        }
        if let Some(restriction) = space.restriction(index) {
            entry.add_any("digits", restriction.digits);
            entry.add_any("at_least", restriction.at_least.as_ref().map(|bound| text(bound)));
            entry.add_any("at_most", restriction.at_most.as_ref().map(|bound| text(bound)));
        }
        entry.add_any("default", parameter.default.map(|gene| text(&parameter.domain.value(gene))));
        entry.add_any("when", parameter.condition.as_ref().map(|condition| text(condition)));
        add_writing(index, &mut entry);
        lines += &format!("\n  {}: {}", scalar(&parameter.name), entry.in_one_line());
    }
    top.add("parameters", lines);
    top.add_items("forbidden", space.definition().forbidden.iter().map(|clause| text(clause)));
    top.add_any("tree", space.definition().tree.as_ref().map(|own| tree::write(own, 2)));
    let values = |start| {
        Map(space.values(start).map(|(p, value)| (scalar(&p.name), text(&value))).collect())
    };
    top.add_items("start", starts.iter().map(|start| values(start).in_one_line()));
}

fn add_flag(entry: &mut Map, flag: &Flag, usual: Option<&Flag>) {
    if flag.is_line() {
        entry.add("line", scalar(&flag.template().concat()));
    } else if usual.is_none_or(|usual| usual.template() != flag.template()) {
        entry.add("flag", list(flag.template()));
    }
    entry.add_any("written", flag.spellings().map(list));
}

fn instance(Instance { name, specifics, seed }: &Instance) -> String {
    let mut entry = Map::default();
    entry.add("name", scalar(name));
    entry.add_any("seed", *seed);
    entry.add_any("specifics", (!specifics.is_empty()).then(|| scalar(specifics)));
    if entry.0.len() == 1 { scalar(name) } else { entry.in_one_line() }
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| scalar(&item.to_string())).collect();
    format!("[{}]", items.join(", "))
}

/// Text as a YAML scalar, in the plainest form that keeps it as it is. Control characters are never
/// printed.
pub fn scalar(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+./".contains(c);
    let is_special = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffd}'..='\u{ffff}')
    };
    if text.chars().all(is_plain) && text.contains(char::is_alphanumeric) {
        text.into()
    } else if text.contains(is_special) {
        let escaped = |c: char| {
            if is_special(c) || c == '"' || c == '\\' {
                format!("\\u{:04x}", u32::from(c))
            } else {
                c.into()
            }
        };
        format!("\"{}\"", text.chars().map(escaped).collect::<String>())
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}
