//! The settings and the result of a search for subtypes.

use crate::cluster::{Linkage, Metric, PartitionMethod, Tree};
use crate::study::model::SignatureModel;
use crate::study::provenance::Provenance;
use crate::survival::{KaplanMeier, Logrank};
use crate::{Dropped, Values};

/// Settings of `find_subtypes` and of `discover_subtypes`.
#[derive(Debug, Clone)]
pub struct SubtypeOptions {
    /// The number of subtypes. Default: 2.
    pub k: usize,
    /// The distance between samples. Default: Pearson.
    pub metric: Metric,
    /// The distance between clusters, in a tree. Default: complete.
    pub linkage: Linkage,
    /// How many genes are chosen by survival when none are given. Default: 50.
    pub top: usize,
    /// How often that whole procedure is permuted. Default: 999.
    pub permutations: usize,
    /// How many random sets of as many genes the given ones are compared with. Default: 0.
    pub random_sets: usize,
    /// The seed of k-means, of the permutations and of the random sets. Default: 1.
    pub seed: u64,
    /// What recognises the patients that the given genes were chosen on, from their signature. Default: not known.
    pub trained_on: Provenance,
    /// How the samples are clustered. Default: auto, which is k-means.
    pub method: PartitionMethod,
    /// How many genes are chosen by their variance when neither genes nor survival are given. Default: 1000.
    pub most_variable: usize,
}

impl Default for SubtypeOptions {
    fn default() -> Self {
        Self {
            k: 2,
            metric: Default::default(),
            linkage: Default::default(),
            top: 50,
            permutations: 999,
            random_sets: 0,
            seed: 1,
            trained_on: Default::default(),
            method: Default::default(),
            most_variable: 1000,
        }
    }
}

/// A cohort's subtypes and their survival.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Subtypes {
    /// Each sample's subtype, numbered from 1 in order of first appearance.
    pub cluster: Vec<i32>,
    /// The tree of the samples, in which each subtype is a branch. For k-means on over 5,000 it is empty.
    pub tree: Tree,
    /// The subtypes' survival curves; empty without follow-up.
    pub curves: KaplanMeier,
    /// The log-rank test between the subtypes; likewise, with no degrees of freedom.
    pub test: Logrank,
    /// The rows that the samples were clustered on.
    pub genes: Vec<usize>,
    /// The positions, among the given names, of those that the matrix lacks.
    pub absent: Vec<usize>,
    /// The chosen rows that were left out because they do not vary.
    pub constant: Vec<usize>,
    /// The samples left out of the curves and the test, and the follow-up that had no sample.
    pub dropped: Dropped,
    /// The share of the random sets, and the given one, whose chi-square is as large; else NaN.
    pub p_random: f64,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
    /// The samples that are far from the centre and like no other. They shape no subtype, and join the nearest.
    pub outliers: Vec<usize>,
    /// What assigns new patients, through `predict_signature`.
    pub model: SignatureModel,
}
