//! Choosing rows of a matrix by index or by name.

use super::matrix::Matrix;
use super::names::Names;
use super::pairing::{Named, Side, ensure_spelled_alike};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};

/// A choice of genes from a matrix. A gene given twice counts once.
#[derive(Debug, Clone, Copy)]
pub enum Genes<'a> {
    /// Row indices.
    Rows(&'a [usize]),
    /// Names. A name selects every row that has it, and names that no row has are reported.
    Names(Names<'a>),
}

impl Genes<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Rows(rows) => rows.is_empty(),
            Self::Names(names) => names.is_empty(),
        }
    }

    /// The chosen rows in the matrix's order, and the positions of the names that it lacks.
    pub(crate) fn find(&self, ctx: &Context, x: &Matrix) -> Result<(Vec<usize>, Vec<usize>)> {
        match *self {
            Self::Rows(rows) => {
                for (place, &row) in rows.iter().enumerate() {
                    ensure!(
                        row < x.rows(),
                        "genes: entry {} is {}, but x has {} genes",
                        ctx.position(place),
                        ctx.position(row),
                        x.rows()
                    );
                }
                let mut rows = ctx.collect(rows.iter().copied(), "the genes")?;
                rows.sort_unstable();
                rows.dedup();
                Ok((rows, Vec::new()))
            }
            Self::Names(names) => {
                ensure!(!names.is_empty(), "genes: is empty");
                ensure!(!x.row_names().is_empty(), "genes: are names, but x has no gene names");
                let mut wanted = names.first_positions();
                let rows: Vec<usize> = (0..x.rows())
                    .filter(|&row| wanted.contains_key(x.row_names().get(row)))
                    .collect();
                if 2 * rows.len() < wanted.len() {
                    let own = Side::new("x", x.row_names(), x.rows());
                    ensure_spelled_alike(Named::Gene, Side::new("genes", names, names.len()), own)?;
                }
                ensure!(
                    !rows.is_empty(),
                    "genes: x has none of them: they are like {}, and its genes like {}",
                    names.quote(0),
                    x.row_names().quote(0)
                );
                for &row in &rows {
                    wanted.remove(x.row_names().get(row));
                }
                let mut absent: Vec<usize> = wanted.into_values().collect();
                absent.extend(names.iter().position(<[u8]>::is_empty));
                absent.sort_unstable();
                Ok((rows, absent))
            }
        }
    }
}
