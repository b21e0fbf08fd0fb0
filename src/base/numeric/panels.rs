//! Sums over the features of every pair of items: Gram matrices and their kin.
//!
//! Items are packed once into panels, and one register-tiled kernel then serves products, squared
//! differences and absolute differences alike. Each pair is summed in feature order, so its result
//! does not depend on the tiling, the threads or the order of the two items.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::simd::prefetch;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// Items per panel: three AVX2 vectors.
pub(crate) const PANEL: usize = 12;
/// Features per pass, so that the panels in use stay in the cache.
const DEPTH: usize = 128;
/// Packed values start on a cache line, so that no vector load straddles two.
const ALIGN: usize = 64;

/// The sums between the items of two panels.
pub(crate) type Tile = [[f64; PANEL]; PANEL];

/// What is summed over the features of a pair.
pub(crate) trait Term {
    fn add<S: Simd>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s;
}

/// a × b.
pub(crate) struct Product;
/// (a - b)², or nothing where either is missing if `GAPS` is set.
pub(crate) struct SquaredDifference<const GAPS: bool>;
/// |a - b|, or nothing where either is missing if `GAPS` is set.
pub(crate) struct AbsoluteDifference<const GAPS: bool>;

impl Term for Product {
    #[inline(always)]
    fn add<S: Simd>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
        simd.mul_add_e_f64s(a, b, sum)
    }
}

impl<const GAPS: bool> Term for SquaredDifference<GAPS> {
    #[inline(always)]
    fn add<S: Simd>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
        let difference = difference::<S, GAPS>(simd, a, b);
        simd.mul_add_e_f64s(difference, difference, sum)
    }
}

impl<const GAPS: bool> Term for AbsoluteDifference<GAPS> {
    #[inline(always)]
    fn add<S: Simd>(simd: S, sum: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
        simd.add_f64s(sum, simd.abs_f64s(difference::<S, GAPS>(simd, a, b)))
    }
}

#[inline(always)]
fn difference<S: Simd, const GAPS: bool>(simd: S, a: S::f64s, b: S::f64s) -> S::f64s {
    let difference = simd.sub_f64s(a, b);
    if GAPS {
        simd.select_f64s(simd.equal_f64s(difference, difference), difference, simd.splat_f64s(0.0))
    } else {
        difference
    }
}

/// Items in groups of [`PANEL`], each group stored feature after feature.
pub(crate) struct Panels {
    memory: Vec<f64>,
    start: usize,
    items: usize,
    features: usize,
}

impl Panels {
    pub fn new(ctx: &Context, items: usize, features: usize) -> Result<Self> {
        let len = items.next_multiple_of(PANEL).saturating_mul(features).saturating_add(ALIGN);
        let memory: Vec<f64> = ctx.zeros(len, "a working copy of x")?;
        let start = memory.as_ptr().addr().wrapping_neg() % ALIGN / size_of::<f64>();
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
                    .for_each(|(entry, item)| *entry = value(item, feature));
            }
            Ok(())
        })?;
        Ok(panels)
    }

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
        for rows in crate::base::runtime::threads::ranges(items, PANEL) {
            ctx.poll(0.0)?;
            for b in 0..rows.end {
                (rows.start.max(b + 1)..rows.end)
                    .for_each(|a| gram[a * items + b] = gram[b * items + a]);
            }
        }
        Ok(gram)
    }

    /// Reuses the memory for this many features, at most as many as at first.
    pub fn set_features(&mut self, features: usize) {
        self.features = features;
    }

    /// Every panel, to be filled by [`pack`].
    pub fn panels_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [[f64; PANEL]]> {
        let len = self.items.next_multiple_of(PANEL) * self.features;
        let lines: &mut [[f64; PANEL]] =
            bytemuck::cast_slice_mut(&mut self.memory[self.start..][..len]);
        lines.chunks_exact_mut(self.features)
    }

    /// One panel: for each feature, the values of its items.
    #[inline(always)]
    pub fn panel(&self, panel: usize) -> &[[f64; PANEL]] {
        let len = PANEL * self.features;
        bytemuck::cast_slice(&self.memory[self.start + panel * len..][..len])
    }

    /// Fills `tiles`, row after row, with the sums between two ranges of panels. Tiles below the
    /// diagonal are left at zero.
    pub fn upper_sums<T: Term>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        tiles: &mut [Tile],
    ) {
        tiles.fill(Tile::default());
        pulp::Arch::new().dispatch(Kernel::<T> {
            panels: self,
            rows,
            columns,
            tiles,
            term: PhantomData,
        });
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

struct Kernel<'a, T> {
    panels: &'a Panels,
    rows: Range<usize>,
    columns: Range<usize>,
    tiles: &'a mut [Tile],
    term: PhantomData<T>,
}

