//! NumPy arrays that are written a slice at a time.

use super::file;
use crate::error::Result;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use std::path::Path;

/// Writes an array of this shape from its consecutive parts.
pub fn write_array<T: AutoSerialize>(
    path: &Path,
    shape: &[usize],
    parts: impl IntoIterator<Item = Result<Vec<T>>>,
) -> Result<()> {
    file::write_whole(path, |sink| {
        let shape: Vec<u64> = shape.iter().map(|&extent| extent as u64).collect();
        let mut array =
            WriteOptions::new().default_dtype().shape(&shape).writer(sink).begin_nd()?;
        for part in parts {
            array.extend(part?)?;
        }
        Ok(array.finish()?)
    })
}
