//! All that is known of an instruction before its operands have values.

use crate::{Access, Counter, Op, Register, Role};
use serde::{Deserialize, Serialize};

/// An operation in one encoding, on one processor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opcode {
    /// The name in AMD's manuals, without a suffix for the encoding: `v_add_f32`. It is for people to read.
    pub mnemonic: String,
    /// What it does.
    pub op: Op,
    /// What each operand is. An instruction may lack the last few. Empty unless operands were asked for.
    pub slots: Vec<Slot>,
    /// What it does besides.
    pub effects: Effects,
}

impl Opcode {
    /// Whether an operand receives a result.
    pub fn has_result(&self) -> bool {
        self.slots.iter().any(|slot| slot.access == Access::Write)
    }
}

/// The place of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// What it is for.
    pub role: Role,
    /// What happens to it, if it is a register.
    pub access: Access,
    /// Whether it has a bit for each lane, and so is as wide as the wave.
    pub is_lane_mask: bool,
}

/// What an instruction touches besides its operands, and what it costs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    /// The registers that it reads without naming them. `vcc` and `exec` are given whole.
    pub reads: Vec<Register>,
    /// The registers that it writes without naming them.
    pub writes: Vec<Register>,
    /// What executes it.
    pub unit: Unit,
    /// The counts that it raises until it has finished.
    pub counters: Vec<Counter>,
    /// The cycles until its result can be used, in LLVM's scheduling model. For an MFMA, its passes.
    pub latency: u16,
}

/// A part of a compute unit that executes instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    /// The scalar ALU, which here also stands for branches, waits and messages.
    Scalar,
    /// The vector ALU.
    Vector,
    /// The part of the vector ALU that approximates reciprocals, roots, logarithms and the like.
    Transcendental,
    /// The part of the vector ALU that multiplies matrices.
    Matrix,
    /// The scalar cache.
    ScalarMemory,
    /// Flat, global, scratch, buffer and image accesses.
    VectorMemory,
    /// The local data share.
    Lds,
    /// Output to the graphics pipeline.
    Export,
}

impl Unit {
    /// Whether it is the vector ALU or a part of it.
    pub fn is_vector_alu(self) -> bool {
        matches!(self, Self::Vector | Self::Transcendental | Self::Matrix)
    }
}
