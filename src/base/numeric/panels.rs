//! Sums over the features of every pair of items: Gram matrices and their kin.
//!
//! Items are packed once into panels, and one register-tiled kernel then serves products, squared
//! differences and absolute differences alike. Each pair is summed in feature order, so its result
//! does not depend on the tiling, the threads or the order of the two items.

use std::marker::PhantomData;
use std::ops::Range;

use super::simd::prefetch;
use super::vectors::{Float, Kernel, Vectors};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;
use crate::base::runtime::threads::ranges;

/// Items per panel: a whole number of vectors of any width.
pub(crate) const PANEL: usize = 16;
/// Features per pass, so that the panels in use stay in the cache.
pub(crate) const DEPTH: usize = 128;
/// Packed values start on a cache line, so that no vector load straddles two.
const ALIGN: usize = 64;

/// The sums between the items of two panels.
pub(crate) type Tile<T = f64> = [[T; PANEL]; PANEL];

/// What is summed over the features of a pair.
pub(crate) trait Term {
    fn add<T, V: Vectors<T>>(vectors: V, sum: V::Vector, a: V::Vector, b: V::Vector) -> V::Vector;
}

/// a × b.
pub(crate) struct Product;
/// (a - b)², or nothing where either is missing if `GAPS` is set.
pub(crate) struct SquaredDifference<const GAPS: bool>;
/// |a - b|, or nothing where either is missing if `GAPS` is set.
pub(crate) struct AbsoluteDifference<const GAPS: bool>;

impl Term for Product {
    #[inline(always)]
    fn add<T, V: Vectors<T>>(vectors: V, sum: V::Vector, a: V::Vector, b: V::Vector) -> V::Vector {
        vectors.mul_add(a, b, sum)
    }
}

impl<const GAPS: bool> Term for SquaredDifference<GAPS> {
    #[inline(always)]
    fn add<T, V: Vectors<T>>(vectors: V, sum: V::Vector, a: V::Vector, b: V::Vector) -> V::Vector {
        let difference = difference::<T, V, GAPS>(vectors, a, b);
        vectors.mul_add(difference, difference, sum)
    }
}

impl<const GAPS: bool> Term for AbsoluteDifference<GAPS> {
    #[inline(always)]
    fn add<T, V: Vectors<T>>(vectors: V, sum: V::Vector, a: V::Vector, b: V::Vector) -> V::Vector {
        vectors.add(sum, vectors.abs(difference::<T, V, GAPS>(vectors, a, b)))
    }
}

#[inline(always)]
fn difference<T, V: Vectors<T>, const GAPS: bool>(
    vectors: V,
    a: V::Vector,
    b: V::Vector,
) -> V::Vector {
    let difference = vectors.sub(a, b);
    if GAPS { vectors.or_zero(difference) } else { difference }
}

/// Items in groups of [`PANEL`], each group stored feature after feature.
pub(crate) struct Panels<T = f64> {
    memory: Vec<T>,
    start: usize,
    items: usize,
    features: usize,
}

impl<T: Float> Panels<T> {
    pub fn new(ctx: &Context, items: usize, features: usize) -> Result<Self> {
        let len = items.next_multiple_of(PANEL).saturating_mul(features).saturating_add(ALIGN);
        let memory: Vec<T> = ctx.zeros(len, "a working copy of x")?;
        let start = memory.as_ptr().addr().wrapping_neg() % ALIGN / size_of::<T>();
        Ok(Self { memory, start, items, features })
    }

    /// The items whose features are `value(item, feature)`, padded with zeros.
    pub fn from_fn(
        ctx: &Context,
        items: usize,
        features: usize,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Self> {
        let mut panels = Self::new(ctx, items, features)?;
        ctx.for_each(items * features, panels.panels_mut().enumerate(), |_, (panel, lines)| {
            for (feature, line) in lines.iter_mut().enumerate() {
                line.iter_mut()
                    .zip(panel * PANEL..items)
                    .for_each(|(entry, item)| *entry = T::nearest(value(item, feature)));
            }
            Ok(())
        })?;
        Ok(panels)
    }

    /// Reuses the memory for this many features, at most as many as at first.
    pub fn set_features(&mut self, features: usize) {
        self.features = features;
    }

    /// Every panel, to be filled by [`pack`].
    pub fn panels_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [[T; PANEL]]> {
        let len = self.items.next_multiple_of(PANEL) * self.features;
        let lines: &mut [[T; PANEL]] =
            bytemuck::cast_slice_mut(&mut self.memory[self.start..][..len]);
        lines.chunks_exact_mut(self.features)
    }

    /// One panel: for each feature, the values of its items.
    #[inline(always)]
    pub fn panel(&self, panel: usize) -> &[[T; PANEL]] {
        let len = PANEL * self.features;
        bytemuck::cast_slice(&self.memory[self.start + panel * len..][..len])
    }

    /// Fills `tiles`, row after row, with the sums between two ranges of panels. Tiles below the
    /// diagonal are left at zero.
    pub fn upper_sums<S: Term>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        tiles: &mut [Tile<T>],
    ) {
        tiles.fill(Tile::default());
        self.add_upper_sums::<S>(rows.clone(), columns.clone(), tiles);
        for panel in rows.clone().filter(|panel| columns.contains(panel)) {
            let tile = &mut tiles[(panel - rows.start) * columns.len() + panel - columns.start];
            (1..PANEL).for_each(|a| (0..a).for_each(|b| tile[a][b] = tile[b][a]));
        }
    }

