//! Quadrature along an element's walls.

use crate::math::legendre::{gauss, lagrange};
use crate::stepper::mesh::{Mesh, Piece, Shape, Wall, edge_rule};
use crate::stepper::scene::{Condition, Formula};
use glam::DVec2;

/// Data on a piece of wall are sampled at this many Gauss points of its length, and interpolated.
pub const SAMPLES: usize = 8;

/// Data that jump are sampled on this many pieces along the domain, and at most so many in a cell.
const JUMP_PIECES: f64 = 512.0;
const MAX_PIECES: f64 = 48.0;

/// A [`Piece`], ready to be integrated along.
pub struct WallRule<'a> {
    pub wall: Wall,
    pub condition: &'a Condition,
    /// Whether the previous piece ends where it starts.
    pub continues: bool,
    /// Exact for products of the basis.
    pub points: Vec<WallPoint>,
    /// Where data are sampled.
    pub samples: Vec<WallPoint>,
    /// Where its samples start among the element's. The parts of a vector follow one another.
    first_sample: usize,
}

#[derive(Clone, Copy)]
pub struct WallPoint {
    /// In the unit square.
    pub at: DVec2,
    /// Out of the open domain.
    pub normal: DVec2,
    pub weight: f64,
    /// The share of the piece that lies before it.
    along: f64,
}

impl<'a> WallRule<'a> {
    pub fn all(shape: &Shape, mesh: &Mesh, conditions: &'a [Condition]) -> Vec<Self> {
        let stretch = mesh.stretch();
        let mut sampled = 0;
        let rule = |Piece { wall, vertices, continues }: Piece| {
            let length = |edge: &[DVec2]| ((edge[1] - edge[0]) * stretch).length();
            let whole: f64 = vertices.windows(2).map(length).sum();
            let (mut points, mut samples, mut start) = (Vec::new(), Vec::new(), 0.0);
            for edge in vertices.windows(2) {
                let (a, b, share) = (edge[0], edge[1], length(edge) / whole);
                let normal = ((a - b) * stretch).perp().normalize();
                let point = |s: f64, weight| WallPoint {
                    at: a.lerp(b, s),
                    normal,
                    weight,
                    along: start + s * share,
                };
                points.extend(
                    edge_rule(a, b).iter().map(|&(s, weight)| point(s, weight * length(edge))),
                );
                let passed =
                    gauss(SAMPLES)[samples.len()..].iter().take_while(|it| it.0 < start + share);
                samples.extend(
                    passed.map(|&(along, weight)| point((along - start) / share, weight * whole)),
                );
                start += share;
            }
            let (condition, first_sample) = (&conditions[wall.boundary], sampled);
            sampled += SAMPLES * condition.data().len();
            Self { wall, condition, continues, points, samples, first_sample }
        };
        let split = |piece: Piece| {
            let jumps = conditions[piece.wall.boundary].data().iter().any(Formula::jumps);
            let cells = mesh.cells[0].max(mesh.cells[1]) as f64;
            if jumps {
                piece.split((cells / JUMP_PIECES).max(1.0 / MAX_PIECES))
            } else {
                vec![piece]
            }
        };
        shape.pieces().into_iter().flat_map(split).map(rule).collect()
    }

    /// The data at a point, with its parts weighted by `parts`, as weights of the element's samples.
    pub fn data(&self, point: &WallPoint, parts: &[f64]) -> Vec<(usize, f64)> {
        let given = parts.iter().take(self.condition.data().len());
        let weights =
            given.flat_map(|part| lagrange::<SAMPLES>(point.along).map(|weight| part * weight));
        (self.first_sample..).zip(weights).collect()
    }
}
