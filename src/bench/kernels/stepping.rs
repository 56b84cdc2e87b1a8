//! The kernels of `simulate` and `train`.

use super::{Meter, Work, uniform};
use crate::Result;
use crate::bench::multiwavelet::flows::cylinder;
use crate::ops::{Convolution, Filter, Gradient, Resampling, Sheet};
use crate::stepper::basis::FUNCTIONS;
use crate::stepper::flow::Convection;
use crate::stepper::forms::Root;
use crate::stepper::mesh::Mesh;
use crate::stepper::neural::layers::{Layers, NODE};
use crate::stepper::neural::level::{Batches, Level};
use crate::stepper::neural::spline::{Basis, POINTS, Spline};
use crate::stepper::space::{Onto, Space};

const CELLS: [usize; 2] = [172, 32];
/// The paper's grid.
const SHEET: Sheet = Sheet { size: [200, 200], count: 1 };
/// The operations that take a cell to one derivative at its points, or back.
const SYNTHESIS: usize = 2 * 6 * POINTS * (6 + POINTS);

/// Those of a step of the Galerkin solver, round the DFG cylinder.
pub fn solver(meter: &mut Meter) -> Result<()> {
    let (gpu, scene) = (meter.gpu, cylinder(1.0, "end_time = 1")?);
    let mesh = Mesh::new(&scene, CELLS)?;
    let space = Space::new(gpu, &scene, &mesh);
    let roots = Vec::from_iter(space.cuts.iter().map(|cut| Root::of(&cut.mass())));
    let solver = space.factor(|shape| roots[shape].matrix(), false)?;
    let field = gpu.upload_tensor(&uniform(4 * mesh.sites));
    let (reading, count) = (space.reading(&field), mesh.elements.len());

    let operator = space.operator(roots.iter().map(Some), None)?;
    let work = Work {
        operations: count * 2 * FUNCTIONS * (FUNCTIONS + 1),
        numbers: count * 2 * FUNCTIONS,
    };
    meter.program("operator of the elements", work, |program| {
        operator.apply(program, 1.0, reading.clone(), Onto::Nothing, &solver.sums);
    })?;
    let work = Work { operations: count * 7 * SYNTHESIS, numbers: count * 3 * FUNCTIONS };
    meter.program("convection", work, |program| {
        Convection::new(&space, false).add(program, 1.0, &reading, &solver.sums);
    })?;
    let [applied, stored] = solver.dissection.blocks();
    let work = Work { operations: 32 * applied, numbers: 16 * stored + 2 * FUNCTIONS * count };
    meter.program("solve by nested dissection", work, |program| solver.dissection.solve(program))
}

/// Those of a network's pass, with its middle layer standing for all.
pub fn network(meter: &mut Meter) -> Result<()> {
    let (gpu, layers, places) = (meter.gpu, Layers::new(32), SHEET.places());
    let layer = Convolution { offset: 0, ..layers.fields[1] };
    let (weights, convolved) =
        (gpu.upload(&uniform(layer.length())), SHEET.tensor(gpu, layer.outputs));
    let picture = gpu.upload(uniform(SHEET.positions() * layer.inputs).as_chunks().0);
    let tensor = gpu.tensor_from(&picture);
    let (input, storing) = ((SHEET, &tensor), || Convolution::storing(&convolved));
    let work = Work {
        operations: 2 * places * layer.length(),
        numbers: places * (layer.inputs + layer.outputs),
    };
    meter.program("convolution", work, |program| {
        layer.forward(program, &weights, input, storing());
    })?;
    meter.program("its adjoint in the input", work, |program| {
        layer.backward(program, &weights, input, storing());
    })?;
    meter.program("its adjoint in the weights", work, |program| {
        layer.add_gradient(program, input, &convolved, &Gradient::new(gpu, layer.length(), 1));
    })?;

    let (spline, cells) = (Spline::new(Basis::Legendre, 0), SHEET.size.map(|nodes| nodes - 1));
    let level = Level::new(gpu, &spline, &layers, cells, Batches::ONE)?;
    let work = Work {
        operations: places * 6 * SYNTHESIS,
        numbers: places * (NODE + POINTS * POINTS + FUNCTIONS),
    };
    meter.program("slope of a stage's energy", work, |program| {
        level.share(program, &picture, None);
    })?;
    let (nodes, whitened) = (SHEET.zeros(gpu, NODE), SHEET.tensor(gpu, NODE));
    let whitening = Filter::new(gpu, SHEET, &cells.map(|it| spline.whitening(it)))?;
    let work = Work { operations: places * 6 * 8 * NODE, numbers: places * 3 * NODE };
    meter.program("whitening filter", work, |program| {
        whitening.after_scaling(program, [&tensor, &tensor, &whitened]);
    })?;
    let upsampling = Resampling::new(gpu, &cells.map(|it| spline.upsampling(it / 4, it)));
    let work = Work { operations: places * 4 * 8 * NODE, numbers: places * NODE * 17 / 16 };
    meter.program("upsampling", work, |program| upsampling.record(program, &picture, &nodes))
}
