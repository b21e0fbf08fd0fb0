//! The log-rank chi-square of one labelling, from the records' contributions.
//!
//! The variance matrix is the Laplacian of a graph whose links are the groups' covariances. One
//! group, the reference, needs no sums: its links are what the others' variances leave over.

use super::weights::Contribution;

/// A link below this contribution of the sums it was subtracted from is rounding error.
const NOISE: f64 = 1e-10;

#[derive(Clone, Copy, Default)]
struct Totals {
    score: f64,
    variance: f64,
    magnitude: f64,
}

/// Sums for the groups `0..groups`; the reference is group number `groups`.
pub(crate) struct Sums {
    groups: usize,
    totals: Vec<Totals>,
    /// Per group, the signed pair variances of its records so far in this stratum.
    earlier: Vec<f64>,
    /// For each group, its records' overlap with the earlier records of each group.
    overlap: Vec<f64>,
    /// After [`Self::link`]: a row per group, with its links to later groups and the reference.
    links: Vec<f64>,
}

impl Sums {
    pub fn new(groups: usize) -> Self {
        Self {
            groups,
            totals: vec![Totals::default(); groups],
            earlier: vec![0.0; groups],
            overlap: vec![0.0; groups * groups],
            links: vec![0.0; groups * (groups + 1)],
        }
    }

    pub fn clear(&mut self) {
        self.totals.fill(Totals::default());
        self.overlap.fill(0.0);
    }

    /// Adds one stratum's records of the groups other than the reference, in time order.
    #[inline(always)]
    pub fn add_stratum(&mut self, records: impl FnOnce(&mut Adder)) {
        self.earlier.fill(0.0);
        records(&mut Adder {
            totals: &mut self.totals,
            earlier: &mut self.earlier,
            overlap: &mut self.overlap,
        });
    }

    /// Turns the sums into links. Call it once all strata are in.
    pub fn link(&mut self) {
        let groups = self.groups;
        for (a, links) in self.links.chunks_exact_mut(groups + 1).enumerate() {
            let own = &self.totals[a];
            let mut rest = own.variance;
            for (b, other) in self.totals.iter().enumerate() {
                let link = self.overlap[a * groups + b] + self.overlap[b * groups + a];
                rest -= link;
                links[b] = if b > a && link > NOISE * own.magnitude.min(other.magnitude) {
                    link
                } else {
                    0.0
                };
            }
            links[groups] = if rest > NOISE * own.magnitude { rest } else { 0.0 };
        }
    }

    /// The same when every subject's group was summed, so that nothing is left over but rounding.
    pub fn link_without_reference(&mut self) {
        self.link();
        self.links
            .iter_mut()
            .skip(self.groups)
            .step_by(self.groups + 1)
            .for_each(|rest| *rest = 0.0);
    }

    /// Each pair of linked groups with its link.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let width = self.groups + 1;
        let links = self.links.iter().enumerate().filter(|&(_, &link)| link > 0.0);
        links.map(move |(at, &link)| (at / width, at % width, link))
    }

    /// The variance of each group's score, when there is no reference.
    pub fn variances(&self) -> Vec<f64> {
        let mut variances = vec![0.0; self.groups];
        for (a, b, link) in self.pairs() {
            variances[a] += link;
            variances[b] += link;
        }
        variances
    }

    /// Each group's weighted observed minus expected events.
    pub fn scores(&self) -> Vec<f64> {
        self.totals.iter().map(|totals| totals.score).collect()
    }

    /// The chi-square and its degrees of freedom: for a trend along these group scores, or for any
    /// difference if there are none. This uses up the links.
    pub fn chi_square(&mut self, trend: &[f64]) -> (f64, usize) {
        if let Some(reference) = trend.last() {
            let score: f64 = self
                .totals
                .iter()
                .zip(trend)
                .map(|(group, at)| group.score * (at - reference))
                .sum();
            let variance: f64 =
                self.pairs().map(|(a, b, link)| link * (trend[a] - trend[b]).powi(2)).sum();
            return if variance > 0.0 { (score * score / variance, 1) } else { (0.0, 0) };
        }
        // Eliminating a group from a Laplacian only adds to the other links, so a pivot is exactly
        // zero where the matrix loses rank.
        let width = self.groups + 1;
        let mut statistic = 0.0;
        let mut df = 0;
        for a in 0..self.groups {
            let (links, later) = self.links[a * width..].split_at_mut(width);
            let pivot = links[a + 1..].iter().sum::<f64>();
            let score = self.totals[a].score;
            if pivot > 0.0 {
                statistic += score * score / pivot;
                df += 1;
                for (b, row) in (a + 1..).zip(later.chunks_exact_mut(width)) {
                    let part = links[b] / pivot;
                    self.totals[b].score += part * score;
                    row[b + 1..]
                        .iter_mut()
                        .zip(&links[b + 1..])
                        .for_each(|(to, link)| *to += part * link);
                }
            }
        }
        (statistic, df)
    }
}

/// Takes the records of one stratum.
pub(crate) struct Adder<'a> {
    totals: &'a mut [Totals],
    earlier: &'a mut [f64],
    overlap: &'a mut [f64],
}

impl Adder<'_> {
    #[inline(always)]
    pub fn add(&mut self, group: usize, contribution: &Contribution) {
        let totals = &mut self.totals[group];
        totals.score += contribution.score;
        totals.variance +=
            contribution.sign * contribution.total_variance - contribution.pair_variance;
        totals.magnitude += contribution.total_variance;
        // Two records overlap by the pair variance of the earlier one.
        let overlap = &mut self.overlap[group * self.earlier.len()..];
        overlap
            .iter_mut()
            .zip(&*self.earlier)
            .for_each(|(overlap, earlier)| *overlap += contribution.sign * earlier);
        self.earlier[group] += contribution.sign * contribution.pair_variance;
    }
}
