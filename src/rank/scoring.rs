//! Every ranker behind one call, so that every study accepts any of them.

use super::cohort::Cohort;
use super::joint::mrmr::mrmr;
use super::joint::rfe::svm_rfe;
use super::linear::{LinearModel, WeightedGenes};
use super::penalized::entry::by_entry;
use super::ranker::{Effect, RankOptions, Ranker};
use super::score::{GeneStatus, Score};
use super::univariate::class_moments::{Anova, golub, welch};
use super::univariate::gs::gs;
use super::univariate::moderated::{Prior, moderate};
use super::univariate::sam::sam;
use super::univariate::survival::FollowUp;
use super::univariate::wilcoxon::wilcoxon;
use crate::base::counts::{Expression, least_samples};
use crate::base::data::labels::Levels;
use crate::base::numeric::moments::map_moments;
use crate::base::runtime::error::ensure;
use crate::{Context, ErrorKind, Matrix, Result, Values};

/// A judged matrix as the rankers read it for this cohort.
pub(crate) fn expression_of<'a>(
    ctx: &Context,
    x: &Matrix<'a>,
    cohort: &Cohort,
) -> Result<Expression<'a>> {
    Expression::among(ctx, *x, &cohort.columns, || match (cohort.survival(), cohort.trend(ctx)?) {
        (Some(_), _) => Ok(least_samples(cohort.len())),
        (None, None) if !cohort.is_adjusted() => {
            Ok(cohort.classes(ctx, Ranker::Auto)?.sizes().into_iter().min().unwrap_or(1) as f64)
        }
        (None, trend) => Ok(LinearModel::new(ctx, cohort, trend)?.least_group()),
    })
}

/// Scores every gene of a judged matrix on the samples of a cohort, and on no others.
pub(crate) fn score_genes(
    ctx: &Context,
    x: &Matrix,
    cohort: &Cohort,
    options: &RankOptions,
) -> Result<Vec<Score>> {
    score_expression(ctx, &expression_of(ctx, x, cohort)?, cohort, options)
}

/// The same where the expression has been read; a gene that is not analysed gets a status.
pub(crate) fn score_expression(
    ctx: &Context,
    expression: &Expression,
    cohort: &Cohort,
    options: &RankOptions,
) -> Result<Vec<Score>> {
    let test = Test::new(ctx, expression, cohort, options.method)?;
    with_unread(ctx, expression, test.score(ctx, options)?.scores)
}

/// A score for every row of the matrix, from those of the analysed genes.
pub(super) fn with_unread(
    ctx: &Context,
    expression: &Expression,
    scores: Vec<Score>,
) -> Result<Vec<Score>> {
    expression.expand(ctx, scores, Score::failed(GeneStatus::TooFewReads, f64::NAN))
}

/// The scores of the analysed genes.
pub(super) struct Scored {
    pub scores: Vec<Score>,
    pub effect: Effect,
    /// That of the moderated test; else one without weight.
    pub prior: Prior,
}

/// A ranker, set up for one cohort.
#[derive(Clone)]
pub(super) struct Test<'a> {
    /// Never auto.
    pub method: Ranker,
    pub x: Matrix<'a>,
    pub cohort: &'a Cohort<'a>,
    /// Set where class moments do not suffice for a t or an F.
    pub linear: Option<WeightedGenes<'a>>,
    is_trend: bool,
    has_voom: bool,
}

impl<'a> Test<'a> {
    pub fn new(
        ctx: &Context,
        expression: &'a Expression,
        cohort: &'a Cohort<'a>,
        method: Ranker,
    ) -> Result<Self> {
        let method = match (method, cohort.survival()) {
            (Ranker::Auto, Some(_)) => Ranker::Cox,
            (Ranker::Auto, None) => Ranker::Moderated,
            (method, _) => method,
        };
        let x = expression.expressed();
        let mut test = Self { method, x, cohort, linear: None, is_trend: false, has_voom: false };
        if !matches!(method, Ranker::T | Ranker::F | Ranker::Moderated) {
            ensure!(
                !cohort.is_adjusted()
                    || cohort.survival().is_some()
                    || method == Ranker::ElasticNet,
                "{}: \"{method}\" cannot allow for them; \"moderated\", \"t\" and \"f\" can",
                if cohort.covariates().rows() > 0 { "covariates" } else { "strata" }
            );
            return Ok(test);
        }
        let trend = cohort.trend(ctx)?.filter(|_| method != Ranker::F);
        test.is_trend = trend.is_some();
        test.has_voom = method == Ranker::Moderated && expression.values() == Values::Counts;
        if test.is_trend || test.has_voom || cohort.is_adjusted() || x.weights().is_some() {
            match method {
                _ if test.is_trend => {}
                Ranker::T => drop(cohort.two_classes(ctx, method, 1)?),
                _ => drop(cohort.classes(ctx, method)?),
            }
            let model = LinearModel::new(ctx, cohort, trend)?;
            test.linear = Some(WeightedGenes::new(ctx, expression, model, test.has_voom)?);
        }
        Ok(test)
    }

    /// Each gene's analysis of variance, for the t, F and moderated tests, and its kind of effect.
    pub fn anovas(&self, ctx: &Context) -> Result<(Vec<Anova>, Effect)> {
        let Self { method, x, cohort, .. } = self;
        let (genes, is_signed) = if let Some(linear) = &self.linear {
            let is_signed = linear.model.tested() == 1 && *method != Ranker::F;
            (linear.tests(ctx, is_signed)?, is_signed)
        } else if *method == Ranker::T {
            (map_moments(ctx, x, &cohort.two_classes(ctx, method, 1)?, Anova::contrast)?, true)
        } else {
            match cohort.classes(ctx, method)?.columns {
                two if two.len() == 2 && *method != Ranker::F => {
                    (map_moments(ctx, x, &two, Anova::contrast)?, true)
                }
                classes => (map_moments(ctx, x, &classes, Anova::omnibus)?, false),
            }
        };
        let signed = if self.is_trend { Effect::Slope } else { Effect::Difference };
        Ok((genes, if is_signed { signed } else { Effect::EtaSquared }))
    }

