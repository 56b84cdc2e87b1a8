//! The pressure, as the potential of what the other terms of the momentum equation leave over.

use super::body_force::BodyForce;
use super::convection::Convection;
use super::forms::{side_by_side, velocity, velocity_slope};
use crate::error::Result;
use crate::gpu::Program;
use crate::ops::{Batch, Job, OTHER, Stored};
use crate::stepper::basis::{self, Coefficients, Row, SITES, Square};
use crate::stepper::data::Clock;
use crate::stepper::forms::Cut;
use crate::stepper::mesh::Element;
use crate::stepper::run::Frame;
use crate::stepper::space::Space;
use nalgebra::DMatrix;
use rayon::prelude::*;

/// Replaces each frame's rate of change by its pressure over the density.
pub fn solve(space: &Space, viscosity: f64, frames: &mut [Frame]) -> Result<()> {
    let Space { gpu, scene, mesh, .. } = *space;
    let solver = space.factor(|shape| space.cuts[shape].gradient(), true)?;
    let (sums, shares) = (&solver.sums, &solver.dissection.shares);
    let matrices: Vec<_> =
        space.cuts.par_iter().map(|cut| on_walls(cut, viscosity, mesh.unit())).collect();
    let mut blocks = Vec::new();
    let stored: Vec<Stored> =
        matrices.iter().map(|matrix| Stored::of(&mut blocks, matrix)).collect();
    let job = |(element, shares): (&Element, &[u32])| {
        let slots = [OTHER, OTHER + mesh.sites as u32]
            .map(|first| element.sites.map(|site| first + site..first + site + 1));
        let matrix = stored[element.shape];
        let inputs = slots.into_iter().flatten().take(matrix.width).collect();
        Job { matrix, inputs, results: shares.iter().map(|&slot| (slot, 0..0)).collect() }
    };
    let jobs: Vec<Job> = mesh.elements.iter().zip(shares.chunks(SITES)).map(job).collect();

    let (fields, clock) =
        (gpu.zeros(2 * mesh.sites), Clock::new(gpu, scene.end_time / scene.stops() as f64));
    let mut program = Program::new(gpu);
    Batch::new(gpu, &gpu.table(&blocks)?, &jobs, false).record(
        &mut program,
        &sums.slots,
        Some(&fields),
    )?;
    Convection::new(space, true).add(&mut program, -1.0, &space.reading(&fields), sums)?;
    if let Some(force) = BodyForce::new(space, mesh.unit(), shares, true)? {
        force.record(&mut program, &clock.at(0.0), &sums.slots)?;
    }
    solver.dissection.solve(&mut program)?;

    let gauges: Vec<_> =
        space.cuts.iter().map(|cut| Gauge::both(cut, viscosity / mesh.unit())).collect();
    for (frame, index) in frames.iter_mut().zip(0u32..) {
        gpu.write(&clock.steps, &[index]);
        gpu.write(&fields, &frame.concat());
        program.run()?;
        let mut pressure = gpu.download_first(&sums.slots, mesh.sites)?;
        level(space, &gauges, &frame[0], &mut pressure);
        frame[1] = pressure;
    }
    Ok(())
}

/// The load of viscosity and of acceleration, from the stream function and its rate of change.
///
/// Both are curls, so tested with a gradient they leave only integrals along the boundary.
fn on_walls(cut: &Cut, viscosity: f64, unit: f64) -> DMatrix<f64> {
    if cut.walls.is_empty() {
        return DMatrix::zeros(0, 0);
    }
    let (mut viscous, mut inertial) = (Square::zeros(), Square::zeros());
    for point in cut.walls.iter().flat_map(|wall| &wall.points) {
        let vorticity = -cut.functions(point.at, [2, 0]) - cut.functions(point.at, [0, 2]);
        let along = cut.along(point.at, [0, 0], point.normal.perp());
        viscous.ger(point.weight * viscosity / unit, &along, &vorticity, 1.0);
        let outflow = velocity(cut, point.at, point.normal);
        inertial.ger(-point.weight * unit, &cut.functions(point.at, [0, 0]), &outflow, 1.0);
    }
    side_by_side([viscous, inertial])
}

/// An integral of the pressure less one of the stream function, and the measure of its domain.
struct Gauge {
    pressure: Row,
    stream: Row,
    measure: f64,
}

impl Gauge {
    /// The normal stress on an element's outlets, and the pressure over its area.
    fn both(cut: &Cut, viscosity: f64) -> [Self; 2] {
        let mut outlet = Self { pressure: Row::zeros(), stream: Row::zeros(), measure: 0.0 };
        let open = cut.open_walls();
        for point in open.flat_map(|wall| &wall.points) {
            outlet.pressure += point.weight * cut.functions(point.at, [0, 0]);
            outlet.stream += point.weight
                * viscosity
                * velocity_slope(cut, point.at, point.normal, point.normal);
            outlet.measure += point.weight;
        }
        let pressure = cut.mass() * basis::one();
        [outlet, Self { pressure, stream: Row::zeros(), measure: pressure.dot(&basis::one()) }]
    }
}

/// Shifts each body's pressure, so that its outlets bear no mean stress or else its mean is zero.
fn level(space: &Space, gauges: &[[Gauge; 2]], stream: &Coefficients, pressure: &mut Coefficients) {
    let mesh = space.mesh;
    let mut totals = vec![[[0.0; 2]; 2]; mesh.bodies];
    for element in &mesh.elements {
        let [own, flow] = [&*pressure, stream].map(|field| basis::gather(field, &element.sites));
        for (gauge, [sum, measure]) in gauges[element.shape].iter().zip(&mut totals[element.body]) {
            *sum += gauge.pressure.dot(&own) - gauge.stream.dot(&flow);
            *measure += gauge.measure;
        }
    }
    let (mut shifts, one) = (vec![0.0; mesh.sites], basis::one());
    for element in &mesh.elements {
        let [outlet, area] = totals[element.body];
        let [sum, measure] = if outlet[1] > 0.0 { outlet } else { area };
        for (&site, share) in element.sites.iter().zip(one.iter().step_by(4)) {
            shifts[site as usize] = share * sum / measure;
        }
    }
    pressure.iter_mut().zip(shifts).for_each(|(site, shift)| site[0] -= shift as f32);
}
