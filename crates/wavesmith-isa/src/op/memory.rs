//! Loads, stores, atomics and the control of caches.

use super::image::ImageAccess;
use crate::{Half, Type};
use serde::{Deserialize, Serialize};

/// An access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Memory {
    /// Which memory it reaches, and through what.
    pub family: Family,
    /// What it does there.
    pub action: Action,
    /// How it finds each lane's address.
    pub addressing: Addressing,
}

/// The families of memory instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Family {
    /// Global memory, LDS or scratch, as each address says.
    Flat,
    /// Global memory.
    Global,
    /// Scratch.
    Scratch,
    /// Whatever a resource in four scalar registers describes.
    Buffer {
        /// The address registers start with a record's index.
        indexed: bool,
        /// The address registers end with a byte offset.
        offset: bool,
        /// A further register receives a status.
        status: bool,
    },
    /// An image, which eight scalar registers describe.
    Image(ImageAccess),
    /// LDS.
    Lds,
    /// Global memory, once for the wave.
    Scalar,
    /// A buffer, once for the wave.
    ScalarBuffer,
    /// The wave's scratch, once for the wave.
    ScalarScratch,
}

/// What an instruction does at each address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    /// From memory to registers.
    Load(Element),
    /// From registers to memory.
    Store(Element),
    /// A change in one step. If the instruction has a result, that is the old value.
    Atomic(Atomic),
    /// A change to one place in LDS, whose operand is another place there.
    AtomicFromLds(Atomic),
    /// From memory to LDS, at `m0`.
    LoadToLds(Element),
    /// From LDS, at `m0`, to memory.
    StoreFromLds(Element),
    /// A load that transposes a tile of a matrix across the lanes.
    LoadTransposed {
        /// The bytes for each lane.
        size: u8,
        /// The width of the matrix's values.
        bits: u8,
    },
    /// Loads those of 32 registers that the bits of `m0` choose.
    LoadBlock,
    /// Stores those of 32 registers that the bits of `m0` choose.
    StoreBlock,
    /// A load that converts from a pixel format.
    LoadFormatted(Components),
    /// A store that converts to a pixel format.
    StoreFormatted(Components),
    /// A load of the components of a pixel that an operand chooses.
    LoadImage,
    /// A store of them.
    StoreImage,
    /// Adds the number of active lanes to a counter at `m0`, and gives them all the old count.
    Append,
    /// The same, but subtracts.
    Consume,
}

impl Action {
    /// Whether it reads and writes memory in one step.
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Atomic(_) | Self::AtomicFromLds(_) | Self::Append | Self::Consume)
    }

    /// Whether what it loads goes to LDS, and not to registers.
    pub fn loads_to_lds(self) -> bool {
        matches!(self, Self::LoadToLds(_) | Self::LoadFormatted(Components { to_lds: true, .. }))
    }

    /// Whether it can change the memory that its address is in.
    pub fn writes(self) -> bool {
        self.is_atomic()
            || matches!(
                self,
                Self::Store(_)
                    | Self::StoreFromLds(_)
                    | Self::StoreBlock
                    | Self::StoreFormatted(_)
                    | Self::StoreImage
            )
    }
}

/// How an instruction finds each lane's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Addressing {
    /// From its operands.
    Operands,
    /// The lanes take consecutive dwords.
    Consecutive,
    /// Each lane has two, whose offsets count this many elements.
    Two(u8),
}

/// What a load or store moves for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Element {
    /// The bytes in memory.
    pub size: u8,
    /// Whether a load of under four bytes extends the sign.
    pub signed: bool,
    /// The half of the register that it concerns, if not all of it.
    pub half: Option<Half>,
}

/// The values that a formatted access has in each lane's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Components {
    /// From 1 to 4.
    pub count: u8,
    /// If they have 16 bits, the half of its register in which the first lies.
    pub half: Option<Half>,
    /// Whether they go to LDS, at `m0`, in place of registers.
    pub to_lds: bool,
}

/// An atomic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Atomic {
    /// What becomes of the value in memory.
    pub function: AtomicFunction,
    /// The value's type. A 16-bit type means two such values in a dword.
    pub of: Type,
}

/// A new value for memory, from the `old` one and the operands `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicFunction {
    /// `a`.
    Swap,
    /// `a`, if `old` is `b`.
    SwapIfSecond,
    /// `b`, if `old` is `a`.
    SwapIfFirst,
    /// For each dword, that of `a` without its top bit, if that bit is set.
    SwapIfMarked,
    /// `old + a`.
    Add,
    /// `old + a` in the upper dword, once the lower has reached that of `a`, which it then counts on from.
    OrderedAdd,
    /// `old - a`.
    Subtract,
    /// `a - old`.
    SubtractFrom,
    /// `old - a`, or zero if that is negative.
    SubtractOrZero,
    /// `old - a`, or `old` if that is negative.
    SubtractOrKeep,
    /// `old - a`, or `old + b` if that is negative.
    SubtractOrAdd,
    /// `old + 1`, or zero from `a` on.
    Increment,
    /// `old - 1`, or `a` at zero and above `a`.
    Decrement,
    /// The lesser of `old` and `a`.
    Min,
    /// The greater of `old` and `a`.
    Max,
    /// `old & a`.
    And,
    /// `old | a`.
    Or,
    /// `old ^ a`.
    Xor,
    /// `old & !a | b`.
    MaskOr,
}

impl AtomicFunction {
    /// Whether it has the operand `b`.
    pub fn has_second_operand(self) -> bool {
        matches!(self, Self::SwapIfSecond | Self::SwapIfFirst | Self::SubtractOrAdd | Self::MaskOr)
    }
}

/// The control of a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cache {
    /// Invalidates the vector cache of this level: 0 or 1 on RDNA, and 1 or 2 before it.
    InvalidateLevel(u8),
    /// Invalidates the vector caches out to the scope in its cache policy.
    Invalidate,
    /// Writes the vector caches back, out to the scope in its cache policy.
    WriteBack,
    /// Both.
    WriteBackAndInvalidate,
    /// Invalidates the scalar cache, or drops lines from it.
    InvalidateScalar,
    /// Writes the scalar cache back.
    WriteBackScalar,
    /// Invalidates the instruction cache.
    InvalidateInstructions,
}
