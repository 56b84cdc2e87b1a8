use crate::support::*;
use image::RgbImage;
use vekua::data::Axis;
use vekua::plot::{Chart, Dot, Label, Map, Palette, Panel, Series, Style, figure};

const SIZE: [u32; 2] = [380, 320];
const YELLOW: [u8; 3] = [253, 231, 37];
const PURPLE: [u8; 3] = [68, 1, 84];

/// Two by two nodes, with the high values at the high y.
fn map([low, high]: [f64; 2], height: f64) -> Map {
    let label = |text: &str| Label { text: text.into(), dates: false };
    Map {
        title: "Title".into(),
        x: (label("x"), Axis { low, high, nodes: 2 }),
        y: (label("y"), Axis { low: 0.0, high: height, nodes: 2 }),
        values: vec![-1e6, -1e6, 1e6, 1e6],
        value_label: "u".into(),
        range: Some([-1.0, 1.0]),
        palette: Palette::Sequential,
        dots: vec![],
    }
}

/// The top, the width and the height of the first block of a colour in the left half.
fn block(picture: &RgbImage, colour: [u8; 3]) -> [f64; 3] {
    let has = |x, y| picture[(x, y)].0 == colour;
    let (left, top, _) = picture.enumerate_pixels().find(|&(x, y, _)| has(x, y)).unwrap();
    let width = (left..).take_while(|&x| has(x, top)).count() as u32;
    let height = (top..).take_while(|&y| has(left, y)).count() as u32;
    [top, width, height].map(f64::from)
}

#[test]
fn a_map_has_y_upward_and_equal_aspect_unless_it_is_very_long() {
    let aspect = |width| {
        let picture = figure(&[Panel::Map(map([0.0, width], 1.0))], 1, SIZE).unwrap();
        let ([top, width, upper], [below, _, lower]) =
            (block(&picture, YELLOW), block(&picture, PURPLE));
        assert!(top < below);
        width / (upper + lower)
    };
    assert!((aspect(2.0) - 2.0).abs() < 0.05);
    assert!(aspect(100.0) < 1.3);
}

#[test]
fn a_crowd_of_marks_leaves_the_field_visible() {
    let brightness = |count: u32| {
        let dot = |at| Dot {
            x: (f64::from(at) * 0.7548).fract(),
            y: f64::from(at) / f64::from(count),
            value: None,
        };
        let map = Map {
            values: vec![1.0; 4],
            dots: (0..count).map(dot).collect(),
            ..map([0.0, 1.0], 1.0)
        };
        let picture = figure(&[Panel::Map(map)], 1, SIZE).unwrap();
        (100..200)
            .flat_map(|x| (100..200).map(move |y| (x, y)))
            .map(|at| f64::from(picture[at][0]))
            .sum::<f64>()
    };
    let kept = brightness(50_000) / brightness(0);
    assert!((0.9..0.995).contains(&kept), "{kept}");
}

#[test]
fn degenerate_data_are_drawn() {
    let ranges = [
        [0.0, 0.0],
        [7.0, 7.0],
        [1.0, 1.0 + 1e-12],
        [1e-320, 1e-310],
        [f64::MIN, f64::MAX],
        [f64::NAN, f64::INFINITY],
        [-4e5, 2e6],
    ];
    for (ends, dates) in ranges.into_iter().flat_map(|ends| [(ends, false), (ends, true)]) {
        let label = Label { text: "long ".repeat(30), dates };
        let mut map = Map { values: ends.repeat(2), range: None, ..map(ends, ends[1]) };
        map.x.0 = label.clone();
        map.dots.push(Dot { x: ends[0], y: 0.0, value: Some(ends[1]) });
        let series = |style, points| Series { name: label.text.clone(), points, style };
        let series =
            vec![series(Style::Line, ends.map(|end| [end; 2]).into()), series(Style::Dots, vec![])];
        let chart = Chart {
            title: String::new(),
            x: label.clone(),
            y: Label::default(),
            range: None,
            logarithmic: dates,
            series,
        };
        let picture = figure(&[Panel::Map(map), Panel::Chart(chart)], 1, [200, 200]).unwrap();
        assert_eq!(picture.dimensions(), (200, 400));
    }
}

#[test]
fn values_that_do_not_fill_the_grid_are_refused() {
    let map = Map { values: vec![1.0; 3], ..map([0.0, 1.0], 1.0) };
    assert!(figure(&[Panel::Map(map)], 1, SIZE).is_err());
}

#[test]
fn the_library_draws_fits_and_models_and_refuses_what_does_not_belong() {
    let (folder, points) = (tempfile::tempdir().unwrap(), widen(&uniform(&mut seeded(1), 40)));
    let path = |name: &str| folder.path().join(name);
    let samples = vekua::Samples::new(&points, 1, &points).unwrap();
    let fit = vekua::fit(gpu(), &samples, &Default::default()).unwrap();
    fit.plot(gpu(), &samples, path("fit.png")).unwrap();
    assert!(image::open(path("fit.png")).is_ok());
    let fewer = vekua::Samples::new(&points[..3], 1, &points[..3]).unwrap();
    assert!(fit.plot(gpu(), &fewer, path("fewer.png")).is_err());

    let mut options = vekua::RenderOptions::default();
    let render = |options: &_| {
        vekua::render(gpu(), &fit.model, options, path("line.png"), vekua::Progress::SILENT)
    };
    render(&options).unwrap();
    assert!(image::open(path("line.png")).is_ok());
    options.extent = Some(fit.model.extent().repeat(2));
    assert!(render(&options).unwrap_err().to_string().contains("an axis for each"));
}
