//! Shapes that overlap, touch, leave the domain and lie on the cells' edges.

use super::{last, lattice, once};
use crate::support::*;
use rand::RngExt;
use std::fmt::Write;

/// With a uniform source and insulated walls, every open point warms alike and no other has a value.
#[test]
fn random_shapes_leave_just_the_points_outside_them_open() {
    for seed in 0..12 {
        let (mut random, mut solids, mut boxes, mut discs) =
            (seeded(seed), String::new(), Vec::new(), Vec::new());
        // Sixteenths put corners on each other, on the sides and on the cells' edges.
        let mut sixteenths = |range| f64::from(random.random_range(range)) / 16.0;
        for _ in 0..3 {
            let low = [sixteenths(-1..14), sixteenths(-1..14)];
            let high = low.map(|it| it + sixteenths(1..7));
            let (centre, radius) = ([sixteenths(0..17), sixteenths(0..17)], sixteenths(1..4));
            let wall = "boundary = 'insulated'";
            write!(
                solids,
                "[[obstacle]]; rectangle = {{ min = {low:?}, max = {high:?} }}; {wall};"
            )
            .unwrap();
            write!(
                solids,
                "[[obstacle]]; circle = {{ center = {centre:?}, radius = {radius} }}; {wall};"
            )
            .unwrap();
            boxes.push((low, high));
            discs.push((centre, radius));
        }
        let run = once(&format!(
            "equation = 'heat'; size = [1, 1]; end_time = 1; cells = [{}, 8]; material.diffusivity = 0.1; source.u = 2; \
             initial.u = 1; output.frames = 1; \
             boundary = {{ left = 'insulated', right = 'insulated', bottom = 'insulated', top = 'insulated' }}; \
             {solids} [[obstacle]]; polygon = [[0, 0], [0.25, 0], [0, 0.25]]; boundary = 'insulated'",
            [1, 4, 7, 16][seed as usize % 4]
        ));
        let points = lattice(48);
        for (&[x, y], u) in points.iter().zip(last(&run, "u", &points)) {
            let in_box = boxes
                .iter()
                .map(|(low, high)| (x - low[0]).min(high[0] - x).min(y - low[1]).min(high[1] - y));
            let in_disc =
                discs.iter().map(|(centre, radius)| radius - (x - centre[0]).hypot(y - centre[1]));
            let depth = in_box.chain(in_disc).fold(0.25 - x - y, f64::max);
            assert!(
                depth.abs() < 1e-3 || if depth > 0.0 { u.is_nan() } else { (u - 3.0).abs() < 1e-3 },
                "{seed}: {u} at {x}, {y}"
            );
        }
    }
}

/// At rest under gravity, the force on each part of a surface is known whatever it touches.
#[test]
fn obstacles_that_touch_each_other_or_a_side_bear_their_own_pressure() {
    let run = once(
        "equation = 'flow'; size = [1, 1]; end_time = 0.1; cells = [9, 9]; material = { viscosity = 0.1, density = 2 }; \
         source.force = [0, -10]; boundary.top = 'open'; \
         [[obstacle]]; rectangle = { min = [0.1, -1], max = [0.3, 0.2] }; \
         [[obstacle]]; rectangle = { min = [0.4, 0.4], max = [0.6, 0.6] }; \
         [[obstacle]]; rectangle = { min = [0.6, 0.4], max = [0.9, 0.6] }; \
         [[obstacle]]; circle = { center = [0.2, 0.7], radius = 0.1 }",
    );
    let expected = [[0.0, -3.2], [2.0, 0.8], [-2.0, 1.2], [0.0, 0.2 * std::f64::consts::PI]];
    for (forces, expected) in run.forces.iter().zip(expected) {
        assert_close(&forces[forces.len() - 1], &expected, 5e-3, "force");
    }
    assert!(last(&run, "speed", &lattice(20)).iter().all(|speed| speed.is_nan() || *speed < 1e-3));
}

#[test]
fn a_long_narrow_channel_loses_no_flow_through_its_walls() {
    let run = once(
        "equation = 'flow'; size = [10, 1]; end_time = 0.1; cells = [60, 6]; material.viscosity = 1; output.frames = 1; \
         boundary = { left.velocity = ['100*(y-0.4)*(0.6-y)', 0], right = 'open' }; \
         [[obstacle]]; rectangle = { min = [0, 0.4], max = [10, 0.6] }; outside = true",
    );
    assert_close(&last(&run, "vx", &[[1.0, 0.5], [9.9, 0.5]]), &[1.0, 1.0], 2e-3, "peak velocity");
    assert_close(&last(&run, "p", &[[1.0, 0.5], [9.0, 0.45]]), &[1800.0, 200.0], 5e-3, "pressure");
}
