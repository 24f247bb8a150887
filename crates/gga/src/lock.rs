//! Keeps a folder to one gga at a time, even among machines whose file system has no common locks.
//!
//! The system's lock decides at once, and is released however the process ends. But NFS with
//! `nolock` and Lustre with `localflock` keep it to one machine, and say nothing. So the holder also
//! keeps changing a file that names it. Who finds that file still for long enough may take over.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::Error;

const LOCK: &str = ".lock";
const OWNER: &str = ".owner";
const RENEWAL: Duration = Duration::from_secs(1);
/// Measured by the one who waits, as the machines' clocks may differ.
const STALE_AFTER: Duration = Duration::from_secs(20);

pub(crate) struct Lock {
    claim: Arc<Claim>,
    /// Ends when the sender is dropped.
    renewer: Option<(Sender<()>, JoinHandle<()>)>,
    _file: File,
}

struct Claim {
    path: PathBuf,
    /// The file's first line: the machine and the process.
    name: String,
    renewed: Mutex<Instant>,
}

impl Lock {
    pub fn take(folder: &Path) -> Result<Self, Error> {
        Self::take_as(
            &nix::sys::utsname::uname().map_or(String::new(), machine),
            folder,
            STALE_AFTER,
        )
    }

    fn take_as(machine: &str, folder: &Path, stale_after: Duration) -> Result<Self, Error> {
        let file = File::create(folder.join(LOCK)).map_err(Error::file(folder))?;
        let has_locks = match file.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => return Err(Error::Locked(folder.into())),
            // Lustre without `flock` has none at all, nor has NFS without its lock daemon.
            Err(TryLockError::Error(_)) => false,
        };
        let (path, name) = (folder.join(OWNER), format!("{machine} {}\n", std::process::id()));
        let claim = Arc::new(Claim { path, name, renewed: Instant::now().into() });
        let is_known_dead = |owner: &str| has_locks && owner == machine;
        if !claim.stake(is_known_dead, stale_after).map_err(Error::file(&claim.path))? {
            return Err(Error::Locked(folder.into()));
        }
        let ((stop, stopped), renewing) = (channel(), Arc::clone(&claim));
        let renew = move || {
            for count in 0u64.. {
                if stopped.recv_timeout(RENEWAL) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
                // A failure shows in `is_held`.
                let _ = renewing.renew(count);
            }
        };
        let thread = thread::Builder::new().spawn(renew).map_err(Error::file(folder))?;
        Ok(Self { claim, renewer: Some((stop, thread)), _file: file })
    }

    /// False if this process has stood still for so long that another has taken over.
    pub fn is_held(&self) -> bool {
        let renewed = *self.claim.renewed.lock().unwrap_or_else(PoisonError::into_inner);
        renewed.elapsed() < 3 * RENEWAL || self.claim.is_ours()
    }
}

fn machine(names: nix::sys::utsname::UtsName) -> String {
    names.nodename().to_string_lossy().into()
}

impl Claim {
    /// Whether the folder is ours now.
    fn stake(
        &self,
        is_known_dead: impl Fn(&str) -> bool,
        stale_after: Duration,
    ) -> io::Result<bool> {
        if self.create()? {
            return Ok(true);
        }
        let (found, began) = (self.read(), Instant::now());
        let owner = found.as_deref().and_then(|text| text.split(' ').next()).unwrap_or_default();
        // An empty file has been left by a full disk, or is about to be written.
        let wait = match owner {
            _ if is_known_dead(owner) => Duration::ZERO,
            "" => RENEWAL,
            _ => {
                let seconds = stale_after.as_secs();
                tracing::info!("waiting up to {seconds} s to see if the gga on {owner} is alive");
                stale_after
            }
        };
        while began.elapsed() < wait {
            thread::sleep(RENEWAL / 10);
            if self.read() != found {
                return self.create();
            }
        }
        // Somebody else may have been quicker.
        let _ = fs::remove_file(&self.path);
        let is_created = self.create()?;
        // Of two that take over at the same moment, the later removes the earlier's file.
        thread::sleep(wait.min(RENEWAL));
        Ok(is_created && self.is_ours())
    }

    fn create(&self) -> io::Result<bool> {
        match File::create_new(&self.path) {
            Ok(mut file) => file.write_all(self.name.as_bytes()).map(|()| true),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// NFS shows other machines what was written when the file has been closed and opened again.
    fn renew(&self, count: u64) -> io::Result<()> {
        let mut file = File::options().read(true).write(true).open(&self.path)?;
        if io::read_to_string(&file)?.starts_with(&self.name) {
            io::Seek::rewind(&mut file)?;
            file.write_all(format!("{}{count}\n", self.name).as_bytes())?;
            drop(file);
            *self.renewed.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        }
        Ok(())
    }

    fn read(&self) -> Option<String> {
        fs::read(&self.path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into())
    }

    fn is_ours(&self) -> bool {
        self.read().is_some_and(|text| text.starts_with(&self.name))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.renewer.take() {
            drop(stop);
            let _ = thread.join();
        }
        if self.claim.is_ours() {
            // If it stays, the next gga takes over.
            let _ = fs::remove_file(&self.claim.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As on a file system whose locks are each machine's own.
    fn take(machine: &str, folder: &Path, stale_after: Duration) -> Result<Lock, Error> {
        let _ = fs::remove_file(folder.join(LOCK));
        Lock::take_as(machine, folder, stale_after)
    }

    #[test]
    fn a_living_owner_on_another_machine_keeps_the_folder_until_it_ends() {
        let (folder, forever) = (tempfile::tempdir().unwrap(), Duration::MAX);
        let first = take("a", folder.path(), forever).unwrap();
        assert!(matches!(take("b", folder.path(), forever), Err(Error::Locked(_))));
        assert!(first.is_held());
        drop(first);
        assert!(take("b", folder.path(), forever).is_ok());
    }

    #[test]
    fn an_owner_that_stands_still_is_replaced_and_finds_out() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = take("a", folder.path(), Duration::MAX).unwrap();
        first.renewer = None;
        let second = take("b", folder.path(), 3 * RENEWAL).unwrap();
        first.claim.renew(0).unwrap();
        assert!(!first.is_held());
        drop(first);
        assert!(second.claim.is_ours());
    }

    #[test]
    fn a_dead_owner_on_this_machine_is_not_waited_for() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(OWNER), "a 1\n77\n").unwrap();
        assert!(take("a", folder.path(), Duration::MAX).is_ok_and(|lock| lock.claim.is_ours()));
    }
}
