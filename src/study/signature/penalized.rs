//! Signatures from penalised regression: choosing the rule and its penalty on inner folds.

use super::calibration::{class_shares, log_likelihood};
use super::fitter::{Fitter, PENALTIES, Weights};
use super::folds::{Folds, filtered};
use super::options::{Rule, SignatureOptions};
use super::panel::{Data, Found};
use super::tally::Tally;
use crate::base::data::samples::pick;
use crate::base::numeric::ranks::largest;
use crate::base::numeric::standardize::standardize;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, Response};
use crate::study::model::{Probabilities, SignatureModel};
use crate::{Context, Result, Sets};

/// The other rule replaces an outcome's usual one if it orders this much more of the held-out pairs.
const CLEAR_GAIN: f64 = 0.04;

/// Chooses the penalty and the rule on inner folds, and fits the choice to the whole cohort.
pub(super) fn procedure(
    ctx: &Context,
    data: &Data,
    cohort: &Cohort,
    options: &SignatureOptions,
) -> Result<Found> {
    let mut cohort = cohort.clone();
    if let Response::Trend(values) = &mut cohort.response {
        ensure!(standardize(values), "y: does not vary");
    }
    let rows = filtered(ctx, &data.x, &cohort, options)?.rows(ctx)?;
    let folds = Folds::new(ctx, &cohort, options.folds, options.seed)?;
    let whole = Fitter::new(ctx, data, &rows, &cohort, options)?;
    let rules: &[Rule] = match options.rule {
        Rule::Auto if whole.classes.is_empty() && !whole.has_standouts() => {
            &[Rule::Dense, Rule::Sparse]
        }
        Rule::Auto => &[Rule::Sparse, Rule::Dense],
        _ => &[options.rule],
    };
    let has_net = rules != [Rule::Dense];

    // Each fold's trials of each rule, at each penalty if it has one.
    let mut trials: Vec<Vec<Vec<Trial>>> = Vec::new();
    let mut likelihoods = vec![0.0; if has_net { PENALTIES } else { 1 }];
    for fold in 0..folds.count {
        let (training, held_out) = (folds.without(fold, fold), folds.only(fold));
        if training.class_codes(ctx)? != whole.classes {
            continue;
        }
        let fitter = Fitter::new(ctx, data, &rows, &training, options)?;
        let z = fitter.panel.z_scores_of(ctx, &data.x, &held_out)?;
        let odds = Probabilities {
            slope: 1.0,
            shares: class_shares(&training, &whole.classes),
            ..Default::default()
        };
        let nets = if has_net { fitter.nets(ctx, PENALTIES)? } else { Vec::new() };
        for (net, total) in nets.iter().zip(&mut likelihoods) {
            let merits = fitter.decide(&fitter.balanced(net), &z).merits;
            *total += log_likelihood(ctx, &held_out, &whole.classes, &odds, &merits)?;
        }
        let trial = |weights: Weights| {
            let linear = fitter.balanced(&fitter.limited(ctx, weights)?);
            let decisions = fitter.decide(&linear, &z);
            Ok(Trial {
                genes: pick(&rows, &linear.genes),
                performance: Tally::of_performance(ctx, &held_out, &decisions)?,
                order: Tally::of_order(ctx, &held_out, &whole.classes, &decisions)?.share(),
            })
        };
        let of_rule =
            |&rule: &Rule| fitter.fits(ctx, rule, &nets)?.into_iter().map(trial).collect();
        trials.push(rules.iter().map(of_rule).collect::<Result<_>>()?);
    }
    ensure!(trials.len() > 1, "y: its classes are too small to be split into folds");
    let penalty = largest(likelihoods.iter().map(|total| total.max(f64::MIN)), 1)[0];
    let of_rule =
        |rule: usize| trials.iter().map(move |own| &own[rule][penalty.min(own[rule].len() - 1)]);
    let gains =
        of_rule(rules.len() - 1).zip(of_rule(0)).map(|(other, usual)| other.order - usual.order);
    let chosen = usize::from(is_clear(gains.filter(|gain| !gain.is_nan()).collect()));

    let nets =
        if rules[chosen] == Rule::Dense { Vec::new() } else { whole.nets(ctx, penalty + 1)? };
    let fit = whole.fits(ctx, rules[chosen], &nets[nets.len().saturating_sub(1)..])?.remove(0);
    let sets: Sets = of_rule(chosen).map(|trial| &trial.genes).collect();
    let frequency = sets.frequency(ctx, data.x.rows())?;
    let mut linear = whole.balanced(&whole.limited(ctx, fit)?);
    ensure!(!linear.genes.is_empty(), "x: no gene goes with the outcome at all");
    let mut places: Vec<usize> = (0..linear.genes.len()).collect();
    places.sort_by(|&a, &b| {
        frequency[rows[linear.genes[b]]].total_cmp(&frequency[rows[linear.genes[a]]])
    });
    linear.genes = pick(&linear.genes, &places);
    let model = SignatureModel {
        risk_weights: linear.weights.iter().flat_map(|own| pick(own, &places)).collect(),
        intercepts: linear.intercepts,
        ..whole.panel.model_of(ctx, &linear.genes, data.x.rows())?
    };
    let point = |rule: usize| {
        let size = of_rule(rule).map(|trial| trial.genes.len()).sum::<usize>() / trials.len();
        (size, of_rule(rule).map(|trial| trial.performance.clone()).sum::<Tally>())
    };
    let mut curve: Vec<(usize, Tally)> = (0..rules.len()).map(point).collect();
    curve.sort_by_key(|point| point.0);
    let (sizes, curve) = curve.into_iter().unzip();
    Ok(Found { model, rule: rules[chosen], frequency, sets, sizes, curve })
}

/// Whether the folds' gains are large, and three standard errors above nothing. Two would not do,
/// for the folds are few and share their training samples.
fn is_clear(gains: Vec<f64>) -> bool {
    let count = gains.len() as f64;
    let mean = gains.iter().sum::<f64>() / count;
    let variance = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean > CLEAR_GAIN && mean > 3.0 * (variance / count).sqrt()
}

/// How one fit did on one fold.
struct Trial {
    genes: Vec<usize>,
    performance: Tally,
    order: f64,
}
