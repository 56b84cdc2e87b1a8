//! Tables of any kind, text, NPY or PNG: first their columns, then the chosen columns' rows.

mod cell;
mod dialect;
mod layout;
mod npy;
mod png;
mod records;
mod text;

pub(super) use png::check_palette;

use super::file::{self, unreadable};
use crate::data::MAX_ROWS;
use crate::error::{Result, refuse};
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// The most columns that a table can have.
pub const MAX_COLUMNS: usize = 4096;
/// The longest line that a text table can have.
pub const MAX_LINE_BYTES: usize = 1 << 18;

/// What a column holds, judged from the start of the file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Numbers,
    Dates,
    Text,
    /// The row labels that pandas and R write without a name.
    Index,
    /// A name, or marks such as `NaN`, but no number so far.
    Missing,
    /// Neither a name nor any content.
    Empty,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    /// Counted from 1.
    pub number: usize,
    /// Empty if the file gives none.
    pub name: String,
    pub kind: Kind,
    /// Whether it runs 0, 1, 2, ... or 1, 2, 3, ...
    pub counts_rows: bool,
}

impl fmt::Display for Column {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.name.as_str(), self.kind) {
            ("", Kind::Text) => write!(out, "{} (text)", self.number),
            ("", _) => write!(out, "{}", self.number),
            (name, Kind::Text) => write!(out, "{} ({}, text)", self.number, quote(name)),
            (name, _) => write!(out, "{} ({})", self.number, quote(name)),
        }
    }
}

/// Receives a row's line and its chosen cells, with NaN for any that is missing or infinite.
pub(super) type RowSink<'a> = dyn FnMut(u32, &[f64]) -> Result<()> + 'a;

/// An open table whose rows are still to be read.
pub(super) struct Table {
    pub columns: Vec<Column>,
    pub notes: Vec<String>,
    body: Body,
}

enum Body {
    Text(Box<text::Rows>),
    Npy(Box<npy::Rows>),
    Png(png::Rows),
}

impl Table {
    pub fn open(file: File, path: &Path) -> Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let start = reader.fill_buf().map_err(unreadable)?;
        if start.starts_with(png::SIGNATURE) {
            png::open(reader)
        } else if start.starts_with(b"\x93NUMPY") || file::extension(path) == "npy" {
            npy::open(reader)
        } else {
            text::open(reader)
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self.body, Body::Text(_))
    }

    /// Whether the columns are a pixel's x, its y and its levels.
    pub fn is_picture(&self) -> bool {
        matches!(self.body, Body::Png(_))
    }

    /// The columns that a default choice counts.
    pub fn usable(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&index| {
            matches!(self.columns[index].kind, Kind::Numbers | Kind::Dates | Kind::Missing)
        })
    }

    /// The column of that name. Letter case matters only to tell apart names like `t` and `T`.
    pub fn named(&self, name: &str) -> Result<Option<usize>> {
        let name = name.trim();
        let own = |index: usize| &self.columns[index].name;
        let alike = |&at: &usize| !name.is_empty() && own(at).to_lowercase() == name.to_lowercase();
        let mut found: Vec<usize> = (0..self.columns.len()).filter(alike).collect();
        if found.iter().any(|&index| own(index) == name) {
            found.retain(|&index| own(index) == name);
        }
        if found.len() > 1 {
            refuse!("{name:?} could be column {}; rename one", self.list(found.into_iter()));
        }
        Ok(found.pop())
    }

    /// The column of that name or, failing that, of that number.
    pub fn find(&self, key: &str) -> Result<usize> {
        let all = 0..self.columns.len();
        let numbered = key.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        match self.named(key)?.or(numbered) {
            Some(index) if all.contains(&index) => Ok(index),
            _ => refuse!(
                "there is no column {key:?}; choose by name or number from {}",
                self.list(all)
            ),
        }
    }

    /// Columns, for a message.
    pub fn list(&self, mut columns: impl Iterator<Item = usize>) -> String {
        let shown: Vec<_> =
            columns.by_ref().take(20).map(|at| self.columns[at].to_string()).collect();
        match columns.count() {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }

    /// Passes every row to `sink`, in order. No column may be chosen twice.
    pub fn read(self, chosen: &[usize], sink: &mut RowSink) -> Result<()> {
        let mut slots = vec![None; self.columns.len()];
        for (slot, &column) in chosen.iter().enumerate() {
            slots[column] = Some(slot);
        }
        let choice = Choice { slots, width: chosen.len() };
        match self.body {
            Body::Text(rows) => rows.read(&self.columns, &choice, sink),
            Body::Npy(rows) => rows.read(&choice, sink),
            Body::Png(rows) => rows.read(&choice, sink),
        }
    }
}

/// Where each column goes in a row of `width` chosen cells.
struct Choice {
    slots: Vec<Option<usize>>,
    width: usize,
}

fn check_size(rows: u64, columns: u64) -> Result<()> {
    if rows > MAX_ROWS as u64 {
        refuse!("the table has more than {MAX_ROWS} rows; thin it out or split it");
    }
    if columns > MAX_COLUMNS as u64 {
        refuse!(
            "the table has {columns} columns and the limit is {MAX_COLUMNS}; \
             it needs one row for each point"
        );
    }
    Ok(())
}

/// Text from a file, made short and printable for a message.
fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
