//! Puts the online tuner inside a service. It sorts lists, by two threads that race with different
//! settings, and gets faster as it goes. The argument is the number of requests.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Instant;

use gga_online::{OnlineTuner, Settings};
use gga_race::{Job, Objective, Outcome, Run, Status, Tuner, Usage};
use gga_space::{Domain, Parameter, Space};

/// A list, and where to send it back.
type Request = (Vec<u32>, Sender<Vec<u32>>);

fn main() -> Result<(), Box<dyn Error>> {
    let count: u32 = std::env::args().nth(1).map_or(Ok(200), |text| text.parse())?;
    let shrink = Parameter::new("shrink", Domain::real(1.1, 3.0)).with_default("2.5")?;
    let settings = Settings { deterministic: true, ..Settings::new(Objective::par10(10.0), 2) };
    let tuner = OnlineTuner::new(Space::of([shrink])?.into(), settings);

    let (requests, inbox) = channel();
    let service = thread::spawn(move || serve(tuner, inbox));
    for number in 0..count {
        let (reply, answer) = channel();
        let list = (0..20_000u32).map(|n| (n * n + number).wrapping_mul(2_654_435_761));
        requests.send((list.collect(), reply))?;
        assert!(answer.recv()?.is_sorted());
    }
    drop(requests);

    // Save `state` with serde, and give it to `OnlineTuner::resume` after a restart.
    let tuner = service.join().map_err(|_| "the service has panicked")?;
    let state = serde_json::to_string(tuner.state())?;
    let shrink = tuner.champion().gene(0).unwrap_or_default();
    println!("sorted {count} lists; shrink is now {shrink}; the state has {} bytes", state.len());
    Ok(())
}

fn serve(mut tuner: OnlineTuner, inbox: Receiver<Request>) -> OnlineTuner {
    for (list, reply) in inbox {
        let (mut contest, stop) = (tuner.contest(0), AtomicBool::new(false));
        thread::scope(|scope| {
            let (finish, finished) = channel();
            while let Some(job) = contest.ask(&Usage::default()) {
                let (finish, list, stop) = (finish.clone(), list.clone(), &stop);
                scope.spawn(move || finish.send(run(job, list, stop)).is_ok());
            }
            drop(finish);
            for (run, list) in finished {
                contest.tell(&run);
                if contest.winner() == Some(run.job.id as usize) {
                    stop.store(true, Ordering::Relaxed);
                    // A client that has gone needs no answer.
                    let _ = reply.send(list);
                }
            }
        });
        tuner.learn(&contest);
    }
    tuner
}

/// Comb sort, whose speed depends much on how fast its gap shrinks.
fn run(job: Job, mut list: Vec<u32>, stop: &AtomicBool) -> (Run, Vec<u32>) {
    let (started, shrink) = (Instant::now(), job.configuration.gene(0).unwrap_or_default());
    let mut gap = list.len();
    while !list.is_sorted() && !stop.load(Ordering::Relaxed) {
        gap = ((gap as f64 / shrink) as usize).max(1);
        for right in gap..list.len() {
            if list[right - gap] > list[right] {
                list.swap(right - gap, right);
            }
        }
    }
    let status = if list.is_sorted() { Status::Solved } else { Status::Capped };
    (Run { job, outcome: Outcome::new(status, started.elapsed().as_secs_f64()) }, list)
}
