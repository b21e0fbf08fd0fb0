//! Upper tails of the test distributions, to 1e-9 relative, with logarithms past underflow.
//!
//! statrs has no log tails and loses digits near t = 0 and at large degrees of freedom, so the
//! continued fractions (DLMF 8.9.2 and 8.17.22) are evaluated here.

use std::f64::consts::{PI, SQRT_2};

use libm::{erfc, lgamma};

use crate::base::runtime::error::{Result, ensure};

/// A tail probability and its natural logarithm, which stays finite after `p` has underflowed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Tail {
    pub p: f64,
    pub log_p: f64,
}

impl Tail {
    pub const MISSING: Self = Self { p: f64::NAN, log_p: f64::NAN };
    pub const ONE: Self = Self { p: 1.0, log_p: 0.0 };

    pub fn new(p: f64) -> Self {
        Self { p, log_p: p.ln() }
    }

    pub fn from_log(log_p: f64) -> Self {
        Self { p: log_p.exp(), log_p }
    }

    /// The larger of two tails.
    pub fn at_least(self, other: Self) -> Self {
        if other.log_p > self.log_p { other } else { self }
    }

    fn complement(other: f64) -> Self {
        Self { p: 1.0 - other, log_p: (-other).ln_1p() }
    }
}

/// Past this, `exp(-x)` is too close to underflow to carry a tail.
const UNDERFLOW: f64 = 600.0;
const MAX_TERMS: usize = 100_000;

/// The normal quantile for a two-sided interval at this confidence level.
pub(crate) fn critical_z(conf_level: f64) -> Result<f64> {
    ensure!(
        conf_level > 0.0 && conf_level < 1.0,
        "conf_level: is {conf_level}, but must lie between 0 and 1, such as 0.95"
    );
    Ok(-normal_quantile((1.0 - conf_level) / 2.0))
}

/// The z with P(Z ≤ z) = p.
pub(crate) fn normal_quantile(p: f64) -> f64 {
    -SQRT_2 * statrs::function::erf::erfc_inv(2.0 * p)
}

/// P(X ≥ statistic) for a chi-square variable.
pub(crate) fn chi_square(statistic: f64, df: f64) -> Tail {
    let (a, x) = (df / 2.0, statistic / 2.0);
    if x <= 0.0 {
        return Tail::ONE;
    } else if !x.is_finite() {
        return Tail::from_log(-x);
    } else if df == 1.0 && x < UNDERFLOW {
        return Tail::new(erfc(x.sqrt()));
    }
    let log_front = a * x.ln() - x - lgamma(a);
    if x < a + 1.0 {
        let mut term = 1.0 / a;
        let mut sum = 1.0 / a;
        let mut divisor = a;
        while term > sum * f64::EPSILON {
            divisor += 1.0;
            term *= x / divisor;
            sum += term;
        }
        return Tail::complement(log_front.exp() * sum);
    }
    let fraction = continued_fraction(x + 1.0 - a, |k| (-k * (k - a), x + 2.0 * k + 1.0 - a));
    Tail::from_log(log_front - fraction.ln())
}

/// The chi-square on one degree of freedom that has this tail.
pub(crate) fn chi_square_quantile(tail: Tail) -> f64 {
    if tail.log_p > -UNDERFLOW {
        return normal_quantile(tail.p / 2.0).powi(2);
    }
    // Solves p = exp(-x/2) √(2/(πx)).
    let rough = -2.0 * tail.log_p;
    rough - (PI / 2.0 * (rough - rough.ln())).ln()
}

/// P(Z ≥ z) for a standard normal variable.
pub(crate) fn normal_upper(z: f64) -> Tail {
    let both = chi_square(z * z, 1.0);
    if z < 0.0 {
        Tail::complement(both.p / 2.0)
    } else {
        Tail { p: both.p / 2.0, log_p: both.log_p - std::f64::consts::LN_2 }
    }
}

/// P(|T| ≥ |t|) for Student's t.
pub(crate) fn student(t: f64, df: f64) -> Tail {
    let square = t * t;
    if square.is_infinite() {
        // Only the power law of the tail is left.
        let a = df / 2.0;
        let log_x = df.ln() - 2.0 * t.abs().ln();
        return Tail::from_log(a * log_x - a.ln() - ln_beta(a, 0.5));
    }
    student_expansion(square, df).map_or_else(|| fisher(square, 1.0, df), Tail::new)
}

