//! One scene on its way through time, under a network.

use super::bodies::Bodies;
use super::domain::{Domain, in_blocks};
use super::level::{Batches, Network, Problem};
use super::march::{Blocks, March};
use super::pace::{Pace, Stages};
use super::range::MAX_COURANT;
use super::reactions::Reactions;
use super::scheme::{BACKWARD, LASTING};
use super::spline::Spline;
use super::weights::Weights;
use crate::error::Result;
use crate::gpu::{Gpu, Kernel, Program, wgsl};
use crate::progress::Progress;
use crate::stepper::basis::{Coefficients, Row};
use crate::stepper::course::Stepper;
use crate::stepper::data::Formulas;
use crate::stepper::frames::Frame;
use crate::stepper::geometry::SIDES;
use crate::stepper::mesh::Mesh;
use crate::stepper::scene::{Condition, Formula, Physics, Scene};
use glam::DVec2;

/// The passes that fit the start, which has no guess.
const STARTING_PASSES: usize = 30;

pub struct Stepping<'a> {
    /// Without solids.
    mesh: &'a Mesh,
    domain: Domain,
    march: March<'a>,
    /// Finds the occupancy, the data and the gates.
    surveying: Program<'a>,
    stages: Stages<'a>,
    steps: usize,
    sides_vary: bool,

    /// For flow.
    pub reactions: Option<Reactions<'a>>,
}

impl<'a> Stepping<'a> {
    /// `start` is as [`super::start::values`] gives it.
    pub fn new(
        gpu: &'a Gpu,
        (scene, mesh): (&Scene, &'a Mesh),
        weights: &Weights,
        time_step: f64,
        start: &[DVec2],
    ) -> Result<Self> {
        let spline = Spline::new(weights.card.basis, weights.card.equation.order());
        let domain = Domain::new(scene, &spline, mesh.cells, time_step);
        let network =
            Network { layers: weights.layers(), weights: gpu.upload(&weights.parameters) };
        let march = March::new(
            gpu,
            (&network, &spline),
            &domain,
            Batches::ONE,
            Bodies::new(scene, domain.unit())?,
        )?;
        let (data, data_vary) = data(gpu, scene);
        let survey = |program: &mut Program| {
            march.survey(program, &data);
            march.unet.gate(program);
        };
        let (mut surveying, mut stage) = (Program::new(gpu), Program::new(gpu));
        survey(&mut surveying);
        if !scene.movers.is_empty() {
            survey(&mut stage);
        } else if data_vary {
            march.renew(&mut stage, &data);
        }
        march.guess(&mut stage);
        let is_flow = scene.physics.is_flow();
        let stages = Stages::new(
            &march,
            stage,
            weights.card.passes,
            Pace::new(is_flow, !scene.movers.is_empty()),
        );
        let reactions = is_flow.then(|| Reactions::new(&march, &domain));
        let sides_vary = domain.sides.vary_in_time(scene);
        let mut stepping =
            Self { mesh, domain, march, surveying, stages, steps: 0, sides_vary, reactions };
        stepping.march.enter(&[(&stepping.domain, &[])]);
        stepping.survey(0.0)?;
        let fields =
            if is_flow { stepping.start_flow(start)? } else { stepping.start_fields(start)? };
        stepping.march.set_fields(&fields);
        stepping.survey(0.0)?;
        Ok(stepping)
    }

    fn survey(&self, time: f64) -> Result<()> {
        self.march.set_times(&[(&self.domain, time)], true);
        self.surveying.run()
    }

    /// The field that is nearest to values at the points, as the energy that is posed measures it.
    fn fit(&self, parts: &[&dyn Fn(DVec2) -> f64], values: &[DVec2]) -> Result<Blocks> {
        let Self { march, domain, .. } = self;
        let part = |part: &&dyn Fn(DVec2) -> f64| {
            in_blocks(domain.cells, values.iter().map(|&it| part(it) as f32))
        };
        let parts: Vec<Vec<f32>> = parts.iter().map(part).collect();
        let quad = |at: usize| parts.iter().map(move |part| part.as_chunks().0[at]);
        march.gpu.write(&march.source, &Vec::from_iter((0..parts[0].len() / 4).flat_map(quad)));
        march.set_fields(&[vec![[0.0; 16]; march.unet.finest().nodes.grid_length()]]);
        march.set_mixings([domain.scheme.unmixed()]);
        let mut guess = Program::new(march.gpu);
        march.guess(&mut guess);
        guess.run()?;
        self.stages.pass.repeat(STARTING_PASSES, Progress::SILENT)?;
        Ok(march.fields(1)?.remove(0))
    }

    /// The L2 projections of waves or heat: stages of no length.
    fn start_fields(&self, start: &[DVec2]) -> Result<Vec<Blocks>> {
        let Self { march, domain, .. } = self;
        let Problem { stretch, held, .. } = domain.problem();
        let project = |held: [u32; SIDES], part: &dyn Fn(DVec2) -> f64| {
            march.unet.pose(march.gpu, &[Problem { stretch, held, ..Problem::default() }]);
            self.survey(0.0).and_then(|()| self.fit(&[part], start))
        };
        let rate = project([0; SIDES], &|it| it.y * domain.scheme.time_step)?;
        // A wave that did not meet its sides would start with a blow from them.
        let is_wave = matches!(domain.scheme.physics, Physics::Wave { .. });
        let fields = vec![project(if is_wave { held } else { [0; SIDES] }, &|it| it.x)?, rate];
        march.unet.pose(march.gpu, &[domain.problem()]);
        Ok(fields)
    }

    /// Stokes flow, with a past that its first rate of change leads back to.
    fn start_flow(&mut self, start: &[DVec2]) -> Result<Vec<Blocks>> {
        let (march, domain) = (&self.march, &self.domain);
        let weight = domain.scheme.given_weight;
        let now = self.fit(&[&|it| -weight * it.y, &|it| weight * it.x], start)?;
        // With a past that stood still, a step is a first-order one over part of its length.
        march.set_fields(&vec![now.clone(); LASTING]);
        self.survey(BACKWARD * domain.scheme.time_step)?;
        march.set_mixings(domain.scheme.mixing(0));
        self.stages.run(march)?;
        let next = march.fields(1)?.remove(0);
        let past = |age: usize| {
            let back = age as f64 / BACKWARD;
            combined(&[(1.0 + back, &now), (-back, &next)])
        };
        Ok(Vec::from_fn(LASTING, past))
    }

    fn cell(&self, blocks: &Blocks, index: usize) -> Row {
        let (nodes, [x, y]) = (self.march.unet.finest().nodes, self.mesh.elements[index].cell);
        self.march
            .spline
            .in_solver_basis(|right, up| blocks[nodes.position([x + right, y + up], 0)])
    }

    fn on_mesh(&self, terms: &[(f64, &Blocks)]) -> Coefficients {
        let (blocks, mut field) = (combined(terms), vec![[0.0; 4]; self.mesh.sites]);
        for (index, element) in self.mesh.elements.iter().enumerate() {
            let cell = self.cell(&blocks, index).cast::<f32>();
            let sites = element.sites.iter().zip(cell.as_slice().as_chunks().0);
            sites.for_each(|(&site, values)| field[site as usize] = *values);
        }
        field
    }
}

impl Stepper for Stepping<'_> {
    fn advance(&mut self, steps: usize, progress: Progress) -> Result<bool> {
        for done in 1..=steps {
            let Self { march, domain, stages, .. } = self;
            march.step(&[(domain, self.steps)], 1, self.sides_vary, &mut || stages.run(march))?;
            self.steps += 1;
            if let Some(reactions) = &mut self.reactions {
                reactions.collect(&self.march, &self.domain)?;
                if reactions.speed * self.domain.scheme.given_weight > MAX_COURANT {
                    return Ok(false);
                }
            }
            if self.stages.diverged {
                return Ok(false);
            }
            progress.report(done as f64 / steps as f64);
        }
        Ok(true)
    }

