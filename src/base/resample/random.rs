//! Reproducible random streams.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) type Stream = ChaCha8Rng;

/// What a stream is drawn for. Steps that share a seed must not share numbers, or a resampling
/// would echo the simulation it is applied to. The values are frozen: they fix users' results.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Relabelling = 0,
    Splitting = 1,
    CohortModel = 2,
    CohortSample = 3,
    Sites = 4,
    Clone = 5,
    Bootstrap = 6,
    Reference = 7,
    ExpressionModel = 8,
    Expression = 9,
    Fitting = 10,
    FitTest = 11,
    Repeat = 12,
    GeneSet = 13,
    Tilting = 14,
    Direction = 15,
    Centers = 16,
    Assay = 17,
    Batch = 18,
}

/// The independent stream of one replicate, sample or gene block.
pub(crate) fn stream(seed: u64, purpose: Purpose, index: u64) -> Stream {
    let key = [seed, purpose as u64, index, 0].map(u64::to_le_bytes);
    Stream::from_seed(bytemuck::cast(key))
}

/// The seed of one of several runs of a whole analysis.
pub(crate) fn derive_seed(seed: u64, purpose: Purpose, index: u64) -> u64 {
    stream(seed, purpose, index).next_u64()
}
