//! Types and operations.

use crate::source::{AtomicOperation, Fence, MemoryAccess, Relation, Sign, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    None,
    Bool,
    B32,
    B64,
    /// Dwords, which only [`Op::Extract`] reads.
    Tuple(u8),
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::B64 => 64,
            _ => 32,
        }
    }

    /// All its bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    pub fn dwords(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Bool | Self::B32 => 1,
            Self::B64 => 2,
            Self::Tuple(count) => count,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    pub fn ty(self) -> Type {
        if self == Self::Double { Type::B64 } else { Type::B32 }
    }

    pub fn sign_bit(self) -> u64 {
        match self {
            Self::Half => 1 << 15,
            Self::Single => 1 << 31,
            Self::Double => 1 << 63,
        }
    }

    /// One of three things, for half, single and double precision.
    pub fn choose<T: Copy>(self, choices: [T; 3]) -> T {
        choices[self as usize]
    }
}

/// The names of an instruction for the three formats, for [`Format::choose`].
macro_rules! formats {
    ($stem:literal) => {
        [concat!($stem, "_F16"), concat!($stem, "_F32"), concat!($stem, "_F64")]
    };
}

pub(crate) use formats;

/// What a conversion reads or gives. Integers have 32 bits, and a conversion to one saturates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Integer(Sign),
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Multiply,
    Fma,
    Divide,
    /// This and the next only change the sign bit.
    Negate,
    Absolute,
    /// As the hardware has them: a signalling NaN is not ignored.
    Min,
    Max,
    Canonicalize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitCount {
    Ones,
    /// This and the next give -1 for zero.
    LeadingZeros,
    TrailingZeros,
}

/// The modifiers of a source. A packed instruction has them for its low lane and for its high one.
pub mod modifier {
    pub const NEGATE: u8 = 1;
    pub const ABSOLUTE: u8 = 2;
    pub const NEGATE_HIGH: u8 = 2;
    pub const LOW_FROM_HIGH: u8 = 4;
    pub const HIGH_FROM_HIGH: u8 = 8;
}

/// Which of an instruction's sources, and whether its result, are floating-point numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NativeKind {
    Integer,
    /// All of them.
    Float(Format),
    /// The first source and the result.
    Scale(Format),
    /// The first source.
    Inspect(Format),
    /// Pairs of halves, with the modifiers of each source.
    Packed([u8; 3]),
    /// Packed integers or halves, with a bit for each source that is signed where the instruction has to be told.
    Dot {
        signs: u8,
        clamps: bool,
    },
}

/// Memory that the runtime fills before the kernel starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    Arguments,
    Hidden,
    Dispatch,
}

/// What an address is known to point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Unknown,
    Argument(u16),
    Restrict(u16),
    Variable(u16),
    Slot(u16),
}

/// The operands of an access are a base, an unsigned 32-bit offset, and then any data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    pub object: Object,
    /// In bytes. A load of one or two extends with zeros.
    pub size: u8,
    pub how: MemoryAccess,
    /// Added to the address.
    pub offset: i32,
    /// If not zero, the second half of an access to LDS starts so many bytes after the first.
    pub stride: u16,
    /// Whether a load goes through the scalar cache.
    pub is_scalar: bool,
    /// Whether a store is part of the copy of a slot's [`Original`](super::Original).
    pub copies_original: bool,
}

impl Access {
    pub fn new(space: Space, size: u32, how: MemoryAccess) -> Self {
        Self {
            space,
            object: Object::Unknown,
            size: size as u8,
            how,
            offset: 0,
            stride: 0,
            is_scalar: false,
            copies_original: false,
        }
    }

    /// Whether the two can have a byte in common, whatever their addresses are.
    pub fn may_meet(self, other: Self) -> bool {
        let spaces_meet =
            self.space == other.space || self.space == Space::Generic || other.space == Space::Generic;
        let objects_meet = match (self.object, other.object) {
            (Object::Unknown, _) | (_, Object::Unknown) => true,
            (Object::Argument(_), Object::Argument(_) | Object::Variable(_))
            | (Object::Variable(_), Object::Argument(_)) => true,
            (one, other) => one == other,
        };
        let is_read_only = |it: Self| it.space == Space::Constant || it.how.is_invariant;
        spaces_meet && objects_meet && !is_read_only(self) && !is_read_only(other)
    }
}

/// Operations whose results depend on which lanes are active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    Ballot,
    ReadFirst,
    /// The value and the lane.
    Read,
    /// The address and the value. It pulls if true, and otherwise pushes.
    Permute(bool),
    Swizzle(u16),
    /// The old value and the source.
    Dpp {
        control: u16,
        row_mask: u8,
        bank_mask: u8,
        bound_control: bool,
    },
    /// The old value, the source and two selectors.
    PermuteRows {
        crosses: bool,
        fetches_inactive: bool,
        bound_control: bool,
    },
}

