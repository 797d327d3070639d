//! Pointers that the program has passed.

use crate::error::Error;
use wavesmith_runtime::NullPointer;

pub type Pointer<T> = wavesmith_runtime::Pointer<T, Error>;
pub type Text = wavesmith_runtime::Text<Error>;

impl NullPointer for Error {
    const ERROR: Self = Self::InvalidValue;
}
