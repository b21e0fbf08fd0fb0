//! C structs that mirror Rust's options and results, field by field.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::marker::PhantomData;

use strum::VariantArray;

use super::pointers::{View, overlay};
use crate::base::runtime::error::invalid;
use crate::{Context, Result};

/// The C form of the Rust value `R`. It may point into that value.
pub(crate) trait Export<R> {
    fn export(value: &R, keep: &mut Keep) -> Self;
}

/// A C value that can be checked and copied into the Rust value `R`.
pub(crate) trait Import<R> {
    unsafe fn import(&self, ctx: &Context, name: &str) -> Result<R>;
}

/// Owns the nested structs of a result. Defaults have no storage, so theirs are null.
pub(crate) struct Keep(pub Option<Vec<Box<dyn Any>>>);

impl Keep {
    pub fn storage() -> Self {
        Self(Some(Vec::new()))
    }

    /// Keeps a value at a fixed address for as long as the result lives.
    fn hold<T: 'static>(&mut self, value: T) -> Option<&T> {
        let storage = self.0.as_mut()?;
        storage.push(Box::new(value));
        storage.last()?.downcast_ref()
    }
}

/// Zero for no, anything else for yes.
pub type mstat_flag = i32;
/// A position, counted from 0.
pub type mstat_index = usize;

/// Borrowed numbers; NaN is missing.
pub type mstat_doubles = View<f64>;
/// Borrowed integers; `MSTAT_MISSING` is missing.
pub type mstat_ints = View<i32>;
/// Borrowed counts.
pub type mstat_sizes = View<usize>;
/// Borrowed positions, counted from 0.
pub type mstat_indices = View<mstat_index>;

macro_rules! same_in_c {
    ($($number:ty),+) => {$(
        impl Export<$number> for $number {
            fn export(value: &Self, _: &mut Keep) -> Self {
                *value
            }
        }

        impl Import<$number> for $number {
            unsafe fn import(&self, _: &Context, _: &str) -> Result<Self> {
                Ok(*self)
            }
        }

        impl Import<Vec<$number>> for View<$number> {
            unsafe fn import(&self, ctx: &Context, name: &str) -> Result<Vec<$number>> {
                ctx.collect(unsafe { self.slice(name) }?.iter().copied(), name)
            }
        }
    )+};
}
same_in_c!(f64, i32, u64, usize);

impl Export<bool> for mstat_flag {
    fn export(value: &bool, _: &mut Keep) -> Self {
        Self::from(*value)
    }
}

impl Import<bool> for mstat_flag {
    unsafe fn import(&self, _: &Context, _: &str) -> Result<bool> {
        Ok(*self != 0)
    }
}

impl<T> Export<Vec<T>> for View<T> {
    fn export(values: &Vec<T>, _: &mut Keep) -> Self {
        Self::of(values)
    }
}

/// Text ends in a zero byte, so any that it holds becomes a space.
impl Export<String> for *const c_char {
    fn export(text: &String, keep: &mut Keep) -> Self {
        let text = CString::new(text.replace('\0', " ")).unwrap_or_default();
        keep.hold(text).map_or(std::ptr::null(), |text| text.as_ptr())
    }
}

impl Export<Vec<String>> for View<*const c_char> {
    fn export(texts: &Vec<String>, keep: &mut Keep) -> Self {
        let pointers: Vec<*const c_char> =
            texts.iter().map(|text| Export::export(text, keep)).collect();
        Self::of(keep.hold(pointers).map_or(&[], |pointers| pointers))
    }
}

impl Import<Vec<String>> for View<*const c_char> {
    unsafe fn import(&self, ctx: &Context, name: &str) -> Result<Vec<String>> {
        let names = unsafe { self.names(name) }?;
        ctx.collect((0..names.len()).map(|at| names.text(at)), name)
    }
}

/// The number of a variant of `E`, which C may set to anything.
#[repr(transparent)]
pub struct Choice<E>(i32, PhantomData<E>);

impl<E: VariantArray + PartialEq> Export<E> for Choice<E> {
    fn export(value: &E, _: &mut Keep) -> Self {
        Self(E::VARIANTS.iter().take_while(|&variant| variant != value).count() as i32, PhantomData)
    }
}

impl<E: VariantArray + Copy> Import<E> for Choice<E> {
    unsafe fn import(&self, _: &Context, name: &str) -> Result<E> {
        let code = self.0;
        let last = E::VARIANTS.len() - 1;
        let variant = usize::try_from(code).ok().and_then(|code| E::VARIANTS.get(code));
        variant
            .copied()
            .ok_or_else(|| invalid!("{name}: is {code}, but its constants go from 0 to {last}"))
    }
}