/// P(F ≥ f) for Fisher's F.
pub(crate) fn fisher(f: f64, df1: f64, df2: f64) -> Tail {
    let odds = f * (df1 / df2);
    if odds <= 0.0 {
        return Tail::ONE;
    } else if !odds.is_finite() {
        return Tail::from_log(-odds);
    }
    // The tail is the regularised incomplete beta function at x.
    let a = df2 / 2.0;
    let b = df1 / 2.0;
    let x = 1.0 / (1.0 + odds);
    let log_front = b * odds.ln() - (a + b) * odds.ln_1p() - ln_beta(a, b);
    if x < (a + 1.0) / (a + b + 2.0) {
        Tail::from_log(log_front - beta_fraction(a, b, x, odds * x).ln())
    } else {
        Tail::complement(log_front.exp() / beta_fraction(b, a, odds * x, x))
    }
}

/// x^a y^b / (B(a, b) I_x(a, b)), by the even part of the fraction. It takes y = 1 - x apart from
/// x, so that nothing cancels when x is near 1.
fn beta_fraction(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let lead = a * y - b * x + 1.0;
    continued_fraction(a * lead / (a + 1.0), |m| {
        let below = 1.0 / (a + 2.0 * m - 1.0);
        let above = 1.0 / (a + 2.0 * m + 1.0);
        let shared = m * (b - m) * x * below;
        let numerator = (a + m - 1.0) * (a + b + m - 1.0) * x * below * shared;
        (numerator, m + shared + (a + m) * (lead + m * (1.0 + y)) * above)
    })
}

/// b0 + a1 / (b1 + a2 / (b2 + …)), where `term(k)` is (ak, bk).
#[inline(always)]
fn continued_fraction(b0: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    // Steed's method: each step adds the difference between two convergents.
    let (a1, b1) = term(1.0);
    let mut ratio = 1.0 / b1;
    let mut step = a1 * ratio;
    let mut value = b0 + step;
    for k in 2..MAX_TERMS {
        if step.abs() <= 1e-14 * value.abs() {
            break;
        }
        let (a, b) = term(k as f64);
        let next = 1.0 / (b + a * ratio);
        step *= -a * ratio * next;
        ratio = next;
        value += step;
    }
    value
}

/// The t tail as a series of incomplete gamma functions, where that converges in a few terms.
///
/// With s = ln(1 + t²/df) and T = df/2 - 1/4, the tail is proportional to the integral from s of
/// exp(-Tu) u^(-1/2) (sinh(u/2) / (u/2))^(-1/2). Expanding the last factor gives the terms.
fn student_expansion(square: f64, df: f64) -> Option<f64> {
    const TERMS: usize = 8;
    const SERIES: [f64; TERMS] = {
        let (mut sinh, mut power) = ([1.0; TERMS], [1.0; TERMS]);
        let mut k = 1;
        while k < TERMS {
            sinh[k] = sinh[k - 1] / (8 * k * (2 * k + 1)) as f64;
            let (mut sum, mut j) = (0.0, 1);
            while j <= k {
                sum += (0.5 * j as f64 - k as f64) * sinh[j] * power[k - j];
                j += 1;
            }
            power[k] = sum / k as f64;
            k += 1;
        }
        power
    };
    let s = (square / df).ln_1p();
    let rate = df / 2.0 - 0.25;
    let x = rate * s;
    if !(df >= 30.0 && s <= 1.0 && x < UNDERFLOW) {
        return None;
    }
    let scale = 1.0 / rate;
    let mut upper = erfc(x.sqrt());
    let mut whole = 1.0;
    let mut edge = (x / PI).sqrt() * (-x).exp() * scale;
    let (mut tail, mut total, mut shape) = (upper, whole, 0.5);
    for coefficient in &SERIES[1..] {
        for _ in 0..2 {
            upper = shape * scale * upper + edge;
            whole *= shape * scale;
            edge *= s;
            shape += 1.0;
        }
        tail += coefficient * upper;
        total += coefficient * whole;
    }
    Some((tail / total).min(1.0))
}

