//! A Cox model for each of many genes, beside the same covariates, several genes at a time.

use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::or_zero;
use crate::survival::cox::covariates::{scale, scaled};
use crate::survival::cox::fit::{TOLERANCE, search};
use crate::survival::cox::likelihood::{Derivatives, Models, Ties};
use crate::survival::cox::newton::{Search, TermStatus, maximize};
use crate::survival::risk_sets::steps::RiskSets;
use crate::{Context, Matrix, Result};

const LANES: usize = 8;
/// One more step of Newton's method follows, which squares the error, and no variance is needed.
const SCREEN_TOLERANCE: f64 = 1e-6;

pub(crate) struct CoxScreen<'a> {
    risk_sets: &'a RiskSets,
    ties: Ties,
    covariates: Vec<Lanes<1>>,
    /// The fit of the covariates alone, from which each gene's search starts.
    baseline: Search,
}

/// What adding one gene to the model gives.
pub(crate) struct GeneFit {
    pub likelihood_ratio: f64,
    pub log_hazard_ratio: f64,
    /// `None` for a gene without any spread.
    pub status: Option<TermStatus>,
}

/// One thread's working memory.
pub(crate) struct CoxWorkspace {
    x: Vec<Lanes<LANES>>,
    present: Vec<Lanes<LANES>>,
    found: Derivatives<LANES>,
}

impl<'a> CoxScreen<'a> {
    /// `subjects` has the covariates' column for each position of the risk sets.
    pub fn new(
        ctx: &Context,
        risk_sets: &'a RiskSets,
        covariates: &Matrix,
        subjects: impl ExactSizeIterator<Item = usize> + Clone,
        ties: Ties,
    ) -> Result<Self> {
        let terms = covariates.rows();
        let (x, _) = scaled(ctx, covariates, subjects)?;
        let mut baseline = Search::from_zero(terms);
        if terms > 0 {
            let present = vec![Lanes::ONE; risk_sets.rows.len()];
            let models = Models { risk_sets, ties, terms, x: &x, present: &present };
            baseline = search(ctx, &models, baseline, &mut Derivatives::new(ctx, &models)?)?;
        }
        Ok(Self { risk_sets, ties, covariates: x, baseline })
    }

    pub fn workspace(&self, ctx: &Context) -> Result<CoxWorkspace> {
        let (subjects, shared) = (self.risk_sets.rows.len(), self.baseline.beta.len());
        let mut x = ctx.zeros(subjects * (shared + 1), "the covariates")?;
        for (at, value) in self.covariates.iter().enumerate() {
            x[at + at / shared] = Lanes::splat(value.0[0]);
        }
        let present = ctx.zeros(subjects, "the covariates")?;
        let found = Derivatives::new(ctx, &self.models(&x, &present))?;
        Ok(CoxWorkspace { x, present, found })
    }

    fn models<'m>(
        &'m self,
        x: &'m [Lanes<LANES>],
        present: &'m [Lanes<LANES>],
    ) -> Models<'m, LANES> {
        Models {
            risk_sets: self.risk_sets,
            ties: self.ties,
            terms: self.baseline.beta.len() + 1,
            x,
            present,
        }
    }

    /// Fits each gene of `genes`, whose values are in the order of the risk sets and get overwritten.
    pub fn fit(
        &self,
        ctx: &Context,
        workspace: &mut CoxWorkspace,
        genes: &mut [f64],
    ) -> Result<Vec<GeneFit>> {
        let CoxWorkspace { x, present, found } = workspace;
        let subjects = present.len();
        let last = self.baseline.beta.len();
        let mut fits = Vec::new();
        for batch in genes.chunks_mut(LANES * subjects) {
            let spreads: Vec<f64> = batch.chunks_exact_mut(subjects).map(scale).collect();
            for (lane, values) in batch.chunks_exact(subjects).enumerate() {
                for ((x, present), &value) in
                    x.chunks_exact_mut(last + 1).zip(&mut *present).zip(values)
                {
                    x[last].0[lane] = or_zero(value);
                    present.0[lane] = f64::from(!value.is_nan());
                }
            }
            let models = self.models(x, present);
            let mut searches = vec![with_gene(&self.baseline, TermStatus::Ok); spreads.len()];
            if last > 0 && batch.iter().any(|value| value.is_nan()) {
                // The likelihood ratio needs both models on the same subjects.
                searches.fill(with_gene(&self.baseline, TermStatus::Collinear));
                maximize(ctx, &models, &mut searches, TOLERANCE, found)?;
                searches.iter_mut().for_each(|search| {
                    search.beta.pop();
                    search.status.pop();
                    *search = with_gene(search, TermStatus::Ok);
                });
            }
            maximize(ctx, &models, &mut searches, SCREEN_TOLERANCE, found)?;
            fits.extend(searches.iter().zip(spreads).map(|(search, spread)| GeneFit {
                likelihood_ratio: (2.0 * (search.loglik - search.initial_loglik)).max(0.0),
                log_hazard_ratio: search.beta[last] / spread,
                status: (spread > 0.0).then_some(search.status[last]),
            }));
        }
        Ok(fits)
    }
}

/// A search from where `baseline` ended, with the gene as one more term.
fn with_gene(baseline: &Search, status: TermStatus) -> Search {
    Search::new([&baseline.beta[..], &[0.0]].concat(), [&baseline.status[..], &[status]].concat())
}
