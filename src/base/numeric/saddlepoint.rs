//! The tail of a sum of scores when they are permuted, by a double saddlepoint (Skovgaard 1987).
//!
//! The sum is S = Σ aᵢbᵢ, where a is a gene's values or the subjects' log-rank scores, and b says
//! what is compared: a class, a stage, a residual. Let b take a few levels. Permuting it is the same
//! as drawing each sample's level independently, given that each level is drawn as often as it
//! occurs. Independent draws have the cumulant function
//!
//!   K(θ, s) = Σᵢ ln Σₗ πₗ exp(θaᵢbₗ + sₗ),
//!
//! and the least of K - θS - Σ sₗnₗ is -w²/2. With u = θ √(det K″ / det K″ of the counts at 0), the
//! tail is that of a normal variable at w + ln(u/w)/w. Each step of Newton's method is one pass.

use libm::lgamma;

use super::lanes::Lanes;
use super::ldl::{Ldl, packed};
use super::ranks::Ranks;
use super::simd::{dot, max_by, sum_by, vectorized};
use super::standardize::{center, rescale};
use super::tails::{Tail, chi_square, chi_square_quantile, normal_upper, student};

/// b is rounded to at most this many evenly spaced levels, which keeps classes and stages exact.
const LEVELS: usize = 7;
/// Where skewness and kurtosis would change ln p by less than this, the normal law serves.
const NEGLIGIBLE: f64 = 0.1;
const MOST_STEPS: usize = 60;
const LANES: usize = 8;

/// Twice the tail on the side of what was observed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tails {
    /// If a were normal.
    pub normal: Tail,
    /// Over the permutations.
    pub permutation: Tail,
}

impl Tails {
    /// The tails of the sum of the chi-squares that independent tails stand for.
    pub fn combined(parts: &[Self]) -> Self {
        if let &[single] = parts {
            return single;
        }
        let combine = |tail: fn(&Self) -> Tail| {
            let sum = parts.iter().map(|part| chi_square_quantile(tail(part))).sum();
            chi_square(sum, parts.len().max(1) as f64)
        };
        Self { normal: combine(|part| part.normal), permutation: combine(|part| part.permutation) }
    }
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Saddlepoint {
    a: Vec<f64>,
    b: Vec<f64>,
    /// The levels of b that occur, ascending, each with its count.
    levels: Vec<(f64, f64)>,
    ranks: Ranks,
    factors: Ldl,
}

/// K and its derivatives at a point. The first unknown is θ, and the first level has no s.
struct Derivatives {
    value: f64,
    gradient: [f64; LEVELS],
    hessian: [f64; packed(LEVELS, 0)],
}

impl Saddlepoint {
    /// Takes the pairs (a, b), none missing, and returns their correlation; NaN if either is constant.
    pub fn load(&mut self, pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
        self.a.clear();
        self.b.clear();
        for (a, b) in pairs {
            self.a.push(a);
            self.b.push(b);
        }
        let count = self.a.len() as f64;
        vectorized(
            #[inline(always)]
            || {
                let mut varies = true;
                for values in [&mut self.a, &mut self.b] {
                    center(values);
                    varies &= rescale(values, count.sqrt());
                }
                if varies { dot(&self.a, &self.b) / count } else { f64::NAN }
            },
        )
    }

    /// The tails of the loaded pairs at this correlation.
    pub fn tails(&mut self, correlation: f64) -> Tails {
        let count = self.a.len() as f64;
        let size = correlation.abs().min(1.0);
        if !(size > 0.0 && count > 2.0) {
            return Tails { normal: Tail::ONE, permutation: Tail::ONE };
        }
        let normal =
            student(size * ((count - 2.0) / (1.0 - size * size).max(1e-15)).sqrt(), count - 2.0);
        let z = size * count.sqrt();
        let [skewness, kurtosis] = vectorized(
            #[inline(always)]
            || {
                let shape = |v: &[f64]| {
                    [sum_by(v, |v| v * v * v) / count, sum_by(v, |v| (v * v).powi(2)) / count - 3.0]
                };
                let (a, b) = (shape(&self.a), shape(&self.b));
                [a[0] * b[0] / count.sqrt(), a[1] * b[1] / count]
            },
        );
        // The first terms of Edgeworth's series.
        if z < 1.0
            || skewness.abs() * z.powi(3) / 6.0 + kurtosis.max(0.0) * z.powi(4) / 24.0 < NEGLIGIBLE
        {
            return Tails { normal, permutation: normal };
        }
        let log_p = self.log_tail(correlation, true) + std::f64::consts::LN_2;
        Tails { normal, permutation: Tail::from_log(log_p.min(0.0)) }
    }

