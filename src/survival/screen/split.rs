//! The log-rank test between the subjects above and below a cut, for many genes.

use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::vectorized;
use crate::survival::risk_sets::steps::RiskSets;

pub(crate) const LANES: usize = 8;

/// The subjects above a cut against the others.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SplitTest {
    /// NaN if the split carries no information.
    pub statistic: f64,
    /// The ratio of the two groups' observed over expected events.
    pub hazard_ratio: f64,
}

/// The value that a gene's upper half exceeds, or NaN if no value divides it. If the median is also
/// the largest value, the upper part is those who have it.
pub(crate) fn median_cut(values: &[f64], spare: &mut Vec<f64>) -> f64 {
    spare.clear();
    spare.extend(values.iter().filter(|value| !value.is_nan()));
    let Some(last) = spare.len().checked_sub(1) else { return f64::NAN };
    let (lower, &mut middle, upper) = spare.select_nth_unstable_by(last / 2, f64::total_cmp);
    if upper.iter().any(|&value| value > middle) {
        return middle;
    }
    lower.iter().copied().filter(|&value| value < middle).fold(f64::NAN, f64::max)
}

/// Tests up to [`LANES`] genes, whose values are in the order of the risk sets, at their cuts.
pub(crate) fn test_splits(risk_sets: &RiskSets, genes: &[f64], cuts: &[f64]) -> [SplitTest; LANES] {
    let subjects = risk_sets.rows.len();
    let gene = |lane: usize| lane.min(cuts.len() - 1);
    let rows: [&[f64]; LANES] =
        std::array::from_fn(|lane| &genes[gene(lane) * subjects..][..subjects]);
    let cuts: Lanes<LANES> = Lanes(std::array::from_fn(|lane| cuts[gene(lane)]));
    let [mut events, mut observed, mut expected, mut variance] = [Lanes::<LANES>::ZERO; 4];
    vectorized(
        #[inline(always)]
        || {
            for stratum in risk_sets.strata() {
                let (mut all, mut high) = (Lanes::ZERO, Lanes::ZERO);
                for step in stratum {
                    let censored = count(&rows, cuts, step.censored.clone());
                    let left = count(&rows, cuts, risk_sets.leavers(step).iter().copied());
                    let (d, d_high) = count(&rows, cuts, step.events.clone());
                    all = all + censored.0 + d - left.0;
                    high = high + censored.1 + d_high - left.1;
                    let share = high / all.at_least(Lanes::ONE);
                    events += d;
                    observed += d_high;
                    expected += d * share;
                    variance += d * share * (Lanes::ONE - share) * (all - d)
                        / (all - Lanes::ONE).at_least(Lanes::ONE);
                }
            }
        },
    );
    std::array::from_fn(|lane| {
        let [events, observed, expected, variance] =
            [events, observed, expected, variance].map(|sum| sum.0[lane]);
        SplitTest {
            statistic: if variance > 0.0 {
                (observed - expected).powi(2) / variance
            } else {
                f64::NAN
            },
            hazard_ratio: observed / expected * ((events - expected) / (events - observed)),
        }
    })
}

/// How many of these subjects have a value, and how many a value above the cut.
#[inline(always)]
fn count(
    rows: &[&[f64]; LANES],
    cuts: Lanes<LANES>,
    subjects: impl Iterator<Item = usize>,
) -> (Lanes<LANES>, Lanes<LANES>) {
    let (mut all, mut high) = (Lanes::ZERO, Lanes::ZERO);
    for subject in subjects {
        let mut values = Lanes::<LANES>::ZERO;
        values.0.iter_mut().zip(rows).for_each(|(value, row)| *value = row[subject]);
        all += values.map(|value| if value.is_nan() { 0.0 } else { 1.0 });
        high += values.zip(cuts, |value, cut| if value > cut { 1.0 } else { 0.0 });
    }
    (all, high)
}
