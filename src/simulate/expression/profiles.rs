//! The Boolean layer: which profiles hold in a sample, and making the right one hold.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::model::{ExpressionModel, Role};
use crate::base::numeric::tails::{normal_quantile, normal_upper};
use crate::base::resample::random::Stream;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, MISSING, Matrix, Result};

/// What a model says of some samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// The class whose profile alone holds; missing if both do, or neither.
    pub label: Vec<i32>,
    /// 1 where the first class's profile holds, else 0.
    pub first: Vec<i32>,
    /// 1 where the second class's profile holds, else 0.
    pub second: Vec<i32>,
    /// 1 for each active signature, else 0; sample after sample.
    pub active: Vec<i32>,
}

/// Evaluates a model's signatures and profiles on any samples of its genes.
///
/// Only the relevant genes are read, and none of their values may be missing.
pub fn evaluate_profiles(ctx: &Context, model: &ExpressionModel, x: Matrix) -> Result<Evaluation> {
    begin!(ctx);
    let profiles = Profiles::new(ctx, model)?;
    let genes = model.genes;
    let samples = x.columns();
    ensure!(x.rows() == genes, "x: has {} genes, but the model has {genes}", x.rows());
    let signatures = profiles.members.len();
    let what = "the evaluation";
    let mut active: Vec<i32> = ctx.zeros(signatures.saturating_mul(samples), what)?;
    let work = 4 * model.relevant.len() * samples;
    ctx.for_each(work, active.chunks_mut(signatures).enumerate(), |ctx, (sample, active)| {
        x.transpose().ensure_complete(ctx, sample, model.relevant.iter().copied())?;
        let found = profiles.active(|gene| x.get(gene, sample));
        active.iter_mut().zip(found).for_each(|(active, found)| *active = found.into());
        Ok(())
    })?;
    let holds = |class: usize| {
        let holds = |active: &[i32]| profiles.holds(class, |signature| active[signature] == 1);
        ctx.collect(active.chunks(signatures).map(|active| i32::from(holds(active))), what)
    };
    let (first, second) = (holds(0)?, holds(1)?);
    let class = first.iter().zip(&second).map(|(&first, &second)| match first == second {
        true => MISSING,
        false => model.classes[second as usize],
    });
    Ok(Evaluation { label: ctx.collect(class, what)?, first, second, active })
}

/// A checked model's signatures.
pub(super) struct Profiles<'a> {
    model: &'a ExpressionModel,
    /// Each signature's positions among the relevant genes.
    members: Vec<Vec<usize>>,
}

impl<'a> Profiles<'a> {
    pub fn new(ctx: &Context, model: &'a ExpressionModel) -> Result<Self> {
        model.validate()?;
        let mut members = ctx.collect(model.least_modulated.iter().map(|_| vec![]), "the model")?;
        model.signature.iter().enumerate().for_each(|(gene, &own)| members[own].push(gene));
        ensure!(
            members.iter().zip(&model.least_modulated).all(|(own, q)| (1..=own.len()).contains(q)),
            "model: a signature must need at least one of its genes, and no more than it has"
        );
        let profiles = Self { model, members };
        for (class, name) in ["first", "second"].into_iter().enumerate() {
            let needed = profiles.needed(class, |signature| profiles.role(1 - class, signature));
            ensure!(
                profiles.holds(class, |signature| needed[signature]),
                "active: the {name} profile needs more active signatures than it has"
            );
            ensure!(
                !profiles.holds(1 - class, |signature| needed[signature]),
                "shared: whenever the {name} profile holds, so does the other; \
                 share fewer signatures, or make one that is not shared mandatory"
            );
        }
        Ok(profiles)
    }

    fn role(&self, class: usize, signature: usize) -> Role {
        [&self.model.first_profile, &self.model.second_profile][class][signature]
    }

    fn is_modulated(&self, position: usize, value: f64) -> bool {
        (value - self.model.threshold[position]) * f64::from(self.model.direction[position]) > 0.0
    }

