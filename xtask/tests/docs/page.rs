//! As much of Markdown as these pages use.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn pages() -> Vec<Page> {
    let manual = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "scenarios/README.md"].map(|name| root().join(name));
    let paths = manual.chain(others).filter(|path| path.extension().is_some_and(|own| own == "md"));
    paths.map(Page::read).collect()
}

impl Page {
    pub fn read(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    /// The fenced blocks in a language.
    pub fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
    }

    fn unfenced(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }

    fn paragraphs(&self) -> impl Iterator<Item = &str> {
        self.unfenced().flat_map(|part| part.split("\n\n"))
    }

    /// The lines of the indented blocks. Sample output is fenced.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        let lines = self.paragraphs().filter(|own| own.starts_with("    ")).flat_map(str::lines);
        lines.map(|line| line.split(" # ").next().unwrap().trim())
    }

    /// What stands between backticks.
    pub fn spans(&self) -> impl Iterator<Item = String> {
        let spans = self.paragraphs().flat_map(|own| own.split('`').skip(1).step_by(2));
        spans.map(|span| span.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        let starts = self.unfenced().flat_map(|part| part.split("](").skip(1));
        starts.map(|rest| rest.split(')').next().unwrap())
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        let headings = self.unfenced().flat_map(str::lines).filter(|line| line.starts_with('#'));
        headings.map(|line| line.trim_start_matches(['#', ' ']).to_lowercase()).any(|heading| {
            let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
            kept.collect::<String>().replace(' ', "-") == anchor
        })
    }
}
