//! What genes are ranked against, as the caller gives it.

use crate::survival::Survival;
use crate::{Labels, Matrix, Names};

/// What genes are ranked against. Classes, follow-up and a design each convert with `into()`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "it is made once per call, and boxes would end `Copy`"
)]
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
    /// Any outcome, with covariates and strata.
    Design(Design<'a>),
}

/// One number per sample.
#[derive(Debug, Clone, Copy, Default)]
pub struct Numbers<'a> {
    /// Finite numbers; NaN leaves a sample out.
    pub values: &'a [f64],
    /// Optional sample names, by which the numbers are matched to a matrix that has them too.
    pub samples: Names<'a>,
}

/// An outcome with what it is adjusted for. Set one of `classes`, `trend` and `survival`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Design<'a> {
    /// A class per sample.
    pub classes: Labels<'a>,
    /// Whether the classes are stages, which the t tests take as evenly spaced steps of a trend.
    pub ordered: bool,
    /// Or a continuous outcome, such as age or dose.
    pub trend: Numbers<'a>,
    /// Or follow-up.
    pub survival: Survival<'a>,
    /// What the test adjusts for: one in each row, and a column for each sample.
    pub covariates: Matrix<'a>,
    /// Blocks, such as donors or batches, within which samples are compared and permuted.
    pub strata: Labels<'a>,
    /// Whose sample each one is. Folds and resamples keep a patient's samples together.
    pub patient: Labels<'a>,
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

impl<'a> From<Design<'a>> for Outcome<'a> {
    fn from(design: Design<'a>) -> Self {
        Self::Design(design)
    }
}

impl<'a> Outcome<'a> {
    pub(super) fn design(self) -> Design<'a> {
        match self {
            Self::Classes(classes) => Design { classes, ..Design::default() },
            Self::Survival { survival, covariates } => {
                Design { survival, covariates: covariates.unwrap_or_default(), ..Design::default() }
            }
            Self::Design(design) => design,
        }
    }
}
