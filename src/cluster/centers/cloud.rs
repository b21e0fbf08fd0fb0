//! The points, with a copy in single precision that measures them against many centres at once.

use crate::base::numeric::panels::{PANEL, Panels};
use crate::base::numeric::simd::{sum_pairs, vectorized};
use crate::base::numeric::vectors::{Float, Kernel, Vectors};
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// Points that are measured together: two panels.
pub(super) const BAND: usize = 2 * PANEL;
/// Centres that are measured together, so that twelve sums stay in registers.
const BLOCK: usize = 6;

/// One number for each point of a band.
pub(super) type Line = [f32; BAND];

pub(super) struct Cloud<'a> {
    points: &'a [f64],
    pub count: usize,
    pub dimensions: usize,
    /// Centres are held relative to this, which keeps the digits under a large offset.
    pub mean: Vec<f64>,
    /// Brings the centred points within the unit ball, where single precision cannot overflow.
    pub scale: f64,
    /// The points' squared lengths on that scale.
    pub squares: Vec<Line>,
    panels: Panels<f32>,
}

impl<'a> Cloud<'a> {
    pub fn new(ctx: &Context, points: &'a [f64], dimensions: usize) -> Result<Self> {
        let count = points.len() / dimensions;
        let mut mean: Vec<f64> = ctx.zeros(dimensions, "the centres")?;
        let mut lengths: Vec<f64> = ctx.zeros(count, "the items")?;
        let rows = || points.chunks_exact(dimensions).enumerate();
        vectorized(
            #[inline(always)]
            || {
                for (at, point) in rows() {
                    ctx.poll_sometimes(at, count)?;
                    mean.iter_mut().zip(point).for_each(|(sum, value)| *sum += value);
                }
                mean.iter_mut().for_each(|sum| *sum /= count as f64);
                for (at, point) in rows() {
                    ctx.poll_sometimes(at, count)?;
                    lengths[at] = sum_pairs(point, &mean, |a, b| (a - b) * (a - b));
                }
                Ok(())
            },
        )?;
        ensure!(
            (4.0 * lengths.iter().sum::<f64>()).is_finite(),
            "x: has values so large that their sum of squares overflows"
        );
        let scale = 1.0 / lengths.iter().fold(f64::MIN_POSITIVE, |a, &b| a.max(b)).sqrt();
        let mut squares: Vec<Line> = ctx.zeros(count.div_ceil(BAND), "the items")?;
        for (square, length) in squares.as_flattened_mut().iter_mut().zip(lengths) {
            *square = (length * scale * scale) as f32;
        }
        let mut panels = Panels::new(ctx, count.next_multiple_of(BAND), dimensions)?;
        let batches = panels.panels_mut().zip(points.chunks(PANEL * dimensions));
        ctx.for_each(points.len(), batches, |_, (panel, rows)| {
            for (lane, point) in rows.chunks_exact(dimensions).enumerate() {
                for ((line, value), mean) in panel.iter_mut().zip(point).zip(&mean) {
                    line[lane] = ((value - mean) * scale) as f32;
                }
            }
            Ok(())
        })?;
        Ok(Self { points, count, dimensions, mean, scale, squares, panels })
    }

    #[inline(always)]
    pub fn point(&self, point: usize) -> &'a [f64] {
        &self.points[point * self.dimensions..][..self.dimensions]
    }

    /// Writes a point relative to the mean.
    #[inline(always)]
    pub fn centred(&self, point: usize, out: &mut [f64]) {
        for ((out, value), mean) in out.iter_mut().zip(self.point(point)).zip(&self.mean) {
            *out = value - mean;
        }
    }
}

/// Approximate squared distances, on the cloud's scale, from every point to some centres.
pub(super) struct Table {
    /// Blocks of centres, each dimension after dimension.
    packed: Vec<[f32; BLOCK]>,
    /// The centres' squared lengths.
    pub squares: Vec<f32>,
    /// For each band, a line for each centre.
    lines: Vec<Line>,
}

