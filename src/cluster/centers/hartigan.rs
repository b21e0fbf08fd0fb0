//! Hartigan's (1975) method: move one point at a time, whenever that lowers the sum of squares.
//!
//! A point at squared distance d from the centre of n points adds d n / (n + 1) by joining them, and
//! saves d n / (n - 1) by leaving. Lloyd's iterations ignore these factors, and so stop early when
//! there are many dimensions, where a point is near its centre mostly by its own pull on it.

use super::cloud::{BAND, Cloud, Table};
use crate::base::numeric::simd::{dot, sum_pairs, widest};
use crate::{Context, Result};

/// The clusters of one start.
pub(super) struct Start {
    pub cluster: Vec<[u32; BAND]>,
    /// Cluster after cluster, relative to the cloud's mean.
    pub centers: Vec<f64>,
    sizes: Vec<f64>,
    /// Whether the last pass moved no point.
    pub is_settled: bool,
    /// Room for one point.
    point: Vec<f64>,
}

impl Start {
    pub fn new(ctx: &Context, cloud: &Cloud, k: usize, cluster: Vec<[u32; BAND]>) -> Result<Self> {
        Ok(Self {
            cluster,
            centers: ctx.zeros(k * cloud.dimensions, "the centres")?,
            sizes: ctx.zeros(k, "the centres")?,
            is_settled: false,
            point: ctx.zeros(cloud.dimensions, "the centres")?,
        })
    }

    /// Puts the centres of new starts at their clusters' means, reading the points once.
    pub fn find_centers(ctx: &Context, cloud: &Cloud, starts: &mut [Self]) -> Result<()> {
        let dimensions = cloud.dimensions;
        let mut point = ctx.zeros(dimensions, "the centres")?;
        widest(
            #[inline(always)]
            || {
                for at in 0..cloud.count {
                    ctx.poll_sometimes(at, cloud.count)?;
                    cloud.centred(at, &mut point);
                    for start in &mut *starts {
                        let own = start.cluster.as_flattened()[at] as usize;
                        start.sizes[own] += 1.0;
                        let sums = &mut start.centers[own * dimensions..];
                        sums.iter_mut().zip(&point).for_each(|(sum, value)| *sum += value);
                    }
                }
                Ok(())
            },
        )?;
        for start in starts {
            for (center, size) in start.centers.chunks_exact_mut(dimensions).zip(&start.sizes) {
                center.iter_mut().for_each(|sum| *sum /= size);
            }
        }
        Ok(())
    }

    /// The sum of squares between the clusters, which rises as that within them falls.
    pub fn between(&self) -> f64 {
        let centers = self.centers.chunks_exact(self.point.len());
        centers.zip(&self.sizes).map(|(center, size)| size * dot(center, center)).sum()
    }

    /// One pass over the points. The table, from its centre `first`, has the distances to the
    /// centres as they were before the pass. It only proposes moves: each is judged in double
    /// precision, on the centres as they are by then.
    #[inline(always)]
    pub fn pass(
        &mut self,
        ctx: &Context,
        cloud: &Cloud,
        table: &Table,
        first: usize,
    ) -> Result<()> {
        let own_centers = first..first + self.sizes.len();
        let factors = self.sizes.iter().map(|&size| [joining(size) as f32, leaving(size) as f32]);
        let factors = ctx.collect(factors, "the centres")?;
        let longest = table.squares[own_centers.clone()].iter().fold(0.0, |a: f32, &b| a.max(b));
        let terms = cloud.dimensions as f32;
        self.is_settled = true;
        for (band, squares) in cloud.squares.iter().enumerate() {
            if band % 64 == 63 {
                ctx.poll(0.0)?;
            }
            let lines = &table.band(band)[own_centers.clone()];
            let own = self.cluster[band];
            let (mut saved, mut least) = ([0.0; BAND], [f32::MAX; BAND]);
            for (cluster, (line, [join, leave])) in (0..).zip(lines.iter().zip(&factors)) {
                for lane in 0..BAND {
                    let is_own = own[lane] == cluster;
                    saved[lane] = if is_own { line[lane] * leave } else { saved[lane] };
                    let added = if is_own { f32::MAX } else { line[lane] * join };
                    least[lane] = if added < least[lane] { added } else { least[lane] };
                }
            }
            let mut proposed = 0_u32;
            for lane in 0..BAND {
                // A bound on the table's rounding, so that no move is overlooked.
                let square = squares[lane];
                let error = 3.0 * terms * (square * longest).sqrt() + 16.0 * (square + longest);
                saved[lane] += f32::EPSILON * error + f32::MIN_POSITIVE;
                proposed |= u32::from(least[lane] < saved[lane]) << lane;
            }
            while proposed != 0 {
                let lane = proposed.trailing_zeros() as usize;
                proposed &= proposed - 1;
                if band * BAND + lane < cloud.count {
                    let is_near = |to: usize| lines[to][lane] * factors[to][0] < saved[lane];
                    self.try_move(cloud, band * BAND + lane, is_near);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn try_move(&mut self, cloud: &Cloud, at: usize, is_near: impl Fn(usize) -> bool) {
        let from = self.cluster.as_flattened()[at] as usize;
        if self.sizes[from] == 1.0 {
            return;
        }
        cloud.centred(at, &mut self.point);
        // A gain within rounding is none, or copies of a point would move back and forth for ever.
        let square = f64::from(cloud.squares.as_flattened()[at]) / cloud.scale / cloud.scale;
        let saved = self.distance(from) * leaving(self.sizes[from]);
        let mut best = (saved * (1.0 - 1e-12) - 1e-26 * square, from);
        for to in 0..self.sizes.len() {
            if to != from && is_near(to) {
                let added = self.distance(to) * joining(self.sizes[to]);
                best = if added < best.0 { (added, to) } else { best };
            }
        }
        if best.1 == from {
            return;
        }
        for (cluster, change) in [(from, -1.0), (best.1, 1.0)] {
            self.sizes[cluster] += change;
            let step = change / self.sizes[cluster];
            let center = &mut self.centers[cluster * cloud.dimensions..];
            center.iter_mut().zip(&self.point).for_each(|(c, value)| *c += step * (value - *c));
        }
        self.cluster.as_flattened_mut()[at] = best.1 as u32;
        self.is_settled = false;
    }

    #[inline(always)]
    fn distance(&self, cluster: usize) -> f64 {
        let center = &self.centers[cluster * self.point.len()..];
        sum_pairs(&self.point, center, |a, b| (a - b) * (a - b))
    }
}

fn joining(size: f64) -> f64 {
    size / (size + 1.0)
}

/// The only point of a cluster saves nothing by leaving.
fn leaving(size: f64) -> f64 {
    if size > 1.0 { size / (size - 1.0) } else { 0.0 }
}
