//! `state.json`: replaced whole, by a thread of its own, so that no answer waits for the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gga_online::State;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::identity::Identity;

pub(super) const FILE_NAME: &str = "state.json";
const VERSION: u32 = 1;
/// Between two saves. A stream of very short instances would otherwise lose a core to saving.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    version: u32,
    pub identity: Identity,
    /// How many the stream has had.
    pub instances: u64,
    pub tuner: State,
}

impl Saved {
    pub fn new(identity: Identity, instances: u64, tuner: State) -> Self {
        Self { version: VERSION, identity, instances, tuner }
    }

    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(crate::Error::file(path))?,
        };
        let refusal = |cause| Error::State { path: path.into(), cause };
        let damaged = |error| refusal(format!("it is damaged ({error})"));
        match serde_json::from_slice(&bytes).map_err(damaged)? {
            Versioned { version: VERSION } => serde_json::from_slice(&bytes).map_err(damaged),
            Versioned { version } => {
                Err(refusal(format!("it has format {version}, and this gga reads {VERSION}")))
            }
        }
    }

    fn write(&self, draft: &Path, path: &Path) -> io::Result<()> {
        let mut file = File::create(draft)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.sync_all()?;
        fs::rename(draft, path)
    }
}

pub(super) struct Store {
    path: PathBuf,
    /// The newest state that is not being written yet.
    pending: Arc<Mutex<Option<Saved>>>,
    /// `None` once it has been closed.
    writer: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
}

impl Store {
    pub fn new(path: PathBuf, scratch: &Path) -> Result<Self, Error> {
        let pending = Arc::new(Mutex::new(None::<Saved>));
        let (bell, rings) = sync_channel(1);
        let (newest, draft, own_path) = (pending.clone(), scratch.join(FILE_NAME), path.clone());
        let write = move || {
            while rings.recv().is_ok() {
                if let Some(saved) = newest.lock().ok().and_then(|mut slot| slot.take()) {
                    saved.write(&draft, &own_path)?;
                    thread::park_timeout(PAUSE);
                }
            }
            Ok(())
        };
        let thread = thread::Builder::new().spawn(write).map_err(crate::Error::file(&path))?;
        Ok(Self { path, pending, writer: Some((bell, thread)) })
    }

    /// Returns at once. It fails if an earlier save has failed.
    pub fn save(&mut self, saved: Saved) -> Result<(), Error> {
        if let Ok(mut slot) = self.pending.lock() {
            *slot = Some(saved);
        }
        match &self.writer {
            Some((bell, thread)) if !thread.is_finished() => {
                // If the bell is full, the writer is going to look anyway.
                let _ = bell.try_send(());
                Ok(())
            }
            _ => self.close(),
        }
    }

    /// Returns when the newest state is on the disk.
    pub fn close(&mut self) -> Result<(), Error> {
        let Some((bell, thread)) = self.writer.take() else { return Ok(()) };
        drop(bell);
        thread.thread().unpark();
        let ended = thread.join().unwrap_or_else(|_| Err(io::Error::other("saving has panicked")));
        Ok(ended.map_err(crate::Error::file(&self.path))?)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Whoever wants to hear of a failure has called `close`.
        let _ = self.close();
    }
}
