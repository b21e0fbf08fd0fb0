//! The penalised rules on one training set, for outcomes that rest on a few genes or on many.
//!
//! The sparse rule is the mean of two fits. The elastic net finds genes that work together, but which of
//! several like genes it takes is chance. A ridge regression whose prior favours the genes that are best
//! alone is stable, but blind to the rest. The dense rule is a ridge regression on all genes, whose score
//! is then rebuilt from the few that carry most of it.

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView1, ArrayView2};

use super::calibration::class_shares;
use super::options::{Rule, SignatureOptions};
use super::panel::{Data, Panel};
use crate::base::data::samples::pick;
use crate::base::numeric::ranks::largest;
use crate::base::numeric::simd::{dot, max_by, or_zero};
use crate::base::numeric::softmax::softmax;
use crate::base::numeric::tails::normal_quantile;
use crate::base::runtime::error::{ensure, invalid};
use crate::rank::{Cohort, Net, RankOptions, Ranker, Step, combine, score_genes};
use crate::study::model::Decisions;
use crate::{Context, Result};

/// The elastic net chooses among this many genes, those with the steepest gradients.
const SCREENED: usize = 2000;
/// The penalties that it tries, and the least as a share of the largest.
pub(super) const PENALTIES: usize = 16;
const LEAST_PENALTY: f64 = 0.02;
const LEAST_COX_PENALTY: f64 = 0.15;
const TOLERANCE: f64 = 1e-6;
/// The genes of the ridge regression in the sparse rule, whose prior variances go with this power of
/// their F or chi-square.
const FAVOURED: usize = 50;
const FAVOUR: i32 = 4;
/// The prior variance of the whole score: for log odds, and for a log hazard ratio or a trend's z-score.
const ODDS_VARIANCE: f64 = 9.0;
const RISK_VARIANCE: f64 = 1.0;
/// Genes stand out if their gradients are this many times what those of the lesser genes lead one to expect.
const STANDOUT: f64 = 1.25;

/// A weight for each rule (rows) and each gene of a panel (columns).
pub(super) type Weights = Array2<f64>;

/// A fit without its zeros.
pub(super) struct Linear {
    /// Positions in the panel, by falling weight.
    pub genes: Vec<usize>,
    pub weights: Vec<Vec<f64>>,
    pub intercepts: Vec<f64>,
}

/// One training set.
pub(super) struct Fitter<'a> {
    pub panel: Panel<'a>,
    options: &'a SignatureOptions,
    pub classes: Vec<i32>,
    /// The genes that the elastic net chooses among, by falling gradient, and those gradients.
    screened: Vec<usize>,
    gradients: Vec<f64>,
    rules: usize,
}

impl<'a> Fitter<'a> {
    pub fn new(
        ctx: &Context,
        data: &Data,
        rows: &'a [usize],
        training: &Cohort<'a>,
        options: &'a SignatureOptions,
    ) -> Result<Self> {
        let panel = Panel::new(ctx, data, rows, training)?;
        let net = Net::new(ctx, &panel.scores, &panel.cohort)?;
        let mut screened = largest(net.null_gradient().iter().map(|&size| or_zero(size)), SCREENED);
        screened.retain(|&gene| net.null_gradient()[gene] > 0.0);
        ensure!(
            !screened.is_empty(),
            "x: no gene varies with the outcome in a set of training samples"
        );
        let (gradients, rules) = (pick(net.null_gradient(), &screened), net.rules());
        drop(net);
        Ok(Self { panel, options, classes: training.class_codes(ctx)?, screened, gradients, rules })
    }

    /// Whether a few genes stand out. If all have some effect, their gradients are still one normal law.
    pub fn has_standouts(&self) -> bool {
        let genes = self.panel.genes.len();
        let spread = |rank: usize| {
            self.gradients[rank] / normal_quantile((rank as f64 + 0.5) / (2 * genes) as f64).abs()
        };
        let usual = (self.gradients.len() / 2).min(200);
        [10, 25, 50]
            .into_iter()
            .any(|rank| 2 * rank <= usual && spread(rank) > STANDOUT * spread(usual))
    }

    fn samples(&self) -> usize {
        self.panel.cohort.len()
    }

    fn gene(&self, gene: usize) -> &[f64] {
        &self.panel.scores[gene * self.samples()..][..self.samples()]
    }

    /// The z-scores of some genes, each times its factor.
    fn gather(&self, ctx: &Context, genes: &[usize], factors: &[f64]) -> Result<Vec<f64>> {
        let mut values = ctx.reserve(genes.len() * self.samples(), "a training set")?;
        for (&gene, factor) in genes.iter().zip(factors) {
            values.extend(self.gene(gene).iter().map(|z| z * factor));
        }
        Ok(values)
    }

