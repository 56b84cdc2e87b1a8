//! Finding a text table's header, its first row and the kinds of its columns.

use super::cell::Cell;
use super::dialect::Dialect;
use super::records::{Record, SPACES, comment, fields};
use super::{Column, Kind, check_size};
use crate::error::{Result, refuse};
use std::collections::BTreeSet;

/// How many records at the top, and how many spread over the rest of the block, are examined.
const EXAMINED: usize = 500;

pub(super) struct Layout {
    pub dialect: Dialect,
    pub columns: Vec<Column>,
    /// The line on which the data begin.
    pub first_line: u32,
    pub notes: Vec<String>,
}

/// A record cut into cells, without the blank ones at its end.
struct Row<'a> {
    line: u32,
    /// The number of fields, the blank ones too.
    width: usize,
    fields: Vec<&'a [u8]>,
    cells: Vec<Cell>,
}

impl<'a> Row<'a> {
    fn new(Record { line, text }: Record<'a>, dialect: Dialect) -> Self {
        let mut fields: Vec<_> = fields(text, dialect.separator).collect();
        let width = fields.len();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let cells = fields.iter().map(|field| Cell::parse(field, dialect.decimal_comma)).collect();
        Self { line, width, fields, cells }
    }

    fn cell(&self, column: usize) -> Cell {
        self.cells.get(column).copied().unwrap_or(Cell::Blank)
    }

    fn has_value(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_value())
    }

    fn count(&self, columns: &[usize], test: impl Fn(Cell) -> bool) -> usize {
        columns.iter().filter(|&&column| test(self.cell(column))).count()
    }

    fn names(&self) -> Vec<String> {
        let name = |field: &&[u8]| {
            let name = String::from_utf8_lossy(field).replace("\"\"", "\"");
            match name.trim().strip_prefix('\'') {
                // The apostrophe keeps a spreadsheet from reading the name as a formula.
                Some(guarded) if guarded.starts_with(['=', '+', '-', '@']) => guarded.into(),
                _ if name.starts_with("Unnamed: ") => String::new(),
                _ => name.trim().into(),
            }
        };
        self.fields.iter().map(name).collect()
    }
}

impl Layout {
    /// Judges a table by its first block of records.
    pub fn detect(block: &[Record]) -> Result<Self> {
        let (comments, records): (Vec<Record>, Vec<Record>) =
            block.iter().partition(|record| comment(record.text).is_some());
        let (top, rest) = records.split_at(EXAMINED.min(records.len()));
        let spread = rest.iter().step_by(rest.len() / EXAMINED + 1);
        let examined: Vec<Record> = top.iter().chain(spread).copied().collect();

        let dialect = Dialect::detect(&examined);
        let mut rows: Vec<_> = examined.iter().map(|&record| Row::new(record, dialect)).collect();
        rows.retain(|row| !row.cells.is_empty());
        check_size(0, rows.iter().map(|row| row.cells.len()).max().unwrap_or(0) as u64)?;
        let Some(shape) = Shape::detect(&rows, dialect.separator) else {
            refuse!("the table has no rows of numbers; it needs one line for each point");
        };
        let (header, start) = shape.split(&rows);
        let (above, data) = rows.split_at(start);

        let mut notes = Vec::new();
        let skipped = above.iter().filter(|row| Some(row.line) != header.map(|row| row.line));
        if let Some(last) = skipped.map(|row| row.line).next_back() {
            notes.push(format!("skipped the text above the data, up to line {last}"));
        }
        let first = &data[0];
        if header.is_none() && first.cells.len() > 2 && numbers_the_columns(&first.fields) {
            notes.push(format!("line {} is read as data; delete it if it is a header", first.line));
        }
        let commented = || shape.commented_header(&comments, first.line, dialect);
        let names = header.map(Row::names).or_else(commented).unwrap_or_default();
        let columns = describe_columns(names, data, shape.width);
        Ok(Self { dialect, columns, first_line: first.line, notes })
    }
}

/// Whether the fields are pandas' default names 0, 1, 2, ...
fn numbers_the_columns(fields: &[&[u8]]) -> bool {
    fields.iter().enumerate().all(|(at, field)| *field == at.to_string().as_bytes())
}

/// What a typical row of data looks like.
struct Shape {
    width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
    /// Whether spaces separate the fields, so that any title falls into columns too.
    spaced: bool,
}

impl Shape {
    fn detect(rows: &[Row], separator: u8) -> Option<Self> {
        let with_numbers = |row: &&Row| row.cells.iter().any(|cell| cell.is_numeric());
        let data: Vec<&Row> = rows.iter().filter(with_numbers).collect();
        // The later half is clear of titles.
        let data = &data[data.len() / 2..];
        // Blanks at the end of a row count, because a value may be absent from most rows.
        let mut widths: Vec<usize> = data.iter().map(|row| row.width).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let filled = rows.iter().filter(|row| row.width == usual).map(|row| row.cells.len());
        let width = filled.max()?;
        let count = |column| data.iter().filter(|row| row.cell(column).is_numeric()).count();
        let most = (0..width).map(count).max()?;
        let numeric = (0..width).filter(|&column| 2 * count(column) > most).collect();
        (most > 0).then_some(Self { width, numeric, spaced: separator == SPACES })
    }

