//! The step through which every analysis takes its matrix.

use super::judge::{judged, log_offset};
use super::libraries::{genes_with_reads, is_shallow, totals};
use super::tmm;
use crate::base::data::matrix::{LogScale, Matrix, Values};
use crate::base::data::samples::pick;
use crate::base::numeric::moments::map_moments;
use crate::base::numeric::ranks::median;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};

/// The rule of Chen, Lun and Smyth (2016): a gene needs this many reads, at the median depth, in as
/// many samples as the smallest group has…
const LEAST_READS: f64 = 10.0;
/// …and this many in all.
const LEAST_TOTAL: f64 = 15.0;
/// The reads added before the logarithm, at the mean depth.
const PRIOR_READS: f64 = 2.0;

/// The size of the smallest group that is looked for among samples whose groups are not known.
pub(crate) fn least_samples(samples: usize) -> f64 {
    samples.div_ceil(10).max(2).min(samples) as f64
}

/// The genes that are analysed, of counts.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    All,
    /// All, and the samples may be single cells.
    Rare,
    /// Those with enough reads for a group of this size.
    Expressed(f64),
}

/// A matrix as analyses read it. Counts are normalised and logged as they are read, and nothing is
/// learnt from samples other than the given ones.
pub(crate) struct Expression<'a> {
    x: Matrix<'a>,
    /// The rows that are analysed, if not all.
    genes: Option<Vec<usize>>,
    /// For counts, each column's TMM factor and its reads times that; NaN for columns not in use.
    pub factors: Vec<f64>,
    pub depths: Vec<f64>,
    /// The same offset for all samples, so that no reads means the same value at any depth.
    even: Vec<LogScale>,
    /// Half a read in each sample, which leaves a gene's mean nearly free of the depth.
    half_read: Vec<LogScale>,
}

impl<'a> Expression<'a> {
    /// All samples, and the genes that have reads in some of them.
    pub fn new(ctx: &Context, x: Matrix<'a>) -> Result<Self> {
        Self::of_all_samples(ctx, x, Kept::Expressed(least_samples(x.columns())))
    }

    /// The same, but unlogged values are logged too unless the caller has said what they are. Otherwise a
    /// few abundant genes would decide which samples are alike, and a fold change would be no difference.
    pub fn on_log_scale(ctx: &Context, x: Matrix<'a>) -> Result<Self> {
        let expression = Self::new(ctx, x)?;
        let is_open = x.values() == Values::Auto && expression.values() == Values::AsIs;
        match is_open.then(|| log_offset(ctx, &x)).transpose()?.flatten() {
            Some(offset) => Self::logged(ctx, x, offset),
            None => Ok(expression),
        }
    }

    /// The logarithms of the values plus an offset.
    pub fn logged(ctx: &Context, x: Matrix<'a>, offset: f64) -> Result<Self> {
        // The logarithm would hide an infinite value.
        map_moments(ctx, &x, &[ctx.collect(0..x.columns(), "the samples")?], |_| ())?;
        let scales = std::iter::repeat_n(LogScale { factor: 1.0, offset }, x.columns());
        Ok(Self { even: ctx.collect(scales, "the samples")?, ..Self::as_is(x) })
    }

    /// What was added before the logarithm of values that are no counts; 0 if they were not logged.
    pub fn log_offset(&self) -> f64 {
        if self.values() == Values::AsIs { self.prior_count() } else { 0.0 }
    }

    /// All samples, normalised on every gene.
    pub fn unfiltered(ctx: &Context, x: Matrix<'a>) -> Result<Self> {
        Self::of_all_samples(ctx, x, Kept::All)
    }

    fn of_all_samples(ctx: &Context, x: Matrix<'a>, kept: Kept) -> Result<Self> {
        x.ensure_not_empty()?;
        let columns = ctx.collect(0..x.columns(), "the samples")?;
        Self::of_judged(ctx, judged(ctx, x)?, &columns, || Ok(kept))
    }

    /// Some samples of a judged matrix. `group` gives the size of their smallest group.
    pub fn among(
        ctx: &Context,
        x: Matrix<'a>,
        columns: &[usize],
        group: impl FnOnce() -> Result<f64>,
    ) -> Result<Self> {
        Self::of_judged(ctx, x, columns, || group().map(Kept::Expressed))
    }

    /// Some samples of a judged matrix, with every gene, however few reads it has.
    pub fn with_rare_genes(ctx: &Context, x: Matrix<'a>, columns: &[usize]) -> Result<Self> {
        Self::of_judged(ctx, x, columns, || Ok(Kept::Rare))
    }

    pub fn as_is(x: Matrix<'a>) -> Self {
        Self {
            x: x.with_values(Values::AsIs),
            genes: None,
            factors: Default::default(),
            depths: Default::default(),
            even: Default::default(),
            half_read: Default::default(),
        }
    }

    /// `kept` is asked only of counts.
    fn of_judged(
        ctx: &Context,
        x: Matrix<'a>,
        columns: &[usize],
        kept: impl FnOnce() -> Result<Kept>,
    ) -> Result<Self> {
        match x.values() {
            Values::Counts => Self::of_counts(ctx, x, columns, kept()?),
            _ => Ok(Self::as_is(x)),
        }
    }

