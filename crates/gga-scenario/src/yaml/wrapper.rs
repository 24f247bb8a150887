//! The key `wrapper`: a program that speaks another configurator's protocol.

use gga_process::{Protocol, Wrapper};

use super::field::{Field, Record};
use crate::Read;
use crate::conventions::USUAL_CAP_DIGITS;

const CLASSIC_CALL: &str = "{instance} {specifics} {cap} 2147483647 {seed} {params}";
const MOST_CAP_DIGITS: u8 = 15;

/// Each name, how such a wrapper answers, and the arguments that it expects.
const KINDS: [(&str, Protocol, &str); 5] = [
    ("smac", Protocol::Smac, CLASSIC_CALL),
    (
        "aclib2",
        Protocol::Smac,
        "--instance {instance} --cutoff {cap} --seed {seed} --config {params}",
    ),
    ("runlength", Protocol::RunLength, CLASSIC_CALL),
    ("irace", Protocol::Irace, "{run} {instance_number} {seed} {instance} {extras} {cap} {params}"),
    ("pydgga", Protocol::Pydgga, "{instance} {cap} {seed} {params}"),
];

/// The wrapper, and the arguments for a command that has no placeholders of its own.
pub(super) fn read(top: &Record, for_value: bool) -> Read<Option<(Wrapper, Vec<String>)>> {
    let Some(field) = top.get("wrapper") else { return Ok(None) };
    if let Some(solved) = top.get("solved") {
        return Err(solved.error("a wrapper says itself whether it has succeeded"));
    }
    let record = field.is_map().then(|| field.record(&["protocol", "cap_digits"])).transpose()?;
    let name = record.as_ref().map_or(Ok(field), |record| record.required("protocol", "smac"))?;
    let (_, protocol, call) = KINDS[name.one_of(&KINDS.map(|kind| kind.0))?];
    if protocol == Protocol::RunLength && !for_value {
        return Err(name.error("this needs `objective: minimize`"));
    }
    let stated = record.as_ref().and_then(|record| record.get("cap_digits"));
    let digits = stated.map(|field| read_digits(field, MOST_CAP_DIGITS)).transpose()?;
    // irace gives a bound only where it tunes runtime.
    let is_passed = |word: &&str| !(protocol == Protocol::Irace && for_value && *word == "{cap}");
    let call = call.split(' ').filter(is_passed).map(String::from).collect();
    Ok(Some((Wrapper::new(protocol, for_value, digits.unwrap_or(USUAL_CAP_DIGITS)), call)))
}

pub(super) fn read_digits(field: &Field, most: u8) -> Read<u8> {
    let digits = u8::try_from(field.integer()?).ok().filter(|&digits| digits <= most);
    field.check(digits.ok_or(format!("it must be from 0 to {most}")))
}
