//! Improving waves: their values by Levenberg-Marquardt, and their terms by stepwise selection.
//! The device sums over the rows; what is left are single small solves in f64.

use super::device::Rows;
use super::wave::{Key, Role, Term, Wave, parameters};
use crate::Result;
use nalgebra::{DMatrix, DVector};

/// What an f32 Gram matrix cannot resolve, as a share of its diagonal.
const ROUNDING: f64 = 1e-6;
/// The variance that f32 leaves in values of unit variance.
pub const EXACT: f64 = 1e-13;
/// The most columns that one selection weighs.
const MOST_COLUMNS: usize = 200;

/// The linearised problem around some values, with their prior.
struct Normal {
    /// The Gram matrix of the Jacobian and the residual, with the prior's rows in it.
    gram: DMatrix<f64>,
    /// The samples' own weighted squared residual.
    misfit: f64,
}

impl Normal {
    fn new(mut gram: DMatrix<f64>, terms: &[Term], noise: f64) -> Self {
        let (last, misfit) = (terms.len(), gram[(terms.len(), terms.len())]);
        for (index, (key, value)) in terms.iter().enumerate() {
            let precision = noise / key.prior_spread().powi(2);
            gram[(index, index)] += precision + ROUNDING * gram[(index, index)];
            gram[(index, last)] -= precision * value;
            gram[(last, index)] -= precision * value;
            gram[(last, last)] += precision * value * value;
        }
        Self { gram, misfit }
    }

    fn loss(&self) -> f64 {
        let loss = self.gram[(self.gram.nrows() - 1, self.gram.nrows() - 1)];
        if self.gram.iter().all(|it| it.is_finite()) { loss } else { f64::INFINITY }
    }

    fn curvature(&self, damping: f64) -> DMatrix<f64> {
        let size = self.gram.nrows() - 1;
        let mut curvature = self.gram.view((0, 0), (size, size)).into_owned();
        curvature.set_diagonal(&(curvature.diagonal() * (1.0 + damping)));
        curvature
    }

    /// The damped Gauss-Newton step, and the fall in the loss that it promises.
    fn step(&self, damping: f64) -> Option<(DVector<f64>, f64)> {
        let size = self.gram.nrows() - 1;
        let slope = self.gram.column(size).rows(0, size).into_owned();
        let step = self.curvature(damping).cholesky()?.solve(&slope);
        let promise = step.dot(&slope);
        Some((step, promise))
    }
}

fn all_terms(waves: &[Wave]) -> Vec<Term> {
    waves.iter().flat_map(|wave| wave.terms.clone()).collect()
}

/// The variance of the noise, if the misfit is all noise.
pub fn noise_of(misfit: f64, rows: usize, parameters: usize) -> f64 {
    (misfit / rows.saturating_sub(parameters).max(1) as f64).max(EXACT)
}

/// What [`polish`] reached.
pub struct Polished {
    /// The weighted squared residual.
    pub misfit: f64,
    /// The variance of the noise, if the misfit is all noise.
    pub noise: f64,
    normal: Normal,
}

impl Polished {
    /// The upper triangular `W`, row by row, for which the terms' covariance is `W W^T`.
    pub fn covariance_root(&self) -> Option<Vec<f32>> {
        let factor = [0.0, 1e-4, 1e-2]
            .into_iter()
            .find_map(|it| self.normal.curvature(it).cholesky())?
            .unpack();
        let inverse =
            factor.solve_lower_triangular(&DMatrix::identity(factor.nrows(), factor.nrows()))?;
        Some(inverse.iter().map(|entry| (entry * self.noise.sqrt()) as f32).collect())
    }
}

/// Fits the waves' values to the rows, in at most `steps` steps.
pub fn polish(rows: &Rows, waves: &mut [Wave], steps: usize) -> Result<Polished> {
    let equations = rows.equations(waves, &waves.iter().map(Wave::keys).collect::<Vec<_>>())?;
    let (mut gram, mut damping, count) = (equations.at(waves)?, 0.0, parameters(waves));
    for step in 0.. {
        let noise = noise_of(gram[(count, count)], rows.count, count);
        let normal = Normal::new(gram.clone(), &all_terms(waves), noise);
        let proposal = normal.step(damping);
        if step == steps || proposal.as_ref().is_some_and(|(_, promise)| *promise < 0.5 * noise) {
            return Ok(Polished { misfit: normal.misfit, normal, noise });
        }
        damping = (10.0 * damping).max(1e-4);
        let Some((change, _)) = proposal else { continue };
        let mut moved = waves.to_vec();
        moved
            .iter_mut()
            .flat_map(|it| &mut it.terms)
            .zip(&change)
            .for_each(|(term, by)| term.1 += by);
        let reached = equations.at(&moved)?;
        if Normal::new(reached.clone(), &all_terms(&moved), noise).loss() < normal.loss() {
            waves.clone_from_slice(&moved);
            (gram, damping) = (reached, damping / 100.0);
        }
    }
    unreachable!("the last step returns")
}

