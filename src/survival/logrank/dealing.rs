//! Dealing one group's labels to the subjects in time order, for many arrangements at once.
//!
//! A subject gets a label with odds e × (labels left)/(others left). With e = 1 that is a plain
//! permutation. Call a subject's score less the mean score of those after it its lead: for the
//! log-rank test it is 1 for an event and 0 for a censoring. Then e = exp(θ × lead) is a Cox model with
//! log hazard ratio θ. By partial summation the labelled subjects' score is the sum of
//! lead × (label - labels left/subjects left), so a censored subject changes only the labels left.

use rand::Rng;

use super::permutation::Exchange;
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::{log2, vectorized};
use crate::{Context, Result};

/// Arrangements that are dealt side by side.
pub(crate) const LANES: usize = 64;
/// Single precision, which is twice as fast, counts this far.
const MOST_SUBJECTS: usize = 1 << 24;

type Values = [f32; LANES];

/// One entry or exit, in time order. Scores are in units of the largest lead.
#[derive(Clone, Copy)]
struct Step {
    /// What each pair of a labelled and another subject at risk adds to the variance just before it…
    pair_variance: f32,
    /// …and how many are at risk.
    at_risk: f32,
    /// The subjects that have no label yet, this one included; 0 if it got its label at an earlier step.
    left: f32,
    lead: f32,
    /// 1 for an entry and -1 for an exit.
    joins: f32,
    subject: u32,
}

pub(crate) struct Dealing {
    steps: Vec<Step>,
    /// For each stratum, its number of steps and of labels.
    strata: Vec<(usize, f32)>,
    /// The labelled subjects' expected score.
    mean: f32,
    /// How many labels must be remembered; none without entry times.
    remembered: usize,
}

/// Arrangements in the making.
#[repr(align(64))]
struct State {
    /// The labels still to be dealt in this stratum.
    needed: Values,
    at_risk: Values,
    score: Values,
    variance: Values,
}

