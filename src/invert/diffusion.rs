//! `-div(k grad u) = source`, in its weak form, which needs only the gradient of `u`.

use super::basis::{Basis, Tests, digits};
use super::survey::{Snapshot, Survey};
use super::system::{Solution, System};
use crate::error::{Result, refuse};
use crate::math::Expression;
use crate::{Gpu, Quantity};
use nalgebra::DMatrix;

/// The gradient points inward where this share of it does.
const INWARD: f64 = 0.2;
/// How much more firmly the edges hold `k` than the equation does.
const EDGE_WEIGHT: f64 = 100.0;
/// Without `k` on the edges, at most this share of the gradient's lines may run from edge to edge.
const MOST_CROSSING: f64 = 0.25;

/// Each round weighs the equations by the `k` of the last.
const ROUNDS: usize = 3;

pub fn solve(
    gpu: &Gpu,
    survey: &Survey,
    source: Option<Expression>,
    edge_k: Option<Expression>,
) -> Result<Solution> {
    if source.is_none() && edge_k.is_none() {
        refuse!(
            "any multiple of k would do as well, so it is undetermined; give --source or --edge-k"
        );
    }
    let (basis, halves) = (&survey.basis, survey.halves());
    let slopes: Vec<Quantity> = survey.space.iter().map(|&it| Quantity::Derivative(it)).collect();
    let (mut slices, mut edge_rows, mut edge_values, mut crossing) =
        (Vec::new(), Vec::new(), Vec::new(), 1.0f64);
    for Snapshot { time, columns: mut flow, variances } in survey.snapshots(gpu, &slopes)? {
        let evaluate = |expression: &Expression, at: &[f64], flag: &str| match expression
            .evaluate(&survey.arguments(at, time))
        {
            value if value.is_finite() => Ok(value),
            value => refuse!("{flag} is {value} within the samples' bounds; it must be finite"),
        };
        // From here on the gradient is a velocity in the unit box.
        flow.iter_mut()
            .zip(&halves)
            .for_each(|(slopes, half)| slopes.iter_mut().for_each(|it| *it /= half));
        let fluxes = (0..basis.dims)
            .map(|axis| basis.tested_with_polynomials(&flow[axis], Tests::Slopes(axis)));
        let at_cell = |cell| {
            source.as_ref().map_or(Ok(0.0), |it| evaluate(it, &survey.centre(cell), "--source"))
        };
        let sources = (0..basis.cells()).map(at_cell).collect::<Result<Vec<f64>>>()?;
        slices.push((
            fluxes.sum::<DMatrix<f64>>(),
            basis.tested(&sources, Tests::Values),
            variances,
        ));
        if let Some(edge_k) = &edge_k {
            for at in inflow(survey, &flow) {
                edge_rows.extend(basis.polynomials(&at));
                edge_values.push(evaluate(edge_k, &at, "--edge-k")?);
            }
        }
        crossing = crossing.min(crossing_share(basis, &flow));
    }
    if edge_values.is_empty() && crossing > MOST_CROSSING {
        refuse!(
            "the gradient of u runs from edge to edge, which leaves k undetermined; give --edge-k, \
             its value on the edges at which the gradient points inward"
        );
    }

    let solve = |k: &[f64]| {
        let (mut system, least) =
            (System::new(basis), 0.1 * k.iter().map(|it| it.abs()).sum::<f64>() / k.len() as f64);
        for (rows, right, variances) in &slices {
            let covariance =
                basis.covariance(&halves, |cell| [k[cell].max(least), 0.0, variances[cell]]);
            system.add_correlated(rows.clone(), right, covariance)?;
        }
        let variance = edge_values.len() as f64 / (EDGE_WEIGHT * system.stiffness(basis));
        let rows = DMatrix::from_row_slice(edge_values.len(), basis.powers.len(), &edge_rows);
        system.add(rows, &edge_values, &vec![variance; edge_values.len()]);
        system.solve(basis)
    };
    (1..ROUNDS).try_fold(solve(&vec![1.0; basis.cells()])?, |last, _| {
        solve(&basis.on_grid(&last.coefficients))
    })
}

fn speed(flow: &[Vec<f64>], cell: usize) -> f64 {
    flow.iter().map(|along| along[cell]).fold(0.0, f64::hypot)
}

/// The points of the edges at which the gradient points inward.
fn inflow(survey: &Survey, flow: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let Basis { dims, side, .. } = survey.basis;
    let mut points = Vec::new();
    for (cell, axis) in
        (0..survey.basis.cells()).flat_map(|cell| (0..dims).map(move |axis| (cell, axis)))
    {
        let step = cell / side.pow(axis as u32) % side;
        let outward = f64::from(step == side - 1) - f64::from(step == 0);
        if -outward * flow[axis][cell] > INWARD * speed(flow, cell) {
            let mut at = survey.centre(cell);
            at[axis] = outward;
            points.push(at);
        }
    }
    points
}

/// The share of the gradient's lines that end on edges both ways. One that ends at a peak or a pit
/// needs no edge, since the source fixes `k` there.
fn crossing_share(basis: &Basis, flow: &[Vec<f64>]) -> f64 {
    const LINES: usize = 211;
    let leaves = |start: usize, sign: f64| {
        let mut at: Vec<f64> =
            digits(start, basis.side, basis.dims).into_iter().map(|it| it as f64 + 0.5).collect();
        (0..4 * basis.side).any(|_| {
            let cell = at.iter().rev().fold(0, |cell, &x| cell * basis.side + x as usize);
            let step = sign / speed(flow, cell).max(f64::MIN_POSITIVE);
            at.iter_mut().zip(flow).for_each(|(x, along)| *x += step * along[cell]);
            at.iter().any(|x| !(0.0..basis.side as f64).contains(x))
        })
    };
    let starts = (0..LINES).map(|line| (2 * line + 1) * basis.cells() / (2 * LINES));
    starts.filter(|&start| leaves(start, 1.0) && leaves(start, -1.0)).count() as f64 / LINES as f64
}