/// Its operands are the dwords of A, B and C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub name: &'static str,
    /// The dwords of each of A and B.
    pub input_size: u8,
    /// MFMA's `cbsz`, `abid` and `blgp`, or the modifiers of WMMA's sources.
    pub fields: [u8; 3],
    pub clamps: bool,
}

/// Its operands are 8 dwords of descriptor, 4 of sampler for a sample, the coordinates, and any data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// Such as `IMAGE_SAMPLE_LZ`.
    pub name: &'static str,
    /// As gfx10 numbers them.
    pub dimension: u8,
    pub coordinates: u8,
    pub channels: u8,
    pub has_sampler: bool,
    pub is_unnormalized: bool,
    pub stores: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u64),
    Undefined,
    /// A variable of a loop.
    Parameter,
    /// What an `if` or a loop gives.
    Result,

    ItemId(u8),
    GroupId(u8),
    /// The segment's address.
    Segment(Segment),
    /// The dword at this offset.
    Preloaded(Segment, u32),
    /// The pointer that is this argument of the kernel.
    Argument(u16),
    /// The address of one of the module's variables.
    Variable(u32),
    /// The address of one of the function's slots.
    Slot(u32),
    /// Adds to an address, which still points into the same object.
    Offset,
    ToGeneric(Space),
    /// The upper half of the generic addresses of a space.
    Aperture(Space),

    Add,
    Subtract,
    Multiply,
    MultiplyHigh(Sign),
    /// Of two dwords, to 64 bits.
    MultiplyWide(Sign),
    Divide(Sign),
    Remainder(Sign),
    And,
    Or,
    Xor,
    /// The amount is a dword, and counts modulo the width.
    ShiftLeft,
    ShiftRight(Sign),
    /// The low dword of the first operand above the second, shifted right by the third modulo 32.
    Funnel,
    Min(Sign),
    Max(Sign),
    /// Of so many low bits of a dword.
    SignExtend(u8),
    Count(BitCount),
    Reverse,
    /// Adds to its second operand how many bits of the first, which is this dword of a lane mask, are for lower lanes.
    LanesBelow(u8),
    Compare(Relation),
    Select,
    /// Hides what was concluded of its operand from promises that may be false.
    Freeze,

    /// The low dword and the high one.
    Pair,
    Low,
    High,
    /// Extends a dword's sign.
    Widen,
    Extract(u8),

    Float(FloatOp, Format),
    /// The bits are those of [`Kind::CompareFloats`](crate::source::Kind::CompareFloats).
    CompareFloats(u8, Format),
    Convert(Number, Number),
    /// The middle steps of a division, with denormals turned on. From the scaled divisor, the scaled dividend and the
    /// reciprocal, it gives the three sources of `v_div_fmas_f32`.
    RefineQuotient,
    /// An instruction of the vector ALU, by LLVM's name.
    Native(&'static str, NativeKind),

    Load(Access),
    Store(Access),
    Atomic(AtomicOperation, Access),
    Fence(Fence),
    Barrier,
    /// A scalar instruction with one immediate, such as `s_sleep`, or with no name to only keep accesses in order.
    Control(&'static str, u16),
    Lanes(Lanes),
    Matrix(Matrix),
    Image(Image),
}

impl Op {
    /// Whether it stays in its block and in its place among the others that do.
    pub fn is_pinned(self) -> bool {
        self.has_effect()
            || matches!(self, Self::Load(_) | Self::Lanes(_) | Self::Matrix(_) | Self::Image(_))
            || matches!(self, Self::Parameter | Self::Result)
    }

    /// Whether the kernel takes it from its first registers, at its start.
    pub fn is_given(self) -> bool {
        matches!(self, Self::ItemId(_) | Self::GroupId(_) | Self::Segment(_) | Self::Preloaded(..))
    }

    /// Whether it is needed even if its result is not.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load(access) => !access.how.is_plain(),
            Self::Image(image) => image.stores,
            Self::Store(_) | Self::Atomic(..) | Self::Fence(_) | Self::Barrier | Self::Control(..) => true,
            _ => false,
        }
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    /// Whether its first two operands can be exchanged.
    pub fn is_commutative(self) -> bool {
        matches!(
            self,
            Self::Add
                | Self::Multiply
                | Self::MultiplyHigh(_)
                | Self::MultiplyWide(_)
                | Self::And
                | Self::Or
                | Self::Xor
                | Self::Min(_)
                | Self::Max(_)
                | Self::Float(
                    FloatOp::Add | FloatOp::Multiply | FloatOp::Fma | FloatOp::Min | FloatOp::Max,
                    _
                )
        )
    }

    /// The format of the operand at `index`, if that is a floating-point number.
    pub fn operand_format(self, index: usize) -> Option<Format> {
        match self {
            Self::Float(_, format)
            | Self::CompareFloats(_, format)
            | Self::Convert(Number::Float(format), _) => Some(format),
            Self::Native(_, NativeKind::Float(format)) if index < 3 => Some(format),
            Self::Native(_, NativeKind::Scale(format) | NativeKind::Inspect(format)) if index == 0 => {
                Some(format)
            }
            _ => None,
        }
    }
}