impl Dealing {
    /// `None` for too many subjects.
    pub fn new(ctx: &Context, exchange: &Exchange) -> Result<Option<Self>> {
        let (all, contributions) = (&exchange.subjects, &exchange.contributions);
        if all.len() > MOST_SUBJECTS {
            return Ok(None);
        }
        let has_entries = all.iter().any(|[exit, entry]| exit != entry);
        let each = 1 + usize::from(has_entries);
        let what = "a permutation";
        let score = |subject: usize| {
            all[subject][..each].iter().map(|&at| contributions[at].score).sum::<f64>()
        };
        let mut steps = ctx.reserve(each * all.len(), what)?;
        let mut strata = Vec::new();
        let mut first = 0;
        let mut mean = 0.0;
        for block in &exchange.blocks {
            let subjects = first..first + block.subjects;
            let labels = block.sizes[0] as f64;
            let record = |at: usize| (at / each, &contributions[all[at / each][at % each]]);
            let mut records =
                ctx.collect((each * subjects.start..each * subjects.end).map(record), what)?;
            // Of equal hazard come first the entries, then the events, then the censorings.
            let key = |contribution: &super::weights::Contribution| {
                [contribution.expected.abs(), contribution.sign, -contribution.score]
            };
            records.sort_by(|a, b| {
                key(a.1).partial_cmp(&key(b.1)).unwrap_or(std::cmp::Ordering::Equal)
            });
            let mut left = block.subjects as f64;
            let mut to_come = subjects.clone().map(score).sum::<f64>();
            mean += labels * to_come / left;
            let mut before = [0.0; 2];
            for (subject, contribution) in records {
                let [total, pair] = [
                    contribution.total_variance - before[0],
                    contribution.pair_variance - before[1],
                ];
                before = [contribution.total_variance, contribution.pair_variance];
                let (mut own_left, mut lead) = (0.0, 0.0);
                if !has_entries || contribution.sign < 0.0 {
                    own_left = left;
                    left -= 1.0;
                    to_come -= score(subject);
                    lead = if left > 0.0 { score(subject) - to_come / left } else { 0.0 };
                }
                steps.push(Step {
                    pair_variance: pair as f32,
                    at_risk: if pair > 0.0 { (total / pair) as f32 } else { 0.0 },
                    left: own_left as f32,
                    lead: lead as f32,
                    joins: -contribution.sign as f32,
                    subject: subject as u32,
                });
            }
            strata.push((each * block.subjects, labels as f32));
            first = subjects.end;
        }
        let unit = steps.iter().fold(f32::MIN_POSITIVE, |most, step| step.lead.abs().max(most));
        for step in &mut steps {
            step.lead = if step.lead.abs() > 1e-7 * unit { step.lead / unit } else { 0.0 };
            step.pair_variance = step.pair_variance / unit / unit;
        }
        let mean = mean as f32 / unit;
        let remembered = if has_entries { all.len() } else { 0 };
        Ok(Some(Self { steps, strata, mean, remembered }))
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Each step's odds under a log hazard ratio.
    pub fn odds(&self, ctx: &Context, theta: f32) -> Result<Vec<f32>> {
        let odds = |step: &Step| if step.lead == 0.0 { 1.0 } else { (theta * step.lead).exp() };
        ctx.collect(self.steps.iter().map(odds), "a permutation")
    }

    /// For each log hazard ratio, the root of the chi-square if every subject got its expected contribution
    /// of a label.
    pub fn mean_paths(&self, ctx: &Context, thetas: Values) -> Result<Values> {
        let mut known = (0.0, [1.0; LANES]);
        let state = self.walk(
            ctx,
            #[inline(always)]
            |_, step, needed| {
                if step.lead == 0.0 {
                    return each(|lane| needed[lane] * step.left.recip());
                } else if (step.lead - known.0).abs() > 0.01 {
                    let odds = Lanes(thetas.map(|theta| f64::from(theta * step.lead))).exp();
                    known = (step.lead, each(|lane| odds.0[lane] as f32));
                }
                each(|lane| {
                    let (needed, odds) = (needed[lane], known.1[lane] * needed[lane]);
                    let contribution = odds / (odds + (step.left - needed));
                    let contribution = if contribution < needed { contribution } else { needed };
                    if contribution > needed - step.left + 1.0 {
                        contribution
                    } else {
                        needed - step.left + 1.0
                    }
                })
            },
        )?;
        Ok(each(|lane| state.score[lane].abs() / state.variance[lane].max(1e-30).sqrt()))
    }

    /// For each of a batch of arrangements: its score, its variance, and the logarithm of its plain
    /// over its tilted probability.
    pub fn deal(
        &self,
        ctx: &Context,
        odds: &[f32],
        random: &mut impl Rng,
    ) -> Result<[[f64; 3]; LANES]> {
        let mut weights = [1.0_f32; LANES];
        let mut exponents = [0_i32; LANES];
        let mut tilted = 0;
        let state = self.walk(
            ctx,
            #[inline(always)]
            |at, step, needed| {
                // Points on a random line are independent in pairs, which is all that the error needs.
                let bits = random.next_u64();
                let start = bits as u32;
                let stride = (bits >> 32) as u32;
                let odds = odds[at];
                let uniform = |lane: usize| {
                    (start.wrapping_add(stride.wrapping_mul(lane as u32)) >> 1) as i32 as f32
                };
                // Just short of 2^-31, so that rounding never makes a uniform number 1.
                const UNIT: f32 = (1.0 - 2.0 * f32::EPSILON) / 2_147_483_648.0;
                if odds == 1.0 {
                    return each(|lane| {
                        f32::from(uniform(lane) * (UNIT * step.left) < needed[lane])
                    });
                }
                let ratios = [step.left.recip(), (odds * step.left).recip()];
                let mut labels = [0.0; LANES];
                for lane in 0..LANES {
                    let total = odds * needed[lane] + (step.left - needed[lane]);
                    let is_labelled = uniform(lane) * UNIT * total < odds * needed[lane];
                    labels[lane] = f32::from(is_labelled);
                    weights[lane] *= total * if is_labelled { ratios[1] } else { ratios[0] };
                }
                tilted += 1;
                if tilted % 4 == 0 {
                    for (weight, exponent) in weights.iter_mut().zip(&mut exponents) {
                        *exponent += (weight.to_bits() >> 23) as i32 - 127;
                        *weight =
                            f32::from_bits(weight.to_bits() & ((1 << 23) - 1) | 1_f32.to_bits());
                    }
                }
                labels
            },
        )?;
        Ok(std::array::from_fn(|lane| {
            let log_weight =
                (log2(weights[lane].into()) + f64::from(exponents[lane])) * std::f64::consts::LN_2;
            [state.score[lane].into(), state.variance[lane].into(), log_weight]
        }))
    }

    /// Adds up the score and the variance, with the labels that `label(step number, step, labels left)`
    /// gives each new subject.
    #[inline(always)]
    fn walk(
        &self,
        ctx: &Context,
        mut label: impl FnMut(usize, &Step, &Values) -> Values,
    ) -> Result<State> {
        let mut memory: Vec<Values> = ctx.zeros(self.remembered, "a permutation")?;
        let mut steps = self.steps.iter().enumerate();
        let has_entries = self.remembered > 0;
        vectorized(
            #[inline(always)]
            || {
                let zeros = [0.0; LANES];
                let mut state = State {
                    needed: zeros,
                    at_risk: zeros,
                    score: [self.mean; LANES],
                    variance: zeros,
                };
                for &(count, labels) in &self.strata {
                    state.needed = [labels; LANES];
                    for (at, step) in steps.by_ref().take(count) {
                        ctx.poll_sometimes(at, self.steps.len())?;
                        if step.pair_variance > 0.0 {
                            let labelled = if has_entries { &state.at_risk } else { &state.needed };
                            for (variance, count) in state.variance.iter_mut().zip(labelled) {
                                *variance += count * (step.at_risk - count) * step.pair_variance;
                            }
                        }
                        if step.left > 0.0 {
                            let labels = label(at, step, &state.needed);
                            if step.lead != 0.0 {
                                for ((score, label), needed) in
                                    state.score.iter_mut().zip(labels).zip(state.needed)
                                {
                                    *score += step.lead * (label - needed * step.left.recip());
                                }
                            }
                            state
                                .needed
                                .iter_mut()
                                .zip(&labels)
                                .for_each(|(needed, label)| *needed -= label);
                            if has_entries {
                                memory[step.subject as usize] = labels;
                            }
                        }
                        if has_entries {
                            for (count, label) in
                                state.at_risk.iter_mut().zip(&memory[step.subject as usize])
                            {
                                *count += step.joins * label;
                            }
                        }
                    }
                }
                Ok(state)
            },
        )
    }
}

/// A plain loop, which unlike `array::from_fn` is always inlined into vector code.
#[inline(always)]
fn each(value: impl Fn(usize) -> f32) -> Values {
    let mut values = [0.0; LANES];
    values.iter_mut().enumerate().for_each(|(lane, own)| *own = value(lane));
    values
}
