//! The log-rank test of two or more groups.

use strum::{Display, EnumString, VariantArray};

use super::permutation::Exchange;
use super::saddlepoint::saddlepoint_p;
use super::sums::Sums;
use super::tilted::tilted_p;
use super::weights::{Weighting, Weights};
use crate::base::numeric::tails::{self, Tail};
use crate::base::resample::relabel::{MAX_ARRANGEMENTS, Relabelling};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::survival::risk_sets::data::Survival;
use crate::survival::risk_sets::timeline::Timeline;
use crate::{Context, Result};

const MAX_GROUPS: usize = 256;
/// A group is too small for the chi-square law if it expects fewer events than this…
const LEAST_EXPECTED: f64 = 5.0;
/// …or if its share of the subjects, times all events, is below this.
const LEAST_SHARE_OF_EVENTS: usize = 20;
/// Up to this many arrangements, enumerating them costs about as much as a sample of the default size…
const FEW_ARRANGEMENTS: usize = 20_000;
/// …and up to this many, as much as tilted sampling.
const FEWEST_ARRANGEMENTS: usize = 2_000;

/// Where a p-value comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum PMethod {
    /// Asymptotic if every group is large enough for that, else from the permutation law.
    #[default]
    Auto,
    /// The chi-square law.
    Asymptotic,
    /// Every arrangement of the labels, up to 200 million.
    Exact,
    /// A sample of arrangements; as a request, all of them if they are few.
    Permutation,
    /// For two groups, arrangements drawn towards the observed one and weighted back, which has no
    /// floor. It is only ever a result.
    Tilted,
    /// The saddlepoint approximation to the permutation law of a sum of scores. It is only ever a result.
    Saddlepoint,
    /// For genes in few samples, permuted statistics pooled over all genes. It is only ever a result.
    Pooled,
    /// For genes, the textbook law with the variance that noisy samples or low counts give the
    /// statistic. It is only ever a result.
    Rescaled,
}

/// Whether the data can tell the groups apart at all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum TestStatus {
    /// They can.
    #[default]
    Ok,
    /// No event finds two groups at risk and leaves a survivor: the statistic is 0 and p is 1.
    NoInformation,
}

/// Settings of [`logrank`].
#[derive(Debug, Clone)]
pub struct LogrankOptions {
    /// How event times are weighed. Default: equally, or Fleming-Harrington if an exponent is set.
    pub weights: Weights,
    /// Where the p-value comes from. Default: auto.
    pub p_method: PMethod,
    /// The Fleming-Harrington exponent that stresses early times. Default: 0.
    pub rho: f64,
    /// The Fleming-Harrington exponent that stresses late times. Default: 0.
    pub gamma: f64,
    /// The size of a sample of arrangements. Default: 9,999.
    pub permutations: usize,
    /// The seed of that sample. Default: 1.
    pub seed: u64,
    /// Tests for a trend along the groups, on one degree of freedom. Default: no.
    pub trend: bool,
    /// A trend score for each group, by ascending code. Default: none, which means the codes.
    pub scores: Vec<f64>,
}

impl Default for LogrankOptions {
    fn default() -> Self {
        Self {
            weights: Weights::default(),
            p_method: PMethod::default(),
            rho: 0.0,
            gamma: 0.0,
            permutations: 9_999,
            seed: 1,
            trend: false,
            scores: Vec::new(),
        }
    }
}

/// A log-rank test.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Logrank {
    /// The chi-square.
    pub statistic: f64,
    /// Its degrees of freedom: the rank of the variance matrix.
    pub df: usize,
    /// The p-value by `p_method`.
    pub p_value: f64,
    /// Its natural logarithm, which stays finite below 1e-308.
    pub log_p: f64,
    /// The p-value by the chi-square law.
    pub p_asymptotic: f64,
    /// Where `p_value` came from; never auto.
    pub p_method: PMethod,
    /// How many arrangements it rests on; 0 if it is an approximation.
    pub arrangements: usize,
    /// The weights that were used.
    pub weights: Weights,
    /// Whether the data hold any information.
    pub status: TestStatus,
    /// The groups' codes, ascending.
    pub group: Vec<i32>,
    /// Each group's subjects.
    pub n: Vec<usize>,
    /// Each group's events.
    pub observed: Vec<usize>,
    /// The events that it would expect if groups did not differ, unweighted.
    pub expected: Vec<f64>,
    /// Its weighted observed minus expected events.
    pub score: Vec<f64>,
    /// The variance of that score; 0 for a group that carries no information.
    pub variance: Vec<f64>,
    /// How many subjects were left out for a missing value.
    pub n_dropped: usize,
    /// For each group, 1 if it has too few events for the chi-square law, else 0.
    pub few_events: Vec<i32>,
}

