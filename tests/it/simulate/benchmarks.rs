//! The figures that `vekua bench multiwavelet` prints meet their targets.

use crate::support::gpu;
use vekua::bench::multiwavelet::{example_3, example_4, flows, masks, waves};

#[track_caller]
fn assert_within<const N: usize>(errors: [f64; N], limits: [f64; N]) {
    assert!(errors.iter().zip(limits).all(|(error, limit)| error.abs() <= limit), "{errors:?}");
}

#[test]
fn standing_waves_converge_at_sixth_order_in_a_box_and_a_disc() {
    let order = waves::order(&waves::convergence(gpu()).unwrap());
    assert!(order >= 5.5, "{order}");
    let in_disc = |pixels| waves::in_disc(gpu(), 22, 320, pixels).unwrap();
    assert_within(
        [waves::in_box(gpu(), 16, 320).unwrap(), in_disc(None), in_disc(Some(256))],
        [2e-4, 2e-3, 3e-2],
    );
}

#[test]
fn the_papers_heat_examples_are_right_relative_to_their_size() {
    assert_within([example_3(gpu()).unwrap(), example_4(gpu()).unwrap()], [1e-4, 1e-5]);
}

#[test]
fn the_cylinder_at_re_20() {
    assert_within(flows::steady_cylinder(gpu()).unwrap(), [1e-3, 3e-2, 1e-2]);
}

#[test]
fn the_cylinder_at_re_100() {
    assert_within(
        flows::shedding_errors(&flows::shedding_cylinder(gpu(), Some([86, 16]), false).unwrap()),
        [0.015; 3],
    );
}

#[test]
fn the_cavity_at_re_100() {
    assert_within([flows::cavity(gpu()).unwrap()], [0.015]);
}

#[test]
fn random_masks_stay_bounded() {
    for (equation, seed) in
        ["wave", "heat", "flow"].into_iter().flat_map(|it| (0..2).map(move |seed| (it, seed)))
    {
        assert_within([masks::growth(gpu(), equation, seed).unwrap()], [1.0]);
    }
}
