//! Kaplan-Meier curves.

pub(super) mod kaplan_meier;
pub(super) mod summaries;
