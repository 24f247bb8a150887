//! The peers' results hold only while the arena's numbers stay as they were when those were
//! recorded. The expected values are what the recording program printed.

use super::*;

/// Family, member, values that differ from the default, test score, and the results of seed 7 on
/// training instance 3 and on stream instance 1500.
type Recorded = (usize, u64, &'static [(&'static str, &'static str)], f64, [f64; 2]);

const RECORDED: [Recorded; 14] = [
    (0, 1, &[], 426.0354, [100.0000, 4.7490]),
    (0, 7, &[("p00", "30"), ("p01", "0.7")], 438.2171, [59.3592, 5.5986]),
    (1, 1, &[], 378.8851, [58.9061, 57.0226]),
    (1, 7, &[("p00", "30"), ("p01", "0.7")], 113.2840, [12.3841, 72.0495]),
    (2, 1, &[], 109.4185, [10.2638, 11.7587]),
    (2, 7, &[("p00", "30"), ("p01", "0.7")], 127.4228, [7.6446, 3.0931]),
    (3, 1, &[], 96.6671, [57.6266, 26.0980]),
    (3, 7, &[("p00", "v0"), ("p01", "30")], 127.0445, [66.9274, 74.5087]),
    (4, 1, &[], 124.5151, [5.0588, 15.9466]),
    (4, 7, &[("p00", "v0"), ("p01", "0.7")], 65.7863, [5.7034, 3.4586]),
    (5, 1, &[], 178.9152, [35.4977, 56.9602]),
    (5, 7, &[("p00", "v0"), ("p01", "v0")], 69.8601, [3.4739, 20.7731]),
    (6, 1, &[], 6.3716, [5.7934, 27.5463]),
    (6, 7, &[("p00", "v0"), ("p01", "v0")], 2.9471, [0.6745, 1.9006]),
];

#[test]
fn the_numbers_are_those_that_the_peers_met() {
    for (family, member, values, score, results) in RECORDED {
        let landscape = Landscape::new(FAMILIES[family], member);
        let configuration = landscape.space.configure(values.iter().copied()).unwrap();
        let result = |instance| {
            let outcome = landscape.run(&configuration, instance, 7);
            outcome.value.unwrap_or(outcome.seconds.min(CUTOFF))
        };
        let now = [
            landscape.score(&configuration),
            result(Instance::Training(3)),
            result(Instance::Stream(1500)),
        ];
        for (now, then) in now.into_iter().zip([score, results[0], results[1]]) {
            assert!(
                (now - then).abs() < 6e-5,
                "{}-{member}: {now} was {then}",
                FAMILIES[family].name
            );
        }
    }
}

#[test]
fn the_best_peers_are_the_recorded_ones() {
    let best = FAMILIES.each_ref().map(peers::best);
    assert_eq!(best, [8.9959, 9.4463, 7.8332, 11.2087, 9.4004, 2.6115, 1.1219]);
}