    /// The header, and the index of the first row of data.
    fn split<'a>(&self, rows: &'a [Row<'a>]) -> (Option<&'a Row<'a>>, usize) {
        let numbers = |row: &Row| row.count(&self.numeric, Cell::is_numeric);
        let words = |row: &Row| row.count(&self.numeric, |cell| cell == Cell::Word);
        let complete = |row: &Row| numbers(row) == self.numeric.len() && self.fits(row, 0);
        let sure = rows.iter().position(complete);
        let sure = sure.or_else(|| rows.iter().position(|row| numbers(row) > 0)).unwrap_or(0);

        // A lone word among numbers is a mistake in the data, to be reported.
        let is_text =
            |row: &Row| words(row) > usize::from(row.count(&self.numeric, Cell::is_value) > 0);
        let unnamed = usize::from(has_row_labels(&rows[sure..]));
        let is_header = |row: &Row| {
            let wide = row.cells.len() > 1 || self.width == 1;
            let pandas = matches!(&row.fields[..], [[], rest @ ..] if numbers_the_columns(rest));
            is_text(row) && wide && self.fits(row, unnamed) || pandas && row.line == 1
        };
        // Titles, group names and units all give fewer distinct names than the header.
        let distinct_names = |row: &Row| {
            let names = row.names().into_iter().take(self.width);
            names
                .filter(|name| name.starts_with(char::is_alphabetic))
                .collect::<BTreeSet<_>>()
                .len()
        };
        let header = (0..sure)
            .filter(|&at| is_header(&rows[at]))
            // In a single column, a second word cannot be told from a mistake.
            .take(if self.width == 1 { 1 } else { sure })
            .max_by_key(|&at| (self.fits(&rows[at], 0), distinct_names(&rows[at])));
        let is_title = |row: &Row| match header {
            Some(_) => self.width > 1 && is_text(row) && !row.has_value(),
            None => {
                is_text(row)
                    || row.width == 1 && self.width > 1
                    || !self.fits(row, 0) && words(row) > 0
            }
        };
        let below = header.map_or(0, |at| at + 1);
        let start = (below..sure).find(|&at| !is_title(&rows[at])).unwrap_or(sure);
        (header.map(|at| &rows[at]), start)
    }

    /// Whether a row has the table's width, or `slack` fields fewer, where only its width can tell.
    fn fits(&self, row: &Row, slack: usize) -> bool {
        !self.spaced || (row.cells.len()..=row.cells.len() + slack).contains(&self.width)
    }

    /// Names in the comment just above the data, as `numpy.savetxt` writes them.
    fn commented_header(
        &self,
        comments: &[Record],
        below: u32,
        dialect: Dialect,
    ) -> Option<Vec<String>> {
        let last = comments.iter().rfind(|record| record.line < below)?;
        let row = Row::new(Record { text: comment(last.text)?, ..*last }, dialect);
        let names = row.names();
        let plausible = !row.has_value() && !names.iter().any(|name| name.contains(':'));
        (plausible && names.len() == self.width).then_some(names)
    }
}

fn describe_columns(mut names: Vec<String>, data: &[Row], usual_width: usize) -> Vec<Column> {
    if !names.is_empty() && names.len() + 1 == usual_width && has_row_labels(data) {
        names.insert(0, String::new());
    }
    let has_header = !names.is_empty();
    if matches!(&names[..], [index, zero, ..] if index.is_empty() && zero == "0") {
        names.fill(String::new());
    }
    let describe = |column: usize| {
        let name = names.get(column).cloned().unwrap_or_default();
        let count =
            |test: fn(Cell) -> bool| data.iter().filter(|row| test(row.cell(column))).count();
        let (numeric, dates) =
            (count(Cell::is_numeric), count(|cell| matches!(cell, Cell::Date(_))));
        let kind = match numeric {
            _ if count(|cell| cell == Cell::Word) > 4 * numeric => Kind::Text,
            0 if name.is_empty() && count(|cell| cell == Cell::Missing) == 0 => Kind::Empty,
            0 => Kind::Missing,
            _ if 2 * dates > numeric => Kind::Dates,
            _ if column == 0
                && has_header
                && name.is_empty()
                && data.iter().all(has_whole_label) =>
            {
                Kind::Index
            }
            _ => Kind::Numbers,
        };
        Column { number: column + 1, name, kind, counts_rows: counts_rows(data, column) }
    };
    (0..if has_header { names.len() } else { usual_width }).map(describe).collect()
}

fn has_whole_label(row: &Row) -> bool {
    !matches!(row.cell(0), Cell::Number(label) if label.fract() != 0.0)
}

/// R's `write.table` begins each row with a label that has no field in the header.
fn has_row_labels(data: &[Row]) -> bool {
    counts_rows(data, 0) || data.iter().all(|row| row.cell(0) == Cell::Word)
}

fn counts_rows(data: &[Row], column: usize) -> bool {
    let from = |first: u32| {
        let mut top = data.iter().take(20).zip(first..);
        top.all(|(row, count)| row.cell(column) == Cell::Number(count.into()))
    };
    data.len() > 2 && (from(0) || from(1))
}
