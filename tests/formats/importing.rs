//! What other tools' files mean.

use gga::Scenario;
use gga::race::{Goal, Limits};
use gga::scenario::Parameters;

use crate::common::*;
use crate::support::Sandbox;

fn load(sandbox: &Sandbox, name: &str) -> Scenario {
    let scenario = Scenario::load(sandbox.path(name)).unwrap_or_else(|error| panic!("{error}"));
    assert_yaml_runs_the_same(&scenario);
    scenario
}

#[test]
fn each_parameter_file_has_its_counts_and_its_default() {
    let (sandbox, _) = samples();
    for (name, expected, default) in [
        ("classic.pcs", [5, 1, 1, 4], "mode=fast decay=0.5 tidy=on @1:größe=1.0"),
        ("new.pcs", [4, 1, 1, 4], "mode=fast effort=mid decay=0.1 depth=8"),
        ("irace-scenario.txt", [6, 4, 2, 4], "mode=fast width=8 cut=2 level=10"),
        ("configspace.json", [5, 1, 1, 5], "m=True n=2 size=small rate=0.5 k=x"),
        ("dgga.xml", [4, 3, 1, 2], "mode=deep depth=3"),
        ("pydgga.xml", [3, 2, 1, 3], "mode=deep rate=0.25 count=2"),
        ("optano.xml", [3, 1, 0, 3], "cuts=on passes=10 gap=0.1"),
        ("scenario.yaml", [5, 3, 1, 4], "mode=1.10 luby=true first=100 last=200"),
    ] {
        let parameters =
            Parameters::load(sandbox.path(name)).unwrap_or_else(|error| panic!("{error}"));
        let space = &parameters.space;
        assert_eq!(
            (counts(space), space.describe(space.default_configuration()).as_str()),
            (expected, default)
        );
        assert_samples_are_valid(space, 200);
        assert_yaml_gives_the_same(&parameters, &sandbox);
        let keys = ["parameters", "conditional", "forbidden", "active_in_default"];
        let printed = sandbox.gga(&["space", "--json", name]).json();
        assert_eq!(keys.map(|key| printed[key].as_u64().unwrap() as usize), expected);
    }
}

#[test]
fn files_as_people_save_them_give_the_same() {
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saves: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.trim_end()).into(),
        |text| format!("\n{}", text.replace('\n', " \t\n\n")).into(),
        utf16,
    ];
    let (sandbox, names) = samples();
    let convertible =
        names.iter().filter(|name| !name.contains("instances") && !name.contains("configurations"));
    let convert = || {
        convertible
            .clone()
            .map(|name| gga::scenario::convert(sandbox.path(name)).unwrap())
            .collect::<Vec<_>>()
    };
    let (clean, texts) =
        (convert(), names.iter().map(|name| sandbox.read(name)).collect::<Vec<_>>());
    for save in saves {
        names.iter().zip(&texts).for_each(|(name, text)| sandbox.write(name, save(text)));
        assert_eq!(convert(), clean);
    }
}

#[test]
fn conditions_in_r_mean_what_they_mean_in_r() {
    let sandbox = Sandbox::new();
    for (condition, value, is_active) in [
        ("a == 1", "1", true),
        ("a == 1", "1.0", false),
        ("as.numeric(a) == 1", "1.0", true),
        ("a < 9", "10", true),
        ("as.numeric(a) < 9", "10", false),
        ("a == 100000", "100000", false),
        ("!a == '1'", "10", true),
        ("any(a == c('z'), a == c(10))", "10", true),
        ("off != 'x'", "1", false),
        ("!(off %in% c('x'))", "1", true),
        ("!(off == 'none')", "1", false),
        ("off == 'x' | a == 1", "1", true),
        ("is.na(off) && -2^2 == -4 && 7 %% 4 * 2 == 6", "1", true),
    ] {
        let declared = "a \"\" c (1, 1.0, 10, 100000, z)\noff \"\" c (x, y) | a == 'z'";
        sandbox.write("p.txt", format!("{declared}\nchild \"\" i (1, 2) | {condition}"));
        let space = Parameters::load(sandbox.path("p.txt")).unwrap().space;
        let configuration = space.configure([("a", value)]).unwrap();
        assert_eq!(
            space.value(&configuration, "child").is_some(),
            is_active,
            "{condition} at {value}"
        );
    }
}

#[test]
fn dependent_bounds_and_digits_hold() {
    let space = Parameters::load(here("samples/irace-parameters.txt")).unwrap().space;
    let configure = |values: &[(&str, &str)]| {
        space.configure(values.iter().copied()).map(|own| space.describe(&own))
    };
    assert_eq!(configure(&[("width", "2")]).unwrap(), "mode=fast width=2 cut=2 level=0");
    assert!(
        configure(&[("width", "2"), ("cut", "3")])
            .unwrap_err()
            .cause
            .contains("outside the bounds")
    );
    let rounded = configure(&[("mode", "safe"), ("decay", "0.503"), ("floor", "0.174")]).unwrap();
    assert!(rounded.ends_with("decay=0.5 level=0 floor=0.17"), "{rounded}");
}

