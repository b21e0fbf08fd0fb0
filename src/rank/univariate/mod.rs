//! The rankers that score each gene by itself.

pub(super) mod blocks;
pub(super) mod class_moments;
pub(super) mod gs;
pub(super) mod moderated;
pub(super) mod rank_sums;
pub(super) mod sam;
pub(super) mod survival;
pub(super) mod wilcoxon;
