//! An outcome, its covariates and its strata, matched to the columns of a matrix.

use super::outcome::{Design, Outcome};
use crate::base::data::labels::Levels;
use crate::base::data::pairing::{Named, Side, pair};
use crate::base::data::samples::{Classes, Pairing, pick};
use crate::base::resample::splits::{Splits, joined};
use crate::base::runtime::error::{ensure, invalid};
use crate::survival::{Subjects, complete_rows};
use crate::{Context, Dropped, Labels, MISSING, Matrix, Names, Result, Scheme};

/// The samples in an analysis. Everything here has an entry for each.
#[derive(Clone)]
pub(crate) struct Cohort<'a> {
    /// The matrix column of each sample, ascending; a bootstrap repeats some.
    pub columns: Vec<usize>,
    pub response: Response<'a>,
    /// The codes of the blocks; empty for none.
    pub strata: Vec<i32>,
    /// The codes of the patients; empty if each sample is its own.
    pub patients: Vec<i32>,
    /// Sample after sample.
    covariates: Vec<f64>,
    covariate_names: Names<'a>,
}

#[derive(Clone)]
pub(crate) enum Response<'a> {
    Classes { codes: Vec<i32>, names: Names<'a>, ordered: bool },
    Trend(Vec<f64>),
    Survival(Subjects),
}

