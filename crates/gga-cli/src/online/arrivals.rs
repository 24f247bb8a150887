//! The instances, from the arguments or from stdin.

use std::ffi::OsStr;
use std::io::{self, BufRead, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};

use super::HEARTBEAT;

/// More than any system allows in a path. The rest of a line is dropped, and it names no file.
const LONGEST_LINE: u64 = 5000;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Ends with its source, or at an interruption.
pub struct Arrivals {
    queue: Receiver<io::Result<PathBuf>>,
    interruption: Arc<AtomicBool>,
}

impl Arrivals {
    pub fn new(arguments: Vec<PathBuf>, interruption: Arc<AtomicBool>) -> Self {
        let (sender, queue) = sync_channel(0);
        // A read of stdin cannot be interrupted, so it has a thread of its own.
        std::thread::spawn(move || {
            if arguments.is_empty() {
                let mut stdin = io::stdin().lock();
                let mut lines = std::iter::from_fn(|| next_path(&mut stdin).transpose());
                lines.try_for_each(|path| sender.send(path))
            } else {
                arguments.into_iter().try_for_each(|path| sender.send(Ok(path)))
            }
        });
        Self { queue, interruption }
    }
}

impl Iterator for Arrivals {
    type Item = io::Result<PathBuf>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.interruption.load(Ordering::Relaxed) {
            match self.queue.recv_timeout(HEARTBEAT) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
        None
    }
}

/// As in a scenario's list of instances, space around a path, blank lines and comments are skipped;
/// unless a file has just that name.
fn next_path(input: &mut impl BufRead) -> io::Result<Option<PathBuf>> {
    loop {
        let mut bytes = Vec::new();
        if input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        if bytes.pop_if(|last| *last == b'\n').is_none() && bytes.len() as u64 == LONGEST_LINE {
            input.skip_until(b'\n')?;
        }
        let line = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
        let [exact, trimmed] = [line, line.trim_ascii()].map(|b| Path::new(OsStr::from_bytes(b)));
        let is_skipped = matches!(line.trim_ascii().first(), None | Some(b'#'));
        if exact.exists() {
            return Ok(Some(exact.into()));
        } else if !is_skipped || trimmed.exists() {
            return Ok(Some(trimmed.into()));
        }
    }
}
