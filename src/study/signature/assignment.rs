//! The model that assigns new patients to known subtypes, by the nearest mean.

use super::panel::{Data, Panel};
use crate::base::counts::Expression;
use crate::base::data::labels::Levels;
use crate::base::numeric::ranks::median;
use crate::base::numeric::simd::dot;
use crate::base::numeric::standardize::center;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::cluster::Metric;
use crate::rank::Cohort;
use crate::study::model::{ModelKind, Probabilities, SignatureModel};
use crate::{Context, Genes, Labels, Matrix, Result};

/// Subtypes whose members are this sure on average can tell a new cohort's mix.
const SHARP: f64 = 0.9;

/// Settings of [`subtype_model`]. They say how the subtypes were found.
#[derive(Debug, Clone, Default)]
pub struct AssignOptions {
    /// The distance between samples. Default: Pearson.
    pub metric: Metric,
    /// Whether the genes were scaled to standard deviation 1, or only centred. Default: only centred.
    pub standardize: bool,
}

/// A model that assigns new patients to the clusters of a cohort, such as those of `consensus_clusters`.
///
/// With no `genes` it uses all that vary. Unlogged values are logged, as k-means logs them; for the clusters
/// of a tree, give `x` the `values` that the clustering reports. `predict_signature` applies the model, and
/// `export_model` writes it.
pub fn subtype_model(
    ctx: &Context,
    x: Matrix,
    cluster: Labels,
    genes: Genes,
    options: &AssignOptions,
) -> Result<SignatureModel> {
    begin!(ctx);
    model_of_clusters(ctx, &Expression::on_log_scale(ctx, x)?, cluster, genes, options)
}

/// The same for a matrix that is already read as the clustering read it.
pub(in crate::study) fn model_of_clusters(
    ctx: &Context,
    expression: &Expression,
    cluster: Labels,
    genes: Genes,
    options: &AssignOptions,
) -> Result<SignatureModel> {
    let x = *expression.source();
    let cohort = Cohort::new(ctx, &x, cluster.into())?.0;
    let codes = cohort.labels().codes;
    let groups = Levels::new(ctx, codes)?.members(codes);
    ensure!(groups.len() > 1, "cluster: has only one cluster, so there is nothing to assign to");
    let log_offset = expression.log_offset();
    let data = Data::new(ctx, if log_offset > 0.0 { expression.all() } else { x }, &cohort)?;
    let rows = match genes.is_empty() {
        true => expression.rows(ctx)?,
        false => genes.find(ctx, &x)?.0,
    };
    ensure!(!rows.is_empty(), "genes: none of them is in x");
    let panel = Panel::new(ctx, &data, &rows, &cohort)?;
    let mut model = panel.model_of(ctx, &ctx.collect(0..rows.len(), "the genes")?, x.rows())?;
    let units: Vec<f64> =
        model.spread.iter().map(|&own| if options.standardize { 1.0 } else { own }).collect();
    ensure!(dot(&units, &units).is_finite(), "x: its values are too large to be squared");
    let (means, length) = scaled_means(ctx, &panel.scores, &units, &groups, options.metric)?;

    // The mean m nearest to u has the largest u·m - m·m / 2. Taking every length as typical makes that linear.
    let rule = |mean: &Vec<f64>| {
        let weights = mean.iter().zip(&units).map(|(mean, unit)| mean * unit / length);
        (weights.collect::<Vec<f64>>(), -dot(mean, mean) / 2.0)
    };
    let mut rules: Vec<(Vec<f64>, f64)> = means.iter().map(rule).collect();
    if let [first, second] = &rules[..] {
        rules =
            vec![(second.0.iter().zip(&first.0).map(|(b, a)| b - a).collect(), second.1 - first.1)];
    }
    model.intercepts = rules.iter().map(|rule| rule.1).collect();
    model.risk_weights = rules.into_iter().flat_map(|rule| rule.0).collect();

    let merits = model.decide(ctx, &panel.scores, &[])?.merits;
    let shares = groups.iter().map(|own| own.len() as f64 / codes.len() as f64).collect();
    model.kind = ModelKind::Subtypes;
    model.log_offset = log_offset;
    model.probabilities =
        Probabilities { slope: slope(&merits, &groups), shares, ..Default::default() };
    let sureness = |own: &Vec<f64>| model.class_probabilities(own).into_iter().fold(0.0, f64::max);
    let is_sharp = merits.iter().map(sureness).sum::<f64>() > SHARP * merits.len() as f64;
    model.scale = panel.training_scale(ctx, &model, is_sharp)?;
    model.names = x.row_names().texts(&rows);
    model.class_names = cohort.labels().names_of(ctx, &model.classes);
    Ok(model)
}

/// Each group's mean as the metric sees the samples, and the typical length that a sample is divided by.
fn scaled_means(
    ctx: &Context,
    z: &[f64],
    units: &[f64],
    groups: &[Vec<usize>],
    metric: Metric,
) -> Result<(Vec<Vec<f64>>, f64)> {
    let samples = z.len() / units.len();
    let is_centred = matches!(metric, Metric::Pearson | Metric::Spearman);
    let mut lengths = vec![1.0; samples];
    if is_centred || metric == Metric::Cosine {
        let mut moments: Vec<[f64; 2]> = ctx.zeros(samples, "the samples")?;
        for (gene, unit) in z.chunks_exact(samples).zip(units) {
            for ([sum, squares], z) in moments.iter_mut().zip(gene) {
                *sum += z * unit;
                *squares += (z * unit).powi(2);
            }
        }
        let share = f64::from(is_centred) / units.len() as f64;
        lengths = moments
            .iter()
            .map(|[sum, squares]| (squares - share * sum * sum).max(1e-100).sqrt())
            .collect();
    }
    let mean = |members: &Vec<usize>| {
        let of_gene = |(gene, unit): (&[f64], &f64)| {
            unit * members.iter().map(|&at| gene[at] / lengths[at]).sum::<f64>()
                / members.len() as f64
        };
        let mut mean = ctx.collect(z.chunks_exact(samples).zip(units).map(of_gene), "the means")?;
        if is_centred {
            center(&mut mean);
        }
        Ok(mean)
    };
    let means = groups.iter().map(mean).collect::<Result<_>>()?;
    Ok((means, median(&mut lengths)))
}

/// If a member's lead over another cluster is normal with mean m and variance v, its log odds are
/// 2m / v times the lead. The labels came from these samples, so they could not tell the slope.
fn slope(merits: &[Vec<f64>], groups: &[Vec<usize>]) -> f64 {
    let (mut leads, mut variances, mut squares) = (0.0, 0.0, 0.0);
    for (own, members) in groups.iter().enumerate() {
        for other in (0..groups.len()).filter(|&other| other != own) {
            let lead = || members.iter().map(|&at| merits[at][own] - merits[at][other]);
            let mean = lead().sum::<f64>() / members.len() as f64;
            leads += lead().sum::<f64>();
            variances += lead().map(|lead| (lead - mean).powi(2)).sum::<f64>();
            squares += lead().map(|lead| lead * lead).sum::<f64>();
        }
    }
    (2.0 * leads / variances.max(1e-3 * squares).max(1e-300)).max(0.0)
}