    /// The weights of a step that was fitted to `gather(genes, factors)`.
    fn weights(&self, step: &Step, genes: &[usize], factors: &[f64]) -> Weights {
        let mut weights = Weights::zeros((self.rules, self.panel.genes.len()));
        for (rule, own) in step.weights.chunks(step.genes.len().max(1)).enumerate() {
            for (&at, weight) in step.genes.iter().zip(own) {
                weights[(rule, genes[at])] = weight * factors[at];
            }
        }
        weights
    }

    /// The elastic net at the first few of its penalties, which are the same shares in every fold.
    pub fn nets(&self, ctx: &Context, count: usize) -> Result<Vec<Weights>> {
        let alpha = self.options.alpha;
        let least =
            if self.panel.cohort.survival().is_some() { LEAST_COX_PENALTY } else { LEAST_PENALTY };
        let share = |at: usize| least.powf((at + 1) as f64 / PENALTIES as f64);
        let penalties: Vec<f64> =
            (0..count).map(|at| self.gradients[0] / alpha * share(at)).collect();
        let ones = vec![1.0; self.screened.len()];
        let z = self.gather(ctx, &self.screened, &ones)?;
        let steps =
            Net::new(ctx, &z, &self.panel.cohort)?.path(ctx, alpha, &penalties, TOLERANCE)?;
        Ok(steps.iter().map(|step| self.weights(step, &self.screened, &ones)).collect())
    }

    /// The ridge regression in which the weights of `z` have this share of the score's prior variance each.
    fn ridge(&self, ctx: &Context, z: &[f64], share: f64) -> Result<Step> {
        let variance = if self.classes.is_empty() { RISK_VARIANCE } else { ODDS_VARIANCE };
        let penalty = (self.samples() as f64 * variance * share).recip();
        Ok(Net::new(ctx, z, &self.panel.cohort)?.path(ctx, 0.0, &[penalty], TOLERANCE)?.remove(0))
    }

    /// A rule's weights beside each of the nets, or its only ones.
    pub fn fits(&self, ctx: &Context, rule: Rule, nets: &[Weights]) -> Result<Vec<Weights>> {
        if rule == Rule::ElasticNet {
            return Ok(nets.to_vec());
        }
        if rule == Rule::Dense {
            let all = ctx.collect(0..self.panel.genes.len(), "the genes")?;
            let step = self.ridge(ctx, &self.panel.scores, (all.len() as f64).recip())?;
            return Ok(vec![self.weights(&step, &all, &vec![1.0; all.len()])]);
        }
        let genes = &self.screened[..FAVOURED.min(self.screened.len())];
        let mut strengths: Vec<f64> =
            self.gradients[..genes.len()].iter().map(|size| size * size).collect();
        // A gradient levels off as a gene nears perfection, where its F keeps rising.
        if !self.classes.is_empty() {
            let z = self.gather(ctx, genes, &[1.0; FAVOURED])?;
            let options = RankOptions { method: Ranker::Moderated, ..Default::default() };
            let scores = score_genes(ctx, &self.panel.view(&z)?, &self.panel.cohort, &options)?;
            strengths = scores.iter().map(|score| or_zero(score.f()).max(1e-6)).collect();
        }
        let most = max_by(&strengths, |strength| strength);
        let variances: Vec<f64> = strengths.iter().map(|own| (own / most).powi(FAVOUR)).collect();
        let factors: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
        let share = variances.iter().sum::<f64>().recip();
        let step = self.ridge(ctx, &self.gather(ctx, genes, &factors)?, share)?;
        let favoured = self.weights(&step, genes, &factors);
        Ok(nets.iter().map(|net| (net + &favoured) / 2.0).collect())
    }

