//! The settings of signature selection, and their defaults for each kind of outcome.

use strum::{Display, EnumString, VariantArray};

use crate::base::runtime::error::ensure;
use crate::classify::ClassifierMethod;
use crate::prepare::{FilterOptions, checked_reference, smoothing_places};
use crate::rank::{Cohort, RankOptions, Ranker, Response};
use crate::{Context, Matrix, Result};

/// How a signature's genes and their weights are found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Rule {
    /// Sparse for classes or where a few genes stand out, and dense otherwise,
    /// unless the other does clearly better on inner folds.
    /// It is the ensemble if any setting of that is given, or if classes or a trend have strata.
    #[default]
    Auto,
    /// The mean of an elastic net and a ridge regression that favours the genes that are best alone.
    Sparse,
    /// A ridge regression on all genes, rebuilt from those that carry most of it.
    Dense,
    /// The elastic net alone.
    ElasticNet,
    /// The votes of rankers and criteria over folds, and then a classifier or a weighted sum.
    Ensemble,
}

/// What picks one of a ranker's nested gene sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Criterion {
    /// A linear SVM's inner cross-validated balanced accuracy.
    Svm,
    /// That of naive Bayes.
    NaiveBayes,
    /// That of the nearest centroid.
    Centroid,
    /// The Dunn index of the classes, by 1 - r on standardised genes.
    Dunn,
    /// The figure of merit of the classes, on standardised genes.
    Fom,
    /// For survival or a trend: a score's inner cross-validated concordance.
    Concordance,
}

impl Criterion {
    pub(super) fn classifier(self) -> Option<ClassifierMethod> {
        match self {
            Self::Svm => Some(ClassifierMethod::Svm),
            Self::NaiveBayes => Some(ClassifierMethod::NaiveBayes),
            Self::Centroid => Some(ClassifierMethod::Centroid),
            Self::Dunn | Self::Fom | Self::Concordance => None,
        }
    }
}

/// How long the signature gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Stop {
    /// The best of the sizes.
    #[default]
    Best,
    /// Genes are added one by one until performance first falls, up to the largest size.
    FirstFall,
}

/// Settings of [`select_signature`](crate::study::select_signature) and of `compare_selectors`.
#[derive(Debug, Clone)]
pub struct SignatureOptions {
    /// The rankers. Default: none, which means moderated or Cox; a comparison then takes several.
    pub rankers: Vec<Ranker>,
    /// The criteria, each paired with every ranker. Default: none, which means SVM or concordance; a
    /// comparison then takes all that apply.
    pub criteria: Vec<Criterion>,
    /// The rankers' settings; its method is not used.
    pub ranking: RankOptions,
    /// The number of folds, at least 3. Default: 5.
    pub folds: usize,
    /// The sizes of the nested gene sets. Default: none, which means 25, 50, 100 and 200. A
    /// penalised rule has at most the largest.
    pub sizes: Vec<usize>,
    /// How long the signature gets; a comparison does not use it. Default: the best size.
    pub stop: Stop,
    /// What predicts classes from the genes of an ensemble. Default: SVM.
    pub classifier: ClassifierMethod,
    /// The filter that is fitted to each training set. Default: none.
    pub filter: Option<FilterOptions>,
    /// The width of the window that smooths each training set before ranking. Default: 1, for none.
    pub smooth: usize,
    /// The order of the samples for smoothing. Default: none, which means that of the columns.
    pub order: Vec<usize>,
    /// The seed of the folds. Default: 1.
    pub seed: u64,
    /// How genes and weights are found; a comparison does not use it. Default: auto.
    pub rule: Rule,
    /// The lasso's share of the elastic net's penalty, above 0. Default: 0.5.
    pub alpha: f64,
}

impl Default for SignatureOptions {
    fn default() -> Self {
        Self {
            rankers: Default::default(),
            criteria: Default::default(),
            ranking: Default::default(),
            folds: 5,
            sizes: Default::default(),
            stop: Default::default(),
            classifier: Default::default(),
            filter: None,
            smooth: 1,
            order: Default::default(),
            seed: 1,
            rule: Default::default(),
            alpha: 0.5,
        }
    }
}