    /// ln P(r ≥ correlation) or, if that is negative, ln P(r ≤ correlation). Rounding b may put an
    /// `observed` correlation beyond reach, and then the farthest one stands for it.
    pub fn log_tail(&mut self, correlation: f64, observed: bool) -> f64 {
        self.set_levels(correlation.signum());
        let count = self.a.len() as f64;
        let sum = correlation.abs() * count;
        let (largest, log_edge) = self.edge();
        if sum >= largest * (1.0 - 1e-9) {
            return if observed || sum <= largest * (1.0 + 1e-9) {
                log_edge
            } else {
                f64::NEG_INFINITY
            };
        }
        let (theta, least, log_determinant) = self.solve(sum);
        let mut log_counts = lgamma(count + 1.0);
        let mut log_spread = -count.ln();
        for &(_, size) in &self.levels {
            log_counts += size * (size / count).ln() - lgamma(size + 1.0);
            log_spread += size.ln();
        }
        let w = (-2.0 * least).sqrt();
        let log_u = theta.ln() + (log_determinant - log_spread) / 2.0;
        // Near the edge the approximation turns round, and Chernoff's bound takes over.
        let bound = (least - log_counts).min(0.0);
        normal_upper(w + (log_u - w.ln()) / w).log_p.min(bound).max(log_edge)
    }

    /// Rounds b, times a sign, to levels of mean 0 and mean square 1.
    fn set_levels(&mut self, sign: f64) {
        let low = -max_by(&self.b, |b| -sign * b);
        let high = max_by(&self.b, |b| sign * b);
        let mut bins = [(0.0, 0.0); LEVELS];
        let scale = (LEVELS - 1) as f64 / (high - low);
        for b in self.b.iter().map(|b| sign * b) {
            let bin = &mut bins[(((b - low) * scale + 0.5) as usize).min(LEVELS - 1)];
            *bin = (bin.0 + b, bin.1 + 1.0);
        }
        self.levels.clear();
        self.levels.extend(bins.iter().filter(|bin| bin.1 > 0.0).map(|bin| (bin.0 / bin.1, bin.1)));
        let squares: f64 = self.levels.iter().map(|(level, size)| size * level * level).sum();
        let stretch = (self.b.len() as f64 / squares).sqrt();
        self.levels.iter_mut().for_each(|level| level.0 *= stretch);
    }

    /// The largest sum, and the logarithm of its probability: that of the ways to deal the levels
    /// in the order of a, among all ways.
    fn edge(&mut self) -> (f64, f64) {
        let ln_factorial = |count: f64| if count > 1.0 { lgamma(count + 1.0) } else { 0.0 };
        let mut log_p = self.levels.iter().map(|level| ln_factorial(level.1)).sum::<f64>()
            - ln_factorial(self.a.len() as f64);
        let mut sum = 0.0;
        let mut levels = self.levels.iter();
        let mut level = (0.0, 0.0);
        for ties in self.ranks.order(&self.a).chunk_by(|a, b| b.key - a.key < 1e-12) {
            let mut left = ties.len() as f64;
            log_p += ln_factorial(left);
            while left > 0.0 {
                if level.1 == 0.0 {
                    level = *levels.next().expect("a level for each sample");
                }
                let taken = left.min(level.1);
                sum += taken * level.0 * ties[0].key;
                log_p -= ln_factorial(taken);
                left -= taken;
                level.1 -= taken;
            }
        }
        (sum, log_p)
    }

