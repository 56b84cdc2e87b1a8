//! Convection, which is taken explicitly.

use crate::error::Result;
use crate::gpu::{Buffer, Kernel, Program, wgsl};
use crate::math::legendre::gauss;
use crate::stepper::space::{Space, Sums};

/// See `shaders/stepper/convection.wgsl`.
pub struct Convection {
    /// For the whole elements and for the others, with their number and the most strips of any.
    kernels: [(Kernel, usize, usize); 2],
    speeds: Buffer,
}

impl Convection {
    pub fn new(space: &Space, for_pressure: bool) -> Self {
        let Space { gpu, scene, mesh, .. } = *space;
        let (mut rules, mut spans) = (Vec::new(), Vec::new());
        for cut in &space.cuts {
            let first = rules.len();
            if cut.shape.is_whole() {
                rules.extend(gauss(8).iter().map(|&(y, height)| [y, 0.0, 1.0, height]));
            } else {
                rules.extend(cut.shape.strips().iter().map(|it| [it.y, it.from, it.to, it.height]));
            }
            let outlets = cut.open_walls();
            let first_outlet = rules.len();
            for point in outlets.flat_map(|wall| &wall.samples).filter(|point| point.weight > 1e-9)
            {
                let normal = point.weight * point.normal;
                rules.push([point.at.x, point.at.y, normal.x, normal.y]);
            }
            spans.push((
                cut.shape.is_whole() && rules.len() == first_outlet,
                [first, first_outlet, rules.len()],
            ));
        }
        let rules: Vec<_> = rules.iter().map(|rule| rule.map(|it| it as f32)).collect();
        let speeds = gpu.zeros(mesh.elements.len());
        // Without an inlet, flow enters by an open side on purpose.
        let has_inlet = scene.rings.iter().any(|ring| scene.net_flow(ring).is_some());
        let kernel = wgsl!("stepper/convection")
            .reads("rules", gpu.upload_tensor(&rules))
            .bind("speeds", &speeds)
            .set("per_x", mesh.stretch().y as f32)
            .set("per_y", mesh.stretch().x as f32)
            .set("for_pressure", usize::from(for_pressure))
            .set("slows_backflow", f32::from(has_inlet));
        let kernels = [true, false].map(|whole| {
            let spans = mesh.elements.iter().map(|element| spans[element.shape]).enumerate();
            let item = |(index, (_, [a, b, c])): (usize, (_, [usize; 3]))| {
                [index, a, b, c].map(|it| it as u32)
            };
            let items: Vec<_> = spans.filter(|(_, span)| span.0 == whole).map(item).collect();
            let strips = items.iter().map(|item| item[2] - item[1]).max().unwrap_or(0);
            let kernel = kernel.clone().constant("WHOLE", whole).bind("items", &gpu.upload(&items));
            (kernel, items.len(), strips as usize)
        });
        Self { kernels, speeds }
    }

    /// Records adding `scale` times the term, for the stream function that `reading` supplies.
    pub fn add(&self, program: &mut Program, scale: f64, reading: &Kernel, sums: &Sums) {
        for (kernel, elements, strips) in self.kernels.iter().filter(|it| it.1 > 0) {
            let kernel = kernel.clone().with(reading.clone()).with(sums.writing());
            program.teams(kernel.set("scale", scale as f32), *elements, *strips);
        }
    }

    /// The most cells that the flow crossed in unit time, times a cell's unit, when it last ran.
    pub fn speed(&self, space: &Space) -> Result<f64> {
        let speeds = space.gpu.download(&self.speeds)?;
        Ok(speeds.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0).into())
    }
}