    pub fn score(&self, ctx: &Context, options: &RankOptions) -> Result<Scored> {
        let method = self.method;
        let x = &self.x;
        let cohort = self.cohort;
        let classes = || cohort.classes(ctx, method).map(|classes| classes.columns);
        let pair = || cohort.two_classes(ctx, method, 2);
        let follow_up = || FollowUp::new(ctx, cohort, method);
        let of_two =
            |effect| classes().map(|all| if all.len() == 2 { effect } else { Effect::EtaSquared });
        let mut prior = Prior::default();
        let (scores, effect) = match method {
            Ranker::Golub => (map_moments(ctx, x, &pair()?, golub)?, Effect::Difference),
            Ranker::Welch => (map_moments(ctx, x, &pair()?, welch)?, Effect::Difference),
            Ranker::T | Ranker::F => {
                let (genes, effect) = self.anovas(ctx)?;
                (ctx.collect(genes.iter().map(Anova::score), "the genes' scores")?, effect)
            }
            Ranker::Moderated | Ranker::Auto => {
                let (genes, effect) = self.anovas(ctx)?;
                let scores;
                (scores, prior) = moderate(ctx, &genes)?;
                (scores, effect)
            }
            Ranker::Sam => (sam(ctx, x, &classes()?)?.0, of_two(Effect::Difference)?),
            Ranker::Wilcoxon => (wilcoxon(ctx, x, &classes()?)?, of_two(Effect::Auc)?),
            Ranker::Gs1 | Ranker::Gs2 => {
                (gs(ctx, x, &classes()?, method == Ranker::Gs2)?, Effect::Separation)
            }
            Ranker::Mrmr => (mrmr(ctx, x, &classes()?, options)?, Effect::Association),
            Ranker::SvmRfe | Ranker::SvmRfeMr => {
                (svm_rfe(ctx, x, &classes()?, options)?, Effect::Weight)
            }
            Ranker::ElasticNet => (by_entry(ctx, x, cohort, options)?, Effect::Weight),
            Ranker::Cox => (follow_up()?.cox(ctx, x, options)?, Effect::HazardRatio),
            Ranker::Logrank => (follow_up()?.median_split(ctx, x)?, Effect::HazardRatio),
            Ranker::Cutpoint => (follow_up()?.cutpoint(ctx, x)?, Effect::HazardRatio),
        };
        Ok(Scored { scores, effect, prior })
    }

    /// The genes as a linear model of this test sees them, with careful weights; survival enters by its
    /// log-rank scores. `None` where no such model can be made.
    pub fn linear_genes(&self, ctx: &Context) -> Result<Option<WeightedGenes<'a>>> {
        let trend = match self.cohort.survival() {
            Some(_) => Some(FollowUp::new(ctx, self.cohort, self.method)?.scores()),
            None => self.cohort.trend(ctx)?.filter(|_| self.is_trend),
        };
        Ok(match (LinearModel::smallest_first(ctx, self.cohort, trend), &self.linear) {
            (Ok(model), Some(linear)) => Some(linear.careful(model)),
            (Ok(model), None) => Some(WeightedGenes::plain(self.x.without_weights(), model)),
            (Err(error), _) if error.kind() == ErrorKind::InvalidInput => None,
            (Err(error), _) => return Err(error),
        })
    }

    /// The test in words, such as "Moderated t test of a trend, adjusted for covariates".
    pub fn describe(&self, ctx: &Context, cohort: &Cohort) -> Result<String> {
        let method = self.method;
        let classes = Levels::new(ctx, cohort.labels().codes)?.codes.len();
        let is_pair = classes == 2 || self.is_trend;
        let mut words = String::from(match method {
            Ranker::Moderated | Ranker::Auto if is_pair => "Moderated t test",
            Ranker::Moderated | Ranker::Auto => "Moderated F test",
            Ranker::T => "Student's t test",
            Ranker::Welch => "Welch's t test",
            Ranker::F => "F test",
            Ranker::Wilcoxon if is_pair => "Wilcoxon rank-sum test",
            Ranker::Wilcoxon => "Kruskal-Wallis test",
            Ranker::Golub => "Golub's signal-to-noise ratio",
            Ranker::Sam => "SAM's statistic",
            Ranker::Gs1 => "GS1 score",
            Ranker::Gs2 => "GS2 score",
            Ranker::Mrmr => "mRMR order",
            Ranker::SvmRfe => "SVM-RFE order",
            Ranker::SvmRfeMr => "SVM-RFE order with redundancy",
            Ranker::ElasticNet => "Elastic net order",
            Ranker::Cox => "Cox likelihood ratio test",
            Ranker::Logrank => "Log-rank test of the median split",
            Ranker::Cutpoint => "Log-rank test of the best cutpoint",
        });
        if self.is_trend {
            words += " of a trend";
        } else if classes > 0 {
            words += &format!(" of {classes} classes");
        }
        if self.has_voom {
            words += ", with voom weights";
        } else if self.linear.is_some() && self.x.weights().is_some() {
            words += ", with the given weights";
        }
        if cohort.covariates().rows() > 0 {
            words += ", adjusted for covariates";
        }
        if !cohort.strata.is_empty() {
            words += &format!(", within {} strata", cohort.blocks(ctx)?.len());
        }
        Ok(words)
    }
}
