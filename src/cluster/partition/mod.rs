//! Splitting samples into subtypes: what is compared, who is left out, and in how few dimensions.

pub(crate) mod components;
pub(crate) mod method;
pub(crate) mod profiles;
pub(crate) mod subtypes;
