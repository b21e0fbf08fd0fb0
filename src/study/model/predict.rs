//! Applying a signature to a new cohort.

use super::rule::{Decisions, ModelKind, SignatureModel};
use super::scale::{Comparison, LEAST_COHORT, Scale, remixed};
use crate::base::counts::{Expression, LARGEST_LOG, scales_against, seems_unlogged, takes_counts};
use crate::base::data::pairing::{Named, Side, pair};
use crate::base::numeric::simd::or_zero;
use crate::base::numeric::standardize::z_scores;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::classify::rule_scores;
use crate::rank::Cohort;
use crate::{Context, Matrix, Names, Result, Values};

/// Rounds in which a shifted cohort's mix of classes and its scale are estimated from each other.
const MIXING_ROUNDS: usize = 5;

/// Settings of [`predict_signature`].
#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    /// How genes are standardised. Default: auto.
    pub scale: Scale,
    /// The times at which survival is predicted. Default: none.
    pub times: Vec<f64>,
}

/// What a model says of a cohort.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prediction {
    /// Each sample's class; for survival, 2 if its risk score is above 0, else 1.
    pub label: Vec<i32>,
    /// Its risk score, or its score for the second of two classes. With more classes, its score for
    /// each, or by each rule of an SVM, sample after sample.
    pub score: Vec<f64>,
    /// The positions, in the signature, of the genes that the cohort has no value for. The rule does without them.
    pub absent: Vec<usize>,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
    /// The scale that was used.
    pub scale: Scale,
    /// Each class's probability, sample after sample; empty if the model has none.
    pub probability: Vec<f64>,
    /// The chance to outlive each of the times, sample after sample.
    pub survival: Vec<f64>,
    /// The columns that were training samples. Their predictions must not be tested against their outcomes.
    pub seen: Vec<usize>,
}

/// Applies a model to a cohort, or to one patient.
///
/// Genes are found in `x` by the model's names, or by `names` unless that is empty. If either side has no
/// names, `x` must have the rows of training. If both hold counts, each sample is normalised by itself.
pub fn predict_signature(
    ctx: &Context,
    model: &SignatureModel,
    names: Names,
    x: Matrix,
    options: &PredictOptions,
) -> Result<Prediction> {
    begin!(ctx);
    x.ensure_not_empty()?;
    model.check()?;
    let horizon = model.horizon();
    for time in &options.times {
        ensure!(horizon > 0.0, "times: this model predicts no survival; select it on follow-up");
        ensure!(
            (0.0..=horizon).contains(time),
            "times: holds {time}, but the follow-up of training reaches from 0 to {horizon}"
        );
    }
    let names = if names.is_empty() { (&model.names).into() } else { names };
    let rows = find_rows(ctx, model, names, &x)?;
    let found: Vec<usize> = rows.iter().flatten().copied().collect();
    let columns = ctx.collect(0..x.columns(), "the samples")?;
    let mut prediction = Prediction { scale: Scale::Training, ..Default::default() };
    let decisions = if model.kind == ModelKind::Classifier {
        if let Some(gene) = rows.iter().position(Option::is_none) {
            let (count, first) = (rows.len() - found.len(), names.text(gene));
            return Err(invalid!(Unpaired, "x: lacks {count} of the genes: {first} is the first"));
        }
        let classifier = &model.classifier;
        let is_counts = takes_counts(ctx, &x, &classifier.center)?;
        prediction.values = if is_counts { Values::Counts } else { Values::AsIs };
        let x = x.with_values(prediction.values);
        let shown = if found.iter().copied().eq(0..x.rows()) { x } else { x.showing(&found) };
        Decisions::of_classifier(classifier, rule_scores(ctx, classifier, shown)?)
    } else {
        let values = read(ctx, model, &rows, x, &mut prediction)?;
        prediction.seen = model.trained_on.seen(ctx, &x, &found, &columns)?;
        decide(ctx, model, values, options.scale, &mut prediction)?
    };
    let Decisions { labels, scores, merits } = decisions;
    let odds = &model.probabilities;
    if !odds.shares.is_empty() {
        prediction.probability =
            merits.iter().flat_map(|own| model.class_probabilities(own)).collect();
    }
    prediction.survival =
        ctx.reserve(scores.len().saturating_mul(options.times.len()), "the survival")?;
    for own in &scores {
        prediction.survival.extend(options.times.iter().map(|&time| odds.survival(own[0], time)));
    }
    Ok(Prediction { label: labels, score: scores.concat(), ..prediction })
}

impl SignatureModel {
    /// Refuses a cohort whose outcomes have shaped this model.
    pub(crate) fn ensure_unseen(
        &self,
        ctx: &Context,
        x: &Matrix,
        cohort: &Cohort,
        prediction: &Prediction,
    ) -> Result<()> {
        let seen = prediction.seen.iter().filter(|at| cohort.columns.binary_search(at).is_ok());
        ensure!(
            20 * seen.count() < cohort.len()
                && !self.trained_on.shares_follow_up(ctx, x, cohort)?,
            Circular,
            "x: the signature was trained on these very samples, so it would look good even on noise; \
             its own estimate is its performance, and a test needs other patients"
        );
        Ok(())
    }
}

