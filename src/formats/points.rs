//! The places at which a field is wanted.

use super::table::{Kind, Table};
use super::{dates, file};
use crate::data::Coordinate;
use crate::error::{Result, refuse};
use std::path::Path;

/// Reads one row of `coordinates` for each row of a table. A missing number gives NaN.
///
/// Columns are matched by name. They are taken in order where the file has no names, or where the
/// coordinates have only their default names and the file has none of them.
pub fn read_points(path: &Path, coordinates: &[Coordinate]) -> Result<Vec<f64>> {
    file::read(path, |file| {
        let table = Table::open(file, path)?;
        let chosen = match_columns(&table, coordinates)?;
        for (&index, Coordinate { name, dates }) in chosen.iter().zip(coordinates) {
            let column = &table.columns[index];
            match column.kind {
                Kind::Dates if !dates => refuse!(
                    "column {column} holds dates, but the model's {name} holds numbers; \
                     write it as in the samples"
                ),
                Kind::Numbers if *dates && table.is_text() => refuse!(
                    "column {column} holds numbers, but the model's {name} holds dates; \
                     write them like 2024-03-01 or 2024-03-01T12:00:00Z"
                ),
                _ => {}
            }
        }
        let mut points = Vec::new();
        table.read(&chosen, &mut |_, row| {
            points.extend_from_slice(row);
            Ok(())
        })?;
        Ok(points)
    })
}

fn match_columns(table: &Table, coordinates: &[Coordinate]) -> Result<Vec<usize>> {
    let names: Vec<&str> = coordinates.iter().map(|coordinate| coordinate.name.as_str()).collect();
    let found = names.iter().map(|name| table.named(name)).collect::<Result<Vec<_>>>()?;
    let defaults = Coordinate::unnamed(names.len());
    let default_names = defaults.iter().map(|coordinate| &coordinate.name).eq(&names);
    let nameless = table.columns.iter().all(|column| column.name.is_empty());
    let chosen: Vec<usize> = if nameless || default_names && found.iter().all(Option::is_none) {
        table.usable().take(names.len()).collect()
    } else {
        let first_use = |at: &usize| !found[..*at].contains(&found[*at]);
        (0..found.len()).filter(first_use).filter_map(|at| found[at]).collect()
    };
    if chosen.len() < names.len() {
        refuse!(
            "the model needs a column for each of {}, but the columns are {}; add or rename one",
            names.join(", "),
            table.list(0..table.columns.len())
        );
    }
    Ok(chosen)
}

/// Reads a position along `coordinate`: a number or, if it holds dates, a date.
pub fn parse_position(text: &str, coordinate: &Coordinate) -> Result<f64> {
    let text = text.trim();
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    match number.or_else(|| dates::parse(text.as_bytes()).filter(|_| coordinate.dates)) {
        Some(position) => Ok(position),
        None if coordinate.dates => refuse!(
            "{text:?} is not a date; write {} like 2024-03-01 or 2024-03-01T12:00:00Z",
            coordinate.name
        ),
        None => refuse!("{text:?} is not a finite number; write {} like -2.5", coordinate.name),
    }
}

/// A position along `coordinate` for a title: a date, or a number to about seven digits.
pub fn position_text(position: f64, coordinate: &Coordinate) -> String {
    let pattern = dates::pattern([position].into_iter());
    let date = coordinate.dates.then(|| dates::format(position, pattern)).flatten();
    date.unwrap_or_else(|| (position as f32).to_string())
}
