//! NumPy arrays as tables.

use super::{Body, Choice, Column, Kind, RowSink, Table, check_size};
use crate::error::{Error, Result, refuse};
use crate::formats::file::unreadable;
use npyz::{DType, Deserialize, NpyFile, NpyHeader, Order, TypeChar, half::f16};
use std::fs::File;
use std::io::{BufReader, Seek};

pub(super) struct Rows {
    array: NpyFile<BufReader<File>>,
    element: (TypeChar, u64),
    rows: usize,
}

pub(super) fn open(mut reader: BufReader<File>) -> Result<Table> {
    let header = NpyHeader::from_reader(&mut reader).map_err(|_| {
        Error::Input("this is not an NPY file, or its header is damaged; use numpy.save".into())
    })?;
    let (rows, width) = match *header.shape() {
        [rows] => (rows, 1),
        [rows, width] => (rows, width),
        ref shape => refuse!("the array has the shape {shape:?}; save it as [rows, columns]"),
    };
    check_size(rows, width)?;
    if rows * width == 0 {
        refuse!("the array is empty; it needs one row for each point");
    }
    let element = match header.dtype() {
        DType::Plain(element) => (element.type_char(), element.size_field()),
        other => return Err(unsupported(&other)),
    };
    let file_bytes = reader.get_ref().metadata().map_err(unreadable)?.len();
    let data_bytes = file_bytes.saturating_sub(reader.stream_position().map_err(unreadable)?);
    if data_bytes / (rows * width) < element.1 && !header.uses_pickled_array() {
        refuse!("the file is truncated: it is too short for {rows} rows of {width}; save it again");
    }
    let column =
        |number| Column { number, name: String::new(), kind: Kind::Numbers, counts_rows: false };
    let rows = Rows { array: NpyFile::with_header(header, reader), element, rows: rows as usize };
    let columns = (1..=width as usize).map(column).collect();
    Ok(Table { columns, notes: Vec::new(), body: Body::Npy(rows.into()) })
}

impl Rows {
    pub fn read(self, choice: &Choice, sink: &mut RowSink) -> Result<()> {
        let cells = match self.element {
            (TypeChar::Float, 2) => self.gather(choice, f16::to_f64),
            (TypeChar::Float, 4) => self.gather::<f32>(choice, f64::from),
            (TypeChar::Float, 8) => self.gather::<f64>(choice, f64::from),
            (TypeChar::Int, 1) => self.gather::<i8>(choice, f64::from),
            (TypeChar::Int, 2) => self.gather::<i16>(choice, f64::from),
            (TypeChar::Int, 4) => self.gather::<i32>(choice, f64::from),
            (TypeChar::Int, 8) => self.gather(choice, |number: i64| number as f64),
            (TypeChar::Uint, 1) => self.gather::<u8>(choice, f64::from),
            (TypeChar::Uint, 2) => self.gather::<u16>(choice, f64::from),
            (TypeChar::Uint, 4) => self.gather::<u32>(choice, f64::from),
            (TypeChar::Uint, 8) => self.gather(choice, |number: u64| number as f64),
            _ => Err(unsupported(&self.array.dtype())),
        }?;
        cells.chunks(choice.width.max(1)).zip(1..).try_for_each(|(row, number)| sink(number, row))
    }

    /// The chosen cells, one row after another, whichever order the file has.
    fn gather<T: Deserialize>(self, choice: &Choice, widen: fn(T) -> f64) -> Result<Vec<f64>> {
        let (dtype, order, width) = (self.array.dtype(), self.array.order(), choice.slots.len());
        let mut cells = vec![f64::NAN; self.rows * choice.width];
        for (at, element) in self.array.data::<T>().map_err(|_| unsupported(&dtype))?.enumerate() {
            let (row, column) = match order {
                Order::C => (at / width, at % width),
                Order::Fortran => (at % self.rows, at / self.rows),
            };
            let number = widen(element.map_err(unreadable)?);
            if let Some(slot) = choice.slots[column].filter(|_| number.is_finite()) {
                cells[row * choice.width + slot] = number;
            }
        }
        Ok(cells)
    }
}

fn unsupported(dtype: &DType) -> Error {
    Error::Input(format!(
        "the array has the type {}; save a 2-D array of floats or integers of up to 64 bits",
        dtype.descr()
    ))
}
