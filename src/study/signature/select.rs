//! One signature, and its performance from an outer loop.

use super::calibration::{calibrate, class_shares};
use super::folds::Folds;
use super::options::{Rule, SignatureOptions};
use super::panel::{Data, Found, Panel};
use super::repeats::join_repeats;
use super::tally::Tally;
use super::{ensemble, penalized};
use crate::base::resample::random::{Purpose, derive_seed};
use crate::base::runtime::context::begin;
use crate::rank::{Cohort, Outcome};
use crate::stability::{Stability, StabilityOptions, stability};
use crate::study::model::SignatureModel;
use crate::study::provenance::Provenance;
use crate::{Context, Dropped, Matrix, Result, Sets, Values};

/// A rule that is right for this share of each class, on average, can tell a new cohort's mix.
const SHARP: f64 = 0.85;
/// A smaller cohort learns visibly less without a fifth of its samples, so its outer folds are halved.
const SMALL_COHORT: usize = 300;

/// A gene signature.
#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    /// Its genes, by falling frequency, ties by weight or by mean rank.
    pub genes: Vec<usize>,
    /// The balanced accuracy, or the concordance, of the whole procedure on samples that it has not seen.
    pub performance: f64,
    /// For each gene, the share of the sets that hold it.
    pub frequency: Vec<f64>,
    /// What was selected in each fold; for an ensemble by fold, then ranker, then criterion.
    pub sets: Sets,
    /// Nogueira's stability of the sets.
    pub stability: Stability,
    /// The sizes that were tried; for penalised rules, each one's mean size.
    pub sizes: Vec<usize>,
    /// The performance at each. The choice was made on these folds, so the best value is optimistic.
    pub curve: Vec<f64>,
    /// The rule that predicts from the genes.
    pub model: SignatureModel,
    /// What recognises the patients of training.
    pub trained_on: Provenance,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
    /// The rule that was used.
    pub rule: Rule,
    /// For classes, the AUC of the outer loop; with over two, the mean of each against the rest. Else NaN.
    pub auc: f64,
    /// For classes, the share of each that the outer loop got right.
    pub recall: Vec<f64>,
    /// The groups of columns that are plainly repeats of one patient, and that the folds kept together.
    pub repeats: Sets,
}

/// Selects a few genes and a rule that predicts the outcome from them.
///
/// The whole procedure, with its filtering, scaling and tuning, is repeated in an outer loop, which gives
/// its performance and its probabilities. With k folds, a penalised rule is fitted at most
/// (2k + 1)(k + 1) times, and
/// each ranker of an ensemble runs at most k(k + 1)²/2 times.
pub fn select_signature(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &SignatureOptions,
) -> Result<Signature> {
    begin!(ctx);
    let (mut cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let options = &options.resolved(ctx, &x, &cohort, false)?;
    let data = Data::new(ctx, x, &cohort)?;
    let repeats = join_repeats(ctx, &data.x, &mut cohort, options.folds)?;
    let outer =
        |count| Folds::new(ctx, &cohort, count, derive_seed(options.seed, Purpose::Repeat, 0));
    let outer = match options.rule != Rule::Ensemble && cohort.len() < SMALL_COHORT {
        true => outer(options.folds.saturating_mul(2)).or_else(|_| outer(options.folds))?,
        false => outer(options.folds)?,
    };
    let procedure =
        if options.rule == Rule::Ensemble { ensemble::procedure } else { penalized::procedure };
    // The run on all samples comes first, so that its errors are the ones reported.
    let mut runs = ctx.map(usize::MAX, outer.count + 1, |ctx, run| match run.checked_sub(1) {
        None => procedure(ctx, &data, &cohort, options),
        Some(fold) => procedure(ctx, &data, &outer.without(fold, fold), options),
    })?;
    let Found { mut model, rule, frequency, sets, sizes, curve } = runs.remove(0);

    let (mut hits, mut order) = (Tally::default(), Tally::default());
    let (mut tested, mut merits) = (Vec::new(), Vec::new());
    for (fold, run) in runs.iter().enumerate() {
        let held_out = outer.only(fold);
        let decisions = run.model.apply(ctx, &data.x, &held_out)?;
        hits.add(&Tally::of_performance(ctx, &held_out, &decisions)?);
        order.add(&Tally::of_order(ctx, &held_out, &run.model.classes, &decisions)?);
        if run.model.classes == model.classes {
            tested.extend(outer.members(fold));
            merits.extend(decisions.merits);
        }
    }
    let has_classes = !model.classes.is_empty();
    if !tested.is_empty() {
        let shares = class_shares(&cohort, &model.classes);
        model.probabilities =
            calibrate(ctx, &cohort.subset(&tested), &model.classes, shares, &merits)?;
    }
    let panel = Panel::new(ctx, &data, &model.genes, &cohort)?;
    model.scale = panel.training_scale(ctx, &model, hits.share() >= SHARP)?;
    model.names = x.row_names().texts(&model.genes);
    model.class_names = cohort.labels().names_of(ctx, &model.classes);
    model.trained_on =
        Provenance::of(ctx, &x, &cohort)?.with_genes(ctx, &x, &model.genes, &cohort.columns)?;
    Ok(Signature {
        genes: model.genes.clone(),
        performance: hits.share(),
        stability: stability(ctx, &sets, x.rows(), &StabilityOptions::default())?,
        frequency,
        sets,
        sizes,
        curve: curve.iter().map(Tally::share).collect(),
        trained_on: model.trained_on.clone(),
        model,
        dropped,
        values: data.x.values(),
        rule,
        auc: if has_classes { order.share() } else { f64::NAN },
        recall: if has_classes { hits.shares() } else { Vec::new() },
        repeats,
    })
}
