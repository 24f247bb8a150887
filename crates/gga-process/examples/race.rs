//! Races processes from a tokio program: the first to succeed wins, and the others are killed with
//! all that they have started. The argument is the number of races.

use std::error::Error;
use std::process::ExitCode;

use gga_process::{Ending, Invocation, Racer, Supervisor, supervise_if_asked};

const SCRIPTS: [&str; 3] = ["sleep 20 & sleep 20", "echo found it", "exit 1"];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // Each slot is watched by a copy of this program, which takes this turn.
    if let Some(code) = supervise_if_asked() {
        return Ok(code);
    }
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(races())
}

async fn races() -> Result<ExitCode, Box<dyn Error>> {
    let count: usize = std::env::args().nth(1).map_or(Ok(1), |text| text.parse())?;
    let mut racer = Racer::new(Supervisor::this_program()?, SCRIPTS.len());
    let ids = 0..SCRIPTS.len() as u64;
    for _ in 0..count {
        for (id, script) in ids.clone().zip(SCRIPTS) {
            let argv = ["sh", "-c", script].map(String::from).into();
            racer.launch(id, Invocation { argv, cap: 10.0, ..Invocation::default() }).await?;
        }
        while let Some((id, exit)) = racer.next().await {
            println!("{id}: {:?} {}", exit.ending, exit.stdout_tail.trim());
            if exit.ending == Ending::Exited(0) {
                for loser in ids.clone() {
                    racer.lower_cap(loser, 0.0).await;
                }
            }
        }
    }
    racer.shut_down().await?;
    Ok(ExitCode::SUCCESS)
}
