//! Predicting an outcome from a few genes, and judging that on held-out samples.

use std::iter::Sum;

use crate::base::counts::{CountReference, judged, scales_against, totals};
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::{dot, or_zero};
use crate::base::numeric::standardize::z_scores;
use crate::classify::{
    Classifier, ClassifierMethod, ClassifierOptions, classify, train_classifier,
};
use crate::rank::{Cohort, RankOptions, Response, score_genes};
use crate::survival::{Survival, concordance_index};
use crate::{Context, Labels, Matrix, Result, Values};

/// A signature's rule. It applies to z-scores of its genes, where a missing one counts as 0.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SignatureModel {
    /// The signature's rows in the matrix of training.
    pub genes: Vec<usize>,
    /// The number of genes of that matrix.
    pub n_genes: usize,
    /// Each gene's mean in training.
    pub center: Vec<f64>,
    /// Its standard deviation.
    pub spread: Vec<f64>,
    /// For survival or a trend, each gene's weight in the score: its signed Cox or t statistic. Else empty.
    pub risk_weights: Vec<f64>,
    /// For classes, the classifier; else empty.
    pub classifier: Classifier,
    /// If it was trained on counts, what new counts are normalised against.
    pub reference: CountReference,
}

/// The judged matrix of a study.
pub(super) struct Data<'a> {
    pub x: Matrix<'a>,
    /// For counts, the reads of each of the cohort's columns.
    reads: Vec<f64>,
}

impl<'a> Data<'a> {
    pub fn new(ctx: &Context, x: Matrix<'a>, cohort: &Cohort) -> Result<Self> {
        let x = judged(ctx, x)?;
        let mut reads = Vec::new();
        if x.values() == Values::Counts {
            reads = ctx.zeros(x.columns(), "the samples")?;
            let own = totals(ctx, &x, &cohort.columns)?;
            cohort.columns.iter().zip(own).for_each(|(&column, total)| reads[column] = total);
        }
        Ok(Self { x, reads })
    }
}

/// Some genes in some samples, gene after gene; counts are normalised against the reference.
fn read(
    ctx: &Context,
    x: &Matrix,
    reference: &CountReference,
    genes: &[usize],
    columns: &[usize],
) -> Result<Vec<f64>> {
    if reference.genes.is_empty() {
        return x.copy_finite(ctx, genes, columns);
    }
    let logs = scales_against(ctx, x, columns, &reference.genes, &reference.level)?;
    x.logged(&logs).copy_finite(ctx, genes, columns)
}

/// The z-scores of ordered genes on training samples. Each smaller set is a prefix of it.
pub(super) struct Panel<'a> {
    genes: &'a [usize],
    cohort: Cohort<'a>,
    scores: Vec<f64>,
    center: Vec<f64>,
    spread: Vec<f64>,
    reference: CountReference,
}

/// Successes among held-out samples, or among their comparable pairs.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    hits: f64,
    trials: f64,
    /// The variance of `hits` for a concordance; accuracies have exact ties, and need none.
    variance: f64,
}

impl Tally {
    pub fn share(&self) -> f64 {
        self.hits / self.trials
    }

    /// How much better than this another share must be to count as better.
    pub fn margin(self) -> f64 {
        self.variance.sqrt() / self.trials
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            hits: a.hits + b.hits,
            trials: a.trials + b.trials,
            variance: a.variance + b.variance,
        })
    }
}

impl<'a> Panel<'a> {
    pub fn new(
        ctx: &Context,
        data: &Data,
        genes: &'a [usize],
        training: &Cohort<'a>,
    ) -> Result<Self> {
        let reference = match data.x.values() {
            Values::Counts => CountReference::new(ctx, &data.x, &data.reads, &training.columns)?,
            _ => CountReference::default(),
        };
        let mut scores = read(ctx, &data.x, &reference, genes, &training.columns)?;
        let (center, spread) = z_scores(&mut scores, training.columns.len());
        Ok(Self { genes, cohort: training.renumbered(), scores, center, spread, reference })
    }

