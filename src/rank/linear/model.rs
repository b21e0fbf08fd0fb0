//! A design as orthonormal terms.
//!
//! Blocks get no terms: centring within them is the same as fitting a mean for each, at a cost that
//! does not grow with their number.

use std::ops::Range;

use nalgebra::DMatrix;

use crate::base::data::labels::Levels;
use crate::base::data::samples::pick;
use crate::base::numeric::simd::{dot, max_by};
use crate::base::numeric::standardize::{center, project_out};
use crate::base::runtime::error::{ensure, invalid};
use crate::classify::positions;
use crate::rank::cohort::Cohort;
use crate::{Context, Result};

/// A term of which earlier ones leave less than this share is redundant.
const LEAST_REMAINDER: f64 = 1e-7;
const MOST_CLASSES: usize = 1000;

#[derive(Clone, Default)]
pub(in crate::rank) struct LinearModel {
    /// The cohort's positions, block after block. The terms have the samples in this order.
    pub samples: Vec<usize>,
    pub columns: Vec<usize>,
    pub blocks: Vec<Range<usize>>,
    /// Centred within blocks and orthonormal: those of the covariates, then those of the outcome.
    pub terms: Vec<Vec<f64>>,
    /// How many belong to the covariates.
    pub nuisance: usize,
    /// R, with which the outcome's terms give back its own columns, row after row; and its inverse,
    /// which turns their coefficients into a slope, or into each class's difference from the first.
    pub loadings: Vec<Vec<f64>>,
    pub effects: Vec<Vec<f64>>,
    /// The largest leverage in the outcome's terms over their mean, before any covariate; for two
    /// classes, the ratio of their sizes.
    pub imbalance: f64,
}

impl LinearModel {
    /// The model of a `trend` or, without one, of each class against the first.
    pub fn new(ctx: &Context, cohort: &Cohort, trend: Option<Vec<f64>>) -> Result<Self> {
        Self::build(ctx, cohort, trend, false)
    }

    /// The same with other terms for the classes: each, from the smallest on, against the larger ones.
    pub fn smallest_first(ctx: &Context, cohort: &Cohort, trend: Option<Vec<f64>>) -> Result<Self> {
        Self::build(ctx, cohort, trend, true)
    }

    fn build(
        ctx: &Context,
        cohort: &Cohort,
        trend: Option<Vec<f64>>,
        by_size: bool,
    ) -> Result<Self> {
        let members = cohort.blocks(ctx)?;
        let samples = members.concat();
        let tested = match trend {
            Some(values) => vec![pick(&values, &samples)],
            None => class_indicators(ctx, &pick(cohort.labels().codes, &samples), by_size)?,
        };
        let columns = pick(&cohort.columns, &samples);
        let blocks = positions(&members);
        let mut model = Self { samples, columns, blocks, ..Self::default() };
        ensure!(
            tested[0].iter().any(|&value| value != tested[0][0]),
            "y: is the same for every sample"
        );
        ensure!(
            model.add_all(ctx, &tested)?,
            Confounded,
            "strata: are confounded with the outcome, which must vary within them"
        );
        let largest = (0..model.samples.len()).map(|at| model.leverage(0, at)).fold(0.0, f64::max);
        model.imbalance = largest * model.samples.len() as f64 / tested.len() as f64;
        model.terms.clear();
        let covariates = cohort.covariates();
        let mut sources = Vec::new();
        for covariate in 0..covariates.rows() {
            let values = model.samples.iter().map(|&at| covariates.get(covariate, at)).collect();
            sources.extend(model.add(ctx, values)?.then_some(covariate));
        }
        model.nuisance = model.terms.len();
        for term in &tested {
            if !model.add(ctx, term.clone())? {
                let culprit = sources[model.first_confounder(ctx, &tested)?];
                return Err(invalid!(
                    Confounded,
                    "covariates: {} is confounded with the outcome, alone or with what comes before \
                     it, so their effects cannot be told apart",
                    ctx.describe("covariate", covariates.row_names(), culprit)
                ));
            }
        }
        let along = |term: &Vec<f64>| {
            let centred = tested.iter().cloned().map(|mut own| {
                center(&mut own);
                dot(term, &own)
            });
            centred.collect()
        };
        model.loadings = model.terms[model.nuisance..].iter().map(along).collect();
        model.effects = upper_inverse(&model.loadings);
        ensure!(
            model.columns.len() > model.blocks.len() + model.terms.len(),
            "y: with its covariates and strata it fits the {} samples exactly, so there is no spread left",
            model.columns.len()
        );
        Ok(model)
    }

