//! The coefficients that the domain's sides give. They are set, not learned.
//!
//! For flow, the stream function along closed sides is the flow that has entered so far.

use super::spline::{POINTS, Spline, points, stretches};
use super::walls::{Nearest, Walls};
use crate::math::legendre::{gauss, lagrange};
use crate::stepper::geometry::SIDES;
use crate::stepper::scene::{Condition, Formula, Scene};
use glam::DVec2;
use std::collections::BTreeMap;

/// The sides, anticlockwise, and whether their coordinate rises that way.
const ROUND: [(usize, bool); SIDES] = [(2, true), (1, true), (3, false), (0, false)];

/// A boundary whose data count at a point of a side, by this share, as they are at a place.
type Share = (f64, usize, DVec2);

pub struct Sides {
    /// How many of a node's first functions each holds.
    pub held: [u32; SIDES],
    cells: [usize; 2],
    /// At each side's Gauss points: its own share, and that of a solid which covers it.
    shares: [Vec<[Share; 2]>; SIDES],
}

/// The axis that a side runs along.
fn axis_of(side: usize) -> usize {
    usize::from(side < 2)
}

/// How many of a node's first functions each side holds. One that solids cover is a wall.
pub fn held(scene: &Scene) -> [u32; SIDES] {
    std::array::from_fn(|side| {
        let bare = scene.rings.iter().flatten().any(|(_, boundary)| *boundary == side);
        match scene.conditions[side] {
            Condition::Slip if bare => 1,
            Condition::Open | Condition::Gradient(_) | Condition::Cooling(..) if bare => 0,
            _ => 1 + u32::from(scene.physics.is_flow()),
        }
    })
}

impl Sides {
    /// For a scene in which nothing moves.
    pub fn new(scene: &Scene, walls: &Walls, cells: [usize; 2]) -> Self {
        let shares = std::array::from_fn(|side| {
            let axis = axis_of(side);
            let spacing = scene.size[axis] / cells[axis] as f64;
            let edges = scene.rings.iter().flat_map(|ring| scene.edges(ring));
            let bare: Vec<[f64; 2]> = edges
                .filter(|edge| edge.2 == side)
                .map(|(a, b, _)| [a.min(b), a.max(b)].map(|it| it[axis] / spacing))
                .collect();
            let place = |along: f64| {
                let mut point = scene.size * (side % 2) as f64;
                point[axis] = along * spacing;
                point
            };
            let share = |(along, [low, high]): (f64, [f64; 2])| {
                let overlap = |[from, to]: &[f64; 2]| (high.min(*to) - low.max(*from)).max(0.0);
                let own = (bare.iter().map(overlap).sum::<f64>() / (high - low)).min(1.0);
                let most = bare.iter().max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
                let within = most.map_or(along, |&[from, to]| along.clamp(from, to));
                let solid = walls.nearest(place(along));
                [
                    (own, side, place(within)),
                    (1.0 - own, solid.boundary, anchor(scene, place(along), solid)),
                ]
            };
            points(cells[axis]).zip(stretches(cells[axis])).map(share).collect()
        });
        Self { held: held(scene), cells, shares }
    }

    pub fn vary_in_time(&self, scene: &Scene) -> bool {
        let counted = self.shares.iter().flatten().flatten().filter(|it| it.0 > 1e-9);
        counted.flat_map(|it| scene.conditions[it.1].data()).any(Formula::varies_in_time)
    }

