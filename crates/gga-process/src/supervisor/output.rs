//! Drains a solver's output in bounded memory, matching its lines as they pass.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use regex::bytes::Regex;

/// Patterns see this much of a line.
const LONGEST_LINE: usize = 64 * 1024;
/// This much of the end of each stream is kept for error messages.
const TAIL: usize = 1000;
/// Enough reads to empty the largest pipe, but not to follow a writer that got away.
const LAST_READS: usize = 64;

/// Compiled patterns, kept from run to run.
#[derive(Default)]
pub(super) struct Patterns(HashMap<String, Regex>);

impl Patterns {
    pub fn compile(&mut self, patterns: &[String]) -> Result<Vec<Regex>, regex::Error> {
        let compiled = |pattern: &String| {
            if !self.0.contains_key(pattern) {
                self.0.insert(pattern.clone(), Regex::new(pattern)?);
            }
            Ok(self.0[pattern].clone())
        };
        patterns.iter().map(compiled).collect()
    }
}

pub(super) struct Output {
    streams: [Stream; 2],
    matcher: Matcher,
}

struct Stream {
    /// `None` after its end.
    pipe: Option<File>,
    line: Vec<u8>,
    tail: Vec<u8>,
    /// Where all of it goes, if anywhere; or why that failed.
    copy: io::Result<Option<File>>,
}

struct Matcher {
    patterns: Vec<Regex>,
    matches: Vec<Option<String>>,
}

impl Output {
    /// Each of the arrays has stdout's first and stderr's second.
    pub fn new(
        [stdout, stderr]: [OwnedFd; 2],
        files: Option<&[PathBuf; 2]>,
        patterns: Vec<Regex>,
    ) -> io::Result<Self> {
        let stream = |pipe: OwnedFd, index: usize| -> io::Result<Stream> {
            fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
            let copy = files.map(|paths| File::create(&paths[index])).transpose();
            Ok(Stream { pipe: Some(pipe.into()), line: Vec::new(), tail: Vec::new(), copy })
        };
        let matcher = Matcher { matches: vec![None; patterns.len()], patterns };
        Ok(Self { streams: [stream(stdout, 0)?, stream(stderr, 1)?], matcher })
    }

    /// Why a file is not whole, if it is not.
    pub fn loss(&self) -> Option<String> {
        let error = self.streams.iter().find_map(|stream| stream.copy.as_ref().err())?;
        Some(format!("cannot save its output: {error}"))
    }

    /// The pipes that are still open.
    pub fn pipes(&self) -> Vec<BorrowedFd<'_>> {
        self.streams.iter().filter_map(|stream| stream.pipe.as_ref()).map(File::as_fd).collect()
    }

    /// Reads once from those of [`Self::pipes`] that are marked.
    pub fn read(&mut self, readable: &[bool]) {
        let open = self.streams.iter_mut().filter(|stream| stream.pipe.is_some());
        for (stream, _) in open.zip(readable).filter(|(_, readable)| **readable) {
            stream.read(&mut self.matcher);
        }
    }

    /// Reads what is left. Returns the matches, and the tails of stdout and stderr.
    pub fn finish(&mut self) -> (Vec<Option<String>>, [String; 2]) {
        let tails = self.streams.each_mut().map(|stream| {
            (0..LAST_READS).all(|_| stream.read(&mut self.matcher));
            self.matcher.look_at(&stream.line);
            String::from_utf8_lossy(&stream.tail).into_owned()
        });
        (std::mem::take(&mut self.matcher.matches), tails)
    }
}

impl Stream {
    /// Whether there was anything to read.
    fn read(&mut self, matcher: &mut Matcher) -> bool {
        let Some(pipe) = &mut self.pipe else { return false };
        let mut buffer = [0; 32 * 1024];
        let chunk = match pipe.read(&mut buffer) {
            Ok(0) => {
                self.pipe = None;
                return false;
            }
            Ok(length) => &buffer[..length],
            Err(_) => return false,
        };
        if let Ok(Some(file)) = &mut self.copy
            && let Err(error) = file.write_all(chunk)
        {
            self.copy = Err(error);
        }
        self.tail.extend_from_slice(&chunk[chunk.len().saturating_sub(TAIL)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
        if !matcher.patterns.is_empty() {
            self.split_lines(chunk, matcher);
        }
        true
    }

    fn split_lines(&mut self, chunk: &[u8], matcher: &mut Matcher) {
        for (index, piece) in chunk.split(|&byte| byte == b'\n' || byte == b'\r').enumerate() {
            if index > 0 {
                matcher.look_at(&self.line);
                self.line.clear();
            }
            let room = LONGEST_LINE - self.line.len();
            self.line.extend_from_slice(&piece[..piece.len().min(room)]);
        }
    }
}

impl Matcher {
    fn look_at(&mut self, line: &[u8]) {
        for (pattern, last) in self.patterns.iter().zip(&mut self.matches) {
            // Testing is much cheaper than capturing, and most lines do not match.
            if !line.is_empty()
                && pattern.is_match(line)
                && let Some(groups) = pattern.captures_iter(line).last()
                && let Some(found) = groups.iter().skip(1).flatten().next().or(groups.get(0))
            {
                *last = Some(String::from_utf8_lossy(found.as_bytes()).into_owned());
            }
        }
    }
}
