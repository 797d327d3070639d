//! What instructions do. Names that differ between generations come to the same value here.

mod alu;
mod control;
mod image;
mod lanes;
mod matrix;
mod memory;
mod operation;

pub use alu::{Alu, Conversion, Extreme, Function, Logic, Orderings, Relative, SourceOrder};
pub use control::{Barrier, Condition, Control, Hint, State, Wait};
pub use image::{ImageAccess, LevelSource, Sampling};
pub use lanes::LaneOp;
pub use matrix::{Matrix, MatrixKind};
pub use memory::{Action, Addressing, Atomic, AtomicFunction, Cache, Components, Element, Family, Memory};
pub use operation::Op;
