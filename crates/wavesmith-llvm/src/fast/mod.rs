//! Has `wavesmith-codegen` make the kernels that it can, checks them, and leaves the rest of the module to LLVM.

mod guard;
mod instruction_set;
mod kernels;
mod remainder;
mod verify;

pub use guard::catches_panics;
pub use instruction_set::Tables;
pub use kernels::{Attempt, Request, attempt};
