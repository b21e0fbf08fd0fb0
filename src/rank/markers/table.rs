//! The table of markers: its settings, the groups and blocks, and the ranks.

use strum::{Display, EnumString, VariantArray};

use super::contrast::{Contrast, Layout, by_moments, by_ranks};
use crate::base::counts::{Expression, judged};
use crate::base::data::labels::Levels;
use crate::base::data::samples::{Classes, pick};
use crate::base::numeric::moments::map_detected;
use crate::base::numeric::sort::sorted;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::cohort::Cohort;
use crate::rank::outcome::Outcome;
use crate::rank::univariate::rank_sums::map_rank_sums;
use crate::{AdjustOptions, Adjustment, Context, Dropped, Error, Matrix, Result, Values, adjust_p};

/// How a group is compared with the rest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum MarkerTest {
    /// The Wilcoxon rank-sum test; within blocks, van Elteren's.
    #[default]
    Wilcoxon,
    /// Welch's t test, which needs only moments and gives no AUC.
    Welch,
    /// Student's t test, likewise.
    T,
}

/// Settings of [`rank_markers`].
#[derive(Debug, Clone, Default)]
pub struct MarkerOptions {
    /// The test. Default: Wilcoxon.
    pub method: MarkerTest,
    /// The correction, over each group's genes. Default: Benjamini-Hochberg.
    pub adjustment: Adjustment,
}

/// A row for each group and gene: group after group by ascending code, and genes in the order of the matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Markers {
    /// The group's code.
    pub group: Vec<i32>,
    /// The gene's row.
    pub gene: Vec<usize>,
    /// The chance that a member has a higher value than another sample, with ties counted half; NaN for t tests.
    pub auc: Vec<f64>,
    /// The group's mean minus that of the rest.
    pub difference: Vec<f64>,
    /// The share of the group with a value above zero.
    pub detected: Vec<f64>,
    /// The same for the rest.
    pub detected_rest: Vec<f64>,
    /// The test's z or t; NaN if the gene does not vary.
    pub statistic: Vec<f64>,
    /// Its two-sided p-value by the textbook law, as R's `wilcox.test` or `t.test` gives it.
    pub p_value: Vec<f64>,
    /// For Wilcoxon's test, that p-value raised where a rare gene or a small group makes it too small.
    pub p_safe: Vec<f64>,
    /// `p_safe`, corrected over the group's genes.
    pub p_adjusted: Vec<f64>,
    /// The gene's place in its group, from 1, by falling AUC or t, and then by falling difference.
    pub rank: Vec<usize>,
    /// The samples and labels that had no partner.
    pub dropped: Dropped,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Compares each group with all other samples on every gene, within strata if there are any.
///
/// One pass serves all groups, and of a sparse matrix it reads only the stored entries. Groups that were
/// found by clustering this matrix differ by construction, so their p-values only order the genes.
pub fn rank_markers(
    ctx: &Context,
    x: Matrix,
    group: Outcome,
    options: &MarkerOptions,
) -> Result<Markers> {
    begin!(ctx);
    let (cohort, dropped) =
        Cohort::new(ctx, &x, group).map_err(|error| match error.argument() {
            "y" => Error::new(error.code(), error.to_string().replacen("y", "group", 1)),
            _ => error,
        })?;
    ensure!(!cohort.labels().codes.is_empty(), "group: must be a label for each sample");
    ensure!(cohort.covariates().rows() == 0, "covariates: markers allow only for strata");
    let groups = Levels::new(ctx, cohort.labels().codes)?;
    let count = groups.codes.len();
    ensure!(count > 1, "group: has only one group, so there is no rest to compare it with");
    let rows = count.saturating_mul(x.rows());
    ctx.admit::<[Contrast; 3]>(rows, "the markers")?;
    let layout = layout_of(ctx, &cohort, &groups)?;

    let expression = Expression::with_rare_genes(ctx, judged(ctx, x)?, &cohort.columns)?;
    let contrasts = match options.method {
        MarkerTest::Wilcoxon => map_rank_sums(
            ctx,
            &expression.all(),
            &layout.classes,
            &layout.blocks,
            count,
            |classes, blocks, out| {
                by_ranks(&layout, classes, blocks, out);
            },
        )?,
        test => map_detected(ctx, &expression.all(), &layout.classes, count, |classes, out| {
            by_moments(&layout, classes, test == MarkerTest::T, out);
        })?,
    };
    let genes = x.rows();
    let column = |field: fn(&Contrast) -> f64| -> Result<Vec<f64>> {
        let mut values = ctx.reserve(rows, "the markers")?;
        (0..count)
            .for_each(|group| values.extend(contrasts[group..].iter().step_by(count).map(field)));
        Ok(values)
    };
    let mut markers = Markers {
        group: ctx.collect((0..rows).map(|row| groups.codes[row / genes]), "the markers")?,
        gene: ctx.collect((0..genes).cycle().take(rows), "the markers")?,
        auc: column(|own| own.auc)?,
        difference: column(|own| own.difference)?,
        detected: column(|own| own.detected[0])?,
        detected_rest: column(|own| own.detected[1])?,
        statistic: column(|own| own.statistic)?,
        p_value: column(|own| own.p_value)?,
        p_safe: column(|own| own.p_safe)?,
        p_adjusted: ctx.zeros(rows, "the markers")?,
        rank: ctx.zeros(rows, "the markers")?,
        dropped,
        values: expression.values(),
    };
    let Markers { auc, difference, statistic, p_safe, p_adjusted, rank, .. } = &mut markers;
    let merit = if options.method == MarkerTest::Wilcoxon { auc } else { statistic };
    let tasks = merit
        .chunks(genes)
        .zip(difference.chunks(genes))
        .zip(p_safe.chunks(genes))
        .zip(p_adjusted.chunks_mut(genes).zip(rank.chunks_mut(genes)));
    ctx.for_each(40 * rows, tasks, |ctx, (((merit, difference), p), (adjusted, rank))| {
        adjusted.copy_from_slice(&adjust_p(ctx, p, &AdjustOptions { method: options.adjustment })?);
        let mut best = sorted(ctx, merit.iter().map(|merit| -merit))?;
        // In a small study many genes have an AUC of 1.
        for ties in best.chunk_by_mut(|a, b| a.key == b.key) {
            ties.sort_by(|a, b| {
                difference[b.item as usize].total_cmp(&difference[a.item as usize])
            });
        }
        let unscored = (0..genes).filter(|&gene| merit[gene].is_nan());
        let order = best.iter().map(|record| record.item as usize).chain(unscored);
        order.zip(1..).for_each(|(gene, place)| rank[gene] = place);
        Ok(())
    })?;
    Ok(markers)
}

fn layout_of(ctx: &Context, cohort: &Cohort, groups: &Levels) -> Result<Layout> {
    let mut layout = Layout { classes: Vec::new(), group_of: Vec::new(), blocks: Vec::new() };
    for block in cohort.blocks(ctx)? {
        let own = Classes::group(
            ctx,
            &pick(cohort.labels().codes, &block),
            &pick(&cohort.columns, &block),
        )?;
        layout.blocks.push(layout.classes.len()..layout.classes.len() + own.codes.len());
        layout.group_of.extend(own.codes.iter().map(|&code| groups.of(code)));
        layout.classes.extend(own.columns);
    }
    ensure!(
        layout.blocks.len() < layout.classes.len(),
        "strata: each holds only one group, so groups cannot be compared within them"
    );
    Ok(layout)
}
