//! What a supervisor waits for: requests on stdin, signals, and the loss of its host.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::{Pid, getppid, read};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use crate::protocol::Request;

pub(super) struct Inbox {
    /// Becomes readable with each signal.
    alarm: UnixStream,
    closed: Arc<AtomicBool>,
    host: Pid,
    partial_line: Vec<u8>,
    requests: VecDeque<Request>,
}

impl Inbox {
    pub fn open() -> io::Result<Self> {
        // Solvers would inherit whatever the host has blocked or ignored.
        SigSet::empty().thread_set_mask()?;
        for ignored in Signal::iterator().filter(|&other| other != Signal::SIGPIPE) {
            // SAFETY: this installs no handler. It fails for SIGKILL and SIGSTOP, which is fine.
            let _ = unsafe { signal(ignored, SigHandler::SigDfl) };
        }
        let closed = Arc::new(AtomicBool::new(false));
        let (alarm, bell) = UnixStream::pair()?;
        for number in [SIGTERM, SIGINT, SIGHUP] {
            signal_hook::flag::register(number, Arc::clone(&closed))?;
        }
        for number in [SIGCHLD, SIGTERM, SIGINT, SIGHUP] {
            signal_hook::low_level::pipe::register(number, bell.try_clone()?)?;
        }
        let (partial_line, requests) = Default::default();
        Ok(Self { alarm, closed, host: getppid(), partial_line, requests })
    }

    /// A fork of the host can hold stdin open after the host has died, hence the second test.
    pub fn is_open(&self) -> bool {
        !self.closed.load(Ordering::Relaxed) && getppid() == self.host
    }

    pub fn take(&mut self) -> Option<Request> {
        self.requests.pop_front()
    }

    /// Sleeps until something happens, and says which of `pipes` can be read.
    pub fn wait(&mut self, pipes: &[BorrowedFd], longest: Duration) -> io::Result<Vec<bool>> {
        let stdin = io::stdin();
        let watched = [stdin.as_fd(), self.alarm.as_fd()].into_iter().chain(pipes.iter().copied());
        let mut polled: Vec<_> = watched.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        let milliseconds = longest.as_micros().div_ceil(1000).min(u16::MAX.into()) as u16;
        match poll(&mut polled, PollTimeout::from(milliseconds)) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut ready: Vec<bool> = polled.iter().map(|fd| fd.any().unwrap_or(true)).collect();
        if ready[0] {
            self.read_requests()?;
        }
        if ready[1] {
            let _rings = self.alarm.read(&mut [0; 256])?;
        }
        Ok(ready.split_off(2))
    }

    fn read_requests(&mut self) -> io::Result<()> {
        // Past std's buffer, which `poll` cannot see into.
        let mut chunk = [0; 8192];
        let length = read(io::stdin(), &mut chunk)?;
        if length == 0 {
            self.closed.store(true, Ordering::Relaxed);
        }
        for piece in chunk[..length].split_inclusive(|&byte| byte == b'\n') {
            self.partial_line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                match serde_json::from_slice(&std::mem::take(&mut self.partial_line))? {
                    Request::Quit => self.closed.store(true, Ordering::Relaxed),
                    request => self.requests.push_back(request),
                }
            }
        }
        Ok(())
    }
}
