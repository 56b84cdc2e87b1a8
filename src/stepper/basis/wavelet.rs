//! Legendre multiwavelets, built from their definition (equations 16 and 17).

use crate::math::legendre::{gauss, orthonormal};
use nalgebra::{SMatrix, SVector};
use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

/// The polynomials in a cell, and the wavelets between two levels.
pub const ORDER: usize = 4;
const BOTH: usize = 2 * ORDER;

/// The orthogonal change from the polynomials on two halves to those on the whole, followed by the
/// wavelets.
pub struct TwoScale(SMatrix<f64, BOTH, BOTH>);

impl TwoScale {
    /// The one such matrix.
    ///
    /// Its rows are the first eight Legendre polynomials, projected on the halves and made
    /// orthonormal in turn. Wavelet `l` thus has `4 + l` vanishing moments, which fixes it.
    pub fn get() -> &'static Self {
        static MATRIX: LazyLock<TwoScale> = LazyLock::new(|| {
            let projected = |half: f64| {
                gauss(BOTH).iter().map(move |&(s, weight)| {
                    let x = (half + s) / 2.0;
                    weight / 2.0 * on_halves(x) * SVector::from(orthonormal::<BOTH>(x)).transpose()
                })
            };
            let moments: SMatrix<f64, BOTH, BOTH> = projected(0.0).chain(projected(1.0)).sum();
            // nalgebra's triangular factor has a positive diagonal, which settles the signs.
            TwoScale(moments.qr().q().transpose())
        });
        &MATRIX
    }

    /// The coefficients on the whole, and the details, of those on two halves.
    pub fn split(&self, left: [f64; ORDER], right: [f64; ORDER]) -> [[f64; ORDER]; 2] {
        halves(self.0 * SVector::from_iterator(left.into_iter().chain(right)))
    }

    /// The inverse of [`Self::split`].
    pub fn join(&self, whole: [f64; ORDER], details: [f64; ORDER]) -> [[f64; ORDER]; 2] {
        halves(self.0.tr_mul(&SVector::from_iterator(whole.into_iter().chain(details))))
    }
}

fn halves(both: SVector<f64, BOTH>) -> [[f64; ORDER]; 2] {
    [0, ORDER].map(|first| std::array::from_fn(|index| both[first + index]))
}

/// The orthonormal polynomials of the left half and of the right.
fn on_halves(x: f64) -> SVector<f64, BOTH> {
    let half = usize::from(x >= 0.5);
    let values = orthonormal::<ORDER>(2.0 * x - half as f64);
    let inside = |index: usize| index / ORDER == half && (0.0..=1.0).contains(&x);
    SVector::from_fn(|index, _| if inside(index) { SQRT_2 * values[index % ORDER] } else { 0.0 })
}

/// The four mother wavelets at `x`.
pub fn wavelets(x: f64) -> [f64; ORDER] {
    halves(TwoScale::get().0 * on_halves(x))[1]
}
