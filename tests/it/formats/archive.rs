use super::*;
use safetensors::SafeTensors;
use vekua::formats::read_archive;

#[test]
fn an_archive_repeats_its_bytes_and_comes_back_equal() {
    let (archive, bytes) = model();
    assert_eq!(model().1, bytes);
    assert_eq!(with_file(&bytes, read_archive).unwrap(), archive);
    let stored = SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(stored.tensor("weights").unwrap().data()[..4], 1.5f32.to_le_bytes());
}

#[test]
fn a_bad_model_is_refused_with_its_cause() {
    let (_, bytes) = model();
    let replaced = |old: &str, new: &str| {
        let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
    };
    for (bytes, cause) in [
        (replaced("version\":\"1", "version\":\"2"), "newer vekua"),
        (replaced("format_version", "other_software"), "not a vekua model"),
        (replaced("weights", "heights"), "checksum"),
        ([&bytes[..bytes.len() - 1], &[1]].concat(), "checksum"),
        ([&bytes[..], &[0]].concat(), "damaged"),
        (bytes[..bytes.len() - 1].into(), "truncated"),
        (bytes[..40].into(), "truncated"),
        (vec![], "empty"),
        (b"x,y,u\n1,2,3\n".into(), "not a vekua model"),
    ] {
        assert_refused(with_file(bytes, read_archive), &["input", cause]);
    }
}