    /// Adds what is new in a term, and tells whether anything was.
    fn add(&mut self, ctx: &Context, mut term: Vec<f64>) -> Result<bool> {
        ctx.poll(0.0)?;
        center(&mut term);
        let scale = max_by(&term, f64::abs);
        term.iter_mut().for_each(|value| *value /= scale);
        let before = dot(&term, &term).sqrt();
        // The second round takes out what rounding left of the first.
        for _ in 0..2 {
            self.blocks.iter().for_each(|block| center(&mut term[block.clone()]));
            project_out(&self.terms, &mut term);
        }
        let length = dot(&term, &term).sqrt();
        let is_new = length > LEAST_REMAINDER * before;
        if is_new {
            self.terms.push(term.iter().map(|value| value / length).collect());
        }
        Ok(is_new)
    }

    /// Adds these terms, and tells whether every one was new.
    fn add_all(&mut self, ctx: &Context, tested: &[Vec<f64>]) -> Result<bool> {
        let known = self.terms.len();
        tested.iter().try_for_each(|term| self.add(ctx, term.clone()).map(drop))?;
        Ok(self.terms.len() == known + tested.len())
    }

    /// The first term of the covariates with which the outcome can no longer be tested.
    fn first_confounder(mut self, ctx: &Context, tested: &[Vec<f64>]) -> Result<usize> {
        for count in (1..self.nuisance).rev() {
            self.terms.truncate(count);
            if self.add_all(ctx, tested)? {
                return Ok(count);
            }
        }
        Ok(0)
    }

    pub fn tested(&self) -> usize {
        self.terms.len() - self.nuisance
    }

    /// Each sample's leverage in the terms from this one on.
    fn leverage(&self, first: usize, sample: usize) -> f64 {
        self.terms[first..].iter().map(|term| term[sample].powi(2)).sum()
    }

    pub fn leverages(&self) -> impl Iterator<Item = f64> {
        self.blocks.iter().flat_map(move |block| {
            block.clone().map(move |sample| 1.0 / block.len() as f64 + self.leverage(0, sample))
        })
    }

    /// One over the largest leverage, which for plain classes is the size of the smallest.
    pub fn least_group(&self) -> f64 {
        self.leverages().fold(0.0, f64::max).recip()
    }

    /// Whether part of the test rests on one sample alone, as with a class of one.
    pub fn singles_out_a_sample(&self) -> bool {
        self.leverages()
            .enumerate()
            .any(|(sample, leverage)| leverage > 0.9 && self.leverage(self.nuisance, sample) > 0.1)
    }
}

/// The inverse of the upper triangle of a matrix.
fn upper_inverse(rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let size = rows.len();
    let triangle = DMatrix::from_fn(size, size, |row, column| rows[row][column]);
    let inverse = triangle.solve_upper_triangular_unchecked(&DMatrix::identity(size, size));
    inverse.row_iter().map(|row| row.iter().copied().collect()).collect()
}

/// A term for each class but the first or, `by_size`, for each but the largest.
fn class_indicators(ctx: &Context, codes: &[i32], by_size: bool) -> Result<Vec<Vec<f64>>> {
    let levels = Levels::new(ctx, codes)?;
    let mut classes = levels.codes.clone();
    if by_size {
        let members = levels.members(codes);
        classes.sort_by_key(|&code| members[levels.of(code)].len());
        classes.rotate_right(1);
    }
    ensure!(
        classes.len() <= MOST_CLASSES,
        "y: has {} classes, but a linear model takes at most {MOST_CLASSES}",
        classes.len()
    );
    let indicator =
        |class: &i32| ctx.collect(codes.iter().map(|code| f64::from(code == class)), "the classes");
    classes[usize::from(classes.len() > 1)..].iter().map(indicator).collect()
}
