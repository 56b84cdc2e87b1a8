//! The multiwavelets have the properties that define them.

use proptest::prelude::*;
use vekua::math::legendre::{gauss, orthonormal};
use vekua::stepper::basis::{self, ORDER, TwoScale, coarsen, mother, refine, shapes, wavelets};

/// Exact for polynomials on each quarter of `[0, end]`.
fn integral(end: f64, function: impl Fn(f64) -> f64) -> f64 {
    let breaks = [0.0, 0.25, 0.5, 0.75, 1.0].map(|it: f64| it.min(end));
    let part = |ends: &[f64]| {
        let length = ends[1] - ends[0];
        gauss(10)
            .iter()
            .map(|(s, weight)| length * weight * function(ends[0] + s * length))
            .sum::<f64>()
    };
    breaks.windows(2).map(part).sum()
}

fn on_cell(coefficients: &[f64; 6], s: f64, derivative: usize) -> f64 {
    coefficients.iter().zip(shapes(s, derivative)).map(|(a, b)| a * b).sum()
}

#[test]
fn polynomials_and_two_levels_of_wavelets_are_orthonormal() {
    let finer = |x: f64, shift: f64| wavelets(2.0 * x - shift).map(|it| it * 2f64.sqrt());
    let all =
        |x: f64| [orthonormal::<ORDER>(x), wavelets(x), finer(x, 0.0), finer(x, 1.0)].concat();
    for (a, b) in (0..256).map(|pair| (pair / 16, pair % 16)) {
        let product = integral(1.0, |x| all(x)[a] * all(x)[b]);
        assert!((product - f64::from(a == b)).abs() < 1e-12, "{a} and {b}: {product}");
    }
}

#[test]
fn wavelet_l_has_just_four_plus_l_vanishing_moments() {
    for l in 0..ORDER {
        let moment = |power: usize| integral(1.0, |x| wavelets(x)[l] * x.powi(power as i32));
        assert!((0..ORDER + l).all(|power| moment(power).abs() < 1e-13));
        assert!(moment(ORDER + l) > 1e-6);
    }
}

#[test]
fn twice_integrated_wavelets_are_the_step_between_levels_and_have_compact_support() {
    for l in 0..ORDER {
        for x in [0.1, 0.37, 0.5, 0.81, 1.0] {
            // The paper's Lemma 1.
            let twice = integral(x, |t| (x - t) * wavelets(t)[l]);
            assert!((mother(x)[l] - twice).abs() < 1e-13, "{l} at {x}");
        }
        assert!(mother(0.3)[l].abs() > 1e-5);
        for beyond in [1.0, 1.5, 4.0] {
            assert!(integral(1.0, |t| (beyond - t) * wavelets(t)[l]).abs() < 1e-13);
        }
    }
    assert_eq!([wavelets(-0.01), wavelets(1.01)], [[0.0; ORDER]; 2]);
}

#[test]
fn neighbouring_cells_share_value_and_slope_and_hold_constants() {
    for (derivative, end, own) in [(0, 0.0, 0), (1, 0.0, 1), (0, 1.0, 4), (1, 1.0, 5)] {
        assert_eq!(shapes(end, derivative), std::array::from_fn(|index| f64::from(index == own)));
    }
    assert!((basis::functions([0.3, 0.9].into(), [0, 0]).dot(&basis::one()) - 1.0).abs() < 1e-13);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]

    #[test]
    fn refining_keeps_the_function_and_coarsening_undoes_it(
        whole in prop::array::uniform6(-1.0..1.0f64),
        details in prop::array::uniform4(-1.0..1.0f64),
        x in 0.0..1.0f64,
    ) {
        let halves = refine(&whole, details);
        let half = usize::from(x >= 0.5);
        let added: f64 = details.iter().zip(mother(x)).map(|(a, b)| a * b).sum();
        prop_assert!((on_cell(&halves[half], 2.0 * x - half as f64, 0) - on_cell(&whole, x, 0) - added).abs() < 1e-10);
        let (back, back_details) = coarsen(&halves);
        let pairs = back.iter().zip(&whole).chain(back_details.iter().zip(&details));
        prop_assert!(pairs.into_iter().all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn the_two_scale_transform_keeps_energy(left in prop::array::uniform4(-1.0..1.0f64), right in prop::array::uniform4(-1.0..1.0f64)) {
        let energy = |both: [[f64; 4]; 2]| both.as_flattened().iter().map(|it| it * it).sum::<f64>();
        prop_assert!((energy(TwoScale::get().split(left, right)) - energy([left, right])).abs() < 1e-12);
    }

    #[test]
    fn detail_is_what_the_coarser_level_lacks(x in prop::array::uniform6(-1.0..1.0f64), y in prop::array::uniform6(-1.0..1.0f64)) {
        let cells = |details| {
            let (across, up) = (refine(&x, details), refine(&y, [0.0; 4]));
            std::array::from_fn(|cell| basis::product(across[cell % 2], up[cell / 2]))
        };
        prop_assert!(basis::detail(&cells([0.0; 4]), true)[0] < 1e-16);
        let expected = 4.0 * integral(1.0, |s| mother(s)[2].powi(2)) * integral(1.0, |s| on_cell(&y, s, 0).powi(2));
        prop_assert!((basis::detail(&cells([0.0, 0.0, 1.0, 0.0]), false)[0] / expected - 1.0).abs() < 1e-6);
    }
}
