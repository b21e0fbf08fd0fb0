//! Matching the genes of several data sets through a table of orthologues.

use std::collections::HashMap;

use super::filter::variances;
use crate::base::counts::Expression;
use crate::base::data::pairing::{Named, Side, ensure_spelled_alike};
use crate::base::runtime::error::{ensure, invalid};
use crate::{Context, Matrix, NameSets, Names, Result};

/// The row that stands for each gene name of a data set.
pub(super) type Rows<'a> = HashMap<&'a [u8], usize>;

/// Of the rows that share a name, chooses the most variable, and the first on ties.
pub(super) fn rows_by_name<'a>(ctx: &Context, expression: &Expression<'a>) -> Result<Rows<'a>> {
    let names = expression.source().row_names();
    let rows = expression.rows(ctx)?;
    let named =
        || rows.iter().map(|&row| (names.get(row), row)).filter(|(name, _)| !name.is_empty());
    let mut chosen: Rows = named().rev().collect();
    if chosen.len() < named().count() {
        let variances = variances(ctx, &expression.all())?;
        for (name, row) in named() {
            chosen.entry(name).and_modify(|best| {
                if variances[row] > variances[*best] {
                    *best = row;
                }
            });
        }
    }
    Ok(chosen)
}

/// A table with an empty name wherever a species lacks the gene.
pub(super) struct Table<'a> {
    cells: Names<'a>,
    headers: Names<'a>,
    len: usize,
}

impl<'a> Table<'a> {
    pub fn new(ctx: &Context, columns: NameSets<'a>) -> Result<Self> {
        columns.validate("orthologs")?;
        ensure!(!columns.members.is_empty(), "orthologs: is empty, but the species differ");
        ensure!(!columns.labels.is_empty(), "orthologs: its columns need the species' names");
        let len = columns.sizes[0];
        for (column, &size) in columns.sizes.iter().enumerate() {
            ensure!(
                size == len,
                "orthologs: {} has {size} entries, but the first has {len}",
                ctx.describe("column", columns.labels, column)
            );
        }
        Ok(Self { cells: columns.members, headers: columns.labels, len })
    }

    /// The table within one species, where each gene stands for itself.
    pub fn of_one_species(genes: Names<'a>) -> Self {
        Self { cells: genes, headers: Names::default(), len: genes.len() }
    }

    fn cell(&self, line: usize, column: usize) -> &'a [u8] {
        self.cells.get(column * self.len + line)
    }

    /// The column named as the species; else, of those that have it as a word in their name, the
    /// one that knows most of the genes.
    pub fn column_for(
        &self,
        ctx: &Context,
        species: Names,
        dataset: usize,
        x: &Matrix,
        rows: &Rows,
    ) -> Result<usize> {
        let (name, number) = (species.get(dataset), ctx.position(dataset));
        let ensure_alike = |column: usize, argument: &str| {
            let cells =
                ctx.collect((0..self.len).map(|line| self.cell(line, column)), "the orthologues")?;
            let own = format!("data set {number}");
            let own = Side::new(&own, x.row_names(), x.rows());
            ensure_spelled_alike(
                Named::Gene,
                own,
                Side::new(argument, Names::of_bytes(&cells), self.len),
            )
            .map_err(|error| error.reworded(|cause| format!("datasets: {cause}")))
        };
        if self.headers.is_empty() {
            return if dataset == 0 { Ok(0) } else { ensure_alike(0, "the first").map(|()| 0) };
        }
        let columns = 0..self.headers.len();
        let exact = columns.clone().find(|&at| self.headers.get(at).eq_ignore_ascii_case(name));
        let fits = |&at: &usize| exact.map_or(has_word(self.headers.get(at), name), |it| it == at);
        let known =
            |at| (0..self.len).filter(|&line| rows.contains_key(self.cell(line, at))).count();
        let best =
            columns.clone().rev().filter(fits).map(|at| (at, known(at))).max_by_key(|it| it.1);
        let (column, known) = best.ok_or_else(|| {
            let headers: Vec<_> = columns.take(20).map(|at| self.headers.quote(at)).collect();
            invalid!(
                "species: entry {number} is {}, but the columns of orthologs are {}",
                species.quote(dataset),
                headers.join(", ")
            )
        })?;
        if 2 * known < rows.len().min(self.len) {
            ensure_alike(column, "orthologs")?;
        }
        ensure!(
            known > 0,
            "orthologs: column {} has no gene of data set {number}: it has names like {}, and the data set like {}",
            self.headers.quote(column),
            self.cells.quote(column * self.len),
            x.row_names().quote(0)
        );
        Ok(column)
    }

    /// For each data set, its rows of the genes that all have, in the order of the first data set.
    pub fn matches(
        &self,
        ctx: &Context,
        columns: &[usize],
        rows: &[Rows],
        one_to_one: bool,
    ) -> Result<Vec<usize>> {
        let what = "the orthologues";
        let mut lines = self.distinct_lines(ctx, columns)?;
        if one_to_one {
            let mut shared: Vec<bool> = ctx.zeros(self.len, what)?;
            for &column in columns {
                let cells = lines.iter().map(|&line| (self.cell(line, column), line));
                let mut cells = ctx.collect(cells, what)?;
                cells.sort_unstable();
                for pair in cells.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                    (shared[pair[0].1], shared[pair[1].1]) = (true, true);
                }
            }
            lines.retain(|&line| !shared[line]);
        }
        let row = |line, set: usize| rows[set].get(self.cell(line, columns[set])).copied();
        lines.retain(|&line| (0..rows.len()).all(|set| row(line, set).is_some()));
        let mut lines = ctx.collect(lines.iter().map(|&line| (row(line, 0), line)), what)?;
        lines.sort_unstable();
        let mut matched = ctx.reserve(lines.len().saturating_mul(rows.len()), what)?;
        for set in 0..rows.len() {
            matched.extend(lines.iter().filter_map(|&(_, line)| row(line, set)));
        }
        Ok(matched)
    }

    /// The lines that have a name in each of these columns, without repeats.
    fn distinct_lines(&self, ctx: &Context, columns: &[usize]) -> Result<Vec<usize>> {
        let cells = |line: usize| columns.iter().map(move |&column| self.cell(line, column));
        let complete = (0..self.len).filter(|&line| cells(line).all(|name| !name.is_empty()));
        let keyed = complete.map(|line| (self.cell(line, columns[0]), line));
        let mut lines = ctx.collect(keyed, "the orthologues")?;
        lines.sort_unstable_by(|a, b| {
            a.0.cmp(b.0).then_with(|| cells(a.1).cmp(cells(b.1))).then(a.1.cmp(&b.1))
        });
        lines.dedup_by(|a, b| cells(a.1).eq(cells(b.1)));
        ctx.collect(lines.iter().map(|&(_, line)| line), "the orthologues")
    }
}

/// Whether `word` occurs in `text` with no letter beside it, whatever the case.
fn has_word(text: &[u8], word: &[u8]) -> bool {
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphabetic);
    !word.is_empty()
        && text.windows(word.len()).enumerate().any(|(at, part)| {
            part.eq_ignore_ascii_case(word)
                && !is_letter(at.wrapping_sub(1))
                && !is_letter(at + word.len())
        })
}