    /// Adds them to the tiles. What a tile on the diagonal holds below that is undefined.
    pub fn add_upper_sums<S: Term>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        tiles: &mut [Tile<T>],
    ) {
        T::run(Sums::<T, S> { panels: self, rows, columns, tiles, term: PhantomData });
    }
}

impl Panels {
    /// The products of all pairs of items, as a full square.
    pub fn gram(&self, ctx: &Context) -> Result<Vec<f64>> {
        let items = self.items;
        let panels = self.items.div_ceil(PANEL);
        let mut gram = ctx.zeros(items.saturating_mul(items), "a Gram matrix")?;
        ctx.for_each(
            gram.len() * self.features / 32,
            gram.chunks_mut(PANEL * items).enumerate(),
            |_, (panel, rows)| {
                let mut tiles = vec![Tile::default(); panels - panel];
                self.upper_sums::<Product>(panel..panel + 1, panel..panels, &mut tiles);
                for (line, row) in rows.chunks_exact_mut(items).enumerate() {
                    row[panel * PANEL..]
                        .iter_mut()
                        .zip(tiles.iter().flat_map(|tile| tile[line]))
                        .for_each(|(entry, sum)| *entry = sum);
                }
                Ok(())
            },
        )?;
        // A panel's rows at a time, so that each cache line of the upper triangle is read once.
        for rows in ranges(items, PANEL) {
            ctx.poll(0.0)?;
            for b in 0..rows.end {
                (rows.start.max(b + 1)..rows.end)
                    .for_each(|a| gram[a * items + b] = gram[b * items + a]);
            }
        }
        Ok(gram)
    }
}

/// Interleaves up to [`PANEL`] items, given row after row, into a panel.
#[inline(always)]
pub(crate) fn pack(rows: &[f64], panel: &mut [[f64; PANEL]]) {
    let features = panel.len();
    // The last item stands in for those that a short panel lacks.
    let last = rows.len() / features - 1;
    let items: [&[f64]; PANEL] =
        std::array::from_fn(|item| &rows[item.min(last) * features..][..features]);
    for (feature, line) in panel.iter_mut().enumerate() {
        for (value, item) in line.iter_mut().zip(items) {
            *value = item[feature];
        }
    }
}

struct Sums<'a, T, S> {
    panels: &'a Panels<T>,
    rows: Range<usize>,
    columns: Range<usize>,
    tiles: &'a mut [Tile<T>],
    term: PhantomData<S>,
}

impl<T: Float, S: Term> Kernel<T> for Sums<'_, T, S> {
    #[inline(always)]
    fn run<V: Vectors<T>>(self, vectors: V) {
        let Self { panels, rows, columns, tiles, .. } = self;
        for depth in ranges(panels.features, DEPTH) {
            for (across, column) in columns.clone().enumerate() {
                let right = &panels.panel(column)[depth.clone()];
                let next =
                    panels.panel((column + 1).min(columns.end - 1))[depth.clone()].as_flattened();
                let width = PANEL.min(panels.items - column * PANEL);
                for (down, row) in rows.clone().enumerate().filter(|&(_, row)| row <= column) {
                    let left = &panels.panel(row)[depth.clone()];
                    let lines = Lines { left, right, next, width, is_diagonal: row == column };
                    add_tile::<T, V, S>(vectors, lines, &mut tiles[down * columns.len() + across]);
                }
            }
        }
    }
}

/// Two panels' lines over some features, and the lines that will be wanted next.
#[derive(Clone, Copy)]
struct Lines<'a, T> {
    left: &'a [[T; PANEL]],
    right: &'a [[T; PANEL]],
    next: &'a [T],
    /// The items on the right that are no padding.
    width: usize,
    is_diagonal: bool,
}