impl Table {
    pub fn new(ctx: &Context, cloud: &Cloud, most: usize) -> Result<Self> {
        let what = "the distances to the centres";
        Ok(Self {
            packed: ctx.zeros(most.div_ceil(BLOCK).saturating_mul(cloud.dimensions), what)?,
            squares: ctx.reserve(most, what)?,
            lines: ctx.zeros(most.saturating_mul(cloud.squares.len()), what)?,
        })
    }

    pub fn clear(&mut self) {
        self.squares.clear();
    }

    /// Adds a centre, given relative to the mean.
    pub fn push(&mut self, cloud: &Cloud, center: &[f64]) {
        let (at, scale) = (self.squares.len(), cloud.scale);
        let block = &mut self.packed[at / BLOCK * cloud.dimensions..];
        block.iter_mut().zip(center).for_each(|(line, c)| line[at % BLOCK] = (c * scale) as f32);
        self.squares.push((sum_pairs(center, center, |a, b| a * b) * scale * scale) as f32);
    }

    /// Measures the centres in one pass over the points.
    pub fn fill(&mut self, ctx: &Context, cloud: &Cloud) -> Result<()> {
        let (packed, squares) = (&self.packed[..], &self.squares[..]);
        let lines = &mut self.lines[..squares.len() * cloud.squares.len()];
        let work = cloud.points.len() / 32 * (squares.len() + BLOCK);
        let step = (4096 / cloud.dimensions).max(1);
        ctx.for_each(
            work,
            lines.chunks_mut(step * squares.len()).enumerate(),
            |_, (task, lines)| {
                f32::run(Distances { cloud, packed, squares, first: task * step, lines });
                Ok(())
            },
        )
    }

    /// A band's distances to each centre.
    #[inline(always)]
    pub fn band(&self, band: usize) -> &[Line] {
        &self.lines[band * self.squares.len()..][..self.squares.len()]
    }
}

struct Distances<'a> {
    cloud: &'a Cloud<'a>,
    packed: &'a [[f32; BLOCK]],
    squares: &'a [f32],
    /// The first band.
    first: usize,
    lines: &'a mut [Line],
}

impl Kernel<f32> for Distances<'_> {
    #[inline(always)]
    fn run<V: Vectors<f32>>(self, vectors: V) {
        let Self { cloud, packed, squares, first, lines } = self;
        let load = |values: &[f32], at: usize| -> V::Vector {
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[at..at + V::WIDTH]))
        };
        for (band, lines) in (first..).zip(lines.chunks_exact_mut(squares.len())) {
            let (left, right) = (cloud.panels.panel(2 * band), cloud.panels.panel(2 * band + 1));
            let blocks = packed.chunks_exact(cloud.dimensions).zip(squares.chunks(BLOCK));
            for (lines, (block, squares)) in lines.chunks_mut(BLOCK).zip(blocks) {
                for lane in (0..PANEL).step_by(V::WIDTH) {
                    let mut sums = [[vectors.splat(0.0); 2]; BLOCK];
                    for ((left, right), centers) in left.iter().zip(right).zip(block) {
                        let (left, right) = (load(left, lane), load(right, lane));
                        for (sums, &center) in sums.iter_mut().zip(centers) {
                            let center = vectors.splat(center);
                            sums[0] = vectors.mul_add(center, left, sums[0]);
                            sums[1] = vectors.mul_add(center, right, sums[1]);
                        }
                    }
                    for ((line, sums), &square) in lines.iter_mut().zip(sums).zip(squares) {
                        for (at, sum) in [(lane, sums[0]), (PANEL + lane, sums[1])] {
                            let own = load(&cloud.squares[band], at);
                            let both = vectors.add(own, vectors.splat(square));
                            let distance = [vectors.mul_add(vectors.splat(-2.0), sum, both)];
                            line[at..at + V::WIDTH]
                                .copy_from_slice(bytemuck::cast_slice(&distance));
                        }
                    }
                }
            }
        }
    }
}
