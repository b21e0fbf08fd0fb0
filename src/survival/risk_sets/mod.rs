//! Follow-up data, and who is at risk when.

pub(super) mod data;
pub(super) mod steps;
pub(super) mod timeline;
