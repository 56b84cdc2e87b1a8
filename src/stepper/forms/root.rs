//! An element's energy as `|R x - D g|^2`, for coefficients `x` and samples `g` of boundary data.

use crate::stepper::basis::{self, FUNCTIONS, Row, Square};
use nalgebra::DMatrix;

/// Of the largest entry, a pivot below this is rounding.
const NEGLIGIBLE: f64 = 1e-15;

/// The triangular root of an element's matrix, as `shaders/stepper/term.wgsl` applies it.
pub struct Root {
    /// `R`, whose first column belongs to the constant rather than to the first corner.
    pub triangle: Square,
    /// `D`.
    pub data: DMatrix<f64>,
    /// Each reaction, by row, as a function of `R x - D g` and then of `g`.
    pub reactions: DMatrix<f64>,
}

/// A term `(row . x - data . g)^2` of the energy.
pub struct Constraint {
    pub row: Row,
    pub data: Vec<(usize, f64)>,
    /// What its misfit adds to each reaction.
    pub reactions: Vec<(usize, f64)>,
}

/// A value that is given at a point of a wall.
pub struct Trace {
    pub value: Row,
    /// Its derivative out of the domain.
    pub flux: Row,
    pub weight: f64,
    /// A penalty beyond that which the method needs.
    pub firmness: f64,
    pub data: Vec<(usize, f64)>,
    /// What the flux into the wall adds to each reaction.
    pub reactions: Vec<(usize, f64)>,
}

impl Constraint {
    /// The constraint that a value is zero, with this weight on its square.
    pub fn homogeneous(weight: f64, row: Row) -> Self {
        Self::weighted(weight, row, Vec::new(), Vec::new())
    }

    /// The constraint that a value equals its data, with this weight on the squared misfit.
    pub fn weighted(
        weight: f64,
        row: Row,
        data: Vec<(usize, f64)>,
        reactions: Vec<(usize, f64)>,
    ) -> Self {
        let root = weight.sqrt();
        let scaled =
            |list: Vec<(usize, f64)>| list.into_iter().map(|(at, it)| (at, root * it)).collect();
        Self { row: root * row, data: scaled(data), reactions: scaled(reactions) }
    }
}

/// Nitsche's method, which imposes values without bias: it takes from `volume` what it adds to the
/// constraints, with the least penalty that is sure to leave the rest positive.
pub fn nitsche(volume: &mut Square, traces: Vec<Trace>) -> Vec<Constraint> {
    if traces.is_empty() {
        return Vec::new();
    }
    let factor = pivoted_root(volume);
    let relative = |trace: &Trace| {
        let (mut rest, mut norm) = (trace.flux, 0.0);
        for (pivot, row) in &factor {
            let share = rest[*pivot] / row[*pivot];
            rest -= share * row;
            norm += share * share;
        }
        trace.weight * norm
    };
    // The trace of the fluxes' matrix, measured in the volume's, bounds its largest eigenvalue.
    let least = 2.0 * traces.iter().map(relative).sum::<f64>() + 100.0;
    let constraint = |Trace { value, flux, weight, firmness, data, reactions }| {
        let penalty = least + firmness;
        volume.ger(-weight / penalty, &flux, &flux, 1.0);
        Constraint::weighted(penalty * weight, value - flux / penalty, data, reactions)
    };
    traces.into_iter().map(constraint).collect()
}

/// Cholesky's rows with their pivots, as many as the matrix has rank.
fn pivoted_root(matrix: &Square) -> Vec<(usize, Row)> {
    let (mut rest, floor) = (*matrix, NEGLIGIBLE * matrix.diagonal().max());
    let next = || {
        let (pivot, size) = rest.diagonal().argmax();
        let row = rest.column(pivot) / size.sqrt();
        rest.ger(-1.0, &row, &row, 1.0);
        (size > floor).then_some((pivot, row))
    };
    std::iter::from_fn(next).take(FUNCTIONS).collect()
}

impl Root {
    /// That of a positive semidefinite matrix.
    pub fn of(matrix: &Square) -> Self {
        Self::constrained(matrix, &[], 0, 0)
    }

    /// That of a matrix and constraints, which refer to so many samples and reactions.
    pub fn constrained(
        matrix: &Square,
        constraints: &[Constraint],
        samples: usize,
        reactions: usize,
    ) -> Self {
        let height = FUNCTIONS + constraints.len();
        let mut rows = DMatrix::zeros(height, FUNCTIONS);
        let (mut data, mut weights) =
            (DMatrix::zeros(height, samples), DMatrix::zeros(height, reactions));
        let one = basis::one();
        let mut place = |index: usize, row: &Row| {
            rows.set_row(index, &row.transpose());
            rows[(index, 0)] = row.dot(&one);
        };
        pivoted_root(matrix).iter().enumerate().for_each(|(index, (_, row))| place(index, row));
        for (constraint, index) in constraints.iter().zip(FUNCTIONS..) {
            place(index, &constraint.row);
            constraint.data.iter().for_each(|&(sample, it)| data[(index, sample)] += it);
            constraint
                .reactions
                .iter()
                .for_each(|&(reaction, it)| weights[(index, reaction)] += it);
        }
        let decomposition = rows.qr();
        decomposition.q_tr_mul(&mut data);
        decomposition.q_tr_mul(&mut weights);
        // Below the triangle the misfit is minus the data, whatever the coefficients.
        let beyond = -weights.rows_range(FUNCTIONS..).tr_mul(&data.rows_range(FUNCTIONS..));
        let reaction = |row: usize, column: usize| match column.checked_sub(FUNCTIONS) {
            None => weights[(column, row)],
            Some(sample) => beyond[(row, sample)],
        };
        Self {
            triangle: Square::from_column_slice(decomposition.r().as_slice()),
            data: data.rows(0, FUNCTIONS).into(),
            reactions: DMatrix::from_fn(reactions, FUNCTIONS + samples, reaction),
        }
    }

    /// `R`, for the plain coefficients.
    pub fn plain(&self) -> Square {
        let mut plain = self.triangle;
        plain.set_column(0, &(2.0 * self.triangle.column(0) - self.triangle * basis::one()));
        plain
    }

    /// `R^T R`.
    pub fn matrix(&self) -> Square {
        let plain = self.plain();
        plain.tr_mul(&plain)
    }
}
