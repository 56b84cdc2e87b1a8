//! Where and when a scene's expressions are sampled before it runs.

use super::{Condition, Formula, Scene};
use crate::math::legendre::gauss;
use crate::stepper::geometry::{self, CORNER_TURN, Ring};
use glam::DVec2;

/// The pieces that a boundary as long as the domain is sampled in.
const PIECES: f64 = 1024.0;
/// The share of the flow that rounded numbers may leave unbalanced.
const IMBALANCE: f64 = 1e-3;
const GOLDEN: f64 = 0.618_033_988_749_895;

/// A point of a boundary with data.
pub struct WallPoint {
    pub at: DVec2,
    /// Outward, and as long as the point's share of the boundary.
    pub normal: DVec2,
    pub boundary: usize,
}

impl Scene {
    /// Points that are evenly spread over the domain, on no lattice that cells could share.
    pub(crate) fn spread_points(&self, count: usize) -> impl Iterator<Item = DVec2> + '_ {
        let shares = move |index: f64| DVec2::new(index / count as f64, (index * GOLDEN).fract());
        (0..count).map(move |index| shares(index as f64 + 0.5) * self.size)
    }

    /// Those of them that are open.
    pub(crate) fn open_points(&self, tries: usize) -> Vec<DVec2> {
        self.spread_points(tries).filter(|&point| self.is_open_at(point)).collect()
    }

    /// The start, the end and times between that no period divides; or only the start.
    pub(crate) fn sample_times(&self, formula: &Formula) -> Vec<f64> {
        let between = (1..30).map(|index| (f64::from(index) * GOLDEN).fract());
        let times = [0.0, 1.0].into_iter().chain(between).map(|share| share * self.end_time);
        times.take(if formula.varies_in_time() { usize::MAX } else { 1 }).collect()
    }

    /// A quadrature of the parts of a ring that have data.
    pub(crate) fn wall_points(&self, ring: &Ring) -> Vec<WallPoint> {
        let mut points = Vec::new();
        for (a, b, boundary) in
            self.edges(ring).filter(|it| !self.conditions[it.2].data().is_empty())
        {
            let pieces = (PIECES * ((b - a) / self.size).length()).ceil();
            for (piece, (s, weight)) in
                (0..pieces as usize).flat_map(|it| gauss(2).iter().map(move |rule| (it, rule)))
            {
                let (at, normal) =
                    (a.lerp(b, (piece as f64 + s) / pieces), (a - b).perp() * (weight / pieces));
                points.push(WallPoint { at, normal, boundary });
            }
        }
        points
    }

    /// The solids' corners that point into the open domain, in fractions of its sides.
    pub(crate) fn corners(&self) -> Vec<DVec2> {
        let mut corners = Vec::new();
        for ring in &self.rings {
            let sides: Vec<_> = self.edges(ring).map(|(a, b, _)| (a, b - a)).collect();
            let sharp = geometry::edges(&sides)
                .filter(|(before, after)| before.1.angle_to(after.1) < -CORNER_TURN);
            corners.extend(sharp.map(|(_, (corner, _))| corner / self.size));
        }
        corners
    }

    /// Whether some part of the open domain has no boundary that ties `u` down.
    pub(crate) fn floats(&self) -> bool {
        let ties = |&(_, boundary): &(DVec2, usize)| match self.conditions[boundary] {
            Condition::Cooling(rate, _) => rate * self.size.max_element() > 1e-3,
            ref other => matches!(other, Condition::Given(_)),
        };
        let (tied, loose): (Vec<&Ring>, Vec<&Ring>) =
            self.rings.iter().partition(|ring| ring.iter().any(ties));
        loose.into_iter().any(|ring| {
            let outline = self.edges(ring).map(|(a, b, _)| (a, b));
            let holds = |inner: &&Ring| geometry::encloses(outline.clone(), inner[0].0 * self.size);
            geometry::signed_area(outline.clone()) > 0.0 && !tied.iter().any(holds)
        })
    }

    pub(crate) fn has_outlet(&self, ring: &Ring) -> bool {
        ring.iter().any(|&(_, boundary)| matches!(self.conditions[boundary], Condition::Open))
    }

    /// A time at which the velocities given on a ring do not balance, and the boundary with the most flow.
    pub(crate) fn net_flow(&self, ring: &Ring) -> Option<(f64, usize)> {
        let points = self.wall_points(ring);
        let data = || self.conditions.iter().flat_map(Condition::data);
        let times = self.sample_times(data().find(|it| it.varies_in_time()).or(data().next())?);
        times.into_iter().find_map(|time| {
            let (mut flows, mut through, mut along) = (vec![0.0; self.conditions.len()], 0.0, 0.0);
            // A jump may lie anywhere between two points.
            let (mut doubt, mut before) = (0.0, None);
            for WallPoint { at, normal, boundary } in &points {
                let data = self.conditions[*boundary].data();
                let velocity = DVec2::new(data[0].at(*at, time), data[1].at(*at, time));
                flows[*boundary] += velocity.dot(*normal);
                through += velocity.dot(*normal).abs();
                along += velocity.perp_dot(*normal).abs();
                if let Some((_, earlier)) =
                    before.replace((boundary, velocity)).filter(|it| it.0 == boundary)
                {
                    doubt += 0.6 * (velocity - earlier).dot(*normal).abs();
                }
            }
            let most =
                (0..flows.len()).max_by(|&a, &b| flows[a].abs().total_cmp(&flows[b].abs()))?;
            let net: f64 = flows.iter().sum();
            (net.abs() > IMBALANCE * through + doubt + 1e-6 * along).then_some((time, most))
        })
    }
}
