//! The output folder: used by one process at a time, and nothing in it is ever overwritten.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::lock::Lock;

const SCRATCH: &str = ".scratch";

pub(crate) struct Folder {
    path: PathBuf,
    lock: Lock,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let scratch = path.join(SCRATCH);
        fs::create_dir_all(path).map_err(Error::file(path))?;
        let lock = Lock::take(path)?;
        fs::create_dir_all(&scratch).map_err(Error::file(&scratch))?;
        Ok(Self { path: path.into(), lock })
    }

    /// Comes before each write. It costs nothing unless this process has stood still.
    pub fn require_lock(&self) -> Result<(), Error> {
        if self.lock.is_held() { Ok(()) } else { Err(Error::Displaced(self.path.clone())) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A file's path from here, which survives moving the two together, and its full one, which
    /// survives moving this folder alone.
    pub fn ways_to(&self, file: &Path) -> Result<Vec<String>, Error> {
        let here = self.path.canonicalize().map_err(Error::file(&self.path))?;
        // The file itself may be a link, and its paths count from where that is.
        let file = std::path::absolute(file).map_err(Error::file(file))?;
        let parent = file.parent().unwrap_or(&file).canonicalize().map_err(Error::file(&file))?;
        let full = parent.join(file.file_name().unwrap_or_default());
        let shared = here.iter().zip(&full).take_while(|(a, b)| a == b).count();
        let upwards = here.iter().skip(shared).map(|_| "..".as_ref());
        let relative: PathBuf = upwards.chain(full.iter().skip(shared)).collect();
        Ok([relative, full].map(|path| path.to_string_lossy().into()).into())
    }

    /// For files that last no longer than a run.
    pub fn scratch(&self) -> PathBuf {
        self.path.join(SCRATCH)
    }

    /// Writes a file whole or not at all. Another one of that name is set aside first.
    pub fn save(&self, name: &str, text: &str) -> Result<(), Error> {
        let (path, draft) = (self.path.join(name), self.scratch().join(name));
        if holds(&path, text) {
            return Ok(());
        }
        self.require_lock()?;
        let write = |mut file: File| file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
        File::create(&draft).and_then(write).map_err(Error::file(&path))?;
        self.set_aside(name)?;
        fs::rename(&draft, &path).map_err(Error::file(&path))
    }

    /// Saves a file that a printed command names, and returns its path. Another one of that name
    /// stays where it is, as an earlier command may be in use.
    pub fn save_beside(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let will_do = |name: &String| {
            let path = self.path.join(name);
            !path.exists() || holds(&path, text)
        };
        let name = std::iter::once(name.into()).chain(numbered(name)).find(will_do);
        let name = name.unwrap_or_default();
        self.save(&name, text)?;
        Ok(self.path.join(name))
    }

    /// Renames a file, if it is there, to its first free numbered name.
    pub fn set_aside(&self, name: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        let free = numbered(name).map(|name| self.path.join(name)).find(|free| !free.exists());
        match free.filter(|_| path.exists()) {
            Some(free) => fs::rename(&path, free).map_err(Error::file(&path)),
            None => Ok(()),
        }
    }
}

/// For `name.ext`: `name.1.ext`, `name.2.ext` and so on.
fn numbered(name: &str) -> impl Iterator<Item = String> {
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    (1..).map(move |number| format!("{stem}.{number}{extension}"))
}

fn holds(path: &Path, text: &str) -> bool {
    fs::read_to_string(path).is_ok_and(|present| present == text)
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.lock.is_held() {
            // What cannot be removed now is removed after the next sitting.
            let _ = fs::remove_dir_all(self.scratch());
        }
    }
}
