//! Reading the rows of a text table, each block in parallel.

use super::cell::{Cell, could_group_thousands};
use super::dialect::Dialect;
use super::layout::Layout;
use super::records::{Blocks, Record, SPACES, comment, fields};
use super::{Body, Choice, Column, Kind, RowSink, Table, check_size, quote};
use crate::error::{Error, Result, refuse};
use rayon::prelude::*;
use std::io::Read;

const RECORDS_PER_TASK: usize = 2048;

pub(super) struct Rows {
    blocks: Blocks,
    dialect: Dialect,
    first_line: u32,
}

pub(super) fn open(source: impl Read + 'static) -> Result<Table> {
    let mut blocks = Blocks::new(source);
    blocks.advance()?;
    let Layout { dialect, columns, first_line, notes } = Layout::detect(&blocks.records())?;
    let rows = Rows { blocks, dialect, first_line };
    Ok(Table { columns, notes, body: Body::Text(rows.into()) })
}

impl Rows {
    pub fn read(mut self, columns: &[Column], choice: &Choice, sink: &mut RowSink) -> Result<()> {
        let parser = Parser { dialect: self.dialect, columns, choice };
        let mut rows = 0;
        loop {
            let records = self.blocks.records();
            let data = &records[records.partition_point(|record| record.line < self.first_line)..];
            let parts: Vec<_> =
                data.par_chunks(RECORDS_PER_TASK).map(|part| parser.parse(part)).collect();
            for part in parts {
                let (lines, cells) = part?;
                rows += lines.len() as u64;
                check_size(rows, 0)?;
                for (line, row) in lines.into_iter().zip(cells.chunks(choice.width.max(1))) {
                    sink(line, row)?;
                }
            }
            if !self.blocks.advance()? {
                return Ok(());
            }
        }
    }
}

struct Parser<'a> {
    dialect: Dialect,
    columns: &'a [Column],
    choice: &'a Choice,
}

impl Parser<'_> {
    /// The lines that hold a row, and their chosen cells.
    fn parse(&self, records: &[Record]) -> Result<(Vec<u32>, Vec<f64>)> {
        let width = self.choice.width;
        let mut lines = Vec::with_capacity(records.len());
        let mut cells = vec![f64::NAN; records.len() * width];
        for record in records.iter().filter(|record| comment(record.text).is_none()) {
            if self.parse_row(record, &mut cells[lines.len() * width..][..width])? {
                lines.push(record.line);
            }
        }
        Ok((lines, cells))
    }

    /// Fills `row`, and tells whether the record has any content.
    fn parse_row(&self, &Record { line, text }: &Record, row: &mut [f64]) -> Result<bool> {
        let Dialect { separator, decimal_comma } = self.dialect;
        let (mut width, mut has_content) = (0, false);
        for (index, field) in fields(text, separator).enumerate() {
            width = index + 1;
            has_content |= !field.is_empty();
            match self.choice.slots.get(index) {
                Some(&Some(slot)) => {
                    let column = &self.columns[index];
                    row[slot] = match (Cell::parse(field, decimal_comma), column.kind) {
                        (Cell::Date(day), Kind::Dates) => day,
                        (Cell::Number(number), kind) if kind != Kind::Dates => number,
                        (Cell::Blank | Cell::Missing, _) => f64::NAN,
                        _ => return Err(bad_cell(line, column, field)),
                    }
                }
                _ if field.is_empty() => {}
                Some(None) if index == 0 && field.eq_ignore_ascii_case(b"total") => {
                    refuse!("line {line} holds totals, not a point; delete it, or begin it with #")
                }
                Some(None) if self.columns[index].kind != Kind::Empty => {}
                _ => return Err(self.bad_width(line, text)),
            }
        }
        // Spaces cannot show which field is absent.
        if separator == SPACES && width < self.columns.len() {
            return Err(self.bad_width(line, text));
        }
        Ok(has_content)
    }

    fn bad_width(&self, line: u32, text: &[u8]) -> Error {
        let found = fields(text, self.dialect.separator).count();
        let expected = self.columns.iter().filter(|column| column.kind != Kind::Empty).count();
        let remedy = match self.dialect.separator {
            SPACES => "write NaN for a missing number, and quote text that holds spaces",
            b',' => {
                "name every column, write decimals with a point, and quote text that holds commas"
            }
            _ => "name every column, and quote text that holds the separator",
        };
        Error::Input(format!(
            "line {line} has {found} fields where the table has {expected}; {remedy}"
        ))
    }
}

fn bad_cell(line: u32, column: &Column, field: &[u8]) -> Error {
    let text = String::from_utf8_lossy(field);
    let like_date = text.matches(['/', '.', '-']).count() == 2
        && text.len() >= 6
        && text
            .split(['/', '.', '-', ' '])
            .any(|part| part.len() == 4 && part.parse::<u16>().is_ok());
    let fault = if column.kind == Kind::Dates || like_date {
        "is not an ISO date; write dates like 2024-03-01 or 2024-03-01T12:00:00Z"
    } else if could_group_thousands(field, b',') || could_group_thousands(field, b'.') {
        "could have decimals or thousands; write numbers with a decimal point and no thousands mark"
    } else {
        "is not a number; correct it, leave it blank, begin the line with #, or choose other \
         columns with --coords and --values"
    };
    Error::Input(format!("line {line}, column {column}: {} {fault}", quote(&text)))
}