    /// Whether each signature is active in a sample.
    fn active(&self, value: impl Fn(usize) -> f64) -> Vec<bool> {
        let model = self.model;
        let mut counts = vec![0; self.members.len()];
        for (at, (&gene, &own)) in model.relevant.iter().zip(&model.signature).enumerate() {
            counts[own] += usize::from(self.is_modulated(at, value(gene)));
        }
        counts.iter().zip(&model.least_modulated).map(|(count, least)| count >= least).collect()
    }

    fn holds(&self, class: usize, is_active: impl Fn(usize) -> bool) -> bool {
        let mut count = 0;
        for signature in 0..self.members.len() {
            match (self.role(class, signature), is_active(signature)) {
                (Role::Mandatory, false) => return false,
                (Role::Absent, _) | (_, false) => {}
                _ => count += 1,
            }
        }
        count >= self.model.least_active[class]
    }

    /// A smallest set of signatures that makes a profile hold, of the optional ones those of least cost.
    fn needed<K: Ord>(&self, class: usize, mut cost: impl FnMut(usize) -> K) -> Vec<bool> {
        let has = |role| (0..self.members.len()).map(move |own| self.role(class, own) == role);
        let mut needed: Vec<bool> = has(Role::Mandatory).collect();
        let mandatory = needed.iter().filter(|&&is| is).count();
        let optional = has(Role::Optional).enumerate().filter(|&(_, is)| is);
        let mut optional: Vec<(K, usize)> = optional.map(|(own, _)| (cost(own), own)).collect();
        let lacking = self.model.least_active[class].saturating_sub(mandatory);
        if lacking < optional.len() {
            optional.select_nth_unstable(lacking);
        }
        optional.iter().take(lacking).for_each(|&(_, own)| needed[own] = true);
        needed
    }

    /// Makes the profile of this class hold in a sample, and the other fail.
    pub fn impose(&self, class: usize, sample: &mut [f64], random: &mut Stream) {
        let other = 1 - class;
        let signatures = 0..self.members.len();
        let was = self.active(|gene| sample[gene]);
        let mut needed = self.needed(class, |own| (!was[own], random.random::<u32>()));
        if self.holds(other, |own| needed[own]) {
            needed = self.needed(class, |own| (self.role(other, own), random.random::<u32>()));
        }
        let mut active: Vec<bool> = signatures.clone().map(|own| was[own] || needed[own]).collect();
        if self.holds(other, |own| active[own]) {
            let mut spare: Vec<usize> = signatures.clone().filter(|&own| !needed[own]).collect();
            spare.shuffle(random);
            spare.sort_by_key(|&own| self.role(other, own));
            let counts =
                |own: usize, active: &[bool]| active[own] && self.role(other, own) != Role::Absent;
            let mut count = signatures.clone().filter(|&own| counts(own, &active)).count();
            for own in spare.into_iter().rev() {
                count -= usize::from(counts(own, &active));
                active[own] = false;
                if self.role(other, own) == Role::Mandatory
                    || count < self.model.least_active[other]
                {
                    break;
                }
            }
        }
        for own in signatures.filter(|&own| active[own] != was[own]) {
            self.switch(own, active[own], class, sample, random);
        }
    }

    /// Moves genes taken at random across their thresholds, until a signature is as wanted.
    fn switch(&self, own: usize, on: bool, class: usize, sample: &mut [f64], random: &mut Stream) {
        let model = self.model;
        let mut movable = self.members[own].clone();
        movable.retain(|&at| self.is_modulated(at, sample[model.relevant[at]]) != on);
        let size = self.members[own].len();
        let least = model.least_modulated[own];
        let staying = match on {
            true => (least..size).filter(|_| !random.random_bool(model.excess)).count(),
            false => least - 1,
        };
        let moving = movable.len() - staying;
        for &at in &*movable.partial_shuffle(random, moving).0 {
            let curve = model.relevant_curve(at, class);
            let threshold = model.threshold[at];
            let side = f64::from(model.direction[at]) * if on { 1.0 } else { -1.0 };
            let beyond = normal_upper(side * curve.crossing(threshold)).p;
            let value = curve.at(-side * normal_quantile(beyond * (1.0 - random.random::<f64>())));
            // A curve may be flat, or never reach the threshold.
            sample[model.relevant[at]] = match self.is_modulated(at, value) == on {
                true => value,
                false => libm::nextafter(threshold, side * f64::INFINITY),
            };
        }
    }
}
