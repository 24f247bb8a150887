//! A solver that misbehaves. Whatever it does is bounded, even if nothing stops it.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::{SigSet, Signal};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Has a line with the seed and `x` of each run that has succeeded.
pub const SUCCESSES: &str = "successes";
/// For as long as this, in seconds, a hung process stays.
const FOR_EVER: u64 = 60;
const CHILDREN: usize = 3;
const FLOOD: usize = 8 << 20;
/// Twice the scenario's limit.
const APPETITE: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    seed: u64,
    x: f64,
    y: f64,
    instance: String,
}

pub fn run(Arguments { seed, x, y, instance }: Arguments) -> anyhow::Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed ^ x.to_bits());
    match rng.random_range(0..20) {
        0 => std::process::abort(),
        1 => anyhow::bail!("it has crashed"),
        2 => {
            SigSet::from(Signal::SIGTERM).thread_block()?;
            sleep(Duration::from_secs(FOR_EVER));
        }
        3 | 4 => {
            // They leave its process group, hold its pipes open, and are never waited for.
            for _ in 0..CHILDREN {
                Command::new("sleep").arg(FOR_EVER.to_string()).process_group(0).spawn()?;
            }
        }
        5 => {
            io::stdout().write_all(&b"c 1234\r\n".repeat(FLOOD / 8))?;
            io::stderr().write_all(&vec![b'x'; FLOOD])?;
        }
        6 | 7 => {
            let noise: Vec<u8> = (0..5000).map(|_| rng.random()).chain(*b"\xff\xc3\n").collect();
            io::stdout().write_all(&noise)?;
            io::stderr().write_all(&noise)?;
        }
        8 => {
            let _eaten = std::hint::black_box(vec![1_u8; APPETITE]);
            sleep(Duration::from_secs(FOR_EVER));
        }
        _ => {}
    }
    let distance = (x - 0.7).abs() + (y - 0.3).abs();
    sleep(Duration::from_secs_f64((0.2 + 0.2 * distance) * rng.random_range(0.7..1.3)));
    println!("done with {instance}");
    let mut successes = File::options().append(true).create(true).open(SUCCESSES)?;
    Ok(successes.write_all(format!("{seed} {x}\n").as_bytes())?)
}
