//! Explicit vectors of any width, for the kernels that are bound by arithmetic.

use std::ops::{AddAssign, Mul};

use bytemuck::Pod;
use pulp::{Simd, WithSimd};

use super::simd::on_widest;

/// Proof that the processor has vectors of `T`, and the operations on them.
pub(crate) trait Vectors<T>: Copy {
    type Vector: Pod;
    const WIDTH: usize = size_of::<Self::Vector>() / size_of::<T>();

    fn splat(self, value: T) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// a × b + c.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    fn abs(self, a: Self::Vector) -> Self::Vector;
    /// Zero where a value is missing.
    fn or_zero(self, a: Self::Vector) -> Self::Vector;
}

/// A computation that is compiled for each width.
pub(crate) trait Kernel<T> {
    fn run<V: Vectors<T>>(self, vectors: V);
}

/// A number that vectors can hold.
pub(crate) trait Float:
    Pod + Default + AddAssign + Mul<Output = Self> + Into<f64> + Send + Sync
{
    fn nearest(value: f64) -> Self;
    /// Runs a kernel on the widest vectors of this processor.
    fn run(kernel: impl Kernel<Self>);
}

#[derive(Clone, Copy)]
struct Portable<S>(S);

struct OnPulp<T, K>(K, std::marker::PhantomData<T>);

/// Implements the operations from their bodies, in which `$own` is the proof.
macro_rules! operations {
    ($own:ident, $number:ty, $vector:ty, $($name:ident($($argument:ident),*) $body:block)+) => {
        type Vector = $vector;
        $(operations!(@one $own, $number, $name($($argument),*) $body);)+
    };
    (@one $own:ident, $number:ty, splat($value:ident) $body:block) => {
        #[inline(always)]
        fn splat($own, $value: $number) -> Self::Vector $body
    };
    (@one $own:ident, $number:ty, $name:ident($($argument:ident),*) $body:block) => {
        #[inline(always)]
        fn $name($own, $($argument: Self::Vector),*) -> Self::Vector $body
    };
}

macro_rules! float {
    ($number:ident, $vector:ident, $splat:ident, $add:ident, $sub:ident, $mul_add:ident, $abs:ident, $equal:ident, $select:ident) => {
        impl<S: Simd> Vectors<$number> for Portable<S> {
            operations! { self, $number, S::$vector,
                splat(value) { self.0.$splat(value) }
                add(a, b) { self.0.$add(a, b) }
                sub(a, b) { self.0.$sub(a, b) }
                mul_add(a, b, c) { self.0.$mul_add(a, b, c) }
                abs(a) { self.0.$abs(a) }
                or_zero(a) { self.0.$select(self.0.$equal(a, a), a, self.0.$splat(0.0)) }
            }
        }

        impl<K: Kernel<$number>> WithSimd for OnPulp<$number, K> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                self.0.run(Portable(simd));
            }
        }

        impl Float for $number {
            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn run(kernel: impl Kernel<Self>) {
                on_widest(OnPulp(kernel, std::marker::PhantomData));
            }
        }
    };
}

float!(
    f64,
    f64s,
    splat_f64s,
    add_f64s,
    sub_f64s,
    mul_add_e_f64s,
    abs_f64s,
    equal_f64s,
    select_f64s
);
float!(
    f32,
    f32s,
    splat_f32s,
    add_f32s,
    sub_f32s,
    mul_add_e_f32s,
    abs_f32s,
    equal_f32s,
    select_f32s
);

/// Vectors of any width in plain arithmetic, so that every width is tested on any processor.
#[cfg(test)]
#[derive(Clone, Copy)]
pub(crate) struct Emulated<const WIDTH: usize>;

#[cfg(test)]
impl<T: Float, const WIDTH: usize> Vectors<T> for Emulated<WIDTH> {
    operations! { self, T, [T; WIDTH],
        splat(value) { [value; WIDTH] }
        add(a, b) { self.mul_add(self.splat(T::nearest(1.0)), a, b) }
        sub(a, b) { self.mul_add(self.splat(T::nearest(-1.0)), b, a) }
        mul_add(a, b, c) { std::array::from_fn(|at| T::nearest(a[at].into().mul_add(b[at].into(), c[at].into()))) }
        abs(a) { a.map(|a| T::nearest(a.into().abs())) }
        or_zero(a) { a.map(|a| T::nearest(super::simd::or_zero(a.into()))) }
    }
}
