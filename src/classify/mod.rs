//! Classifiers: a linear support vector machine, Gaussian naive Bayes and the nearest centroid.
//!
//! ```
//! use markerstat::classify::{classify, train_classifier};
//! use markerstat::{Context, Labels, Matrix};
//!
//! let ctx = Context::new();
//! let x = Matrix::row_major(&[1.0, 2.0, 3.0, 7.0, 8.0, 9.0], 1, 6)?;
//! let model = train_classifier(&ctx, x, Labels::new(&[0, 0, 0, 1, 1, 1]), &Default::default())?;
//! assert_eq!(classify(&ctx, &model, Matrix::row_major(&[8.5, 0.5], 1, 2)?)?, [1, 0]);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod margin;
mod model;
mod svm;
mod training;

pub(crate) use model::rule_scores;
pub use model::{Classifier, ClassifierMethod, ClassifierOptions, classify, train_classifier};
pub(crate) use svm::Machines;
pub(crate) use training::{Training, positions};
