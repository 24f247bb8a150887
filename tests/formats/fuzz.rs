//! Seeded changes to a sample of each format. Whatever comes of one is refused or is sound.
//!
//! `GGA_FUZZ_ROUNDS` sets how many changed files are tried for each sample.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gga::Scenario;
use gga::scenario::Parameters;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::*;
use crate::support::Sandbox;

const PIECES: &str = "( ) [ ] { } , | || && ! \" ' ` # = == < : ; \\ % %in% - * ^ $ é 0 -1 1e308 1e-320 nan \
    9223372036854775807 NA null ~ &a *a </node> <node> c() 1:9999 log";

fn changed(text: &str, rng: &mut ChaCha8Rng) -> String {
    let mut pieces: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let mut strange: Vec<&str> = PIECES.split(' ').collect();
    strange.extend([" ", "\n", "\t", ""]);
    for _ in 0..rng.random_range(1..4) {
        let (at, other) = (rng.random_range(0..pieces.len()), rng.random_range(0..pieces.len()));
        let piece = pieces[at];
        match rng.random_range(0..5) {
            0 => pieces[at] = "",
            1 => pieces[at] = pieces[other],
            2 => pieces.insert(at, strange.choose(rng).unwrap()),
            3 => pieces.swap(at, other),
            // Another word before the same punctuation.
            _ => {
                _ = pieces.splice(
                    at..=at,
                    [
                        *strange.choose(rng).unwrap(),
                        piece.trim_start_matches(char::is_alphanumeric),
                    ],
                )
            }
        }
    }
    pieces.concat()
}

/// Whether the file was accepted.
fn try_file(sandbox: &Sandbox, name: &str) -> bool {
    let scenario = match name {
        "instances.txt" => "smac-scenario.txt",
        "irace-configurations.txt" => "irace-scenario.txt",
        other => other,
    };
    if scenario.contains("scenario") {
        return Scenario::load(sandbox.path(scenario))
            .inspect(|own| _ = (call(own, 1.0), own.to_yaml()))
            .is_ok();
    }
    let Ok(parameters) = Parameters::load(sandbox.path(name)) else { return false };
    assert_samples_are_valid(&parameters.space, 5);
    assert_yaml_gives_the_same(&parameters, sandbox);
    true
}

#[test]
fn changed_files_are_refused_or_sound() {
    let rounds = std::env::var("GGA_FUZZ_ROUNDS").map_or(200, |count| count.parse().unwrap());
    let (sandbox, names) = samples();
    for name in names {
        let (original, mut rng) = (sandbox.read(&name), ChaCha8Rng::seed_from_u64(1));
        let mut accepted = 0;
        for _ in 0..rounds {
            let text = changed(&original, &mut rng);
            sandbox.write(&name, &text);
            let tried = catch_unwind(AssertUnwindSafe(|| try_file(&sandbox, &name)));
            accepted += usize::from(tried.unwrap_or_else(|_| panic!("on this {name}:\n{text}")));
        }
        sandbox.write(&name, original);
        assert!(accepted > 0, "no changed {name} got past the reader");
    }
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    let deep =
        |open: &str, close: &str| format!("{}a{}", open.repeat(100_000), close.repeat(100_000));
    let yaml = |condition: String| {
        format!("parameters: {{a: {{real: [0, 1]}}}}\nforbidden: '{condition}'")
    };
    let many: String = (0..100_001).map(|index| format!("p{index} {{a}} [a]\n")).collect();
    let values: Vec<_> = (0..10_001).map(|value| value.to_string()).collect();
    let chains = (0..90)
        .fold("a".to_owned(), |inner, level| format!("({inner}{})", " + 1".repeat(level + 1)));
    for (text, expected) in [
        (format!("a \"\" i (1, 2)\n[forbidden]\n{}", deep("(", ")")), "nested more than 45"),
        (format!("a [1, 2] [1]\n{{{} > 1}}", deep("1+", "")), "nested more than 45"),
        (yaml(deep("(", ")")), "nested more than 100"),
        (yaml(chains), "nested more than 100"),
        (format!("parameters: {}", deep("[", "]")), "more than 1000 open brackets"),
        (deep("<node>", "</node>"), "nested more than 50"),
        (many, "limit of 100000 parameters"),
        (format!("a {{{}}} [0]", values.join(",")), "limit of 10000 values"),
        (" ".repeat((64 << 20) + 1), "limit of 64 MiB"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("file", text);
        let cause = Parameters::load(sandbox.path("file")).unwrap_err().cause;
        assert!(cause.contains(expected), "{cause:.200}");
    }
}
