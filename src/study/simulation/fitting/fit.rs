//! Putting the fitted curves, effects and factors together into a Boolean model.

use ndarray::Array1;

use super::effects::true_shares;
use super::factors::Factors;
use super::margins::{KNOTS, Knots, REACH, class_curves, student_t, to_scores};
use super::separation::match_separation;
use crate::base::counts::Expression;
use crate::base::data::samples::Classes;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::classify::Training;
use crate::simulate::{Curve, ExpressionModel, Role, evaluate_profiles};
use crate::{Context, Dropped, Labels, Matrix, Result};

/// Genes per signature; a majority makes it active.
const SIGNATURE: usize = 9;
/// The correlation is estimated on at most this many samples of each class.
const MOST_SAMPLES: usize = 80;
/// The share of a gene's effect that keeps the real classes' own shapes. The rest shifts the shape
/// that they have in common, since part of any difference in shape is noise.
const OWN_SHAPE: f64 = 0.5;

/// Settings of [`simulate_like`].
#[derive(Debug, Clone)]
pub struct LikeOptions {
    /// The seed of the simulations that the fit uses. Default: 1.
    pub seed: u64,
}

impl Default for LikeOptions {
    fn default() -> Self {
        Self { seed: 1 }
    }
}

/// Fits a Boolean model to two classes of real samples, none of whose values may be missing.
///
/// It keeps each gene's distribution, the correlation between genes, the number and the sizes of
/// the effects, and how well the classes can be separated. Time and memory are linear in the size of `x`.
pub fn simulate_like(
    ctx: &Context,
    x: Matrix,
    y: Labels,
    options: &LikeOptions,
) -> Result<ExpressionModel> {
    begin!(ctx);
    let (classes, _) = two_classes(ctx, &x, y)?;
    let expression = Expression::unfiltered(ctx, x)?;
    let x = expression.all();
    let (genes, sizes) = (x.rows(), classes.sizes());
    let data = Training::new(ctx, &x, &classes.columns, false)?;
    let varying = data.varying().len();
    ensure!(varying >= 2, "x: has {varying} genes that vary, but the two profiles need one each");
    let thin = |columns: &Vec<usize>| {
        let kept = columns.len().min(MOST_SAMPLES);
        (0..kept).map(|turn| columns[turn * columns.len() / kept]).collect()
    };
    let few: Vec<Vec<usize>> = classes.columns.iter().map(thin).collect();
    let factors = Factors::fit(ctx, &Training::new(ctx, &x, &few, false)?, options.seed)?;
    let curves = class_curves(ctx, &data, &factors.spreads)?;

    let Training { mut values, samples, classes: ranges, spread, .. } = data;
    to_scores(ctx, &mut values, std::slice::from_ref(&(0..samples)), &[1.0])?;
    let t = values.chunks_exact(samples).map(|gene| student_t(gene, ranges[1].clone()));
    let t = ctx.collect(t, "the genes' effects")?;
    drop(values);
    let mut shares = true_shares(ctx, &t, samples)?;
    shares.retain(|&(gene, _)| spread[gene] > 0.0);
    // Each profile needs a signature even if the classes do not differ.
    let found = shares.iter().take_while(|&&(_, share)| share > 0.0).count();
    shares.truncate(found.max(2 * SIGNATURE));
    let error = sizes.iter().map(|&size| 1.0 / size as f64).sum::<f64>().sqrt();
    let mut effect = Array1::zeros(genes);
    shares.iter().for_each(|&(gene, share)| effect[gene] = share * t[gene] * error);

    let mut model = ExpressionModel {
        genes,
        samples: sizes,
        classes: classes.codes.clone(),
        reach: REACH,
        spreads: factors.spreads.clone(),
        ..Default::default()
    };
    set_curves(ctx, &mut model, &curves, &shares, &effect)?;
    set_profiles(&mut model, &shares, &t);
    let align = |model: &mut ExpressionModel, overlap: f64| {
        (model.loadings, model.noise) = factors.aligned(ctx, effect.view(), overlap)?;
        Ok(())
    };
    align(&mut model, 0.0)?;
    model.least_active = least_active(ctx, &model, x, &few)?;
    if found > 0 {
        let overlap = match_separation(ctx, &x, &few, options.seed, &mut model, align)?;
        align(&mut model, overlap)?;
    }
    Ok(model)
}

/// Exactly two classes, each with enough samples to have a shape.
pub(crate) fn two_classes(ctx: &Context, x: &Matrix, y: Labels) -> Result<(Classes, Dropped)> {
    let (classes, dropped) = Classes::matched(ctx, x, y)?;
    let count = classes.codes.len();
    ensure!(count == 2, "y: has {count} classes, but the Boolean model has two");
    for (&code, size) in classes.codes.iter().zip(classes.sizes()) {
        let name = y.describe(ctx, code);
        ensure!(size >= 3, "y: class {name} has {size} samples, but a fit needs 3 in each");
    }
    Ok((classes, dropped))
}

