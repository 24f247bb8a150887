//! A user's folder with the files that the docs speak of, real solvers, and a hurried `gga`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use gga_demo::auction::Auction;
use gga_demo::colouring;
use tempfile::TempDir;

use crate::page::{Page, root};
use crate::{programs, succeed};

/// A limit on the command line replaces the scenario's minutes.
const HURRIED_GGA: &str = r#"#!/bin/sh
command=$1; shift
case "$command $*" in
*--runs*) ;;
demo*) set -- --runs 15 "$@" ;;
tune*|validate*|explain*) set -- --runs 80 "$@" ;;
check*) set -- --time 5s "$@" ;;
esac
exec "$REAL_GGA" "$command" "$@"
"#;

/// It counts iterations rather than seconds, so that it finds the same on a busy machine.
const CBC: &str = r"
command: cbc {instance} {params} -solve
flag: -{name} {value}
instances: auctions
deterministic: true
jobs: 1
objective: {minimize: 'Total iterations: +(\S+)'}
parameters:
  cuts: {switch: [on, off], default: on}
  preprocess: {categorical: [off, on, sos], default: sos}
  strongBranching: {integer: [0, 10], default: 5}
";
const SMAC: &str = "algo = sh wrapper.sh
paramfile = params.pcs
instance_file = train
run_obj = runtime
cutoff_time = 5
wallclock_limit = 600
";
const WRAPPER: &str = r#"minisat -rnd-freq="$7" "$1" > /dev/null
[ $? = 10 ] && echo "Result for SMAC: SAT, 0.01, 0, 0, $5""#;

pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("bin/gga", HURRIED_GGA);
        // A queue that ends.
        desk.write("bin/tail", "#!/bin/sh\nshift; cat \"$@\"");
        for (name, seed) in ["a", "b", "c"].into_iter().zip(0..) {
            for (set, first) in [("train", 0), ("test", 10), ("new", 20)] {
                desk.write(&format!("{set}/{name}.cnf"), colouring::planted(30, first + seed));
            }
            desk.write(&format!("auctions/{name}.lp"), Auction::regions(6, 80, seed));
            desk.write(&format!("new/{name}.lp"), Auction::regions(6, 60, seed));
        }
        let cbc = fs::read_to_string(root().join("scenarios/cbc/scenario.yaml")).unwrap();
        desk.write("scenarios/cbc/scenario.yaml", cbc);
        desk.run("cp -r auctions scenarios/cbc/train; cp -r auctions scenarios/cbc/test");
        desk.write("queue.txt", "monday.lp\ntuesday.lp\n");
        desk.write("solver.yaml", CBC);
        desk.write("scenario.txt", SMAC);
        desk.write("params.pcs", "rnd-freq [0, 0.1] [0]");
        desk.write("wrapper.sh", WRAPPER);
        desk.run(
            "cp new/a.lp monday.lp; cp new/b.lp tuesday.lp; gga tune solver.yaml --no-validate",
        );
        desk.run("cd gga-out; cp -r solver cbc; cp -r solver other");
        desk
    }

    /// A copy, with the scenarios that a page names in their first line.
    pub fn for_page(&self, page: &Page) -> Self {
        let copy = Self(tempfile::tempdir().unwrap());
        succeed(Command::new("cp").arg("-a").arg(self.0.path().join(".")).arg(copy.0.path()));
        if !page.text.contains("gga-out/") {
            copy.run("rm -r gga-out");
        }
        for block in page.blocks("yaml") {
            let name = block.lines().next().and_then(|line| line.strip_prefix("# "));
            name.inspect(|name| copy.write(name, block));
        }
        copy
    }

    #[track_caller]
    pub fn run(&self, line: &str) {
        let path = format!("{}/bin:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        shell.args(["-e", "-o", "pipefail", "-c", line]).current_dir(self.0.path());
        succeed(shell.env("PATH", path).env("REAL_GGA", programs().join("gga")));
    }

    fn write(&self, name: &str, text: impl ToString) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.to_string()).unwrap();
        if Path::new(name).starts_with("bin") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
}
