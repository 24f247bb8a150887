//! Numbers and users' text, as a reader wants them.

/// So many significant digits, with an exponent only for the very large and the very small.
pub fn digits(number: f64, significant: usize) -> String {
    if !number.is_normal() {
        return (number + 0.0).to_string();
    }
    let scientific = format!("{number:.*e}", significant - 1);
    // Taken after rounding, since 9.996 becomes 10.0.
    match scientific.rsplit('e').next().and_then(|exponent| exponent.parse::<i32>().ok()) {
        Some(exponent @ -5..9) => {
            format!("{number:.*}", (significant as i32 - 1 - exponent).max(0) as usize)
        }
        _ => scientific,
    }
}

/// As [`digits`], without zeros at the end of the decimals.
pub fn trimmed(number: f64, significant: usize) -> String {
    let text = digits(number, significant);
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    match mantissa.contains('.') {
        true => format!("{}{exponent}", mantissa.trim_end_matches('0').trim_end_matches('.')),
        false => text,
    }
}

/// The unit in which so many seconds are best read, and its length in seconds.
pub(crate) fn time_unit(seconds: f64) -> (&'static str, f64) {
    match seconds {
        ..300.0 => ("s", 1.0),
        ..18_000.0 => ("min", 60.0),
        _ => ("h", 3600.0),
    }
}

pub(crate) fn duration(seconds: f64) -> String {
    let (unit, length) = time_unit(seconds);
    format!("{}\u{a0}{unit}", digits(seconds / length, 3))
}

/// With commas between the thousands.
pub fn whole(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", whole(number / 1000), number % 1000),
    }
}

/// A number of things, as in `1 run` and `2,000 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.005 { "<1%".into() } else { format!("{:.0}%", 100.0 * share) }
}

/// At most so many characters. The middle goes, as paths differ at their ends.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let (head, tail) = (most / 2, (most - 1) / 2);
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Spells out the characters that would steer a terminal, or turn the text after them around.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let is_bidi = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_bidi || (c.is_control() && c != '\n' && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_for_reading() {
        let shown = [9.996, 0.012345, 12345.6, -0.0, 2.5e-9, -1e12].map(|n| digits(n, 3));
        assert_eq!(shown, ["10.0", "0.0123", "12346", "0", "2.50e-9", "-1.00e12"]);
        assert_eq!([100.0, 0.1 + 0.2, 1e10].map(|n| trimmed(n, 6)), ["100", "0.3", "1e10"]);
        assert_eq!(count(1_002_003, "run"), "1,002,003 runs");
    }

    #[test]
    fn long_text_keeps_both_ends() {
        assert_eq!(clipped("träin/größe-17.cnf", 12), "träin/…7.cnf");
    }
}
