//! A Monte Carlo test of a model against real data, after Diggle.

use rand::RngExt;
use strum::{Display, EnumString, VariantArray};

use super::fit::two_classes;
use super::margins::student_t;
use crate::base::counts::Expression;
use crate::base::numeric::simd::{dot, vectorized};
use crate::base::numeric::sort::sorted;
use crate::base::numeric::standardize::{center, rescale};
use crate::base::resample::driver::tie_floor;
use crate::base::resample::random::{Purpose, derive_seed, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::classify::Training;
use crate::simulate::ExpressionModel;
use crate::study::simulation::synthetic::Synthetic;
use crate::{Context, Dropped, Labels, Matrix, Result};

/// A curve is a distribution function at this many quantiles of the real data.
const POINTS: usize = 49;
/// How many values, and how many pairs of genes, stand for all.
const SUBSAMPLE: usize = 10_000;

/// What a curve is the distribution of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Summary {
    /// The expression values.
    Values,
    /// The correlations between genes within the classes.
    Correlations,
    /// The genes' t statistics.
    T,
}

/// Settings of [`assess_fit`].
#[derive(Debug, Clone)]
pub struct FitOptions {
    /// The number of simulated data sets. Default: 19.
    pub simulations: usize,
    /// Their seed. Default: 1.
    pub seed: u64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { simulations: 19, seed: 1 }
    }
}

/// How far real data lie from a model's, with a row for each summary.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FitTest {
    /// The summary.
    pub summary: Vec<Summary>,
    /// The mean squared distance of the real curve from the mean simulated one.
    pub distance: Vec<f64>,
    /// The share of all curves, the real one included, that lie as far from the mean of the others.
    pub p_value: Vec<f64>,
    /// Where the curves are taken, summary after summary.
    pub at: Vec<f64>,
    /// The real curve there.
    pub real: Vec<f64>,
    /// The least of the simulated curves.
    pub lower: Vec<f64>,
    /// The largest of them.
    pub upper: Vec<f64>,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
}

/// Tests whether two classes of real samples could have come from a model, by three summary curves.
///
/// For a model that was fitted to the same samples, the test is conservative.
pub fn assess_fit(
    ctx: &Context,
    model: &ExpressionModel,
    x: Matrix,
    y: Labels,
    options: &FitOptions,
) -> Result<FitTest> {
    begin!(ctx);
    let FitOptions { simulations, seed } = *options;
    let (classes, dropped) = two_classes(ctx, &x, y)?;
    let expression = Expression::unfiltered(ctx, x)?;
    let x = expression.all();
    let genes = model.genes;
    let sizes = classes.sizes();
    ensure!(x.rows() == genes, "x: has {} genes, but the model has {genes}", x.rows());
    ensure!(simulations > 0, "simulations: must be at least 1");
    let real = summaries(ctx, &x, &classes.columns, seed)?;
    let mut at = [[0.0; POINTS]; 3];
    for (at, values) in at.iter_mut().zip(&real) {
        let ascending = sorted(ctx, values.iter().copied())?;
        *at = std::array::from_fn(|point| ascending[(point + 1) * values.len() / (POINTS + 1)].key);
    }
    let curves_of =
        |summaries: &[Vec<f64>; 3]| [0, 1, 2].map(|k| shares_up_to(&summaries[k], &at[k]));
    let curves =
        ctx.map(simulations.saturating_mul(15 * x.len()), simulations, |ctx, number| {
            let own_seed = derive_seed(seed, Purpose::FitTest, number as u64 + 1);
            let drawn = Synthetic::draw(ctx, model, &sizes, 0.0, own_seed)?;
            Ok(curves_of(&summaries(ctx, &drawn.x()?, &drawn.classes(ctx)?.columns, seed)?))
        })?;

    let real = curves_of(&real);
    let others = simulations as f64;
    let mut test = FitTest { summary: Summary::VARIANTS.to_vec(), dropped, ..Default::default() };
    for (k, real) in real.iter().enumerate() {
        let across = |point: usize| curves.iter().map(move |curves| curves[k][point]);
        let totals: [f64; POINTS] =
            std::array::from_fn(|point| real[point] + across(point).sum::<f64>());
        let distance = |curve: &[f64; POINTS]| {
            let gaps = curve.iter().zip(totals).map(|(own, total)| own - (total - own) / others);
            gaps.map(|gap| gap * gap).sum::<f64>() / POINTS as f64
        };
        let as_far = curves.iter().filter(|curves| distance(&curves[k]) >= distance(real)).count();
        test.distance.push(distance(real));
        test.p_value.push((as_far as f64 + 1.0) / (others + 1.0));
        test.at.extend(at[k]);
        test.real.extend(real);
        test.lower.extend((0..POINTS).map(|point| across(point).fold(1.0, f64::min)));
        test.upper.extend((0..POINTS).map(|point| across(point).fold(0.0, f64::max)));
    }
    Ok(test)
}

/// The numbers behind each summary. The seed picks the same values and pairs in every data set.
fn summaries(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    seed: u64,
) -> Result<[Vec<f64>; 3]> {
    let mut data = Training::new(ctx, x, classes, true)?;
    let columns = classes.concat();
    let genes = x.rows();
    let mut random = stream(seed, Purpose::FitTest, 0);
    let mut pick = |count: usize| random.random_range(0..count);
    let values = (0..SUBSAMPLE).map(|_| x.get(pick(genes), columns[pick(columns.len())])).collect();
    let mut t = ctx.reserve(genes, "the genes' scores")?;
    vectorized(
        #[inline(always)]
        || {
            for gene in data.values.chunks_exact_mut(data.samples) {
                t.push(student_t(gene, data.classes[1].clone()));
                data.classes.iter().for_each(|class| center(&mut gene[class.clone()]));
                rescale(gene, 1.0);
            }
        },
    );
    let correlation = |_| {
        let first = pick(genes);
        dot(data.gene(first), data.gene((first + 1 + pick((genes - 1).max(1))) % genes))
    };
    Ok([values, (0..SUBSAMPLE).map(correlation).collect(), t])
}

/// The share of the values that do not exceed each of the ascending limits.
fn shares_up_to(values: &[f64], limits: &[f64; POINTS]) -> [f64; POINTS] {
    let mut counts = [0_usize; POINTS + 1];
    // Data with a floor have many values at one limit, and rounding must not decide their side.
    for value in values.iter().copied().map(tie_floor) {
        counts[limits.partition_point(|&limit| limit < value)] += 1;
    }
    let mut total = 0;
    std::array::from_fn(|point| {
        total += counts[point];
        total as f64 / values.len() as f64
    })
}
