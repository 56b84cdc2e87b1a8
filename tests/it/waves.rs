//! The global blocks' kernels against f64.

use crate::support::*;
use nalgebra::DMatrix;
use vekua::cascade::global::{Key, Role, Rows, Wave, values};
use vekua::cascade::site::{Point, Site, places};

/// Within the unit box, and within the ring's range of radii.
fn value(wave: &Wave, at: &Point) -> f64 {
    let offset =
        |axis| wave.get(Role::Scale.along(axis)) * (at[axis] - wave.get(Role::Centre.along(axis)));
    let radius = ((0..4).map(|axis| offset(axis).powi(2)).sum::<f64>() + 1e-4).sqrt();
    let [shift, scale] = wave.radial.unwrap_or_default();
    let variables = [at[0], at[1], at[2], at[3], shift + scale * radius.ln_1p()];
    let polynomial = |key: &Key| {
        (0..5)
            .map(|it| (f64::from(key.powers >> (4 * it) & 15) * variables[it].acos()).cos())
            .product::<f64>()
    };
    let sum = |role| {
        wave.terms
            .iter()
            .filter(|it| it.0.role == role)
            .map(|(key, size)| size * polynomial(key))
            .sum::<f64>()
    };
    sum(Role::Amplitude)
        * sum(Role::Decay).exp()
        * (sum(Role::Phase) + wave.radial.map_or(0.0, |_| radius)).cos()
}

fn examples(dims: usize) -> Vec<Wave> {
    let key = |role, powers| Key { role, powers };
    let last = 1 << (4 * (dims - 1));
    let mut bent = Wave::plane(dims, [9.0, -4.0, 2.0, 3.0], 0.7, 0.3);
    bent.terms.extend([
        (key(Role::Phase, 2 + last), 1.5),
        (key(Role::Decay, 2 * last), -0.4),
        (key(Role::Amplitude, 5), 0.1),
    ]);
    let mut ring = Wave {
        terms: vec![(Role::Amplitude.constant(), 0.5), (Role::Phase.constant(), 1.0)],
        radial: Some([-1.0, 0.4]),
    };
    ring.terms.extend((0..dims).flat_map(|axis| {
        [(Role::Centre.along(axis), 0.2), (Role::Scale.along(axis), 7.0 + axis as f64)]
    }));
    let trend = Wave {
        terms: vec![(Role::Amplitude.constant(), 0.1), (key(Role::Amplitude, 3 * last), 0.2)],
        radial: None,
    };
    vec![trend, bent, ring]
}

fn sites(count: usize, dims: usize) -> Vec<Site> {
    let site = |at: [f32; 4]| Site { at: at.map(f64::from), value: at[0], weight: 1.2 + at[0] };
    unit_points(&mut seeded(count as u64), count, dims).into_iter().map(site).collect()
}

fn sum(waves: &[Wave], at: &Point) -> f64 {
    waves.iter().map(|wave| value(wave, at)).sum()
}

#[test]
fn values_match_f64() {
    for (count, dims) in [(1, 1), (131, 2), (50, 4)] {
        let (mut waves, points) = (examples(dims), places(&sites(count, dims)));
        waves[2].terms.push((Key { role: Role::Decay, powers: 2 << 16 }, 0.3));
        let expected: Vec<f64> = points.iter().map(|it| sum(&waves, it)).collect();
        for gpu in &tunings() {
            assert_close(
                &widen(&values(gpu, &waves, dims, &points).unwrap()),
                &expected,
                1e-5,
                "waves",
            );
        }
    }
}

#[test]
fn the_normal_equations_match_finite_differences() {
    for (count, dims) in [(7, 1), (301, 3)] {
        let (waves, sites) = (examples(dims), sites(count, dims));
        let start: Vec<f64> = waves.iter().flat_map(|it| &it.terms).map(|it| it.1).collect();
        let row = |site: &Site| {
            let mut row =
                finite_differences(&start, &Vec::from_iter(0..start.len()), 1e-6, |numbers| {
                    let mut moved = waves.clone();
                    moved
                        .iter_mut()
                        .flat_map(|it| &mut it.terms)
                        .zip(numbers)
                        .for_each(|(term, it)| term.1 = *it);
                    sum(&moved, &site.at)
                });
            row.push(f64::from(site.value) - sum(&waves, &site.at));
            row.into_iter().map(|entry| entry * f64::from(site.weight).sqrt()).collect::<Vec<_>>()
        };
        let jacobian =
            DMatrix::from_row_iterator(count, start.len() + 1, sites.iter().flat_map(row));
        let expected = jacobian.tr_mul(&jacobian);
        for gpu in &tunings() {
            let keys: Vec<_> = waves.iter().map(Wave::keys).collect();
            let found =
                Rows::new(gpu, dims, &sites).equations(&waves, &keys).unwrap().at(&waves).unwrap();
            for (found, expected) in found.column_iter().zip(expected.column_iter()) {
                assert_close(
                    found.as_slice(),
                    expected.as_slice(),
                    1e-4,
                    "a column of the Gram matrix",
                );
            }
        }
    }
}
