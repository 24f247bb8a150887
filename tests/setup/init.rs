//! `gga init` on scripts that print help in several styles.

use gga::Scenario;

use crate::support::Sandbox;

const HELP: &str = "usage: solver [options] FILE

  -luby, -no-luby   (default: on)

        Use the Luby restart sequence

  -decay  = <double> (   0 ..    1) (default: 0.95)
  -growth = <double> (   1 ..  inf) (default: 2)
  --period=1..2e9   steps between restarts [1e3]
  --order=1..3      1=old, 2=new, 3=any [2]
  --effort=0..2e9   the most work [2e9]
  --tidy=bool       keep lists sorted [false]
  --[no-]shrink     shorten lists (default: yes)
  --eager           act at once (default: false)
  -R<n>             rounds (default '0')
  --mode {fast,careful}
                    what to aim at (default: careful)
  -k, --pool POOL   size of the pool (default: 40)
      --rule <RULE>
          How to pick

          [default: best]
          [possible values: best, first]
  --share arg (=0.1)  part to keep
  --seed N          random seed (default: 0)
  --verbosity=0..3  how much to say [1]
  --time-limit SEC  (default: 60)
  --max-iterations N  (default: 1000)
  --threads N       (default: 4)
  --mip-gap X       (default: 0.01)
  --tolerance X     restart below this (default: 0.001)
  --check=bool      [true]
";

