//! Finding a text table's separator and decimal mark.

use super::cell::{Cell, could_group_thousands, with_decimal_comma};
use super::records::{Record, SPACES, fields};

/// Where two fit equally well, the later one wins.
const SEPARATORS: [u8; 5] = [SPACES, b',', b'|', b';', b'\t'];

/// How the fields of a table are written.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub separator: u8,
    pub decimal_comma: bool,
}

impl Dialect {
    pub fn detect(records: &[Record]) -> Self {
        let present = |separator: &u8| records.iter().any(|record| record.text.contains(separator));
        let total = |separator| records.iter().map(|row| score(row.text, separator)).sum::<usize>();
        // A single column is read as if semicolons separated it.
        let separator = match SEPARATORS.into_iter().filter(present).max_by_key(|&at| total(at)) {
            Some(b',') if is_one_column_of_decimal_commas(records) => b';',
            Some(SPACES) if total(SPACES) == 0 => b';',
            best => best.unwrap_or(b';'),
        };
        Self { separator, decimal_comma: has_decimal_commas(records, separator) }
    }
}

/// One point if the separator cuts a number out of the line, and another if it mangles none.
fn score(line: &[u8], separator: u8) -> usize {
    let (mut width, mut sound, mut mangled) = (0, false, false);
    for field in fields(line, separator) {
        let cell = Cell::parse(field, false);
        let is_value = cell.is_value() || with_decimal_comma(field).is_some();
        width += 1;
        sound |= is_value;
        mangled |= cell == Cell::Malformed && !is_value;
    }
    usize::from(width > 1 && sound) * (2 - usize::from(mangled))
}

/// Only numbers that cannot be groups of thousands are evidence; without any, semicolons decide.
fn has_decimal_commas(records: &[Record], separator: u8) -> bool {
    let all = || records.iter().flat_map(|record| fields(record.text, separator));
    let commas = || all().filter(|field| with_decimal_comma(field).is_some());
    let points = all().filter(|field| field.contains(&b'.'));
    let points = points.filter(|field| matches!(Cell::parse(field, true), Cell::Number(_))).count();
    match commas().filter(|field| !could_group_thousands(field, b',')).count() {
        0 => separator == b';' && commas().count() > 0 && points == 0,
        commas => commas > points,
    }
}

/// Whether a single name stands above lines such as `0,25`.
fn is_one_column_of_decimal_commas(records: &[Record]) -> bool {
    let [name, numbers @ ..] = records else { return false };
    let whole = |row: &Record| !matches!(Cell::parse(row.text, true), Cell::Malformed | Cell::Word);
    !name.text.trim_ascii().iter().any(|byte| b", ".contains(byte)) && numbers.iter().all(whole)
}