    /// The blocks of the nodes along the bottom, the top, the left and the right.
    ///
    /// `weight` takes the scene's values to a stage's, and `stretch` is a cell's sides.
    pub fn blocks(
        &self,
        scene: &Scene,
        spline: &Spline,
        (weight, stretch): (f64, DVec2),
        time: f64,
    ) -> Vec<[f32; 16]> {
        let mut formulas = BTreeMap::new();
        let mut of = |&(share, boundary, at): &Share| {
            if share <= 1e-9 {
                return DVec2::ZERO;
            }
            let now = || {
                Vec::from_iter(scene.conditions[boundary].data().iter().map(|it| it.at_time(time)))
            };
            weight
                * share
                * Formula::parts_at(formulas.entry(boundary).or_insert_with(now), at, time)
        };
        let data = self
            .shares
            .each_ref()
            .map(|points| Vec::from_iter(points.iter().map(|[own, solid]| of(own) + of(solid))));
        let part = |side: usize, part: &dyn Fn(DVec2) -> f64| -> Vec<f64> {
            data[side].iter().copied().map(part).collect()
        };
        let slopes = |side: usize, axis: usize| part(side, &|it| (it.perp() * stretch)[axis]);
        // Values come last, so that no corner leaks.
        let mut lines = Vec::new();
        if scene.physics.is_flow() {
            lines.extend((0..SIDES).map(|side| (side, 1, slopes(side, 1 - axis_of(side)))));
            lines.extend(self.streams(|side| slopes(side, axis_of(side))));
        } else {
            lines.extend((0..SIDES).map(|side| (side, 0, part(side, &|it| it.x))));
        }
        let [columns, rows] = self.cells.map(|it| it + 1);
        let mut blocks = vec![[0.0; 16]; 2 * (columns + rows)];
        for (side, function, values) in lines.into_iter().filter(|it| it.1 < self.held[it.0]) {
            for (at, coefficient) in spline.fit(&values).iter().enumerate() {
                let (node, along, far) = (at / 4, at % 4, side % 2);
                let (block, entry) = match (axis_of(side), node) {
                    (0, _) => (far * columns + node, 4 * function as usize + along),
                    (_, 0) => (far * (columns - 1), 4 * along + function as usize),
                    (_, last) if last == rows - 1 => {
                        (columns + far * (columns - 1), 4 * along + function as usize)
                    }
                    _ => (2 * columns + far * rows + node, 4 * along + function as usize),
                };
                blocks[block][entry] = *coefficient as f32;
            }
        }
        blocks
    }

    /// The stream function along the closed sides, which follow one another, from its slopes there.
    fn streams(&self, slopes: impl Fn(usize) -> Vec<f64>) -> Vec<(usize, u32, Vec<f64>)> {
        let is_open = |index: &usize| self.held[ROUND[index % SIDES].0] == 0;
        let first = (0..SIDES).find(|it| is_open(it) && !is_open(&(it + 1)));
        let (mut streams, mut reached, mut passed) = (Vec::new(), 0.0, 0.0);
        for index in (first.unwrap_or(0)..).take(SIDES).filter(|it| !is_open(it)) {
            let (side, rising) = ROUND[index % SIDES];
            let (mut values, whole) = integrated(&slopes(side));
            let start = if rising { reached } else { reached - whole };
            values.iter_mut().for_each(|value| *value += start);
            reached += if rising { whole } else { -whole };
            passed += self.cells[axis_of(side)] as f64;
            streams.push((side, rising, passed, values));
        }
        // What rounding leaves unbalanced in a closed box seeps evenly through its sides.
        let seeping = if first.is_none() { reached / passed } else { 0.0 };
        let level = |(side, rising, end, values): (usize, bool, f64, Vec<f64>)| {
            let cells = self.cells[axis_of(side)];
            let gone =
                points(cells).map(|it| if rising { end - cells as f64 + it } else { end - it });
            (side, 0, values.iter().zip(gone).map(|(value, gone)| value - seeping * gone).collect())
        };
        streams.into_iter().map(level).collect()
    }
}

/// Where a solid's data are taken for a point within it, as in `shaders/neural/surroundings.wgsl`.
fn anchor(scene: &Scene, point: DVec2, Nearest { boundary, at, .. }: Nearest) -> DVec2 {
    let data = scene.conditions[boundary].data();
    let is_sane = |time: f64| {
        let [own, on_wall] = [point, at].map(|it| Formula::parts_at(data, it, time).length());
        own <= 2.5 * on_wall
    };
    let keeps_own =
        scene.physics.is_flow() && data.iter().flat_map(|it| scene.sample_times(it)).all(is_sane);
    if keeps_own { point } else { at }
}

/// The integral of values at a line's Gauss points up to each of them, and over the whole line.
fn integrated(values: &[f64]) -> (Vec<f64>, f64) {
    let up_to = |end: f64| {
        let mut weights = [0.0; POINTS];
        for &(s, weight) in gauss(POINTS) {
            let pairs = weights.iter_mut().zip(lagrange::<POINTS>(s * end));
            pairs.for_each(|(sum, share)| *sum += end * weight * share);
        }
        weights
    };
    let (rules, whole) = (Vec::from_iter(points(1).map(up_to)), up_to(1.0));
    let (mut integrals, mut sum) = (Vec::new(), 0.0);
    for cell in values.chunks(POINTS) {
        let by = |rule: &[f64; POINTS]| rule.iter().zip(cell).map(|(a, b)| a * b).sum::<f64>();
        integrals.extend(rules.iter().map(|rule| sum + by(rule)));
        sum += by(&whole);
    }
    (integrals, sum)
}