fn with_help(help: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("help.txt", help);
    sandbox.script("solver", r#"test "$1" = --help && cat help.txt; exit 0"#);
    for name in ["data/a.cnf", "data/b.cnf", "data/notes.txt", "odd [1]/a b.cnf.gz", "o.set"] {
        sandbox.write(name, "");
    }
    sandbox
}

impl Sandbox {
    /// What `gga init` prints, and the scenario that it writes.
    #[track_caller]
    pub fn init(&self, arguments: &[&str]) -> (String, String) {
        let ended = self.gga(&[&["init"], arguments].concat());
        assert_eq!(ended.code, Some(0), "{}", ended.stderr);
        (ended.stdout, self.read("scenario.yaml"))
    }

    /// Removes the `#` before each parameter, as a user would.
    pub fn switch_all_on(&self) -> Scenario {
        let text = self.read("scenario.yaml");
        let on = |line: &str| match line.strip_prefix("  # ") {
            Some(rest) if rest.contains(": {") => format!("  {rest}\n"),
            _ => format!("{line}\n"),
        };
        self.write("scenario.yaml", text.lines().map(on).collect::<String>());
        Scenario::load(self.path("scenario.yaml")).unwrap()
    }
}

#[test]
fn each_style_of_help_gives_a_range_worth_searching() {
    let sandbox = with_help(HELP);
    let (said, text) = sandbox.init(&["--", "./solver", "data/a.cnf"]);
    assert!(
        said.contains("Switched on: luby, decay, period.") && !said.contains("Before"),
        "{said}"
    );
    for line in [
        "command: ./solver --seed {seed} {params} {instance}\n",
        "  luby: {switch: [-luby, -no-luby], default: true}  # Use the Luby restart sequence\n",
        "  decay: {real: [0.5, 0.995], default: 0.95, flag: '-{name}={value}'}\n",
        "  period: {integer: [100, 10000], log: true, default: 1000",
        "  # growth: {real: [1.25, 5], default: 2,",
        "  # order: {categorical: [1, 2, 3], default: 2",
        "  # tidy: {switch: [true, false], default: false",
        "  # shrink: {switch: [--shrink, --no-shrink], default: true}",
        "  # eager: {switch: [--eager], default: false}",
        "  # mode: {categorical: [fast, careful], default: careful",
        "  # pool: {integer: [4, 400], log: true, default: 40",
        "  # rule: {categorical: [best, first], default: best",
        "  # share: {real: [0.025, 0.4], log: true, default: 0.1",
        "written:\n#   verbosity\n",
        "looks fast:\n#   time-limit max-iterations threads\n",
        "checked:\n#   mip-gap tolerance check\n",
        "worth trying:\n#   effort R\n",
    ] {
        assert!(text.contains(line), "no {line:?} in\n{text}");
    }
    assert_eq!(sandbox.switch_all_on().space().parameters().len(), 12);
    sandbox.check("scenario.yaml").exits(0).has(
        "ok",
        "command",
        "./solver --seed 1 -luby -decay=0.95 --period=1000 -growth=2 --order=2 --tidy=false \
         --shrink --mode careful --pool 40 --rule best --share 0.1 data/a.cnf",
    );
}

#[test]
fn the_instance_is_found_in_the_command() {
    let cases: [(&[&str], &str, usize); 10] = [
        (&["data/a.cnf"], "{params} {instance}", 2),
        (&["data/a.cnf", "data/b.cnf"], "{params} {instance}", 2),
        (&["data/a.cnf", "data/b.cnf", "data/notes.txt"], "{params} {instance}", 2),
        (&["data/*.cnf"], "{params} {instance}", 2),
        (&["data"], "{params} {instance}", 3),
        (&["data/a.cnf", "-solve"], "{instance} {params} -solve", 2),
        (&["-f", "data/a.cnf", "-o", "new"], "{params} -f {instance} -o new", 2),
        (&["--input=data/a.cnf"], "{params} --input={instance}", 2),
        (&["odd [1]/a b.cnf.gz"], "{params} {instance}", 1),
        (&["data/a.cnf", "it's #1: \"a\"\n\\"], "{params} {instance} it's #1: \"a\"\n\\", 2),
    ];
    for (arguments, expected, instances) in cases {
        let sandbox = with_help("  --restarts=1..9 [3]");
        sandbox.init(&[&["--", "solver"], arguments].concat());
        let scenario = Scenario::load(sandbox.path("scenario.yaml")).unwrap();
        assert_eq!(scenario.target.command.template().join(" "), format!("./solver {expected}"));
        assert_eq!(scenario.training_instances(), instances, "{arguments:?}");
    }
}

#[test]
fn what_the_command_sets_is_left_alone() {
    let sandbox = with_help(HELP);
    let (_, text) = sandbox.init(&["--instances=data", "--", "./solver", "-no-luby", "--seed=3"]);
    assert!(text.contains("in the command:\n#   luby\n") && !text.contains("{seed}"), "{text}");
}

#[test]
fn a_draft_that_cannot_run_says_what_is_missing_and_so_does_its_check() {
    for (help, missing, error) in [
        ("no such option", "list the parameters", "none is listed yet"),
        ("  --size=1..9 [3]", "removing the #", "none is switched on yet"),
    ] {
        let sandbox = with_help(help);
        let (said, _) = sandbox.init(&["--", "./solver"]);
        assert!(said.contains(missing) && said.contains("a folder `instances`"), "{said}");
        let checked = sandbox.gga(&["check", "scenario.yaml"]);
        assert!(checked.code == Some(2) && checked.stderr.contains(error), "{checked:?}");
        sandbox.write("instances/a", "");
        sandbox.switch_all_on();
    }
    let (said, _) = with_help(HELP).init(&["--instances=absent", "--", "./solver"]);
    assert!(said.contains("Before it can run") && said.contains("`absent` matches no"), "{said}");
}

#[test]
fn a_draft_in_another_folder_runs_where_it_was_made() {
    let sandbox = with_help(HELP);
    sandbox.write("elsewhere/x", "");
    sandbox.gga(&["init", "--out", "elsewhere/s.yaml", "--", "./solver", "data/a.cnf"]);
    sandbox.check("elsewhere/s.yaml").exits(0).has("ok", "solver", "2 of 2");
}

#[test]
fn nothing_is_overwritten_and_a_bad_command_writes_nothing() {
    let sandbox = with_help(HELP);
    let refused = |arguments: &[&str], words| {
        let ended = sandbox.gga(&[&["init"], arguments].concat());
        assert!(ended.code == Some(2) && ended.stderr.contains(words), "{ended:?}");
    };
    refused(&["--", "./absent"], "no such program");
    refused(&["--", "./solver", "data/a.cnf", "o.set"], "could be the instance");
    refused(&["--", "./o.set"], "chmod +x");
    refused(&["--", "./solver data/a.cnf"], "without quotes");
    refused(&["--out=absent/s.yaml", "--", "./solver"], "cannot write");
    refused(&["--out=help.txt", "--", "./solver"], "exists already");
    assert_eq!(sandbox.read("help.txt"), HELP);
    std::os::unix::fs::symlink("target", sandbox.path("link")).unwrap();
    refused(&["--out=link", "--", "./solver"], "exists already");
    assert!(!sandbox.path("scenario.yaml").exists() && !sandbox.path("target").exists());
}

#[test]
fn text_from_the_help_stays_a_comment() {
    let odd = ["\r", "\u{85}", "\u{2028}", "\0", "\x1b[31m", "\u{fffe}", "' \"", &"{[".repeat(60)];
    let line = |(text, n)| format!("  --size{n}=1..9 a{text}jobz: 7{text}#}} [3]\r\n");
    let help: String = odd.iter().cycle().zip(0..160).map(line).collect();
    let sandbox = with_help(&format!("{help}  --pick {{a,*b,c:}} (default: a)\n"));
    sandbox.init(&["--", "./solver", "data/a.cnf"]);
    assert_eq!(sandbox.switch_all_on().space().parameters().len(), 160);
}
