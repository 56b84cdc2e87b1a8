use super::*;

/// The names of the values, each sample's point and values, and the number of dropped pixels.
fn read(bytes: Vec<u8>, values: &[&str], nodata: &[f64]) -> (String, Vec<f64>, usize) {
    let values = values.iter().map(|&name| name.into()).collect();
    let selection = Selection { values, nodata: nodata.into(), ..Selection::default() };
    let Loaded { samples, dropped_rows, .. } =
        with_file(bytes, |path| read_samples(path, &selection)).unwrap();
    let rows = (0..samples.rows()).flat_map(|at| <[_; 2]>::from(samples.row(at)).concat());
    (samples.value_names().join(" "), rows.collect(), dropped_rows)
}

#[test]
fn grey_keeps_its_levels_and_y_counts_upward() {
    let column = |format, chunks, rows| read(png([1, 3], format, chunks, rows), &[], &[]);
    let expected = |top| ("u".into(), vec![0.0, 2.0, top, 0.0, 0.0, 0.0], 1);
    assert_eq!(column([8, 0], &[("tRNS", &[0, 5])], &[0, 200, 0, 5, 0, 0]), expected(200.0));
    assert_eq!(
        column([16, 0], &[("tRNS", &[0, 5])], &[0, 1, 2, 0, 0, 5, 0, 0, 0]),
        expected(258.0)
    );
    assert_eq!(column([2, 0], &[("tRNS", &[0, 1])], &[0, 192, 0, 64, 0, 0]), expected(255.0));
    assert_eq!(column([8, 4], &[], &[0, 9, 1, 0, 9, 0, 0, 0, 255]), expected(9.0));
    let hidden_colour = [0, 9, 9, 9, 255, 0, 1, 2, 3, 0, 0, 0, 0, 0, 255];
    assert_eq!(column([8, 6], &[], &hidden_colour), expected(9.0));
}

#[test]
fn colours_are_columns_and_nodata_marks_only_whole_pixels() {
    let red_and_blue = vec![0.0, 1.0, 255.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 200.0];
    assert_eq!(read(flag(), &[], &[0.0]), ("red green blue".into(), red_and_blue, 2));
    let blues = vec![0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 200.0];
    assert_eq!(read(flag(), &["Blue"], &[]), ("blue".into(), blues, 1));
}

#[test]
fn huge_empty_and_truncated_pictures_are_refused() {
    for side in [5001, i32::MAX as u32] {
        assert_refused(load(png([side; 2], [16, 6], &[], &[])), &["pixels", "25000000"]);
    }
    assert_refused(load(png([1, 1], [8, 4], &[], &[0, 9, 0])), &["transparent"]);
    assert_refused(load(&flag()[..80]), &["input", "truncated"]);
}