    /// The first `size` genes, or all if there are fewer.
    pub fn matrix(&self, size: usize) -> Result<Matrix<'_>> {
        let size = size.min(self.genes.len());
        let samples = self.cohort.columns.len();
        Matrix::row_major(&self.scores[..size * samples], size, samples)
            .map(|z| z.with_values(Values::AsIs))
    }

    /// The column of a sample that has no value among the first `size` genes.
    pub fn blank_column(&self, x: &Matrix, columns: &[usize], size: usize) -> Option<usize> {
        let is_blank =
            |column| self.genes.iter().take(size).all(|&gene| x.get(gene, column).is_nan());
        columns.iter().copied().find(|&column| is_blank(column))
    }

    pub fn labels(&self) -> Labels<'_> {
        self.cohort.labels()
    }

    /// The rule of the first `size` genes, for a matrix of `n_genes`.
    pub fn fit(
        &self,
        ctx: &Context,
        size: usize,
        method: ClassifierMethod,
        n_genes: usize,
    ) -> Result<SignatureModel> {
        let z = self.matrix(size)?;
        let mut model = SignatureModel {
            genes: self.genes[..z.rows()].to_vec(),
            n_genes,
            center: self.center[..z.rows()].to_vec(),
            spread: self.spread[..z.rows()].to_vec(),
            reference: self.reference.clone(),
            ..Default::default()
        };
        if let Response::Classes { .. } = self.cohort.response {
            let options = ClassifierOptions { method, standardize: false, ..Default::default() };
            model.classifier = train_classifier(ctx, z, self.labels(), &options)?;
        } else {
            let scores = score_genes(ctx, &z, &self.cohort, &RankOptions::default())?;
            let signed = scores.iter().map(|gene| match self.cohort.survival() {
                Some(_) => gene.statistic.sqrt().copysign(gene.effect - 1.0),
                None => gene.statistic,
            });
            model.risk_weights = signed.map(or_zero).collect();
            let length = dot(&model.risk_weights, &model.risk_weights).sqrt();
            model.risk_weights.iter_mut().for_each(|weight| *weight = or_zero(*weight / length));
        }
        Ok(model)
    }
}

impl SignatureModel {
    /// Turns values, gene after gene, into z-scores by the training samples' moments.
    pub(super) fn scale(&self, values: &mut [f64], samples: usize) {
        for ((gene, center), &spread) in
            values.chunks_exact_mut(samples).zip(&self.center).zip(&self.spread)
        {
            let scale = if spread > 0.0 { spread.recip() } else { 0.0 };
            gene.iter_mut().for_each(|value| *value = or_zero((*value - center) * scale));
        }
    }

    pub(super) fn risks(&self, z: &[f64], samples: usize) -> Vec<f64> {
        let mut risks = vec![0.0; samples];
        for (gene, weight) in z.chunks_exact(samples).zip(&self.risk_weights) {
            risks.iter_mut().zip(gene).for_each(|(risk, z)| *risk += weight * z);
        }
        risks
    }

    /// How well this rule predicts samples that it has not seen.
    pub(super) fn test(&self, ctx: &Context, x: &Matrix, held_out: &Cohort) -> Result<Tally> {
        let samples = held_out.columns.len();
        let mut z = read(ctx, x, &self.reference, &self.genes, &held_out.columns)?;
        self.scale(&mut z, samples);
        let pairs = match &held_out.response {
            Response::Classes { codes, .. } => {
                let z = Matrix::row_major(&z, self.genes.len(), samples)?.with_values(Values::AsIs);
                let predicted = classify(ctx, &self.classifier, z)?;
                let hits = predicted.iter().zip(codes).filter(|(a, b)| a == b).count();
                return Ok(Tally { hits: hits as f64, trials: samples as f64, variance: 0.0 });
            }
            Response::Survival(subjects) => {
                concordance_index(ctx, subjects.view(), &self.risks(&z, samples))?
            }
            // A higher value stands for an earlier event.
            Response::Trend(values) => {
                let mut time: Vec<f64> = values.iter().map(|value| -value).collect();
                Ranks::default().midranks(&mut time);
                concordance_index(
                    ctx,
                    Survival::new(&time, &vec![1; samples]),
                    &self.risks(&z, samples),
                )?
            }
        };
        let trials = pairs.concordant + pairs.discordant + pairs.tied;
        let variance = or_zero(pairs.std_error * trials).powi(2);
        Ok(Tally { hits: pairs.concordant + pairs.tied / 2.0, trials, variance })
    }
}
