//! Sets as rows of bits.

use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// Equally long rows of bits.
pub(crate) struct BitRows {
    words: Vec<u64>,
    width: usize,
}

impl BitRows {
    pub fn new(ctx: &Context, rows: usize, bits: usize, what: &str) -> Result<Self> {
        let width = bits.div_ceil(64).max(1);
        Ok(Self { words: ctx.zeros(rows.saturating_mul(width), what)?, width })
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    /// The rows in batches of `rows`, to be filled on threads.
    pub fn batches_mut(
        &mut self,
        rows: usize,
    ) -> impl ExactSizeIterator<Item = std::slice::ChunksExactMut<'_, u64>> {
        let width = self.width;
        self.words.chunks_mut(rows * width).map(move |batch| batch.chunks_exact_mut(width))
    }

    pub fn insert(&mut self, row: usize, bit: usize) {
        self.words[row * self.width + bit / 64] |= 1 << (bit % 64);
    }
}

/// Sets the bits of the values that pass `test`.
#[inline(always)]
pub(crate) fn mark(row: &mut [u64], values: &[f64], test: impl Fn(f64) -> bool) {
    for (word, values) in row.iter_mut().zip(values.chunks(64)) {
        *word =
            values.iter().enumerate().fold(0, |word, (bit, &v)| word | u64::from(test(v)) << bit);
    }
}

/// The size of the intersection.
#[inline(always)]
pub(crate) fn common(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

/// The set bits of a word, from the lowest.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
