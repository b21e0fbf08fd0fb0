//! The library's one error type.

use std::fmt;

use strum::{Display, EnumString, VariantArray};

/// Why a call failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument cannot be used.
    InvalidInput,
    /// The call exceeds the memory ceiling or what the system gives.
    OutOfMemory,
    /// The progress callback asked to stop.
    Cancelled,
}

/// What went wrong, for programs that react to a failure. More codes may follow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
#[non_exhaustive]
pub enum ErrorCode {
    /// Nothing did.
    #[default]
    NoError,
    /// An argument cannot be used, for a reason that has no code of its own.
    Invalid,
    /// A value is missing, which the method cannot take.
    MissingValue,
    /// A value is infinite.
    InfiniteValue,
    /// Two lists of samples or genes cannot be paired.
    Unpaired,
    /// It cannot be told what the values are, or on what scale.
    UnclearValues,
    /// The outcome cannot be told from a covariate or from the strata.
    Confounded,
    /// The result would be biased, because the data that it is tested on have shaped it.
    Circular,
    /// The call needs more memory than it may have.
    OutOfMemory,
    /// The progress callback asked to stop.
    Cancelled,
    /// The library has a bug.
    Internal,
}

/// A failed call. Its text names the argument, the position and the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    code: ErrorCode,
    /// "argument: cause", or just the cause if no one argument is at fault.
    message: String,
}

/// The result of every analysis.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(code: ErrorCode, message: String) -> Self {
        Self { code, message }
    }

    /// Rewrites the message of an invalid input, to say where in a larger analysis it was met.
    pub(crate) fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self.kind() {
            ErrorKind::InvalidInput => Self { message: reword(self.message), ..self },
            _ => self,
        }
    }

    /// The same error under a more telling code.
    pub(crate) fn coded(self, code: ErrorCode) -> Self {
        Self { code, ..self }
    }

    /// Whether the input, the memory or the caller stopped the call.
    pub fn kind(&self) -> ErrorKind {
        match self.code {
            ErrorCode::OutOfMemory => ErrorKind::OutOfMemory,
            ErrorCode::Cancelled => ErrorKind::Cancelled,
            _ => ErrorKind::InvalidInput,
        }
    }

    /// What went wrong.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// The name of the argument or option at fault; empty if it is not one alone.
    pub fn argument(&self) -> &str {
        let is_name = |name: &&str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_'));
        self.message.split_once(": ").map(|parts| parts.0).filter(is_name).unwrap_or("")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// An error of the input with a formatted message, which an [`ErrorCode`] may precede.
macro_rules! invalid {
    ($code:ident, $($message:tt)+) => {
        $crate::base::runtime::error::Error::new($crate::base::runtime::error::ErrorCode::$code, format!($($message)+))
    };
    ($($message:tt)+) => {
        $crate::base::runtime::error::invalid!(Invalid, $($message)+)
    };
}

/// Returns an invalid-input error unless the condition holds. A comparison with NaN never holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::base::runtime::error::invalid!($($message)+)),
        }
    };
}

pub(crate) use {ensure, invalid};
