//! NumPy arrays that are written a slice at a time.

use super::file;
use crate::error::Result;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use std::path::{Path, PathBuf};

/// Writes an array of this shape from its consecutive parts.
pub fn write_array<T: AutoSerialize>(
    path: &Path,
    shape: &[usize],
    parts: impl IntoIterator<Item = Result<Vec<T>>>,
) -> Result<()> {
    write_arrays(&[path.into()], shape, &mut parts.into_iter().map(|part| Ok(vec![part?])))
}

/// Writes several of one shape side by side. Each item holds the next part of every array.
pub fn write_arrays<T: AutoSerialize>(
    paths: &[PathBuf],
    shape: &[usize],
    mut parts: &mut dyn Iterator<Item = Result<Vec<Vec<T>>>>,
) -> Result<()> {
    let Some((path, earlier)) = paths.split_last() else {
        return (&mut parts).try_for_each(|part| part.map(drop));
    };
    file::write_whole(path, |sink| {
        let extents: Vec<u64> = shape.iter().map(|&extent| extent as u64).collect();
        let mut array =
            WriteOptions::new().default_dtype().shape(&extents).writer(sink).begin_nd()?;
        // This file takes the last of each item, and passes the rest on.
        let mut rest = parts.map(|item| {
            let mut item = item?;
            array
                .extend(item.pop().unwrap_or_default())
                .map_err(|error| file::unwritable(path, &error))?;
            Ok(item)
        });
        write_arrays(earlier, shape, &mut rest)?;
        Ok(array.finish()?)
    })
}
