//! Log-rank tests between each two groups.

use super::test::{LogrankOptions, PMethod, logrank};
use crate::base::data::labels::Levels;
use crate::base::data::samples::pick;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::survival::risk_sets::data::Survival;
use crate::{AdjustOptions, Adjustment, Context, Result, adjust_p};

/// Settings of [`pairwise_logrank`].
#[derive(Debug, Clone)]
pub struct PairwiseOptions {
    /// The settings of each test.
    pub test: LogrankOptions,
    /// The correction over the pairs. Default: Holm's.
    pub adjustment: Adjustment,
}

impl Default for PairwiseOptions {
    fn default() -> Self {
        Self { test: LogrankOptions::default(), adjustment: Adjustment::Holm }
    }
}

/// A row for each pair of groups.
#[derive(Debug, Clone, PartialEq)]
pub struct PairwiseLogrank {
    /// The lower code.
    pub first: Vec<i32>,
    /// The higher code.
    pub second: Vec<i32>,
    /// The chi-square.
    pub statistic: Vec<f64>,
    /// The p-value.
    pub p_value: Vec<f64>,
    /// The p-value adjusted over the pairs.
    pub p_adjusted: Vec<f64>,
    /// The p-value by the chi-square law.
    pub p_asymptotic: Vec<f64>,
    /// Where `p_value` came from.
    pub p_method: Vec<PMethod>,
    /// How many subjects were left out for a missing value.
    pub n_dropped: usize,
}

/// Runs [`logrank`] on the subjects of each two groups, and adjusts the p-values.
pub fn pairwise_logrank(
    ctx: &Context,
    survival: Survival,
    group: &[i32],
    options: &PairwiseOptions,
) -> Result<PairwiseLogrank> {
    begin!(ctx);
    ensure!(!options.test.trend, "trend: does not apply to pairs of groups");
    // This checks the data as a whole, so that messages give the caller's row numbers.
    let all = logrank(
        ctx,
        survival,
        group,
        &LogrankOptions { p_method: PMethod::Asymptotic, ..options.test.clone() },
    )?;
    let levels = Levels::new(ctx, group)?;
    let members = levels.members(group);
    let codes = all.group.iter().enumerate();
    let pairs: Vec<(i32, i32)> =
        codes.flat_map(|(at, &a)| all.group[at + 1..].iter().map(move |&b| (a, b))).collect();
    let tests = ctx.map(40 * group.len() * all.group.len(), pairs.len(), |ctx, pair| {
        let rows =
            [pairs[pair].0, pairs[pair].1].map(|code| members[levels.of(code)].as_slice()).concat();
        logrank(ctx, survival.subset(&rows).view(), &pick(group, &rows), &options.test)
    })?;
    let p_value: Vec<f64> = tests.iter().map(|test| test.p_value).collect();
    let (first, second) = pairs.into_iter().unzip();
    Ok(PairwiseLogrank {
        first,
        second,
        statistic: tests.iter().map(|test| test.statistic).collect(),
        p_adjusted: adjust_p(ctx, &p_value, &AdjustOptions { method: options.adjustment })?,
        p_value,
        p_asymptotic: tests.iter().map(|test| test.p_asymptotic).collect(),
        p_method: tests.iter().map(|test| test.p_method).collect(),
        n_dropped: all.n_dropped,
    })
}