impl SignatureOptions {
    /// These settings, checked, with their lists filled in.
    pub(super) fn resolved(
        &self,
        ctx: &Context,
        x: &Matrix,
        cohort: &Cohort,
        broad: bool,
    ) -> Result<Self> {
        use Ranker::{Cox, Cutpoint, Gs1, Gs2, Logrank, Moderated, Mrmr, Sam, SvmRfe, Wilcoxon};
        let has_classes = matches!(cohort.response, Response::Classes { .. });
        let rankers: &[Ranker] = match cohort.survival() {
            Some(_) if cohort.covariates().rows() > 0 => &[Cox],
            Some(_) => &[Cox, Logrank, Cutpoint],
            None if cohort.is_adjusted() || !has_classes => &[Moderated],
            None => &[Moderated, Sam, Wilcoxon, Gs1, Gs2, Mrmr, SvmRfe],
        };
        let criteria =
            if has_classes { &Criterion::VARIANTS[..5] } else { &[Criterion::Concordance] };
        let mut own = Self {
            rankers: distinct_or(&self.rankers, if broad { rankers } else { &rankers[..1] }),
            criteria: distinct_or(&self.criteria, if broad { criteria } else { &criteria[..1] }),
            ..self.clone()
        };
        let asks_for_votes = !self.rankers.is_empty()
            || !self.criteria.is_empty()
            || self.stop != Stop::Best
            || self.classifier != ClassifierMethod::Svm
            || self.smooth != 1;
        let is_blocked = cohort.survival().is_none() && !cohort.strata.is_empty();
        match self.rule {
            Rule::Auto if asks_for_votes || is_blocked || !self.sizes.is_empty() => {
                own.rule = Rule::Ensemble
            }
            Rule::Auto | Rule::Ensemble => {}
            rule => ensure!(
                !asks_for_votes,
                "rule: \"{rule}\" takes no rankers, criteria, stop, classifier or smoothing; \"ensemble\" does"
            ),
        }
        let alpha = self.alpha;
        ensure!(
            (1e-3..=1.0).contains(&alpha),
            "alpha: is {alpha}, but must be 0.001 to 1; the ridge is \"dense\""
        );
        if has_classes {
            cohort.classes(ctx, Ranker::Auto)?;
        }
        for criterion in &own.criteria {
            let needs = if has_classes { "survival or a trend" } else { "classes" };
            ensure!(
                criteria.contains(criterion),
                "criteria: \"{criterion}\" needs {needs} as the outcome"
            );
        }
        ensure!(self.folds >= 3, "folds: is {}, but inner folds need at least 3", self.folds);
        ensure!(self.smooth % 2 == 1, "smooth: is {}, but must be an odd width", self.smooth);
        ensure!(!self.sizes.contains(&0), "sizes: must be at least 1");
        if own.sizes.is_empty() {
            own.sizes = vec![25, 50, 100, 200];
        }
        own.sizes.iter_mut().for_each(|size| *size = x.rows().min(*size));
        own.sizes.sort_unstable();
        own.sizes.dedup();
        own.ranking = own.ranking.keeping(own.largest());

        if own.order.is_empty() {
            own.order = ctx.collect(0..x.columns(), "the samples")?;
        }
        smoothing_places(ctx, &own.order, x.columns())?;
        self.filter.iter().try_for_each(|filter| checked_reference(ctx, x, filter).map(drop))?;
        Ok(own)
    }

    pub(super) fn largest(&self) -> usize {
        self.sizes[self.sizes.len() - 1]
    }
}

fn distinct_or<T: Copy + PartialEq>(given: &[T], default: &[T]) -> Vec<T> {
    let mut distinct = Vec::new();
    for value in if given.is_empty() { default } else { given } {
        if !distinct.contains(value) {
            distinct.push(*value);
        }
    }
    distinct
}
