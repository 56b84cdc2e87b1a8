//! The state that heat and waves start from.

use crate::error::Result;
use crate::gpu::Program;
use crate::stepper::data::{Clock, Projection};
use crate::stepper::forms::Root;
use crate::stepper::frames::Frame;
use crate::stepper::scene::Formula;
use crate::stepper::space::{Onto, Operator, Space};

/// The initial fields' L2 projections on the basis. `mass` is the operator of `roots`.
pub fn project(space: &Space, roots: &[Root], mass: &Operator, clock: &Clock) -> Result<Frame> {
    let (gpu, formulas, sites) = (space.gpu, &space.scene.initial, space.mesh.sites);
    let mut fields = vec![vec![[0.0; 4]; sites]; formulas.len()];
    if formulas.iter().all(Formula::is_zero) {
        return Ok(fields);
    }
    let solver = space.factor(|shape| roots[shape].matrix(), false)?;
    let (projection, sums) = (Projection::new(space, formulas, true)?, &solver.sums);
    let mut program = Program::new(gpu);
    projection.record(&mut program, &clock.at(0.0));
    for (part, field) in fields.iter_mut().enumerate().filter(|it| !formulas[it.0].is_zero()) {
        // The second round removes the first one's rounding.
        for _ in 0..2 {
            let (wanted, so_far) = (projection.reading(space, part), gpu.upload(field));
            mass.apply(&mut program, 1.0, wanted, Onto::Nothing, sums);
            mass.apply(&mut program, -1.0, space.reading(&so_far), Onto::Sums, sums);
            solver.dissection.solve(&mut program);
            let change = std::mem::replace(&mut program, Program::new(gpu))
                .fetch(&sums.slots.part(0..sites))?;
            let pairs = field.as_flattened_mut().iter_mut().zip(change.as_flattened());
            pairs.for_each(|(coefficient, change)| *coefficient += change);
        }
    }
    Ok(fields)
}
