//! The library's one error type.

use std::fmt;

/// Why a call failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument cannot be used.
    InvalidInput,
    /// A buffer exceeds the memory ceiling or what the system gives.
    OutOfMemory,
    /// The progress callback asked to stop.
    Cancelled,
}

/// A failed call. Its text names the argument, the position and the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The result of every analysis.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    /// Rewrites the message of an invalid input, to say where in a larger analysis it was met.
    pub(crate) fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self.kind {
            ErrorKind::InvalidInput => Self { message: reword(self.message), ..self },
            _ => self,
        }
    }

    /// Why the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// An [`ErrorKind::InvalidInput`] error with a formatted message.
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::InvalidInput, format!($($message)+))
    };
}

/// Returns an invalid-input error unless the condition holds. A comparison with NaN never holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::base::error::invalid!($($message)+)),
        }
    };
}

pub(crate) use {ensure, invalid};
