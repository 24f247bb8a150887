//! The winners' outputs: a folder for each instance, and only the latest are kept.

use std::collections::VecDeque;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Answer;
use super::seat::{FILES, STREAMS, Seat};
use crate::Error;

const OUTPUTS: &str = "outputs";
const UNDELIVERED: &str = "undelivered";

pub(super) struct Outputs {
    path: PathBuf,
    keep: usize,
    /// The instances that have a folder, the oldest first.
    numbers: VecDeque<u64>,
}

impl Outputs {
    pub fn open(folder: &Path, keep: usize) -> Result<Self, Error> {
        let path = folder.join(OUTPUTS);
        let listing = fs::create_dir_all(&path).and_then(|()| fs::read_dir(&path));
        let number =
            |entry: io::Result<fs::DirEntry>| entry.ok()?.file_name().to_str()?.parse().ok();
        let mut numbers: Vec<u64> =
            listing.map_err(Error::file(&path))?.filter_map(number).collect();
        numbers.sort_unstable();
        Ok(Self { path, keep, numbers: numbers.into() })
    }

    /// The highest number in use. After a kill it may be ahead of the saved state's.
    pub fn latest(&self) -> u64 {
        self.numbers.back().copied().unwrap_or(0)
    }

    /// Takes over what a racer has left in its seat, and says in the answer where it is.
    pub fn keep(&mut self, seat: &Seat, answer: &mut Answer) -> Result<(), Error> {
        let folder = self.folder(answer.number);
        let moved = fs::create_dir(&folder).and_then(|()| seat.hand_over(&folder));
        let has_files = moved.map_err(Error::file(&folder))?;
        self.numbers.push_back(answer.number);
        [answer.output, answer.errors] = STREAMS.map(|name| Some(folder.join(name)));
        answer.files = has_files.then(|| folder.join(FILES));
        Ok(())
    }

    /// Removes the oldest outputs beyond the bound. Those that are `unread` do not count.
    pub fn prune(&mut self, unread: usize) -> Result<(), Error> {
        let surplus = self.numbers.len().saturating_sub(self.keep.saturating_add(unread));
        for number in self.numbers.drain(..surplus).collect::<Vec<_>>() {
            let folder = self.folder(number);
            match fs::remove_dir_all(&folder) {
                // The client may take outputs away.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.map_err(Error::file(&folder))?,
            }
        }
        Ok(())
    }

    /// Moves an answer's output to where nothing prunes it.
    pub fn rescue(&mut self, answer: &Answer) -> Result<Option<PathBuf>, Error> {
        if self.numbers.pop_back_if(|latest| *latest == answer.number).is_none() {
            return Ok(None);
        }
        let shelter = self.path.with_file_name(UNDELIVERED);
        let names = (0..).map(|again| format!("{}{}", answer.number, "+".repeat(again)));
        let kept =
            names.map(|name| shelter.join(name)).find(|free| !free.exists()).unwrap_or_default();
        fs::create_dir_all(&shelter)
            .and_then(|()| fs::rename(self.folder(answer.number), &kept))
            .and_then(|()| fs::write(kept.join("instance"), format!("{}\n", answer.instance)))
            .map_err(Error::file(&kept))?;
        Ok(Some(kept))
    }

    fn folder(&self, number: u64) -> PathBuf {
        self.path.join(number.to_string())
    }
}
