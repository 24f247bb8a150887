//! Times the loading of a PCS file, and of ten renamed copies of it in one file.
//!
//! `cargo run --release -p gga-scenario --example load_time -- FILE.pcs`

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use gga_scenario::Parameters;
use nix::time::ClockId;
use regex::{Captures, Regex};

const TRIES: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("give a PCS file")?;
    let text = std::fs::read_to_string(&path)?;
    measure(Path::new(&path))?;

    let space = Parameters::load(&path)?.space;
    let word = Regex::new(r"[^\s\[\]{},|=#]+")?;
    let larger = tempfile::Builder::new().suffix(".pcs").tempfile()?;
    let copy = |number: usize| {
        let renamed = |found: &Captures| match space.position(&found[0]) {
            Some(_) => format!("{}_{number}", &found[0]),
            None => found[0].into(),
        };
        word.replace_all(&text, renamed).into_owned() + "\n"
    };
    std::fs::write(&larger, (0..10).map(copy).collect::<String>())?;
    measure(larger.path())
}

/// Unlike wall time, it does not depend on what else the machine is doing.
fn cpu_time() -> nix::Result<Duration> {
    ClockId::CLOCK_PROCESS_CPUTIME_ID.now().map(Duration::from)
}

fn measure(path: &Path) -> Result<(), Box<dyn Error>> {
    let (mut fastest, mut count) = (f64::INFINITY, 0);
    for _ in 0..TRIES {
        let started = cpu_time()?;
        count = Parameters::load(path)?.space.parameters().len();
        fastest = fastest.min((cpu_time()? - started).as_secs_f64());
    }
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default();
    println!(
        "{count} parameters: {:.1} ms of CPU time, peak memory {}",
        1000.0 * fastest,
        peak.trim()
    );
    Ok(())
}
