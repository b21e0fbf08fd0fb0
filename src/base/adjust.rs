//! Adjusting p-values for multiple testing.

use strum::{Display, EnumString, VariantArray};

use super::numeric::sort::{Keyed, sorted};
use crate::base::runtime::context::Context;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{Result, ensure};

/// A correction for multiple testing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Adjustment {
    /// Benjamini and Hochberg's false discovery rate.
    #[default]
    Bh,
    /// Holm's family-wise error rate.
    Holm,
    /// Benjamini and Yekutieli's false discovery rate, for any dependence.
    By,
    /// Storey's q-value: Benjamini-Hochberg times the share of true nulls, as judged from p above 0.5.
    /// Where those do not reach towards 1, as in a list that was cut, it is Benjamini-Hochberg.
    Storey,
}

/// Settings of [`adjust_p`].
#[derive(Debug, Clone, Default)]
pub struct AdjustOptions {
    /// The correction. Default: Benjamini-Hochberg.
    pub method: Adjustment,
}

/// Adjusted p-values in the order of `p`. Missing ones stay missing and do not count as tests.
pub fn adjust_p(ctx: &Context, p: &[f64], options: &AdjustOptions) -> Result<Vec<f64>> {
    begin!(ctx);
    for (index, &value) in p.iter().enumerate() {
        let valid = value.is_nan() || (0.0..=1.0).contains(&value);
        ensure!(valid, "p: entry {} is {value}, outside 0 to 1", ctx.position(index));
    }
    let ascending = sorted(ctx, p.iter().copied())?;
    let tests = ascending.len() as f64;
    let mut adjusted = ctx.collect(p.iter().copied(), "the adjusted p-values")?;
    match options.method {
        Adjustment::Bh | Adjustment::By | Adjustment::Storey => {
            let factor = match options.method {
                Adjustment::By => (1..=ascending.len()).map(|rank| 1.0 / rank as f64).sum(),
                Adjustment::Storey => null_share(&ascending),
                _ => 1.0,
            };
            let mut least = 1.0_f64;
            for (smaller, test) in ascending.iter().enumerate().rev() {
                least = least.min(factor * tests / (smaller + 1) as f64 * test.key);
                adjusted[test.item as usize] = least;
            }
        }
        Adjustment::Holm => {
            let mut most = 0.0_f64;
            for (smaller, test) in ascending.iter().enumerate() {
                most = most.max((tests - smaller as f64) * test.key);
                adjusted[test.item as usize] = most.min(1.0);
            }
        }
    }
    Ok(adjusted)
}

/// Null p-values above 0.5 are uniform, so the largest of them lies near 1 unless the list was cut.
fn null_share(ascending: &[Keyed]) -> f64 {
    let upper = &ascending[ascending.partition_point(|test| test.key <= 0.5)..];
    match upper.last() {
        Some(largest) if (2.0 * largest.key - 1.0).powf(upper.len() as f64) > 1e-3 => {
            (2.0 * upper.len() as f64 / ascending.len() as f64).min(1.0)
        }
        _ => 1.0,
    }
}
