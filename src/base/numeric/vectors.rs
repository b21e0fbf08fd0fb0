//! Explicit vectors of any width, for the kernels that are bound by arithmetic.
//!
//! pulp supplies them up to AVX2. Its AVX-512 is a feature that would shut out compilers before 1.89,
//! so those few instructions are named here, where `build.rs` can switch them on.

#![allow(unsafe_code)]

use std::ops::{AddAssign, Mul};

use bytemuck::Pod;
use pulp::{Simd, WithSimd};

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
                #[cfg(avx512)]
                if let Some(wide) = avx512::Avx512::new() {
                    return wide.enter(
                        #[inline(always)]
                        || kernel.run(wide),
                    );
                }
                pulp::Arch::new().dispatch(OnPulp(kernel, std::marker::PhantomData));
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

/// Like `vectorized`, and with AVX-512 too. It is for arithmetic on whole lanes: the compiler's
/// gathers, which come with AVX-512, would slow down other code.
#[inline(always)]
pub(crate) fn widest<R>(kernel: impl FnOnce() -> R) -> R {
    #[cfg(avx512)]
    if let Some(wide) = avx512::Avx512::new() {
        return wide.enter(kernel);
    }
    super::simd::vectorized(kernel)
}

#[cfg(avx512)]
#[allow(clippy::incompatible_msrv, reason = "only newer compilers see this")]
mod avx512 {
    use std::arch::x86_64::*;
    use std::sync::LazyLock;

    use bytemuck::{Pod, Zeroable};

    use super::Vectors;

    #[derive(Clone, Copy)]
    pub struct Avx512(());

    impl Avx512 {
        /// `None` if the processor lacks it, or the environment has `MARKERSTAT_NO_AVX512`.
        pub fn new() -> Option<Self> {
            static IS_USED: LazyLock<bool> = LazyLock::new(|| {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
                    && std::env::var_os("MARKERSTAT_NO_AVX512").is_none()
            });
            IS_USED.then_some(Self(()))
        }

        #[inline(always)]
        pub fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
            #[target_feature(enable = "avx512f,avx512dq,avx512vl")]
            unsafe fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            // SAFETY: `self` proves that the processor has these.
            unsafe { with_avx512(kernel) }
        }
    }

    /// bytemuck knows these vectors only under a feature that needs 1.89 too.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Wide<V>(V);

    // SAFETY: any 64 bytes are a valid vector.
    unsafe impl Zeroable for Wide<__m512d> {}
    unsafe impl Zeroable for Wide<__m512> {}
    unsafe impl Pod for Wide<__m512d> {}
    unsafe impl Pod for Wide<__m512> {}

    // SAFETY, for all of these: `self` proves that the processor has them.
    impl Vectors<f64> for Avx512 {
        operations! { self, f64, Wide<__m512d>,
            splat(value) { Wide(unsafe { _mm512_set1_pd(value) }) }
            add(a, b) { Wide(unsafe { _mm512_add_pd(a.0, b.0) }) }
            sub(a, b) { Wide(unsafe { _mm512_sub_pd(a.0, b.0) }) }
            mul_add(a, b, c) { Wide(unsafe { _mm512_fmadd_pd(a.0, b.0, c.0) }) }
            abs(a) { Wide(unsafe { _mm512_abs_pd(a.0) }) }
            or_zero(a) { Wide(unsafe { _mm512_maskz_mov_pd(_mm512_cmpord_pd_mask(a.0, a.0), a.0) }) }
        }
    }

    impl Vectors<f32> for Avx512 {
        operations! { self, f32, Wide<__m512>,
            splat(value) { Wide(unsafe { _mm512_set1_ps(value) }) }
            add(a, b) { Wide(unsafe { _mm512_add_ps(a.0, b.0) }) }
            sub(a, b) { Wide(unsafe { _mm512_sub_ps(a.0, b.0) }) }
            mul_add(a, b, c) { Wide(unsafe { _mm512_fmadd_ps(a.0, b.0, c.0) }) }
            abs(a) { Wide(unsafe { _mm512_abs_ps(a.0) }) }
            or_zero(a) { Wide(unsafe { _mm512_maskz_mov_ps(_mm512_cmpord_ps_mask(a.0, a.0), a.0) }) }
        }
    }
}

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
