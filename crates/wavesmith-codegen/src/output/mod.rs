//! What a runtime needs besides the code: descriptors, metadata, and the object that holds it all.

mod elf;
mod kernel;
mod metadata;

pub use elf::{Contents, write_object};
pub use kernel::CompiledKernel;