impl<E: VariantArray> Export<Vec<E>> for View<Choice<E>> {
    fn export(values: &Vec<E>, _: &mut Keep) -> Self {
        View::of(values).cast()
    }
}

impl<E: VariantArray + Copy> Import<Vec<E>> for View<Choice<E>> {
    unsafe fn import(&self, ctx: &Context, name: &str) -> Result<Vec<E>> {
        unsafe { self.slice(name)?.iter().map(|choice| choice.import(ctx, name)).collect() }
    }
}

impl<R, C: Export<R> + 'static> Export<R> for *const C {
    fn export(value: &R, keep: &mut Keep) -> Self {
        let nested = C::export(value, keep);
        keep.hold(nested).map_or(std::ptr::null(), std::ptr::from_ref)
    }
}

/// Null means the defaults, and so does any field that the caller's header does not have yet.
impl<R: Default, C: Export<R> + Import<R>> Import<R> for *const C {
    unsafe fn import(&self, ctx: &Context, name: &str) -> Result<R> {
        let defaults = R::default();
        if self.is_null() {
            return Ok(defaults);
        }
        let mut merged = C::export(&defaults, &mut Keep(None));
        // SAFETY: only the structs of `inputs!` are passed by pointer, and they start with their size.
        unsafe {
            overlay(&mut merged, *self, name)?;
            merged.import(ctx, name)
        }
    }
}

/// Nested options whose absence, a null pointer, switches a step off.
#[repr(transparent)]
pub struct Optional<C>(*const C);

impl<R, C: Export<R> + 'static> Export<Option<R>> for Optional<C> {
    fn export(value: &Option<R>, keep: &mut Keep) -> Self {
        Self(value.as_ref().map_or(std::ptr::null(), |value| Export::export(value, keep)))
    }
}

impl<R: Default, C: Export<R> + Import<R>> Import<Option<R>> for Optional<C> {
    unsafe fn import(&self, ctx: &Context, name: &str) -> Result<Option<R>> {
        (!self.0.is_null()).then(|| unsafe { self.0.import(ctx, name) }).transpose()
    }
}

/// Declares structs that the library fills. They may only ever grow at the end.
macro_rules! outputs {
    ($(#[mirrors($rust:ident)] struct $c:ident { $($field:ident: $type:ty,)+ })+) => {$(
        #[repr(C)]
        pub struct $c {
            $($field: $type,)+
        }

        impl $crate::ffi::support::mirror::Export<$rust> for $c {
            fn export(value: &$rust, keep: &mut $crate::ffi::support::mirror::Keep) -> Self {
                Self { $($field: $crate::ffi::support::mirror::Export::export(&value.$field, keep),)+ }
            }
        }
    )+};
}

/// Declares structs that the caller fills, with their init functions. Each starts with its size and
/// may only ever grow at the end. `#[pad(name)]` follows a lone 32-bit field with an unused one.
macro_rules! inputs {
    ($(
        #[mirrors($rust:ident, $init:ident)]
        struct $c:ident { $($(#[pad($pad:ident)])? $field:ident: $type:ty,)+ }
    )+) => {$(
        #[repr(C)]
        pub struct $c {
            size: usize,
            $($field: $type, $($pad: i32,)?)+
        }

        #[cfg(target_pointer_width = "64")]
        const _: () = assert!(
            size_of::<$c>() == 8 $(+ size_of::<$type>() $(+ { stringify!($pad); 4 })?)+,
            "implicit padding could not be told from a later field"
        );

        impl $crate::ffi::support::mirror::Export<$rust> for $c {
            fn export(value: &$rust, keep: &mut $crate::ffi::support::mirror::Keep) -> Self {
                Self {
                    size: size_of::<Self>(),
                    $($field: $crate::ffi::support::mirror::Export::export(&value.$field, keep), $($pad: 0,)?)+
                }
            }
        }

        impl $crate::ffi::support::mirror::Import<$rust> for $c {
            unsafe fn import(&self, ctx: &$crate::Context, _: &str) -> $crate::Result<$rust> {
                // SAFETY: the fields are as valid as the struct.
                unsafe {
                    Ok($rust {
                        $($field: $crate::ffi::support::mirror::Import::import(&self.$field, ctx, stringify!($field))?,)+
                    })
                }
            }
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $init(value: *mut $c, size: usize) {
            let keep = &mut $crate::ffi::support::mirror::Keep(None);
            let defaults = $crate::ffi::support::mirror::Export::export(&$rust::default(), keep);
            // SAFETY: the caller vouches for `size` bytes.
            unsafe { $crate::ffi::support::pointers::initialize(defaults, value, size) }
        }
    )+};
}

pub(crate) use {inputs, outputs};
