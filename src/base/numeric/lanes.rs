//! Several independent problems side by side, so that one scalar algorithm runs on vectors.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

/// One number for each of `L` problems.
#[derive(Debug, Clone, Copy, Zeroable, Pod)]
#[repr(transparent)]
pub(crate) struct Lanes<const L: usize>(pub [f64; L]);

impl<const L: usize> Lanes<L> {
    pub const ZERO: Self = Self([0.0; L]);
    pub const ONE: Self = Self([1.0; L]);

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; L])
    }

    #[inline(always)]
    pub fn map(mut self, function: impl Fn(f64) -> f64) -> Self {
        for value in &mut self.0 {
            *value = function(*value);
        }
        self
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        for (value, other) in self.0.iter_mut().zip(other.0) {
            *value = function(*value, other);
        }
        self
    }

    /// The larger of each pair; `self` where that is NaN.
    #[inline(always)]
    pub fn at_least(self, floor: Self) -> Self {
        self.zip(floor, |value, floor| if floor > value { floor } else { value })
    }

    /// e to each value, to a few units in the last place, for values between -700 and 700.
    #[inline(always)]
    pub fn exp(self) -> Self {
        // Adding this leaves the nearest integer in the low bits.
        const ROUND: f64 = (3_u64 << 51) as f64;
        // ln 2 in two parts, the first with so few bits that its multiples are exact.
        const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
        const TAYLOR: [f64; 14] = {
            let mut terms = [1.0; 14];
            let mut k = 1;
            while k < 14 {
                terms[k] = terms[k - 1] / k as f64;
                k += 1;
            }
            terms
        };
        let shifted = self * Self::splat(std::f64::consts::LOG2_E) + Self::splat(ROUND);
        let power = shifted - Self::splat(ROUND);
        let rest = self - power * Self::splat(LN_2[0]) - power * Self::splat(LN_2[1]);
        let square = rest * rest;
        let mut sum = Self::splat(TAYLOR[12]) + rest * Self::splat(TAYLOR[13]);
        for pair in (0..6).rev() {
            sum = sum * square
                + (Self::splat(TAYLOR[2 * pair]) + rest * Self::splat(TAYLOR[2 * pair + 1]));
        }
        sum.zip(shifted, |sum, shifted| {
            f64::from_bits(sum.to_bits().wrapping_add(shifted.to_bits() << 52))
        })
    }
}

macro_rules! elementwise {
    ($($operation:ident $method:ident $symbol:tt $(, $assign:ident $assign_method:ident)?;)+) => {$(
        impl<const L: usize> $operation for Lanes<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, |a, b| a $symbol b)
            }
        }
        $(impl<const L: usize> $assign for Lanes<L> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = *self $symbol other;
            }
        })?
    )+};
}

elementwise! {
    Add add +, AddAssign add_assign;
    Sub sub -, SubAssign sub_assign;
    Mul mul *;
    Div div /;
}

/// A sum of logarithms, kept as a product with its exponent apart, so that it takes one logarithm.
pub(crate) struct LogSum<const L: usize> {
    mantissa: Lanes<L>,
    exponent: [i64; L],
}

impl<const L: usize> LogSum<L> {
    pub const ZERO: Self = Self { mantissa: Lanes::ONE, exponent: [0; L] };

    /// Adds the logarithms of positive, normal numbers.
    #[inline(always)]
    pub fn add(&mut self, values: Lanes<L>) {
        const FRACTION: u64 = (1 << 52) - 1;
        let product = self.mantissa * values;
        for (exponent, value) in self.exponent.iter_mut().zip(product.0) {
            *exponent += (value.to_bits() >> 52) as i64 - 1023;
        }
        self.mantissa =
            product.map(|value| f64::from_bits(value.to_bits() & FRACTION | 1_f64.to_bits()));
    }

    pub fn total(&self) -> Lanes<L> {
        let whole = Lanes(self.exponent.map(|exponent| exponent as f64 * std::f64::consts::LN_2));
        whole + self.mantissa.map(f64::ln)
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::LN_2;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::check;

    #[test]
    fn exp_is_right_to_a_few_units_in_the_last_place() {
        // The series is at its worst halfway between two powers of 2.
        let halfway = (-1000..1000, -1e-9..1e-9_f64)
            .prop_map(|(power, nudge)| (f64::from(power) + 0.5) * LN_2 + nudge);
        let value = prop_oneof![-700.0..700.0_f64, -1.0..1.0_f64, Just(0.0), halfway];
        check(3000, prop::array::uniform4(value), |values| {
            for (found, value) in Lanes(values).exp().0.into_iter().zip(values) {
                assert!((found / value.exp() - 1.0).abs() <= 3.0 * f64::EPSILON, "e to {value}");
            }
        });
    }
}
