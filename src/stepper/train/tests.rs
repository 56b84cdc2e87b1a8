//! The gradients of whole networks, against finite differences of their losses.

use super::lesson::{Drill, Lesson};
use super::objective::RESIDUAL_SHARE;
use super::options::Loss;
use super::pool::Entry;
use crate::gpu::{Gpu, Tuning};
use crate::ops::Gradient;
use crate::stepper::neural::layers::Layers;
use crate::stepper::neural::level::Network;
use crate::stepper::neural::spline::Spline;
use crate::stepper::{Pde, neural::Basis};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn check(gpu: &Gpu, equation: Pde, basis: Basis, loss: Loss) {
    let (layers, spline) = (Layers::new(32), Spline::new(basis, equation.order()));
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut weights = layers.initial(&mut random);
    weights.iter_mut().for_each(|weight| *weight += random.random_range(-0.01..0.01));
    let network = Network { layers, weights: gpu.upload(&weights) };
    let entries =
        Vec::from_iter((0..3).map(|number| Entry::new(equation, &spline, [9, 7], 5, number)));
    let (drill, gradient) =
        (Drill { batch: 3, passes: 1, loss }, Gradient::new(gpu, weights.len(), 2));
    let lesson = Lesson::new(gpu, (&network, &spline), &entries[0], drill, &gradient).unwrap();
    lesson.objective.draw(gpu, &mut random);
    let totals = |weights: &[f32]| {
        gpu.write(&network.weights, weights);
        lesson.enter(&Vec::from_iter(&entries)).unwrap();
        lesson.march.set_times(&Vec::from_iter(entries.iter().map(|it| (&it.domain, 2.0))), true);
        lesson.march.set_mixings(entries.iter().flat_map(|it| it.domain.scheme.mixing(0)));
        lesson.stage.run().unwrap();
        let paper = lesson.objective.paper.as_ref().map(|it| &it.totals);
        gpu.download(paper.unwrap_or(&lesson.objective.totals)).unwrap()
    };
    let sizes = totals(&weights).into_iter().map(|it| f64::from(it[0] + RESIDUAL_SHARE * it[2]));
    let (sizes, gradient) = (Vec::from_iter(sizes), gradient.download(gpu).unwrap());
    let value = |weights: &[f32]| -> f64 {
        let of_domain = |(total, size): ([f32; 4], &f64)| match loss {
            Loss::Energy => (f64::from(total[0]) / 2.0 - f64::from(total[1])) / size,
            Loss::Paper => f64::from(total[0]).ln() / 2.0,
        };
        totals(weights).into_iter().zip(&sizes).filter(|it| *it.1 > 0.0).map(of_domain).sum()
    };
    for (name, layer) in layers.named() {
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
        assert!(
            error < 0.01,
            "{equation:?}, {basis:?}, {loss:?}, {name}: {found} against {wanted}"
        );
    }
}

#[test]
fn every_layer_has_the_gradient_of_each_loss() {
    let gpu = Gpu::new().unwrap();
    check(&gpu, Pde::Wave, Basis::Legendre, Loss::Energy);
    check(&gpu, Pde::Heat, Basis::Legendre, Loss::Paper);
    check(&gpu, Pde::Flow, Basis::Legendre, Loss::Energy);
}

/// The gradient of one stage of these domains, in two passes.
fn gradient(gpu: &Gpu, equation: Pde, entries: &[&Entry]) -> Vec<f64> {
    let (layers, spline) = (Layers::new(32), Spline::new(Basis::Legendre, equation.order()));
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut weights = layers.initial(&mut random);
    weights.iter_mut().for_each(|weight| *weight += random.random_range(-0.01..0.01));
    let (network, gradient) =
        (Network { layers, weights: gpu.upload(&weights) }, Gradient::new(gpu, weights.len(), 2));
    let drill = Drill { batch: entries.len(), passes: 2, loss: Loss::Energy };
    let lesson = Lesson::new(gpu, (&network, &spline), entries[0], drill, &gradient).unwrap();
    assert_eq!(lesson.march.unet.finest().kept > 1, entries.len() == 4);
    lesson.enter(entries).unwrap();
    lesson.march.set_times(&Vec::from_iter(entries.iter().map(|it| (&it.domain, 2.0))), true);
    lesson.march.set_mixings(entries.iter().flat_map(|it| it.domain.scheme.mixing(0)));
    lesson.stage.run().unwrap();
    gradient.download(gpu).unwrap().into_iter().map(f64::from).collect()
}

#[test]
fn passes_that_go_backward_together_or_in_teams_have_the_same_gradient() {
    let gpu = Gpu::new().unwrap();
    let in_teams = gpu.tuned(Tuning { busy_threads: 4096, team_lanes: 32, ..Tuning::HARDWARE });
    for equation in [Pde::Wave, Pde::Flow] {
        let spline = Spline::new(Basis::Legendre, equation.order());
        let entries = [0, 1, 2, 3].map(|number| Entry::new(equation, &spline, [9, 7], 5, number));
        let entries = entries.each_ref();
        let [first, rest] = [&entries[..1], &entries[1..]].map(|it| gradient(&gpu, equation, it));
        let apart = Vec::from_iter(first.iter().zip(rest).map(|(a, b)| a + b));
        for gpu in [&gpu, &in_teams] {
            let together = gradient(gpu, equation, &entries);
            let size =
                |of: &dyn Fn(usize) -> f64| (0..apart.len()).map(|it| of(it).powi(2)).sum::<f64>();
            let error = (size(&|it| together[it] - apart[it]) / size(&|it| apart[it])).sqrt();
            assert!(error < 1e-3, "{equation:?}: {error}");
        }
    }
}
