//! Whole analyses, built from the areas below.

mod like;
mod realism;
mod recovery;
mod selection;
mod subtypes;
mod synthetic;

pub use like::{FitOptions, FitTest, LikeOptions, Summary, assess_fit, simulate_like};
pub use realism::{Realism, RealismOptions, assess_realism};
pub use recovery::{Recovery, RecoveryOptions, assess_rankers};
pub use selection::{Selection, SelectionOptions, resample_selection};
pub use subtypes::{SubtypeOptions, Subtypes, find_subtypes};