    /// θ, the least value, and ln det K″ there. Newton's steps are halved until they descend.
    fn solve(&mut self, sum: f64) -> (f64, f64, f64) {
        let unknowns = self.levels.len();
        let count = self.a.len() as f64;
        let (mut point, mut step) = ([0.0; LEVELS], [0.0; LEVELS]);
        step[0] = sum / count;
        let mut least = 0.0;
        let mut log_determinant = f64::NAN;
        for _ in 0..MOST_STEPS {
            let trial: [f64; LEVELS] = std::array::from_fn(|at| point[at] + step[at]);
            let Derivatives { value, mut gradient, hessian } = self.derivatives(&trial);
            gradient[0] -= sum;
            (1..unknowns).for_each(|at| gradient[at] -= self.levels[at].1);
            let value = value
                - trial[0] * sum
                - (1..unknowns).map(|at| trial[at] * self.levels[at].1).sum::<f64>();
            if value.is_nan() || value > least {
                step.iter_mut().for_each(|step| *step /= 2.0);
                continue;
            }
            (point, least) = (trial, value);
            self.factors.factor(unknowns, |row, column| hessian[packed(row, column)], |_| 1e-200);
            log_determinant = self.factors.log_determinant();
            step = gradient.map(|slope| -slope);
            let gain = self.factors.solve(&mut step[..unknowns]) / 2.0;
            if gain < 1e-4 {
                return (point[0] + step[0], least - gain, log_determinant);
            }
            // Where a few samples hold all the variance, the quadratic model reaches too far.
            let reach = (step[0].abs() / (2.0 * point[0].abs() + 0.1))
                .max(max_by(&step[1..], f64::abs) / (3.0 + max_by(&point, f64::abs)));
            step.iter_mut().for_each(|step| *step /= reach.max(1.0));
        }
        (point[0], least, log_determinant)
    }

    fn derivatives(&self, point: &[f64; LEVELS]) -> Derivatives {
        match self.levels.len() {
            2 => self.derivatives_of::<2>(point),
            3 => self.derivatives_of::<3>(point),
            4 | 5 => self.derivatives_of::<5>(point),
            _ => self.derivatives_of::<LEVELS>(point),
        }
    }

    /// For up to `M` levels; those beyond the last have no probability.
    fn derivatives_of<const M: usize>(&self, point: &[f64; LEVELS]) -> Derivatives {
        type Values = Lanes<LANES>;
        let count = self.a.len() as f64;
        let level: [f64; M] =
            std::array::from_fn(|at| self.levels.get(at).map_or(0.0, |own| own.0));
        let offset: [f64; M] = std::array::from_fn(|at| match self.levels.get(at) {
            Some(own) => (own.1 / count).ln() + if at == 0 { 0.0 } else { point[at] },
            None => -1e300,
        });
        let mut peaks = Values::ZERO;
        let mut logs = crate::base::numeric::lanes::LogSum::<LANES>::ZERO;
        let mut gradient = [Values::ZERO; M];
        let mut hessian = [[Values::ZERO; M]; M];
        vectorized(
            #[inline(always)]
            || {
                for chunk in self.a.chunks(LANES) {
                    let (a, present) = match chunk.first_chunk() {
                        Some(&whole) => (Lanes(whole), Values::ONE),
                        None => (
                            Lanes(std::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0.0))),
                            Lanes(std::array::from_fn(|at| f64::from(at < chunk.len()))),
                        ),
                    };
                    let mut share = [Values::ZERO; M];
                    let mut peak = Values::splat(-1e300);
                    for at in 0..M {
                        share[at] =
                            a * Values::splat(point[0] * level[at]) + Values::splat(offset[at]);
                        peak = peak.at_least(share[at]);
                    }
                    let (mut total, mut mean) = (Values::ZERO, Values::ZERO);
                    for share in &mut share {
                        *share = (*share - peak).at_least(Values::splat(-300.0)).exp();
                        total += *share;
                    }
                    peaks += peak * present;
                    logs.add(total * present + (Values::ONE - present));
                    let inverse = present / total;
                    for at in 0..M {
                        share[at] = share[at] * inverse;
                        mean += share[at] * Values::splat(level[at]);
                    }
                    gradient[0] += a * mean;
                    for row in 0..M {
                        let deviation = a * (Values::splat(level[row]) - mean);
                        hessian[0][0] += share[row] * deviation * deviation;
                        if row > 0 {
                            gradient[row] += share[row];
                            hessian[row][0] += share[row] * deviation;
                            hessian[row][row] += share[row] * (Values::ONE - share[row]);
                            (1..row).for_each(|column| {
                                hessian[row][column] -= share[row] * share[column]
                            });
                        }
                    }
                }
            },
        );
        let total = |values: Values| values.0.iter().sum::<f64>();
        let mut found = Derivatives {
            value: total(peaks + logs.total()),
            gradient: [0.0; LEVELS],
            hessian: [0.0; packed(LEVELS, 0)],
        };
        for row in 0..self.levels.len() {
            found.gradient[row] = total(gradient[row]);
            (0..=row).for_each(|column| {
                found.hessian[packed(row, column)] = total(hessian[row][column])
            });
        }
        found
    }
}
