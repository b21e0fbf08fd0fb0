//! The z-scores of some genes in a training set, and the rules of an ensemble that are fitted to them.

use super::options::Rule;
use super::tally::Tally;
use crate::base::counts::{CountReference, judged, scales_against, totals};
use crate::base::data::labels::Levels;
use crate::base::data::samples::pick;
use crate::base::numeric::simd::{dot, or_zero};
use crate::base::numeric::standardize::z_scores;
use crate::classify::{ClassifierMethod, ClassifierOptions, train_classifier};
use crate::rank::{Cohort, RankOptions, Response, score_genes};
use crate::study::model::{Decisions, SignatureModel, TrainingScale};
use crate::{Context, Labels, Matrix, Result, Sets, Values};

/// What a procedure learns from one training set.
pub(super) struct Found {
    pub model: SignatureModel,
    pub rule: Rule,
    pub frequency: Vec<f64>,
    pub sets: Sets,
    pub sizes: Vec<usize>,
    pub curve: Vec<Tally>,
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
    pub genes: &'a [usize],
    pub cohort: Cohort<'a>,
    pub scores: Vec<f64>,
    center: Vec<f64>,
    spread: Vec<f64>,
    reference: CountReference,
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
        self.view(&self.scores[..size.min(self.genes.len()) * self.cohort.len()])
    }

    /// Any genes of these samples as a matrix.
    pub fn view<'v>(&self, z: &'v [f64]) -> Result<Matrix<'v>> {
        let samples = self.cohort.len();
        Ok(Matrix::row_major(z, z.len() / samples, samples)?.with_values(Values::AsIs))
    }

    /// A model of the genes at these positions, for a matrix of `n_genes`, still without its rule.
    pub fn model_of(
        &self,
        ctx: &Context,
        positions: &[usize],
        n_genes: usize,
    ) -> Result<SignatureModel> {
        Ok(SignatureModel {
            genes: pick(self.genes, positions),
            n_genes,
            center: pick(&self.center, positions),
            spread: pick(&self.spread, positions),
            reference: self.reference.clone(),
            classes: self.cohort.class_codes(ctx)?,
            ..Default::default()
        })
    }

    /// The z-scores of other samples, on the scale of these.
    pub fn z_scores_of(&self, ctx: &Context, x: &Matrix, others: &Cohort) -> Result<Vec<f64>> {
        let all = ctx.collect(0..self.genes.len(), "the genes")?;
        self.model_of(ctx, &all, x.rows())?.z_scores(ctx, x, others)
    }

    /// What these samples are like, for a model of all the panel's genes.
    pub fn training_scale(
        &self,
        ctx: &Context,
        model: &SignatureModel,
        is_sharp: bool,
    ) -> Result<TrainingScale> {
        let codes = self.labels().codes;
        let groups =
            if codes.is_empty() { Vec::new() } else { Levels::new(ctx, codes)?.members(codes) };
        let merits = model.decide(ctx, &self.scores, &[])?.merits;
        let scores: Vec<f64> = merits.iter().map(|own| own[0]).collect();
        TrainingScale::new(ctx, &self.scores, &groups, &scores, is_sharp)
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
        let mut model = self.model_of(ctx, &ctx.collect(0..z.rows(), "the genes")?, n_genes)?;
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
    fn z_scores(&self, ctx: &Context, x: &Matrix, samples: &Cohort) -> Result<Vec<f64>> {
        let mut z = read(ctx, x, &self.reference, &self.genes, &samples.columns)?;
        self.standardize(&mut z, samples.len());
        z.iter_mut().for_each(|z| *z = or_zero(*z));
        Ok(z)
    }

    /// What this rule says of other samples of the matrix of training.
    pub(super) fn apply(&self, ctx: &Context, x: &Matrix, held_out: &Cohort) -> Result<Decisions> {
        self.decide(ctx, &self.z_scores(ctx, x, held_out)?, &[])
    }

    /// How well it predicts them.
    pub(super) fn test(&self, ctx: &Context, x: &Matrix, held_out: &Cohort) -> Result<Tally> {
        Tally::of_performance(ctx, held_out, &self.apply(ctx, x, held_out)?)
    }
}
