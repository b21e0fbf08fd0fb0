//! The condensed layout of distances: (0,1), (0,2), …, (1,2), …, as in R's `dist`.

use std::ops::Range;

use crate::base::numeric::panels::PANEL;

/// How many distances there are between this many items; `usize::MAX` if that overflows.
pub fn pair_count(items: usize) -> usize {
    items.checked_mul(items.saturating_sub(1)).map_or(usize::MAX, |twice| twice / 2)
}

/// Where the distances from `item` to the later items start.
#[inline(always)]
pub(crate) fn row_start(items: usize, item: usize) -> usize {
    item * (2 * items - item - 1) / 2
}

/// Where the distances from these items to later ones lie.
#[inline(always)]
pub(crate) fn row_span(items: usize, rows: Range<usize>) -> Range<usize> {
    row_start(items, rows.start)..pair_count(items) - pair_count(items - rows.end)
}

/// The number of items that have this many distances.
pub(crate) fn item_count(pairs: usize) -> Option<usize> {
    let items = (2 * pairs).isqrt() + 1;
    (pair_count(items) == pairs).then_some(items)
}

/// The two items of the distance at `index`.
pub(crate) fn pair_at(items: usize, index: usize) -> (usize, usize) {
    let first = (0..items).take_while(|&item| row_start(items, item) <= index).count() - 1;
    (first, first + 1 + index - row_start(items, first))
}

/// The places in a tile that hold a pair of items, the first before the second.
#[inline(always)]
pub(crate) fn upper_pairs(
    items: usize,
    row: usize,
    column: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let width = PANEL.min(items - column * PANEL);
    (0..PANEL)
        .flat_map(move |i| (if row == column { i + 1 } else { 0 }..width).map(move |j| (i, j)))
}
