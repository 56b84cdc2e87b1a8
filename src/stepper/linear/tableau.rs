//! Hairer and Wanner's L-stable Runge-Kutta method of order four, whose stages share one matrix.
//!
//! It damps what cut cells cannot resolve.

use nalgebra::Matrix5;

pub const STAGES: usize = 5;
pub const DIAGONAL: f64 = 0.25;
#[rustfmt::skip]
pub const TABLEAU: Matrix5<f64> = Matrix5::new(
    DIAGONAL,       0.0,             0.0,          0.0,          0.0,
    0.5,            DIAGONAL,        0.0,          0.0,          0.0,
    17.0 / 50.0,    -1.0 / 25.0,     DIAGONAL,     0.0,          0.0,
    371.0 / 1360.0, -137.0 / 2720.0, 15.0 / 544.0, DIAGONAL,     0.0,
    25.0 / 24.0,    -49.0 / 48.0,    125.0 / 16.0, -85.0 / 12.0, DIAGONAL,
);

/// How far into the step a stage is.
pub fn fraction(stage: usize) -> f64 {
    TABLEAU.row(stage).sum()
}

/// The table of `shaders/stepper/stage.wgsl`. The last stage's row is also the step's.
pub fn weights(stage: usize) -> Vec<[f32; 4]> {
    let next = (stage + 1).min(STAGES - 1);
    let of_stage =
        |of: usize| std::array::from_fn(|field| TABLEAU.pow(field as u32 + 1)[(next, of)] as f32);
    let carries = [next, 0]
        .map(|row| std::array::from_fn(|apart| TABLEAU.pow(apart as u32).row(row).sum() as f32));
    (0..STAGES).map(of_stage).chain(carries).collect()
}
