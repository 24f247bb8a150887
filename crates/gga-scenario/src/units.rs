//! Durations and sizes as people type them.

pub(crate) const LONGEST: f64 = 1e9;

/// A positive duration, such as `90`, `0.5`, `250ms` or `1h 30m`. A bare number is seconds.
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    let text = text.trim();
    // In lower case, because humantime reads `5M` as five months.
    let with_unit =
        || humantime::parse_duration(&text.to_lowercase()).map(|time| time.as_secs_f64());
    match text.parse::<f64>().or_else(|_| with_unit()) {
        Ok(seconds) if seconds > 0.0 && seconds <= LONGEST => Ok(seconds),
        Ok(_) => Err(format!("`{text}` must be above 0 and below 30 years")),
        Err(_) => {
            Err(format!("`{text}` is not a duration; write it like 90, 0.5s, 250ms, 10m or 2h"))
        }
    }
}

/// A size with its unit, such as `500MB` or `4GiB`.
pub(crate) fn parse_bytes(text: &str) -> Result<u64, String> {
    match text.parse::<bytesize::ByteSize>() {
        Ok(size) if size.as_u64() >= 1_000_000 => Ok(size.as_u64()),
        _ => Err(format!("`{text}` is not a size of 1MB or more; write it like 500MB or 4GiB")),
    }
}
