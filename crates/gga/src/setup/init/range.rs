//! From what a solver accepts to what is worth searching.

use super::help::{End, Entry};

/// A whole number is searched up to this factor from its default.
const INTEGER_REACH: f64 = 10.0;
/// Reals are mostly factors and fractions, where less goes a long way.
const REAL_REACH: f64 = 4.0;
/// A range of so few whole numbers is a list of modes or levels.
const MOST_MODES: f64 = 5.0;
/// A range no wider than this can be searched whole.
const NARROW: f64 = 100.0;
/// A default this large means "no limit", and its neighbours mean the same.
const ENDLESS: f64 = 1e9;
/// How far a fraction that is off by default is turned up.
const A_LITTLE: f64 = 0.2;
const TRUTHS: [[&str; 2]; 4] = [["true", "false"], ["on", "off"], ["yes", "no"], ["1", "0"]];

/// The entries of a parameter's map in a scenario, unless the help says too little.
pub(super) fn declaration(entry: &Entry) -> Option<String> {
    let default = entry.default.as_deref();
    if let Some(switch) = switch(entry) {
        return Some(switch);
    }
    entry.separator?;
    if !entry.choices.is_empty() {
        let default = default.filter(|own| entry.choices.iter().any(|choice| choice == own))?;
        return Some(format!("categorical: [{}], default: {default}", entry.choices.join(", ")));
    }
    let default = default.map(str::parse::<f64>).transpose().ok()?;
    let kind = entry.kind.to_lowercase();
    let is_real = entry.has_point
        || default.is_some_and(|number| number.fract() != 0.0)
        || ["double", "float", "real"].iter().any(|word| kind.contains(word));
    let [low, high] =
        if is_real { reals(entry, default?)?.map(tidy) } else { integers(entry.range, default)? };
    if low >= high || default.is_some_and(|number| !(low..=high).contains(&number)) {
        return None;
    }
    let domain = if !is_real && high - low < MOST_MODES {
        let values: Vec<_> = (low as i64..=high as i64).map(|value| value.to_string()).collect();
        // `1=clause, 2=var` names modes, which have no order.
        let kind = if entry.description.contains('=') { "categorical" } else { "ordinal" };
        format!("{kind}: [{}]", values.join(", "))
    } else {
        let log = if low > 0.0 && high / low > INTEGER_REACH { ", log: true" } else { "" };
        format!("{}: [{low}, {high}]{log}", if is_real { "real" } else { "integer" })
    };
    Some(domain + &default.map(|number| format!(", default: {number}")).unwrap_or_default())
}

fn switch(entry: &Entry) -> Option<String> {
    let default = entry.default.as_deref()?.to_lowercase();
    let [on, off] = TRUTHS.into_iter().find(|pair| pair.contains(&default.as_str()))?;
    let flag = format!("{}{}", entry.dashes, entry.name);
    let spellings = match (&entry.negation, entry.separator) {
        (Some(negation), _) => format!("{flag}, {negation}"),
        (None, None) if default == off && off != "0" => flag,
        (None, Some(_))
            if entry.choices.is_empty() && (on != "1" || entry.kind.contains("bool")) =>
        {
            format!("{on}, {off}")
        }
        _ => return None,
    };
    Some(format!("switch: [{spellings}], default: {}", default == on))
}

fn integers(stated: Option<[End; 2]>, default: Option<f64>) -> Option<[f64; 2]> {
    let [low, high] = stated.map_or([f64::NEG_INFINITY, f64::INFINITY], |[low, high]| {
        [low.at + f64::from(low.is_open), high.at - f64::from(high.is_open)]
    });
    match default {
        _ if high - low <= NARROW && high.abs() < ENDLESS => Some([low, high]),
        Some(0.0) if stated.is_some() => Some([0.0, high.min(INTEGER_REACH)]),
        Some(default @ 1.0..ENDLESS) => {
            Some([(default / INTEGER_REACH).ceil().max(low), (default * INTEGER_REACH).min(high)])
        }
        _ => None,
    }
}

/// Each end moves towards its stated bound without reaching it, as that may be open.
fn reals(entry: &Entry, default: f64) -> Option<[f64; 2]> {
    let (stated, is_factor) = (entry.range, entry.description.to_lowercase().contains("factor"));
    // Unless the help says otherwise, a fraction stays one, and so does a factor of growth.
    let assumed = match default {
        ..1.0 => [0.0, 1.0],
        _ if is_factor && default > 1.0 => [1.0, f64::INFINITY],
        _ => [0.0, f64::INFINITY],
    };
    let [low, high] = stated.map_or(assumed, |ends| ends.map(|end| end.at));
    let low = if low.is_finite() { low } else { 0.0 };
    let (below, above) = (default - low, high - default);
    if !(0.0..ENDLESS).contains(&below) || above < 0.0 {
        None
    } else if below == 0.0 {
        (stated.is_some() && above <= NARROW).then_some([low, low + A_LITTLE * above])
    } else if above == 0.0 {
        Some([low + below / REAL_REACH, high])
    } else if above < below {
        // A decay of 0.999 is a distance of 0.001 from its bound.
        Some([(high - above * 10.0).max(low + below / 2.0), high - above / 10.0])
    } else {
        Some([low + below / REAL_REACH, (low + below * REAL_REACH).min(high - above / 10.0)])
    }
}

/// Without the digits that floating-point arithmetic leaves behind.
fn tidy(number: f64) -> f64 {
    format!("{number:.9e}").parse().unwrap_or(number)
}
