//! Results on disk, which several invocations can share.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::root;

#[derive(clap::Args)]
pub struct Folder {
    /// Folder for the installed peers and the results
    #[arg(long, default_value_os_t = root().join("target/bench-peers"))]
    dir: PathBuf,
}

impl Folder {
    /// Its full path. It is made if it is missing.
    pub fn open(&self) -> anyhow::Result<PathBuf> {
        let opened = fs::create_dir_all(&self.dir).and_then(|()| self.dir.canonicalize());
        opened.with_context(|| format!("cannot use the folder {}", self.dir.display()))
    }
}

/// A piece of work with a folder of its own. It is done once its result is in there.
pub struct Entry(pub PathBuf);

impl Entry {
    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(self.result()).ok()?).ok()
    }

    /// The stored result, or else that of `work`, which gets the folder empty. If someone else is
    /// at this work, it waits for them.
    pub fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        work: impl FnOnce(&Path) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let _lock = self.lock()?;
        if let Some(result) = self.get() {
            return Ok(result);
        }
        self.remove()?;
        fs::create_dir(&self.0)?;
        let result = work(&self.0)?;
        fs::write(self.result(), serde_json::to_string_pretty(&result)?)?;
        Ok(result)
    }

    pub fn forget(&self) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        self.remove()
    }

    fn result(&self) -> PathBuf {
        self.0.join("done.json")
    }

    fn remove(&self) -> anyhow::Result<()> {
        match fs::remove_dir_all(&self.0) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn lock(&self) -> anyhow::Result<File> {
        fs::create_dir_all(self.0.parent().context("an entry is inside a folder")?)?;
        let file = File::create(self.0.with_added_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }
}

/// A short name for some content, the same on every machine.
pub fn digest(content: impl AsRef<[u8]>) -> String {
    format!("{:016x}", twox_hash::XxHash64::oneshot(0, content.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_done_again_only_if_it_failed_or_was_forgotten() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let entry = Entry(folder.path().join("solver/cell"));
        let failure = entry.get_or_make::<u32>(|folder| {
            fs::write(folder.join("ledger"), "half a tuning")?;
            anyhow::bail!("interrupted")
        });
        assert!(failure.is_err());
        assert_eq!(entry.get_or_make(|folder| Ok(fs::read_dir(folder)?.count()))?, 0);
        assert_eq!(entry.get_or_make(|_| Ok(1))?, 0);
        entry.forget()?;
        assert_eq!(entry.get_or_make(|_| Ok(2))?, 2);
        Ok(())
    }
}