/// Tests whether survival differs between the 2 to 256 codes in `group`.
///
/// The chi-square law rejects too often for small groups. So by default the p-value follows the
/// permutation law, within strata, when a group expects under 5 events or its share of the subjects
/// times all events is under 20. It has no floor. Takes time linear in the subjects.
pub fn logrank(
    ctx: &Context,
    survival: Survival,
    group: &[i32],
    options: &LogrankOptions,
) -> Result<Logrank> {
    begin!(ctx);
    ensure!(
        !group.is_empty() || survival.time.is_empty(),
        "group: is needed, with a code for each subject"
    );
    let timeline = &Timeline::new(ctx, &survival, group)?;
    let weighting = options.weighting()?;
    let groups = timeline.groups.len();
    ensure!(
        groups >= 2,
        "group: all complete subjects are in one group, but the test compares two or more"
    );
    ensure!(
        groups <= MAX_GROUPS,
        "group: has {groups} different values, but the limit is {MAX_GROUPS} groups"
    );
    ensure!(
        matches!(
            options.p_method,
            PMethod::Auto | PMethod::Asymptotic | PMethod::Exact | PMethod::Permutation
        ),
        "p_method: \"{}\" cannot be asked for; \"auto\" chooses it where it applies",
        options.p_method
    );
    let trend = options.trend_scores(&timeline.groups)?;

    let mut counts = vec![(0, 0, 0.0); groups];
    // With every group summed, the reference is an empty extra one.
    let mut sums = Sums::new(groups);
    for stratum in timeline.strata() {
        sums.add_stratum(|adder| {
            weighting.contributions(&stratum, |record, own| {
                let (subjects, observed, expected) = &mut counts[record.group()];
                *subjects += usize::from(!record.is_entry());
                *observed += usize::from(record.is_event());
                *expected += own.expected;
                adder.add(record.group(), &own);
            });
        });
    }
    sums.link_without_reference();
    let (score, variance) = (sums.scores(), sums.variances());
    let (statistic, df) = sums.chi_square(&trend);
    let tail = if df == 0 { Tail::ONE } else { tails::chi_square(statistic, df as f64) };
    let mut test = Logrank {
        statistic,
        df,
        p_value: tail.p,
        log_p: tail.log_p,
        p_asymptotic: tail.p,
        p_method: PMethod::Asymptotic,
        arrangements: 0,
        weights: weighting.weights,
        status: if df == 0 { TestStatus::NoInformation } else { TestStatus::Ok },
        group: timeline.groups.clone(),
        n: counts.iter().map(|counts| counts.0).collect(),
        observed: counts.iter().map(|counts| counts.1).collect(),
        expected: counts.iter().map(|counts| counts.2).collect(),
        score,
        variance,
        n_dropped: timeline.dropped,
        few_events: Vec::new(),
    };
    test.few_events = (0..groups).map(|group| i32::from(test.has_few_events(group))).collect();
    let permute = match options.p_method {
        PMethod::Auto => test.few_events.contains(&1),
        method => method != PMethod::Asymptotic,
    };
    if permute && df > 0 {
        let found;
        (found, test.p_method, test.arrangements) =
            permutation_p(ctx, &test, timeline, &weighting, &trend, options)?;
        let found =
            if test.p_method == PMethod::Saddlepoint { found.at_least(tail) } else { found };
        (test.p_value, test.log_p) = (found.p, found.log_p);
    }
    Ok(test)
}

