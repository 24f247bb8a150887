//! Where one racer runs: a folder that looks like the scenario's, but keeps what is written in it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, DirEntry, File, Metadata};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use gga_process::{Invocation, Target};

use crate::identity::is_code;

/// Names the racer's own folder in the solver's environment.
const FOLDER_VARIABLE: &str = "GGA_FOLDER";
/// A solution file that an earlier run has left beside the scenario must not be written through a
/// link by all racers at once. So the newest plain files are copied, up to these limits.
const MOST_COPIES: usize = 100;
const MOST_COPIED_BYTES: u64 = 4 << 20;

pub(super) const STREAMS: [&str; 2] = ["stdout", "stderr"];
pub(super) const FILES: &str = "files";

/// What a seat is furnished with from the scenario's folder.
pub(super) struct Furniture {
    source: PathBuf,
    pieces: HashMap<OsString, Piece>,
}

#[derive(Clone, Copy)]
enum Piece {
    Link,
    /// With this time of change, which tells whether a solver has written to it.
    Copy(SystemTime),
}

impl Furniture {
    pub fn of(source: &Path) -> io::Result<Self> {
        let mut pieces = HashMap::new();
        let mut plain = Vec::new();
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            pieces.insert(entry.file_name(), Piece::Link);
            if let Some(about) = entry.metadata().ok().filter(|about| is_plain(&entry, about)) {
                plain.push((about.modified()?, about.len(), entry.file_name()));
            }
        }
        plain.sort_by_key(|(changed, ..)| Reverse(*changed));
        let mut room = MOST_COPIED_BYTES;
        for (changed, length, name) in plain.into_iter().take(MOST_COPIES) {
            if length <= room {
                room -= length;
                pieces.insert(name, Piece::Copy(changed));
            }
        }
        Ok(Self { source: source.into(), pieces })
    }

    fn is_untouched(&self, entry: &DirEntry) -> io::Result<bool> {
        Ok(match self.pieces.get(&entry.file_name()) {
            Some(Piece::Link) => entry.file_type()?.is_symlink(),
            Some(&Piece::Copy(changed)) => entry.metadata()?.modified()? == changed,
            None => false,
        })
    }

    fn place(&self, name: &OsString, piece: Piece, folder: &Path) -> io::Result<()> {
        let (original, place) = (self.source.join(name), folder.join(name));
        let Piece::Copy(changed) = piece else { return symlink(original, place) };
        match fs::copy(original, &place).and_then(|_| File::open(place)?.set_modified(changed)) {
            // What is gone or secret could not be read in the scenario's folder either.
            Err(error) if is_unreadable(&error) => Ok(()),
            copied => copied,
        }
    }
}

fn is_plain(entry: &DirEntry, about: &Metadata) -> bool {
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    about.is_file() && !is_hidden && about.permissions().mode() & 0o111 == 0
}

fn is_unreadable(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
}

pub(super) struct Seat {
    root: PathBuf,
    /// `None` where solvers run in the scenario's folder itself.
    furniture: Option<Arc<Furniture>>,
}

impl Seat {
    pub fn new(root: PathBuf, furniture: Option<Arc<Furniture>>) -> io::Result<Self> {
        let seat = Self { root, furniture };
        seat.tidy()?;
        Ok(seat)
    }

    /// For files that last no longer than a run.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Makes a solver's process run in this seat.
    pub fn admit(&self, invocation: &mut Invocation, target: &Target) {
        invocation.output_files = Some(STREAMS.map(|name| self.root.join(name)));
        self.enter(invocation, target.command.template());
    }

    /// Makes any process, with a command of this template, run among this seat's files.
    pub fn enter(&self, invocation: &mut Invocation, template: &[String]) {
        let folder = self.root.join(FILES);
        invocation.environment.push((FOLDER_VARIABLE.into(), folder.to_string_lossy().into()));
        if let Some(furniture) = &self.furniture {
            invocation.directory = Some(folder);
            anchor(&mut invocation.argv, template, &furniture.source);
        }
    }

    /// The file with the stdout of the latest run.
    pub fn output(&self) -> PathBuf {
        self.root.join(STREAMS[0])
    }

    /// Moves the output of the run that has ended here, and the files that it wrote, into a folder.
    /// Says whether there were such files.
    pub fn hand_over(&self, to: &Path) -> io::Result<bool> {
        // Opening a folder makes NFS look for what another machine has written there.
        fs::read_dir(&self.root)?;
        for name in STREAMS {
            match fs::rename(self.root.join(name), to.join(name)) {
                // The run never started.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    fs::write(to.join(name), "")
                }
                moved => moved,
            }?;
        }
        let (_, written) = self.survey()?;
        if !written.is_empty() {
            fs::create_dir(to.join(FILES))?;
        }
        for entry in &written {
            fs::rename(entry.path(), to.join(FILES).join(entry.file_name()))?;
        }
        Ok(!written.is_empty())
    }

    /// Removes every trace of the last run.
    pub fn tidy(&self) -> io::Result<()> {
        // The winner's have been moved away.
        STREAMS.iter().for_each(|name| _ = fs::remove_file(self.root.join(name)));
        let (untouched, written) = self.survey()?;
        for entry in written {
            match entry.file_type()?.is_dir() {
                true => fs::remove_dir_all(entry.path())?,
                false => fs::remove_file(entry.path())?,
            }
        }
        let Some(furniture) = &self.furniture else { return Ok(()) };
        let mut lacking = furniture.pieces.iter().filter(|(name, _)| !untouched.contains(*name));
        lacking.try_for_each(|(name, &piece)| furniture.place(name, piece, &self.root.join(FILES)))
    }

    /// The names of the furniture that is as it was, and everything else in the folder.
    fn survey(&self) -> io::Result<(HashSet<OsString>, Vec<DirEntry>)> {
        let folder = self.root.join(FILES);
        fs::create_dir_all(&folder)?;
        let (mut untouched, mut written) = (HashSet::new(), Vec::new());
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            match &self.furniture {
                Some(own) if own.is_untouched(&entry)? => _ = untouched.insert(entry.file_name()),
                _ => written.push(entry),
            }
        }
        Ok((untouched, written))
    }
}

/// A seat has another parent than the scenario's folder. So paths that lead upwards are written in
/// full, and so are the program and its script, which may look for their neighbours.
fn anchor(argv: &mut [String], template: &[String], source: &Path) {
    let in_full = |path: &str| source.join(path).to_string_lossy().into_owned();
    let is_script = |word: &str| {
        is_code(word) && template.iter().any(|own| own == word) && source.join(word).is_file()
    };
    for (index, word) in argv.iter_mut().enumerate() {
        let is_program = if index == 0 { word.contains('/') } else { is_script(word) };
        if is_program || word.starts_with("../") {
            *word = in_full(word);
        } else if let Some((option, path)) = word.split_once('=')
            && path.starts_with("../")
            && !option.contains(' ')
        {
            *word = format!("{option}={}", in_full(path));
        }
    }
}
