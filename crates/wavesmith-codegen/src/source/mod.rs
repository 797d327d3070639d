//! What the back end takes: functions as LLVM's IR has them, in plain types that need no LLVM.
//!
//! A value is a row of scalars, its *leaves*. Locals are variables, not SSA: a phi is assigned on each edge, and
//! an `alloca` that is only loaded and stored is a local too.
#![allow(missing_docs, reason = "the names follow LLVM's language reference")]

mod function;
mod kernel;
mod memory;
mod types;

pub use function::{
    Block, Cast, Edge, FloatOperation, Function, Instruction, IntegerOperation, Kind, Leaf, Local, LoopHints,
    Operand, Place, Terminator, Unroll,
};
pub use kernel::{Argument, Kernel, Module, Storage, Variable};
pub use memory::{AtomicOperation, Fence, MemoryAccess, Ordering, Scope, Space};
pub use types::{EQUAL, Flags, GREATER, LESS, Relation, Scalar, Shape, ShapeId, Sign, UNORDERED};