impl<'a> Cohort<'a> {
    pub fn new(ctx: &Context, x: &Matrix, outcome: Outcome<'a>) -> Result<(Self, Dropped)> {
        x.ensure_not_empty()?;
        let Design { classes, ordered, trend, survival, covariates, strata, patient } =
            outcome.design();
        let is_survival = !survival.time.is_empty() || !survival.event.is_empty();
        let given = [!classes.codes.is_empty(), !trend.values.is_empty(), is_survival];
        let (len, names) = match given {
            [_, false, false] => (classes.codes.len(), classes.samples),
            [false, true, false] => (trend.values.len(), trend.samples),
            [false, false, true] => (survival.checked_len()?, survival.samples),
            _ => return Err(invalid!("y: has more than one of classes, a trend and survival")),
        };
        ensure!(
            survival.strata.is_empty() || strata.codes.is_empty(),
            "strata: are given twice, by themselves and with the follow-up"
        );
        // An outcome without names stands in the order of the matrix, and so has its names.
        let own = match names.is_empty() && x.columns() == len {
            true => Side::new("x", x.column_names(), len),
            false => Side::new("y", names, len),
        };
        let partners = |argument, names, len| match len {
            0 => Ok(Vec::new()),
            _ => pair(ctx, Named::Sample, own, Side::new(argument, names, len)),
        };
        let measured = if covariates.rows() == 0 { 0 } else { covariates.columns() };
        ensure!(measured > 0 || covariates.rows() == 0, "covariates: has values for no sample");
        ensure!(
            [0, len].contains(&own.names.len()),
            "y: has {len} entries but {} sample names",
            names.len()
        );
        let is_measured = complete_rows(ctx, &covariates, measured)?;
        let covariates_of = partners("covariates", covariates.column_names(), measured)?;
        let strata_of = partners("strata", strata.samples, strata.codes.len())?;
        let patient_of = partners("patient", patient.samples, patient.codes.len())?;

        let is_complete = |entry: usize| {
            let has_code = |partners: &[Option<usize>], labels: Labels| {
                partners
                    .get(entry)
                    .is_none_or(|at| at.is_some_and(|at| labels.codes[at] != MISSING))
            };
            covariates_of.get(entry).is_none_or(|at| at.is_some_and(|at| is_measured[at]))
                && has_code(&strata_of, strata)
                && has_code(&patient_of, patient)
                && classes.codes.get(entry) != Some(&MISSING)
                && trend.values.get(entry).is_none_or(|value| !value.is_nan())
                && (!is_survival || survival.is_complete(entry))
        };
        let Pairing { columns, entries, dropped } = Pairing::new(ctx, x, names, len, is_complete)?;
        let found = |partners| pick(partners, &entries).into_iter().flatten().collect::<Vec<_>>();
        let strata = match survival.strata {
            [_, ..] if is_survival => pick(survival.strata, &entries),
            _ => pick(strata.codes, &found(&strata_of)),
        };
        let response = if is_survival {
            entries.iter().try_for_each(|&entry| survival.check_row(ctx, entry))?;
            Response::Survival(survival.subset(&entries).within(&strata))
        } else if given[1] {
            if let Some(&at) = entries.iter().find(|&&at| trend.values[at].abs() > 1e150) {
                let sample = ctx.describe("sample", names, at);
                return Err(invalid!("y: is {} for {sample}", trend.values[at]));
            }
            Response::Trend(pick(trend.values, &entries))
        } else {
            Response::Classes {
                codes: pick(classes.codes, &entries),
                names: classes.names,
                ordered,
            }
        };
        let mut values = ctx.zeros(covariates.rows() * columns.len(), "the covariates")?;
        if measured > 0 {
            let samples = found(&covariates_of);
            covariates.transpose().copy_rows(&samples, 0..covariates.rows(), &mut values);
        }
        let covariate_names = covariates.row_names();
        let patients = pick(patient.codes, &found(&patient_of));
        Ok((
            Self { columns, response, strata, patients, covariates: values, covariate_names },
            dropped,
        ))
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// The cohort of a resample, given as positions in this one.
    pub fn subset(&self, samples: &[usize]) -> Self {
        let terms = self.covariates.len() / self.len();
        let covariates = samples.iter().flat_map(|at| &self.covariates[at * terms..][..terms]);
        Self {
            columns: pick(&self.columns, samples),
            response: match &self.response {
                &Response::Classes { ref codes, names, ordered } => {
                    Response::Classes { codes: pick(codes, samples), names, ordered }
                }
                Response::Trend(values) => Response::Trend(pick(values, samples)),
                Response::Survival(subjects) => Response::Survival(subjects.view().subset(samples)),
            },
            strata: pick(&self.strata, samples),
            patients: pick(&self.patients, samples),
            covariates: covariates.copied().collect(),
            covariate_names: self.covariate_names,
        }
    }

    /// The same samples, each with the outcome and covariates of the one at its entry of `donors`.
    pub fn rearranged(&self, donors: &[usize]) -> Self {
        Self { columns: self.columns.clone(), ..self.subset(donors) }
    }

    /// The same samples, as the columns of a matrix that has only them.
    pub fn renumbered(&self) -> Self {
        Self { columns: (0..self.len()).collect(), ..self.clone() }
    }

    /// A covariate in each row, and a sample in each column.
    pub fn covariates(&self) -> Matrix<'_> {
        let terms = self.covariates.len() / self.len().max(1);
        Matrix::column_major(&self.covariates, terms, self.len())
            .and_then(|covariates| covariates.with_gene_names(self.covariate_names))
            .unwrap_or_default()
    }

    pub fn is_adjusted(&self) -> bool {
        !self.covariates.is_empty() || !self.strata.is_empty()
    }

    pub fn survival(&self) -> Option<&Subjects> {
        if let Response::Survival(subjects) = &self.response { Some(subjects) } else { None }
    }

