//! Classifiers: a linear support vector machine, Gaussian naive Bayes and the nearest centroid.

mod margin;
mod model;
mod svm;
mod training;

pub(crate) use model::rule_scores;
pub use model::{Classifier, ClassifierMethod, ClassifierOptions, classify, train_classifier};
pub(crate) use svm::Machines;
pub(crate) use training::{Training, positions};
