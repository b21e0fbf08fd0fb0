//! Judging predicted classes.

use super::tables::{PredictionMeasure, Tables, column};
use crate::base::data::labels::Levels;
use crate::base::runtime::error::{ensure, invalid};
use crate::measure::{Interval, Ordered, spread_within};
use crate::study::model::{Prediction, SignatureModel};
use crate::{Context, Labels, Result};

/// The samples' true classes.
pub(super) struct Truth {
    /// The signature's codes.
    codes: Vec<i32>,
    /// The places, among those, of the classes that occur, ascending.
    pub present: Vec<usize>,
    /// Each sample's place among those that occur.
    pub class: Vec<usize>,
}

impl Truth {
    /// Matches classes by name if both sides have names, and else by code.
    pub fn new(ctx: &Context, model: &SignatureModel, y: Labels) -> Result<Self> {
        let codes = model.class_codes().to_vec();
        let levels = Levels::new(ctx, y.codes)?;
        let (mut known, mut given) = (model.class_names.clone(), y.names_of(ctx, &levels.codes));
        if known.is_empty() || given.is_empty() {
            [known, given] =
                [&codes, &levels.codes].map(|own| own.iter().map(i32::to_string).collect());
        }
        let place = |name: &String| {
            known.iter().position(|known| known == name).ok_or_else(|| {
                invalid!(
                    "y: has the class \"{name}\", but the signature's are {}",
                    known.join(", ")
                )
            })
        };
        let places = given.iter().map(place).collect::<Result<Vec<_>>>()?;
        let mut present = places.clone();
        present.sort_unstable();
        present.dedup();
        ensure!(present.len() > 1, "y: has only one class, so there is nothing to tell apart");
        let class = |&code: &i32| present.partition_point(|&at| at < places[levels.of(code)]);
        Ok(Self { class: ctx.collect(y.codes.iter().map(class), "the samples")?, codes, present })
    }

    /// Fills the tables. `samples` are the columns that have a class.
    pub fn judge(
        &self,
        ctx: &Context,
        prediction: &Prediction,
        samples: &[usize],
        (z, groups): (f64, usize),
    ) -> Result<Tables> {
        let Self { codes, present, class } = self;
        let mut tables = Tables::default();
        let is_in = |sample: usize, place: usize| present[class[sample]] == place;
        let chances = |place| column(ctx, &prediction.probability, [place, codes.len()], samples);
        let has_chances = !prediction.probability.is_empty();
        let shown = if codes.len() == 2 { &present[1..] } else { present };

        if codes.len() == 2 || has_chances {
            let mut parts = ctx.zeros(samples.len(), "the samples")?;
            let mut sum = 0.0;
            for &place in shown {
                ctx.poll(0.0)?;
                // Probabilities can round to 1, and so tie where the scores do not.
                let scores = match codes.len() {
                    2 => column(ctx, &prediction.score, [0, 1], samples)?,
                    _ => chances(place)?,
                };
                let ordered = Ordered::new(ctx, scores.into_iter())?;
                let weigh = |sample| [false, true].map(|is| f64::from(is_in(sample, place) == is));
                sum += ordered.auc_with_parts(weigh, &mut parts);
                tables.roc.add(ctx, (f64::NAN, codes[place]), &ordered.roc(ctx, weigh)?)?;
            }
            let count = shown.len() as f64;
            let error = spread_within(&parts, |sample| class[sample], present.len()) / count;
            tables.metrics.push(
                PredictionMeasure::Auc,
                f64::NAN,
                Interval::around(sum / count, z * error),
            );
        }

        if has_chances {
            let mut parts: Vec<f64> = ctx.zeros(samples.len(), "the samples")?;
            for (place, &code) in codes.iter().enumerate() {
                let chances = chances(place)?;
                for (sample, (part, chance)) in parts.iter_mut().zip(&chances).enumerate() {
                    let miss = f64::from(is_in(sample, place)) - chance;
                    *part += miss * miss / (2 * samples.len()) as f64;
                }
                if !shown.contains(&place) {
                    continue;
                }
                tables.calibration.add(
                    ctx,
                    (f64::NAN, code),
                    &chances,
                    groups,
                    |group, sizes| {
                        let mut hits = vec![0; sizes.len()];
                        for (sample, &group) in group.iter().enumerate() {
                            hits[group as usize] += usize::from(is_in(sample, place));
                        }
                        Ok(hits
                            .iter()
                            .zip(sizes)
                            .map(|(&hits, &n)| Interval::share(hits, n, z))
                            .collect())
                    },
                )?;
            }
            let brier = Interval::around(parts.iter().sum(), z * spread_within(&parts, |_| 0, 1));
            tables.metrics.push(PredictionMeasure::Brier, f64::NAN, brier);
        }

        let mut counts = vec![[0; 2]; present.len()];
        for (&own, &sample) in class.iter().zip(samples) {
            counts[own][0] += usize::from(prediction.label[sample] == codes[present[own]]);
            counts[own][1] += 1;
        }
        let recalls: Vec<_> = counts.iter().map(|&[hits, n]| Interval::share(hits, n, z)).collect();
        for ((&place, [_, n]), &recall) in present.iter().zip(counts).zip(&recalls) {
            tables.recall.push(codes[place], n, recall);
        }
        tables.metrics.push(
            PredictionMeasure::BalancedAccuracy,
            f64::NAN,
            Interval::mean(&recalls),
        );
        Ok(tables)
    }

    /// The terms whose worth is tested, one after the other: the score or, for over two classes, the
    /// log odds of each against the first.
    pub fn terms(
        &self,
        ctx: &Context,
        prediction: &Prediction,
        samples: &[usize],
    ) -> Result<Vec<f64>> {
        let classes = self.codes.len();
        if classes == 2 || prediction.probability.is_empty() {
            let width = prediction.score.len() / prediction.label.len();
            let of_rule = |at| samples.iter().map(move |own| prediction.score[own * width + at]);
            let mut terms = ctx.reserve(width * samples.len(), "the predictions")?;
            terms.extend((0..width).flat_map(of_rule));
            return Ok(terms);
        }
        let log = |sample: usize, place: usize| {
            prediction.probability[sample * classes + place].max(f64::MIN_POSITIVE).ln()
        };
        let mut terms = ctx.reserve(self.present.len() * samples.len(), "the predictions")?;
        for &place in &self.present[1..] {
            terms.extend(samples.iter().map(|&own| log(own, place) - log(own, self.present[0])));
        }
        Ok(terms)
    }
}
