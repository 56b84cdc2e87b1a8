//! Choosing a table's coordinates and values, and keeping its complete rows.

use super::file;
use super::table::{Kind, Table};
use crate::data::{Coordinate, MAX_DIMS, MAX_OUTPUTS, Samples};
use crate::error::{Result, refuse};
use std::path::Path;

/// Numbers that often stand for a missing value.
const COMMON_NODATA: [f64; 5] = [-999.0, -999.25, -9999.0, -32768.0, -99999.0];

/// Which columns to read, each by its name in any letter case or by its number from 1.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The coordinates. If empty, the columns of numbers or dates before the values, or a
    /// picture's `x` and `y`.
    pub coords: Vec<String>,
    /// The values. If empty, the last column of numbers, or all levels of a picture.
    pub values: Vec<String>,
    /// The column of standard errors.
    pub sigma: Option<String>,
    /// Numbers that stand for a missing one.
    pub nodata: Vec<f64>,
}

/// Samples, and what happened while reading them.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The complete rows.
    pub samples: Samples,
    /// The number of rows that lacked a number in a chosen column.
    pub dropped_rows: usize,
    /// Each sample's line in the file, its row in an array or its pixel in reading order, from 1.
    pub lines: Vec<u32>,
    /// Warnings for the user.
    pub notes: Vec<String>,
}

/// Reads a text table, an NPY array or a PNG.
pub fn read_samples(path: &Path, selection: &Selection) -> Result<Loaded> {
    let mut loaded = file::read(path, |file| {
        let table = Table::open(file, path)?;
        let roles = Roles::choose(&table, selection)?;
        roles.check(&table)?;
        load(table, &roles, selection)
    })?;
    for note in &mut loaded.notes {
        *note = format!("{}: {note}", path.display());
    }
    Ok(loaded)
}

fn load(table: Table, roles: &Roles, selection: &Selection) -> Result<Loaded> {
    let mut notes = [table.notes.clone(), roles.notes(&table, selection)].concat();
    let (coordinates, value_names) = roles.names(&table)?;
    let chosen = roles.all();
    let columns: Vec<_> = chosen.iter().map(|&index| table.columns[index].clone()).collect();
    // A marker such as -3.4028235e38 has often been stored in single precision.
    let nodata: Vec<f64> = selection.nodata.iter().flat_map(|&x| [x, x as f32 as f64]).collect();

    let (mut points, mut values, mut sigma, mut lines) = (vec![], vec![], vec![], vec![]);
    let mut gaps = vec![0; chosen.len()];
    let place = if table.is_text() { "line" } else { "row" };
    let picture = table.is_picture();
    table.read(&chosen, &mut |line, row| {
        let missing = |&at: &usize| {
            row[at].is_nan() || nodata.contains(&row[at]) && columns[at].kind != Kind::Dates
        };
        let gap = if picture {
            // A marker of 0 means black: neither pure red, nor the first row and column.
            (coordinates.len()..row.len()).all(|at| missing(&at)).then_some(coordinates.len())
        } else {
            (0..row.len()).find(missing)
        };
        if let Some(gap) = gap {
            gaps[gap] += 1;
            return Ok(());
        }
        let (point, rest) = row.split_at(coordinates.len());
        let (value, error) = rest.split_at(value_names.len());
        if let ([error @ ..0.0], [.., column]) = (error, &columns[..]) {
            refuse!(
                "{place} {line}, column {column}: the standard error {error} is negative; \
                 correct it, or declare it with --nodata"
            );
        }
        points.extend_from_slice(point);
        values.extend_from_slice(value);
        sigma.extend_from_slice(error);
        lines.push(line);
        Ok(())
    })?;

    let dropped_rows = gaps.iter().sum();
    if lines.is_empty() {
        let worst = (0..gaps.len()).max_by_key(|&at| gaps[at]).unwrap_or(0);
        refuse!(
            "no row is complete: column {} has no number in {} of {dropped_rows} rows; \
             fill it in, or choose other columns with --coords and --values",
            columns[worst],
            gaps[worst]
        );
    }
    notes.extend(undeclared_nodata(&values));
    let mut samples = Samples::named(coordinates, points, value_names, values)?;
    if roles.sigma.is_some() {
        samples = samples.with_sigma(sigma)?;
    }
    Ok(Loaded { samples, dropped_rows, lines, notes })
}

fn undeclared_nodata(values: &[f64]) -> Option<String> {
    let least = values.iter().copied().reduce(f64::min)?;
    COMMON_NODATA
        .contains(&least)
        .then(|| format!("the lowest value is {least}; if it marks a gap, add --nodata {least}"))
}

/// The indices of the chosen columns.
struct Roles {
    coords: Vec<usize>,
    values: Vec<usize>,
    sigma: Option<usize>,
}

