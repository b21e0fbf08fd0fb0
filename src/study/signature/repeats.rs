//! Noticing samples that are plainly of one patient, which a fold must not split.
//!
//! Keeping two strangers together costs next to nothing, so the rule can afford to be eager.

use ndarray::{ArrayView2, s};

use crate::base::counts::Expression;
use crate::base::numeric::ranks::largest;
use crate::base::numeric::standardize::{center, rescale, z_scores};
use crate::base::resample::splits::joined;
use crate::base::runtime::threads::ranges;
use crate::rank::Cohort;
use crate::{Context, Matrix, Result, Sets};

/// The genes that are compared. With fewer than the least, strangers can be alike.
const GENES: usize = 500;
const LEAST_GENES: usize = 20;
/// The most samples of one patient that are noticed.
const MOST_SAMPLES: usize = 8;
/// Repeats lie within this share of the distance, 1 - r, to the nearest other sample.
const NEARER: f32 = 0.75;
/// Samples per matrix product.
const BLOCK: usize = 128;

/// Unless the cohort has its patients, gives it those that its samples show, and returns their columns.
pub(super) fn join_repeats(
    ctx: &Context,
    x: &Matrix,
    cohort: &mut Cohort,
    folds: usize,
) -> Result<Sets> {
    let samples = cohort.len();
    if !cohort.patients.is_empty() || samples < 2 * folds.min(samples) {
        return Ok(Sets::default());
    }
    let expression = Expression::among(ctx, *x, &cohort.columns, || Ok(samples as f64 / 2.0))?;
    let x = expression.expressed();
    let genes = GENES.min(x.rows());
    if genes < LEAST_GENES {
        return Ok(Sets::default());
    }
    let rows: Vec<usize> = (0..genes).map(|at| at * x.rows() / genes).collect();
    let mut z = x.copy_finite(ctx, &rows, &cohort.columns)?;
    z_scores(&mut z, samples);
    let mut profiles = ctx.reserve(z.len(), "a copy of x")?;
    for sample in 0..samples {
        let mut profile: Vec<f64> = z[sample..].iter().step_by(samples).copied().collect();
        center(&mut profile);
        rescale(&mut profile, 1.0);
        profiles.extend(profile.into_iter().map(|value| value as f32));
    }
    let profiles = ArrayView2::from_shape((samples, genes), &profiles).expect("its own shape");
    let blocks: Vec<_> = ranges(samples, BLOCK).collect();
    ctx.admit::<[f32; BLOCK]>(samples, "the samples' correlations")?;
    let chance = 2.5 / (genes as f32).sqrt();
    let near = ctx.map(samples * samples * genes / 32, blocks.len(), |_, block| {
        let correlations = profiles.slice(s![blocks[block].clone(), ..]).dot(&profiles.t());
        let nearest = |r: ndarray::ArrayView1<f32>| {
            let reach = (MOST_SAMPLES + 1).min(samples / folds + 1);
            let order = largest(r.iter().map(|&r| if r.is_nan() { -1.0 } else { r.into() }), reach);
            let is_gap = |pair: &[usize]| {
                let (inner, outer) = (1.0 - r[pair[0]], 1.0 - r[pair[1]]);
                inner < NEARER * outer && (outer - inner > chance * outer.min(1.0) && outer > 1e-3)
            };
            // The first gap is that between the sample and itself.
            order[..order.windows(2).rposition(is_gap).map_or(0, |last| last + 1)].to_vec()
        };
        Ok(correlations.rows().into_iter().map(nearest).collect::<Vec<_>>())
    })?;
    let near: Vec<Vec<usize>> = near.into_iter().flatten().collect();
    let pairs = near.iter().enumerate().flat_map(|(a, own)| own.iter().map(move |&b| vec![a, b]));
    let mutual: Vec<Vec<usize>> = pairs.filter(|pair| near[pair[1]].contains(&pair[0])).collect();

    // A small class that is all alike is no patient, and could never be learnt if it left as one.
    let codes = cohort.labels().codes;
    let is_class = |group: &Vec<usize>| {
        let Some(class) = codes.get(group[0]) else { return false };
        let members = group.iter().filter(|&&at| codes[at] == *class).count();
        2 * members >= codes.iter().filter(|&code| code == class).count()
    };
    let mut groups = joined(samples, mutual.iter());
    groups.retain(|group| group.len() > 1 && !is_class(group));
    let units = samples - groups.iter().map(|group| group.len() - 1).sum::<usize>();
    if groups.is_empty() || units < 2 * folds {
        return Ok(Sets::default());
    }
    cohort.patients = (0..samples as i32).collect();
    for group in &groups {
        group.iter().for_each(|&sample| cohort.patients[sample] = group[0] as i32);
    }
    Ok(groups
        .iter()
        .map(|group| group.iter().map(|&at| cohort.columns[at]).collect::<Vec<_>>())
        .collect())
}
