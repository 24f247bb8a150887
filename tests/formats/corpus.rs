//! Real files, against the counts of their own tools.

use std::fs;
use std::path::PathBuf;

use gga::Scenario;
use gga::race::{Goal, Limits};
use gga::scenario::Parameters;

use crate::common::*;
use crate::support::Sandbox;

/// Each parameter file of a folder, with its reference counts as far as they are known.
pub fn files(folder: &str) -> Vec<(PathBuf, Vec<Option<usize>>, bool)> {
    let folder = shared("corpus").join(folder);
    let table = fs::read_to_string(folder.join("EXPECTED.tsv")).unwrap();
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        // Where the first reader refuses a PCS file, SMAC or ParamILS has counted.
        let others =
            || cells[7..].iter().find(|cell| cell.contains('/')).unwrap().split('/').collect();
        let counts: Vec<&str> = if cells[3] == "-" { others() } else { cells[3..7].to_vec() };
        (
            folder.join(cells[0]),
            counts.iter().map(|count| count.parse().ok()).collect(),
            cells[2] == "ok",
        )
    };
    table.lines().skip(1).map(row).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_parameter_file_has_its_counts_valid_samples_and_the_same_yaml() {
    let all = ["pcs", "irace", "configspace", "gga"].map(files).concat();
    assert!(all.len() >= 38);
    for (path, expected, _) in all {
        println!("{}", path.display());
        let parameters = Parameters::load(&path).unwrap_or_else(|error| panic!("{error}"));
        let found = counts(&parameters.space);
        assert!(
            found.iter().zip(&expected).all(|(own, other)| other.is_none_or(|n| n == *own)),
            "{found:?}"
        );
        assert_samples_are_valid(&parameters.space, 1000);
        assert_yaml_gives_the_same(&parameters, &Sandbox::new());
    }
}

/// Loads a real scenario among the files that it names: `name=source` for one of the corpus, and a
/// bare name for one with a line of our own.
fn load(layout: &str) -> (Scenario, Sandbox) {
    let sandbox = Sandbox::new();
    for (index, entry) in layout.split_whitespace().enumerate() {
        match entry.split_once('=') {
            Some((name, source)) => {
                sandbox.write(name, fs::read(shared("corpus").join(source)).unwrap())
            }
            None => sandbox.write(entry, format!("instance{index}\n")),
        }
    }
    let path = sandbox.path(layout.split('=').next().unwrap());
    let scenario = Scenario::load(path).unwrap_or_else(|error| panic!("{error}"));
    assert_yaml_runs_the_same(&scenario);
    (scenario, sandbox)
}

#[track_caller]
fn assert_has(scenario: &Scenario, part: &str) {
    let call = call(scenario, 0.5);
    assert!(call.contains(part), "{call}");
}

#[test]
#[ignore = "needs ../shared"]
fn scenarios_of_paramils_and_smac_are_understood() {
    let (saps, _folder) = load(
        "example_saps/s.txt=scenario/paramils-saps.scenario.txt example_saps/saps-params.txt=pcs/saps-paramils.txt
         example_data/SWGCP-satisfiable-small-train.txt=scenario/paramils-seeded.instances.txt
         example_data/SWGCP-satisfiable-small-test.txt",
    );
    assert_has(
        &saps,
        "ruby|example_saps/saps_wrapper.rb|blocksworld/problems/pfile01-005.pddl|0|0.5|2147483647|-1|-alpha|1.189",
    );
    assert_eq!(
        (saps.objective.goal, saps.limits),
        (Goal::Runtime { penalty: 1.0 }, Limits::solver_seconds(30.0))
    );

    let (cplex, _folder) = load(
        "s.txt=scenario/aclib2-cplex.scenario.txt instances/mip/sets/Regions200/test.txt
         target_algorithms/surrogate/cplex_regions200/config_space.cplex_regions200.par10.random.pcs=pcs/cplex12.6.pcs
         instances/mip/sets/Regions200/training.txt=scenario/aclib2-folds.instances.txt",
    );
    assert_has(
        &cplex,
        "--debug|False|numFolds=10:fold=0|0|0.5|2147483647|-1|-barrier_limits_growth|1000000000000|",
    );
    assert_eq!(
        (cplex.training_instances(), cplex.test_instances, cplex.deterministic),
        (10, 1, true)
    );

    let (branin, _folder) = load(
        "s.txt=scenario/smac2-branin.scenario.txt example_scenarios/branin/params.pcs=pcs/scip.pcs",
    );
    assert_eq!(
        (branin.objective.goal, branin.limits, branin.deterministic),
        (Goal::Minimize, Limits::runs(100), true)
    );

    let (spear, _folder) = load(
        "s.txt=scenario/smac2-spear.scenario.txt example_scenarios/spear-generic-wrapper/params.pcs=pcs/spear-smac2.10.pcs
         example_scenarios/spear-generic-wrapper/instances-train.txt=scenario/smac2-spear.instances.txt
         example_scenarios/spear-generic-wrapper/instances-test.txt",
    );
    assert_has(
        &spear,
        "runsolver|--|example_scenarios/spear/instances/train/qcplin2006.10085.cnf|0|0.5|2147483647|42|",
    );
    assert_eq!((spear.objective.cutoff, spear.limits.wall_seconds), (1.0, Some(30.0)));

    let (spear, _folder) = load(
        "s.txt=scenario/smac3-spear.scenario.txt examples/commandline/spear_qcp/instances.txt
         examples/commandline/spear_qcp/target_algorithm/spear-python/spear-params-mixed.pcs=pcs/spear-mixed.pcs",
    );
    assert_eq!(
        (spear.objective.goal, spear.objective.cutoff),
        (Goal::Runtime { penalty: 10.0 }, 5.0)
    );

    // SMAC3 wrote this one for a Python function, so there is nothing to run.
    let sandbox = Sandbox::new();
    sandbox.write("s.txt", fs::read(shared("corpus/scenario/smac3-written.scenario.txt")).unwrap());
    let space = fs::read(shared("corpus/configspace/mlp.json")).unwrap();
    sandbox.write("psmac3-output_2022-06-30_11:07:32_274878/run_0/configspace.json", space);
    assert_eq!(sandbox.gga(&["space", "--json", "s.txt"]).json()["parameters"], 7);
    assert!(sandbox.gga(&["tune", "s.txt"]).stderr.contains("`algo` is missing"));
    sandbox.write("s.txt", sandbox.read("s.txt") + "\nalgo = echo\n");
    assert_eq!(Scenario::load(sandbox.path("s.txt")).unwrap().limits, Limits::runs(20));
}

