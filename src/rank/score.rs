//! One gene's score, and the order that scores give.

use strum::{Display, EnumString, VariantArray};

use crate::base::numeric::sort::sorted;
use crate::base::numeric::tails::{self, Tail};
use crate::survival::cutpoint_tail;
use crate::{Context, Result};

/// Whether a gene could be scored. One that could not has no p-value and ranks last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum GeneStatus {
    /// Scored.
    #[default]
    Ok,
    /// The gene has no spread to judge an effect by.
    ZeroVariance,
    /// Too many of its values are missing.
    TooFewValues,
    /// Its values are so large that their squares overflow.
    Overflow,
    /// It separates the events, so its hazard ratio is 0 or infinite. It keeps its p-value and rank.
    InfiniteRatio,
    /// It varies, but not within risk sets, beyond the covariates, or at any allowed cut.
    NoInformation,
    /// The fit of its model did not converge.
    NotConverged,
    /// Its counts are too low to be analysed.
    TooFewReads,
}

/// What a statistic's p-value comes from. Resampling needs no p-values, so they are taken late.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Null {
    #[default]
    Unknown,
    Student {
        df: f64,
    },
    Fisher {
        df1: f64,
        df2: f64,
    },
    ChiSquare {
        df: f64,
    },
    Normal,
    Cutpoint,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Score {
    pub statistic: f64,
    /// Never negative, and larger is better; NaN for a gene that could not be scored.
    pub relevance: f64,
    pub effect: f64,
    /// The value that the upper group exceeds, for the scores that split a gene; else NaN.
    pub cut: f64,
    pub null: Null,
    pub status: GeneStatus,
}

impl Score {
    /// A score that is relevant by its size.
    pub fn new(statistic: f64, effect: f64, null: Null) -> Self {
        if !statistic.is_finite() {
            return Self::failed(GeneStatus::Overflow, effect);
        }
        Self {
            statistic,
            relevance: statistic.abs(),
            effect,
            cut: f64::NAN,
            null,
            status: GeneStatus::Ok,
        }
    }

    pub fn failed(status: GeneStatus, effect: f64) -> Self {
        Self {
            statistic: f64::NAN,
            relevance: f64::NAN,
            effect,
            cut: f64::NAN,
            null: Null::Unknown,
            status,
        }
    }

    /// The statistic as a ratio of mean squares.
    pub fn f(&self) -> f64 {
        match self.null {
            Null::Fisher { .. } => self.statistic,
            Null::ChiSquare { df } => self.statistic / df,
            _ => self.statistic.powi(2),
        }
    }

    pub fn tail(&self) -> Tail {
        match self.null {
            Null::Unknown => Tail::MISSING,
            Null::ChiSquare { df } => tails::chi_square(self.statistic, df),
            Null::Normal => tails::chi_square(self.statistic.powi(2), 1.0),
            Null::Cutpoint => cutpoint_tail(self.statistic),
            Null::Student { df } => tails::student(self.statistic, df),
            Null::Fisher { df1, df2 } => tails::fisher(self.statistic, df1, df2),
        }
    }
}

/// All genes from the most relevant on, ties in gene order, and how many of them were scored.
pub(crate) fn order_genes(ctx: &Context, scores: &[Score]) -> Result<(Vec<usize>, usize)> {
    let scored = sorted(ctx, scores.iter().map(|score| -score.relevance))?;
    let mut order = ctx.reserve(scores.len(), "the genes' order")?;
    order.extend(scored.iter().map(|record| record.item as usize));
    if scored.len() < scores.len() {
        order.extend((0..scores.len()).filter(|&gene| scores[gene].relevance.is_nan()));
    }
    Ok((order, scored.len()))
}