/// P(X ≥ overlap), where X counts the items shared by random sets of sizes `a` and `b` out of `total`.
pub(crate) fn hypergeometric(overlap: usize, a: usize, b: usize, total: usize) -> Tail {
    if overlap <= (a + b).saturating_sub(total) {
        return Tail::ONE;
    }
    // Drawing the smaller set keeps the logarithms small.
    let [k, drawn, marked, total] = [overlap, a.min(b), a.max(b), total].map(|count| count as f64);
    let ln_choose = |n: f64, k: f64| -(n + 1.0).ln() - ln_beta(k + 1.0, n - k + 1.0);
    // The terms fall away from the mean, so the side without it is summed: a lower tail is the
    // upper tail of the unmarked items.
    let is_upper = k * total > drawn * marked;
    let (mut k, marked) = if is_upper { (k, marked) } else { (drawn - k + 1.0, total - marked) };
    let others = total - marked;
    let log_first = ln_choose(marked, k) + ln_choose(others, drawn - k) - ln_choose(total, drawn);
    let (mut term, mut sum) = (1.0, 1.0);
    while term > sum * f64::EPSILON {
        term *= (marked - k) * (drawn - k) / ((k + 1.0) * (others - drawn + k + 1.0));
        sum += term;
        k += 1.0;
    }
    let tail = Tail::from_log((log_first + sum.ln()).min(0.0));
    if is_upper { tail } else { Tail::complement(tail.p) }
}

/// P(X ≥ count) for the successes among `draws` that each have this chance and this correlation.
pub(crate) fn beta_binomial(count: usize, draws: usize, share: f64, correlation: f64) -> Tail {
    let n = draws as f64;
    let weight = correlation.recip() - 1.0;
    let a = share * weight;
    let b = (1.0 - share) * weight;
    let mut k = count as f64;
    let log_first =
        ln_beta(k + a, n - k + b) - ln_beta(a, b) - (n + 1.0).ln() - ln_beta(k + 1.0, n - k + 1.0);
    let (mut term, mut sum) = (1.0, 1.0);
    while k < n && term > sum * f64::EPSILON && sum < 1e200 {
        term *= (n - k) * (k + a) / ((k + 1.0) * (n - k - 1.0 + b));
        sum += term;
        k += 1.0;
    }
    if sum < 1e200 { Tail::from_log((log_first + sum.ln()).min(0.0)) } else { Tail::ONE }
}

/// ln B(a, b), without the cancellation of two large log-gammas.
fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = (a.min(b), a.max(b));
    if large < 30.0 {
        return lgamma(a) + lgamma(b) - lgamma(a + b);
    }
    let stirling = |x: f64| {
        let r = 1.0 / (x * x);
        (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r / 1680.0))) / x
    };
    lgamma(small) + small - small * (a + b).ln() - (large - 0.5) * (small / large).ln_1p()
        + (stirling(large) - stirling(a + b))
}

