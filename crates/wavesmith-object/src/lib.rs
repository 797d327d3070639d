//! Reads AMD GPU code objects, offload bundles and the host files that hold them.
//!
//! Readers borrow their input and touch only the bytes that they need. A damaged input gives an
//! [`Error`] that names the field and its offset, and every size is checked against [`limits`]
//! before memory is set aside for it.

#![forbid(unsafe_code)]

mod code_object;
mod descriptor;
pub mod elf;
mod error;
pub mod limits;
mod metadata;
mod reader;

pub use code_object::CodeObject;
pub use descriptor::{KernelDescriptor, UserSgpr};
pub use error::{Error, Result};
pub use metadata::{Argument, ArgumentKind, Hidden, Kernel, KernelKind, Metadata, Value};
