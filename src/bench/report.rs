//! A benchmark's results, for people and for programs.

use crate::Adapter;
use serde_json::{Value, json};

/// A table, with the same rows as JSON, and perhaps a figure.
pub struct Report {
    /// The stem of its files' names.
    pub name: &'static str,
    /// What it draws.
    pub figure: Option<image::RgbImage>,
    caption: String,
    cells: Vec<Vec<String>>,
    rows: Vec<Value>,
    /// Further tables.
    appended: Vec<Report>,
}

impl Report {
    /// An empty table.
    pub fn new(name: &'static str, caption: &str, header: &[&str]) -> Self {
        let cells = vec![header.iter().map(ToString::to_string).collect()];
        Self {
            name,
            figure: None,
            caption: caption.into(),
            cells,
            rows: Vec::new(),
            appended: Vec::new(),
        }
    }

    /// Adds a row, as text and as JSON.
    pub fn push(&mut self, cells: &[String], row: Value) {
        self.cells.push(cells.into());
        self.rows.push(row);
    }

    pub(super) fn append(&mut self, table: Self) {
        self.appended.push(table);
    }

    /// The tables, aligned so that they also read well in a terminal.
    pub fn markdown(&self, adapter: &Adapter) -> String {
        let first =
            format!("{}\nAdapter: {adapter}, {}\n\n{}", self.caption, adapter.driver, self.table());
        self.appended
            .iter()
            .fold(first, |text, next| format!("{text}\n{}\n\n{}", next.caption, next.table()))
    }

    fn table(&self) -> String {
        let width = |column: usize| self.cells.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<usize> = (0..self.cells[0].len()).filter_map(width).collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        let mut text = String::new();
        for row in [&self.cells[0], &rule].into_iter().chain(&self.cells[1..]) {
            text.extend(row.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} ")));
            text += "|\n";
        }
        text
    }

    /// The rows, unrounded.
    pub fn json(&self, adapter: &Adapter) -> Value {
        let mut all = json!({ "benchmark": self.name, "adapter": adapter.name, "rows": self.rows });
        self.appended.iter().for_each(|table| all[table.name] = json!(table.rows));
        all
    }
}
