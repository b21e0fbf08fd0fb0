//! The types of number that a matrix can hold, and the ways to name some of its rows or columns.

use std::ops::Range;

use ndarray::{ArrayBase, ArrayView2, Ix2, ViewRepr};

use super::labels::MISSING;

/// A number that a [`Matrix`](crate::Matrix) can hold: `f64`, `f32`, `i32` or `u16`.
pub trait Element: Stored {}

/// What the library needs of an element. Nobody outside can name it, so the types are fixed.
pub trait Stored: Copy {
    fn real(self) -> f64;
    fn dense(view: ArrayView2<'_, Self>) -> Dense<'_>;
    fn numbers(values: &[Self]) -> Numbers<'_>;
}

// Spelled out, because the alias `ArrayView2` would keep the lifetime from shrinking.
type View<'a, T> = ArrayBase<ViewRepr<&'a T>, Ix2, T>;

/// A value for every row and column.
#[derive(Debug, Clone, Copy)]
pub enum Dense<'a> {
    Real(View<'a, f64>),
    Float(View<'a, f32>),
    Integer(View<'a, i32>),
    Short(View<'a, u16>),
}

/// Values in a line.
#[derive(Debug, Clone, Copy)]
pub enum Numbers<'a> {
    Real(&'a [f64]),
    Float(&'a [f32]),
    Integer(&'a [i32]),
    Short(&'a [u16]),
}

/// Evaluates the body with `$own` bound to what a `Dense` or `Numbers` holds, whatever its type.
macro_rules! with_any {
    ($kind:ident, $value:expr, $own:ident => $body:expr) => {
        match $value {
            $kind::Real($own) => $body,
            $kind::Float($own) => $body,
            $kind::Integer($own) => $body,
            $kind::Short($own) => $body,
        }
    };
}
pub(super) use with_any;

macro_rules! element {
    ($number:ty, $variant:ident, $real:expr) => {
        impl Element for $number {}

        impl Stored for $number {
            #[inline(always)]
            fn real(self) -> f64 {
                $real(self)
            }

            fn dense(view: ArrayView2<'_, Self>) -> Dense<'_> {
                Dense::$variant(view)
            }

            fn numbers(values: &[Self]) -> Numbers<'_> {
                Numbers::$variant(values)
            }
        }
    };
}
element!(f64, Real, f64::from);
element!(f32, Float, f64::from);
element!(i32, Integer, |value| if value == MISSING { f64::NAN } else { f64::from(value) });
element!(u16, Short, f64::from);

/// Some rows or columns.
#[derive(Clone)]
pub(crate) enum Lines<'a> {
    Run(Range<usize>),
    List(&'a [usize]),
}

impl From<Range<usize>> for Lines<'_> {
    fn from(run: Range<usize>) -> Self {
        Self::Run(run)
    }
}

impl<'a, T: AsRef<[usize]> + ?Sized> From<&'a T> for Lines<'a> {
    fn from(list: &'a T) -> Self {
        Self::List(list.as_ref())
    }
}

impl Lines<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::List(list) => list.len(),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(move |place| match self {
            Self::Run(run) => run.start + place,
            Self::List(list) => list[place],
        })
    }
}

/// The addresses that a slice covers.
pub(super) fn addresses<T>(values: &[T]) -> Range<usize> {
    values.as_ptr().addr()..values.as_ptr().addr() + size_of_val(values)
}
