//! What an AMD GPU instruction is, in terms that hold for every generation.
//!
//! An [`Instruction`] is an [`Opcode`] with values for its operands. The opcode has three parts:
//!
//! | Part | Answers | Comes from |
//! |---|---|---|
//! | [`Op`] | What does it do? | The mnemonic, which [`Op::from_mnemonic`] alone reads |
//! | [`Slot`]s | What is each operand for? | LLVM's tables |
//! | [`Effects`] | What else does it touch, on which unit, for how long? | LLVM's tables |
//!
//! This crate does not link LLVM and cannot decode. A worker answers a [`DecodeRequest`] with [`Decoded`].

mod counter;
mod decode;
mod instruction;
mod mnemonic;
mod op;
mod opcode;
mod program_counter;
mod register;
mod review;
mod role;
mod types;

pub use counter::Counter;
pub use decode::{CodePiece, DecodeRequest, Decoded, DecodedInstruction};
pub use instruction::{Instruction, Operand, RegisterUse};
pub use mnemonic::Keywords;
pub use op::{
    Action, Addressing, Alu, Atomic, AtomicFunction, Barrier, Cache, Components, Condition, Control,
    Conversion, Element, Extreme, Family, Function, Hint, ImageAccess, LaneOp, LevelSource, Logic, Matrix,
    MatrixKind, Memory, Op, Orderings, Relative, Sampling, SourceOrder, State, Wait,
};
pub use opcode::{Effects, Opcode, Slot, Unit};
pub use program_counter::program_counter_use;
pub use register::{Half, Register, RegisterFile};
pub use review::{Advice, Remark, Review, ReviewRequest, ReviewTopic, ReviewedBlock, ReviewedFunction};
pub use role::{Access, Role};
pub use types::Type;
