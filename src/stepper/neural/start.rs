//! The solver's initial fields, at the network's points.

use super::domain::{FELT, coordinates, unit};
use super::walls::{Nearest, Walls};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::stepper::flow;
use crate::stepper::mesh::Mesh;
use crate::stepper::sampler::Sampler;
use crate::stepper::scene::{Formula, Physics, Scene};
use crate::stepper::space::Space;
use glam::DVec2;
use rayon::prelude::*;

/// `u` and for waves `v`, or the velocity of Stokes flow, at each point, row after row.
///
/// Within a solid they are what its nearest wall is given.
pub fn values(gpu: &Gpu, scene: &Scene, cells: [usize; 2]) -> Result<Vec<DVec2>> {
    let scene = &scene.frozen()?;
    let [xs, ys] = coordinates(scene, cells);
    let points: Vec<DVec2> =
        ys.iter().flat_map(|&y| xs.iter().map(move |&x| DVec2::new(x, y))).collect();
    let open: Vec<DVec2> = if let Physics::Flow { viscosity, .. } = scene.physics {
        let mesh = Mesh::new(scene, cells)?;
        let stream = flow::stokes(&Space::new(gpu, scene, &mesh), viscosity)?;
        let jets = Sampler::new(gpu, &mesh, &points).jets(&stream)?;
        jets.iter().map(|jet| DVec2::new(jet[2].into(), (-jet[1]).into())).collect()
    } else {
        points.par_iter().map(|&point| Formula::parts_at(&scene.initial, point, 0.0)).collect()
    };
    let value = |(open, Nearest { distance, boundary, at }): (DVec2, Nearest)| {
        let given = || Formula::parts_at(scene.conditions[boundary].data(), at, 0.0);
        if distance < 0.0 || (scene.physics.is_flow() && open.is_nan()) { given() } else { open }
    };
    Ok(open
        .into_par_iter()
        .zip(Walls::of(scene).on_grid(&xs, &ys, FELT * unit(scene, cells)))
        .map(value)
        .collect())
}