    /// `u`; `u` and `v`; or the stream function and its rate of change.
    fn frame(&mut self) -> Result<Frame> {
        let (fields, scheme) = (self.march.fields(LASTING)?, self.domain.scheme);
        let [first, second, third] = [0, 1, 2].map(|slot| &fields[slot]);
        let (size, rate) = (scheme.given_weight.recip(), scheme.time_step.recip());
        let mut frame = vec![self.on_mesh(&[(size, first)])];
        if let Physics::Wave { .. } = scheme.physics {
            frame.push(self.on_mesh(&[(rate, second)]));
        } else if let Some(mut reactions) = self.reactions.take() {
            let rate = size * rate;
            frame.push(self.on_mesh(&[
                (1.5 * rate, first),
                (-2.0 * rate, second),
                (0.5 * rate, third),
            ]));
            reactions.keep_push(&self.march, &self.domain, &|index| self.cell(first, index))?;
            self.reactions = Some(reactions);
        }
        Ok(frame)
    }
}

fn combined(terms: &[(f64, &Blocks)]) -> Blocks {
    let sum = |node: usize, entry: usize| {
        terms.iter().map(|(weight, blocks)| weight * f64::from(blocks[node][entry])).sum::<f64>()
    };
    (0..terms[0].1.len()).map(|node| std::array::from_fn(|entry| sum(node, entry) as f32)).collect()
}

/// The part that defines `datum` for the source and the obstacles, and whether it changes with time.
fn data<'s>(gpu: &Gpu, scene: &'s Scene) -> (Kernel, bool) {
    let (mut formulas, parts) = (Formulas::default(), 1 + usize::from(scene.physics.is_flow()));
    let of_solid = |(boundary, condition): (usize, &'s Condition)| {
        if boundary < SIDES { &[] } else { condition.data() }
    };
    let lists =
        [&scene.source[..]].into_iter().chain(scene.conditions.iter().enumerate().map(of_solid));
    let each = lists.flat_map(|list: &[Formula]| (0..parts).map(|part| list.get(part)));
    let numbers: Vec<u32> =
        each.map(|it| it.map_or(u32::MAX, |it| formulas.number(it) as u32)).collect();
    let kernel = wgsl!("neural/scene_data")
        .with(formulas.compiled())
        .bind("formulas", &gpu.upload(&numbers));
    (kernel, formulas.vary_in_time())
}
