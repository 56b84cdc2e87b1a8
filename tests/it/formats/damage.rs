//! Damaged files give a result or a refusal, and never a panic.

use super::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use vekua::formats::read_archive;

/// Overwrites a few bytes, and sometimes cuts off the end.
fn damaged(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&b",; \t\r\n\"#.-019e"[..])];
    let edits = prop::collection::vec((0..bytes.len(), byte), 0..6);
    (edits, 0..4 * bytes.len()).prop_map(move |(edits, length)| {
        let mut bytes = bytes.clone();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(length);
        bytes
    })
}

const TABLE: &str = "Survey\nname,t,x,u\n\"a, b\",2024-01-02,1.5,2\nc,2024-01-03T04:05Z,-3,4e2\n";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tables(bytes in prop_oneof![
        damaged(TABLE.into()),
        damaged(b"# x u\n1 2\n3 4\n".into()),
        damaged(npy("<i2", false, "(3, 2)", &[1; 12])),
    ]) {
        match load(bytes) {
            Ok(loaded) => prop_assert_eq!(loaded.lines.len(), loaded.samples.rows()),
            Err(error) => prop_assert!(matches!(error, Error::Input(_))),
        }
    }

    #[test]
    fn a_typo_anywhere_is_reported(
        row in 0..5usize,
        column in 0..3usize,
        header in any::<bool>(),
        separator in select(&[",", ";", "\t", " "][..]),
        typo in select(&["abc", "1O", "2..5", "-", "?"][..]),
    ) {
        let mut cells = [["0.5", "7", "-2"]; 5];
        cells[row][column] = typo;
        let lines = header.then_some(["x", "y", "u"]).into_iter().chain(cells);
        let text: String = lines.map(|line| line.join(separator) + "\n").collect();
        let place = format!("line {}, column {}", row + 1 + usize::from(header), column + 1);
        assert_refused(load(text), &[&place, typo]);
    }

    #[test]
    fn pictures(bytes in damaged(flag())) {
        match load(bytes) {
            Ok(loaded) => prop_assert_eq!(loaded.samples, load(flag()).unwrap().samples),
            Err(error) => prop_assert!(matches!(error, Error::Input(_))),
        }
    }

    #[test]
    fn pictures_with_wrong_content_and_right_checksums(
        size in [0..4u32, 0..4u32],
        depth in select(&[1, 2, 4, 8, 16][..]),
        colour in select(&[0, 2, 3, 3, 4, 6][..]),
        palette in select(&[0, 1, 4, 6, 768, 771][..]),
        transparency in prop::collection::vec(0..2u8, 0..7),
        rows in prop::collection::vec(0..5u8, 0..80),
    ) {
        let chunks = [("PLTE", &vec![7; palette][..]), ("tRNS", &transparency)];
        let loaded = load(png(size, [depth, colour], &chunks, &rows));
        prop_assert!(matches!(loaded, Ok(_) | Err(Error::Input(_))));
    }

    #[test]
    fn archives(bytes in damaged(model().1)) {
        match with_file(bytes, read_archive) {
            Ok(archive) => prop_assert_eq!(archive, model().0),
            Err(error) => prop_assert!(matches!(error, Error::Input(_))),
        }
    }
}
