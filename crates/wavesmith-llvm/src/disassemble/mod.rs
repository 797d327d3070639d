//! Fills in the instruction model from LLVM's disassembler and its tables.

mod bridge;
mod decode;
mod effects;
mod opcode;
mod register;

pub use decode::{decode, instruction_set, text};
