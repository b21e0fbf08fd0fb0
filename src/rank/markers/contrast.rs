//! One gene's comparison of each group with the rest, added up over blocks.

use std::ops::Range;

use crate::base::numeric::moments::Moments;
use crate::base::numeric::tails::{chi_square, student};
use crate::rank::univariate::rank_sums::{BlockRanks, ClassRanks};
use crate::rank::univariate::wilcoxon::corrected;

/// The classes are the groups within each block, as far as they occur there.
pub(super) struct Layout {
    pub classes: Vec<Vec<usize>>,
    pub group_of: Vec<usize>,
    pub blocks: Vec<Range<usize>>,
}

/// One group against the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Contrast {
    pub auc: f64,
    pub difference: f64,
    pub detected: [f64; 2],
    pub statistic: f64,
    pub p_value: f64,
    pub p_safe: f64,
}

/// A group's sums over the blocks.
#[derive(Clone, Copy, Default)]
struct Totals {
    /// The group's samples, and how many of them have the gene.
    count: f64,
    detected: f64,
    /// The sums of n₁n₂/n, and of that times the difference of the means.
    weight: f64,
    difference: f64,
    /// The weighted pairs of a member and another sample, and the statistic with its second and third moment.
    pairs: f64,
    excess: f64,
    variance: f64,
    third: f64,
    /// Satterthwaite's sum of each variance squared over its degrees of freedom.
    doubt: f64,
}

impl Totals {
    fn contrast(&self, [count, detected]: [f64; 2]) -> Contrast {
        let rest = (detected - self.detected) / (count - self.count);
        Contrast {
            auc: 0.5 + self.excess / self.pairs,
            difference: self.difference / self.weight,
            detected: [self.detected / self.count, rest],
            statistic: f64::NAN,
            p_value: f64::NAN,
            p_safe: f64::NAN,
        }
    }
}

/// Wilcoxon's test or, over several blocks, van Elteren's (1960), which divides a block's ranks by n + 1.
pub(super) fn by_ranks(
    layout: &Layout,
    classes: &[ClassRanks],
    blocks: &[BlockRanks],
    out: &mut [Contrast],
) {
    let mut totals = vec![Totals::default(); out.len()];
    for (own, block) in layout.blocks.iter().zip(blocks) {
        let (n, sum) =
            (block.count, classes[own.clone()].iter().map(|class| class.sum).sum::<f64>());
        let scale = if blocks.len() == 1 { 1.0 } else { (n + 1.0).recip() };
        for (class, &group) in classes[own.clone()].iter().zip(&layout.group_of[own.clone()]) {
            let (total, rest) = (&mut totals[group], n - class.count);
            total.count += class.count;
            total.detected += class.detected;
            let pairs = class.count * rest;
            if pairs > 0.0 {
                total.weight += pairs / n;
                total.difference += class.sum - class.count * sum / n;
                total.pairs += scale * pairs;
                total.excess += scale * class.excess;
                // The moments of a sum that is drawn without replacement.
                let share = pairs / (n * (n - 1.0));
                total.variance += scale.powi(2) * share * block.squares;
                total.third +=
                    scale.powi(3) * share * block.cubes * (rest - class.count) / (n - 2.0).max(1.0);
            }
        }
    }
    let all = overall(&totals);
    for (total, out) in totals.iter().zip(out) {
        *out = total.contrast(all);
        if total.variance > 0.0 {
            let excess = if blocks.len() == 1 { corrected(total.excess) } else { total.excess };
            out.statistic = excess / total.variance.sqrt();
            out.p_value = chi_square(out.statistic.powi(2), 1.0).p;
            out.p_safe =
                out.p_value.max(skewed_tail(out.statistic, total.third / total.variance.powf(1.5)));
        }
    }
}

/// The tail beyond z of the gamma law with this skewness (Pearson's type III), where that is the heavy side.
///
/// A rare gene in a small group gives a sum of a few large ranks, whose tail the normal law makes far too light.
fn skewed_tail(z: f64, skewness: f64) -> f64 {
    // Below this, one tail is not heavier than the normal law's two.
    if z.abs() < 2.0 || skewness * z.powi(3) < 3.0 || skewness.abs() < 1e-3 {
        return 0.0;
    }
    let df = 8.0 / skewness.powi(2);
    chi_square(df + z.abs() * (2.0 * df).sqrt(), df).p
}

/// Student's test with a mean for each block or, if not `pooled`, Welch's of the blocks' weighted differences.
pub(super) fn by_moments(layout: &Layout, classes: &[Moments], pooled: bool, out: &mut [Contrast]) {
    let mut totals = vec![Totals::default(); out.len()];
    let mut later = vec![Moments::default(); out.len() + 1];
    // The sum of squares within the blocks, and its degrees of freedom.
    let mut within = [0.0; 2];
    for own in &layout.blocks {
        let (groups, own) = (&layout.group_of[own.clone()], &classes[own.clone()]);
        later[own.len()] = Moments::default();
        (0..own.len()).rev().for_each(|at| later[at] = own[at].merged(&later[at + 1]));
        within = [within[0] + later[0].squares, within[1] + (later[0].count - 1.0).max(0.0)];
        let mut earlier = Moments::default();
        for ((class, &group), later) in own.iter().zip(groups).zip(&later[1..]) {
            let (total, rest) = (&mut totals[group], earlier.merged(later));
            earlier = earlier.merged(class);
            total.count += class.count;
            total.detected += class.detected;
            if class.count.min(rest.count) >= if pooled { 1.0 } else { 2.0 } {
                let weight = class.count * rest.count / (class.count + rest.count);
                total.weight += weight;
                total.difference += weight * class.minus(&rest);
                for side in [class, &rest].into_iter().filter(|side| !pooled && !side.is_constant())
                {
                    let variance = weight * weight * side.variance() / side.count;
                    total.variance += variance;
                    total.doubt += variance * variance / (side.count - 1.0);
                }
            }
        }
    }
    let all = overall(&totals);
    for (total, out) in totals.iter().zip(out) {
        *out = total.contrast(all);
        let left = within[0] - total.difference * out.difference;
        let (variance, df) = match pooled {
            // What is left of an exact fit is rounding.
            true if left <= 1e-14 * within[0] => continue,
            true => (total.weight * left / (within[1] - 1.0), within[1] - 1.0),
            false => (total.variance, total.variance.powi(2) / total.doubt),
        };
        if variance > 0.0 && variance.is_finite() && df > 0.0 {
            out.statistic = total.difference / variance.sqrt();
            out.p_value = student(out.statistic, df).p;
            out.p_safe = out.p_value;
        }
    }
}

/// All samples with a value, and those among them that have the gene.
fn overall(totals: &[Totals]) -> [f64; 2] {
    totals
        .iter()
        .fold([0.0; 2], |[count, detected], own| [count + own.count, detected + own.detected])
}
