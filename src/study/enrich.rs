//! Over-representation of gene sets in signatures.

use std::collections::HashMap;
use std::ops::Range;

use crate::base::error::ensure;
use crate::base::pairing::{Named, Side, ensure_spelled_alike};
use crate::base::tails::hypergeometric;
use crate::{AdjustOptions, Adjustment, Context, NameSets, Names, Result, adjust_p};

/// Gene sets per task.
const BLOCK: usize = 32;

/// Settings of [`enrich`].
#[derive(Debug, Clone)]
pub struct EnrichOptions {
    /// The correction over the sets, within each signature. Default: Benjamini-Hochberg.
    pub adjust: Adjustment,
    /// A set is enriched where its adjusted p is at most this. Default: 0.05.
    pub level: f64,
}

impl Default for EnrichOptions {
    fn default() -> Self {
        Self { adjust: Adjustment::Bh, level: 0.05 }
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
}

/// Tests each of `sets` for over-representation in each signature of `genes`.
///
/// The p-value is the hypergeometric upper tail. Only genes of `universe` count, each once, and an
/// empty name is no gene. Takes time linear in the names, the overlaps and the number of tests.
pub fn enrich(
    ctx: &Context,
    genes: NameSets,
    sets: NameSets,
    universe: Names,
    options: &EnrichOptions,
) -> Result<Enrichment> {
    let level = options.level;
    ensure!(level > 0.0 && level < 1.0, "level: is {level}, but must lie between 0 and 1");
    let known = universe.first_positions();
    ensure!(!known.is_empty(), "universe: is empty; give the genes that could have been selected");
    for (lists, argument) in [(genes, "genes"), (sets, "sets")] {
        lists.validate(argument)?;
        ensure!(!lists.members.is_empty(), "{argument}: is empty");
        if 2 * lists.members.iter().take(1000).filter(|name| known.contains_key(name)).count()
            < lists.members.len().min(1000)
        {
            let own = Side::new(argument, lists.members, lists.members.len());
            ensure_spelled_alike(
                Named::Gene,
                own,
                Side::new("universe", universe, universe.len()),
            )?;
        }
        ensure!(
            lists.members.iter().any(|name| known.contains_key(name)),
            "{argument}: none is in the universe: they have names like {}, and the universe like {}",
            lists.members.quote(0),
            universe.quote(0)
        );
    }
    let (n_signatures, n_sets) = (genes.sizes.len(), sets.sizes.len());
    let holders = Holders::new(ctx, genes, &known, universe.len())?;
    ensure!(
        holders.sizes.iter().any(|&size| size < known.len()),
        "genes: are the whole universe, so no set can be over-represented; pass only the selected \
         genes, such as those with a small adjusted p"
    );
    let tests = n_signatures.saturating_mul(n_sets);

    let mut size = ctx.zeros(n_sets, "the sets")?;
    let mut by_set: Vec<usize> = ctx.zeros(tests, "the overlaps")?;
    let spans = ctx.collect(sets.spans(), "the sets")?;
    let longest = sets.sizes.iter().copied().max().unwrap_or(0);
    ctx.for_each_with(
        50 * sets.members.len(),
        spans
            .chunks(BLOCK)
            .zip(size.chunks_mut(BLOCK))
            .zip(by_set.chunks_mut(BLOCK * n_signatures)),
        |ctx| ctx.reserve(longest, "a set"),
        |_, members, ((spans, sizes), overlaps)| {
            let overlaps = overlaps.chunks_exact_mut(n_signatures);
            for ((span, size), overlaps) in spans.iter().zip(sizes).zip(overlaps) {
                find(sets.members, span.clone(), &known, members);
                *size = members.len();
                for &(_, signature) in members.iter().flat_map(|&gene| holders.of(gene)) {
                    overlaps[signature] += 1;
                }
            }
            Ok(())
        },
    )?;

    let overlap = (0..tests).map(|test| by_set[test % n_sets * n_signatures + test / n_sets]);
    let overlap = ctx.collect(overlap, "the overlaps")?;
    let zeros = || ctx.zeros::<f64>(tests, "the p-values");
    let (mut p_value, mut log_p, mut p_adjusted) = (zeros()?, zeros()?, zeros()?);
    let columns = p_value.chunks_mut(n_sets).zip(log_p.chunks_mut(n_sets));
    let columns = columns.zip(p_adjusted.chunks_mut(n_sets)).enumerate();
    ctx.for_each(200 * tests, columns, |ctx, (signature, ((p, log_p), adjusted))| {
        for (set, &overlap) in overlap[signature * n_sets..][..n_sets].iter().enumerate() {
            let tail = hypergeometric(overlap, size[set], holders.sizes[signature], known.len());
            (p[set], log_p[set]) = (tail.p, tail.log_p);
        }
        adjusted.copy_from_slice(&adjust_p(ctx, p, &AdjustOptions { method: options.adjust })?);
        Ok(())
    })?;
    let count = |set| p_adjusted[set..].iter().step_by(n_sets).filter(|&&p| p <= level).count();
    Ok(Enrichment {
        universe_size: known.len(),
        signature_size: holders.sizes,
        size,
        n_enriched: ctx.collect((0..n_sets).map(count), "the sets")?,
        overlap,
        p_value,
        log_p,
        p_adjusted,
    })
}

/// Each gene's place in the universe.
type Known<'a> = HashMap<&'a [u8], usize>;

/// Fills `found` with the places of these names in the universe, each once.
fn find(names: Names, span: Range<usize>, known: &Known, found: &mut Vec<usize>) {
    found.clear();
    found.extend(span.filter_map(|index| known.get(names.get(index))));
    found.sort_unstable();
    found.dedup();
}

/// The signatures that hold each gene.
struct Holders {
    /// Genes with their signatures, by gene.
    pairs: Vec<(usize, usize)>,
    starts: Vec<usize>,
    sizes: Vec<usize>,
}

impl Holders {
    fn new(ctx: &Context, genes: NameSets, known: &Known, places: usize) -> Result<Self> {
        let what = "the signatures";
        let mut pairs = ctx.reserve(genes.members.len(), what)?;
        let mut found = ctx.reserve(genes.members.len(), what)?;
        let mut sizes = ctx.reserve(genes.sizes.len(), what)?;
        for (signature, span) in genes.spans().enumerate() {
            find(genes.members, span, known, &mut found);
            pairs.extend(found.iter().map(|&gene| (gene, signature)));
            sizes.push(found.len());
        }
        pairs.sort_unstable();
        let starts = (0..=places).map(|gene| pairs.partition_point(|pair| pair.0 < gene));
        let starts = ctx.collect(starts, what)?;
        Ok(Self { pairs, starts, sizes })
    }

    fn of(&self, gene: usize) -> &[(usize, usize)] {
        &self.pairs[self.starts[gene]..self.starts[gene + 1]]
    }
}