/// Gives every gene the mean of its two curves, and the relevant ones their share of the difference.
fn set_curves(
    ctx: &Context,
    model: &mut ExpressionModel,
    real: &[[Knots; 2]],
    shares: &[(usize, f64)],
    effect: &Array1<f64>,
) -> Result<()> {
    let second = model.samples[1] as f64 / model.samples.iter().sum::<usize>() as f64;
    let common = |[a, b]: &[Knots; 2]| std::array::from_fn(|k| a[k] + second * (b[k] - a[k]));
    let mut curves: Vec<Knots> = ctx.collect(real.iter().map(common), "the genes' curves")?;
    let mut ascending = shares.to_vec();
    ascending.sort_unstable_by_key(|&(gene, _)| gene);
    let mut second_curves: Vec<Knots> = ctx.reserve(shares.len(), "the genes' curves")?;

    for &(gene, share) in &ascending {
        let common = curves[gene];
        let of_class = |class: usize, offset: f64| {
            std::array::from_fn(|knot| {
                let score = Curve::score(knot as f64, KNOTS, REACH) + offset * effect[gene];
                let shifted = Curve { values: &common, reach: REACH }.at(score);
                let own = common[knot] + share * (real[gene][class][knot] - common[knot]);
                shifted + OWN_SHAPE * (own - shifted)
            })
        };
        curves[gene] = of_class(0, -second);
        second_curves.push(of_class(1, 1.0 - second));
    }
    model.relevant = ascending.iter().map(|&(gene, _)| gene).collect();
    model.curves = curves.into_flattened();
    model.second_curves = second_curves.into_flattened();
    Ok(())
}

/// Deals the relevant genes, strongest first, to the two profiles in turn. The first signature of
/// each is mandatory. A gene's threshold lies midway between its classes' medians.
fn set_profiles(model: &mut ExpressionModel, shares: &[(usize, f64)], t: &[f64]) {
    let count = shares.len();
    let signatures = 2 * (count / (2 * SIGNATURE)).max(1);
    (model.signature, model.direction) = (vec![0; count], vec![0; count]);
    (model.threshold, model.least_modulated) = (vec![0.0; count], vec![0; signatures]);
    for (turn, &(gene, _)) in shares.iter().enumerate() {
        let at = model.relevant.partition_point(|&other| other < gene);
        let class = turn % 2;
        let own = (turn / (2 * SIGNATURE) * 2).min(signatures - 2) + class;
        let medians = [&model.curves[gene * KNOTS..], &model.second_curves[at * KNOTS..]];
        model.threshold[at] = medians[0][KNOTS / 2].midpoint(medians[1][KNOTS / 2]);
        model.direction[at] = if (t[gene] > 0.0) == (class == 1) { 1 } else { -1 };
        model.signature[at] = own;
        model.least_modulated[own] += 1;
    }
    model.least_modulated.iter_mut().for_each(|size| *size = *size / 2 + 1);
    let role = |class: usize, own: usize| match own {
        _ if own % 2 != class => Role::Absent,
        0 | 1 => Role::Mandatory,
        _ => Role::Optional,
    };
    [model.first_profile, model.second_profile] =
        [0, 1].map(|class| (0..signatures).map(|own| role(class, own)).collect());
    model.least_active = vec![1, 1];
}

/// For each profile, half of the fewest signatures that a real sample of its class has active. The
/// genes were chosen on those samples, so new ones have fewer.
fn least_active(
    ctx: &Context,
    model: &ExpressionModel,
    x: Matrix,
    classes: &[Vec<usize>],
) -> Result<Vec<usize>> {
    // Samples without a class were not checked, so only these are read.
    let columns = classes.concat();
    let values = x.copy_finite(ctx, &ctx.collect(0..x.rows(), "the genes")?, &columns)?;
    let real = Matrix::row_major(&values, x.rows(), columns.len())?;
    let active = evaluate_profiles(ctx, model, real)?.active;
    let mut samples = active.chunks_exact(model.least_modulated.len());
    let fewest = classes.iter().enumerate().map(|(class, columns)| {
        let own = |active: &[i32]| active.iter().skip(class).step_by(2).sum::<i32>() as usize;
        samples.by_ref().take(columns.len()).map(own).min().unwrap_or(0)
    });
    Ok(fewest.map(|fewest| (fewest / 2).max(1)).collect())
}
