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

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::check;

    /// The exact determinant of these rows and columns, by expansion along the first row.
    fn determinant(entry: &dyn Fn(usize, usize) -> i64, rows: &[usize], columns: &[usize]) -> i64 {
        let Some((&row, rows)) = rows.split_first() else { return 1 };
        let term = |at: usize| {
            let others = [&columns[..at], &columns[at + 1..]].concat();
            (-1_i64).pow(at as u32) * entry(row, columns[at]) * determinant(entry, rows, &others)
        };
        (0..columns.len()).map(term).sum()
    }

    #[test]
    fn redundant_rows_are_left_out_and_the_others_follow_cramers_rule() {
        // The products of short vectors of small whole numbers are often singular, and exactly so.
        let rows = (1..7_usize).prop_flat_map(|len| vec((vec(-2..3_i64, len), -5..6_i64), 1..6));
        check(500, rows, |rows| {
            let size = rows.len();
            let entry = |a: usize, b: usize| -> i64 {
                rows[a].0.iter().zip(&rows[b].0).map(|(a, b)| a * b).sum()
            };
            let mut ldl = Ldl::default();
            // Nothing may be left over from an earlier matrix.
            ldl.factor(3, |a, b| 1.0 + f64::from(a == b), |_| 0.0);
            ldl.factor(size, |a, b| entry(a, b) as f64, |_| 1e-8);
            let mut kept = Vec::new();
            for row in 0..size {
                let with = [&kept[..], &[row]].concat();
                let is_new = determinant(&entry, &with, &with) > 0;
                assert_eq!(ldl.keeps(row), is_new, "row {row}");
                kept.extend(is_new.then_some(row));
            }
            let whole = determinant(&entry, &kept, &kept) as f64;
            if kept.len() == size {
                assert!((ldl.log_determinant() - whole.ln()).abs() < 1e-10);
            } else {
                assert_eq!(ldl.log_determinant(), f64::NEG_INFINITY);
            }
            let assert_solves = |found: &[f64], right: &dyn Fn(usize) -> i64| {
                let unknown = |at: usize| {
                    let replaced = |a, b| if b == at { right(a) } else { entry(a, b) };
                    f64::from(kept.contains(&at)) * determinant(&replaced, &kept, &kept) as f64
                        / whole
                };
                let scale: f64 = (0..size).map(|at| unknown(at).abs()).sum();
                for (at, found) in found.iter().enumerate() {
                    assert!((found - unknown(at)).abs() <= 1e-10 * scale, "unknown {at}");
                }
            };
            let mut solution: Vec<f64> = rows.iter().map(|row| row.1 as f64).collect();
            let form = ldl.solve(&mut solution);
            assert_solves(&solution, &|row| rows[row].1);
            let expected: f64 = rows.iter().zip(&solution).map(|(row, x)| row.1 as f64 * x).sum();
            assert!((form - expected).abs() <= 1e-10 * expected);
            for (row, values) in ldl.inverse().chunks(size).enumerate() {
                assert_solves(values, &|other| i64::from(other == row));
            }
        });
    }
}
