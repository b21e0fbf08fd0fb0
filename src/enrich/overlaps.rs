//! Over-representation of gene sets in signatures.

use super::co_expression::NullOverlaps;
use super::membership::Universe;
use crate::base::counts::Expression;
use crate::base::numeric::tails::{Tail, hypergeometric};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{AdjustOptions, Adjustment, Context, Matrix, NameSets, Names, Result, Sets, adjust_p};

/// Settings of [`enrich`] and [`enrich_in_matrix`].
#[derive(Debug, Clone)]
pub struct EnrichOptions {
    /// The correction over the sets, within each signature. Default: Benjamini-Hochberg.
    pub adjust: Adjustment,
    /// A set is enriched where its adjusted p is at most this. Default: 0.05.
    pub level: f64,
    /// A set with fewer genes in the universe gets no p-value, and does not count as a test. Default: 0.
    pub min_size: usize,
    /// The seed of the random outcomes that measure co-expression. Default: 1.
    pub seed: u64,
}

impl Default for EnrichOptions {
    fn default() -> Self {
        Self { adjust: Adjustment::Bh, level: 0.05, min_size: 0, seed: 1 }
    }
}

/// Tests of every set in the first signature, then of every set in the second, and so on.
#[derive(Debug, Clone, PartialEq)]
pub struct Enrichment {
    /// How many different genes the universe has.
    pub universe_size: usize,
    /// For each signature, its genes in the universe.
    pub signature_size: Vec<usize>,
    /// For each set, its genes in the universe.
    pub size: Vec<usize>,
    /// For each set, the number of signatures in which it is enriched.
    pub n_enriched: Vec<usize>,
    /// For each test, the genes of the universe that are in both the signature and the set.
    pub overlap: Vec<usize>,
    /// For each test, the chance of at least that overlap.
    pub p_value: Vec<f64>,
    /// Its natural logarithm, which stays finite after it has underflowed.
    pub log_p: Vec<f64>,
    /// For each test, p adjusted over all the sets.
    pub p_adjusted: Vec<f64>,
    /// For each test, the overlap over the one that chance would give.
    pub fold_enrichment: Vec<f64>,
    /// For each test, the shared genes, as positions in the universe or rows of the matrix.
    pub shared: Sets,
    /// For each test, the hypergeometric p-value, which takes genes to be independent.
    pub p_hypergeometric: Vec<f64>,
}

/// Tests each of `sets` for over-representation in each signature of `genes`.
///
/// The p-value is the hypergeometric upper tail, which takes genes to be independent; prefer
/// `enrich_in_matrix`. Only genes of `universe` count, each once, and an empty name is no gene. Takes time
/// linear in the names, the overlaps and the number of tests.
pub fn enrich(
    ctx: &Context,
    genes: NameSets,
    sets: NameSets,
    universe: Names,
    options: &EnrichOptions,
) -> Result<Enrichment> {
    begin!(ctx);
    test(ctx, genes, sets, universe, None, options)
}

/// The same among the genes of the matrix that the signatures were selected from, allowing for their
/// co-expression.
///
/// Of counts, only genes with enough reads are in the universe. Takes the time of multiplying `x` by
/// 1,024 random outcomes, and memory for one copy of it.
pub fn enrich_in_matrix(
    ctx: &Context,
    genes: NameSets,
    sets: NameSets,
    x: Matrix,
    options: &EnrichOptions,
) -> Result<Enrichment> {
    begin!(ctx);
    let expression = Expression::new(ctx, x)?;
    ensure!(x.columns() > 2, "universe: has {} samples, which show no co-expression", x.columns());
    let names = Universe::names_of(ctx, "universe", &expression)?;
    let mut found =
        test(ctx, genes, sets, Names::of_bytes(&names), Some(expression.expressed()), options)?;
    found.shared.members.iter_mut().for_each(|gene| *gene = expression.row(*gene));
    Ok(found)
}

fn test(
    ctx: &Context,
    genes: NameSets,
    sets: NameSets,
    names: Names,
    x: Option<Matrix>,
    options: &EnrichOptions,
) -> Result<Enrichment> {
    let level = options.level;
    ensure!(level > 0.0 && level < 1.0, "level: is {level}, but must lie between 0 and 1");
    let universe = Universe::new("universe", names)?;
    let signatures = universe.find(ctx, genes, "genes")?;
    let sets = universe.find(ctx, sets, "sets")?;
    let n_sets = sets.sizes.len();
    let total = universe.size();
    ensure!(
        signatures.sizes.iter().any(|&size| size < total),
        "genes: are the whole universe, so no set can be over-represented; pass only the selected \
         genes, such as those with a small adjusted p"
    );
    let holders = universe.holders(ctx, &sets)?;
    let tests = signatures.sizes.len().saturating_mul(n_sets);
    let pairs = || {
        signatures.iter().enumerate().flat_map(|(signature, genes)| {
            let holders = &holders;
            genes.iter().flat_map(move |&gene| {
                holders.of(gene).iter().map(move |set| (signature * n_sets + set, gene))
            })
        })
    };
    let mut overlap: Vec<usize> = ctx.zeros(tests, "the overlaps")?;
    pairs().for_each(|(test, _)| overlap[test] += 1);
    let mut next = ctx.collect(
        overlap.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size))),
        "the overlaps",
    )?;
    let mut members = ctx.zeros(overlap.iter().sum(), "the shared genes")?;
    for (test, gene) in pairs() {
        members[next[test]] = gene;
        next[test] += 1;
    }
    let null = |x| {
        NullOverlaps::new(
            ctx,
            &x,
            &universe,
            (&holders, n_sets),
            signatures.sizes.clone(),
            options.seed,
        )
    };
    let null = x.map(null).transpose()?;

    let mut columns: Vec<[f64; 5]> = ctx.zeros(tests, "the p-values")?;
    ctx.for_each(200 * tests, columns.chunks_mut(n_sets).enumerate(), |ctx, (signature, rows)| {
        let length = signatures.sizes[signature];
        for (set, (row, &size)) in rows.iter_mut().zip(&sets.sizes).enumerate() {
            let overlap = overlap[signature * n_sets + set];
            let plain = if size < options.min_size {
                Tail::MISSING
            } else {
                hypergeometric(overlap, size, length, total)
            };
            let tail = null.as_ref().filter(|_| plain.p < 1.0);
            let tail = tail.map_or(plain, |null| {
                plain.at_least(null.tail(set, overlap, [size, length, total]))
            });
            *row = [
                tail.p,
                tail.log_p,
                0.0,
                overlap as f64 * total as f64 / (size as f64 * length as f64),
                plain.p,
            ];
        }
        let p = ctx.collect(rows.iter().map(|row| row[0]), "the p-values")?;
        let adjusted = adjust_p(ctx, &p, &AdjustOptions { method: options.adjust })?;
        rows.iter_mut().zip(adjusted).for_each(|(row, adjusted)| row[2] = adjusted);
        Ok(())
    })?;
    let column = |at: usize| ctx.collect(columns.iter().map(|row| row[at]), "the p-values");
    let count = |set| columns[set..].iter().step_by(n_sets).filter(|row| row[2] <= level).count();
    Ok(Enrichment {
        universe_size: total,
        signature_size: signatures.sizes,
        size: sets.sizes,
        n_enriched: ctx.collect((0..n_sets).map(count), "the sets")?,
        shared: Sets { members, sizes: overlap.clone() },
        overlap,
        p_value: column(0)?,
        log_p: column(1)?,
        p_adjusted: column(2)?,
        fold_enrichment: column(3)?,
        p_hypergeometric: column(4)?,
    })
}