/// The model's genes in every sample, gene after gene, with NaN for what `x` lacks.
fn read(
    ctx: &Context,
    model: &SignatureModel,
    rows: &[Option<usize>],
    x: Matrix,
    prediction: &mut Prediction,
) -> Result<Vec<f64>> {
    let samples = x.columns();
    // The model's own genes may all be low, so one whole sample is looked at too.
    let has_large = || {
        let own = rows.iter().flatten().flat_map(|&row| (0..samples).map(move |at| (row, at)));
        own.chain((0..x.rows()).map(|row| (row, 0))).any(|(row, at)| x.get(row, at) > LARGEST_LOG)
    };
    let is_unlogged = model.log_offset > 0.0 && x.values() != Values::Counts && has_large();
    let is_counts = !is_unlogged && holds_counts(ctx, model, rows, &x)?;
    let (logs, expression);
    let x = if is_unlogged {
        expression = Expression::logged(ctx, x, model.log_offset)?;
        expression.all()
    } else if !is_counts {
        x
    } else if model.reference.genes.is_empty() {
        expression = Expression::unfiltered(ctx, x.with_values(Values::Counts))?;
        expression.all()
    } else {
        let (genes, level) = shared_reference(model, &x);
        logs = scales_against(ctx, &x, &ctx.collect(0..samples, "the samples")?, &genes, &level)?;
        x.logged(&logs)
    };
    let mut values: Vec<f64> =
        ctx.zeros(rows.len().saturating_mul(samples), "the signature's genes")?;
    for (values, row) in values.chunks_exact_mut(samples).zip(rows) {
        values.fill(f64::NAN);
        if let Some(row) = *row {
            x.ensure_finite(ctx, row, 0..samples)?;
            x.copy_rows(row..row + 1, 0..samples, values);
        }
    }
    for sample in 0..samples {
        ensure!(
            values[sample..].iter().step_by(samples).any(|value| !value.is_nan()),
            "x: {} has no value for any gene of the signature",
            ctx.describe("sample", x.column_names(), sample)
        );
    }
    let is_absent =
        |gene: &usize| values[gene * samples..][..samples].iter().all(|value| value.is_nan());
    prediction.absent = (0..rows.len()).filter(is_absent).collect();
    prediction.values = if is_counts { Values::Counts } else { Values::AsIs };
    Ok(values)
}

/// Standardises the values on the scale that is asked for or suits them, and applies the rule.
fn decide(
    ctx: &Context,
    model: &SignatureModel,
    mut z: Vec<f64>,
    wanted: Scale,
    prediction: &mut Prediction,
) -> Result<Decisions> {
    let SignatureModel { center, spread, scale: training, .. } = model;
    let samples = z.len() / center.len();
    let mut own = ctx.collect(z.iter().copied(), "the signature's genes")?;
    let varies = z_scores(&mut own, samples).1.iter().any(|&spread| spread > 0.0);
    model.standardize(&mut z, samples);
    prediction.scale = wanted;
    if wanted == Scale::Auto && (varies || samples < LEAST_COHORT) {
        // A model without profiles has its weights, which point about the same way.
        let known = [&training.profiles, &model.risk_weights, &model.classifier.weights];
        let profiles = known.into_iter().find(|own| !own.is_empty()).map_or(&[][..], |own| own);
        prediction.scale =
            Comparison::new(training, profiles, spread, &z).choose(ctx, center, spread, &own)?;
    }
    let absent = &prediction.absent;
    if prediction.scale == Scale::Training {
        z.iter_mut().for_each(|z| *z = or_zero(*z));
        return model.decide(ctx, &z, absent);
    }
    ensure!(
        samples > 2,
        "x: {samples} samples are too few to be scaled as a cohort; use the scale of training"
    );
    ensure!(varies, "x: no gene of the signature varies, so the cohort cannot be scaled");
    let mut decisions = model.decide(ctx, &own, absent)?;
    let trained = &model.probabilities.shares;
    // Only labels that are mostly right can tell the mix.
    let is_sharp = training.least_coherence > 0.0 && !training.profiles.is_empty();
    for _ in (0..MIXING_ROUNDS).filter(|_| wanted == Scale::Auto && is_sharp && !trained.is_empty())
    {
        let share = |(class, prior): (&i32, &f64)| {
            let members = decisions.labels.iter().filter(|&label| label == class).count();
            (members as f64 + 2.0 * prior) / (samples + 2) as f64
        };
        let shares: Vec<f64> = model.class_codes().iter().zip(trained).map(share).collect();
        decisions = model.decide(
            ctx,
            &remixed(ctx, &own, &training.profiles, trained, &shares)?,
            absent,
        )?;
    }
    Ok(decisions)
}

/// A signature that was trained on counts cannot take any other unlogged values as they are either.
fn holds_counts(
    ctx: &Context,
    model: &SignatureModel,
    rows: &[Option<usize>],
    x: &Matrix,
) -> Result<bool> {
    let is_unlogged = || seems_unlogged(x, rows.iter().flatten().copied());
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
