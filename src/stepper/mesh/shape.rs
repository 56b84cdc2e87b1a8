//! An element's polygon in the unit square, and quadratures of it.

use crate::math::legendre::{gauss, integrals, orthonormal};
use crate::stepper::geometry::{self, CORNER_TURN};
use glam::DVec2;
use nalgebra::{SMatrix, SVector};

/// The Gauss points along an axis that integrate products of two quintics.
pub const EXACT_POINTS: usize = 11;
/// Shapes that agree to this many steps a side are one.
const KEY_STEPS: f64 = 1e12;
/// The most bands that [`Shape::strips`] splits a shape into.
const MAX_BANDS: usize = 5;

/// Which boundary an edge belongs to, and on which of the scene's rings it lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    pub boundary: usize,
    pub ring: usize,
}

/// A vertex, and the edge that starts at it: a wall, or else an opening to the next cell.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub at: DVec2,
    pub wall: Option<Wall>,
}

/// An outline and its holes, with the open part on their left.
pub struct Shape {
    pub outlines: Vec<Vec<Corner>>,
}

/// A stretch of one wall without corners.
pub struct Piece {
    pub wall: Wall,
    pub vertices: Vec<DVec2>,
    /// Whether the previous piece ends where it starts.
    pub continues: bool,
}

/// A horizontal line within a shape, standing for a thin strip of it.
pub struct Strip {
    pub y: f64,
    pub from: f64,
    pub to: f64,
    pub height: f64,
}

impl Piece {
    /// Its edges, each in equal parts that are no longer than `longest`.
    pub fn split(self, longest: f64) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for edge in self.vertices.windows(2) {
            let count = (edge[0].distance(edge[1]) / longest).ceil();
            for part in 0..count as usize {
                let vertices =
                    [part, part + 1].map(|it| edge[0].lerp(edge[1], it as f64 / count)).into();
                parts.push(Self {
                    wall: self.wall,
                    vertices,
                    continues: self.continues || !parts.is_empty(),
                });
            }
        }
        parts
    }
}

impl Shape {
    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> + Clone + '_ {
        self.sides().map(|(a, b)| (a.at, b.at))
    }

    fn sides(&self) -> impl Iterator<Item = (Corner, Corner)> + Clone + '_ {
        self.outlines.iter().flat_map(|outline| geometry::edges(outline))
    }

    pub fn area(&self) -> f64 {
        geometry::signed_area(self.edges())
    }

    /// Whether it fills its cell. Walls may still run along its edges.
    pub fn is_whole(&self) -> bool {
        self.outlines.len() == 1 && self.outlines[0].len() < 16 && self.area() > 1.0 - 1e-9
    }

    pub fn holds(&self, at: DVec2) -> bool {
        self.is_whole() || geometry::encloses(self.edges(), at)
    }

    /// The stretches in which it is open to the next cell, where this axis has this value.
    pub fn openings(&self, axis: usize, value: f64) -> impl Iterator<Item = [f64; 2]> + '_ {
        let on_edge = move |(a, b): &(Corner, Corner)| {
            a.wall.is_none() && a.at[axis] == value && b.at[axis] == value && a.at != b.at
        };
        let span =
            move |(a, b): (Corner, Corner)| [a.at.min(b.at)[1 - axis], a.at.max(b.at)[1 - axis]];
        self.sides().filter(on_edge).map(span)
    }

    pub(super) fn key(&self) -> Vec<[i64; 4]> {
        let key = |(Corner { at, wall }, _): (Corner, Corner)| {
            let [x, y] = (at * KEY_STEPS).round().as_i64vec2().into();
            wall.map_or([x, y, -1, -1], |it| [x, y, it.boundary as i64, it.ring as i64])
        };
        self.sides().map(key).collect()
    }

    /// Its walls, in order along each outline.
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        for outline in &self.outlines {
            let mut heading = None;
            for (a, b) in geometry::edges(outline).filter(|(a, b)| a.wall.is_none() || a.at != b.at)
            {
                let before = std::mem::replace(&mut heading, a.wall.map(|_| b.at - a.at));
                let Some(wall) = a.wall else { continue };
                let smooth =
                    before.is_some_and(|it: DVec2| it.angle_to(b.at - a.at).abs() < CORNER_TURN);
                match pieces.last_mut() {
                    Some(piece) if smooth && piece.wall == wall => piece.vertices.push(b.at),
                    _ => pieces.push(Piece {
                        wall,
                        vertices: vec![a.at, b.at],
                        continues: before.is_some(),
                    }),
                }
            }
        }
        pieces
    }

    /// Weights on the cell's Gauss points, by x and y, that integrate exactly over the shape.
    ///
    /// Green's theorem turns the integrals of Legendre polynomials into ones along the outline.
    pub fn weights(&self) -> SMatrix<f64, EXACT_POINTS, EXACT_POINTS> {
        let mut moments = SMatrix::<f64, EXACT_POINTS, EXACT_POINTS>::zeros();
        for (a, b) in self.edges().filter(|(a, b)| a.y != b.y) {
            for &(s, weight) in edge_rule(a, b) {
                let at = a.lerp(b, s);
                let (x, y) = (SVector::from(integrals(at.x)), SVector::from(orthonormal(at.y)));
                moments.ger(weight * (b.y - a.y), &x, &y, 1.0);
            }
        }
        let column =
            |&(s, weight): &(f64, f64)| weight * SVector::from(orthonormal::<EXACT_POINTS>(s));
        let columns: Vec<_> = gauss(EXACT_POINTS).iter().map(column).collect();
        let to_points = SMatrix::<f64, EXACT_POINTS, EXACT_POINTS>::from_columns(&columns);
        to_points.transpose() * moments * to_points
    }

    /// A quadrature that is only nearly exact, but has positive weights and no point in the solid.
    pub fn strips(&self) -> Vec<Strip> {
        let heights = || self.edges().map(|(a, _)| a.y);
        let (low, high) = (heights().fold(1.0, f64::min), heights().fold(0.0, f64::max));
        // The width has a kink wherever a wall ends.
        let mut breaks = vec![low, high];
        for piece in self.pieces() {
            for end in [piece.vertices[0].y, piece.vertices[piece.vertices.len() - 1].y] {
                let apart = breaks.iter().all(|other| (end - other).abs() > 1e-6 * (high - low));
                breaks.extend((apart && breaks.len() <= MAX_BANDS).then_some(end));
            }
        }
        breaks.sort_by(f64::total_cmp);
        let mut strips = Vec::new();
        for band in breaks.windows(2) {
            let height = band[1] - band[0];
            for (s, weight) in gauss(if height > 0.3 * (high - low) { 8 } else { 4 }) {
                let y = band[0] + s * height;
                let crossing = self.edges().filter(|(a, b)| (a.y > y) != (b.y > y));
                let mut ends: Vec<f64> =
                    crossing.map(|(a, b)| a.lerp(b, (y - a.y) / (b.y - a.y)).x).collect();
                ends.sort_by(f64::total_cmp);
                let strip = |&[from, to]: &[f64; 2]| Strip { y, from, to, height: weight * height };
                strips.extend(ends.as_chunks().0.iter().map(strip));
            }
        }
        strips
    }
}

/// A rule along an edge for products of two of a cell's functions, to rounding.
pub fn edge_rule(a: DVec2, b: DVec2) -> &'static [(f64, f64)] {
    let length = a.distance(b);
    gauss(match length {
        ..0.01 => 4,
        ..0.1 => 6,
        _ => EXACT_POINTS,
    })
}
