//! The figures of the paper's section 4, as it prints them. CaDiCaL has those of SPEAR.

use super::subject::Subject;

/// Table 2: GA, GGA and the improvement.
pub const TUNING_TIME: [&str; 3] = ["23500 (4480)", "926 (1120)", "96%"];
pub const TUNED_TIME: [&str; 3] = ["1790 (1570)", "70 (10)", "96%"];

/// Section 4.2: the test milliseconds with IND, DEP and SEM.
pub fn trees(subject: Subject) -> [f64; 3] {
    match subject {
        Subject::Saps => [77.0, 88.0, 77.0],
        Subject::Cadical => [2030.0, 5250.0, 2030.0],
        Subject::Sat4j | Subject::Sat4jSound => [4210.0, 4880.0, 4210.0],
    }
}

/// Table 4, in milliseconds: ParamILS's training and test time, GGA's, the one-tailed and the
/// two-tailed p, and the improvement.
pub fn paramils(subject: Subject) -> [&'static str; 7] {
    match subject {
        Subject::Saps => {
            ["55.8 (2.3)", "52.4 (1.78)", "38.8 (5.5)", "36.0 (5.0)", "< 0.01", "< 0.01", "31%"]
        }
        Subject::Cadical => {
            ["1580 (88)", "1490 (87)", "1580 (86)", "1500 (77)", "0.33", "0.65", "-1%"]
        }
        Subject::Sat4j => {
            ["2850 (2120)", "2380 (1970)", "1250 (670)", "1290 (760)", "0.01", "0.01", "46%"]
        }
        Subject::Sat4jSound => {
            ["3320 (1110)", "3740 (1280)", "3280 (890)", "3200 (810)", "0.04", "0.08", "14%"]
        }
    }
}