/// The oracles add up positive terms, which is slow but loses no digits however small the tail is.
#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::check;

    #[track_caller]
    fn assert_tail(found: Tail, log_p: f64) {
        let is_right = (found.log_p - log_p).abs() <= 1e-9 + 1e-14 * log_p.abs()
            && (found.p - log_p.exp()).abs() <= 1e-9 * log_p.exp().max(f64::MIN_POSITIVE);
        assert!(is_right, "{found:?} is not e to {log_p}");
    }

    /// Numbers spread evenly over the orders of magnitude between two.
    fn magnitudes(least: f64, most: f64) -> impl Strategy<Value = f64> {
        (least.ln()..most.ln()).prop_map(f64::exp)
    }

    fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
        let most = logs.clone().fold(f64::MIN, f64::max);
        most + logs.map(|log| (log - most).exp()).sum::<f64>().ln()
    }

    fn log_beta(a: f64, b: f64) -> f64 {
        lgamma(a) + lgamma(b) - lgamma(a + b)
    }

    fn log_choose(n: usize, k: usize) -> f64 {
        lgamma((n + 1) as f64) - lgamma((k + 1) as f64) - lgamma((n - k + 1) as f64)
    }

    /// A Poisson sum, which for odd degrees of freedom starts from the normal tail.
    fn log_chi_square(statistic: f64, df: u32) -> f64 {
        let x = statistic / 2.0;
        let first = if df.is_multiple_of(2) {
            -x
        } else if x < 650.0 {
            erfc(x.sqrt()).ln()
        } else {
            let series = [7.0, 5.0, 3.0, 1.0].iter().fold(1.0, |sum, k| 1.0 - k * sum / statistic);
            series.ln() - x - (PI * x).ln() / 2.0
        };
        let powers = (1..df - 1).rev().step_by(2).map(|twice| f64::from(twice) / 2.0);
        log_sum(powers.map(|k| k * x.ln() - x - lgamma(k + 1.0)).chain([first]))
    }

    /// The hypergeometric series of the incomplete beta function (DLMF 8.17.8).
    fn log_fisher(f: f64, df1: f64, df2: f64) -> f64 {
        let series = |a: f64, b: f64, x: f64, y: f64| {
            let (mut term, mut sum, mut n) = (1.0, 1.0, 0.0);
            while term > 1e-18 * sum {
                term *= x * (a + b + n) / (a + 1.0 + n);
                sum += term;
                n += 1.0;
            }
            a * x.ln() + b * y.ln() - a.ln() - log_beta(a, b) + sum.ln()
        };
        let (x, y) = (df2 / (df2 + df1 * f), df1 * f / (df2 + df1 * f));
        if f < 1.5 {
            (-series(df1 / 2.0, df2 / 2.0, y, x).exp()).ln_1p()
        } else {
            series(df2 / 2.0, df1 / 2.0, x, y)
        }
    }

    #[test]
    fn chi_square_and_normal_tails_keep_nine_digits() {
        let ratio = prop_oneof![magnitudes(1e-8, 1e4), 0.5..3.0_f64];
        check(2000, (ratio, prop_oneof![1..4_u32, 1..400_u32]), |(ratio, df)| {
            let statistic = ratio * f64::from(df);
            assert_tail(chi_square(statistic, f64::from(df)), log_chi_square(statistic, df));
            let half = log_chi_square(statistic, 1) - std::f64::consts::LN_2;
            assert_tail(normal_upper(statistic.sqrt()), half);
            assert_tail(normal_upper(-statistic.sqrt()), (-half.exp()).ln_1p());
        });
    }

    #[test]
    fn t_and_f_tails_keep_nine_digits() {
        let t = prop_oneof![magnitudes(1e-8, 1e8), 0.5..40.0_f64];
        let df = prop_oneof![magnitudes(1.0, 1e4), (1..60).prop_map(f64::from)];
        check(2000, (t, (1..30).prop_map(f64::from), df), |(t, tested, df)| {
            assert_tail(student(-t, df), log_fisher(t * t, 1.0, df));
            assert_tail(fisher(t, tested, df), log_fisher(t, tested, df));
        });
    }

    #[test]
    fn the_tails_of_counts_keep_nine_digits() {
        let sizes = prop_oneof![1..12_usize, 1..3000_usize]
            .prop_flat_map(|total| (Just(total), 0..=total, 0..=total))
            .prop_flat_map(|(total, a, b)| {
                (Just([total, a, b]), (a + b).saturating_sub(total)..=a.min(b))
            });
        let law = (0.01..0.99_f64, magnitudes(1e-3, 0.5));
        check(500, (sizes, law), |(([total, a, b], overlap), (share, correlation))| {
            let ways = |k| log_choose(a, k) + log_choose(total - a, b - k) - log_choose(total, b);
            let expected = log_sum((overlap..=a.min(b)).map(ways));
            assert_tail(hypergeometric(overlap, a, b, total), expected);

            let [hits, misses] = [share, 1.0 - share].map(|own| own * (1.0 / correlation - 1.0));
            let chance = |k: usize| {
                log_choose(b, k) + log_beta(k as f64 + hits, (b - k) as f64 + misses)
                    - log_beta(hits, misses)
            };
            let expected = log_sum((overlap..=b).map(chance));
            assert_tail(beta_binomial(overlap, b, share, correlation), expected);
        });
    }
}