/// The p-value by the permutation law, its method, and the arrangements that it rests on.
fn permutation_p(
    ctx: &Context,
    test: &Logrank,
    timeline: &Timeline,
    weighting: &Weighting,
    trend: &[f64],
    options: &LogrankOptions,
) -> Result<(Tail, PMethod, usize)> {
    let informative: Vec<bool> = test.variance.iter().map(|&variance| variance > 0.0).collect();
    let exchange = Exchange::new(ctx, timeline, weighting, &informative, trend)?;
    let relabelling = match options.p_method {
        PMethod::Auto => Relabelling::enumerated(&exchange.blocks, FEWEST_ARRANGEMENTS),
        _ => Some(options.relabelling(&exchange)?),
    };
    if let Some(relabelling) = relabelling {
        let method = if relabelling.is_exact() { PMethod::Exact } else { PMethod::Permutation };
        let p = exchange.p_value(ctx, &relabelling, test.statistic)?;
        return Ok((Tail::new(p), method, relabelling.count));
    }
    let mut order: Vec<usize> =
        (0..informative.len()).filter(|&group| informative[group]).collect();
    if order.len() == 2
        && let Some((tail, drawn)) = tilted_p(ctx, &exchange, test.statistic, options.seed)?
    {
        return Ok((tail, PMethod::Tilted, drawn));
    }
    // The groups' codes must not decide among those of one size.
    let key = |group: usize| (test.n[group], test.observed[group], test.expected[group]);
    order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    Ok((saddlepoint_p(ctx, timeline, weighting, &order, trend)?, PMethod::Saddlepoint, 0))
}

impl Logrank {
    fn has_few_events(&self, group: usize) -> bool {
        let (subjects, events): (usize, usize) = (self.n.iter().sum(), self.observed.iter().sum());
        // The margin keeps rounding, and so the order of the rows, from deciding at exactly five.
        self.variance[group] > 0.0
            && (self.expected[group] < LEAST_EXPECTED - 1e-9
                || self.n[group] * events < LEAST_SHARE_OF_EVENTS * subjects)
    }
}

impl LogrankOptions {
    fn weighting(&self) -> Result<Weighting> {
        let Self { mut weights, rho, gamma, .. } = *self;
        for (name, value) in [("rho", rho), ("gamma", gamma)] {
            ensure!(value >= 0.0 && value.is_finite(), "{name}: is {value}, but must be 0 or more");
            if value > 0.0 {
                ensure!(
                    matches!(weights, Weights::Logrank | Weights::FlemingHarrington),
                    "{name}: belongs to \"fleming_harrington\" weights, not to \"{weights}\""
                );
                weights = Weights::FlemingHarrington;
            }
        }
        Ok(Weighting { weights, rho, gamma })
    }

    /// A score per group, or none if no trend is tested.
    fn trend_scores(&self, groups: &[i32]) -> Result<Vec<f64>> {
        let given = self.scores.len();
        if given == 0 {
            return Ok(groups.iter().filter(|_| self.trend).map(|&code| f64::from(code)).collect());
        }
        ensure!(self.trend, "scores: belong to the test for trend; ask for that too");
        ensure!(
            given == groups.len(),
            "scores: has {given} entries, but there are {} groups",
            groups.len()
        );
        let largest =
            self.scores.iter().fold(f64::MIN_POSITIVE, |most, score| most.max(score.abs()));
        let scores: Vec<f64> = self.scores.iter().map(|score| score / largest).collect();
        ensure!(
            scores.iter().all(|score| score.is_finite()),
            "scores: must be finite, and none missing"
        );
        Ok(scores)
    }

    fn relabelling(&self, exchange: &Exchange) -> Result<Relabelling> {
        if self.p_method == PMethod::Exact {
            return Relabelling::enumerated(&exchange.blocks, MAX_ARRANGEMENTS).ok_or_else(|| {
                invalid!("p_method: the groups have over {MAX_ARRANGEMENTS} arrangements; use \"permutation\"")
            });
        }
        let count = self.permutations;
        ensure!(
            (1..=MAX_ARRANGEMENTS).contains(&count),
            "permutations: is {count}, but must be 1 to {MAX_ARRANGEMENTS}"
        );
        let all = Relabelling::enumerated(&exchange.blocks, count.max(FEW_ARRANGEMENTS));
        Ok(all.unwrap_or_else(|| Relabelling::sampled(exchange.blocks.clone(), count, self.seed)))
    }
}
