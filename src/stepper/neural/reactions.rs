//! What the solids do to a flow: the forces on them, and their share in the pressure.

use super::domain::{Domain, point_position};
use super::march::March;
use super::scheme::BACKWARD;
use super::spline::POINTS;
use crate::error::Result;
use crate::gpu::{Program, wgsl};
use crate::math::legendre::gauss;
use crate::ops::Vector;
use crate::stepper::basis::{self, Row};
use crate::stepper::geometry::SIDES;
use glam::DVec2;

pub struct Reactions<'a> {
    measuring: Program<'a>,
    /// See `shaders/neural/forces.wgsl`.
    quarters: Vector,
    /// For each obstacle and step, over the density.
    pub forces: Vec<Vec<DVec2>>,
    /// The greatest so far.
    pub speed: f64,
    /// For each frame: the cells that solids push in, with that push tested by their functions' slopes.
    pub pushes: Vec<Vec<(usize, Row)>>,
}

impl<'a> Reactions<'a> {
    pub fn new(march: &March<'a>, domain: &Domain) -> Self {
        let cells = march.unet.finest().cell_count();
        let (quarters, mut measuring) = (march.gpu.zeros(4 * cells), Program::new(march.gpu));
        measuring
            .list(wgsl!("neural/forces").with(march.reading()).bind("quarters", &quarters), cells);
        let forces = vec![Vec::new(); domain.scene.conditions.len() - SIDES];
        Self { measuring, quarters, forces, speed: 0.0, pushes: Vec::new() }
    }

    /// Takes the last step's.
    pub fn collect(&mut self, march: &March, domain: &Domain) -> Result<()> {
        let (mut sums, unit) = (vec![DVec2::ZERO; self.forces.len()], domain.unit());
        self.measuring.start()?;
        for quarter in march.gpu.download(&self.quarters)? {
            let [x, y, boundary, speed] = quarter.map(f64::from);
            self.speed = self.speed.max(speed / domain.scheme.given_weight);
            if let Some(sum) = sums.get_mut((boundary as usize).wrapping_sub(SIDES)) {
                *sum -= DVec2::new(x, y).perp();
            }
        }
        let scale = unit * unit * per_push(domain);
        self.forces.iter_mut().zip(sums).for_each(|(series, sum)| series.push(scale * sum));
        Ok(())
    }

    /// Keeps the solids' push on a frame, whose stream function `cell` gives in cells and steps.
    pub fn keep_push(
        &mut self,
        march: &March,
        domain: &Domain,
        cell: &dyn Fn(usize) -> Row,
    ) -> Result<()> {
        let occupancy = march.gpu.download(&march.unet.finest().occupancy)?;
        let (given, stretch) = (march.gpu.download(&march.given)?, domain.stretch());
        let rule: Vec<_> = (0..POINTS * POINTS)
            .map(|point| {
                let ((x, wide), (y, high)) =
                    (gauss(POINTS)[point % POINTS], gauss(POINTS)[point / POINTS]);
                let slope = |along| basis::functions(DVec2::new(x, y), along);
                (wide * high, slope([1, 0]) / stretch.x, slope([0, 1]) / stretch.y)
            })
            .collect();
        let ([columns, rows], mut pushes) = (domain.cells, Vec::new());
        let scale = domain.scheme.penalty * domain.unit() * per_push(domain);
        for index in 0..columns * rows {
            let place = |point: usize| {
                let corner = [index % columns, index / columns].map(|it| POINTS * it);
                point_position(
                    domain.cells,
                    [corner[0] + point % POINTS, corner[1] + point / POINTS],
                )
            };
            let solid = |point: usize| f64::from(occupancy.as_flattened()[place(point)]);
            if (0..rule.len()).all(|point| solid(point) == 0.0) {
                continue;
            }
            let (stream, mut push) = (cell(index), Row::zeros());
            for (point, (weight, along_x, along_y)) in rule.iter().enumerate() {
                let wanted =
                    |part: usize| f64::from(given[place(point) / 4 * 3 + part][place(point) % 4]);
                let lag =
                    DVec2::new(wanted(0) - along_x.dot(&stream), wanted(1) - along_y.dot(&stream));
                push += scale * weight * solid(point) * (lag.y * along_x - lag.x * along_y);
            }
            pushes.push((index, push));
        }
        self.pushes.push(pushes);
        Ok(())
    }
}

/// The acceleration that a stage's unit push stands for.
fn per_push(domain: &Domain) -> f64 {
    domain.unit() / domain.scheme.time_step.powi(2) / BACKWARD
}
