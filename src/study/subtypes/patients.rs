//! A cohort with any follow-up, ready to be clustered on any genes.

use super::types::{SubtypeOptions, Subtypes};
use crate::base::counts::Expression;
use crate::base::data::samples::pick;
use crate::base::numeric::simd::or_zero;
use crate::base::resample::driver::tie_floor;
use crate::base::runtime::error::ensure;
use crate::cluster::{
    CutOptions, Items, Linkage, Metric, Tree, TreeOptions, cluster_tree, cut_tree, grouped_tree,
    split,
};
use crate::prepare::standardize_rows;
use crate::rank::Cohort;
use crate::study::signature::{AssignOptions, model_of_clusters};
use crate::survival::kaplan_meier;
use crate::survival::logrank;
use crate::survival::{KaplanMeierOptions, LogrankOptions, PMethod, Survival};
use crate::{Context, Dropped, ErrorKind, Genes, Labels, Matrix, Result, Values};

/// k-means needs no tree, so one is made to draw with only up to this many samples.
const DRAWABLE: usize = 5000;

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
    /// Those with follow-up, if there is any.
    pub followed: Option<Cohort<'a>>,
    pub expression: Expression<'a>,
    x: Matrix<'a>,
    options: &'a SubtypeOptions,
    /// The starts of k-means; none for a tree.
    starts: Option<usize>,
    dropped: Dropped,
}

/// A cohort's clusters.
struct Clusters {
    cluster: Vec<i32>,
    outliers: Vec<usize>,
    tree: Option<Tree>,
}

impl<'a> Patients<'a> {
    pub fn new(
        ctx: &Context,
        x: &Matrix<'a>,
        y: Survival<'a>,
        options: &'a SubtypeOptions,
        starts: usize,
    ) -> Result<Self> {
        x.ensure_not_empty()?;
        let k = options.k;
        let samples = x.columns();
        ensure!(
            (2..=samples).contains(&k),
            "k: is {k}, but must be 2 to {samples}, the number of samples"
        );
        let is_kmeans =
            options.method.is_kmeans(options.metric, options.linkage != Linkage::Complete)?;
        let has_follow_up = !y.time.is_empty() || !y.event.is_empty();
        let (followed, dropped) =
            has_follow_up.then(|| Cohort::new(ctx, x, y.into())).transpose()?.unzip();
        ensure!(
            has_follow_up || options.random_sets == 0,
            "random_sets: are compared by survival, so y is needed"
        );
        Ok(Self {
            followed,
            expression: if is_kmeans {
                Expression::on_log_scale(ctx, *x)?
            } else {
                Expression::new(ctx, *x)?
            },
            x: *x,
            options,
            starts: is_kmeans.then_some(starts),
            dropped: dropped.unwrap_or_default(),
        })
    }

    /// The columns of those with follow-up.
    pub fn columns(&self) -> &[usize] {
        self.followed.as_ref().map_or(&[], |own| &own.columns)
    }

    pub fn follow_up(&self) -> Survival<'_> {
        self.followed.as_ref().and_then(Cohort::survival).map(|own| own.view()).unwrap_or_default()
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

    fn view<'v>(&'v self, scores: &'v [f64]) -> Result<Matrix<'v>> {
        let samples = self.x.columns();
        let scores = Matrix::row_major(scores, scores.len() / samples, samples)?;
        scores.with_values(Values::AsIs).with_sample_names(self.x.column_names())
    }

    fn tree_options(&self) -> TreeOptions {
        TreeOptions {
            metric: self.options.metric,
            linkage: self.options.linkage,
            items: Items::Columns,
        }
    }

    fn cluster(&self, ctx: &Context, scores: &[f64]) -> Result<Clusters> {
        let SubtypeOptions { k, metric, seed, .. } = *self.options;
        if let Some(starts) = self.starts {
            let (cluster, outliers) = split(ctx, self.view(scores)?, metric, k, starts, seed)?;
            return Ok(Clusters { cluster, outliers, tree: None });
        }
        let tree = cluster_tree(ctx, self.view(scores)?, &self.tree_options())?;
        let cluster = cut_tree(ctx, &tree, &CutOptions { k, ..CutOptions::default() })?;
        Ok(Clusters { cluster, outliers: Vec::new(), tree: Some(tree) })
    }

