//! Why a kernel is left to LLVM.

use std::fmt;

/// What the back end met and cannot compile, as a clause such as "it has a recursive call".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);

pub type Result<T = ()> = std::result::Result<T, Unsupported>;

impl Unsupported {
    /// `what` is a noun phrase, such as "inline assembly".
    pub fn has(what: impl fmt::Display) -> Self {
        Self(format!("it has {what}"))
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
