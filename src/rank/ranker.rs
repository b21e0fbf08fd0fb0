//! The rankers and their settings.

use strum::{Display, EnumString, VariantArray};

use crate::Adjustment;
use crate::survival::Ties;

/// A way to score genes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Ranker {
    /// Golub's signal-to-noise ratio, for two classes. It has no p-value.
    Golub,
    /// Student's t with a pooled variance, for two classes or a trend.
    T,
    /// Welch's t, for two classes.
    Welch,
    /// The one-way F statistic.
    F,
    /// Smyth's moderated t for two classes or a trend, or F for more. Counts get voom's weights.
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
    /// Cox for survival, else moderated. Permutations of two plain classes take Welch's t.
    #[default]
    Auto,
    /// The order of entry along the elastic net's path, for any outcome. It only orders the genes.
    ElasticNet,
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
    /// The size of the gene's SVM weight when it was eliminated, or its weight in the elastic net.
    Weight,
    /// The change per unit of a continuous outcome, or per stage.
    Slope,
}

/// How mRMR sets a gene's relevance against its mean redundancy with those already chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Combine {
    /// The difference for mutual information; the quotient for F and correlation, whose scales differ.
    #[default]
    Auto,
    /// Relevance minus redundancy.
    Difference,
    /// Relevance over redundancy.
    Quotient,
}

/// Settings of a ranker.
#[derive(Debug, Clone)]
pub struct RankOptions {
    /// The score. Default: auto.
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
    /// How many genes `mrmr` or `elastic_net` chooses; the rest follow by relevance. Default: 100.
    pub select: usize,
    /// The SVM's penalty on margin violations. Default: 1.
    pub cost: f64,
    /// The share of the remaining genes that an elimination step drops. Default: 0, which means one.
    pub step: f64,
    /// The lasso's share of the penalty of `elastic_net`. Default: 0.5.
    pub alpha: f64,
}

impl Default for RankOptions {
    fn default() -> Self {
        Self {
            method: Default::default(),
            ties: Default::default(),
            adjustment: Default::default(),
            combine: Default::default(),
            bins: 0,
            select: 100,
            cost: 1.0,
            step: 0.0,
            alpha: 0.5,
        }
    }
}

impl RankOptions {
    /// These settings for a study that keeps so many genes, all of which mRMR then has to choose.
    pub(crate) fn keeping(&self, genes: usize) -> Self {
        Self { select: self.select.max(genes), ..self.clone() }
    }
}
