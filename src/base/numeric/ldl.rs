//! Solving small symmetric systems in which some unknowns may be redundant.

/// The LDLᵀ factors of a positive semi-definite matrix. A row whose pivot is too small is left out,
/// so of collinear rows the later one goes, which general solvers do not offer.
#[derive(Default)]
pub(crate) struct Ldl {
    size: usize,
    /// The lower triangle, row after row, with the pivots on the diagonal; 0 for a row left out.
    factors: Vec<f64>,
}

/// Where entry (row, column ≤ row) lies in a packed lower triangle.
#[inline(always)]
pub(crate) const fn packed(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

impl Ldl {
    /// Factors the matrix with these entries below and on the diagonal, reusing the memory.
    pub fn factor(
        &mut self,
        size: usize,
        entry: impl Fn(usize, usize) -> f64,
        least_pivot: impl Fn(usize) -> f64,
    ) {
        self.size = size;
        let factors = &mut self.factors;
        factors.clear();
        for row in 0..size {
            for column in 0..=row {
                let term = |k| {
                    factors[packed(row, k)] * factors[packed(column, k)] * factors[packed(k, k)]
                };
                let rest = entry(row, column) - (0..column).map(term).sum::<f64>();
                factors.push(match factors.get(packed(column, column)) {
                    Some(&pivot) if pivot > 0.0 => rest / pivot,
                    None if rest > least_pivot(row) => rest,
                    _ => 0.0,
                });
            }
        }
    }

    pub fn keeps(&self, row: usize) -> bool {
        self.factors[packed(row, row)] > 0.0
    }

    /// Minus infinity if a row was left out.
    pub fn log_determinant(&self) -> f64 {
        (0..self.size).map(|row| self.factors[packed(row, row)].ln()).sum()
    }

    /// Replaces b by the solution x, which is zero in the rows left out, and returns bᵀx.
    pub fn solve(&self, values: &mut [f64]) -> f64 {
        let factor = |row, column| self.factors[packed(row, column)];
        for row in 0..self.size {
            values[row] -= (0..row).map(|k| factor(row, k) * values[k]).sum::<f64>();
        }
        let mut quadratic_form = 0.0;
        for row in (0..self.size).rev() {
            let scaled = if self.keeps(row) { values[row] / factor(row, row) } else { 0.0 };
            quadratic_form += scaled * values[row];
            values[row] =
                scaled - (row + 1..self.size).map(|k| factor(k, row) * values[k]).sum::<f64>();
        }
        quadratic_form
    }

    /// The inverse, row after row.
    pub fn inverse(&self) -> Vec<f64> {
        let mut inverse = vec![0.0; self.size * self.size];
        for (row, values) in inverse.chunks_exact_mut(self.size).enumerate() {
            values[row] = 1.0;
            self.solve(values);
        }
        inverse
    }
}
