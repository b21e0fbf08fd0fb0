//! Each gene's distribution in each class, as a curve over latent normal scores.

use std::ops::Range;

use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::dot;
use crate::base::numeric::tails::{normal_quantile, normal_upper};
use crate::classify::Training;
use crate::simulate::Curve;
use crate::{Context, Result};

pub(crate) const KNOTS: usize = 33;
pub(crate) const REACH: f64 = 4.0;
/// Beyond its extremes, a curve goes on with its slope over this many gaps between values.
const TAIL_GAPS: usize = 3;
/// That slope is made steeper, since a sample's tails are lighter than its population's.
const TAIL_STRETCH: f64 = 1.5;
const BLOCK: usize = 64;

pub(crate) type Knots = [f64; KNOTS];

/// The expected scores of `count` ordered samples, each scaled by a random one of `spreads`.
pub(crate) fn ordered_scores(count: usize, spreads: &[f64]) -> Vec<f64> {
    const STEPS: usize = 400;
    // The scores' distribution function, on the normal scale, where it is nearly straight.
    let score = |step: usize| Curve::score(step as f64, STEPS + 1, 2.0 * REACH);
    let below =
        |score: f64| spreads.iter().map(|spread| normal_upper(-score / spread).p).sum::<f64>();
    let table: Vec<f64> = (0..=STEPS)
        .map(|step| normal_quantile(below(score(step)) / spreads.len() as f64))
        .collect();
    let blom = |rank: usize| normal_quantile((rank as f64 + 0.625) / (count as f64 + 0.25));
    (0..count)
        .map(|rank| Curve { values: &table, reach: 2.0 * REACH }.crossing(blom(rank)))
        .collect()
}

/// Replaces each gene's values by the scores of their ranks within each group of samples. Tied
/// values share the mean of their scores.
pub(crate) fn to_scores(
    ctx: &Context,
    values: &mut [f64],
    groups: &[Range<usize>],
    spreads: &[f64],
) -> Result<()> {
    let samples = groups.iter().map(Range::len).sum::<usize>();
    let tables: Vec<_> = groups.iter().map(|group| ordered_scores(group.len(), spreads)).collect();
    let new_ranks = |_: &Context| Ok(Ranks::default());
    let work = 15 * values.len();
    ctx.for_each_with(work, values.chunks_mut(BLOCK * samples), new_ranks, |_, ranks, genes| {
        for gene in genes.chunks_exact_mut(samples) {
            for (group, table) in groups.iter().zip(&tables) {
                let values = &mut gene[group.clone()];
                let mut below = 0;
                for ties in ranks.order(values).chunk_by(|a, b| a.key == b.key) {
                    let score =
                        table[below..][..ties.len()].iter().sum::<f64>() / ties.len() as f64;
                    ties.iter().for_each(|record| values[record.item as usize] = score);
                    below += ties.len();
                }
            }
        }
        Ok(())
    })
    .map(drop)
}

/// Each gene's curve in each class: through its ordered values, and within the range of all values.
pub(crate) fn class_curves(
    ctx: &Context,
    data: &Training,
    spreads: &[f64],
) -> Result<Vec<[Knots; 2]>> {
    let tables = [0, 1].map(|class| ordered_scores(data.classes[class].len(), spreads));
    let range = |gene: usize, (least, most): (f64, f64)| {
        let values = data.gene(gene).iter().map(|value| value + data.center[gene]);
        values.fold((least, most), |(least, most), value| (least.min(value), most.max(value)))
    };
    let (least, most) =
        (0..data.center.len()).fold((f64::MAX, f64::MIN), |so_far, gene| range(gene, so_far));
    let mut curves: Vec<[Knots; 2]> = ctx.zeros(data.center.len(), "the genes' curves")?;
    let work = 20 * data.values.len();
    let blocks = curves.chunks_mut(BLOCK).enumerate();
    let new_ranks = |_: &Context| Ok(Ranks::default());

    ctx.for_each_with(work, blocks, new_ranks, |_, ranks, (block, curves)| {
        for (gene, curves) in (block * BLOCK..).zip(curves) {
            for ((curve, class), scores) in curves.iter_mut().zip(&data.classes).zip(&tables) {
                let ordered = ranks.order(&data.gene(gene)[class.clone()]);
                let last = scores.len() - 1;
                let mut above = 0;
                let gaps = TAIL_GAPS.min(last);
                for (knot, value) in curve.iter_mut().enumerate() {
                    let score = Curve::score(knot as f64, KNOTS, REACH);
                    above += scores[above..].iter().take_while(|&&other| other <= score).count();
                    let (from, to, stretch) = match above {
                        0 => (0, gaps, TAIL_STRETCH),
                        _ if above > last => (last, last - gaps, TAIL_STRETCH),
                        _ => (above - 1, above, 1.0),
                    };
                    let slope = stretch * (ordered[to].key - ordered[from].key)
                        / (scores[to] - scores[from]);
                    let centred = ordered[from].key + slope * (score - scores[from]);
                    *value = (data.center[gene] + centred).clamp(least, most);
                }
            }
        }
        Ok(())
    })?;
    Ok(curves)
}

/// Student's t between the two classes of a gene whose mean is zero; 0 if it is constant.
pub(crate) fn student_t(centred: &[f64], second: Range<usize>) -> f64 {
    let (all, size) = (centred.len() as f64, second.len() as f64);
    let signal = centred[second].iter().sum::<f64>() * (all / (size * (all - size))).sqrt();
    let total = dot(centred, centred);
    let within = (total - signal * signal).max(1e-3 * total);
    if total > 1e-12 { signal / (within / (all - 2.0)).sqrt() } else { 0.0 }
}