/// What [`select`] found.
pub struct Selected {
    /// Whether it added or dropped a term.
    pub changed: bool,
    /// The fall in the misfit that the new terms promise.
    pub promise: f64,
}

/// Gives a wave the terms that pay their price in misfit, and takes those that do not, as judged by
/// the linearised problem. It ends with at most `most` terms.
pub fn select(rows: &Rows, wave: &mut Wave, most: usize) -> Result<Selected> {
    let (own, mut candidates) = (wave.terms.len(), wave.candidates(rows.dims));
    candidates.sort_by_key(|key| key.degree());
    candidates.truncate(MOST_COLUMNS.saturating_sub(own).max(20));
    let mut wide = wave.clone();
    wide.widen(candidates);
    let alone = std::slice::from_ref(wave);
    let gram = rows.equations(alone, &[wide.keys()])?.at(alone)?;
    let last = wide.terms.len();
    let noise = noise_of(gram[(last, last)], rows.count, own);
    let normal = Normal::new(gram, &wide.terms, noise);
    if !normal.loss().is_finite() {
        return Ok(Selected { changed: false, promise: 0.0 });
    }

    let mut table = Table::new(&normal, &wide.terms);
    let needed = |key: Key| key.powers == 0 && key.role != Role::Decay || key.role >= Role::Centre;
    (0..own).for_each(|index| table.toggle(index));
    let before = table.loss();
    // The best of many useless candidates gains about twice the logarithm of their number.
    let price = noise * (2.0 * (last as f64).ln() + 3.0);
    for _ in 0..2 * last {
        let worth = |index: &usize| table.worth(*index);
        let by_worth = |a: &usize, b: &usize| worth(a).total_cmp(&worth(b));
        let taken = table.taken.iter().filter(|&&it| it).count();
        let weakest =
            (0..last).filter(|&it| table.taken[it] && !needed(wide.terms[it].0)).min_by(by_worth);
        let strongest = (0..last).filter(|&it| !table.taken[it]).max_by(by_worth);
        let dropped = weakest.filter(|it| worth(it) < 0.6 * price || taken > most);
        match dropped.or(strongest.filter(|it| worth(it) > price && taken < most)) {
            Some(index) => table.toggle(index),
            None => break,
        }
    }

    let changed = (0..last).any(|index| table.taken[index] != (index < own));
    // Where terms are only added, a damped step from the old values is safer than the linear one.
    let dropping = table.taken[..own].contains(&false);
    let kept = (0..last).filter(|&index| table.taken[index]);
    wave.terms = kept
        .map(|it| (wide.terms[it].0, if dropping { table.value(it) } else { wide.terms[it].1 }))
        .collect();
    Ok(Selected { changed, promise: before - table.loss() })
}

/// Least squares on a changing set of columns, by the sweep operator.
struct Table {
    swept: DMatrix<f64>,
    taken: Vec<bool>,
}

impl Table {
    /// The target is the residual plus what the terms explain now, so a dropped term is at zero.
    fn new(normal: &Normal, terms: &[Term]) -> Self {
        let mut swept = normal.gram.clone();
        let values =
            DVector::from_iterator(terms.len() + 1, terms.iter().map(|it| it.1).chain([1.0]));
        let mut target = &swept * &values;
        target[terms.len()] = values.dot(&target);
        swept.set_column(terms.len(), &target);
        swept.set_row(terms.len(), &target.transpose());
        Self { swept, taken: vec![false; terms.len()] }
    }

    fn loss(&self) -> f64 {
        self.swept[(self.taken.len(), self.taken.len())]
    }

    fn value(&self, index: usize) -> f64 {
        self.swept[(index, self.taken.len())]
    }

    /// How much the loss differs with and without a column.
    fn worth(&self, index: usize) -> f64 {
        let pivot = self.swept[(index, index)] * if self.taken[index] { -1.0 } else { 1.0 };
        if pivot > 0.0 { self.value(index).powi(2) / pivot } else { 0.0 }
    }

    fn toggle(&mut self, index: usize) {
        let (column, pivot) = (self.swept.column(index).into_owned(), self.swept[(index, index)]);
        self.swept.ger(-1.0 / pivot, &column, &column, 1.0);
        let scaled = column * (if self.taken[index] { -1.0 } else { 1.0 } / pivot);
        self.swept.set_column(index, &scaled);
        self.swept.set_row(index, &scaled.transpose());
        self.swept[(index, index)] = -1.0 / pivot;
        self.taken[index] ^= true;
    }
}
