//! Drawing samples from a Boolean model.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::design::class_sizes;
use super::model::{Curve, ExpressionModel};
use super::profiles::Profiles;
use crate::base::numeric::simd::{sum_by, vectorized};
use crate::base::resample::random::{Purpose, Stream, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::memory::prefer_huge_pages;
use crate::base::runtime::threads::ranges;
use crate::{Context, Result};

/// Genes whose curves stay in the cache while a batch of samples uses them.
const BLOCK: usize = 96;
/// The most samples in a task.
const BATCH: usize = 64;

/// Settings of [`simulate_expression`].
#[derive(Debug, Clone)]
pub struct ExpressionOptions {
    /// The number of samples in each class. Default: none, which means the model's.
    pub samples: Vec<usize>,
    /// The chance that a sample gets the other class's label. Default: 0.
    pub label_noise: f64,
    /// The seed of the samples; give each data set of a model its own. Default: 1.
    pub seed: u64,
}

impl Default for ExpressionOptions {
    fn default() -> Self {
        Self { samples: Vec::new(), label_noise: 0.0, seed: 1 }
    }
}

impl ExpressionOptions {
    /// How many samples are drawn from this model, in each class.
    pub(crate) fn sizes(&self, model: &ExpressionModel) -> Result<[usize; 2]> {
        class_sizes(&self.samples, &model.samples)
    }
}

/// The labels of simulated samples.
#[derive(Debug, Clone, PartialEq)]
pub struct ExpressionSamples {
    /// Each sample's label, after any label noise.
    pub label: Vec<i32>,
    /// The class whose profile holds in it.
    pub true_label: Vec<i32>,
}

/// Draws independent samples of the first class and then of the second, and writes them sample after
/// sample into `x`. In each, its class's profile holds and the other does not.
///
/// Takes time proportional to the size of `x` times the model's factors.
pub fn simulate_expression(
    ctx: &Context,
    model: &ExpressionModel,
    x: &mut [f64],
    options: &ExpressionOptions,
) -> Result<ExpressionSamples> {
    begin!(ctx);
    let profiles = Profiles::new(ctx, model)?;
    let [first, second] = options.sizes(model)?;
    let label_noise = options.label_noise;
    let genes = model.genes;
    let samples = first.saturating_add(second);
    let len = x.len();
    ensure!(
        genes.checked_mul(samples) == Some(len),
        "x: holds {len} values, not {genes} genes × {samples} samples"
    );
    ensure!(
        (0.0..=1.0).contains(&label_noise),
        "label_noise: is {label_noise}, but must be 0 to 1"
    );
    prefer_huge_pages(x);
    let class_of = |sample: usize| usize::from(sample >= first);
    let mut class: Vec<i32> = ctx.zeros(samples, "the classes")?;
    let batch = samples.div_ceil(2).min(BATCH);
    let tasks =
        x.chunks_mut(batch * genes).zip(class.chunks_mut(batch)).zip(ranges(samples, batch));
    ctx.for_each(8 * len, tasks, |ctx, ((columns, labels), numbers)| {
        let draw =
            |sample| (class_of(sample), stream(options.seed, Purpose::Expression, sample as u64));
        let mut drawn: Vec<(usize, Stream)> = numbers.map(draw).collect();
        express(ctx, model, &mut drawn, columns)?;
        for (((class, random), column), label) in
            drawn.iter_mut().zip(columns.chunks_exact_mut(genes)).zip(labels)
        {
            ensure!(
                sum_by(column, |value| 0.0 * value) == 0.0,
                "model: its numbers must be finite"
            );
            ctx.poll(0.0)?;
            profiles.impose(*class, column, random);
            *label = model.classes[*class ^ usize::from(random.random_bool(label_noise))];
        }
        Ok(())
    })?;
    let true_label = (0..samples).map(|sample| model.classes[class_of(sample)]);
    Ok(ExpressionSamples { label: class, true_label: ctx.collect(true_label, "the classes")? })
}

/// Fills the columns of some samples, each with its class and its stream, from the genes' curves.
fn express(
    ctx: &Context,
    model: &ExpressionModel,
    samples: &mut [(usize, Stream)],
    columns: &mut [f64],
) -> Result<()> {
    let genes = model.genes;
    let knots = model.knots();
    let count = samples.len();
    let rank = model.loadings.len() / genes;
    ctx.admit::<f64>(count * rank, "the factors")?;
    let factors = Array2::from_shape_fn((count, rank), |(sample, _)| {
        samples[sample].1.sample(StandardNormal)
    });
    let spread = |(_, random): &mut (usize, Stream)| {
        model.spreads[random.random_range(0..model.spreads.len())]
    };
    let spreads: Vec<f64> = samples.iter_mut().map(spread).collect();
    let loadings = ArrayView2::from_shape((genes, rank), &model.loadings).expect("a checked model");
    let mut shared = vec![0.0; count * BLOCK];
    let mut curves = [Vec::new(), Vec::new()];
    let mut normals = [0.0; BLOCK];
    for block in ranges(genes, BLOCK) {
        ctx.poll(0.0)?;
        let shared = &mut shared[..count * block.len()];
        if rank > 0 {
            let mut product =
                ArrayViewMut2::from_shape((count, block.len()), shared).expect("its own shape");
            general_mat_mul(
                1.0,
                &factors,
                &loadings.slice(s![block.clone(), ..]).t(),
                0.0,
                &mut product,
            );
        }
        // Both classes' curves side by side, where the cache then has them.
        let own = &model.curves[block.start * knots..block.end * knots];
        let before = |limit: usize| model.relevant.partition_point(|&gene| gene < limit);
        for curves in &mut curves {
            curves.clear();
            curves.extend_from_slice(own);
        }
        for at in
            (before(block.start)..before(block.end)).filter(|_| !model.second_curves.is_empty())
        {
            let start = (model.relevant[at] - block.start) * knots;
            curves[1][start..start + knots].copy_from_slice(model.relevant_curve(at, 1).values);
        }
        for (sample, (class, random)) in samples.iter_mut().enumerate() {
            let normals = &mut normals[..block.len()];
            normals.fill_with(|| random.sample(StandardNormal));
            let spread = spreads[sample];
            let shared = &shared[sample * block.len()..][..block.len()];
            let noise = &model.noise[block.clone()];
            let out = &mut columns[sample * genes..][block.clone()];
            vectorized(
                #[inline(always)]
                || {
                    for ((normal, shared), noise) in normals.iter_mut().zip(shared).zip(noise) {
                        *normal = spread * (shared + noise * *normal);
                    }
                    Curve::each_at(&curves[*class], knots, model.reach, normals, out);
                },
            );
        }
    }
    Ok(())
}
