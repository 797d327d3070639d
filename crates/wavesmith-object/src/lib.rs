//! Reads AMD GPU code objects, offload bundles and the host files that hold them, and has the rules for
//! loading a code object and for naming its kernels.
//!
//! Readers borrow their input and touch only the bytes that they need. A damaged input gives an
//! [`Error`] that names the field and its offset, and every size is checked against [`limits`]
//! before memory is set aside for it.

#![forbid(unsafe_code)]

pub mod archive;
mod backend_note;
pub mod bundle;
mod choose;
mod code_object;
mod debug;
mod decompress;
mod descriptor;
pub mod elf;
mod error;
mod fat;
pub mod limits;
pub mod loader;
pub mod magic;
mod metadata;
pub mod names;
mod place;
mod reader;
pub mod relocation;

pub use backend_note::BackendNote;
pub use choose::{ChoiceError, choose_kernel};
pub use code_object::CodeObject;
pub use debug::{Definition, Frame, Symbolizer};
#[doc(hidden)]
pub use debug::{
    FunctionVariables, PlacedVariable, Pointee, PointerRole, PointerUse, UnsetValue, data_behind_parameters,
};
pub use descriptor::{KernelDescriptor, KernelStart, UserSgpr};
pub use error::{Error, Result};
pub use fat::{Format, Group, Image, ImageKind, find_groups, leading_size};
pub use magic::{FileKind, is_bitcode};
pub use metadata::{Argument, ArgumentKind, Hidden, Kernel, KernelKind, Metadata, Value};
pub use names::demangle;
pub use place::{Excerpt, Place};
