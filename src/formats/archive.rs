//! Models as safetensors files, with a format version and a checksum.

use super::file::{self, unreadable};
use crate::data::{Archive, Tensor, Values};
use crate::error::{Error, Result, refuse};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::{Read, Write};
use std::path::Path;

/// The version of the model format that is written, and the latest that is read.
pub const FORMAT_VERSION: u32 = 1;

const METADATA_KEY: &str = "__metadata__";
const VERSION_KEY: &str = "format_version";
const CHECKSUM_KEY: &str = "checksum";
/// The limit of the safetensors format.
const MAX_HEADER_BYTES: u64 = 100_000_000;

const _: () = assert!(cfg!(target_endian = "little"), "tensors are stored as they lie in memory");

/// Writes a safetensors file. Equal archives give equal bytes.
pub fn write_archive(path: &Path, archive: &Archive) -> Result<()> {
    let mut metadata = archive.metadata.clone();
    metadata.insert(VERSION_KEY.into(), FORMAT_VERSION.to_string());
    metadata.insert(CHECKSUM_KEY.into(), checksum(archive));
    // The safetensors crate would write the metadata in the changing order of a hash map.
    let mut header = json!({ METADATA_KEY: metadata });
    let mut end = 0;
    for (name, tensor) in &archive.tensors {
        let (dtype, bytes) = stored(tensor);
        let data_offsets = (end, end + bytes.len());
        header[name] = json!(TensorInfo { dtype, shape: tensor.shape.clone(), data_offsets });
        end += bytes.len();
    }
    let mut header = header.to_string().into_bytes();
    header.resize(header.len().next_multiple_of(8), b' ');
    file::write_whole(path, |sink| {
        sink.write_all(&(header.len() as u64).to_le_bytes())?;
        sink.write_all(&header)?;
        Ok(archive.tensors.values().try_for_each(|tensor| sink.write_all(stored(tensor).1))?)
    })
}

/// Reads what [`write_archive`] wrote, after checking its version, length and checksum.
pub fn read_archive(path: &Path) -> Result<Archive> {
    file::read(path, |file| read_from(&file, file.metadata().map_err(unreadable)?.len()))
}

/// The same from a file's bytes.
pub fn parse_archive(bytes: &[u8]) -> Result<Archive> {
    read_from(bytes, bytes.len() as u64)
}

fn read_from(mut file: impl Read, file_bytes: u64) -> Result<Archive> {
    let (header, data_bytes) = read_header(&mut file, file_bytes)?;
    check_version(&header)?;
    let header: Metadata = serde_json::from_value(header).map_err(damaged)?;
    match (header.data_len() as u64).checked_sub(data_bytes) {
        Some(0) => {}
        Some(missing) => return Err(truncated(missing)),
        None => return Err(damaged("it goes on after its last tensor")),
    }
    let metadata = header.metadata().clone().into_iter().flatten().collect();
    let mut archive = Archive { metadata, ..Archive::default() };
    let mut tensors: Vec<_> = header.tensors().into_iter().collect();
    tensors.sort_by_key(|(_, info)| info.data_offsets);
    for (name, info) in tensors {
        let values = match info.dtype {
            Dtype::F32 => Values::F32(read_numbers(&mut file, info)?),
            Dtype::F64 => Values::F64(read_numbers(&mut file, info)?),
            Dtype::U32 => Values::U32(read_numbers(&mut file, info)?),
            other => return Err(damaged(format!("the tensor {name} has the type {other}"))),
        };
        archive.tensors.insert(name, Tensor { shape: info.shape.clone(), values });
    }
    archive.metadata.remove(VERSION_KEY);
    if archive.metadata.remove(CHECKSUM_KEY) != Some(checksum(&archive)) {
        return Err(damaged("its checksum does not match"));
    }
    Ok(archive)
}

/// The JSON header, and the number of bytes that follow it.
fn read_header(file: &mut impl Read, file_bytes: u64) -> Result<(Value, u64)> {
    let mut start = [0; 9];
    if file.read_exact(&mut start).is_err() {
        refuse!("the file is empty or truncated; copy it again, or make it anew");
    }
    let [length @ .., first] = start;
    let length = u64::from_le_bytes(length);
    if first != b'{' || !(1..=MAX_HEADER_BYTES).contains(&length) {
        refuse!("this is not a vekua model; `vekua fit` writes one, and `vekua train` a network");
    }
    let Some(data_bytes) = file_bytes.checked_sub(8 + length) else {
        return Err(truncated(8 + length - file_bytes));
    };
    let mut header = vec![first; length as usize];
    file.read_exact(&mut header[1..]).map_err(unreadable)?;
    Ok((serde_json::from_slice(&header).map_err(damaged)?, data_bytes))
}

fn check_version(header: &Value) -> Result<()> {
    let metadata = &header[METADATA_KEY];
    match metadata[VERSION_KEY].as_str().and_then(|version| version.parse::<u32>().ok()) {
        Some(version) if version > FORMAT_VERSION => refuse!(
            "the model was written by a newer vekua (format version {version}, and this one reads \
             {FORMAT_VERSION}); upgrade vekua"
        ),
        Some(FORMAT_VERSION) if metadata[CHECKSUM_KEY].is_string() => Ok(()),
        _ => refuse!(
            "this safetensors file is not a vekua model; `vekua fit` writes one, and `vekua train` a network"
        ),
    }
}

fn read_numbers<T: Pod>(file: &mut impl Read, info: &TensorInfo) -> Result<Vec<T>> {
    let (start, end) = info.data_offsets;
    let mut numbers = vec![T::zeroed(); (end - start) / size_of::<T>()];
    file.read_exact(cast_slice_mut(&mut numbers)).map_err(unreadable)?;
    Ok(numbers)
}

fn stored(tensor: &Tensor) -> (Dtype, &[u8]) {
    match &tensor.values {
        Values::F32(values) => (Dtype::F32, cast_slice(values)),
        Values::F64(values) => (Dtype::F64, cast_slice(values)),
        Values::U32(values) => (Dtype::U32, cast_slice(values)),
    }
}

/// Covers the content and not its layout, so a file saved again by another library stays valid.
fn checksum(archive: &Archive) -> String {
    let mut crc = crc32fast::Hasher::new();
    crc.update(json!(archive.metadata).to_string().as_bytes());
    for (name, tensor) in &archive.tensors {
        let (dtype, bytes) = stored(tensor);
        crc.update(json!([name, dtype, tensor.shape]).to_string().as_bytes());
        crc.update(bytes);
    }
    format!("{:08x}", crc.finalize())
}

fn truncated(missing: u64) -> Error {
    Error::Input(format!(
        "the model is truncated, by at least {missing} bytes; copy it again, or make it anew"
    ))
}

fn damaged(cause: impl Display) -> Error {
    Error::Input(format!("the model is damaged ({cause}); copy it again, or make it anew"))
}