    /// The same fit on no more genes than a signature may have.
    ///
    /// A gene's part in the score's variance is its weight times its covariance with the score (Pratt
    /// 1987). Genes are kept by that times their weight, since weights alone vary more between cohorts,
    /// and parts alone pick genes that repeat each other. A ridge regression then rebuilds the score.
    pub fn limited(&self, ctx: &Context, weights: Weights) -> Result<Weights> {
        let (samples, size) = (self.samples(), self.options.largest());
        let used = used_genes(&weights);
        if used.len() <= size {
            return Ok(weights);
        }
        let line =
            |own: ArrayView1<f64>| sums(&self.panel.scores, samples, &used, |at| own[used[at]]);
        let scores: Vec<Vec<f64>> = weights.rows().into_iter().map(line).collect();
        let importance = |&gene: &usize| {
            let parts = scores.iter().zip(weights.column(gene));
            parts.map(|(score, weight)| weight * weight.abs() * dot(self.gene(gene), score)).sum()
        };
        let kept = pick(&used, &largest(used.iter().map(importance), size));
        let z = self.gather(ctx, &kept, &vec![1.0; size])?;
        let view = ArrayView2::from_shape((size, samples), &z).expect("its own shape");
        ctx.admit::<[f64; 2]>(size.saturating_mul(size), "the genes' covariances")?;
        let products = view.dot(&view.t());
        let ridge = |a, b| products[(a, b)] + if a == b { samples as f64 } else { 0.0 };
        let factor = DMatrix::from_fn(size, size, ridge).cholesky();
        let factor = factor.ok_or_else(|| invalid!("x: its values are too large to be squared"))?;
        let targets =
            DMatrix::from_fn(size, self.rules, |at, rule| dot(self.gene(kept[at]), &scores[rule]));
        let solution = factor.solve(&targets);
        // The ridge has shrunk the score, so it is stretched to predict the whole one.
        let explained = solution.dot(&targets);
        let stretch = or_zero(explained / (explained - samples as f64 * solution.norm_squared()));
        let mut limited = Weights::zeros(weights.dim());
        for (at, &gene) in kept.iter().enumerate() {
            (0..self.rules).for_each(|rule| limited[(rule, gene)] = stretch * solution[(at, rule)]);
        }
        Ok(limited)
    }

    /// Adds the intercepts under which classes of equal weight are equally likely, by iterative scaling.
    pub fn balanced(&self, weights: &Weights) -> Linear {
        let mut genes = used_genes(weights);
        let size =
            |gene: usize| weights.column(gene).iter().map(|weight| weight.abs()).sum::<f64>();
        genes.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let weights =
            weights.rows().into_iter().map(|own| genes.iter().map(|&at| own[at]).collect());
        let mut linear = Linear { weights: weights.collect(), genes, intercepts: Vec::new() };
        let merits = self.decide(&linear, &self.panel.scores).merits;
        let classes = self.classes.len();
        let shares = class_shares(&self.panel.cohort, &self.classes);
        let mut members: Vec<(Vec<f64>, f64)> = Vec::new();
        for (code, own) in self.panel.labels().codes.iter().zip(merits) {
            let share = self.classes.binary_search(code).map_or(1.0, |class| shares[class]);
            members.push((softmax(own.into_iter()), (share * self.samples() as f64).recip()));
        }
        let mut factors = vec![1.0; classes];
        for _ in 0..100 {
            let mut totals = vec![f64::MIN_POSITIVE; classes];
            for (odds, weight) in &members {
                let unit = weight / odds.iter().zip(&factors).map(|(a, b)| a * b).sum::<f64>();
                totals.iter_mut().zip(odds).for_each(|(total, odds)| *total += unit * odds);
            }
            let is_settled = factors.iter().zip(&totals).all(|(a, b)| (a * b - 1.0).abs() < 1e-9);
            factors = totals.iter().map(|total| total.recip().min(1e100)).collect();
            if is_settled {
                break;
            }
        }
        linear.intercepts = match factors[..] {
            [first, second] => vec![(second / first).ln()],
            _ => factors.iter().map(|factor| factor.ln()).collect(),
        };
        linear
    }

    /// Applies a fit to z-scores of the panel's genes.
    pub fn decide(&self, linear: &Linear, z: &[f64]) -> Decisions {
        let samples = z.len() / self.panel.genes.len();
        let mut scores = vec![Vec::new(); samples];
        for (rule, weights) in linear.weights.iter().enumerate() {
            let intercept = linear.intercepts.get(rule).unwrap_or(&0.0);
            let sums = sums(z, samples, &linear.genes, |at| weights[at]);
            scores.iter_mut().zip(sums).for_each(|(own, sum)| own.push(sum + intercept));
        }
        Decisions::of_scores(&self.classes, scores)
    }
}

fn used_genes(weights: &Weights) -> Vec<usize> {
    let mut is_used = vec![false; weights.ncols()];
    for rule in weights.rows() {
        is_used.iter_mut().zip(rule).for_each(|(is_used, &weight)| *is_used |= weight != 0.0);
    }
    (0..is_used.len()).filter(|&gene| is_used[gene]).collect()
}

/// Each sample's weighted sum of some genes.
fn sums(z: &[f64], samples: usize, genes: &[usize], weight: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; samples];
    let weights: Vec<f64> = (0..genes.len()).map(weight).collect();
    combine(|at| &z[genes[at] * samples..][..samples], &weights, &mut sums);
    sums
}
