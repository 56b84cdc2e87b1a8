use super::*;
use image::{Rgb, RgbImage};
use std::collections::HashMap;
use std::fs::{self, File};
use vekua::data::Axis;
use vekua::formats::write_animation;
use vekua::plot::{Label, Map, Palette, Panel, figure};

/// A wave that grows from nothing. The last frame brings a colour that no other has.
fn frame(index: usize) -> Result<RgbImage> {
    let axis = (Label::default(), Axis { low: 0.0, high: 1.0, nodes: 20 });
    let map = Map {
        title: format!("Frame {index}"),
        x: axis.clone(),
        y: axis,
        values: (0..400).map(|at| index as f64 / 3.0 * (f64::from(at) / 3.0).sin()).collect(),
        value_label: "u".into(),
        range: Some([-1.0, 1.0]),
        palette: Palette::Sequential,
        dots: vec![],
    };
    let mut picture = figure(&[Panel::Map(map)], 1, [400, 360])?;
    if index == 3 {
        picture[(0, 0)] = Rgb([255, 0, 0]);
    }
    Ok(picture)
}

#[test]
fn colours_are_close_and_the_same_in_every_frame() {
    let (_folder, path) = scratch("a.gif");
    write_animation(&path, 4, &mut frame).unwrap();
    let mut file = gif::Decoder::new(File::open(path).unwrap()).unwrap();
    let mut shown = HashMap::new();
    for index in 0..4 {
        let read = file.read_next_frame().unwrap().unwrap();
        assert_eq!((read.width, read.height, read.delay), (400, 360, 8));
        let palette = read.palette.as_ref().unwrap().as_chunks::<3>().0;
        for (wanted, &entry) in frame(index).unwrap().pixels().zip(read.buffer.iter()) {
            let colour = palette[usize::from(entry)];
            assert_eq!(*shown.entry(wanted.0).or_insert(colour), colour);
            assert!((0..3).all(|at| wanted[at].abs_diff(colour[at]) <= 4), "{wanted:?} {colour:?}");
        }
    }
    assert!(file.read_next_frame().unwrap().is_none());
    assert_eq!(file.repeat(), gif::Repeat::Infinite);
}

#[test]
fn unusable_frames_leave_no_file() {
    let (folder, path) = scratch("a.gif");
    let write = |widths: &[u32]| {
        write_animation(&path, widths.len(), &mut |index| Ok(RgbImage::new(widths[index], 1)))
    };
    assert_refused(write(&[]), &["one frame"]);
    assert_refused(write(&[0]), &["65535"]);
    assert_refused(write(&[70_000]), &["65535"]);
    assert_refused(write(&[2, 2, 3]), &["frame 2", "size"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
