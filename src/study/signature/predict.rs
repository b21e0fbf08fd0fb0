//! Applying a signature to a new cohort.

use strum::{Display, EnumString, VariantArray};

use super::model::SignatureModel;
use crate::base::counts::{Expression, LARGEST_LOG, scales_against, takes_counts};
use crate::base::data::pairing::{Named, Side, pair};
use crate::base::numeric::standardize::z_scores;
use crate::base::runtime::error::ensure;
use crate::classify::{classify, rule_scores};
use crate::{Context, Matrix, Names, Result, Values};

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
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Applies a signature to a cohort, which it never smooths.
///
/// `names` names the signature's genes, by which they are found in `x`. If either side has no names,
/// `x` must have the rows of training. If both hold counts, each sample is normalised by itself.
pub fn predict_signature(
    ctx: &Context,
    model: &SignatureModel,
    names: Names,
    x: Matrix,
    options: &PredictOptions,
) -> Result<Prediction> {
    let genes = model.genes.len();
    let samples = x.columns();
    x.ensure_not_empty()?;
    ensure!(
        genes > 0
            && [model.center.len(), model.spread.len()] == [genes; 2]
            && model.risk_weights.len() + model.classifier.center.len() == genes
            && (model.risk_weights.is_empty() || model.classifier.center.is_empty())
            && model.reference.level.len() == model.reference.genes.len()
            && [0, model.reference.genes.len()].contains(&model.reference.names.len())
            && model.genes.iter().chain(&model.reference.genes).all(|&gene| gene < model.n_genes),
        "model: its parts do not fit together"
    );
    let rows = find_rows(ctx, model, names, &x)?;
    let is_counts = holds_counts(ctx, model, &rows, &x)?;
    let (logs, expression);
    let x = if !is_counts {
        x
    } else if model.reference.genes.is_empty() {
        expression = Expression::unfiltered(ctx, x.with_values(Values::Counts))?;
        expression.all()
    } else {
        let (genes, level) = shared_reference(model, &x);
        logs = scales_against(ctx, &x, &ctx.collect(0..samples, "the samples")?, &genes, &level)?;
        x.logged(&logs)
    };
    let values = if is_counts { Values::Counts } else { Values::AsIs };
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
            values,
        });
    }
    let z = Matrix::row_major(&z, genes, samples)?.with_values(Values::AsIs);
    let classifier = model.classifier.lacking(&absent);
    let (label, rules) = (classify(ctx, &classifier, z)?, rule_scores(ctx, &classifier, z)?);
    let score = match rules[0].len() {
        2 => rules.iter().map(|own| own[1] - own[0]).collect(),
        _ => rules.concat(),
    };
    Ok(Prediction { label, score, absent, values })
}

/// A signature that was trained on counts cannot take any other unlogged values as they are either.
fn holds_counts(
    ctx: &Context,
    model: &SignatureModel,
    rows: &[Option<usize>],
    x: &Matrix,
) -> Result<bool> {
    let values =
        || rows.iter().flatten().flat_map(|&row| (0..x.columns()).map(move |at| x.get(row, at)));
    let is_unlogged =
        || values().any(|value| value > LARGEST_LOG) && !values().any(|value| value < 0.0);
    let has_reference = !model.reference.genes.is_empty();
    Ok(has_reference && x.values() == Values::Auto && is_unlogged()
        || takes_counts(ctx, x, &model.center)?)
}

/// The rows of the reference's genes that `x` has, and their levels.
fn shared_reference(model: &SignatureModel, x: &Matrix) -> (Vec<usize>, Vec<f64>) {
    let reference = &model.reference;
    let theirs = x.row_names();
    if is_in_training_order(model, &reference.genes, (&reference.names).into(), x) {
        return (reference.genes.clone(), reference.level.clone());
    }
    let rows = theirs.first_positions();
    let found = |(name, &level): (&String, &f64)| Some((*rows.get(name.as_bytes())?, level));
    reference.names.iter().zip(&reference.level).filter_map(found).unzip()
}

/// Whether these genes stand in `x` where they stood in training, as far as names can tell.
fn is_in_training_order(model: &SignatureModel, rows: &[usize], names: Names, x: &Matrix) -> bool {
    let stands = |(name, &row): (&[u8], &usize)| x.row_names().get(row) == name;
    x.rows() == model.n_genes && (x.row_names().is_empty() || names.iter().zip(rows).all(stands))
}

/// Each gene's row in `x`, if it has one.
fn find_rows(
    ctx: &Context,
    model: &SignatureModel,
    names: Names,
    x: &Matrix,
) -> Result<Vec<Option<usize>>> {
    let theirs = x.row_names();
    let genes = model.genes.len();
    ensure!(
        [0, genes].contains(&names.len()),
        "names: has {} entries for {genes} genes",
        names.len()
    );
    if is_in_training_order(model, &model.genes, names, x) {
        return Ok(model.genes.iter().copied().map(Some).collect());
    }
    ensure!(
        !names.is_empty() && !theirs.is_empty(),
        "x: has {} genes, not the {} of training, so both need gene names",
        x.rows(),
        model.n_genes
    );
    // Probes of one gene all take its row.
    let first = names.first_positions();
    let is_first = |&(at, name): &(usize, &[u8])| first.get(name) == Some(&at);
    let (places, distinct): (Vec<usize>, Vec<&[u8]>) =
        names.iter().enumerate().filter(is_first).unzip();
    ensure!(!distinct.is_empty(), "names: are all missing");
    let wanted = Side::new("the signature", Names::of_bytes(&distinct), distinct.len());
    let rows = pair(ctx, Named::Gene, wanted, Side::new("x", theirs, x.rows()))?;
    let row = |name| rows[places.binary_search(first.get(name)?).ok()?];
    Ok(names.iter().map(row).collect())
}
