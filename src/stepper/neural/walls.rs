//! The signed distance from the solids' walls.

use crate::stepper::geometry::SIDES;
use crate::stepper::scene::Scene;
use glam::DVec2;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

/// The nearest point of a wall.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    /// Negative in a solid.
    pub distance: f64,
    pub boundary: usize,
    pub at: DVec2,
}

pub struct Walls {
    /// Every edge round the open part.
    borders: Vec<(DVec2, DVec2)>,
    /// Those that are a solid's.
    edges: RTree<GeomWithData<Line<[f64; 2]>, usize>>,
    /// Whether what the borders enclose is solid, rather than open.
    encloses_solid: bool,
}

impl Walls {
    /// Those of a scene's obstacles at time 0.
    pub fn of(scene: &Scene) -> Self {
        Self::new(scene.rings.iter().flat_map(|ring| scene.edges(ring)).collect(), false)
    }

    /// From edges with their boundaries.
    pub fn new(edges: Vec<(DVec2, DVec2, usize)>, encloses_solid: bool) -> Self {
        let line = |&(a, b, boundary): &(DVec2, DVec2, usize)| {
            GeomWithData::new(Line::new(a.to_array(), b.to_array()), boundary)
        };
        let solid = edges.iter().filter(|(a, b, boundary)| *boundary >= SIDES && a != b);
        Self {
            edges: RTree::bulk_load(solid.map(line).collect()),
            borders: edges.into_iter().map(|(a, b, _)| (a, b)).collect(),
            encloses_solid,
        }
    }

    /// The nearest wall, with a distance that has no sign.
    pub fn nearest(&self, point: DVec2) -> Nearest {
        let Some(edge) = self.edges.nearest_neighbor(point.to_array()) else {
            return Nearest { distance: 1e30, boundary: 0, at: point };
        };
        let at = DVec2::from(edge.geom().nearest_point(&point.to_array()));
        Nearest { distance: point.distance(at), boundary: edge.data, at }
    }

    /// The same with its sign, for each point of a grid, row after row.
    ///
    /// An open point that is surely farther than `reach` from all walls may get any point of them.
    pub fn on_grid(&self, xs: &[f64], ys: &[f64], reach: f64) -> Vec<Nearest> {
        let row = |&y: &f64| {
            let crossing = self.borders.iter().filter(|(a, b)| (a.y > y) != (b.y > y));
            let mut crossings: Vec<f64> =
                crossing.map(|(a, b)| a.lerp(*b, (y - a.y) / (b.y - a.y)).x).collect();
            crossings.sort_by(f64::total_cmp);
            let mut last: Option<(f64, Nearest)> = None;
            xs.iter().map(move |&x| {
                let point = DVec2::new(x, y);
                if let Some((_, known)) =
                    last.filter(|(from, it)| it.distance - (x - from).abs() > reach)
                {
                    return Nearest { distance: point.distance(known.at).max(reach), ..known };
                }
                let enclosed = crossings.partition_point(|&it| it < x) % 2 == 1;
                let mut nearest = self.nearest(point);
                nearest.distance *= if enclosed == self.encloses_solid { -1.0 } else { 1.0 };
                last = Some((x, nearest));
                nearest
            })
        };
        ys.par_iter().flat_map_iter(row).collect()
    }

    /// How far it is from a point to the next border in a direction of unit length.
    pub fn reach(&self, from: DVec2, direction: DVec2, least: f64) -> f64 {
        let hit = |&(a, b): &(DVec2, DVec2)| {
            let [near, far] = [a, b].map(|end| direction.perp_dot(end - from));
            ((near > 0.0) != (far > 0.0))
                .then(|| direction.dot(a.lerp(b, near / (near - far)) - from))
        };
        self.borders.iter().filter_map(hit).filter(|&it| it > least).fold(f64::INFINITY, f64::min)
    }
}
