//! Functions, blocks and instructions.

use super::{
    memory::{AtomicOperation, Fence, MemoryAccess},
    types::{Flags, Relation, Scalar, ShapeId},
};
use crate::unsupported::Unsupported;
use smallvec::SmallVec;

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Operand>,
    /// What a return assigns to.
    pub result: Option<Operand>,
    /// One for each leaf.
    pub locals: Vec<Local>,
    /// The leaves of all constants.
    pub constants: Vec<Leaf>,
    /// The first is the entry.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub scalar: Scalar,
    /// Whether a block reads what another has assigned.
    pub is_shared: bool,
    /// Whether it is assigned in several places, as a phi or an `alloca` is.
    pub is_mutable: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Leaf {
    Bits(u64),
    Undefined,
    /// An index into [`Module::variables`](super::Module::variables), and a distance in bytes.
    Address(u32, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub shape: ShapeId,
    pub place: Place,
}

/// Where an operand's first leaf is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Local(u32),
    Constant(u32),
}

#[derive(Debug, Default)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// Of the loop that this block jumps back to.
    pub hints: Option<LoopHints>,
}

#[derive(Debug, Default)]
pub enum Terminator {
    Jump(Edge),
    Branch(Operand, Edge, Edge),
    /// The value, the cases and the default.
    Switch(Operand, Vec<(u64, Edge)>, Edge),
    Return,
    #[default]
    Unreachable,
}

#[derive(Debug)]
pub struct Edge {
    pub target: u32,
    /// Destinations and sources, all assigned at once.
    pub moves: Vec<(Operand, Operand)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoopHints {
    pub unroll: Unroll,
    /// The language promises that it ends unless it has effects.
    pub must_progress: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    IfSmall,
    Never,
    Fully,
    Times(u32),
}

#[derive(Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub flags: Flags,
    pub result: Option<Operand>,
    pub operands: SmallVec<[Operand; 3]>,
}

#[derive(Debug)]
pub enum Kind {
    Copy,
    Freeze,
    Integer(IntegerOperation),
    Float(FloatOperation),
    Compare(Relation),
    /// The outcomes for which it holds, such as `LESS | EQUAL`.
    CompareFloats(u8),
    Cast(Cast),
    Select,
    /// The result's leaves start at this one of the operand's.
    Extract(u32),
    Insert(u32),
    /// The last operand is the index.
    ExtractElement,
    InsertElement,
    /// A negative index stands for an undefined element.
    Shuffle(Box<[i32]>),
    /// The first operand, plus `constant`, plus each further operand times its scale.
    Offset {
        constant: i64,
        scales: SmallVec<[i64; 2]>,
    },
    Allocate {
        size: u32,
        align: u32,
    },
    Load(MemoryAccess),
    /// Like an atomic, it has the address as its first operand.
    Store(MemoryAccess),
    Atomic(AtomicOperation, MemoryAccess),
    /// The destination, the source and the length.
    CopyMemory {
        to: MemoryAccess,
        from: MemoryAccess,
        may_overlap: bool,
    },
    /// The destination, the byte and the length.
    FillMemory(MemoryAccess),
    Fence(Fence),
    /// An index into [`Module::functions`](super::Module::functions).
    Call(u32),
    /// Without `llvm.` and the types.
    Intrinsic(&'static str),
    /// It matters only if it is reached.
    Unsupported(Unsupported),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerOperation {
    Add,
    Subtract,
    Multiply,
    SignedDivide,
    UnsignedDivide,
    SignedRemainder,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    LogicalShiftRight,
    ArithmeticShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Truncates or extends with zeros, also to and from pointers.
    Resize,
    SignExtend,
    ResizeFloat,
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
    Bits,
    AddressSpace,
}
