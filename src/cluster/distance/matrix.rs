//! The distance matrix, for every metric, in strips of rows.

use std::ops::Range;

use super::condensed::{pair_at, pair_count, row_span, row_start, upper_pairs};
use super::correlation::Correlation;
use super::few_items::few_long_items;
use super::items::{Gaps, ItemView, read_items};
use super::jaccard::Jaccard;
use super::metric::{Items, Metric};
use super::one_pass::{correlate, tile_at};
use crate::base::numeric::panels::{
    AbsoluteDifference, PANEL, Panels, Product, SquaredDifference, Tile,
};
use crate::base::numeric::simd::{or_zero, vectorized};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::memory::prefer_huge_pages;
use crate::base::runtime::threads::{ranges, split_by};
use crate::{Context, Matrix, Result};

/// Items per task; a range of rows to fill starts at a multiple of it.
pub(crate) const STRIP: usize = 3 * PANEL;
/// Panels across a block of tiles, which stays in the second-level cache.
const BLOCK_PANELS: usize = 12;
/// The largest distance that linkages can square and weigh without overflow.
pub(crate) const MAX_DISTANCE: f64 = 1e140;

/// Settings of [`distance_matrix`].
#[derive(Debug, Clone, Default)]
pub struct DistanceOptions {
    /// The distance. Default: Pearson.
    pub metric: Metric,
    /// What is compared. Default: columns.
    pub items: Items,
}

/// Writes the distances between all n items into `distances`, which holds n(n - 1)/2 values in
/// the order (0,1), (0,2), …, (1,2), ….
///
/// Takes time n² × features, and memory for one working copy of `x`.
pub fn distance_matrix(
    ctx: &Context,
    x: Matrix,
    distances: &mut [f64],
    options: &DistanceOptions,
) -> Result<()> {
    begin!(ctx);
    let expression = read_items(ctx, x, options.metric == Metric::Jaccard)?;
    let items = ItemView::new(&expression, options.items)?;
    let (count, given) = (items.count(), distances.len());
    let pairs = pair_count(count);
    ensure!(given == pairs, "distances: holds {given} values, but {count} items need {pairs}");
    prefer_huge_pages(distances);
    Distances::new(ctx, items, options.metric)?.fill(ctx, 0..count, distances)
}

/// Items made ready for a metric.
pub(crate) struct Distances<'a> {
    items: ItemView<'a>,
    form: Form<'a>,
}

enum Form<'a> {
    Correlation(Box<Correlation<'a>>),
    Difference {
        panels: Panels,
        gaps: Option<Gaps>,
        squared: bool,
    },
    Jaccard(Jaccard),
    /// The distances themselves, in the tiles on and above the diagonal.
    Known(Vec<Tile>),
    /// Minus the inner product, so that nearer is still lower.
    NegatedProduct(Panels),
}

impl<'a> Distances<'a> {
    pub fn new(ctx: &Context, items: ItemView<'a>, metric: Metric) -> Result<Self> {
        let form = match metric {
            Metric::Pearson | Metric::Spearman | Metric::Cosine => {
                match correlate(ctx, &items, metric)? {
                    Some(tiles) => Form::Known(tiles),
                    None => Form::Correlation(Box::new(Correlation::new(ctx, items, metric)?)),
                }
            }
            Metric::Euclidean | Metric::Manhattan => {
                let squared = metric == Metric::Euclidean;
                if let Some(tile) = few_long_items(ctx, &items, squared)? {
                    return Ok(Self { items, form: Form::Known(vec![*tile]) });
                }
                let (panels, gaps) = items.pack(ctx, |_, _, _| Ok(()))?;
                Form::Difference { panels, gaps, squared }
            }
            Metric::Jaccard => Form::Jaccard(Jaccard::new(ctx, &items)?),
        };
        Ok(Self { items, form })
    }

    pub fn negated_products(ctx: &Context, items: ItemView<'a>) -> Result<Self> {
        let (panels, _) = items.pack(ctx, |_, _, values| {
            values.iter_mut().for_each(|value| *value = or_zero(*value));
            Ok(())
        })?;
        Ok(Self { items, form: Form::NegatedProduct(panels) })
    }

    /// Visits each item, from the last to the first, with its distances to the later ones. Only a few
    /// rows are held at a time.
    pub fn for_rows(&self, ctx: &Context, mut visit: impl FnMut(usize, &[f64])) -> Result<()> {
        let count = self.items.count();
        let batch = 4 * STRIP;
        let mut buffer =
            ctx.zeros(row_span(count, 0..batch.min(count)).len(), "some rows of distances")?;
        for rows in ranges(count, batch).rev() {
            let span = row_span(count, rows.clone());
            self.fill(ctx, rows.clone(), &mut buffer[..span.len()])?;
            rows.rev().for_each(|item| {
                visit(item, &buffer[row_start(count, item) - span.start..][..count - item - 1])
            });
        }
        Ok(())
    }