impl<T: Term> WithSimd for Kernel<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { panels, rows, columns, tiles, .. } = self;
        for depth in crate::base::runtime::threads::ranges(panels.features, DEPTH) {
            for (across, column) in columns.clone().enumerate() {
                let right = &panels.panel(column)[depth.clone()];
                let next =
                    panels.panel((column + 1).min(columns.end - 1))[depth.clone()].as_flattened();
                for (down, row) in rows.clone().enumerate().filter(|&(_, row)| row <= column) {
                    let left = &panels.panel(row)[depth.clone()];
                    add_tile::<S, T>(
                        simd,
                        Lines { left, right, next },
                        PANEL.min(panels.items - column * PANEL),
                        &mut tiles[down * columns.len() + across],
                    );
                }
            }
        }
    }
}

/// Two panels' lines over some features, and the lines that will be wanted next.
#[derive(Clone, Copy)]
struct Lines<'a> {
    left: &'a [[f64; PANEL]],
    right: &'a [[f64; PANEL]],
    next: &'a [f64],
}

/// Adds to a tile in blocks of twelve sums, enough to keep the multipliers busy.
#[inline(always)]
fn add_tile<S: Simd, T: Term>(simd: S, lines: Lines, width: usize, tile: &mut Tile) {
    // The padding of the last panel is left out.
    let vectors = (width * size_of::<f64>()).div_ceil(size_of::<S::f64s>());
    for first in (0..vectors - 1).step_by(2) {
        add_block::<S, T, 6, 2>(simd, lines, 0, first, tile);
        add_block::<S, T, 6, 2>(simd, lines, 6, first, tile);
    }
    if vectors % 2 == 1 {
        add_block::<S, T, PANEL, 1>(simd, lines, 0, vectors - 1, tile);
    }
}

/// Adds to `ROWS` lines of a tile from `top`, at `VECTORS` vectors from `first`, in registers.
#[inline(always)]
fn add_block<S: Simd, T: Term, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    lines: Lines,
    top: usize,
    first: usize,
    tile: &mut Tile,
) {
    let mut sums = [[simd.splat_f64s(0.0); VECTORS]; ROWS];
    for (sums, line) in sums.iter_mut().zip(&tile[top..]) {
        sums.copy_from_slice(&S::as_simd_f64s(line).0[first..][..VECTORS]);
    }
    for (feature, (left, right)) in lines.left.iter().zip(lines.right).enumerate() {
        if VECTORS > 1 {
            prefetch(lines.next, top * lines.left.len() + feature * ROWS);
        }
        let right = &S::as_simd_f64s(right).0[first..][..VECTORS];
        for (sums, &a) in sums.iter_mut().zip(&left[top..top + ROWS]) {
            let a = simd.splat_f64s(a);
            for (sum, &b) in sums.iter_mut().zip(right) {
                *sum = T::add(simd, *sum, a, b);
            }
        }
    }
    for (sums, line) in sums.iter().zip(&mut tile[top..]) {
        S::as_mut_simd_f64s(line).0[first..][..VECTORS].copy_from_slice(sums);
    }
}
