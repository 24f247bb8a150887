//! A table with a caption.

use crate::support::print_table;

/// The cells of a row, from anything that can be shown.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

pub struct Table {
    caption: String,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(caption: impl Into<String>, head: Vec<String>) -> Self {
        Self { caption: caption.into(), rows: vec![head] }
    }

    pub fn add(&mut self, row: Vec<String>) {
        self.rows.push(row);
    }

    pub fn print(&self) {
        println!("\n{}\n", self.caption);
        print_table(&self.rows);
    }
}
