//! Fills in the instruction model from LLVM's disassembler and its tables.

mod bridge;
mod decode;
mod effects;
mod opcode;
mod register;

pub use bridge::RememberedEncodings;
pub use decode::{decode, describe_if_present, instruction_set, text, whole_register_features};
