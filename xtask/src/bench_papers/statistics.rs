//! The GGA paper's statistics.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::support::short;

/// Stands in a table for what has not been measured or published.
pub const BLANK: &str = "-";

/// The mean, and in brackets the sample's standard deviation.
pub fn summary(values: &[f64]) -> String {
    match values {
        [] => BLANK.into(),
        [only] => short(*only),
        _ => format!("{} ({})", short(values.mean()), short(values.std_dev())),
    }
}

/// By how many percent the mean of `new` is below that of `old`.
pub fn improvement(old: &[f64], new: &[f64]) -> String {
    let percent = 100.0 * (1.0 - new.mean() / old.mean());
    if percent.is_finite() { format!("{percent:.0}%") } else { BLANK.into() }
}

/// The two-tailed p of Welch's test that the means are equal, if the samples allow one.
pub fn welch(a: &[f64], b: &[f64]) -> Option<f64> {
    let [(error_a, freedom_a), (error_b, freedom_b)] =
        [a, b].map(|sample| (sample.variance() / sample.len() as f64, sample.len() as f64 - 1.0));
    let error = error_a + error_b;
    let freedom = error.powi(2) / (error_a.powi(2) / freedom_a + error_b.powi(2) / freedom_b);
    let t = (a.mean() - b.mean()).abs() / error.sqrt();
    Some(2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t))
}

/// A p as the paper prints it.
pub fn p_value(p: Option<f64>) -> String {
    match p {
        None => BLANK.into(),
        Some(..0.01) => "< 0.01".into(),
        Some(p) => format!("{p:.2}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn welch_agrees_with_r() {
        // t.test(c(1, 2, 3, 4, 5), c(2, 4, 9, 13))
        let p = welch(&[1.0, 2.0, 3.0, 4.0, 5.0], &[2.0, 4.0, 9.0, 13.0]);
        assert!(p.is_some_and(|p| (p - 0.206435).abs() < 1e-6), "{p:?}");
    }

    #[test]
    fn too_little_data_gives_blanks() {
        assert_eq!(welch(&[1.0], &[2.0, 3.0]), None);
        assert_eq!(welch(&[], &[2.0, 3.0]), None);
        assert_eq!(welch(&[1.0, 1.0], &[1.0, 1.0]), None);
        assert_eq!([summary(&[]), improvement(&[], &[1.0])], [BLANK; 2]);
    }

    #[test]
    fn figures_are_those_of_the_paper() {
        assert_eq!(improvement(&[52.4], &[36.0]), "31%");
        assert_eq!(summary(&[1.0, 2.0, 3.0]), "2.00 (1.00)");
    }
}
