//! Machine code before it is encoded: blocks of instructions on virtual registers, and then on real ones.
//!
//! Every dword is a register of its own, and an operand of several is a run of numbers. Blocks have two kinds of edges.
//! A wave follows the linear ones, through both arms of a divergent `if`, and a lane follows the logical ones. SGPRs live
//! along the first and VGPRs along the second.

mod dead;
mod instruction;
mod liveness;
mod program;
mod schedule;

pub use dead::drop_dead_code;
pub use instruction::{Bank, EXEC, Instruction, Operand, Spaces, VCC, Virtual, What};
pub use liveness::Liveness;
pub use program::{Block, Exit, Inputs, Program};
pub use schedule::{peak_demand, schedule};
