//! The open part of a scene's domain, as polygons.

mod outline;
mod polygon;

pub use outline::outline;
pub use polygon::{Polygon, centroid, circle, distance, edges, encloses, signed_area};

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

/// The domain's sides come first among the boundaries: left, right, bottom and top.
pub const SIDES: usize = 4;
/// Vertices are rounded to this many steps along each side of the domain.
pub const LATTICE: f64 = (1u64 << 32) as f64;
/// A turn that is sharper than this, in radians, is a corner.
pub const CORNER_TURN: f64 = 0.5;

/// A solid, by the even-odd rule.
#[derive(Clone, Debug, Default)]
pub struct Solid {
    /// Its outlines, in fractions of the domain's sides.
    pub outlines: Vec<Polygon>,
    /// Whether it is everything outside them.
    pub outside: bool,
}

/// A closed border with the open domain on its left: each vertex, in fractions of the domain's
/// sides, and the boundary that the edge from it belongs to.
pub type Ring = Vec<(DVec2, usize)>;

type Contour = Vec<IntPoint<i64>>;

/// The borders of what the solids leave of the unit square.
pub fn rings(solids: &[Solid]) -> Vec<Ring> {
    let rounded = |polygon: &Polygon| -> Contour {
        let steps = polygon.iter().map(|point| (*point * LATTICE).round().as_i64vec2());
        steps.map(|point| IntPoint::new(point.x, point.y)).collect()
    };
    let square = [rounded(&vec![DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y])];
    let within_square = |solid: &Solid| {
        let rule = if solid.outside { OverlayRule::Difference } else { OverlayRule::Intersect };
        let outlines: Vec<Contour> = solid.outlines.iter().map(rounded).collect();
        combine(&square, &outlines, rule, FillRule::EvenOdd)
    };
    let solids: Vec<Vec<Contour>> = solids.iter().map(within_square).collect();
    let open = combine(&square, &solids.concat(), OverlayRule::Difference, FillRule::NonZero);

    let fractions = |contour: &Contour| -> Polygon {
        contour.iter().map(|point| DVec2::new(point.x as f64, point.y as f64) / LATTICE).collect()
    };
    let mut lines = Vec::new();
    for (boundary, contours) in (SIDES..).zip(&solids) {
        for polygon in contours.iter().map(fractions) {
            let line = |(a, b): (DVec2, DVec2)| Line::new(a.to_array(), b.to_array());
            lines.extend(edges(&polygon).map(|edge| GeomWithData::new(line(edge), boundary)));
        }
    }
    let lines = RTree::bulk_load(lines);
    let owner = |(a, b): (DVec2, DVec2)| {
        let middle = (a + b) / 2.0;
        let side = [middle.x == 0.0, middle.x == 1.0, middle.y == 0.0, middle.y == 1.0];
        let nearest = || lines.nearest_neighbor(middle.to_array()).map(|line| line.data);
        (a, side.iter().position(|&on| on).or_else(nearest).unwrap_or(0))
    };
    open.iter().map(|contour| edges(&fractions(contour)).map(owner).collect()).collect()
}

/// Keeps vertices on straight lines, since one boundary may end at them and another begin.
fn combine(a: &[Contour], b: &[Contour], rule: OverlayRule, fill: FillRule) -> Vec<Contour> {
    let options = IntOverlayOptions::keep_all_points();
    let mut overlay = Overlay::from_subj_and_clip_custom(a, b, options, Default::default());
    overlay.overlay(rule, fill).into_iter().flatten().collect()
}
