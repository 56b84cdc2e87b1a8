//! The keys of an obstacle.

use super::entry::{Entry, Section};
use super::{Formula, Mover};
use crate::error::Result;
use crate::stepper::geometry::{self, Polygon, Solid};
use glam::DVec2;
use image::GrayImage;

const SHAPES: [&str; 4] = ["circle", "rectangle", "polygon", "image"];
const MAX_VERTICES: usize = 100_000;
/// How far a shape may reach, and how thin it may be, in sides of the domain.
const MAX_REACH: f64 = 1e6;
const MIN_EXTENT: f64 = 1e-8;
/// The edges of a large circle along the domain's longer side.
const CIRCLE_EDGES: f64 = 512.0;

/// The solid, and its motion and its boundary if it has them.
pub(super) fn read<'a>(
    entry: &Entry<'a>,
    obstacle: usize,
    size: DVec2,
    images: &dyn Fn(&str) -> Result<GrayImage>,
) -> Result<(Solid, Option<Mover>, Option<Entry<'a>>)> {
    let keys = entry.section(&[SHAPES, ["outside", "boundary", "shift", "angle"]].concat())?;
    let given: Vec<_> = SHAPES.iter().filter_map(|&name| Some((name, keys.get(name)?))).collect();
    let [(kind, shape)] = &given[..] else {
        return entry.fail(format!("give exactly one of {}", SHAPES.join(", ")));
    };
    let mut outlines = match *kind {
        "circle" => {
            let circle = shape.section(&["center", "radius"])?;
            let (centre, radius) =
                (circle.need("center")?.point()?, circle.need("radius")?.positive()?);
            vec![geometry::circle(centre, radius, size.max_element() / CIRCLE_EDGES)]
        }
        "rectangle" => {
            let corners = shape.section(&["min", "max"])?;
            let (low, high) = (corners.need("min")?.point()?, corners.need("max")?.point()?);
            if !low.cmplt(high).all() {
                return shape.fail("min must be less than max along both axes; swap or part them");
            }
            vec![vec![low, low.with_x(high.x), high, low.with_y(high.y)]]
        }
        "polygon" => {
            vec![shape.list(MAX_VERTICES)?.iter().map(Entry::point).collect::<Result<_>>()?]
        }
        _ => {
            let traced = images(shape.text()?).and_then(|picture| geometry::outline(&picture));
            let scaled = |outline: Polygon| outline.into_iter().map(|at| at * size).collect();
            traced.or_else(|error| shape.fail(error))?.into_iter().map(scaled).collect()
        }
    };
    let area = |outline: &Polygon| geometry::signed_area(geometry::edges(outline)).abs();
    let length =
        |outline: &Polygon| geometry::edges(outline).map(|(a, b)| a.distance(b)).sum::<f64>();
    if outlines.is_empty() {
        return shape.fail("nothing in it is dark; draw the solid dark on white or transparent");
    } else if outlines
        .iter()
        .all(|it| area(it) <= MIN_EXTENT * size.max_element() * length(it) / 2.0)
    {
        return shape.fail("it encloses no area; give it a thickness, with its corners in order");
    }
    let mover = place(&keys, obstacle, &mut outlines)?;
    outlines.iter_mut().flatten().for_each(|vertex| *vertex /= size);
    if !outlines.iter().flatten().all(|vertex| vertex.abs().cmple(DVec2::splat(MAX_REACH)).all()) {
        return shape
            .fail(format!("it reaches past the limit of {MAX_REACH} times the domain; shrink it"));
    }
    let outside = keys.read("outside", Entry::flag)?.unwrap_or(false);
    Ok((Solid { outlines, outside }, mover, keys.get("boundary")))
}

/// Turns the outlines about their centre and shifts them, or else gives the motion that will.
fn place(keys: &Section, obstacle: usize, outlines: &mut [Polygon]) -> Result<Option<Mover>> {
    let of_time = |entry: &Entry| match entry.formula()? {
        formula if formula.varies_in_space() => {
            entry.fail("a solid moves as a whole; use t alone, without x and y")
        }
        formula if formula.varies_in_time() => Ok(formula),
        formula => entry.number().map(|_| formula),
    };
    let (shift, angle) =
        (keys.read("shift", |entry| entry.pair(of_time))?, keys.read("angle", of_time)?);
    let zero = || Formula { key: String::new(), expression: 0.0.into() };
    let mover = Mover {
        obstacle,
        // An outline that crosses itself may have no centre, and needs none to be shifted.
        centre: if angle.is_some() { geometry::centroid(outlines) } else { DVec2::ZERO },
        shift: shift.unwrap_or_else(|| [zero(), zero()]),
        angle: angle.unwrap_or_else(zero),
    };
    if mover.formulas().any(Formula::varies_in_time) {
        return Ok(Some(mover));
    }
    let pose = mover.pose(0.0);
    outlines.iter_mut().flatten().for_each(|vertex| *vertex = pose.transform_point2(*vertex));
    Ok(None)
}