    /// The class codes; empty for other outcomes.
    pub fn labels(&self) -> Labels<'_> {
        match &self.response {
            Response::Classes { codes, names, .. } => {
                Labels { names: *names, ..Labels::new(codes) }
            }
            _ => Labels::default(),
        }
    }

    /// The codes that occur, ascending; empty for other outcomes.
    pub fn class_codes(&self, ctx: &Context) -> Result<Vec<i32>> {
        match self.labels().codes {
            [] => Ok(Vec::new()),
            codes => Ok(Levels::new(ctx, codes)?.codes),
        }
    }

    /// Each sample's place along a trend: its own value, or the rank of its stage among over two.
    pub fn trend(&self, ctx: &Context) -> Result<Option<Vec<f64>>> {
        Ok(match &self.response {
            Response::Trend(values) => Some(values.clone()),
            Response::Classes { codes, ordered: true, .. } => {
                let levels = Levels::new(ctx, codes)?;
                (levels.codes.len() > 2)
                    .then(|| codes.iter().map(|&code| levels.of(code) as f64).collect())
            }
            _ => None,
        })
    }

    /// The positions in each block; all of them if there are no strata.
    pub fn blocks(&self, ctx: &Context) -> Result<Vec<Vec<usize>>> {
        if self.strata.is_empty() {
            return Ok(vec![ctx.collect(0..self.len(), "the samples")?]);
        }
        // What the strata are called must not decide the order of sums or of draws.
        let mut blocks = Levels::new(ctx, &self.strata)?.members(&self.strata);
        blocks.sort_unstable();
        Ok(blocks)
    }

    /// Resamples that keep the proportions of the classes, of events, or of a trend's quarters.
    /// Many small blocks, such as donors, stay whole; half a pair would tell nothing. So do patients.
    pub fn splits(
        &self,
        ctx: &Context,
        scheme: Scheme,
        times: usize,
        fraction: f64,
        seed: u64,
    ) -> Result<Splits> {
        let kinds = match &self.response {
            Response::Classes { codes, .. } => codes.clone(),
            Response::Survival(subjects) => subjects.view().event.to_vec(),
            Response::Trend(values) => {
                let mut ascending = values.clone();
                ascending.sort_unstable_by(f64::total_cmp);
                let parts = (values.len() / 8).clamp(1, 4);
                let part =
                    |value: &f64| parts * ascending.partition_point(|v| v < value) / values.len();
                values.iter().map(|value| part(value) as i32).collect()
            }
        };
        let mut units = self.blocks(ctx)?;
        let least = if scheme == Scheme::Folds { times } else { 3 };
        if self.survival().is_some()
            || units.len() < least.max(2)
            || units.len().pow(2) < self.len()
        {
            units = ctx.collect((0..self.len()).map(|sample| vec![sample]), "the samples")?;
        }
        if !self.patients.is_empty() {
            let patients = Levels::new(ctx, &self.patients)?.members(&self.patients);
            units = joined(self.len(), units.iter().chain(&patients));
            ensure!(
                units.len() >= least,
                "patient: the samples are of {} patients, but {least} are needed",
                units.len()
            );
        }
        Splits::new(units, &kinds, scheme, times, fraction, seed)
    }

    pub fn classes(&self, ctx: &Context, method: impl std::fmt::Display) -> Result<Classes> {
        let others = match self.response {
            Response::Classes { .. } => None,
            Response::Trend(_) => {
                Some("for a continuous outcome there are \"moderated\" and \"t\"")
            }
            Response::Survival(_) => {
                Some("for survival there are \"cox\", \"logrank\" and \"cutpoint\"")
            }
        };
        if let Some(others) = others {
            return Err(invalid!("method: \"{method}\" needs classes; {others}"));
        }
        let classes = Classes::group(ctx, self.labels().codes, &self.columns)?;
        classes.ensure_several(ctx, self.labels())?;
        ensure!(
            classes.codes.len() < self.len(),
            "y: every sample is in a class of its own, so there is no spread within classes"
        );
        Ok(classes)
    }

    /// The columns of exactly two classes, each with at least `least` samples.
    pub fn two_classes(
        &self,
        ctx: &Context,
        method: impl std::fmt::Display,
        least: usize,
    ) -> Result<Vec<Vec<usize>>> {
        let classes = self.classes(ctx, &method)?;
        let count = classes.codes.len();
        ensure!(
            count == 2,
            "y: has {count} classes, but \"{method}\" compares two; \"moderated\" and \"f\" take more"
        );
        for (&code, size) in classes.codes.iter().zip(classes.sizes()) {
            ensure!(
                size >= least,
                "y: class {} has {size} sample, but \"{method}\" needs {least} in each",
                self.labels().describe(ctx, code)
            );
        }
        Ok(classes.columns)
    }
}
