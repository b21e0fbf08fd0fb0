//! The null law of a statistic in few samples, from permutations pooled over all genes.
//!
//! One gene's permutations cannot give a small p there, but a hundred arrangements of many thousand
//! genes can. True effects must not fill the tail. So the observed arrangement is left out; under
//! the others an effect swells a gene's own variance, and where that counts for little it is removed.

use crate::base::numeric::simd::{any_negative, dot, or_zero, vectorized};
use crate::base::resample::driver::tie_floor;
use crate::base::runtime::threads::ranges;
use crate::rank::cohort::Cohort;
use crate::rank::linear::{Block, LANES, WeightedGenes};
use crate::rank::permutation::{Arrangements, Projections, Statistics};
use crate::rank::univariate::moderated::Prior;
use crate::{Context, Result};

const ARRANGEMENTS: usize = 160;
/// Among this many arrangements the observed one can count too, and leave room for a finding at 5%.
const ENOUGH: usize = 50;
/// Blocks of genes per task.
const BLOCKS: usize = 32;

/// For each of the ascending roots of F in `observed`, the share of the permuted ones that reach it.
pub(super) fn pooled_shares(
    ctx: &Context,
    source: &WeightedGenes,
    cohort: &Cohort,
    genes: &[usize],
    prior: Prior,
    observed: &[f64],
) -> Result<Vec<f64>> {
    let model = &source.model;
    let tests =
        Projections::new(ctx, source, genes, prior, prior.df > 2.0 * model.samples.len() as f64)?;
    // In the order of their values, so that the order of the columns does not decide what is drawn.
    let key = |&sample: &usize| {
        let values =
            genes.iter().take(LANES).map(|&gene| source.x.get(gene, cohort.columns[sample]));
        values.map(or_zero).sum::<f64>()
    };
    let mut strata = cohort.blocks(ctx)?;
    strata.iter_mut().for_each(|members| members.sort_by(|a, b| key(a).total_cmp(&key(b))));
    strata.sort_by(|a, b| key(&a[0]).total_cmp(&key(&b[0])));
    let arrangements = Arrangements::within(ctx, cohort, strata, ARRANGEMENTS, 1)?;
    let is_observed = |terms: &Vec<f64>| {
        let permuted = terms.chunks_exact(model.samples.len()).skip(model.nuisance);
        let shared =
            |term| model.terms[model.nuisance..].iter().map(move |own| dot(own, term).powi(2));
        permuted.flat_map(shared).sum::<f64>() > 0.95 * model.tested() as f64
    };
    let mut pool = arrangements.relabelling.pool(ctx)?;
    let mut labellings: Vec<_> = (0..arrangements.relabelling.count)
        .map(|number| tests.labelling(&arrangements.donors(number, &mut pool)))
        .collect();
    labellings.retain(|terms| !is_observed(terms));

    let floors = ctx.collect(observed.iter().copied().map(tie_floor), "the observed statistics")?;
    let counts = ctx.for_each_with(
        genes.len() * labellings.len() * 4,
        ranges(genes.len().div_ceil(LANES), BLOCKS),
        |ctx| ctx.zeros::<usize>(floors.len() + 1, "the observed statistics"),
        |_, counts, blocks| {
            vectorized(
                #[inline(always)]
                || {
                    for (block, labelling) in
                        blocks.flat_map(|block| labellings.iter().map(move |own| (block, own)))
                    {
                        let statistics = tests.of(block, labelling);
                        if any_negative((Block::splat(floors[0]) - statistics).0.into_iter()) {
                            for statistic in
                                statistics.0.into_iter().filter(|&own| own >= floors[0])
                            {
                                counts[floors.partition_point(|&floor| floor <= statistic)] += 1;
                            }
                        }
                    }
                },
            );
            Ok(())
        },
    )?;
    let counts_itself = labellings.len() >= ENOUGH;
    let draws = (genes.len() * labellings.len()).max(1);
    let mut reached = 0;
    let mut shares = floors;
    for (at, share) in shares.iter_mut().enumerate().rev() {
        reached += counts.iter().map(|counts| counts[at + 1]).sum::<usize>();
        *share =
            (reached + if counts_itself { observed.len() - at } else { 0 }) as f64 / draws as f64;
    }
    Ok(shares)
}
