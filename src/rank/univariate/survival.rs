//! The scores of genes against survival.

use std::collections::hash_map::{Entry, HashMap};

use super::blocks::map_blocks;
use crate::base::data::samples::pick;
use crate::base::numeric::ranks::Ranks;
use crate::base::runtime::error::{ensure, invalid};
use crate::rank::cohort::Cohort;
use crate::rank::ranker::{RankOptions, Ranker};
use crate::rank::score::{GeneStatus, Null, Score};
use crate::survival::logrank;
use crate::survival::{
    CoxScreen, CutSearch, CutpointLaw, LANES, LogrankOptions, PMethod, RiskSets, SplitTest,
    TermStatus, log_rank_scores, median_cut, test_splits,
};
use crate::{Context, MISSING, Matrix, Result};

/// The follow-up of a cohort, ready to be replayed for each gene.
pub(crate) struct FollowUp<'a> {
    cohort: &'a Cohort<'a>,
    risk_sets: RiskSets,
    /// The matrix column at each position of the risk sets.
    columns: Vec<usize>,
}

impl<'a> FollowUp<'a> {
    pub fn new(ctx: &Context, cohort: &'a Cohort<'a>, method: Ranker) -> Result<Self> {
        let subjects = cohort.survival().ok_or_else(|| {
            invalid!("method: \"{method}\" needs survival as the outcome, not classes or a trend")
        })?;
        ensure!(
            method == Ranker::Cox || cohort.covariates().rows() == 0,
            "covariates: only \"cox\" adjusts for them, not \"{method}\""
        );
        let risk_sets = RiskSets::new(ctx, &subjects.view())?;
        ensure!(
            risk_sets.events() > 0,
            "y: no sample has an event, so there is nothing to rank by"
        );
        Ok(Self { cohort, columns: pick(&cohort.columns, &risk_sets.rows), risk_sets })
    }

    /// The likelihood ratio of adding each gene to a Cox model of the covariates.
    pub fn cox(&self, ctx: &Context, x: &Matrix, options: &RankOptions) -> Result<Vec<Score>> {
        let covariates = self.cohort.covariates();
        let rows = self.risk_sets.rows.iter().copied();
        let screen = CoxScreen::new(ctx, &self.risk_sets, &covariates, rows, options.ties)?;
        let work = 10 * (1 + covariates.rows());
        map_blocks(
            ctx,
            x,
            &self.columns,
            work,
            |ctx| screen.workspace(ctx),
            |ctx, workspace, genes, scores| {
                let fits = screen.fit(ctx, workspace, genes)?;
                for ((score, fit), values) in
                    scores.iter_mut().zip(fits).zip(genes.chunks_exact(self.columns.len()))
                {
                    let scored = |ratio| {
                        Score::new(fit.likelihood_ratio, ratio, Null::ChiSquare { df: 1.0 })
                    };
                    *score = match fit.status {
                        None => unscored(values),
                        Some(TermStatus::Ok) => scored(fit.log_hazard_ratio.exp()),
                        Some(TermStatus::InfiniteRatio) => Score {
                            status: GeneStatus::InfiniteRatio,
                            ..scored((fit.log_hazard_ratio * f64::INFINITY).exp())
                        },
                        Some(TermStatus::Collinear) => {
                            Score::failed(GeneStatus::NoInformation, f64::NAN)
                        }
                        Some(TermStatus::NotConverged) => {
                            Score::failed(GeneStatus::NotConverged, f64::NAN)
                        }
                    };
                }
                Ok(())
            },
        )
    }

    /// The log-rank test between each gene's upper and lower half.
    pub fn median_split(&self, ctx: &Context, x: &Matrix) -> Result<Vec<Score>> {
        let cut = |values: &[f64], spare: &mut Vec<f64>| (f64::NAN, median_cut(values, spare));
        self.split(ctx, x, cut, |_, test| {
            Score::new(test.statistic, test.hazard_ratio, Null::ChiSquare { df: 1.0 })
        })
    }

