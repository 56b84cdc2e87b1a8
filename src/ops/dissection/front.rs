//! Eliminating the inside of one rectangle, in f64.

use crate::error::{Error, Result};
use crate::ops::Stored;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, Par};

/// Smaller fronts are not worth waking threads for.
const PARALLEL_SITES: usize = 100;

/// All that decides a rectangle's factor.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    /// Each part's matrix, and where its sites lie among the rectangle's.
    pub parts: Vec<(usize, Vec<usize>)>,
    /// How many of the first sites are eliminated.
    pub inside: usize,
    pub sites: usize,
}

impl Recipe {
    /// The blocks of `G`, and the lower half of the matrix that remains on the rim.
    ///
    /// With the inside's matrix `L L^T` and its coupling `C` to the rim, `G` is `L^-1` above
    /// `-C L^-T L^-1`. The way up applies `G` and the way down its transpose, so rounding leaves
    /// the solve symmetric, and costs only the root of the condition number.
    pub fn eliminate(
        &self,
        matrices: &[Mat<f64>],
        siblings: usize,
    ) -> Result<(Vec<[f32; 16]>, Mat<f64>)> {
        let alone = self.sites > PARALLEL_SITES && siblings < rayon::current_num_threads();
        let par = if alone { Par::rayon(0) } else { Par::Seq };
        let (inside, all) = (4 * self.inside, 4 * self.sites);
        let (mut pivots, mut rim) = self.assemble(matrices);
        let (mut root, mut coupling) = pivots.as_mut().split_at_row_mut(inside);

        let scratch = cholesky_in_place_scratch::<f64>(inside, par, Default::default());
        let mut memory = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut memory);
        cholesky_in_place(root.rb_mut(), Default::default(), par, stack, Default::default())
            .map_err(|_| Error::Internal("a matrix was not positive definite".into()))?;
        solve_lower_triangular_in_place(root.rb(), coupling.rb_mut().transpose_mut(), par);
        let (lower, full, w) =
            (BlockStructure::TriangularLower, BlockStructure::Rectangular, coupling.rb());
        matmul(&mut rim, lower, Accum::Add, w, full, w.transpose(), full, -1.0, par);
        solve_upper_triangular_in_place(
            root.rb().transpose(),
            coupling.rb_mut().transpose_mut(),
            par,
        );
        let mut inverse = Mat::zeros(inside, inside);
        invert_lower_triangular(inverse.as_mut(), root.rb(), par);

        let mut blocks = Vec::with_capacity(self.sites * self.inside);
        Stored::append(&mut blocks, (all, inside), |row, column| match row.checked_sub(inside) {
            None => inverse[(row, column)],
            Some(row) => -coupling[(row, column)],
        });
        Ok((blocks, rim))
    }

    /// The inside's columns and the rim's square, summed from the lower halves of the parts.
    fn assemble(&self, matrices: &[Mat<f64>]) -> (Mat<f64>, Mat<f64>) {
        let (inside, all) = (4 * self.inside, 4 * self.sites);
        let (mut pivots, mut rim) =
            (Mat::zeros(all, inside), Mat::zeros(all - inside, all - inside));
        for (matrix, places) in &self.parts {
            let places: Vec<usize> = places.iter().flat_map(|at| 4 * at..4 * at + 4).collect();
            for (column, &a) in places.iter().enumerate() {
                let entries = &matrices[*matrix].col_as_slice(column)[column..];
                for (entry, &b) in entries.iter().zip(&places[column..]) {
                    match (a.max(b), a.min(b)) {
                        (row, column) if column < inside => pivots[(row, column)] += entry,
                        (row, column) => rim[(row - inside, column - inside)] += entry,
                    }
                }
            }
        }
        (pivots, rim)
    }
}
