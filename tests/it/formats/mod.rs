mod animation;
mod archive;
mod damage;
mod field;
mod picture;
mod table;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use vekua::data::Archive;
use vekua::formats::{Loaded, Selection, read_samples, write_archive};
use vekua::{Error, Result};

/// A path in a folder that lives as long as the first value.
fn scratch(name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    (folder, path)
}

fn with_file<T>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let (_folder, path) = scratch("input");
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

fn load(bytes: impl AsRef<[u8]>) -> Result<Loaded> {
    with_file(bytes, |path| read_samples(path, &Selection::default()))
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, parts: &[&str]) {
    let Err(Error::Input(message)) = result else { panic!("{result:?} instead of {parts:?}") };
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// A PNG whose chunks have the right checksums, whatever they hold.
fn png(size: [u32; 2], format: [u8; 2], chunks: &[(&str, &[u8])], rows: &[u8]) -> Vec<u8> {
    let header = [size.map(u32::to_be_bytes).as_flattened(), &format, &[0; 3]].concat();
    let sums = |(a, b): (u32, u32), &byte: &u8| (a + u32::from(byte), b + a + u32::from(byte));
    let ((a, b), length) = (rows.iter().fold((1, 0), sums), rows.len() as u16);
    let adler = ((b % 65521) << 16 | (a % 65521)).to_be_bytes();
    let lengths = [length, !length].map(u16::to_le_bytes);
    let stored = [&[0x78, 1, 1], lengths.as_flattened(), rows, &adler].concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    let end = [("IDAT", &stored[..]), ("IEND", &[])];
    for (name, data) in [&[("IHDR", &header[..])], chunks, &end].concat() {
        let body = [name.as_bytes(), data].concat();
        let [length, sum] = [data.len() as u32, crc32fast::hash(&body)].map(u32::to_be_bytes);
        file.extend([&length[..], &body, &sum].concat());
    }
    file
}

/// Two by two pixels from a palette: red and black above, blue and transparent below.
fn flag() -> Vec<u8> {
    let palette = [9, 9, 9, 255, 0, 0, 0, 0, 0, 0, 0, 200];
    png([2, 2], [8, 3], &[("PLTE", &palette), ("tRNS", &[0])], &[0, 1, 2, 0, 3, 0])
}

fn model() -> (Archive, Vec<u8>) {
    let mut archive = Archive::default();
    archive.metadata.extend(["µ", "a", "b", "c"].map(|key| (key.into(), format!("\"{key}\""))));
    archive.put("weights", 2, vec![1.5f32, -2.0, 0.25, 8.0]);
    archive.put("indices", 3, vec![7u32, 8, 9]);
    archive.put::<f32>("nothing", 4, vec![]);
    let (_folder, path) = scratch("model");
    write_archive(&path, &archive).unwrap();
    (archive, std::fs::read(path).unwrap())
}
