//! A cohort with its follow-up, ready to be clustered on any genes.

use super::types::{SubtypeOptions, Subtypes};
use crate::base::counts::Expression;
use crate::base::data::samples::pick;
use crate::base::resample::driver::tie_floor;
use crate::base::runtime::error::{ensure, invalid};
use crate::cluster::{CutOptions, Items, Metric, Tree, TreeOptions, cluster_tree, cut_tree};
use crate::prepare::standardize_rows;
use crate::rank::Cohort;
use crate::survival::kaplan_meier;
use crate::survival::logrank;
use crate::survival::{KaplanMeierOptions, LogrankOptions, PMethod, Subjects, Survival};
use crate::{Context, Dropped, ErrorKind, Matrix, Names, Result, Values};

/// The z-scores of the genes that vary.
pub(super) struct Scores {
    pub rows: Vec<usize>,
    pub constant: Vec<usize>,
    /// Gene after gene.
    pub values: Vec<f64>,
}

impl Scores {
    /// Of every gene that is analysed.
    pub fn of_all(ctx: &Context, expression: &Expression) -> Result<Self> {
        Self::new(ctx, expression, expression.rows(ctx)?)
    }

    pub fn new(ctx: &Context, expression: &Expression, mut rows: Vec<usize>) -> Result<Self> {
        let x = &expression.all();
        let samples = x.columns();
        let mut values = ctx.zeros(rows.len() * samples, "the standardised genes")?;
        let constant = standardize_rows(ctx, x, &rows, &mut values)?;
        if !constant.is_empty() {
            rows.retain(|row| constant.binary_search(row).is_err());
            values.truncate(rows.len() * samples);
            standardize_rows(ctx, x, &rows, &mut values)?;
        }
        Ok(Self { rows, constant, values })
    }

    /// The values of the genes at these positions.
    pub fn gather(&self, ctx: &Context, positions: &[usize]) -> Result<Vec<f64>> {
        let samples = self.values.len() / self.rows.len();
        let mut values = ctx.reserve(positions.len() * samples, "the standardised genes")?;
        positions.iter().for_each(|at| values.extend(&self.values[at * samples..][..samples]));
        Ok(values)
    }
}

pub(super) struct Patients<'a> {
    pub cohort: Cohort<'a>,
    pub subjects: Subjects,
    pub expression: Expression<'a>,
    samples: usize,
    names: Names<'a>,
    options: &'a SubtypeOptions,
    dropped: Dropped,
}

impl<'a> Patients<'a> {
    pub fn new(
        ctx: &Context,
        x: &Matrix<'a>,
        y: Survival<'a>,
        options: &'a SubtypeOptions,
    ) -> Result<Self> {
        x.ensure_not_empty()?;
        let k = options.k;
        let samples = x.columns();
        ensure!(
            (2..=samples).contains(&k),
            "k: is {k}, but must be 2 to {samples}, the number of samples"
        );
        let (cohort, dropped) = Cohort::new(ctx, x, y.into())?;
        let subjects = cohort.survival().ok_or_else(|| invalid!("time: is empty"))?.clone();
        let expression = Expression::new(ctx, *x)?;
        Ok(Self {
            cohort,
            subjects,
            expression,
            samples,
            names: x.column_names(),
            options,
            dropped,
        })
    }

    pub fn ensure_enough(&self, argument: &str, genes: usize) -> Result<()> {
        let metric = self.options.metric;
        // On two genes every correlation is 1 or -1.
        let least = if matches!(metric, Metric::Pearson | Metric::Spearman) { 3 } else { 1 };
        ensure!(
            genes >= least,
            "{argument}: {genes} of them are in x and vary, but clustering by \"{metric}\" needs {least}"
        );
        Ok(())
    }

    fn cluster(&self, ctx: &Context, scores: &[f64]) -> Result<(Tree, Vec<i32>)> {
        let SubtypeOptions { k, metric, linkage, .. } = *self.options;
        let scores = Matrix::row_major(scores, scores.len() / self.samples, self.samples)?;
        let options = TreeOptions { metric, linkage, items: Items::Columns };
        let tree = cluster_tree(
            ctx,
            scores.with_values(Values::AsIs).with_sample_names(self.names)?,
            &options,
        )?;
        let cluster = cut_tree(ctx, &tree, &CutOptions { k, ..CutOptions::default() })?;
        Ok((tree, cluster))
    }

    /// Whether clustering on these z-scores separates survival as well as `observed` did.
    /// `columns` has each subject's sample.
    pub fn matches(
        &self,
        ctx: &Context,
        scores: &[f64],
        columns: &[usize],
        observed: &Subtypes,
    ) -> Result<bool> {
        let group = match self.cluster(ctx, scores) {
            // Other genes may leave a sample without values. Counting that errs on the safe side.
            Err(error) if error.kind() == ErrorKind::InvalidInput => return Ok(true),
            clustered => pick(&clustered?.1, columns),
        };
        if group.iter().all(|&subtype| subtype == group[0]) {
            return Ok(observed.test.statistic == 0.0);
        }
        let options = LogrankOptions { p_method: PMethod::Asymptotic, ..Default::default() };
        Ok(logrank(ctx, self.subjects.view(), &group, &options)?.statistic
            >= tie_floor(observed.test.statistic))
    }

    /// The whole analysis on these z-scores, without the lists of genes.
    pub fn subtypes(&self, ctx: &Context, scores: &[f64], p_method: PMethod) -> Result<Subtypes> {
        let (tree, cluster) = self.cluster(ctx, scores)?;
        let group = pick(&cluster, &self.cohort.columns);
        ensure!(
            group.iter().any(|&subtype| subtype != group[0]),
            "y: only subtype {} has samples with follow-up, so there is nothing to compare",
            group[0]
        );
        let unstratified = Survival { strata: &[], ..self.subjects.view() };
        let curves = kaplan_meier(ctx, unstratified, &group, &KaplanMeierOptions::default())?;
        let options = LogrankOptions { p_method, ..Default::default() };
        let test = logrank(ctx, self.subjects.view(), &group, &options)?;
        let dropped = self.dropped.clone();
        Ok(Subtypes {
            cluster,
            tree,
            curves,
            test,
            genes: Default::default(),
            absent: Default::default(),
            constant: Default::default(),
            dropped,
            p_random: f64::NAN,
            values: self.expression.values(),
        })
    }
}
