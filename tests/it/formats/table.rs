use super::*;
use vekua::data::Coordinate;
use vekua::formats::{MAX_LINE_BYTES, parse_position, read_points};

fn values(loaded: &Loaded) -> Vec<f64> {
    loaded.samples.column(0).collect()
}

fn select(text: &str, coords: &[&str], values: &[&str], sigma: Option<&str>) -> Result<Loaded> {
    let owned = |keys: &[&str]| keys.iter().map(|&key| key.into()).collect();
    let (coords, values, sigma) = (owned(coords), owned(values), sigma.map(Into::into));
    with_file(text, |path| {
        read_samples(path, &Selection { coords, values, sigma, nodata: vec![-9999.0] })
    })
}

#[test]
fn files_as_users_save_them_give_the_clean_result() {
    let clean = "x,y,u\n0.5,2,-3.25\n4,5.5,6\n7,8,9.125\n";
    let texts = [
        clean.into(),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\r\n") + ",,,\r\n",
        clean.replace('\n', "\n\n  \n# 5\" pipe, 3\n"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('.', ","),
        clean.replace(',', "   ").replace('.', ","),
        clean.replace(',', " \t ").replace('\n', " \n  "),
        clean.replace(',', ", ").replace('-', "−"),
        clean.replace("x,y,u\n", ""),
        clean.replace("x,y,u\n", "3\n").replace(',', " "),
        clean.replace("x,y,u", "Hill survey").replace(',', " "),
        clean.replace("x,y,u", "# x y u").replace(',', " "),
        clean.replace("x,y,u", "x,y,u\nm,m,K"),
        format!("\u{feff}{clean}"),
        format!("Survey of 2024, north\nHeight,250\n,,\n{clean}"),
        format!("Survey of hills\n{}", clean.replace(',', " ")),
        "\"x\",\"y\",\"u\"\n\"0,5\",\"2\",\"-3,25\"\n\"4\",\"5,5\",\"6\"\n7,8,\"9,125\"".into(),
        "Survey\nsite,x,y,u\nA,0.5,2,-3.25\nB,4,5.5,6\nC,7,8,9.125".into(),
        "x,y,u,site\n0.5,2,-3.25,\"a,\n\"\"b\"\"\"\n4,5.5,6,\"c\n7,8,9.125,\"d".into(),
        ",x,y,u\n0,0.5,2,-3.25\n5,4,5.5,6\n9,7,8,9.125".into(),
        ",0,1,2\n0,0.5,2,-3.25\n1,4,5.5,6\n2,7,8,9.125".into(),
        "\"x\" \"y\" \"u\"\n\"1\" 0.5 2 -3.25\n\"2\" 4 5.5 6\n\"3\" 7 8 9.125".into(),
    ];
    let doubles = [0.5, 2.0, -3.25, 4.0, 5.5, 6.0, 7.0, 8.0, 9.125];
    let by_column = [0.5, 4.0, 7.0, 2.0, 5.5, 8.0, -3.25, 6.0, 9.125];
    let binary = [
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        b"x,y,\xb0C,u\n0.5,2,Z\xfcrich,-3.25\n4,5.5,Gen\xe8ve,6\n7,8,Bern,9.125".to_vec(),
        npy("<f8", false, "(3, 3)", doubles.map(f64::to_le_bytes).as_flattened()),
        npy(">f4", true, "(3, 3)", by_column.map(f32::to_be_bytes).as_flattened()),
    ];
    let expected =
        vekua::data::Samples::new(&[0.5, 2.0, 4.0, 5.5, 7.0, 8.0], 2, &[-3.25, 6.0, 9.125])
            .unwrap();
    for bytes in texts.map(String::into_bytes).into_iter().chain(binary) {
        let text = String::from_utf8_lossy(&bytes);
        let loaded = load(&bytes).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((&loaded.samples, loaded.dropped_rows), (&expected, 0), "{text:?}");
    }
}

#[test]
fn doubtful_files_are_refused_with_the_place_and_the_cause() {
    let long = format!("x,u\n1,{}\n", "2".repeat(MAX_LINE_BYTES));
    let cases: &[(&str, &[&str])] = &[
        ("", &["no rows"]),
        ("x,y,u\n", &["no rows"]),
        ("u\n1\n2\n", &["coordinate column"]),
        ("x,y,u\n1,2,\n3,4,\n", &["column 3 (\"u\")", "no number"]),
        ("x,y,u\n1,2,3 m\n4,5,6 m\n", &["line 2, column 3", "\"3 m\""]),
        ("x\tu\n0.5\t1,234\n1.5\t2,345\n", &["line 2", "thousands"]),
        ("x;u\n0,5;1.234\n1,5;17\n", &["line 2", "thousands"]),
        ("x,u\n0,5,1,5\n2,5,3,5\n", &["line 2 has 4 fields", "with a point"]),
        ("x y u\n1 2 3\n4 6\n7 8 9\n1 1 1\n", &["line 3 has 2 fields"]),
        ("t,u\n01/02/2024,1\n02/02/2024,2\n", &["line 2", "ISO date"]),
        ("t,u\n2024-02-28,1\n2024-02-29,2\n2024-02-30,3\n", &["line 4", "ISO date"]),
        ("x,t\n1,2024-02-28\n", &["holds dates"]),
        ("site,x,u\nA,1,2\nB,3,4\nTotal,4,6\n", &["line 4", "totals"]),
        ("a,b,c,d,e,f\n1,2,3,4,5,6\n", &["1 (\"a\")", "6 (\"f\")", "--coords"]),
        ("x,x,u\n1,2,3\n", &["called \"x\""]),
        ("PK\x03\x04\0\0\0\0 1,2", &["not a text table"]),
        (&long, &["line 2 is longer"]),
    ];
    for (text, parts) in cases {
        assert_refused(load(text), &[&["input: "], *parts].concat());
    }
    assert_refused(load(npy("<f8", false, "(90000000, 3)", &[0; 8])), &["truncated"]);
    assert_refused(load(npy("<f8", false, "(900000000, 3)", &[])), &["100000000 rows"]);
    assert_refused(load(npy("<c8", false, "(1, 2)", &[0; 16])), &["<c8"]);
    assert_refused(load(npy("|u1", false, "(1, 2, 1)", &[0; 2])), &["[1, 2, 1]"]);
    let absent = read_samples(Path::new("absent.csv"), &Selection::default());
    assert_refused(absent, &["absent.csv", "no such file"]);
}

#[test]
fn incomplete_rows_are_dropped_and_counted() {
    let text = "x,u\n#N/A,1\n1,\n2,NaN\n3,30\n\n4,NA\n5,n/a\n6,null\n7,-inf\n8,-9999\n9\n10,100\n";
    let loaded = select(text, &[], &[], None).unwrap();
    assert_eq!((values(&loaded), loaded.dropped_rows), (vec![30.0, 100.0], 9));
    assert_eq!(loaded.lines, [5, 13]);
    assert!(load(text).unwrap().notes[0].contains("--nodata -9999"));
}

#[test]
fn columns_are_chosen_by_name_or_number_and_the_rest_follow() {
    let text = "East,t,T,v,err\n1,2,3,4,0.5\n";
    let chosen = |coords, wanted, sigma| {
        let loaded = select(text, coords, wanted, sigma).unwrap();
        (loaded.samples.points().to_vec(), values(&loaded))
    };
    assert_eq!(chosen(&[], &[], Some("ERR")), (vec![1.0, 2.0, 3.0], vec![4.0]));
    assert_eq!(chosen(&[], &["T", "v"], None), (vec![1.0, 2.0], vec![3.0]));
    assert_eq!(chosen(&[], &["1"], Some("5")), (vec![2.0, 3.0, 4.0], vec![1.0]));
    assert_eq!(chosen(&["t", "east"], &[], Some("err")), (vec![2.0, 1.0], vec![4.0]));
    assert_eq!(select(text, &[], &[], Some("err")).unwrap().samples.sigma(), Some(&[0.5][..]));
    assert_refused(select(text, &["north"], &[], None), &["\"north\"", "1 (\"East\")"]);
    assert_refused(select(text, &["v"], &["4"], None), &["chosen twice"]);
    assert_refused(select("x,u,s\n1,2,-1\n", &[], &[], Some("s")), &["line 2", "negative"]);
}

#[test]
fn dates_become_days_since_1970() {
    let loaded =
        load("t,u\n1970-01-02,1\n2000-01-01 06:00,2\n2000-01-01T14:00:00+02:00,3\n").unwrap();
    assert_eq!(loaded.samples.points(), [1.0, 10957.25, 10957.5]);
    let time = &loaded.samples.coordinates()[0];
    assert_eq!(parse_position("1969-12-31T12:00Z", time).unwrap(), -0.5);
    assert_refused(parse_position("2000-01-01", &Coordinate::named("x")), &["finite number"]);
}

#[test]
fn rows_and_lines_survive_the_borders_of_blocks() {
    let note = "n".repeat(80);
    let rows: String =
        (0..100_000).map(|row| format!("{row},\"{note}\r\n.\",{}\r\n", 2 * row)).collect();
    let loaded = load(format!("x,note,u\r\n{rows}")).unwrap();
    assert!(values(&loaded).into_iter().eq((0..100_000).map(|row| 2.0 * f64::from(row))));
    assert!(loaded.lines.into_iter().eq((2..=200_000).step_by(2)));
}

#[test]
fn points_are_matched_by_name_or_else_by_position() {
    let read = |text: &[u8], names: &[&str]| {
        let coordinates: Vec<_> = names.iter().map(|name| Coordinate::named(name)).collect();
        with_file(text, |path| read_points(path, &coordinates)).map(|points| format!("{points:?}"))
    };
    assert_eq!(read(b"u,LAT,lon\n?,2,1\n?,,3\n", &["lon", "lat"]).unwrap(), "[1.0, 2.0, 3.0, NaN]");
    assert_eq!(read(b"1 2 9\n", &["lon", "lat"]).unwrap(), "[1.0, 2.0]");
    assert_eq!(read(b"site,e,n\nA,1,2\n", &["x", "y"]).unwrap(), "[1.0, 2.0]");
    assert_eq!(read(b"depth\n0,5\n2\n3,25\n", &["depth"]).unwrap(), "[0.5, 2.0, 3.25]");
    assert_eq!(read(&npy("|i1", false, "(2,)", &[3, 255]), &["x"]).unwrap(), "[3.0, -1.0]");
    assert_refused(read(b"x\nabc\n2\n", &["x"]), &["line 2", "abc"]);
    assert_refused(read(b"x,y,u\n1,2,3\n", &["x", "y", "z"]), &["x, y, z", "3 (\"u\")"]);
    assert_refused(read(b"e,n\n1,2\n", &["lon", "lat"]), &["lon, lat"]);
}
