//! Wrappers over LLVM's C interface.
//!
//! Each unsafe block here hands LLVM a pointer that one of these wrappers owns or borrows. The lifetimes keep
//! a module inside its context, and a value inside its module. They do not stop the use of a value that was erased
//! or replaced, so callers look values up again after a pass or a link.
#![allow(clippy::undocumented_unsafe_blocks)]

mod atomics;
mod builder;
mod calls;
mod context;
mod export;
mod head_start;
mod instruction;
mod kept;
mod machine;
mod metadata;
mod module;
mod original;
mod positions;
mod raw;
mod read;
mod types;
mod value;

pub use builder::Builder;
pub use context::{Context, LlvmMessage, Shortage};
pub use export::Exporter;
pub use head_start::HeadStart;
pub use llvm_sys::{
    LLVMAtomicRMWBinOp as AtomicOperation, LLVMLinkage as Linkage, LLVMOpcode as Opcode,
    LLVMTypeKind as TypeKind, LLVMVisibility as Visibility,
};
pub use machine::{Machine, MachineKey, Machines, PassOptions, SIMPLIFIED, UNTOUCHED};
pub use module::Module;
pub use original::Original;
pub use positions::AssemblyPositions;
pub use types::Type;
pub use value::Value;
