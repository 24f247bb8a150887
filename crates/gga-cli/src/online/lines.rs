//! Answers as JSON lines on stdout.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gga::online::{Answer, Client};

/// A reader such as a buffered file object takes this much from a pipe before it looks at any of it.
const READ_AHEAD: usize = 64 << 10;

pub struct Lines {
    interruption: Arc<AtomicBool>,
    is_pipe: bool,
    /// The lengths of the latest lines, the newest first: all that may not have been read.
    recent: VecDeque<usize>,
}

impl Lines {
    pub fn new(interruption: Arc<AtomicBool>) -> Self {
        let about =
            io::stdout().as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata());
        let is_pipe = about.is_ok_and(|about| about.file_type().is_fifo());
        Self { interruption, is_pipe, recent: VecDeque::new() }
    }
}

impl Client for Lines {
    fn deliver(&mut self, answer: &Answer) -> io::Result<()> {
        let line = answer.to_line();
        if self.is_pipe {
            self.recent.push_front(line.len());
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush())
    }

    fn unread(&mut self) -> usize {
        let mut left = if self.is_pipe { bytes_in_pipe() + READ_AHEAD } else { 0 };
        let is_unread = |length: &&usize| {
            let before = left;
            left = left.saturating_sub(**length);
            before > 0
        };
        let count = self.recent.iter().take_while(is_unread).count();
        self.recent.truncate(count);
        count
    }

    fn has_given_up(&self) -> bool {
        self.interruption.load(Ordering::Relaxed)
    }
}

fn bytes_in_pipe() -> usize {
    let mut bytes: libc::c_int = 0;
    // SAFETY: FIONREAD writes one int, and leaves it alone if it fails.
    unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::FIONREAD, &mut bytes) };
    bytes.max(0) as usize
}
