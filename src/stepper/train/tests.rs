//! The gradients of whole networks, against finite differences of their losses.

use super::entry::Entry;
use super::lesson::{Drill, Lesson};
use super::objective::RESIDUAL_SHARE;
use super::options::Loss;
use crate::bench::relative_error;
use crate::gpu::{Gpu, Tuning};
use crate::ops::Gradient;
use crate::stepper::neural::layers::Layers;
use crate::stepper::neural::level::Network;
use crate::stepper::neural::spline::Spline;
use crate::stepper::{Pde, neural::Basis};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A lesson on random domains, for a network whose last layers are not zero.
struct Exam<'a> {
    lesson: Lesson<'a>,
    entries: Vec<Entry>,
    network: Network,
    weights: Vec<f32>,
    gradient: Gradient,
}

impl<'a> Exam<'a> {
    fn new(gpu: &'a Gpu, equation: Pde, drill: Drill) -> Self {
        let (layers, spline) = (Layers::new(32), Spline::new(Basis::Legendre, equation.order()));
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut weights = layers.initial(&mut random);
        weights.iter_mut().for_each(|weight| *weight += random.random_range(-0.01..0.01));
        let network = Network { layers, weights: gpu.upload(&weights) };
        let entry = |number| Entry::new(equation, &spline, [9, 7], 5, number);
        let entries = Vec::from_iter((0..drill.batch as u64).map(entry));
        let gradient = Gradient::new(gpu, weights.len(), 2);
        let lesson = Lesson::new(gpu, (&network, &spline), &entries[0], drill, &gradient).unwrap();
        lesson.objective.draw(gpu, &mut random);
        Self { lesson, entries, network, weights, gradient }
    }

    /// Takes a stage with these weights, which adds to the gradient, and gives the loss's totals.
    fn totals(&self, weights: &[f32]) -> Vec<[f32; 4]> {
        let Self { lesson: lesson @ Lesson { march, objective, .. }, entries, .. } = self;
        march.gpu.write(&self.network.weights, weights);
        lesson.enter(&Vec::from_iter(entries)).unwrap();
        march.set_times(&Vec::from_iter(entries.iter().map(|it| (&it.domain, 2.0))), true);
        march.set_mixings(entries.iter().flat_map(|it| it.domain.scheme.mixing(0)));
        let sums = objective.paper.as_ref().map_or(&objective.energy, |it| &it.sums);
        lesson.stage.fetch(&sums.totals).unwrap()
    }
}

fn check(gpu: &Gpu, equation: Pde, loss: Loss) {
    let exam = Exam::new(gpu, equation, Drill { batch: 3, passes: 1, loss, kept: 1 });
    let (Exam { weights, gradient, .. }, mut random) = (&exam, ChaCha8Rng::seed_from_u64(2));
    let sizes =
        exam.totals(weights).into_iter().map(|it| f64::from(it[0] + RESIDUAL_SHARE * it[2]));
    let (sizes, gradient) = (Vec::from_iter(sizes), gradient.download(gpu).unwrap());
    let value = |weights: &[f32]| -> f64 {
        let of_domain = |(total, size): ([f32; 4], &f64)| match loss {
            Loss::Energy => (f64::from(total[0]) / 2.0 - f64::from(total[1])) / size,
            Loss::Paper => f64::from(total[0]).ln() / 2.0,
        };
        exam.totals(weights).into_iter().zip(&sizes).filter(|it| *it.1 > 0.0).map(of_domain).sum()
    };
    for (name, layer) in exam.network.layers.named() {
        // Along a random part of the gradient, the loss changes by enough for f32 to tell.
        let mut direction = vec![0.0; weights.len()];
        for at in layer.offset..layer.offset + layer.length() {
            direction[at] = gradient[at] * random.random_range(-0.5..1.5);
        }
        let step = 0.004 / direction.iter().map(|it| it * it).sum::<f32>().sqrt();
        let moved = |by: f32| {
            value(&Vec::from_iter(weights.iter().zip(&direction).map(|(w, d)| w + by * d)))
        };
        let wanted = (moved(step) - moved(-step)) / f64::from(2.0 * step);
        let found: f32 = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
        let error = (f64::from(found) / wanted - 1.0).abs();
        assert!(error < 0.01, "{equation:?}, {loss:?}, {name}: {found} against {wanted}");
    }
}

#[test]
fn every_layer_has_the_gradient_of_each_loss() {
    let gpu = Gpu::new().unwrap();
    check(&gpu, Pde::Wave, Loss::Energy);
    check(&gpu, Pde::Heat, Loss::Paper);
    check(&gpu, Pde::Flow, Loss::Energy);
}

#[test]
fn passes_that_go_backward_together_or_in_teams_have_the_same_gradient() {
    let gpu = Gpu::new().unwrap();
    let in_teams = gpu.tuned(Tuning { busy_threads: 4096, team_lanes: 32, ..Tuning::HARDWARE });
    for (equation, loss) in
        [(Pde::Wave, Loss::Energy), (Pde::Heat, Loss::Paper), (Pde::Flow, Loss::Energy)]
    {
        // A pass's sheet of three such domains is no multiple of four positions.
        let gradient = |gpu: &Gpu, kept: usize| {
            let exam = Exam::new(gpu, equation, Drill { batch: 3, passes: 2, loss, kept });
            exam.totals(&exam.weights);
            Vec::from_iter(exam.gradient.download(gpu).unwrap().into_iter().map(f64::from))
        };
        let apart = gradient(&gpu, 1);
        for gpu in [&gpu, &in_teams] {
            let error = relative_error(&gradient(gpu, 2), &apart);
            assert!(error < 1e-3, "{equation:?}: {error}");
        }
    }
}
