//! What the translation of an instruction starts from, and what it makes.

mod handler;
mod operands;
mod stop;

pub use handler::{Environment, Handler, Translation, common_op, no_effect, op, register_op, vector_op};
pub use operands::{Instruction, Scalar, holds};
pub use stop::{BadAccess, BarrierQuestion, BarrierUse, Cause, Direction, Problem, Step, Stop};
