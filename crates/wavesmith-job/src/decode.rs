//! Machine code as LLVM's disassembler understands it.

use serde::{Deserialize, Serialize};
use wavesmith_target::{Processor, WaveSize};

/// Asks a worker to decode machine code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecodeRequest {
    /// The processor that the code is for.
    pub processor: Processor,
    /// Decides whether a lane mask is one register or two.
    pub wave_size: WaveSize,
    /// The code. Decoding starts afresh at each piece, and no instruction spans two.
    pub pieces: Vec<CodePiece>,
    /// Whether to fill in [`Instruction::operands`].
    pub with_operands: bool,
    /// Whether to fill in [`Instruction::text`].
    pub with_text: bool,
}

/// A run of machine code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodePiece {
    /// The address of the first byte.
    pub address: u64,
    /// The bytes.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// The answer to a [`DecodeRequest`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decoded {
    /// Each opcode that occurs, once.
    pub opcodes: Vec<Opcode>,
    /// The instructions, which cover every byte of the pieces, in the pieces' order.
    pub instructions: Vec<Instruction>,
}

impl Decoded {
    /// The opcode of one of these instructions, unless its bytes mean nothing.
    pub fn opcode(&self, instruction: &Instruction) -> Option<&Opcode> {
        self.opcodes.get(instruction.opcode? as usize)
    }
}

/// An operation in one encoding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opcode {
    /// The name in AMD's manuals, without a suffix for the encoding: `v_add_f32`.
    pub mnemonic: String,
    /// What the opcode says beyond its mnemonic.
    pub variant: Variant,
    /// What each operand is for. An instruction may lack the last few. Empty unless operands were asked for.
    pub roles: Vec<Role>,
}

/// What tells opcodes of one mnemonic apart, where their operands do not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variant {
    /// Nothing.
    Plain,
    /// A buffer access.
    Buffer {
        /// The address registers start with a record's index.
        indexed: bool,
        /// The address registers end with a byte offset.
        offset: bool,
        /// The data goes to LDS.
        to_lds: bool,
        /// A further register receives a status.
        status: bool,
    },
    /// Two operations issued together, by the mnemonics that they have alone.
    Dual(String, String),
}

/// One instruction, or up to four bytes that are none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    /// The address of the first byte.
    pub address: u64,
    /// The number of bytes.
    pub size: u8,
    /// An index into [`Decoded::opcodes`], or `None` for bytes that are no instruction.
    pub opcode: Option<u32>,
    /// The operands, in the order of [`Opcode::roles`]. Empty unless asked for.
    pub operands: Vec<Operand>,
    /// The instruction as assembly, without indentation. Empty unless asked for.
    pub text: String,
    /// Where a branch or call with a constant target goes.
    pub branch_target: Option<u64>,
}

/// The value of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    /// One register or several in a row.
    Register(Register),
    /// A field of the encoding, or a constant as the bits that an operand of its type receives.
    Immediate(i64),
    /// An encoding that names nothing.
    Invalid,
}

/// Consecutive 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Register {
    /// The kind of register.
    pub file: RegisterFile,
    /// The first one's number: `vcc_hi` is number 1 of [`RegisterFile::Vcc`].
    pub index: u16,
    /// How many there are.
    pub count: u8,
    /// Whether only the upper 16 bits are meant.
    pub high_half: bool,
}

/// The kinds of register, and the values that are read as if they were registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum RegisterFile {
    Scalar,
    Vector,
    Accumulator,
    TrapTemporary,
    Vcc,
    Exec,
    M0,
    Null,
    FlatScratch,
    XnackMask,
    Scc,
    VccIsZero,
    ExecIsZero,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    Other,
}

/// What an operand is for. The names are those of the fields in AMD's manuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Role {
    Vdst,
    Sdst,
    Src0,
    Src1,
    Src2,
    Src0Modifiers,
    Src1Modifiers,
    Src2Modifiers,
    /// The constant of `v_fmaak_f32` and its like.
    Literal,
    Simm16,
    Clamp,
    Omod,
    OpSel,
    ByteSel,
    TruthTable,
    // The second operation of a dual issue. The first has the ordinary roles.
    VdstY,
    Src0Y,
    Src1Y,
    // SDWA
    DstSel,
    DstUnused,
    Src0Sel,
    Src1Sel,
    // DPP
    DppControl,
    Dpp8,
    RowMask,
    BankMask,
    BoundControl,
    FetchInactive,
    // Memory
    Vaddr,
    Saddr,
    Vdata,
    Data1,
    Sbase,
    Resource,
    Soffset,
    Offset,
    Offset0,
    Offset1,
    Gds,
    CachePolicy,
    /// Repeats another operand, or matters only to graphics.
    Other,
}
