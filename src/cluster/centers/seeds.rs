//! First clusters, by the greedy k-means++ of Arthur and Vassilvitskii (2007).

use std::ops::Range;

use rand::RngExt;

use super::cloud::{BAND, Cloud, Line, Table};
use crate::base::numeric::simd::widest;
use crate::base::resample::random::{Purpose, Stream, stream};
use crate::{Context, Result};

/// How many points compete to be each seed after the first.
pub(super) fn trials(k: usize) -> usize {
    2 + (k as f64).ln() as usize
}

/// For each of the starts, every point's nearest seed, in whole bands. No cluster is empty.
pub(super) fn first_clusters(
    ctx: &Context,
    cloud: &Cloud,
    table: &mut Table,
    k: usize,
    starts: Range<usize>,
    seed: u64,
) -> Result<Vec<Vec<[u32; BAND]>>> {
    let mut all = starts
        .map(|start| Seeding::new(ctx, cloud, k, stream(seed, Purpose::Centers, start as u64)))
        .collect::<Result<Vec<_>>>()?;
    let mut point = ctx.zeros(cloud.dimensions, "the centres")?;
    for round in 0..k {
        let trials = if round == 0 { 1 } else { trials(k) };
        table.clear();
        for seeding in &mut all {
            seeding.draw(cloud.count, trials);
            for &candidate in &seeding.candidates {
                cloud.centred(candidate, &mut point);
                table.push(cloud, &point);
            }
        }
        table.fill(ctx, cloud)?;
        for (start, seeding) in all.iter_mut().enumerate() {
            widest(
                #[inline(always)]
                || seeding.choose(table, start * trials),
            );
        }
    }
    Ok(all.into_iter().map(|seeding| seeding.cluster).collect())
}

struct Seeding {
    random: Stream,
    seeds: Vec<usize>,
    candidates: Vec<usize>,
    /// The squared distance to the nearest seed; zero for seeds and for padding.
    nearest: Vec<Line>,
    /// Its sum up to the end of each band.
    running: Vec<f64>,
    cluster: Vec<[u32; BAND]>,
}

impl Seeding {
    fn new(ctx: &Context, cloud: &Cloud, k: usize, random: Stream) -> Result<Self> {
        let bands = cloud.squares.len();
        let mut nearest: Vec<Line> = ctx.zeros(bands, "the starts")?;
        nearest.as_flattened_mut()[..cloud.count].fill(f32::MAX);
        Ok(Self {
            random,
            seeds: ctx.reserve(k, "the starts")?,
            candidates: Vec::new(),
            nearest,
            running: ctx.zeros(bands, "the starts")?,
            cluster: ctx.zeros(bands, "the starts")?,
        })
    }

    /// Draws points that are no seeds yet, with chances in proportion to `nearest`.
    fn draw(&mut self, count: usize, trials: usize) {
        self.candidates.clear();
        let total = self.running[self.running.len() - 1];
        for _ in 0..trials {
            let share: f64 = self.random.random();
            let band = self.running.partition_point(|&sum| sum <= share * total);
            let drawn = self.nearest.get(band).and_then(|line| {
                let mut left = share * total - band.checked_sub(1).map_or(0.0, |b| self.running[b]);
                let lane = line.iter().position(|&weight| {
                    left -= f64::from(weight);
                    left < 0.0
                });
                lane.map(|lane| band * BAND + lane)
            });
            // Without weights, as at first or when only copies of seeds are left, any point will do.
            let from = (share * count as f64) as usize;
            let mut unused = (from..count).chain(0..from).filter(|at| !self.seeds.contains(at));
            self.candidates.extend(drawn.or_else(|| unused.next()));
        }
    }

    /// Makes a seed of the candidate that leaves the least sum of squares. Their distances start at
    /// the table's centre `first`.
    #[inline(always)]
    fn choose(&mut self, table: &Table, first: usize) {
        let mut best = (f64::INFINITY, 0);
        for trial in 0..self.candidates.len() {
            let mut sums = [0.0; BAND];
            for (band, nearest) in self.nearest.iter().enumerate() {
                let line = &table.band(band)[first + trial];
                for lane in 0..BAND {
                    sums[lane] += line[lane].max(0.0).min(nearest[lane]);
                }
            }
            if total(&sums) < best.0 {
                best = (total(&sums), trial);
            }
        }
        let (seed, label) = (self.candidates[best.1], self.seeds.len() as u32);
        self.seeds.push(seed);
        self.nearest.as_flattened_mut()[seed] = 0.0;
        self.cluster.as_flattened_mut()[seed] = label;
        let mut sum = 0.0;
        for (band, (nearest, cluster)) in self.nearest.iter_mut().zip(&mut self.cluster).enumerate()
        {
            let line = table.band(band)[first + best.1];
            let (mut least, mut labels) = (*nearest, *cluster);
            for lane in 0..BAND {
                let distance = line[lane].max(0.0);
                labels[lane] = if distance < least[lane] { label } else { labels[lane] };
                least[lane] = distance.min(least[lane]);
            }
            (*nearest, *cluster) = (least, labels);
            sum += total(&least);
            self.running[band] = sum;
        }
    }
}

#[inline(always)]
fn total(line: &Line) -> f64 {
    let quarter = |at: usize| (0..4).map(|part| f64::from(line[8 * part + at])).sum::<f64>();
    std::array::from_fn::<f64, 8, _>(quarter).iter().sum()
}