#[test]
fn each_tool_calls_its_wrapper_in_its_own_way() {
    let (sandbox, _) = samples();
    let smac = load(&sandbox, "smac-scenario.txt");
    let flags = "-mode|fast|-decay|0.5|-tidy|on|-@1:größe|1.0";
    assert_eq!(
        call(&smac, 0.123),
        format!("echo|--mem=1|two words|first.cnf|12 optimal|0.13|2147483647|42|{flags}")
    );
    assert!(smac.notices.iter().any(|notice| notice.ends_with("own search: outdir")));

    let irace = load(&sandbox, "irace-scenario.txt");
    assert_eq!(
        call(&irace, 0.123),
        "echo|1|1|42|first.cnf|12|optimal|1|--fast|--width=8|--cut|2|-l10"
    );
    assert_eq!(
        (irace.objective.goal, irace.limits),
        (Goal::Runtime { penalty: 1.0 }, Limits::solver_seconds(7200.0))
    );
    assert_eq!(
        (irace.seed, irace.jobs.map(usize::from), irace.starts.len()),
        (Some(7), Some(2), 1)
    );
    sandbox.write("aclib.txt", sandbox.read("irace-scenario.txt") + "aclib = TRUE");
    assert!(
        call(&load(&sandbox, "aclib.txt"), 2.0)
            .starts_with("echo|--cutoff|2|--instance|first.cnf|12|optimal|--seed|42|--config|")
    );

    sandbox.write("dgga.yaml", "parameters: dgga.xml\ninstances: {list: instances.txt}\ncutoff: 5");
    assert_eq!(
        call(&load(&sandbox, "dgga.yaml"), 1.0),
        "./solve|--mode=deep|first.cnf|42|--depth|3|12"
    );
    sandbox.write("dgga.txt", sandbox.read("smac-scenario.txt").replace("classic.pcs", "dgga.xml"));
    assert!(
        call(&load(&sandbox, "dgga.txt"), 1.0)
            .starts_with("echo|--mem=1|two words|./solve|--mode=deep|")
    );

    sandbox.write("own.yaml", "command: echo\nwrapper: aclib2\nparameters: classic.pcs\ninstances: {names: [a]}\ncutoff: 5");
    assert_eq!(
        call(&load(&sandbox, "own.yaml"), 1.0),
        format!("echo|--instance|a|--cutoff|1|--seed|42|--config|{flags}")
    );
}

#[test]
fn instance_lists_have_every_shape() {
    let (sandbox, _) = samples();
    sandbox.write("données 1/a b.cnf", "");
    for (row, expected) in [
        ("a.cnf ", "|a.cnf|0|1|2147483647|42|"),
        ("7\ta.cnf", "|a.cnf|0|1|2147483647|7|"),
        ("-1 a.cnf SAT", "|a.cnf|SAT|1|2147483647|-1|"),
        (r#""7","x y.cnf","1, 2""#, "|x y.cnf|1, 2|1|2147483647|7|"),
        ("données 1/a b.cnf 5", "|données 1/a b.cnf|5|1|"),
    ] {
        sandbox.write("instances.txt", row);
        let call = call(&load(&sandbox, "smac-scenario.txt"), 1.0);
        assert!(call.contains(expected), "{call}");
    }
}

#[test]
fn mistakes_and_refusals_name_their_line_and_cause() {
    let (sandbox, _) = samples();
    for (sample, addition, expected) in [
        ("classic.pcs", "stray words", "f:11: expected `name {a, b} [a]`"),
        ("classic.pcs", "x [0, 1] [2]", "f:11: parameter `x`: the default 2 is outside"),
        ("classic.pcs", "x [0,5, 1] [1]", "with a point for decimals"),
        ("classic.pcs", "tidy {on} [on]", "declared differently on line 5"),
        (
            "classic.pcs",
            "tidy | mdoe in {fast}",
            "f:11: there is no parameter `mdoe`; did you mean `mode`?",
        ),
        ("classic.pcs", "mode | depth in {1}", "depends on itself"),
        ("classic.pcs", "{tidy=on}", "f:11: `tidy == \"on\"` forbids the default"),
        (
            "irace-parameters.txt",
            "[forbidden]\ngrepl('a', mode)",
            "f:13: `grepl` cannot be used here",
        ),
        (
            "irace-scenario.txt",
            "targetRunner <- function(e, s) {\n 1\n}",
            "f:12: `targetRunner` is an R function",
        ),
        ("irace-scenario.txt", "targetEvaluator = './e'", "`targetEvaluator` cannot be honoured"),
        ("irace-scenario.txt", "source('more.R')", "f:12: expected `key = value`"),
        ("irace-scenario.txt", "execDir = nowhere", "f:12: execDir: `nowhere` has no value"),
        (
            "smac-scenario.txt",
            "overall_obj = median",
            "f:10: overall_obj: `median` cannot be honoured",
        ),
        ("smac-scenario.txt", "cutof_time = 3", "did you mean `cutoff_time`?"),
        ("smac-scenario.txt", "cutoff_time = 1,5", "`1,5` is not a number"),
        ("smac-scenario.txt", "test_instance_file = none.txt", "none.txt does not exist"),
        ("dgga.xml", "<", "f:16: "),
        ("dgga.xml", "", "this is a parameter file"),
    ] {
        sandbox.write("f", sandbox.read(sample) + addition);
        let ended = sandbox.gga(&["tune", "f"]);
        assert!(ended.code == Some(2) && ended.stderr.contains(expected), "{addition}: {ended:?}");
    }
}
