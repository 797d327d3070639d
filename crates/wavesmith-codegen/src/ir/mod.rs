//! The optimiser's form of a kernel: SSA values in a tree of blocks, `if`s and loops.
//!
//! - A value is a truth value, 32 bits or 64 bits. Its operations give it a meaning, so a bit cast is no operation.
//! - A narrower integer is extended with zeros. A half or a bfloat is in the low 16 bits, and the rest may be anything.
//! - An operation without effects stands in the outermost block that has all its operands, and exists once. So finding
//!   repeats and hoisting from loops need no pass. [`crate::optimize::sink`] moves it to its uses at the end.
//! - A value is not used outside its block. It leaves as a result of the `if` or the loop.

mod evaluate;
mod facts;
mod function;
mod op;
mod text;
mod validate;

pub use evaluate::{evaluate, float_bits, float_value};
pub use facts::Facts;
pub use function::{Block, BlockId, BlockInfo, Function, If, Loop, Original, Slot, Statement, Value};
pub(crate) use op::formats;
pub use op::{
    Access, BitCount, FloatOp, Format, Image, Lanes, Matrix, NativeKind, Number, Object, Op, Segment, Type,
    modifier,
};
pub use validate::validate;
