//! Long runs among random solids, with slivers, specks, pockets and walls thinner than a cell.

use super::run_once;
use crate::{Gpu, Result, Scene};
use glam::DVec2;
use image::{GrayImage, Luma};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use std::f64::consts::TAU;

/// The least steps of a run.
pub const STEPS: usize = 2000;

/// The high ground of a random field, and some specks.
pub fn mask(random: &mut ChaCha8Rng) -> GrayImage {
    let (side, reach) = (random.random_range(24..160), random.random_range(8.0..40.0));
    let mut wave = |_| {
        (
            DVec2::from_angle(random.random_range(0.0..TAU))
                * random.random_range(0.3..1.0)
                * reach,
            random.random_range(0.0..TAU),
        )
    };
    let waves: [(DVec2, f64); 8] = std::array::from_fn(&mut wave);
    let level = random.random_range(0.5..2.5);
    GrayImage::from_fn(side, side, |x, y| {
        let at = DVec2::new(x.into(), y.into()) / f64::from(side);
        let height: f64 = waves.iter().map(|(vector, phase)| (vector.dot(at) + phase).sin()).sum();
        Luma([if (height > level) != random.random_bool(0.002) { 0 } else { u8::MAX }])
    })
}

/// The largest root mean square of a run's field, over a bound that the equation's energy gives.
pub fn growth(gpu: &Gpu, equation: &str, seed: u64) -> Result<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (picture, cells) = (mask(&mut random), [0; 2].map(|_| random.random_range(6..16)));
    let linear = |material: &str| {
        let solid = if seed.is_multiple_of(2) { "wall" } else { "insulated" };
        (format!("material.{material}\ninitial.u = '1+sin(9*x+7*y^2)'"), solid)
    };
    let (keys, solid) = match equation {
        "wave" => linear("speed = 2"),
        "heat" => linear(["diffusivity = 0.001", "diffusivity = 1"][seed as usize / 2 % 2]),
        _ => {
            let viscosity = ["0.01", "0.001", "0.0002"][seed as usize % 3];
            (format!("material.viscosity = {viscosity}\nboundary.top.velocity = [1, 0]"), "wall")
        }
    };
    let text = format!(
        "equation = '{equation}'\nsize = [1, 1]\nend_time = 20\ntime_step = {}\ncells = {cells:?}\n\
         output.frames = 20\n{keys}\n[[obstacle]]\nimage = 'mask'\nboundary = '{solid}'",
        20.0 / STEPS as f64
    );
    let scene = Scene::parse_with(&text, &|_| Ok(picture.clone()))?;
    let (run, points) =
        (run_once(gpu, &scene)?, Vec::from_iter(scene.spread_points(20_000).map(<[f64; 2]>::from)));
    let (probe, quantity) =
        (run.frames().at(gpu, &points)?, if equation == "flow" { "speed" } else { "u" });
    let norm = |frame| -> Result<f64> {
        let open: Vec<f64> = probe
            .read(frame, quantity)?
            .into_iter()
            .filter(|it| !it.is_nan())
            .map(f64::from)
            .collect();
        Ok((open.iter().map(|it| it * it).sum::<f64>() / open.len() as f64).sqrt())
    };
    // No fluid outruns the lid on average. A wave from rest, and heat, stay below their start, as far as
    // the points can tell.
    let bound = if equation == "flow" { 1.0 } else { 1.01 * norm(0)? };
    (1..=20).try_fold(0.0, |worst: f64, frame| Ok(worst.max(norm(frame)? / bound)))
}
