//! The rankers behind one interface, so that every study accepts any of them.

use strum::{Display, EnumString, VariantArray};

use super::class_moments::{Anova, golub, welch};
use super::design::Design;
use super::gs::gs;
use super::moderated::moderate;
use super::mrmr::{Combine, mrmr};
use super::rfe::svm_rfe;
use super::sam::sam;
use super::score::Score;
use super::survival::FollowUp;
use super::wilcoxon::wilcoxon;

use crate::base::moments::map_moments;
use crate::survival::Ties;
use crate::{Adjustment, Context, Matrix, Result};

/// A way to score genes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Ranker {
    /// Golub's signal-to-noise ratio, for two classes. It has no p-value.
    Golub,
    /// Student's t with a pooled variance, for two classes.
    T,
    /// Welch's t, for two classes.
    Welch,
    /// The one-way F statistic.
    F,
    /// Smyth's moderated t, or moderated F beyond two classes.
    #[default]
    Moderated,
    /// For survival: the likelihood ratio chi-square of a Cox model, beyond any covariates.
    Cox,
    /// For survival: the log-rank chi-square between the values above the median and the others.
    Logrank,
    /// For survival: the largest standardised log-rank statistic over the cuts from 10% to 90%,
    /// with a p-value that allows for the search.
    Cutpoint,
    /// The d of SAM: a difference over its standard error plus a constant. It has no p-value.
    Sam,
    /// The z of Wilcoxon's rank-sum test, or Kruskal-Wallis's chi-square beyond two classes.
    Wilcoxon,
    /// Yang's GS1, on mean absolute deviations; smaller is better. It has no p-value.
    Gs1,
    /// Yang's GS2, on squared deviations; smaller is better. It has no p-value.
    Gs2,
    /// Minimum redundancy, maximum relevance. It only orders the genes.
    Mrmr,
    /// Recursive elimination by linear SVM weights. It only orders the genes.
    SvmRfe,
    /// The same, mixed with relevance over redundancy.
    SvmRfeMr,
}

/// What the effect sizes of a ranking measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Effect {
    /// The second class's mean minus the first's.
    Difference,
    /// The share of the gene's variance that lies between classes.
    EtaSquared,
    /// The hazard ratio per unit of the gene or, for a split, of the upper group.
    HazardRatio,
    /// The chance that a value of the second class exceeds one of the first; ties count half.
    Auc,
    /// The scatter of the classes over their compactness.
    Separation,
    /// The gene's own F statistic or mutual information with the classes.
    Association,
    /// The size of the gene's SVM weight when it was eliminated.
    Weight,
}

/// Settings of a ranker.
#[derive(Debug, Clone)]
pub struct RankOptions {
    /// The score. Default: moderated.
    pub method: Ranker,
    /// How `cox` treats tied events. Default: Efron's way.
    pub ties: Ties,
    /// How p-values are adjusted. Default: Benjamini-Hochberg.
    pub adjustment: Adjustment,
    /// How `mrmr` sets relevance against redundancy. Default: auto.
    pub combine: Combine,
    /// For `mrmr` by mutual information, the number of equally wide bins per gene. Default: 0, which
    /// means F and the absolute correlation instead.
    pub bins: usize,
    /// How many genes `mrmr` chooses; the rest follow by relevance. Default: 100.
    pub select: usize,
    /// The SVM's penalty on margin violations. Default: 1.
    pub cost: f64,
    /// The share of the remaining genes that an elimination step drops. Default: 0, which means one.
    pub step: f64,
}

impl Default for RankOptions {
    fn default() -> Self {
        let (method, ties, adjustment, combine) = Default::default();
        Self { method, ties, adjustment, combine, bins: 0, select: 100, cost: 1.0, step: 0.0 }
    }
}

impl RankOptions {
    /// These settings for a study that keeps so many genes, all of which mRMR then has to choose.
    pub(crate) fn keeping(&self, genes: usize) -> Self {
        Self { select: self.select.max(genes), ..self.clone() }
    }
}

type Scorer<'a> = dyn Fn(&[Vec<usize>]) -> Result<Vec<Score>> + 'a;

/// Scores every gene on the samples of a design.
pub(crate) fn score_genes(
    ctx: &Context,
    x: &Matrix,
    design: &Design,
    options: &RankOptions,
) -> Result<(Vec<Score>, Effect)> {
    let method = options.method;
    let classes = || design.classes(ctx, method);
    let pair = |least| design.two_classes(ctx, method, least);
    let follow_up = || FollowUp::new(ctx, design, method);
    // For the rankers whose effect size is `of_two` for two classes, and eta squared for more.
    let by_count = |of_two, score: &Scorer| -> Result<_> {
        let classes = classes()?.columns;
        Ok((score(&classes)?, if classes.len() == 2 { of_two } else { Effect::EtaSquared }))
    };
    Ok(match method {
        Ranker::Golub => (map_moments(ctx, x, &pair(2)?, golub)?, Effect::Difference),
        Ranker::Welch => (map_moments(ctx, x, &pair(2)?, welch)?, Effect::Difference),
        Ranker::T => (
            map_moments(ctx, x, &pair(1)?, |gene| Anova::contrast(gene).score())?,
            Effect::Difference,
        ),
        Ranker::F => (
            map_moments(ctx, x, &classes()?.columns, |gene| Anova::omnibus(gene).score())?,
            Effect::EtaSquared,
        ),
        Ranker::Moderated => by_count(Effect::Difference, &|classes| {
            moderate(ctx, &map_moments(ctx, x, classes, Anova::of)?)
        })?,
        Ranker::Sam => by_count(Effect::Difference, &|classes| Ok(sam(ctx, x, classes)?.0))?,
        Ranker::Wilcoxon => by_count(Effect::Auc, &|classes| wilcoxon(ctx, x, classes))?,
        Ranker::Gs1 | Ranker::Gs2 => {
            (gs(ctx, x, &classes()?.columns, method == Ranker::Gs2)?, Effect::Separation)
        }
        Ranker::Mrmr => (mrmr(ctx, x, &classes()?.columns, options)?, Effect::Association),
        Ranker::SvmRfe | Ranker::SvmRfeMr => {
            (svm_rfe(ctx, x, &classes()?.columns, options)?, Effect::Weight)
        }
        Ranker::Cox => (follow_up()?.cox(ctx, x, options)?, Effect::HazardRatio),
        Ranker::Logrank => (follow_up()?.median_split(ctx, x)?, Effect::HazardRatio),
        Ranker::Cutpoint => (follow_up()?.cutpoint(ctx, x)?, Effect::HazardRatio),
    })
}