impl Roles {
    fn choose(table: &Table, selection: &Selection) -> Result<Self> {
        let find = |keys: &[String]| keys.iter().map(|key| table.find(key)).collect::<Result<_>>();
        let mut roles = Self {
            coords: find(&selection.coords)?,
            values: find(&selection.values)?,
            sigma: selection.sigma.as_ref().map(|key| table.find(key)).transpose()?,
        };
        if table.is_picture() && roles.coords.is_empty() {
            roles.coords = roles.unused(0..2);
        }
        if table.is_picture() && roles.values.is_empty() {
            roles.values = roles.unused(2..table.columns.len());
        }
        let mut free = roles.unused(table.usable());
        if roles.values.is_empty() {
            roles.values.extend(free.pop());
        }
        if roles.coords.is_empty() {
            let before = free.partition_point(|column| Some(column) < roles.values.iter().min());
            if before > 0 {
                free.truncate(before);
            }
            if free.len() > MAX_DIMS {
                refuse!(
                    "too many columns could be coordinates or values: {}; choose up to {MAX_DIMS} \
                     coordinates with --coords, and the values with --values",
                    table.list(table.usable())
                );
            }
            roles.coords = free;
        }
        Ok(roles)
    }

    fn all(&self) -> Vec<usize> {
        [&self.coords, &self.values, self.sigma.as_slice()].concat()
    }

    fn unused(&self, columns: impl Iterator<Item = usize>) -> Vec<usize> {
        let used = self.all();
        columns.filter(|column| !used.contains(column)).collect()
    }

    fn check(&self, table: &Table) -> Result<()> {
        let (dims, outputs) = (self.coords.len(), self.values.len());
        if dims == 0 || outputs == 0 {
            refuse!(
                "a fit needs numbers in a coordinate column and in a value column, but the columns \
                 are {}; add what is missing, or choose with --coords and --values",
                table.list(0..table.columns.len())
            );
        }
        if dims > MAX_DIMS || outputs > MAX_OUTPUTS {
            refuse!(
                "{dims} coordinates and {outputs} values are chosen, and the limits are \
                 {MAX_DIMS} and {MAX_OUTPUTS}; choose fewer"
            );
        }
        let all = self.all();
        for (at, index) in all.iter().enumerate() {
            let column = &table.columns[*index];
            if all[..at].contains(index) {
                refuse!("column {column} is chosen twice; give each column one role");
            }
            if at >= dims && column.kind == Kind::Dates {
                refuse!(
                    "column {column} holds dates, which only a coordinate can; \
                     choose the columns with --coords and --values"
                );
            }
        }
        Ok(())
    }

    /// The columns' own names, or `x`, `y`, `z`, `w` and `u` or `u1`, `u2`, ...
    fn names(&self, table: &Table) -> Result<(Vec<Coordinate>, Vec<String>)> {
        let name = |index: usize, default: String| match &table.columns[index].name {
            own if own.is_empty() => default,
            own => own.clone(),
        };
        let coordinate = |(&index, default): (&usize, Coordinate)| Coordinate {
            name: name(index, default.name),
            dates: table.columns[index].kind == Kind::Dates,
        };
        let coordinates: Vec<_> =
            self.coords.iter().zip(Coordinate::unnamed(MAX_DIMS)).map(coordinate).collect();
        let values: Vec<_> = match self.values[..] {
            [only] => vec![name(only, "u".into())],
            _ => self.values.iter().zip(1..).map(|(&at, n)| name(at, format!("u{n}"))).collect(),
        };
        let names: Vec<_> = coordinates.iter().map(|each| &each.name).chain(&values).collect();
        if let Some(at) = (0..names.len()).find(|&at| names[..at].contains(&names[at])) {
            refuse!("two chosen columns are called {:?}; rename one", names[at]);
        }
        Ok((coordinates, values))
    }

    /// Says what a default choice left out, or may have wrongly taken in.
    fn notes(&self, table: &Table, selection: &Selection) -> Vec<String> {
        let mut notes = Vec::new();
        let filled = |&index: &usize| table.columns[index].kind != Kind::Empty;
        let unused = self.unused((0..table.columns.len()).filter(filled));
        if !unused.is_empty() && (selection.coords.is_empty() || selection.values.is_empty()) {
            notes.push(format!(
                "left out column {}; --coords and --values choose the columns",
                table.list(unused.into_iter())
            ));
        }
        let first = &table.columns[self.coords[0]];
        if selection.coords.is_empty() && self.coords.len() > 1 && first.counts_rows {
            notes.push(format!(
                "column {first} counts the rows; if it is no coordinate, choose with --coords"
            ));
        }
        notes
    }
}