/// Adds to a tile in blocks of 8 to 16 sums: enough to keep the multipliers busy, and few enough to
/// stay in registers. Blocks of padding, and those below the diagonal, are left out.
#[inline(always)]
fn add_tile<T: Float, V: Vectors<T>, S: Term>(vectors: V, lines: Lines<T>, tile: &mut Tile<T>) {
    if V::WIDTH == PANEL {
        return add_block::<T, V, S, PANEL, 1>(vectors, lines, 0, 0, tile);
    }
    for first in (0..lines.width).step_by(2 * V::WIDTH) {
        let is_last_narrow = lines.width - first <= V::WIDTH;
        if lines.is_diagonal && 2 * V::WIDTH == PANEL && !is_last_narrow {
            add_block::<T, V, S, 4, 2>(vectors, lines, 0, 0, tile);
            add_block::<T, V, S, 4, 2>(vectors, lines, 4, 0, tile);
            add_block::<T, V, S, 8, 1>(vectors, lines, 8, V::WIDTH, tile);
        } else if is_last_narrow {
            add_block::<T, V, S, 8, 1>(vectors, lines, 0, first, tile);
            add_block::<T, V, S, 8, 1>(vectors, lines, 8, first, tile);
        } else if size_of::<V::Vector>() == 64 {
            add_block::<T, V, S, 8, 2>(vectors, lines, 0, first, tile);
            add_block::<T, V, S, 8, 2>(vectors, lines, 8, first, tile);
        } else {
            add_block::<T, V, S, 6, 2>(vectors, lines, 0, first, tile);
            add_block::<T, V, S, 5, 2>(vectors, lines, 6, first, tile);
            if !lines.is_diagonal || first + 2 * V::WIDTH > 11 {
                add_block::<T, V, S, 5, 2>(vectors, lines, 11, first, tile);
            }
        }
    }
}

/// Adds to `ROWS` lines of a tile from `top`, at `VECTORS` vectors from the item `first`, in registers.
#[inline(always)]
fn add_block<T: Float, V: Vectors<T>, S: Term, const ROWS: usize, const VECTORS: usize>(
    vectors: V,
    lines: Lines<T>,
    top: usize,
    first: usize,
    tile: &mut Tile<T>,
) {
    let span = first..first + VECTORS * V::WIDTH;
    let load = |line: &[T; PANEL]| -> [V::Vector; VECTORS] {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&line[span.clone()]))
    };
    let mut sums = [[vectors.splat(T::default()); VECTORS]; ROWS];
    for (sums, line) in sums.iter_mut().zip(&tile[top..]) {
        *sums = load(line);
    }
    for (feature, (left, right)) in lines.left.iter().zip(lines.right).enumerate() {
        if top == 0 {
            prefetch(lines.next, feature * PANEL + first);
        }
        let right = load(right);
        for (sums, &a) in sums.iter_mut().zip(&left[top..top + ROWS]) {
            let a = vectors.splat(a);
            for (sum, &b) in sums.iter_mut().zip(&right) {
                *sum = S::add(vectors, *sum, a, b);
            }
        }
    }
    for (sums, line) in sums.iter().zip(&mut tile[top..]) {
        line[span.clone()].copy_from_slice(bytemuck::cast_slice(sums));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::numeric::vectors::Emulated;
    use crate::testing::{check, numbers};

    /// Compares one term, on this processor's vectors and on every other width, with a plain loop.
    fn compare<T: Float, S: Term>(values: &[f64], items: usize, term: fn(f64, f64) -> f64) {
        let features = values.len() / items;
        let value = |item: usize, feature: usize| values[item * features + feature];
        let panels = &Panels::<T>::from_fn(&Context::new(), items, features, value).unwrap();
        let across = items.div_ceil(PANEL);
        for width in [0, 1, 4, 8, 64 / size_of::<T>()] {
            let tiles = &mut vec![Tile::default(); across * across];
            let kernel = Sums::<T, S> {
                panels,
                rows: 0..across,
                columns: 0..across,
                tiles,
                term: PhantomData,
            };
            match width {
                0 => T::run(kernel),
                1 => kernel.run(Emulated::<1>),
                4 => kernel.run(Emulated::<4>),
                8 => kernel.run(Emulated::<8>),
                _ => kernel.run(Emulated::<16>),
            }
            for (a, b) in (0..items).flat_map(|b| (0..=b).map(move |a| (a, b))) {
                let terms = (0..features).map(|at| term(value(a, at), value(b, at)));
                let expected: f64 = terms.filter(|term| !term.is_nan()).sum();
                let sum: f64 = tiles[a / PANEL * across + b / PANEL][a % PANEL][b % PANEL].into();
                assert_eq!(sum, expected, "items {a} and {b}, width {width}");
            }
        }
    }

    #[test]
    fn every_width_sums_as_a_plain_loop_does() {
        // Small whole numbers make every sum exact.
        let shape = (1..40_usize, prop_oneof![1..5_usize, 127..131_usize]);
        let values =
            shape.prop_flat_map(|(items, features)| (Just(items), numbers(items * features)));
        check(12, values, |(items, values)| {
            let holed: Vec<f64> =
                values.iter().map(|value| value.clamp(-9.0, 9.0).round()).collect();
            let whole: Vec<f64> = holed.iter().map(|value| value.max(-9.0)).collect();
            compare::<f64, Product>(&whole, items, |a, b| a * b);
            compare::<f32, Product>(&whole, items, |a, b| a * b);
            compare::<f64, SquaredDifference<true>>(&holed, items, |a, b| (a - b).powi(2));
            compare::<f64, AbsoluteDifference<true>>(&holed, items, |a, b| (a - b).abs());
        });
    }
}
