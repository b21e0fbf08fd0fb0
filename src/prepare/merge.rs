//! Pooling data sets across species.

use super::orthologs::{Table, rows_by_name};
use super::standardize::standardize_rows;
use crate::base::counts::Expression;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::base::runtime::threads::ranges;
use crate::{Context, Error, Matrix, NameSets, Names, Result, Values};

/// Samples per task.
const BLOCK: usize = 8;

/// Settings of [`merge_species`].
#[derive(Debug, Clone)]
pub struct MergeOptions {
    /// Leaves out genes that have several partners in the table; otherwise each pairing gives a
    /// row. Default: yes.
    pub one_to_one: bool,
}

impl Default for MergeOptions {
    fn default() -> Self {
        Self { one_to_one: true }
    }
}

/// Data sets side by side, on the genes that they share.
#[derive(Debug, Clone, PartialEq)]
pub struct Merged {
    /// The number of genes. They are in the order of the first data set.
    pub genes: usize,
    /// The z-scores, sample after sample.
    pub values: Vec<f64>,
    /// For each sample, its data set.
    pub source: Vec<usize>,
    /// Each gene's row in the first data set, then each gene's row in the second, and so on.
    pub rows: Vec<usize>,
    /// For each data set, whether it was taken as counts, and so normalised and logged, or as it is.
    pub read_as: Vec<Values>,
}

/// Matches genes through a table of orthologues, standardises each within each data set, and pools.
///
/// `species` has a name per data set. `orthologs` holds the table's columns, labelled by species
/// as in `human` or `human_symbol`; within one species it may be empty. Of the rows that share a
/// gene name, the most variable is used, and genes with too few reads are not. Missing values stay missing.
pub fn merge_species<'a>(
    ctx: &Context,
    datasets: &[Matrix<'a>],
    species: Names,
    orthologs: NameSets,
    options: &MergeOptions,
) -> Result<Merged> {
    begin!(ctx);
    validate(ctx, datasets, species)?;
    let one_species = species.iter().all(|name| name == species.get(0));
    let table = match one_species && orthologs.sizes.is_empty() {
        true => Table::of_one_species(datasets[0].row_names()),
        false => Table::new(ctx, orthologs)?,
    };
    let read = |(set, x): (usize, &Matrix<'a>)| {
        Expression::new(ctx, *x).map_err(|error| within(ctx, set, error))
    };
    let expressions = datasets.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    let work = datasets.iter().map(|x| 200 * x.rows()).sum();
    let found = ctx.map(work, datasets.len(), |ctx, set| {
        let rows = rows_by_name(ctx, &expressions[set])?;
        Ok((table.column_for(ctx, species, set, &datasets[set], &rows)?, rows))
    })?;
    let (columns, by_name): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let rows = table.matches(ctx, &columns, &by_name, options.one_to_one)?;
    let genes = rows.len() / datasets.len();
    ensure!(
        genes > 0,
        "datasets: no gene has {} match in all of them; the first has names like {}, and the last like {}",
        if options.one_to_one { "a one-to-one" } else { "a" },
        datasets[0].row_names().quote(0),
        datasets[datasets.len() - 1].row_names().quote(0)
    );

    let samples: usize = datasets.iter().map(Matrix::columns).sum();
    let widest = datasets.iter().map(Matrix::columns).max().unwrap_or(0);
    let mut values = ctx.zeros(genes.saturating_mul(samples), "the merged matrix")?;
    let mut scores = ctx.zeros(genes * widest, "the z-scores")?;
    let mut source = ctx.reserve(samples, "the samples")?;
    for (set, (x, rows)) in datasets.iter().zip(rows.chunks_exact(genes)).enumerate() {
        let scores = &mut scores[..genes * x.columns()];
        standardize_rows(ctx, &expressions[set].all(), rows, scores)
            .map_err(|error| within(ctx, set, error))?;
        transpose(ctx, scores, genes, &mut values[genes * source.len()..][..scores.len()])?;
        source.extend(std::iter::repeat_n(set, x.columns()));
    }
    let read_as = expressions.iter().map(Expression::values).collect();
    Ok(Merged { genes, values, source, rows, read_as })
}

fn validate(ctx: &Context, datasets: &[Matrix], species: Names) -> Result<()> {
    let count = datasets.len();
    ensure!(count >= 2, "datasets: merging takes at least 2, not {count}");
    ensure!(
        species.len() == count,
        "species: has {} entries, but there are {count} data sets",
        species.len()
    );
    for (set, x) in datasets.iter().enumerate() {
        let number = ctx.position(set);
        let names = x.column_names();
        ensure!(!x.row_names().is_empty(), "datasets: data set {number} has no gene names");
        ensure!(
            x.columns() >= 2,
            "datasets: data set {number} has fewer than the 2 samples that standardising takes"
        );
        let first = names.first_positions();
        if let Some(again) =
            (0..names.len()).find(|&at| first.get(names.get(at)).is_some_and(|&own| own != at))
        {
            let name = names.quote(again);
            return Err(invalid!("datasets: data set {number} repeats the sample name {name}"));
        }
    }
    Ok(())
}

/// Makes a message about `x` name its data set.
fn within(ctx: &Context, set: usize, error: Error) -> Error {
    error.reworded(|message| match message.strip_prefix("x: ") {
        Some(cause) => format!("datasets: in data set {}, {cause}", ctx.position(set)),
        None => message,
    })
}

fn transpose(ctx: &Context, by_gene: &[f64], genes: usize, by_sample: &mut [f64]) -> Result<()> {
    let samples = by_gene.len() / genes;
    let tasks = ranges(samples, BLOCK).zip(by_sample.chunks_mut(BLOCK * genes));
    ctx.for_each(2 * by_gene.len(), tasks, |_, (columns, out)| {
        for (gene, values) in by_gene.chunks_exact(samples).enumerate() {
            for (place, &value) in values[columns.clone()].iter().enumerate() {
                out[place * genes + gene] = value;
            }
        }
        Ok(())
    })
}
