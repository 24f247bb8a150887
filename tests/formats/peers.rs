//! ConfigSpace and irace themselves say what is active and what is forbidden.
//!
//! `GGA_PYTHON` is a Python that has ConfigSpace, and `GGA_RSCRIPT` an Rscript that has irace. Without
//! them, those on the PATH are used.

use std::path::Path;
use std::process::Command;

use gga::scenario::Parameters;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::common::here;
use crate::corpus::files;
use crate::support::{Ended, Sandbox};

const SAMPLES: usize = 100;

fn program(variable: &str, otherwise: &str) -> Command {
    Command::new(std::env::var_os(variable).unwrap_or(otherwise.into()))
}

fn stdout(command: &mut Command) -> String {
    let ended = Ended::from(command.output().unwrap());
    assert_eq!(ended.code, Some(0), "{}", ended.stderr);
    ended.stdout
}

/// The judge gets a value for every parameter, and answers with a digit for each or `forbidden`.
fn assert_agreement(judge: &mut Command, path: &Path) {
    let space = Parameters::load(path).unwrap().space;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let names: Vec<_> = space.parameters().iter().map(|own| own.name.as_str()).collect();
    let (mut table, mut ours) = (names.join("\t") + "\n", Vec::new());
    for _ in 0..SAMPLES {
        let mut genes: Vec<_> =
            space.parameters().iter().map(|own| own.domain.sample(&mut rng)).collect();
        let verdict = space.express(&space.genome_with(genes.iter().copied().map(Some)));
        ours.push(verdict.map_or("forbidden".to_owned(), |configuration| {
            // Rounding and dependent bounds may have moved a value.
            genes
                .iter_mut()
                .zip(configuration.genes())
                .for_each(|(gene, kept)| *gene = kept.unwrap_or(*gene));
            configuration.genes().map(|gene| if gene.is_some() { '1' } else { '0' }).collect()
        }));
        let values = space
            .parameters()
            .iter()
            .zip(genes)
            .map(|(own, gene)| own.domain.value(gene).to_string());
        table += &(values.collect::<Vec<_>>().join("\t") + "\n");
    }
    let sandbox = Sandbox::new();
    sandbox.write("table.tsv", table);
    let theirs = stdout(judge.arg(path).arg(sandbox.path("table.tsv")));
    assert_eq!(theirs.lines().collect::<Vec<_>>(), ours, "{}", path.display());
}

#[test]
#[ignore = "needs ../shared and ConfigSpace"]
fn configspace_agrees() {
    let readable = ["pcs", "configspace"].map(files).concat().into_iter().filter(|file| file.2);
    for path in readable.map(|file| file.0).chain([here("samples/configspace.json")]) {
        assert_agreement(program("GGA_PYTHON", "python3").arg(here("judge_configspace.py")), &path);
    }
}

#[test]
#[ignore = "needs ../shared and irace"]
fn irace_agrees() {
    let readable = files("irace").into_iter().filter(|file| file.2);
    for path in readable.map(|file| file.0).chain([here("samples/irace-parameters.txt")]) {
        assert_agreement(program("GGA_RSCRIPT", "Rscript").arg(here("judge_irace.R")), &path);
    }
}

#[test]
#[ignore = "needs irace"]
fn an_example_of_irace_tunes_unchanged() {
    let find = r#"cat(system.file("examples", "acotsp", package = "irace"))"#;
    let example = stdout(program("GGA_RSCRIPT", "Rscript").args(["-e", find]));
    let sandbox = Sandbox::new();
    for name in ["scenario.txt", "parameters-acotsp.txt"] {
        sandbox.write(name, std::fs::read(Path::new(&example).join(name)).unwrap());
    }
    sandbox.write("acotsp-arena/.keep", "");
    (0..8).for_each(|number| sandbox.write(&format!("instances/{number}.tsp"), ""));
    // It fails unless it is in the right folder and gets an instance, and it likes `mmas`.
    sandbox.script(
        "target-runner",
        r#"[ -f .keep ] && [ -f "$4" ] || exit 1
[ "$5" = --mmas ] && echo $((100 + $3 % 7)) || echo $((200 + $3 % 7))"#,
    );
    let result = sandbox.gga(&["tune", "scenario.txt", "--runs", "400", "--json"]).json();
    assert_eq!(
        (&result["configuration"]["algorithm"], &result["failed_runs"]),
        (&"mmas".into(), &0.into())
    );
}
