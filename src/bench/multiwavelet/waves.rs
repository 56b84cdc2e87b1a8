//! Standing waves, after ten periods. The error counts `u` and `v`, so that a lag shows in full.

use super::{run_once, true_error};
use crate::{Gpu, Result, Scene, Simulation};
use image::{GrayImage, Luma};
use std::f64::consts::{PI, SQRT_2, TAU};

/// The disc lies off the cells' lattice. Its mode is the fifth round one.
pub(super) const CENTRE: [f64; 2] = [0.5031, 0.4913];
pub(super) const RADIUS: f64 = 0.4371;
pub(super) const WAVENUMBER: f64 = 14.930_917_708_487_787 / RADIUS;
pub(super) const PERIODS: f64 = 10.0;

/// A wave of this shape and frequency in the unit square.
fn standing(shape: &str, frequency: f64, periods: f64, cells: usize, steps: usize) -> String {
    let end = periods * TAU / frequency;
    format!(
        "equation = 'wave'\nsize = [1, 1]\nend_time = {end}\ncells = [{cells}, {cells}]\n\
         time_step = {}\nmaterial.speed = 1\ninitial.u = '{shape}'\noutput.frames = 1\n",
        end / steps as f64
    )
}

fn error(gpu: &Gpu, run: &Simulation, shape: &str, frequency: f64) -> Result<f64> {
    true_error(gpu, run, [1], &[("u", shape, 1.0), ("v", "0", frequency.recip())])
}

fn box_error(gpu: &Gpu, waves: usize, periods: f64, cells: usize, steps: usize) -> Result<f64> {
    let (shape, frequency) =
        (format!("sin({0}*pi*x)*sin({0}*pi*y)", 2 * waves), 2.0 * waves as f64 * PI * SQRT_2);
    let run = run_once(gpu, &Scene::parse(&standing(&shape, frequency, periods, cells, steps))?)?;
    error(gpu, &run, &shape, frequency)
}

/// Four wavelengths along each side of a box.
pub fn in_box(gpu: &Gpu, cells: usize, steps: usize) -> Result<f64> {
    box_error(gpu, 4, PERIODS, cells, steps)
}

/// The error after one period of short steps, by the cells to a wavelength. Rounding in f32
/// takes over beyond five.
pub fn convergence(gpu: &Gpu) -> Result<Vec<[f64; 2]>> {
    [4, 5, 6, 7, 8, 10]
        .into_iter()
        .map(|cells| Ok([cells as f64 / 2.0, box_error(gpu, 2, 1.0, cells, 100)?]))
        .collect()
}

/// The slope of a least-squares line through the logarithms.
pub fn order(convergence: &[[f64; 2]]) -> f64 {
    let mean =
        convergence.iter().map(|[cells, _]| cells.ln()).sum::<f64>() / convergence.len() as f64;
    let moment =
        |axis: usize| convergence.iter().map(|it| (it[0].ln() - mean) * it[axis].ln()).sum::<f64>();
    -moment(1) / moment(0)
}

fn disc_shape() -> String {
    format!("j0({WAVENUMBER}*sqrt((x-{})^2+(y-{})^2))", CENTRE[0], CENTRE[1])
}

/// With `pixels`, the disc is a black and white picture of that size.
pub(super) fn disc(
    gpu: &Gpu,
    cells: usize,
    steps: usize,
    pixels: Option<u32>,
) -> Result<Simulation> {
    let solid = pixels
        .map_or(format!("circle = {{ center = {CENTRE:?}, radius = {RADIUS} }}"), |_| {
            "image = 'disc'".into()
        });
    let text = standing(&disc_shape(), WAVENUMBER, PERIODS, cells, steps)
        + "[[obstacle]]\noutside = true\n"
        + &solid;
    let side = pixels.unwrap_or(1);
    let shade = |column: u32, row: u32| {
        let [x, y] =
            [column, side - 1 - row].map(|index| (f64::from(index) + 0.5) / f64::from(side));
        Luma([if (x - CENTRE[0]).hypot(y - CENTRE[1]) < RADIUS { 0 } else { u8::MAX }])
    };
    run_once(gpu, &Scene::parse_with(&text, &|_| Ok(GrayImage::from_fn(side, side, shade)))?)
}

pub(super) fn disc_error(gpu: &Gpu, run: &Simulation) -> Result<f64> {
    error(gpu, run, &disc_shape(), WAVENUMBER)
}

/// The disc in the unit square, which 22 cells divide into four a wavelength.
pub fn in_disc(gpu: &Gpu, cells: usize, steps: usize, pixels: Option<u32>) -> Result<f64> {
    disc_error(gpu, &disc(gpu, cells, steps, pixels)?)
}
