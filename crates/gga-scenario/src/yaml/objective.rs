//! The keys `objective` and `solved`.

use gga_process::{Clock, Reading};
use gga_race::Goal;

use super::field::{Field, Record};
use crate::Read;
use crate::conventions::{USUAL_EXIT_CODES, USUAL_PENALTY};

const GOALS: [&str; 3] = ["runtime", "minimize", "maximize"];

pub(super) fn read(top: &Record) -> Read<(Goal, Clock, Reading)> {
    let usual = || Reading { exit_codes: USUAL_EXIT_CODES.into(), ..Reading::default() };
    let mut reading = top.read("solved", read_solved)?.unwrap_or_else(usual);
    let Some(field) = top.get("objective").filter(|field| word(field) != Some("runtime")) else {
        return Ok((Goal::Runtime { penalty: USUAL_PENALTY }, Clock::Cpu, reading));
    };
    let has_wrapper = top.get("wrapper").is_some();
    match word(field) {
        Some("minimize") if has_wrapper => return Ok((Goal::Minimize, Clock::Cpu, reading)),
        Some("maximize") if has_wrapper => return Ok((Goal::Maximize, Clock::Cpu, reading)),
        _ => {}
    }
    if !field.is_map() {
        let forms =
            r"write `runtime`, `{runtime: wall}`, or a pattern as in `{minimize: 'cost: (\S+)'}`";
        return Err(field.error(forms));
    }
    let objective = field.record(&[&GOALS[..], &["penalty", "anytime", "clock"]].concat())?;
    let read_clock = |field: &Field| Ok([Clock::Cpu, Clock::Wall][field.one_of(&["cpu", "wall"])?]);
    let (kind, setting) = objective.exactly_one(&GOALS)?;
    let misplaced: &[&str] = if kind == "runtime" { &["anytime", "clock"] } else { &["penalty"] };
    if let Some(field) = misplaced.iter().find_map(|key| objective.get(key)) {
        return Err(field.error(format!("this does not go with `{kind}`")));
    }
    if kind == "runtime" {
        let penalty = objective.read("penalty", Field::number)?.unwrap_or(USUAL_PENALTY);
        if penalty < 1.0 {
            return Err(
                field.error("the penalty must be 1 or more, or a failure would beat a success")
            );
        }
        return Ok((Goal::Runtime { penalty }, read_clock(setting)?, reading));
    }
    if has_wrapper {
        return Err(field.error(format!("a wrapper reports the value; write `objective: {kind}`")));
    }
    let pattern = read_pattern(setting)?;
    if pattern.captures_len() < 2 {
        return Err(setting.error(r"put parentheses around the number, as in 'cost: (\S+)'"));
    }
    reading.value = Some(pattern.to_string());
    reading.anytime = objective.read("anytime", Field::truth)?.unwrap_or(false);
    let goal = if kind == "minimize" { Goal::Minimize } else { Goal::Maximize };
    Ok((goal, objective.read("clock", read_clock)?.unwrap_or_default(), reading))
}

fn word<'a>(field: &Field<'a>) -> Option<&'a str> {
    (!field.is_map()).then(|| field.text().ok())?
}

fn read_solved(field: &Field) -> Read<Reading> {
    let solved = field.record(&["exit_codes", "pattern", "unless"])?;
    let code = |item: &Field| {
        item.check(u8::try_from(item.integer()?).map_err(|_| "exit codes run from 0 to 255"))
    };
    let codes = solved.get("exit_codes").map(Field::items).unwrap_or_default();
    let mut reading = Reading {
        exit_codes: codes.iter().map(|item| code(item).map(i32::from)).collect::<Read<_>>()?,
        solved: solved.read("pattern", read_pattern)?.map(|pattern| pattern.to_string()),
        failed: solved.read("unless", read_pattern)?.map(|pattern| pattern.to_string()),
        ..Reading::default()
    };
    if reading == Reading::default() {
        return Err(field.error("give `exit_codes`, a `pattern`, or both"));
    } else if reading.exit_codes.is_empty() && reading.solved.is_none() {
        reading.exit_codes = USUAL_EXIT_CODES.into();
    }
    Ok(reading)
}

pub(super) fn read_pattern(field: &Field) -> Read<regex::bytes::Regex> {
    field.parse(regex::bytes::Regex::new)
}
