//! What missing values take out of a resample's sums, at a cost in proportion to their number.

use crate::base::numeric::panels::{PANEL, Panels};
use crate::base::numeric::vectors::Float;
use crate::{Context, Result};

const WHAT: &str = "the missing values";

/// For each feature, the items that lack it.
pub(super) struct Lacking {
    items: Vec<u32>,
    starts: Vec<usize>,
}

impl Lacking {
    /// Of values that are given item after item; `None` if they are complete.
    pub fn new(ctx: &Context, values: &[f64], features: usize) -> Result<Option<Self>> {
        let gaps = values.iter().filter(|value| value.is_nan()).count();
        if gaps == 0 {
            return Ok(None);
        }
        let (mut items, mut starts) = (ctx.reserve(gaps, WHAT)?, ctx.zeros(features + 1, WHAT)?);
        for feature in 0..features {
            ctx.poll(0.0)?;
            let own = (0..).zip(values[feature..].iter().step_by(features));
            items.extend(own.filter(|(_, value)| value.is_nan()).map(|(item, _)| item));
            starts[feature + 1] = items.len();
        }
        Ok(Some(Self { items, starts }))
    }

    #[inline(always)]
    fn of(&self, feature: usize) -> &[u32] {
        &self.items[self.starts[feature]..self.starts[feature + 1]]
    }
}

/// For each item, the sums of every other over the draws that it lacks.
pub(super) struct DrawnGaps<T> {
    count: usize,
    draws: f64,
    /// The draws that both lack, for an item and itself or a later one.
    both: Vec<f64>,
    /// The other's values and their squares, a panel at a time.
    moments: Vec<[[T; PANEL]; 2]>,
}

impl<T: Float> DrawnGaps<T> {
    pub fn new(ctx: &Context, count: usize, has_moments: bool) -> Result<Self> {
        let both = ctx.zeros(count.saturating_mul(count), WHAT)?;
        let panels = if has_moments { count.div_ceil(PANEL) } else { 0 };
        let moments = ctx.zeros(count.saturating_mul(panels), WHAT)?;
        Ok(Self { count, draws: 0.0, both, moments })
    }

    /// Starts a resample in which each feature is drawn `times` over.
    #[inline(always)]
    pub fn count(&mut self, ctx: &Context, lacking: &Lacking, times: &[u32]) -> Result<()> {
        self.both.fill(0.0);
        self.moments.fill(Default::default());
        self.draws = times.iter().map(|&times| u64::from(times)).sum::<u64>() as f64;
        for (feature, &times) in times.iter().enumerate().filter(|(_, times)| **times > 0) {
            if feature % 64 == 0 {
                ctx.poll(0.0)?;
            }
            let items = lacking.of(feature);
            for (place, &a) in items.iter().enumerate() {
                let row = &mut self.both[a as usize * self.count..];
                items[place..].iter().for_each(|&b| row[b as usize] += f64::from(times));
            }
        }
        Ok(())
    }

    /// Adds some features, each with the root of its weight. `panels` has their values times that root.
    #[inline(always)]
    pub fn add(&mut self, lacking: &Lacking, drawn: &[(usize, T)], panels: &Panels<T>) {
        let across = self.count.div_ceil(PANEL);
        for (place, &(feature, root)) in drawn.iter().enumerate() {
            for &item in lacking.of(feature) {
                let own = self.moments[item as usize * across..][..across].iter_mut();
                for (panel, moments) in own.enumerate() {
                    let [mut sums, mut squares] = *moments;
                    for (lane, value) in panels.panel(panel)[place].into_iter().enumerate() {
                        sums[lane] += root * value;
                        squares[lane] += value * value;
                    }
                    *moments = [sums, squares];
                }
            }
        }
    }

    /// The draws that an item and a later one both have.
    #[inline(always)]
    pub fn shared(&self, a: usize, b: usize) -> f64 {
        let both = |a: usize, b: usize| self.both[a * self.count + b];
        self.draws - both(a, a) - both(b, b) + both(a, b)
    }

    /// Those as a share of all draws.
    #[inline(always)]
    pub fn share(&self, a: usize, b: usize) -> f64 {
        self.shared(a, b) / self.draws
    }

    /// An item's sum and its squares where the other is missing.
    #[inline(always)]
    pub fn lost(&self, item: usize, other: usize) -> [f64; 2] {
        let [sums, squares] = &self.moments[other * self.count.div_ceil(PANEL) + item / PANEL];
        [sums[item % PANEL].into(), squares[item % PANEL].into()]
    }
}
