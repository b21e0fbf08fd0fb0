//! The stability measures behind one interface.

use strum::{Display, EnumString, VariantArray};

use super::frequency::{anhd, nogueira};
use super::membership::Membership;
use super::pairwise::mean_over_pairs;
use crate::base::numeric::tails::critical_z;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Result, Sets};

/// A measure of agreement between gene sets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Measure {
    /// Nogueira, Sechidis and Brown (2018): 1 for equal sets, 0 by chance; any sizes.
    #[default]
    Nogueira,
    /// Kuncheva (2007): the overlap corrected for chance, for sets of one size.
    Kuncheva,
    /// The mean symmetric difference over the number of genes; lower is more stable.
    Anhd,
    /// The mean of intersection over union.
    Jaccard,
    /// The mean of intersection over mean size.
    Dice,
    /// The mean of intersection over the smaller size.
    Overlap,
}

/// Settings of [`stability`].
#[derive(Debug, Clone)]
pub struct StabilityOptions {
    /// The measure. Default: Nogueira's.
    pub measure: Measure,
    /// The level of Nogueira's interval. Default: 0.95.
    pub conf_level: f64,
}

impl Default for StabilityOptions {
    fn default() -> Self {
        Self { measure: Measure::default(), conf_level: 0.95 }
    }
}

/// The stability of a collection of gene sets.
#[derive(Debug, Clone, PartialEq)]
pub struct Stability {
    /// The measure.
    pub measure: Measure,
    /// Its value; NaN where it is undefined, as chance-corrected ones are for empty or full sets.
    pub estimate: f64,
    /// The lower confidence limit of Nogueira's measure; NaN for the others.
    pub lower: f64,
    /// The upper confidence limit.
    pub upper: f64,
}

/// Measures how much two or more sets of genes, out of `n_genes`, agree.
///
/// A gene listed twice in a set counts once. Nogueira, Kuncheva and ANHD take time linear in the
/// members; the others compare every pair of sets.
pub fn stability(
    ctx: &Context,
    sets: &Sets,
    n_genes: usize,
    options: &StabilityOptions,
) -> Result<Stability> {
    begin!(ctx);
    let z = critical_z(options.conf_level)?;
    let sets = Membership::new(ctx, sets, n_genes)?;
    let genes = n_genes as f64;
    let mut margin = f64::NAN;
    let estimate = match options.measure {
        Measure::Nogueira => {
            let (estimate, variance) = nogueira(&sets, genes);
            margin = z * variance.sqrt();
            estimate
        }
        Measure::Kuncheva => {
            let sizes = &sets.sets.sizes;
            let other = sizes.iter().position(|&size| size != sizes[0]).unwrap_or(0);
            ensure!(
                other == 0,
                "sets: \"kuncheva\" needs sets of one size, but set {} has {} genes and set {} has {}; \
                 \"nogueira\" extends it to any sizes",
                ctx.position(0),
                sizes[0],
                ctx.position(other),
                sizes[other]
            );
            // For sets of one size the two measures are equal.
            nogueira(&sets, genes).0
        }
        Measure::Anhd => anhd(&sets, genes),
        Measure::Jaccard => mean_over_pairs(ctx, &sets, |both, a, b| both / (a + b - both))?,
        Measure::Dice => mean_over_pairs(ctx, &sets, |both, a, b| 2.0 * both / (a + b))?,
        Measure::Overlap => mean_over_pairs(ctx, &sets, |both, a, b| both / a.min(b))?,
    };
    Ok(Stability {
        measure: options.measure,
        estimate,
        lower: estimate - margin,
        upper: estimate + margin,
    })
}
