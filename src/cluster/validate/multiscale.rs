//! From bootstrap counts at several scales to the approximately unbiased p-value (Shimodaira 2002).
//!
//! The chance to see a cluster at scale r is modelled as 1 - Φ(v √r + c / √r), and fitted by binomial
//! likelihood, in which scales that never show it count too.

use strum::{Display, EnumString, VariantArray};

use crate::base::numeric::tails::normal_upper;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// How a cluster's support was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum SupportStatus {
    /// By the fit.
    Ok,
    /// It was seen always or never at all scales but one, so both values are its counted share.
    Saturated,
    /// There is one scale: BP is the counted share, and AU is unavailable.
    OneScale,
    /// No resample was valid.
    Unavailable,
}

/// A row for each cluster.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Edges {
    /// The approximately unbiased p-value, 1 - Φ(v - c); near 1 for a supported cluster.
    pub au: Vec<f64>,
    /// The bootstrap probability at scale 1, 1 - Φ(v + c).
    pub bp: Vec<f64>,
    /// How they were found.
    pub status: Vec<SupportStatus>,
    /// The standard error of `au` that comes from the number of replicates.
    pub au_std_error: Vec<f64>,
}

/// Fits AU and BP values to bootstrap counts, given scale after scale with one for each cluster.
/// `valid` has the number of resamples at each of the `scales`.
pub fn fit_support(
    ctx: &Context,
    counts: &[usize],
    valid: &[usize],
    scales: &[f64],
) -> Result<Edges> {
    begin!(ctx);
    ensure!(
        !scales.is_empty() && valid.len() == scales.len(),
        "valid: needs an entry for each of one or more scales"
    );
    ensure!(
        scales.iter().all(|scale| (1e-9..1e9).contains(scale)),
        "scales: must be positive and finite"
    );
    let clusters = counts.len() / scales.len();
    ensure!(
        clusters * scales.len() == counts.len(),
        "counts: needs an entry for each cluster at each scale"
    );
    ensure!(
        counts.iter().enumerate().all(|(at, &count)| count <= valid[at / clusters]),
        "counts: exceed the valid resamples"
    );
    let fits = ctx.map(20_000 * clusters, clusters, |_, cluster| {
        let points = (0..scales.len()).map(|at| {
            (scales[at].sqrt(), counts[at * clusters + cluster] as f64, valid[at] as f64)
        });
        Ok(fit(&points.filter(|&(_, _, valid)| valid > 0.0).collect::<Vec<_>>()))
    })?;
    let column = |index: usize| fits.iter().map(|fit| fit.0[index]).collect();
    Ok(Edges {
        au: column(0),
        bp: column(1),
        au_std_error: column(2),
        status: fits.iter().map(|fit| fit.1).collect(),
    })
}

/// AU, BP and AU's error from each scale's root, count and number of resamples.
fn fit(points: &[(f64, f64, f64)]) -> ([f64; 3], SupportStatus) {
    let share = points.iter().map(|point| point.1).sum::<f64>()
        / points.iter().map(|point| point.2).sum::<f64>();
    let several = |informative: &dyn Fn(f64, f64) -> bool| {
        let mut roots =
            points.iter().filter(|point| informative(point.1, point.2)).map(|point| point.0);
        roots.next().is_some_and(|first| roots.any(|root| root != first))
    };
    if points.is_empty() {
        return ([f64::NAN; 3], SupportStatus::Unavailable);
    } else if !several(&|_, _| true) {
        return ([f64::NAN, share, f64::NAN], SupportStatus::OneScale);
    } else if !several(&|count, valid| 0.0 < count && count < valid) {
        return ([share, share, f64::NAN], SupportStatus::Saturated);
    }
    let log_density = |z: f64| -z * z / 2.0 - std::f64::consts::TAU.ln() / 2.0;
    // The probit likelihood is concave, so Newton's method with the observed information finds its top.
    let mut v = 0.0;
    let mut c = 0.0;
    let mut variance = f64::NAN;
    for _ in 0..100 {
        let [mut slope_v, mut slope_c, mut vv, mut vc, mut cc] = [0.0; 5];
        for &(root, count, valid) in points {
            let z = v * root + c / root;
            let [seen, unseen] = [z, -z].map(|z| (log_density(z) - normal_upper(z).log_p).exp());
            let slope = (valid - count) * unseen - count * seen;
            let curvature = count * seen * (seen - z) + (valid - count) * unseen * (unseen + z);
            slope_v += slope * root;
            slope_c += slope / root;
            vv += curvature * root * root;
            vc += curvature;
            cc += curvature / (root * root);
        }
        let determinant = vv * cc - vc * vc;
        let step_v = (cc * slope_v - vc * slope_c) / determinant;
        let step_c = (vv * slope_c - vc * slope_v) / determinant;
        v += step_v;
        c += step_c;
        variance = (vv + cc + 2.0 * vc) / determinant;
        if step_v.abs() + step_c.abs() < 1e-9 {
            break;
        }
    }
    (
        [normal_upper(v - c).p, normal_upper(v + c).p, log_density(v - c).exp() * variance.sqrt()],
        SupportStatus::Ok,
    )
}