#[test]
#[ignore = "needs ../shared"]
fn scenarios_of_irace_and_pydgga_are_understood() {
    let (acotsp, _folder) = load(
        "s.txt=irace/acotsp.scenario.txt parameters-acotsp.txt=irace/acotsp.parameters.txt acotsp-arena/x instances/a.tsp",
    );
    assert_has(&acotsp, "/instances/a.tsp|--as|--localsearch|0|--alpha|2.5|");
    let (_, folder) = load(
        "s.txt=irace/acotsp.scenario.txt parameters-acotsp.txt=irace/acotsp.parameters.txt acotsp-arena/x instances/a.tsp c.txt=irace/acotsp.configurations.txt",
    );
    folder.write("s.txt", folder.read("s.txt") + "\nconfigurationsFile = 'c.txt'\n");
    assert_has(
        &Scenario::load(folder.path("s.txt")).unwrap(),
        "--alpha|1|--beta|1|--rho|0.95|--ants|10",
    );

    let (automode, _folder) = load(
        "s.txt=irace/automode.scenario.txt new_grammar.txt=irace/automode.parameters.txt execution-folder/x experiments-folder/a",
    );
    assert!(
        automode.notices.iter().any(|notice| notice.ends_with("keys of irace: dependencyFile"))
    );
    let space = automode.space();
    assert_eq!(space.restriction(space.position("P0x0").unwrap()).unwrap().digits, Some(2));

    let (jmetal, _folder) = load(
        "a/s.txt=irace/jmetal.scenario.txt parameters-NSGAII.txt=irace/jmetal.parameters.txt a/execdir/x instances-list-ZDT.txt=irace/jmetal.instances.txt",
    );
    assert_has(&jmetal, "java|-cp|/");
    assert_has(
        &jmetal,
        "--randomGeneratorSeed|42|--problemName|org.uma.jmetal.problem.multiobjective.zdt.ZDT1|--referenceFrontFileName|ZDT1.csv|",
    );

    let (permutator, _folder) = load(
        "s.txt=irace/permutator.scenario.txt parameters.txt=irace/permutator.parameters.txt instances-list.txt
         configurations.txt=irace/permutator.configurations.txt forbidden.txt=irace/permutator.forbidden.txt",
    );
    assert_eq!((counts(permutator.space()), permutator.starts.len()), ([47, 3, 2, 45], 7));

    let (func, _folder) = load(
        "settings.txt=gga/pydgga-func.settings.txt instances.txt=gga/pydgga-func.instances.txt conf.xml=gga/pydgga-func.xml gga_runner_func.sh",
    );
    assert_has(&func, "/gga_runner_func.sh|3_2_28426|600|1|--");
    assert_eq!(
        (func.objective.goal, func.seed, func.training_instances()),
        (Goal::Minimize, Some(3874), 28)
    );
}
