//! An outcome matched to the columns of a matrix.

use crate::base::error::{ensure, invalid};
use crate::base::labels::Levels;
use crate::base::pairing::{Classes, Pairing, pick};
use crate::survival::{Survival, complete_rows};
use crate::{Context, Dropped, Labels, Matrix, Result};

use super::ranker::Ranker;

/// What genes are ranked against.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Outcome<'a> {
    /// A class per sample. A two-class statistic is the higher code minus the lower.
    Classes(Labels<'a>),
    /// Follow-up per sample.
    Survival {
        /// The follow-up.
        survival: Survival<'a>,
        /// What `cox` adjusts for: one in each row, and a column for each subject of the follow-up.
        covariates: Option<Matrix<'a>>,
    },
}

impl<'a> From<Labels<'a>> for Outcome<'a> {
    fn from(classes: Labels<'a>) -> Self {
        Self::Classes(classes)
    }
}

impl<'a> From<Survival<'a>> for Outcome<'a> {
    fn from(survival: Survival<'a>) -> Self {
        Self::Survival { survival, covariates: None }
    }
}

/// The samples in an analysis and their outcomes.
#[derive(Clone)]
pub(crate) struct Design<'a> {
    /// The matrix column of each sample, ascending; a bootstrap repeats some.
    pub columns: Vec<usize>,
    /// Each sample's entry of the outcome.
    pub entries: Vec<usize>,
    pub outcome: Outcome<'a>,
}

impl<'a> Design<'a> {
    pub fn new(ctx: &Context, x: &Matrix, outcome: Outcome<'a>) -> Result<(Self, Dropped)> {
        x.ensure_not_empty()?;
        let Pairing { columns, entries, dropped } = match outcome {
            Outcome::Classes(labels) => Pairing::of_labels(ctx, x, labels)?,
            Outcome::Survival { survival, covariates } => {
                let complete =
                    complete_rows(ctx, &covariates.unwrap_or_default(), survival.checked_len()?)?;
                let time = survival.times_where(ctx, |row| complete[row])?;
                Survival { time: &time, ..survival }.pair_with(ctx, x)?
            }
        };
        Ok((Self { columns, entries, outcome }, dropped))
    }

    /// The design of a resample, given as ascending positions in this one.
    pub fn subset(&self, samples: &[usize]) -> Self {
        Self {
            columns: pick(&self.columns, samples),
            entries: pick(&self.entries, samples),
            ..*self
        }
    }

    /// The same samples, as the columns of a matrix that has only them.
    pub fn renumbered(&self) -> Self {
        Self { columns: (0..self.columns.len()).collect(), ..self.clone() }
    }

    /// The groups of positions whose proportions a resample keeps: classes, or events and censorings.
    pub fn strata(&self, ctx: &Context) -> Result<Vec<Vec<usize>>> {
        let codes = match self.outcome {
            Outcome::Classes(labels) => pick(labels.codes, &self.entries),
            Outcome::Survival { survival, .. } => pick(survival.event, &self.entries),
        };
        Ok(Levels::new(ctx, &codes)?.members(&codes))
    }

    fn labels(&self, method: Ranker) -> Result<Labels<'a>> {
        match self.outcome {
            Outcome::Classes(labels) => Ok(labels),
            Outcome::Survival { .. } => Err(invalid!(
                "method: \"{method}\" needs classes; for survival there are \"cox\", \"logrank\" and \"cutpoint\""
            )),
        }
    }

    pub fn classes(&self, ctx: &Context, method: Ranker) -> Result<Classes> {
        let labels = self.labels(method)?;
        let classes = Classes::group(ctx, labels.codes, &self.entries, &self.columns)?;
        classes.ensure_several(ctx, labels)?;
        ensure!(
            classes.codes.len() < self.columns.len(),
            "y: every sample is in a class of its own, so there is no spread within classes"
        );
        Ok(classes)
    }

    /// The columns of exactly two classes, each with at least `least` samples.
    pub fn two_classes(
        &self,
        ctx: &Context,
        method: Ranker,
        least: usize,
    ) -> Result<Vec<Vec<usize>>> {
        let (classes, labels) = (self.classes(ctx, method)?, self.labels(method)?);
        let count = classes.codes.len();
        ensure!(
            count == 2,
            "y: has {count} classes, but \"{method}\" compares two; \"moderated\" and \"f\" take more"
        );
        for (&code, size) in classes.codes.iter().zip(classes.sizes()) {
            ensure!(
                size >= least,
                "y: class {} has {size} sample, but \"{method}\" needs {least} in each",
                labels.describe(ctx, code)
            );
        }
        Ok(classes.columns)
    }
}
