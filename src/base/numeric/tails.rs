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