    /// Writes the condensed rows of these items.
    pub fn fill(&self, ctx: &Context, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        let count = self.items.count();
        let features = if matches!(self.form, Form::Known(_)) { 0 } else { self.items.features() };
        let work = out.len().saturating_mul(2 + features / 16);
        // Few items are shared out a panel at a time, or one thread would get most of them.
        let height = if count < 8 * STRIP { PANEL } else { STRIP };
        let strips = ranges(rows.len(), height)
            .map(|strip| rows.start + strip.start..rows.start + strip.end);
        let outputs = split_by(out, strips.clone().map(|strip| row_span(count, strip).len()));
        ctx.for_each_with(
            work,
            strips.zip(outputs),
            |_| Ok(vec![Tile::default(); height / PANEL * BLOCK_PANELS.min(count.div_ceil(PANEL))]),
            |ctx, tiles, (strip, out)| {
                vectorized(
                    #[inline(always)]
                    || self.fill_strip(ctx, strip, tiles, out),
                )
            },
        )
        .map(drop)
    }

    #[inline(always)]
    fn fill_strip(
        &self,
        ctx: &Context,
        strip: Range<usize>,
        tiles: &mut [Tile],
        out: &mut [f64],
    ) -> Result<()> {
        let count = self.items.count();
        let rows = strip.start / PANEL..strip.end.div_ceil(PANEL);
        let panels = count.div_ceil(PANEL);
        let base = row_start(count, strip.start);
        for first in (rows.start..panels).step_by(BLOCK_PANELS) {
            ctx.poll(0.0)?;
            let columns = first..panels.min(first + BLOCK_PANELS);
            let tiles = &mut tiles[..rows.len() * columns.len()];
            self.sum(rows.clone(), columns.clone(), tiles);
            for (row, tiles) in rows.clone().zip(tiles.chunks_exact_mut(columns.len())) {
                for (column, tile) in
                    columns.clone().zip(tiles).filter(|&(column, _)| column >= row)
                {
                    self.finish(ctx, row, column, tile)?;
                    let left = column * PANEL;
                    let right = count.min((column + 1) * PANEL);
                    for (a, line) in (row * PANEL..strip.end).zip(tile.iter()) {
                        let from = left.max(a + 1);
                        let at = row_start(count, a) - base + from - a - 1;
                        match right.saturating_sub(from) {
                            0 => {}
                            PANEL => out[at..at + PANEL].copy_from_slice(line),
                            len => out[at..at + len].copy_from_slice(&line[from - left..][..len]),
                        }
                    }
                }
            }
        }
        match self.form {
            Form::Correlation(_) => Ok(()),
            _ => self.ensure_defined(ctx, base, out),
        }
    }

    fn sum(&self, rows: Range<usize>, columns: Range<usize>, tiles: &mut [Tile]) {
        match &self.form {
            Form::Correlation(form) => form.panels.upper_sums::<Product>(rows, columns, tiles),
            Form::Difference { panels, gaps, squared } => match (squared, gaps.is_some()) {
                (true, false) => {
                    panels.upper_sums::<SquaredDifference<false>>(rows, columns, tiles)
                }
                (true, true) => panels.upper_sums::<SquaredDifference<true>>(rows, columns, tiles),
                (false, false) => {
                    panels.upper_sums::<AbsoluteDifference<false>>(rows, columns, tiles)
                }
                (false, true) => {
                    panels.upper_sums::<AbsoluteDifference<true>>(rows, columns, tiles)
                }
            },
            Form::NegatedProduct(panels) => panels.upper_sums::<Product>(rows, columns, tiles),
            Form::Jaccard(_) | Form::Known(_) => {}
        }
    }

    /// Turns the sums between two panels into distances.
    #[inline(always)]
    fn finish(&self, ctx: &Context, row: usize, column: usize, tile: &mut Tile) -> Result<()> {
        let pairs = upper_pairs(self.items.count(), row, column);
        match &self.form {
            Form::Correlation(form) => form.finish(ctx, row, column, tile)?,
            Form::Difference { gaps, squared, .. } => {
                if let Some(gaps) = gaps {
                    for (i, j) in pairs {
                        let shared = gaps.shared(row * PANEL + i, column * PANEL + j);
                        tile[i][j] /= shared as f64 / self.items.features() as f64;
                    }
                }
                if *squared {
                    tile.as_flattened_mut().iter_mut().for_each(|sum| *sum = sum.sqrt());
                }
            }
            Form::Known(tiles) => {
                *tile = tiles[tile_at(self.items.count().div_ceil(PANEL), row, column)]
            }
            Form::NegatedProduct(_) => {
                tile.as_flattened_mut().iter_mut().for_each(|sum| *sum = -*sum)
            }
            Form::Jaccard(form) => {
                for (i, j) in pairs {
                    tile[i][j] = form.distance(row * PANEL + i, column * PANEL + j);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn ensure_defined(&self, ctx: &Context, base: usize, distances: &[f64]) -> Result<()> {
        let Some(index) = find_unusable(distances) else { return Ok(()) };
        let (a, b) = pair_at(self.items.count(), base + index);
        let cause = match distances[index].is_nan() {
            true => "have no value in common that is not missing",
            false => "lie too far apart to compute with; rescale the values",
        };
        Err(self.items.bad_pair(ctx, a, b, cause))
    }
}

/// The first distance that is missing or too large.
#[inline(always)]
pub(crate) fn find_unusable(distances: &[f64]) -> Option<usize> {
    let is_usable = |distance: &f64| distance.abs() <= MAX_DISTANCE;
    let all_usable = distances.iter().fold(true, |all, distance| all & is_usable(distance));
    if all_usable { None } else { distances.iter().position(|distance| !is_usable(distance)) }
}
