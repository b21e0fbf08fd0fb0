//! What is read off samples in the order of their scores: ROC curves, their areas, and groups.

use crate::base::numeric::sort::{Keyed, sorted};
use crate::{Context, Result};

/// Samples by rising score. Those whose score is NaN are left out.
pub(crate) struct Ordered(Vec<Keyed>);

impl Ordered {
    pub fn new(ctx: &Context, scores: impl ExactSizeIterator<Item = f64>) -> Result<Self> {
        sorted(ctx, scores).map(Self)
    }

    fn ties(&self) -> impl DoubleEndedIterator<Item = &[Keyed]> {
        self.0.chunk_by(|a, b| a.key == b.key)
    }

    /// The area under the ROC curve: the weighted share of pairs of a case and a control in which the
    /// case scores higher, with ties as half. It is NaN without such a pair.
    ///
    /// `weigh` gives a sample's weight as a control and as a case.
    pub fn auc(&self, weigh: impl Fn(usize) -> [f64; 2]) -> f64 {
        let (mut pairs, mut controls, mut cases) = (0.0, 0.0, 0.0);
        for ties in self.ties() {
            let tied = total(ties, &weigh);
            pairs += tied[1] * (controls + tied[0] / 2.0);
            controls += tied[0];
            cases += tied[1];
        }
        pairs / (controls * cases)
    }

    /// The same, and adds to each sample's part the area's derivative by the logarithm of its weight.
    /// With weights of 1, those are the centred placements of DeLong et al. (1988) over the class's size.
    pub fn auc_with_parts(&self, weigh: impl Fn(usize) -> [f64; 2], parts: &mut [f64]) -> f64 {
        let auc = self.auc(&weigh);
        let [controls, cases] = total(&self.0, &weigh);
        let mut below = [0.0; 2];
        for ties in self.ties() {
            let tied = total(ties, &weigh);
            let as_case = ((below[0] + tied[0] / 2.0) / controls - auc) / cases;
            let as_control = (1.0 - (below[1] + tied[1] / 2.0) / cases - auc) / controls;
            for record in ties {
                let [control, case] = weigh(record.item as usize);
                parts[record.item as usize] += control * as_control + case * as_case;
            }
            below = [below[0] + tied[0], below[1] + tied[1]];
        }
        auc
    }

    /// The curve from (0, 0) to (1, 1): a threshold, and the shares of controls and of cases that reach it.
    pub fn roc(
        &self,
        ctx: &Context,
        weigh: impl Fn(usize) -> [f64; 2],
    ) -> Result<Vec<(f64, [f64; 2])>> {
        let mut points = ctx.reserve(self.0.len() + 1, "the ROC curve")?;
        let mut above = [0.0; 2];
        points.push((f64::INFINITY, above));
        for ties in self.ties().rev() {
            let tied = total(ties, &weigh);
            if tied != [0.0; 2] {
                above = [above[0] + tied[0], above[1] + tied[1]];
                points.push((ties[0].key, above));
            }
        }
        points.iter_mut().for_each(|(_, sums)| *sums = [sums[0] / above[0], sums[1] / above[1]]);
        Ok(points)
    }

    /// Each of `len` samples' group, from 0, among up to `count` of about equal size. Ties stay together.
    pub fn groups(&self, ctx: &Context, len: usize, count: usize) -> Result<Vec<i32>> {
        let mut groups = ctx.zeros(len, "the groups")?;
        let (mut before, mut group, mut last) = (0, -1, None);
        for ties in self.ties() {
            let middle = (2 * before + ties.len()) as u64;
            let share = Some(middle * count.min(len) as u64 / (2 * self.0.len() as u64));
            group += i32::from(std::mem::replace(&mut last, share) != share);
            ties.iter().for_each(|record| groups[record.item as usize] = group);
            before += ties.len();
        }
        Ok(groups)
    }
}

fn total(records: &[Keyed], weigh: &impl Fn(usize) -> [f64; 2]) -> [f64; 2] {
    let weights = records.iter().map(|record| weigh(record.item as usize));
    weights.fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::testing::check;

    #[test]
    fn the_area_counts_pairs_and_its_parts_are_its_derivatives() {
        check(300, vec((-3..4_i32, 0..2_usize, 0..4_u8), 1..25), |samples| {
            let weigh = |at: usize| {
                [0, 1].map(|kind| f64::from(samples[at].1 == kind) * f64::from(samples[at].2))
            };
            let naive = |nudged: usize, factor: f64| {
                let own = |at: usize| {
                    weigh(at).map(|weight| if at == nudged { weight * factor } else { weight })
                };
                let (mut hits, mut pairs) = (0.0, 0.0);
                for (case, a) in samples.iter().enumerate() {
                    for (control, b) in samples.iter().enumerate() {
                        let weight = own(case)[1] * own(control)[0];
                        hits += weight * f64::from((a.0 - b.0).signum() + 1) / 2.0;
                        pairs += weight;
                    }
                }
                hits / pairs
            };
            let ctx = Context::new();
            let ordered = Ordered::new(&ctx, samples.iter().map(|own| f64::from(own.0))).unwrap();
            let mut parts = vec![0.0; samples.len()];
            let auc = ordered.auc_with_parts(weigh, &mut parts);
            if naive(0, 1.0).is_nan() {
                return assert!(auc.is_nan());
            }
            assert!((auc - naive(0, 1.0)).abs() < 1e-12);
            for (at, part) in parts.iter().enumerate() {
                assert!((part - (naive(at, 1.0001) - naive(at, 0.9999)) / 2e-4).abs() < 1e-7);
            }
            let points = ordered.roc(&ctx, weigh).unwrap();
            let strips = points
                .windows(2)
                .map(|two| (two[1].1[0] - two[0].1[0]) * (two[1].1[1] + two[0].1[1]) / 2.0);
            assert!((auc - strips.sum::<f64>()).abs() < 1e-12);
        });
    }
}
