//! Whether rankers agree with each other on synthetic data as they do on the real data behind it.

use super::fitting::{LikeOptions, simulate_like};
use super::recovery::rankers_or_five;
use super::synthetic::Synthetic;
use crate::base::counts::Expression;
use crate::base::data::samples::Classes;
use crate::base::numeric::simd::or_zero;
use crate::base::resample::random::{Purpose, derive_seed};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, RankOptions, Ranker, score_genes};
use crate::stability::{RankingAgreement, compare_rankings};
use crate::{Context, Dropped, Labels, Matrix, Result};

/// Settings of [`assess_realism`].
#[derive(Debug, Clone)]
pub struct RealismOptions {
    /// Two or more rankers. Default: none, which means Golub, Welch, SAM, Wilcoxon and SVM-RFE.
    pub methods: Vec<Ranker>,
    /// Their settings; its method is not used.
    pub ranking: RankOptions,
    /// The number of synthetic data sets. Default: 5.
    pub repeats: usize,
    /// The list sizes. Default: none, which means 200 and 400, each at most half of the genes.
    pub top: Vec<usize>,
    /// The seed of the fit and of the data sets. Default: 1.
    pub seed: u64,
}

impl Default for RealismOptions {
    fn default() -> Self {
        Self {
            methods: Default::default(),
            ranking: Default::default(),
            repeats: 5,
            top: Default::default(),
            seed: 1,
        }
    }
}

/// The agreement of rankers, with a point for each data set, pair of rankers and measure.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Realism {
    /// The earlier ranker.
    pub first: Vec<Ranker>,
    /// The later ranker.
    pub second: Vec<Ranker>,
    /// The synthetic data set.
    pub repetition: Vec<usize>,
    /// The size of the lists whose overlap, in percent, is the measure; 0 for the L1 distance.
    pub top: Vec<usize>,
    /// The measure on the real data.
    pub real: Vec<f64>,
    /// The measure on the synthetic data.
    pub synthetic: Vec<f64>,
    /// The mean absolute difference between real and synthetic overlaps.
    pub overlap_distance: f64,
    /// The same for the L1 distances.
    pub l1_distance: f64,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
}

/// Fits a model to real data, and compares each two rankers on those data and on the model's.
pub fn assess_realism(
    ctx: &Context,
    x: Matrix,
    y: Labels,
    options: &RealismOptions,
) -> Result<Realism> {
    begin!(ctx);
    let methods = rankers_or_five(&options.methods);
    let repeats = options.repeats;
    let seed = options.seed;
    ensure!(methods.len() >= 2, "methods: at least 2 are needed to make a pair");
    ensure!(repeats > 0, "repeats: must be at least 1");
    let mut top = options.top.clone();
    if top.is_empty() {
        top.extend([200, 400].map(|size| x.rows().div_ceil(2).min(size)));
        top.dedup();
    }
    let points = [methods.len(), methods.len(), top.len() + 1]
        .into_iter()
        .fold(repeats, usize::saturating_mul);
    ctx.admit::<[f64; 3]>(points, "the points")?;
    let expression = Expression::unfiltered(ctx, x)?;
    let x = expression.all();
    let model = simulate_like(ctx, x, y, &LikeOptions { seed })?;
    let agree = |ctx: &Context, x: Matrix, y: Labels| {
        agreement(ctx, x, y, &methods, &options.ranking, &top)
    };
    let tables = ctx.map(repeats.saturating_mul(100 * x.len()), repeats + 1, |ctx, number| {
        let Some(repeat) = number.checked_sub(1) else { return agree(ctx, x, y) };
        let seed = derive_seed(seed, Purpose::Repeat, repeat as u64);
        let drawn = Synthetic::draw(ctx, &model, &[], 0.0, seed)?;
        agree(ctx, drawn.x()?, drawn.labels())
    })?;

    let mut study = Realism { dropped: Classes::matched(ctx, &x, y)?.1, ..Default::default() };
    let real = &tables[0];
    for (repeat, synthetic) in tables[1..].iter().enumerate() {
        for row in 0..real.top.len() {
            let overlap = (real.top[row], real.overlap[row], synthetic.overlap[row]);
            let l1 = ((row + 1) % top.len() == 0).then(|| (0, real.l1[row], synthetic.l1[row]));
            for (size, on_real, on_synthetic) in std::iter::once(overlap).chain(l1) {
                study.first.push(methods[real.first[row]]);
                study.second.push(methods[real.second[row]]);
                study.repetition.push(repeat);
                study.top.push(size);
                study.real.push(on_real);
                study.synthetic.push(on_synthetic);
            }
        }
    }
    let distance = |is_l1: bool| {
        let own = (0..study.top.len()).filter(|&point| (study.top[point] == 0) == is_l1);
        own.clone().map(|point| (study.real[point] - study.synthetic[point]).abs()).sum::<f64>()
            / own.count() as f64
    };
    Ok(Realism { overlap_distance: distance(false), l1_distance: distance(true), ..study })
}

fn agreement(
    ctx: &Context,
    x: Matrix,
    y: Labels,
    methods: &[Ranker],
    ranking: &RankOptions,
    top: &[usize],
) -> Result<RankingAgreement> {
    let (cohort, _) = Cohort::new(ctx, &x, y.into())?;
    let ranking = ranking.keeping(top.iter().copied().max().unwrap_or(0));
    let mut relevance = ctx.reserve(x.rows().saturating_mul(methods.len()), "the rankings")?;
    for &method in methods {
        let scores = score_genes(ctx, &x, &cohort, &RankOptions { method, ..ranking.clone() })?;
        relevance.extend(scores.iter().map(|score| or_zero(score.relevance)));
    }
    compare_rankings(ctx, Matrix::column_major(&relevance, x.rows(), methods.len())?, top)
}
