//! Types, comparisons and the flags of arithmetic.

use super::memory::Space;
use std::ops::{BitAnd, BitOr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// Of 1 to 64 bits.
    Integer(u8),
    Half,
    BFloat,
    Float,
    Double,
    Pointer(Space),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits.into(),
            Self::Half | Self::BFloat => 16,
            Self::Float | Self::Pointer(Space::Local | Space::Private) => 32,
            Self::Double | Self::Pointer(_) => 64,
        }
    }
}

/// A scalar, vector, array or structure.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// Each scalar, with its offset in memory in bits.
    pub leaves: Vec<(Scalar, u32)>,
}

/// An index into [`Module::shapes`](super::Module::shapes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// How two integers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less(Sign),
    LessOrEqual(Sign),
    Greater(Sign),
    GreaterOrEqual(Sign),
}

impl Relation {
    /// What holds when this does not.
    pub fn inverse(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less(sign) => Self::GreaterOrEqual(sign),
            Self::LessOrEqual(sign) => Self::Greater(sign),
            Self::Greater(sign) => Self::LessOrEqual(sign),
            Self::GreaterOrEqual(sign) => Self::Less(sign),
        }
    }

    /// The same with the operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less(sign) => Self::Greater(sign),
            Self::LessOrEqual(sign) => Self::GreaterOrEqual(sign),
            Self::Greater(sign) => Self::Less(sign),
            Self::GreaterOrEqual(sign) => Self::LessOrEqual(sign),
        }
    }

    /// `None` if the sign makes no difference.
    pub fn sign(self) -> Option<Sign> {
        match self {
            Self::Equal | Self::NotEqual => None,
            Self::Less(sign) | Self::LessOrEqual(sign) | Self::Greater(sign) | Self::GreaterOrEqual(sign) => {
                Some(sign)
            }
        }
    }

    pub fn with_sign(self, sign: Sign) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less(_) => Self::Less(sign),
            Self::LessOrEqual(_) => Self::LessOrEqual(sign),
            Self::Greater(_) => Self::Greater(sign),
            Self::GreaterOrEqual(_) => Self::GreaterOrEqual(sign),
        }
    }
}

/// What an instruction promises or allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const NO_SIGNED_WRAP: Self = Self(1);
    pub const NO_UNSIGNED_WRAP: Self = Self(1 << 1);
    pub const NO_NANS: Self = Self(1 << 2);
    pub const NO_SIGNED_ZEROS: Self = Self(1 << 4);
    pub const RECIPROCAL: Self = Self(1 << 5);
    pub const CONTRACT: Self = Self(1 << 6);
    pub const APPROXIMATE: Self = Self(1 << 7);
    /// The result may be 1 ULP off.
    pub const ONE_ULP: Self = Self(1 << 8);
    /// The result may be 2.5 ULP off.
    pub const INEXACT: Self = Self(1 << 9);

    /// Whether it has all of `other`.
    pub fn has(self, other: Self) -> bool {
        self & other == other
    }

    /// These flags if `condition` holds, and otherwise none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    pub fn no_wrap(sign: Sign) -> Self {
        match sign {
            Sign::Signed => Self::NO_SIGNED_WRAP,
            Sign::Unsigned => Self::NO_UNSIGNED_WRAP,
        }
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Flags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

// The outcomes of a comparison of floating-point numbers.
pub const EQUAL: u8 = 1;
pub const GREATER: u8 = 2;
pub const LESS: u8 = 4;
pub const UNORDERED: u8 = 8;
