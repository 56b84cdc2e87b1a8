use super::*;
use std::fs;
use vekua::data::{Axis, Coordinate, Grid};
use vekua::formats::{Output, Sites, check_writable, write_field, write_text};

/// Writes the last coordinate into each column, and returns the file.
fn write(
    name: &str,
    sites: Sites,
    coordinates: &[Coordinate],
    columns: &[&str],
) -> Result<Vec<u8>> {
    let (_folder, path) = scratch(name);
    let columns: Vec<String> = columns.iter().map(|&name| name.into()).collect();
    write_field(&path, &Output { sites, coordinates, columns: &columns }, &mut |points| {
        assert!(points.len() <= coordinates.len() << 18 && points.iter().all(|at| at.is_finite()));
        let last = points.chunks(coordinates.len()).map(|point| point[point.len() - 1]);
        Ok(last.flat_map(|value| vec![value; columns.len()]).collect())
    })?;
    Ok(fs::read(path).unwrap())
}

fn grid(nodes: &[usize]) -> Grid {
    Grid::new(
        nodes.iter().map(|&nodes| Axis { low: 0.0, high: nodes as f64 - 1.0, nodes }).collect(),
    )
    .unwrap()
}

#[test]
fn csv_keeps_coordinates_exact_and_values_to_the_digits_that_matter() {
    let coordinates = [Coordinate { name: "t".into(), dates: true }, Coordinate::named("=a,\"b\"")];
    let points = [1.0, 1e6 + 1.0 / 3.0, f64::NAN, 2.0, 1.5, 1e6 + 100.0];
    let text = write("a.CSV", Sites::Points(&points), &coordinates, &["-u"]).unwrap();
    let expected = "t,\"'=a,\"\"b\"\"\",'-u\n\
        1970-01-02T00:00:00Z,1000000.3333333334,1000000.333333\n\
        ,2.0,\n\
        1970-01-02T12:00:00Z,1000100.0,1000100.0\n";
    assert_eq!(String::from_utf8_lossy(&text), expected);
    assert_eq!(load(text).unwrap().samples.coordinates(), coordinates);
}

#[test]
fn npy_has_the_slowest_axis_first_and_no_fixed_axis() {
    let array = |nodes: &[usize], columns| {
        let bytes =
            write("a.npy", Sites::Grid(&grid(nodes)), &Coordinate::unnamed(nodes.len()), columns)
                .unwrap();
        let array = npyz::NpyFile::new(&bytes[..]).unwrap();
        (array.shape().to_vec(), array.into_vec::<f64>().unwrap())
    };
    assert_eq!(array(&[3, 1, 2], &["u"]), (vec![2, 3], vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0]));
    assert_eq!(array(&[3], &["u", "v"]), (vec![3, 2], vec![0.0, 0.0, 1.0, 1.0, 2.0, 2.0]));
    assert!(array(&[300_000], &["u"]).1.into_iter().eq((0..300_000).map(f64::from)));
}

#[test]
fn png_has_the_largest_y_on_top_and_clear_blanks() {
    let (_folder, path) = scratch("a.png");
    let (grid, coordinates) = (grid(&[3, 2]), Coordinate::unnamed(2));
    let output =
        Output { sites: Sites::Grid(&grid), coordinates: &coordinates, columns: &["u".into()] };
    write_field(&path, &output, &mut |_| Ok(vec![0.0, 0.0, f64::NAN, 1.0, 1.0, 1.0])).unwrap();
    let picture = image::open(path).unwrap().into_rgba8();
    let pixels = [(0, 0), (0, 1), (2, 1)].map(|at| picture[at].0);
    assert_eq!(pixels, [[253, 231, 37, 255], [68, 1, 84, 255], [0; 4]]);
}

#[test]
fn impossible_outputs_are_refused() {
    let xy = Coordinate::unnamed(2);
    assert_refused(write("a.txt", Sites::Points(&[]), &xy, &["u"]), &["a.txt", ".csv"]);
    assert_refused(write("a.png", Sites::Points(&[1.0, 2.0]), &xy, &["u"]), &["two axes"]);
    assert_refused(write("a.png", Sites::Grid(&grid(&[2, 2])), &xy, &["u", "v"]), &["one column"]);
    assert_refused(write("a.png", Sites::Grid(&grid(&[9000, 9000])), &xy, &["u"]), &["limit"]);
    let (folder, path) = scratch("absent/a.csv");
    assert_refused(check_writable(&path), &["does not exist"]);
    assert_refused(check_writable(folder.path()), &["names a folder"]);
}

#[test]
fn a_failure_leaves_the_earlier_file_and_nothing_else() {
    let (folder, path) = scratch("a.csv");
    check_writable(&path).unwrap();
    write_text(&path, "earlier").unwrap();
    let coordinates = Coordinate::unnamed(1);
    let output =
        Output { sites: Sites::Points(&[1.0]), coordinates: &coordinates, columns: &["u".into()] };
    let result = write_field(&path, &output, &mut |_| Err(Error::OutOfMemory));
    assert!(matches!(result, Err(Error::OutOfMemory)));
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    let permissions = |path: &Path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(&path), with_file("", permissions));
}
