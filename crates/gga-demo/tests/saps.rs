//! SAPS against the implementation in UBCSAT.

use gga_demo::saps::{SETTINGS, solve};
use gga_demo::{Cnf, colouring};

/// Measured with UBCSAT 1.2 beta 18, in 301 runs on the same lattice. The share of null steps
/// tells its smoothing from the textbook's, which gives 0.148 and 0.186 in the last two rows.
#[test]
fn steps_and_null_shares_are_those_of_ubcsat() {
    let lattice = colouring::lattice(60);
    for (settings, median, null_share) in [
        (SETTINGS.map(|setting| setting.default), 20_806.0, 0.118),
        ([1.189, 0.5, 0.1, 0.03], 2745.0, 0.105),
        ([1.126, 0.666, 0.033, 0.01], 2990.0, 0.141),
    ] {
        let mut runs: Vec<_> =
            (0..301).map(|seed| solve(&lattice, settings, seed, 1 << 24)).collect();
        assert!(runs.iter().all(|run| lattice.is_satisfied_by(run.model.as_ref().unwrap())));
        runs.sort_by_key(|run| run.steps);
        let steps = runs[150].steps as f64;
        let share = runs.iter().map(|run| run.null_steps as f64).sum::<f64>()
            / runs.iter().map(|run| run.steps as f64).sum::<f64>();
        assert!((steps / median - 1.0).abs() < 0.25, "{settings:?}: {steps} steps");
        assert!((share - null_share).abs() < 0.01, "{settings:?}: a null share of {share}");
    }
}

#[test]
fn odd_formulas_get_a_true_answer() {
    for (text, has_model) in [
        ("p cnf 0 0\n", true),
        ("c repeats and a tautology\r\np cnf 2 3\r\n1 1 0 -1\r\n2 0\r\n1 -1 0\r\n%\r\n0\r\n", true),
        ("1 0 -1 0", false),
        ("1 0 0", false),
    ] {
        let cnf: Cnf = text.parse().unwrap();
        let search = solve(&cnf, SETTINGS.map(|setting| setting.default), 1, 10_000);
        assert_eq!(search.model.is_some(), has_model, "{text}");
    }
    let error = "1 0\n2 x 0".parse::<Cnf>().unwrap_err();
    assert_eq!(error.to_string(), "line 2: `x` is not a literal");
}