    /// The best of each gene's cuts.
    pub fn cutpoint(&self, ctx: &Context, x: &Matrix) -> Result<Vec<Score>> {
        let search = CutSearch::new(&self.risk_sets);
        let cut = |values: &[f64], ranks: &mut Ranks| {
            search.best(values, ranks).unwrap_or((f64::NAN, f64::NAN))
        };
        self.split(ctx, x, cut, |statistic, test| {
            Score::new(statistic, test.hazard_ratio, Null::Cutpoint)
        })
    }

    /// Splits each gene where `choose` says, which gives a statistic of its own and the cut.
    fn split<S: Default + Send>(
        &self,
        ctx: &Context,
        x: &Matrix,
        choose: impl Fn(&[f64], &mut S) -> (f64, f64) + Sync,
        score: impl Fn(f64, SplitTest) -> Score + Sync,
    ) -> Result<Vec<Score>> {
        let samples = self.columns.len();
        map_blocks(
            ctx,
            x,
            &self.columns,
            8,
            |_| Ok(S::default()),
            |_, state, genes, scores| {
                for (genes, scores) in genes.chunks(LANES * samples).zip(scores.chunks_mut(LANES)) {
                    let (statistics, cuts): (Vec<f64>, Vec<f64>) =
                        genes.chunks_exact(samples).map(|values| choose(values, state)).unzip();
                    let tests = test_splits(&self.risk_sets, genes, &cuts);
                    for (lane, values) in genes.chunks_exact(samples).enumerate() {
                        scores[lane] = match tests[lane].statistic.is_nan() {
                            true => unscored(values),
                            false => {
                                Score { cut: cuts[lane], ..score(statistics[lane], tests[lane]) }
                            }
                        };
                    }
                }
                Ok(())
            },
        )
    }

    /// The exact p-values of these genes' splits. A small cohort has few splits, which are tested once each.
    pub fn exact_p(
        &self,
        ctx: &Context,
        x: &Matrix,
        scores: &[Score],
        genes: &[usize],
    ) -> Result<Vec<f64>> {
        let subjects = self.cohort.survival().expect("a follow-up has survival");
        let options = LogrankOptions { p_method: PMethod::Exact, ..Default::default() };
        let mut known = HashMap::new();
        let mut found = ctx.zeros(genes.len(), "the p-values")?;
        for (&gene, p) in genes.iter().zip(&mut found) {
            let side = |&column: &usize| match x.get(gene, column) {
                value if value.is_nan() => MISSING,
                value => i32::from(value > scores[gene].cut),
            };
            *p = match known.entry(self.cohort.columns.iter().map(side).collect::<Vec<_>>()) {
                Entry::Occupied(split) => *split.get(),
                Entry::Vacant(split) => {
                    let test = logrank(ctx, subjects.view(), split.key(), &options)?;
                    *split.insert(test.p_value)
                }
            };
        }
        Ok(found)
    }

    /// The law of the best cut's statistic, up to `largest`.
    pub fn cutpoint_law(&self, ctx: &Context, largest: f64) -> Result<CutpointLaw> {
        CutpointLaw::new(ctx, &self.risk_sets, largest)
    }

    /// Each sample's log-rank score.
    pub fn scores(&self) -> Vec<f64> {
        let mut scores = vec![0.0; self.columns.len()];
        let by_position = log_rank_scores(&self.risk_sets);
        self.risk_sets.rows.iter().zip(by_position).for_each(|(&row, score)| scores[row] = score);
        scores
    }
}

/// Why a gene with these values has no score.
fn unscored(values: &[f64]) -> Score {
    let mut present = values.iter().filter(|value| !value.is_nan());
    let status = match present.next() {
        Some(first) if present.clone().any(|value| value != first) => GeneStatus::NoInformation,
        Some(_) if present.next().is_some() => GeneStatus::ZeroVariance,
        _ => GeneStatus::TooFewValues,
    };
    Score::failed(status, f64::NAN)
}
