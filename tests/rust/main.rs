//! Worked cases, and seeded property tests against naive oracles, by area.

mod properties;
mod support;

mod assess;
mod cluster;
mod context;
mod cox;
mod enrich;
mod expression;
mod graph;
mod kinds;
mod layout;
mod models;
mod penalized;
mod permutation;
mod prepare;
mod rank;
mod rankers;
mod signature;
mod simulate;
mod stability;
mod study;
mod subtypes;
mod survival;
mod survival_screens;
mod validation;