    /// What a chi-square counts for if survival chose the genes. On genes that noise chose, k-means follows
    /// survival closely, but its clusters explain little of their variance. So that share is the weight.
    pub fn weight(&self, scores: &[f64], cluster: &[i32]) -> f64 {
        if self.starts.is_none() {
            return 1.0;
        }
        let (mut between, mut total) = (0.0, 0.0);
        let mut sums = vec![[0.0; 2]; self.options.k];
        for gene in scores.chunks_exact(cluster.len()) {
            for (&z, &own) in gene.iter().zip(cluster).filter(|pair| !pair.0.is_nan()) {
                let [sum, count] = &mut sums[own as usize - 1];
                *sum += z;
                *count += 1.0;
                total += z * z;
            }
            between += sums.iter().map(|[sum, count]| sum * sum / count.max(1.0)).sum::<f64>();
            sums.fill([0.0; 2]);
        }
        between / total
    }

    /// Whether clustering on these z-scores reaches the `observed` chi-square, times its weight if
    /// `is_weighted`. `columns` has each subject's sample.
    pub fn matches(
        &self,
        ctx: &Context,
        scores: &[f64],
        columns: &[usize],
        observed: f64,
        is_weighted: bool,
    ) -> Result<bool> {
        let cluster = match self.cluster(ctx, scores) {
            // Other genes may leave a sample without values. Counting that errs on the safe side.
            Err(error) if error.kind() == ErrorKind::InvalidInput => return Ok(true),
            clustered => clustered?.cluster,
        };
        let group = pick(&cluster, columns);
        if group.iter().all(|&subtype| subtype == group[0]) {
            return Ok(observed == 0.0);
        }
        let weight = if is_weighted { self.weight(scores, &cluster) } else { 1.0 };
        let options = LogrankOptions { p_method: PMethod::Asymptotic, ..Default::default() };
        Ok(weight * logrank(ctx, self.follow_up(), &group, &options)?.statistic
            >= tie_floor(observed))
    }

    /// The whole analysis on the z-scores of these rows.
    pub fn subtypes(
        &self,
        ctx: &Context,
        genes: Vec<usize>,
        scores: Vec<f64>,
        p_method: PMethod,
    ) -> Result<Subtypes> {
        let Clusters { cluster, outliers, tree } = self.cluster(ctx, &scores)?;
        let tree = match tree {
            None if cluster.len() <= DRAWABLE => self.drawn_tree(ctx, scores, &cluster)?,
            tree => {
                drop(scores);
                tree.unwrap_or_default()
            }
        };
        // Outliers shape no mean here either.
        let mut usual = cluster.clone();
        outliers.iter().for_each(|&sample| usual[sample] = crate::MISSING);
        let assigning = AssignOptions { metric: self.options.metric, standardize: true };
        let (usual, rows) = (Labels::new(&usual), Genes::Rows(&genes));
        let mut found = Subtypes {
            model: model_of_clusters(ctx, &self.expression, usual, rows, &assigning)?,
            cluster,
            tree,
            genes,
            outliers,
            dropped: self.dropped.clone(),
            p_random: f64::NAN,
            values: self.expression.values(),
            ..Default::default()
        };
        if self.followed.is_none() {
            let test = &mut found.test;
            [test.statistic, test.p_value, test.log_p, test.p_asymptotic] = [f64::NAN; 4];
            return Ok(found);
        }
        let group = pick(&found.cluster, self.columns());
        ensure!(
            group.iter().any(|&subtype| subtype != group[0]),
            "y: only subtype {} has samples with follow-up, so there is nothing to compare",
            group[0]
        );
        let unstratified = Survival { strata: &[], ..self.follow_up() };
        found.curves = kaplan_meier(ctx, unstratified, &group, &KaplanMeierOptions::default())?;
        let options = LogrankOptions { p_method, ..Default::default() };
        found.test = logrank(ctx, self.follow_up(), &group, &options)?;
        Ok(found)
    }

    /// Missing values count as the mean, as they did for k-means.
    fn drawn_tree(&self, ctx: &Context, mut scores: Vec<f64>, cluster: &[i32]) -> Result<Tree> {
        scores.iter_mut().for_each(|z| *z = or_zero(*z));
        grouped_tree(ctx, self.view(&scores)?, cluster, &self.tree_options())
    }
}
