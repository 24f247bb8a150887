//! Crashes come with the values that go with them.

use crate::fixture::{paste, sandbox};

#[test]
fn the_printed_rule_can_be_pasted_and_ends_the_crashes() {
    let sandbox = sandbox("", "[ $mode = b ] && echo oops >&2 && exit 3; echo cost: $((x + y))");
    let options = "--runs 400 --strategy random";
    let crashes = &sandbox.tuned(options)["crashes"];
    let repeated = paste(&crashes["reproducer"]);
    assert_eq!((repeated.code, repeated.stderr.as_str()), (Some(3), "oops\n"));

    let printed = sandbox.run(&format!("tune s.yaml {options}")).stdout;
    let rule = printed.lines().skip_while(|line| *line != "  forbidden:").take(2);
    let rule: String = rule.map(|line| format!("{}\n", &line[2..])).collect();
    assert!(rule.contains(r#"'mode == "b"'"#), "{printed}");
    sandbox.write("s.yaml", sandbox.read("s.yaml") + &rule);
    assert!(sandbox.tuned(&format!("{options} --out again"))["crashes"].is_null());
}

#[test]
fn a_broken_instance_blames_no_value() {
    let sandbox = sandbox("", "[ $((n % 4)) = 0 ] && exit 3; echo cost: $((x + y))");
    let crashes = &sandbox.tuned("--runs 400")["crashes"];
    assert!(crashes["runs"].as_u64() > Some(10) && crashes["rules"][0].is_null(), "{crashes}");
}

#[test]
fn a_reproducer_keeps_its_parameter_file() {
    let sandbox = sandbox("", "grep -q 'mode = b' $1 && exit 3; echo cost: 1");
    sandbox.write("s.yaml", sandbox.read("s.yaml").replace("{params}", "{params_file}"));
    let tuned = sandbox.tuned("--runs 100 --strategy random");
    assert_eq!(paste(&tuned["crashes"]["reproducer"]).code, Some(3));
}