    fn of_counts(ctx: &Context, x: Matrix<'a>, columns: &[usize], kept: Kept) -> Result<Self> {
        let given_sizes = pick(x.library_sizes(), columns);
        let mut given_factors = pick(x.factors(), columns);
        let sums = totals(ctx, &x, columns)?;
        let mut sizes = if given_sizes.is_empty() { sums } else { given_sizes };
        if kept == Kept::Rare && given_factors.is_empty() && is_shallow(ctx, &x, columns)? {
            given_factors = ctx.collect(columns.iter().map(|_| 1.0), "the samples")?;
        }
        // The genes that TMM sees.
        let genes = match kept {
            Kept::Expressed(group) => {
                expressed_genes(ctx, &x, columns, &sizes, &given_factors, group)?
            }
            _ if given_factors.is_empty() => {
                genes_with_reads(ctx, &x, columns, &sizes, 0.0, f64::MIN_POSITIVE)?
            }
            _ => Vec::new(),
        };
        let is_filtered = matches!(kept, Kept::Expressed(_)) && genes.len() < x.rows();
        let mut factors = given_factors;
        if factors.is_empty() {
            let seen = if genes.len() < x.rows() { x.showing(&genes) } else { x };
            if x.library_sizes().is_empty() && is_filtered {
                sizes = totals(ctx, &seen, columns)?;
            }
            factors = tmm::factors(ctx, &seen, columns, &sizes)?;
        }

        let mut expression = Self { x, ..Self::as_is(x) };
        let missing = || ctx.collect(std::iter::repeat_n(f64::NAN, x.columns()), "the samples");
        (expression.factors, expression.depths) = (missing()?, missing()?);
        for ((&column, size), factor) in columns.iter().zip(sizes).zip(factors) {
            expression.factors[column] = factor;
            expression.depths[column] = size * factor;
        }
        let depths = &expression.depths;
        let mean = columns.iter().map(|&at| depths[at]).sum::<f64>() / columns.len() as f64;
        let per_million = 1e6 / (mean + 2.0 * PRIOR_READS);
        let even = |depth: &f64| LogScale {
            factor: per_million * mean / depth,
            offset: per_million * PRIOR_READS,
        };
        expression.even = ctx.collect(depths.iter().map(even), "the samples")?;
        expression.half_read = ctx.collect(depths.iter().copied().map(half_read), "the samples")?;
        expression.genes = is_filtered.then_some(genes);
        Ok(expression)
    }

    /// Counts, or as it is.
    pub fn values(&self) -> Values {
        self.x.values()
    }

    /// For counts, the counts per million that are added before the logarithm.
    pub fn prior_count(&self) -> f64 {
        self.even.first().map_or(0.0, |scale| scale.offset)
    }

    /// The matrix as it was given.
    pub fn source(&self) -> &Matrix<'a> {
        &self.x
    }

    /// Every gene, on the scale of analysis.
    pub fn all(&self) -> Matrix<'_> {
        self.x.logged(&self.even)
    }

    /// The genes that are analysed.
    pub fn expressed(&self) -> Matrix<'_> {
        self.only_expressed(self.all())
    }

    /// The same with voom's logarithms, which linear models and classifiers take.
    pub fn for_models(&self) -> Matrix<'_> {
        self.only_expressed(self.x.logged(&self.half_read))
    }

    fn only_expressed<'s>(&'s self, x: Matrix<'s>) -> Matrix<'s> {
        self.genes.as_ref().map_or(x, |genes| x.showing(genes))
    }

    /// The row in the given matrix of an analysed gene.
    pub fn row(&self, gene: usize) -> usize {
        self.genes.as_ref().map_or(gene, |genes| genes[gene])
    }

    /// The rows of all the analysed genes.
    pub fn rows(&self, ctx: &Context) -> Result<Vec<usize>> {
        ctx.collect((0..self.expressed().rows()).map(|gene| self.row(gene)), "the genes")
    }

    /// Goes on with only these of the analysed genes.
    pub fn keep(&mut self, mut genes: Vec<usize>) {
        genes.iter_mut().for_each(|gene| *gene = self.row(*gene));
        self.genes = Some(genes);
    }

    /// A value for each row of the given matrix, from one for each analysed gene.
    pub fn expand<T: Clone>(&self, ctx: &Context, values: Vec<T>, absent: T) -> Result<Vec<T>> {
        let Some(genes) = &self.genes else { return Ok(values) };
        let mut all = ctx.collect(std::iter::repeat_n(absent, self.x.rows()), "the genes")?;
        genes.iter().zip(values).for_each(|(&row, value)| all[row] = value);
        Ok(all)
    }
}

/// Counts per million as Law et al. (2014) log them.
pub(super) fn half_read(depth: f64) -> LogScale {
    let factor = 1e6 / (depth + 1.0);
    LogScale { factor, offset: 0.5 * factor }
}

fn expressed_genes(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    sizes: &[f64],
    factors: &[f64],
    group: f64,
) -> Result<Vec<usize>> {
    let least_reads = |depths: Vec<f64>| -> Vec<f64> {
        let typical = median(&mut depths.clone());
        depths.iter().map(|depth| LEAST_READS * (depth / typical)).collect()
    };
    let mut least = least_reads(sizes.to_vec());
    if !factors.is_empty() {
        // The caller may have filtered already, before or after normalising, and loses no more.
        let normalized = least_reads(sizes.iter().zip(factors).map(|(a, b)| a * b).collect());
        least.iter_mut().zip(normalized).for_each(|(least, other)| *least = least.min(other));
    }
    // A large group needs reads in only most of its samples.
    let samples = group.min(10.0 + 0.7 * (group - 10.0));
    let genes = genes_with_reads(ctx, x, columns, &least, samples, LEAST_TOTAL)?;
    ensure!(
        !genes.is_empty(),
        "x: no gene has {LEAST_READS} reads in {samples:.0} samples; if these are not read counts, \
         set values to \"as_is\""
    );
    Ok(genes)
}
