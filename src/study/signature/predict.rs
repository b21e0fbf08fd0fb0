//! Applying a signature to a new cohort.

use std::collections::HashMap;

use strum::{Display, EnumString, VariantArray};

use super::model::{SignatureModel, z_scores};
use crate::base::error::ensure;
use crate::classify::{classify, rule_scores};
use crate::{Context, Matrix, Names, Result};

/// Whose means and standard deviations turn a new cohort's values into z-scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Scale {
    /// Its own. That removes a shift between platforms, but needs a like mix of samples.
    #[default]
    Cohort,
    /// Those of training. That suits few samples from the same platform.
    Training,
}

/// Settings of [`predict_signature`].
#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    /// How genes are standardised. Default: within the cohort.
    pub scale: Scale,
}

/// What a signature says of a cohort.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// Each sample's class; for survival, 2 if its risk score is above 0, else 1.
    pub label: Vec<i32>,
    /// Its risk score, or its score for the second of two classes. With more classes, its score by
    /// each of the classifier's rules, sample after sample.
    pub score: Vec<f64>,
    /// The positions, in the signature, of the genes that the cohort has no value for. The rule does without them.
    pub absent: Vec<usize>,
}

/// Applies a signature to a cohort, which it never smooths.
///
/// `names` names the signature's genes, by which they are found in `x`. If either side has no names,
/// `x` must have the rows of training.
pub fn predict_signature(
    ctx: &Context,
    model: &SignatureModel,
    names: Names,
    x: Matrix,
    options: &PredictOptions,
) -> Result<Prediction> {
    let (genes, samples) = (model.genes.len(), x.columns());
    x.ensure_not_empty()?;
    ensure!(
        genes > 0
            && [model.center.len(), model.spread.len()] == [genes; 2]
            && model.risk_weights.len() + model.classifier.center.len() == genes
            && (model.risk_weights.is_empty() || model.classifier.center.is_empty())
            && model.genes.iter().all(|&gene| gene < model.n_genes),
        "model: its parts do not fit together"
    );
    let rows = find_rows(model, names, &x)?;
    let mut z: Vec<f64> = ctx.zeros(genes.saturating_mul(samples), "the signature's genes")?;
    for (values, row) in z.chunks_exact_mut(samples).zip(&rows) {
        values.fill(f64::NAN);
        if let Some(row) = *row {
            x.ensure_finite(ctx, row, 0..samples)?;
            x.copy_rows(row..row + 1, 0..samples, values);
        }
    }
    for sample in 0..samples {
        ensure!(
            z[sample..].iter().step_by(samples).any(|value| !value.is_nan()),
            "x: {} has no value for any gene of the signature",
            ctx.describe("sample", x.column_names(), sample)
        );
    }
    let is_absent =
        |gene: &usize| z[gene * samples..][..samples].iter().all(|value| value.is_nan());
    let absent: Vec<usize> = (0..genes).filter(is_absent).collect();
    if options.scale == Scale::Cohort {
        ensure!(
            samples > 2,
            "x: {samples} samples are too few to be scaled as a cohort; use the scale of training"
        );
        let (_, spreads) = z_scores(&mut z, samples);
        ensure!(
            spreads.iter().any(|&spread| spread > 0.0),
            "x: no gene of the signature varies, so the cohort cannot be scaled"
        );
    } else {
        model.scale(&mut z, samples);
    }

    if !model.risk_weights.is_empty() {
        let score = model.risks(&z, samples);
        return Ok(Prediction {
            label: score.iter().map(|&risk| 1 + i32::from(risk > 0.0)).collect(),
            score,
            absent,
        });
    }
    let z = Matrix::row_major(&z, genes, samples)?;
    let classifier = model.classifier.lacking(&absent);
    let (label, rules) = (classify(ctx, &classifier, z)?, rule_scores(ctx, &classifier, z)?);
    let score = match rules[0].len() {
        2 => rules.iter().map(|own| own[1] - own[0]).collect(),
        _ => rules.concat(),
    };
    Ok(Prediction { label, score, absent })
}

/// Each gene's row in `x`, if it has one.
fn find_rows(model: &SignatureModel, names: Names, x: &Matrix) -> Result<Vec<Option<usize>>> {
    let (theirs, genes) = (x.row_names(), model.genes.len());
    ensure!(
        [0, genes].contains(&names.len()),
        "names: has {} entries for {genes} genes",
        names.len()
    );
    let is_named = !names.is_empty() && !theirs.is_empty();
    let stands = |(name, &row): (&[u8], &usize)| theirs.get(row) == name;
    if x.rows() == model.n_genes && (!is_named || names.iter().zip(&model.genes).all(stands)) {
        return Ok(model.genes.iter().copied().map(Some).collect());
    }
    ensure!(
        is_named,
        "x: has {} genes, not the {} of training, so both need gene names",
        x.rows(),
        model.n_genes
    );
    let mut rows: HashMap<&[u8], Option<usize>> = names.iter().map(|name| (name, None)).collect();
    for (row, name) in theirs.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        ensure!(
            rows.get_mut(name).is_none_or(|found| found.replace(row).is_none()),
            "x: has several rows for the signature's gene {}; keep one, or average them",
            theirs.quote(row)
        );
    }
    ensure!(
        rows.values().any(Option::is_some),
        "x: has none of the signature's genes: they are like {}, and its own like {}",
        names.quote(0),
        theirs.quote(0)
    );
    Ok(names.iter().map(|name| rows[name]).collect())
}
