//! Machine code as assembly, in a form that costs no allocation for each instruction.

use serde::{Deserialize, Serialize};

/// The text of some code, for callers that need no [`Decoded`](wavesmith_isa::Decoded).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Disassembly {
    /// The text of each instruction, with nothing between them.
    #[serde(with = "serde_bytes")]
    pub text: Vec<u8>,
    /// They cover every byte of the code.
    pub instructions: Vec<DisassembledInstruction>,
}

/// One instruction, or up to four bytes that are none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DisassembledInstruction {
    /// The number of bytes.
    pub size: u8,
    /// Zero if the bytes are no instruction.
    pub text_length: u16,
    /// From its own address to a branch's constant target.
    pub branch: Option<i32>,
}
