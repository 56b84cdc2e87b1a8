//! Cutting text into records, a block at a time, and a record into fields.
//!
//! The csv crate is not used because it cannot split at runs of spaces or work in parallel.

use super::MAX_LINE_BYTES;
use crate::error::{Result, refuse};
use crate::formats::file::unreadable;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr3};
use std::io::Read;
use std::ops::Range;

const BLOCK_BYTES: usize = 16 * MAX_LINE_BYTES;

/// A line, or several if a quoted field holds line breaks.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub line: u32,
    pub text: &'a [u8],
}

/// A file's records, of which one block is in memory.
pub(super) struct Blocks {
    source: Box<dyn Read>,
    buffer: Vec<u8>,
    consumed: usize,
    next_line: u32,
    records: Vec<(u32, Range<usize>)>,
}

impl Blocks {
    pub fn new(source: impl Read + 'static) -> Self {
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { source: Box::new(text), buffer: vec![], consumed: 0, next_line: 1, records: vec![] }
    }

    /// The records of the current block, without blank lines.
    pub fn records(&self) -> Vec<Record<'_>> {
        let record = |(line, span): &(u32, Range<usize>)| Record {
            line: *line,
            text: &self.buffer[span.clone()],
        };
        self.records.iter().map(record).collect()
    }

    /// Moves to the next block. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        self.records.clear();
        let room = (BLOCK_BYTES - self.buffer.len()) as u64;
        self.source.by_ref().take(room).read_to_end(&mut self.buffer).map_err(unreadable)?;
        if self.next_line == 1
            && self.buffer.iter().take(1024).filter(|&&byte| byte == 0).count() > 3
        {
            refuse!("this is not a text table or an NPY file; save it as CSV, in UTF-8");
        }
        // A record that starts in the last stretch of a full block may end in the next one.
        let window = MAX_LINE_BYTES + 2;
        let held_back = if self.buffer.len() < BLOCK_BYTES { 0 } else { window };
        while self.consumed + held_back < self.buffer.len() {
            let rest = &self.buffer[self.consumed..];
            let (length, lines) = measure_record(&rest[..window.min(rest.len())]);
            if length > MAX_LINE_BYTES {
                refuse!(
                    "line {} is longer than {MAX_LINE_BYTES} bytes; \
                     a table has one line for each point",
                    self.next_line
                );
            }
            if !rest[..length].trim_ascii().is_empty() {
                self.records.push((self.next_line, self.consumed..self.consumed + length));
            }
            let ending = if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
            self.consumed += rest.len().min(length + ending);
            self.next_line = self.next_line.saturating_add(lines);
        }
        Ok(self.consumed > 0)
    }
}

/// The length of the first record, and the number of lines that it takes.
fn measure_record(text: &[u8]) -> (usize, u32) {
    let (mut at, mut lines) = (0, 1);
    while let Some(found) = memchr3(b'\n', b'\r', b'"', &text[at..]) {
        at += found;
        if text[at] != b'"' {
            return (at, lines);
        }
        let opens = (at == 0 || borders_field(text[at - 1])) && comment(text).is_none();
        if let Some(inside) = opens.then(|| quoted(&text[at..])).flatten() {
            let count = |end| inside.iter().filter(|&&byte| byte == end).count() as u32;
            lines += count(b'\n').max(count(b'\r'));
            at += inside.len() + 1;
        }
        at += 1;
    }
    (text.len(), lines)
}

fn borders_field(byte: u8) -> bool {
    b",;|\t \r\n".contains(&byte)
}

/// The inside of the quotes with which `text` begins. A stray quote is an ordinary character, so
/// that it cannot swallow the rows below it.
fn quoted(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b"\"")?;
    let mut at = 0;
    loop {
        at += memchr(b'"', &text[at..])?;
        match text.get(at + 1) {
            Some(b'"') => at += 2,
            Some(&next) if !borders_field(next) => return None,
            _ => return Some(&text[..at]),
        }
    }
}

/// What follows the mark, if the line is a comment.
pub(super) fn comment(text: &[u8]) -> Option<&[u8]> {
    const SPREADSHEET_ERRORS: [&[u8]; 7] =
        [b"N/A", b"DIV/0!", b"VALUE!", b"REF!", b"NUM!", b"NAME?", b"NULL!"];
    match text.trim_ascii_start() {
        [b'#', rest @ ..] if SPREADSHEET_ERRORS.iter().any(|error| rest.starts_with(error)) => None,
        [b'#' | b'%', rest @ ..] | [b'/', b'/', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// A record's fields, without their quotes and the spaces around them.
pub(super) fn fields(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(if separator == SPACES { text.trim_ascii() } else { text });
    std::iter::from_fn(move || {
        let mut text = rest?;
        while let [first @ (b' ' | b'\t'), tail @ ..] = text
            && (*first != separator || separator == SPACES)
        {
            text = tail;
        }
        let inside = quoted(text);
        let skipped = inside.map_or(0, |inside| inside.len() + 2);
        let tail = &text[skipped..];
        let end = match separator {
            SPACES => tail.iter().position(u8::is_ascii_whitespace),
            _ => memchr(separator, tail),
        };
        rest = end.map(|end| &tail[end + 1..]);
        let field = text[..skipped + end.unwrap_or(tail.len())].trim_ascii_end();
        Some(inside.filter(|_| field.len() == skipped).map_or(field, <[u8]>::trim_ascii))
    })
}
