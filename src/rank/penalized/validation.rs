//! Cross-validating a path.

use super::kernels::combine;
use super::loss::Loss;
use super::net::Net;
use super::setup::Standardized;
use crate::base::data::labels::Levels;
use crate::base::runtime::error::ensure;
use crate::rank::cohort::Cohort;
use crate::{Context, Matrix, Result, Scheme};

/// A path's genes and settings.
pub(super) struct Validation<'a> {
    pub genes: &'a Standardized,
    pub cohort: &'a Cohort<'a>,
    pub alpha: f64,
    pub penalties: &'a [f64],
    pub tolerance: f64,
}

/// The samples' folds, and for each penalty the mean held-out deviance and its standard error.
#[derive(Default)]
pub(super) struct Curve {
    pub fold: Vec<usize>,
    pub deviance: Vec<f64>,
    pub standard_error: Vec<f64>,
}

impl Validation<'_> {
    pub fn run(&self, ctx: &Context, folds: usize, seed: u64) -> Result<Curve> {
        let (n, count) = (self.cohort.len(), self.penalties.len());
        ensure!(
            (2..=n).contains(&folds),
            "folds: is {folds}, but must be 0, or 2 to {n}, the number of samples"
        );
        let splits = self.cohort.splits(ctx, Scheme::Folds, folds, 0.5, seed)?;
        let loss = Loss::new(ctx, self.cohort)?;
        let work = self.genes.values.len().saturating_mul(folds).saturating_mul(count);
        let parts = ctx.map(work, folds, |ctx, fold| {
            let training = splits.training(fold);
            Ok(((n - training.len()) as f64, self.held_out(ctx, &loss, &training)?))
        })?;
        let mean = |at: usize| parts.iter().map(|part| part.1[at]).sum::<f64>() / n as f64;
        let deviance = ctx.collect((0..count).map(mean), "the path")?;
        let errors = deviance.iter().enumerate().map(|(at, mean)| {
            let squares = parts.iter().map(|(size, sums)| size * (sums[at] / size - mean).powi(2));
            (squares.sum::<f64>() / (n * (folds - 1)) as f64).sqrt()
        });
        let standard_error = ctx.collect(errors, "the path")?;
        Ok(Curve { fold: splits.parts(), deviance, standard_error })
    }

    /// At each penalty, the deviance of all samples less that of the training ones. For Cox, whose
    /// loss is no sum over samples, this is the measure of Verweij and van Houwelingen (1993).
    fn held_out(&self, ctx: &Context, loss: &Loss, samples: &[usize]) -> Result<Vec<f64>> {
        let Self { genes: all, cohort, .. } = *self;
        let (n, training) = (cohort.len(), cohort.subset(samples));
        let classes =
            |cohort: &Cohort| Levels::new(ctx, cohort.labels().codes).map(|own| own.codes);
        let present = classes(&training)?;
        for code in classes(cohort)? {
            ensure!(
                present.contains(&code),
                "folds: class {} is too small to be cross-validated, since one fold holds all of it",
                cohort.labels().describe(ctx, code)
            );
        }
        let x = Matrix::row_major(&all.values, all.moments.len(), n)?;
        let genes = Standardized::new(ctx, &x, samples)?;
        let net = Net::new(ctx, &genes.values, &training)?;
        let steps = net.path(ctx, self.alpha, self.penalties, self.tolerance)?;

        // A stratum that training has not seen gets the mean intercept.
        let mut block_of = ctx.collect((0..n).map(|_| None), "the strata")?;
        let blocks = training.blocks(ctx)?;
        for members in cohort.blocks(ctx)? {
            let trained = members.iter().find_map(|sample| samples.binary_search(sample).ok());
            let block = trained.map(|at| blocks.partition_point(|block| block[0] < at));
            members.iter().for_each(|&sample| block_of[sample] = block);
        }
        let covariates = cohort.covariates();
        let (terms, mut point) = (covariates.rows(), loss.start(ctx)?);
        let mut deviances = ctx.reserve(steps.len(), "the path")?;
        for step in &steps {
            ctx.poll(0.0)?;
            for (rule, scores) in point.scores.chunks_exact_mut(n).enumerate() {
                let own = step.weights[rule * step.genes.len()..].iter().zip(&step.genes);
                let weights =
                    ctx.collect(own.map(|(w, &gene)| w / genes.moments[gene][1]), "the path")?;
                let means =
                    weights.iter().zip(&step.genes).map(|(w, &gene)| w * genes.moments[gene][0]);
                scores.fill(step.intercepts[rule] - means.sum::<f64>());
                combine(|at| &all.values[step.genes[at] * n..][..n], &weights, scores);
                for (sample, score) in scores.iter_mut().enumerate() {
                    let offset =
                        block_of[sample].and_then(|at| step.offsets.get(rule * blocks.len() + at));
                    let term = |at| step.covariates[rule * terms + at] * covariates.get(at, sample);
                    *score += offset.unwrap_or(&0.0) + (0..terms).map(term).sum::<f64>();
                    *score = (*score - loss.origin) / loss.unit;
                }
            }
            loss.evaluate(&mut point);
            let whole = n as f64 * point.loss * loss.unit.powi(2);
            deviances.push(2.0 * (whole - samples.len() as f64 * step.loss));
        }
        Ok(deviances)
    }
}
